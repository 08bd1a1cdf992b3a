package moves

import (
	"cmp"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// schedule is an order in which each move comes after those that it waits for.
type schedule struct {
	sources, targets index
	order            []*statement
	rank             map[*statement]int
	// cycles holds the groups of moves that wait for each other, each in file order.
	cycles [][]*statement
}

func newSchedule(moves []*statement) *schedule {
	s := &schedule{}
	if len(moves) == 0 {
		return s
	}
	for _, m := range moves {
		s.sources.add(m.source, m)
		s.targets.add(m.target, m)
	}
	s.rank = make(map[*statement]int, len(moves))
	for _, group := range components(moves, s.waits(moves)) {
		slices.SortFunc(group, byIndex)
		if len(group) > 1 {
			s.cycles = append(s.cycles, group)
		}
		for _, m := range group {
			s.rank[m] = len(s.order)
			s.order = append(s.order, m)
		}
	}
	return s
}

func byIndex(a, b *statement) int { return cmp.Compare(a.index, b.index) }

// waits returns, for each move, the moves that must run before it.
func (s *schedule) waits(moves []*statement) map[*statement][]*statement {
	waits := map[*statement][]*statement{}
	for _, m := range moves {
		link := func(other *statement) {
			if m.waitsFor(other) {
				waits[m] = append(waits[m], other)
			}
			if other.waitsFor(m) {
				waits[other] = append(waits[other], m)
			}
		}
		for _, end := range [...]address.Address{m.source, m.target} {
			s.sources.around(end, link)
			s.targets.around(end, link)
		}
	}
	for _, earlier := range waits {
		slices.SortStableFunc(earlier, byIndex)
	}
	return waits
}

// waitsFor reports whether other runs first: it is the previous link of a chain, it brings
// the container that m works in, or it works in the container that m takes away.
func (m *statement) waitsFor(other *statement) bool {
	switch {
	case m == other:
		return false
	case m.continues(other):
		return true
	case m.rekeysCall() && len(m.Module) < len(other.Module):
		// The blocks inside a module match its old and its new key alike, and run second.
		return false
	}
	return m.worksIn(other, other.target) || other.worksIn(m, m.source)
}

// continues reports whether m starts where other ends.
func (m *statement) continues(other *statement) bool {
	return len(m.source) == len(other.target) && m.source.Overlaps(other.target) &&
		(m.whole == other.whole || m.From.IsModule())
}

// worksIn reports whether either end of m is a proper part of the given end of outer.
func (m *statement) worksIn(outer *statement, container address.Address) bool {
	inside := func(end address.Address) bool {
		smaller := len(end) > len(container) || len(end) == len(container) && outer.whole && !m.whole
		return smaller && end.Overlaps(container)
	}
	return inside(m.source) || inside(m.target)
}

// components returns the strongly connected components of a graph, each after all that it
// points to (Tarjan's algorithm).
func components(moves []*statement, edges map[*statement][]*statement) [][]*statement {
	var groups [][]*statement
	var stack []*statement
	// A finished move gets a depth that no stack reaches.
	depth := make(map[*statement]int, len(moves))
	var visit func(m *statement) int
	visit = func(m *statement) int {
		if known, seen := depth[m]; seen {
			return known
		}
		own := len(stack)
		depth[m], stack = own, append(stack, m)
		lowest := own
		for _, next := range edges[m] {
			lowest = min(lowest, visit(next))
		}
		if lowest < own {
			return lowest
		}
		for _, member := range stack[own:] {
			depth[member] = len(moves)
		}
		groups, stack = append(groups, slices.Clone(stack[own:])), stack[:own]
		return len(moves)
	}
	for _, m := range moves {
		visit(m)
	}
	return groups
}
