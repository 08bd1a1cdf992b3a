package analysis

import (
	"context"
	"errors"

	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

func (s *Snapshot) PrepareRename(ctx context.Context, at source.Range) (source.Range, error) {
	return at, errors.ErrUnsupported
}
func (s *Snapshot) Rename(ctx context.Context, at source.Range, name string) (*Change, error) {
	return nil, errors.ErrUnsupported
}
