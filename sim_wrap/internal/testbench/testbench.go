// Package testbench joins a simulated unit to its bus drivers and its monitor,
// and runs the clock. It does not depend on which simulator steps the unit.
package testbench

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

// Bench is one run. Once a violation is noticed, its clock stands still.
type Bench struct {
	// Trace, if set, is told of every transfer.
	Trace func(Event)

	device pins.Device
	params spec.Params
	timing bus.Timing
	out    bus.Outputs
	dice   *bus.Dice
	store  dut.Memory

	pins      pins.Pins
	link      *bus.Link
	registers *bus.Registers
	memory    *bus.Memory
	watcher   watcher
	tracer    tracer

	cycle uint64
}

// New returns a bench whose unit has yet to be Reset.
func New(d pins.Device, p spec.Params, t bus.Timing, store dut.Memory, out bus.Outputs) *Bench {
	return &Bench{device: d, params: p, timing: t, store: store, out: out, dice: bus.NewDice(t), memory: new(bus.Memory)}
}

// Cycle is the number of cycles run.
func (b *Bench) Cycle() uint64 { return b.cycle }

// Violation is the first rule that the unit broke, or nil.
func (b *Bench) Violation() *monitor.Violation {
	b.watcher.catchUp()
	return b.watcher.violation
}

// Fail is for a device that finds, during Step, what its pins cannot show. An earlier violation stands.
func (b *Bench) Fail(rule, detail string) {
	if b.Violation() == nil {
		b.watcher.violation = &monitor.Violation{Rule: rule, Cycle: b.cycle, Detail: detail}
	}
}

// Reset resets the unit and its buses, losing whatever is in flight or on the
// link. Memory keeps its contents and its failures.
func (b *Bench) Reset() {
	lanes, failures := b.params.DataWidth/8, b.memory.Errors
	b.link = bus.NewLink(b.dice, lanes, b.out)
	b.registers = bus.NewRegisters(b.dice)
	b.memory = bus.NewMemory(b.dice, b.timing, lanes, b.store, b.out)
	b.memory.Errors = failures
	b.watcher.catchUp()
	b.watcher.monitor, b.watcher.settled = monitor.New(b.params, b.timing.Latency), false
	b.tracer = tracer{}
	if b.pins = (pins.Pins{Reset: true}); b.timing.ResetCycles == 1 {
		b.offerEverything()
	}
	for range cmp.Or(b.timing.ResetCycles, resetCycles) {
		b.device.Step(&b.pins)
		b.cycle++
	}
	b.pins = pins.Pins{}
}

// offerEverything is the worst that surroundings can do in the cycle in which they first see reset.
func (b *Bench) offerEverything() {
	const ids = 8 // which any memory port has
	p := &b.pins
	p.Request.Valid, p.Request.Beat.First, p.Request.Beat.Last = true, true, b.dice.Below(2) == 0
	p.R.Valid, p.R.Beat.ID, p.R.Beat.Last = true, uint16(b.dice.Below(ids)), true
	for i := 0; i < b.params.DataWidth/8; i += spec.PagingBytes { // entries that a walk would follow
		p.R.Beat.Data[i] = byte(spec.PteR.Mask() | spec.PteW.Mask())
	}
	p.B.Valid, p.B.Beat.ID = true, uint16(b.dice.Below(ids))
	p.RegAW.Valid, p.RegW.Valid, p.RegAR.Valid = true, true, true
}

// step runs one cycle, and reports whether all is well.
func (b *Bench) step() bool {
	if b.watcher.violation != nil {
		return false
	}
	p := &b.pins
	b.dice.Cycle = b.cycle
	b.link.Drive(p)
	b.registers.Drive(p)
	b.memory.Drive(b.cycle, p)
	b.device.Step(p)
	if b.Trace != nil {
		b.tracer.observe(b.cycle, p, b.Trace)
	}
	b.watcher.observe(b.cycle, p)
	b.link.Observe(b.cycle, p)
	b.registers.Observe(p)
	b.memory.Observe(b.cycle, p)
	b.cycle++
	return b.watcher.violation == nil
}

// Advance runs n cycles.
func (b *Bench) Advance(n uint64) {
	for ; n > 0 && b.step(); n-- {
	}
}

// atRest reports whether the unit is quiet, and the link empty or blocked.
func (b *Bench) atRest() bool {
	return b.watcher.settled && !b.registers.Busy() && (b.link.Backlog() == 0 || b.pins.Request.Valid)
}

// Settle runs to a quiet point. Under stalls it sometimes stays there a while,
// to give a unit that only says that it is quiet the time to show it.
func (b *Bench) Settle() {
	if b.atRest() {
		return
	}
	for b.step() && !b.atRest() {
	}
	b.step()
	if b.dice.Sometimes(16) {
		b.Advance(uint64(b.dice.Below(longestLinger)))
	}
}

// Send puts a TLP on the link.
func (b *Bench) Send(tlp []byte) {
	if b.watcher.violation == nil {
		b.link.Send(tlp)
	}
}

// Feed runs until the link is nearly empty or is blocked.
func (b *Bench) Feed() {
	for b.link.Backlog() > backlog && !b.atRest() && b.step() {
	}
}

// WriteReg runs until a register write has been answered.
func (b *Bench) WriteReg(offset uint32, size int, value uint64) {
	b.PostWrite(offset, bus.Beat(offset, size, value))
	b.access()
}

// ReadReg runs until a register read has been answered.
func (b *Bench) ReadReg(offset uint32, size int) uint64 {
	b.registers.Read(offset, size)
	b.access()
	return b.registers.Value()
}

// PostWrite starts a register write, and takes no time.
func (b *Bench) PostWrite(offset uint32, beat pins.RegWrite) { b.registers.Write(offset, beat) }

// PostRead starts a register read, and takes no time.
func (b *Bench) PostRead(offset uint32, size int) { b.registers.Read(offset, size) }

// access finishes a register access, which must not depend on the link's taking
// anything, but for the reads that wait for an event's message (§3).
func (b *Bench) access() {
	deaf := b.dice.Sometimes(4)
	b.link.RefuseCompletions, b.link.RefuseInterrupts = deaf, deaf && !b.registers.AwaitsIRQ()
	for b.registers.Busy() && b.step() {
	}
	b.link.RefuseCompletions, b.link.RefuseInterrupts = false, false
}

// Stall holds one of dut.StallChannels still for the next n cycles.
func (b *Bench) Stall(channel string, n uint64) { bus.Stall(b.link, b.memory, channel, b.cycle+n) }

// WriteMem is a CPU's write, which takes no time.
func (b *Bench) WriteMem(addr uint64, data []byte) { b.memory.Store(addr, data) }

// FailMem adds a range in which memory answers SLVERR.
func (b *Bench) FailMem(f dut.Failure) { b.memory.Failures = append(b.memory.Failures, f) }

// UnmapMem adds a range in which it answers DECERR.
func (b *Bench) UnmapMem(f dut.Failure) { b.memory.Holes = append(b.memory.Holes, f) }

// HealMem ends every failure.
func (b *Bench) HealMem() { b.memory.Errors = bus.Errors{} }
