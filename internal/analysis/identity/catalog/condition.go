package catalog

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Condition says when a change of an argument replaces its object.
type Condition struct {
	// Text is an expression over old and new, in which arg("PATH") is another argument.
	// It is null where the catalogue cannot tell.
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

// EffectOf returns the effect of an edit from one known value to another. It settles MayReplace where the catalogue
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
	replaces, diags := a.Condition.evaluate(a.asPlanned(before), a.asPlanned(after), sibling)
	switch {
	case diags.HasErrors() || !replaces.IsKnown() || replaces.IsNull():
		return MayReplace
	case replaces.True():
		return Replaces
	}
	return Updates
}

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

var conditionFunctions = map[string]function.Function{
	"contains": stdlib.ContainsFunc,
	"lower":    stdlib.LowerFunc,
	"older":    stringTest(isOlder),
	"matches":  stringTest(func(text, pattern string) (bool, error) { return regexp.MatchString(pattern, text) }),
	"covers":   stringTest(covers),
}

func stringTest(test func(a, b string) (bool, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result, err := test(args[0].AsString(), args[1].AsString())
			return cty.BoolVal(result), err
		},
	})
}

var versionInText = regexp.MustCompile(`\d+([._]\d+)*`)

// isOlder compares the versions in two texts such as "6.2" or "REDIS_7_0", as far as both go.
func isOlder(a, b string) (bool, error) {
	parts := func(text string) []string {
		return strings.Split(strings.ReplaceAll(versionInText.FindString(text), "_", "."), ".")
	}
	first, second := parts(a), parts(b)
	shared := min(len(first), len(second))
	one, err := version.NewVersion(strings.Join(first[:shared], "."))
	if err != nil {
		return false, err
	}
	other, err := version.NewVersion(strings.Join(second[:shared], "."))
	return err == nil && one.LessThan(other), err
}

// covers reports whether one range of addresses holds all of another.
func covers(outer, inner string) (bool, error) {
	wide, err := netip.ParsePrefix(outer)
	if err != nil {
		return false, err
	}
	narrow, err := netip.ParsePrefix(inner)
	return wide.Bits() <= narrow.Bits() && wide.Contains(narrow.Addr()), err
}
