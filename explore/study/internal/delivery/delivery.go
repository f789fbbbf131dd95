// Package delivery has all other nodes send to node 0, which must learn of each
// transfer or message once all of it is there.
package delivery

import (
	"context"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
)

const (
	receiver  = 0
	lineBytes = 64

	// Addresses, each in huge pages of its own.
	creditsAddr  = 1 << 30 // at a sender: how much the receiver has finished with
	controlAddr  = 2 << 30 // at the receiver: flags and counters
	redirectAddr = 3 << 30
	dataAddr     = 4 << 30
)

// Variants is TransferVariants and MailboxVariants together.
var Variants = []string{"aa-poll", "aa-int", "ack-notify", "one-path", "flag", "aa-named", "rma-slot", "rma-rings"}

// Options describes a run.
type Options struct {
	Variant            string // one of TransferVariants, or of MailboxVariants
	Count              int    // that each sender streams
	MinBytes, MaxBytes int
}

// Result is what a run measured, once all that arrived has proved right.
type Result struct {
	// With one thing in flight: until the receiver knows, and until the sender goes on.
	Latency, SenderTime cluster.Time

	// With all senders streaming. All but the first are for each transfer or message.
	PerSecond    float64
	RemoteOps    float64
	ReceiverWork cluster.Time

	// At the receiver, over the whole run.
	Interrupts, Waits int
}

// load is the senders of a run. Each has some lanes, which are processes that send by turns.
type load struct {
	Options
	cluster        *cluster.Cluster
	costs          cluster.Costs
	seed           uint64
	senders, lanes int

	sent, received []uint64 // by lane
	lastReceived   cluster.Time
	streaming      int // lanes that have not finished
}

func newLoad(config cluster.Config, o Options, lanes int) load {
	senders := config.Nodes - 1
	return load{Options: o, costs: config.Costs, seed: config.Seed, senders: senders, lanes: lanes,
		sent: make([]uint64, senders*lanes), received: make([]uint64, senders*lanes)}
}

func (l *load) sender(lane int) int { return 1 + lane/l.lanes }

// contents is the reference: what a lane sends as its nth.
func (l *load) contents(lane int, nth uint64) []byte {
	seed := work.Hash(l.seed, uint64(lane), nth)
	size := l.MinBytes + int(seed%uint64(l.MaxBytes-l.MinBytes+1))
	return work.Bytes(work.Noise(size/work.Word+1, seed)...)[:size]
}

// arrived notes that the receiver has a lane's next.
func (l *load) arrived(lane int) {
	l.received[lane]++
	l.lastReceived = l.cluster.Now()
}

// sendFunc sends a lane's nth.
type sendFunc func(p *cluster.Proc, lane int, nth uint64) error

func (l *load) start(lane, count int, send sendFunc, finished func()) {
	l.cluster.Node(l.sender(lane)).Go(func(p *cluster.Proc) error {
		defer finished()
		for range count {
			l.sent[lane]++
			if err := send(p, lane, l.sent[lane]-1); err != nil {
				return err
			}
		}
		return nil
	})
}

// run simulates until the cluster is quiet, when the receiver must have everything.
func (l *load) run(ctx context.Context) error {
	if err := l.cluster.Run(ctx); err != nil {
		return err
	}
	for lane, sent := range l.sent {
		if l.received[lane] != sent {
			return work.Wrongf("node %d sent %d, and %d arrived", l.sender(lane), sent, l.received[lane])
		}
	}
	return nil
}

// oneAtATime measures a quiet cluster, with senders drawn at random.
func (l *load) oneAtATime(ctx context.Context, send sendFunc, r *Result) error {
	probes := min(4*l.Count, 256)
	for i := range probes {
		start := l.cluster.Now()
		l.start(int(work.Hash(l.seed, uint64(i))%uint64(len(l.sent))), 1, send, func() { r.SenderTime += l.cluster.Now() - start })
		if err := l.run(ctx); err != nil {
			return err
		}
		r.Latency += l.lastReceived - start
	}
	r.Latency /= cluster.Time(probes)
	r.SenderTime /= cluster.Time(probes)
	return nil
}

// stream measures all senders at once.
func (l *load) stream(ctx context.Context, send sendFunc, r *Result) error {
	c, total := l.cluster, l.senders*l.Count
	start, ops, busy := c.Now(), c.Stats().RemoteOps(), c.Node(receiver).Stats().Busy
	l.streaming = len(l.sent)
	for lane := range l.sent {
		l.start(lane, (l.Count+lane%l.lanes)/l.lanes, send, func() { l.streaming-- })
	}
	err := l.run(ctx)
	at := c.Node(receiver).Stats()
	r.PerSecond = float64(total) / (l.lastReceived - start).Seconds()
	r.RemoteOps = float64(c.Stats().RemoteOps()-ops) / float64(total)
	r.ReceiverWork = (at.Busy - busy) / cluster.Time(total)
	r.Interrupts, r.Waits = at.Interrupts, at.Waits
	return err
}

// bookkeeping is a handler's work for each record, which is to search a short list.
func (l *load) bookkeeping() cluster.Time { return cluster.Nanos(4 * l.costs.CPU.CompareNS) }

func (l *load) wake() cluster.Wake {
	if l.Variant == "aa-int" {
		return cluster.Interrupt
	}
	return cluster.Poll
}

func atLeast(least uint64) func(uint64) bool { return func(word uint64) bool { return word >= least } }
