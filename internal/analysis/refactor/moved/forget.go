package moved

import (
	"fmt"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/plan"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// forgetter writes the removed blocks that keep shared objects.
type forgetter struct {
	worlds   []*world
	proposal *refactor.Proposal
	// done holds the addresses that are dealt with, after the directory of the module that names them.
	done map[[2]string]bool
}

// FixSharedObject returns the fix of a shared-object-deleted finding.
func FixSharedObject(p *project.Project, finding rules.Finding) []refactor.Action {
	f := &forgetter{worldsOf(p, p.RootsReading(finding.Range.File.Path)), &refactor.Proposal{Draft: refactor.NewDraft(p.Tree)}, map[[2]string]bool{}}
	var err error
	for _, w := range f.worlds {
		for _, placement := range w.placements {
			if err == nil && placement.SharedWith != nil && rules.PlaceOf(placement.SharedWith).Compare(finding.Range) == 0 {
				err = f.forget(w, placement)
			}
		}
	}
	return []refactor.Action{offer("Add removed block: forget "+finding.Addresses[0]+", and keep its object", refactor.Safe, f.proposal, err)}
}

// forget names the deleted block in the innermost module where that forgets nothing that is meant to be destroyed.
func (f *forgetter) forget(w *world, placement *plan.Placement) error {
	if plan.Declares(w.Deployment.Deployment, placement.At) == address.No {
		for depth := address.SharedModules(placement.At, placement.SharedWith.Address()); depth >= 0; depth-- {
			node, block := w.Top.Find(placement.At[:depth]), placement.At[depth:].Static()
			if name := [2]string{node.Module.Dir, block.String()}; f.done[name] {
				return nil
			} else if !node.Remote && f.allShared(node.Module, block) {
				f.done[name] = true
				return f.addRemoved(node.Module, block)
			}
		}
	}
	return f.forgetInstance(w, placement)
}

// allShared reports whether every object of a block, in every instance of a module, lives on at another address.
func (f *forgetter) allShared(module *config.Module, block address.Address) bool {
	for _, w := range f.worlds {
		for node := range w.Top.All() {
			at := node.Path.Join(block...)
			if node.Module.Dir == module.Dir && slices.ContainsFunc(w.placements, func(placement *plan.Placement) bool {
				return placement.SharedWith == nil && placement.At.Static().Equal(at)
			}) {
				return false
			}
		}
	}
	return true
}

// forgetInstance moves one instance to a name of its own, since a removed block takes no key.
func (f *forgetter) forgetInstance(w *world, placement *plan.Placement) error {
	root := w.Top.Module
	if !placement.At.Known() {
		return refactor.Refuse("the keys of %s are not known, so it cannot be forgotten alone. Name the state with --state", placement.At)
	}
	name := [2]string{root.Dir, "instance " + placement.At.String()}
	if f.done[name] {
		return nil
	}
	f.done[name] = true
	for _, other := range f.worlds {
		if other.Root == w.Root && slices.ContainsFunc(other.placements, func(o *plan.Placement) bool { return o.SharedWith == nil && o.At.Equal(placement.At) }) {
			return refactor.Refuse("in %s, %s has an object of its own, which would be forgotten too", other.Label(), placement.At)
		}
	}
	if l, implicit := w.impliedBlock(placement); implicit {
		f.proposal.Draft.AddMoved(l.module, l.from, l.to, "")
	}
	ownAddress := f.freeName(root, placement.At.Last())
	f.proposal.Draft.AddMoved(root, placement.At, ownAddress, "# A removed block cannot name one instance, so it gets a name of its own.\n")
	return f.addRemoved(root, ownAddress)
}

func (f *forgetter) freeName(module *config.Module, step address.Step) address.Address {
	blocks := blocksOf(module)
	for n := 1; ; n++ {
		at := address.Address{{Type: step.Type, Name: fmt.Sprintf("%s_forgotten_%d", step.Name, n)}}
		name := [2]string{module.Dir, at.String()}
		if !f.done[name] && module.Decl(at[0]) == nil && !slices.ContainsFunc(blocks, func(l movedBlock) bool { return l.to.Equal(at) || l.from.Equal(at) }) {
			f.done[name] = true
			return at
		}
	}
}

func (f *forgetter) addRemoved(module *config.Module, from address.Address) error {
	f.proposal.Draft.AddRemoved(module, from)
	return require(f.proposal, "A removed block", "1.7.0", module)
}
