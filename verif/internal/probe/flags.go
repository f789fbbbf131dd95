package probe

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var flagProbes = []Probe{
	{Name: "pasid-flags-first", Doc: "§scalable: flags are set by exclusive pairs on just their entries, the second stage's first, the first's from the top, and all before the access", Scalable: true, run: flagsFirst},
	{Name: "pasid-entry-changed", Doc: "§scalable: if a CPU changes an entry between the walk and the update of its flags, its change stands and the request is translated afresh", Scalable: true, Contends: true, Steady: true, harness: slowMemory, run: entryChanged},
	{Name: "pasid-any-bit-changed", Doc: "§scalable: a change of any one bit but A and D, before an entry's update, has the request translated afresh", Scalable: true, Contends: true, Steady: true, harness: slowMemory, run: anyBitChanged},
	{Name: "pasid-entry-keeps-changing", Doc: "§scalable: the 16th change of an entry under one request fails the update, and a change of A and D does not count", Scalable: true, Contends: true, Steady: true, harness: slowMemory, run: entryKeepsChanging},
	{Name: "pasid-flag-unreserved", Doc: "§scalable: an update whose read is not answered EXOKAY fails, and writes nothing", Scalable: true, harness: sim_wrap.Options{NoExclusives: true}, run: flagUnreserved},
	{Name: "pasid-flag-errors", Doc: "§scalable: an update whose read or write gets an error fails, and is not repeated", Scalable: true, Contends: true, Steady: true, harness: slowMemory, run: flagErrors},
	{Name: "pasid-flag-starved", Doc: "§scalable: an update that loses its reservation is repeated, and fails after 1,024 pairs", Scalable: true, Contends: true, Steady: true, run: flagStarved},
}

// stage is one of the two of a nested walk, as far as its flags go.
type stage struct {
	entry          func(at rig.Place, level int) uint64
	accessed       uint64
	flags          uint64
	absent, failed spec.Fault
	// elsewhere returns a leaf that leads to another page, and where that is.
	elsewhere func() (leaf uint64, to rig.Place)
}

// spareBit is ignored in a first stage, and in a second that is not active.
const spareBit = 1 << 58

// startNested is start for a process that is nested over a second stage, which has flags unless the first's are preset.
// It returns the stages.
func (r *timedRig) startNested(first host.DomainConfig) []stage {
	r.Scalable()
	r.Enter(host.DomainConfig{ID: mainDomain, TrackDirty: !first.PresetFlags}, nic)
	first.Over = r.Domain
	r.EnterPASID(first, 1)
	r.Must(r.Host.Enable(host.Options{}))
	r.forget()
	return []stage{
		{r.ProcessEntry, spec.FsA.Mask(), spec.Mask(spec.FsA, spec.FsD), spec.FaultFirstAbsent, spec.FaultFirstFlagFailed, func() (uint64, rig.Place) {
			to := r.Page(plain)
			return r.Process.Leaf(host.Mapping{Addr: to.Guest, Rights: plain}), to
		}},
		{r.Entry, spec.PteA.Mask(), spec.Mask(spec.PteA, spec.PteD), spec.FaultSecondAbsent, spec.FaultSecondFlagFailed, func() (uint64, rig.Place) {
			to := r.Fresh(host.Page4K, 0)
			return host.Mapping{Addr: to.Addr, Rights: plain}.Leaf(), to
		}},
	}
}

// marker is what these probes' puts write.
const marker = 0x5A

// putToFreshPage sends a put whose leaves lack their flags. It returns the page, and one stage's leaf with its value.
func (r *timedRig) putToFreshPage(s stage) (at rig.Place, entry, leaf uint64) {
	at = r.Page(plain)
	entry = s.entry(at, 1)
	r.forget()
	r.Put(at, []byte{marker})
	return at, entry, r.Load(entry)
}

// accesses returns the exclusive bursts on ar or aw, or the others, that take in an entry.
func (r *timedRig) accesses(channel string, entry uint64, exclusive bool) []sim_wrap.Event {
	return slices.DeleteFunc(slices.Clone(r.transfers[channel]), func(e sim_wrap.Event) bool { return !covers(e, entry) || e.Exclusive != exclusive })
}

