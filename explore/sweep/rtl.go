package sweep

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/verif"
)

const (
	// The link is fed, and the handler run, in steps of so many cycles.
	linkStep, handlerStep = linkSlack, 32
	// maxCycles bounds a sample, which a slow handler or a light load could stretch for hours.
	maxCycles = 20_000_000
	frameSpan = 1 << 37 // host memory that pages are spread over
	tags      = 1 << 10
)

// A rig is a unit with real tables for a sample's pages.
type rig struct {
	dut.Unit // the driver reaches the unit through this, so changing it changes how the driver waits
	point    *point
	driver   *host.Host
	log      *host.Log
	spaces   map[uint16]*host.Domain
	domains  domains
	sent     int
}

func newRig(unit dut.Unit, p *point, sample []event) (r *rig, err error) {
	r = &rig{Unit: unit, point: p, spaces: map[uint16]*host.Domain{}, domains: domains{}}
	r.driver = host.New(r)
	mapped := map[event]bool{}
	for _, e := range sample {
		if page := (event{addr: e.addr &^ (p.pageSize - 1), domain: e.domain}); e.isAccess() && !mapped[page] {
			mapped[page] = true
			if err := r.mapPage(page); err != nil {
				return nil, err
			}
		}
		if _, known := r.domains[e.device]; e.isAccess() && !known {
			if err := r.attach(e); err != nil {
				return nil, err
			}
		}
	}
	if p.logs() {
		if r.log, err = r.driver.EnableLog(0, host.LogConfig{Size: uint64(p.ring), Drop: p.drop, Notify: true}); err != nil {
			return nil, err
		}
	}
	// As in the estimate, a wait lasts until the handler ends it.
	return r, cmp.Or(r.driver.SetWaitLimit(0), r.driver.Enable(host.Options{Active: p.logs()}))
}

func (r *rig) mapPage(page event) (err error) {
	if r.spaces[page.domain] == nil {
		if r.spaces[page.domain], err = r.driver.NewDomain(host.DomainConfig{ID: page.domain, Active: r.point.logs()}); err != nil {
			return err
		}
	}
	return r.spaces[page.domain].Map(host.Mapping{
		IOVA: page.addr, Addr: firstFrame + page.addr%frameSpan, PageSize: r.point.pageSize, Rights: r.point.rights,
	})
}

func (r *rig) attach(e event) error {
	r.domains[e.device] = e.domain
	return r.spaces[e.domain].Attach(e.device)
}

// needsHost reports whether software must act before an event is over.
func (r *rig) needsHost(e event) bool { return !e.isAccess() || r.domains[e.device] != e.domain }

func (r *rig) perform(e event) error {
	if !e.isAccess() {
		return r.driver.Invalidate(e.descriptor())
	}
	if r.needsHost(e) {
		if err := r.attach(e); err != nil {
			return err
		}
	}
	if r.sent++; e.kind == get {
		return r.Send(pcie_tlp.NewGet(e.device, uint16(r.sent%tags), e.addr, int(e.size)).Bytes())
	}
	return r.Send(pcie_tlp.NewPut(e.device, e.addr, make([]byte, e.size)).Bytes())
}

// A measurement is what the RTL did with a sample.
type measurement struct {
	cycles                     float64
	hits, misses, reads, drops uint64
}

// A run offers a sample to the RTL at the link's pace, while the point's handler empties the log.
type run struct {
	*rig
	unit    *sim_wrap.Unit
	link    link
	handler handler
	seen    host.Ring // reads ahead of the log, to tell the handler of records
	step    float64

	wire        []float64 // the link's busy time before each request
	taken       int
	logged      int    // requests sent that leave a record
	first, last uint64 // the cycles of the first request and of the latest answer
	now         float64
}

