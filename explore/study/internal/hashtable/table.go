package hashtable

import (
	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
)

// A node's part of the table starts at address 0: its buckets, a word that
// counts the bytes of overflow cells in use, and those cells. A bucket is a
// cell too: an entry, and the address of the next cell or 0. Deleting empties
// the entry and leaves the cell in its chain. Every variant keeps this layout.
const (
	cellBytes = 2 * work.Word
	nextField = work.Word
)

func (s shape) counter() uint64   { return uint64(s.buckets) * cellBytes }
func (s shape) firstCell() uint64 { return s.counter() + cellBytes }

// tableBytes leaves room for every entry on one node.
func (s shape) tableBytes() uint64 { return s.firstCell() + uint64(s.nodes*s.buckets/2)*cellBytes }

// reader fills a cell from some address of one node.
type reader func(addr uint64, cell []byte) error

// walk visits the cells of a chain until visit returns false.
func walk(read reader, bucket uint64, visit func(addr uint64, e entry) bool) error {
	cell := make([]byte, cellBytes)
	for addr := bucket; ; {
		if err := read(addr, cell); err != nil || !visit(addr, entry(work.At(cell, 0))) {
			return err
		}
		if addr = work.At(cell, 1); addr == 0 {
			return nil
		}
	}
}

// find returns a key's entry and its address, or the entry 0.
func find(read reader, bucket, key uint64) (found entry, at uint64, err error) {
	err = walk(read, bucket, func(addr uint64, e entry) bool {
		if e.key() == key {
			found, at = e, addr
		}
		return found == 0
	})
	return found, at, err
}

// owner is the table as its own node's software works on it, one operation at
// a time and so without atomics.
type owner struct {
	shape
	overflow uint64 // bytes of cells in use
}

func (o *owner) insert(p *cluster.Proc, e entry) {
	_, bucket := o.home(e.key())
	cell := make([]byte, cellBytes)
	if p.Load(bucket, cell); work.At(cell, 0) == 0 {
		p.Store(bucket, work.Bytes(uint64(e)))
		return
	}
	addr := o.firstCell() + o.overflow
	o.overflow += cellBytes
	p.Store(addr, work.Bytes(uint64(e), work.At(cell, 1)))
	p.Store(bucket+nextField, work.Bytes(addr))
}

func (o *owner) find(p *cluster.Proc, key uint64) (entry, uint64, error) {
	_, bucket := o.home(key)
	return find(func(addr uint64, cell []byte) error { p.Load(addr, cell); return nil }, bucket, key)
}

// contents reads every entry of the table out of the nodes' memories.
func (s shape) contents(c *cluster.Cluster, visit func(node int, bucket uint64, e entry)) error {
	for node := range s.nodes {
		for bucket := uint64(0); bucket < s.counter(); bucket += cellBytes {
			cells := 0
			err := walk(c.Node(node).Read, bucket, func(_ uint64, e entry) bool {
				if cells++; e != 0 {
					visit(node, bucket, e)
				}
				return cells <= s.nodes*s.buckets // a cycle then shows as repeated entries
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// check compares the table with the sequential one.
func (s shape) check(c *cluster.Cluster, want map[uint64]entry) (wrong error) {
	seen := make(map[uint64]bool, len(want))
	err := s.contents(c, func(node int, bucket uint64, e entry) {
		switch homeNode, homeBucket := s.home(e.key()); {
		case want[e.key()] != e:
			wrong = work.Wrongf("node %d has the entry %#x, and the reference %#x", node, e, want[e.key()])
		case homeNode != node || homeBucket != bucket:
			wrong = work.Wrongf("key %#x is in the wrong bucket", e.key())
		case seen[e.key()]:
			wrong = work.Wrongf("key %#x is in the table twice", e.key())
		}
		seen[e.key()] = true
	})
	switch {
	case err != nil:
		return err
	case wrong == nil && len(seen) != len(want):
		return work.Wrongf("the table has %d entries, and the reference %d", len(seen), len(want))
	}
	return wrong
}
