// Package harness joins a simulated unit to its bus drivers and its monitor,
// and runs the clock. It does not depend on which simulator steps the unit.
package harness

import (
	"cmp"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/sim_wrap/internal/bus"
	"github.com/aakit/aakit/sim_wrap/internal/monitor"
	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

const (
	resetCycles = 4
	// backlog is how many TLPs Feed leaves queued, so that the link never runs dry between calls.
	backlog = 2
	// longestLinger is how long a quiet point may be watched for signs of life.
	longestLinger = 100
)

// Harness is one run. Once a violation is noticed, its clock stands still.
type Harness struct {
	// Trace, if set, is told of every transfer.
	Trace func(Event)
	// MayStop lets the unit raise parity_error, from the next Reset on.
	MayStop bool

	device pins.Device
	params spec.Params
	timing bus.Timing
	out    bus.Outputs
	dice   *bus.Dice
	store  dut.Memory

	board     pins.Board
	link      *bus.Link
	registers *bus.Registers
	memory    *bus.Memory
	watcher   watcher
	tracer    tracer
	shell     *shell // nil without one
	barred    bool   // its bus_master_enable is low

	cycle uint64
}

// New returns a harness whose unit has yet to be Reset.
func New(d pins.Device, p spec.Params, t bus.Timing, store dut.Memory, out bus.Outputs) *Harness {
	return &Harness{device: d, params: p, timing: t, store: store, out: out, dice: bus.NewDice(t), memory: new(bus.Memory)}
}

// Cycle is the number of cycles run.
func (h *Harness) Cycle() uint64 { return h.cycle }

// Violation is the first rule that the unit broke, or nil.
func (h *Harness) Violation() *monitor.Violation {
	h.watcher.catchUp()
	return h.watcher.violation
}

// Fail is for a device that finds, during Step, what its pins cannot show. An earlier violation stands.
func (h *Harness) Fail(rule, detail string) {
	if h.Violation() == nil {
		h.watcher.violation = &monitor.Violation{Rule: rule, Cycle: h.cycle, Detail: detail}
	}
}

// Reset resets the unit and its buses, losing whatever is in flight or on the
// link. Memory keeps its contents and its failures.
func (h *Harness) Reset() {
	lanes, failures := h.params.DataWidth/8, h.memory.Errors
	h.link = bus.NewLink(h.dice, h.params, h.out)
	h.link.EmptyLastBeat = h.timing.EmptyLastBeat
	h.registers = bus.NewRegisters(h.dice)
	h.memory = bus.NewMemory(h.dice, h.timing, lanes, h.store, h.out)
	h.memory.Errors = failures
	h.watcher.catchUp()
	h.watcher.monitor, h.watcher.settled = monitor.New(h.params, h.timing.Latency), false
	h.watcher.monitor.MayStop = h.MayStop
	h.tracer = tracer{}
	if h.params.HasShell() {
		h.shell = h.newShell()
	}
	h.board = pins.Board{Pins: pins.Pins{Reset: true}, Shell: pins.Shell{ClockRuns: true, RegClockRuns: true, RegReset: true, LinkReset: true}}
	cycles := cmp.Or(h.timing.ResetCycles, resetCycles)
	if cycles == 1 {
		h.offerEverything()
	}
	if h.params.HasRegClock() {
		cycles = max(cycles, spec.ShellResetCycles)
	}
	for range cycles {
		h.device.Step(&h.board)
		h.cycle++
	}
	h.board = pins.Board{}
}

// offerEverything is the worst that surroundings can do in the cycle in which they first see reset.
func (h *Harness) offerEverything() {
	const ids = 8 // which any memory port has
	p := &h.board.Pins
	p.Request.Valid, p.Request.Beat.First, p.Request.Beat.Last = true, true, h.dice.Below(2) == 0
	p.R.Valid, p.R.Beat.ID, p.R.Beat.Last = true, uint16(h.dice.Below(ids)), true
	for i := 0; i < h.params.DataWidth/8; i += spec.PagingBytes { // entries that a walk would follow
		p.R.Beat.Data[i] = byte(spec.PteR.Mask() | spec.PteW.Mask())
	}
	p.B.Valid, p.B.Beat.ID = true, uint16(h.dice.Below(ids))
	p.RegAW.Valid, p.RegW.Valid, p.RegAR.Valid = true, true, true
}

// step runs one cycle, and reports whether all is well.
func (h *Harness) step() bool {
	if h.watcher.violation != nil {
		return false
	}
	if h.dice.Cycle = h.cycle; h.shell != nil {
		h.stepShell()
	} else {
		h.stepUnit()
	}
	h.cycle++
	return h.watcher.violation == nil
}

func (h *Harness) stepUnit() {
	p := &h.board.Pins
	h.link.Drive(p)
	h.registers.Drive(p)
	h.memory.Drive(h.cycle, p)
	h.device.Step(&h.board)
	if h.Trace != nil {
		h.tracer.observe(h.cycle, p, h.Trace)
	}
	h.watcher.observe(h.cycle, p)
	h.link.Observe(h.cycle, p)
	h.registers.Observe(p)
	h.memory.Observe(h.cycle, p)
}

// Advance runs n cycles.
func (h *Harness) Advance(n uint64) {
	for ; n > 0 && h.step(); n-- {
	}
}

// atRest reports whether the unit is quiet, and the link empty or blocked, or whether it has stopped.
func (h *Harness) atRest() bool {
	if !h.watcher.settled || h.registers.Busy() {
		return false
	} else if h.board.ParityError {
		return true
	} else if h.shell != nil {
		return h.shell.monitor.Settled() && h.shell.port.Blocked()
	}
	return h.link.Backlog() == 0 || h.board.Request.Valid
}

// Settle runs to a quiet point. Under stalls it sometimes stays there a while,
// to give a unit that only says that it is quiet the time to show it.
func (h *Harness) Settle() {
	if h.atRest() {
		return
	}
	for h.step() && !h.atRest() {
	}
	h.step()
	if h.dice.Sometimes(16) {
		h.Advance(uint64(h.dice.Below(longestLinger)))
	}
}

// Send puts a TLP on the link.
func (h *Harness) Send(tlp []byte) {
	switch {
	case h.watcher.violation != nil:
	case h.shell != nil:
		h.shell.port.Send(tlp)
	default:
		h.link.Send(tlp)
	}
}

// Feed runs until the link is nearly empty or is blocked.
func (h *Harness) Feed() {
	for h.link.Backlog() > backlog && !h.atRest() && h.step() {
	}
}

// WriteReg runs until a register write has been answered.
func (h *Harness) WriteReg(offset uint32, size int, value uint64) {
	h.PostWrite(offset, bus.Beat(offset, size, value))
	h.access()
}

// ReadReg runs until a register read has been answered.
func (h *Harness) ReadReg(offset uint32, size int) uint64 {
	h.registers.Read(offset, size)
	h.access()
	return h.registers.Value()
}

// PostWrite starts a register write, and takes no time.
func (h *Harness) PostWrite(offset uint32, beat pins.RegWrite) { h.registers.Write(offset, beat) }

// PostRead starts a register read, and takes no time.
func (h *Harness) PostRead(offset uint32, size int) { h.registers.Read(offset, size) }

// access finishes a register access, which must not depend on the link's taking
// anything, but for the reads that wait for an event's message (§order).
func (h *Harness) access() {
	deaf := h.dice.Sometimes(4)
	h.link.RefuseCompletions, h.link.RefuseInterrupts = deaf, deaf && !h.registers.AwaitsIRQ()
	for end := h.cycle + longestDeafness; h.registers.Busy() && h.step(); {
		if h.shell != nil && h.cycle == end {
			h.link.RefuseCompletions = false
		}
	}
	h.link.RefuseCompletions, h.link.RefuseInterrupts = false, false
}

// Stall holds one of dut.StallChannels still for the next n cycles.
func (h *Harness) Stall(channel string, n uint64) { bus.Stall(h.link, h.memory, channel, h.cycle+n) }

// WriteMem is a CPU's write, which takes no time.
func (h *Harness) WriteMem(addr uint64, data []byte) { h.memory.Store(addr, data) }

// FailMem adds a range in which memory answers SLVERR.
func (h *Harness) FailMem(f dut.Failure) { h.memory.Failures = append(h.memory.Failures, f) }

// UnmapMem adds a range in which it answers DECERR.
func (h *Harness) UnmapMem(f dut.Failure) { h.memory.Holes = append(h.memory.Holes, f) }

// HealMem ends every failure.
func (h *Harness) HealMem() { h.memory.Errors = bus.Errors{} }
