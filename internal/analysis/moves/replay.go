package moves

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/address"
)

// Outcome is what the moves do to one object.
type Outcome struct {
	// Address is where the object ends up, whether or not anything is declared there.
	Address address.Address
	// Blocked says that a move was not made because its destination was occupied.
	// BlockedAt is the address that the move would have given the object.
	Blocked   bool
	BlockedAt address.Address
	// Unsure says that a move which names a key might apply where the object's key is unknown.
	Unsure bool
}

// Replay runs the explicit and implicit moves over the objects of one state. Result i belongs
// to object i. An object is a resource instance, or a module instance whose content is not
// known. Statements that fail the plan still run, so that one mistake does not look like many.
func (p *Plan) Replay(objects []address.Address) []Outcome {
	outcomes := make([]Outcome, len(objects))
	var calls []*move
	seen := map[string]bool{}
	changed := false
	for i, object := range objects {
		outcomes[i] = p.start(object)
		changed = changed || !outcomes[i].Address.Equal(object)
		found, unsure := p.impliedCalls(object)
		outcomes[i].Unsure = outcomes[i].Unsure || unsure
		for _, m := range found {
			if name := m.From.String(); !seen[name] {
				seen[name], calls = true, append(calls, m)
			}
		}
	}
	order := p.order
	if len(calls) > 0 {
		order = newSchedule(slices.Concat(p.moves, calls)).order
	}
	if changed || len(order) > 0 {
		root := newState(objects, outcomes)
		for _, m := range order {
			root.run(m)
		}
	}
	return outcomes
}

// Follow gives where one object would end up if it were alone in state.
func (p *Plan) Follow(object address.Address) address.Address {
	calls, _ := p.impliedCalls(object)
	object = p.start(object).Address
	for rank := 0; ; {
		next := p.nextMove(object, rank)
		for _, call := range calls {
			if call.takes(object) == Yes && (next == nil || !call.waitsFor(next)) {
				next = call
			}
		}
		switch {
		case next == nil:
			return object
		case next.index == implied:
			calls = slices.DeleteFunc(calls, func(m *move) bool { return m == next })
		default:
			rank = p.rank[next] + 1
		}
		object = next.carry(object)
	}
}

// nextMove returns the first move from a rank on that takes an object, or nil.
func (p *Plan) nextMove(object address.Address, rank int) *move {
	var next *move
	p.sources.around(object, func(m *move) {
		if p.rank[m] >= rank && (next == nil || p.rank[m] < p.rank[next]) && m.takes(object) == Yes {
			next = m
		}
	})
	return next
}
