package probe

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// slowMemory makes a walk far longer than the gap between two invalidations.
var slowMemory = sim_wrap.Options{Latency: 30}

var progressProbes = []Probe{
	{Name: "stalled-output", Doc: "§order: invalidations finish while requests are backed up behind tx_cpl or irq", Steady: true, run: stalledOutput},
	{Name: "requests-among-invalidations", Doc: "§invalidation: a stream of invalidations does not shut out requests", Steady: true, harness: slowMemory, run: requestsAmongInvalidations},
	{Name: "invalidations-among-requests", Doc: "§invalidation: a stream of requests does not shut out invalidations", Steady: true, run: invalidationsAmongRequests},
}

func stalledOutput(r *timedRig) {
	const requests, fillCycles = 400, 1500
	r.start(host.Options{Queue: true})
	at, cold := r.Page(plain), r.plainPages(requests)
	for _, c := range []struct {
		channel string
		request func()
	}{
		{"tx_cpl", func() { r.Get(at, 4) }},
		{"tx_cpl", func() { r.Get(cold[r.Requests%requests], 4) }}, // which leave every walker holding a result
		{"irq", r.interrupt},
	} {
		r.forget()
		r.hold(c.channel)
		for range requests {
			c.request()
		}
		r.wait(fillCycles)
		for range 2 { // no request can have its turn between the two rounds, which must not hold up the second
			r.invalidateEachWay(at, c.channel)
		}
		r.release()
		r.untilQuiet()
		r.expect(r.count(c.channel) == requests, "%d requests made %d transfers on %s", requests, r.count(c.channel), c.channel)
	}
}

// invalidateEachWay uses both registers and the queue, and waits until the unit reports
// that all are complete. Some channels stay stalled for as long as that takes.
func (r *timedRig) invalidateEachWay(at rig.Place, held ...string) {
	until := func(what string, holds func() bool) {
		r.until(what, func() bool {
			r.hold(held...)
			return holds()
		})
	}
	write := func(offset uint32, value uint64) {
		answered := r.count("reg_b")
		r.post(offset, 8, value)
		until("the answer to a register write", func() bool { return r.count("reg_b") > answered })
	}
	write(spec.RegCCMD, allContexts)
	until("ICC clearing", r.invalidated(spec.RegCCMD))
	write(spec.RegIVA, at.IOVA)
	write(spec.RegIOTLB, onePage)
	until("IVT clearing", r.invalidated(spec.RegIOTLB))
	status := r.Unmapped().Addr
	r.enqueue(host.Pages(mainDomain, at.IOVA, 0), host.Wait(status, 1))
	until("the status word", func() bool { return r.Load(status) == 1 })
}

// topUpQueue keeps a quarter or more of the queue full of some descriptors, if it is called often.
func (r *timedRig) topUpQueue(descriptors ...host.Descriptor) {
	const quarter = spec.QueueMinSlots / 4
	head, tail := spec.QueueSlot.Get(r.Read(spec.RegIQH, 8)), spec.QueueSlot.Get(r.Read(spec.RegIQT, 8))
	if (tail-head)%spec.QueueMinSlots < quarter {
		r.enqueue(slices.Repeat(descriptors, quarter/len(descriptors))...)
	}
}

func requestsAmongInvalidations(r *timedRig) {
	const requests = 4
	r.start(host.Options{Queue: true})
	at := r.Page(plain)
	// Each invalidation undoes whatever a get's walk has achieved.
	byQueue := func() { r.topUpQueue(host.AllContexts(), host.Pages(mainDomain, at.IOVA, 0)) }
	for _, invalidate := range []func(){byQueue, func() { r.invalidateEachWay(at) }} {
		r.forget()
		invalidate()
		for range requests {
			r.Get(at, 4)
		}
		r.until("the gets' completions", func() bool {
			invalidate()
			return len(r.answers) == requests
		})
	}
}

func invalidationsAmongRequests(r *timedRig) {
	const requests = patience / 2
	r.start(host.Options{Queue: true})
	at := r.Page(plain)
	for range requests {
		r.Put(at, zeros(4))
	}
	r.until("a put", func() bool { return r.count("posted_done") > 0 })
	r.invalidateEachWay(at)
	r.expect(r.count("posted_done") < requests, "the invalidations waited for all of %d puts", requests)
	r.Must(r.racing.Reset()) // the rest would show nothing more
}
