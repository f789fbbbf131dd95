package monitor

import (
	"github.com/aakit/aakit/internal/halves"
	"github.com/aakit/aakit/internal/observer"
	"github.com/aakit/aakit/spec"
)

// event follows one of the unit's own events (§faults).
type event struct {
	observer.Event

	masked   bool   // IM is surely 1
	changed  uint64 // the last cycle in which a write may have changed IM
	unmasked uint64 // the last in which one may have cleared it
	silenced bool   // software has read the mask back, so no message may come
}

// write is told of each cycle in which a write may be acting, and reports whether it sets up the message.
func (e *event) write(offset, value uint32, cycle uint64, last bool) bool {
	switch {
	case offset != e.Control:
		return offset == e.Data || halves.Whole(offset) == e.Addr
	case !spec.EventIM.IsSet(uint64(value)):
		e.masked, e.silenced, e.unmasked = false, false, cycle
	case last && !e.masked && e.unmasked < cycle:
		e.masked, e.changed = true, cycle
	}
	return false
}

// eventRead judges the answer to a register read that was first offered in the cycle asked.
func (o *order) eventRead(offset, value uint32, asked uint64) {
	for i := range o.setup.events {
		e := &o.setup.events[i]
		if !e.ReadBy(offset) {
			continue
		}
		showsMask := offset == e.Control && spec.EventIM.IsSet(uint64(value))
		if e.unmasked < asked && (showsMask || e.masked && e.changed < asked) {
			e.silenced = true
		}
		if o.held.event == e && (e.silenced || o.held.since <= asked) {
			o.failf("order-event", "the read of register %#x is answered while the %s event's message waits on irq", offset, e.Name)
		}
		for _, issued := range o.statusWords {
			if e.Status == spec.RegICS && issued < asked {
				o.failf("order-event", "the read of register %#x is answered before memory has answered a status word's write", offset)
			}
		}
	}
}
