package imports

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
)

// verify evaluates the written blocks in each deployment of the edited root. Each instance that they
// are meant for must be imported, by its own ID, and nothing must be imported that does not exist.
func (w *writer) verify(edited *project.Root) error {
	for i, d := range edited.All() {
		old := map[string]bool{}
		for _, one := range w.all[i].Imports() {
			old[one.Block.Range.Text()] = true
		}
		added := map[string][]project.Import{}
		for _, one := range d.Imports() {
			if static := one.To.Static().String(); !old[one.Block.Range.Text()] {
				added[static] = append(added[static], one)
			}
		}
		for _, r := range w.done {
			if problem := mismatch(d, r, added[r.patterns[0].Static().String()]); problem != "" {
				return refactor.Refuse("cannot write an import of %s that holds in %s: %s. Name one instance, and pass its ID with --id", r.patterns[0].Static(), d.Label(), problem)
			}
		}
	}
	return nil
}

func mismatch(d *project.Deployment, r request, added []project.Import) string {
	for _, one := range added {
		if forEach := d.Scope.Body(one.Block).Arg("for_each"); forEach.Kind == term.Error {
			return "its for_each would fail (" + forEach.Name + ")"
		}
		if one.To.Known() && one.Guard.Equal(term.True) && len(instancesAt(d.Scope, one.To)) == 0 {
			return one.To.String() + " does not exist"
		}
	}
	byTarget := map[string]project.Import{}
	for _, one := range added {
		byTarget[one.To.String()] = one
	}
	open := slices.ContainsFunc(added, func(one project.Import) bool { return !one.To.Known() })
	for _, at := range r.patterns {
		for _, instance := range instancesAt(d.Scope, at) {
			if problem := wrongID(instance, r.source, byTarget, open); problem != "" {
				return problem
			}
		}
	}
	return ""
}

// wrongID checks the import of one instance. With open, some import has a target that is not known.
func wrongID(instance *eval.Instance, source Source, byTarget map[string]project.Import, open bool) string {
	var want *term.Term
	if _, computed := source.(Computed); computed {
		want, _ = identity.ImportID(instance)
	}
	at := instance.Address()
	one, found := byTarget[at.String()]
	switch {
	case !at.Known() || (!found && (open || want == nil)):
		return ""
	case !found:
		return at.String() + " would be left out"
	}
	switch got := one.Arg("id"); {
	case got.Kind == term.Error:
		return "its ID would fail (" + got.Name + ")"
	case got.IsNull() || got.Equal(term.String("")):
		return "its ID would be empty"
	case want != nil && term.Differ(term.Concat(got), want):
		return "its ID would be " + got.String() + ", and not " + want.String()
	}
	return ""
}
