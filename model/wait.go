package model

import (
	"encoding/binary"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/vtd"
)

// link is the state of the stream of requests.
type link struct {
	Sent  uint64 // TLPs given to Send
	Taken uint64 // TLPs that have had their turn

	// Of the TLP that is next to take its turn.
	Waiting   bool
	Log, Size int  // while it waits: its log and its record's size
	Asked     bool // and whether it needs a slot too
	Waited    bool
	TimedOut  bool
}

// lengthBytes is the size of the length before each TLP in the backlog.
const lengthBytes = 4

// Waiting reports whether a request is waiting on a full log or for a slot, and its log.
func (u *Unit) Waiting() (log int, ok bool) {
	if !u.link.Waiting {
		return 0, false
	}
	return u.link.Log, true
}

// Backlog is how many TLPs have been sent and have not had their turn: a
// waiting request and those behind it.
func (u *Unit) Backlog() int { return int(u.link.Sent - u.link.Taken) }

// Parked is how many flushes and asked gets await a handler.
func (u *Unit) Parked() int { return len(u.logs.Parked) + len(u.logs.Asked) }

// offer gives the next TLP its turn, and reports false if it is left waiting (§logs).
func (u *Unit) offer(tlp []byte) bool {
	before := u.outputSoFar()
	for !u.takeTurn(tlp) {
		u.link.Waiting, u.link.Waited = true, true
		if hook := u.options.trace.Wait; hook != nil {
			hook(u.link.Taken, u.link.Log)
		}
		// Software acts only once the unit is quiet, so it cannot beat a time limit.
		if u.regs.WaitLimit == 0 {
			return false
		}
		u.timeOutWait()
		before = u.outputSoFar() // what was parked and has timed out is no part of this turn
	}
	if u.options.trace.Turn != nil {
		u.traceTurn(before)
	}
	u.link.Taken++
	u.link.Waited, u.link.TimedOut = false, false
	return true
}

// timeOutWait lets WAIT_LIMIT cycles pass. Flushes and gets that are parked are
// older than the wait, so their time is up too.
func (u *Unit) timeOutWait() {
	u.logs.TimeOut()
	u.logs.GiveUp(u.link.Log, u.link.Size)
	u.link.Waiting, u.link.TimedOut = false, true
}

// quiesce lets time pass until the unit is quiet. Only what is parked can be
// left to time out, as offer and resume leave no wait under a time limit.
func (u *Unit) quiesce() {
	if u.regs.WaitLimit != 0 && u.Parked() > 0 {
		u.logs.TimeOut()
	}
}

// hold adds a TLP to the backlog.
func (u *Unit) hold(tlp []byte) {
	u.backlog.Grow(lengthBytes + len(tlp))
	u.backlog.Write(binary.LittleEndian.AppendUint32(u.backlog.AvailableBuffer(), uint32(len(tlp))))
	u.backlog.Write(tlp)
}

// firstHeld splits the first TLP off the bytes of a backlog.
func firstHeld(backlog []byte) (tlp, rest []byte) {
	end := lengthBytes + binary.LittleEndian.Uint32(backlog)
	return backlog[lengthBytes:end], backlog[end:]
}

// resume follows a register write while a request waits. If the wait is over,
// that request and those behind it are checked and translated afresh.
func (u *Unit) resume() {
	if u.logs.Blocks(u.link.Log, u.link.Size, u.link.Asked) {
		if u.regs.WaitLimit == 0 {
			return
		}
		u.timeOutWait()
	}
	u.link.Waiting = false
	for u.backlog.Len() > 0 {
		tlp, _ := firstHeld(u.backlog.Bytes())
		if !u.offer(tlp) {
			return
		}
		u.backlog.Next(lengthBytes + len(tlp))
	}
}

// anticipateBacklog comes before the tables may change. It tells the stale-entry check
// that a unit may have looked up every request in the backlog by now.
func (u *Unit) anticipateBacklog() {
	if u.options.onStale == nil {
		return
	}
	var request pcie_tlp.TLP
	for tlp, rest := []byte(nil), u.backlog.Bytes(); len(rest) > 0; {
		tlp, rest = firstHeld(rest)
		_ = request.DecodePort(tlp) // Send has seen that the header is whole
		switch u.check(&request) {
		case RowTranslate:
			var r vtd.Request
			u.describe(&request, &r)
			u.remap.Anticipate(r)
		case RowPageRequest:
			u.remap.Anticipate(vtd.Request{Requester: request.Requester, Prefix: request.Prefix(), Access: vtd.PageRequest})
		case RowInterrupt:
			u.remap.AnticipateInterrupt(interruptOf(&request))
		}
	}
}
