package probe

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var tableProbes = []Probe{
	{Name: "mended-entry", Doc: "§invalidation: an entry that is mended while a walk reads it works for the next request", Steady: true, harness: slowMemory, run: mendedEntry},
	{Name: "invalidation-among-walks", Doc: "§invalidation: an invalidation, SRTP or a change of TE covers the entries that walks have read and not yet cached", Steady: true, run: invalidationAmongWalks},
	{Name: "invalidation-passes-walk", Doc: "§invalidation: a queued invalidation covers a leaf that memory returns only after the descriptor", harness: slowMemory, run: invalidationPassesWalk},
	{Name: "invalidation-drains", Doc: "§invalidation: an invalidation, SRTP or a change of TE is complete only when earlier requests have finished with memory", Steady: true, run: invalidationDrains},
	{Name: "queue-beside-registers", Doc: "§invalidation: an invalidation by register and one by queue both act, however they meet", run: queueBesideRegisters},
}

func mendedEntry(r *timedRig) {
	r.start(host.Options{})
	at := r.Page(plain)
	entries := []uint64{r.RootEntry(), r.ContextEntry()}
	for level := range r.Levels() {
		entries = append(entries, r.Entry(at, level+1))
	}
	for _, entry := range entries {
		good := r.Load(entry)
		for _, bad := range []uint64{0, good | spec.PteSNP.Mask()} { // that bit is reserved in every kind of entry
			r.Store(entry, bad)
			r.Invalidate(host.AllContexts(), host.Pages(mainDomain, at.IOVA, 0))
			r.forget()
			r.Get(at, 4)
			r.untilRead(entry)
			r.Store(entry, good) // memory has taken the bad value, and has yet to answer
			second := r.Get(at, 4)
			r.reaches(at)
			r.ends(second, spec.StatusSC)
			faults, overflow, err := r.Host.TakeFaults()
			r.Must(err)
			r.expect(len(faults) <= 1 && !overflow, "only the first get may fault, but the faults are %v, and PFO is %t", faults, overflow)
		}
	}
}

func invalidationAmongWalks(r *timedRig) {
	const stallCycles = 300
	r.start(host.Options{})
	for _, invalidate := range []func(){
		func() { r.Write64(spec.RegIOTLB, allPages) }, r.setRoot, func() { r.translate(false); r.translate(true) },
	} {
		r.reaches(r.Page(plain)) // the pages below then need only their leaves read
		pages := r.plainPages(r.Params.Walkers + 2)
		r.stall(stallCycles, []string{"r"})
		for _, at := range pages {
			r.Get(at, 4)
		}
		r.wait(stallCycles / 2)
		for i := range pages {
			pages[i] = r.Move(pages[i])
		}
		invalidate()
		r.untilQuiet()
		for _, at := range pages {
			r.reaches(at)
		}
	}
}

// invalidationPassesWalk counts on the stalled timing, in which memory reorders its answers.
func invalidationPassesWalk(r *timedRig) {
	const rounds = 40
	r.start(host.Options{Queue: true})
	for range rounds {
		at := r.Page(plain)
		r.forget()
		r.Get(at, 4)
		r.untilRead(r.Entry(at, 1))
		at = r.Move(at)
		r.enqueue(host.Pages(mainDomain, at.IOVA, 0))
		r.untilQuiet()
		r.reaches(at)
	}
}

// untilRead waits until memory has been asked for an entry.
func (r *timedRig) untilRead(entry uint64) {
	r.until("a read of the entry", func() bool {
		return slices.ContainsFunc(r.transfers["ar"], func(e sim_wrap.Event) bool { return covers(e, entry) })
	})
}

func covers(burst sim_wrap.Event, addr uint64) bool { return addr-burst.Addr < uint64(burst.Bytes) }

func invalidationDrains(r *timedRig) {
	const stallCycles = 300
	r.start(host.Options{Queue: true})
	at := r.Page(plain)
	r.Write64(spec.RegIVA, at.IOVA)
	byQueue := func(d host.Descriptor) func() {
		return func() {
			r.Write32(spec.RegICS, spec.IcsIWC.Mask())
			r.enqueue(d, rig.Signal)
			r.until("IWC", func() bool { return spec.IcsIWC.IsSet(r.Read32(spec.RegICS)) })
		}
	}
	for _, invalidate := range []func(){
		func() { r.invalidateBy(spec.RegCCMD, allContexts) }, func() { r.invalidateBy(spec.RegIOTLB, onePage) },
		byQueue(host.AllContexts()), byQueue(host.Pages(mainDomain, at.IOVA, 0)),
		r.setRoot, func() { r.translate(false) },
	} {
		for _, request := range []func(){func() { r.Put(at, zeros(4)) }, func() { r.Add(at) }} {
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
func (r *timedRig) command(set, clear uint64) {
	levels := r.Read32(spec.RegGSTS) & spec.Mask(spec.GcmdTE, spec.GcmdQIE, spec.GcmdIRE)
	r.Write32(spec.RegGCMD, levels&^clear|set)
	r.until("the command's end", func() bool { return r.Read32(spec.RegGSTS)&(set|clear) == set })
}

func (r *timedRig) setRoot() { r.command(spec.GcmdSRTP.Mask(), 0) }

func (r *timedRig) translate(on bool) {
	if on {
		r.command(spec.GcmdTE.Mask(), 0)
	} else {
		r.command(0, spec.GcmdTE.Mask())
	}
}

func queueBesideRegisters(r *timedRig) {
	const gaps = 24
	r.start(host.Options{Queue: true})
	pages := r.plainPages(2)
	r.Write64(spec.RegIVA, pages[1].IOVA)
	for gap := range gaps {
		for i, at := range pages {
			r.reaches(at)
			pages[i] = r.Move(at)
		}
		r.enqueue(host.Pages(mainDomain, pages[0].IOVA, 0))
		r.wait(gap)
		r.Write64(spec.RegIOTLB, onePage)
		r.untilQuiet()
	}
	for _, at := range pages {
		r.reaches(at)
	}
}
