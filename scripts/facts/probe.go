package main

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfls-ext/tfls-ext/internal/analysis/identity/catalog"
)

// plansOffline lists the providers that need no configuration to plan.
var plansOffline = []string{"archive", "local", "null", "random", "tls"}

// probe asks for plans to settle what a provider's own plan modifiers do to top-level attributes.
func probe(p *provider, r *resource) error {
	if !slices.Contains(plansOffline, p.name) {
		return nil
	}
	config := map[string]cty.Value{}
	for name, n := range r.children {
		switch {
		case n.Required && n.children == nil:
			config[name] = sample(n.wire, 0)
		case n.isBlock && n.wire.IsListType():
			config[name] = cty.ListValEmpty(n.wire.ElementType())
		case n.isBlock && n.wire.IsSetType():
			config[name] = cty.SetValEmpty(n.wire.ElementType())
		default:
			config[name] = cty.NullVal(n.wire)
		}
	}
	created, _, err := p.plan(r, cty.NullVal(r.wire), cty.ObjectVal(config))
	if err != nil || created.IsNull() {
		return err
	}
	for _, n := range r.sorted() {
		if !n.doubtful {
			continue
		}
		if planned := created.GetAttr(n.name); n.Computed && !planned.IsKnown() {
			n.UnknownOnCreate = catalog.Always
		}
		if n.settable() && n.children == nil && !n.writeOnly {
			if err := probeArgument(p, r, n, cty.ObjectVal(config)); err != nil {
				return err
			}
		}
	}
	return nil
}

// probeArgument settles each effect on which its trials agree.
func probeArgument(p *provider, r *resource, n *node, config cty.Value) error {
	a, b, none := sample(n.wire, 0), sample(n.wire, 1), cty.NullVal(n.wire)
	trials := map[*catalog.Effect][][2]cty.Value{&n.Edit: {{a, b}, {b, a}}}
	if n.Optional {
		trials[&n.Set], trials[&n.Unset] = [][2]cty.Value{{none, a}, {none, b}}, [][2]cty.Value{{a, none}, {b, none}}
	}
	for field, pairs := range trials {
		var effects []catalog.Effect
		for _, pair := range pairs {
			effect, err := p.try(r, n.name, with(config, n.name, pair[0]), with(config, n.name, pair[1]))
			if err != nil {
				return err
			}
			effects = append(effects, effect)
		}
		// An update with made-up values does not rule out a replacement with real ones.
		if effects[0] == effects[1] && (effects[0] == catalog.Replaces || effects[0] == catalog.NoChange) {
			*field = effects[0]
		}
	}
	return nil
}

// try plans an object into being, and then an edit of it.
func (p *provider) try(r *resource, argument string, before, after cty.Value) (catalog.Effect, error) {
	created, _, err := p.plan(r, cty.NullVal(r.wire), before)
	if err != nil || created.IsNull() {
		return catalog.NotKnown, err
	}
	prior := cty.UnknownAsNull(created)
	planned, replacing, err := p.plan(r, prior, after)
	switch {
	case err != nil || planned.IsNull():
		return catalog.NotKnown, err
	case planned.GetAttr(argument).RawEquals(prior.GetAttr(argument)):
		return catalog.NoChange, nil
	case slices.Contains(replacing, argument):
		return catalog.Replaces, nil
	}
	return catalog.Updates, nil
}

// plan returns the planned object, and the attributes that replace it. The object is null if the provider refuses.
func (p *provider) plan(r *resource, prior, config cty.Value) (planned cty.Value, replacing []string, err error) {
	proposed := config
	for name, n := range r.children {
		if !prior.IsNull() && n.Computed && config.GetAttr(name).IsNull() {
			proposed = with(proposed, name, prior.GetAttr(name))
		}
	}
	var response struct {
		PlannedState    dynamicValue
		RequiresReplace []struct {
			Steps []struct{ AttributeName string }
		}
		Diagnostics []struct{ Severity string }
	}
	request := map[string]any{"typeName": r.name, "priorState": encode(prior, r.wire), "proposedNewState": encode(proposed, r.wire), "config": encode(config, r.wire)}
	if err := p.call("PlanResourceChange", request, &response); err != nil {
		return cty.NilVal, nil, err
	}
	for _, diagnostic := range response.Diagnostics {
		if diagnostic.Severity == "ERROR" {
			return cty.NullVal(r.wire), nil, nil
		}
	}
	for _, path := range response.RequiresReplace {
		replacing = append(replacing, path.Steps[0].AttributeName)
	}
	planned, err = msgpack.Unmarshal(response.PlannedState.Msgpack, r.wire)
	return planned, replacing, err
}

func with(object cty.Value, name string, value cty.Value) cty.Value {
	attributes := object.AsValueMap()
	attributes[name] = value
	return cty.ObjectVal(attributes)
}

// sample returns the first or the second of two values of a type.
func sample(t cty.Type, i int) cty.Value {
	switch {
	case t == cty.Bool:
		return cty.BoolVal(i == 1)
	case t == cty.Number:
		return cty.NumberIntVal(int64(20 + i))
	case t == cty.String:
		return cty.StringVal([]string{"0700", "0750"}[i])
	case t.IsListType():
		return cty.ListVal([]cty.Value{sample(t.ElementType(), i)})
	case t.IsSetType():
		return cty.SetVal([]cty.Value{sample(t.ElementType(), i)})
	case t.IsMapType():
		return cty.MapVal(map[string]cty.Value{"key": sample(t.ElementType(), i)})
	}
	return cty.NullVal(t)
}
