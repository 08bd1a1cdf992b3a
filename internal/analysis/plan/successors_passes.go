package plan

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// maxAlike bounds the instances among which an orphan looks for its only successor.
const maxAlike = 32

// likeness sorts orphans and instances into classes. It returns false for those that take no part.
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

// pair matches each orphan with the one instance of its class that suits it, unless another orphan has the same claim.
func (m *matcher) pair(orphans []orphan, created []*eval.Instance, evidence Evidence, like likeness, suits func(orphan, *eval.Instance) bool) {
	for _, place := range places {
		classes := map[class][]*eval.Instance{}
		for _, instance := range created {
			if c, ok := like(instance.Address(), instance); ok {
				c.place = place(instance.Address())
				classes[c] = append(classes[c], instance)
			}
		}
		if len(classes) == 0 {
			return
		}
		successors, candidates := make([]*eval.Instance, len(orphans)), map[*eval.Instance][]orphan{}
		for i, l := range orphans {
			at := m.relocate(l.at)
			c, ok := like(at, l.Instance)
			if c.place = place(at); !ok || m.successors[l.at.String()] != nil || len(classes[c]) > maxAlike {
				continue
			}
			suited := slices.DeleteFunc(slices.Clone(classes[c]), func(successor *eval.Instance) bool { return !m.isFree(successor, l.Object) || !suits(l, successor) })
			for _, successor := range suited {
				candidates[successor] = append(candidates[successor], l)
			}
			successors[i] = onlySuccessor(l, suited)
		}
		for i, successor := range successors {
			if successor != nil && standTogether(candidates[successor]) {
				m.match(orphans[i], successor, evidence)
			}
		}
	}
}

// onlySuccessor returns the one instance, or the one that exists just when the object did, or nil.
func onlySuccessor(l orphan, suited []*eval.Instance) *eval.Instance {
	if len(suited) > 1 {
		suited = slices.DeleteFunc(slices.Clone(suited), func(successor *eval.Instance) bool { return !successor.Guard.Equal(l.Guard()) })
	}
	if len(suited) != 1 {
		return nil
	}
	return suited[0]
}

func standTogether(candidates []orphan) bool {
	for i, l := range candidates {
		if slices.ContainsFunc(candidates[:min(i, maxAlike)], func(other orphan) bool { return !l.standsBeside(other.Object) }) {
			return false
		}
	}
	return true
}

// byIdentity matches an object with the new instance that claims it.
func (m *matcher) byIdentity(orphans []orphan, created []*eval.Instance) {
	isNew := map[*eval.Instance]bool{}
	for _, instance := range created {
		isNew[instance] = true
	}
	for _, l := range orphans {
		if l.placement == nil {
			continue
		}
		free := slices.DeleteFunc(l.Claimants(m.now.Deployment), func(successor *eval.Instance) bool {
			return !isNew[successor] || !m.isFree(successor, l.Object) || !canKey(l, successor)
		})
		named := slices.DeleteFunc(slices.Clone(free), func(successor *eval.Instance) bool { return successor.Decl.Step != l.at.Last().Block() })
		if len(named) > 0 {
			free = named
		}
		if successor := onlySuccessor(l, free); successor != nil {
			m.match(l, successor, ByIdentity)
		}
	}
}

// canKey is false where the key that an object needs is not known.
func canKey(l orphan, successor *eval.Instance) bool {
	if successor.Key != address.AnyKey {
		return l.at.Last().Key != address.AnyKey
	}
	return l.repeat() == successor.Decl.Repeat() || (l.repeat() == address.NoKey && successor.Decl.Repeat() == address.IntKey)
}

// repeat returns the kind of key that the orphan had.
func (l orphan) repeat() address.KeyKind {
	if key := l.at.Last().Key; key != address.AnyKey || l.Instance == nil {
		return key.Kind
	}
	return l.Instance.Decl.Repeat()
}

