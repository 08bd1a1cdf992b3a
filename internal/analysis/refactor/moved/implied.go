package moved

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// impliedBlock returns the moved block for an object that moves because its block has gained or lost count.
func impliedBlock(next *plan.Plan, placement *plan.Placement) (movedBlock, bool) {
	node, from, to := next.ImpliedMove(placement)
	if node == nil || node.Remote || from.Key == address.AnyKey {
		return movedBlock{}, false
	}
	return movedBlock{module: node.Module, from: address.Address{from}, to: address.Address{to}}, true
}

// KeepImplied writes out the moves that a baseline has yet to make because a block has gained or lost count.
// Any moved block that names the block turns them off. For a module call, only OpenTofu would make them.
func KeepImplied(proposal *refactor.Proposal, roots []*project.Root, module *config.Module, block address.Step) {
	written := map[[3]string]bool{}
	for _, root := range roots {
		for _, d := range root.All() {
			for _, next := range d.Plans() {
				if next.SameFiles() {
					continue
				}
				next = next.With(next.Moves.Statements, true)
				for _, placement := range next.Placements() {
					if l, ok := impliedBlock(next, placement); ok && l.module.Dir == module.Dir && l.from[0].Block() == block && !written[l.key()] {
						written[l.key()] = true
						proposal.Draft.AddMoved(module, l.from, l.to, "")
						proposal.Announced = append(proposal.Announced, announce(module, l.from, l.to))
					}
				}
			}
		}
	}
}
