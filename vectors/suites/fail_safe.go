package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// startLost is startFull, with LOST set by a wait that has timed out.
func (r *caseRig) startLost(c host.LogConfig) *log {
	l := r.startFull(c)
	r.setWaitLimit(waitLimit)
	l.turnedAway(l.post(), 1)
	r.setWaitLimit(0)
	return l
}

// failingPage maps a page of l whose memory fails.
func (l *log) failingPage(rights host.Rights) place {
	page := l.page(rights)
	l.r.FailPage(page.Addr)
	return page
}

// stoppedAt expects that memory has failed one put, and that TAIL has stopped.
func (l *log) stoppedAt(tail uint32) {
	l.tailIs(tail)
	l.statusIs(spec.LogStatusWriteFailed)
	l.r.counted(spec.RegMemErrors, 1)
}

var failSafe = []testCase{
	{"refused", oneLog, "§logs: without DROP, once LOST is set, any request whose record does not fit is 0xE3 and does not reach memory", func(r *caseRig) {
		l := r.startLost(host.LogConfig{})
		dropped := 1
		for _, page := range []place{l.page(logAll), l.page(pteR | pteW | pteWL | pteRL), l.page(pteWL | pteRL), l.failingPage(logAll)} {
			data := r.seed(page, 8)
			turnedAway := func(t tlp) {
				dropped++
				l.turnedAway(t, dropped)
			}
			r.eachKind(page, turnedAway)
			turnedAway(r.Put(page, nil))
			r.holds(page, data)
		}
		l.published()
		l.drain()
		l.posts(1) // whose SEQ counts them all
	}},
	{"the-rest-goes-on", twoLogs, "§logs: LOST refuses nothing else: not a record that just fits, a request without one, a flush or another log's", func(r *caseRig) {
		l := r.startLost(host.LogConfig{})
		other := r.log(1, host.LogConfig{})
		other.fill()
		r.reaches(r.Page(pteR | pteW))
		r.returns(r.Get(l.page(pteR|pteWL), 4), zeros(4))
		r.returns(r.Get(l.page(logAll), 0), nil)
		flush := r.flush(l.page(pteFL))
		l.setHead(postRecord - 32)
		l.turnedAway(l.post(), 2)
		l.setHead(postRecord)
		page := l.page(logAll)
		put := r.Put(page, r.data(postBytes))
		l.logged(put, allowed, put.Payload)
		r.holds(page, put.Payload)
		l.drain()
		r.flushed(flush, spec.FlushDone, 1)
		waiting := other.post()
		other.statusIs()
		other.drain()
		other.redirected(waiting)
		r.noFault()
	}},
	{"behind-the-first", oneLog, "§faults, §logs: behind a wait that times out, each request is refused or goes on by its own record; FPD hides 0xE3, but not the loss", func(r *caseRig) {
		r.start()
		r.Enter(host.DomainConfig{ID: 1, Active: true, HideFaults: true}, gpu)
		l := r.log(0, host.LogConfig{})
		l.fill()
		l.setHead(32)
		page, bare := l.page(logAll), l.page(pteW|pteWL)
		r.setWaitLimit(waitLimit)
		r.Put(page, r.data(8))
		get, fitting, add := r.Get(page, 8), r.Put(bare, r.data(8)), r.Add(page)
		r.Put(bare, r.data(8))
		r.refused(get)
		r.refused(add)
		r.holds(page, zeros(8))
		r.holds(bare, fitting.Payload)
		l.seq += 2
		l.logged(fitting, allowed, nil)
		l.droppedIs(4)
		l.statusIs(spec.LogStatusLost)
		r.noFault()
	}},
	{"earlier-faults-first", oneLog, "§translation step 8: a request that faults before 0xE3 drops no record", func(r *caseRig) {
		l := r.startLost(host.LogConfig{Owned: true, Owner: mainDomain})
		r.blocked(r.Mapped(host.Mapping{Addr: spec.InterruptBase, Rights: logAll}), spec.FaultInterruptRange)
		r.faults(r.Get(l.mailbox, 4), spec.FaultReadDenied)
		r.Enter(host.DomainConfig{ID: 1, Active: true}, gpu)
		page := l.page(logAll)
		r.blocked(page, spec.FaultLogOwned)
		l.disable()
		r.blocked(page, spec.FaultLogDisabled)
		l.droppedIs(1)
	}},
	{"after-write-failed", oneLog, "§logs: after WRITE_FAILED a request that fits goes on, unpublished; one that does not is 0xE3, or with DROP goes on too", func(r *caseRig) {
		r.start()
		for _, drop := range []bool{false, true} {
			l := r.log(0, host.LogConfig{Drop: drop})
			l.posts(ringBytes/postRecord - 2)
			stop, page := l.end, l.page(logAll)
			bad := r.Put(l.failingPage(logAll), r.data(postBytes))
			l.logged(bad, allowed, bad.Payload)
			fitting := r.Put(page, r.data(postBytes))
			l.logged(fitting, allowed, fitting.Payload)
			l.stoppedAt(stop)
			last := r.Put(page, r.data(postBytes))
			if drop {
				l.lost(1, spec.LogStatusWriteFailed)
				r.holds(page, last.Payload)
			} else {
				l.turnedAway(last, 1, spec.LogStatusWriteFailed)
				r.holds(page, fitting.Payload)
			}
			r.noFault()
			l.disable()
		}
	}},
	{"failed-put", oneLog, "§records, §logs: a logged put that memory fails stops TAIL before its record, which is whole and has no FAILED", func(r *caseRig) {
		r.start()
		for _, c := range []struct {
			rights host.Rights
			size   int
		}{{pteW | pteWL, 1}, {pteW | pteWL, r.Params.MaxPayload}, {logAll, 8}, {logAll, r.Params.MaxPayload}} {
			l := r.log(0, host.LogConfig{Notify: true})
			good, page := l.page(pteW|pteWL), l.failingPage(c.rights)
			before, bad, later := r.Put(good, r.data(8)), r.Put(page, r.data(c.size)), r.Put(good.Plus(8), r.data(8))
			l.logged(before, allowed, nil)
			stop := l.end
			l.logged(bad, allowed, leaf{rights: c.rights}.dataIf(pteWLD, bad.Payload))
			l.logged(later, allowed, nil)
			r.holds(good.Plus(8), later.Payload)
			l.stoppedAt(stop)
			l.notified(stop)
			l.droppedIs(0)
			l.restart()
			l.posts(1)
			l.statusIs()
			l.disable()
		}
		r.noFault()
	}},
	{"failed-put-and-flushes", oneLog, "§logs, §flush: no flush is done over a failed put, though an earlier one is; the log interrupts", func(r *caseRig) {
		l, fence := r.startUnconsumed()
		page := l.failingPage(pteW | pteWL)
		earlier := r.flush(fence)
		r.Put(page, r.data(8))
		r.flushed(r.flush(fence), spec.FlushFailed, 0)
		l.stoppedAt(l.end)
		l.drain()
		r.flushed(earlier, spec.FlushDone, 0)
		r.flushed(r.flush(fence), spec.FlushFailed, 0)
		l.restart()
		l.arm()
		r.Put(page, r.data(8))
		l.fired()
		l.stoppedAt(0)
	}},
	{"failed-put-ends-a-wait", oneLog, "§logs: a failed put that fills the ring ends the wait behind it, with 0xE3", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		l.posts(ringBytes/postRecord - 1)
		r.Put(l.failingPage(logAll), r.data(postBytes))
		l.turnedAway(l.post(), 1, spec.LogStatusWriteFailed)
		l.published()
		r.counted(spec.RegMemErrors, 1)
	}},
	{"failed-put-stops-its-own-log", twoLogs, "§logs: a failed put stops only the log that holds its record, and none if it has no record or writes nothing", func(r *caseRig) {
		l := r.startLog(host.LogConfig{Drop: true})
		other := r.log(r.Params.Logs-1, host.LogConfig{})
		unlogged, redirected, copied, others := l.failingPage(pteW), l.failingPage(pteWL|pteWLD), l.failingPage(pteW|pteWL), other.failingPage(pteW|pteWL)
		var posts []tlp
		for _, page := range []place{unlogged, others, unlogged} {
			posts = append(posts, r.Put(redirected, r.data(postBytes)))
			r.Put(page, r.data(8))
		}
		l.redirected(append(posts, l.post())...)
		l.logged(r.Put(copied, nil), allowed, nil)
		l.published()
		l.statusIs()
		r.counters[spec.RegMemErrors] += 2
		other.stoppedAt(0)
		r.Note("the record of this put is dropped")
		l.drain()
		l.fill()
		r.Put(copied, r.data(8))
		l.lost(1)
		r.counted(spec.RegMemErrors, 1)
		l.drain()
		l.posts(1)
	}},
}
