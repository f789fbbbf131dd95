package suites

import (
	"github.com/aakit/aakit/model/device"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// notLast and stop are the page requests that get no response. The second is a stop marker if it has a PASID.
var (
	notLast = pcie_tlp.PageRequest{Addr: 0x1000, Group: 5, Read: true}
	stop    = pcie_tlp.PageRequest{Last: true}
)

var pageRequests = []testCase{
	{"descriptor", paging, "§page-requests: a request is queued whole, whatever its page, and gets no response from the unit", func(r *caseRig) {
		q := r.startPaging()
		r.seed(q.ring, host.Page4K)
		q.statusIs()
		q.queued(r.requestPage(r.Unmapped()), r.sendPageRequest(notLast), r.sendPageRequest(stop))
		q.statusIs(spec.PrsPPR)
		r.nest(host.DomainConfig{Supervisor: true})
		q.queued(r.sendPageRequest(pcie_tlp.PageRequest{Addr: ones &^ 0xFFF, Group: 0x1FF, Write: true}), r.sendPageRequest(stop))
		r.Device.Privileged = true
		q.queued(r.requestPage(rig.Direct(spec.InterruptBase)))
		r.noFault()
	}},
	{"not-taken", paging, "§page-requests: one with a traffic class is malformed, and with translation off one counts in UNSUPPORTED", func(r *caseRig) {
		request := r.asTLP(pcie_tlp.PageRequest{From: nic, Read: true, Last: true})
		r.drops(spec.RegUnsupported, request)
		q := r.startPaging()
		for _, request.TC = range []uint8{1, 2, 4} {
			r.dropsMalformed(request)
		}
		q.queued()
	}},
	{"legacy-mode", paging, "§page-requests: in legacy mode a request is 0x32, with a PASID too, and is answered invalid", func(r *caseRig) {
		r.startATS()
		r.setLink(host.Link{MaxPayload: spec.MinPayload, RCB: 64, ID: 0x12F8})
		r.pageFaults(r.requestPage(lowMemory), spec.FaultLegacyPageRequest)
		r.Device.HasPASID, r.Device.PASID, r.Device.Privileged = true, r.somePASID(), true
		r.pageFaults(r.requestPage(lowMemory), spec.FaultLegacyPageRequest)
		r.onlyFault(r.asTLP(r.sendPageRequest(notLast)), spec.FaultLegacyPageRequest)
		r.onlyFault(r.asTLP(r.sendPageRequest(stop)), spec.FaultLegacyPageRequest)
	}},
	{"faults", paging, "§page-requests: a fault up to the PASID entry is recorded and answered invalid, and FPD hides only the record", func(r *caseRig) {
		q := r.startPaging()
		r.nest(host.DomainConfig{})
		faults := func(reason spec.Fault) func() { return func() { r.pageFaults(r.requestPage(lowMemory), reason) } }
		r.withBit(r.RootEntry(), 0, faults(spec.FaultSMRootAbsent))
		r.withBit(r.ContextEntry(), 0, faults(spec.FaultSMContextAbsent))
		r.withBit(r.DirectoryEntry(), 0, faults(spec.FaultDirectoryAbsent))
		r.withBit(r.PASIDEntry(), 0, faults(spec.FaultPASIDAbsent))
		r.withBit(r.PASIDEntry(), 511, faults(spec.FaultPASIDReserved))
		r.whileUnreadable(r.PASIDEntry(), faults(spec.FaultPASIDAccess))
		r.withField(r.ContextEntry(), spec.SmCtxPASIDE, 0, faults(spec.FaultPASIDDisabled))
		r.withField(r.ContextEntry(), spec.SmCtxPRE, 0, func() {
			faults(spec.FaultPageRequestsDisabled)()
			r.withBit(r.PASIDEntry(), 0, faults(spec.FaultPageRequestsDisabled))
			r.onlyFault(r.asTLP(r.sendPageRequest(stop)), spec.FaultPageRequestsDisabled)
			r.withField(r.ContextEntry(), spec.CtxFPD, 1, func() { r.responded(r.requestPage(lowMemory), spec.ResponseInvalid) })
		})
		r.noFault()
		q.queued()
		q.statusIs()
	}},
	{"overflow", paging, "§page-requests: with one slot left a request sets PRO and gets success, as all do until PRO is cleared", func(r *caseRig) {
		q := r.startPaging()
		r.nest(host.DomainConfig{})
		q.leaveRoom(2)
		first, second, dropped := r.requestPage(lowMemory), r.requestPage(lowMemory), r.requestPage(lowMemory)
		r.responded(dropped, spec.ResponseSuccess)
		q.queued(first, second)
		q.statusIs(spec.PrsPPR, spec.PrsPRO)
		q.leaveRoom(5)
		r.responded(r.requestPage(lowMemory), spec.ResponseSuccess)
		r.sendPageRequest(notLast)
		r.sendPageRequest(stop)
		r.withBit(r.PASIDEntry(), 0, func() { r.pageFaults(r.requestPage(lowMemory), spec.FaultPASIDAbsent) })
		q.queued()
		r.Write32(spec.RegPRS, spec.PrsPRO.Mask())
		q.queued(r.requestPage(lowMemory))
		r.Note("a stop marker overflows it too")
		q.leaveRoom(0)
		r.sendPageRequest(stop)
		q.queued()
		q.statusIs(spec.PrsPPR, spec.PrsPRO)
	}},
	{"write-fails", paging, "§page-requests: a descriptor that memory fails counts as a full queue", func(r *caseRig) {
		q := r.startPaging()
		r.FailPage(q.ring.Addr)
		first, second := r.requestPage(lowMemory), r.requestPage(lowMemory)
		r.responded(first, spec.ResponseSuccess)
		r.responded(second, spec.ResponseSuccess)
		q.queued()
		q.statusIs(spec.PrsPRO)
	}},
	{"wraps", paging, "§page-requests: PQH and PQT keep what is written, and count modulo the size of the queue", func(r *caseRig) {
		r.startScalableATS()
		r.keeps(spec.RegPQH, 0x7_FFE0)
		r.keeps(spec.RegPQT, 0x7_FFE0)
		r.keeps(spec.RegPQA, (1<<r.Params.HAW-1)&^0xFF8)
		for size := range uint64(8) {
			q := r.pageQueue(size)
			q.tail = q.slots - 1
			r.Write64(spec.RegPQT, 0x7_FFE0)
			r.Write64(spec.RegPQH, 0x7_FFE0&^(32*q.slots-1)|2*32)
			first, second, dropped := r.requestPage(lowMemory), r.requestPage(lowMemory), r.requestPage(lowMemory)
			r.responded(dropped, spec.ResponseSuccess)
			q.queued(first, second)
			r.Write32(spec.RegPRS, spec.PrsPRO.Mask())
		}
	}},
	{"event", paging, "§page-requests: the event comes when PPR or PRO is set while both were 0, and is withdrawn once both are cleared", func(r *caseRig) {
		q := r.startPaging()
		event := r.setEvent(spec.RegPECTL, false)
		r.sendPageRequest(notLast)
		r.interrupted(event)
		q.leaveRoom(0)
		r.Write64(spec.RegPQT, 0)
		r.sendPageRequest(notLast)
		r.quiet()
		r.Write32(spec.RegPRS, ones)
		r.sendPageRequest(notLast)
		r.interrupted(event)
		q.statusIs(spec.PrsPRO)

		r.Note("masked")
		for _, cleared := range []uint64{spec.PrsPPR.Mask(), spec.PrsPRO.Mask(), ones} {
			r.Write32(spec.RegPRS, ones)
			r.Write32(spec.RegPECTL, spec.EventIM.Mask())
			r.Write64(spec.RegPQT, 0)
			q.leaveRoom(1)
			r.sendPageRequest(notLast)
			r.sendPageRequest(notLast)
			r.reads32(spec.RegPECTL, spec.Mask(spec.EventIM, spec.EventIP))
			r.Write32(spec.RegPRS, cleared)
			if r.Write32(spec.RegPECTL, 0); cleared != ones {
				r.sent(event)
			}
			r.quiet()
		}
	}},
	{"event-unchanged", needs{"ats": 1, "pasid_bits": 1, "interrupt_remapping": 1}, "§interrupts: the page request event is never remapped, whatever its format", func(r *caseRig) {
		r.startPaging()
		r.EnableRemapping(host.Remapping{})
		r.Write32(spec.RegPECTL, 0)
		for _, addr := range []uint64{r.interruptAt(0).Request().Addr, spec.InterruptBase} {
			r.Write32(spec.RegPEADDR, addr)
			r.sendPageRequest(notLast)
			r.interrupted(host.Message{Addr: addr})
			r.Write32(spec.RegPRS, spec.PrsPPR.Mask())
		}
	}},
	{"drops-the-translation", paging, "§page-requests: a queued request drops its page's cached leaf, of any size, so software adds a right with no invalidation", func(r *caseRig) {
		q := r.startPaging()
		r.eachKindOfSpace(func() {
			for i, size := range pageSizes {
				at := r.Mapped(host.Mapping{Rights: pteR, PageSize: size})
				r.told(r.askToRead(at), pagesAt(at.Addr, size)|atsR)
				q.queued(r.requestPage(at.Plus(int(size - 1))))
				leaf := r.Entry(at, i+1)
				r.Store(leaf, r.word(leaf)|uint64(pteW))
				r.told(r.askFor(at), pagesAt(at.Addr, size)|atsRW)
			}
		})
	}},
	{"responses", paging, "§page-requests: a descriptor of type 9 sends a response with any code, and takes no tag", func(r *caseRig) {
		r.startScalable()
		r.setLink(host.Link{MaxPayload: spec.MinPayload, RCB: 64, ID: 0x12F8})
		r.submit(host.Descriptor{0x000A_BCDE_A5F3_F019, 0xFFC}, host.Descriptor{0x000A_BCDE_A5F3_1009, 0x008})
		r.messageIs("910abcde3200000012f80005a5f3f1ff00000000")
		r.messageIs("3200000012f80005a5f3100100000000")
		r.Invalidate()
		r.invalidates(nic)
	}},
	{"drain", pagingLog, "§page-requests: a wait with PD completes only after the page requests that came before the device's answer", func(r *caseRig) {
		q := r.startPaging()
		l := r.log(0, host.LogConfig{})
		l.fill()
		w, tag := awaited{r, r.Unmapped()}, r.invalidates(nic)
		r.submit(waitWith(w.status, 1, spec.WaitDescSW, spec.WaitDescPD))
		waiting, request := l.post(), r.requestPage(lowMemory)
		r.answer(nic, tag)
		q.queued()
		w.pending()
		l.drain()
		w.complete()
		q.queued(request)
		l.redirected(waiting)
	}},
	{"whole-device", paging, "§page-requests: a device touches an absent page of a process, asks for it, and goes on", func(r *caseRig) {
		r.startNested(host.DomainConfig{})
		at, data := r.Unmapped(), r.data(8)
		r.ServePages(host.PageQueueConfig{}, func(pcie_tlp.PageRequest) bool {
			r.holds(at, zeros(8))
			return r.Domain.Map(host.Mapping{IOVA: at.Guest, Addr: at.Addr, Rights: pteR | pteW}) == nil
		})
		r.GiveTLB(device.TLBConfig{PageRequests: true})
		r.Put(at, data)
		r.Settle()
		r.holds(at, data)
		r.noFault()
	}},
}