func measure(ctx context.Context, rtl *verif.RTL, p *point, sample []event) (m measurement, err error) {
	r := &run{link: newLink(p), handler: newHandler(p, p.ring), step: linkStep}
	unit, err := rtl.Start(ctx, p.params, sim_wrap.Options{Latency: p.memoryCycles(), Bursts: p.memoryBursts, Trace: r.observe})
	if err != nil {
		return m, err
	}
	defer func() { err = cmp.Or(err, unit.Close()) }()
	r.unit = unit.(*sim_wrap.Unit)
	if r.rig, err = newRig(unit, p, sample); err != nil {
		return m, err
	}
	if r.log != nil {
		r.step, r.seen = handlerStep, host.Ring{Memory: r.rig, Base: r.log.Config().Base, Size: uint32(p.ring)}
	}
	for _, e := range sample {
		if err := r.offer(e); err != nil {
			return m, err
		}
	}
	if err := r.drain(); err != nil {
		return m, err
	}
	return r.result()
}

func (r *run) observe(e sim_wrap.Event) {
	switch {
	case e.Channel == "rx_req" && e.First:
		if r.taken++; r.taken == 1 {
			r.first = e.Cycle
		}
	case e.Channel == "b" || e.Channel == "tx_cpl":
		r.last = e.Cycle
	}
}

func (r *run) offer(e event) error {
	if r.needsHost(e) {
		if err := r.drain(); err != nil {
			return err
		}
	}
	if e.isAccess() {
		r.wire = append(r.wire, r.link.busy())
		if r.link.offer(e); r.point.records(e) {
			r.logged++
		}
		// The link holds two steps' worth, so that it never runs dry and cannot make up for a long stall.
		for r.link.due > r.now+r.step || r.wire[r.sent]-r.wire[r.taken] > 2*r.step {
			if err := r.advance(); err != nil {
				return err
			}
		}
	}
	return r.perform(e)
}

// advance runs the clock for a step, and then the handler.
func (r *run) advance() error {
	if r.now > maxCycles {
		return fmt.Errorf("the RTL has not finished the sample after %d cycles, twice the most that was estimated", maxCycles)
	}
	r.Unit = r.unit.Racing()
	if err := r.unit.Advance(uint64(r.step)); err != nil {
		return err
	}
	out, err := r.Settle()
	if err != nil {
		return err
	}
	if r.now += r.step; r.taken > 0 {
		r.now = float64(out.Cycle - r.first)
	}
	if r.log == nil {
		return nil
	}
	return r.handle()
}

func (r *run) handle() error {
	tail, err := r.log.Tail()
	for err == nil && r.seen.Head != tail {
		var record *host.Record
		if record, err = r.seen.Next(tail); err == nil {
			r.handler.publish(r.now-r.step/2, record.Size()) // it came at some time in the step
		}
	}
	finished := r.handler.release(r.now)
	for i := 0; i < finished && err == nil; i++ {
		_, err = r.log.Next(tail)
	}
	if err != nil || finished == 0 {
		return err
	}
	return r.log.Release()
}

// drain lets every request sent have its turn, and leaves the driver waiting for quiet.
func (r *run) drain() error {
	for r.log != nil {
		r.Unit = r.unit.Racing()
		recorded, err := r.ReadReg(spec.RegPerfRecords, 4)
		if err != nil {
			return err
		}
		if r.taken == r.sent && (r.point.drop || int(recorded) >= r.logged) {
			break
		}
		if err := r.advance(); err != nil {
			return err
		}
	}
	r.Unit = r.unit
	_, err := r.Settle()
	return err
}

func (r *run) result() (m measurement, err error) {
	m.cycles = float64(r.last - r.first)
	for offset, count := range map[uint32]*uint64{spec.RegPerfIotlbHits: &m.hits, spec.RegPerfIotlbMisses: &m.misses, spec.RegPerfWalkReads: &m.reads} {
		if *count, err = r.ReadReg(offset, 4); err != nil {
			return m, err
		}
	}
	if r.log != nil {
		status, err := r.log.Status()
		m.drops = uint64(status.Dropped)
		return m, err
	}
	return m, nil
}
