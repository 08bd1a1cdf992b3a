package address

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var (
	errIncomplete = errors.New("an address is TYPE.NAME, data.TYPE.NAME or module.NAME")
	errKey        = errors.New("an instance key is a whole number or a quoted string")
	errTrailing   = errors.New("an address ends at the resource and its key")
)

// Parse reads an address as it is typed on a command line or stored in state.
func Parse(text string) (Address, error) {
	// Interpolation is never part of an address, and hcl would follow it to any depth.
	if strings.Count(text, "${")+strings.Count(text, "%{") > 64 {
		return nil, fmt.Errorf("%.60q is not an address: %w", text, errKey)
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		reason := errIncomplete
		if strings.Contains(text, "[") {
			reason = fmt.Errorf("%w (a shell may have removed the quotes)", errKey)
		}
		return nil, fmt.Errorf("%q is not an address: %w", text, reason)
	}
	parsed, err := FromTraversal(traversal)
	if err != nil {
		return nil, fmt.Errorf("%q is not an address: %w", text, err)
	}
	return parsed, nil
}

// FromTraversal reads an address that takes up the whole of a traversal.
func FromTraversal(rest hcl.Traversal) (Address, error) {
	var parsed Address
	for len(rest) > 0 {
		if !parsed.IsModule() {
			return nil, errTrailing
		}
		step, length, ok := LeadingStep(rest)
		if !ok {
			return nil, errIncomplete
		}
		if rest = rest[length:]; len(rest) > 0 {
			if index, isIndex := rest[0].(hcl.TraverseIndex); isIndex {
				if step.Key, ok = KeyOf(index.Key); !ok {
					return nil, errKey
				}
				rest = rest[1:]
			}
		}
		parsed = append(parsed, step)
	}
	if len(parsed) == 0 {
		return nil, errIncomplete
	}
	return parsed, nil
}

// LeadingStep reads the block that a traversal starts with, without its key,
// and returns how many of the traversal's steps name it.
func LeadingStep(traversal hcl.Traversal) (step Step, length int, ok bool) {
	first, second, third := NameAt(traversal, 0), NameAt(traversal, 1), NameAt(traversal, 2)
	if first == "" || second == "" {
		return Step{}, 0, false
	}
	switch first {
	case "module":
		return Call(second), 2, true
	case "data":
		return Step{Mode: Data, Type: second, Name: third}, 3, third != ""
	case "ephemeral":
		return Step{Mode: Ephemeral, Type: second, Name: third}, 3, third != ""
	case "resource":
		return Step{Type: second, Name: third}, 3, third != ""
	}
	if isKeyword(first) {
		return Step{}, 0, false
	}
	return Step{Type: first, Name: second}, 2, true
}

// isKeyword reports whether a reference that starts with name is not to a resource of that type.
func isKeyword(name string) bool {
	switch name {
	case "module", "data", "ephemeral", "resource", "var", "local", "each", "count", "path", "self", "terraform":
		return true
	}
	return false
}

// NameAt returns the name at position i of a traversal, or "" if there is none.
func NameAt(traversal hcl.Traversal, i int) string {
	if i < len(traversal) {
		switch step := traversal[i].(type) {
		case hcl.TraverseRoot:
			return step.Name
		case hcl.TraverseAttr:
			return step.Name
		}
	}
	return ""
}

// KeyOf returns the instance key that a value stands for.
func KeyOf(value cty.Value) (Key, bool) {
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		return Named(value.AsString()), true
	case value.Type() == cty.Number:
		if i, accuracy := value.AsBigFloat().Int64(); accuracy == big.Exact && i >= 0 {
			return Index(int(i)), true
		}
	}
	return Key{}, false
}
