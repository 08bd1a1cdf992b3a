package moved

import (
	"fmt"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// simulate returns where blocks leave the world's objects, which were at before until the blocks
// of shape s came. If they do harm, it says what.
func (w *world) simulate(blocks []movedBlock, before []address.Address, s shape) (after []address.Address, harm string) {
	set := w.plan(blocks, nil)
	if problem, found := newProblem(w.Moves().Problems(), set.Problems()); found {
		return nil, fmt.Sprintf("the move from %s to %s would not be valid: %s", problem.From, problem.To, plan.Fault(problem.Kind))
	}
	outcomes := set.Replay(w.addresses())
	after = make([]address.Address, len(outcomes))
	for i, outcome := range outcomes {
		after[i] = outcome.Address
	}
	wanted := map[string]bool{}
	for _, placement := range w.placements {
		wanted[placement.To.String()] = true
	}
	for i, placement := range w.placements {
		if outcomes[i].Blocked && !placement.Blocked {
			end := set.Follow(placement.Address)
			if !end.Equal(placement.At) && !w.excused(placement, end, after) {
				return nil, fmt.Sprintf("%s would be destroyed, since %s also holds an object for %s", placement.Address, w.baseline.Label, outcomes[i].BlockedAt)
			}
			after[i] = end
		}
		if !after[i].Equal(before[i]) && !w.mayLand(placement, before[i], after[i], s, wanted) {
			return nil, fmt.Sprintf("the object that %s has at %s would end up at %s", w.baseline.Label, placement.Address, after[i])
		}
	}
	return after, ""
}

func newProblem(before, after []moves.Problem) (moves.Problem, bool) {
	known := map[moves.ProblemKind]int{}
	for _, problem := range before {
		known[problem.Kind]++
	}
	for _, problem := range slices.Backward(after) {
		if known[problem.Kind]--; known[problem.Kind] < 0 {
			return problem, true
		}
	}
	return moves.Problem{}, false
}

// excused reports whether an object is blocked only by objects that no state holds together with it.
func (w *world) excused(placement *plan.Placement, end address.Address, at []address.Address) bool {
	block, excused := end.WithKey(address.Key{}), false
	for i, other := range w.placements {
		if other == placement || len(at[i]) != len(end) || !at[i].WithKey(address.Key{}).Equal(block) {
			continue
		}
		if placement.Excludes(other.Object) {
			excused = true
		} else if at[i].Equal(end) {
			return false
		}
	}
	return excused
}

// mayLand reports whether new blocks may take an object from one address to another.
func (w *world) mayLand(placement *plan.Placement, from, to address.Address, s shape, wanted map[string]bool) bool {
	live := plan.Holder(w.Deployment.Deployment, to) != nil
	switch {
	case !placement.Orphaned:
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
