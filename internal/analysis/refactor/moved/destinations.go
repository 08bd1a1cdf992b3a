package moved

import (
	"fmt"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// destinations returns where blocks leave the objects of a plan, which were at before until the blocks
// of shape s came. If they take one astray, it says how, so that the planner tries a narrower shape.
func destinations(next *plan.Plan, blocks []movedBlock, before []address.Address, s shape) (after []address.Address, astray string) {
	edited := replan(next, blocks, nil)
	if problem, found := edited.Moves.NewProblem(next.Moves); found {
		return nil, fmt.Sprintf("the move from %s to %s would not be valid: %s", problem.From, problem.To, plan.Fault(problem.Kind))
	}
	wanted := map[string]bool{}
	for _, placement := range next.Matched() {
		wanted[placement.To.String()] = true
	}
	for i, now := range edited.Placements() {
		placement := next.Matched()[i]
		if now.BlockedAt != nil && placement.BlockedAt == nil {
			return nil, fmt.Sprintf("%s would be destroyed, since %s also holds an object for %s", placement.Address, next.Prior.Label, now.BlockedAt)
		}
		if !now.At.Equal(before[i]) && !mayLand(placement, before[i], now, s, wanted) {
			return nil, fmt.Sprintf("the object that %s has at %s would end up at %s", next.Prior.Label, placement.Address, now.At)
		}
		after = append(after, now.At)
	}
	return after, ""
}

// mayLand reports whether new blocks may take an object from one address to another.
func mayLand(placement *plan.Placement, from address.Address, now *plan.Placement, s shape, wanted map[string]bool) bool {
	to, live := now.At, now.Holder != nil
	switch {
	case !placement.Orphaned || placement.Removed != nil:
		return false
	case placement.Successor == nil:
		// It is destroyed either way, unless a block that is renamed as a whole still has its key.
		return !live || (s.whole && s.tail == 0 && !wanted[to.String()])
	case to.MayBe(placement.To):
		return true
	}
	// It has come along with its module, within which a further moved block takes it on.
	return !live && s.tail > 0 && address.SharedModules(to, placement.To) > address.SharedModules(from, placement.To)
}
