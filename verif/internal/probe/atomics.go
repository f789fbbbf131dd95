package probe

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// operand is where these atomics go. Translation is off.
var operand = rig.Direct(0x1000)

var atomicProbes = []Probe{
	{Name: "exclusive-accesses", Doc: "§requests: an atomic reads and writes just its operand, exclusively, and nothing else is exclusive", Steady: true, run: exclusiveAccesses},
	{Name: "atomic-unreserved", Doc: "§requests: an atomic whose read is not answered EXOKAY fails, and writes nothing", harness: sim_wrap.Options{NoExclusives: true}, run: func(r *timedRig) {
		r.givesUp(r.Add(operand), 1, 0)
	}},
	{Name: "atomic-write-fails", Doc: "§requests: an atomic whose write gets an error fails, and is not repeated", Steady: true, harness: slowMemory, run: func(r *timedRig) {
		add := r.Add(operand)
		r.until("its read", func() bool { return r.count("ar") > 0 })
		r.FailPage(operand.Addr)
		r.givesUp(add, 1, 1)
	}},
	{Name: "atomic-starved", Doc: "§requests: an atomic that loses its reservation 1,024 times fails", Contends: true, Steady: true, run: func(r *timedRig) {
		const batch, cyclesPerTry = 256, 2000
		add := r.Add(operand)
		for !r.answered(add) && r.now < cyclesPerTry*spec.AtomicTries {
			for range batch {
				r.Store(operand.Addr, 0)
				r.Must(r.racing.Advance(1))
			}
			r.wait(0)
		}
		r.givesUp(add, spec.AtomicTries, spec.AtomicTries)
	}},
}

// givesUp expects an atomic to be aborted and counted, after so many accesses.
func (r *timedRig) givesUp(atomic pcie_tlp.TLP, reads, writes int) {
	r.untilQuiet()
	r.ends(atomic, spec.StatusCA)
	r.expect(r.count("ar") == reads && r.count("aw") == writes, "the atomic made %d reads and %d writes, not %d and %d", r.count("ar"), r.count("aw"), reads, writes)
	errors := r.Read32(spec.RegMemErrors)
	r.expect(errors == 1, "MEM_ERRORS is %d, not 1", errors)
}

// everyAtomic returns one of each kind and size.
func (r *timedRig) everyAtomic(iova uint64) (list []pcie_tlp.TLP) {
	add := func(op pcie_tlp.Type, payloads ...int) {
		for _, size := range payloads {
			list = append(list, r.Device.Atomic(op, iova, make([]byte, size)))
		}
	}
	add(pcie_tlp.FetchAdd, 4, 8)
	add(pcie_tlp.Swap, 4, 8)
	add(pcie_tlp.CAS, 8, 16, 32)
	return list
}

// exclusives returns the exclusive bursts on ar or aw.
func (r *timedRig) exclusives(channel string) []sim_wrap.Event {
	return slices.DeleteFunc(slices.Clone(r.transfers[channel]), func(e sim_wrap.Event) bool { return !e.Exclusive })
}

func exclusiveAccesses(r *timedRig) {
	const offset = 16
	interrupt := r.interrupt
	if r.Params.Remaps() {
		r.EnableRemapping(host.Remapping{Entries: 256})
		interrupt = func() { r.Raise(r.NewInterrupt(routeTo(0x40)).Request()) }
	}
	r.start(host.Options{Queue: true})
	at := r.Page(plain)
	if r.Params.Logs > 0 {
		r.EnableLog(0, host.LogConfig{Notify: true})
		at = r.Page(everything)
	}
	for _, atomic := range r.everyAtomic(at.IOVA + offset) {
		r.forget()
		interrupt()
		r.Put(at, zeros(4))
		r.Get(at, 8)
		r.Send(atomic)
		r.enqueue(host.Wait(r.Unmapped().Addr, 1))
		r.untilQuiet()
		for _, channel := range []string{"ar", "aw"} {
			got := r.exclusives(channel)
			r.expect(len(got) == 1 && got[0].Addr == at.Addr+offset && got[0].Bytes == atomic.OperandBytes(), "among other work, %v makes these exclusive accesses: %+v", atomic, got)
		}
	}
}
