// Package tables reads VT-d's tables. It has a file for each format of entry,
// and a walk that depends on nothing but memory, the root and the request: there
// are no caches or registers here.
//
// Step numbers refer to §translation, and for interrupts to §interrupts.
package tables

import (
	"math/bits"

	"github.com/aakit/aakit/spec"
)

// Memory is where the tables are.
type Memory interface {
	// Load reads the aligned entry at addr, of up to 8 words. It reports false if memory fails.
	Load(addr uint64, words []uint64) bool
}

// Shortcuts is a cache of upper paging entries.
type Shortcuts interface {
	// Skip returns a node on the way to addr, in the first stage or else in the
	// second or only one, or nil. It may add the node and its entry to the path.
	Skip(first bool, addr uint64, path *Path) *Node
}

// Walker walks the tables of a unit with certain parameters.
type Walker struct {
	memory         Memory
	shortcuts      Shortcuts // nil unless the walks may skip levels
	beyondHAW      uint64    // the address bits that a host address lacks
	pagingReserved uint64    // the bits that VT-d reserves in every legacy or second-stage paging entry
	maxAW          uint64
	pasidBits      uint8
	deviceTLBs     bool
}

// NewWalker returns a walker of the tables in memory.
func NewWalker(p spec.Params, memory Memory) *Walker {
	w := &Walker{memory: memory, beyondHAW: ^uint64(0) << p.HAW, maxAW: uint64(p.MaxAW()), pasidBits: uint8(p.PASIDBits), deviceTLBs: p.DeviceTLBs()}
	w.pagingReserved = spec.Mask(spec.PteSNP, spec.PteTM) | spec.PteAddr.Mask()&w.beyondHAW
	return w
}

// With returns a walker that starts each stage as low as s allows.
func (w Walker) With(s Shortcuts) *Walker {
	w.shortcuts = s
	return &w
}

// HAW is the number of bits in a host address.
func (w *Walker) HAW() int { return bits.TrailingZeros64(w.beyondHAW) }

// FindContext is step 1. It starts path afresh, and takes it from the root to
// the requester's context. In scalable mode FindSpace must follow.
func (w *Walker) FindContext(root Root, requester spec.SID, path *Path) {
	path.Restart(&Context{})
	if path.Fault = root.fault(w.pasidBits != 0); path.Fault != spec.FaultNone {
		return
	}
	if !root.Legacy() {
		w.findScalableContext(root, requester, path)
		return
	}
	var table uint64
	entry := w.read(path, RootTable, root.Table()+spec.RootBytes*uint64(requester.Bus()))
	if table, path.Fault = w.decodeRoot(entry); path.Fault != spec.FaultNone {
		return
	}
	entry = w.read(path, ContextTable, table+spec.ContextBytes*uint64(requester.DevFn()))
	path.Context, path.Fault = w.decodeContext(entry, root.Extension)
}

// FindPage is step 5. It takes path on towards the page of addr, starting below
// the node from: the context's Top, or one that an earlier walk found.
func (w *Walker) FindPage(from *Node, addr uint64, path *Path) {
	switch path.Leaf = *from; {
	case !path.Context.Scalable:
		w.descend(&path.Leaf, addr, path)
	case from.Is(InFirstStage):
		path.Leaf = w.walkStages(*from, addr, path)
	default:
		w.walkSecond(&path.Leaf, addr, 0, path)
	}
}

// walkStages walks the first stage and any second, and returns the leaf or the zero Node.
func (w *Walker) walkStages(from Node, addr uint64, path *Path) Node {
	first := w.walkFirst(from, addr, path)
	if first.Marks &^= InFirstStage; !first.IsLeaf || !path.Context.Nested() {
		return first
	}
	guest, second := first.Translate(addr), path.Context.SecondTop()
	if w.walkSecond(&second, guest, 0, path); second.IsLeaf {
		return nest(first, second, guest)
	}
	return Node{}
}

// descend walks a table of the legacy format, and takes node down to the leaf or the zero Node.
func (w *Walker) descend(node *Node, addr uint64, path *Path) {
	if lower := w.skip(false, addr, path); lower != nil {
		*node = *lower
	}
	for node.IsTable() {
		level := node.Level - 1
		entry := path.extend(Table(level), node.Addr+spec.PagingBytes*Index(int(level), addr))
		if !w.load(entry, 1) { // as read does, but with no call
			entry.lose()
		}
		good, fault := w.decodePaging(entry, &path.Context, node)
		if !good {
			*node, path.Fault = Node{}, fault
			return
		}
		path.Nodes = append(path.Nodes, *node)
	}
}

// walkSecond is descend for a second stage, which has that format.
func (w *Walker) walkSecond(node *Node, addr uint64, forTable uint8, path *Path) {
	begin := len(path.Entries)
	w.descend(node, addr, path)
	for i := begin; i < len(path.Entries); i++ {
		e := &path.Entries[i]
		e.Stage, e.Input, e.ForTable = SecondStage, addr, forTable
	}
	if path.Fault = secondStageFault(*node, path.Fault); path.Fault != spec.FaultNone {
		*node = Node{}
	}
}

// walkFirst walks the first stage, and returns the leaf or the zero Node.
func (w *Walker) walkFirst(node Node, addr uint64, path *Path) Node {
	if lower := w.skip(true, addr, path); lower != nil {
		node = *lower
	}
	for node.IsTable() {
		level := node.Level - 1
		at := node.Addr + spec.PagingBytes*Index(int(level), addr)
		if path.Context.Nested() {
			page := w.findFirstTable(at, level, path)
			if !page.IsLeaf {
				return Node{}
			}
			if at = page.Translate(at); page.Is(Uncacheable) || path.Context.SecondFlags && !page.takesFlags() {
				node.Marks |= Uncacheable
			}
		}
		entry := w.read(path, Table(level), at)
		entry.Stage, entry.Input = FirstStage, addr
		if node, path.Fault = w.decodeFirst(entry, &path.Context, node); node.Present() {
			path.Nodes = append(path.Nodes, node)
		}
	}
	return node
}

// findFirstTable returns the second stage's leaf for the first-stage entry at a
// guest address, or the zero Node if the walk may not read that entry.
func (w *Walker) findFirstTable(guest uint64, level uint8, path *Path) Node {
	page := path.Context.SecondTop()
	w.walkSecond(&page, guest, level, path)
	switch {
	case !page.IsLeaf, page.grantsUnlogged(spec.PteR, spec.PteRL):
		return page
	case level == path.Context.FirstLevels:
		path.Fault = spec.FaultFirstTopDenied
	default:
		path.Fault = spec.FaultFirstTableDenied
	}
	return Node{}
}

// skip returns the lowest node of a stage that the shortcuts have for addr, or nil.
func (w *Walker) skip(first bool, addr uint64, path *Path) *Node {
	if w.shortcuts == nil {
		return nil
	}
	return w.shortcuts.Skip(first, addr, path)
}

// read adds the entry at addr to the path.
func (w *Walker) read(path *Path, table Table, addr uint64) *Entry {
	return w.fill(path.extend(table, addr))
}

// fill reads the value of an entry that has its Table and Addr, and returns e.
func (w *Walker) fill(e *Entry) *Entry {
	if !w.load(e, e.Table.Bytes()/8) {
		e.lose()
	}
	return e
}

// load is fill for an entry of so many words, and reports false if memory fails. There is no memory from haw up.
func (w *Walker) load(e *Entry, words int) bool {
	return e.Addr&w.beyondHAW == 0 && w.memory.Load(e.Addr, e.Value[:words])
}
