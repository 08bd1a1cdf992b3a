package analysis

import (
	"context"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Stats count what was analysed.
type Stats struct{ Files, Roots, Instances, Identified, ModulesNotInstalled int }

// Report is the result of a Check.
type Report struct {
	// Findings are in the order of their places.
	Findings []Finding
	Stats    Stats
	// Notes say what could not be used, such as a damaged state.
	Notes []string
}

// Check analyses the whole workspace, and reports the findings in scope. Progress may be nil.
func (s *Snapshot) Check(ctx context.Context, progress func(done, total int)) (*Report, error) {
	if _, err := s.settled(ctx); err != nil {
		return nil, err
	}
	s.reporting.Store(true)
	report, tracker := &Report{}, NewTracker()
	listener := Listener{Progress: progress, Note: func(note string) { report.Notes = append(report.Notes, note) }}
	if err := tracker.Update(ctx, s, nil, listener); err != nil {
		return nil, err
	}
	findings := tracker.index.all()
	if s.options.NewOnly {
		var err error
		if findings, err = s.newFindings(ctx, tracker.index, listener.Note); err != nil {
			return nil, err
		}
	}
	report.Findings = slices.DeleteFunc(findings, func(f Finding) bool {
		return !slices.ContainsFunc(pathsOf(f), s.inScope)
	})
	report.Stats = s.stats(tracker.index)
	slices.Sort(report.Notes)
	return report, nil
}

// stats counts the roots that load a module in scope.
func (s *Snapshot) stats(l *findingsIndex) Stats {
	var stats Stats
	files, notInstalled := map[string]int{}, map[source.Range]bool{}
	for _, r := range l.results {
		if !s.reaches(r) {
			continue
		}
		if !r.root.Idle {
			stats.Roots++
		}
		stats.Instances, stats.Identified = stats.Instances+r.instances, stats.Identified+r.identified
		for dir, count := range r.files {
			files[dir] = count
		}
		for _, call := range r.notInstalled {
			notInstalled[call] = true
		}
	}
	for _, count := range files {
		stats.Files += count
	}
	stats.ModulesNotInstalled = len(notInstalled)
	return stats
}

func (s *Snapshot) reaches(r *result) bool {
	for path := range r.reads.Files() {
		if s.inScope(path) {
			return true
		}
	}
	return false
}
