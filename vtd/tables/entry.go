package tables

import (
	"fmt"
	"slices"

	"github.com/aakit/aakit/spec"
)

// Table is a kind of table. The values from 1 to 5 are the paging tables of that level.
type Table uint8

// The tables that are not paging tables.
const (
	ContextTable Table = 0x10 + iota
	RootTable
	InterruptTable
	ScalableRootTable // its entry is the half that the requester uses
	ScalableContextTable
	DirectoryTable
	PASIDTable
)

var formats = [1 << 8]struct {
	name  string
	bytes int
}{
	ContextTable:         {"context", spec.ContextBytes},
	RootTable:            {"root", spec.RootBytes},
	InterruptTable:       {"interrupt", spec.IRTEBytes},
	ScalableRootTable:    {"root", spec.RootBytes / 2},
	ScalableContextTable: {"context", spec.ScalableContextBytes},
	DirectoryTable:       {"directory", spec.DirectoryBytes},
	PASIDTable:           {"PASID", spec.PasidEntryBytes},
}

// IsPaging reports whether the table is one level of a paging table.
func (t Table) IsPaging() bool { return t < ContextTable }

// Bytes is the size of the table's entries.
func (t Table) Bytes() int {
	if t.IsPaging() {
		return spec.PagingBytes
	}
	return formats[t].bytes
}

// String is, for example, "context" or "level-2".
func (t Table) String() string {
	if t.IsPaging() {
		return fmt.Sprintf("level-%d", uint8(t))
	}
	return formats[t].name
}

// Stage is the stage of scalable mode that a paging entry belongs to. It is 0 for every other entry.
type Stage uint8

// The stages.
const (
	FirstStage Stage = 1 + iota
	SecondStage
)

// Entry is a table entry as a translation saw it.
type Entry struct {
	Addr       uint64 // in host memory
	Value      Words
	Table      Table
	Cached     bool // it came from a cache, which stands for the entries above it too
	Unreadable bool // memory failed the read

	// Of a paging entry in scalable mode.
	Stage    Stage
	ForTable uint8  // under nesting, the level of the first-stage entry whose address it translates; 0 for the page's
	Sets     uint16 // the accessed and dirty flags that it lacks and the request needs, as bits of Value
	Input    uint64 // the address that its stage was translating; in a cached leaf, the request's
}

// lose marks an entry that memory failed.
func (e *Entry) lose() { e.Value, e.Unreadable = Words{}, true }

// Name is, for example, "context entry" or "first-stage level-2 entry".
func (e Entry) Name() string {
	return map[Stage]string{FirstStage: "first-stage ", SecondStage: "second-stage "}[e.Stage] + e.Table.String() + " entry"
}

// String gives the entry's kind, address and value.
func (e Entry) String() string {
	text := fmt.Sprintf("%s at %#x: %s", e.Name(), e.Addr, e.ValueText())
	if e.Cached {
		text += " (cached)"
	}
	return text
}

// ValueText spells the value, high word first. It leaves out high words of zeros, down to 128 bits.
func (e Entry) ValueText() string {
	if e.Unreadable {
		return "unreadable"
	}
	words := e.Value[:max(e.Table.Bytes()/8, 1)]
	for len(words) > 2 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	text := fmt.Sprintf("%#x", words[len(words)-1])
	for _, word := range slices.Backward(words[:len(words)-1]) {
		text += fmt.Sprintf("_%016x", word)
	}
	return text
}
