// Package model is the golden model of the Active Access IOMMU: the whole unit
// with its host memory, untimed. docs/guides/model.md is its guide, and
// citations name pages of docs/architecture.
//
// A request takes its turn, and finishes, inside the Send that brings it. Only a wait on a
// full log, a parked flush or get, and what awaits a device outlast a call. Instances share
// nothing, and once its buffers have grown a request allocates nothing.
// docs/develop/model.md follows a request through the source.
package model

import (
	"bytes"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/internal/accesslog"
	"github.com/aakit/aakit/model/internal/ports"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
	"github.com/aakit/aakit/vtd/tables"
)

// Unit is one instance of the model. It is not safe for concurrent use.
type Unit struct {
	params  spec.Params
	options options

	ports   ports.Ports
	remap   *vtd.Unit // VT-d's half, which VT-d calls remapping
	logs    *accesslog.Controller
	regs    registers
	link    link
	backlog bytes.Buffer // the waiting request and those behind it, each after its length

	// Scratch space, so that a turn allocates nothing.
	turn     Turn
	request  vtd.Request // of that turn
	sent     int         // the bytes of its record's data that the request sent
	returned int         // and those that it gets back
	entries  []tables.Entry
	remapped tables.Remapping // the latest interrupt
	data     []byte           // what a request returns, and its record holds
	settled  dut.Output
}

var _ dut.Clocked = (*Unit)(nil)

var defaults = spec.Defaults()

// New returns a unit as it is after reset.
func New(p spec.Params, opts ...Option) (*Unit, error) {
	if p != defaults { // checking is a large part of making a unit
		if err := p.Validate(); err != nil {
			return nil, err
		}
	}
	u := &Unit{params: p}
	for _, opt := range opts {
		opt(&u.options)
	}
	if err := u.options.validate(); err != nil {
		return nil, err
	}
	u.ports.Backing = u.options.memory
	u.remap = vtd.New(p, &u.ports, u.remapOptions())
	u.logs = u.newLogs(p)
	u.regs.LinkCtl = spec.LinkCtlMPS.Put(uint64(p.MaxMPS()))
	u.regs.WaitLimit = uint32(p.WaitLimit)
	u.regs.Allocate = uint32(spec.AllocateReset())
	return u, nil
}

func (u *Unit) newLogs(p spec.Params) *accesslog.Controller {
	return accesslog.New(p, &u.ports, accesslog.Hooks{Release: u.releaseFlush, Reply: u.reply, Raise: u.raiseForLog})
}

// Params returns what the unit was built with.
func (u *Unit) Params() spec.Params { return u.params }

// Send gives a TLP its turn, or leaves it on the link behind a waiting request.
func (u *Unit) Send(tlp []byte) error {
	if err := dut.CheckTLP(tlp); err != nil {
		return err
	}
	u.link.Sent++
	if u.link.Waiting || !u.offer(tlp) {
		u.hold(tlp)
	}
	return u.ports.TakeError()
}

// Settle returns what the unit has put out since the last Settle. The result is
// valid until the next call of any method.
func (u *Unit) Settle() (*dut.Output, error) {
	u.quiesce()
	u.settled = u.ports.Drain()
	return &u.settled, u.ports.TakeError()
}

// ReadMem is the host's read of memory.
func (u *Unit) ReadMem(addr uint64, data []byte) error {
	u.quiesce()
	return u.ports.HostRead(addr, data)
}

// WriteMem is the host's write to memory.
func (u *Unit) WriteMem(addr uint64, data []byte) error {
	u.quiesce()
	u.anticipateBacklog()
	return u.ports.HostWrite(addr, data)
}

// FailMem makes memory answer the unit with errors in a range.
func (u *Unit) FailMem(f dut.Failure) error {
	if err := f.Check(); err != nil {
		return err
	}
	u.quiesce()
	u.anticipateBacklog()
	u.ports.Failures = append(u.ports.Failures, f)
	return nil
}

// HealMem ends every failure.
func (u *Unit) HealMem() error {
	u.quiesce()
	u.ports.Failures = u.ports.Failures[:0]
	return nil
}

// Close does nothing, as the model holds only memory.
func (u *Unit) Close() error { return nil }

// Translate looks an access up in the tables, through the steps before the log,
// whether or not translation is on. It uses and fills the caches and counts as
// a request does, but performs nothing, sets no flag and records no fault. An error
// of a Memory shows as an unreadable table, and the next Send or Settle returns it.
func (u *Unit) Translate(r vtd.Request, t *vtd.Translation) {
	u.entries = u.entries[:0]
	u.remap.Translate(&r, t)
}

// Entries returns those that the latest Translate used, if the unit has a Trace.Turn. They are valid until the next call.
func (u *Unit) Entries() []tables.Entry { return u.entries }

// EmptyCaches has the effect of every global invalidation, and needs no register or queue.
func (u *Unit) EmptyCaches() { u.remap.InvalidateAll() }

// Root returns where the unit's walks start, which no register shows.
func (u *Unit) Root() tables.Root { return u.remap.Root() }

// InterruptRoot returns how the unit remaps interrupts, with the table that it took from IRTA.
func (u *Unit) InterruptRoot() tables.InterruptRoot { return u.remap.InterruptRoot() }

// Counters returns the translation's performance counters, which unlike their
// registers do not wrap at 32 bits.
func (u *Unit) Counters() vtd.Counters { return u.remap.Counters() }
