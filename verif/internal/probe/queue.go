package probe

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// farMemory keeps a read in flight for well beyond the time that an invalidation takes.
var farMemory = sim_wrap.Options{Latency: 80}

var queueProbes = []Probe{
	{Name: "queue-meets-walk", Doc: "§invalidation: no leaf or table outlives a queued invalidation in a walk that was in flight", Steady: true, harness: farMemory, run: func(r *timedRig) {
		r.start(host.Options{Queue: true})
		r.queueMeetsWalk(changes...)
	}},
	{Name: "pasid-queue-meets-walk", Doc: "§scalable: nor does one of a first stage", Scalable: true, Steady: true, harness: farMemory, run: func(r *timedRig) {
		r.startFirstStage()
		r.queueMeetsWalk(changes...)
	}},
	{Name: "queue-meets-large-walk", Doc: "nor does a large page of which the invalidation names only a part", Stock: true, Steady: true, harness: farMemory, run: func(r *timedRig) {
		r.start(host.Options{Queue: true})
		r.queueMeetsWalk(change{host.Page2M, 2, 0, true})
	}},
	{Name: "queue-beside-requests", Doc: "descriptors are read in bursts up to IQT, and invalidate the IOTLB while requests and walks go on", Stock: true, Steady: true, harness: slowMemory, run: queueBesideRequests},
	{Name: "queue-awaits-memory", Doc: "however slow memory is, an invalidation of the IOTLB awaits earlier requests and has none translated again, while a wait alone awaits none", Stock: true, Steady: true, run: queueAwaitsMemory},
	{Name: "queue-falls-behind", Doc: "§invalidation: a descriptor completes however many requests have passed while it awaited earlier status words", Steady: true, run: queueFallsBehind},
	{Name: "queue-backs-up", Doc: "§invalidation: however many descriptors back up behind a status word, each completes once", Steady: true, run: queueBacksUp},
	{Name: "leaves-only", Doc: "an invalidation with IH keeps the upper levels, and one without drops them", Stock: true, run: func(r *timedRig) {
		r.start(host.Options{Queue: true})
		r.leavesOnly()
	}},
	{Name: "second-stage-alone", Doc: "an invalidation of a second stage's page seeks first stages' entries only once there can be any", Scalable: true, Stock: true, Steady: true, run: secondStageAlone},
	{Name: "pasid-leaves-only", Doc: "so it is in a first stage", Scalable: true, Stock: true, run: func(r *timedRig) {
		r.startFirstStage()
		r.leavesOnly()
	}},
}

func (r *timedRig) startFirstStage() {
	r.Scalable()
	r.EnterPASID(host.DomainConfig{ID: mainDomain, FirstStage: true, PresetFlags: true}, 1)
	r.Must(r.Host.Enable(host.Options{Queue: true}))
	r.forget()
}

// pages invalidates 2^addressMask pages of the current device's address space.
func (r *timedRig) pages(iova uint64, addressMask int) host.Descriptor {
	if r.Device.HasPASID {
		return host.ProcessRange(mainDomain, r.Device.PASID, iova, addressMask)
	}
	return host.Pages(mainDomain, iova, addressMask)
}

// inPage returns the bursts on ar or aw that begin in the page of an address.
func (r *timedRig) inPage(channel string, addr uint64) []sim_wrap.Event {
	return slices.DeleteFunc(slices.Clone(r.transfers[channel]), func(e sim_wrap.Event) bool { return e.Addr/spec.PageSize != addr/spec.PageSize })
}

// A change is to the entry at some level on the way to a page, and has an invalidation of 2^mask pages.
type change struct {
	pageSize    uint64
	level, mask int
	leavesOnly  bool
}

var changes = []change{{host.Page4K, 1, 0, true}, {host.Page2M, 2, spec.LevelBits, true}, {host.Page4K, 2, spec.LevelBits, false}}

