package cache

import (
	"math/bits"

	"github.com/aakit/aakit/vtd/tables"
)

// Policy is how a cache picks the way to replace.
type Policy uint8

// The policies, which package vtd describes.
const (
	RoundRobin Policy = iota
	LRU
	Random
)

// Line is a cached node. It fills one line of the processor's cache.
type Line struct {
	key   Key // zero if the line is empty
	Node  tables.Node
	stamp uint64 // the clock at its last use under LRU

	// These are of the last entry that led to the node, and serve only the trace.
	Addr, Value uint64
	table       tables.Table
	stage       tables.Stage
}

// Drop empties the line.
func (l *Line) Drop() { *l = Line{} }

// Entry returns that entry as the trace of a lookup of addr shows it.
func (l *Line) Entry(addr uint64) tables.Entry {
	e := tables.Entry{Table: l.table, Stage: l.stage, Addr: l.Addr, Value: tables.Words{l.Value}, Cached: true}
	if l.stage != 0 {
		e.Input = addr
	}
	return e
}

// Pages is a set-associative cache of paging entries. Its slots are numbered
// set after set, and take memory only from the first fill.
type Pages struct {
	ways   int
	policy Policy
	used   bool // it has been filled since it was last emptied

	lines []Line  // by slot
	next  []uint8 // of each set, the way that RoundRobin replaces next
	clock uint64  // LRU's time, or the state of Random's generator
}

// NewPages returns an empty cache. Both sizes are powers of two.
func NewPages(sets, ways int, policy Policy) Pages {
	return Pages{ways: ways, policy: policy, next: make([]uint8, sets)}
}

// set is the region XOR the domain, modulo the number of sets. A first stage's PASID
// goes in from the top down, so that it cancels neither of those.
func (c *Pages) set(k Key) int {
	set, sets := k.Region^uint64(k.owner.Shared()), uint64(len(c.next))
	if k.owner.IsFirst() {
		set ^= uint64(bits.Reverse16(uint16(k.owner.pasid()))) * sets >> 16
	}
	return int(set & (sets - 1))
}

// InUse is false if the cache is known to be empty.
func (c *Pages) InUse() bool { return c.used }

func (c *Pages) touch(l *Line) {
	if c.policy == LRU {
		c.clock++
		l.stamp = c.clock
	}
}

// Fill keeps the node that an entry gave, in place of one that the policy picks.
func (c *Pages) Fill(k Key, n *tables.Node, e *tables.Entry) {
	c.allocate()
	set := c.set(k)
	l := &c.lines[set*c.ways+c.victim(set)&(c.ways-1)]
	l.key, l.Node, c.used = k, *n, true
	l.Addr, l.Value, l.table, l.stage = e.Addr, e.Value[0], e.Table, e.Stage
	c.touch(l)
}

func (c *Pages) allocate() {
	if c.lines == nil {
		c.lines = make([]Line, len(c.next)*c.ways)
	}
}

// victim returns a number whose low bits are the way to replace.
func (c *Pages) victim(set int) (way int) {
	switch c.policy {
	case LRU:
		ways := c.lines[set*c.ways:][:c.ways]
		for i := range ways {
			if ways[i].stamp < ways[way].stamp {
				way = i
			}
		}
		return way
	case Random:
		c.clock = c.clock*6364136223846793005 + 1442695040888963407 // Knuth's MMIX generator
		return int(c.clock >> 48)
	}
	way = int(c.next[set])
	c.next[set]++
	return way
}

// Invalidate drops what overlaps s. In a cache of several sets, all entries are
// of the given level, and a few pages need only their own sets searched.
func (c *Pages) Invalidate(s PageScope, level uint8) {
	if !c.used {
		return
	}
	shift := tables.Shift(int(level))
	if regions := s.Last>>shift - s.First>>shift + 1; regions < uint64(len(c.next)) && s.HasOneSpace() {
		for i := range regions {
			first := c.set(s.Tag.Key(level, s.First+i<<shift)) * c.ways
			c.drop(s, first, first+c.ways)
		}
	} else {
		c.drop(s, 0, len(c.lines))
		c.used = !s.HasAll()
	}
}

func (c *Pages) drop(s PageScope, from, to int) {
	for slot := from; slot < to; slot++ {
		if k := c.lines[slot].key; k != (Key{}) && s.overlaps(k) {
			c.lines[slot] = Line{}
		}
	}
}
