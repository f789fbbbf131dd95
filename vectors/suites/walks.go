package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// pageSizes is indexed by the level of the leaf, less one.
var pageSizes = []uint64{host.Page4K, host.Page2M, host.Page1G}

// eachDepth moves nic through a domain of each depth that the unit supports.
func (b *bench) eachDepth(c host.DomainConfig, visit func(width int)) {
	for c.Levels = 3; c.Levels <= b.p.MaxAW()+spec.LevelsAboveAW; c.Levels++ {
		c.ID++
		b.notef("%d levels", c.Levels)
		b.enter(c, nic)
		visit(spec.PageShift + spec.LevelBits*c.Levels)
	}
}

func (b *bench) rootEntry() uint64    { return b.address(b.host.RootEntryAddr(b.device)) }
func (b *bench) contextEntry() uint64 { return b.address(b.host.ContextEntryAddr(b.device)) }

// rootPointer is the root entry that the driver wrote.
func (b *bench) rootPointer() uint64 { return b.contextEntry()&^(host.Page4K-1) | spec.RootP.Mask() }

// flipContext rewrites the current device's context entry with some bits inverted.
func (b *bench) flipContext(lo, hi uint64) {
	goodLo, goodHi := b.domain.ContextEntry()
	b.rewrite(b.contextEntry(), goodLo^lo, goodHi^hi)
}

// wide returns the two words of an entry in which only one bit is set.
func wide(bit int) (lo, hi uint64) {
	var words [2]uint64
	words[bit/64] = 1 << (bit % 64)
	return words[0], words[1]
}

// reservedPagingBits returns the bits that no present paging entry may have.
func (b *bench) reservedPagingBits() []int {
	bits := []int{11, 62}
	if b.p.HAW < 52 {
		bits = append(bits, b.p.HAW, 51)
	}
	return bits
}

