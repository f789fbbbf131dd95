package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// iommuBugs has a case for each kind of bug that other IOMMUs are known to
// have had. A vector's host acts only at quiet points, so where the bug was a
// race, the case checks the outcome and cannot force the race itself.
var iommuBugs = []testCase{
	{"fence-passes-dma", oneLog, "§5: an invalidation completes only after earlier requests have finished with memory", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		b.must(b.host.EnableQueue(0))
		page := b.page(pteR | pteW)
		waiting, data := l.post(), b.data(1024)
		for offset := 0; offset < len(data); offset += 128 {
			b.put(page.plus(offset), data[offset:][:128])
		}
		get := b.get(page, len(data))
		l.drain()
		b.must(b.domain.Unmap(page.iova, host.Page4K))
		l.redirected(waiting)
		b.returns(get, data)
		b.denied(page)
		b.holds(page, data)
	}},
	{"dependent-cache-missed", anyUnit, "§5: an invalidation also ends the cached upper levels that it covers", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		for _, d := range []host.Descriptor{host.Pages(mainDomain, page.iova, 0), host.DomainPages(mainDomain), host.AllPages()} {
			b.reaches(page)
			table := b.fresh(host.Page4K, 0).addr
			page.addr = b.fresh(host.Page4K, 0).addr
			b.poke(table+b.entry(page, 1)%host.Page4K, page.addr|uint64(pteR|pteW))
			b.poke(b.entry(page, 2), table|uint64(pteR|pteW))
			b.invalidate(d)
		}
		b.reaches(page)
	}},
	{"invalidation-lost-under-back-pressure", anyUnit, "§5: each of many invalidations queued at once takes effect", func(b *bench) {
		b.start()
		b.must(b.host.EnableQueue(0))
		var pages []place
		var descriptors []host.Descriptor
		for range 12 {
			page := b.page(pteR | pteW)
			b.put(page, b.data(4))
			pages, descriptors = append(pages, b.move(page)), append(descriptors, host.Pages(mainDomain, page.iova, 0))
		}
		b.invalidate(descriptors...)
		var want replies
		for _, page := range pages {
			want.add(b.get(page, 4), zeros(4))
		}
		b.returnAll(want)
	}},
	{"error-during-flush-hangs", oneLog, "§5, §9: memory errors beside an invalidation or a flush hang nothing", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		status, fence, page := b.startQueue(), l.page(pteFL), b.page(pteR|pteW)
		for _, addr := range []uint64{status.addr, page.addr, l.Addr(0)} {
			b.failPage(addr)
		}
		l.post()
		get, flush := b.get(page, 64), b.flush(fence)
		b.submit(host.AllPages(), host.Wait(status.addr, 1), host.AllContexts(), host.Descriptor{})
		b.aborted(get)
		b.flushed(flush, spec.FlushFailed, 0)
		b.counted(spec.RegMemErrors, 1)
		b.headAt(3)
		b.heal()
		b.reaches(page)
	}},
	{"illegal-context-cached", anyUnit, "§5: an illegal context faults every time, and is not cached", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		lo, hi := b.domain.ContextEntry()
		for _, c := range []struct {
			lo, hi uint64
			reason spec.Fault
		}{
			{lo | spec.CtxTT.Put(3), hi, spec.FaultContextInvalid},
			{lo, spec.CtxAW.Set(hi, uint64(b.p.MaxAW()+1)), spec.FaultContextInvalid},
			{lo, hi | 1<<63, spec.FaultContextReserved},
			{lo &^ spec.CtxP.Mask(), hi, spec.FaultContextAbsent},
		} {
			b.rewrite(b.contextEntry(), c.lo, c.hi)
			b.blocked(page, c.reason)
			b.poke(b.contextEntry(), lo, hi)
			b.reaches(page)
		}
	}},
	{"field-used-without-hit", anyUnit, "§5: a miss takes nothing from the entry that hit before it, nor from an empty one", func(b *bench) {
		b.start()
		b.device = 0 // the requester, domain and page that an empty entry would match
		b.blocked(direct(0), spec.FaultRootAbsent)
		b.enter(host.DomainConfig{ID: 0}, 0)
		b.denied(direct(0))
		b.enter(host.DomainConfig{ID: 1, PassThrough: true, HideFaults: true}, gpu)
		hit := b.get(lowMemory, 4)
		b.device = gpu ^ 1
		b.faults(b.put(lowMemory, b.data(4)), spec.FaultContextAbsent)
		b.returns(hit, zeros(4))
		b.holds(lowMemory, zeros(4))
	}},
	{"cached-read-only-write-unrecorded", anyUnit, "§5: a put to a read-only page that is cached leaves a fault record", func(b *bench) {
		b.start()
		for _, size := range pageSizes {
			page := b.mapped(host.Mapping{Rights: pteR, PageSize: size})
			data := b.seed(page, 8)
			b.returns(b.get(page, 8), data)
			b.faults(b.put(page, b.data(8)), spec.FaultWriteDenied)
			b.returns(b.get(page, 8), data)
		}
	}},
	{"wrong-fault-cause", anyUnit, "§5: faults of requests in flight together each get their own cause", func(b *bench) {
		b.start()
		readOnly, writeOnly := b.page(pteR), b.page(pteW)
		requests := []tlp{
			b.putTLP(readOnly, b.data(4)), b.getTLP(direct(1<<60), 4),
			with(b.getTLP(readOnly, 4), func(t *tlp) { t.Requester = gpu }), b.getTLP(writeOnly, 4),
		}
		reasons := []spec.Fault{spec.FaultWriteDenied, spec.FaultAddressWidth, spec.FaultRootAbsent, spec.FaultReadDenied}
		requests = requests[:min(len(requests), b.p.FaultRecords)]
		for _, request := range requests {
			b.send(request)
		}
		for i, request := range requests {
			b.refused(request)
			b.recorded(request, reasons[i])
		}
	}},
	{"wrong-fault-priority", anyUnit, "§5: the whole walk comes before rights, and the address's width before the walk", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		b.poke(b.entry(page, 3), b.pointer(page, 3)&^uint64(pteW))
		b.rewrite(b.entry(page, 1), page.addr|uint64(pteR)|spec.PteSNP.Mask())
		b.blocked(page, spec.FaultPagingReserved)
		b.failPage(b.entry(page, 1))
		b.blocked(page, spec.FaultTableAccess)
		b.failPage(b.entry(page, b.levels()))
		b.invalidate(host.AllPages())
		b.blocked(direct(1<<b.p.IOVABits), spec.FaultAddressWidth)
	}},
	{"walk-error-without-cause", anyUnit, "§5 step 5: an unreadable table is 0x03 at the top and 0x07 below, and all ones is no error but 0x0C", func(b *bench) {
		b.start()
		b.eachDepth(host.DomainConfig{}, func(int) {
			page := b.page(pteR | pteW)
			for level := b.levels(); level >= 1; level-- {
				reason := spec.FaultTableAccess
				if level == b.levels() {
					reason = spec.FaultContextInvalid
				}
				b.failReads(b.entry(page, level))
				b.faults(b.get(page, 4), reason)
				b.heal()
			}
			b.poke(b.entry(page, 1), ones)
			b.faults(b.get(page, 4), spec.FaultPagingReserved)
		})
	}},
	{"non-leaf-reserved-unchecked", anyUnit, "§5 step 5: a reserved bit is 0x0C at every level above the leaf, as is bit 7 above level 3", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		for level := b.levels(); level > 1; level-- {
			bits := b.reservedPagingBits()
			if level > 3 {
				bits = append(bits, 7)
			}
			for _, bit := range bits {
				b.rewrite(b.entry(page, level), b.pointer(page, level)|1<<bit)
				b.faults(b.get(page, 4), spec.FaultPagingReserved)
			}
			b.poke(b.entry(page, level), b.pointer(page, level))
			b.reaches(page)
		}
	}},
	{"full-fault-queue-hangs", anyUnit, "§5: with every fault record pending, one device's faults do not hold up another", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		b.fillFaultRecords()
		var want replies
		for range 40 {
			b.send(with(b.putTLP(page, b.data(4)), func(t *tlp) { t.Requester = gpu }))
			want.add(b.get(page, 4), zeros(4))
		}
		b.returnAll(want)
		b.statusIs(spec.FstsPPF, spec.FstsPFO)
	}},
	{"old-records-reach-new-queue", oneLog, "§5, §10: neither a fault dropped on overflow nor a record that waited appears after recovery", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		b.fillFaultRecords()
		l.post()
		l.restart()
		b.statusIs(spec.FstsPPF, spec.FstsPFO)
		for n := range b.p.FaultRecords {
			b.clearFault(n)
		}
		b.write32(spec.RegFSTS, spec.FstsPFO.Mask())
		b.noFault()
		l.published()
		l.posts(1)
	}},
	{"queue-index-wrap", anyUnit, "§5: the queue wraps at 256 << QS slots, and not before", func(b *bench) {
		status := b.fresh(host.Page4K, 0)
		for qs, last := range []int{1, spec.QueueMinSlots + 1} {
			b.must(b.host.EnableQueue(qs))
			b.submit(fences(spec.QueueMinSlots - 1)...)
			b.submit(host.Wait(status.addr, 1), host.Wait(status.addr, uint32(last+1)))
			b.headAt(last)
			b.holds(status, u32(uint32(last+1)))
			b.must(b.host.DisableQueue())
		}
		b.noFault()
	}},
	{"admitted-with-no-slot", oneLog, "§8, §9: more requests than any queue holds wait unharmed, and a flush takes no slot that is in use", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		fence, page := l.page(pteFL), b.page(pteR|pteW)
		parked := b.park(fence, b.p.FlushSlots)
		b.flushed(b.flush(fence), spec.FlushBusy, 0)
		waiting := l.post()
		data := b.data(150 * 4)
		for offset := 0; offset < len(data); offset += 4 {
			b.put(page.plus(offset), data[offset:][:4])
		}
		var want replies
		for offset := 0; offset < len(data); offset += 4 {
			want.add(b.get(page.plus(offset), 4), data[offset:][:4])
		}
		l.drain()
		b.returnAll(want)
		b.released(parked, spec.FlushDone)
		l.redirected(waiting)
	}},
	{"masked-interrupt-lost", anyUnit, "§5: a masked fault event is kept in IP and sent, once, on unmasking", func(b *bench) {
		b.start()
		event := b.setEvent(spec.RegFECTL, true)
		b.strayRecorded()
		b.quiet()
		b.write32(spec.RegFECTL, spec.EventIM.Mask())
		b.reads32(spec.RegFECTL, mask(spec.EventIM, spec.EventIP))
		b.write32(spec.RegFECTL, 0)
		b.interrupted(event)
		b.reads32(spec.RegFECTL, 0)
		b.write32(spec.RegFECTL, spec.EventIM.Mask())
		b.write32(spec.RegFECTL, 0)
	}},
	{"interrupt-lost-to-late-data", anyUnit, "§4: interrupts among long puts each arrive with their own address and data", func(b *bench) {
		const n = 20
		for i := range n {
			b.put(lowMemory, b.data(4*(1+i*i%32)))
			b.put(direct(spec.InterruptBase).plus(4*i), u32(uint32(i+1)))
		}
		for i := range n {
			b.sent(host.Message{Addr: spec.InterruptBase + 4*uint64(i), Data: uint32(i + 1)})
		}
	}},
	{"large-page-over-interrupt-range", anyUnit, "§5 step 7: a large page that overlaps 0xFEEx_xxxx faults inside the range and nowhere else", func(b *bench) {
		const rangeBytes = 1 << spec.InterruptShift
		b.start()
		for _, size := range pageSizes[1:] {
			base := spec.InterruptBase &^ (size - 1)
			inside := b.mapped(host.Mapping{IOVA: 1<<36 + size, Addr: base, PageSize: size, Rights: pteR | pteW}).plus(int(spec.InterruptBase - base))
			b.reaches(inside.plus(rangeBytes))
			b.returns(b.get(inside.plus(rangeBytes), 0), nil)
			b.faults(b.get(inside, 0), spec.FaultInterruptRange)
			b.blocked(inside, spec.FaultInterruptRange)
			b.blocked(inside.plus(rangeBytes-8), spec.FaultInterruptRange)
			if base < spec.InterruptBase {
				b.reaches(inside.plus(-8))
			}
		}
	}},
}
