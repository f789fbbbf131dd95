package vtd

import "github.com/aakit/aakit/spec"

// queue is the invalidation queue's registers.
type queue struct {
	Head, Tail uint64 // in slots
	Place      uint64 // IQA
	WaitDone   bool   // ICS.IWC
	Event      event
}

// The bits that each type of descriptor may have, in its two words.
var (
	descriptorCommon = maskOf(spec.DescType, spec.DescGran, spec.DescDID)

	descriptorBits = map[uint64][2]uint64{
		spec.DescIsContext: {descriptorCommon | maskOf(spec.CtxDescSID, spec.CtxDescFM), 0},
		spec.DescIsIotlb: {
			descriptorCommon | maskOf(spec.IotlbDescDW, spec.IotlbDescDR),
			maskOf(spec.IotlbDescAM, spec.IotlbDescIH, spec.IotlbDescAddr),
		},
		spec.DescIsIec: {maskOf(spec.DescType, spec.IecDescG, spec.IecDescIM, spec.IecDescIIDX), 0},
		spec.DescIsWait: {
			maskOf(spec.DescType, spec.WaitDescIF, spec.WaitDescSW, spec.WaitDescFN, spec.WaitDescData),
			maskOf(spec.WaitDescAddr),
		},
	}
)

// runQueue runs descriptors until the queue is empty or stops on an error.
func (u *Unit) runQueue() {
	if !spec.GstsQIES.IsSet(u.Regs.Status) || u.Faults.QueueError {
		return
	}
	q := &u.Queue
	slots := uint64(spec.QueueMinSlots) << spec.IqaQS.Get(q.Place)
	for q.Tail >= slots || q.Head != q.Tail {
		if q.Tail >= slots || !u.runDescriptor(q.Place&spec.IqaBase.Mask()+q.Head*spec.DescriptorBytes) {
			u.raiseQueueError()
			return
		}
		q.Head = (q.Head + 1) % slots
	}
}

// runDescriptor reports whether the descriptor at addr was readable and valid.
func (u *Unit) runDescriptor(addr uint64) bool {
	if spec.IqaDW.IsSet(u.Queue.Place) || !u.Regs.legacyMode() {
		return false
	}
	lo, okLo := u.bus.Load(u.hostAddr(addr))
	hi, okHi := u.bus.Load(u.hostAddr(addr + 8))
	allowed, known := descriptorBits[spec.DescType.Get(lo)]
	if !okLo || !okHi || !known || lo&^allowed[0] != 0 || hi&^allowed[1] != 0 {
		return false
	}
	granularity, domain := spec.DescGran.Get(lo), uint16(spec.DescDID.Get(lo))
	switch spec.DescType.Get(lo) {
	case spec.DescIsContext:
		return u.invalidateContexts(contextScope{granularity, domain, spec.SID(spec.CtxDescSID.Get(lo)), spec.CtxDescFM.Get(lo)})
	case spec.DescIsIotlb:
		return u.invalidatePages(granularity, domain, hi)
	case spec.DescIsIec:
		return !spec.IecDescG.IsSet(lo) || spec.IecDescIM.Get(lo) <= spec.MaxIndexMask
	}
	if spec.WaitDescSW.IsSet(lo) {
		u.bus.Store(u.hostAddr(hi), uint32(spec.WaitDescData.Get(lo)))
	}
	if spec.WaitDescIF.IsSet(lo) && !u.Queue.WaitDone {
		u.Queue.WaitDone = true
		u.Queue.Event.raise(u.bus)
	}
	return true
}
