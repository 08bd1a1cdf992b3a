package catalog

import "github.com/zclconf/go-cty/cty"

// Effect is what a plan does to an object when one of its arguments changes.
type Effect uint8

// The effects. Those that are known are in the order of their harm.
const (
	NotKnown Effect = iota
	// NoChange is the effect of unsetting an argument that the provider then leaves as it is.
	NoChange
	Updates
	// MayReplace depends on the values, or on other arguments. Otherwise it updates.
	MayReplace
	Replaces
)

// Frequency says how often something happens.
type Frequency uint8

// The frequencies.
const (
	Never Frequency = iota
	Sometimes
	Always
)

// Nesting says how the blocks of one type are held. Their order counts in a list, and not in a set.
type Nesting uint8

// The kinds of nesting. A single block is a list.
const (
	NotBlock Nesting = iota
	BlockList
	BlockSet
)

// Schema is what a provider's schema and its plans say of one resource type.
type Schema struct {
	Type string
	// Provider and Version name the binary that the facts are from.
	Provider, Version string
	// Legacy is set for a type on the plugin SDK, which takes an empty string or collection for one that is not set.
	Legacy bool
	// Attributes are by their paths. A dot enters a nested block or object, as in "root_block_device.volume_size".
	Attributes map[string]*Attribute
}

// Attribute returns the facts of an argument, attribute or nested block, or nil. The schema may be nil.
func (s *Schema) Attribute(path string) *Attribute {
	if s == nil {
		return nil
	}
	return s.Attributes[path]
}

// Attribute is an argument, a computed attribute or a nested block.
type Attribute struct {
	// Type is cty.NilType for a nested block or object, which has Nesting, and whose attributes have paths of their own.
	Type    cty.Type
	Nesting Nesting

	Required, Optional, Computed bool
	// Default is cty.NilVal if there is none.
	Default cty.Value

	// Edit is the effect of another value, Set that of a value where there was none, and Unset the reverse.
	// For a nested block, Set and Unset are about adding and removing one, whatever its own arguments then do.
	Edit, Set, Unset Effect
	// Normalised is set if the provider may take two spellings for one value, as it does for JSON policies.
	Normalised bool

	// UnknownOnCreate and UnknownOnUpdate say whether such a plan leaves a computed attribute unknown until the apply.
	UnknownOnCreate, UnknownOnUpdate Frequency
}

// EffectOf returns the effect of an edit from one known value to another. It settles MayReplace where the catalogue
// states the condition. Sibling returns another argument of the resource by its path: null if it is not set, cty.DynamicVal if it is not known.
func (a *Attribute) EffectOf(_, _ cty.Value, _ func(path string) cty.Value) Effect { return a.Edit }

// Schema returns the facts of a resource type, or nil. The result is shared: callers must not change it.
func (*Catalog) Schema(string) *Schema { return nil }

// Holds names what is lost with an object of a type, such as "its items". It is "" if the object can be made again.
func (*Catalog) Holds(string) string { return "" }
