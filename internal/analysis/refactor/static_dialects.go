package refactor

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/references"
)

// otherDialect returns a root as the other dialect loads it. It is nil if that dialect
// reads the same files, or cannot be in use since a reference there is to nothing.
func otherDialect(root *project.Root) *project.Root {
	p := root.Project
	if !slices.ContainsFunc(root.Modules, func(m *config.Module) bool { return p.Loader.Load(p.Tree, m.Dir, !root.OpenTofu) != m }) {
		return nil
	}
	flipped := *root.Root
	flipped.OpenTofu = !root.OpenTofu
	other := p.Load(&flipped)
	if len(other.Top.Module.Decls) == 0 {
		return nil
	}
	for _, module := range other.Modules {
		var known []fault
		if own := moduleIn(root.Config, module.Dir); own != nil {
			known = faultsIn(own, root.OpenTofu)
		}
		dangling := slices.DeleteFunc(slices.Clone(faultsIn(module, other.OpenTofu)), func(f fault) bool { return !f.undeclared })
		if _, broken := firstNew(known, dangling); broken {
			return nil
		}
	}
	return other
}

func dialectOf(root *eval.Config) string {
	if root.OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}

// checkSameHistory refuses a new moved, removed or import block that one dialect reads and the other does not,
// if it names a block that the other has.
func (e rootEdit) checkSameHistory(other rootEdit) error {
	for _, module := range e.after.Modules {
		before, otherBefore, otherAfter := moduleIn(e.before, module.Dir), moduleIn(other.before, module.Dir), moduleIn(other.after, module.Dir)
		if before == nil || otherBefore == nil || otherAfter == nil {
			continue
		}
		known := slices.Concat(history(before), history(otherAfter))
		for _, block := range history(module) {
			if slices.ContainsFunc(known, func(b *config.Block) bool { return addressesOf(b) == addressesOf(block) }) {
				continue
			}
			for _, ref := range references.Of(module).In(block) {
				if ref.Role != config.Value && (references.Of(otherBefore).Declares(ref.Symbol) || references.Of(otherAfter).Declares(ref.Symbol)) {
					return wouldLeave("the %s block for %s in %s, which %s does not read",
						block.Type, ref.Symbol, e.after.Tree.Rel(block.Range.File.Path), dialectOf(other.after))
				}
			}
		}
	}
	return nil
}

func history(module *config.Module) []*config.Block {
	return slices.Concat(module.Moved, module.Removed, module.Imports)
}

func addressesOf(block *config.Block) (addresses [2]string) {
	for i, name := range []string{"from", "to"} {
		if attr := block.Attr(name); attr != nil {
			addresses[i] = config.Fingerprint(attr.Expr)
		}
	}
	return addresses
}
