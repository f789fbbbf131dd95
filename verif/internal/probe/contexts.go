package probe

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// These probes have several contexts fetched at once. All but the last two run in each mode.
var contextProbes = append(inBothModes(
	Probe{Name: "contexts-overlap", Doc: "the contexts of a whole queue of requests are fetched at once and all cached, and a burst from one requester fetches once", Stock: true, Steady: true, run: contextsOverlap},
	Probe{Name: "contexts-in-order", Doc: "§order: requests whose contexts hit, miss and fault keep their order", harness: slowMemory, run: contextsInOrder},
	Probe{Name: "mended-among-fetches", Doc: "§invalidation: an entry that is mended while contexts are fetched works for the next request", Steady: true, harness: slowMemory, run: mendedAmongFetches},
	Probe{Name: "invalidation-among-fetches", Doc: "§invalidation: an invalidation or SRTP covers the contexts that have been read and not yet cached", Steady: true, harness: slowMemory, run: invalidationAmongFetches}),
	Probe{Name: "forgotten-among-fetches", Doc: "§invalidation: no fetch under way brings back the context of a request that got 0x03", Steady: true, harness: slowMemory, run: forgottenAmongFetches},
	Probe{Name: "forgotten-alone", Doc: "a request that gets 0x03 costs no other requester its cached context", Stock: true, run: forgottenAlone})

// inBothModes adds to each probe one for scalable mode.
func inBothModes(probes ...Probe) (all []Probe) {
	for _, legacy := range probes {
		scalable := legacy
		scalable.Name, scalable.Scalable = "pasid-"+legacy.Name, true
		scalable.run = func(r *timedRig) {
			r.scalable = true
			legacy.run(r)
		}
		all = append(all, legacy, scalable)
	}
	return all
}

// A tenant is a requester or a PASID, with a domain and a page of its own.
type tenant struct {
	sid      spec.SID
	hasPASID bool
	at       rig.Place
	entries  []uint64 // from its root entry to its context, or its PASID entry
}

// tenants turns translation on for n tenants, whose pages all lead to one frame. No two
// devices share a bus. In scalable mode, every second tenant is a PASID of the one before.
func (r *timedRig) tenants(n int) []tenant {
	if r.scalable {
		r.Scalable()
	}
	all, frame := make([]tenant, n), r.Fresh(host.Page4K, 0).Addr
	for i := range all {
		if domain := (host.DomainConfig{ID: uint16(mainDomain + i)}); r.scalable && i%2 == 1 {
			r.EnterPASID(domain, 1)
		} else {
			r.Enter(domain, nic+spec.SID(i*0x101))
		}
		at := r.Mapped(host.Mapping{Addr: frame, Rights: plain})
		all[i] = tenant{r.Device.ID, r.Device.HasPASID, at, []uint64{r.RootEntry(), r.ContextEntry()}}
		if r.scalable {
			all[i].entries = append(all[i].entries, r.DirectoryEntry(), r.PASIDEntry())
		}
	}
	r.Must(r.Host.Enable(host.Options{Queue: true}))
	r.forget()
	return all
}

// from makes the requests that follow a tenant's, and returns its page.
func (r *timedRig) from(t tenant) rig.Place {
	r.Device.ID, r.Device.HasPASID = t.sid, t.hasPASID
	return t.at
}

func (t tenant) context() uint64 { return t.entries[len(t.entries)-1] }

func contextsOverlap(r *timedRig) {
	depth := r.Params.QueueDepth
	all := r.tenants(max(depth+1, r.Params.ContextEntries))
	r.whileHeld("r", depth+1, func(i int) { r.Put(r.from(all[i]), zeros(4)) })
	r.expect(r.count("ar") == depth, "%d fetches overlap, not %d", r.count("ar"), depth)
	r.release()

	r.setRoot()
	r.whileHeld("r", 2*depth, func(int) { r.Put(r.from(all[0]), zeros(4)) })
	r.release()
	r.untilQuiet()
	want := len(all[0].entries) + r.Levels()
	r.expect(r.count("ar") == want, "a burst from one requester took %d reads, not %d", r.count("ar"), want)

	r.setRoot()
	var misses [2]uint64
	for round := range misses {
		for _, t := range all[:r.Params.ContextEntries] {
			r.Put(r.from(t), zeros(4))
		}
		r.untilQuiet()
		misses[round] = r.Read32(spec.RegPerfContextMisses)
	}
	r.expect(misses[1] == misses[0], "of as many contexts as the cache holds, %d were not cached", misses[1]-misses[0])
}

