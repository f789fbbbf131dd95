package probe

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// backUp is long enough for any queue of the unit to fill.
const backUp = 1500

// These probes stall one channel, and count how much work goes on regardless.
var overlapProbes = []Probe{
	{Name: "walks-overlap", Doc: "as many walks as there are walkers overlap, and requests for one page share theirs", Stock: true, Steady: true, run: walksOverlap},
	{Name: "large-page-filled-once", Doc: "walks that overlap and end at one large page take one entry for it", Stock: true, Steady: true, run: largePageFilledOnce},
	{Name: "large-page-evicted", Doc: "§translation: a request for a large page reaches its own frame, in whichever cycle another page takes its entry", Steady: true, harness: sim_wrap.Options{Latency: 1}, run: largePageEvicted},
	{Name: "large-pages-merged", Doc: "a 1G leaf that overlaps a cached 2M one is not cached beside it", Stock: true, run: largePagesMerged},
	{Name: "gets-overlap", Doc: "gets overlap until get_depth are unanswered, or the buffer is full", Bare: true, Stock: true, Steady: true, run: getsOverlap},
	{Name: "puts-overlap", Doc: "puts overlap until retire_depth are unanswered, or the request queue or the buffer is full", Stock: true, Steady: true, run: putsOverlap},
	{Name: "overtaking", Doc: "a request waits only for what it needs", Bare: true, Stock: true, Steady: true, run: overtaking},
	{Name: "fence-after-notify", Doc: "a fence or a device's interrupt waits for the notify words of earlier records", Logs: 1, Stock: true, Steady: true, run: fenceAfterNotify},
	{Name: "notify-writes-overlap", Doc: "four notify words are written at a time", Logs: spec.NotifyWrites + 1, Stock: true, Steady: true, run: notifyWritesOverlap},
}

// whileHeld stalls a channel, sends n requests and waits for the unit to back up.
func (r *timedRig) whileHeld(channel string, n int, request func(i int)) {
	r.release()
	r.forget()
	r.hold(channel)
	for i := range n {
		request(i)
	}
	r.wait(backUp)
}

// begun counts the requests of which the unit has taken a beat.
func (r *timedRig) begun() (n int) {
	for _, e := range r.transfers["rx_req"] {
		if e.First {
			n++
		}
	}
	return n
}

func walksOverlap(r *timedRig) {
	r.start(host.Options{})
	r.reaches(r.Page(plain)) // the pages below then need only their leaves read
	const blocked = 8        // misses that find no walker, and so back up the lookup
	pages := r.plainPages(1 + r.Params.Walkers + blocked)
	r.whileHeld("r", r.Params.QueueDepth+1, func(int) { r.Put(pages[0], zeros(4)) })
	r.expect(r.count("ar") == 1, "puts to one page started %d walks", r.count("ar"))
	r.expect(r.begun() == r.Params.QueueDepth, "the unit took %d requests; queue_depth is %d", r.begun(), r.Params.QueueDepth)
	misses, joins := r.Read32(spec.RegPerfIotlbMisses), r.Read32(spec.RegPerfIotlbJoins)
	r.expect(misses == 2 && int(joins) == r.begun()-1, "two walks, one for %d puts, count as %d misses and %d joins", r.begun(), misses, joins)

	r.whileHeld("r", r.Params.Walkers+blocked, func(i int) { r.Put(pages[i+1], zeros(4)) })
	want := min(r.Params.Walkers, r.Params.QueueDepth)
	r.expect(r.count("ar") == want, "%d walks overlap, not %d", r.count("ar"), want)
	r.release()
	r.untilQuiet()
	contexts := r.Read32(spec.RegPerfContextHits) + r.Read32(spec.RegPerfContextMisses)
	r.expect(contexts == uint64(r.Requests), "%d requests looked for their context %d times", r.Requests, contexts)
}

