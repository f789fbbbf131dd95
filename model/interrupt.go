package model

import (
	"encoding/binary"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
	"github.com/aakit/aakit/vtd/tables"
)

// interruptOf describes a put of RowInterrupt for remapping.
func interruptOf(t *pcie_tlp.TLP) tables.Interrupt {
	return tables.Interrupt{Message: tables.Message{Addr: t.Addr, Data: binary.LittleEndian.Uint32(t.Payload)}, Requester: t.Requester}
}

// interruptTurn sends a device's interrupt on, or blocks it (§interrupts).
func (u *Unit) interruptTurn() {
	t, m := &u.turn, &u.remapped
	t.Interrupt = m
	if !u.raise(interruptOf(&t.TLP), m) {
		t.Fault, t.FPD = m.Fault, m.FPD
		t.FaultRecorded = u.remap.RecordBlocked(t.TLP.Requester, m)
	}
	if m.HasEntry {
		u.entries = append(u.entries, m.Entry)
	}
}

// raiseForLog sends a log's interrupt, and reports false if it is blocked.
func (u *Unit) raiseForLog(log int, addr uint64, data uint32) bool {
	sent := u.raise(tables.Interrupt{Message: tables.Message{Addr: addr, Data: data}, OfLog: true}, &u.remapped)
	if hook := u.options.trace.LogInterrupt; hook != nil {
		hook(log, &u.remapped)
	}
	return sent
}

// raise remaps an interrupt into m and sends it. It reports false if it is blocked.
func (u *Unit) raise(irq tables.Interrupt, m *tables.Remapping) bool {
	if u.remap.Remap(irq, m); m.Fault != spec.FaultNone {
		return false
	}
	u.ports.Interrupt(m.Out.Addr, m.Out.Data)
	return true
}

// interruptRangeTurn takes a request to the interrupt range that is no interrupt (§requests).
func (u *Unit) interruptRangeTurn() {
	t := &u.turn
	switch u.describeTurn(); {
	case t.Access == vtd.Fence:
		t.Addr, t.Outcome = t.TLP.Addr, vtd.Allowed
		u.perform(u.scratch())
	case u.remap.Translating() || u.remap.InterruptRoot().On:
		t.Fault = spec.FaultNotInterrupt
		u.fault()
	default:
		u.refuseUnsupported()
	}
}
