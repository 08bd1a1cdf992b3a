package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Role says how Terraform reads an expression.
type Role uint8

// The roles.
const (
	// Value is evaluated.
	Value Role = iota
	// Dependency names something of the same module, as in depends_on.
	Dependency
	// Target is an address, which may lead into called modules, as in the to of an import.
	Target
	// History is an address that need not be declared any more: an end of a move, or what is removed.
	History
	// Name is a provider, a type, an iterator, or an attribute to ignore.
	Name
)

// roles lists, by the argument's name, the paths of blocks in which it is no value.
// A provider's own blocks may have the same names, so the whole path counts.
var roles = map[string]map[string]Role{
	"depends_on":           {"resource": Dependency, "data": Dependency, "ephemeral": Dependency, "module": Dependency, "output": Dependency, "check.data": Dependency},
	"replace_triggered_by": {"resource.lifecycle": Dependency},
	"actions":              {"resource.lifecycle.action_trigger": Dependency},
	"expect_failures":      {"run": Dependency},
	"from":                 {"moved": History, "removed": History},
	"to":                   {"moved": History, "import": Target},
	"replace":              {"run.plan_options": Target},
	"target": {
		"run.plan_options": Target, "override_resource": Target, "override_data": Target, "override_module": Target,
		"run.override_resource": Target, "run.override_data": Target, "run.override_module": Target,
		"mock_provider.override_resource": Target, "mock_provider.override_data": Target,
	},
	"type":           {"variable": Name, "output": Name},
	"ignore_changes": {"resource.lifecycle": Name},
	"provider":       {"resource": Name, "data": Name, "ephemeral": Name, "action": Name, "import": Name, "check.data": Name},
	"providers":      {"module": Name, "run": Name},
}

// RoleOf returns the role of an argument within these blocks, the outermost first.
func RoleOf(blocks []*Block, name string) Role {
	if name == "iterator" && len(blocks) > 0 && blocks[len(blocks)-1].Type == "dynamic" {
		return Name
	}
	if roles[name] == nil {
		return Value
	}
	types := make([]string, len(blocks))
	for i, block := range blocks {
		types[i] = block.Type
	}
	return roles[name][strings.Join(types, ".")]
}

// Role returns the role of the site's node. The key in an address, or in the name of a provider, is a value.
func (s Site) Role() Role {
	if len(s.Blocks) > 1 && s.Blocks[0].Type == "terraform" && s.Blocks[1].Type == "required_providers" {
		return Name
	}
	if len(s.Blocks) == 0 {
		return Value
	}
	role := RoleOf(s.Blocks, s.Attr.Name)
	if role != Value && s.InKey() {
		return Value
	}
	return role
}

// InKey reports whether the node is, or is part of, the key of an index expression.
func (s Site) InKey() bool {
	for i, outer := range s.Path[:max(len(s.Path)-1, 0)] {
		if index, ok := outer.(*hclsyntax.IndexExpr); ok && index.Key == s.Path[i+1] {
			return true
		}
	}
	return false
}

// MayHaveRole reports whether an argument of this name is, in some block, anything but a value.
func MayHaveRole(name string) bool { return roles[name] != nil }