// queueMeetsWalk changes an entry at the last moment before its invalidation is read,
// in every phase of a walk through that entry. Every other time puts to the page keep coming,
// which might join that walk, but whose own walks would replace a stale table.
func (r *timedRig) queueMeetsWalk(changes ...change) {
	const (
		walk, step = 440, 16 // cycles
		margin     = 10      // between the change and the descriptor's arrival
	)
	status := r.Unmapped().Addr
	for i, c := range changes {
		var pair [2]rig.Place
		for n := range pair {
			place := uint64(0x40+2*i+n) * host.Page2M
			pair[n] = r.Mapped(host.Mapping{IOVA: host.Page1G + place, Addr: 2*host.Page1G + place, PageSize: c.pageSize, Rights: plain})
		}
		entries := [2]uint64{r.Entry(pair[0], c.level), r.Entry(pair[1], c.level)}
		at, next := pair[0], rig.Place{IOVA: pair[0].IOVA, Addr: pair[1].Addr}
		named := int(c.pageSize-1) / spec.PageSize % 2 * spec.PageSize // of a large page, not the 4K that is walked for
		covering := r.pages(at.Plus(named).IOVA, c.mask)
		if c.leavesOnly {
			covering = covering.LeavesOnly()
		}
		for gap := 0; gap < walk; gap += step {
			r.Store(status, 0)
			r.enqueue(host.DomainPages(mainDomain))
			r.forget()
			r.Put(at, zeros(4))
			r.wait(gap)
			r.untilRead(r.enqueue(covering, host.Wait(status, 1)))
			r.wait(farMemory.Latency - margin)
			first, second := r.Load(entries[0]), r.Load(entries[1])
			r.Store(entries[0], second)
			r.Store(entries[1], first)
			r.until("the status word", func() bool {
				if gap/step%2 == 0 {
					r.Put(at, zeros(spec.MinPayload))
				}
				return r.Load(status) == 1
			})
			r.untilQuiet()
			stale, reported := len(r.inPage("aw", at.Addr)), r.inPage("aw", status)[0].Offered
			r.expect(r.before("b", reported) >= stale, "%d puts went to the old frame, and only %d writes were answered before the status word's", stale, r.before("b", reported))
			at, next = next, at
			r.reaches(at.Plus(named))
		}
	}
}

func (r *timedRig) lookups() uint64 {
	return r.Read32(spec.RegPerfContextHits) + r.Read32(spec.RegPerfContextMisses)
}

func queueAwaitsMemory(r *timedRig) {
	r.start(host.Options{Queue: true})
	at := r.Page(plain)
	r.whileHeld("b", r.Params.RetireDepth+2, func(int) { r.Put(at, zeros(4)) })
	r.enqueue(rig.Signal, r.pages(r.Unmapped().IOVA, 0))
	r.wait(backUp)
	completed := spec.QueueSlot.Get(r.Read(spec.RegIQT, 8)) - 1
	r.expect(spec.QueueSlot.Get(r.Read(spec.RegIQH, 8)) == completed, "while earlier puts are unanswered, IQH is not between the wait and the invalidation")
	r.release()
	r.untilQuiet()
	r.expect(int(r.lookups()) == r.Requests, "%d requests were looked up %d times", r.Requests, r.lookups())
}

func queueFallsBehind(r *timedRig) {
	const overlapping = 8 // status words, at most
	r.start(host.Options{Queue: true})
	status, at := r.Unmapped().Addr, r.Page(plain)
	earlier := slices.Repeat([]host.Descriptor{host.Wait(status, 0)}, min(overlapping, r.Params.QueueDepth)+1)
	for _, laps := range []int{3, 4} { // of all that the unit can hold
		r.whileHeld("b", 1, func(int) { r.enqueue(append(earlier, r.pages(at.IOVA, 0), host.Wait(status, 1))...) })
		for range laps * (r.Params.QueueDepth + r.Params.RetireDepth) {
			r.hold("b")
			r.Get(at, 4)
		}
		r.wait(backUp)
		r.release()
		r.until("the last status word", func() bool { return r.Load(status) == 1 })
	}
}

