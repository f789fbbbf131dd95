package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

var flags = []testCase{
	{"each-request", pasids, "§scalable: every request sets A in each entry that it uses, a write sets D in the leaves, and a second stage gets flags only with SSADE", func(r *caseRig) {
		r.startScalable()
		for _, c := range []struct {
			does int
			send func(place)
		}{
			{0, func(at place) { r.returns(r.Get(at, 4), zeros(4)) }},
			{0, func(at place) { r.returns(r.Get(at, 0), nil) }},
			{writes | isAllowed, func(at place) { r.holds(at, r.Put(at, r.data(8)).Payload) }},
			{writes | isAllowed, func(at place) { r.Put(at, nil) }},
			{writes | isAllowed, func(at place) { r.returns(r.Atomic(pcie_tlp.CAS, at, r.data(8)), zeros(4)) }},
		} {
			r.eachKindOfSpace(func() {
				page := r.Page(pteR | pteW)
				w := r.watch(page, 1)
				c.send(page)
				w.used(c.does)
			})
		}
	}},
	{"write-after-read", pasids, "§scalable: a write to a page of any size that a read has cached sets D, and no other bit", func(r *caseRig) {
		r.startScalable()
		r.eachKindOfSpace(func() {
			for i, size := range pageSizes {
				page := r.Mapped(host.Mapping{PageSize: size, Rights: pteR | pteW})
				leaf := r.firstEntry(page, i+1)
				r.Store(leaf, r.word(leaf)|0xBFF0_0000_0000_0400)
				w := r.watch(page, i+1)
				r.returns(r.Get(page, 4), zeros(4))
				w.used(0)
				r.reaches(page.Plus(int(size - 8)))
				w.used(writes | isAllowed)
			}
		})
	}},
	{"cleared", pasids, "§scalable: a flag that software clears is set again once the entry is invalidated", func(r *caseRig) {
		r.startScalable()
		r.enterTracked(host.DomainConfig{})
		page := r.Page(pteR | pteW)
		r.reaches(page)
		for _, c := range []struct {
			entry uint64
			flag  spec.Field
			by    host.Descriptor
		}{
			{r.ProcessEntry(page, 1), spec.FsD, host.ProcessRange(r.Domain.Config().ID, r.somePASID(), page.IOVA, 0)},
			{r.ProcessEntry(page, 3), spec.FsA, host.ProcessRange(r.Domain.Config().ID, r.somePASID(), page.IOVA&^(host.Page1G-1), 18)},
			{r.Entry(page, 1), spec.PteD, host.Pages(r.Domain.Config().ID, page.Guest, 0)},
			{r.Entry(page, 2), spec.PteA, host.Pages(r.Domain.Config().ID, page.Guest&^(host.Page2M-1), 9)},
			{r.Entry(r.TablePlace(page, 2), 1), spec.PteA, host.Pages(r.Domain.Config().ID, r.TablePlace(page, 2).Guest, 0)},
		} {
			r.Store(c.entry, r.word(c.entry)&^c.flag.Mask())
			r.Invalidate(c.by)
			w := r.watch(page, 1)
			r.reaches(page)
			w.used(writes | isAllowed)
		}
	}},
	{"clean-tables", pasids, "§scalable: the page of a first-stage table becomes dirty only when a flag is set in that table", func(r *caseRig) {
		r.startScalable()
		r.enterTracked(host.DomainConfig{PresetFlags: true})
		for _, unset := range []uint64{0, spec.FsD.Mask()} {
			page := r.Page(pteR | pteW)
			r.Store(r.ProcessEntry(page, 1), r.word(r.ProcessEntry(page, 1))&^unset)
			w := r.watch(page, 1)
			r.returns(r.Get(page, 4), zeros(4))
			w.used(0)
			r.reaches(page)
			w.used(writes | isAllowed)
		}
	}},
	{"back-to-back", pasids, "§scalable, §order: requests that miss together on entries without flags each set their own, and lose none of another's", func(r *caseRig) {
		r.startScalable()
		r.enterTracked(host.DomainConfig{})
		pages := r.Mapped(host.Mapping{Size: 24 * host.Page4K, Rights: pteR | pteW})
		var want replies
		var walks []*walked
		for n := range 24 {
			walks = append(walks, r.watch(pages.Plus(n*host.Page4K), 1))
		}
		for n := range 48 {
			at := pages.Plus(n % 24 * host.Page4K)
			if want.add(r.Get(at, 4), zeros(4)); n%3 == 0 {
				r.Put(at.Plus(8), r.data(4))
			}
		}
		r.returnAll(want)
		for n, w := range walks {
			if n%3 == 0 {
				w.used(writes | isAllowed)
			} else {
				w.used(0)
			}
		}
	}},
	{"faults-set-none", pasids, "§scalable: a request that faults sets no flag, and leaves no entry cached that still needs A", func(r *caseRig) {
		r.startScalable()
		r.enterTracked(host.DomainConfig{})
		readOnly := r.Page(pteR)
		for _, c := range []struct {
			page   place
			reason spec.Fault
		}{
			{readOnly, spec.FaultSMWriteDenied}, {r.Page(0), spec.FaultSecondAbsent},
			{r.firstPage(host.Mapping{Rights: pteR, Supervisor: true}), spec.FaultUserDenied},
			{r.Mapped(host.Mapping{Addr: spec.InterruptBase, Rights: pteW}), spec.FaultSMInterruptRange},
		} {
			w := r.watch(c.page, 1)
			r.faults(r.Put(c.page, r.data(4)), c.reason)
			w.unchanged()
		}
		w := r.watch(readOnly, 1)
		r.returns(r.Get(readOnly, 4), zeros(4))
		w.used(0)
	}},
	{"active-pages", pasidsLog, "§scalable: a redirected put or refused atomic makes only the first stage's leaf dirty; any get of a flush page, and a refused get, set A; a log's fault sets nothing", func(r *caseRig) {
		r.startScalable()
		r.enterTracked(host.DomainConfig{})
		early := r.Page(logAll)
		w := r.watch(early, 1)
		r.blocked(early, spec.FaultLogDisabled)
		w.unchanged()
		l := r.log(0, host.LogConfig{})
		for _, c := range []struct {
			rights host.Rights
			does   int
			send   func(place)
		}{
			{pteFL, 0, func(at place) { r.flushed(r.flush(at), spec.FlushDone, 0) }},
			{pteFL, 0, func(at place) { r.aborted(r.Get(at, 4)) }},
			{pteWL, writes, func(at place) { l.logged(r.Put(at, r.data(4)), notAllowed, nil) }},
			{pteW | pteWL, writes | isAllowed, func(at place) { l.logged(r.Put(at, r.data(4)), allowed, nil) }},
			{pteRL, 0, func(at place) { r.refused(r.Get(at, 4)) }},
			{pteW | pteRL, writes, func(at place) { r.refused(r.Add(at)) }},
		} {
			page := l.page(c.rights)
			w := r.watch(page, 1)
			c.send(page)
			w.used(c.does)
		}
		r.noFault()
	}},
	{"at-its-turn", pasidsLog, "§scalable, §logs: a request sets no flag while it waits or is behind a wait, nor if it gets 0xE3; one whose record is dropped sets them", func(r *caseRig) {
		r.startScalable()
		r.enterTracked(host.DomainConfig{})
		l := r.log(0, host.LogConfig{})
		l.fill()
		logged, plain := l.page(pteW|pteWL), r.Page(pteW)
		waiting, behind := r.watch(logged, 1), r.watch(plain, 1)
		put := r.Put(logged, r.data(4))
		r.Put(plain, r.data(4))
		waiting.unchanged()
		behind.unchanged()
		l.setHead(32)
		l.logged(put, allowed, nil)
		waiting.used(writes | isAllowed)
		behind.used(writes | isAllowed)

		r.setWaitLimit(waitLimit)
		page := l.page(pteW | pteWL)
		w := r.watch(page, 1)
		l.turnedAway(r.Put(page, r.data(4)), 1)
		w.unchanged()
		l.disable()
		r.log(0, host.LogConfig{Drop: true}).fill()
		r.Put(page, r.data(4))
		w.used(writes | isAllowed)
	}},
	{"read-only-tables", pasids, "§scalable step 12: a flag that is needed in a table which the second stage does not let the unit write is 0x77, after the rights, and none is set", func(r *caseRig) {
		r.startScalable()
		for level := spec.FirstStageLevels; level > 0; level-- {
			r.nest(host.DomainConfig{})
			page, readOnly := r.Page(pteR|pteW), r.Page(pteR)
			r.tableWith(page, level, pteR, func() {
				w := r.watch(page, 1)
				r.blocked(page, spec.FaultFirstFlagDenied)
				r.faults(r.Put(readOnly, r.data(4)), spec.FaultSMWriteDenied)
				w.unchanged()
			})
		}
		page := r.Page(pteR | pteW)
		r.returns(r.Get(page, 4), zeros(4))
		r.tableWith(page, 1, pteR, func() {
			r.onlyReads(page, spec.FaultFirstFlagDenied)
			r.faults(r.Put(page, nil), spec.FaultFirstFlagDenied)
		})
	}},
	{"read-only-tables-tracked", pasids, "§scalable step 12: with SSADE, even reading a first-stage table needs W; that is 0x77, after the rest of the walk and the rights", func(r *caseRig) {
		r.startScalable()
		r.enterTracked(host.DomainConfig{PresetFlags: true})
		readOnly, page := r.Page(pteR), r.Page(pteR|pteW)
		for level := r.firstLevels(); level > 0; level-- {
			r.tableWith(page, level, pteR, func() {
				r.getFaults(page.Plus(host.Page4K), spec.FaultFirstAbsent)
				r.faults(r.Put(readOnly, r.data(4)), spec.FaultSMWriteDenied)
				r.blocked(page, spec.FaultFirstFlagDenied)
			})
			r.tableWith(page, level, pteW, func() { r.getFaults(page, r.tableDenied(level)) })
		}
		r.reaches(page) // after which no flag is missing
		for level := r.firstLevels(); level > 0; level-- {
			r.tableWith(page, level, pteR, func() { r.blocked(page, spec.FaultFirstFlagDenied) })
		}
	}},
	{"without-snooping", pasids, "§scalable step 12: without PWSNP a flag that is needed is 0x7C in the second stage, or else 0x90, and a walk that needs none goes on", func(r *caseRig) {
		r.startScalable()
		r.eachKindOfSpace(func() {
			reason := spec.FaultFirstFlagNoSnoop
			if r.Domain.Config().TrackDirty {
				reason = spec.FaultSecondFlagNoSnoop
			} else if !r.first().Config().FirstStage {
				return
			}
			page := r.Page(pteR | pteW)
			without := func(check func()) {
				w := r.watch(page, 1)
				r.withField(r.PASIDEntry(), spec.PePWSNP, 0, check)
				w.unchanged()
			}
			without(func() { r.blocked(page, reason) })
			r.returns(r.Get(page, 4), zeros(4))
			without(func() {
				r.onlyReads(page, reason)
				r.faults(r.Put(page, nil), reason)
			})
			r.reaches(page)
			without(func() { r.reaches(page) })
		})
	}},
	{"before-the-log", pasidsLog, "§scalable steps 11 to 13: a flag that may not be set comes after 0x87 and before the log's faults, and 0x77 before 0x90", func(r *caseRig) {
		r.startNested(host.DomainConfig{})
		page, interrupt := r.Page(logAll), r.Mapped(host.Mapping{Addr: spec.InterruptBase, Rights: logAll})
		r.withField(r.PASIDEntry(), spec.PePWSNP, 0, func() {
			r.blocked(interrupt, spec.FaultSMInterruptRange)
			r.blocked(page, spec.FaultFirstFlagNoSnoop)
			r.tableWith(page, 1, pteR, func() { r.blocked(page, spec.FaultFirstFlagDenied) })
		})
	}},
}
