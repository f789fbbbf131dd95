package probe

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

var limitProbes = []Probe{
	{Name: "wait-limit", Doc: "§logs, §flush: a wait and a parked flush last from WAIT_LIMIT to twice that, counted from its last write", Logs: 1, Steady: true, run: waitLimit},
	{Name: "wait-cycles", Doc: "a wait lasts 1 to about 1.5 times WAIT_LIMIT in any phase of the timer, and PERF_WAIT_CYCLES counts it", Logs: 1, Stock: true, Steady: true, run: waitCycles},
}

func waitLimit(r *timedRig) {
	const transit = 100 // allowed for the way through the unit
	r.start(host.Options{})
	l, mailbox, flushPage := r.EnableLog(0, host.LogConfig{}), r.Page(redirect), r.Page(host.FL)
	r.fill(mailbox)
	// Each sends a request that can only time out, and returns a function that tells when it did.
	waits := func() func() uint64 {
		r.Put(mailbox, zeros(4))
		return func() uint64 { return r.last("posted_done") }
	}
	parks := func() func() uint64 {
		flush := r.Get(flushPage, spec.FlushBytes)
		return func() uint64 {
			r.expect(r.flushStatus(flush) == spec.FlushTimedOut, "the flush is %v, not timed out", r.flushStatus(flush))
			return r.last("tx_cpl")
		}
	}
	for _, limit := range []uint64{300, 1029} {
		for _, request := range []func() func() uint64{waits, parks} {
			for _, rewrites := range []int{0, 1, 3} {
				r.Must(l.ClearStatus())
				r.Write32(spec.RegWaitLimit, limit)
				r.forget()
				start, ended := r.now, request()
				for range rewrites {
					r.wait(int(limit) - transit/2)
					start = r.now
					r.Write32(spec.RegWaitLimit, limit)
				}
				r.untilQuiet()
				took := ended() - start
				r.expect(took >= limit && took <= 2*limit+transit, "a limit of %d cycles ran out after %d", limit, took)
			}
		}
	}
}

func waitCycles(r *timedRig) {
	const lag = 4 // from the last tick to the end of the wait, and the rounding of an odd limit
	r.start(host.Options{})
	l, mailbox := r.EnableLog(0, host.LogConfig{}), r.Page(redirect)
	r.fill(mailbox)
	counted := r.Read32(spec.RegPerfWaitCycles)
	r.expect(counted == 0, "PERF_WAIT_CYCLES is %d before any wait", counted)
	for _, limit := range []uint64{10, 21, 32, 63} {
		for phase := range int(limit+1) / 2 {
			r.Must(l.ClearStatus())
			r.Write32(spec.RegWaitLimit, limit)
			r.wait(phase)
			r.Put(mailbox, zeros(4))
			r.untilQuiet()
			took := r.Read32(spec.RegPerfWaitCycles) - counted
			r.expect(took >= limit && took <= limit*3/2+lag, "a limit of %d cycles ran out after %d", limit, took)
			counted += took
		}
	}
}
