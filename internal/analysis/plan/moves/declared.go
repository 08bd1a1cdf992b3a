package moves

import (
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// declared answers what certainly exists in a configuration, and asks for each block's keys once.
type declared struct {
	config  Config
	keys    map[string][]address.Key
	modules map[string][]address.Address
}

func newDeclared(config Config) *declared {
	return &declared{config, map[string][]address.Key{}, map[string][]address.Address{"": {nil}}}
}

// keysOf returns the sorted keys of a block in a module instance that exists.
func (d *declared) keysOf(block address.Address) []address.Key {
	name := block.String()
	keys, known := d.keys[name]
	if known {
		return keys
	}
	if _, answer := d.config.Block(block.Static()); answer == address.Yes {
		if found, complete := d.config.Keys(block); complete {
			keys = slices.SortedFunc(slices.Values(found), address.Key.Compare)
		}
	}
	d.keys[name] = keys
	return keys
}

// instances returns the instances of the module at a static address.
func (d *declared) instances(static address.Address) []address.Address {
	name := static.String()
	instances, known := d.modules[name]
	if known {
		return instances
	}
	for _, parent := range d.instances(static.Parent()) {
		call := parent.Join(static.Last())
		for _, key := range d.keysOf(call) {
			instances = append(instances, call.WithKey(key))
		}
	}
	d.modules[name] = instances
	return instances
}

// has reports whether an instance exists, or if whole, a block with any number of instances.
func (d *declared) has(a address.Address, whole bool) bool {
	if _, answer := d.config.Block(a.Static()); answer != address.Yes {
		return false
	}
	if whole {
		a = a.Parent()
	}
	for i, step := range a {
		if _, found := slices.BinarySearchFunc(d.keysOf(a[:i].Join(step.Block())), step.Key, address.Key.Compare); !found {
			return false
		}
	}
	return true
}
