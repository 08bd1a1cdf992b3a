package plan

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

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
		return group.Instance(address.AnyKey)
	}
	return found
}

// isGone reports whether it is certain that nothing manages an object that ends up at an address.
func isGone(d *eval.Deployment, object Object, at address.Address) bool {
	for scope, i := d.Scope, 0; scope != nil && i < len(at) && !scope.Module.Broken; i++ {
		decl := scope.Module.Decl(at[i])
		if decl == nil {
			return true
		}
		found := instanceFor(scope.Group(decl), at[i].Key)
		if at[i].Key == address.AnyKey {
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

// OutermostGone returns the start of an address, up to the first instance that is not there.
func (p *Plan) OutermostGone(at address.Address) address.Address {
	for n := 1; n < len(at); n++ {
		if Holder(p.Deployment, at[:n]) == nil && (at[n-1].Key != address.AnyKey || p.DeclAt(at[:n]) == nil) {
			return at[:n]
		}
	}
	return at
}
