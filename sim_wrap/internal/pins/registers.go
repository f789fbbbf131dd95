package pins

import "github.com/aakit/aakit/internal/observer"

// Partial reports whether the strobes select only part of either DW.
func (w RegWrite) Partial() bool {
	const dw = 0xF
	low, high := w.Strobe&dw, w.Strobe>>4
	return low != 0 && low != dw || high != 0 && high != dw
}

// AwaitsIRQ reports whether a read at offset may have to wait until irq has taken a message.
func AwaitsIRQ(offset uint32) bool {
	for _, e := range observer.Events {
		if e.ReadBy(offset) {
			return true
		}
	}
	return false
}
