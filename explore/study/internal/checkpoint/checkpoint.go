// Package checkpoint saves memory that other nodes write by puts, which the
// owner's own page tables never see, and counts the accesses to its pages.
package checkpoint

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/spec"
)

// Schemes names the ways to find what a checkpoint must hold.
var Schemes = []string{"full", "rma-bitmap", "aa-pages", "aa-redo"}

// Pages is the size of the region that each node saves, from address 0 on.
const Pages = 256

const (
	regionBytes = Pages * spec.PageSize
	putBytes    = 64
	epochs      = 3

	// Each node saves to a journal on the next: a word that counts the bytes
	// committed, and then the entries.
	committedAddr = 1 << 36
	entriesAddr   = committedAddr + work.Word
)

// Options describes a run.
type Options struct {
	Scheme   string // one of Schemes
	Puts     int    // by each node between two checkpoints
	HotPages int    // how many pages of each region they fall on
}

// Result is what a run measured, once the restored memory has proved right.
// All but Restore are for one epoch, and leave out the first, full checkpoint.
type Result struct {
	Traffic, Checkpoint cluster.Time
	Bytes               int // that one node saves
	Restore             cluster.Time
}

type session struct {
	Options
	cluster  *cluster.Cluster
	seed     uint64
	trackers []tracker
	saved    []uint64 // bytes of each node's journal
}

// Run alternates puts and checkpoints. It then kills the last node, restores
// it, and compares all memory with a sequential reference.
func Run(ctx context.Context, config cluster.Config, o Options) (result Result, err error) {
	s, err := start(config, o)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, s.cluster.Close()) }()
	if result, err = s.run(ctx); err != nil {
		return result, err
	}
	victim := s.cluster.Node(config.Nodes - 1)
	if err := victim.Kill(); err != nil {
		return result, err
	}
	result.Restore, err = s.restore(ctx, victim)
	return result, err
}

func start(config cluster.Config, o Options) (s *session, err error) {
	s = &session{Options: o, seed: config.Seed, trackers: make([]tracker, config.Nodes), saved: make([]uint64, config.Nodes)}
	// An epoch saves at most every page, or every put of the cluster, with headers.
	journalBytes := (epochs + 1) * 2 * uint64(regionBytes+config.Nodes*o.Puts*putBytes)
	config.Setup = func(n *cluster.Node) error {
		s.trackers[n.ID()] = trackers[o.Scheme](config.Nodes)
		return errors.Join(work.Expose(n, committedAddr, journalBytes, cluster.Plain), s.trackers[n.ID()].setUp(n))
	}
	s.cluster, err = cluster.New(config)
	return s, err
}

func (s *session) run(ctx context.Context) (result Result, err error) {
	if _, err := s.cluster.RunAll(ctx, func(p *cluster.Proc) error {
		p.Store(0, s.firstContents(p.Node().ID()))
		return s.save(p, everything{})
	}); err != nil {
		return result, err
	}
	first := work.Sum(s.saved)
	for epoch := range epochs {
		traffic, err := s.cluster.RunAll(ctx, func(p *cluster.Proc) error { return s.traffic(p, epoch) })
		if err != nil {
			return result, err
		}
		checkpoint, err := s.cluster.RunAll(ctx, func(p *cluster.Proc) error { return s.save(p, s.trackers[p.Node().ID()]) })
		if err != nil {
			return result, err
		}
		result.Traffic += traffic / epochs
		result.Checkpoint += checkpoint / epochs
	}
	result.Bytes = int(work.Sum(s.saved)-first) / epochs / len(s.saved)
	return result, s.check()
}

func (s *session) firstContents(node int) []byte {
	return work.Bytes(work.Noise(regionBytes/work.Word, s.seed, uint64(node))...)
}

// eachPut gives the puts of a node in an epoch. Within an epoch the data
// depends only on the place, so the order in which puts arrive does not matter.
func (s *session) eachPut(origin, epoch int, put func(target int, addr uint64, data []byte)) {
	const stride = 37 // scatters the hot pages, as it shares no factor with Pages
	rng, nodes := rand.New(rand.NewPCG(s.seed, uint64(origin*epochs+epoch))), s.cluster.Nodes()
	for range s.Puts {
		target := (origin + 1 + rng.IntN(nodes-1)) % nodes
		page := (rng.IntN(s.HotPages)*stride + epoch) % Pages
		addr := uint64(page*spec.PageSize + rng.IntN(spec.PageSize/putBytes)*putBytes)
		put(target, addr, work.Bytes(work.Noise(putBytes/work.Word, s.seed, uint64(epoch), uint64(target), addr)...))
	}
}

// traffic ends when the node knows all that was put to it.
func (s *session) traffic(p *cluster.Proc, epoch int) error {
	t := s.trackers[p.Node().ID()]
	s.eachPut(p.Node().ID(), epoch, func(target int, addr uint64, data []byte) {
		p.Put(target, addr, data)
		t.sent(target, addr)
	})
	return t.synchronize(p)
}

func (s *session) buddy(n *cluster.Node) int { return (n.ID() + 1) % s.cluster.Nodes() }

// save appends to the node's journal, and commits once that has all arrived.
func (s *session) save(p *cluster.Proc, t tracker) error {
	buddy, saved := s.buddy(p.Node()), &s.saved[p.Node().ID()]
	err := t.changes(p, func(data []byte) {
		p.Put(buddy, entriesAddr+*saved, data)
		*saved += uint64(len(data))
	})
	p.Drain()
	p.Put(buddy, committedAddr, work.Bytes(*saved))
	p.Barrier()
	return err
}

func (s *session) restore(ctx context.Context, victim *cluster.Node) (cluster.Time, error) {
	start := s.cluster.Now()
	victim.Go(func(p *cluster.Proc) error {
		committed := make([]byte, work.Word)
		if err := p.Get(s.buddy(victim), committedAddr, committed); err != nil {
			return err
		}
		journal := make([]byte, work.At(committed, 0))
		if err := p.Get(s.buddy(victim), entriesAddr, journal); err != nil {
			return err
		}
		for len(journal) > 0 {
			end := work.EntryHeaderBytes + work.At(journal, 1)
			p.Store(work.At(journal, 0), journal[work.EntryHeaderBytes:end])
			journal = journal[end:]
		}
		return nil
	})
	if err := s.cluster.Run(ctx); err != nil {
		return 0, err
	}
	return s.cluster.Now() - start, s.check()
}

func (s *session) check() error {
	want := make([][]byte, s.cluster.Nodes())
	for id := range want {
		want[id] = s.firstContents(id)
	}
	for epoch := range epochs {
		for origin := range want {
			s.eachPut(origin, epoch, func(target int, addr uint64, data []byte) { copy(want[target][addr:], data) })
		}
	}
	for id := range want {
		if err := work.Compare(s.cluster.Node(id), 0, want[id]); err != nil {
			return err
		}
	}
	return nil
}
