package safety

import (
	"github.com/aakit/aakit/internal/halves"
	"github.com/aakit/aakit/spec"
)

// queue is where the invalidation queue lies, and how far the unit has run it.
type queue struct {
	on     bool
	iqa    uint64
	head   uint64
	barred bool // by the mode
}

// hostAddr cuts an address as the unit's registers do.
func (w *watcher) hostAddr(addr uint64) uint64 { return addr & (1<<w.params.HAW - 1) }

// follow notes a DW that the host has written to a register. Addresses are taken
// from here and never from the unit, which might be wrong about them.
func (w *watcher) follow(offset uint32, value uint64) error {
	switch offset {
	case spec.RegRTADDR, spec.RegRTADDR + 4:
		w.rtaddr = halves.Set(w.rtaddr, offset, uint32(value))
	case spec.RegIQA, spec.RegIQA + 4:
		w.queue.iqa = halves.Set(w.queue.iqa, offset, uint32(value))
	case spec.RegGCMD:
		w.translating, w.queue.on = spec.GcmdTE.IsSet(value), spec.GcmdQIE.IsSet(value)
		if spec.GcmdSRTP.IsSet(value) {
			w.root, w.legacy = w.hostAddr(w.rtaddr&spec.RtaddrRTA.Mask()), spec.RtaddrTTM.Get(w.rtaddr) == spec.TTMLegacy
			w.queue.barred = !w.legacy
		}
		return w.followQueue()
	case spec.RegIQT, spec.RegFSTS:
		return w.followQueue()
	case spec.RegAACtl:
		w.active = spec.AACtlEN.IsSet(value) && w.params.Logs > 0
	case spec.RegLinkCtl:
		w.mps = min(spec.MinPayload<<spec.LinkCtlMPS.Get(value), w.params.MaxPayload)
	}
	if n := (offset - spec.LogSetupBase) / spec.LogSetupStride; n < uint32(len(w.logs)) {
		return w.followLog(int(n), offset%spec.LogSetupStride, value)
	}
	return nil
}

// followQueue permits the status words of the descriptors that the unit has run.
func (w *watcher) followQueue() error {
	q := &w.queue
	if !q.on {
		q.head = 0
		return nil
	}
	if q.barred || spec.IqaDW.IsSet(q.iqa) { // no descriptor may run
		return nil
	}
	iqh, err := w.Unit.ReadReg(spec.RegIQH, 4)
	base, slots := w.hostAddr(q.iqa&spec.IqaBase.Mask()), uint64(spec.QueueMinSlots)<<spec.IqaQS.Get(q.iqa)
	for ; err == nil && q.head != spec.QueueSlot.Get(iqh)%slots; q.head = (q.head + 1) % slots {
		addr := base + spec.DescriptorBytes*q.head
		if lo := w.word(addr); spec.DescType.Get(lo) == spec.DescIsWait && spec.WaitDescSW.IsSet(lo) {
			w.permits.add(w.hostAddr(w.word(addr+8)&spec.WaitDescAddr.Mask()), dw)
		}
	}
	return err
}

func (w *watcher) followLog(number int, offset uint32, value uint64) error {
	l := &w.logs[number]
	switch {
	case l.enabled:
		l.enabled = offset != spec.LogCtl || spec.LogCtlEN.IsSet(value)
	case offset&^4 == spec.LogBase:
		l.base = halves.Set(l.base, offset, uint32(value))
		l.base = w.hostAddr(l.base & spec.LogBasePage.Mask())
	case offset&^4 == spec.LogNotifyAddr:
		l.notify = halves.Set(l.notify, offset, uint32(value))
		l.notify = w.hostAddr(l.notify & spec.LogNotifyDW.Mask())
	case offset == spec.LogCtl && spec.LogCtlEN.IsSet(value):
		size := spec.LogCtlSize.Get(value)
		if size < spec.MinLogSize || size > spec.MaxLogSize || l.base+1<<size > 1<<w.params.HAW ||
			l.base == 0 || spec.LogCtlNotify.IsSet(value) && l.notify == 0 {
			return nil
		}
		head, err := w.Unit.ReadReg(spec.DoorbellReg(number, spec.DoorbellHead), 4)
		*l = log{number: number, enabled: true, ctl: value, base: l.base, notify: l.notify, size: 1 << size, next: uint32(head)}
		return err
	}
	return nil
}
