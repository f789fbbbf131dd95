package vtd

import "github.com/aakit/aakit/spec"

// event is the registers of the fault event or of the invalidation event.
type event struct {
	Masked, Pending bool
	Data            uint32
	Addr, UpperAddr uint32
}

// Offsets of an event's registers from its control register.
const (
	eventData      = spec.RegFEDATA - spec.RegFECTL
	eventAddr      = spec.RegFEADDR - spec.RegFECTL
	eventUpperAddr = spec.RegFEUADDR - spec.RegFECTL
)

func (e *event) raise(bus Bus) {
	e.Pending = true
	e.deliver(bus)
}

func (e *event) deliver(bus Bus) {
	if e.Pending && !e.Masked {
		e.Pending = false
		bus.Interrupt(uint64(e.UpperAddr)<<32|uint64(e.Addr), e.Data)
	}
}

func (e *event) read(offset uint32) uint32 {
	switch offset {
	case eventData:
		return e.Data
	case eventAddr:
		return e.Addr
	case eventUpperAddr:
		return e.UpperAddr
	}
	return uint32(spec.EventIM.If(e.Masked) | spec.EventIP.If(e.Pending))
}

func (e *event) write(bus Bus, offset, value uint32) {
	switch offset {
	case eventData:
		e.Data = value & uint32(spec.EventData.Mask())
	case eventAddr:
		e.Addr = value & uint32(spec.EventAddr.Mask())
	case eventUpperAddr:
		e.UpperAddr = value
	default:
		e.Masked = spec.EventIM.IsSet(uint64(value))
		e.deliver(bus)
	}
}
