package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// bothWays runs a check with invalidations given by register, and then by queue.
func (r *caseRig) bothWays(check func()) {
	r.start()
	check()
	r.Note("the same through the queue")
	r.Must(r.Host.EnableQueue(0))
	check()
}

// outlives caches a page, moves it, and checks that invalidate ends the old translation.
func (r *caseRig) outlives(page place, invalidate func()) place {
	r.reaches(page)
	page = r.Move(page)
	invalidate()
	r.reaches(page)
	return page
}

// switchesContext caches the contexts of some devices, points them at a new
// domain, and checks that the descriptor for the old one ends the old contexts.
func (r *caseRig) switchesContext(devices []spec.SID, descriptor func(old uint16) host.Descriptor) {
	old := r.Domain.Config().ID + 1
	r.Enter(host.DomainConfig{ID: old}, devices[0])
	page := r.Page(pteR | pteW)
	for _, r.Device.ID = range devices {
		r.Must(r.Domain.Attach(r.Device.ID))
		r.reaches(page)
	}
	r.Enter(host.DomainConfig{ID: old + 1}, nic)
	page = r.Mapped(host.Mapping{IOVA: page.IOVA, Rights: pteR | pteW})
	lo, hi := r.Domain.ContextEntry()
	for _, r.Device.ID = range devices {
		r.Store(r.ContextEntry(), lo, hi)
	}
	r.Invalidate(descriptor(old), host.DomainPages(old))
	for _, r.Device.ID = range devices {
		r.reaches(page)
	}
	r.Invalidate(host.AllContexts()) // the driver does not know of the new domain
}

