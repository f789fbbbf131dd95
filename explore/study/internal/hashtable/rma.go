package hashtable

import (
	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
)

// rma works on the table with one-sided operations alone. It takes no locks.
type rma struct {
	shape
	oneAtATime bool
}

func (r rma) setUp(n *cluster.Node) error { return work.Expose(n, 0, r.tableBytes(), cluster.Plain) }

// insert claims the bucket or, if that is taken, a cell, which it swaps in at
// the head of the chain. No step is ever retried.
func (r rma) insert(p *cluster.Proc, _ int, e entry) error {
	node, bucket := r.home(e.key())
	if old, err := p.CompareSwap(node, bucket, 0, uint64(e)); err != nil || old == 0 {
		return err
	}
	offset, err := p.FetchAdd(node, r.counter(), cellBytes)
	if err != nil {
		return err
	}
	cell := r.firstCell() + offset
	next, err := p.Swap(node, bucket+nextField, cell)
	if err != nil {
		return err
	}
	if p.Put(node, cell, work.Bytes(uint64(e), next)); r.oneAtATime {
		p.Drain()
	}
	return nil
}

func (r rma) delete(p *cluster.Proc, _ int, e entry) error {
	found, at, err := r.findByGets(p, e.key())
	if err == nil && found != 0 {
		node, _ := r.home(e.key())
		_, err = p.CompareSwap(node, at, uint64(found), 0)
	}
	return err
}

func (r rma) lookup(p *cluster.Proc, _ int, key uint64) (entry, error) {
	found, _, err := r.findByGets(p, key)
	return found, err
}

func (r rma) streams() bool { return false }

func (r rma) settle(*cluster.Proc) error { return nil }

func (s shape) findByGets(p *cluster.Proc, key uint64) (entry, uint64, error) {
	node, bucket := s.home(key)
	return find(func(addr uint64, cell []byte) error { return p.Get(node, addr, cell) }, bucket, key)
}
