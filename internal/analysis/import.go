package analysis

import (
	"context"
	"errors"

	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/source"
)

type ImportOptions struct {
	Addresses     []string
	ID, From      string
	IfExists, All bool
	Log           *source.File
}

func (s *Snapshot) Import(ctx context.Context, dir string, o ImportOptions) (*Change, error) {
	return nil, errors.ErrUnsupported
}
func importFixes(*project.Project, Finding) []refactor.Action                        { return nil }
func importOffers(*project.Project, *config.Module, *config.Block) []refactor.Action { return nil }
