// Package unitcost measures on the RTL the cycles that the cluster charges for a unit.
package unitcost

import (
	"context"
	"errors"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
	"github.com/aakit/aakit/verif"
)

// Cost is a key of the costs' [unit] table, in cycles and without memory's latency.
type Cost struct {
	Key               string
	Measured, Charged float64
}

const (
	latency = 100 // of memory, in cycles
	device  = spec.SID(0x0100)
	stream  = 200 // requests
)

// watched is a unit whose ports are watched.
type watched struct {
	*rig.Rig
	events []sim_wrap.Event
}

// Measure sends 8-byte requests to an idle unit, and then streams of them. It
// returns what they took, beside what is charged.
func Measure(ctx context.Context, rtl *verif.RTL, charged cluster.UnitCosts) (_ []Cost, err error) {
	p := new(watched)
	unit, err := rtl.Start(ctx, rtl.Params(), sim_wrap.Options{Latency: latency, Trace: func(e sim_wrap.Event) { p.events = append(p.events, e) }})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unit.Close()) }()
	defer rig.Catch(&err)
	p.Rig = rig.New(unit)
	p.Enter(host.DomainConfig{Active: true}, device)
	p.EnableLog(0, host.LogConfig{Notify: true})
	plain, active := p.Page(host.R|host.W).IOVA, p.Page(host.WL|host.WLD).IOVA
	p.Must(p.Host.Enable(host.Options{Active: true}))
	word := make([]byte, 8)
	put, add := p.Device.Put(plain, word), p.Device.Atomic(pcie_tlp.FetchAdd, plain, word)

	var c cluster.UnitCosts
	cold := p.time("b", put, 1)
	reads := float64(p.count("ar"))
	warm := p.time("b", put, 1)
	c.PutCycles, c.WalkCycles = warm-latency, (cold-warm)/reads-latency
	c.GetCycles = p.time("tx_cpl", p.Device.Get(plain, len(word)), 1) - latency
	atomic := p.time("tx_cpl", add, 1)
	c.AtomicCycles, c.AtomicGapCycles = atomic-2*latency, (p.time("tx_cpl", add, stream+1)-atomic)/stream-2*latency

	redirected := p.Device.Put(active, word)
	p.time("b", redirected, 1)
	c.PublishCycles = p.time("b", redirected, 1) - warm - latency // the last write is the notify word's

	long := p.Device.Put(plain, make([]byte, spec.MinPayload))
	beats := float64(spec.MinPayload * 8 / rtl.Params().DataWidth)
	c.BeatCycles = (p.time("b", long, stream+1) - p.time("b", long, 1)) / stream / beats
	return []Cost{
		{"put_cycles", c.PutCycles, charged.PutCycles},
		{"get_cycles", c.GetCycles, charged.GetCycles},
		{"atomic_cycles", c.AtomicCycles, charged.AtomicCycles},
		{"atomic_gap_cycles", c.AtomicGapCycles, charged.AtomicGapCycles},
		{"publish_cycles", c.PublishCycles, charged.PublishCycles},
		{"walk_cycles", c.WalkCycles, charged.WalkCycles},
		{"beat_cycles", c.BeatCycles, charged.BeatCycles},
	}, nil
}

// time sends copies of a request back to back, and returns the cycles from the
// arrival of the first to the last transfer on a channel.
func (p *watched) time(channel string, request pcie_tlp.TLP, copies int) float64 {
	p.Settle()
	p.events = p.events[:0]
	for i := range copies {
		request.Tag = uint16(i)
		p.Send(request)
	}
	p.Settle()
	var first, last uint64
	for _, e := range p.events {
		if e.Channel == "rx_req" && first == 0 {
			first = e.Cycle
		} else if e.Channel == channel {
			last = e.Cycle
		}
	}
	if last == 0 {
		rig.Stop(errors.New("the RTL did not carry out a request: nothing moved on " + channel))
	}
	return float64(last - first)
}

// count is the transfers on a channel during the last call of time.
func (p *watched) count(channel string) (n int) {
	for _, e := range p.events {
		if e.Channel == channel {
			n++
		}
	}
	return n
}
