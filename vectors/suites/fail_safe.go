package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// startLost is startFull, with LOST set by a wait that has timed out.
func (b *bench) startLost(c host.LogConfig) *log {
	l := b.startFull(c)
	b.setWaitLimit(waitLimit)
	l.turnedAway(l.post(), 1)
	b.setWaitLimit(0)
	return l
}

// failingPage maps a page of l whose memory fails.
func (l *log) failingPage(rights host.Rights) place {
	page := l.page(rights)
	l.b.failPage(page.addr)
	return page
}

// stoppedAt expects that memory has failed one put, and that TAIL has stopped.
func (l *log) stoppedAt(tail uint32) {
	l.tailIs(tail)
	l.statusIs(spec.LogStatusWriteFailed)
	l.b.counted(spec.RegMemErrors, 1)
}

var failSafe = []testCase{
	{"refused", oneLog, "§8: without DROP, once LOST is set, any request whose record does not fit is 0xE3 and does not reach memory", func(b *bench) {
		l := b.startLost(host.LogConfig{})
		dropped := 1
		for _, page := range []place{l.page(logAll), l.page(pteR | pteW | pteWL | pteRL), l.page(pteWL | pteRL), l.failingPage(logAll)} {
			data := b.seed(page, 8)
			turnedAway := func(t tlp) {
				dropped++
				l.turnedAway(t, dropped)
			}
			b.eachKind(page, turnedAway)
			turnedAway(b.put(page, nil))
			b.holds(page, data)
		}
		l.published()
		l.drain()
		l.posts(1) // whose SEQ counts them all
	}},
	{"the-rest-goes-on", twoLogs, "§8: LOST refuses nothing else: not a record that just fits, a request without one, a flush or another log's", func(b *bench) {
		l := b.startLost(host.LogConfig{})
		other := b.log(1, host.LogConfig{})
		other.fill()
		b.reaches(b.page(pteR | pteW))
		b.returns(b.get(l.page(pteR|pteWL), 4), zeros(4))
		b.returns(b.get(l.page(logAll), 0), nil)
		flush := b.flush(l.page(pteFL))
		l.setHead(postRecord - 32)
		l.turnedAway(l.post(), 2)
		l.setHead(postRecord)
		page := l.page(logAll)
		put := b.put(page, b.data(postBytes))
		l.logged(put, allowed, put.Payload)
		b.holds(page, put.Payload)
		l.drain()
		b.flushed(flush, spec.FlushDone, 1)
		waiting := other.post()
		other.statusIs()
		other.drain()
		other.redirected(waiting)
		b.noFault()
	}},
	{"behind-the-first", oneLog, "§5, §8: behind a wait that times out, each request is refused or goes on by its own record; FPD hides 0xE3, but not the loss", func(b *bench) {
		b.start()
		b.enter(host.DomainConfig{ID: 1, Active: true, HideFaults: true}, gpu)
		l := b.log(0, host.LogConfig{})
		l.fill()
		l.setHead(32)
		page, bare := l.page(logAll), l.page(pteW|pteWL)
		b.setWaitLimit(waitLimit)
		b.put(page, b.data(8))
		get, fitting, add := b.get(page, 8), b.put(bare, b.data(8)), b.add(page)
		b.put(bare, b.data(8))
		b.refused(get)
		b.refused(add)
		b.holds(page, zeros(8))
		b.holds(bare, fitting.Payload)
		l.seq += 2
		l.logged(fitting, allowed, nil)
		l.droppedIs(4)
		l.statusIs(spec.LogStatusLost)
		b.noFault()
	}},
	{"earlier-faults-first", oneLog, "§5 step 8: a request that faults before 0xE3 drops no record", func(b *bench) {
		l := b.startLost(host.LogConfig{Owned: true, Owner: mainDomain})
		b.blocked(b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: logAll}), spec.FaultInterruptRange)
		b.faults(b.get(l.mailbox, 4), spec.FaultReadDenied)
		b.enter(host.DomainConfig{ID: 1, Active: true}, gpu)
		page := l.page(logAll)
		b.blocked(page, spec.FaultLogOwned)
		l.disable()
		b.blocked(page, spec.FaultLogDisabled)
		l.droppedIs(1)
	}},
	{"after-write-failed", oneLog, "§8: after WRITE_FAILED a request that fits goes on, unpublished; one that does not is 0xE3, or with DROP goes on too", func(b *bench) {
		b.start()
		for _, drop := range []bool{false, true} {
			l := b.log(0, host.LogConfig{Drop: drop})
			l.posts(ringBytes/postRecord - 2)
			stop, page := l.end, l.page(logAll)
			bad := b.put(l.failingPage(logAll), b.data(postBytes))
			l.logged(bad, allowed, bad.Payload)
			fitting := b.put(page, b.data(postBytes))
			l.logged(fitting, allowed, fitting.Payload)
			l.stoppedAt(stop)
			last := b.put(page, b.data(postBytes))
			if drop {
				l.lost(1, spec.LogStatusWriteFailed)
				b.holds(page, last.Payload)
			} else {
				l.turnedAway(last, 1, spec.LogStatusWriteFailed)
				b.holds(page, fitting.Payload)
			}
			b.noFault()
			l.disable()
		}
	}},
	{"failed-put", oneLog, "§7, §8: a logged put that memory fails stops TAIL before its record, which is whole and has no FAILED", func(b *bench) {
		b.start()
		for _, c := range []struct {
			rights host.Rights
			size   int
		}{{pteW | pteWL, 1}, {pteW | pteWL, b.p.MaxPayload}, {logAll, 8}, {logAll, b.p.MaxPayload}} {
			l := b.log(0, host.LogConfig{Notify: true})
			good, page := l.page(pteW|pteWL), l.failingPage(c.rights)
			before, bad, later := b.put(good, b.data(8)), b.put(page, b.data(c.size)), b.put(good.plus(8), b.data(8))
			l.logged(before, allowed, nil)
			stop := l.end
			l.logged(bad, allowed, leaf{rights: c.rights}.dataIf(pteWLD, bad.Payload))
			l.logged(later, allowed, nil)
			b.holds(good.plus(8), later.Payload)
			l.stoppedAt(stop)
			l.notified(stop)
			l.droppedIs(0)
			l.restart()
			l.posts(1)
			l.statusIs()
			l.disable()
		}
		b.noFault()
	}},
	{"failed-put-and-flushes", oneLog, "§8, §9: no flush is done over a failed put, though an earlier one is; the log interrupts", func(b *bench) {
		l, fence := b.startUnconsumed()
		page := l.failingPage(pteW | pteWL)
		earlier := b.flush(fence)
		b.put(page, b.data(8))
		b.flushed(b.flush(fence), spec.FlushFailed, 0)
		l.stoppedAt(l.end)
		l.drain()
		b.flushed(earlier, spec.FlushDone, 0)
		b.flushed(b.flush(fence), spec.FlushFailed, 0)
		l.restart()
		l.arm()
		b.put(page, b.data(8))
		l.fired()
		l.stoppedAt(0)
	}},
	{"failed-put-ends-a-wait", oneLog, "§8: a failed put that fills the ring ends the wait behind it, with 0xE3", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		l.posts(ringBytes/postRecord - 1)
		b.put(l.failingPage(logAll), b.data(postBytes))
		l.turnedAway(l.post(), 1, spec.LogStatusWriteFailed)
		l.published()
		b.counted(spec.RegMemErrors, 1)
	}},
	{"failed-put-stops-its-own-log", twoLogs, "§8: a failed put stops only the log that holds its record, and none if it has no record or writes nothing", func(b *bench) {
		l := b.startLog(host.LogConfig{Drop: true})
		other := b.log(b.p.Logs-1, host.LogConfig{})
		unlogged, redirected, copied, others := l.failingPage(pteW), l.failingPage(pteWL|pteWLD), l.failingPage(pteW|pteWL), other.failingPage(pteW|pteWL)
		var posts []tlp
		for _, page := range []place{unlogged, others, unlogged} {
			posts = append(posts, b.put(redirected, b.data(postBytes)))
			b.put(page, b.data(8))
		}
		l.redirected(append(posts, l.post())...)
		l.logged(b.put(copied, nil), allowed, nil)
		l.published()
		l.statusIs()
		b.counters[spec.RegMemErrors] += 2
		other.stoppedAt(0)
		b.note("the record of this put is dropped")
		l.drain()
		l.fill()
		b.put(copied, b.data(8))
		l.lost(1)
		b.counted(spec.RegMemErrors, 1)
		l.drain()
		l.posts(1)
	}},
}
