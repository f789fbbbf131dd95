// Package traffic is the workload of the study of connections: patterns of
// messages, in which every node folds what it receives into what it sends next.
package traffic

import (
	"context"
	"errors"
	"slices"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/connect"
)

// Options says what to run.
type Options struct {
	connect.Config
	Pattern Pattern
	Steps   int
}

// Result is what a run cost.
type Result struct {
	StartUp, Run    cluster.Time
	Total           connect.Stats // of all nodes
	MostConnections int           // of any one
}

// Run starts the connections, runs the pattern, and checks every node's last value.
func Run(ctx context.Context, config cluster.Config, o Options) (r Result, err error) {
	c, err := cluster.New(config)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	o.Seed = config.Seed
	net, err := connect.Start(ctx, c, o.Config)
	if err != nil {
		return r, err
	}
	rounds, values := o.Pattern.rounds(config.Nodes, o.Steps), work.Noise(config.Nodes, config.Seed)
	want := reference(rounds, values)
	r.StartUp = net.StartUp()
	r.Run, err = c.RunAll(ctx, func(p *cluster.Proc) error {
		for _, round := range rounds {
			if err := round.run(p, net, &values[p.Node().ID()]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	for node, value := range values {
		if value != want[node] {
			return r, work.Wrongf("node %d ends with %#x, and the reference with %#x", node, value, want[node])
		}
		r.add(net.Stats(node))
	}
	return r, nil
}

// run is one node's part in a round.
func (r *round) run(p *cluster.Proc, net *connect.Network, value *uint64) error {
	self := p.Node().ID()
	if r.sends(self) {
		for _, shift := range r.shifts {
			if err := net.Send(p, r.shifted(self, shift), work.Bytes(message(*value, shift))); err != nil {
				return err
			}
		}
	}
	for _, shift := range r.shifts {
		if from := r.shifted(self, -shift); r.sends(from) {
			m, err := net.Receive(p, from)
			if err != nil {
				return err
			}
			*value = work.Hash(*value, work.At(m.Data, 0))
		}
	}
	return nil
}

// message differs for each receiver, so that one which goes astray is noticed.
func message(value uint64, shift int) uint64 { return value + uint64(shift) }

// reference returns the values after the rounds, without a cluster.
func reference(rounds []*round, first []uint64) []uint64 {
	values, sent := slices.Clone(first), make([]uint64, len(first))
	for _, r := range rounds {
		copy(sent, values)
		for _, shift := range r.shifts {
			for from := r.first; from < r.end; from++ {
				to := r.shifted(from, shift)
				values[to] = work.Hash(values[to], message(sent[from], shift))
			}
		}
	}
	return values
}

func (r *Result) add(s connect.Stats) {
	r.MostConnections = max(r.MostConnections, s.Connections)
	t := &r.Total
	t.Connections += s.Connections
	t.ContextKB += s.ContextKB
	t.BuffersKB += s.BuffersKB
	t.DatagramKB += s.DatagramKB
	t.ByDatagram += s.ByDatagram
	t.ByConnection += s.ByConnection
	t.Resent += s.Resent
	t.Crossed += s.Crossed
}
