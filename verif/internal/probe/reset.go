package probe

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aakit/aakit/internal/regmap"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var resetProbes = []Probe{
	{Name: "reset", Doc: "§ports: reset leaves no trace, whatever was in flight or stalled", run: resetAnywhere},
	{Name: "access-after-reset", Doc: "§ports: a register access may come while the unit is still clearing its RAMs", Logs: 1, run: accessAfterReset},
	{Name: "short-reset", Doc: "§ports: one cycle of reset is enough", harness: sim_wrap.Options{ResetCycles: 1}, run: resetAnywhere},
	{Name: "reset-each-cycle", Doc: "§ports: one cycle of reset is enough, in any cycle of a request or of a register write", Steady: true, harness: sim_wrap.Options{Latency: 1, ResetCycles: 1}, run: resetEachCycle},
	{Name: "power-on", Doc: "§ports: one cycle of reset is enough, whatever the registers held", Steady: true, harness: sim_wrap.Options{ResetCycles: 1}, starts: 48, run: powerOn},
	{Name: "power-on-counters", Doc: "the performance counters start at 0, and count nothing with translation off", Stock: true, Steady: true, harness: sim_wrap.Options{ResetCycles: 1}, starts: 48, run: func(r *timedRig) {
		powerOn(r)
		r.zero(spec.PerfBase, spec.RegPerfRecords)
	}},
}

func accessAfterReset(r *timedRig) {
	const value = 0x1234_5678
	for _, n := range []int{0, r.Params.Logs - 1} {
		data := spec.LogReg(n, spec.LogIrqData)
		r.Must(r.calm.Reset())
		r.Write32(data, value)
		r.untilQuiet()
		r.expect(r.Read32(data) == value, "a write to %s straight after reset is lost", r.name(data))
		r.Must(r.calm.Reset())
		r.expect(r.Read32(data) == 0, "%s reads its old value straight after reset", r.name(data))
	}
}

// resetEachCycle cuts an atomic short, from its walk to its record's notify word. Then it does the
// same to register writes, of which those to a log would set BAD_HEAD and BAD_SETUP.
func resetEachCycle(r *timedRig) {
	fresh, pool := r.registers(), uint64(host.PoolBase)
	r.cutShort(func() {
		pool += poolSize
		r.takeOver(r.calm, pool)
		r.start(host.Options{})
		rights := plain
		if r.Params.Logs > 0 {
			r.EnableLog(0, host.LogConfig{Notify: true})
			rights |= redirect
		}
		r.Add(r.Page(rights))
	}, func() {})
	for _, offset := range []uint32{spec.DoorbellReg(0, spec.DoorbellHead), spec.LogReg(0, spec.LogCtl), spec.RegIVA} {
		r.cutShort(func() { r.post(offset, 4, 1) }, func() { r.same("a register", r.registers(), fresh) })
	}
}

// cutShort times some work, and then resets the unit in each of its cycles, or in 256 of them if it has more.
func (r *timedRig) cutShort(start, check func()) {
	const cuts = 256
	start()
	r.wait(0)
	began := r.now
	r.untilQuiet()
	cycles := int(r.now - began)
	r.reset()
	for cycle := 0; cycle <= cycles; cycle += 1 + cycles/cuts {
		start()
		r.wait(cycle)
		r.reset()
		check()
	}
}

// reset resets the unit, whatever it is doing, and expects silence.
func (r *timedRig) reset() {
	r.Must(r.racing.Reset())
	r.wait(0)
	clear(r.transfers)
	r.silent()
}

func powerOn(r *timedRig) {
	r.silent()
	r.Put(operand, zeros(4))
	r.interrupt()
	add := r.Add(operand)
	r.untilQuiet()
	r.ends(add, spec.StatusSC)
	r.reaches(operand)
	r.expect(r.count("posted_done") == 2 && r.count("irq") == 1, "a put and an interrupt made %d pulses of posted_done, and %d interrupts", r.count("posted_done"), r.count("irq"))
	r.zero(spec.RegMalformed, spec.RegMemErrors)
}

