package analysis

import (
	"context"
	"errors"

	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
)

type ForEachOptions struct {
	Key          string
	NeverApplied bool
}

func (s *Snapshot) ForEach(ctx context.Context, dir, typed string, o ForEachOptions) (*Change, error) {
	return nil, errors.ErrUnsupported
}
func forEachFixes(*project.Project, Finding) []refactor.Action                        { return nil }
func forEachOffers(*project.Project, *config.Module, *config.Block) []refactor.Action { return nil }
