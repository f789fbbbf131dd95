package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// startFull is startLog, with the ring filled.
func (b *bench) startFull(c host.LogConfig) *log {
	l := b.startLog(c)
	l.fill()
	return l
}

// lost expects that n records in all have been dropped, the last of them just now.
func (l *log) lost(n int, also ...spec.Field) {
	l.seq++
	l.droppedIs(n)
	l.statusIs(append(also, spec.LogStatusLost)...)
}

// turnedAway is lost, for a request that has been refused with 0xE3.
func (l *log) turnedAway(req tlp, n int, also ...spec.Field) {
	l.b.faults(req, spec.FaultLogFull)
	l.lost(n, also...)
}

var waits = []testCase{
	{"until-it-fits", oneLog, "§8: a request waits until its whole record fits, and overwrites nothing meanwhile", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		first := l.post()
		record := l.record(first, notAllowed, first.Payload)
		l.posts(ringBytes/postRecord - 1)
		page := l.page(pteW | pteWL | pteWLD)
		put := b.put(page, b.data(postBytes))
		l.setHead(postRecord - 32)
		l.published()
		b.memoryIs(l.Addr(0), record, "the oldest record")
		b.holds(page, zeros(postBytes))
		l.setHead(postRecord)
		l.logged(put, allowed, put.Payload)
		b.holds(page, put.Payload)
		l.published()
		l.statusIs()
	}},
	{"nothing-passes", oneLog, "§4, §8: nothing behind a waiting request has its turn: no access, fault, interrupt or count", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		page, data := b.page(pteR|pteW), b.data(8)
		unmapped := b.fresh(host.Page4K, 0)
		waiting := l.post()
		b.put(page, data)
		get, stray := b.get(page, 8), b.put(unmapped, data)
		b.send(b.otherTLP(pcie_tlp.Msg, page, 4))
		b.send(b.withPayload(b.putTLP(page, data), 4))
		b.put(doorbell, u32(9))
		b.quiet()
		b.holds(page, zeros(8))
		b.reads64(spec.RegMalformed, 0)
		b.counted(spec.RegIgnored, 0)
		b.noFault()
		l.drain()
		l.redirected(waiting)
		b.returns(get, data)
		b.interrupted(host.Message{Addr: doorbell.iova, Data: 9})
		b.faults(stray, spec.FaultWriteDenied)
		b.counted(spec.RegIgnored, 1)
		b.counted(spec.RegMalformed, 1)
	}},
	{"gets-and-atomics", oneLog, "§8: a get or atomic waits too, and sees memory as it is when the wait ends", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		page, refusing := l.page(pteR|pteW|pteRL), l.page(pteRL)
		get, add, refused := b.get(page, 8), b.add(page), b.get(refusing, 4)
		for i, request := range []tlp{get, add} {
			b.quiet()
			data := b.seed(page, 8)
			l.setHead(uint32(32 * (i + 1)))
			b.returns(request, data)
			l.logged(request, allowed, nil)
		}
		b.quiet()
		l.setHead(96)
		b.refused(refused)
		l.logged(refused, notAllowed, nil)
	}},
	{"drop", oneLog, "§8: with DROP, a request whose record does not fit goes ahead without it; seq and DROPPED advance and LOST is set", func(b *bench) {
		l := b.startFull(host.LogConfig{Drop: true})
		l.statusIs()
		page := l.page(logAll)
		put := b.put(page, b.data(8))
		l.lost(1)
		b.returns(b.get(page, 8), put.Payload)
		l.lost(2)
		b.returns(b.add(page), put.Payload)
		l.lost(3)
		b.refused(b.get(l.page(pteRL), 4))
		l.lost(4)
		l.setHead(64)
		l.post()
		l.lost(5)
		l.redirected(b.put(l.mailbox, b.data(32)))
		b.holds(l.mailbox, zeros(postBytes))
		b.noFault()
	}},
	{"limit", oneLog, "§8: a wait of WAIT_LIMIT cycles sets LOST and ends in 0xE3, and requests do not wait again until LOST is cleared", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		b.setWaitLimit(waitLimit)
		page := l.page(pteW | pteWL)
		l.turnedAway(b.put(page, b.data(8)), 1)
		b.holds(page, zeros(8))
		b.setWaitLimit(0)
		l.turnedAway(l.post(), 2)
		b.must(l.ClearStatus())
		waiting := l.post()
		l.droppedIs(2)
		l.drain()
		l.redirected(waiting)
		l.statusIs()
	}},
	{"limit-set-later", oneLog, "§8: a new WAIT_LIMIT applies to a wait under way", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		waiting := l.post()
		l.statusIs()
		b.setWaitLimit(waitLimit)
		l.turnedAway(waiting, 1)
		l.published()
	}},
	{"limit-from-reset", oneLog, "§8, §10: WAIT_LIMIT resets to wait_limit, so a dead handler holds up the link for good only if that is 0", func(b *bench) {
		b.startAsReset()
		b.reads32(spec.RegWaitLimit, uint64(b.p.WaitLimit))
		if b.p.WaitLimit > 10*waitLimit || b.p.WaitLimit > 0 && b.p.WaitLimit < waitLimit {
			b.note("this unit's limit is too long to run out, or too short to be sure of, so another takes its place")
			b.setWaitLimit(waitLimit)
		}
		l := b.log(0, host.LogConfig{})
		l.fill()
		fence, page := l.page(pteFL), b.page(pteR)
		flush, waiting, behind := b.flush(fence), l.post(), b.get(page, 4)
		if b.p.WaitLimit == 0 {
			l.statusIs()
			return
		}
		b.flushed(flush, spec.FlushTimedOut, 0)
		l.turnedAway(waiting, 1)
		b.returns(behind, zeros(4))
	}},
	{"limit-and-link-at-once", oneLog, "§8, §9, §10: one 8-byte write sets WAIT_LIMIT and the ID that the flush and the get which it releases carry", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		flushPage, page := l.page(pteFL), l.page(pteR|pteRL)
		flush, get := b.flush(flushPage), b.get(page, 4)
		b.quiet()
		b.link.ID = gpu
		link := spec.LinkCtlID.Put(uint64(gpu)) | spec.LinkCtlMPS.Put(uint64(b.p.MaxMPS()))
		b.write64(spec.RegWaitLimit, link<<32|waitLimit)
		b.flushed(flush, spec.FlushTimedOut, 0)
		l.turnedAway(get, 1)
	}},
	{"request-after-release", oneLog, "§3, §8: what a write to HEAD released has ended by the next request, which may use its tag again", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		flush := b.flush(l.page(pteFL))
		waiting := l.post()
		l.drain()
		b.send(flush)
		b.flushed(flush, spec.FlushDone, 0)
		l.redirected(waiting)
		b.quiet()
		l.drain()
		b.flushed(flush, spec.FlushDone, 0)
	}},
	{"longest-behind-it", oneLog, "§4, §8: a TLP far longer than any buffer, behind a waiting request, is only counted and harms no payload", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		page := b.page(pteR | pteW)
		waiting, before := l.post(), b.put(page, b.data(64))
		b.send(b.withPayload(b.putTLP(page, b.data(64)), 60<<10))
		after := b.put(page.plus(64), b.data(64))
		b.counted(spec.RegMalformed, 0)
		l.drain()
		l.redirected(waiting)
		b.holds(page, before.Payload)
		b.holds(page.plus(64), after.Payload)
		b.counted(spec.RegMalformed, 1)
	}},
	{"write-failed", oneLog, "§8: with WRITE_FAILED set, a request whose record does not fit is 0xE3, also one that has begun to wait", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		l.posts(ringBytes/postRecord - 1)
		b.failPage(l.Addr(l.end))
		l.post()
		l.turnedAway(l.post(), 1, spec.LogStatusWriteFailed)
		b.must(l.ClearStatus())
		l.turnedAway(l.post(), 2, spec.LogStatusWriteFailed)
		l.published()
	}},
	{"disable-ends-it", oneLog, "§8, §10: disabling the log ends a wait, and the request then faults", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		page := b.page(pteR)
		waiting, behind := l.post(), b.get(page, 4)
		b.quiet()
		l.disable()
		b.faults(waiting, spec.FaultLogDisabled)
		b.returns(behind, zeros(4))
		l.published()
		l.droppedIs(0)
	}},
	{"translated-afresh", oneLog, "§5, §8: invalidations do not wait for a waiting request, which is translated afresh, as are those behind it", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		b.must(b.host.EnableQueue(0))
		page, gone := b.page(pteR|pteW), b.page(pteR|pteW)
		b.reaches(page)
		waiting, behind, last := l.post(), b.put(page.plus(8), b.data(8)), b.get(gone, 4)
		old := page
		page, mailbox := b.move(page), b.move(l.mailbox)
		b.must(b.host.InvalidateByRegister(host.Pages(mainDomain, page.iova, 0)))
		b.invalidate(host.Pages(mainDomain, mailbox.iova, 0))
		b.must(b.domain.Unmap(gone.iova, host.Page4K))
		b.note("the wait goes on, though the request needs no log now")
		b.holds(mailbox, zeros(postBytes))
		b.quiet()
		l.drain()
		b.holds(mailbox, waiting.Payload)
		b.holds(page.plus(8), behind.Payload)
		b.holds(old.plus(8), zeros(8))
		b.faults(last, spec.FaultReadDenied)
		l.published()
	}},
	{"checked-afresh", needs{"logs": 1, "max_payload": 256}, "§8: when a wait ends, requests meet the MPS and TE of that moment", func(b *bench) {
		l := b.startFull(host.LogConfig{})
		b.put(l.mailbox, b.data(132))
		behind := b.put(l.mailbox.plus(256), b.data(8))
		b.setLink(narrowLink)
		b.must(b.host.SetTranslation(false))
		b.counted(spec.RegMalformed, 0)
		l.drain()
		b.counted(spec.RegMalformed, 1)
		b.holds(direct(behind.Addr), behind.Payload)
		l.published()
	}},
	{"one-log-then-another", twoLogs, "§8: only room in its own log ends a request's wait, and the next may then wait on another", func(b *bench) {
		first := b.startFull(host.LogConfig{})
		second := b.log(1, host.LogConfig{})
		second.fill()
		one, two, three := first.post(), second.post(), second.post()
		second.setHead(postRecord)
		second.published()
		first.published()
		first.drain()
		first.redirected(one)
		second.redirected(two)
		second.drain()
		second.redirected(three)
	}},
}