// zero expects a run of counters to read 0.
func (r *timedRig) zero(first, last uint32) {
	for offset := first; offset <= last; offset += 4 {
		r.expect(r.Read32(offset) == 0, "%s is not 0", r.name(offset))
	}
}

// silent expects a unit that has just been reset to do nothing.
func (r *timedRig) silent() {
	const cycles = 50
	r.wait(cycles)
	r.untilQuiet()
	delete(r.transfers, "host_cpl") // a shell's link offers replies all the while
	r.expect(len(r.transfers) == 0, "after reset the unit used %v unasked", slices.Sorted(maps.Keys(r.transfers)))
}

// resetAnywhere cuts a burst of work short, later each time. After each reset the
// unit must look as it did after the first, and do the same work in the same way.
func resetAnywhere(r *timedRig) {
	const rounds, stride = 24, 7
	var first []string
	fresh, stalls := r.registers(), dut.StallChannels()
	for round := range rounds {
		r.takeOver(r.calm, host.PoolBase+uint64(round)*poolSize)
		work := r.prepareWork()
		work()
		r.untilQuiet()
		if outcome := r.outcome(); round == 0 {
			first = outcome
		} else {
			r.same("the outcome of some work", outcome, first)
		}

		if round%3 != 0 {
			r.hold(stalls[round%len(stalls)])
		}
		work()
		r.wait(round * stride)
		r.reset()
		r.same("a register", r.registers(), fresh)
	}
}

// prepareWork sets the unit up, and returns a function that starts a little of everything.
func (r *timedRig) prepareWork() func() {
	r.start(host.Options{Queue: true, FaultEvent: host.Message{Addr: spec.InterruptBase, Data: 1}})
	pages, status := r.plainPages(2), r.Unmapped().Addr
	if r.Params.Logs > 0 {
		r.EnableLog(0, host.LogConfig{Notify: true, Interrupt: host.Message{Addr: spec.InterruptBase, Data: 2}})
		pages = []rig.Place{r.Page(everything), pages[0], r.Page(host.FL)}
	}
	for _, at := range pages {
		r.Store(at.Addr, 0)
	}
	r.forget()
	return func() {
		r.enqueue(host.DomainContexts(mainDomain+1), host.Wait(status, 1))
		r.post(spec.DoorbellReg(0, spec.DoorbellArm), 4, 1)
		r.post(spec.DoorbellReg(0, spec.DoorbellHead), 4, 0)
		r.interrupt()
		r.Get(r.Unmapped(), 4) // faults
		for _, at := range pages[:2] {
			r.Put(at.Plus(spec.MinPayload), zeros(spec.MinPayload))
			r.Get(at, 2*spec.MinPayload)
			r.Add(at)
		}
		r.Get(pages[len(pages)-1], spec.FlushBytes)
		r.Get(pages[0], 0)
	}
}

// outcome lists what the unit has put out, in an order that timing does not change.
func (r *timedRig) outcome() (list []string) {
	for _, a := range r.answers {
		list = append(list, fmt.Sprintf("completion %x", a.Bytes()))
	}
	for _, i := range r.interrupts {
		list = append(list, fmt.Sprintf("interrupt %d", i.Data))
	}
	slices.Sort(list)
	return append(list, fmt.Sprintf("%d pulses of posted_done", r.count("posted_done")), fmt.Sprintf("TAIL %#x", r.Read32(spec.DoorbellReg(0, spec.DoorbellTail))))
}

// watched returns the registers of the unit and of log 0.
func (r *timedRig) watched() []regmap.Register {
	watch := regmap.NewWatch(r.Params)
	watch.Wrote(spec.LogReg(0, spec.LogCtl))
	return watch.Registers
}

// registers lists those, with their values.
func (r *timedRig) registers() (list []string) {
	for _, reg := range r.watched() {
		list = append(list, fmt.Sprintf("%s %#x", r.name(reg.Offset), r.Read(reg.Offset, reg.Size())))
	}
	return list
}

func (r *timedRig) same(what string, now, first []string) {
	i := 0
	for i < min(len(now), len(first))-1 && now[i] == first[i] {
		i++
	}
	r.expect(slices.Equal(now, first), "%s differs after a reset: %s, where it was %s", what, now[i], first[i])
}
