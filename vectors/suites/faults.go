package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// stray sends a put to a page that nothing maps.
func (b *bench) stray() tlp { return b.put(b.fresh(host.Page4K, 0).plus(0x123), b.data(1)) }

// strayRecorded is stray, with its fault record left pending. It returns the record's number.
func (b *bench) strayRecorded() int { return b.recorded(b.stray(), spec.FaultWriteDenied) }

// fillFaultRecords leaves every fault record pending, by puts sent back to back.
func (b *bench) fillFaultRecords() {
	var puts []tlp
	for range b.p.FaultRecords {
		puts = append(puts, b.stray())
	}
	for _, put := range puts {
		b.recorded(put, spec.FaultWriteDenied)
	}
}

var faults = []testCase{
	{"record-fields", anyUnit, "§5: a record holds page, requester, reason and T, and all but F outlasts clearing and ignores writes", func(b *bench) {
		b.start()
		b.device = gpu
		get := b.get(direct(0xFEDC_BA98_7654_3210), 4)
		b.refused(get)
		hi, lo := spec.FaultReg(0, spec.FrcdHi), spec.FaultReg(0, spec.FrcdLo)
		b.reads64(hi, 0xC000_0001_0000_A5F3)
		b.write64(lo, ones)
		b.write64(hi, ones>>1)
		b.reads32(hi+4, 0xC000_0001)
		b.write64(hi, ones)
		b.reads64(hi, 0x4000_0001_0000_A5F3)
		b.reads64(lo, 0xFEDC_BA98_7654_3000&(1<<b.p.IOVABits-1))
		b.noFault()
	}},
	{"record-of-each-kind", anyUnit, "§5: T2 marks an atomic, the page stops at iova_bits, and 0x29 leaves all but requester and reason 0, whatever the record held", func(b *bench) {
		b.start()
		top := direct(ones &^ 0xFF)
		inEveryRecord := func(t tlp, lo, hi uint64) {
			for n := range b.p.FaultRecords {
				b.refused(b.send(t))
				b.reads64(spec.FaultReg(n, spec.FrcdLo), lo)
				b.reads64(spec.FaultReg(n, spec.FrcdHi), hi)
				b.clearFault(n)
			}
		}
		page := uint64(1)<<b.p.IOVABits - host.Page4K
		inEveryRecord(b.atomicTLP(pcie_tlp.FetchAdd, top, b.data(8)), page, 0xC000_0004_1000_0308)
		inEveryRecord(b.getTLP(top, 8), page, 0xC000_0004_0000_0308)
		inEveryRecord(b.atomicTLP(pcie_tlp.Swap, top, b.data(4)), page, 0xC000_0004_1000_0308)
		inEveryRecord(b.putTLP(top, b.data(8)), page, 0x8000_0004_0000_0308)
		inEveryRecord(withAT(b.atomicTLP(pcie_tlp.CAS, top, b.data(32)), atTranslated), page, 0xC000_000D_1000_0308)
		inEveryRecord(b.atomicTLP(pcie_tlp.Swap, doorbell, b.data(4)), 0, 0x8000_0029_0000_0308)
		inEveryRecord(b.getTLP(top, 0), page, 0xC000_0004_0000_0308)
	}},
	{"not-interrupt-like-any", anyUnit, "§5: 0x29 raises the event and overflows as any fault does", func(b *bench) {
		b.start()
		event := b.setEvent(spec.RegFECTL, false)
		for range b.p.FaultRecords {
			b.recorded(b.put(doorbell, b.data(8)), spec.FaultNotInterrupt)
		}
		b.interrupted(event)
		b.put(doorbell, b.data(8))
		b.statusIs(spec.FstsPPF, spec.FstsPFO)
	}},
	{"no-collapsing", anyUnit, "§5: faults of one source each take a record, in order, and PPF is the OR of their F bits", func(b *bench) {
		b.start()
		b.fillFaultRecords()
		for n := range b.p.FaultRecords {
			b.reads32(spec.RegFSTS, spec.FstsPPF.Mask())
			b.clearFault(n)
		}
		b.reads32(spec.RegFSTS, 0)
	}},
	{"index", anyUnit, "§5: the index wraps, FRI keeps its value while PPF is 0, and the index returns to 0 with TE off", func(b *bench) {
		b.start()
		for i := range b.p.FaultRecords + 2 {
			b.faults(b.stray(), spec.FaultWriteDenied)
			b.reads32(spec.RegFSTS, spec.FstsFRI.Put(uint64(i%b.p.FaultRecords)))
		}
		b.must(b.host.SetTranslation(false))
		b.must(b.host.SetTranslation(true))
		b.faultIndex = 0
		b.faults(b.stray(), spec.FaultWriteDenied)
	}},
	{"overflow", anyUnit, "§5: a fault that finds its record pending sets PFO, and none is recorded until that is cleared", func(b *bench) {
		b.start()
		b.fillFaultRecords()
		b.refused(b.get(b.fresh(host.Page4K, 0), 4))
		b.statusIs(spec.FstsPPF, spec.FstsPFO)
		for n := range b.p.FaultRecords {
			b.clearFault(n)
		}
		b.stray()
		b.write32(spec.RegFSTS, ^spec.FstsPFO.Mask())
		b.statusIs(spec.FstsPFO)
		b.write32(spec.RegFSTS, spec.FstsPFO.Mask())
		b.faults(b.stray(), spec.FaultWriteDenied)
	}},
	{"event", anyUnit, "§5: a fault raises the event only if no cause was pending", func(b *bench) {
		b.start()
		event := b.setEvent(spec.RegFECTL, false)
		b.fillFaultRecords()
		b.stray()
		b.interrupted(event)
		b.reads32(spec.RegFECTL, 0)
		for n := range b.p.FaultRecords {
			b.clearFault(n)
		}
		b.write32(spec.RegFSTS, spec.FstsPFO.Mask())
		b.quiet()
		b.strayRecorded()
		b.interrupted(event)
	}},
	{"event-withdrawn", anyUnit, "§5: a masked event is withdrawn once software has cleared every cause", func(b *bench) {
		b.start()
		b.setEvent(spec.RegFECTL, true)
		b.fillFaultRecords()
		b.stray()
		for n := range b.p.FaultRecords {
			b.clearFault(n)
		}
		b.reads32(spec.RegFECTL, mask(spec.EventIM, spec.EventIP))
		b.write32(spec.RegFSTS, spec.FstsPFO.Mask())
		b.reads32(spec.RegFECTL, mask(spec.EventIM))
		b.write32(spec.RegFECTL, 0)
	}},
	{"fpd-hides", anyUnit, "§5: FPD hides 0x02, 0x0B, 0x03 and all below, and the request is refused all the same", func(b *bench) {
		b.start()
		b.setEvent(spec.RegFECTL, false)
		b.enter(host.DomainConfig{ID: 1, HideFaults: true}, gpu)
		page, broken := b.page(pteR), b.page(pteR)
		b.poke(b.entry(broken, 1), ones)
		b.put(page, b.data(8))
		for _, at := range []place{b.page(pteW), direct(1 << 60), broken, b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteR})} {
			b.refused(b.get(at, 4))
		}
		b.refused(b.send(withAT(b.getTLP(page, 4), atTranslated)))
		for _, flip := range []uint64{spec.CtxP.Mask(), 1 << 4, spec.CtxTT.Put(1)} {
			b.flipContext(flip, 0)
			b.refused(b.get(page, 4))
		}
		b.flipContext(0, 0)
		b.failPage(b.entry(page, 1))
		b.refused(b.get(page, 4))
		b.holds(page, zeros(8))
		b.noFault()
	}},
	{"fpd-hides-log-faults", oneLog, "§5: FPD hides 0xE1 and 0xE2", func(b *bench) {
		b.start()
		b.enter(host.DomainConfig{ID: 1, Active: true, HideFaults: true}, gpu)
		page := b.page(pteR | pteRL)
		b.refused(b.get(page, 4))
		l := b.log(0, host.LogConfig{Owned: true, Owner: 2})
		b.refused(b.get(page, 4))
		l.published()
		b.noFault()
	}},
	{"fpd-cannot-hide", anyUnit, "§5: FPD does not hide a fault found before the context entry is read", func(b *bench) {
		b.start()
		b.enter(host.DomainConfig{ID: 1, HideFaults: true}, gpu)
		page := b.page(pteR | pteW)
		b.reaches(page)
		b.failReads(b.contextEntry())
		b.invalidate(host.AllContexts())
		b.blocked(page, spec.FaultContextAccess)
		b.rewrite(b.rootEntry(), b.rootPointer()|spec.CtxFPD.Mask(), 0)
		b.blocked(page, spec.FaultRootReserved)
	}},
}
