package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// mends maps a leaf of each size, which provoke sends faulting requests to. It
// then points the leaf at other memory, and checks that this needs no invalidation.
func (b *bench) mends(m host.Mapping, provoke func(place)) {
	for i, size := range pageSizes {
		bad := m
		bad.PageSize, bad.Addr = size, m.Addr&^(size-1)
		within := int(m.Addr - bad.Addr)
		bad.IOVA = b.fresh(size, size).iova
		at := b.mapped(bad)
		provoke(at.plus(within))
		good := host.Mapping{Addr: b.fresh(size, size).addr, PageSize: size, Rights: pteR | pteW}
		b.poke(b.entry(at, i+1), good.Leaf())
		b.reaches(place{at.iova, good.Addr}.plus(within))
	}
}

// Software that mends a table after a fault need not invalidate it.
var mending = []testCase{
	{"denied", anyUnit, "§5: the leaf of a request that is denied is not cached", func(b *bench) {
		b.start()
		b.mends(host.Mapping{Rights: pteR}, func(at place) { b.faults(b.put(at, b.data(8)), spec.FaultWriteDenied) })
		b.mends(host.Mapping{Rights: pteR}, func(at place) { b.faults(b.put(at, nil), spec.FaultWriteDenied) })
		b.mends(host.Mapping{Rights: pteW}, func(at place) { b.faults(b.get(at, 8), spec.FaultReadDenied) })
		b.mends(host.Mapping{Rights: pteR}, func(at place) { b.faults(b.add(at), spec.FaultWriteDenied) })
		b.mends(host.Mapping{Rights: pteW}, func(at place) { b.faults(b.add(at), spec.FaultReadDenied) })
	}},
	{"denied-active", oneLog, "§5, §6: nor is an active leaf or a flush page that denies a request", func(b *bench) {
		b.startLog(host.LogConfig{})
		b.mends(host.Mapping{Rights: pteRL}, func(at place) { b.faults(b.put(at, b.data(8)), spec.FaultWriteDenied) })
		b.mends(host.Mapping{Rights: pteWL}, func(at place) { b.faults(b.get(at, 8), spec.FaultReadDenied) })
		b.mends(host.Mapping{Rights: pteFL}, func(at place) {
			b.faults(b.put(at, b.data(8)), spec.FaultWriteDenied)
			b.faults(b.add(at), spec.FaultWriteDenied)
			b.faults(b.get(at, 0), spec.FaultReadDenied)
		})
	}},
	{"denied-above", anyUnit, "§5: nor is a leaf that has the right, below a level that lacks it", func(b *bench) {
		b.start()
		page := b.page(pteR | pteW)
		for level := 2; level <= b.levels(); level++ {
			b.rewrite(b.entry(page, level), b.pointer(page, level)&^uint64(pteW))
			b.faults(b.put(page, b.data(8)), spec.FaultWriteDenied)
			page = b.move(page)
			data := b.seed(page, 8)
			b.returns(b.get(page, 8), data)
			b.rewrite(b.entry(page, level), b.pointer(page, level)&^uint64(pteR))
			b.faults(b.get(page, 8), spec.FaultReadDenied)
			page = b.move(page)
			b.holds(page, b.put(page, b.data(8)).Payload)
			b.poke(b.entry(page, level), b.pointer(page, level))
		}
	}},
	{"interrupt-range", anyUnit, "§5: nor is the leaf of a request that gets 0x0E", func(b *bench) {
		b.start()
		b.mends(host.Mapping{Addr: spec.InterruptBase, Rights: pteR | pteW}, func(at place) {
			b.blocked(at, spec.FaultInterruptRange)
			b.faults(b.get(at, 0), spec.FaultInterruptRange)
		})
	}},
	{"many-at-once", anyUnit, "§5: nor is a leaf that many requests fault on together, with FPD hiding it", func(b *bench) {
		b.start()
		b.enter(host.DomainConfig{ID: 1, HideFaults: true}, gpu)
		b.mends(host.Mapping{Rights: pteR}, func(at place) {
			for range 2 * b.p.Walkers {
				b.put(at, b.data(4))
			}
			b.holds(at, zeros(4))
		})
		b.noFault()
	}},
	{"shared-walk", anyUnit, "§5, §12: of two requests that miss on a page together, each is judged by its own right", func(b *bench) {
		b.start()
		for _, size := range pageSizes {
			first, second := b.mapped(host.Mapping{Rights: pteR, PageSize: size}), b.mapped(host.Mapping{Rights: pteW, PageSize: size})
			data := b.seed(first, 8)
			put, get := b.put(first, b.data(8)), b.get(first, 8)
			b.faults(put, spec.FaultWriteDenied)
			b.returns(get, data)
			put, get = b.put(second, b.data(8)), b.get(second, 8)
			b.faults(get, spec.FaultReadDenied)
			b.holds(second, put.Payload)
		}
	}},
	{"top-table", anyUnit, "§5: a request that gets 0x03 for an unreadable top table leaves no context, not even one that was cached before", func(b *bench) {
		b.start()
		for i, c := range []struct {
			cached   bool
			requests int
		}{{false, 1}, {true, 1}, {true, min(b.p.FaultRecords, 4)}} {
			device := gpu + spec.SID(i)
			b.enter(host.DomainConfig{ID: uint16(2 * i)}, device)
			page, far := b.page(pteR|pteW), direct(1<<b.p.IOVABits-host.Page4K)
			if c.cached {
				b.reaches(page)
			}
			b.failReads(b.entry(page, b.levels()) | (host.Page4K - 1))
			var puts []tlp
			for n := range c.requests {
				puts = append(puts, b.put(far.plus(-n*host.Page2M), b.data(4)))
			}
			for _, put := range puts {
				b.clearFault(b.recorded(put, spec.FaultContextInvalid))
			}
			b.enter(host.DomainConfig{ID: uint16(2*i + 1)}, ^device)
			page = b.mapped(host.Mapping{IOVA: page.iova, Rights: pteR | pteW})
			b.device = device
			lo, hi := b.domain.ContextEntry()
			b.poke(b.contextEntry(), lo, hi)
			b.reaches(page)
		}
	}},
}
