package plan

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/moves"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// Evidence says why an instance is taken to be the successor of an object.
type Evidence uint8

// The kinds of evidence, the strongest first.
const (
	// ByIdentity means that the successor claims the very object.
	ByIdentity Evidence = iota
	// ByBlock means that the successor is the same block, under another key or module address.
	ByBlock
	// ByLikeness means that the successor only looks the same.
	ByLikeness
)

// Placement is what the next plan does with one object of a baseline.
type Placement struct {
	// Object has the committed Instance of its address besides Stored, where there is one.
	Object
	// At is where the moves leave the object.
	At address.Address
	// Blocked is set if a move is not made, because the baseline has an object at its destination.
	Blocked bool
	// Orphaned is set if nothing manages At, so that the object is destroyed.
	Orphaned bool
	// Successor is the new instance that is created in its place, if any. To is the address that would keep the object.
	Successor *eval.Instance
	To        address.Address
	Evidence  Evidence
	// Rekeyed is an instance of the lost object's own block or module call, whose keys are now
	// of another kind, if nothing says which key is the object's.
	Rekeyed *eval.Instance
	// SharedWith is an instance that shared the lost object in the baseline, and still claims it.
	SharedWith *eval.Instance

	// hiddenBy is the committed call of a module that is not installed, which holds a stored object.
	hiddenBy *eval.Instance
}

// Present is the deployment that a baseline is compared with.
type Present struct {
	*eval.Deployment
	Moves *Moves
	// Committed returns the revisions of the root, which tell the arguments of objects in a state.
	Committed func() []Old
}

// Guard returns the condition under which the baseline holds the object.
func (o Object) Guard() *term.Term {
	if o.Stored != nil {
		return term.True
	}
	return o.Instance.Guard
}

// Excludes reports whether no state can hold both objects.
func (o Object) Excludes(other Object) bool { return exclusive(o.Guard(), other.Guard()) }

func exclusive(a, b *term.Term) bool { return term.And(a, b).Equal(term.False) }

// Placements replays the moves, and finds out what has become of each object. A baseline belongs to
// one deployment, so it is computed once.
func (b *Prior) Placements(now Present) []*Placement {
	if b.placements != nil {
		return b.placements
	}
	var objects []Object
	if b.Unchanged {
		objects = ObjectsOf(now.Deployment)
	} else {
		objects = b.Objects(eval.Options{})
	}
	removed := removals(now.Deployment)
	placements, anyOrphaned := make([]*Placement, len(objects)), false
	for i, outcome := range now.Moves.Replay(Addresses(objects)) {
		placements[i] = &Placement{Object: objects[i], At: outcome.Address}
		if outcome.Blocked && !objects[i].Guard().Equal(term.True) {
			// What stands in its way may exist only when it does not.
			placements[i].At = now.Moves.Follow(objects[i].Address)
		} else {
			placements[i].Blocked = outcome.Blocked
		}
		if at := placements[i].At; !b.Unchanged && !outcome.Unsure && isGone(now.Deployment, objects[i], at) {
			placements[i].Orphaned = !slices.ContainsFunc(removed, at.Static().HasPrefix) && !now.takesApart(objects[i], at)
			anyOrphaned = anyOrphaned || placements[i].Orphaned
		}
	}
	if anyOrphaned {
		m := newMatcher(b, now, placements)
		m.findSuccessors()
		m.findSharers()
	}
	b.placements = placements
	return placements
}

// takesApart reports whether moves that the baseline lacks take objects out of a module that is not installed.
// They may take all, and nothing tells.
func (p Present) takesApart(call Object, at address.Address) bool {
	if !at.IsModule() {
		return false
	}
	past := MovesOf(call.Instance.Scope.Deployment).Statements
	return slices.ContainsFunc(p.Moves.Statements, func(s moves.Statement) bool {
		n := len(s.Module)
		return n < len(at) && at[:n].Static().Equal(s.Module) && len(s.From) > len(at)-n && s.From.MayBeWithin(at[n:]) &&
			!slices.ContainsFunc(past, func(old moves.Statement) bool { return old.Module.Equal(s.Module) && old.From.Equal(s.From) })
	})
}

// MovedCall returns the outermost module instance that is gone and that the object has moved along with,
// and its new address. If there is none, it returns the object's own addresses.
func (f *Placement) MovedCall() (from, to address.Address) {
	for n := min(address.SharedEnd(f.At, f.To), len(f.At)-1, len(f.To)-1); n > 0; n-- {
		if from = f.At[:len(f.At)-n]; Holder(f.Successor.Scope.Deployment, from) == nil {
			return from, f.To[:len(f.To)-n]
		}
	}
	return f.At, f.To
}

// findSharers notes the lost objects that another address holds too.
func (m *matcher) findSharers() {
	held := m.heldObjects()
	for _, lost := range m.open() {
		for _, sharer := range lost.Claimants(m.now.Deployment) {
			shared := func(kept *Placement) bool {
				return kept.ClaimedBy(sharer) == Same && lost.sharesWith(kept.Object)
			}
			if slices.ContainsFunc(held[sharer], shared) {
				lost.SharedWith = sharer
				break
			}
		}
	}
}

// heldObjects returns the objects that each instance keeps, or is the successor of.
func (m *matcher) heldObjects() map[*eval.Instance][]*Placement {
	held := map[*eval.Instance][]*Placement{}
	for _, placement := range m.placements {
		holder := placement.Successor
		if !placement.Orphaned {
			holder = Holder(m.now.Deployment, placement.At)
		}
		held[holder] = append(held[holder], placement)
	}
	return held
}

// sharesWith reports whether two objects with one key were provably there together, in one scope.
func (o Object) sharesWith(other Object) bool {
	if o.Stored == nil {
		return term.Coexist(o.Guard(), other.Guard())
	}
	for _, name := range []string{"arn", "id"} {
		a, hasA := o.Stored.Attr(name)
		b, hasB := other.Stored.Attr(name)
		if hasA && hasB && !a.IsNull() && !b.IsNull() {
			return a.RawEquals(b) || (name == "id" && o.Stored.Provider == other.Stored.Provider)
		}
	}
	return o.Stored.Provider == other.Stored.Provider
}
