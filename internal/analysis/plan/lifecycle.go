package plan

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
)

// Ignores reports whether the ignore_changes of a block covers an argument. It is Maybe if it covers only a part of it.
func Ignores(decl *config.Decl, path string) address.Answer {
	attr := decl.Block.Block("lifecycle").Attr("ignore_changes")
	if attr == nil {
		return address.No
	}
	list, isList := attr.Expr.(*hclsyntax.TupleConsExpr)
	if !isList {
		return address.Yes
	}
	name, answer := Cause{Argument: path}.Name(), address.No
	for _, expr := range list.Exprs {
		ignored, _ := (&config.Attr{Expr: expr}).ConstantString()
		if traversal, diags := hcl.AbsTraversalForExpr(expr); !diags.HasErrors() {
			ignored = traversal.RootName() + strings.Repeat(".", len(traversal)-1)
		}
		if ignored == "*" || ignored == name {
			return address.Yes
		}
		if (Cause{Argument: ignored}).Name() == name {
			answer = address.Maybe
		}
	}
	return answer
}

// Protected returns an object that the plan is to destroy although its block has prevent_destroy, or nil. Such a plan fails.
func (p *Plan) Protected() *Placement {
	for _, f := range p.Placements() {
		if !f.Orphaned {
			continue
		}
		node := p.Top.Find(f.At[:len(f.At)-1])
		if node == nil {
			continue
		}
		if decl := node.Module.Decl(f.At.Last()); decl != nil {
			if attr := decl.Block.Block("lifecycle").Attr("prevent_destroy"); attr != nil {
				if value, constant := attr.Constant(); !constant || !value.RawEquals(cty.False) {
					return f
				}
			}
		}
	}
	return nil
}