// largePages maps count 2M pages, each to a frame of its own.
func (r *timedRig) largePages(count int) (pages []rig.Place) {
	for n := range uint64(count) {
		pages = append(pages, r.Mapped(host.Mapping{IOVA: (0x155 + n) * host.Page2M, Addr: host.Page1G + n*host.Page2M, PageSize: host.Page2M, Rights: plain}))
	}
	return pages
}

func largePageFilledOnce(r *timedRig) {
	r.start(host.Options{})
	pages := r.largePages(r.Params.LargeEntries)
	for _, at := range pages { // two walks that end at one leaf
		r.Put(at, zeros(4))
		r.Put(at.Plus(host.Page4K), zeros(4))
		r.untilQuiet()
	}
	r.forget()
	for _, at := range pages {
		r.Put(at, zeros(4))
	}
	r.untilQuiet()
	r.expect(r.count("ar") == 0, "%d large pages do not fit large_entries: using them again took %d reads", len(pages), r.count("ar"))
}

func largePageEvicted(r *timedRig) {
	const walk = 64 // cycles, at most
	r.start(host.Options{})
	pages := r.largePages(r.Params.LargeEntries + 1)
	for gap := range walk {
		r.setRoot()
		for _, at := range pages[1:] {
			r.reaches(at)
		}
		r.Put(pages[0], zeros(4))
		r.wait(gap)
		r.reaches(pages[1]) // which is the oldest
	}
}

// largePagesMerged replaces a table of 2M pages by one leaf for the same frames, and has yet to invalidate.
func largePagesMerged(r *timedRig) {
	const region = 0x45 * host.Page1G
	r.start(host.Options{})
	part := r.Mapped(host.Mapping{IOVA: region + 5*host.Page2M, Addr: host.Page1G + 5*host.Page2M, PageSize: host.Page2M, Rights: plain})
	r.reaches(part)
	r.Store(r.Entry(part, 3), host.Mapping{Addr: host.Page1G, PageSize: host.Page1G, Rights: plain}.Leaf())
	for range 2 {
		r.forget()
		r.reaches(part.Plus(host.Page2M))
		r.expect(r.count("ar") > 1, "the 1G page is cached beside a part of it")
		r.reaches(part)
	}
}

func getsOverlap(r *timedRig) {
	const pipeline = 20 // completions that are already on their way out
	p := r.Params
	small := func(int) { r.Get(operand, 4) }
	want := min(p.GetDepth, p.GetBuffer/(p.DataWidth/8))
	r.whileHeld("r", 2*p.GetDepth, small)
	r.expect(r.count("ar") == min(want, p.RetireDepth), "%d gets overlap, not %d", r.count("ar"), min(want, p.RetireDepth))

	const long = spec.PageSize / 2
	fit := min(p.GetBuffer/long, p.GetDepth, p.RetireDepth)
	r.whileHeld("r", fit+1, func(int) { r.Get(operand, long) })
	r.expect(r.count("ar") == fit, "%d gets of %d bytes overlap, not %d", r.count("ar"), long, fit)

	r.whileHeld("tx_cpl", p.GetDepth+2*pipeline, small)
	r.expect(r.count("ar") >= want && r.count("ar") <= want+pipeline, "%d gets were read while none could be answered; there is room for %d", r.count("ar"), want)
	r.release()
}

func putsOverlap(r *timedRig) {
	p := r.Params
	r.whileHeld("b", 2*p.RetireDepth, func(int) { r.Put(operand, zeros(4)) })
	r.expect(r.count("aw") == p.RetireDepth, "%d puts overlap, not %d", r.count("aw"), p.RetireDepth)

	const pipeline = 5 // puts of which the port holds a beat, or whose payload has left the buffer
	want := min(p.QueueDepth+min(spec.PutJobs, p.RetireDepth), p.PayloadBuffer/p.MaxPayload-1)
	r.whileHeld("aw", want+2*pipeline, func(int) { r.Put(operand, zeros(p.MaxPayload)) })
	r.expect(r.begun() >= want && r.begun() <= want+pipeline, "the unit took %d puts while none could leave; there is room for %d", r.begun(), want)
	r.release()
}

