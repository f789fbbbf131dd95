package probe

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

var eventProbes = []Probe{
	{Name: "events-while-stalled", Doc: "§5: an event that is raised while irq is stalled is sent later, once", Steady: true, run: eventsWhileStalled},
	{Name: "event-in-flight", Doc: "§3, §5: nothing recalls an event's message, and a read of its status or control waits until it has left", Steady: true, run: eventInFlight},
	{Name: "status-word-first", Doc: "§3, §5: IWC, its event and a read of ICS or IECTL wait until memory has answered the status word", Steady: true, run: statusWordFirst},
	{Name: "mask-meets-event", Doc: "§5: an event that meets its mask is left pending, or sent before the mask reads back", run: maskMeetsEvent},
}

// event is one of the unit's own two. Its message's data is the offset of its data register.
type event struct {
	name                        string
	status, control, data, addr uint32
	// raise starts what raises it, and returns a test of whether that is over which reads none of its registers.
	raise func() (raised func() bool)
	clear func() // its cause, without reading
}

// startEvents is start with both events set up and masked.
func (r *rig) startEvents() []event {
	r.start(host.Options{Queue: true})
	events := []event{
		{"fault", spec.RegFSTS, spec.RegFECTL, spec.RegFEDATA, spec.RegFEADDR, r.raiseFault, r.clearFaults},
		{"invalidation", spec.RegICS, spec.RegIECTL, spec.RegIEDATA, spec.RegIEADDR, r.raiseInvalidation, func() { r.write(spec.RegICS, 4, spec.IcsIWC.Mask()) }},
	}
	for _, e := range events {
		r.write(e.data, 4, uint64(e.data))
		r.write(e.addr, 4, spec.InterruptBase)
	}
	r.forget()
	return events
}

func (r *rig) raiseFault() func() bool {
	r.put(r.unmapped(), 4)
	return func() bool {
		return slices.ContainsFunc(r.faultRecords(), func(offset uint32) bool { return spec.FrcdF.IsSet(r.read(offset, 8)) })
	}
}

// faultRecords lists the offsets of their high halves.
func (r *rig) faultRecords() (offsets []uint32) {
	for n := range r.p.FaultRecords {
		offsets = append(offsets, spec.FaultReg(n, spec.FrcdHi))
	}
	return offsets
}

func (r *rig) clearFaults() {
	for _, offset := range r.faultRecords() {
		r.write(offset, 8, spec.FrcdF.Mask())
	}
}

func (r *rig) raiseInvalidation() func() bool {
	status := r.frame()
	r.enqueue(signal, host.Wait(status, 1))
	return func() bool { return r.load(status) == 1 }
}

func (r *rig) mask(e event)   { r.write(e.control, 4, spec.EventIM.Mask()) }
func (r *rig) unmask(e event) { r.write(e.control, 4, 0) }

// sent returns the cycles in which messages with some data have left.
func (r *rig) sent(data uint32) (cycles []uint64) {
	for _, i := range r.interrupts {
		if i.Data == data {
			cycles = append(cycles, i.Cycle)
		}
	}
	return cycles
}

// lastAnswer is the cycle in which the latest register read's answer was first offered.
func (r *rig) lastAnswer() uint64 { return r.transfers["reg_r"][r.count("reg_r")-1].Offered }

func eventsWhileStalled(r *rig) {
	const devices = 4
	events := r.startEvents()
	raiseBoth := func() {
		for _, e := range events {
			r.unmask(e)
			e.raise()
		}
	}
	interrupts := func() {
		for range devices {
			r.interrupt()
		}
	}
	for _, steps := range [][]func(){{interrupts, raiseBoth}, {raiseBoth, interrupts}} {
		r.forget()
		for _, step := range steps {
			r.hold("irq")
			step()
			r.wait(backUp)
		}
		r.release()
		r.settle()
		r.expect(len(r.sent(0)) == devices, "%d interrupts of devices were sent %d times", devices, len(r.sent(0)))
		for _, e := range events {
			r.expect(len(r.sent(e.data)) == 1, "the %s event was sent %d times", e.name, len(r.sent(e.data)))
			e.clear()
		}
	}
}

