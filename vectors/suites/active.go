package suites

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// leaf is a page of one of §6's combinations of bits, and the 8 bytes that it starts with.
type leaf struct {
	place
	rights host.Rights
	old    []byte
}

func (p leaf) has(bits host.Rights) bool { return p.rights&bits == bits }

// dataIf returns data if the leaf has the bits, and else none.
func (p leaf) dataIf(bits host.Rights, data []byte) []byte {
	if p.has(bits) {
		return data
	}
	return nil
}

// eachLeaf visits a page of every legal combination of bits 5:0.
func (b *bench) eachLeaf(visit func(l *log, p leaf)) {
	l := b.startLog(host.LogConfig{})
	for _, plain := range []host.Rights{0, pteR, pteW, pteR | pteW} {
		for _, puts := range []host.Rights{0, pteWL, pteWL | pteWLD} {
			for _, gets := range []host.Rights{0, pteRL, pteRL | pteRLD} {
				b.notef("leaf bits %06b", plain|puts|gets)
				page := l.page(plain | puts | gets)
				visit(l, leaf{page, plain | puts | gets, b.seed(page, 8)})
			}
		}
	}
	l.published()
	b.noFault()
}

// ignoresActiveBits checks that the current device meets plain VT-d.
func (b *bench) ignoresActiveBits() {
	for _, bits := range []host.Rights{pteWL | pteWLD | pteRL | pteRLD, pteWLD, pteRLD, pteFL} {
		b.reaches(b.page(pteR | pteW | bits))
		b.reaches(b.mapped(host.Mapping{Rights: pteR | pteW | bits, Log: 1023}))
		b.denied(b.page(bits))
	}
	b.faults(b.get(b.page(pteWL|pteRL), 0), spec.FaultReadDenied)
}

