package suites

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// breakRing has one record published, and the next fail. It returns where TAIL has stopped.
func (r *caseRig) breakRing(c host.LogConfig) (l *log, stop uint32) {
	c.Start = host.Page4K - postRecord
	l = r.startLog(c)
	r.FailPage(l.Addr(host.Page4K))
	good, bad := l.post(), l.post()
	l.redirected(good)
	l.record(bad, notAllowed, bad.Payload)
	r.Heal()
	return l, host.Page4K
}

// refusesHead checks that a value written to HEAD only sets BAD_HEAD.
func (l *log) refusesHead(bad, stays uint32) {
	l.setHead(bad)
	l.r.reads32(l.Doorbell(spec.DoorbellHead), uint64(stays))
	l.statusIs(spec.LogStatusBadHead)
	l.r.Write32(l.Reg(spec.LogStatus), spec.LogStatusBadHead.Mask())
}

func logCtl(size uint64, flags ...spec.Field) uint64 {
	return spec.LogCtlSize.Put(size) | spec.Mask(flags...)
}

var logs = []testCase{
	{"data-wraps", oneLog, "§logs: a record's data may wrap around the ring's end, and nothing is written past it", func(r *caseRig) {
		r.start()
		for _, before := range []uint32{32, 64, 96} {
			base := r.Fresh(ringBytes+host.Page4K, 0).Addr
			l := r.log(0, host.LogConfig{Base: base, Start: ringBytes - before})
			l.posts(2)
			r.memoryIs(base+ringBytes, zeros(128), "memory after the ring")
			l.disable()
		}
		l := r.log(0, host.LogConfig{Start: ringBytes - 96})
		page := l.page(logAll).Plus(4)
		data := r.seed(page, 1000)
		get := r.Get(page, 1000)
		r.returns(get, data)
		l.logged(get, allowed, data)
	}},
	{"counters-wrap", oneLog, "§logs: HEAD and TAIL count modulo 2^32, also across a full ring", func(r *caseRig) {
		l := r.startLog(host.LogConfig{Start: 1<<32 - 2*postRecord, Notify: true})
		l.fill()
		waiting := l.post()
		l.published()
		l.setHead(postRecord)
		l.redirected(waiting)
		l.notified(l.end)
		l.statusIs()
	}},
	{"ring-sizes", oneLog, "§logs: a ring of any size wraps at that size, at a base that is only 4K aligned, up to the top of memory", func(r *caseRig) {
		r.start()
		for _, size := range []uint64{1 << 14, 1 << 16, 1 << 21, 1 << spec.MaxLogSize} {
			for _, base := range []uint64{1<<r.Params.HAW - size, 0x7FFF_F000} {
				l := r.log(0, host.LogConfig{Base: base, Size: size, Start: uint32(3*size - 64)})
				l.posts(2)
				l.disable()
			}
		}
	}},
	{"separate-logs", twoLogs, "§logs: each log has its own ring, counters and seq, up to the last", func(r *caseRig) {
		first := r.startLog(host.LogConfig{Notify: true})
		last := r.log(r.Params.Logs-1, host.LogConfig{Notify: true, Start: 0x1000})
		var toFirst, toLast []tlp
		for range 4 {
			toFirst, toLast = append(toFirst, first.post()), append(toLast, last.post(), last.post())
		}
		first.redirected(toFirst...)
		last.redirected(toLast...)
		first.notified(first.end)
		last.notified(last.end)
	}},
	{"notify", oneLog, "§logs, §registers: the notify word, and no byte beside it, follows TAIL from the first record on", func(r *caseRig) {
		word := r.Unmapped().Plus(0x24)
		l := r.startLog(host.LogConfig{Notify: true, NotifyAddr: word.Addr, Start: 0x40})
		l.disable()
		around := r.seed(word.Plus(-4), 12)
		r.Write32(l.Reg(spec.LogCtl), logCtl(spec.MinLogSize, spec.LogCtlEN, spec.LogCtlNotify))
		r.holds(word.Plus(-4), around)
		for _, burst := range []int{1, 20} {
			l.posts(burst)
			r.holds(word.Plus(-4), slices.Concat(around[:4], u32(l.end), around[8:]))
		}
	}},
	{"notify-off-or-failing", oneLog, "§logs: without NOTIFY the word is not written, and an error on it is ignored", func(r *caseRig) {
		word := r.Unmapped()
		l := r.startLog(host.LogConfig{NotifyAddr: word.Addr})
		l.posts(1)
		l.notified(0)
		l.disable()
		l = r.log(0, host.LogConfig{Notify: true})
		r.FailPage(l.Config().NotifyAddr)
		l.posts(2)
		l.statusIs()
		r.Heal()
		l.posts(1)
		l.notified(l.end)
	}},
	{"write-failed", oneLog, "§logs: after a failed record TAIL stays before it, while later requests still claim and write", func(r *caseRig) {
		l, stop := r.breakRing(host.LogConfig{Notify: true})
		later := l.post()
		l.logged(later, notAllowed, later.Payload)
		r.Write32(l.Reg(spec.LogStatus), ones)
		l.statusIs(spec.LogStatusWriteFailed)
		l.tailIs(stop)
		l.notified(stop)
		l.setHead(stop)
		l.setHead(stop + postRecord)
		l.statusIs(spec.LogStatusWriteFailed, spec.LogStatusBadHead)
		l.restart()
		l.statusIs()
		l.posts(2)
	}},
	{"write-failed-in-part", oneLog, "§logs: the rest of a record that memory fails in part is still written, be it a put's or a get's", func(r *caseRig) {
		l := r.startLog(host.LogConfig{Start: host.Page4K - 64})
		page := l.page(logAll)
		r.FailPage(l.Addr(0))
		put := r.Put(page, r.data(postBytes))
		r.memoryIs(l.Addr(host.Page4K), put.Payload[32:], "the rest of the record")
		r.holds(page, put.Payload)
		l.statusIs(spec.LogStatusWriteFailed)
		l.published()
		r.Heal()
		l.restart()
		r.FailPage(l.Addr(host.Page4K))
		get := r.Get(page, postBytes)
		r.returns(get, put.Payload)
		r.memoryIs(l.Addr(l.Config().Start), l.record(get, allowed, put.Payload)[:64], "the start of the record")
		l.statusIs(spec.LogStatusWriteFailed)
		l.tailIs(l.Config().Start)
	}},
	{"hostile-head", oneLog, "§registers: while enabled, a HEAD that is misaligned or not from HEAD to TAIL is ignored and sets BAD_HEAD", func(r *caseRig) {
		const start = 1<<32 - postRecord
		l := r.startLog(host.LogConfig{Start: start})
		l.posts(2)
		for _, bad := range []uint32{start - 32, start + 1, start + 16, l.end + 32, ringBytes, 1 << 31, ringBytes - postRecord} {
			l.refusesHead(bad, start)
		}
		for _, good := range []uint32{start, start + 32, l.end} {
			l.setHead(good)
			r.reads32(l.Doorbell(spec.DoorbellHead), uint64(good))
		}
		l.statusIs()
		l.refusesHead(0, l.end)
	}},
	{"hostile-doorbell", oneLog, "§registers: nothing else on a doorbell page takes a write", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		l.posts(1)
		r.Write32(l.Doorbell(spec.DoorbellTail), 0x400)
		r.Write64(l.Doorbell(spec.DoorbellArm), ones-1)
		for _, offset := range []uint32{0x10, 0x20, 0x40, 0x800, 0xFF8} {
			r.Write64(l.Doorbell(offset), 0x1_0000_0021)
			r.reads64(l.Doorbell(offset), 0)
		}
		r.reads64(l.Doorbell(spec.DoorbellHead), postRecord<<32)
		r.reads64(l.Doorbell(spec.DoorbellArm), 0)
		l.statusIs()
		l.posts(1)
	}},
	{"bad-setup", oneLog, "§registers: enabling with a bad SIZE, or a ring that passes 2^haw, stores the other fields and sets BAD_SETUP", func(r *caseRig) {
		ctl, status := spec.LogReg(0, spec.LogCtl), spec.LogReg(0, spec.LogStatus)
		for _, c := range []struct{ size, base uint64 }{{0, host.Page1G}, {12, host.Page1G}, {31, host.Page1G}, {13, 1<<r.Params.HAW - host.Page4K}, {30, 1<<r.Params.HAW - 1<<30 + host.Page4K}} {
			fields := logCtl(c.size, spec.LogCtlDrop, spec.LogCtlOwner)
			r.Write64(spec.LogReg(0, spec.LogBase), c.base)
			r.Write32(ctl, fields|spec.LogCtlEN.Mask())
			r.reads64(ctl, spec.LogStatusBadSetup.Mask()<<32|fields)
			r.Write32(status, spec.LogStatusBadSetup.Mask())
			r.Write32(ctl, fields)
			r.reads32(status, 0)
		}
		r.Write32(ctl, logCtl(12, spec.LogCtlEN))
		r.Write32(ctl, logCtl(13, spec.LogCtlEN))
		r.reads64(ctl, logCtl(13, spec.LogCtlEN))
	}},
	{"address-zero", oneLog, "§registers: enabling with BASE 0, or with NOTIFY and NOTIFY_ADDR 0, sets BAD_SETUP; any bit that is stored makes an address good", func(r *caseRig) {
		try := func(n int, base, notify uint64, good bool, flags ...spec.Field) {
			ctl, fields := spec.LogReg(n, spec.LogCtl), logCtl(spec.MinLogSize, flags...)
			r.Write64(spec.LogReg(n, spec.LogBase), base)
			r.Write64(spec.LogReg(n, spec.LogNotifyAddr), notify)
			r.Write32(ctl, fields|spec.LogCtlEN.Mask())
			r.reads64(ctl, spec.LogStatusBadSetup.If(!good)<<32|fields|spec.LogCtlEN.If(good))
			r.Write64(ctl, spec.LogStatusBadSetup.Mask()<<32)
		}
		for bit := range 64 {
			n := bit % r.Params.Logs
			try(n, 1<<bit, 0, bit >= spec.PageShift && bit < r.Params.HAW)
			try(n, host.Page1G, 1<<bit, bit >= 2 && bit < r.Params.HAW, spec.LogCtlNotify)
		}
		try(0, 0, 4, false, spec.LogCtlNotify)
		r.Note("a write that does not enable is not judged")
		r.Write32(spec.LogReg(0, spec.LogCtl), logCtl(spec.MinLogSize, spec.LogCtlNotify))
		r.reads32(spec.LogReg(0, spec.LogStatus), 0)
	}},
	{"locked-while-enabled", oneLog, "§registers: while EN is 1, writes to BASE, NOTIFY_ADDR and the rest of CTL are ignored, the one that clears EN included", func(r *caseRig) {
		l := r.startLog(host.LogConfig{Notify: true})
		l.posts(1)
		ctl := logCtl(spec.MinLogSize, spec.LogCtlNotify)
		r.Write64(l.Reg(spec.LogBase), 0x7000)
		r.Write64(l.Reg(spec.LogNotifyAddr), 0x6000)
		r.Write32(l.Reg(spec.LogCtl), ^ctl)
		r.reads64(l.Reg(spec.LogCtl), ctl|spec.LogCtlEN.Mask())
		l.posts(1)
		l.notified(l.end)
		r.Write32(l.Reg(spec.LogCtl), ^ctl&^spec.LogCtlEN.Mask())
		r.reads64(l.Reg(spec.LogCtl), ctl)
		r.reads64(l.Reg(spec.LogBase), l.Config().Base)
		r.reads64(l.Reg(spec.LogNotifyAddr), l.Config().NotifyAddr)
	}},
	{"enable-afresh", oneLog, "§registers: a disabled log keeps its state and takes any HEAD; enabling sets TAIL to HEAD and clears seq, DROPPED and STATUS", func(r *caseRig) {
		l := r.startLog(host.LogConfig{Drop: true})
		l.fill()
		l.post()
		l.setHead(1)
		l.disable()
		r.faults(l.post(), spec.FaultLogDisabled)
		l.setHead(0xABCD_EF3F)
		r.reads64(l.Doorbell(spec.DoorbellHead), ringBytes<<32|0xABCD_EF20)
		l.droppedIs(1)
		l.statusIs(spec.LogStatusLost, spec.LogStatusBadHead)
		r.Write32(l.Reg(spec.LogCtl), logCtl(spec.MinLogSize, spec.LogCtlEN))
		l.end, l.seq = 0xABCD_EF20, 0
		l.published()
		l.droppedIs(0)
		l.statusIs()
		l.posts(2)
	}},
}
