// Package nicperf measures plain puts between two nodes.
package nicperf

import (
	"context"
	"errors"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
)

// Result is what puts of one size cost, once their data has proved right.
type Result struct {
	Latency              cluster.Time // half the round trip of a put answered by a put
	Gap                  cluster.Time // between the puts of a stream
	OriginCPU, TargetCPU cluster.Time // for each put of that stream
	Overlap              float64      // the share of a put's time that computing on both nodes hides
}

// pair is two nodes that put to address 0 of each other.
type pair struct {
	ctx     context.Context
	cluster *cluster.Cluster
	payload []uint64 // its last word numbers the put
	err     error
}

// Run measures puts of size bytes, a multiple of 8, with streams of count puts.
func Run(ctx context.Context, config cluster.Config, size, count int) (r Result, err error) {
	config.Nodes = 2
	config.Setup = func(n *cluster.Node) error { return work.Expose(n, 0, uint64(size), cluster.Plain) }
	c, err := cluster.New(config)
	if err != nil {
		return r, err
	}
	t := pair{ctx: ctx, cluster: c, payload: work.Noise(size/work.Word, config.Seed)}
	t.pingPong() // warms the units' caches
	r.Latency = t.pingPong()

	origin, target := c.Node(0).Stats().Busy, c.Node(1).Stats().Busy
	r.Gap = t.stream(count, 0) / cluster.Time(count)
	r.OriginCPU = (c.Node(0).Stats().Busy - origin) / cluster.Time(count)
	r.TargetCPU = (c.Node(1).Stats().Busy - target) / cluster.Time(count)

	alone := t.stream(1, 0)
	r.Overlap = max(0, 2-float64(t.stream(1, alone))/float64(alone))
	return r, errors.Join(t.err, c.Close())
}

// run times a program on both nodes, and checks that node 1 has the latest payload.
func (t *pair) run(program func(p *cluster.Proc, data []byte)) (elapsed cluster.Time) {
	if t.err != nil {
		return 0
	}
	t.payload[len(t.payload)-1]++
	data := work.Bytes(t.payload...)
	elapsed, t.err = t.cluster.RunAll(t.ctx, func(p *cluster.Proc) error {
		program(p, data)
		return nil
	})
	if t.err == nil {
		t.err = work.Compare(t.cluster.Node(1), 0, data)
	}
	return elapsed
}

func (t *pair) pingPong() cluster.Time {
	return t.run(func(p *cluster.Proc, data []byte) {
		last := len(t.payload) - 1
		first := p.Node().ID() == 0
		if first {
			p.Put(1, 0, data)
		}
		p.Await(uint64(last*work.Word), func(number uint64) bool { return number == t.payload[last] })
		if !first {
			p.Put(0, 0, data)
		}
	}) / 2
}

// stream has node 0 put and then wait for its puts. In between, both compute.
func (t *pair) stream(count int, compute cluster.Time) cluster.Time {
	return t.run(func(p *cluster.Proc, data []byte) {
		for i := 0; i < count && p.Node().ID() == 0; i++ {
			p.Put(1, 0, data)
		}
		p.Compute(compute)
		p.Drain()
	})
}
