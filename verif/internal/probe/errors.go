package probe

import (
	"bytes"
	"slices"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

var errorProbes = []Probe{
	{Name: "get-errors", Doc: "§4: the first failed beat of a get gives UR if it is DECERR and CA if it is SLVERR, in place of its piece", run: getErrors},
	{Name: "atomic-errors", Doc: "§4: DECERR to an atomic's read gives UR, and any other error CA", run: atomicErrors},
	{Name: "decerr-elsewhere", Doc: "§4, §5, §8: DECERR fails a put, a record or an entry as SLVERR does", run: decerrElsewhere},
	{Name: "one-bad-beat", Doc: "§2: an error on any one beat fails a get, an atomic, an entry or a descriptor", Steady: true, bench: sim_wrap.Options{OneBadBeat: true}, run: oneBadBeat},
}

// memoryError is a way for memory to fail, and the status of a request whose read meets it.
type memoryError struct {
	inject func(*sim_wrap.Unit, dut.Failure) error
	status spec.Status
}

var (
	slverr = memoryError{(*sim_wrap.Unit).FailMem, spec.StatusCA}
	decerr = memoryError{(*sim_wrap.Unit).UnmapMem, spec.StatusUR}
)

// failReads fails the smallest range that holds addr.
func (r *rig) failReads(e memoryError, addr uint64) {
	r.must(e.inject(r.racing, dut.Failure{Addr: addr &^ (dut.FailureAlign - 1), Size: dut.FailureAlign, ReadsOnly: true}))
}

func (r *rig) failPage(e memoryError, addr uint64) { r.must(e.inject(r.racing, dut.PageFailure(addr))) }

// heal ends every failure, and forgets what has happened.
func (r *rig) heal() {
	r.must(r.calm.HealMem())
	r.forget()
}

// A target is a page, with its log if it has one.
type target struct {
	page
	log *host.Log
}

// targets starts the unit, and returns a plain page and, if it can, one that logs gets and atomics with their data.
func (r *rig) targets() []target {
	r.start(host.Options{})
	list := []target{{page: r.page(plain)}}
	if r.p.Logs > 0 {
		list = append(list, target{r.page(plain | host.RL | host.RLD), r.log(0, host.LogConfig{})})
	}
	return list
}

// failed expects one more error to have been counted, no fault, and a record of the failure with some data.
func (r *rig) failed(at target, data []byte) {
	r.memErrors++
	counted := r.read(spec.RegMemErrors, 4)
	r.expect(counted == r.memErrors, "MEM_ERRORS is %d, not %d", counted, r.memErrors)
	r.faulted()
	if at.log == nil {
		return
	}
	n, err := at.log.Consume(func(rec *host.Record) {
		r.expect(rec.Failed && bytes.Equal(rec.Data, data), "the record of a failed request has FAILED %t and the data %x", rec.Failed, rec.Data)
	})
	r.drive(err)
	r.expect(n == 1, "a failed request left %d records", n)
}

// faulted expects just these faults, and clears them.
func (r *rig) faulted(want ...spec.Fault) {
	faults, _, err := r.host.TakeFaults()
	r.drive(err)
	r.expect(slices.EqualFunc(faults, want, func(f host.Fault, reason spec.Fault) bool { return f.Reason == reason }), "the faults are %v, not %v", faults, want)
}

func getErrors(r *rig) {
	const piece, pieces = spec.MinPayload, 3
	targets := r.targets()
	r.drive(r.host.SetLink(host.Link{MaxPayload: piece, RCB: piece}))
	data, sound := bytes.Repeat([]byte{0xA5}, pieces*piece), r.page(plain)
	for _, at := range targets {
		r.must(r.calm.WriteMem(at.addr, data))
		for offset := 0; offset < len(data); offset += dut.FailureAlign {
			for _, c := range [][2]memoryError{{decerr, decerr}, {decerr, slverr}, {slverr, decerr}, {slverr, slverr}} {
				r.heal()
				r.failReads(c[0], at.addr+uint64(offset))
				r.failReads(c[1], at.addr+uint64(offset)+dut.FailureAlign)
				get, next := r.get(at.iova, len(data)), r.get(sound.iova, 4)
				r.settle()
				r.ends(next, spec.StatusSC)
				good, last := offset/piece*piece, r.ends(get, c[0].status)
				r.expect(len(r.completions) == good/piece+2 && last.ByteCount == len(data)-good,
					"a get that fails at byte %d has %d completions, and the last is %v", offset, len(r.completions)-1, last.TLP)
				r.failed(at, slices.Concat(data[:good], make([]byte, len(data)-good)))
			}
		}
	}

	// Errors of both kinds in flight together are not confused.
	r.heal()
	errors := []memoryError{decerr, slverr, slverr, decerr, decerr, slverr}
	var gets []pcie_tlp.TLP
	for n, e := range errors {
		r.failReads(e, sound.addr+uint64(n*piece))
	}
	for n := range errors {
		gets = append(gets, r.get(sound.iova+uint64(n*piece), 4))
	}
	r.settle()
	for n, get := range gets {
		r.ends(get, errors[n].status)
	}
}

func atomicErrors(r *rig) {
	for _, at := range r.targets() {
		for _, e := range []memoryError{decerr, slverr} {
			for _, atomic := range r.everyAtomic(at.iova) {
				nothing := make([]byte, atomic.OperandBytes())
				r.heal()
				r.failReads(e, at.addr)
				r.send(atomic)
				r.settle()
				r.ends(atomic, e.status)
				r.expect(len(r.exclusives("aw")) == 0, "%v wrote after a read that failed", atomic)
				r.failed(at, nothing)

				r.heal()
				r.hold("aw")
				r.send(atomic)
				r.until("the answer to its read", func() bool { return slices.ContainsFunc(r.transfers["r"], isExOkay) })
				r.failPage(e, at.addr)
				r.release()
				r.settle()
				r.ends(atomic, spec.StatusCA)
				r.failed(at, nothing)
			}
		}
	}
}

func isExOkay(beat sim_wrap.Event) bool { return beat.Resp == spec.RespExOkay && beat.Last }

func decerrElsewhere(r *rig) {
	r.start(host.Options{})
	at := r.page(plain)
	r.failReads(decerr, r.entry(at, 1))
	r.put(at.iova, 4)
	r.faulted(spec.FaultTableAccess)

	r.heal()
	r.failPage(decerr, at.addr)
	r.put(at.iova, 4)
	r.settle()
	r.failed(target{page: at}, nil)
	if r.p.Logs == 0 {
		return
	}
	l, copied := r.log(0, host.LogConfig{}), r.page(plain|host.WL)
	for _, addr := range []uint64{copied.addr, l.Addr(l.Head())} {
		r.heal()
		r.failPage(decerr, addr)
		r.put(copied.iova, 4)
		status, err := l.Status()
		r.drive(err)
		r.expect(status.WriteFailed, "DECERR to the write at %#x does not set WRITE_FAILED", addr)
		r.drive(l.Disable())
		r.drive(l.Enable())
	}
}

// oneBadBeat shows most on a narrow bus, where 16 bytes take two beats.
func oneBadBeat(r *rig) {
	const rounds = 12
	r.start(host.Options{Queue: true})
	at := r.page(plain)
	for round := range rounds {
		e := []memoryError{slverr, decerr}[round%2]
		r.heal()
		r.failReads(e, at.addr)
		get := r.get(at.iova, dut.FailureAlign)
		cas := r.send(pcie_tlp.NewAtomic(pcie_tlp.CAS, nic, r.nextTag(), at.iova, make([]byte, 32)))
		r.settle()
		r.ends(get, e.status)
		r.ends(cas, e.status)
		r.expect(r.count("aw") == 0, "an atomic wrote after a read that failed")

		r.heal()
		context := r.address(r.host.ContextEntryAddr(nic))
		r.failReads(e, context)
		r.drive(r.host.InvalidateByRegister(host.AllContexts()))
		r.put(at.iova, 4)
		if r.settle(); r.readAlone(context) {
			r.faulted(spec.FaultContextAccess)
		}
		r.clearFaults()

		r.heal()
		slot := r.read(spec.RegIQA, 8) + r.read(spec.RegIQT, 8)
		r.failReads(e, slot)
		r.enqueue(host.AllPages())
		r.settle()
		r.expect(!r.readAlone(slot) || spec.FstsIQE.IsSet(r.read(spec.RegFSTS, 4)), "an unreadable descriptor does not set IQE")
		r.heal()
		r.write(spec.RegFSTS, 4, spec.FstsIQE.Mask())
	}
}

// readAlone reports whether each beat that was read with the 16 bytes at addr holds some of them.
// A unit that reads more need not mind an error in the rest.
func (r *rig) readAlone(addr uint64) bool {
	return !slices.ContainsFunc(r.transfers["ar"], func(e sim_wrap.Event) bool {
		return covers(e, addr) && e.Bytes > max(spec.DescriptorBytes, r.p.DataWidth/8)
	})
}
