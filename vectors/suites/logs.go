package suites

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// breakRing has one record published, and the next fail. It returns where TAIL has stopped.
func (b *bench) breakRing(c host.LogConfig) (l *log, stop uint32) {
	c.Start = host.Page4K - postRecord
	l = b.startLog(c)
	b.failPage(l.Addr(host.Page4K))
	good, bad := l.post(), l.post()
	l.redirected(good)
	l.record(bad, notAllowed, bad.Payload)
	b.heal()
	return l, host.Page4K
}

// refusesHead checks that a value written to HEAD only sets BAD_HEAD.
func (l *log) refusesHead(bad, stays uint32) {
	l.setHead(bad)
	l.b.reads32(l.doorbell(spec.DoorbellHead), uint64(stays))
	l.statusIs(spec.LogStatusBadHead)
	l.b.write32(l.reg(spec.LogStatus), spec.LogStatusBadHead.Mask())
}

func logCtl(size uint64, flags ...spec.Field) uint64 {
	return spec.LogCtlSize.Put(size) | mask(flags...)
}

var logs = []testCase{
	{"data-wraps", oneLog, "§8: a record's data may wrap around the ring's end, and nothing is written past it", func(b *bench) {
		b.start()
		for _, before := range []uint32{32, 64, 96} {
			base := b.fresh(ringBytes+host.Page4K, 0).addr
			l := b.log(0, host.LogConfig{Base: base, Start: ringBytes - before})
			l.posts(2)
			b.memoryIs(base+ringBytes, zeros(128), "memory after the ring")
			l.disable()
		}
		l := b.log(0, host.LogConfig{Start: ringBytes - 96})
		page := l.page(logAll).plus(4)
		data := b.seed(page, 1000)
		get := b.get(page, 1000)
		b.returns(get, data)
		l.logged(get, allowed, data)
	}},
	{"counters-wrap", oneLog, "§8: HEAD and TAIL count modulo 2^32, also across a full ring", func(b *bench) {
		l := b.startLog(host.LogConfig{Start: 1<<32 - 2*postRecord, Notify: true})
		l.fill()
		waiting := l.post()
		l.published()
		l.setHead(postRecord)
		l.redirected(waiting)
		l.notified(l.end)
		l.statusIs()
	}},
	{"ring-sizes", oneLog, "§8: a ring of any size wraps at that size, at a base that is only 4K aligned, up to the top of memory", func(b *bench) {
		b.start()
		for _, size := range []uint64{1 << 14, 1 << 16, 1 << 21, 1 << spec.MaxLogSize} {
			for _, base := range []uint64{1<<b.p.HAW - size, 0x7FFF_F000} {
				l := b.log(0, host.LogConfig{Base: base, Size: size, Start: uint32(3*size - 64)})
				l.posts(2)
				l.disable()
			}
		}
	}},
	{"separate-logs", twoLogs, "§8: each log has its own ring, counters and seq, up to the last", func(b *bench) {
		first := b.startLog(host.LogConfig{Notify: true})
		last := b.log(b.p.Logs-1, host.LogConfig{Notify: true, Start: 0x1000})
		var toFirst, toLast []tlp
		for range 4 {
			toFirst, toLast = append(toFirst, first.post()), append(toLast, last.post(), last.post())
		}
		first.redirected(toFirst...)
		last.redirected(toLast...)
		first.notified(first.end)
		last.notified(last.end)
	}},
	{"notify", oneLog, "§8, §10: the notify word, and no byte beside it, follows TAIL from the first record on", func(b *bench) {
		word := b.fresh(host.Page4K, 0).plus(0x24)
		l := b.startLog(host.LogConfig{Notify: true, NotifyAddr: word.addr, Start: 0x40})
		l.disable()
		around := b.seed(word.plus(-4), 12)
		b.write32(l.reg(spec.LogCtl), logCtl(spec.MinLogSize, spec.LogCtlEN, spec.LogCtlNotify))
		b.holds(word.plus(-4), around)
		for _, burst := range []int{1, 20} {
			l.posts(burst)
			b.holds(word.plus(-4), slices.Concat(around[:4], u32(l.end), around[8:]))
		}
	}},
	{"notify-off-or-failing", oneLog, "§8: without NOTIFY the word is not written, and an error on it is ignored", func(b *bench) {
		word := b.fresh(host.Page4K, 0)
		l := b.startLog(host.LogConfig{NotifyAddr: word.addr})
		l.posts(1)
		l.notified(0)
		l.disable()
		l = b.log(0, host.LogConfig{Notify: true})
		b.failPage(l.Config().NotifyAddr)
		l.posts(2)
		l.statusIs()
		b.heal()
		l.posts(1)
		l.notified(l.end)
	}},
	{"write-failed", oneLog, "§8: after a failed record TAIL stays before it, while later requests still claim and write", func(b *bench) {
		l, stop := b.breakRing(host.LogConfig{Notify: true})
		later := l.post()
		l.logged(later, notAllowed, later.Payload)
		b.write32(l.reg(spec.LogStatus), ones)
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
	{"write-failed-in-part", oneLog, "§8: the rest of a record that memory fails in part is still written, be it a put's or a get's", func(b *bench) {
		l := b.startLog(host.LogConfig{Start: host.Page4K - 64})
		page := l.page(logAll)
		b.failPage(l.Addr(0))
		put := b.put(page, b.data(postBytes))
		b.memoryIs(l.Addr(host.Page4K), put.Payload[32:], "the rest of the record")
		b.holds(page, put.Payload)
		l.statusIs(spec.LogStatusWriteFailed)
		l.published()
		b.heal()
		l.restart()
		b.failPage(l.Addr(host.Page4K))
		get := b.get(page, postBytes)
		b.returns(get, put.Payload)
		b.memoryIs(l.Addr(l.Config().Start), l.record(get, allowed, put.Payload)[:64], "the start of the record")
		l.statusIs(spec.LogStatusWriteFailed)
		l.tailIs(l.Config().Start)
	}},
	{"hostile-head", oneLog, "§10: while enabled, a HEAD that is misaligned or not from HEAD to TAIL is ignored and sets BAD_HEAD", func(b *bench) {
		const start = 1<<32 - postRecord
		l := b.startLog(host.LogConfig{Start: start})
		l.posts(2)
		for _, bad := range []uint32{start - 32, start + 1, start + 16, l.end + 32, ringBytes, 1 << 31, ringBytes - postRecord} {
			l.refusesHead(bad, start)
		}
		for _, good := range []uint32{start, start + 32, l.end} {
			l.setHead(good)
			b.reads32(l.doorbell(spec.DoorbellHead), uint64(good))
		}
		l.statusIs()
		l.refusesHead(0, l.end)
	}},
	{"hostile-doorbell", oneLog, "§10: nothing else on a doorbell page takes a write", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		l.posts(1)
		b.write32(l.doorbell(spec.DoorbellTail), 0x400)
		b.write64(l.doorbell(spec.DoorbellArm), ones-1)
		for _, offset := range []uint32{0x10, 0x20, 0x40, 0x800, 0xFF8} {
			b.write64(l.doorbell(offset), 0x1_0000_0021)
			b.reads64(l.doorbell(offset), 0)
		}
		b.reads64(l.doorbell(spec.DoorbellHead), postRecord<<32)
		b.reads64(l.doorbell(spec.DoorbellArm), 0)
		l.statusIs()
		l.posts(1)
	}},
	{"bad-setup", oneLog, "§10: enabling with a bad SIZE, or a ring that passes 2^haw, stores the other fields and sets BAD_SETUP", func(b *bench) {
		ctl, status := spec.LogReg(0, spec.LogCtl), spec.LogReg(0, spec.LogStatus)
		for _, c := range []struct{ size, base uint64 }{{0, host.Page1G}, {12, host.Page1G}, {31, host.Page1G}, {13, 1<<b.p.HAW - host.Page4K}, {30, 1<<b.p.HAW - 1<<30 + host.Page4K}} {
			fields := logCtl(c.size, spec.LogCtlDrop, spec.LogCtlOwner)
			b.write64(spec.LogReg(0, spec.LogBase), c.base)
			b.write32(ctl, fields|spec.LogCtlEN.Mask())
			b.reads64(ctl, spec.LogStatusBadSetup.Mask()<<32|fields)
			b.write32(status, spec.LogStatusBadSetup.Mask())
			b.write32(ctl, fields)
			b.reads32(status, 0)
		}
		b.write32(ctl, logCtl(12, spec.LogCtlEN))
		b.write32(ctl, logCtl(13, spec.LogCtlEN))
		b.reads64(ctl, logCtl(13, spec.LogCtlEN))
	}},
	{"address-zero", oneLog, "§10: enabling with BASE 0, or with NOTIFY and NOTIFY_ADDR 0, sets BAD_SETUP; any bit that is stored makes an address good", func(b *bench) {
		try := func(n int, base, notify uint64, good bool, flags ...spec.Field) {
			ctl, fields := spec.LogReg(n, spec.LogCtl), logCtl(spec.MinLogSize, flags...)
			b.write64(spec.LogReg(n, spec.LogBase), base)
			b.write64(spec.LogReg(n, spec.LogNotifyAddr), notify)
			b.write32(ctl, fields|spec.LogCtlEN.Mask())
			b.reads64(ctl, spec.LogStatusBadSetup.If(!good)<<32|fields|spec.LogCtlEN.If(good))
			b.write64(ctl, spec.LogStatusBadSetup.Mask()<<32)
		}
		for bit := range 64 {
			n := bit % b.p.Logs
			try(n, 1<<bit, 0, bit >= spec.PageShift && bit < b.p.HAW)
			try(n, host.Page1G, 1<<bit, bit >= 2 && bit < b.p.HAW, spec.LogCtlNotify)
		}
		try(0, 0, 4, false, spec.LogCtlNotify)
		b.note("a write that does not enable is not judged")
		b.write32(spec.LogReg(0, spec.LogCtl), logCtl(spec.MinLogSize, spec.LogCtlNotify))
		b.reads32(spec.LogReg(0, spec.LogStatus), 0)
	}},
	{"locked-while-enabled", oneLog, "§10: while EN is 1, writes to BASE, NOTIFY_ADDR and the rest of CTL are ignored, the one that clears EN included", func(b *bench) {
		l := b.startLog(host.LogConfig{Notify: true})
		l.posts(1)
		ctl := logCtl(spec.MinLogSize, spec.LogCtlNotify)
		b.write64(l.reg(spec.LogBase), 0x7000)
		b.write64(l.reg(spec.LogNotifyAddr), 0x6000)
		b.write32(l.reg(spec.LogCtl), ^ctl)
		b.reads64(l.reg(spec.LogCtl), ctl|spec.LogCtlEN.Mask())
		l.posts(1)
		l.notified(l.end)
		b.write32(l.reg(spec.LogCtl), ^ctl&^spec.LogCtlEN.Mask())
		b.reads64(l.reg(spec.LogCtl), ctl)
		b.reads64(l.reg(spec.LogBase), l.Config().Base)
		b.reads64(l.reg(spec.LogNotifyAddr), l.Config().NotifyAddr)
	}},
	{"enable-afresh", oneLog, "§10: a disabled log keeps its state and takes any HEAD; enabling sets TAIL to HEAD and clears seq, DROPPED and STATUS", func(b *bench) {
		l := b.startLog(host.LogConfig{Drop: true})
		l.fill()
		l.post()
		l.setHead(1)
		l.disable()
		b.faults(l.post(), spec.FaultLogDisabled)
		l.setHead(0xABCD_EF3F)
		b.reads64(l.doorbell(spec.DoorbellHead), ringBytes<<32|0xABCD_EF20)
		l.droppedIs(1)
		l.statusIs(spec.LogStatusLost, spec.LogStatusBadHead)
		b.write32(l.reg(spec.LogCtl), logCtl(spec.MinLogSize, spec.LogCtlEN))
		l.end, l.seq = 0xABCD_EF20, 0
		l.published()
		l.droppedIs(0)
		l.statusIs()
		l.posts(2)
	}},
}
