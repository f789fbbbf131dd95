package host

import (
	"errors"
	"fmt"
	"slices"

	"github.com/aakit/aakit/spec"
)

// Descriptor is an invalidation, in the form that the queue takes.
type Descriptor [2]uint64

func descriptor(kind, granularity uint64, domain uint16) Descriptor {
	return Descriptor{spec.DescType.Put(kind) | spec.DescGran.Put(granularity) | spec.DescDID.Put(uint64(domain))}
}

// AllContexts empties the context cache.
func AllContexts() Descriptor { return descriptor(spec.DescIsContext, spec.GranGlobal, 0) }

// DomainContexts drops the cached contexts of one domain.
func DomainContexts(domain uint16) Descriptor {
	return descriptor(spec.DescIsContext, spec.GranDomain, domain)
}

// DeviceContext drops a device's cached context. The top functionMask bits of
// the function number are left out of the comparison.
func DeviceContext(domain uint16, device spec.SID, functionMask int) Descriptor {
	d := descriptor(spec.DescIsContext, spec.GranSelective, domain)
	d[0] |= spec.CtxDescSID.Put(uint64(device)) | spec.CtxDescFM.Put(uint64(functionMask))
	return d
}

// AllPages empties the IOTLB.
func AllPages() Descriptor { return descriptor(spec.DescIsIotlb, spec.GranGlobal, 0) }

// DomainPages drops the cached pages of one domain.
func DomainPages(domain uint16) Descriptor {
	return descriptor(spec.DescIsIotlb, spec.GranDomain, domain)
}

// Pages drops the aligned block of 2^addressMask pages that holds iova.
func Pages(domain uint16, iova uint64, addressMask int) Descriptor {
	d := descriptor(spec.DescIsIotlb, spec.GranSelective, domain)
	d[1] = iova&spec.IotlbDescAddr.Mask() | spec.IotlbDescAM.Put(uint64(addressMask))
	return d
}

// Wait writes status to the DW at addr once earlier descriptors are complete.
func Wait(addr uint64, status uint32) Descriptor {
	return Descriptor{
		spec.DescType.Put(spec.DescIsWait) | spec.WaitDescSW.Mask() | spec.WaitDescData.Put(uint64(status)),
		addr & spec.WaitDescAddr.Mask(),
	}
}

// Invalidate carries out invalidations, through the queue if it is on, and
// returns when the unit has reported them complete.
func (h *Host) Invalidate(descriptors ...Descriptor) error {
	if !spec.GcmdQIE.IsSet(h.levels) {
		return h.InvalidateByRegister(descriptors...)
	}
	q := &h.queue
	q.waits++
	if err := h.Submit(append(slices.Clip(descriptors), Wait(q.status, q.waits))...); err != nil {
		return err
	}
	if h.readDW(q.status) != q.waits && h.err == nil {
		return fmt.Errorf("the invalidation queue stopped at slot %d", spec.QueueSlot.Get(h.readReg(spec.RegIQH, 8)))
	}
	return h.err
}

// InvalidateByRegister is Invalidate through CCMD, IVA and IOTLB.
func (h *Host) InvalidateByRegister(descriptors ...Descriptor) error {
	for _, d := range descriptors {
		granularity, domain := spec.DescGran.Get(d[0]), spec.DescDID.Get(d[0])
		var done uint64
		switch spec.DescType.Get(d[0]) {
		case spec.DescIsContext:
			h.writeReg(spec.RegCCMD, 8, spec.CcmdICC.Mask()|spec.CcmdCIRG.Put(granularity)|spec.CcmdDID.Put(domain)|
				spec.CcmdSID.Put(spec.CtxDescSID.Get(d[0]))|spec.CcmdFM.Put(spec.CtxDescFM.Get(d[0])))
			done = spec.CcmdCAIG.Get(h.readReg(spec.RegCCMD, 8))
		case spec.DescIsIotlb:
			if granularity == spec.GranSelective {
				h.writeReg(spec.RegIVA, 8, d[1])
			}
			h.writeReg(spec.RegIOTLB, 8, spec.IotlbIVT.Mask()|spec.IotlbIIRG.Put(granularity)|spec.IotlbDID.Put(domain))
			done = spec.IotlbIAIG.Get(h.readReg(spec.RegIOTLB, 8))
		}
		if done == 0 && h.err == nil {
			return fmt.Errorf("the unit's registers refuse the invalidation %#x", d)
		}
	}
	return h.err
}

// queue is the driver's side of the invalidation queue.
type queue struct {
	base, status uint64
	slots, tail  uint64
	waits        uint32 // wait descriptors that Invalidate has queued
}

// EnableQueue gives the unit an empty invalidation queue of 256 << sizeCode slots.
func (h *Host) EnableQueue(sizeCode int) error {
	if uint(sizeCode)>>spec.IqaQS.Width() != 0 {
		return fmt.Errorf("queue size code %d does not fit in IQA.QS", sizeCode)
	}
	if spec.GcmdQIE.IsSet(h.levels) {
		return errors.New("the invalidation queue is already on")
	}
	slots := uint64(spec.QueueMinSlots) << sizeCode
	base, err := h.Pool.Alloc(slots*spec.DescriptorBytes + Page4K)
	if err != nil {
		return err
	}
	h.queue = queue{base: base, status: base + slots*spec.DescriptorBytes, slots: slots}
	h.writeReg(spec.RegIQT, 4, 0)
	h.writeReg(spec.RegIQA, 8, base|spec.IqaQS.Put(uint64(sizeCode)))
	h.levels |= spec.GcmdQIE.Mask()
	h.command(0)
	return h.err
}

// DisableQueue goes back to invalidating through registers.
func (h *Host) DisableQueue() error {
	h.levels &^= spec.GcmdQIE.Mask()
	h.command(0)
	return h.err
}

// Submit queues descriptors as they are, valid or not, and does not check that they ran.
func (h *Host) Submit(descriptors ...Descriptor) error {
	q := &h.queue
	if !spec.GcmdQIE.IsSet(h.levels) {
		return errors.New("the invalidation queue is off")
	}
	if uint64(len(descriptors)) >= q.slots {
		return fmt.Errorf("%d descriptors do not fit in a queue of %d slots", len(descriptors), q.slots)
	}
	for _, d := range descriptors {
		if err := h.WriteWords(h.NextSlotAddr(), d[:]...); err != nil {
			return err
		}
		q.tail = (q.tail + 1) % q.slots
	}
	h.writeReg(spec.RegIQT, 4, spec.QueueSlot.Put(q.tail))
	return h.err
}

// NextSlotAddr returns where Submit will put its next descriptor.
func (h *Host) NextSlotAddr() uint64 { return h.queue.base + spec.DescriptorBytes*h.queue.tail }
