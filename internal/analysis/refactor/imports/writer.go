package imports

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/plan/project"
	"github.com/tfls-ext/tfls-ext/internal/analysis/refactor"
	"github.com/tfls-ext/tfls-ext/internal/analysis/rules"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/layout"
)

// request asks for the import of instances of one resource block.
type request struct {
	// patterns lead from the root. A step without a key stands for all its keys.
	patterns []address.Address
	source   Source
	// applied is set if all that the resource depends on is known to exist.
	applied bool
}

func (r request) String() string {
	names := make([]string, len(r.patterns))
	for i, pattern := range r.patterns {
		names[i] = pattern.String()
	}
	return rules.List(names)
}

// writer writes the import blocks of one root.
type writer struct {
	*knowledge
	data *dataSources
	// generic knows no variable and no workspace, so that what is printed from it holds in every deployment.
	generic *vocabulary

	declarations []string
	blocks       []block
	notes        []string
	// done are the requests that have blocks, with the addresses that these cover.
	done []request
	// current is the request that is being written, and pending are its notes.
	current request
	pending []string
}

func newWriter(root *project.Root) *writer {
	w := &writer{knowledge: newKnowledge(root), data: &dataSources{root.Top.Module, map[address.Step]string{}, map[uint64]verbatim{}}}
	w.generic = newVocabulary(root.Evaluate(layout.Deployment{}, eval.Options{Variables: w.symbols()}), w.data)
	return w
}

// symbols returns a symbol for each root variable. One that is null or empty in some deployment
// gets a branch for that, since an argument then counts as not set.
func (w *writer) symbols() map[string]*term.Term {
	symbols := map[string]*term.Term{}
	for name := range w.Top.Module.Variables {
		symbol := term.NewSymbol("var." + name)
		symbols[name] = symbol
		for _, unset := range []*term.Term{term.String(""), term.Null} {
			if slices.ContainsFunc(w.all, func(d *project.Deployment) bool { return d.Scope.Variable(name).Equal(unset) }) {
				symbols[name] = term.If(term.Equals(symbol, unset), unset, symbols[name])
			}
		}
	}
	return symbols
}

func (w *writer) note(format string, args ...any) {
	w.pending = append(w.pending, fmt.Sprintf(format, args...))
}

// writing is the text for one request.
type writing struct {
	blocks []block
	covers []address.Address
	*outcome
}

// notYet is the refusal of an import whose ID is known only once another resource is in the state.
type notYet struct{ error }

func (n notYet) Unwrap() error { return n.error }

// add writes the blocks of a request, or changes nothing.
func (w *writer) add(r request) error {
	resourceType := r.patterns[0].Last().Type
	if err := r.source.check(w.Catalog, resourceType); err != nil {
		return err
	}
	w.current, w.pending = r, nil
	written, err := w.writeForVersion()
	if err != nil {
		return err
	}
	if err := w.checkParents(written.parents); err != nil {
		return err
	}
	for _, at := range written.covers {
		w.record(existing{to: at, certain: r.source != IfExists{}})
	}
	w.done = append(w.done, request{patterns: written.covers, source: r.source})
	w.declarations, w.blocks, w.notes = append(w.declarations, written.declarations...), append(w.blocks, written.blocks...), append(w.notes, w.pending...)
	return nil
}

func (w *writer) checkParents(parents []*eval.Instance) error {
	for _, parent := range parents {
		at := parent.Address().Static()
		if !w.current.applied && !w.available(parent) {
			return notYet{refactor.Refuse("it rests on an attribute of %s, which is unknown until apply: no known state holds that resource, and nothing imports it. "+
				"Import that first, name a state that holds it with --state, or pass the ID with --id", at)}
		}
		w.note("The import of %s reads %s. Delete the block once it has been applied, or the plan fails whenever that is replaced.", w.current.patterns[0].Static(), at)
	}
	return nil
}

