package moved

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// replacement returns a proposal for blocks that take the place of the blamed one. The objects
// go to their destinations from wherever that block has left them.
func (r repair) replacement(blocks []movedBlock) *refactor.Proposal {
	missed := moves.Explicit([]moves.Statement{{From: r.blamed.from, To: r.blamed.to}})
	moved := slices.Clone(blocks)
	for _, l := range blocks {
		if left := missed.Follow(l.from); !left.Equal(l.from) {
			moved = append(moved, movedBlock{from: left, to: l.to})
		}
	}
	return r.newProposal(moved...)
}

// retarget points a move that misses at another block, if that provably claims the object.
func (r repair) retarget() []refactor.Action {
	module := r.absolute(nil)
	for _, next := range r.plans {
		for _, orphan := range next.Orphans() {
			if next.Root != r.next.Root || !orphan.At.Equal(r.problem.To) || orphan.Successor == nil || orphan.Evidence != plan.ByIdentity ||
				orphan.To.Static().Equal(orphan.At.Static()) || !orphan.To.HasPrefix(module) || !orphan.To.Known() {
				continue
			}
			blocks := []movedBlock{{from: r.blamed.from, to: orphan.To[len(module):]}}
			proposal := r.replacement(blocks)
			title := fmt.Sprintf("Move %s to %s instead, which claims its object", blocks[0].from, blocks[0].to)
			return []refactor.Action{offer(title, refactor.Safe, proposal, replace(r.Project, proposal.Draft, r.blamed, blocks))}
		}
	}
	return nil
}

// rekey gives an end of a move the keys that its blocks have.
func (r repair) rekey() []refactor.Action {
	l, at := r.blamed, r.problem.At
	group := r.next.Group(at)
	if group == nil {
		return nil
	}
	step := len(at) - 1 - (len(r.problem.To) - len(l.to))
	withKey := func(key address.Key) movedBlock {
		fixed := movedBlock{from: slices.Clone(l.from), to: slices.Clone(l.to)}
		if r.problem.To.HasPrefix(at) {
			fixed.to[step].Key = key
		} else {
			fixed.from[step].Key = key
		}
		return fixed
	}
	var blocks []movedBlock
	title, risk := "", refactor.Safe
	switch key := at.Last().Key; {
	case group.Decl.Repeat() == address.NoKey:
		blocks = []movedBlock{withKey(address.Key{})}
	case group.Instance(otherKind(key)) != nil:
		blocks = []movedBlock{withKey(otherKind(key))}
	case !group.Complete() && group.Instance(address.Index(0)) == nil:
		return nil
	case len(group.Instances) == 1 && (!l.whole() || group.Decl.Repeat() == address.IntKey || !r.holdsKeys()) && group.Instances[0].Key.Kind != address.UnknownKey:
		blocks = []movedBlock{withKey(group.Instances[0].Key)}
	case key.Kind == address.NoKey && l.whole() && r.problem.To.HasPrefix(at) && len(group.Instances) > 0:
		for _, instance := range group.Instances {
			each := withKey(instance.Key)
			each.from = each.from.WithKey(instance.Key)
			if blocks = append(blocks, each); !r.holds(r.absolute(each.from), false) {
				title, risk = " (assumes that "+l.from.String()+" had the same keys)", refactor.Assuming
			}
		}
	default:
		return nil
	}
	proposal := r.replacement(blocks)
	err := replace(r.Project, proposal.Draft, l, blocks)
	if title = fmt.Sprintf("%s to %s", blocks[0].from, blocks[0].to) + title; len(blocks) > 1 {
		return []refactor.Action{offer("Add moved blocks, one for each module instance: "+title, risk, proposal, err)}
	}
	return []refactor.Action{offer("Correct the key: "+title, risk, proposal, err)}
}

// holdsKeys reports whether a baseline has instances with keys at the source.
func (r repair) holdsKeys() bool {
	return r.holds(r.problem.From.WithKey(address.AnyKey), false)
}

// otherKind returns ["80"] for [80], and the reverse. Other keys stay as they are.
func otherKind(key address.Key) address.Key {
	if key.Kind == address.IntKey {
		return address.Named(strconv.Itoa(key.Index))
	}
	if index, err := strconv.Atoi(key.Name); err == nil {
		return address.Index(index)
	}
	return key
}
