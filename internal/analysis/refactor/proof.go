package refactor

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
)

// Intent is what a refactoring means to change. The proof refuses anything else.
// With the zero Intent, every instance keeps its address and its arguments.
type Intent struct {
	// Relocate gives the address after the edit of what has this address before it.
	// It may evaluate in before, and is called for resources, data sources and module calls.
	Relocate func(before *eval.Deployment, at address.Address) address.Address
	// Rekeys says that the baseline may hold other elements at an index than the files do, so that
	// an object need not follow the instance at its old address.
	Rekeys bool
	// NeverApplied says that there is no state, so that no baseline is replayed.
	NeverApplied bool
	// MayBlock allows a move onto an address that a baseline evaluated from files also holds.
	MayBlock bool
	// Adds and Drops allow an instance to appear or to go.
	Adds, Drops func(instance *eval.Instance) bool
	// Forgets marks an instance that goes while another, which is there already, keeps its object.
	// Relocate gives that other's address, so that references may turn to it.
	Forgets func(instance *eval.Instance) bool
	// Alters allows a value to change. Owner is the resource, or the module instance for an output or a provider;
	// what is an argument's path, or starts with "output." or "provider.".
	Alters func(owner address.Address, what string) bool
	// Given holds, by path, the text that init will write after the edit. The proof sees it, and the edit leaves it out.
	Given map[string]string
	// Variants replaces the inputs to prove with: by default the deployment's own, and the same with defaults unknown.
	Variants func(d *project.Deployment) []Variant
}

// Variant is one set of inputs to prove with.
type Variant struct {
	// Label completes "would change ...", as in "while var.enabled is false".
	Label   string
	Options eval.Options
	// Replay is set if a baseline may have been applied with these inputs.
	Replay bool
}

func (i Intent) forgets(instance *eval.Instance) bool { return i.Forgets != nil && i.Forgets(instance) }

func (i Intent) variants(d *project.Deployment) []Variant {
	if i.Variants != nil {
		return i.Variants(d)
	}
	return []Variant{{Replay: true}, {Label: "for other values of the variables", Options: eval.Options{NoDefaults: true}}}
}

// Prove applies a proposal to a scratch copy, and checks it in every deployment that it reaches:
// each object of each baseline lands where it is claimed, no value changes, and nothing new fails.
func Prove(ctx context.Context, p *project.Project, proposal *Proposal) (*Change, error) {
	if proposal.Rehearsal != nil {
		if _, err := Prove(ctx, p, proposal.Rehearsal); err != nil {
			return nil, err
		}
	}
	changes, err := proposal.Draft.Changes()
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, change := range changes {
		path := change.Before.Target
		if !source.Within(p.Tree.Root(), path) || strings.Contains(filepath.ToSlash(path), "/.terraform/") {
			return nil, Refuse("%s is not one of the workspace's own files, so its other users cannot be checked", p.Tree.Rel(path))
		}
		paths = append(paths, change.Before.Path)
	}
	var sideEffects []string
	scratch := p.With(changes)
	for path, text := range proposal.Intent.Given {
		scratch.Tree = scratch.Tree.WithBuffer(path, text)
	}
	roots := p.RootsReading(paths...)
	for _, root := range roots {
		// A folder of files for others to link to is checked where they are loaded.
		if root.Idle && !root.Deployed && slices.ContainsFunc(roots, func(other *layout.Root) bool { return !other.Idle }) {
			continue
		}
		before, after := p.Load(root), scratch.Load(root)
		if err := checkModules(before, after); err != nil {
			return nil, err
		}
		afterAll := after.All()
		for i, d := range before.All() {
			for _, variant := range proposal.Intent.variants(d) {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				rehashed, err := try(d, afterAll[i], proposal.Intent, variant)
				if err != nil {
					return nil, err
				}
				sideEffects = append(sideEffects, rehashed...)
			}
		}
	}
	change := &Change{Files: changes, Notes: proposal.Notes}
	if slices.Sort(sideEffects); len(sideEffects) > 0 {
		change.SideEffect = "The next plan will change " + strings.Join(slices.Compact(sideEffects), ", ") + ", computed from the text of a file that this edit changes."
		change.Notes = append(slices.Clip(change.Notes), change.SideEffect)
	}
	return change, nil
}

// try runs one trial. A configuration may hash its own source, as in md5(file("api.tf")), so that any edit
// changes a value. If that is all that fails, the edit stands, and try returns those values to be announced.
func try(before, after *project.Deployment, intent Intent, variant Variant) (rehashed []string, err error) {
	if err = newTrial(before, after, intent, variant).run(); err == nil {
		return nil, nil
	}
	oldText := variant
	oldText.Options.Files = before.Tree
	if err := newTrial(before, after, intent, oldText).run(); err != nil {
		return nil, err
	}
	intended := intent.Alters
	intent.Alters = func(owner address.Address, what string) bool {
		if intended == nil || !intended(owner, what) {
			rehashed = append(rehashed, strings.TrimPrefix(owner.String()+"."+what, "."))
		}
		return true
	}
	err = newTrial(before, after, intent, variant).run()
	return rehashed, err
}
