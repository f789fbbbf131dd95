package probe

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

var deviceProbes = []Probe{
	{Name: "ats-limit", Doc: "§device-tlbs: a tag times out after DEVICE_LIMIT to twice that, which sets ITE and names the first device, and never at 0", ATS: true, Steady: true, run: deviceLimit},
	{Name: "ats-limit-rewritten", Doc: "§device-tlbs: a write to DEVICE_LIMIT starts the time of an outstanding tag again", ATS: true, Steady: true, run: deviceLimitRewritten},
	{Name: "ats-time-out-alone", Doc: "a time-out, which comes within 1.5 times DEVICE_LIMIT, frees no younger tag", ATS: true, Stock: true, Steady: true, run: timeOutAlone},
	{Name: "ats-after-time-out", Doc: "§device-tlbs: a time-out abandons the wait, stops the queue and frees the tag, so a late answer sets ICE", ATS: true, run: afterTimeOut},
	{Name: "ats-wait-meets-time-out", Doc: "§device-tlbs: a wait descriptor that is fetched as a tag times out does not take that for an answer", ATS: true, Steady: true, run: waitMeetsTimeOut},
	{Name: "ats-stalled-messages", Doc: "§order: while tx_msg is stalled, requests and register accesses go on, and its messages then leave in order", ATS: true, Steady: true, run: stalledMessages},
	{Name: "ats-answer-behind-puts", Doc: "§device-tlbs: an invalidate completion counts only when memory has answered the puts before it", ATS: true, Steady: true, run: answerBehindPuts},
}

// startDevices is start with the queue and the fault event.
func (r *timedRig) startDevices() {
	r.start(host.Options{Queue: true, FaultEvent: host.Message{Addr: spec.InterruptBase, Data: 1}})
}

func forgetAll(device spec.SID) host.Descriptor { return host.DevicePages(device, pcie_tlp.Everything) }

func (r *timedRig) answerTags(itags uint32) {
	r.SendMessage(pcie_tlp.InvalidateDone{From: nic, ITags: itags, Count: 1})
}

// field reads a field of the header of a transfer.
func field(e sim_wrap.Event, f spec.Field) uint64 { return f.Get(e.Header[f.Word()]) }

// deviceErrors expects FSTS, and the devices that IQERCD names for a time-out and for a stray answer.
func (r *timedRig) deviceErrors(status uint64, late, stray spec.SID) {
	got, culprits := r.Read32(spec.RegFSTS), r.Read(spec.RegIQERCD, 8)
	want := spec.IqercdITESID.Put(uint64(late)) | spec.IqercdICESID.Put(uint64(stray))
	r.expect(got == status && culprits == want, "FSTS is %#x and IQERCD %#x, not %#x and %#x", got, culprits, status, want)
}

func deviceLimit(r *timedRig) {
	const transit, phases = 100, 4 // allowed for the way through the unit; and places in a limit at which a tag is taken
	r.startDevices()
	for _, units := range []uint64{1, 3} {
		limit := units * spec.DeviceLimitUnit
		for phase := range phases {
			r.Write32(spec.RegDeviceLimit, units)
			r.wait(phase * int(limit) / (2 * phases))
			r.forget()
			first := nic + spec.SID(phase)
			r.enqueue(forgetAll(first), forgetAll(first+1), forgetAll(first+2))
			r.untilQuiet()
			r.expect(r.count("tx_msg") == 3 && r.count("irq") == 0, "the unit is quiet after %d messages and %d interrupts, not 3 and 0", r.count("tx_msg"), r.count("irq"))
			r.wait(int(2*limit + transit))
			took := r.last("irq") - r.transfers["tx_msg"][0].Cycle
			r.expect(took >= limit && took <= 2*limit+transit, "a limit of %d cycles ran out after %d", limit, took)
			r.deviceErrors(spec.FstsITE.Mask(), first, 0)
			r.Write32(spec.RegFSTS, spec.FstsITE.Mask())
		}
	}
	r.Write32(spec.RegDeviceLimit, 0)
	r.enqueue(forgetAll(nic))
	r.wait(16 * spec.DeviceLimitUnit)
	r.deviceErrors(0, 0, 0)
}

func deviceLimitRewritten(r *timedRig) {
	const units, limit = 2, 2 * spec.DeviceLimitUnit
	r.startDevices()
	r.enqueue(forgetAll(nic))
	r.untilQuiet()
	for range 6 { // which outlast twice the limit
		r.Write32(spec.RegDeviceLimit, units)
		r.wait(limit * 3 / 4)
	}
	r.deviceErrors(0, 0, 0)
	r.wait(2 * limit)
	r.deviceErrors(spec.FstsITE.Mask(), nic, 0)
}

