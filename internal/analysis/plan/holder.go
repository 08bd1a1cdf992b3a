package plan

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

var anyKey = address.Key{Kind: address.UnknownKey}

// Holder returns the instance that manages an address, or nil. It may be one that stands for
// unknown keys, or a call of a module that is not installed.
func Holder(d *eval.Deployment, at address.Address) *eval.Instance {
	var found *eval.Instance
	scope := d.Scope
	for _, step := range at {
		decl := scope.Module.Decl(step)
		if decl == nil {
			return nil
		}
		found = instanceFor(scope.Group(decl), step.Key)
		if scope = found.Child(); scope == nil {
			break
		}
	}
	return found
}

func instanceFor(group *eval.Group, key address.Key) *eval.Instance {
	found := group.Instance(key)
	if found == nil && key.Kind == group.Decl.Repeat() {
		return group.Instance(anyKey)
	}
	return found
}

// Fits reports whether two addresses are equal, but for keys that one of them does not know.
func Fits(a, b address.Address) bool { return slices.EqualFunc(a, b, stepsFit) }

// Under reports whether an address starts with steps that fit prefix.
func Under(a, prefix address.Address) bool {
	return len(prefix) <= len(a) && Fits(a[:len(prefix)], prefix)
}

func stepsFit(a, b address.Step) bool { return a.Block() == b.Block() && KeysFit(a.Key, b.Key) }

// KeysFit reports whether two keys are equal, or one is unknown and may be the other.
func KeysFit(a, b address.Key) bool {
	return a == b || (a == anyKey && b.Kind != address.NoKey) || (b == anyKey && a.Kind != address.NoKey)
}

// SharedEnd returns how many final steps two addresses have in common.
func SharedEnd(a, b address.Address) int {
	n := 0
	for n < min(len(a), len(b)) && stepsFit(a[len(a)-1-n], b[len(b)-1-n]) {
		n++
	}
	return n
}

// SharedModules returns how many module instances two addresses start with in common. Each keeps its last step.
func SharedModules(a, b address.Address) int {
	n := 0
	for n < min(len(a), len(b))-1 && stepsFit(a[n], b[n]) {
		n++
	}
	return n
}

// isGone reports whether it is certain that nothing manages an object that ends up at an address.
func isGone(d *eval.Deployment, object Object, at address.Address) bool {
	for scope, i := d.Scope, 0; scope != nil && i < len(at) && !scope.Module.Broken; i++ {
		decl := scope.Module.Decl(at[i])
		if decl == nil {
			return true
		}
		found := instanceFor(scope.Group(decl), at[i].Key)
		if at[i].Key == anyKey {
			if level := len(at) - 1 - i; level < len(object.repeats) && object.repeats[level] != address.NoKey && object.repeats[level] != decl.Repeat() {
				return true
			}
		} else if found == nil {
			return true
		}
		scope = found.Child()
	}
	return false
}

// ancestor returns the object's instance, or the module call that is some levels above it, or nil.
func (o Object) ancestor(levels int) *eval.Instance {
	instance := o.Instance
	for ; levels > 0 && instance != nil; levels-- {
		instance = instance.Scope.Call
	}
	return instance
}

// removals returns the static addresses that removed blocks name.
func removals(d *eval.Deployment) []address.Address {
	var removed []address.Address
	for node := range d.Top.All() {
		for _, block := range node.Module.Removed {
			if from := block.Attr("from"); from != nil {
				if at, err := from.Address(); err == nil {
					removed = append(removed, node.Path.Join(at...))
				}
			}
		}
	}
	return removed
}
