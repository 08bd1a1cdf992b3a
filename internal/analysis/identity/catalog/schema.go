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

// Spelling says which values a provider takes for one.
type Spelling uint8

// The spellings.
const (
	// AnySpelling means that nothing is known of them.
	AnySpelling Spelling = iota
	// CaseAndSpaces is for values that differ only in case, in spaces or in a final dot.
	CaseAndSpaces
)

// Schema is what a provider's schema and its plans say of one resource type.
type Schema struct {
	Type string
	// Provider and Version name the binary that the facts are from. Version is "" for facts from elsewhere.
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
	// ByHook is set if the provider's own code decides on a replacement. It may decide otherwise on a value that is not known yet.
	ByHook bool
	// Normalised is set if the provider may take two spellings for one value, as it does for JSON policies.
	Normalised bool
	// Spelling says which spellings those are, where that is known.
	Spelling Spelling

	// UnknownOnCreate and UnknownOnUpdate say whether such a plan leaves a computed attribute unknown until the apply.
	UnknownOnCreate, UnknownOnUpdate Frequency

	// UnknownAfter, unless it is nil, says that an update leaves it unknown only if a top-level argument that it accepts changes.
	UnknownAfter func(argument string) bool

	// Condition settles MayReplace. It may be nil.
	Condition *Condition
}
