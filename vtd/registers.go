package vtd

import (
	"github.com/aakit/aakit/internal/halves"
	"github.com/aakit/aakit/spec"
)

// registers are those that belong to neither the faults nor the queue.
type registers struct {
	Status uint64 // GSTS
	RTADDR uint64
	Root   uint64 // RTADDR as it was at the last SRTP
	CCMD   uint64
	IVA    uint64
	IOTLB  uint64
}

func (r *registers) legacyMode() bool { return spec.RtaddrTTM.Get(r.Root) == spec.TTMLegacy }

// hasRootTable reports whether Root is the address of a table that the unit can use.
func (r *registers) hasRootTable() bool { return spec.GstsRTPS.IsSet(r.Status) && r.legacyMode() }

// ReadReg reads the aligned 4 bytes at offset.
func (u *Unit) ReadReg(offset uint32) uint32 {
	switch offset {
	case spec.RegVER:
		return uint32(spec.VerValue())
	case spec.RegGSTS:
		return uint32(u.Regs.Status)
	case spec.RegFSTS:
		return uint32(u.Faults.status())
	case spec.RegICS:
		return uint32(spec.IcsIWC.If(u.Queue.WaitDone))
	case spec.RegFECTL, spec.RegFEDATA, spec.RegFEADDR, spec.RegFEUADDR:
		return u.Faults.Event.read(offset - spec.RegFECTL)
	case spec.RegIECTL, spec.RegIEDATA, spec.RegIEADDR, spec.RegIEUADDR:
		return u.Queue.Event.read(offset - spec.RegIECTL)
	}
	return halves.Get(u.readWide(halves.Whole(offset)), offset)
}

func (u *Unit) readWide(offset uint32) uint64 {
	switch offset {
	case spec.RegCAP:
		return u.params.CapValue()
	case spec.RegECAP:
		return spec.EcapValue()
	case spec.RegRTADDR:
		return u.Regs.RTADDR
	case spec.RegCCMD:
		return u.Regs.CCMD
	case spec.RegIQH:
		return spec.QueueSlot.Put(u.Queue.Head)
	case spec.RegIQT:
		return spec.QueueSlot.Put(u.Queue.Tail)
	case spec.RegIQA:
		return u.Queue.Place
	case spec.RegIVA:
		return u.Regs.IVA
	case spec.RegIOTLB:
		return u.Regs.IOTLB
	}
	return u.Faults.readRecord(offset)
}

// WriteReg writes the aligned 4 bytes at offset, and does all that follows from it.
func (u *Unit) WriteReg(offset, value uint32) {
	switch offset {
	case spec.RegGCMD:
		u.command(uint64(value))
	case spec.RegFSTS:
		u.Faults.writeStatus(uint64(value))
		u.runQueue()
	case spec.RegICS:
		if spec.IcsIWC.IsSet(uint64(value)) {
			u.Queue.WaitDone, u.Queue.Event.Pending = false, false
		}
	case spec.RegFECTL, spec.RegFEDATA, spec.RegFEADDR, spec.RegFEUADDR:
		u.Faults.Event.write(u.bus, offset-spec.RegFECTL, value)
	case spec.RegIECTL, spec.RegIEDATA, spec.RegIEADDR, spec.RegIEUADDR:
		u.Queue.Event.write(u.bus, offset-spec.RegIECTL, value)
	case spec.RegRTADDR, spec.RegRTADDR + halves.Upper:
		u.Regs.RTADDR = u.hostAddr(halves.Set(u.Regs.RTADDR, offset, value)) & maskOf(spec.RtaddrRTA, spec.RtaddrTTM)
	case spec.RegCCMD:
		u.Regs.CCMD = halves.Set(u.Regs.CCMD, offset, value)
	case spec.RegCCMD + halves.Upper:
		u.Regs.CCMD = halves.Set(u.Regs.CCMD, offset, value)
		u.runCCMD()
	case spec.RegIQT:
		u.Queue.Tail = spec.QueueSlot.Get(uint64(value))
		u.runQueue()
	case spec.RegIQA, spec.RegIQA + halves.Upper:
		u.Queue.Place = u.hostAddr(halves.Set(u.Queue.Place, offset, value)) & maskOf(spec.IqaBase, spec.IqaDW, spec.IqaQS)
	case spec.RegIVA, spec.RegIVA + halves.Upper:
		u.Regs.IVA = halves.Set(u.Regs.IVA, offset, value)
	case spec.RegIOTLB + halves.Upper:
		u.runIOTLB(halves.Set(0, offset, value))
	default:
		u.Faults.writeRecord(halves.Whole(offset), halves.Set(0, offset, value))
	}
}

// command follows a write to GCMD.
func (u *Unit) command(cmd uint64) {
	translate, newRoot, queueOn := spec.GcmdTE.IsSet(cmd), spec.GcmdSRTP.IsSet(cmd), spec.GcmdQIE.IsSet(cmd)
	if newRoot || translate != u.Translating() {
		u.emptyCaches()
	}
	if newRoot {
		u.Regs.Root = u.Regs.RTADDR
	}
	if !translate {
		u.Faults.Next = 0
	}
	if !queueOn {
		u.Queue.Head = 0
	}
	u.Regs.Status = u.Regs.Status&spec.GstsRTPS.Mask() |
		spec.GstsRTPS.If(newRoot) | spec.GstsTES.If(translate) | spec.GstsQIES.If(queueOn)
	u.runQueue()
}
