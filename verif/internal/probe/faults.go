package probe

import (
	"cmp"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var faultProbes = []Probe{
	{Name: "mended-leaf", Doc: "§invalidation: a leaf that has only given faults is neither cached nor handed to a later request that shares its walk", Steady: true, harness: slowMemory, run: mendedLeaf},
	{Name: "mended-context", Doc: "§invalidation: a context whose top table is unreadable is gone after the turn of the request that finds that", Steady: true, harness: slowMemory, run: mendedContext},
}

// mendedLeaf lets requests fault on a leaf, beside the walk for another page, and mends it a little later each time.
func mendedLeaf(r *timedRig) {
	r.start(host.Options{})
	put, get, add := func(at rig.Place) { r.Put(at, zeros(4)) }, func(at rig.Place) { r.Get(at, 4) }, func(at rig.Place) { r.Add(at) }
	type flaw struct {
		leaf    host.Mapping
		request func(at rig.Place)
	}
	flaws := []flaw{
		{host.Mapping{Rights: host.R}, put},
		{host.Mapping{Rights: host.W}, get},
		{host.Mapping{Rights: host.R}, add},
		{host.Mapping{Rights: plain, Addr: spec.InterruptBase}, put},
		{host.Mapping{Rights: plain, Addr: spec.InterruptBase}, func(at rig.Place) { r.Get(at, 0) }},
		{host.Mapping{Rights: host.R, PageSize: host.Page2M}, put},
		{host.Mapping{Rights: host.W, PageSize: host.Page1G}, get},
	}
	if r.Params.Logs > 0 {
		flaws = append(flaws, flaw{host.Mapping{Rights: host.FL}, put})
	}
	for _, f := range flaws {
		good := host.Mapping{PageSize: max(f.leaf.PageSize, host.Page4K), Rights: plain}
		at, bad := r.Mapped(good), f.leaf
		good.Addr, bad.Addr = at.Addr, cmp.Or(bad.Addr, at.Addr)
		entry := r.Entry(at, map[uint64]int{host.Page4K: 1, host.Page2M: 2, host.Page1G: 3}[good.PageSize])
		for n, gap := range mendingGaps() {
			other := r.Page(plain)
			r.Store(entry, bad.Leaf())
			r.Invalidate(host.DomainPages(mainDomain))
			r.forget()
			for range 1 + n%3 {
				f.request(at.Plus(16))
				r.Get(other, 4)
			}
			r.untilRead(entry)
			r.wait(gap)
			r.Store(entry, good.Leaf())
			r.works(at, n%2 == 0)
		}
	}
}

// mendingGaps are cycles from the start of a read: at once, about when it is answered, and long after.
func mendingGaps() []int {
	gaps := []int{0, 1, 2}
	for gap := slowMemory.Latency - 6; gap < slowMemory.Latency+10; gap++ {
		gaps = append(gaps, gap)
	}
	return append(gaps, 10*slowMemory.Latency, 20*slowMemory.Latency)
}

// works expects requests that arrive from now on to reach a page. Either a put or an atomic comes first.
func (r *timedRig) works(at rig.Place, putFirst bool) {
	r.Store(at.Addr+8, 1)
	if putFirst {
		r.Put(at.Plus(8), zeros(4))
	}
	add := r.Add(at)
	if !putFirst {
		r.Put(at.Plus(8), zeros(4))
	}
	r.untilQuiet()
	r.ends(add, spec.StatusSC)
	r.expect(r.Load(at.Addr+8) == 0, "a put that arrived after its entry was mended did not reach memory")
	r.reaches(at)
}

func mendedContext(r *timedRig) {
	r.start(host.Options{})
	at, hole, context := r.Page(plain), r.Unmapped().Addr, r.ContextEntry()
	good, top := r.Load(context), hole+r.Entry(at, r.Levels())%host.Page4K
	r.FailPage(hole)
	for followers := range 4 {
		for _, gap := range []int{0, 10, 20} { // so that the followers' walks end after the first
			r.Store(context, spec.CtxTable.Set(good, hole>>spec.PageShift))
			r.Invalidate(host.AllContexts(), host.AllPages())
			r.forget()
			first := r.Get(at, 4)
			r.untilRead(top)
			r.Store(context, good)
			r.wait(gap)
			for n := range followers {
				r.Get(at.Plus(n/2*host.Page4K), 4)
			}
			r.until("its answer", func() bool { return r.answered(first) })
			r.ends(first, spec.StatusUR)
			r.works(at, followers%2 == 0)
		}
	}
}
