package main

import (
	"regexp"

	"golang.org/x/arch/x86/x86asm"
)

// function is what the machine code of one function refers to.
type function struct {
	name  string
	calls []call
	// texts are its string constants that could be paths. uses are the functions and itabs whose addresses it takes.
	texts []string
	uses  []uint64
	// captured is how many bytes of its closure it reads.
	captured uint64
	// buildsSchema is set if it makes a resource of the SDK, and so names all of its attributes.
	buildsSchema bool
}

// call is a call of a function, or of the method at an offset of an itab.
type call struct {
	target, method uint64
	// key is the first argument after the receiver, if that is a constant string.
	key string
}

var pathLike = regexp.MustCompile(`^[a-z%.][a-z0-9_.%#]*$`)

// text returns the string at an address, if it could be a path.
func (m *memory) text(address, size uint64) string {
	if address == 0 || size < 2 || size > 200 || !pathLike.Match(m.read(address, size)) {
		return ""
	}
	return string(m.read(address, size))
}

// textsAt reads strings for as long as there are any at an address.
func (m *memory) textsAt(address, most uint64) (texts []string) {
	for i := range min(most, 100) {
		text := m.text(m.word(address+16*i), m.word(address+16*i+8))
		if text == "" {
			break
		}
		texts = append(texts, text)
	}
	return texts
}

type instruction struct {
	x86asm.Inst
	address, next uint64
}

// decode returns the instructions of a function, and the addresses that it jumps to.
func (m *memory) decode(start uint64) (instructions []instruction, targets map[uint64]bool) {
	code := m.read(start, m.functions[start].Size)
	targets = map[uint64]bool{}
	for at := 0; at < len(code); {
		inst, err := x86asm.Decode(code[at:], 64)
		address := start + uint64(at)
		if at += max(inst.Len, 1); err != nil {
			continue
		}
		instructions = append(instructions, instruction{inst, address, start + uint64(at)})
		if offset, ok := inst.Args[0].(x86asm.Rel); ok && inst.Op != x86asm.CALL {
			targets[start+uint64(at)+uint64(offset)] = true
		}
	}
	return instructions, targets
}

// scan reads a function. In Go's calling convention DX points to the closure, and BX and CX hold a method's first string.
func (m *memory) scan(start uint64) *function {
	if f := m.scanned[start]; f != nil {
		return f
	}
	f := &function{name: m.functions[start].Name}
	m.scanned[start] = f
	instructions, targets := m.decode(start)
	// constants has the address or number in a register, and offsets the offset that it was loaded from.
	constants, offsets := map[x86asm.Reg]uint64{}, map[x86asm.Reg]uint64{}
	closure := map[x86asm.Reg]bool{x86asm.RDX: true}
	// A string is an address and a length, which are loaded one after the other in either order.
	var lastAddress, lastNumber uint64
	noteText := func() {
		if text := m.text(lastAddress, lastNumber); text != "" {
			f.texts = append(f.texts, text)
		}
	}
	for _, inst := range instructions {
		if targets[inst.address] {
			clear(constants)
		}
		written := fullRegister(inst.Args[0])
		if inst.Op == x86asm.CALL {
			c := call{method: offsets[written], key: m.text(constants[x86asm.RBX], constants[x86asm.RCX])}
			if offset, ok := inst.Args[0].(x86asm.Rel); ok {
				c.target = inst.next + uint64(offset)
			}
			f.calls = append(f.calls, c)
			clear(constants)
			clear(closure)
			continue
		}
		var constant, offset uint64
		switch source := inst.Args[1].(type) {
		case x86asm.Imm:
			if inst.Op == x86asm.MOV {
				constant, lastNumber = uint64(source), uint64(source)
				noteText()
				lastAddress = 0
			}
		case x86asm.Mem:
			offset = uint64(int32(source.Disp))
			if closure[source.Base] && offset < pageSize {
				f.captured = max(f.captured, offset+8)
			}
			if source.Base == x86asm.RIP {
				m.noteAddress(f, inst.next+offset)
				if inst.Op == x86asm.LEA {
					constant, lastAddress = inst.next+offset, inst.next+offset
					noteText()
					lastNumber = 0
				}
			}
		}
		if written != 0 && inst.Op != x86asm.CMP && inst.Op != x86asm.TEST {
			constants[written], offsets[written], closure[written] = constant, offset, closure[fullRegister(inst.Args[1])]
		}
	}
	return f
}

// noteAddress records what a function may find at an address: code, an itab, or an array or a slice of strings.
func (m *memory) noteAddress(f *function, address uint64) {
	f.buildsSchema = f.buildsSchema || goType(address) == m.sdkResource
	for _, used := range []uint64{address, m.word(address)} {
		if m.functions[used].Name != "" || m.itabs[used] != "" {
			f.uses = append(f.uses, used)
			return
		}
	}
	f.texts = append(f.texts, m.textsAt(address, 100)...)
	f.texts = append(f.texts, m.textsAt(m.word(address), m.word(address+8))...)
}

// fullRegister returns the 64-bit register that an operand is or is half of, or 0.
func fullRegister(operand x86asm.Arg) x86asm.Reg {
	switch r, _ := operand.(x86asm.Reg); {
	case x86asm.EAX <= r && r <= x86asm.R15L:
		return r - x86asm.EAX + x86asm.RAX
	case x86asm.RAX <= r && r <= x86asm.R15:
		return r
	}
	return 0
}

// ownCode matches the code that can belong to a hook: the provider's own, and the SDK's helpers for hooks.
// It leaves out what the AWS provider wraps around every type, for regions and tags.
var (
	ownCode      = regexp.MustCompile(`^github\.com/[\w-]+/terraform-provider-|/helper/customdiff\.`)
	commonToType = regexp.MustCompile(`terraform-provider-aws/internal/(conns\.|provider/)`)
)

// reach returns a function and all of the provider's own that it calls or makes closures of.
func (m *memory) reach(start uint64) []*function {
	reached := []*function{m.scan(start)}
	seen := map[uint64]bool{start: true}
	add := func(address uint64) {
		if name := m.functions[address].Name; !seen[address] && ownCode.MatchString(name) && !commonToType.MatchString(name) && !m.scan(address).buildsSchema {
			seen[address], reached = true, append(reached, m.scan(address))
		}
	}
	for i := 0; i < len(reached); i++ {
		for _, c := range reached[i].calls {
			add(c.target)
		}
		for _, used := range reached[i].uses {
			add(used)
		}
	}
	return reached
}

// captures returns the strings and the function values that a closure holds, also in slices.
func (m *memory) captures(closure uint64) (texts []string, closures []uint64) {
	isClosure := func(address uint64) bool { return m.functions[m.word(address)].Name != "" }
	end := m.scan(m.word(closure)).captured
	for offset := uint64(8); offset < end; offset += 8 {
		// What follows the last word belongs to another object, which differs from run to run.
		pointer, size := m.word(closure+offset), uint64(0)
		if offset+8 < end {
			size = m.word(closure + offset + 8)
		}
		switch text := m.text(pointer, size); {
		case isClosure(pointer):
			closures = append(closures, pointer)
		case size <= 100 && isClosure(m.word(pointer)):
			for i := range size {
				if element := m.word(pointer + 8*i); isClosure(element) {
					closures = append(closures, element)
				}
			}
		case text != "":
			// This comes after the functions, since the first bytes of an address can look like a short text.
			texts = append(texts, text)
		case size <= 100:
			texts = append(texts, m.textsAt(pointer, size)...)
		}
	}
	return texts, closures
}
