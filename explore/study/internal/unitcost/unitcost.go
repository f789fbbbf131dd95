// Package unitcost measures on the RTL the cycles that the cluster charges for a unit.
package unitcost

import (
	"context"
	"errors"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/verif"
)

// Cycles is the keys of the costs' [unit] table, without memory's latency.
type Cycles struct {
	Put, Get, Atomic, AtomicGap, Publish, Walk, Beat float64
}

const (
	latency = 100 // of memory, in cycles
	device  = spec.SID(0x0100)
	plain   = 0x1000
	active  = 0x2000
	stream  = 200 // requests
)

// probe is a unit whose ports are watched.
type probe struct {
	unit   dut.Unit
	events []sim_wrap.Event
	err    error
}

// Measure sends 8-byte requests to an idle unit, and then streams of them.
func Measure(ctx context.Context, rtl *verif.RTL) (c Cycles, err error) {
	p := new(probe)
	p.unit, err = rtl.Start(ctx, rtl.Params(), sim_wrap.Options{Latency: latency, Trace: func(e sim_wrap.Event) { p.events = append(p.events, e) }})
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, p.err, p.unit.Close()) }()
	if err := setUp(host.New(p.unit)); err != nil {
		return c, err
	}
	word := make([]byte, 8)
	put, add := pcie_tlp.NewPut(device, plain, word), pcie_tlp.NewAtomic(pcie_tlp.FetchAdd, device, 0, plain, word)

	cold := p.time("b", put, 1)
	reads := float64(p.count("ar"))
	warm := p.time("b", put, 1)
	c.Put, c.Walk = warm-latency, (cold-warm)/reads-latency
	c.Get = p.time("tx_cpl", pcie_tlp.NewGet(device, 0, plain, len(word)), 1) - latency
	atomic := p.time("tx_cpl", add, 1)
	c.Atomic, c.AtomicGap = atomic-2*latency, (p.time("tx_cpl", add, stream+1)-atomic)/stream-2*latency

	redirected := pcie_tlp.NewPut(device, active, word)
	p.time("b", redirected, 1)
	c.Publish = p.time("b", redirected, 1) - warm - latency // the last write is the notify word's

	long := pcie_tlp.NewPut(device, plain, make([]byte, spec.MinPayload))
	beats := float64(spec.MinPayload * 8 / rtl.Params().DataWidth)
	c.Beat = (p.time("b", long, stream+1) - p.time("b", long, 1)) / stream / beats
	return c, nil
}

func setUp(h *host.Host) error {
	domain, err := h.NewDomain(host.DomainConfig{Active: true})
	if err != nil {
		return err
	}
	_, err = h.EnableLog(0, host.LogConfig{Notify: true})
	return errors.Join(err,
		domain.Map(host.Mapping{IOVA: plain, Addr: plain, Rights: host.R | host.W}),
		domain.Map(host.Mapping{IOVA: active, Rights: host.WL | host.WLD}),
		domain.Attach(device), h.Enable(host.Options{Active: true}))
}

// time sends copies of a request back to back, and returns the cycles from the
// arrival of the first to the last transfer on a channel.
func (p *probe) time(channel string, request pcie_tlp.TLP, copies int) float64 {
	p.settle()
	p.events = p.events[:0]
	for i := 0; i < copies && p.err == nil; i++ {
		request.Tag = uint16(i)
		p.err = p.unit.Send(request.Bytes())
	}
	p.settle()
	var first, last uint64
	for _, e := range p.events {
		if e.Channel == "rx_req" && first == 0 {
			first = e.Cycle
		} else if e.Channel == channel {
			last = e.Cycle
		}
	}
	if last == 0 && p.err == nil {
		p.err = errors.New("the RTL did not carry out a request: nothing moved on " + channel)
	}
	return float64(last - first)
}

func (p *probe) settle() {
	if p.err == nil {
		_, p.err = p.unit.Settle()
	}
}

// count is the transfers on a channel during the last call of time.
func (p *probe) count(channel string) (n int) {
	for _, e := range p.events {
		if e.Channel == channel {
			n++
		}
	}
	return n
}
