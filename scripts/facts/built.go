package main

import (
	"encoding/binary"
	"log"
	"maps"
	"slices"
	"strings"
)

// findBuiltSchemas returns the schemas of the types that build theirs on demand and do not keep it.
// They are still on the heap, as maps with the names and flags that the provider gave for the type.
func findBuiltSchemas(m *memory, resources map[string]*resource, declared map[string]value) map[string]map[string]value {
	var mapType value
	bySize := map[uint64][]*resource{}
	for name, declaration := range declared {
		if schema := declaration.field("Schema"); schema.isNil() {
			// The SDK may have added an id and timeouts.
			for size := max(len(resources[name].children)-2, 1); size <= len(resources[name].children); size++ {
				mapType, bySize[uint64(size)] = schema, append(bySize[uint64(size)], resources[name])
			}
		}
	}
	built := map[string]map[string]value{}
	if len(bySize) == 0 {
		return built
	}
	m.scanHeap(func(header uint64, words []byte) {
		word := func(i int) uint64 { return binary.LittleEndian.Uint64(words[8*i:]) }
		// A header has the size, a random seed, and a pointer to one group or to one table.
		if size := word(0); size == 0 || size > 500 || word(1)>>48 == 0 || word(2)>>32 == 0 || word(2)>>48 != 0 || word(3) > 1 || bySize[size] == nil {
			return
		}
		schemas := mapType.entriesAt(header)
		for _, r := range bySize[word(0)] {
			if !isSchemaOf(r, schemas) {
				continue
			}
			if earlier := built[r.name]; earlier != nil && !slices.Equal(forceNewNames(earlier), forceNewNames(schemas)) {
				log.Fatalf("facts: two schemas on the heap fit %s, and they disagree", r.name)
			}
			built[r.name] = schemas
		}
	})
	return built
}

func isSchemaOf(r *resource, schemas map[string]value) bool {
	for name := range schemas {
		if r.children[name] == nil {
			return false
		}
	}
	for name, n := range r.children {
		schema, ok := schemas[name]
		if !ok {
			if name != "id" && name != "timeouts" {
				return false
			}
			continue
		}
		const kindsOfType = 8
		if kind := schema.field("Type").word(); kind == 0 || kind > kindsOfType {
			return false
		}
		if !n.isBlock && (n.Computed != schema.field("Computed").bool() || n.settable() != (schema.field("Required").bool() || schema.field("Optional").bool())) {
			return false
		}
		if !fits(n, schema) {
			return false
		}
	}
	return true
}

// fits compares the names in nested blocks, which tell apart the schemas of types that are alike.
func fits(n *node, schema value) bool {
	element, ok := schema.optional("Elem")
	if !ok || !strings.HasSuffix(element.concrete().typeName(), "schema.Resource") || !n.settable() {
		return !n.isBlock
	}
	schemas := element.field("Schema").entries()
	if !n.wire.IsCollectionType() || !n.wire.ElementType().IsObjectType() || len(schemas) != len(n.wire.ElementType().AttributeTypes()) {
		return false
	}
	for name, inner := range schemas {
		if child := n.children[name]; !n.wire.ElementType().HasAttribute(name) || child != nil && !fits(child, inner) {
			return false
		}
	}
	return true
}

func forceNewNames(schemas map[string]value) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(schemas)), func(name string) bool { return !schemas[name].field("ForceNew").bool() })
}
