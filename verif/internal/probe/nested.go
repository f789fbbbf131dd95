package probe

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/vectors/rig"
)

var nestedProbes = []Probe{
	{Name: "pasid-walks-overlap", Doc: "as many nested walks as there are walkers overlap", Scalable: true, Stock: true, Steady: true, run: nestedWalksOverlap},
	{Name: "pasid-caches-hit", Doc: "a nested translation is cached whole, and so are its PASID entry and the upper levels of both stages", Scalable: true, Stock: true, run: nestedCachesHit},
	{Name: "pasid-flagged-pages-hit", Doc: "in each kind of address space, a page of any size that has its flags is read and written without a walk", Scalable: true, Stock: true, run: flaggedPagesHit},
}

func nestedWalksOverlap(r *timedRig) {
	r.startNested(host.DomainConfig{PresetFlags: true})
	r.reaches(r.Page(plain))
	pages := r.plainPages(r.Params.Walkers + 1)
	r.whileHeld("r", len(pages), func(i int) { r.Put(pages[i], []byte{marker}) })
	want := min(r.Params.Walkers, r.Params.QueueDepth)
	r.expect(r.count("ar") == want, "%d nested walks overlap, not %d", r.count("ar"), want)
	r.release()
	for _, at := range pages {
		r.holds(at.Addr, marker)
	}
}

func nestedCachesHit(r *timedRig) {
	const leaves, whole = 2, 50 // reads of a walk that finds the upper levels of both stages, and of the longest
	r.startNested(host.DomainConfig{PresetFlags: true})
	pages := r.plainPages(2)
	other := r.Device.PASID ^ 1 // which is RID_PASID, the one PASID that every unit has besides
	takesReads := func(at rig.Place, least, most int, what string) {
		r.forget()
		r.Store(at.Addr, 0)
		r.Put(at, []byte{marker})
		r.holds(at.Addr, marker)
		r.expect(r.count("ar") >= least && r.count("ar") <= most, "%s took %d reads", what, r.count("ar"))
	}
	takesReads(pages[0], leaves, whole, "the first page")
	takesReads(pages[0].Plus(8), 0, 0, "a page that has been used")
	takesReads(pages[1], leaves, leaves, "the page beside it")

	r.Invalidate(host.ProcessPages(mainDomain, other), host.ProcessPages(mainDomain^1, r.Device.PASID), host.DomainPages(mainDomain^1), host.DomainPASIDs(mainDomain^1))
	takesReads(pages[1], 0, 0, "after invalidations of other PASIDs and domains, a page")

	r.Invalidate(host.ProcessRange(mainDomain, r.Device.PASID, pages[0].IOVA, 0))
	takesReads(pages[1], 0, 0, "after an invalidation of the page beside it, a page")
	takesReads(pages[0], 1, whole, "after an invalidation of its leaf, a page")

	r.EnterPASID(host.DomainConfig{ID: mainDomain + 1, FirstStage: true}, 1)
	dirtied := r.Page(plain)
	takesReads(dirtied, 1, whole, "a page that needs its flags")
	takesReads(dirtied, 0, whole, "a page that has just got them")
	takesReads(dirtied, 0, 0, "a page that has had them since its last walk")
}

func flaggedPagesHit(r *timedRig) {
	r.scalable = true
	r.start(host.Options{})
	for _, enter := range []func(){
		func() {},
		func() { r.EnterPASID(host.DomainConfig{ID: mainDomain, Over: r.Domain}, 1) },
		func() { r.EnterPASID(host.DomainConfig{ID: mainDomain + 1, FirstStage: true}, 1) },
		func() { r.Enter(host.DomainConfig{ID: mainDomain + 2}, nic) },
	} {
		enter()
		for _, size := range []uint64{host.Page4K, host.Page2M, host.Page1G} {
			at := r.Mapped(host.Mapping{PageSize: size, Rights: plain})
			for range 3 { // one sets the flags, and the next caches the leaf
				r.forget()
				r.Put(at, []byte{marker})
				r.Get(at, 4)
				r.untilQuiet()
			}
			r.expect(r.count("ar") == 1, "a put and a get took %d reads in a page of %#x bytes in domain %#x", r.count("ar"), size, r.Domain.Config().ID)
		}
	}
}
