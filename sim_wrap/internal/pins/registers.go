package pins

import "github.com/aakit/aakit/spec"

// Partial reports whether the strobes select only part of either DW.
func (w RegWrite) Partial() bool {
	const dw = 0xF
	low, high := w.Strobe&dw, w.Strobe>>4
	return low != 0 && low != dw || high != 0 && high != dw
}

// EventRegisters is the offsets of the registers of one of the unit's own events.
type EventRegisters struct {
	Name                        string
	Status, Control, Data, Addr uint32
}

// Events lists the unit's own events.
var Events = []EventRegisters{
	{"fault", spec.RegFSTS, spec.RegFECTL, spec.RegFEDATA, spec.RegFEADDR},
	{"invalidation", spec.RegICS, spec.RegIECTL, spec.RegIEDATA, spec.RegIEADDR},
}

// ReadBy reports whether a read at offset reaches the status or control register.
// A read has no size, so one at a multiple of 8 reaches both halves.
func (e EventRegisters) ReadBy(offset uint32) bool {
	return offset == e.Status || offset == e.Status&^7 || offset == e.Control
}

// AwaitsIRQ reports whether a read at offset may have to wait until irq has taken a message.
func AwaitsIRQ(offset uint32) bool {
	for _, e := range Events {
		if e.ReadBy(offset) {
			return true
		}
	}
	return false
}
