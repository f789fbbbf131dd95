package checkpoint

import (
	"errors"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// tracker is one node's way to learn what has changed in its region.
type tracker interface {
	setUp(*cluster.Node) error
	// sent notes one of the node's own puts.
	sent(target int, addr uint64)
	// synchronize ends an epoch's puts on all nodes.
	synchronize(*cluster.Proc) error
	// changes gives journal entries for all that changed since the last call.
	changes(p *cluster.Proc, save func([]byte)) error
}

var trackers = map[string]func(nodes int) tracker{
	"full":       func(int) tracker { return everything{} },
	"rma-bitmap": func(nodes int) tracker { return &toldByOrigins{wrote: make([]pageSet, nodes)} },
	"aa-pages":   func(int) tracker { return new(loggedPages) },
	"aa-redo":    func(int) tracker { return new(loggedData) },
}

// pageSet has a bit for each page of a region.
type pageSet [Pages / 64]uint64

const pageSetBytes = Pages / 8

func (s *pageSet) add(addr uint64)   { s[addr/spec.PageSize/64] |= 1 << (addr / spec.PageSize % 64) }
func (s *pageSet) has(page int) bool { return page < Pages && s[page/64]>>(page%64)&1 != 0 }

// flushTo saves each run of pages as one entry, and empties the set.
func (s *pageSet) flushTo(p *cluster.Proc, save func([]byte)) (err error) {
	for page := 0; err == nil && page < Pages; page++ {
		first := page
		for s.has(page) {
			page++
		}
		if page > first {
			err = savePages(p, first, page, save)
		}
	}
	*s = pageSet{}
	return err
}

// savePages costs the core no copy: the NIC gathers the pages from where they are.
func savePages(p *cluster.Proc, first, end int, save func([]byte)) error {
	addr, data := uint64(first*spec.PageSize), make([]byte, (end-first)*spec.PageSize)
	err := p.Node().Read(addr, data)
	save(work.Entry(addr, data))
	return err
}

// everything tracks nothing, and saves the whole region.
type everything struct{}

func (everything) setUp(n *cluster.Node) error { return work.Expose(n, 0, regionBytes, cluster.Plain) }

func (everything) sent(int, uint64) {}

func (everything) synchronize(p *cluster.Proc) error {
	p.Barrier()
	return nil
}

func (everything) changes(p *cluster.Proc, save func([]byte)) error {
	return savePages(p, 0, Pages, save)
}

// toldByOrigins needs no new hardware, but trusts every writer: each notes the
// pages that it puts to, and puts that set to their owner when the epoch ends.
type toldByOrigins struct {
	wrote []pageSet // by target
}

const pageSetsAddr = 1 << 35

func (t *toldByOrigins) setUp(n *cluster.Node) error {
	return errors.Join(everything{}.setUp(n), work.Expose(n, pageSetsAddr, uint64(len(t.wrote)*pageSetBytes), cluster.Plain))
}

func (t *toldByOrigins) sent(target int, addr uint64) { t.wrote[target].add(addr) }

func (t *toldByOrigins) synchronize(p *cluster.Proc) error {
	for target, pages := range t.wrote {
		if target != p.Node().ID() {
			p.Put(target, uint64(pageSetsAddr+p.Node().ID()*pageSetBytes), work.Bytes(pages[:]...))
		}
	}
	clear(t.wrote)
	p.Barrier()
	return nil
}

func (t *toldByOrigins) changes(p *cluster.Proc, save func([]byte)) error {
	told := make([]byte, len(t.wrote)*pageSetBytes)
	p.Load(pageSetsAddr, told)
	var dirty pageSet
	for i, word := range work.Words(told) {
		dirty[i%len(dirty)] |= word
	}
	return dirty.flushTo(p, save)
}

// logged is what the trackers with a handler share.
type logged struct{}

func (logged) listen(n *cluster.Node, rights host.Rights, handle func(*cluster.Proc, *cluster.Access) error) error {
	return errors.Join(n.Handle(0, cluster.Handler{Func: handle}), work.Expose(n, 0, regionBytes, cluster.Plain|rights))
}

func (logged) sent(int, uint64) {}

func (logged) synchronize(p *cluster.Proc) error {
	p.Barrier()
	return work.Flush(p, p.Node().ID())
}

// loggedPages has the unit log the address of each put, and saves those pages.
type loggedPages struct {
	logged
	dirty pageSet
}

func (t *loggedPages) setUp(n *cluster.Node) error {
	return t.listen(n, host.WL, func(_ *cluster.Proc, a *cluster.Access) error {
		t.dirty.add(a.Addr)
		return nil
	})
}

func (t *loggedPages) changes(p *cluster.Proc, save func([]byte)) error {
	return t.dirty.flushTo(p, save)
}

// loggedData has the unit log each put with its data, and saves the puts themselves.
type loggedData struct {
	logged
	bytes uint64 // of entries at redoAddr
}

const redoAddr = 1 << 35

func (t *loggedData) setUp(n *cluster.Node) error {
	return t.listen(n, host.WL|host.WLD, func(p *cluster.Proc, a *cluster.Access) error {
		entry := work.Entry(a.Addr, a.Data)
		p.Store(redoAddr+t.bytes, entry)
		t.bytes += uint64(len(entry))
		return nil
	})
}

func (t *loggedData) changes(p *cluster.Proc, save func([]byte)) error {
	entries := make([]byte, t.bytes)
	err := p.Node().Read(redoAddr, entries)
	save(entries)
	t.bytes = 0
	return err
}
