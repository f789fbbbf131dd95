package sim_wrap

import (
	"fmt"

	"github.com/aakit/aakit/model/dut"
)

// Options says how one case runs. The zero value never stalls and has a fast
// memory. The same design, options and calls give the same run, cycle for cycle.
type Options struct {
	// Seed chooses every random thing, the design's state before reset included.
	Seed uint64

	// Memory, if set, takes the place of the run's own memory, which starts as
	// zeros. Beyond its end, the unit's accesses are answered DECERR.
	Memory *dut.SharedMemory

	// Stalls makes every channel pause at random, and drives garbage on every
	// line that carries no meaning.
	Stalls bool
	// Latency is the cycles from a request to memory to its answer; 0 means 4.
	Latency int
	// RandomLatency varies the latency, from 1 to several times Latency. Memory
	// then also reorders IDs, interleaves read data and breaks reservations.
	RandomLatency bool
	// Bursts is how many bursts memory takes in flight each way; 0 means 256.
	Bursts int
	// NoExclusives is a memory that cannot reserve: it answers an exclusive read
	// OKAY. Every atomic must then fail, which the model does not predict.
	NoExclusives bool
	// OneBadBeat fails only one beat of a read, at random among those in a failing range.
	OneBadBeat bool
	// EmptyLastBeat ends each request that has a payload with a beat that holds none of it.
	EmptyLastBeat bool
	// ResetCycles is how long each reset lasts; 0 means 4. In a reset of one
	// cycle, every channel into the unit still offers a beat.
	ResetCycles int
	// MayStop lets a unit with parity stop, which otherwise fails the run. Once its
	// ports have drained, it then counts as quiet.
	MayStop bool

	// Waves asks for a waveform, and needs a build of the variant Waves or Icarus.
	Waves Window
	// CoverageFile is written by Close, and needs a build of the variant Coverage.
	CoverageFile string
	// Plusargs, such as "+mutant=7", are what $value$plusargs sees.
	Plusargs []string
	// Trace is told of every transfer at the ports, in order, from within later calls of the Unit's methods.
	Trace func(Event)
	// OnReset is called by Unit.Reset, once every earlier transfer has been told.
	OnReset func()
	// Record keeps the inputs of every cycle for Unit.Replay, at under 1 KB each.
	Record bool
}

// Event is one transfer at a unit's ports. Fields that its channel lacks are 0.
type Event struct {
	// Channel is rx_req, tx_cpl, tx_msg, irq, posted_done or parity_error, as it rises; aw, w, b, ar or r for
	// memory; or reg_aw, reg_w, reg_b, reg_ar or reg_r. With a shell, those are the unit's
	// within it, and the shell's own are link_req, link_cpl, host_cpl and error, whose Resp is its kind.
	Channel        string
	Cycle, Offered uint64    // when it moved, and when valid rose for it
	Header         [2]uint64 // hdr, low word first, on a TLP's first beat
	Addr, Value    uint64    // Value is the data of an interrupt or on the register port, or a TLP's prefix; on tx_msg, Addr is the body
	ID, Bytes      int       // Bytes is a burst's size on aw and ar, and otherwise what the strobes select
	Resp           int
	First, Last    bool // sop, and eop or xLAST
	Exclusive      bool
	Cache          int    // AxCACHE
	Sum            uint32 // on w and tx_cpl, a checksum of the strobes and what they select
}

// CycleNanoseconds is how long a cycle lasts, for the RTL's $time and in a waveform.
const CycleNanoseconds = 10

// Window is the cycles From to To, both included, and the VCD file that gets them.
// Beside each bundle, that file has a scope with its fields.
type Window struct {
	File     string
	From, To uint64
}

// Failure is an error that is the RTL's fault: it broke a rule, hung or stopped
// the simulator. Any other error from this package is bad input, a missing
// tool or a cancelled context.
type Failure struct {
	Rule   string // as listed in docs/develop/checkers.md
	Cycle  uint64
	Detail string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("cycle %d: %s: %s", f.Cycle, f.Rule, f.Detail)
}
