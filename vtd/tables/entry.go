package tables

import "fmt"

// Table is a kind of translation table. The values from 1 to 5 are the paging
// tables of that level.
type Table uint8

// The tables above the paging tables.
const (
	ContextTable Table = 0x10 + iota
	RootTable
)

// IsPaging reports whether the table is neither the root nor a context table.
func (t Table) IsPaging() bool { return t < ContextTable }

// words is the size of the table's entries, in 64-bit words.
func (t Table) words() int {
	if t.IsPaging() {
		return 1
	}
	return 2
}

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
	text := fmt.Sprintf("%v entry at %#x: %s", e.Table, e.Addr, e.ValueText())
	if e.Cached {
		text += " (cached)"
	}
	return text
}

// ValueText spells the value, high word first.
func (e Entry) ValueText() string {
	switch {
	case e.Unreadable:
		return "unreadable"
	case e.Table.IsPaging():
		return fmt.Sprintf("%#x", e.Value[0])
	}
	return fmt.Sprintf("%#x_%016x", e.Value[1], e.Value[0])
}
