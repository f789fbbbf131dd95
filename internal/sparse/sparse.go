// Package sparse stores a 64-bit address space in which most bytes are zero.
package sparse

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
)

// PageSize is the unit in which a Memory grows.
const PageSize = 4096

// Page is PageSize aligned bytes.
type Page = [PageSize]byte

// A cluster has thousands of memories that hold only a few table entries and
// messages. So while a memory has fewer than fewPages, it keeps of each page only
// a block around what was written, and its table of recent pages is small.
// It does so again from manyPages on, lest scattered writes take a page each.
const (
	fewPages, manyPages       = 16, 1 << 15
	smallestBlock             = 64
	fewRecentBits, recentBits = 3, 9
)

// Memory is an address space. Its zero value is ready, and reads as zeros.
type Memory struct {
	pages  map[uint64]block // by number
	recent []block          // saves the map lookup for pages in current use
	shift  uint8            // from a hash to an index of recent
}

// block is an aligned part of a page. The rest of the page is zeros.
type block struct {
	addr uint64
	data []byte
}

// span returns nil unless the block holds the whole range.
func (b *block) span(addr uint64, size int) []byte {
	if offset := addr - b.addr; offset < uint64(len(b.data)) && offset+uint64(size) <= uint64(len(b.data)) {
		return b.data[offset : offset+uint64(size)]
	}
	return nil
}

func (m *Memory) slot(addr uint64) uint64 {
	return addr / PageSize * 0x9E3779B97F4A7C15 >> (m.shift % 64) // Fibonacci hashing spreads aligned regions
}

// AtHand is Span for a range in current use, and returns nil for any other. It is small enough to be inlined.
func (m *Memory) AtHand(addr uint64, size int) []byte {
	if i := m.slot(addr); i < uint64(len(m.recent)) {
		return m.recent[i].span(addr, size)
	}
	return nil
}

// find returns the block of the page that holds addr, and makes it recent.
func (m *Memory) find(addr uint64) (block, bool) {
	b, ok := m.pages[addr/PageSize]
	if ok {
		m.recent[m.slot(addr)] = b
	}
	return b, ok
}

// Span returns the memory of a range within a page, for reading and writing
// until the next call.
func (m *Memory) Span(addr uint64, size int) []byte {
	if span := m.AtHand(addr, size); span != nil {
		return span
	}
	return m.spanAside(addr, size)
}

// spanAside looks the page up, and if need be replaces its block with a wider one.
func (m *Memory) spanAside(addr uint64, size int) []byte {
	old, ok := m.find(addr)
	if !ok {
		old.addr = addr
	} else if span := old.span(addr, size); span != nil {
		return span
	}
	width, bits := uint64(smallestBlock), uint8(fewRecentBits)
	if len(m.pages) >= fewPages && len(m.pages) < manyPages {
		width, bits = PageSize, recentBits
	}
	first, last := min(old.addr, addr), max(old.addr, addr+uint64(max(size, 1)-1))
	for width < uint64(len(old.data)) || first/width != last/width {
		width *= 4
	}
	b := block{first - first%width, make([]byte, width)}
	copy(b.data[old.addr-b.addr:], old.data)
	if m.pages == nil {
		m.pages = map[uint64]block{}
	}
	if len(m.recent) < 1<<bits {
		m.recent, m.shift = make([]block, 1<<bits), 64-bits
	}
	m.pages[addr/PageSize], m.recent[m.slot(addr)] = b, b
	return b.span(addr, size)
}

// Page returns the page that holds addr, for reading and writing.
func (m *Memory) Page(addr uint64) *Page { return (*Page)(m.Span(addr-addr%PageSize, PageSize)) }

var zeros Page

// Peek returns the page that holds addr, for reading only.
func (m *Memory) Peek(addr uint64) *Page {
	if whole := m.AtHand(addr-addr%PageSize, PageSize); whole != nil {
		return (*Page)(whole)
	}
	if _, ok := m.find(addr); !ok {
		return &zeros
	}
	return m.Page(addr)
}

// Read fills data from addr on.
func (m *Memory) Read(addr uint64, data []byte) {
	for len(data) > 0 {
		n := min(len(data), PageSize-int(addr%PageSize))
		if span := m.AtHand(addr, n); span != nil {
			copy(data, span)
		} else {
			m.readAside(addr, data[:n])
		}
		addr, data = addr+uint64(n), data[n:]
	}
}

// readAside reads a range within a page, of which a block may hold any part.
func (m *Memory) readAside(addr uint64, data []byte) {
	clear(data)
	b, _ := m.find(addr)
	if from := max(addr, b.addr); from-addr < uint64(len(data)) && from-b.addr < uint64(len(b.data)) {
		copy(data[from-addr:], b.data[from-b.addr:])
	}
}

// Word returns the aligned, little-endian 64-bit word at addr.
func (m *Memory) Word(addr uint64) uint64 {
	var word [8]byte
	if span := m.AtHand(addr, len(word)); span != nil {
		return binary.LittleEndian.Uint64(span)
	}
	m.Read(addr, word[:])
	return binary.LittleEndian.Uint64(word[:])
}

// Write stores data from addr on.
func (m *Memory) Write(addr uint64, data []byte) {
	for len(data) > 0 {
		n := copy(m.Span(addr, min(len(data), PageSize-int(addr%PageSize))), data)
		addr, data = addr+uint64(n), data[n:]
	}
}

// Pages yields the pages that have been written, by rising address.
func (m *Memory) Pages() iter.Seq2[uint64, *Page] {
	return func(yield func(uint64, *Page) bool) {
		for _, number := range slices.Sorted(maps.Keys(m.pages)) {
			if !yield(number*PageSize, m.Page(number*PageSize)) {
				return
			}
		}
	}
}

// Backing is a Memory whose Read and Write return an error, which is always
// nil, so that it can stand where memory might fail.
type Backing struct{ Memory }

func (b *Backing) Read(addr uint64, data []byte) error  { b.Memory.Read(addr, data); return nil }
func (b *Backing) Write(addr uint64, data []byte) error { b.Memory.Write(addr, data); return nil }
