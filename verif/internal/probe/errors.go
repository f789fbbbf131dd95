package probe

import (
	"bytes"
	"slices"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var errorProbes = []Probe{
	{Name: "get-errors", Doc: "§requests: the first failed beat of a get gives UR if it is DECERR and CA if it is SLVERR, in place of its piece", run: getErrors},
	{Name: "atomic-errors", Doc: "§requests: DECERR to an atomic's read gives UR, and any other error CA", run: atomicErrors},
	{Name: "decerr-elsewhere", Doc: "§requests, §translation, §logs: DECERR fails a put, a record or an entry as SLVERR does", run: decerrElsewhere},
	{Name: "one-bad-beat", Doc: "§ports: an error on any one beat fails a get, an atomic, an entry or a descriptor", Steady: true, harness: sim_wrap.Options{OneBadBeat: true}, run: oneBadBeat},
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

// failReadsWith fails the smallest range that holds addr.
func (r *timedRig) failReadsWith(e memoryError, addr uint64) {
	r.Must(e.inject(r.racing, dut.ReadFailure(addr)))
}

func (r *timedRig) failPageWith(e memoryError, addr uint64) {
	r.Must(e.inject(r.racing, dut.PageFailure(addr)))
}

// healAndForget ends every failure, and forgets what has happened.
func (r *timedRig) healAndForget() {
	r.Must(r.calm.HealMem())
	r.forget()
}

// A target is a page, with its log if it has one.
type target struct {
	rig.Place
	log *host.Log
}

// targets starts the unit, and returns a plain page and, if it can, one that logs gets and atomics with their data.
func (r *timedRig) targets() []target {
	r.start(host.Options{})
	list := []target{{Place: r.Page(plain)}}
	if r.Params.Logs > 0 {
		list = append(list, target{r.Page(plain | host.RL | host.RLD), r.EnableLog(0, host.LogConfig{})})
	}
	return list
}

// failed expects one more error to have been counted, no fault, and a record of the failure with some data.
func (r *timedRig) failed(at target, data []byte) {
	r.memErrors++
	counted := r.Read32(spec.RegMemErrors)
	r.expect(counted == r.memErrors, "MEM_ERRORS is %d, not %d", counted, r.memErrors)
	r.faulted()
	if at.log == nil {
		return
	}
	n, err := at.log.Consume(func(rec *host.Record) {
		r.expect(rec.Failed && bytes.Equal(rec.Data, data), "the record of a failed request has FAILED %t and the data %x", rec.Failed, rec.Data)
	})
	r.Must(err)
	r.expect(n == 1, "a failed request left %d records", n)
}

// faulted expects just these faults, and clears them.
func (r *timedRig) faulted(want ...spec.Fault) {
	faults, _, err := r.Host.TakeFaults()
	r.Must(err)
	r.expect(slices.EqualFunc(faults, want, func(f host.Fault, reason spec.Fault) bool { return f.Reason == reason }), "the faults are %v, not %v", faults, want)
}

func getErrors(r *timedRig) {
	const piece, pieces = spec.MinPayload, 3
	targets := r.targets()
	r.Must(r.Host.SetLink(host.Link{MaxPayload: piece, RCB: piece}))
	data, sound := bytes.Repeat([]byte{0xA5}, pieces*piece), r.Page(plain)
	for _, at := range targets {
		r.Must(r.calm.WriteMem(at.Addr, data))
		for offset := 0; offset < len(data); offset += dut.FailureAlign {
			for _, c := range [][2]memoryError{{decerr, decerr}, {decerr, slverr}, {slverr, decerr}, {slverr, slverr}} {
				r.healAndForget()
				r.failReadsWith(c[0], at.Addr+uint64(offset))
				r.failReadsWith(c[1], at.Addr+uint64(offset)+dut.FailureAlign)
				get, next := r.Get(at.Place, len(data)), r.Get(sound, 4)
				r.untilQuiet()
				r.ends(next, spec.StatusSC)
				good, last := offset/piece*piece, r.ends(get, c[0].status)
				r.expect(len(r.completions) == good/piece+2 && last.ByteCount == len(data)-good,
					"a get that fails at byte %d has %d completions, and the last is %v", offset, len(r.completions)-1, last.TLP)
				r.failed(at, slices.Concat(data[:good], make([]byte, len(data)-good)))
			}
		}
	}

	// Errors of both kinds in flight together are not confused.
	r.healAndForget()
	errors := []memoryError{decerr, slverr, slverr, decerr, decerr, slverr}
	var gets []pcie_tlp.TLP
	for n, e := range errors {
		r.failReadsWith(e, sound.Addr+uint64(n*piece))
	}
	for n := range errors {
		gets = append(gets, r.Get(sound.Plus(n*piece), 4))
	}
	r.untilQuiet()
	for n, get := range gets {
		r.ends(get, errors[n].status)
	}
}

func atomicErrors(r *timedRig) {
	for _, at := range r.targets() {
		for _, e := range []memoryError{decerr, slverr} {
			for _, atomic := range r.everyAtomic(at.IOVA) {
				nothing := make([]byte, atomic.OperandBytes())
				r.healAndForget()
				r.failReadsWith(e, at.Addr)
				r.Send(atomic)
				r.untilQuiet()
				r.ends(atomic, e.status)
				r.expect(len(r.exclusives("aw")) == 0, "%v wrote after a read that failed", atomic)
				r.failed(at, nothing)

				r.healAndForget()
				r.hold("aw")
				r.Send(atomic)
				r.until("the answer to its read", func() bool { return slices.ContainsFunc(r.transfers["r"], isExOkay) })
				r.failPageWith(e, at.Addr)
				r.release()
				r.untilQuiet()
				r.ends(atomic, spec.StatusCA)
				r.failed(at, nothing)
			}
		}
	}
}

func isExOkay(beat sim_wrap.Event) bool { return beat.Resp == spec.RespExOkay && beat.Last }

func decerrElsewhere(r *timedRig) {
	r.start(host.Options{})
	at := r.Page(plain)
	r.failReadsWith(decerr, r.Entry(at, 1))
	r.Put(at, zeros(4))
	r.faulted(spec.FaultTableAccess)

	r.healAndForget()
	r.failPageWith(decerr, at.Addr)
	r.Put(at, zeros(4))
	r.untilQuiet()
	r.failed(target{Place: at}, nil)
	if r.Params.Logs == 0 {
		return
	}
	l, copied := r.EnableLog(0, host.LogConfig{}), r.Page(plain|host.WL)
	for _, addr := range []uint64{copied.Addr, l.Addr(l.Head())} {
		r.healAndForget()
		r.failPageWith(decerr, addr)
		r.Put(copied, zeros(4))
		status, err := l.Status()
		r.Must(err)
		r.expect(status.WriteFailed, "DECERR to the write at %#x does not set WRITE_FAILED", addr)
		r.Must(l.Disable())
		r.Must(l.Enable())
	}
}

// oneBadBeat shows most on a narrow bus, where 16 bytes take two beats.
func oneBadBeat(r *timedRig) {
	const rounds = 12
	r.start(host.Options{Queue: true})
	at := r.Page(plain)
	for round := range rounds {
		e := []memoryError{slverr, decerr}[round%2]
		r.healAndForget()
		r.failReadsWith(e, at.Addr)
		get := r.Get(at, dut.FailureAlign)
		cas := r.Atomic(pcie_tlp.CAS, at, zeros(32))
		r.untilQuiet()
		r.ends(get, e.status)
		r.ends(cas, e.status)
		r.expect(r.count("aw") == 0, "an atomic wrote after a read that failed")

		r.healAndForget()
		context := r.ContextEntry()
		r.failReadsWith(e, context)
		r.Must(r.Host.InvalidateByRegister(host.AllContexts()))
		r.Put(at, zeros(4))
		if r.untilQuiet(); r.readAlone(context) {
			r.faulted(spec.FaultContextAccess)
		}
		r.clearFaults()

		r.healAndForget()
		slot := r.Read(spec.RegIQA, 8) + r.Read(spec.RegIQT, 8)
		r.failReadsWith(e, slot)
		r.enqueue(host.AllPages())
		r.untilQuiet()
		r.expect(!r.readAlone(slot) || spec.FstsIQE.IsSet(r.Read32(spec.RegFSTS)), "an unreadable descriptor does not set IQE")
		r.healAndForget()
		r.Write32(spec.RegFSTS, spec.FstsIQE.Mask())
	}
}

// readAlone reports whether each beat that was read with the 16 bytes at addr holds some of them.
// A unit that reads more need not mind an error in the rest.
func (r *timedRig) readAlone(addr uint64) bool {
	return !slices.ContainsFunc(r.transfers["ar"], func(e sim_wrap.Event) bool {
		return covers(e, addr) && e.Bytes > max(spec.DescriptorBytes, r.Params.DataWidth/8)
	})
}
