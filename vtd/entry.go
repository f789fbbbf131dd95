package vtd

import (
	"fmt"

	"github.com/aakit/aakit/spec"
)

// Table is a kind of translation table. The values from 1 to 5 are the paging
// tables of that level.
type Table uint8

// The tables above the paging tables.
const (
	ContextTable Table = 0x10 + iota
	RootTable
)

// String is "root", "context" or, for example, "level-2".
func (t Table) String() string {
	switch t {
	case RootTable:
		return "root"
	case ContextTable:
		return "context"
	}
	return fmt.Sprintf("level-%d", uint8(t))
}

// Entry is a table entry as a translation saw it.
type Entry struct {
	Table      Table
	Addr       uint64
	Value      [2]uint64 // low word first; a paging entry has only that
	Cached     bool      // it came from a cache, which stands for the entries above it too
	Unreadable bool      // memory failed the read
}

// String gives the entry's kind, address and value.
func (e Entry) String() string {
	text := fmt.Sprintf("%v entry at %#x: %s", e.Table, e.Addr, e.valueText())
	if e.Cached {
		text += " (cached)"
	}
	return text
}

func (e Entry) valueText() string {
	switch {
	case e.Unreadable:
		return "unreadable"
	case e.Table >= ContextTable:
		return fmt.Sprintf("%#x_%016x", e.Value[1], e.Value[0])
	}
	return fmt.Sprintf("%#x", e.Value[0])
}

// context is what counts of a context entry.
type context struct {
	Top     node  // where walks start; 0 in pass-through
	Through uint8 // in pass-through, the bits that an address may have
	Domain  uint16
	FPD     bool
	Active  bool
}

// node is what counts of a present paging entry and of the entries above it.
// It keeps the entry's layout, and puts the rest into bits that the entry
// ignores. In a node that points to a table, R and W are those that every level
// so far grants. The node 0 stands for an absent entry.
type node uint64

const (
	nodeAccess spec.Field = 6 << 8    // R to FL
	nodeAbove  spec.Field = 8<<8 | 7  // in a leaf: the R and W that all levels above grant
	nodeLevel  spec.Field = 11<<8 | 9 // the level of the entry; one more than the table's in context.Top
	nodeIsLeaf spec.Field = 63<<8 | 63

	readWrite spec.Field = 1 << 8 // R and W
)

func (n node) level() int   { return int(nodeLevel.Get(uint64(n))) }
func (n node) isLeaf() bool { return nodeIsLeaf.IsSet(uint64(n)) }
func (n node) addr() uint64 { return uint64(n) & spec.PteAddr.Mask() }

// isTable reports whether a walk goes on below n.
func (n node) isTable() bool { return n != 0 && !n.isLeaf() }

// levelShift is how many address bits one entry of the level spans.
func levelShift(level int) uint { return uint(spec.PageShift+spec.LevelBits*(level-1)) % 64 }

// Leaf is the page that a walk found, or 0 if it found none.
type Leaf uint64

// Has reports whether the leaf has one of spec.PteR to spec.PteFL. Only in an
// active context does a leaf have more than R and W.
func (l Leaf) Has(bit spec.Field) bool { return bit.IsSet(nodeAccess.Get(uint64(l))) }

// Above reports whether every level above the leaf grants spec.PteR or spec.PteW.
func (l Leaf) Above(bit spec.Field) bool { return bit.IsSet(nodeAbove.Get(uint64(l))) }

// Log is the leaf's IUID.
func (l Leaf) Log() int { return int(spec.PteIUID.Get(uint64(l))) }

// Size is the page's size in bytes, and 0 if there is no page.
func (l Leaf) Size() uint64 {
	if l == 0 {
		return 0
	}
	return 1 << levelShift(node(l).level())
}
