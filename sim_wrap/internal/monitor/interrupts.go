package monitor

import (
	"encoding/binary"
	"slices"

	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

// heldEvent is the event whose message is on offer and has not left, if that is certain.
type heldEvent struct {
	event *event
	since uint64
}

// sends reports whether r is a put of m.
func (r *request) sends(m pins.Message) bool {
	return r.addr == m.Addr && len(r.payload) == 4 && binary.LittleEndian.Uint32(r.payload) == m.Data
}

// isInterrupt reports whether r, which has arrived whole, must be sent on irq (§requests).
func (r *request) isInterrupt() bool {
	const allBytes = 0xF
	h := r.header
	return spec.InInterruptRange(r.addr) && r.size == 4 && len(r.payload) == 4 &&
		h.Get(spec.ReqFirstBE) == allBytes && !h.Has(spec.ReqLastBE) && !h.Has(spec.TlpAT) && !h.Has(spec.TlpEP)
}

// observeIRQ judges a message when it is first offered, and notes when it leaves.
func (o *order) observeIRQ(irq *pins.Channel[pins.Message], fresh bool) {
	if fresh {
		o.interrupt(irq.Beat)
	}
	if irq.Fired() {
		o.held = heldEvent{}
		q := &o.requests
		if i := slices.IndexFunc(q.unsent, func(r request) bool { return r.sends(irq.Beat) }); i >= 0 {
			q.unsent = slices.Delete(q.unsent, i, i+1)
		}
	}
}

// interrupt judges a message, unless it could have more than one kind of source.
func (o *order) interrupt(m pins.Message) {
	if o.setup.changed || o.setup.blind {
		return
	}
	var early *accessLog
	for _, l := range o.setup.live {
		if pins.Message(l.Interrupt) == m {
			if l.mayInterrupt() || o.requests.flushes {
				return
			}
			early = l
		}
	}
	var oldest *request
	for r := range o.requests.before(o.requests.count) {
		if !r.interrupted && r.sends(m) {
			oldest = r
		}
	}
	var open, silenced []*event
	for i := range o.setup.events {
		switch e := &o.setup.events[i]; {
		case pins.Message(o.setup.Message(e.Event)) != m:
		case e.silenced:
			silenced = append(silenced, e)
		default:
			open = append(open, e)
		}
	}
	switch {
	case len(open) == 1 && oldest == nil:
		o.held = heldEvent{open[0], o.cycle}
	case len(open) > 0:
	case oldest != nil:
		oldest.interrupted = true
		o.fence.raise(oldest, o.cycle)
		o.requests.hadTurn(oldest, "interrupt")
	case early != nil:
		o.failf("order-log-interrupt", "log %d interrupts, but memory has acknowledged only %d bytes past HEAD, THRESHOLD is %d and no flush is parked",
			early.Number, early.acked-early.restHead, o.setup.Written(spec.LogReg(early.Number, spec.LogThreshold)))
	case len(silenced) > 0:
		o.failf("order-event", "the %s event's message comes although software has seen that event masked", silenced[0].Name)
	}
}

// heldBack reports whether r must wait for a device's interrupt that has not left (§order).
func (q *requests) heldBack(r *request) bool {
	return len(q.unsent) > 0 && q.unsent[0].number < r.number && !(r.kind == spec.KindPut && r.header.Has(spec.TlpRO))
}

// hadTurn is told of a sign that r, and no other request, has had its turn.
func (q *requests) hadTurn(r *request, sign string) {
	if q.heldBack(r) {
		q.failf("order-behind-interrupt", "the %s of %v came before the interrupt of %v had left", sign, r, &q.unsent[0])
	}
}

// wroteInTurn is hadTurn for a write, which several requests may have made.
func (o *order) wroteInTurn(w *write) {
	if len(o.requests.unsent) == 0 {
		return
	}
	addr, data := w.lead()
	free := o.requests.newest(w.requests, func(r *request) bool { return !o.requests.heldBack(r) && r.mayWrite(addr, data, w.Lock) })
	if r := o.cause(w, w.requests); r != nil && free == nil {
		o.requests.hadTurn(r, "write")
	}
}
