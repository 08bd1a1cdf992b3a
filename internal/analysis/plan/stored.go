package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/graph"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/state"
)

// storedValues returns what a state holds for the arguments of a schema, and for those that are written.
func storedValues(object *state.Object, schema *catalog.Schema, written *blockValues) *blockValues {
	v := &blockValues{arguments: map[string]*term.Term{}, guard: term.True}
	names := written.names()
	if schema != nil {
		for path, facts := range schema.Attributes {
			if !strings.Contains(path, ".") && !isChosenByProvider(facts) {
				names = append(names, path)
			}
		}
	}
	for _, name := range names {
		if stored := storedAt(object, name); stored != nil && !stored.IsNull() {
			v.arguments[name] = stored
		} else if stored == nil && written.has(name) {
			v.arguments[name] = term.NewSymbol("what the state holds")
		}
	}
	return v
}

// isChosenByProvider reports whether a state may hold any value for an argument that is not set.
func isChosenByProvider(facts *catalog.Attribute) bool {
	return facts == nil || (facts.Computed && facts.Default == cty.NilVal)
}

// storedAt returns nil for an attribute that an object lacks. No part of the result is ever shown.
func storedAt(object *state.Object, path string) *term.Term {
	value, sensitive, told := object.Compared(path)
	if !told {
		return nil
	}
	stored := term.FromValue(value).Marked(term.Secret)
	if sensitive {
		return stored.Marked(term.Sensitive)
	}
	return stored
}

// storedAttribute returns an attribute of an object that the plan keeps. One that holds a sequence stays unknown, since JSON tells no set from a list.
func storedAttribute(object *state.Object, a eval.Attribute) *term.Term {
	stored := storedAt(object, a.Path)
	if stored == nil || (!a.Written && stored.Contains((*term.Term).IsSequence)) {
		return a.Value
	}
	return stored.Unmarked(term.Sensitive).Marked(a.Value.Origin().Marks &^ (term.AnyPending | term.Fallible))
}

// storedResult returns what a data source found, if the state has it with the same arguments. Otherwise it is read anew.
func (pl *planner) storedResult(a eval.Attribute) *term.Term {
	if pl.Prior.State == nil {
		return a.Value
	}
	stored, read := pl.Prior.State.Data[a.Instance.Address().String()]
	if !read && a.Instance.Address().Known() {
		return a.Value.Marked(term.MayBePending)
	}
	written := valuesOf(a.Instance)
	e := &effects{resource: written, stored: true}
	switch causes := e.ofBlock(place{}, storedValues(&stored, nil, written), written); {
	case len(causes) == 0:
		return storedAttribute(&stored, a)
	case slices.ContainsFunc(causes, isDifferent):
		return a.Value.Marked(term.MayBePending)
	}
	return a.Value
}

// sinceCommit is the plan from the last commit, for a deployment whose prior is a state. It is nil without a commit.
type sinceCommit struct{ *planner }

func (pl *planner) sinceCommit() *planner {
	return eval.Derive(pl.Deployment, func(d *eval.Deployment) (since sinceCommit) {
		if pl.Prior.Committed != nil && len(pl.Prior.Committed()) > 0 {
			since.planner = Of(d, pl.Prior.Committed()[0].Prior(d.Spec)).planning()
		}
		return since
	}).planner
}

// isAsCommitted reports whether the prior is a state, and no edit since the last commit reaches a block.
// What the files leave open about it is then taken to be as it was applied.
func (pl *planner) isAsCommitted(instance *eval.Instance) bool {
	return pl.applied == nil && pl.sinceCommit() != nil && pl.sinceCommit().reach(graph.Of(instance))&graph.Edited == 0
}

// confirmed weighs the differences from a state. One that rests on a value that the files leave open counts only if the
// last commit, where there is one, shows it too. One in a value that the provider stores in a form of its own is certain only then.
func (pl *planner) confirmed(instance *eval.Instance, schema *catalog.Schema, causes []Cause) []Cause {
	var committed *outcome
	if since := pl.sinceCommit(); since != nil && len(causes) > 0 {
		if same := since.planned.Instance(instance.Address()); same != nil && since.of(same).action != Create {
			committed = since.of(same)
		}
	}
	var kept []Cause
	for _, cause := range causes {
		facts, at := schema.Attribute(cause.SchemaPath()), -1
		if committed != nil {
			at = slices.IndexFunc(committed.causes, func(c Cause) bool { return c.Name() == cause.Name() })
		}
		switch {
		case at >= 0:
			cause.start = committed.causes[at].start
		case cause.After.Has(term.AnyPending) || (cause.onlyMarks && cause.After.Known()):
		case committed != nil && (cause.Verdict != Different || facts == nil || isFilledIn(cause, facts)):
			continue
		case facts == nil || facts.Normalised || facts.Nesting != catalog.NotBlock:
			cause.Verdict = Undecided
		}
		cause.Before, cause.Case = nil, nil
		kept = append(kept, cause)
	}
	return kept
}

var blockIndex = regexp.MustCompile(`\[\d+\]`)

// SchemaPath returns the argument without the indices of nested blocks.
func (c Cause) SchemaPath() string { return blockIndex.ReplaceAllString(c.Argument, "") }

// isFilledIn reports whether a state may hold something that is not written only because the provider has read it back.
func isFilledIn(cause Cause, facts *catalog.Attribute) bool {
	return cause.After.IsNull() && facts.Normalised
}
