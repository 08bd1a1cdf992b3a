package plan

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// byKey matches the instances of one block whose keys have changed.
func (m *matcher) byKey(orphans []orphan, created []*eval.Instance) {
	blocks := map[string]bool{}
	for _, l := range orphans {
		blocks[blockName(m.relocate(l.at))] = true
	}
	created = slices.DeleteFunc(slices.Clone(created), func(i *eval.Instance) bool { return !blocks[blockName(i.Address())] })
	byArguments := func(at address.Address, instance *eval.Instance) (class, bool) {
		c, ok := m.bySummary(at, instance)
		c.name = blockName(at)
		return c, ok
	}
	m.pair(orphans, created, ByBlock, byArguments, func(l orphan, successor *eval.Instance) bool {
		return canKey(l, successor) && (!m.isSwappedKey(l, successor) || m.tellsApart(l, successor))
	})
	for _, l := range orphans {
		if m.successors[l.at.String()] == nil {
			if successor := m.byPosition(l); successor != nil && m.isFree(successor, l.Object) && !m.claimsOther(l, successor) {
				m.match(l, successor, ByBlock)
			}
		}
	}
}

func blockName(at address.Address) string { return at.WithKey(address.Key{}).String() }

// byPosition returns the instance that an orphan has become by a change in the kind of its block's keys, or nil.
func (m *matcher) byPosition(l orphan) *eval.Instance {
	group, key := m.now.Group(m.relocate(l.at)), l.at.Last().Key
	switch {
	case group == nil || group.Scope.Module.Broken || group.Decl.Repeat() == l.repeat():
		return nil
	case key.Kind == address.NoKey && group.Decl.Repeat() == address.IntKey:
		return instanceFor(group, address.Index(0))
	case key == address.Index(0) && group.Decl.Repeat() == address.NoKey:
		return group.Instance(address.Key{})
	case key.Kind != address.IntKey || l.Instance == nil:
		return nil
	}
	element := countedElement(l.Instance)
	if name, ok := element.AsString(); ok && group.Instance(address.Named(name)) != nil {
		return group.Instance(address.Named(name))
	}
	return onlySuccessor(l, slices.DeleteFunc(slices.Clone(group.Instances), func(i *eval.Instance) bool {
		return element == nil || i.EachValue == nil || !i.EachValue.Equal(element)
	}))
}

// countedElement returns the element that an instance stands for in count = length(list), or nil.
func countedElement(instance *eval.Instance) *term.Term {
	count := instance.Decl.Attr("count")
	if count == nil || instance.Key.Kind != address.IntKey {
		return nil
	}
	var element *term.Term
	count.Walk(func(site config.Site) bool {
		if call, ok := site.Node().(*hclsyntax.FunctionCallExpr); ok && call.Name == "length" && len(call.Args) == 1 {
			if list := instance.Scope.Eval(call.Args[0]); list.IsSequence() && len(list.Args) == len(instance.Group.Instances) && instance.Key.Index < len(list.Args) {
				element = list.Part(instance.Key.Index)
			}
			return false
		}
		return true
	})
	return element
}

func (m *matcher) isSameBlock(l orphan, successor *eval.Instance) bool {
	at := m.relocate(l.at)
	return at.Last().Block() == successor.Decl.Step && at.Parent().MayBe(successor.Scope.Address())
}

// isSwappedKey reports whether one key has left a block and another has come, as in any edit of a collection.
func (m *matcher) isSwappedKey(l orphan, successor *eval.Instance) bool {
	return l.repeat() == successor.Decl.Repeat() && m.isSameBlock(l, successor)
}

// tellsApart reports whether it is the arguments, and not just the key, that make an instance the one it is.
func (m *matcher) tellsApart(l orphan, successor *eval.Instance) bool {
	varies := false
	successor.Decl.Walk(func(site config.Site) bool {
		varies = varies || site.Refers("each", "value") || site.Refers("each", "key")
		return !varies
	})
	return varies && m.summary(successor).telling && !m.isRepeated(l, successor)
}

// isRepeated reports whether another instance of the block has the same arguments, before or now.
func (m *matcher) isRepeated(l orphan, successor *eval.Instance) bool {
	for _, instance := range []*eval.Instance{l.Instance, successor} {
		if m.repeats[instance.Group] == nil {
			m.repeats[instance.Group] = map[uint64]int{}
			for _, sibling := range instance.Group.Instances {
				m.repeats[instance.Group][m.summary(sibling).hash]++
			}
		}
		if m.repeats[instance.Group][m.summary(instance).hash] > 1 {
			return true
		}
	}
	return false
}

// isOnlyInstance reports whether a block had one instance and has one, under another kind of key.
func isOnlyInstance(l orphan, successor *eval.Instance) bool {
	return l.repeat() != successor.Decl.Repeat() && len(successor.Group.Instances) == 1 && (l.Instance == nil || len(l.Instance.Group.Instances) == 1)
}

// noteRekeyed notes the objects of blocks that have changed the kind of their keys, and kept none.
func (m *matcher) noteRekeyed(orphans []orphan, created []*eval.Instance) {
	empty := map[*eval.Group]int{}
	for _, instance := range created {
		if len(m.occupants[instance]) == 0 {
			empty[instance.Group]++
		}
	}
	rekeyed := map[string]*eval.Instance{}
	for _, l := range orphans {
		group := m.now.Group(m.relocate(l.at))
		if group == nil || empty[group] != len(group.Instances) || group.Decl.Repeat() == l.repeat() {
			continue
		}
		for _, instance := range group.Instances[:min(len(group.Instances), maxAlike)] {
			if !m.claimsOther(l, instance) && !argumentsDiffer(l.Instance, instance) && m.isFree(instance, l.Object) {
				rekeyed[l.at.String()] = instance
				break
			}
		}
	}
	for _, placement := range m.open() {
		for n := 1; n <= len(placement.At) && placement.Rekeyed == nil && len(rekeyed) > 0; n++ {
			placement.Rekeyed = rekeyed[placement.At[:n].String()]
		}
	}
}
