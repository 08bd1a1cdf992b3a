package catalog

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// Condition says when a change of an argument replaces its object.
type Condition struct {
	// Text is an expression over old and new, in which arg("PATH") is another argument.
	// It is null where the catalogue cannot tell, and "ignored" where the provider plans nothing.
	Text   string
	expr   hcl.Expression
	schema *Schema
}

func parseCondition(text string, schema *Schema) (*Condition, error) {
	expr, diags := hclsyntax.ParseExpression([]byte(text), "condition", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return &Condition{Text: text, expr: expr, schema: schema}, nil
}

// EffectOf returns the effect of an edit from one value to another, which need not be known. It settles MayReplace where the catalogue
// states the condition. Sibling returns another argument of the resource by its path: null if it is not set, cty.DynamicVal if it is not known.
// A null value stands for an argument that is not set, and so gives the effect of setting or unsetting it.
func (a *Attribute) EffectOf(before, after cty.Value, sibling func(path string) cty.Value) Effect {
	effect := a.Edit
	if before.IsNull() {
		effect = a.Set
	} else if after.IsNull() {
		effect = a.Unset
	}
	if effect != MayReplace || a.Condition == nil {
		return effect
	}
	result, diags := a.Condition.evaluate(a.asPlanned(before), a.asPlanned(after), sibling)
	if text, err := convert.Convert(result, cty.String); err == nil && !diags.HasErrors() && text.IsKnown() && !text.IsNull() {
		return outcomes[text.AsString()]
	}
	return MayReplace
}

// outcomes are the effects by what a condition gives.
var outcomes = map[string]Effect{"true": Replaces, "false": Updates, "ignored": NoChange}

// MayEqual reports whether the provider may take two different known values for one.
func (a *Attribute) MayEqual(before, after cty.Value) bool {
	if !a.Normalised || a.Spelling == AnySpelling {
		return a.Normalised
	}
	before, after = a.asPlanned(before), a.asPlanned(after)
	if a.Type != cty.String || !before.IsKnown() || !after.IsKnown() || before.IsNull() || after.IsNull() {
		return true
	}
	plain := func(v cty.Value) string {
		return strings.TrimSuffix(strings.Join(strings.Fields(v.AsString()), ""), ".")
	}
	return strings.EqualFold(plain(before), plain(after))
}

// asPlanned returns the value that the provider sees for what the configuration says.
func (a *Attribute) asPlanned(value cty.Value) cty.Value {
	switch {
	case a.Type == cty.NilType:
		return cty.DynamicVal
	case !value.IsNull():
		value, _ = value.UnmarkDeep()
		if converted, err := convert.Convert(value, a.Type); err == nil {
			return converted
		}
	case a.Default != cty.NilVal:
		return a.Default
	case a.Computed:
	case a.Type == cty.Bool:
		return cty.False
	case a.Type == cty.String:
		return cty.StringVal("")
	case a.Type == cty.Number:
		return cty.Zero
	default:
		return cty.NullVal(a.Type)
	}
	return cty.UnknownVal(a.Type)
}

func (c *Condition) evaluate(before, after cty.Value, sibling func(path string) cty.Value) (cty.Value, hcl.Diagnostics) {
	arg := function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			path := args[0].AsString()
			if a := c.schema.Attribute(path); a != nil {
				return a.asPlanned(sibling(path)), nil
			}
			return cty.NilVal, fmt.Errorf("%s has no attribute %s", c.schema.Type, path)
		},
	})
	scope := (&hcl.EvalContext{Functions: conditionFunctions}).NewChild()
	scope.Variables = map[string]cty.Value{"old": before, "new": after}
	scope.Functions = map[string]function.Function{"arg": arg}
	return c.expr.Value(scope)
}
