package moves

import "github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"

// implied is the index of a move that no block states.
const implied = -1

// statement is a Statement whose two ends are both resources or both modules.
type statement struct {
	Statement
	index int
	// whole says that neither end has a final key, so all instances move and keep their keys.
	whole bool
	// source and target are patterns from the root, with address.AnyKey where every key matches.
	source, target address.Address
}

func newStatement(index int, s Statement) *statement {
	m := &statement{Statement: s, index: index}
	m.whole = s.From.Last().Key.Kind == address.NoKey && s.To.Last().Key.Kind == address.NoKey
	m.source, m.target = m.pattern(s.From), m.pattern(s.To)
	return m
}

func (m *statement) pattern(end address.Address) address.Address {
	pattern := m.Module.Join(end...)
	for i := range m.Module {
		pattern[i].Key = address.AnyKey
	}
	if m.whole {
		pattern[len(pattern)-1].Key = address.AnyKey
	}
	return pattern
}

// rekeysCall reports whether the move changes nothing but keys of module calls.
func (m *statement) rekeysCall() bool {
	return m.From.IsModule() && !m.whole && m.From.Static().Equal(m.To.Static())
}

// takes reports whether the move applies to what is at or under an address.
// It is Maybe if the move names a key where the address has an unknown one.
func (m *statement) takes(a address.Address) address.Answer { return m.source.Covers(a) }

// carry returns the new place of an address that the move takes.
func (m *statement) carry(a address.Address) address.Address {
	moved := a[:len(m.Module)].Join(m.To...)
	if m.whole {
		moved[len(moved)-1].Key = a[len(m.source)-1].Key
	}
	return append(moved, a[len(m.source):]...)
}
