package plan

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// maxAlike bounds the instances among which a loss looks for its only heir.
const maxAlike = 32

// likeness sorts losses and instances into classes. It returns false for those that take no part.
// The instance is nil for a stored object whose block is not known.
type likeness func(at address.Address, instance *eval.Instance) (class, bool)

type class struct {
	name, place string
	arguments   uint64
}

// places narrow a class, so that the instances of a repeated block or module, which are all alike, keep their keys.
var places = []func(address.Address) string{
	func(at address.Address) string { return at.Parent().String() + at.Last().Key.String() },
	func(at address.Address) string { return at.Parent().String() },
	func(at address.Address) string { return at.Last().Key.String() },
	func(address.Address) string { return "" },
}

// pair matches each loss with the one instance of its class that suits it, unless another loss has the same claim.
func (m *matcher) pair(losses []loss, vacant []*eval.Instance, evidence Evidence, like likeness, suits func(loss, *eval.Instance) bool) {
	for _, place := range places {
		classes := map[class][]*eval.Instance{}
		for _, instance := range vacant {
			if c, ok := like(instance.Address(), instance); ok {
				c.place = place(instance.Address())
				classes[c] = append(classes[c], instance)
			}
		}
		if len(classes) == 0 {
			return
		}
		heirs, suitors := make([]*eval.Instance, len(losses)), map[*eval.Instance][]loss{}
		for i, l := range losses {
			at := m.relocate(l.at)
			c, ok := like(at, l.Instance)
			if c.place = place(at); !ok || m.heirs[l.at.String()] != nil || len(classes[c]) > maxAlike {
				continue
			}
			suited := slices.DeleteFunc(slices.Clone(classes[c]), func(heir *eval.Instance) bool { return !m.isFree(heir, l.Object) || !suits(l, heir) })
			for _, heir := range suited {
				suitors[heir] = append(suitors[heir], l)
			}
			heirs[i] = onlyHeir(l, suited)
		}
		for i, heir := range heirs {
			if heir != nil && standTogether(suitors[heir]) {
				m.match(losses[i], heir, evidence)
			}
		}
	}
}

// onlyHeir returns the one instance, or the one that exists just when the object did, or nil.
func onlyHeir(l loss, suited []*eval.Instance) *eval.Instance {
	if len(suited) > 1 {
		suited = slices.DeleteFunc(slices.Clone(suited), func(heir *eval.Instance) bool { return !heir.Guard.Equal(l.Guard()) })
	}
	if len(suited) != 1 {
		return nil
	}
	return suited[0]
}

func standTogether(suitors []loss) bool {
	for i, l := range suitors {
		if slices.ContainsFunc(suitors[:min(i, maxAlike)], func(other loss) bool { return !l.standsBeside(other.Object) }) {
			return false
		}
	}
	return true
}

// byIdentity matches an object with the new instance that claims it.
func (m *matcher) byIdentity(losses []loss, vacant []*eval.Instance) {
	index := m.indexClaims(vacant)
	for _, l := range losses {
		if l.fate == nil {
			continue
		}
		free := slices.DeleteFunc(index.claimants(l.Object), func(heir *eval.Instance) bool { return !m.isFree(heir, l.Object) || !canKey(l, heir) })
		named := slices.DeleteFunc(slices.Clone(free), func(heir *eval.Instance) bool { return heir.Decl.Step != l.at.Last().Block() })
		if len(named) > 0 {
			free = named
		}
		if heir := onlyHeir(l, free); heir != nil {
			m.match(l, heir, ByIdentity)
		}
	}
}

// canKey is false where the key that an object needs is not known.
func canKey(l loss, heir *eval.Instance) bool {
	if heir.Key != anyKey {
		return l.at.Last().Key != anyKey
	}
	return l.repeat() == heir.Decl.Repeat() || (l.repeat() == address.NoKey && heir.Decl.Repeat() == address.IntKey)
}

// repeat returns the kind of key that the loss had.
func (l loss) repeat() address.KeyKind {
	if key := l.at.Last().Key; key != anyKey || l.Instance == nil {
		return key.Kind
	}
	return l.Instance.Decl.Repeat()
}