func overtaking(r *timedRig) {
	// A put passes a get from a page whose address differs in any one bit, but not from its own.
	base := rig.Direct(0x55_5555_5000)
	for from := spec.PageShift; from < r.Params.HAW; from += r.Params.RetireDepth - 2 {
		puts := min(r.Params.HAW-from, r.Params.RetireDepth-2)
		r.whileHeld("r", 1, func(int) {
			r.Get(base, 4)
			for bit := range puts {
				r.Put(rig.Direct(base.IOVA^1<<(from+bit)), zeros(4))
			}
			r.Put(base, zeros(4))
		})
		r.expect(r.count("aw") == puts, "%d puts passed a get, not the %d to other pages", r.count("aw"), puts)
	}

	// It does so even if the gets have used up their buffer.
	r.whileHeld("r", 1, func(int) {
		for range min(r.Params.GetBuffer/host.Page4K, r.Params.GetDepth, r.Params.RetireDepth-1) {
			r.Get(base, host.Page4K)
		}
		r.Put(operand, zeros(4))
	})
	r.expect(r.count("aw") == 1, "a put waited for room among the gets")

	// A request that needs no memory passes puts, until they are more than the writer can take.
	var refused pcie_tlp.TLP
	r.whileHeld("w", 1, func(int) {
		for range min(spec.PutJobs, r.Params.RetireDepth-1, r.Params.PayloadBuffer/(r.Params.DataWidth/8)/2) {
			r.Put(operand, zeros(4))
		}
		refused = r.Get(rig.Direct(1<<r.Params.HAW), 4)
	})
	r.ends(refused, spec.StatusUR)

	// Puts pass completions that cannot leave, and interrupts too if they have RO.
	r.whileHeld("tx_cpl", 3, func(int) {
		r.Get(operand, 4)
		r.interrupt()
		r.Put(operand, zeros(4))
	})
	r.expect(r.count("b") == 3, "%d of 3 puts passed a stalled tx_cpl", r.count("b"))
	r.whileHeld("irq", 1, func(int) {
		r.interrupt()
		for range 3 {
			r.Send(rig.With(r.Device.Put(operand.IOVA, []byte{1}), relaxed))
		}
	})
	r.expect(r.count("b") == 3, "%d of 3 puts with RO passed a stalled irq", r.count("b"))
	r.release()
}

func fenceAfterNotify(r *timedRig) {
	r.start(host.Options{})
	r.EnableLog(0, host.LogConfig{Notify: true})
	mailbox := r.Page(redirect)
	for _, c := range []struct {
		channel string
		request func()
	}{
		{"tx_cpl", func() { r.Get(mailbox, 0) }},
		{"irq", r.interrupt},
	} {
		r.forget()
		r.Put(mailbox, zeros(4))
		c.request()
		r.untilQuiet()
		r.expect(r.before("b", r.last(c.channel)) == 2, "%s moved before memory had answered a record and its notify word", c.channel)
	}
}

func notifyWritesOverlap(r *timedRig) {
	const logs = spec.NotifyWrites + 1
	r.start(host.Options{})
	var mailboxes []rig.Place
	for n := range logs {
		r.EnableLog(n, host.LogConfig{Notify: true})
		mailboxes = append(mailboxes, r.Mapped(host.Mapping{Rights: redirect, Log: n}))
	}
	r.whileHeld("b", logs, func(n int) { r.Put(mailboxes[n], zeros(4)) })
	r.release()
	r.wait(logs) // for the records' answers, which come one a cycle
	r.hold("b")
	r.wait(backUp)
	r.expect(r.count("b") == logs && r.count("aw") == logs+spec.NotifyWrites, "%d records were answered, and %d notify words overlap", r.count("b"), r.count("aw")-logs)
	r.release()
}
