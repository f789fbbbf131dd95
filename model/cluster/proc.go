package cluster

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/aakit/aakit/model/cluster/internal/des"
	"github.com/aakit/aakit/model/dut"
)

// Proc is a process or a handler on a node. Its methods take simulated time,
// and only its own code may call them. A mistake in a call that returns no
// error, such as a node that does not exist, ends the run with one.
type Proc struct {
	// Domain is the protection domain that the process's packets carry.
	Domain int

	node     *Node
	costs    *Costs
	task     *des.Task
	core     *des.Core
	sent     *sendQueue
	calling  call
	preempts bool   // it runs in an interrupt
	daemon   bool   // Run does not wait for it
	waitsFor string // names the last wait, for a report of deadlock
	word     [8]byte
}

// Go starts a process at the current time. The processes of a node share its
// application core, and give way to each other at every call that takes time.
func (n *Node) Go(program func(*Proc) error) { n.start(&Proc{}, program) }

// Daemon is Go for a server: a run ends although it still waits.
func (n *Node) Daemon(program func(*Proc) error) { n.start(&Proc{daemon: true}, program) }

// errResting is how a program says that it has not ended, but waits for a restart.
var errResting = errors.New("the process rests")

// start fills in what p lacks, and runs it.
func (n *Node) start(p *Proc, program func(*Proc) error) {
	if n.fail(n.boot()) {
		return
	}
	p.node, p.costs = n, n.cluster.costs
	if p.core == nil {
		p.core = &n.core
	}
	if p.sent == nil {
		p.sent = new(sendQueue)
	}
	n.procs = append(n.procs, p)
	p.task = n.cluster.sim.Start(func(t *des.Task) {
		err := program(p)
		if after, ok := err.(des.Again); ok {
			t.WakeAt(p.Now() + Time(after))
		} else if err != errResting {
			n.fail(err)
			n.procs = slices.DeleteFunc(n.procs, func(other *Proc) bool { return other == p })
		}
	})
}

// Parallel runs threads numbered from 0 on p's core, and returns when all have
// ended. It keeps several gets or atomics in flight, as a program would with
// state machines, so switching between the threads is free. A thread's error
// ends the run.
func (p *Proc) Parallel(threads int, body func(p *Proc, thread int) error) {
	var ended des.Signal
	running := threads
	for i := range threads {
		thread := *p
		p.node.start(&thread, func(t *Proc) error {
			err := body(t, i)
			running--
			ended.Broadcast()
			return err
		})
	}
	for running > 0 {
		p.wait(&ended, "its threads")
	}
}

// Node is where the process runs.
func (p *Proc) Node() *Node { return p.node }

// Now is the simulated time.
func (p *Proc) Now() Time { return p.node.cluster.Now() }

// Compute keeps the core busy.
func (p *Proc) Compute(d Time) { p.work(max(d, 0)) }

// Sleep lets time pass, and leaves the core to others.
func (p *Proc) Sleep(d Time) { p.task.SleepUntil(p.Now() + d) }

// Load reads the node's memory: one miss, and then a stream.
func (p *Proc) Load(addr uint64, data []byte) {
	p.work(Nanos(p.costs.Memory.LatencyNS) + p.costs.stream(len(data)))
	p.must(p.node.Read(addr, data))
}

// Store writes the node's memory. The core does not wait for a miss.
func (p *Proc) Store(addr uint64, data []byte) {
	p.work(p.costs.stream(len(data)))
	p.must(p.node.Write(addr, data))
}

// Await polls an aligned, little-endian 64-bit word of the node's memory until
// done accepts it, and returns it.
func (p *Proc) Await(addr uint64, done func(uint64) bool) uint64 {
	p.must(p.node.reach(addr, uint64(len(p.word))))
	return p.await(addr, done, "a word of memory")
}

func (p *Proc) await(addr uint64, done func(uint64) bool, what string) uint64 {
	for {
		p.must(p.node.unit.ReadMem(addr, p.word[:]))
		if value := binary.LittleEndian.Uint64(p.word[:]); done(value) {
			p.work(Nanos(p.costs.Memory.CacheNS))
			return value
		}
		p.node.watchers, p.waitsFor = append(p.node.watchers, watcher{addr, p.task}), what
		p.task.Park()
	}
}

// watcher is a process that polls a word. It sleeps until the word is written,
// which is the same to it and costs no events.
type watcher struct {
	addr uint64
	task *des.Task
}

func (n *Node) wakeWatchers(w dut.Write, at Time) {
	n.watchers = slices.DeleteFunc(n.watchers, func(watch watcher) bool {
		written := watch.addr < w.Addr+uint64(w.Size) && w.Addr < watch.addr+8
		if written {
			watch.task.WakeAt(at)
		}
		return written
	})
}

func (p *Proc) work(d Time) {
	p.node.stats.Busy += d
	if p.preempts {
		p.task.SleepUntil(p.core.Steal(p.Now(), d))
	} else {
		p.core.Work(p.task, d)
	}
}

func (p *Proc) wait(s *des.Signal, what string) {
	p.waitsFor = what
	s.Wait(p.task)
}

// must ends the run, and never returns, if err is not nil.
func (p *Proc) must(err error) {
	if p.node.fail(err) {
		p.task.Park()
	}
}
