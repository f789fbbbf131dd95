package probe

import (
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

var flushProbes = []Probe{
	{Name: "flush-held-back", Doc: "§flush: busy and timed out are held back until memory has answered all earlier records", Logs: 1, Steady: true, run: flushHeldBack},
	{Name: "flush-behind-records", Doc: "§flush: timed out is held back by the last earlier record, although the others are answered", Logs: 1, Steady: true, run: flushBehindRecords},
	{Name: "flush-meets-event", Doc: "§flush: a flush is released by a failed record or put, HEAD or disabling, in whichever cycle they meet", Logs: 1, Steady: true, run: flushMeetsEvent},
}

func (r *timedRig) flushStatus(flush pcie_tlp.TLP) spec.FlushStatus {
	return spec.FlushStatus(spec.FlushReplyStatus.Get(r.returned(flush)))
}

func flushHeldBack(r *timedRig) {
	const limit, stallCycles = 200, 5 * 200
	r.start(host.Options{})
	r.EnableLog(0, host.LogConfig{})
	mailbox, flushPage := r.Page(redirect), r.Page(host.FL)
	// Each round has a record that memory is slow to answer, with some flushes before it and one after.
	for _, c := range []struct {
		limit  uint64
		before int
		status spec.FlushStatus
	}{
		{limit, 0, spec.FlushTimedOut},
		{limit, min(1, r.Params.FlushSlots-1), spec.FlushTimedOut},
		{0, r.Params.FlushSlots, spec.FlushBusy},
	} {
		r.Write32(spec.RegWaitLimit, c.limit)
		r.forget()
		r.stall(stallCycles, []string{"b"})
		for range c.before {
			r.Get(flushPage, spec.FlushBytes)
		}
		r.Put(mailbox, zeros(4))
		flush := r.Get(flushPage, spec.FlushBytes)
		r.untilQuiet()
		r.expect(r.flushStatus(flush) == c.status, "the flush is %v, not %v", r.flushStatus(flush), c.status)
		r.expect(r.answers[flush.Transaction()].cycle > r.last("b"), "a flush was %v before memory had answered an earlier record", c.status)
	}
}

// flushBehindRecords has memory answer records of several sizes, and then stall before the last.
func flushBehindRecords(r *timedRig) {
	const limit, stallCycles, answered = 200, 5 * 200, 4
	r.start(host.Options{})
	r.EnableLog(0, host.LogConfig{})
	mailbox, flushPage := r.Page(redirect), r.Page(host.FL)
	r.Write32(spec.RegWaitLimit, limit)
	r.forget()
	r.hold("b")
	for n := range answered + 1 {
		r.Put(mailbox, zeros(n*spec.RecordHeaderBytes))
	}
	flush := r.Get(flushPage, spec.FlushBytes)
	r.wait(limit)
	r.release()
	r.wait(answered) // the answers come one a cycle
	r.stall(stallCycles, []string{"b"})
	r.untilQuiet()
	r.expect(r.flushStatus(flush) == spec.FlushTimedOut, "the flush is %v, not timed out", r.flushStatus(flush))
	r.expect(r.answers[flush.Transaction()].cycle > r.last("b"), "a flush timed out before memory had answered the last record before it")
}

func flushMeetsEvent(r *timedRig) {
	const gaps, record = 24, 2 * spec.RecordHeaderBytes
	r.start(host.Options{})
	l, mailbox, flushPage := r.EnableLog(0, host.LogConfig{}), r.Page(redirect), r.Page(host.FL)
	copied := r.Page(plain | host.WL)
	put := func() { r.Put(mailbox, zeros(4)) }
	// meet starts an event, flushes a little later, and restarts the log.
	meet := func(gap int, event func()) answer {
		r.forget()
		event()
		r.wait(gap)
		flush := r.Get(flushPage, spec.FlushBytes)
		r.untilQuiet()
		r.expect(r.answered(flush), "a flush that came %d cycles after the event stays parked", gap)
		r.Must(r.calm.HealMem())
		r.Must(l.Disable())
		r.Must(l.Enable())
		return r.answers[flush.Transaction()]
	}
	for gap := range gaps {
		r.Must(r.calm.FailMem(dut.PageFailure(l.Addr(l.Head()))))
		status := r.flushStatus(meet(gap, put).TLP)
		r.expect(status == spec.FlushFailed, "a flush behind a failed record is %v", status)

		r.Must(r.calm.FailMem(dut.PageFailure(copied.Addr)))
		status = r.flushStatus(meet(gap, func() { r.Put(copied, zeros(4)) }).TLP)
		r.expect(status == spec.FlushFailed, "a flush behind a failed put is %v", status)

		put()
		status = r.flushStatus(meet(gap, func() { r.post(spec.DoorbellReg(0, spec.DoorbellHead), 4, uint64(l.Head()+record)) }).TLP)
		r.expect(status == spec.FlushDone, "a flush whose record is consumed is %v", status)

		put()
		reply := meet(gap, func() { r.post(spec.LogReg(0, spec.LogCtl), 4, 0) })
		r.expect(reply.Status == spec.StatusUR || r.flushStatus(reply.TLP) == spec.FlushDisabled, "a flush of a log that is being disabled ends with %v", reply.TLP)
	}
}
