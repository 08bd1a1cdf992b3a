package analysis

import (
	"context"
	"path/filepath"

	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor/foreach"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
)

// ForEachOptions are the choices of a conversion.
type ForEachOptions = foreach.Options

// ForEach converts the count of the block at an address to for_each.
func (s *Snapshot) ForEach(ctx context.Context, dir, typed string, options ForEachOptions) (*Change, error) {
	return s.edit(ctx, func(p *project.Project) (*refactor.Proposal, error) {
		module, decl, err := declaration(p, dir, typed)
		if err != nil {
			return nil, err
		}
		return foreach.Convert(p, module, decl, options)
	})
}

func forEachFixes(p *project.Project, finding Finding) []refactor.Action {
	if finding.Rule != rules.IndexShift.Name {
		return nil
	}
	module := p.Module(filepath.Dir(finding.Range.File.Path))
	return foreach.Actions(p, module, module.DeclAt(finding.Range))
}

func forEachOffers(p *project.Project, module *config.Module, block *config.Block) []refactor.Action {
	return foreach.Actions(p, module, module.DeclAt(block.Range))
}
