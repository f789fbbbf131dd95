package replay

import (
	"errors"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

const (
	journalsAddr = 1 << 36
	inboxesAddr  = 1 << 35
)

// journals is where every node keeps a journal for each origin. Each journal
// has one writer, who alone uses its count of bytes.
type journals struct {
	nodes    int
	capacity uint64
	written  []uint64 // by target, then origin
}

func (j journals) totalBytes() uint64   { return uint64(j.nodes) * j.capacity }
func (j journals) of(origin int) uint64 { return journalsAddr + uint64(origin)*j.capacity }

// add returns the next entry of a journal, and where on the target it belongs.
func (j journals) add(target, origin int, addr uint64, data []byte) (at uint64, entry []byte) {
	written := &j.written[target*j.nodes+origin]
	at, entry = j.of(origin)+*written, work.Entry(addr, data)
	*written += uint64(len(entry))
	return at, entry
}

// scheme is a way to carry out gets and fill the journals.
type scheme interface {
	setUp(n *cluster.Node, exposed uint64) error
	// fit returns how many of size bytes at addr one get may take.
	fit(addr uint64, size int) int
	get(p *cluster.Proc, node int, addr uint64, data []byte) error
	// settle completes the node's journals, after the program's last barrier.
	settle(p *cluster.Proc) error
}

// unlogged is plain gets, and what the other schemes do unless they say otherwise.
type unlogged struct{}

func (unlogged) setUp(n *cluster.Node, exposed uint64) error {
	return work.Expose(n, 0, exposed, cluster.Plain)
}

func (unlogged) fit(addr uint64, size int) int { return pcie_tlp.Fit(addr, size, spec.PageSize) }

func (unlogged) get(p *cluster.Proc, node int, addr uint64, data []byte) error {
	return p.Get(node, addr, data)
}

func (unlogged) settle(*cluster.Proc) error { return nil }

// activeLog is plain gets too. The unit logs them, and a polling handler moves
// each record to its origin's journal.
type activeLog struct {
	unlogged
	journals
}

func (s activeLog) setUp(n *cluster.Node, exposed uint64) error {
	err := n.Handle(0, cluster.Handler{Func: func(p *cluster.Proc, a *cluster.Access) error {
		p.Store(s.add(n.ID(), a.Origin, a.Addr, a.Data))
		return nil
	}})
	return errors.Join(err, work.Expose(n, 0, exposed, cluster.LogGets))
}

func (activeLog) settle(p *cluster.Proc) error { return work.Flush(p, p.Node().ID()) }

// putBack has the origin put what it got into its journal at the target. It
// does not wait for that: the next barrier does, before anyone sees its results.
type putBack struct {
	unlogged
	journals
}

func (s putBack) get(p *cluster.Proc, node int, addr uint64, data []byte) error {
	if err := p.Get(node, addr, data); err != nil {
		return err
	}
	at, entry := s.add(node, p.Node().ID(), addr, data)
	p.Put(node, at, entry)
	return nil
}

// messaged asks by an active message. A polling handler reads the data, puts it
// in the origin's inbox and then journals it. An inbox is a page for each
// target, whose last word tells that the data before it has come.
type messaged struct{ journals }

func inboxFlag(target int) uint64 { return inboxesAddr + uint64(target+1)*spec.PageSize - work.Word }

func (s messaged) setUp(n *cluster.Node, _ uint64) error {
	err := n.Listen(0, cluster.Handler{Func: func(p *cluster.Proc, a *cluster.Access) error {
		addr, size := work.At(a.Data, 0), work.At(a.Data, 1)
		reply := append(make([]byte, size), work.Bytes(1)...)
		p.Load(addr, reply[:size])
		p.Put(a.Origin, inboxFlag(n.ID())-size, reply)
		p.Store(s.add(n.ID(), a.Origin, addr, reply[:size]))
		return nil
	}})
	return errors.Join(err, work.Expose(n, inboxesAddr, uint64(s.nodes)*spec.PageSize, cluster.Plain))
}

func (messaged) fit(_ uint64, size int) int { return min(size, spec.PageSize-work.Word) }

func (messaged) get(p *cluster.Proc, node int, addr uint64, data []byte) error {
	flag := inboxFlag(node)
	p.Send(node, 0, work.Bytes(addr, uint64(len(data))))
	p.Await(flag, func(come uint64) bool { return come != 0 })
	p.Store(flag, work.Bytes(0))
	return p.Node().Read(flag-uint64(len(data)), data) // free, as the buffer of a plain get is
}

func (messaged) settle(p *cluster.Proc) error {
	p.AwaitIdle(0)
	return nil
}
