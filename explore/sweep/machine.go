package sweep

import (
	"fmt"
	"slices"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
	"github.com/aakit/aakit/vtd"
)

// firstFrame is where pages lie in host memory, below the driver's own structures.
const firstFrame = 0x10_0000_0000

// A machine estimates one point: the model says what each request finds in the
// caches, and a pipeline says when that would happen.
type machine struct {
	shaper
	unit    *model.Unit
	driver  *host.Host
	context [2]uint64 // the entry of every device, less its domain
	domains domains
	last    event // the latest request, whose device is known to be attached
	counted vtd.Counters

	timing *pipeline
	// unbounded is the same with a ring that has no end. It is nil without a
	// log, and once it has outgrown the largest ring.
	unbounded *pipeline
}

func newMachine(p *point) (m *machine, err error) {
	m = &machine{shaper: shaper{point: p}, domains: domains{}, timing: newPipeline(p, p.ring)}
	if p.logs() {
		m.unbounded = newPipeline(p, 2*largestRing)
	}
	defer rig.Catch(&err)
	m.unit = rig.Value(model.New(p.params, model.WithReplacement(p.replacement)))
	r := rig.New(m.unit)
	m.driver = r.Host
	m.mapEverything(r)
	return m, m.driver.Enable(host.Options{})
}

// mapEverything maps every address with one table at each level, whose entries
// are all alike. The caches go by domain and address alone, so they behave as
// with real tables, while memory does not grow with the trace.
func (m *machine) mapEverything(r *rig.Rig) {
	r.Domain = r.NewDomain(host.DomainConfig{})
	r.Must(r.Domain.Map(host.Mapping{Addr: firstFrame, PageSize: m.pageSize, Rights: plain}))
	m.context[0], m.context[1] = r.Domain.ContextEntry()
	for level := r.Levels(); spec.PageSize<<(spec.LevelBits*level) > m.pageSize; level-- {
		first := r.Entry(rig.Place{}, level)
		r.Store(first, slices.Repeat([]uint64{r.Load(first)}, 1<<spec.LevelBits)...)
	}
}

// attach puts a request's device in its domain, if it is not there.
func (m *machine) attach(e event) error {
	domain, known := m.domains[e.device]
	if m.last = e; known && domain == e.domain {
		return nil
	}
	m.domains[e.device] = e.domain
	addr, err := m.driver.ContextEntryAddr(e.device)
	if err != nil {
		return err
	}
	if err := m.driver.WriteWords(addr, m.context[0], m.context[1]|spec.CtxDID.Put(uint64(e.domain))); err != nil || !known {
		return err
	}
	return m.driver.Invalidate(host.DeviceContext(domain, e.device, 0))
}

func (m *machine) perform(e event) error {
	if !e.isAccess() {
		if m.timing.invalidate(e); m.unbounded != nil {
			m.unbounded.invalidate(e)
		}
		return m.driver.Invalidate(e.descriptor())
	}
	if m.last.kind == either || e.device != m.last.device || e.domain != m.last.domain {
		if err := m.attach(e); err != nil {
			return err
		}
	}
	var t vtd.Translation
	// Every page allows everything, so the kind of access makes no difference here.
	if m.unit.Translate(vtd.Request{Addr: e.addr, Requester: e.device, Access: vtd.Put}, &t); t.Fault != spec.FaultNone {
		return fmt.Errorf("the access at %#x faults: %v", e.addr, t.Fault)
	}
	now := m.unit.Counters()
	reads := lookup{paging: int(now.WalkReads - m.counted.WalkReads)}
	if now.ContextMisses != m.counted.ContextMisses {
		reads = lookup{context: contextReads, paging: reads.paging - contextReads}
	}
	m.counted = now
	if m.timing.request(e, reads); m.unbounded != nil {
		if m.unbounded.request(e, reads); m.unbounded.log.peak > largestRing {
			m.unbounded = nil
		}
	}
	return nil
}

// ringNeeded returns the smallest ring that never fills, or 0 if the handler
// falls ever further behind or the largest is too small.
func (m *machine) ringNeeded() int {
	if m.unbounded == nil || m.unbounded.log.busy() > m.unbounded.retired {
		return 0
	}
	ring := smallestRing
	for ring < m.unbounded.log.peak {
		ring *= 2
	}
	return ring
}
