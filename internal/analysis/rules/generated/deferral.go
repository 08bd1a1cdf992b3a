package generated

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Awaits names what holds a data source back until the apply whenever it has a pending change.
// It is "" for one that is always read during the plan.
func Awaits(data *eval.Instance) string {
	awaited := ""
	look := func(scope *eval.Scope) func(config.Site) bool {
		return func(site config.Site) bool {
			step, _, ok := site.Target()
			if decl := scope.Module.Decl(step); ok && decl != nil && awaited == "" && site.IsEvaluated() {
				changes := step.Mode == address.Managed || (step.Mode == address.Module && site.Attr.Name == "depends_on")
				if changes && len(scope.Group(decl).Instances) > 0 {
					awaited = scope.Address().Join(step.Block()).String()
				}
			}
			return awaited == ""
		}
	}
	data.Decl.Walk(look(data.Scope))
	for call := data.Scope.Call; call != nil; call = call.Scope.Call {
		if dependsOn := call.Decl.Attr("depends_on"); dependsOn != nil {
			dependsOn.Walk(look(call.Scope))
		}
	}
	if awaited == "" && term.NewObject(data.Arguments()).Has(term.FromResource) {
		return "a resource that its arguments come from"
	}
	return awaited
}

// isLate reports whether the first plan may not know a value. A function waits for its arguments.
func isLate(value *term.Term) bool {
	if value.Has(term.FromResource | term.Impure) {
		return true
	}
	if !value.Has(term.Computed) {
		return false
	}
	// A known value has the mark from a condition that made no difference.
	return value.Known() || value.Contains(func(part *term.Term) bool {
		owner, owned := part.Owner().(*eval.Instance)
		return part.Kind == term.Symbol && part.Has(term.Computed) && (!owned || Awaits(owner) != "")
	})
}