var invalidation = []testCase{
	{"before-any-srtp", anyUnit, "§translation step 1: until the first SRTP there is no root table (0x08), at 0 or at RTADDR, whose mode does not count yet", func(r *caseRig) {
		r.Enter(host.DomainConfig{ID: mainDomain, HideFaults: true}, nic)
		page := r.Page(pteR | pteW)
		r.Store(spec.RootBytes*uint64(nic.Bus()), r.rootPointer())
		for _, ttm := range []uint64{spec.TTMLegacy, 1} {
			r.askMode(ttm)
			r.Write32(spec.RegGCMD, spec.GcmdTE.Mask())
			r.Invalidate(host.AllContexts(), host.AllPages())
			r.translatesNothing(page, spec.FaultRootAccess)
		}
		r.holds(page, zeros(8))
		r.Note("a root table that SRTP has taken may lie at 0, and outlasts TE")
		r.Write64(spec.RegRTADDR, 0)
		r.Write32(spec.RegGCMD, spec.GcmdSRTP.Mask())
		r.Write32(spec.RegGCMD, spec.GcmdTE.Mask())
		r.reaches(page)
	}},
	{"iotlb-global", anyUnit, "§invalidation: a global invalidation ends every cached page", func(r *caseRig) {
		r.bothWays(func() { r.outlives(r.Page(pteR|pteW), func() { r.Invalidate(host.AllPages()) }) })
	}},
	{"iotlb-domain", anyUnit, "§invalidation: a domain's invalidation ends its cached pages", func(r *caseRig) {
		r.bothWays(func() { r.outlives(r.Page(pteR|pteW), func() { r.Invalidate(host.DomainPages(mainDomain)) }) })
	}},
	{"iotlb-pages", anyUnit, "§invalidation: a page-selective invalidation covers the aligned block of 2^AM pages that holds its address", func(r *caseRig) {
		r.bothWays(func() {
			for _, am := range []int{0, 1, 4, 9, spec.MaxAddressMask} {
				block := r.Fresh(host.Page4K<<am, host.Page4K<<am).IOVA
				last := block + host.Page4K<<am - host.Page4K
				page := r.Mapped(host.Mapping{IOVA: last, Rights: pteR | pteW})
				r.outlives(page, func() { r.Invalidate(host.Pages(mainDomain, block, am)) })
				if am > 0 {
					page = r.Mapped(host.Mapping{IOVA: block, Rights: pteR | pteW})
					r.outlives(page, func() { r.Invalidate(host.Pages(mainDomain, last, am)) })
				}
			}
		})
	}},
	{"iotlb-top-page", anyUnit, "§invalidation: a page-selective invalidation compares every address bit of the widest table", func(r *caseRig) {
		r.start()
		page := r.Mapped(host.Mapping{IOVA: 1<<r.Params.IOVABits - host.Page4K, Rights: pteR | pteW})
		r.outlives(page, func() { r.Invalidate(host.Pages(mainDomain, page.IOVA, 0)) })
	}},
	{"iotlb-high-bits", anyUnit, "§invalidation: a page-selective invalidation ignores address bits from iova_bits up, for leaves of every size and for upper levels", func(r *caseRig) {
		r.bothWays(func() {
			for _, high := range []uint64{1 << r.Params.IOVABits, 1 << 63, ones << r.Params.IOVABits} {
				for i, size := range pageSizes {
					m := host.Mapping{PageSize: size, Rights: pteR | pteW}
					at := r.Mapped(m)
					r.reaches(at)
					m.Addr = r.Fresh(size, size).Addr
					r.Store(r.Entry(at, i+1), m.Leaf())
					r.Invalidate(host.Pages(mainDomain, at.IOVA|high, spec.LevelBits*i))
					r.reaches(place{IOVA: at.IOVA, Addr: m.Addr})
				}
				page := r.Mapped(host.Mapping{IOVA: r.Fresh(host.Page2M, host.Page2M).IOVA, Rights: pteR | pteW})
				r.reaches(page)
				r.Store(r.Entry(page, 2), 0)
				r.Invalidate(host.Pages(mainDomain, page.IOVA|high, spec.LevelBits))
				r.denied(page)
			}
		})
	}},
	{"large-pages", anyUnit, "§invalidation: an invalidation that covers a large page ends it", func(r *caseRig) {
		r.bothWays(func() {
			for _, size := range pageSizes[1:] {
				at := r.Mapped(host.Mapping{PageSize: size, Rights: pteR | pteW})
				r.reaches(at.Plus(int(size - 8)))
				at.Addr = r.Fresh(size, size).Addr
				r.Must(r.Domain.Remap(host.Mapping{IOVA: at.IOVA, Addr: at.Addr, PageSize: size, Rights: pteR | pteW}))
				r.reaches(at.Plus(int(size - 8)))
			}
		})
	}},
	{"page-size-changes", anyUnit, "§invalidation: after an invalidation, a large page may be split and joined again", func(r *caseRig) {
		r.start()
		at := r.Mapped(host.Mapping{PageSize: host.Page2M, Rights: pteR | pteW})
		for _, size := range []uint64{host.Page4K, host.Page2M} {
			r.reaches(at.Plus(0x7000))
			at.Addr = r.Fresh(host.Page2M, host.Page2M).Addr
			r.Must(r.Domain.Remap(host.Mapping{IOVA: at.IOVA, Addr: at.Addr, Size: host.Page2M, PageSize: size, Rights: pteR | pteW}))
		}
		r.reaches(at.Plus(0x7000))
		r.Must(r.Domain.Unmap(at.IOVA, host.Page2M))
		r.denied(at.Plus(0x7000))
	}},
	{"context-global", anyUnit, "§invalidation: a global invalidation ends every cached context", func(r *caseRig) {
		r.bothWays(func() {
			r.switchesContext([]spec.SID{gpu, 0x0001}, func(uint16) host.Descriptor { return host.AllContexts() })
		})
	}},
	{"context-domain", anyUnit, "§invalidation: a domain's invalidation ends the cached contexts that name it", func(r *caseRig) {
		r.bothWays(func() { r.switchesContext([]spec.SID{gpu, 0x0001}, host.DomainContexts) })
	}},
	{"context-device", anyUnit, "§invalidation: a device's invalidation ends its context, and FM widens it to its sibling functions", func(r *caseRig) {
		r.bothWays(func() {
			for fm, sibling := range []spec.SID{gpu, gpu ^ 4, gpu ^ 6, gpu ^ 7} {
				r.switchesContext([]spec.SID{gpu, sibling}, func(old uint16) host.Descriptor { return host.DeviceContext(old, gpu, fm) })
			}
		})
	}},
	{"srtp", anyUnit, "§invalidation: RTADDR acts at SRTP, which empties the caches", func(r *caseRig) {
		r.start()
		page, root := r.Page(pteR|pteW), r.Address(r.Host.RootTable())
		r.Write64(spec.RegRTADDR, r.Unmapped().Addr)
		r.reaches(page)
		r.Write32(spec.RegGCMD, spec.Mask(spec.GcmdTE, spec.GcmdSRTP))
		r.blocked(page, spec.FaultRootAbsent)
		page = r.Move(page)
		r.Write64(spec.RegRTADDR, root)
		r.Write32(spec.RegGCMD, spec.Mask(spec.GcmdTE, spec.GcmdSRTP))
		r.reaches(page)
	}},
	{"srtp-after-one-page", anyUnit, "§invalidation: SRTP empties the caches whatever the last invalidation covered", func(r *caseRig) {
		r.start()
		page, other := r.Page(pteR|pteW), r.Page(pteR|pteW)
		r.outlives(page, func() {
			r.Invalidate(host.Pages(mainDomain, other.IOVA, 0))
			r.Write32(spec.RegGCMD, spec.Mask(spec.GcmdTE, spec.GcmdSRTP))
		})
	}},
	{"srtp-every-requester", anyUnit, "§invalidation: SRTP ends the cached context of any requester", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		for _, device := range []spec.SID{nic, ^nic} {
			r.Must(r.Domain.Attach(device))
			r.Device.ID = device
			r.reaches(page)
			r.Store(r.Address(r.Host.ContextEntryAddr(device)), 0)
			r.Write32(spec.RegGCMD, spec.Mask(spec.GcmdTE, spec.GcmdSRTP))
			r.blocked(page, spec.FaultContextAbsent)
		}
	}},
	{"te-change", anyUnit, "§invalidation: a change of TE empties the caches", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		r.outlives(page, func() {
			r.Must(r.Host.SetTranslation(false))
			r.reaches(rig.Direct(page.IOVA))
			r.Must(r.Host.SetTranslation(true))
		})
	}},
	{"en-change", oneLog, "§invalidation: a change of AA_CTL.EN empties the caches", func(r *caseRig) {
		r.start()
		page := r.outlives(r.Page(pteR|pteW), func() { r.Must(r.Host.SetActive(false)) })
		r.outlives(page, func() { r.Must(r.Host.SetActive(true)) })
	}},
	{"registers-with-queue-on", anyUnit, "§invalidation: CCMD and the IOTLB register also work while the queue is on", func(r *caseRig) {
		r.start()
		r.Must(r.Host.EnableQueue(0))
		r.outlives(r.Page(pteR|pteW), func() { r.Must(r.Host.InvalidateByRegister(host.AllContexts(), host.AllPages())) })
	}},
	{"ccmd-report", anyUnit, "§invalidation: CCMD reports the granularity asked, or 0 without the start bit, and keeps its other fields", func(r *caseRig) {
		const fields = 0x3_1234_5678
		for _, granularity := range []uint64{1, 0, 2, 3} {
			asked := spec.CcmdCIRG.Put(granularity) | fields
			r.Write64(spec.RegCCMD, asked|spec.CcmdICC.Mask())
			r.reads64(spec.RegCCMD, asked|spec.CcmdCAIG.Put(granularity))
		}
		r.Note("the low half alone leaves the report as it is")
		r.Write32(spec.RegCCMD, 9)
		r.reads64(spec.RegCCMD, 0x7800_0003_0000_0009)
		r.Write64(spec.RegCCMD, ones>>1)
		r.reads64(spec.RegCCMD, 0x6000_0003_FFFF_FFFF)
	}},
	{"iotlb-report", anyUnit, "§invalidation: the IOTLB register reports the granularity asked, or 0 without the start bit or if a page's AM exceeds MAMV", func(r *caseRig) {
		const fields = 0x3_1234 << 32
		for _, c := range []struct{ am, asked, done uint64 }{{18, 3, 3}, {19, 3, 0}, {19, 2, 2}, {0, 0, 0}, {32, 3, 0}, {63, 1, 1}} {
			asked := spec.IotlbIIRG.Put(c.asked) | fields
			r.Write64(spec.RegIVA, c.am)
			r.Write64(spec.RegIOTLB, asked|spec.IotlbIVT.Mask())
			r.reads64(spec.RegIOTLB, asked|spec.IotlbIAIG.Put(c.done))
			r.reads64(spec.RegIVA, c.am)
		}
		r.Write64(spec.RegIOTLB, ones>>1)
		r.reads64(spec.RegIOTLB, 0x3003_FFFF_0000_0000)
		r.noFault()
	}},
}