var active = []testCase{
	{"put-table", oneLog, "§6: a put is allowed by W and logged by WL; logged but not allowed, it is redirected", func(b *bench) {
		b.eachLeaf(func(l *log, p leaf) {
			put := b.put(p.place, b.data(8))
			if p.has(pteW) {
				p.old = put.Payload
			}
			b.holds(p.place, p.old)
			if p.has(pteWL) {
				l.logged(put, outcome{allowed: p.has(pteW)}, p.dataIf(pteWLD, put.Payload))
			} else if !p.has(pteW) {
				b.faults(put, spec.FaultWriteDenied)
			}
		})
	}},
	{"get-table", oneLog, "§6: a get is allowed by R and logged by RL; logged but not allowed, it gets UR and no fault", func(b *bench) {
		b.eachLeaf(func(l *log, p leaf) {
			switch get := b.get(p.place, 8); {
			case p.has(pteRL) && p.has(pteR):
				b.returns(get, p.old)
				l.logged(get, allowed, p.dataIf(pteRLD, p.old))
			case p.has(pteRL):
				b.refused(get)
				l.logged(get, notAllowed, nil)
			case p.has(pteR):
				b.returns(get, p.old)
			default:
				b.faults(get, spec.FaultReadDenied)
			}
		})
	}},
	{"atomic-table", oneLog, "§6, §7: an atomic is allowed by R and W, logged by WL or RL, and its record has its payload by WLD and the old value by RLD", func(b *bench) {
		b.eachLeaf(func(l *log, p leaf) {
			swap, logged, now := b.atomic(pcie_tlp.Swap, p.place, b.data(8)), p.has(pteWL) || p.has(pteRL), p.old
			switch {
			case p.has(pteR | pteW):
				b.returns(swap, p.old)
				now = swap.Payload
			case logged:
				b.refused(swap)
			case p.has(pteW):
				b.faults(swap, spec.FaultReadDenied)
			default:
				b.faults(swap, spec.FaultWriteDenied)
			}
			if logged {
				l.logged(swap, outcome{allowed: p.has(pteR | pteW)}, slices.Concat(p.dataIf(pteWLD, swap.Payload), p.dataIf(pteR|pteW|pteRLD, p.old)))
			}
			b.holds(p.place, now)
		})
	}},
	{"zero-length-get", oneLog, "§6: a zero-length get is never logged, needs no log, and passes by R or RL, or by W or WL", func(b *bench) {
		b.eachLeaf(func(_ *log, p leaf) {
			if get := b.get(p.place, 0); p.rights == 0 {
				b.faults(get, spec.FaultReadDenied)
			} else {
				b.returns(get, nil)
			}
		})
		puts, gets := b.mapped(host.Mapping{Rights: pteWL, Log: 1023}), b.mapped(host.Mapping{Rights: pteRL, Log: 1023})
		for _, c := range []struct {
			above         host.Rights
			passes, fails place
		}{{pteW, puts, gets}, {pteR, gets, puts}} {
			b.rewrite(b.entry(puts, 2), b.pointer(puts, 2)&^uint64(pteR|pteW)|uint64(c.above))
			b.returns(b.get(c.passes, 0), nil)
			b.faults(b.get(c.fails, 0), spec.FaultReadDenied)
		}
	}},
	{"zero-length-put", oneLog, "§6: a zero-length put is an ordinary put with no byte enabled", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		l.logged(b.send(withEnables(b.putTLP(l.mailbox, b.data(4)), 0, 0)), notAllowed, zeros(4))
		l.logged(b.put(l.page(pteW|pteWL), nil), allowed, nil)
		l.published()
	}},
	{"reserved-combinations", oneLog, "§6: WLD without WL, RLD without RL, and FL with any of bits 5:0 are 0x0C", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		for _, bits := range []host.Rights{pteWLD, pteRLD, pteR | pteW | pteWLD | pteRL, pteR | pteW | pteWL | pteRLD, pteFL | pteR, pteFL | pteW, pteFL | pteWL, pteFL | pteRL, pteFL | pteWLD, pteFL | pteRLD} {
			b.blocked(l.page(bits), spec.FaultPagingReserved)
		}
		b.blocked(b.mapped(host.Mapping{Rights: pteRLD, PageSize: host.Page2M}), spec.FaultPagingReserved)
		b.note("a leaf that only a log bit makes present has reserved bits too")
		b.poke(b.entry(l.mailbox, 1), uint64(pteWL)|spec.PteSNP.Mask())
		b.blocked(l.mailbox, spec.FaultPagingReserved)
		l.published()
	}},
	{"off-without-en", anyUnit, "§6: with AA_CTL.EN 0 the unit is plain VT-d", func(b *bench) {
		b.start()
		if b.p.Logs > 0 { // otherwise EN has stayed 0
			defer b.log(0, host.LogConfig{}).published()
			b.must(b.host.SetActive(false))
		}
		b.ignoresActiveBits()
	}},
	{"off-without-aae", oneLog, "§6: a context without AAE is plain VT-d, beside one that has it", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		l.posts(1)
		b.enter(host.DomainConfig{ID: 1}, gpu)
		b.ignoresActiveBits()
		l.published()
	}},
	{"only-leaves", oneLog, "§6: the bits count in a leaf of any size, and in no other entry", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		for _, size := range pageSizes[1:] {
			at := b.mapped(host.Mapping{Rights: pteWL | pteWLD, PageSize: size})
			l.redirected(b.put(at.plus(int(size-8)), b.data(8)))
		}
		page := b.page(pteR | pteW)
		for level := b.levels(); level > 1; level-- {
			b.rewrite(b.entry(page, level), b.pointer(page, level)|uint64(pteWLD|pteRL|pteFL)|spec.PteIUID.Mask())
			b.reaches(page)
		}
		b.rewrite(b.entry(page, 2), b.pointer(page, 2)&^uint64(pteR|pteW)|uint64(pteWL|pteRL)|spec.PteSNP.Mask())
		b.denied(page)
		l.published()
	}},
	{"levels-above", oneLog, "§6: unless the levels above the leaf grant the access, it is denied and nothing is logged", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		page := l.page(pteWL | pteRL)
		b.rewrite(b.entry(page, 3), b.pointer(page, 3)&^uint64(pteW))
		b.faults(b.put(page, b.data(4)), spec.FaultWriteDenied)
		b.faults(b.add(page), spec.FaultWriteDenied)
		get := b.get(page, 4)
		b.refused(get)
		l.logged(get, notAllowed, nil)
		b.rewrite(b.entry(page, 3), b.pointer(page, 3)&^uint64(pteR))
		b.faults(b.get(page, 4), spec.FaultReadDenied)
		b.faults(b.add(page), spec.FaultWriteDenied)
		b.faults(b.add(l.page(pteW|pteWL)), spec.FaultReadDenied)
		l.logged(b.put(page, b.data(4)), notAllowed, nil)
		l.published()
	}},
	{"missing-log", oneLog, "§5 step 8: a request that needs a log that is disabled or does not exist is 0xE1, and has no effect", func(b *bench) {
		b.start()
		refused := func(page place) {
			b.blocked(page, spec.FaultLogDisabled)
			b.holds(page, zeros(8))
		}
		refused(b.page(pteR | pteW | pteWL | pteRL))
		b.returns(b.get(b.page(pteR|pteWL), 4), zeros(4)) // needs no log
		l := b.log(0, host.LogConfig{})
		for _, n := range []int{min(b.p.Logs, 1023), 512} {
			refused(b.mapped(host.Mapping{Rights: pteR | pteW | pteWL | pteRL, Log: n}))
		}
		l.published()
	}},
	{"owned-log", oneLog, "§5 step 8: a log that is OWNED takes requests of its owner alone (0xE2); otherwise the owner counts for nothing", func(b *bench) {
		l := b.startLog(host.LogConfig{Owned: true, Owner: mainDomain})
		l.posts(1)
		var page place
		for _, id := range []uint16{mainDomain ^ 1, mainDomain ^ 0x8000} {
			b.enter(host.DomainConfig{ID: id, Active: true}, gpu)
			page = l.page(pteR | pteW | pteWL | pteRL)
			b.blocked(page, spec.FaultLogOwned)
			b.holds(page, zeros(8))
		}
		l.published()
		l.disable()
		b.blocked(page, spec.FaultLogDisabled)
		b.log(0, host.LogConfig{Owner: mainDomain}).posts(1)
	}},
	{"owned-and-full", oneLog, "§5 step 8: a request to another domain's log faults, and does not wait although that log is full", func(b *bench) {
		l := b.startLog(host.LogConfig{Owned: true, Owner: mainDomain})
		l.fill()
		b.enter(host.DomainConfig{ID: mainDomain + 1, Active: true}, gpu)
		b.blocked(l.page(logAll), spec.FaultLogOwned)
		l.statusIs()
		l.droppedIs(0)
	}},
	{"interrupt-range", oneLog, "§5 steps 7, 8: 0x0E needs an allowed access, and comes before the log's checks", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		l.redirected(b.put(b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteWL | pteWLD}), u32(1)))
		for _, n := range []int{0, 1023} {
			b.blocked(b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteR | pteW | pteWL | pteRL, Log: n}), spec.FaultInterruptRange)
		}
		l.published()
	}},
	{"zero-length-in-interrupt-range", oneLog, "§5 step 7, §6: a zero-length get that passes by RL or WL alone is 0x0E too, and a denied one stays 0x06", func(b *bench) {
		l := b.startLog(host.LogConfig{})
		fence := func(rights host.Rights) tlp {
			return b.get(b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: rights}), 0)
		}
		b.faults(fence(pteRL), spec.FaultInterruptRange)
		b.faults(fence(pteWL), spec.FaultInterruptRange)
		b.faults(fence(pteFL), spec.FaultReadDenied)
		get := b.get(b.mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteRL}), 4)
		b.refused(get)
		l.logged(get, notAllowed, nil)
		l.published()
		b.noFault()
	}},
}