// untilUpdate waits for an exclusive read of an entry that follows a walk's read of it, both from a cycle on.
func (r *timedRig) untilUpdate(entry, from uint64) {
	r.until("an update of the entry", func() bool {
		walks, updates := r.accesses("ar", entry, false), r.accesses("ar", entry, true)
		return len(walks) > 0 && len(updates) > 0 && walks[len(walks)-1].Cycle >= from && updates[len(updates)-1].Cycle > walks[len(walks)-1].Cycle
	})
}

func (r *timedRig) holds(addr, want uint64) {
	r.untilQuiet()
	r.expect(r.Load(addr) == want, "memory at %#x holds %#x, not %#x", addr, r.Load(addr), want)
}

// updateFailed expects a put to have faulted, and to have left its page and a leaf as they were.
func (r *timedRig) updateFailed(s stage, at rig.Place, leaf uint64) {
	r.faulted(s.failed)
	r.holds(at.Addr, 0)
	r.holds(s.entry(at, 1), leaf)
}

func flagsFirst(r *timedRig) {
	r.startNested(host.DomainConfig{})
	at := r.Page(plain)
	var first []uint64
	for level := range r.Process.Config().Levels {
		first = append(first, r.ProcessEntry(at, level+1))
	}
	r.forget()
	r.Put(at, []byte{marker})
	r.holds(at.Addr, marker)
	writes, begunFirst := r.transfers["aw"], false
	var updated []uint64 // from the last to the first
	for _, w := range writes[:len(writes)-1] {
		r.expect(w.Exclusive && w.Bytes == spec.PagingBytes && w.Addr%spec.PagingBytes == 0, "before the put came the write %+v", w)
		r.expect(!begunFirst || slices.Contains(first, w.Addr), "the second stage's entry at %#x is updated after one of the first", w.Addr)
		if begunFirst = slices.Contains(first, w.Addr); begunFirst {
			updated = slices.Insert(updated, 0, w.Addr)
		}
	}
	r.expect(slices.Equal(slices.Compact(updated), first), "the first stage's entries %#x are not updated once each, from the top", first)
	put := writes[len(writes)-1]
	r.expect(begunFirst && !put.Exclusive, "the last two writes are not a first-stage entry's and then the put's")
	r.expect(r.before("b", put.Offered+1) == len(writes)-1, "the put began before memory had answered every update")
}

func entryChanged(r *timedRig) {
	for _, s := range r.startNested(host.DomainConfig{}) {
		// The CPU comes before the exclusive read, or between that and the write.
		for _, await := range []func(entry uint64){r.untilRead, func(entry uint64) { r.untilUpdate(entry, 0) }} {
			moved, to := s.elsewhere()
			at, entry, _ := r.putToFreshPage(s)
			await(entry)
			r.Store(entry, moved)
			r.holds(to.Addr, marker)
			r.holds(at.Addr, 0)
			r.holds(entry, moved|s.flags)

			const swappedOut = 0xABC000 // absent in either stage
			at, entry, _ = r.putToFreshPage(s)
			await(entry)
			r.Store(entry, swappedOut)
			r.faulted(s.absent)
			r.holds(at.Addr, 0)
			r.holds(entry, swappedOut)

			at, entry, leaf := r.putToFreshPage(s)
			await(entry)
			r.Store(entry, leaf|s.accessed)
			r.holds(at.Addr, marker)
			r.holds(entry, leaf|s.flags)
		}
	}
}

func anyBitChanged(r *timedRig) {
	for _, s := range r.startNested(host.DomainConfig{}) {
		for bit := uint64(1); bit != 0; bit <<= 1 {
			if bit&s.flags != 0 {
				continue
			}
			at := r.Page(plain)
			entry := s.entry(at, 1)
			changed := r.Load(entry) ^ bit
			r.forget()
			r.Get(at, 4) // which does no harm, wherever the entry then leads
			r.untilUpdate(entry, 0)
			r.Store(entry, changed)
			walks := len(r.accesses("ar", entry, false))
			r.untilQuiet()
			r.expect(len(r.accesses("ar", entry, false)) > walks, "a change of the bit %#x caused no new walk", bit)
			r.expect(r.Load(entry)&^s.accessed == changed, "the entry holds %#x, where a CPU wrote %#x", r.Load(entry), changed)
			r.clearFaults()
		}
	}
}

