package probe

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

var tableProbes = []Probe{
	{Name: "mended-entry", Doc: "§5: an entry that is mended while a walk reads it works for the next request", Steady: true, bench: slowMemory, run: mendedEntry},
	{Name: "invalidation-among-walks", Doc: "§5: an invalidation, SRTP or a change of TE covers the entries that walks have read and not yet cached", Steady: true, run: invalidationAmongWalks},
	{Name: "invalidation-passes-walk", Doc: "§5: a queued invalidation covers a leaf that memory returns only after the descriptor", bench: slowMemory, run: invalidationPassesWalk},
	{Name: "invalidation-drains", Doc: "§5: an invalidation, SRTP or a change of TE is complete only when earlier requests have finished with memory", Steady: true, run: invalidationDrains},
	{Name: "queue-beside-registers", Doc: "§5: an invalidation by register and one by queue both act, however they meet", run: queueBesideRegisters},
}

func mendedEntry(r *rig) {
	r.start(host.Options{})
	at := r.page(plain)
	entries := []uint64{r.address(r.host.RootEntryAddr(nic)), r.address(r.host.ContextEntryAddr(nic))}
	for level := range r.domain.Config().Levels {
		entries = append(entries, r.entry(at, level+1))
	}
	for _, entry := range entries {
		good := r.load(entry)
		for _, bad := range []uint64{0, good | spec.PteSNP.Mask()} { // that bit is reserved in every kind of entry
			r.store(entry, bad)
			r.drive(r.host.Invalidate(host.AllContexts(), host.Pages(mainDomain, at.iova, 0)))
			r.forget()
			r.get(at.iova, 4)
			r.untilRead(entry)
			r.store(entry, good) // memory has taken the bad value, and has yet to answer
			second := r.get(at.iova, 4)
			r.reaches(at)
			r.ends(second, spec.StatusSC)
			faults, overflow, err := r.host.TakeFaults()
			r.drive(err)
			r.expect(len(faults) <= 1 && !overflow, "only the first get may fault, but the faults are %v, and PFO is %t", faults, overflow)
		}
	}
}

func invalidationAmongWalks(r *rig) {
	const stallCycles = 300
	r.start(host.Options{})
	for _, invalidate := range []func(){
		func() { r.write(spec.RegIOTLB, 8, allPages) }, r.setRoot, func() { r.translate(false); r.translate(true) },
	} {
		r.reaches(r.page(plain)) // the pages below then need only their leaves read
		pages := r.plainPages(r.p.Walkers + 2)
		r.stall(stallCycles, []string{"r"})
		for _, at := range pages {
			r.get(at.iova, 4)
		}
		r.wait(stallCycles / 2)
		for i := range pages {
			pages[i] = r.move(pages[i])
		}
		invalidate()
		r.settle()
		for _, at := range pages {
			r.reaches(at)
		}
	}
}

// invalidationPassesWalk counts on the stalled timing, in which memory reorders its answers.
func invalidationPassesWalk(r *rig) {
	const rounds = 40
	r.start(host.Options{Queue: true})
	for range rounds {
		at := r.page(plain)
		r.forget()
		r.get(at.iova, 4)
		r.untilRead(r.entry(at, 1))
		at = r.move(at)
		r.enqueue(host.Pages(mainDomain, at.iova, 0))
		r.settle()
		r.reaches(at)
	}
}

// untilRead waits until memory has been asked for an entry.
func (r *rig) untilRead(entry uint64) {
	r.until("a read of the entry", func() bool {
		return slices.ContainsFunc(r.transfers["ar"], func(e sim_wrap.Event) bool { return covers(e, entry) })
	})
}

func covers(burst sim_wrap.Event, addr uint64) bool { return addr-burst.Addr < uint64(burst.Bytes) }

// move points a leaf at a fresh frame, and invalidates nothing.
func (r *rig) move(at page) page {
	at.addr = r.frame()
	r.store(r.entry(at, 1), at.addr|uint64(plain))
	return at
}

func invalidationDrains(r *rig) {
	const stallCycles = 300
	r.start(host.Options{Queue: true})
	at := r.page(plain)
	r.write(spec.RegIVA, 8, at.iova)
	byRegister := func(offset uint32, command uint64, busy spec.Field) func() {
		return func() {
			r.write(offset, 8, command)
			r.until("the invalidation's end", func() bool { return !busy.IsSet(r.read(offset, 8)) })
		}
	}
	byQueue := func(d host.Descriptor) func() {
		return func() {
			r.write(spec.RegICS, 4, spec.IcsIWC.Mask())
			r.enqueue(d, signal)
			r.until("IWC", func() bool { return spec.IcsIWC.IsSet(r.read(spec.RegICS, 4)) })
		}
	}
	for _, invalidate := range []func(){
		byRegister(spec.RegCCMD, allContexts, spec.CcmdICC), byRegister(spec.RegIOTLB, onePage, spec.IotlbIVT),
		byQueue(host.AllContexts()), byQueue(host.Pages(mainDomain, at.iova, 0)),
		r.setRoot, func() { r.translate(false) },
	} {
		for _, request := range []func(){func() { r.put(at.iova, 4) }, func() { r.add(at.iova) }} {
			r.translate(true)
			r.reaches(at)
			r.forget()
			r.stall(stallCycles, []string{"b"})
			request()
			r.until("its write", func() bool { return r.count("aw") > 0 })
			invalidate()
			r.expect(r.count("b") > 0, "an invalidation was complete before memory had answered an earlier write")
		}
	}
}

// command sets and clears bits of GCMD, and waits for GSTS, whose bits lie alike, to show that.
func (r *rig) command(set, clear uint64) {
	levels := r.read(spec.RegGSTS, 4) & (spec.GcmdTE.Mask() | spec.GcmdQIE.Mask())
	r.write(spec.RegGCMD, 4, levels&^clear|set)
	r.until("the command's end", func() bool { return r.read(spec.RegGSTS, 4)&(set|clear) == set })
}

func (r *rig) setRoot() { r.command(spec.GcmdSRTP.Mask(), 0) }

func (r *rig) translate(on bool) {
	if on {
		r.command(spec.GcmdTE.Mask(), 0)
	} else {
		r.command(0, spec.GcmdTE.Mask())
	}
}

func queueBesideRegisters(r *rig) {
	const gaps = 24
	r.start(host.Options{Queue: true})
	pages := r.plainPages(2)
	r.write(spec.RegIVA, 8, pages[1].iova)
	for gap := range gaps {
		for i, at := range pages {
			r.reaches(at)
			pages[i] = r.move(at)
		}
		r.enqueue(host.Pages(mainDomain, pages[0].iova, 0))
		r.wait(gap)
		r.write(spec.RegIOTLB, 8, onePage)
		r.settle()
	}
	for _, at := range pages {
		r.reaches(at)
	}
}