// contextsInOrder has every request use one word, so that each get shows which put came last.
func contextsInOrder(r *timedRig) {
	const requests = 600
	r.addModel()
	all := r.tenants(r.Params.ContextEntries + 12)
	// Fetches that fault end early, and so before those that began before them.
	for level := range all[0].entries {
		r.Store(all[2*level+1].entries[level], 0)
	}
	r.FailPage(all[8].entries[1])
	r.FailPage(all[10].context())

	dice := rand.New(rand.NewPCG(r.seed, 0))
	t := all[0]
	for n := range uint64(requests) {
		switch dice.IntN(4) {
		case 0:
			t = all[0]
		case 1, 2:
			t = one(dice, all)
		}
		if at := r.from(t); dice.IntN(2) == 0 {
			r.Get(at, 8)
		} else {
			r.Put(at, binary.LittleEndian.AppendUint64(nil, n))
		}
	}
	r.untilQuiet()
	r.likeTheModel("with contexts that hit, miss and fault")
}

func mendedAmongFetches(r *timedRig) {
	all := r.tenants(3)
	mended, other := all[0], all[2]
	for _, entry := range mended.entries {
		for _, between := range []bool{false, true} {
			good := r.Load(entry)
			r.Store(entry, 0)
			r.setRoot()
			r.forget()
			r.Get(r.from(mended), 4)
			r.untilRead(entry)
			r.Store(entry, good) // memory has taken the bad value, and has yet to answer
			if between {
				r.Get(r.from(other), 4)
			}
			second, third := r.Get(r.from(mended), 4), r.Get(mended.at, 4)
			r.reaches(r.from(other))
			r.ends(second, spec.StatusSC)
			r.ends(third, spec.StatusSC)
		}
	}
}

func invalidationAmongFetches(r *timedRig) {
	const few = 4 // which the least of any queue holds
	all := r.tenants(few)
	ways := []func(){r.setRoot, func() { r.enqueue(host.AllContexts()) }, func() {
		r.invalidateBy(spec.RegCCMD, allContexts)
		r.Write64(spec.RegIOTLB, onePage) // as a driver goes on, which must not cut the first short
	}}
	if r.scalable { // which ignores the register
		ways[1], ways[2] = func() { r.enqueue(host.AllContexts(), host.AllPASIDs()) }, func() { r.enqueue(host.AllPASIDs()) }
	}
	for _, invalidate := range ways {
		r.removeWhileFetched(all[:1], invalidate)
		r.removeWhileFetched(all, invalidate)
	}
}

// removeWhileFetched clears the tenants' contexts once memory has read them, and expects an invalidation to shut the tenants out.
func (r *timedRig) removeWhileFetched(tenants []tenant, invalidate func()) {
	const stallCycles = 200
	r.setRoot()
	r.forget()
	for _, t := range tenants {
		r.Get(r.from(t), 4)
	}
	r.untilRead(tenants[len(tenants)-1].context())
	r.stall(stallCycles, []string{"r"})
	var good []uint64
	for _, t := range tenants {
		good = append(good, r.Load(t.context()))
		r.Store(t.context(), 0)
	}
	invalidate()
	r.untilQuiet()
	for i, t := range tenants {
		get := r.Get(r.from(t), 4)
		r.untilQuiet()
		r.ends(get, spec.StatusUR)
		r.Store(t.context(), good[i])
	}
}

// forgottenAmongFetches has the bad context fetched a second time, at any moment up to the first request's turn.
func forgottenAmongFetches(r *timedRig) {
	all := r.tenants(2)
	bad, other := all[0], all[1]
	good, hole := r.Load(bad.context()), r.Unmapped().Addr
	r.FailPage(hole)
	for gap := 0; gap < 4*slowMemory.Latency; gap += 3 {
		r.Store(bad.context(), spec.CtxTable.Set(good, hole>>spec.PageShift))
		r.setRoot()
		r.forget()
		first := r.Get(r.from(bad), 4)
		r.wait(gap)
		r.Get(r.from(other), 4)
		r.Get(r.from(bad), 4)
		r.until("its answer", func() bool { return r.answered(first) })
		r.ends(first, spec.StatusUR)
		r.Store(bad.context(), good)
		r.reaches(bad.at)
	}
}

func forgottenAlone(r *timedRig) {
	all := r.tenants(2)
	bad, other := all[0], all[1]
	hole := r.Unmapped().Addr
	r.FailPage(hole)
	r.Store(bad.context(), spec.CtxTable.Set(r.Load(bad.context()), hole>>spec.PageShift))
	r.reaches(r.from(other))
	get := r.Get(r.from(bad), 4)
	r.untilQuiet()
	r.ends(get, spec.StatusUR)
	r.forget()
	r.Put(r.from(other), zeros(4))
	r.untilQuiet()
	r.expect(r.count("ar") == 0, "another requester's put took %d reads", r.count("ar"))
}