// byCall matches calls of one module with equal arguments, where the blocks that both load can be seen.
func (m *matcher) byCall(losses []loss, vacant []*eval.Instance) {
	like := func(at address.Address, call *eval.Instance) (class, bool) {
		if call.Child() == nil {
			return class{}, false
		}
		return m.bySummary(at, call)
	}
	m.pair(losses, vacant, ByBlock, like, func(l loss, heir *eval.Instance) bool {
		return canKey(l, heir) && m.kinship(l, heir) == nearKin && (!m.isSwappedKey(l, heir) || m.tellsApart(l, heir))
	})
}

// byLikeCall matches calls of modules that are not installed, by source and arguments.
func (m *matcher) byLikeCall(losses []loss, vacant []*eval.Instance) {
	like := func(at address.Address, call *eval.Instance) (class, bool) {
		if !at.IsModule() {
			return class{}, false
		}
		return m.bySummary(at, call)
	}
	m.pair(losses, vacant, ByLikeness, like, m.looksAlike)
}

// bySameBlock matches a block that has moved to another module with its name and its arguments.
func (m *matcher) bySameBlock(losses []loss, vacant []*eval.Instance) {
	like := func(at address.Address, instance *eval.Instance) (class, bool) {
		if at.IsModule() {
			return class{}, false
		}
		c, ok := m.bySummary(at, instance)
		c.name = at.Last().Block().String()
		return c, ok
	}
	m.pair(losses, vacant, ByBlock, like, func(l loss, heir *eval.Instance) bool {
		kinship := m.kinship(l, heir)
		return canKey(l, heir) && !m.isSameBlock(l, heir) && (kinship == nearKin || (kinship == farKin && m.summary(heir).telling))
	})
}

// byArguments matches resources of one type whose arguments are equal and hold a string.
func (m *matcher) byArguments(losses []loss, vacant []*eval.Instance) {
	like := func(at address.Address, instance *eval.Instance) (class, bool) {
		if at.IsModule() {
			return class{}, false
		}
		return m.bySummary(at, instance)
	}
	m.pair(losses, vacant, ByLikeness, like, m.looksAlike)
}

func (m *matcher) looksAlike(l loss, heir *eval.Instance) bool {
	if m.isSwappedKey(l, heir) && m.isRepeated(l, heir) {
		return false
	}
	return (m.summary(heir).telling || (l.at.IsModule() && !m.isSwappedKey(l, heir))) && canKey(l, heir) && m.kinship(l, heir) != noKin
}

// byName matches what is left of one block: its only instance under another kind of key, or,
// where a state does not tell the arguments, the same name in another module.
func (m *matcher) byName(losses []loss, vacant []*eval.Instance) {
	like := func(at address.Address, _ *eval.Instance) (class, bool) {
		return class{name: at.Last().Block().String()}, true
	}
	m.pair(losses, vacant, ByLikeness, like, func(l loss, heir *eval.Instance) bool {
		if !canKey(l, heir) || m.claimsOther(l, heir) {
			return false
		}
		if m.isSameBlock(l, heir) {
			return isOnlyInstance(l, heir)
		}
		return l.Instance == nil && l.fate != nil && l.fate.hiddenBy == nil && KeysFit(l.at.Last().Key, heir.Key) && m.kinship(l, heir) != noKin &&
			!Fits(l.at.Parent().Static(), heir.Scope.Node.Path)
	})
}

func (m *matcher) bySummary(at address.Address, instance *eval.Instance) (class, bool) {
	if instance == nil {
		return class{}, false
	}
	return class{name: at.Last().Type, arguments: m.summary(instance).hash}, true
}

// claimsOther reports whether the heir, or any part of it, provably claims another object than the loss.
func (m *matcher) claimsOther(l loss, heir *eval.Instance) bool {
	if l.at.IsModule() {
		return m.conflict(l.at, heir.Address()) == otherObjects
	}
	return m.compare(l.Object, heir) == Different
}
