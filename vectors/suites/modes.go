package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// missingModes is the values of TTM that the unit lacks.
var missingModes = []uint64{1, 2, 3}

// askMode writes RTADDR with the driver's root table and a mode.
func (b *bench) askMode(ttm uint64) {
	b.write64(spec.RegRTADDR, b.address(b.host.RootTable())|spec.RtaddrTTM.Put(ttm))
}

// takeMode is askMode and SRTP, with the levels of GCMD that are to be on.
func (b *bench) takeMode(ttm uint64, levels ...spec.Field) {
	b.askMode(ttm)
	b.write32(spec.RegGCMD, mask(levels...)|spec.GcmdSRTP.Mask())
}

// translatesNothing checks that every request that reaches §5 faults for one reason, and that the rows before still hold.
func (b *bench) translatesNothing(page place, reason spec.Fault) {
	b.blocked(page, reason)
	b.faults(b.get(page, 0), reason)
	b.faults(b.get(direct(1<<63), 4), reason)
	b.faults(b.send(withAT(b.getTLP(page, 8), atTranslated)), reason)
	b.refuses(spec.RegPoisoned, poisoned(b.putTLP(page, b.data(4))))
	b.put(doorbell, u32(3))
	b.interrupted(host.Message{Addr: doorbell.iova, Data: 3})
	b.returns(b.get(doorbell, 0), nil)
	b.noFault()
	b.faults(b.get(doorbell, 4), spec.FaultNotInterrupt)
}

var modes = []testCase{
	{"before-any-srtp", anyUnit, "§5 step 1: until the first SRTP there is no root table (0x08), at 0 or at RTADDR, whose mode does not count yet", func(b *bench) {
		b.enter(host.DomainConfig{ID: mainDomain, HideFaults: true}, nic)
		page := b.page(pteR | pteW)
		b.poke(spec.RootBytes*uint64(nic.Bus()), b.rootPointer())
		for _, ttm := range []uint64{spec.TTMLegacy, 1} {
			b.askMode(ttm)
			b.write32(spec.RegGCMD, spec.GcmdTE.Mask())
			b.invalidate(host.AllContexts(), host.AllPages())
			b.translatesNothing(page, spec.FaultRootAccess)
		}
		b.holds(page, zeros(8))
		b.note("a root table that SRTP has taken may lie at 0, and outlasts TE")
		b.write64(spec.RegRTADDR, 0)
		b.write32(spec.RegGCMD, spec.GcmdSRTP.Mask())
		b.write32(spec.RegGCMD, spec.GcmdTE.Mask())
		b.reaches(page)
	}},
	{"requests", anyUnit, "§5 step 1: from the SRTP that takes a mode other than 0 until one that takes 0, translation gives 0x30, whatever is cached and despite FPD", func(b *bench) {
		b.start()
		b.enter(host.DomainConfig{ID: 1, HideFaults: true, PassThrough: true}, gpu)
		b.enter(host.DomainConfig{ID: 2, HideFaults: true}, nic)
		page := b.page(pteR | pteW)
		for _, ttm := range missingModes {
			b.askMode(ttm)
			b.write32(spec.RegGCMD, spec.GcmdTE.Mask())
			b.reaches(page)
			b.takeMode(ttm, spec.GcmdTE)
			b.askMode(spec.TTMLegacy)
			b.translatesNothing(page, spec.FaultTableMode)
			for _, b.device = range []spec.SID{gpu, ^nic, nic} {
				b.blocked(lowMemory, spec.FaultTableMode)
			}
			b.holds(lowMemory, zeros(8))
			b.takeMode(spec.TTMLegacy, spec.GcmdTE)
		}
		b.reaches(page)
	}},
	{"translation-off", anyUnit, "§4 row 8, §5: the mode means nothing to requests with translation off, and outlasts that", func(b *bench) {
		b.takeMode(1)
		b.reaches(lowMemory)
		b.write32(spec.RegGCMD, spec.GcmdTE.Mask())
		b.failPage(b.rootEntry())
		b.blocked(lowMemory, spec.FaultTableMode)
	}},
	{"registers", anyUnit, "§5: in a mode other than 0, CCMD and the IOTLB register report granularity 0, translation on or off", func(b *bench) {
		reports := func(done bool) {
			for granularity := uint64(spec.GranGlobal); granularity <= spec.GranSelective; granularity++ {
				context, pages := spec.CcmdCIRG.Put(granularity)|mainDomain, spec.IotlbIIRG.Put(granularity)|spec.IotlbDID.Put(mainDomain)
				b.write64(spec.RegCCMD, context|spec.CcmdICC.Mask())
				b.reads64(spec.RegCCMD, context|spec.CcmdCAIG.Put(granularity)&spec.CcmdCAIG.If(done))
				b.write64(spec.RegIOTLB, pages|spec.IotlbIVT.Mask())
				b.reads64(spec.RegIOTLB, pages|spec.IotlbIAIG.Put(granularity)&spec.IotlbIAIG.If(done))
			}
		}
		for _, levels := range [][]spec.Field{nil, {spec.GcmdTE}} {
			for _, ttm := range missingModes {
				b.askMode(ttm)
				reports(true)
				b.takeMode(ttm, levels...)
				b.askMode(spec.TTMLegacy)
				reports(false)
				b.takeMode(spec.TTMLegacy, levels...)
			}
		}
		b.noFault()
	}},
	{"queue", anyUnit, "§5: in a mode other than 0 every descriptor sets IQE, though an empty queue does not; it runs once the mode is 0 again", func(b *bench) {
		status, slot := b.startQueue(), 0
		for _, ttm := range missingModes {
			b.store(status, zeros(4))
			b.write32(spec.RegICS, spec.IcsIWC.Mask())
			for _, d := range eachType(status) {
				b.takeMode(ttm, spec.GcmdQIE)
				b.askMode(spec.TTMLegacy)
				b.noFault()
				b.submit(d)
				b.staysStopped(slot)
				b.holds(status, zeros(4))
				b.reads32(spec.RegICS, 0)
				b.takeMode(spec.TTMLegacy, spec.GcmdQIE)
				b.askMode(ttm)
				b.headAt(slot)
				b.write32(spec.RegFSTS, spec.FstsIQE.Mask())
				slot++
				b.headAt(slot)
			}
			b.holds(status, u32(1))
		}
		b.noFault()
	}},
}
