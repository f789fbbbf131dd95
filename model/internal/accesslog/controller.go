// Package accesslog is the model's access-log controller: the logs' rings and
// registers, their interrupts, and the flushes and asked gets parked on them
// (§records to §registers).
//
// Memory answers at once here, so a record is published, or has failed, by the
// end of its request's turn.
package accesslog

import (
	"github.com/aakit/aakit/model/internal/ports"
	"github.com/aakit/aakit/spec"
)

// Controller is all the logs of a unit.
type Controller struct {
	ports       *ports.Ports
	hostMask    uint64 // the address bits below haw
	flushSlots  int
	answerSlots int
	hooks       Hooks
	record      []byte // scratch

	Logs    []Log
	Parked  []Flush    // oldest first
	Asked   []Question // likewise
	Records uint64     // that claimed space
}

// Hooks are what the controller leaves to the rest of the unit.
type Hooks struct {
	Release func(*Flush, spec.FlushStatus)               // completes a flush that stops being parked
	Reply   func(*Question, End)                         // completes an asked get that does
	Raise   func(log int, addr uint64, data uint32) bool // sends a log's interrupt, unless remapping blocks it
}

// Log is one log's registers.
type Log struct {
	Ctl, Status        uint64
	Base, NotifyAddr   uint64
	IrqAddr            uint64
	IrqData, Threshold uint32

	Head, Tail uint32
	Claimed    uint32 // the end of the claimed bytes; past Tail only after a failed write
	Seq        uint32
	Dropped    uint32
	Armed      bool
	Flushes    int // parked on this log
	Questions  int // likewise
}

// New returns a controller as it is after reset.
func New(p spec.Params, wiring *ports.Ports, hooks Hooks) *Controller {
	return &Controller{
		ports: wiring, hostMask: 1<<p.HAW - 1, flushSlots: p.FlushSlots, answerSlots: p.AnswerSlots, hooks: hooks,
		Logs: make([]Log, p.Logs),
	}
}

func (l *Log) enabled() bool     { return spec.LogCtlEN.IsSet(l.Ctl) }
func (l *Log) failed() bool      { return spec.LogStatusWriteFailed.IsSet(l.Status) }
func (l *Log) ringBytes() uint32 { return 1 << (spec.LogCtlSize.Get(l.Ctl) % 32) }

// addr is where a counter value lies in memory.
func (l *Log) addr(counter uint32) uint64 { return l.Base + uint64(counter&(l.ringBytes()-1)) }

// run returns where the size bytes from a counter value on begin, and how many of
// them lie in that page. Pages fail one by one, and the ring wraps at the edge of one.
func (l *Log) run(counter uint32, size int) (addr uint64, n int) {
	addr = l.addr(counter)
	return addr, min(size, spec.PageSize-int(addr%spec.PageSize))
}

func (l *Log) hasRoom(size int) bool { return l.Claimed-l.Head+uint32(size) <= l.ringBytes() }

// Fits reports whether log n can take a record of size bytes. That of an asked get needs a slot too.
func (c *Controller) Fits(n, size int, asked bool) bool {
	l := &c.Logs[n]
	return l.hasRoom(size) && (!asked || c.hasSlot(l))
}

// Check is step 8 of §translation: may a request from domain use log n?
func (c *Controller) Check(n int, domain uint16) spec.Fault {
	if n >= len(c.Logs) || !c.Logs[n].enabled() {
		return spec.FaultLogDisabled
	}
	if ctl := c.Logs[n].Ctl; spec.LogCtlOwned.IsSet(ctl) && uint16(spec.LogCtlOwner.Get(ctl)) != domain {
		return spec.FaultLogOwned
	}
	return spec.FaultNone
}

// Blocks reports whether a request with a record of size bytes must wait on log n.
func (c *Controller) Blocks(n, size int, asked bool) bool {
	l := &c.Logs[n]
	return !c.Fits(n, size, asked) && l.enabled() && !c.Drops(n) && !spec.LogStatusLost.IsSet(l.Status) && !l.failed()
}

// Drops reports whether a request whose record does not fit log n goes ahead without it.
func (c *Controller) Drops(n int) bool { return spec.LogCtlDrop.IsSet(c.Logs[n].Ctl) }

// GiveUp ends a wait for size bytes of log n that has reached WAIT_LIMIT. One for a slot alone is not timed.
func (c *Controller) GiveUp(n, size int) {
	l := &c.Logs[n]
	l.Status |= spec.LogStatusLost.If(!l.hasRoom(size))
}

// TimeOut ends every parked flush and asked get, as WAIT_LIMIT does.
func (c *Controller) TimeOut() {
	c.release(spec.FlushTimedOut, func(*Flush) bool { return true })
	c.end(TimedOut, func(*Question) bool { return true })
}

// interruptIfDue sends log n's interrupt if it is armed and has a reason.
func (c *Controller) interruptIfDue(n int) {
	l := &c.Logs[n]
	if !l.Armed {
		return
	}
	threshold := min(max(l.Threshold, 1), l.ringBytes()/2)
	if l.Tail-l.Head >= threshold || l.Flushes > 0 || l.Questions > 0 || l.failed() {
		l.Armed = false
		if !c.hooks.Raise(n, l.IrqAddr, l.IrqData) {
			l.Status |= spec.LogStatusBadSetup.Mask()
		}
	}
}
