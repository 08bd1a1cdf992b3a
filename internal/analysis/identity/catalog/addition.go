package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// Addition is what settings say about the replacement of one type.
type Addition struct {
	Type string
	// Effects are by the paths of arguments. That of a nested block holds for all that is in it.
	Effects map[string]Effect
	// Holds is nil if the built-in fact stays.
	Holds *string
}

type addedFacts struct {
	holds *string
	// merged is the addition laid over the built-in schema, and alone the addition by itself.
	merged, alone func() *Schema
}

// WithAdditions returns a catalogue that has these additions, and no others.
func (c *Catalog) WithAdditions(additions []Addition) *Catalog {
	if len(additions) == 0 {
		return c
	}
	with := &Catalog{types: c.types, additions: map[string]*addedFacts{}}
	for _, a := range additions {
		with.additions[a.Type] = &addedFacts{
			holds:  a.Holds,
			merged: sync.OnceValue(func() *Schema { return a.over(builtinSchema(a.Type)) }),
			alone:  sync.OnceValue(func() *Schema { return a.over(nil) }),
		}
	}
	return with
}

// AddedSchema returns only what settings say of a type's arguments, or nil.
func (c *Catalog) AddedSchema(resourceType string) *Schema {
	if added := c.additions[resourceType]; added != nil {
		return added.alone()
	}
	return nil
}

// over returns a copy of a schema, which may be nil, with the effects of the addition.
func (a Addition) over(base *Schema) *Schema {
	if len(a.Effects) == 0 {
		return base
	}
	schema := &Schema{Type: a.Type, Attributes: map[string]*Attribute{}}
	if base != nil {
		*schema = *base
		schema.Attributes = maps.Clone(base.Attributes)
	}
	// A block sorts before what is in it, so that the narrower statement wins.
	for _, stated := range slices.Sorted(maps.Keys(a.Effects)) {
		if schema.Attributes[stated] == nil {
			schema.Attributes[stated] = &Attribute{Type: cty.DynamicPseudoType, Optional: true}
		}
		for path, old := range schema.Attributes {
			if effect, changed := a.Effects[stated], *old; path == stated || strings.HasPrefix(path, stated+".") {
				if changed.Edit, changed.Set, changed.Condition = effect, effect, nil; changed.Unset != NoChange {
					changed.Unset = effect
				}
				schema.Attributes[path] = &changed
			}
		}
	}
	return schema
}
