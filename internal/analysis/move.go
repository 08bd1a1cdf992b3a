package analysis

import (
	"context"
	"errors"

	"github.com/tfls-ext/tfls-ext/internal/analysis/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
)

func (s *Snapshot) Move(ctx context.Context, dir string, from []string, to string) (*Change, error) {
	return nil, errors.ErrUnsupported
}
func moveFixes(*project.Project, Finding) []refactor.Action { return nil }