// write prints the current request from one evaluation.
func (w *writer) write(v *vocabulary, separate bool) (writing, error) {
	p := v.printer()
	v.learn(w.Top.Module.Decl(w.current.patterns[0][0]))
	entries, err := w.entries(v.Deployment)
	if err != nil {
		return writing{}, err
	}
	written := writing{outcome: p.outcome}
	for _, e := range entries {
		p.constants = e.constants
		if e.finder, err = w.current.source.find(w, p, e.levels[len(e.at)-1].Instance); err != nil {
			return writing{}, err
		}
		if e.when != nil {
			e.levels = append(e.levels, level{guard: e.when})
		}
		written.covers = append(written.covers, e.at)
	}
	if written.blocks = p.blocks(entries, separate); p.err != nil {
		return writing{}, refactor.Refuse("%v. Pass the ID with --id", p.err)
	}
	return written, nil
}

// entries returns what the current request stands for in an evaluation, without what needs no import.
func (w *writer) entries(d *eval.Deployment) ([]*entry, error) {
	var (
		entries []*entry
		taken   []address.Address
	)
	reason := refactor.Refuse("it has no instance")
	for _, pattern := range w.current.patterns {
		for _, instance := range d.InstancesAt(pattern) {
			for _, at := range w.divided(narrowed(instance.Address(), pattern)) {
				if why := w.settled(at); why != "" {
					reason = settledError{refactor.Refuse("%s", why)}
					continue
				}
				if err := w.checkSoleOwner(at, taken); err != nil {
					return nil, err
				}
				entries, taken = append(entries, newEntry(instance, at, w.always(at))), append(taken, at)
			}
		}
	}
	if len(entries) == 0 {
		return nil, reason
	}
	return entries, nil
}

// settledError is the refusal of a request whose instances all are in the state or have an import.
type settledError struct{ error }

func (s settledError) Unwrap() error { return s.error }

// divided returns the instances that an address with unknown keys stands for, if some of them need no import.
func (w *writer) divided(at address.Address) []address.Address {
	if at.Known() {
		return []address.Address{at}
	}
	instances := w.addresses(at)
	if slices.ContainsFunc(instances, func(one address.Address) bool { return w.settled(one) != "" }) {
		return instances
	}
	return []address.Address{at}
}

// requireOne refuses a request that stands for several instances.
func (w *writer) requireOne() error {
	pattern := w.current.patterns[0]
	if all := w.addresses(pattern); len(all) > 1 || (len(all) == 1 && !all[0].Known()) {
		return refactor.Refuse("one ID names one object, and this stands for several instances. Name one, as in '%s'", all[0])
	}
	return nil
}

// onlyHere returns the condition that confines an ID which the user gives to the deployment that they mean, or nil.
func (w *writer) onlyHere(instance *eval.Instance) (*term.Term, error) {
	if err := w.requireOne(); err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(w.all[1:]), func(d *project.Deployment) bool { return len(d.InstancesAt(w.current.patterns[0])) == 0 })
	if len(others) == 0 {
		return nil, nil
	}
	if len(w.Deployments) == 1 {
		if here := w.distinction(others); here != nil {
			return here, nil
		}
	}
	w.note("All %d deployments of this root would import the same object to %s. Apply it only where the object belongs, and then delete the block.",
		len(w.all), instance.Address().Static())
	return nil, nil
}

// distinction returns a condition that holds in the selected deployment and in none of the others, or nil.
func (w *writer) distinction(others []*project.Deployment) *term.Term {
	here := w.Deployments[0]
	for _, name := range slices.Sorted(maps.Keys(w.Top.Module.Variables)) {
		value := here.Scope.Variable(name)
		if value.IsString() && !value.Has(term.Hidden) &&
			!slices.ContainsFunc(others, func(d *project.Deployment) bool { return !term.Differ(d.Scope.Variable(name), value) }) {
			return term.Equals(term.NewSymbol("var."+name), value)
		}
	}
	if name := here.Spec.Workspace; name != "" && !slices.ContainsFunc(others, func(d *project.Deployment) bool { return d.Spec.Workspace == name || d.Spec.Workspace == "" }) {
		return term.Equals(term.NewSymbol("terraform.workspace"), term.String(name))
	}
	return nil
}