func timeOutAlone(r *timedRig) {
	const units, limit = 4, 4 * spec.DeviceLimitUnit
	r.startDevices()
	r.Write32(spec.RegDeviceLimit, units)
	r.enqueue(forgetAll(nic + 1))
	r.wait(limit * 3 / 4)
	r.enqueue(forgetAll(nic))
	r.wait(limit / 8)
	younger := field(r.transfers["tx_msg"][r.count("tx_msg")-1], spec.InvITag)
	r.until("ITE", func() bool { return r.count("irq") > 0 })
	r.answerTags(1 << younger)
	r.untilQuiet()
	r.deviceErrors(spec.FstsITE.Mask(), nic+1, 0)
}

func afterTimeOut(r *timedRig) {
	r.startDevices()
	abandoned, later := r.Unmapped().Addr, r.Unmapped().Addr
	for range spec.ITags {
		r.enqueue(forgetAll(nic))
	}
	r.enqueue(host.Wait(abandoned, 1), host.Wait(later, 1), forgetAll(nic))
	r.untilQuiet()
	r.answerTags(1<<spec.ITags - 2) // all but the first
	r.untilQuiet()
	head := r.Read32(spec.RegIQH)
	r.Write32(spec.RegDeviceLimit, 1)
	r.wait(3 * spec.DeviceLimitUnit)
	r.Write32(spec.RegDeviceLimit, 0)
	r.deviceErrors(spec.FstsITE.Mask(), nic, 0)
	r.expect(r.Read32(spec.RegIQH) == head && r.Load(later) == 0, "the queue runs while ITE is set")

	r.answerTags(1)
	r.untilQuiet()
	r.deviceErrors(spec.Mask(spec.FstsITE, spec.FstsICE), nic, nic)
	r.expect(r.count("irq") == 1, "ITE and then ICE raised %d events, not 1", r.count("irq"))

	r.forget()
	r.Write32(spec.RegFSTS, spec.FstsITE.Mask())
	r.untilQuiet()
	r.expect(r.Load(abandoned) == 0, "the wait that ITE abandoned has completed")
	r.expect(r.Load(later) == 1 && r.count("tx_msg") == 1, "the tag that timed out holds up a later wait or invalidation")
}

func waitMeetsTimeOut(r *timedRig) {
	const before, after = 80, 8 // cycles about the event, within which a wait descriptor is queued
	r.startDevices()
	ask := func() (start uint64) {
		r.Write32(spec.RegFSTS, spec.FstsITE.Mask())
		r.forget()
		r.Write32(spec.RegDeviceLimit, 1)
		r.enqueue(forgetAll(nic))
		r.wait(0)
		return r.now
	}
	timedOut := func() bool { return r.count("irq") > 0 }
	start := ask()
	r.until("ITE", timedOut)
	took := int(r.last("irq") - start)
	for delay := took - before; delay < took+after; delay++ {
		status := r.Unmapped().Addr
		ask()
		r.wait(delay)
		r.enqueue(host.Wait(status, 1))
		r.until("ITE", timedOut)
		r.untilQuiet()
		r.expect(r.Load(status) == 0, "a wait that was queued %d cycles before the time-out's event has completed", took-delay)
	}
}

func stalledMessages(r *timedRig) {
	r.startDevices()
	at := r.Page(plain)
	r.whileHeld("tx_msg", spec.ITags, func(i int) { r.enqueue(forgetAll(nic + spec.SID(i))) })
	r.hold("tx_msg")
	get := r.Get(at, 8)
	r.Write64(spec.RegIOTLB, allPages)
	r.Write32(spec.RegLinkCtl, r.Read32(spec.RegLinkCtl))
	r.until("the get's completion", func() bool { return r.answered(get) })
	r.expect(r.count("tx_msg") == 0, "a get or a register write waited for tx_msg")
	r.release()
	r.untilQuiet()
	r.expect(r.count("tx_msg") == spec.ITags, "%d descriptors sent %d messages", spec.ITags, r.count("tx_msg"))
	for i, e := range r.transfers["tx_msg"] {
		to := spec.SID(field(e, spec.MsgTarget))
		r.expect(to == nic+spec.SID(i), "message %d is for %v, not %v", i, to, nic+spec.SID(i))
	}
}

func answerBehindPuts(r *timedRig) {
	r.startDevices()
	at, status := r.Page(plain), r.Unmapped().Addr
	r.enqueue(forgetAll(nic), host.Wait(status, 1))
	r.whileHeld("b", 1, func(int) {
		r.Put(at, zeros(8))
		r.answerTags(1)
	})
	r.expect(r.count("aw") == 1, "there are %d writes before memory has answered the put, not that one alone", r.count("aw"))
	r.release()
	r.untilQuiet()
	r.expect(r.Load(status) == 1, "the wait has not completed")
}
