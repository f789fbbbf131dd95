package probe

import (
	"cmp"
	"slices"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

var remappingProbes = []Probe{
	{Name: "irq-invalidation-waits", Doc: "§interrupts: a descriptor of type 4 completes only when the interrupts in flight have left, while registers go on", Remaps: true, Steady: true, run: entryInvalidationWaits},
	{Name: "irq-invalidation-abandoned", Doc: "§interrupts: turning the queue off abandons a descriptor of type 4 that waits for irq", Remaps: true, Steady: true, run: entryInvalidationAbandoned},
	{Name: "irq-switch-waits", Doc: "§interrupts: GSTS shows a change of IRE only when the interrupts in flight have left", Remaps: true, Steady: true, run: switchWaits},
	{Name: "irq-entry-in-flight", Doc: "§interrupts: a descriptor of type 4 covers an entry that has been read and not yet cached", Remaps: true, harness: slowMemory, run: entryInFlight},
	{Name: "irq-log-passes-wait", Doc: "§interrupts: a log's interrupt is remapped while a request waits, and a device's is not", Logs: 1, Remaps: true, run: logPassesWait},
	{Name: "irq-log-meets-device", Doc: "§interrupts: a log's interrupt and a device's each take their own entry, however they meet", Logs: 1, Remaps: true, run: logMeetsDevice},
	{Name: "irq-entry-errors", Doc: "§interrupts: either error, on any beat of an entry, blocks an interrupt and leaves nothing cached", Remaps: true, harness: sim_wrap.Options{OneBadBeat: true}, run: entryErrors},
	{Name: "irq-entries-cached", Doc: "eight interrupt entries in a row stay cached, until SIRTP, or a descriptor of type 4 that covers them", Remaps: true, Stock: true, run: entriesCached},
}

// heldUp is long enough for an interrupt to be remapped and offered, or for a descriptor to run.
const heldUp = 400

// startRemapping is start with an interrupt table, and returns an entry that the device may use.
func (r *timedRig) startRemapping() *host.Interrupt {
	r.EnableRemapping(host.Remapping{Entries: 256})
	r.start(host.Options{})
	return r.NewInterrupt(routeTo(0x40))
}

func routeTo(vector uint8) host.Route {
	return host.Route{From: host.OnlyDevice(nic), Vector: vector, Destination: 3}
}

// delivered expects the interrupts since the last forget to be these.
func (r *timedRig) delivered(want ...host.Message) {
	same := slices.EqualFunc(r.interrupts, want, func(got dut.Interrupt, m host.Message) bool { return got.Addr == m.Addr && got.Data == m.Data })
	r.expect(same, "the interrupts are %#x, not %#x", r.interrupts, want)
}

// raisers returns each way to have an entry's interrupt sent: by the device and, if there is one, by a log.
func (r *timedRig) raisers(i *host.Interrupt) []func() {
	raisers := []func(){func() { r.Raise(i.Request()) }}
	if r.Params.Logs > 0 {
		l := r.EnableLog(0, host.LogConfig{Interrupt: i.Request()})
		r.Put(r.Page(redirect), zeros(4))
		raisers = append(raisers, func() { r.Write32(l.Doorbell(spec.DoorbellArm), spec.ArmArmed.Mask()) })
	}
	return raisers
}

// waitsForIRQ stalls irq behind an interrupt, and expects what the host then starts to be done only once that has left.
func (r *timedRig) waitsForIRQ(raise, start func(), what string, done func() bool) {
	r.whileHeld("irq", 1, func(int) { raise() })
	r.hold("irq")
	start()
	r.wait(heldUp)
	r.readsPass(spec.RegGSTS, spec.RegIQH)
	r.expect(!done(), "%s is complete while an interrupt waits on irq", what)
	r.release()
	r.until(what, done)
	r.untilQuiet()
}

func entryInvalidationWaits(r *timedRig) {
	i := r.startRemapping()
	for _, raise := range r.raisers(i) {
		for _, d := range []host.Descriptor{host.AllInterrupts(), host.Interrupts(i.Index(), 0), host.Interrupts(i.Index()+1, 0)} {
			status := r.Unmapped().Addr
			r.waitsForIRQ(raise, func() { r.enqueue(d, host.Wait(status, 1)) }, "a descriptor of type 4", func() bool { return r.Load(status) == 1 })
			r.delivered(i.Route().Delivered())
		}
	}
}

func entryInvalidationAbandoned(r *timedRig) {
	i, status := r.startRemapping(), r.Unmapped().Addr
	r.whileHeld("irq", 1, func(int) { r.Raise(i.Request()) })
	r.hold("irq")
	r.enqueue(host.AllInterrupts(), host.Wait(status, 1))
	r.wait(heldUp)
	r.Write32(spec.RegGCMD, spec.Mask(spec.GcmdTE, spec.GcmdIRE))
	r.until("QIES clearing", func() bool {
		r.hold("irq")
		return !spec.GstsQIES.IsSet(r.Read32(spec.RegGSTS))
	})
	r.expect(r.count("irq") == 0, "turning the queue off waited for irq")
	r.release()
	r.untilQuiet()
	r.delivered(i.Route().Delivered())
	r.expect(r.Read32(spec.RegIQH) == 0 && r.Load(status) == 0, "the queue ran on after it was turned off")
}

func switchWaits(r *timedRig) {
	i := r.startRemapping()
	raisers := r.raisers(i)
	turn := func(on bool, raise func()) {
		command := spec.Mask(spec.GcmdTE, spec.GcmdQIE) | spec.GcmdIRE.If(on)
		r.waitsForIRQ(raise, func() { r.Write32(spec.RegGCMD, command) }, "the change of IRE", func() bool { return spec.GstsIRES.IsSet(r.Read32(spec.RegGSTS)) == on })
	}
	for _, raise := range raisers {
		turn(false, raise)
		r.delivered(i.Route().Delivered())
		turn(true, raisers[0])
		r.delivered(i.Request())
	}
}

func entryInFlight(r *timedRig) {
	const gaps = 24
	i := r.startRemapping()
	for n, raise := range slices.Repeat(r.raisers(i), gaps) {
		r.enqueue(host.AllInterrupts())
		r.forget()
		route, status := routeTo(uint8(n)), r.Unmapped().Addr
		lo, hi := route.Entry(false)
		raise()
		r.untilRead(i.EntryAddr())
		r.wait(n)
		r.Store(i.EntryAddr(), lo, hi)
		r.enqueue(host.Interrupts(i.Index(), 0), host.Wait(status, 1))
		r.until("the status word", func() bool { return r.Load(status) == 1 })
		r.forget()
		r.Raise(i.Request())
		r.untilQuiet()
		r.delivered(route.Delivered())
	}
}

func logPassesWait(r *timedRig) {
	ofDevice := r.startRemapping()
	ofLog := r.NewInterrupt(host.Route{Vector: 0x41})
	l, mailbox := r.EnableLog(0, host.LogConfig{Interrupt: ofLog.Request()}), r.Page(redirect)
	r.fill(mailbox)
	r.Put(mailbox, zeros(4))
	for range 2 * r.Params.QueueDepth { // so that every queue on the way is full
		r.Raise(ofDevice.Request())
	}
	r.wait(backUp)
	r.Write32(l.Doorbell(spec.DoorbellArm), spec.ArmArmed.Mask())
	r.until("the log's interrupt", func() bool { return len(r.interrupts) > 0 })
	r.delivered(ofLog.Route().Delivered())
	r.expect(r.count("posted_done") == 0, "a put passed a full log")

	r.forget()
	r.Write32(l.Doorbell(spec.DoorbellHead), r.Read32(l.Doorbell(spec.DoorbellTail)))
	r.untilQuiet()
	r.delivered(slices.Repeat([]host.Message{ofDevice.Route().Delivered()}, 2*r.Params.QueueDepth)...)
}

func logMeetsDevice(r *timedRig) {
	const gaps = 24
	first, second := r.startRemapping(), r.NewInterrupt(routeTo(0x42))
	ofLog := r.NewInterrupt(host.Route{Vector: 0x41})
	armLog := r.raisers(ofLog)[1]
	page := r.Page(plain)
	for gap := range gaps {
		for _, channel := range []string{"irq", "b", "r"} { // each keeps the second interrupt at another stage
			r.Invalidate(host.Interrupts(second.Index(), 0))
			r.forget()
			r.stall(heldUp/4, []string{channel})
			r.Put(page, zeros(4))
			r.Raise(first.Request())
			r.Raise(second.Request())
			r.wait(gap * gap / 4)
			armLog()
			r.untilQuiet()
			slices.SortFunc(r.interrupts, func(a, b dut.Interrupt) int { return cmp.Compare(a.Data, b.Data) })
			r.delivered(first.Route().Delivered(), ofLog.Route().Delivered(), second.Route().Delivered())
		}
	}
}

func entryErrors(r *timedRig) {
	const rounds = 6 // in which each beat gets its turn
	i := r.startRemapping()
	for _, e := range slices.Repeat([]memoryError{slverr, decerr}, rounds) {
		r.Invalidate(host.AllInterrupts())
		r.forget()
		r.failReadsWith(e, i.EntryAddr())
		r.Raise(i.Request())
		r.faulted(spec.FaultInterruptAccess)
		r.untilQuiet()
		r.Heal()
		r.Raise(i.Request())
		r.untilQuiet()
		r.delivered(i.Route().Delivered())
	}
}

func entriesCached(r *timedRig) {
	const entries = 8
	all := []*host.Interrupt{r.startRemapping()}
	for len(all) < entries {
		all = append(all, r.NewInterrupt(routeTo(uint8(len(all)))))
	}
	takesReads := func(least, most int, after string) {
		r.forget()
		for _, i := range all {
			r.Raise(i.Request())
		}
		r.untilQuiet()
		r.expect(r.count("ar") >= least && r.count("ar") <= most, "after %s, %d interrupts read %d entries", after, entries, r.count("ar"))
	}
	takesReads(entries, entries, "reset")
	takesReads(0, 0, "their first use")
	r.Invalidate(host.AllContexts(), host.AllPages())
	takesReads(0, 0, "invalidations of other caches")
	r.Invalidate(host.Interrupts(4, 1))
	takesReads(2, entries, "an invalidation of two")
	r.command(spec.GcmdSIRTP.Mask(), 0)
	takesReads(entries, entries, "SIRTP")
}
