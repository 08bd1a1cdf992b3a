package main

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"iter"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const pageSize = 4096

// memory reads the process of a provider that this program started.
type memory struct {
	pid   int
	file  *os.File
	pages map[uint64][]byte
	// types is the address that the names of Go types are counted from.
	types       uint64
	sdkResource goType
	// functions and itabs are the symbols by their addresses. An itab pairs a type with an interface.
	functions map[uint64]elf.Symbol
	itabs     map[uint64]string
	byName    map[string]uint64
	scanned   map[uint64]*function
	fields    map[goType]map[string]field
}

func openMemory(binaryPath string, pid int) (*memory, error) {
	m := &memory{
		pid: pid, pages: map[uint64][]byte{}, functions: map[uint64]elf.Symbol{}, itabs: map[uint64]string{},
		byName: map[string]uint64{}, scanned: map[uint64]*function{}, fields: map[goType]map[string]field{},
	}
	if err := m.readSymbols(binaryPath); err != nil {
		return nil, fmt.Errorf("reading the symbols, which a stripped binary lacks: %w", err)
	}
	var err error
	m.file, err = os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	return m, err
}

func (m *memory) close() { _ = m.file.Close() }

func (m *memory) readSymbols(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	image, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Munmap(image) }()
	// conda-forge's builds have stray bytes in the first section header, which debug/elf refuses. The mapping is a private copy.
	clear(image[binary.LittleEndian.Uint64(image[0x28:]):][:64])
	program, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return err
	}
	symbols, err := program.Symbols()
	if err != nil {
		return err
	}
	var base uint64
	if program.Type == elf.ET_DYN {
		for r := range m.regions(func(line string) bool { return strings.Contains(line, "terraform-provider-") }) {
			base = r.start - (program.Progs[0].Vaddr - program.Progs[0].Off)
			break
		}
	}
	for _, symbol := range symbols {
		switch address := base + symbol.Value; {
		case elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Size > 0:
			m.functions[address], m.byName[symbol.Name] = symbol, address
		case strings.HasPrefix(symbol.Name, "go:itab.") || strings.HasPrefix(symbol.Name, "go.itab."):
			m.itabs[address] = symbol.Name[len("go:itab."):]
		case symbol.Name == "runtime.types":
			m.types = address
		}
	}
	return nil
}

type region struct{ start, end uint64 }

// regions yields the mappings of the process whose lines in its table pass a test.
func (m *memory) regions(test func(line string) bool) iter.Seq[region] {
	return func(yield func(region) bool) {
		// If the process is gone there are none, and the caller reports what it did not find.
		table, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", m.pid))
		for line := range strings.Lines(string(table)) {
			var r region
			if _, err := fmt.Sscanf(line, "%x-%x", &r.start, &r.end); err == nil && test(line) && !yield(r) {
				return
			}
		}
	}
}

// scanHeap calls visit with each aligned address on the heap, and the four words that start there.
func (m *memory) scanHeap(visit func(address uint64, words []byte)) {
	const chunk, window = 1 << 22, 32
	buffer := make([]byte, chunk+window)
	for r := range m.regions(func(line string) bool { return strings.Contains(line, "rw-p") && !strings.Contains(line, "/") }) {
		for start := r.start; start < r.end; start += chunk {
			n, _ := m.file.ReadAt(buffer[:min(chunk+window, r.end-start)], int64(start))
			for i := 0; i < chunk && i+window <= n; i += 8 {
				visit(start+uint64(i), buffer[i:i+window])
			}
		}
	}
}

// forget drops what was read, for when the process has run since.
func (m *memory) forget() { clear(m.pages) }

// read gives zeros for what is not mapped, since a word that looks like a pointer need not be one.
func (m *memory) read(address, size uint64) []byte {
	start := address &^ (pageSize - 1)
	page := m.pages[start]
	if page == nil {
		page = make([]byte, pageSize)
		_, _ = m.file.ReadAt(page, int64(start))
		m.pages[start] = page
	}
	if rest := page[address-start:]; size > uint64(len(rest)) {
		return append(bytes.Clone(rest), m.read(start+pageSize, size-uint64(len(rest)))...)
	}
	return page[address-start:][:size]
}

func (m *memory) word(address uint64) uint64 { return binary.LittleEndian.Uint64(m.read(address, 8)) }

// implementations returns the pointers on the heap that are held in an interface, of the types whose names end as given.
func (m *memory) implementations(suffixes ...string) (found []value) {
	// The first word of an interface is an itab, or the type itself if the interface has no methods.
	wanted := map[uint64]goType{}
	low, high := ^uint64(0), uint64(0)
	for address, name := range m.itabs {
		concrete, _, _ := strings.Cut(name, ",")
		for _, suffix := range suffixes {
			if strings.HasSuffix(concrete, suffix) {
				t := m.word(address + 8)
				wanted[address], wanted[t], low, high = goType(t), goType(t), min(low, address, t), max(high, address, t)
			}
		}
	}
	seen := map[uint64]bool{}
	m.scanHeap(func(address uint64, words []byte) {
		if first := binary.LittleEndian.Uint64(words); low <= first && first <= high && wanted[first] != 0 && !seen[m.word(address+8)] {
			seen[m.word(address+8)] = true
			found = append(found, value{m, wanted[first], address + 8})
		}
	})
	return found
}
