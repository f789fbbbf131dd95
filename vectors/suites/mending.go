package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// mends maps a leaf of each size, which provoke sends faulting requests to. It
// then points the leaf at other memory, and checks that this needs no invalidation.
func (r *caseRig) mends(m host.Mapping, provoke func(place)) {
	for i, size := range pageSizes {
		bad := m
		bad.PageSize, bad.Addr = size, m.Addr&^(size-1)
		within := int(m.Addr - bad.Addr)
		bad.IOVA = r.Fresh(size, size).IOVA
		at := r.Mapped(bad)
		provoke(at.Plus(within))
		good := host.Mapping{Addr: r.Fresh(size, size).Addr, PageSize: size, Rights: pteR | pteW}
		r.Store(r.Entry(at, i+1), good.Leaf())
		r.reaches(place{IOVA: at.IOVA, Addr: good.Addr}.Plus(within))
	}
}

// Software that mends a table after a fault need not invalidate it.
var mending = []testCase{
	{"denied", anyUnit, "§invalidation: the leaf of a request that is denied is not cached", func(r *caseRig) {
		r.start()
		r.mends(host.Mapping{Rights: pteR}, func(at place) { r.faults(r.Put(at, r.data(8)), spec.FaultWriteDenied) })
		r.mends(host.Mapping{Rights: pteR}, func(at place) { r.faults(r.Put(at, nil), spec.FaultWriteDenied) })
		r.mends(host.Mapping{Rights: pteW}, func(at place) { r.faults(r.Get(at, 8), spec.FaultReadDenied) })
		r.mends(host.Mapping{Rights: pteR}, func(at place) { r.faults(r.Add(at), spec.FaultWriteDenied) })
		r.mends(host.Mapping{Rights: pteW}, func(at place) { r.faults(r.Add(at), spec.FaultReadDenied) })
	}},
	{"denied-active", oneLog, "§invalidation, §active-pages: nor is an active leaf or a flush page that denies a request", func(r *caseRig) {
		r.startLog(host.LogConfig{})
		r.mends(host.Mapping{Rights: pteRL}, func(at place) { r.faults(r.Put(at, r.data(8)), spec.FaultWriteDenied) })
		r.mends(host.Mapping{Rights: pteWL}, func(at place) { r.faults(r.Get(at, 8), spec.FaultReadDenied) })
		r.mends(host.Mapping{Rights: pteFL}, func(at place) {
			r.faults(r.Put(at, r.data(8)), spec.FaultWriteDenied)
			r.faults(r.Add(at), spec.FaultWriteDenied)
			r.faults(r.Get(at, 0), spec.FaultReadDenied)
		})
	}},
	{"denied-above", anyUnit, "§invalidation: nor is a leaf that has the right, below a level that lacks it", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		for level := 2; level <= r.Levels(); level++ {
			r.rewrite(r.Entry(page, level), r.pointer(page, level)&^uint64(pteW))
			r.faults(r.Put(page, r.data(8)), spec.FaultWriteDenied)
			page = r.Move(page)
			data := r.seed(page, 8)
			r.returns(r.Get(page, 8), data)
			r.rewrite(r.Entry(page, level), r.pointer(page, level)&^uint64(pteR))
			r.faults(r.Get(page, 8), spec.FaultReadDenied)
			page = r.Move(page)
			r.holds(page, r.Put(page, r.data(8)).Payload)
			r.Store(r.Entry(page, level), r.pointer(page, level))
		}
	}},
	{"interrupt-range", anyUnit, "§invalidation: nor is the leaf of a request that gets 0x0E", func(r *caseRig) {
		r.start()
		r.mends(host.Mapping{Addr: spec.InterruptBase, Rights: pteR | pteW}, func(at place) {
			r.blocked(at, spec.FaultInterruptRange)
			r.faults(r.Get(at, 0), spec.FaultInterruptRange)
		})
	}},
	{"many-at-once", anyUnit, "§invalidation: nor is a leaf that many requests fault on together, with FPD hiding it", func(r *caseRig) {
		r.start()
		r.Enter(host.DomainConfig{ID: 1, HideFaults: true}, gpu)
		r.mends(host.Mapping{Rights: pteR}, func(at place) {
			for range 2 * r.Params.Walkers {
				r.Put(at, r.data(4))
			}
			r.holds(at, zeros(4))
		})
		r.noFault()
	}},
	{"shared-walk", anyUnit, "§invalidation, §readings: of two requests that miss on a page together, each is judged by its own right", func(r *caseRig) {
		r.start()
		for _, size := range pageSizes {
			first, second := r.Mapped(host.Mapping{Rights: pteR, PageSize: size}), r.Mapped(host.Mapping{Rights: pteW, PageSize: size})
			data := r.seed(first, 8)
			put, get := r.Put(first, r.data(8)), r.Get(first, 8)
			r.faults(put, spec.FaultWriteDenied)
			r.returns(get, data)
			put, get = r.Put(second, r.data(8)), r.Get(second, 8)
			r.faults(get, spec.FaultReadDenied)
			r.holds(second, put.Payload)
		}
	}},
	{"top-table", anyUnit, "§invalidation: a request that gets 0x03 for an unreadable top table leaves no context, not even one that was cached before", func(r *caseRig) {
		r.start()
		for i, c := range []struct {
			cached   bool
			requests int
		}{{false, 1}, {true, 1}, {true, min(r.Params.FaultRecords, 4)}} {
			device := gpu + spec.SID(i)
			r.Enter(host.DomainConfig{ID: uint16(2 * i)}, device)
			page, far := r.Page(pteR|pteW), rig.Direct(1<<r.Params.IOVABits-host.Page4K)
			if c.cached {
				r.reaches(page)
			}
			r.FailReads(r.Entry(page, r.Levels()) | (host.Page4K - 1))
			var puts []tlp
			for n := range c.requests {
				puts = append(puts, r.Put(far.Plus(-n*host.Page2M), r.data(4)))
			}
			for _, put := range puts {
				r.clearFault(r.recorded(put, spec.FaultContextInvalid))
			}
			r.Enter(host.DomainConfig{ID: uint16(2*i + 1)}, ^device)
			page = r.Mapped(host.Mapping{IOVA: page.IOVA, Rights: pteR | pteW})
			r.Device.ID = device
			lo, hi := r.Domain.ContextEntry()
			r.Store(r.ContextEntry(), lo, hi)
			r.reaches(page)
		}
	}},
}
