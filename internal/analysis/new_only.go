package analysis

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/revision"
)

// occurrence identifies a finding between revisions: by rule and addresses, and not by line.
type occurrence struct {
	// root is empty for a finding between roots.
	root, rule, subject string
}

func occurrenceOf(root string, f Finding) occurrence {
	if len(f.Addresses) == 0 {
		return occurrence{root, f.Rule, f.Range.File.Path + " " + f.Message}
	}
	subject := fmt.Sprint(slices.Sorted(slices.Values(f.Addresses)))
	if root == "" {
		subject += filepath.Dir(f.Range.File.Path)
	}
	return occurrence{root, f.Rule, subject}
}

// byRoot returns the unmerged findings of each root, and those between roots under "".
func (l *findingsIndex) byRoot() map[string][]Finding {
	found := map[string][]Finding{"": slices.Concat(slices.Collect(maps.Values(l.across))...)}
	for dir, r := range l.results {
		found[dir] = r.findings
	}
	return found
}

// newFindings returns the merged findings that a baseline revision lacks. On a branch whose work
// is committed, that revision is the merge base.
func (s *Snapshot) newFindings(ctx context.Context, p *project.Project, now *findingsIndex) (findings []Finding, err error) {
	revisions, _ := p.Baselines.Revisions()
	if len(revisions) == 0 {
		return now.all(), nil
	}
	seen := map[occurrence]int{}
	for i, revision := range revisions {
		old, err := s.findingsIndexAt(ctx, p, revision, now)
		if err != nil {
			return nil, err
		}
		for root, findings := range old.byRoot() {
			for _, f := range findings {
				// These two are about a change since the baseline, so they are never old.
				if o := occurrenceOf(root, f); seen[o] == i && f.Rule != rules.MovedMissing.Name && f.Rule != rules.SharedObjectDeleted.Name {
					seen[o]++
				}
			}
		}
	}
	for root, all := range now.byRoot() {
		findings = append(findings, slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return seen[occurrenceOf(root, f)] == len(revisions) })...)
	}
	return rules.Merge(findings), nil
}

// findingsIndexAt returns the results in a revision. It analyses only the roots that differ and have something to compare.
func (s *Snapshot) findingsIndexAt(ctx context.Context, p *project.Project, revision *revision.Revision, now *findingsIndex) (*findingsIndex, error) {
	then := *p
	then.Tree, then.Baselines = revision.Tree, nil
	results := slices.Collect(maps.Values(now.results))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range results {
		group.Go(func() (err error) {
			matters := len(r.findings) > 0 || (len(r.exports) > 0 && len(now.across) > 0)
			if matters && !revision.Matches(p.Tree, slices.Collect(maps.Keys(r.files)), r.reads) {
				results[i], err = s.analyse(ctx, &then, r.root)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	old := newFindingsIndex()
	for _, r := range results {
		old.put(s, r.root.Dir, r)
	}
	return old, nil
}