// byCall matches calls of one module with equal arguments, where the blocks that both load can be seen.
func (m *matcher) byCall(orphans []orphan, created []*eval.Instance) {
	like := func(at address.Address, call *eval.Instance) (class, bool) {
		if call.Child() == nil {
			return class{}, false
		}
		return m.bySummary(at, call)
	}
	m.pair(orphans, created, ByBlock, like, func(l orphan, successor *eval.Instance) bool {
		return canKey(l, successor) && m.relation(l, successor) == sameOrNested && (!m.isSwappedKey(l, successor) || m.tellsApart(l, successor))
	})
}

// byLikeCall matches calls of modules that are not installed, by source and arguments.
func (m *matcher) byLikeCall(orphans []orphan, created []*eval.Instance) {
	like := func(at address.Address, call *eval.Instance) (class, bool) {
		if !at.IsModule() {
			return class{}, false
		}
		return m.bySummary(at, call)
	}
	m.pair(orphans, created, ByLikeness, like, m.looksAlike)
}

// bySameBlock matches a block that has moved to another module with its name and its arguments.
func (m *matcher) bySameBlock(orphans []orphan, created []*eval.Instance) {
	like := func(at address.Address, instance *eval.Instance) (class, bool) {
		if at.IsModule() {
			return class{}, false
		}
		c, ok := m.bySummary(at, instance)
		c.name = at.Last().Block().String()
		return c, ok
	}
	m.pair(orphans, created, ByBlock, like, func(l orphan, successor *eval.Instance) bool {
		relation := m.relation(l, successor)
		return canKey(l, successor) && !m.isSameBlock(l, successor) && (relation == sameOrNested || (relation == otherModule && m.summary(successor).telling))
	})
}

// byArguments matches resources of one type whose arguments are equal and hold a string.
func (m *matcher) byArguments(orphans []orphan, created []*eval.Instance) {
	like := func(at address.Address, instance *eval.Instance) (class, bool) {
		if at.IsModule() {
			return class{}, false
		}
		return m.bySummary(at, instance)
	}
	m.pair(orphans, created, ByLikeness, like, m.looksAlike)
}

func (m *matcher) looksAlike(l orphan, successor *eval.Instance) bool {
	if m.isSwappedKey(l, successor) && m.isRepeated(l, successor) {
		return false
	}
	return (m.summary(successor).telling || (l.at.IsModule() && !m.isSwappedKey(l, successor))) && canKey(l, successor) && m.relation(l, successor) != unrelated
}

// byName matches what is left of one block: its only instance under another kind of key, or,
// where a state does not tell the arguments, the same name in another module.
func (m *matcher) byName(orphans []orphan, created []*eval.Instance) {
	like := func(at address.Address, _ *eval.Instance) (class, bool) {
		return class{name: at.Last().Block().String()}, true
	}
	m.pair(orphans, created, ByLikeness, like, func(l orphan, successor *eval.Instance) bool {
		if !canKey(l, successor) || m.claimsOther(l, successor) {
			return false
		}
		if m.isSameBlock(l, successor) {
			return isOnlyInstance(l, successor)
		}
		return l.Instance == nil && l.placement != nil && l.placement.hiddenBy == nil && l.at.Last().Key.MayBe(successor.Key) && m.relation(l, successor) != unrelated &&
			!l.at.Parent().Static().MayBe(successor.Scope.Node.Path)
	})
}

func (m *matcher) bySummary(at address.Address, instance *eval.Instance) (class, bool) {
	if instance == nil {
		return class{}, false
	}
	return class{name: at.Last().Type, arguments: m.summary(instance).hash}, true
}

// claimsOther reports whether the successor, or any part of it, provably claims another object than the orphan.
func (m *matcher) claimsOther(l orphan, successor *eval.Instance) bool {
	if l.at.IsModule() {
		return m.conflict(l.at, successor.Address()) == otherObjects
	}
	return l.ClaimedBy(successor) == Different
}
