package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// bothWays runs a check with invalidations given by register, and then by queue.
func (b *bench) bothWays(check func()) {
	b.start()
	check()
	b.note("the same through the queue")
	b.must(b.host.EnableQueue(0))
	check()
}

// outlives caches a page, moves it, and checks that invalidate ends the old translation.
func (b *bench) outlives(page place, invalidate func()) place {
	b.reaches(page)
	page = b.move(page)
	invalidate()
	b.reaches(page)
	return page
}

// switchesContext caches the contexts of some devices, points them at a new
// domain, and checks that the descriptor for the old one ends the old contexts.
func (b *bench) switchesContext(devices []spec.SID, descriptor func(old uint16) host.Descriptor) {
	old := b.domain.Config().ID + 1
	b.enter(host.DomainConfig{ID: old}, devices[0])
	page := b.page(pteR | pteW)
	for _, b.device = range devices {
		b.must(b.domain.Attach(b.device))
		b.reaches(page)
	}
	b.enter(host.DomainConfig{ID: old + 1}, nic)
	page = b.mapped(host.Mapping{IOVA: page.iova, Rights: pteR | pteW})
	lo, hi := b.domain.ContextEntry()
	for _, b.device = range devices {
		b.poke(b.contextEntry(), lo, hi)
	}
	b.invalidate(descriptor(old), host.DomainPages(old))
	for _, b.device = range devices {
		b.reaches(page)
	}
	b.invalidate(host.AllContexts()) // the driver does not know of the new domain
}

