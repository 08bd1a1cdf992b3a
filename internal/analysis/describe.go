package analysis

import (
	"context"

	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

type Description struct {
	Range    source.Range
	Title    string
	Sections []Section
}
type Section struct {
	Heading string
	Lines   []string
}
type Hint struct {
	At    source.Range
	Label string
}

func (s *Snapshot) Describe(ctx context.Context, at source.Range) (*Description, error) {
	return nil, nil
}
func (s *Snapshot) Hints(ctx context.Context, within source.Range) ([]Hint, error) { return nil, nil }
func (s *Snapshot) Baseline(ctx context.Context, path string) (string, error)      { return "none", nil }
