package model

import (
	"slices"

	"github.com/aakit/aakit/model/internal/accesslog"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
)

// takeTurn gives a TLP its turn (§order) and leaves an account of it in u.turn. It
// reports false, having changed only the caches, if the request must wait.
func (u *Unit) takeTurn(tlp []byte) bool {
	t := &u.turn
	*t = Turn{}
	u.entries = u.entries[:0]
	_ = t.TLP.DecodePort(tlp) // Send has seen that the header is whole

	switch t.Row = u.check(&t.TLP); t.Row {
	case RowMalformed:
		u.regs.Malformed++
	case RowIgnored:
		u.regs.Ignored++
	case RowUnsupported, RowBeyondMemory:
		u.refuseUnsupported()
	case RowInterruptRange:
		u.interruptRangeTurn()
	case RowPoisoned:
		u.regs.Poisoned++
		u.refuse(spec.StatusUR)
	case RowInterrupt:
		u.interruptTurn()
	case RowUntranslated:
		u.describeTurn()
		t.Addr, t.Outcome = t.TLP.Addr, vtd.Allowed
		u.perform(u.scratch())
	case RowTranslate:
		return u.translatedTurn()
	case RowInvalidateDone, RowPageRequest:
		u.messageTurn()
	}
	return true
}

// describeTurn notes what the put, get or atomic of this turn asks for.
func (u *Unit) describeTurn() {
	u.describe(&u.turn.TLP, &u.request)
	u.turn.Access = u.request.Access
}

// translatedTurn takes a request that needs translation (§requests). It reports as takeTurn does.
func (u *Unit) translatedTurn() bool {
	t := &u.turn
	u.describeTurn()
	for try := 1; ; try++ {
		u.remap.Translate(&u.request, &t.Translation)
		if t.Fault == spec.FaultNone && t.Outcome != vtd.Allowed && t.Outcome != vtd.Granted && !u.checkLog() {
			return false
		}
		if t.Fault != spec.FaultNone || !t.NeedsFlags || u.remap.SetFlags(&u.request, &t.Translation, try) {
			break
		}
		u.entries, t.Asked = u.entries[:0], false
	}

	switch {
	case t.Fault != spec.FaultNone:
		u.fault()
	case t.Outcome == vtd.Allowed:
		u.perform(u.scratch())
	case t.Outcome == vtd.Granted:
		u.answerTranslation()
	case t.Outcome != vtd.Flush:
		u.loggedTurn()
	case hasFlushShape(&t.TLP):
		u.flush()
	default:
		u.refuse(spec.StatusCA)
	}
	return true
}

// checkLog is the step of translation that looks at the log. It reports false if the request must wait.
func (u *Unit) checkLog() bool {
	t := &u.turn
	if t.Outcome == vtd.Flush && !hasFlushShape(&t.TLP) {
		return true
	}
	log := t.Leaf.Log()
	if t.Fault = u.logs.Check(log, t.Domain); t.Fault == spec.FaultNone && t.Outcome != vtd.Flush {
		t.Asked = u.asks()
		u.sent, u.returned = t.recordedBytes()
		switch size := accesslog.Size(u.sent + u.returned); {
		case u.logs.Fits(log, size, t.Asked):
		case u.logs.Blocks(log, size, t.Asked):
			u.link.Log, u.link.Size, u.link.Asked = log, size, t.Asked
			return false
		case !u.logs.Drops(log):
			u.logs.Drop(log, size, (*accesslog.Placement)(&t.Record))
			t.Fault = spec.FaultLogFull
		}
	}
	if t.Fault != spec.FaultNone {
		t.Step = vtd.StepLog
	}
	return true
}

// recordedBytes measures the record's data: what the request sent, then what it got back (§records).
func (t *Turn) recordedBytes() (sent, returned int) {
	if t.Leaf.Has(spec.PteWLD) {
		sent = len(t.TLP.Payload)
	}
	if t.Asked || t.Leaf.Has(spec.PteRLD) && t.Outcome == vtd.Logged && t.Access != vtd.Put {
		returned = t.TLP.OperandBytes()
	}
	return sent, returned
}

// loggedTurn ends the turn of a request with a record, which checkLog has measured.
func (u *Unit) loggedTurn() {
	t := &u.turn
	allowed, sent, returned := t.Outcome.ReachesMemory(), u.sent, u.returned
	data := t.TLP.Payload
	if t.Access != vtd.Put || !t.TLP.AllEnabled() { // the payload will not do as it is
		if data = u.scratch(); sent > 0 {
			copy(data, t.TLP.Payload)
			t.TLP.ClearDisabled(data)
		}
	}
	switch {
	case allowed:
		u.perform(data[sent:])
	case t.Asked:
		clear(data[:returned])
	case t.Outcome == vtd.Refused:
		u.refuse(spec.StatusUR)
	}
	var h accesslog.Header // filled in place, like a request
	h.Addr, h.Length, h.Requester, h.Tag, h.Kind = t.TLP.Addr, t.TLP.Size(), t.TLP.Requester, t.TLP.Tag, t.TLP.Type.Kind()
	h.Prefix, h.Domain, h.Allowed, h.Asked, h.Failed = u.request.Prefix, t.Domain, allowed, t.Asked, t.MemoryFailed
	h.FirstBE, h.LastBE = t.TLP.Enables()
	u.logs.Append(t.Leaf.Log(), &h, data[:sent+returned], (*accesslog.Placement)(&t.Record))
	if t.Asked {
		u.park()
	}
}

// scratch returns room for the data of this turn. An atomic needs the most: its
// operands, the old value and the new one.
func (u *Unit) scratch() []byte { return u.room(3 * u.turn.TLP.Size()) }

func (u *Unit) room(size int) []byte {
	u.data = slices.Grow(u.data[:0], size)[:size]
	return u.data
}

// fault records the fault of this turn, and refuses its request or leaves it without rights.
func (u *Unit) fault() {
	t := &u.turn
	t.FaultRecorded = u.remap.RecordFault(u.request, &t.Translation)
	if t.TLP.IsTranslationRequest() {
		u.answerTranslation()
	} else {
		u.refuse(spec.StatusUR)
	}
}

func (u *Unit) refuseUnsupported() {
	u.regs.Unsupported++
	u.refuse(spec.StatusUR)
}

// refuse ends the request of this turn with an error, unless it is posted.
func (u *Unit) refuse(status spec.Status) {
	if request := &u.turn.TLP; request.Type.IsNonPosted() {
		u.complete(request, status, request.Whole(), nil)
	}
}

func (u *Unit) complete(request *pcie_tlp.TLP, status spec.Status, piece pcie_tlp.Piece, payload []byte) {
	cpl := request.Completion(u.regs.completer(), status, piece, payload)
	if !spec.LinkCtlIDO.IsSet(u.regs.LinkCtl) {
		cpl.Attr &^= pcie_tlp.AttrIDO
	}
	u.ports.Complete(&cpl)
}
