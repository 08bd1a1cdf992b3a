package moves

import "github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"

// branches holds the children of a tree node by block, then by key.
type branches[T any] map[address.Step]map[address.Key]*T

// ensure returns the child at a step, which it adds if need be.
func (b *branches[T]) ensure(step address.Step) *T {
	if *b == nil {
		*b = branches[T]{}
	}
	keys := (*b)[step.Block()]
	if keys == nil {
		keys = map[address.Key]*T{}
		(*b)[step.Block()] = keys
	}
	if keys[step.Key] == nil {
		keys[step.Key] = new(T)
	}
	return keys[step.Key]
}

// matching visits the children that a step overlaps.
func (b branches[T]) matching(step address.Step, visit func(address.Key, *T)) {
	keys := b[step.Block()]
	if step.Key == address.AnyKey {
		for key, child := range keys {
			visit(key, child)
		}
		return
	}
	for _, key := range [...]address.Key{step.Key, address.AnyKey} {
		if child := keys[key]; child != nil {
			visit(key, child)
		}
	}
}

// index finds moves by one of their patterns, in time that depends only on what it finds.
type index struct {
	// pattern is what the moves were added under.
	pattern  address.Address
	moves    []*statement
	children branches[index]
}

func (x *index) add(pattern address.Address, m *statement) {
	for _, step := range pattern {
		x = x.children.ensure(step)
	}
	x.pattern, x.moves = pattern, append(x.moves, m)
}

// around visits the moves whose pattern overlaps this one and is no longer.
func (x *index) around(pattern address.Address, visit func(*statement)) {
	for _, m := range x.moves {
		visit(m)
	}
	if len(pattern) > 0 {
		x.children.matching(pattern[0], func(_ address.Key, child *index) { child.around(pattern[1:], visit) })
	}
}

// within visits the moves whose pattern overlaps this one and is no shorter.
func (x *index) within(pattern address.Address, visit func(*statement)) {
	if len(pattern) > 0 {
		x.children.matching(pattern[0], func(_ address.Key, child *index) { child.within(pattern[1:], visit) })
		return
	}
	for _, m := range x.moves {
		visit(m)
	}
	for _, keys := range x.children {
		for _, child := range keys {
			child.within(nil, visit)
		}
	}
}

// holds reports whether some pattern matches the whole of an address.
func (x *index) holds(a address.Address) address.Answer {
	answer := address.No
	var walk func(node *index, depth int)
	walk = func(node *index, depth int) {
		if depth < len(a) {
			node.children.matching(a[depth], func(_ address.Key, child *index) { walk(child, depth+1) })
		} else if node.pattern != nil && answer != address.Yes {
			if found := node.pattern.Covers(a); found != address.No {
				answer = found
			}
		}
	}
	walk(x, 0)
	return answer
}
