package imports

import (
	"fmt"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// knowledge is what one root's deployments manage or import already.
type knowledge struct {
	*project.Root
	// all starts with the deployments that the user's options select.
	all       []*project.Deployment
	stored    map[*project.Deployment]map[string]*plan.Placement
	abandoned map[*project.Deployment][]abandoned
	// imported holds the imports, old and new, by their targets without keys.
	imported map[string][]existing
}

// existing is an import. Where is empty for a new one.
type existing struct {
	to    address.Address
	where string
	// certain is false if it imports only what it finds.
	certain bool
}

func newKnowledge(root *project.Root) *knowledge {
	k := &knowledge{root, root.All(), map[*project.Deployment]map[string]*plan.Placement{}, map[*project.Deployment][]abandoned{}, map[string][]existing{}}
	for _, d := range k.all {
		k.stored[d], k.abandoned[d] = d.Stored(), abandonedIn(d)
		for _, one := range plan.ImportsOf(d.Deployment) {
			instance := d.Instance(one.To)
			k.record(existing{one.To, root.Tree.Where(one.Block.Header), instance != nil && term.Implies(instance.Guard, one.Guard)})
		}
	}
	// Two blocks with one literal target fail, even if one of them imports nothing.
	for _, block := range root.Top.Module.Imports {
		if to := plan.ImportTarget(block, nil); to != nil && to.Known() {
			k.record(existing{to, root.Tree.Where(block.Header), false})
		}
	}
	return k
}

func (k *knowledge) record(one existing) {
	static := one.to.Static().String()
	k.imported[static] = append(k.imported[static], one)
}

// instances returns what a pattern stands for in the selected deployments.
func (k *knowledge) instances(pattern address.Address) (found []*eval.Instance) {
	for _, d := range k.Deployments {
		found = append(found, d.InstancesAt(pattern)...)
	}
	return found
}

// addresses returns the addresses of those instances, each once.
func (k *knowledge) addresses(pattern address.Address) []address.Address {
	var all []address.Address
	for _, instance := range k.instances(pattern) {
		all = append(all, narrowed(instance.Address(), pattern))
	}
	slices.SortFunc(all, address.Address.Compare)
	return slices.CompactFunc(all, address.Address.Equal)
}

// always reports whether every deployment may have an instance.
func (k *knowledge) always(at address.Address) bool {
	return !slices.ContainsFunc(k.all, func(d *project.Deployment) bool { return len(d.InstancesAt(at)) == 0 })
}

// inState reports whether each selected deployment that has the instance has it in its state.
func (k *knowledge) inState(at address.Address) bool {
	held := false
	for _, d := range k.Deployments {
		if _, ok := k.stored[d][at.String()]; ok {
			held = true
		} else if len(d.InstancesAt(at)) > 0 {
			return false
		}
	}
	return held
}

// settled says why an instance needs no import, or returns "".
func (k *knowledge) settled(at address.Address) string {
	if k.inState(at) {
		return "it is in the state already"
	}
	for _, one := range k.imported[at.Static().String()] {
		if one.where == "" && one.to.MayBe(at) {
			return "it is named twice"
		} else if one.to.MayBe(at) {
			return "it has an import block already, at " + one.where
		}
	}
	return ""
}

// available reports whether a plan knows the attributes of an instance, because it is in the state or is imported.
func (k *knowledge) available(instance *eval.Instance) bool {
	return !slices.ContainsFunc(k.addresses(instance.Address()), func(at address.Address) bool {
		return !k.inState(at) && !slices.ContainsFunc(k.imported[at.Static().String()], func(one existing) bool { return one.certain && one.to.MayBe(at) })
	})
}

// checkSoleOwner refuses an instance whose object another address holds or imports.
// Whichever of the two was destroyed would take the object from the other.
func (k *knowledge) checkSoleOwner(at address.Address, alongside []address.Address) error {
	for _, d := range k.Deployments {
		for _, instance := range d.InstancesAt(at) {
			for _, claim := range d.ClaimsOn(instance) {
				rival, other := claim.Instance, claim.Instance.Address()
				if rival != instance && term.Coexist(rival.Guard, instance.Guard) &&
					(other.MayBe(at) || k.settled(other) != "" || slices.ContainsFunc(alongside, other.Equal)) {
					return refactor.Refuse("%s claims the same object as %s, and one object must not have two addresses", instance.Address(), other)
				}
			}
			if err := k.checkNotLeftBehind(d, instance); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkNotLeftBehind refuses an instance whose object a baseline has at an address that no longer claims it.
func (k *knowledge) checkNotLeftBehind(d *project.Deployment, instance *eval.Instance) error {
	for _, old := range k.abandoned[d] {
		if old.Holder == instance || old.Address.Last().Type != instance.Decl.Step.Type || old.ClaimedBy(instance) != plan.Same {
			continue
		}
		harm, advice := "destroy", fmt.Sprintf("Move it: tfls-ext move '%s' '%s'", old.At, instance.Address())
		if !old.Orphaned {
			harm, advice = "change or replace", "Record its move first; for a list that has shifted, tfls-ext for-each does that"
		}
		if old.prior.Kind == plan.State {
			return refactor.Refuse("the state holds its object at %s, and the plan would %s it there. %s", old.At, harm, advice)
		}
		return refactor.Refuse("%s has its object at %s, and the plan would %s it there. %s. If the state holds no such object, name it with --state",
			old.prior.Label, old.At, harm, advice)
	}
	return nil
}

// abandoned is an object of a baseline whose address is gone, or now claims another object.
type abandoned struct {
	*plan.Placement
	prior *plan.Prior
}

func abandonedIn(d *project.Deployment) (all []abandoned) {
	for _, p := range d.Plans() {
		for _, f := range p.Placements() {
			if f.Orphaned || (f.Holder != nil && f.ClaimedBy(f.Holder) == plan.Different) {
				all = append(all, abandoned{f, p.Prior})
			}
		}
	}
	return all
}