func entryKeepsChanging(r *timedRig) {
	for _, s := range r.startNested(host.DomainConfig{}) {
		for _, changes := range []int{spec.FlagTries - 1, spec.FlagTries, spec.FlagTries - 1} { // the count starts afresh with each request
			at, entry, leaf := r.putToFreshPage(s)
			for range changes {
				r.untilUpdate(entry, r.now)
				leaf ^= spareBit
				r.Store(entry, leaf)
			}
			if changes == spec.FlagTries {
				r.updateFailed(s, at, leaf)
				continue
			}
			r.holds(at.Addr, marker)
			r.holds(entry, leaf|s.flags)
		}
		at, entry, leaf := r.putToFreshPage(s)
		for n := range 2 * spec.FlagTries {
			r.until("an exclusive read", func() bool { return len(r.accesses("ar", entry, true)) > n })
			leaf ^= s.accessed
			r.Store(entry, leaf)
		}
		r.holds(at.Addr, marker)
		r.holds(entry, leaf|s.flags)
	}
}

func flagUnreserved(r *timedRig) {
	stages := r.startNested(host.DomainConfig{})
	for _, s := range []stage{stages[1], stages[0]} {
		at := r.Page(plain)
		for _, request := range []pcie_tlp.TLP{r.Device.Put(at.IOVA, []byte{marker}), r.Device.Get(at.IOVA, 4), r.Device.Atomic(pcie_tlp.Swap, at.IOVA, zeros(4))} {
			r.forget()
			r.Send(request)
			r.faulted(s.failed)
			r.expect(r.count("aw") == 0, "an update that had no reservation made %d writes", r.count("aw"))
		}
		r.EnterPASID(host.DomainConfig{ID: mainDomain + 1, FirstStage: true}, 1) // where the first stage's flags come first
	}
}

func flagErrors(r *timedRig) {
	for _, s := range r.startNested(host.DomainConfig{}) {
		r.reaches(r.Page(plain)) // so that the tables beside these leaves have their flags
		for _, e := range []memoryError{slverr, decerr} {
			for _, reads := range []int{1, 2} {
				at, entry, leaf := r.putToFreshPage(s)
				if r.untilUpdate(entry, 0); reads == 1 {
					r.failPageWith(e, entry)
				} else { // a walk's read would fail too, so it is the read after a lost reservation
					r.Store(entry, leaf)
					r.failReadsWith(e, entry)
				}
				r.updateFailed(s, at, leaf)
				read, wrote := len(r.accesses("ar", entry, true)), len(r.accesses("aw", entry, true))
				r.expect(read == reads && wrote == 1, "the update made %d reads and %d writes, not %d and 1", read, wrote, reads)
				r.healAndForget()
			}
		}
	}
}

func flagStarved(r *timedRig) {
	const cyclesPerTry = 2000
	for _, s := range r.startNested(host.DomainConfig{}) {
		// starve has a CPU write the leaf as it is in every cycle, until the unit has tried so often or has given up.
		starve := func(tries, batch int) (at rig.Place, leaf uint64, pairs int) {
			at, entry, leaf := r.putToFreshPage(s)
			for end := r.now + cyclesPerTry*spec.AtomicTries; pairs < tries && r.count("posted_done") == 0 && r.now < end; {
				for range batch {
					r.Store(entry, leaf)
					r.Must(r.racing.Advance(1))
				}
				r.wait(0)
				pairs = len(r.accesses("aw", entry, true))
			}
			return at, leaf, pairs
		}
		at, leaf, _ := starve(2*spec.FlagTries, 1)
		r.holds(at.Addr, marker)
		r.holds(s.entry(at, 1), leaf|s.flags)

		at, leaf, pairs := starve(spec.AtomicTries+1, 256)
		r.updateFailed(s, at, leaf)
		r.expect(pairs == spec.AtomicTries, "the update gave up after %d pairs", pairs)
	}
}
