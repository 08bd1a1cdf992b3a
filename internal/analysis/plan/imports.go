package plan

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/eval"
	"github.com/tfls-ext/tfls-ext/internal/analysis/eval/term"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// ImportInstance is one repetition of an import block of the root module.
type ImportInstance struct {
	*eval.Body
	// To has an UnknownKey where a key is not known.
	To address.Address
	// Origin is what the keys, and the fact that this repetition exists, were computed from.
	Origin term.Origin
}

// ImportsOf returns the repetitions of the root's import blocks whose targets can be read.
func ImportsOf(d *eval.Deployment) []ImportInstance {
	var all []ImportInstance
	for _, block := range d.Top.Module.Imports {
		if block.Attr("to") == nil {
			continue
		}
		bodies, _ := d.Scope.Repetitions(block)
		repeated := d.Scope.Body(block).Arg("for_each").Shape()
		for _, body := range bodies {
			one := ImportInstance{Body: body, Origin: repeated}
			one.To = ImportTarget(block, func(expr hclsyntax.Expression) *term.Term {
				key := body.Eval(expr)
				one.Origin = one.Origin.With(key.Origin())
				return key
			})
			if one.To != nil {
				all = append(all, one)
			}
		}
	}
	return all
}

// unknownKey stands in a traversal for a key that is not known. No source text yields it.
const unknownKey = "\x00unknown"

// ImportTarget returns the target of an import block, or nil if that is no address.
// Evaluate gives the keys that are not literal. If it is nil, they are unknown.
func ImportTarget(block *config.Block, evaluate func(hclsyntax.Expression) *term.Term) address.Address {
	to := block.Attr("to")
	if to == nil {
		return nil
	}
	target, err := address.FromTraversal(traversalOf(to.Expr, evaluate))
	if err != nil {
		return nil
	}
	for i := range target {
		if target[i].Key == address.Named(unknownKey) {
			target[i].Key = address.AnyKey
		}
	}
	return target
}

func traversalOf(expr hclsyntax.Expression, evaluate func(hclsyntax.Expression) *term.Term) hcl.Traversal {
	var start, rest hcl.Traversal
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		start, rest = traversalOf(e.Source, evaluate), e.Traversal
	case *hclsyntax.IndexExpr:
		key := cty.StringVal(unknownKey)
		if evaluate != nil {
			if value := evaluate(e.Key); value.Kind == term.Scalar && !value.IsNull() && !value.Has(term.Sensitive) {
				key = value.Value()
			}
		}
		start, rest = traversalOf(e.Collection, evaluate), hcl.Traversal{hcl.TraverseIndex{Key: key}}
	}
	if start == nil {
		return nil
	}
	return append(start[:len(start):len(start)], rest...)
}
