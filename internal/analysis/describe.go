package analysis

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/describe"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// Description is what is known of a block or value. Its strings are plain text from the user's files.
type Description struct {
	// Range is the name under the cursor.
	Range    source.Range
	Title    string
	Sections []Section
}

// The parts of what an editor shows.
type (
	// Section is what holds in some deployments.
	Section = describe.Section
	// Hint is a label to show at the end of a range.
	Hint = describe.Hint
)

// Describe says what is known of the thing at a place. It is nil if there is nothing to say, as in a var file.
func (s *Snapshot) Describe(ctx context.Context, at source.Range) (description *Description, err error) {
	defer recoverTo(&err)
	if !config.IsConfig(filepath.Base(at.File.Path)) {
		return nil, nil
	}
	p, module, err := s.moduleAt(ctx, &at)
	if err != nil {
		return nil, err
	}
	subject, name, ok := describe.At(module, at)
	if !ok {
		return nil, nil
	}
	sections, err := describe.Sections(ctx, p, subject, describe.Hover)
	if err != nil || len(sections) == 0 {
		return nil, err
	}
	return &Description{name, subject.String(), sections}, nil
}

// Hints returns the computed names and instance counts within a range.
func (s *Snapshot) Hints(ctx context.Context, within source.Range) (hints []Hint, err error) {
	defer recoverTo(&err)
	if !config.IsConfig(filepath.Base(within.File.Path)) {
		return nil, nil
	}
	p, module, err := s.moduleAt(ctx, &within)
	if err != nil {
		return nil, err
	}
	return describe.Hints(ctx, p, module, within)
}

// Baseline names the baselines of the first root that loads a file: "terraform.tfstate", "HEAD (1a2b3c4)" or "none".
func (s *Snapshot) Baseline(ctx context.Context, path string) (label string, err error) {
	defer recoverTo(&err)
	p, err := s.indexed(ctx)
	if err != nil {
		return "", err
	}
	var labels []string
	if roots := p.RootsReading(path); len(roots) > 0 {
		for _, d := range p.Load(roots[0]).Deployments {
			for _, found := range d.Priors() {
				if found.Kind != plan.Files && !slices.Contains(labels, found.Label) {
					labels = append(labels, found.Label)
				}
			}
		}
	}
	if labels == nil {
		return "none", nil
	}
	return rules.List(labels), nil
}

// ShowsSecret reports whether a line of source gives a string to a name that sounds secret, and so must not be quoted.
func ShowsSecret(line string) bool { return term.DisplaySource(line) != line }
