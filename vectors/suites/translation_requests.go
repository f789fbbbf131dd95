package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// translationTLP asks for n bytes of translations.
func (b *bench) translationTLP(at place, n int) tlp { return withAT(b.getTLP(at, n), atRequest) }

// asksInVain checks a translation request's fault and the status of its answer.
// A get that is already translated has UR whatever the fault.
func (b *bench) asksInVain(reason spec.Fault, answered func(tlp)) {
	request := b.send(b.translationTLP(lowMemory.plus(0xFF8), 16))
	answered(request)
	b.onlyFault(request, reason)
	b.faults(b.send(withAT(b.getTLP(lowMemory, 16), atTranslated)), reason)
}

var translationRequests = []testCase{
	{"length", anyUnit, "§4 row 1: a translation request is malformed if its Length is odd or over RCB, translation on or off", func(b *bench) {
		tryLengths := func(wellFormed func(tlp)) {
			for _, rcb := range []int{64, 128} {
				b.setLink(host.Link{MaxPayload: b.p.MaxPayload, RCB: rcb})
				for _, size := range []int{0, 4, 12, rcb - 4, rcb + 4, rcb + 8, 2 * rcb, 256 + 8, 512 + 8, 1024 + 8, 2048 + 8, 4096} {
					b.dropsMalformed(b.translationTLP(lowMemory, size))
				}
				for size := 8; size <= rcb; size += 8 {
					wellFormed(b.translationTLP(lowMemory, size))
				}
			}
		}
		tryLengths(func(t tlp) { b.refuses(spec.RegUnsupported, t) })
		b.start()
		tryLengths(func(t tlp) { b.faults(b.send(t), spec.FaultAddressType) })
	}},
	{"byte-enables", anyUnit, "§4 row 1: a translation request is malformed unless every byte is enabled, as it is with TH", func(b *bench) {
		b.start()
		for _, size := range []int{8, 16} {
			for bit := range 8 {
				enables := ^uint8(1 << bit)
				request := withEnables(b.translationTLP(lowMemory, size), enables&0xF, enables>>4)
				b.dropsMalformed(request)
				b.faults(b.send(hinted(request)), spec.FaultAddressType)
			}
		}
		b.dropsMalformed(hinted(b.translationTLP(lowMemory, 4)), b.withPayload(b.translationTLP(lowMemory, 8), 8))
	}},
	{"page-edge", anyUnit, "§4 row 1: a translation request may pass the end of a page, and no other TLP may, whatever its AT", func(b *bench) {
		edge := lowMemory.plus(host.Page4K - 4)
		b.refuses(spec.RegUnsupported, b.translationTLP(edge, 8))
		b.start()
		b.faults(b.send(b.translationTLP(edge, 64)), spec.FaultAddressType)
		b.dropsMalformed(withAT(b.getTLP(edge, 8), atTranslated), withAT(b.getTLP(edge, 8), atReserved))
		for _, kind := range []pcie_tlp.Type{pcie_tlp.MWr, pcie_tlp.MRdLk, pcie_tlp.DMWr} {
			b.dropsMalformed(withAT(b.otherTLP(kind, edge, 8), atRequest))
		}
	}},
	{"only-gets", anyUnit, "§4: only a get with AT 1 is a translation request, so no other TLP is held to its form", func(b *bench) {
		b.start()
		for _, size := range []int{3, 12, 72} {
			for _, kind := range []pcie_tlp.Type{pcie_tlp.MWr, pcie_tlp.MRdLk, pcie_tlp.DMWr} {
				b.refuses(spec.RegUnsupported, withAT(b.otherTLP(kind, lowMemory, size), atRequest))
			}
			b.refuses(spec.RegUnsupported, withAT(b.getTLP(lowMemory, size), atReserved))
			b.faults(b.send(withAT(b.getTLP(lowMemory, size), atTranslated)), spec.FaultAddressType)
		}
	}},
	{"status", anyUnit, "§5: a translation request gets UR with 0x01, 0x02 and 0x0D, and CA with any other fault", func(b *bench) {
		b.write32(spec.RegGCMD, spec.GcmdTE.Mask())
		b.asksInVain(spec.FaultRootAccess, b.aborted)
		b.start()
		b.faultIndex = 0 // as translation was off meanwhile
		b.asksInVain(spec.FaultAddressType, b.refused)
		b.faults(b.send(b.translationTLP(direct(spec.InterruptBase), 8)), spec.FaultAddressType)
		b.flipContext(spec.CtxTT.Put(spec.TTPassThrough), 0)
		b.asksInVain(spec.FaultAddressType, b.refused)
		b.flipContext(spec.CtxTT.Put(1), 0)
		b.asksInVain(spec.FaultContextInvalid, b.aborted)
		b.flipContext(1<<4, 0)
		b.asksInVain(spec.FaultContextReserved, b.aborted)
		b.flipContext(spec.CtxP.Mask(), 0)
		b.asksInVain(spec.FaultContextAbsent, b.refused)
		b.failReads(b.contextEntry())
		b.asksInVain(spec.FaultContextAccess, b.aborted)
		b.rewrite(b.rootEntry(), b.rootPointer(), 1)
		b.asksInVain(spec.FaultRootReserved, b.aborted)
		b.rewrite(b.rootEntry(), 0, 0)
		b.asksInVain(spec.FaultRootAbsent, b.refused)
		b.failReads(b.rootEntry())
		b.asksInVain(spec.FaultRootAccess, b.aborted)
		b.takeMode(1, spec.GcmdTE)
		b.asksInVain(spec.FaultTableMode, b.aborted)
	}},
	{"status-unrecorded", anyUnit, "§5: the status is the same if FPD or an overflow keeps the fault from its record", func(b *bench) {
		b.start()
		b.enter(host.DomainConfig{ID: 1}, gpu)
		answers := func(fpd uint64) {
			b.flipContext(fpd, 0)
			b.refused(b.send(b.translationTLP(lowMemory, 8)))
			b.flipContext(fpd|spec.CtxTT.Put(1), 0)
			b.aborted(b.send(b.translationTLP(lowMemory, 8)))
			b.flipContext(0, 0)
		}
		answers(spec.CtxFPD.Mask())
		b.noFault()
		b.fillFaultRecords()
		answers(0)
		b.statusIs(spec.FstsPPF, spec.FstsPFO)
	}},
	{"rcb-at-its-turn", oneLog, "§4, §8: a translation request behind a wait meets the RCB of its turn", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		behindWait := func(rcb int) tlp {
			waiting, request := l.post(), b.send(b.translationTLP(lowMemory, 128))
			b.setLink(host.Link{MaxPayload: spec.MinPayload, RCB: rcb})
			l.setHead(l.end + postRecord - ringBytes)
			l.redirected(waiting)
			return request
		}
		b.faults(behindWait(128), spec.FaultAddressType)
		behindWait(64)
		b.counted(spec.RegMalformed, 1)
	}},
}
