package probe

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

var faultProbes = []Probe{
	{Name: "mended-leaf", Doc: "§5: a leaf that has only given faults is neither cached nor handed to a later request that shares its walk", Steady: true, bench: slowMemory, run: mendedLeaf},
	{Name: "mended-context", Doc: "§5: a context whose top table is unreadable is gone after the turn of the request that finds that", Steady: true, bench: slowMemory, run: mendedContext},
}

// mendedLeaf lets requests fault on a leaf, beside the walk for another page, and mends it a little later each time.
func mendedLeaf(r *rig) {
	r.start(host.Options{})
	put, get, add := func(iova uint64) { r.put(iova, 4) }, func(iova uint64) { r.get(iova, 4) }, func(iova uint64) { r.add(iova) }
	type flaw struct {
		leaf    host.Mapping
		request func(iova uint64)
	}
	flaws := []flaw{
		{host.Mapping{Rights: host.R}, put},
		{host.Mapping{Rights: host.W}, get},
		{host.Mapping{Rights: host.R}, add},
		{host.Mapping{Rights: plain, Addr: spec.InterruptBase}, put},
		{host.Mapping{Rights: plain, Addr: spec.InterruptBase}, func(iova uint64) { r.get(iova, 0) }},
		{host.Mapping{Rights: host.R, PageSize: host.Page2M}, put},
		{host.Mapping{Rights: host.W, PageSize: host.Page1G}, get},
	}
	if r.p.Logs > 0 {
		flaws = append(flaws, flaw{host.Mapping{Rights: host.FL}, put})
	}
	for _, f := range flaws {
		good := host.Mapping{PageSize: max(f.leaf.PageSize, host.Page4K), Rights: plain}
		good.IOVA = r.address(r.iovas.AllocAligned(good.PageSize, good.PageSize))
		good.Addr = r.address(r.frames.AllocAligned(good.PageSize, good.PageSize))
		at, bad := r.mapped(good), f.leaf
		if bad.Addr == 0 {
			bad.Addr = good.Addr
		}
		entry := r.entry(at, map[uint64]int{host.Page4K: 1, host.Page2M: 2, host.Page1G: 3}[good.PageSize])
		for n, gap := range mendingGaps() {
			other := r.page(plain)
			r.store(entry, bad.Leaf())
			r.drive(r.host.Invalidate(host.DomainPages(mainDomain)))
			r.forget()
			for range 1 + n%3 {
				f.request(at.iova + 16)
				r.get(other.iova, 4)
			}
			r.untilRead(entry)
			r.wait(gap)
			r.store(entry, good.Leaf())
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
func (r *rig) works(at page, putFirst bool) {
	r.store(at.addr+8, 1)
	if putFirst {
		r.put(at.iova+8, 4)
	}
	add := r.add(at.iova)
	if !putFirst {
		r.put(at.iova+8, 4)
	}
	r.settle()
	r.ends(add, spec.StatusSC)
	r.expect(r.load(at.addr+8) == 0, "a put that arrived after its entry was mended did not reach memory")
	r.reaches(at)
}

func mendedContext(r *rig) {
	r.start(host.Options{})
	at, hole, context := r.page(plain), r.frame(), r.address(r.host.ContextEntryAddr(nic))
	good, top := r.load(context), hole+r.entry(at, r.domain.Config().Levels)%host.Page4K
	r.failPage(slverr, hole)
	for followers := range 4 {
		for _, gap := range []int{0, 10, 20} { // so that the followers' walks end after the first
			r.store(context, spec.CtxTable.Set(good, hole>>spec.PageShift))
			r.drive(r.host.Invalidate(host.AllContexts(), host.AllPages()))
			r.forget()
			first := r.get(at.iova, 4)
			r.untilRead(top)
			r.store(context, good)
			r.wait(gap)
			for n := range uint64(followers) {
				r.send(pcie_tlp.NewGet(nic, r.nextTag(), at.iova+n/2*host.Page4K, 4))
			}
			r.until("its answer", func() bool { return r.answered(first) })
			r.ends(first, spec.StatusUR)
			r.works(at, followers%2 == 0)
		}
	}
}