func eventInFlight(r *rig) {
	events := r.startEvents()
	for i, e := range events {
		// Each puts the event's message in flight, and leaves irq stalled.
		raised := func() {
			r.unmask(e)
			r.hold("irq")
			r.until("the event", e.raise())
		}
		unmaskedBehind := func(interrupts int) func() {
			return func() {
				e.raise()
				r.whileHeld("irq", interrupts, func(int) { r.interrupt() })
				r.unmask(e)
			}
		}
		for _, launch := range []func(){raised, unmaskedBehind(0), unmaskedBehind(4)} {
			for _, recall := range []func(){func() {}, func() { r.mask(e) }, e.clear} {
				for _, offset := range []uint32{e.status, e.control} {
					r.forget()
					launch()
					r.hold("irq")
					recall()
					r.readsPass(e.data, e.addr, events[1-i].status, events[1-i].control)
					r.readWaits(e, offset, 1)
					r.mask(e)
					e.clear()
				}
			}
		}
		r.forget()
		for range 2 { // so that it is raised again while its message is in flight
			raised()
			e.clear()
		}
		raised()
		r.readWaits(e, e.control, 3)
		r.mask(e)
		e.clear()
	}
}

// readsPass expects registers to answer while irq is stalled.
func (r *rig) readsPass(offsets ...uint32) {
	for _, offset := range offsets {
		r.hold("irq")
		r.read(offset, 4)
		r.expect(r.count("irq") == 0, "a read of %s waited for irq", r.name(offset))
	}
}

// readWaits expects a read to be answered only after the messages of an event, which was raised so many times, have left.
func (r *rig) readWaits(e event, offset uint32, raised int) {
	const stallCycles = 200
	r.stall(stallCycles, []string{"irq"})
	value := r.read(offset, 4)
	answered := r.lastAnswer()
	r.settle()
	sent := r.sent(e.data)
	r.expect(len(sent) >= 1 && len(sent) <= raised, "the %s event was in flight, and was sent %d times", e.name, len(sent))
	r.expect(slices.Max(sent) <= answered, "a read of %s was answered at cycle %d, and the message in flight left at cycle %d", r.name(offset), answered, slices.Max(sent))
	r.expect(offset != e.control || !spec.EventIP.IsSet(value), "%s has IP set after the message has left", r.name(offset))
}

func statusWordFirst(r *rig) {
	const stallCycles = 200
	e := r.startEvents()[1]
	r.unmask(e)
	for _, offset := range []uint32{e.status, e.control, e.data} {
		wait := host.Wait(r.frame(), 1)
		wait[0] |= spec.WaitDescIF.Mask()
		r.forget()
		r.hold("b")
		r.enqueue(wait)
		r.until("the status word's write", func() bool { return r.count("aw") > 0 })
		r.stall(stallCycles, []string{"b"})
		r.read(offset, 4)
		answered := r.lastAnswer()
		r.settle()
		r.expect(offset == e.data || answered >= r.last("b"), "a read of %s was answered before the status word's write", r.name(offset))
		r.expect(r.last("irq") >= r.last("b"), "the event was sent before memory had answered the status word's write")
		e.clear()
	}
}

func maskMeetsEvent(r *rig) {
	const gaps, stallCycles = 48, 150
	for _, e := range r.startEvents() {
		for gap := range gaps {
			r.unmask(e)
			r.forget()
			r.stall(stallCycles, []string{"irq"})
			e.raise()
			r.wait(gap)
			r.mask(e)
			r.read(e.control, 4)
			answered := r.lastAnswer()
			r.settle()
			sent, pending := r.sent(e.data), spec.EventIP.IsSet(r.read(e.control, 4))
			r.expect(pending && len(sent) == 0 || !pending && len(sent) == 1, "masked after %d cycles, the %s event was sent %d times, and IP is %t", gap, e.name, len(sent), pending)
			r.expect(pending || sent[0] <= answered, "the %s event was sent after its mask had been read back", e.name)
			e.clear()
		}
	}
}
