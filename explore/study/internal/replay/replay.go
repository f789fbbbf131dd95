// Package replay makes programs that communicate by gets survive the loss of a
// node. What each get returned is kept in a journal at its target. A node that
// has lost its memory runs its program again, and the journals answer its gets,
// although the memory that they read has changed since.
package replay

import (
	"context"
	"errors"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
)

// Unlogged is the scheme without journals, and so without recovery.
const Unlogged = "none"

// Schemes names the ways to keep the journals.
var Schemes = []string{Unlogged, "aa", "rma", "am"}

// Program is deterministic code for each node. Its gets go to other nodes, and
// those to any one of them follow each other.
type Program interface {
	// sizes bounds the memory from address 0 that other nodes read, and the
	// journal of one node's gets to one other.
	sizes() (exposed, journal uint64)
	run(p *cluster.Proc, remote remote) error
	// check compares every node's memory with a sequential reference.
	check(c *cluster.Cluster) error
}

// remote is a program's view of the other nodes, live or replayed.
type remote interface {
	get(p *cluster.Proc, node int, addr uint64, data []byte) error
	barrier(p *cluster.Proc)
}

// Result is what a run measured, once its outcome has proved right.
type Result struct {
	Time     cluster.Time
	Barriers []cluster.Time // when the last node left each of the program's
	Stats    cluster.Stats
	Recovery cluster.Time // 0 without journals
}

// Run runs a program under one of Schemes and checks it. If the scheme keeps
// journals, it then kills the last node, recovers it and checks again.
func Run(ctx context.Context, config cluster.Config, scheme string, program Program) (result Result, err error) {
	s, err := start(config, scheme, program)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, s.cluster.Close()) }()
	if result, err = s.run(ctx); err != nil || scheme == Unlogged {
		return result, err
	}
	victim := s.cluster.Node(config.Nodes - 1)
	if err := victim.Kill(); err != nil {
		return result, err
	}
	result.Recovery, err = s.recover(ctx, victim)
	return result, err
}

// session is a program on a cluster.
type session struct {
	cluster *cluster.Cluster
	program Program
	scheme  scheme
	journals
}

func start(config cluster.Config, name string, program Program) (s *session, err error) {
	exposed, journal := program.sizes()
	s = &session{program: program, journals: journals{nodes: config.Nodes, capacity: journal, written: make([]uint64, config.Nodes*config.Nodes)}}
	s.scheme = map[string]scheme{
		Unlogged: unlogged{},
		"aa":     activeLog{journals: s.journals},
		"rma":    putBack{journals: s.journals},
		"am":     messaged{journals: s.journals},
	}[name]
	config.NameOrigins = name == "aa"
	config.Setup = func(n *cluster.Node) error {
		return errors.Join(work.Expose(n, journalsAddr, s.totalBytes(), cluster.Plain), s.scheme.setUp(n, exposed))
	}
	s.cluster, err = cluster.New(config)
	return s, err
}

func (s *session) run(ctx context.Context) (result Result, err error) {
	result.Time, err = s.cluster.RunAll(ctx, func(p *cluster.Proc) error {
		if err := s.program.run(p, &live{scheme: s.scheme, left: &result.Barriers}); err != nil {
			return err
		}
		return s.scheme.settle(p)
	})
	if err != nil {
		return result, err
	}
	result.Stats = s.cluster.Stats()
	return result, s.program.check(s.cluster)
}

func (s *session) recover(ctx context.Context, victim *cluster.Node) (cluster.Time, error) {
	start := s.cluster.Now()
	victim.Go(func(p *cluster.Proc) error {
		return s.program.run(p, &replayed{s.scheme, s.journals, make([]uint64, s.cluster.Nodes())})
	})
	if err := s.cluster.Run(ctx); err != nil {
		return 0, err
	}
	return s.cluster.Now() - start, s.program.check(s.cluster)
}

// inPieces cuts a get as a scheme needs, and has each piece fetched in turn.
func inPieces(s scheme, addr uint64, data []byte, fetch func(addr uint64, piece []byte) error) (err error) {
	for err == nil && len(data) > 0 {
		size := s.fit(addr, len(data))
		err = fetch(addr, data[:size])
		addr, data = addr+uint64(size), data[size:]
	}
	return err
}

// live is the other nodes themselves.
type live struct {
	scheme   scheme
	barriers int
	left     *[]cluster.Time
}

func (l *live) get(p *cluster.Proc, node int, addr uint64, data []byte) error {
	return inPieces(l.scheme, addr, data, func(addr uint64, piece []byte) error { return l.scheme.get(p, node, addr, piece) })
}

func (l *live) barrier(p *cluster.Proc) {
	p.Barrier()
	if l.barriers == len(*l.left) {
		*l.left = append(*l.left, 0)
	}
	(*l.left)[l.barriers] = p.Now()
	l.barriers++
}

// replayed is their journals.
type replayed struct {
	scheme   scheme
	journals journals
	read     []uint64 // bytes of each node's journal
}

func (r *replayed) get(p *cluster.Proc, node int, addr uint64, data []byte) error {
	return inPieces(r.scheme, addr, data, func(addr uint64, piece []byte) error {
		entry := make([]byte, work.EntryHeaderBytes+len(piece))
		if err := p.Get(node, r.journals.of(p.Node().ID())+r.read[node], entry); err != nil {
			return err
		}
		if work.At(entry, 0) != addr || work.At(entry, 1) != uint64(len(piece)) {
			return work.Wrongf("the journal on node %d lacks the get of %d bytes at %#x", node, len(piece), addr)
		}
		r.read[node] += uint64(len(entry))
		copy(piece, entry[work.EntryHeaderBytes:])
		return nil
	})
}

// barrier has nobody to wait for: the others passed it long ago.
func (r *replayed) barrier(*cluster.Proc) {}
