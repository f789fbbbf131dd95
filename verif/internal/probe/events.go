package probe

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var eventProbes = []Probe{
	{Name: "events-while-stalled", Doc: "§faults: an event that is raised while irq is stalled is sent later, once", Steady: true, run: eventsWhileStalled},
	{Name: "event-in-flight", Doc: "§order, §faults: nothing recalls an event's message, and a read of its status or control waits until it has left", Steady: true, run: eventInFlight},
	{Name: "status-word-first", Doc: "§order, §invalidation: IWC, its event and a read of ICS or IECTL wait until memory has answered the status word", Steady: true, run: statusWordFirst},
	{Name: "mask-meets-event", Doc: "§faults: an event that meets its mask is left pending, or sent before the mask reads back", run: maskMeetsEvent},
}

// event is one of the unit's own two, with the ways to raise and clear it.
type event struct {
	name string
	rig.Event
	// raise starts what raises it, and returns a test of whether that is over which reads none of its registers.
	raise func() (raised func() bool)
	clear func() // its cause, without reading
}

// startEvents is start with both events set up and masked.
func (r *timedRig) startEvents() []event {
	r.start(host.Options{Queue: true})
	r.AimEvents()
	r.forget()
	return []event{
		{"fault", rig.FaultEvent, r.raiseFault, r.clearFaults},
		{"invalidation", rig.InvalidationEvent, r.raiseInvalidation, func() { r.Write32(spec.RegICS, spec.IcsIWC.Mask()) }},
	}
}

func (r *timedRig) raiseFault() func() bool {
	r.Put(r.Unmapped(), zeros(4))
	return func() bool {
		return slices.ContainsFunc(r.faultRecords(), func(offset uint32) bool { return spec.FrcdF.IsSet(r.Read(offset, 8)) })
	}
}

// faultRecords lists the offsets of their high halves.
func (r *timedRig) faultRecords() (offsets []uint32) {
	for n := range r.Params.FaultRecords {
		offsets = append(offsets, spec.FaultReg(n, spec.FrcdHi))
	}
	return offsets
}

func (r *timedRig) clearFaults() {
	for _, offset := range r.faultRecords() {
		r.Write64(offset, spec.FrcdF.Mask())
	}
}

func (r *timedRig) raiseInvalidation() func() bool {
	status := r.Unmapped().Addr
	r.enqueue(rig.Signal, host.Wait(status, 1))
	return func() bool { return r.Load(status) == 1 }
}

func (r *timedRig) mask(e event)   { r.Write32(e.Control, spec.EventIM.Mask()) }
func (r *timedRig) unmask(e event) { r.Write32(e.Control, 0) }

// sent returns the cycles in which messages with some data have left.
func (r *timedRig) sent(data uint32) (cycles []uint64) {
	for _, i := range r.interrupts {
		if i.Data == data {
			cycles = append(cycles, i.Cycle)
		}
	}
	return cycles
}

// lastAnswer is the cycle in which the latest register read's answer was first offered.
func (r *timedRig) lastAnswer() uint64 { return r.transfers["reg_r"][r.count("reg_r")-1].Offered }

func eventsWhileStalled(r *timedRig) {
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
		r.untilQuiet()
		r.expect(len(r.sent(0)) == devices, "%d interrupts of devices were sent %d times", devices, len(r.sent(0)))
		for _, e := range events {
			r.expect(len(r.sent(e.Data)) == 1, "the %s event was sent %d times", e.name, len(r.sent(e.Data)))
			e.clear()
		}
	}
}

func eventInFlight(r *timedRig) {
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
				for _, offset := range []uint32{e.Status, e.Control} {
					r.forget()
					launch()
					r.hold("irq")
					recall()
					r.readsPass(e.Data, e.Addr, events[1-i].Status, events[1-i].Control)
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
		r.readWaits(e, e.Control, 3)
		r.mask(e)
		e.clear()
	}
}

// readsPass expects registers to answer while irq is stalled.
func (r *timedRig) readsPass(offsets ...uint32) {
	for _, offset := range offsets {
		r.hold("irq")
		r.Read32(offset)
		r.expect(r.count("irq") == 0, "a read of %s waited for irq", r.name(offset))
	}
}

// readWaits expects a read to be answered only after the messages of an event, which was raised so many times, have left.
func (r *timedRig) readWaits(e event, offset uint32, raised int) {
	const stallCycles = 200
	r.stall(stallCycles, []string{"irq"})
	value := r.Read32(offset)
	answered := r.lastAnswer()
	r.untilQuiet()
	sent := r.sent(e.Data)
	r.expect(len(sent) >= 1 && len(sent) <= raised, "the %s event was in flight, and was sent %d times", e.name, len(sent))
	r.expect(slices.Max(sent) <= answered, "a read of %s was answered at cycle %d, and the message in flight left at cycle %d", r.name(offset), answered, slices.Max(sent))
	r.expect(offset != e.Control || !spec.EventIP.IsSet(value), "%s has IP set after the message has left", r.name(offset))
}

func statusWordFirst(r *timedRig) {
	const stallCycles = 200
	e := r.startEvents()[1]
	r.unmask(e)
	for _, offset := range []uint32{e.Status, e.Control, e.Data} {
		wait := host.Wait(r.Unmapped().Addr, 1)
		wait[0] |= spec.WaitDescIF.Mask()
		r.forget()
		r.hold("b")
		r.enqueue(wait)
		r.until("the status word's write", func() bool { return r.count("aw") > 0 })
		r.stall(stallCycles, []string{"b"})
		r.Read32(offset)
		answered := r.lastAnswer()
		r.untilQuiet()
		r.expect(offset == e.Data || answered >= r.last("b"), "a read of %s was answered before the status word's write", r.name(offset))
		r.expect(r.last("irq") >= r.last("b"), "the event was sent before memory had answered the status word's write")
		e.clear()
	}
}

func maskMeetsEvent(r *timedRig) {
	const gaps, stallCycles = 48, 150
	for _, e := range r.startEvents() {
		for gap := range gaps {
			r.unmask(e)
			r.forget()
			r.stall(stallCycles, []string{"irq"})
			e.raise()
			r.wait(gap)
			r.mask(e)
			r.Read32(e.Control)
			answered := r.lastAnswer()
			r.untilQuiet()
			sent, pending := r.sent(e.Data), spec.EventIP.IsSet(r.Read32(e.Control))
			r.expect(pending && len(sent) == 0 || !pending && len(sent) == 1, "masked after %d cycles, the %s event was sent %d times, and IP is %t", gap, e.name, len(sent), pending)
			r.expect(pending || sent[0] <= answered, "the %s event was sent after its mask had been read back", e.name)
			e.clear()
		}
	}
}
