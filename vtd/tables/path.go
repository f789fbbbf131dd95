package tables

import "github.com/aakit/aakit/spec"

// Path is what a walk has read and found. Reusing one saves allocations.
type Path struct {
	// Entries are in the order read. In a nested walk, the second stage's for
	// each first-stage entry come just before it, and those for the page last.
	Entries []Entry
	Context Context    // where FindContext or FindSpace faults, only as much as they had found
	Nodes   []Node     // one for each good paging entry: the first len(Nodes) of Paging
	Fault   spec.Fault // in legacy mode an absent paging entry is none, since the reason depends on the access
	Reads   uint64     // how many of Entries came from memory

	// Leaf is the page at which the walk ended, or the zero Node if there is none.
	// Under nesting it is the smaller of the two stages' pages, with the terms of both.
	Leaf Node
}

// The places in the Entries of a path that FindContext began. In scalable mode
// the directory and PASID entries come before the paging entries.
const (
	ContextIndex = 1
	PagingIndex  = 2
)

// Restart empties the path, and has it continue below ctx.
func (p *Path) Restart(ctx *Context) {
	p.Context = *ctx
	p.Entries, p.Nodes, p.Fault, p.Reads, p.Leaf = p.Entries[:0], p.Nodes[:0], spec.FaultNone, 0, Node{}
}

// Head returns the entries that led to the context.
func (p *Path) Head() []Entry {
	n := 0
	for n < len(p.Entries) && !p.Entries[n].Table.IsPaging() {
		n++
	}
	return p.Entries[:n]
}

// Paging returns the entries after those.
func (p *Path) Paging() []Entry { return p.Entries[len(p.Head()):] }

// extend adds an entry that is about to be read. It fills that in place, since copying a fresh literal stalls the CPU.
func (p *Path) extend(table Table, addr uint64) *Entry {
	p.Entries = append(p.Entries, Entry{})
	e := &p.Entries[len(p.Entries)-1]
	e.Table, e.Addr = table, addr
	p.Reads++
	return e
}
