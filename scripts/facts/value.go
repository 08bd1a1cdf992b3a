package main

import (
	"encoding/binary"
	"fmt"
	"reflect"
)

// value is a Go value in a provider's memory. Its layout comes from the type descriptors that the runtime keeps.
type value struct {
	m       *memory
	t       goType
	address uint64
}

// goType is the address of a type descriptor.
type goType uint64

type field struct {
	t      goType
	offset uint64
}

// Offsets in a type descriptor. What is particular to a kind of type starts at typeDetail.
const (
	typePointerBytes = 8
	typeKind         = 23
	typeName         = 40
	typeDetail       = 48
)

func (v value) kind() reflect.Kind { return reflect.Kind(v.m.read(uint64(v.t)+typeKind, 1)[0] & 31) }
func (v value) size() uint64       { return v.m.word(uint64(v.t)) }
func (v value) word() uint64       { return v.m.word(v.address) }
func (v value) isNil() bool        { return v.word() == 0 }
func (v value) bool() bool         { return v.m.read(v.address, 1)[0] != 0 }

// part returns a value of the nth type that v's type is made of.
func (v value) part(n, address uint64) value {
	return value{v.m, goType(v.m.word(uint64(v.t) + typeDetail + 8*n)), address}
}

func (v value) string() string {
	return string(v.m.read(v.word(), min(v.m.word(v.address+8), pageSize)))
}

// typeName is the package and the name, perhaps after a star that the type does not have.
func (v value) typeName() string {
	return v.m.name(v.m.types + uint64(binary.LittleEndian.Uint32(v.m.read(uint64(v.t)+typeName, 4))))
}

func (m *memory) name(address uint64) string {
	size, n := binary.Uvarint(m.read(address+1, 4))
	return string(m.read(address+1+uint64(n), size))
}

// concrete follows pointers and interfaces. They must not be nil.
func (v value) concrete() value {
	switch v.kind() {
	case reflect.Pointer:
		return v.part(0, v.word()).concrete()
	case reflect.Interface:
		held := value{v.m, goType(v.word()), v.address + 8}
		if hasMethods := v.m.word(uint64(v.t)+typeDetail+16) > 0; hasMethods {
			held.t = goType(v.m.word(v.word() + 8))
		}
		if isOnePointer := held.size() == 8 && v.m.word(uint64(held.t)+typePointerBytes) == 8; !isOnePointer {
			held.address = held.word()
		}
		return held.concrete()
	}
	return v
}

func (v value) lookup(name string) (value, bool) {
	v = v.concrete()
	fields := v.m.fields[v.t]
	if fields == nil && v.kind() == reflect.Struct {
		fields = map[string]field{}
		list := uint64(v.t) + typeDetail + 8
		for i := range v.m.word(list + 8) {
			entry := v.m.word(list) + 24*i
			fields[v.m.name(v.m.word(entry))] = field{goType(v.m.word(entry + 8)), v.m.word(entry + 16)}
		}
		v.m.fields[v.t] = fields
	}
	f, ok := fields[name]
	return value{v.m, f.t, v.address + f.offset}, ok
}

func (v value) field(name string) value {
	found, ok := v.lookup(name)
	if !ok {
		panic(fmt.Sprintf("%s has no field %s: the provider's libraries have changed", v.concrete().typeName(), name))
	}
	return found
}

// optional returns a field of one word or more, if the struct has it and it is not nil.
func (v value) optional(name string) (value, bool) {
	found, ok := v.lookup(name)
	return found, ok && !found.isNil()
}

func (v value) elements() (elements []value) {
	for i := range v.m.word(v.address + 8) {
		element := v.part(0, v.word())
		element.address += i * element.size()
		elements = append(elements, element)
	}
	return elements
}

// entries reads a map with strings for keys.
func (v value) entries() map[string]value { return v.entriesAt(v.word()) }

// entriesAt reads the map of v's type that has its header at an address.
func (v value) entriesAt(header uint64) map[string]value {
	entries := map[string]value{}
	if header == 0 || v.m.word(header) == 0 {
		return entries
	}
	add := func(key, element uint64) { entries[v.part(0, key).string()] = v.part(1, element) }
	if _, isBucket := v.part(2, 0).lookup("overflow"); isBucket {
		v.readBuckets(header, add)
	} else {
		v.readGroups(header, add)
	}
	return entries
}

// readGroups reads the maps of Go 1.24 and later.
func (v value) readGroups(header uint64, add func(key, element uint64)) {
	m, size := v.m, v.part(2, 0).size()
	read := func(group uint64) {
		for i, control := range m.read(group, 8) {
			if slot := group + 8 + uint64(i)*(size-8)/8; control&0x80 == 0 {
				add(slot, slot+16)
			}
		}
	}
	directory, tables := m.word(header+16), m.word(header+24)
	if tables == 0 {
		read(directory)
	}
	// The bounds keep the work small where the header only looks like one.
	const mostTables, mostGroups = 16, 128
	for i := range min(tables, mostTables) {
		table := m.word(directory + 8*i)
		for group := range min(m.word(table+24)+1, mostGroups) {
			read(m.word(table+16) + size*group)
		}
	}
}

// readBuckets reads the maps of earlier releases. One that is growing still has entries in its old buckets.
func (v value) readBuckets(header uint64, add func(key, element uint64)) {
	const lowestHash, sameSizeGrow, mostBits = 5, 8, 12
	m, size := v.m, v.part(2, 0).size()
	read := func(buckets, count uint64) {
		for b := uint64(0); buckets != 0 && b < count; b++ {
			for bucket := buckets + size*b; bucket != 0; bucket = m.word(bucket + size - 8) {
				for i, hash := range m.read(bucket, 8) {
					if hash >= lowestHash {
						add(bucket+8+16*uint64(i), bucket+8+16*8+uint64(i)*v.part(1, 0).size())
					}
				}
			}
		}
	}
	count := uint64(1) << min(m.read(header+9, 1)[0], mostBits)
	read(m.word(header+16), count)
	if m.read(header+8, 1)[0]&sameSizeGrow == 0 {
		count /= 2
	}
	read(m.word(header+24), count)
}

// functionName names the code of a value of a function type.
func (v value) functionName() string { return v.m.functions[v.m.word(v.word())].Name }
