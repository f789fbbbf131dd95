package tables

import "github.com/aakit/aakit/spec"

// InterruptRoot is what the registers say about the interrupt table.
type InterruptRoot struct {
	On         bool   // GSTS.IRES
	Compatible bool   // GSTS.CFIS
	Taken      bool   // there has been a GCMD.SIRTP
	IRTA       uint64 // as it was at the last one
}

// X2APIC reports whether destinations have 32 bits.
func (r InterruptRoot) X2APIC() bool { return spec.IrtaEIME.IsSet(r.IRTA) }

// Table is the address of the interrupt table.
func (r InterruptRoot) Table() uint64 { return r.IRTA & spec.IrtaBase.Mask() }

// Entries is how many entries the table has.
func (r InterruptRoot) Entries() uint32 {
	if !r.Taken {
		return 0
	}
	return 2 << spec.IrtaS.Get(r.IRTA)
}

// Message is the address and data of an interrupt.
type Message struct {
	Addr uint64
	Data uint32
}

// Interrupt is a message that a device or a log raises.
type Interrupt struct {
	Message
	Requester spec.SID
	OfLog     bool // it has no requester
}

// Route is an entry of the interrupt table, decoded.
type Route struct {
	Message // that it sends
	SID     spec.SID
	SQ, SVT uint8
	FPD     bool
	Flaw    spec.Fault // 0x23, 0x22 or 0x24, if no requester can use the entry; it is then never cached
}

// Admits reports whether the requester passes the entry's check of the source.
func (r *Route) Admits(requester spec.SID) bool {
	switch r.SVT {
	case spec.SVTRequester:
		return SameFunction(requester, r.SID, uint64(r.SQ))
	case spec.SVTBuses:
		return r.SID.Bus() <= requester.Bus() && requester.Bus() <= r.SID.DevFn()
	}
	return true
}

// SameFunction compares two requesters, but for the given number of the function number's top bits.
func SameFunction(a, b spec.SID, masked uint64) bool {
	const functionBits = 0b111
	return (a^b)&^spec.SID(functionBits&^(functionBits>>masked)) == 0
}

// Remapping is what becomes of an interrupt (§interrupts).
type Remapping struct {
	Out   Message    // what leaves, unless there is a fault
	Fault spec.Fault // that blocks it, whether or not it is recorded
	FPD   bool       // the entry hides the fault
	Index uint32     // 0 unless it got as far as step 3

	HasEntry bool  // it got as far as step 4
	Entry    Entry // with HasEntry
	Route    Route // that entry, decoded
}

// FindInterrupt takes an interrupt through all of §interrupts, as a unit without caches would.
func (w *Walker) FindInterrupt(root InterruptRoot, irq Interrupt, m *Remapping) {
	if w.LocateInterrupt(root, irq, m) {
		m.Route = w.ReadRoute(root, m.Index, &m.Entry)
		m.Judge(irq)
	}
}

// LocateInterrupt starts m afresh and takes it through steps 1 to 3. It reports whether it needs the entry at m.Index.
func (w *Walker) LocateInterrupt(root InterruptRoot, irq Interrupt, m *Remapping) bool {
	*m = Remapping{}
	remappable := spec.InInterruptRange(irq.Addr) && spec.MsiRemappable.IsSet(irq.Addr)
	var data uint64
	if spec.RemapSHV.IsSet(irq.Addr) {
		data = uint64(irq.Data)
	}
	switch {
	case !root.On, !remappable && (irq.OfLog || root.Compatible && !root.X2APIC()):
		m.Out = irq.Message
	case !remappable:
		m.Fault = spec.FaultInterruptFormat
	case data&^spec.RemapSubhandle.Mask() != 0:
		m.Fault = spec.FaultInterruptData
	default:
		handle := spec.RemapHandleHi.Get(irq.Addr)<<spec.RemapHandle.Width() | spec.RemapHandle.Get(irq.Addr)
		m.Index = uint32(handle + data)
		if m.HasEntry = m.Index < root.Entries() && root.entryAddr(m.Index)&w.beyondHAW == 0; !m.HasEntry {
			m.Fault = spec.FaultInterruptIndex
		}
	}
	return m.HasEntry
}

func (r InterruptRoot) entryAddr(index uint32) uint64 {
	return r.Table() + spec.IRTEBytes*uint64(index)
}

// ReadRoute reads into e the entry at an index that LocateInterrupt gave, and decodes it.
func (w *Walker) ReadRoute(root InterruptRoot, index uint32, e *Entry) Route {
	*e = Entry{}
	e.Table, e.Addr = InterruptTable, root.entryAddr(index)
	return DecodeRoute(w.fill(e), root.X2APIC())
}

// Judge ends m from its Route: steps 4 to 6.
func (m *Remapping) Judge(irq Interrupt) {
	m.Fault, m.FPD = m.Route.Flaw, m.Route.FPD
	switch present := m.Fault == spec.FaultNone || m.Fault == spec.FaultInterruptReserved; {
	case present && !irq.OfLog && !m.Route.Admits(irq.Requester):
		m.Fault = spec.FaultInterruptSource
	case m.Fault == spec.FaultNone:
		m.Out = m.Route.Message
	}
}

var routeFields = layoutBits("IRTE")

// DecodeRoute decodes an entry of the interrupt table.
func DecodeRoute(e *Entry, x2APIC bool) Route {
	lo, hi := e.Value[0], e.Value[1]
	r := Route{FPD: spec.IrteFPD.IsSet(lo)}
	switch {
	case e.Unreadable:
		r.Flaw = spec.FaultInterruptAccess
		return r
	case !spec.IrteP.IsSet(lo):
		r.Flaw = spec.FaultInterruptAbsent
		return r
	}
	r.SID, r.SQ, r.SVT = spec.SID(spec.IrteSID.Get(hi)), uint8(spec.IrteSQ.Get(hi)), uint8(spec.IrteSVT.Get(hi))
	if e.Value.beyond(&routeFields) || r.SVT > spec.SVTBuses || !x2APIC && lo&spec.Mask(spec.IrteDstLo, spec.IrteDstHi) != 0 {
		r.Flaw = spec.FaultInterruptReserved
		return r
	}
	destination := spec.IrteDst.Get(lo)
	if x2APIC {
		destination = spec.IrteDstX2.Get(lo)
	}
	r.Addr = spec.InterruptBase | spec.MsiDest.Put(destination) | spec.MsiDestHi.Put(destination>>spec.MsiDest.Width()) |
		spec.MsiRH.Put(spec.IrteRH.Get(lo)) | spec.MsiDM.Put(spec.IrteDM.Get(lo))
	r.Data = uint32(spec.MsiVector.Put(spec.IrteVector.Get(lo)) | spec.MsiDLM.Put(spec.IrteDLM.Get(lo)) |
		spec.MsiTM.Put(spec.IrteTM.Get(lo)) | spec.MsiLevel.Mask())
	return r
}