var invalidation = []testCase{
	{"iotlb-global", anyUnit, "§5: a global invalidation ends every cached page", func(b *bench) {
		b.bothWays(func() { b.outlives(b.page(pteR|pteW), func() { b.invalidate(host.AllPages()) }) })
	}},
	{"iotlb-domain", anyUnit, "§5: a domain's invalidation ends its cached pages", func(b *bench) {
		b.bothWays(func() { b.outlives(b.page(pteR|pteW), func() { b.invalidate(host.DomainPages(mainDomain)) }) })
	}},
	{"iotlb-pages", anyUnit, "§5: a page-selective invalidation covers the aligned block of 2^AM pages that holds its address", func(b *bench) {
		b.bothWays(func() {
			for _, am := range []int{0, 1, 4, 9, spec.MaxAddressMask} {
				block := b.fresh(host.Page4K<<am, host.Page4K<<am).iova
				last := block + host.Page4K<<am - host.Page4K
				page := b.mapped(host.Mapping{IOVA: last, Rights: pteR | pteW})
				b.outlives(page, func() { b.invalidate(host.Pages(mainDomain, block, am)) })
				if am > 0 {
					page = b.mapped(host.Mapping{IOVA: block, Rights: pteR | pteW})
					b.outlives(page, func() { b.invalidate(host.Pages(mainDomain, last, am)) })
				}
			}
		})
	}},
	{"iotlb-top-page", anyUnit, "§5: a page-selective invalidation compares every address bit of the widest table", func(b *bench) {
		b.start()
		page := b.mapped(host.Mapping{IOVA: 1<<b.p.IOVABits - host.Page4K, Rights: pteR | pteW})
		b.outlives(page, func() { b.invalidate(host.Pages(mainDomain, page.iova, 0)) })
	}},
	{"iotlb-high-bits", anyUnit, "§5: a page-selective invalidation ignores address bits from iova_bits up, for leaves of every size and for upper levels", func(b *bench) {
		b.bothWays(func() {
			for _, high := range []uint64{1 << b.p.IOVABits, 1 << 63, ones << b.p.IOVABits} {
				for i, size := range pageSizes {
					m := host.Mapping{PageSize: size, Rights: pteR | pteW}
					at := b.mapped(m)
					b.reaches(at)
					m.Addr = b.fresh(size, size).addr
					b.poke(b.entry(at, i+1), m.Leaf())
					b.invalidate(host.Pages(mainDomain, at.iova|high, spec.LevelBits*i))
					b.reaches(place{at.iova, m.Addr})
				}
				page := b.mapped(host.Mapping{IOVA: b.fresh(host.Page2M, host.Page2M).iova, Rights: pteR | pteW})
				b.reaches(page)
				b.poke(b.entry(page, 2), 0)
				b.invalidate(host.Pages(mainDomain, page.iova|high, spec.LevelBits))
				b.denied(page)
			}
		})
	}},
	{"large-pages", anyUnit, "§5: an invalidation that covers a large page ends it", func(b *bench) {
		b.bothWays(func() {
			for _, size := range pageSizes[1:] {
				at := b.mapped(host.Mapping{PageSize: size, Rights: pteR | pteW})
				b.reaches(at.plus(int(size - 8)))
				at.addr = b.fresh(size, size).addr
				b.must(b.domain.Remap(host.Mapping{IOVA: at.iova, Addr: at.addr, PageSize: size, Rights: pteR | pteW}))
				b.reaches(at.plus(int(size - 8)))
			}
		})
	}},
	{"page-size-changes", anyUnit, "§5: after an invalidation, a large page may be split and joined again", func(b *bench) {
		b.start()
		at := b.mapped(host.Mapping{PageSize: host.Page2M, Rights: pteR | pteW})
		for _, size := range []uint64{host.Page4K, host.Page2M} {
			b.reaches(at.plus(0x7000))
			at.addr = b.fresh(host.Page2M, host.Page2M).addr
			b.must(b.domain.Remap(host.Mapping{IOVA: at.iova, Addr: at.addr, Size: host.Page2M, PageSize: size, Rights: pteR | pteW}))
		}
		b.reaches(at.plus(0x7000))
		b.must(b.domain.Unmap(at.iova, host.Page2M))
		b.denied(at.plus(0x7000))
	}},
	{"context-global", anyUnit, "§5: a global invalidation ends every cached context", func(b *bench) {
		b.bothWays(func() {
			b.switchesContext([]spec.SID{gpu, 0x0001}, func(uint16) host.Descriptor { return host.AllContexts() })
		})
	}},
	{"context-domain", anyUnit, "§5: a domain's invalidation ends the cached contexts that name it", func(b *bench) {
		b.bothWays(func() { b.switchesContext([]spec.SID{gpu, 0x0001}, host.DomainContexts) })
	}},
	{"context-device", anyUnit, "§5: a device's invalidation ends its context, and FM widens it to its sibling functions", func(b *bench) {
		b.bothWays(func() {
			for fm, sibling := range []spec.SID{gpu, gpu ^ 4, gpu ^ 6, gpu ^ 7} {
				b.switchesContext([]spec.SID{gpu, sibling}, func(old uint16) host.Descriptor { return host.DeviceContext(old, gpu, fm) })
			}
		})
	}},
	{"srtp", anyUnit, "§5: RTADDR acts at SRTP, which empties the caches", func(b *bench) {
		b.start()
		page, root := b.page(pteR|pteW), b.address(b.host.RootTable())
		b.write64(spec.RegRTADDR, b.fresh(host.Page4K, 0).addr)
		b.reaches(page)
		b.write32(spec.RegGCMD, mask(spec.GcmdTE, spec.GcmdSRTP))
		b.blocked(page, spec.FaultRootAbsent)
		page = b.move(page)
		b.write64(spec.RegRTADDR, root)
		b.write32(spec.RegGCMD, mask(spec.GcmdTE, spec.GcmdSRTP))
		b.reaches(page)
	}},
	{"srtp-after-one-page", anyUnit, "§5: SRTP empties the caches whatever the last invalidation covered", func(b *bench) {
		b.start()
		page, other := b.page(pteR|pteW), b.page(pteR|pteW)
		b.outlives(page, func() {
			b.invalidate(host.Pages(mainDomain, other.iova, 0))
			b.write32(spec.RegGCMD, mask(spec.GcmdTE, spec.GcmdSRTP))
		})
	}},
	{"srtp-every-requester", anyUnit, "§5: SRTP ends the cached context of any requester", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		for _, device := range []spec.SID{nic, ^nic} {
			b.must(b.domain.Attach(device))
			b.device = device
			b.reaches(page)
			b.poke(b.address(b.host.ContextEntryAddr(device)), 0)
			b.write32(spec.RegGCMD, mask(spec.GcmdTE, spec.GcmdSRTP))
			b.blocked(page, spec.FaultContextAbsent)
		}
	}},
	{"te-change", anyUnit, "§5: a change of TE empties the caches", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		b.outlives(page, func() {
			b.must(b.host.SetTranslation(false))
			b.reaches(direct(page.iova))
			b.must(b.host.SetTranslation(true))
		})
	}},
	{"en-change", oneLog, "§5: a change of AA_CTL.EN empties the caches", func(b *bench) {
		b.start()
		page := b.outlives(b.page(pteR|pteW), func() { b.must(b.host.SetActive(false)) })
		b.outlives(page, func() { b.must(b.host.SetActive(true)) })
	}},
	{"registers-with-queue-on", anyUnit, "§5: CCMD and the IOTLB register also work while the queue is on", func(b *bench) {
		b.start()
		b.must(b.host.EnableQueue(0))
		b.outlives(b.page(pteR|pteW), func() { b.must(b.host.InvalidateByRegister(host.AllContexts(), host.AllPages())) })
	}},
	{"ccmd-report", anyUnit, "§5: CCMD reports the granularity asked, or 0 without the start bit, and keeps its other fields", func(b *bench) {
		const fields = 0x3_1234_5678
		for _, granularity := range []uint64{1, 0, 2, 3} {
			asked := spec.CcmdCIRG.Put(granularity) | fields
			b.write64(spec.RegCCMD, asked|spec.CcmdICC.Mask())
			b.reads64(spec.RegCCMD, asked|spec.CcmdCAIG.Put(granularity))
		}
		b.note("the low half alone leaves the report as it is")
		b.write32(spec.RegCCMD, 9)
		b.reads64(spec.RegCCMD, 0x7800_0003_0000_0009)
		b.write64(spec.RegCCMD, ones>>1)
		b.reads64(spec.RegCCMD, 0x6000_0003_FFFF_FFFF)
	}},
	{"iotlb-report", anyUnit, "§5: the IOTLB register reports the granularity asked, or 0 without the start bit or if a page's AM exceeds MAMV", func(b *bench) {
		const fields = 0x3_1234 << 32
		for _, c := range []struct{ am, asked, done uint64 }{{18, 3, 3}, {19, 3, 0}, {19, 2, 2}, {0, 0, 0}, {32, 3, 0}, {63, 1, 1}} {
			asked := spec.IotlbIIRG.Put(c.asked) | fields
			b.write64(spec.RegIVA, c.am)
			b.write64(spec.RegIOTLB, asked|spec.IotlbIVT.Mask())
			b.reads64(spec.RegIOTLB, asked|spec.IotlbIAIG.Put(c.done))
			b.reads64(spec.RegIVA, c.am)
		}
		b.write64(spec.RegIOTLB, ones>>1)
		b.reads64(spec.RegIOTLB, 0x3003_FFFF_0000_0000)
		b.noFault()
	}},
}
