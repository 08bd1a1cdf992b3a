package plan

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/identity"
)

// planImport returns the outcome of an instance that an import block gives its object. No file says what arguments that
// object has, so the import is all that happens only if the block sets nothing but its identity, or if the ID tells them all.
func (pl *planner) planImport(instance *eval.Instance) *outcome {
	o := &outcome{action: Import, values: valuesOf(instance)}
	schema, exact := schemaOf(instance)
	imports := eval.Derive(pl.planned, func(d *eval.Deployment) map[string]ImportInstance {
		byTarget := map[string]ImportInstance{}
		for _, one := range ImportsOf(d) {
			byTarget[one.To.String()] = one
		}
		return byTarget
	})
	one := imports[instance.Address().String()]
	id, known := one.Arg("id").AsString()
	arguments, told := argumentsInID(instance.Decl.Step.Type, id)
	if !known || !told {
		facts := identity.FactsOf(instance)
		o.certain = !slices.ContainsFunc(o.values.names(), func(name string) bool { return o.values.has(name) && (facts == nil || facts.Part(name) == nil) }) &&
			instance.Provider().Arg("default_tags.tags").IsNull()
		return o
	}
	before := &blockValues{arguments: arguments, guard: term.True}
	if !ignore(instance.Decl, before, o.values) {
		e := &effects{schema: schema, resource: o.values, stored: true, startOf: func(_, _ *blockValues, _ string) Start {
			return Start{What: "the imported object has another value", Place: one.Block.Header}
		}}
		o.causes = e.ofBlock(place{}, before, o.values)
	}
	if o.settle(exact); o.action == "" {
		o.action, o.certain = Import, true
	}
	return o
}

// argumentsInID returns the arguments of an object that exists only in a state, and so is all in its import ID.
func argumentsInID(resourceType, id string) (arguments map[string]*term.Term, told bool) {
	parts := strings.Split(id, ",")
	switch resourceType {
	case "terraform_data", "random_uuid":
		return map[string]*term.Term{}, true
	case "random_string", "random_password":
		return map[string]*term.Term{"length": term.Int(len(id))}, true
	case "random_integer":
		if len(parts) == 3 {
			return map[string]*term.Term{"min": term.String(parts[1]), "max": term.String(parts[2])}, true
		}
	case "random_id":
		if bytes, err := base64.RawURLEncoding.DecodeString(id); err == nil {
			return map[string]*term.Term{"byte_length": term.Int(len(bytes))}, true
		}
	}
	return nil, false
}
