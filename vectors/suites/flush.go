package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// startUnconsumed is startLog with one record in the ring. It returns a flush page too.
func (b *bench) startUnconsumed() (*log, place) {
	l := b.startLog(host.LogConfig{})
	l.posts(1)
	return l, l.page(pteFL)
}

// park sends n flushes, and expects no answer yet.
func (b *bench) park(fence place, n int) (flushes []tlp) {
	for range n {
		flushes = append(flushes, b.flush(fence))
	}
	b.quiet()
	return flushes
}

// released expects these flushes, and no others, to have ended with no record dropped.
func (b *bench) released(flushes []tlp, status spec.FlushStatus) {
	for _, flush := range flushes {
		b.flushed(flush, status, 0)
	}
	b.quiet()
}

var flushes = []testCase{
	{"done-at-once", oneLog, "§9: a flush completes at once if HEAD is at its mark, anywhere on a flush page of any size, and touches no memory", func(b *bench) {
		l := b.startLog(host.LogConfig{Start: 0x4000})
		for _, size := range pageSizes {
			fence := b.mapped(host.Mapping{Rights: pteFL, PageSize: size}).plus(int(size - 8))
			b.failPage(fence.addr)
			b.completes(b.flush(fence), spec.StatusSC, 8, 0x78, zeros(8))
		}
		b.flushed(b.flush(b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteFL})), spec.FlushDone, 0)
		l.published()
	}},
	{"parks-until-consumed", oneLog, "§9: a flush parks until HEAD reaches its mark, and later requests go on", func(b *bench) {
		l := b.startLog(host.LogConfig{Start: 1<<32 - postRecord})
		fence, page := l.page(pteFL), b.page(pteR|pteW)
		earlier, flush, later := []tlp{l.post(), l.post()}, b.flush(fence), l.post()
		b.reaches(page)
		l.redirected(append(earlier, later)...)
		l.setHead(postRecord - 32)
		l.setHead(l.end + 32) // is refused
		b.quiet()
		l.setHead(postRecord)
		b.flushed(flush, spec.FlushDone, 0)
	}},
	{"own-marks", needs{"logs": 1, "flush_slots": 3}, "§9: each flush has its own mark, which HEAD may jump over", func(b *bench) {
		l, fence := b.startUnconsumed()
		var parked []tlp
		for range 3 {
			parked = append(parked, b.park(fence, 1)...)
			l.posts(1)
		}
		l.setHead(postRecord + 32)
		b.released(parked[:1], spec.FlushDone)
		l.drain()
		b.released(parked[1:], spec.FlushDone)
	}},
	{"busy", twoLogs, "§9: all logs share the slots; without a free one a flush is busy, unless it needs none", func(b *bench) {
		first, fence := b.startUnconsumed()
		second := b.log(1, host.LogConfig{})
		other := second.page(pteFL)
		parked := b.park(fence, b.p.FlushSlots)
		b.flushed(b.flush(other), spec.FlushDone, 0)
		second.posts(1)
		b.flushed(b.flush(other), spec.FlushBusy, 0)
		second.drain()
		b.quiet()
		first.drain()
		b.released(parked, spec.FlushDone)
	}},
	{"timed-out", oneLog, "§8, §9: a flush times out after WAIT_LIMIT, also one parked before that was written, and frees its slot", func(b *bench) {
		l, fence := b.startUnconsumed()
		parked := b.park(fence, b.p.FlushSlots)
		b.setWaitLimit(waitLimit)
		b.released(parked, spec.FlushTimedOut)
		b.flushed(b.flush(fence), spec.FlushTimedOut, 0)
		l.statusIs()
		l.drain()
	}},
	{"timed-out-among-gets", oneLog, "§9: a flush that is released while completions are backed up behind long gets is answered too, and so are they", func(b *bench) {
		_, fence := b.startUnconsumed()
		page := b.page(pteR)
		data := b.seed(page, host.Page4K)
		b.write32(spec.RegWaitLimit, waitLimit)
		flush := b.flush(fence)
		var want replies
		var refusals []tlp  // which need no buffer, and so fill the queue of answers
		for i := range 36 { // which outlast twice the limit
			want.add(b.get(page, len(data)), data)
			for n := 0; i%3 == 2 && n < 70; n++ {
				refusals = append(refusals, b.send(b.otherTLP(pcie_tlp.MRdLk, page, 4)))
			}
		}
		b.returnAll(want)
		for _, req := range refusals {
			b.refused(req)
		}
		b.counted(spec.RegUnsupported, len(refusals))
		b.flushed(flush, spec.FlushTimedOut, 0)
	}},
	{"disabled", twoLogs, "§9: disabling a log releases its flushes, and no other's", func(b *bench) {
		l, fence := b.startUnconsumed()
		other := b.log(1, host.LogConfig{})
		parked := b.park(fence, b.p.FlushSlots)
		other.disable()
		b.quiet()
		l.disable()
		b.released(parked, spec.FlushDisabled)
		b.faults(b.flush(fence), spec.FaultLogDisabled)
	}},
	{"failed", oneLog, "§9: a flush fails, needing no slot, if TAIL has stopped before its mark; an earlier one can still be done", func(b *bench) {
		l, fence := b.startUnconsumed()
		parked := b.park(fence, b.p.FlushSlots)
		b.failPage(l.Addr(0))
		l.post()
		b.flushed(b.flush(fence), spec.FlushFailed, 0)
		b.quiet()
		l.drain()
		b.released(parked, spec.FlushDone)
		b.flushed(b.flush(fence), spec.FlushFailed, 0)
		l.restart()
		l.post()
		b.flushed(b.flush(fence), spec.FlushFailed, 0)
	}},
	{"dropped-count", oneLog, "§9: a flush reports DROPPED as it was at its turn", func(b *bench) {
		l := b.startFull(host.LogConfig{Drop: true})
		fence := l.page(pteFL)
		l.post()
		l.post()
		flush := b.flush(fence)
		l.post()
		l.drain()
		b.flushed(flush, spec.FlushDone, 2)
		b.flushed(b.flush(fence), spec.FlushDone, 3)
	}},
	{"other-gets", oneLog, "§9: any other get on a flush page gets CA, with no fault and no log check", func(b *bench) {
		b.start()
		fence := b.page(pteFL)
		for _, get := range []tlp{
			b.getTLP(fence, 4), b.getTLP(fence.plus(4), 8), b.getTLP(fence, 7), b.getTLP(fence.plus(1), 7),
			b.getTLP(fence, 16), b.getTLP(fence, 4096), withEnables(b.getTLP(fence, 8), 0b1011, 0b1111),
		} {
			b.aborted(b.send(get))
		}
		b.noFault()
		b.log(0, host.LogConfig{})
		b.note("with TH, every byte is enabled")
		b.flushed(b.send(hinted(withEnables(b.getTLP(fence, 8), 1, 0))), spec.FlushDone, 0)
	}},
	{"denied", oneLog, "§5, §6: a flush page denies puts, atomics and zero-length gets, and a flush needs R above it and its log's consent", func(b *bench) {
		l := b.startLog(host.LogConfig{Owned: true, Owner: 1})
		fence := l.page(pteFL)
		b.faults(b.put(fence, b.data(8)), spec.FaultWriteDenied)
		b.faults(b.add(fence), spec.FaultWriteDenied)
		b.faults(b.get(fence, 0), spec.FaultReadDenied)
		b.faults(b.flush(fence), spec.FaultLogOwned)
		b.rewrite(b.entry(fence, 2), b.pointer(fence, 2)&^uint64(pteR))
		b.faults(b.flush(fence), spec.FaultReadDenied)
		b.faults(b.get(fence, 4), spec.FaultReadDenied)
	}},
	{"released-before-wait-ends", oneLog, "§9: when one event releases flushes and ends a wait, the flushes go first and free their slots", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		fence := l.page(pteFL)
		parked := b.park(fence, b.p.FlushSlots)
		waiting, behind := l.post(), b.park(fence, 1)
		l.drain()
		b.released(parked, spec.FlushDone)
		l.redirected(waiting)
		l.drain()
		b.released(behind, spec.FlushDone)
	}},
	{"outlasts-settings", oneLog, "§5, §9: invalidating, or clearing TE or AA_CTL.EN, releases no flush, whose completion has LINK_CTL.ID as on release", func(b *bench) {
		l, fence := b.startUnconsumed()
		flush := b.send(with(b.getTLP(fence.plus(0x48), 8), func(t *tlp) { t.TC, t.Attr = 6, 5 }))
		b.invalidate(host.AllContexts(), host.AllPages())
		b.must(b.host.SetActive(false))
		b.must(b.host.SetTranslation(false))
		b.setLink(narrowLink)
		b.quiet()
		l.drain()
		b.flushed(flush, spec.FlushDone, 0)
	}},
	{"ido-at-release", oneLog, "§4, §9: a flush copies IDO by LINK_CTL as it is at the release, and a request that waited as it is at its turn", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		fence, page := l.page(pteFL), b.page(pteR)
		for _, c := range []struct {
			attr          uint8
			before, after bool
		}{{7, false, true}, {7, true, false}, {7, true, true}, {3, true, true}} {
			ask := func(at place) tlp { return b.send(with(b.getTLP(at, 8), func(t *tlp) { t.Attr = c.attr })) }
			link := narrowLink
			link.IDO = c.before
			b.setLink(link)
			b.flushed(ask(fence), spec.FlushDone, 0)
			l.fill()
			flush, waiting, behind := ask(fence), l.post(), ask(page)
			link.IDO = c.after
			b.setLink(link)
			l.drain()
			b.flushed(flush, spec.FlushDone, 0)
			b.returns(behind, zeros(8))
			l.redirected(waiting)
			l.drain()
		}
	}},
}
