package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// iommuBugs has a case for each kind of bug that other IOMMUs are known to
// have had. A vector's host acts only at quiet points, so where the bug was a
// race, the case checks the outcome and cannot force the race itself.
var iommuBugs = []testCase{
	{"fence-passes-dma", oneLog, "§invalidation: an invalidation completes only after earlier requests have finished with memory", func(r *caseRig) {
		l := r.startFull(host.LogConfig{})
		r.Must(r.Host.EnableQueue(0))
		page := r.Page(pteR | pteW)
		waiting, data := l.post(), r.data(1024)
		for offset := 0; offset < len(data); offset += 128 {
			r.Put(page.Plus(offset), data[offset:][:128])
		}
		get := r.Get(page, len(data))
		l.drain()
		r.Must(r.Domain.Unmap(page.IOVA, host.Page4K))
		l.redirected(waiting)
		r.returns(get, data)
		r.denied(page)
		r.holds(page, data)
	}},
	{"dependent-cache-missed", anyUnit, "§invalidation: an invalidation also ends the cached upper levels that it covers", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		for _, d := range []host.Descriptor{host.Pages(mainDomain, page.IOVA, 0), host.DomainPages(mainDomain), host.AllPages()} {
			r.reaches(page)
			table := r.Unmapped().Addr
			page.Addr = r.Unmapped().Addr
			r.Store(table+r.Entry(page, 1)%host.Page4K, page.Addr|uint64(pteR|pteW))
			r.Store(r.Entry(page, 2), table|uint64(pteR|pteW))
			r.Invalidate(d)
		}
		r.reaches(page)
	}},
	{"invalidation-lost-under-back-pressure", anyUnit, "§invalidation: each of many invalidations queued at once takes effect", func(r *caseRig) {
		r.start()
		r.Must(r.Host.EnableQueue(0))
		var pages []place
		var descriptors []host.Descriptor
		for range 12 {
			page := r.Page(pteR | pteW)
			r.Put(page, r.data(4))
			pages, descriptors = append(pages, r.Move(page)), append(descriptors, host.Pages(mainDomain, page.IOVA, 0))
		}
		r.Invalidate(descriptors...)
		var want replies
		for _, page := range pages {
			want.add(r.Get(page, 4), zeros(4))
		}
		r.returnAll(want)
	}},
	{"error-during-flush-hangs", oneLog, "§invalidation, §flush: memory errors beside an invalidation or a flush hang nothing", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		status, fence, page := r.startQueue(), l.page(pteFL), r.Page(pteR|pteW)
		for _, addr := range []uint64{status.Addr, page.Addr, l.Addr(0)} {
			r.FailPage(addr)
		}
		l.post()
		get, flush := r.Get(page, 64), r.flush(fence)
		r.submit(host.AllPages(), host.Wait(status.Addr, 1), host.AllContexts(), host.Descriptor{})
		r.aborted(get)
		r.flushed(flush, spec.FlushFailed, 0)
		r.counted(spec.RegMemErrors, 1)
		r.headAt(3)
		r.Heal()
		r.reaches(page)
	}},
	{"illegal-context-cached", anyUnit, "§invalidation: an illegal context faults every time, and is not cached", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		lo, hi := r.Domain.ContextEntry()
		for _, c := range []struct {
			lo, hi uint64
			reason spec.Fault
		}{
			{lo | spec.CtxTT.Put(3), hi, spec.FaultContextInvalid},
			{lo, spec.CtxAW.Set(hi, uint64(r.Params.MaxAW()+1)), spec.FaultContextInvalid},
			{lo, hi | 1<<63, spec.FaultContextReserved},
			{lo &^ spec.CtxP.Mask(), hi, spec.FaultContextAbsent},
		} {
			r.rewrite(r.ContextEntry(), c.lo, c.hi)
			r.blocked(page, c.reason)
			r.Store(r.ContextEntry(), lo, hi)
			r.reaches(page)
		}
	}},
	{"field-used-without-hit", anyUnit, "§translation: a miss takes nothing from the entry that hit before it, nor from an empty one", func(r *caseRig) {
		r.start()
		r.Device.ID = 0 // the requester, domain and page that an empty entry would match
		r.blocked(rig.Direct(0), spec.FaultRootAbsent)
		r.Enter(host.DomainConfig{ID: 0}, 0)
		r.denied(rig.Direct(0))
		r.Enter(host.DomainConfig{ID: 1, PassThrough: true, HideFaults: true}, gpu)
		hit := r.Get(lowMemory, 4)
		r.Device.ID = gpu ^ 1
		r.faults(r.Put(lowMemory, r.data(4)), spec.FaultContextAbsent)
		r.returns(hit, zeros(4))
		r.holds(lowMemory, zeros(4))
	}},
	{"cached-read-only-write-unrecorded", anyUnit, "§faults: a put to a read-only page that is cached leaves a fault record", func(r *caseRig) {
		r.start()
		for _, size := range pageSizes {
			page := r.Mapped(host.Mapping{Rights: pteR, PageSize: size})
			data := r.seed(page, 8)
			r.returns(r.Get(page, 8), data)
			r.faults(r.Put(page, r.data(8)), spec.FaultWriteDenied)
			r.returns(r.Get(page, 8), data)
		}
	}},
	{"wrong-fault-cause", anyUnit, "§translation: faults of requests in flight together each get their own cause", func(r *caseRig) {
		r.start()
		readOnly, writeOnly := r.Page(pteR), r.Page(pteW)
		requests := []tlp{
			r.putTLP(readOnly, r.data(4)), r.getTLP(rig.Direct(1<<60), 4),
			rig.With(r.getTLP(readOnly, 4), func(t *tlp) { t.Requester = gpu }), r.getTLP(writeOnly, 4),
		}
		reasons := []spec.Fault{spec.FaultWriteDenied, spec.FaultAddressWidth, spec.FaultRootAbsent, spec.FaultReadDenied}
		requests = requests[:min(len(requests), r.Params.FaultRecords)]
		for _, request := range requests {
			r.Send(request)
		}
		for i, request := range requests {
			r.refused(request)
			r.recorded(request, reasons[i])
		}
	}},
	{"wrong-fault-priority", anyUnit, "§translation: the whole walk comes before rights, and the address's width before the walk", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		r.Store(r.Entry(page, 3), r.pointer(page, 3)&^uint64(pteW))
		r.rewrite(r.Entry(page, 1), page.Addr|uint64(pteR)|spec.PteSNP.Mask())
		r.blocked(page, spec.FaultPagingReserved)
		r.FailPage(r.Entry(page, 1))
		r.blocked(page, spec.FaultTableAccess)
		r.FailPage(r.Entry(page, r.Levels()))
		r.Invalidate(host.AllPages())
		r.blocked(rig.Direct(1<<r.Params.IOVABits), spec.FaultAddressWidth)
	}},
	{"walk-error-without-cause", anyUnit, "§translation step 5: an unreadable table is 0x03 at the top and 0x07 below, and all ones is no error but 0x0C", func(r *caseRig) {
		r.start()
		r.eachDepth(host.DomainConfig{}, func(int) {
			page := r.Page(pteR | pteW)
			for level := r.Levels(); level >= 1; level-- {
				reason := spec.FaultTableAccess
				if level == r.Levels() {
					reason = spec.FaultContextInvalid
				}
				r.FailReads(r.Entry(page, level))
				r.faults(r.Get(page, 4), reason)
				r.Heal()
			}
			r.Store(r.Entry(page, 1), ones)
			r.faults(r.Get(page, 4), spec.FaultPagingReserved)
		})
	}},
	{"non-leaf-reserved-unchecked", anyUnit, "§translation step 5: a reserved bit is 0x0C at every level above the leaf, as is bit 7 above level 3", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		for level := r.Levels(); level > 1; level-- {
			bits := r.reservedPagingBits()
			if level > 3 {
				bits = append(bits, 7)
			}
			for _, bit := range bits {
				r.rewrite(r.Entry(page, level), r.pointer(page, level)|1<<bit)
				r.faults(r.Get(page, 4), spec.FaultPagingReserved)
			}
			r.Store(r.Entry(page, level), r.pointer(page, level))
			r.reaches(page)
		}
	}},
	{"full-fault-queue-hangs", anyUnit, "§faults: with every fault record pending, one device's faults do not hold up another", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		r.fillFaultRecords()
		var want replies
		for range 40 {
			r.Send(rig.With(r.putTLP(page, r.data(4)), func(t *tlp) { t.Requester = gpu }))
			want.add(r.Get(page, 4), zeros(4))
		}
		r.returnAll(want)
		r.statusIs(spec.FstsPPF, spec.FstsPFO)
	}},
	{"old-records-reach-new-queue", oneLog, "§invalidation, §registers: neither a fault dropped on overflow nor a record that waited appears after recovery", func(r *caseRig) {
		l := r.startFull(host.LogConfig{})
		r.fillFaultRecords()
		l.post()
		l.restart()
		r.statusIs(spec.FstsPPF, spec.FstsPFO)
		for n := range r.Params.FaultRecords {
			r.clearFault(n)
		}
		r.Write32(spec.RegFSTS, spec.FstsPFO.Mask())
		r.noFault()
		l.published()
		l.posts(1)
	}},
	{"queue-index-wrap", anyUnit, "§invalidation: the queue wraps at 256 << QS slots, and not before", func(r *caseRig) {
		status := r.Unmapped()
		for qs, last := range []int{1, spec.QueueMinSlots + 1} {
			r.Must(r.Host.EnableQueue(qs))
			r.submit(fences(spec.QueueMinSlots - 1)...)
			r.submit(host.Wait(status.Addr, 1), host.Wait(status.Addr, uint32(last+1)))
			r.headAt(last)
			r.holds(status, u32(uint32(last+1)))
			r.Must(r.Host.DisableQueue())
		}
		r.noFault()
	}},
	{"admitted-with-no-slot", oneLog, "§logs, §flush: more requests than any queue holds wait unharmed, and a flush takes no slot that is in use", func(r *caseRig) {
		l := r.startFull(host.LogConfig{})
		fence, page := l.page(pteFL), r.Page(pteR|pteW)
		parked := r.park(fence, r.Params.FlushSlots)
		r.flushed(r.flush(fence), spec.FlushBusy, 0)
		waiting := l.post()
		data := r.data(150 * 4)
		for offset := 0; offset < len(data); offset += 4 {
			r.Put(page.Plus(offset), data[offset:][:4])
		}
		var want replies
		for offset := 0; offset < len(data); offset += 4 {
			want.add(r.Get(page.Plus(offset), 4), data[offset:][:4])
		}
		l.drain()
		r.returnAll(want)
		r.released(parked, spec.FlushDone)
		l.redirected(waiting)
	}},
	{"masked-interrupt-lost", anyUnit, "§faults: a masked fault event is kept in IP and sent, once, on unmasking", func(r *caseRig) {
		r.start()
		event := r.setEvent(spec.RegFECTL, true)
		r.strayRecorded()
		r.quiet()
		r.Write32(spec.RegFECTL, spec.EventIM.Mask())
		r.reads32(spec.RegFECTL, spec.Mask(spec.EventIM, spec.EventIP))
		r.Write32(spec.RegFECTL, 0)
		r.interrupted(event)
		r.reads32(spec.RegFECTL, 0)
		r.Write32(spec.RegFECTL, spec.EventIM.Mask())
		r.Write32(spec.RegFECTL, 0)
	}},
	{"interrupt-lost-to-late-data", anyUnit, "§requests: interrupts among long puts each arrive with their own address and data", func(r *caseRig) {
		const n = 20
		for i := range n {
			r.Put(lowMemory, r.data(4*(1+i*i%32)))
			r.Put(rig.Direct(spec.InterruptBase).Plus(4*i), u32(uint32(i+1)))
		}
		for i := range n {
			r.sent(host.Message{Addr: spec.InterruptBase + 4*uint64(i), Data: uint32(i + 1)})
		}
	}},
	{"large-page-over-interrupt-range", anyUnit, "§translation step 7: a large page that overlaps 0xFEEx_xxxx faults inside the range and nowhere else", func(r *caseRig) {
		const rangeBytes = 1 << spec.InterruptShift
		r.start()
		for _, size := range pageSizes[1:] {
			base := spec.InterruptBase &^ (size - 1)
			inside := r.Mapped(host.Mapping{IOVA: 1<<36 + size, Addr: base, PageSize: size, Rights: pteR | pteW}).Plus(int(spec.InterruptBase - base))
			r.reaches(inside.Plus(rangeBytes))
			r.returns(r.Get(inside.Plus(rangeBytes), 0), nil)
			r.faults(r.Get(inside, 0), spec.FaultInterruptRange)
			r.blocked(inside, spec.FaultInterruptRange)
			r.blocked(inside.Plus(rangeBytes-8), spec.FaultInterruptRange)
			if base < spec.InterruptBase {
				r.reaches(inside.Plus(-8))
			}
		}
	}},
}