var walks = []testCase{
	{"depths-and-page-sizes", anyUnit, "§5: tables of every supported depth map 4K, 2M and 1G pages, up to the top of both address spaces", func(b *bench) {
		b.start()
		b.eachDepth(host.DomainConfig{}, func(width int) {
			for i, size := range pageSizes {
				for _, m := range []host.Mapping{
					{IOVA: 0x0155_AA55_AA55_A000&(1<<width-1)&^(size-1) ^ uint64(i)<<33},
					{IOVA: 1<<width - size - uint64(i)<<30, Addr: 1<<b.p.HAW - size},
				} {
					m.PageSize, m.Rights = size, pteR|pteW
					at := b.mapped(m)
					b.reaches(at.plus(int(0x2AAA_AAA8 & (size - 1))))
					b.reaches(at.plus(int(size - 8)))
				}
			}
		})
	}},
	{"address-width", anyUnit, "§5 step 4: an address beyond the context's width is 0x04, though its low bits are mapped and cached", func(b *bench) {
		b.start()
		b.eachDepth(host.DomainConfig{}, func(width int) {
			page := b.page(pteR | pteW)
			b.reaches(page)
			b.blocked(direct(page.iova|1<<width), spec.FaultAddressWidth)
			b.blocked(direct(page.iova|1<<63), spec.FaultAddressWidth)
		})
	}},
	{"pass-through", anyUnit, "§5 step 3: pass-through reaches everything that both AW and haw allow, and the rest is 0x04", func(b *bench) {
		b.start()
		b.eachDepth(host.DomainConfig{PassThrough: true, Active: true}, func(width int) {
			width = min(width, b.p.HAW)
			b.blocked(direct(1<<width), spec.FaultAddressWidth) // before the context is cached
			b.reaches(lowMemory)
			b.reaches(direct(1<<width - 8))
			for bit := width; bit < 64; bit++ {
				b.faults(b.put(direct(1<<bit|lowMemory.iova), b.data(8)), spec.FaultAddressWidth)
			}
			b.faults(b.get(direct(1<<width), 0), spec.FaultAddressWidth)
			b.faults(b.add(direct(1<<width)), spec.FaultAddressWidth)
		})
	}},
	{"pass-through-pointer", anyUnit, "§5 step 1: pass-through, and no other TT, ignores the whole table pointer; the entry's other checks stay", func(b *bench) {
		b.start()
		b.enter(host.DomainConfig{ID: 1, PassThrough: true}, gpu)
		b.failPage(0x5000)
		for _, pointer := range []uint64{0x5000, 1 << b.p.HAW, 1 << 63, spec.CtxTable.Mask()} {
			b.flipContext(pointer, 0)
			b.reaches(lowMemory)
		}
		for _, bit := range []int{4, 11, 71, 88, 127} {
			b.flipContext(wide(bit))
			b.faults(b.get(lowMemory, 4), spec.FaultContextReserved)
		}
		for _, tt := range []uint64{spec.TTWalk, 1, 3} {
			b.flipContext(spec.CtxTT.Put(tt^spec.TTPassThrough)|1<<b.p.HAW, 0)
			b.faults(b.get(lowMemory, 4), spec.FaultContextReserved)
		}
		b.flipContext(1<<63, spec.CtxAW.Put(uint64(b.p.MaxAW())))
		b.faults(b.get(lowMemory, 4), spec.FaultContextInvalid)
	}},
	{"devices-and-domains", anyUnit, "§5: each requester has its own context, and each domain its own pages", func(b *bench) {
		b.start()
		devices, pages := []spec.SID{0x0000, 0x0001, 0x0080, 0x0100, 0x8000, 0xFFFF}, []place{}
		for i, device := range devices {
			b.enter(host.DomainConfig{ID: 0xFFFF << (3 * i)}, device)
			pages = append(pages, b.mapped(host.Mapping{IOVA: 0x5000, Rights: pteR | pteW}))
		}
		for range 2 { // the second time from the caches
			for i, device := range devices {
				b.device = device
				b.reaches(pages[i])
			}
		}
	}},
	{"more-than-the-caches-hold", anyUnit, "§3, §5: translations stay right while contexts and pages are evicted and walks overlap", func(b *bench) {
		const devices, pages = 24, 48
		b.start()
		for i := range devices {
			b.must(b.domain.Attach(spec.SID(i)))
		}
		var places []place
		for i := range pages { // far enough apart to share a set and nothing else
			places = append(places, b.mapped(host.Mapping{IOVA: uint64(i+8) << 30, Rights: pteR | pteW, PageSize: pageSizes[i%4%3]}))
		}
		var want replies
		for i, at := range places {
			b.device = spec.SID(i % devices)
			b.put(at, u32(uint32(i+1)))
		}
		for i, at := range places {
			b.device = spec.SID(i * 5 % devices)
			want.add(b.get(at, 4), u32(uint32(i+1)))
		}
		b.returnAll(want)
		for i, at := range places {
			b.holds(at, u32(uint32(i+1)))
		}
	}},
	{"root-entry", anyUnit, "§5 step 1: a root entry is unreadable (0x08), then absent (0x01), then has a reserved bit (0x0A)", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		for _, bit := range []int{1, 11, b.p.HAW, 63, 64, 127} {
			lo, hi := wide(bit)
			b.rewrite(b.rootEntry(), b.rootPointer()|lo, hi)
			b.faults(b.get(page, 4), spec.FaultRootReserved)
		}
		b.rewrite(b.rootEntry(), ^spec.RootP.Mask(), 1)
		b.blocked(page, spec.FaultRootAbsent)
		b.failReads(b.rootEntry())
		b.blocked(page, spec.FaultRootAccess)
		b.heal()
		b.poke(b.rootEntry(), b.rootPointer(), 0)
		b.reaches(page)
	}},
	{"context-entry", anyUnit, "§5 step 1: a context entry is unreadable (0x09), then absent (0x02), then has a reserved bit (0x0B); bits 70:68 are free", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		for _, bit := range []int{4, 11, b.p.HAW, 63, 71, 88, 127} {
			b.flipContext(wide(bit))
			b.faults(b.get(page, 4), spec.FaultContextReserved)
		}
		b.flipContext(spec.CtxP.Mask()|1<<4, 0)
		b.blocked(page, spec.FaultContextAbsent)
		b.failReads(b.contextEntry())
		b.blocked(page, spec.FaultContextAccess)
		b.heal()
		b.flipContext(0, spec.CtxIgnored.Mask())
		b.reaches(page)
	}},
	{"context-invalid", anyUnit, "§5 step 1: TT 1 or 3, or an unsupported AW, is 0x03, after reserved bits", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		for _, tt := range []uint64{1, 3} {
			b.flipContext(spec.CtxTT.Put(tt), 0)
			b.blocked(page, spec.FaultContextInvalid)
		}
		for _, aw := range []int{0, b.p.MaxAW() + 1, 5, 7} {
			for _, tt := range []uint64{spec.TTWalk, spec.TTPassThrough} {
				b.flipContext(spec.CtxTT.Put(tt), spec.CtxAW.Put(uint64(aw^b.p.MaxAW())))
				b.faults(b.get(page, 4), spec.FaultContextInvalid)
			}
		}
		b.flipContext(spec.CtxTT.Put(3)|1<<4, 0)
		b.blocked(page, spec.FaultContextReserved)
	}},
	{"address-type", anyUnit, "§5 step 2: AT 1 or 2 is 0x0D, after the context's own faults, cached page or not, and in pass-through", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		b.reaches(page)
		b.faults(b.send(withAT(b.getTLP(page, 8), atRequest)), spec.FaultAddressType)
		b.faults(b.send(withAT(b.putTLP(page, b.data(4)), atTranslated)), spec.FaultAddressType)
		b.faults(b.send(withAT(b.atomicTLP(pcie_tlp.Swap, direct(1<<62), b.data(4)), atTranslated)), spec.FaultAddressType)
		b.device = nic + 1
		b.faults(b.send(withAT(b.getTLP(page, 8), atTranslated)), spec.FaultContextAbsent)
		b.enter(host.DomainConfig{PassThrough: true}, gpu)
		b.faults(b.send(withAT(b.getTLP(lowMemory, 8), atTranslated)), spec.FaultAddressType)
	}},
	{"absent-entry", anyUnit, "§5 step 5: an absent entry at any level denies, whatever else it holds, and is not cached", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		for level := b.levels(); level > 1; level-- {
			b.rewrite(b.entry(page, level), ^uint64(pteR|pteW|1<<7))
			b.denied(page)
			b.poke(b.entry(page, level), b.pointer(page, level))
			b.reaches(page)
		}
		b.rewrite(b.entry(page, 1), ^uint64(0x7F))
		b.denied(page)
		b.poke(b.entry(page, 1), page.addr|uint64(pteR|pteW))
		b.reaches(page)
	}},
	{"reserved-in-leaf", anyUnit, "§5 step 5: a reserved bit in a leaf of any size is 0x0C, and is not cached", func(b *bench) {
		b.start()
		for i, size := range pageSizes {
			m := host.Mapping{Rights: pteR | pteW, PageSize: size}
			at := b.mapped(m)
			m.Addr = at.addr
			for _, bit := range append(b.reservedPagingBits(), [][]int{nil, {12, 20}, {12, 21, 29}}[i]...) {
				b.poke(b.entry(at, i+1), m.Leaf()|1<<bit)
				b.faults(b.get(at, 4), spec.FaultPagingReserved)
			}
			b.poke(b.entry(at, i+1), m.Leaf())
			b.reaches(at)
		}
	}},
	{"ignored-bits", anyUnit, "§5: a plain context ignores bits 63, 61:52, 10:8 and 6:2 at every level, and bit 7 of a 4K leaf", func(b *bench) {
		const ignored = 1<<63 | 0x3FF<<52 | 7<<8 | 0x1F<<2
		b.start()
		b.enter(host.DomainConfig{ID: 1}, gpu)
		page := b.page(pteR | pteW)
		for level := b.levels(); level > 1; level-- {
			b.poke(b.entry(page, level), b.pointer(page, level)|ignored)
		}
		b.rewrite(b.entry(page, 1), page.addr|uint64(pteR|pteW)|ignored|1<<7)
		b.reaches(page.plus(0xFF0))
	}},
	{"rights-at-every-level", anyUnit, "§5 step 6: an access needs its right at every level, also from the caches", func(b *bench) {
		b.start()
		page, next := b.page(pteR|pteW), b.page(pteR|pteW)
		for level := 1; level <= b.levels(); level++ {
			good, other := page.addr|uint64(pteR|pteW), page
			if level > 1 {
				good, other = b.pointer(page, level), next
			}
			data := b.seed(page, 8)
			b.rewrite(b.entry(page, level), good&^uint64(pteW))
			b.returns(b.get(page, 8), data)
			b.faults(b.put(other, b.data(8)), spec.FaultWriteDenied)
			b.rewrite(b.entry(page, level), good&^uint64(pteR))
			b.holds(page, b.put(page, b.data(8)).Payload)
			b.faults(b.get(other, 8), spec.FaultReadDenied)
			b.rewrite(b.entry(page, level), good)
		}
		b.holds(next, zeros(8))
	}},
	{"zero-length-get", anyUnit, "§6: a zero-length get needs R at every level, or W at every level", func(b *bench) {
		b.start()
		b.enter(host.DomainConfig{ID: 1}, gpu)
		readOnly, writeOnly := b.page(pteR), b.page(pteW)
		b.returns(b.get(readOnly, 0), nil)
		b.returns(b.get(writeOnly, 0), nil)
		b.faults(b.get(b.page(0), 0), spec.FaultReadDenied)
		b.rewrite(b.entry(readOnly, 3), b.pointer(readOnly, 3)&^uint64(pteR))
		b.faults(b.get(readOnly, 0), spec.FaultReadDenied)
		b.returns(b.get(writeOnly, 0), nil)
	}},
	{"interrupt-range", anyUnit, "§5 step 7: an allowed access whose host address is in 0xFEEx_xxxx is 0x0E, a zero-length get with either right too", func(b *bench) {
		b.start()
		page := b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteR | pteW})
		b.blocked(page, spec.FaultInterruptRange)
		b.faults(b.put(page, u32(1)), spec.FaultInterruptRange)
		b.faults(b.put(page, nil), spec.FaultInterruptRange)
		for _, rights := range []host.Rights{pteR | pteW, pteR, pteW} {
			at := b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: rights})
			b.faults(b.get(at, 0), spec.FaultInterruptRange)
		}
		b.faults(b.get(b.mapped(host.Mapping{Addr: spec.InterruptBase}), 0), spec.FaultReadDenied)
		b.faults(b.put(b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteR}), u32(1)), spec.FaultWriteDenied)
		b.holds(page, zeros(8))
		b.reaches(b.mapped(host.Mapping{IOVA: 1<<32 + spec.InterruptBase, Addr: 1<<33 + spec.InterruptBase, Rights: pteR | pteW}))
	}},
}
