package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var scalableTLBs = []testCase{
	{"dte", paging, "§device-tlbs, §page-requests: DTE allows ATS, and PRE without it is 0x43", func(r *caseRig) {
		r.startScalableATS()
		at := r.Page(pteR)
		r.withField(r.ContextEntry(), spec.SmCtxPRE, 0, func() {
			r.told(r.askFor(at), at.Addr|atsR)
			r.withField(r.ContextEntry(), spec.SmCtxDTE, 0, func() { r.asksInVain(spec.FaultSMAddressType, r.refused) })
		})
		r.withField(r.ContextEntry(), spec.SmCtxDTE, 0, func() { r.blocked(at, spec.FaultSMContextInvalid) })
	}},
	{"sizes-of-stages", paging, "§device-tlbs: an entry has the size of the smaller leaf, and in pass-through 4K", func(r *caseRig) {
		r.startScalableATS()
		r.nest(host.DomainConfig{})
		for _, first := range pageSizes {
			for _, second := range pageSizes {
				if size := min(first, second); max(first, second)/size <= 512 {
					at := r.pageOver(host.Mapping{PageSize: first, Rights: pteR | pteW}, host.Mapping{PageSize: second, Rights: pteR | pteW})
					at = at.Plus(int(max(first, second) - 8))
					r.told(r.askFor(at), pagesAt(at.Addr, size)|atsRW)
				}
			}
		}
		r.enterProcess(host.DomainConfig{ID: plainDomain, PassThrough: true})
		r.told(r.askFor(rig.Direct(0x12_3456_7890)), 0x12_3456_7000|atsRW)
		r.told(r.askFor(rig.Direct(1<<r.Params.HAW)), noRights)
		r.brokenFor(rig.Direct(spec.InterruptBase), spec.FaultSMInterruptRange)
	}},
	{"rights-of-stages", paging, "§device-tlbs: an entry has the rights of both stages for the request's privilege, and repeats that", func(r *caseRig) {
		r.startScalableATS()
		r.nest(host.DomainConfig{Supervisor: true})
		readOnly, kernel := r.firstPage(host.Mapping{Rights: pteR}), r.firstPage(host.Mapping{Rights: pteR | pteW, Supervisor: true})
		guarded, absent := r.Page(pteR), r.Unmapped()
		r.told(r.askFor(readOnly), readOnly.Addr|atsR)
		r.told(r.askFor(guarded), guarded.Addr|atsR)
		r.told(r.askFor(kernel), noRights)
		r.Device.Privileged = true
		r.told(r.askFor(kernel), kernel.Addr|atsRW|atsPriv)
		r.told(r.askFor(readOnly), readOnly.Addr|atsRW|atsPriv)
		r.told(r.askFor(absent), atsPriv)
		r.withField(r.PASIDEntry(), spec.PeWPE, 1, func() { r.told(r.askFor(readOnly), readOnly.Addr|atsR|atsPriv) })
		r.withField(r.PASIDEntry(), spec.PeSRE, 0, func() { r.told(r.askFor(kernel), atsPriv) })
	}},
	{"outcomes", paging, "§device-tlbs: what a process or a guest can cause gives no rights and no record, and the host's faults give UR or CA", func(r *caseRig) {
		r.startScalableATS()
		r.nest(host.DomainConfig{})
		at := r.Page(pteR | pteW)
		nothing := func() { r.told(r.askFor(at), noRights) }
		for _, entry := range []uint64{r.DirectoryEntry(), r.PASIDEntry(), r.firstEntry(at, 1), r.firstEntry(at, r.firstLevels())} {
			r.withBit(entry, 0, nothing)
		}
		r.with(r.Entry(at, 1), uint64(pteR|pteW), nothing)
		r.withBit(r.firstEntry(at, 4), spec.PtePS.Lo(), nothing)
		r.told(r.askFor(place{IOVA: at.IOVA | 1<<63}), noRights)
		for _, level := range []int{1, r.firstLevels()} {
			r.whileUnreadable(r.firstEntry(at, level), nothing)
			r.tableWith(at, level, pteW, nothing)
			r.tableWith(at, level, pteR, nothing) // since A cannot be set
		}
		r.withField(r.PASIDEntry(), spec.PePWSNP, 0, nothing)

		r.whileUnreadable(r.DirectoryEntry(), func() { r.brokenFor(at, spec.FaultDirectoryAccess) })
		r.whileUnreadable(r.PASIDEntry(), func() { r.brokenFor(at, spec.FaultPASIDAccess) })
		r.withBit(r.DirectoryEntry(), 2, func() { r.brokenFor(at, spec.FaultDirectoryReserved) })
		r.withBit(r.PASIDEntry(), 511, func() { r.brokenFor(at, spec.FaultPASIDReserved) })
		r.withField(r.PASIDEntry(), spec.PePGTT, 0, func() { r.brokenFor(at, spec.FaultPASIDInvalid) })
		r.with(r.Entry(at, 1), spec.PteSNP.Mask(), func() { r.brokenFor(at, spec.FaultSecondReserved) })
		r.whileUnreadable(r.Entry(at, 1), func() { r.brokenFor(at, spec.FaultSecondAccess) })

		r.withField(r.ContextEntry(), spec.SmCtxPASIDE, 0, func() { r.faults(r.askFor(at), spec.FaultPASIDDisabled) })
		r.Device.PASID = 0
		r.faults(r.askFor(at), spec.FaultPASIDIsRID)
	}},
	{"flags", paging, "§device-tlbs, §scalable: a translation sets A if it returns a right, and D if it returns W", func(r *caseRig) {
		r.startScalableATS()
		r.eachKindOfSpace(func() {
			at := r.Page(pteR | pteW)
			w := r.watch(at, 1)
			r.told(r.askToRead(at), at.Addr|atsR)
			w.used(0)
			r.told(r.askFor(at), at.Addr|atsRW)
			w.used(writes | isAllowed)

			at = r.Page(pteR)
			w = r.watch(at, 1)
			r.told(r.askFor(at), at.Addr|atsR)
			w.used(0)
		})
		r.enterTracked(host.DomainConfig{})
		at := r.Page(pteW)
		w := r.watch(at, 1)
		r.told(r.askToRead(at), noRights)
		w.unchanged()
	}},
	{"active-stages", pagingLog, "§device-tlbs: under nesting an active page has U and the first stage's rights, and only the first stage gets D", func(r *caseRig) {
		r.startScalableATS()
		r.enterTracked(host.DomainConfig{})
		for _, c := range uncacheable {
			at := r.Page(c.leaf)
			w, does := r.watch(at, 1), 0
			if r.told(r.askFor(at), c.entry|atsU); c.entry&atsW != 0 {
				does = writes
			}
			w.used(does)
		}
		r.told(r.askToRead(r.Page(pteR|pteWL)), atsR|atsU)
		r.told(r.askFor(r.pageOver(host.Mapping{Rights: pteR}, host.Mapping{Rights: pteR | pteWL})), atsR|atsU)
		r.told(r.askFor(r.pageOver(host.Mapping{Rights: pteR}, host.Mapping{Rights: pteWL})), noRights)
	}},
	{"interrupt-range-scalable", paging, "§device-tlbs: only a request without a PASID asks for the interrupt range, once its PASID entry has passed", func(r *caseRig) {
		r.startScalableATS()
		r.asksInterruptRange()
		irq := rig.Direct(spec.InterruptBase)
		r.withBit(r.PASIDEntry(), 0, func() { r.told(r.askFor(irq), noRights) })
		r.withBit(r.PASIDEntry(), 511, func() { r.brokenFor(irq, spec.FaultPASIDReserved) })
		r.nest(host.DomainConfig{})
		at := r.firstPage(host.Mapping{IOVA: irq.IOVA, Rights: pteR})
		r.told(r.askFor(at), at.Addr|atsR)
		r.brokenFor(r.Mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteR}), spec.FaultSMInterruptRange)
	}},
	{"translated-scalable", paging, "§device-tlbs: a translated request needs no PASID entry, and with a PASID is 0x49 before any other check of it", func(r *caseRig) {
		r.startScalableATS()
		r.whileUnreadable(r.DirectoryEntry(), func() { r.translatedFaults(spec.FaultBeyondHost, spec.FaultSMInterruptRange) })
		r.nest(host.DomainConfig{})
		faults := func() {
			for _, addr := range []uint64{lowMemory.Addr, 1 << r.Params.HAW, spec.InterruptBase} {
				r.faults(r.Send(withAT(r.getTLP(rig.Direct(addr), 4), atTranslated)), spec.FaultTranslatedPASID)
			}
		}
		faults()
		r.withField(r.ContextEntry(), spec.SmCtxPASIDE, 0, faults)
		r.Device.PASID = 0
		faults()
		for _, pasid := range []uint32{1, r.somePASID()} { // whose entries are then cached
			r.EnterPASID(host.DomainConfig{ID: plainDomain, FirstStage: true}, pasid)
			r.reaches(r.Page(pteR | pteW))
			faults()
		}
	}},
}