func queueBacksUp(r *timedRig) {
	const beyond = 24 // more than the status words in flight, and the descriptors on their way
	r.start(host.Options{Queue: true})
	status := r.Unmapped()
	waits := make([]host.Descriptor, r.Params.QueueDepth+beyond)
	for i := range waits {
		waits[i] = host.Wait(status.Plus(8*i).Addr, uint32(i+1))
	}
	r.whileHeld("b", 1, func(int) { r.enqueue(waits...) })
	r.release()
	r.untilQuiet()
	r.expect(r.count("aw") == len(waits), "%d waits wrote %d status words", len(waits), r.count("aw"))
	for i := range waits {
		got := r.Load(status.Plus(8 * i).Addr)
		r.expect(got == uint64(i+1), "wait %d wrote %d", i+1, got)
	}
	r.expect(r.Read(spec.RegIQH, 8) == r.Read(spec.RegIQT, 8), "IQH has not reached IQT")
}

func queueBesideRequests(r *timedRig) {
	const pairs = 2 // which the least of any queue holds
	r.start(host.Options{Queue: true})
	status, hot, unmapped := r.Unmapped().Addr, r.Page(plain), r.Page(plain)
	r.reaches(hot)
	stream := slices.Repeat([]host.Descriptor{r.pages(unmapped.IOVA, 0).LeavesOnly(), host.Wait(status, 1)}, pairs)

	// Status words overlap.
	var first uint64
	r.whileHeld("b", 1, func(int) { first = r.enqueue(stream...) })
	reads := r.inPage("ar", first)
	r.expect(len(reads) == 1 && reads[0].Bytes == len(stream)*spec.DescriptorBytes, "%d descriptors were read by %v", len(stream), reads)
	r.expect(r.count("aw") == pairs, "%d of %d status words overlap", r.count("aw"), pairs)
	r.release()

	// In no phase of a walk does an invalidation of another page have a request translated again.
	uncached := 0
	for gap := range slowMemory.Latency {
		cold := r.Page(plain)
		r.forget()
		before, sent := r.lookups(), r.Requests
		r.untilRead(r.enqueue(stream[:2]...))
		r.wait(gap)
		r.Put(cold, zeros(4))
		r.Put(hot, zeros(4))
		r.untilQuiet()
		r.expect(int(r.lookups()-before) == r.Requests-sent, "%d requests were looked up %d times", r.Requests-sent, r.lookups()-before)
		r.forget()
		r.Put(cold, zeros(4))
		r.untilQuiet()
		uncached += r.count("ar")
		r.reaches(hot)
	}
	r.expect(uncached <= slowMemory.Latency/2, "%d of %d walks beside an invalidation of another page left no leaf", uncached, slowMemory.Latency)
}

func secondStageAlone(r *timedRig) {
	r.Scalable()
	r.start(host.Options{Queue: true})
	at := r.Page(plain)
	invalidate := func() uint64 {
		r.reaches(r.Page(plain))
		r.forget()
		r.Invalidate(host.Pages(mainDomain, at.IOVA, 0).LeavesOnly())
		r.untilQuiet()
		return r.last("aw") - r.last("r")
	}
	alone := invalidate()
	r.EnterPASID(host.DomainConfig{ID: mainDomain + 1, FirstStage: true, PresetFlags: true}, 1)
	beside := invalidate()
	r.expect(int(beside-alone) >= r.Params.IOTLBSets+r.Params.WalkEntries, "it took %d cycles without a first stage, and %d beside one", alone, beside)
}

func (r *timedRig) leavesOnly() {
	at := r.Page(plain)
	r.reaches(at)
	for _, c := range []struct {
		host.Descriptor
		reads int
	}{{r.pages(at.IOVA, 0).LeavesOnly(), 1}, {r.pages(at.IOVA, 0), r.Levels()}} {
		r.Invalidate(c.Descriptor)
		r.forget()
		r.Put(at, zeros(4))
		r.untilQuiet()
		r.expect(r.count("ar") == c.reads, "after the descriptor %#x a walk took %d reads, not %d", c.Descriptor, r.count("ar"), c.reads)
	}
}
