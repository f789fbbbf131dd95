package monitor

import (
	"slices"

	"github.com/aakit/aakit/internal/halves"
	"github.com/aakit/aakit/spec"
)

// setup is what the host's register accesses reveal of the unit's state.
type setup struct {
	*judge
	order *order

	logs map[int]*accessLog
	live []*accessLog // those enabled or closing

	waitLimit    uint32
	events       []event
	queueSlots   int
	queueOn      bool
	queueRunning bool // descriptors may have run since the last quiet point
	changed      bool // a log or a message has been set up since then

	// blind is set for good when a log is set up while it may still be closing,
	// since there is then no telling where the unit should write.
	blind bool
}

// locate returns the log and register that an offset within a repeated block names.
func (s *setup) locate(offset, base, stride uint32) (*accessLog, uint32) {
	number := int((offset - base) / stride)
	if offset < base || number >= s.params.Logs {
		return nil, 0
	}
	if s.logs[number] == nil {
		s.logs[number] = &accessLog{order: s.order, number: number}
	}
	return s.logs[number], (offset - base) % stride
}

// write is called in every cycle in which a write of 4 bytes may be acting.
func (s *setup) write(offset, value uint32, first, last bool) {
	if l, reg := s.locate(offset, spec.DoorbellBase, spec.DoorbellStride); l != nil && reg == spec.DoorbellHead {
		l.writeHead(value, first, last)
	}
	for i := range s.events {
		s.changed = s.events[i].write(offset, value, s.cycle, last) || s.changed
	}
	if !first {
		return
	}
	if l, reg := s.locate(offset, spec.LogSetupBase, spec.LogSetupStride); l != nil {
		s.writeLog(l, reg, value)
	}
	switch offset {
	case spec.RegWaitLimit:
		s.waitLimit = value
	case spec.RegIQA:
		s.queueSlots = spec.QueueMinSlots << spec.IqaQS.Get(uint64(value))
	case spec.RegGCMD:
		s.queueOn = spec.GcmdQIE.IsSet(uint64(value))
		fallthrough
	case spec.RegIQT, spec.RegFSTS:
		s.queueRunning = s.queueRunning || s.queueOn
	}
}

func (s *setup) writeLog(l *accessLog, reg, value uint32) {
	s.changed = s.changed || reg != spec.LogStatus
	switch {
	case reg == spec.LogIrqData:
		l.irq.Data = value
	case reg&^4 == spec.LogIrqAddr:
		l.irq.Addr = halves.Set(l.irq.Addr, reg, value)
	case reg == spec.LogThreshold:
		l.threshold = value
	case reg == spec.LogStatus || reg > spec.LogThreshold:
	case l.state == closing:
		s.blind = true
	case l.state == enabled:
		if reg == spec.LogCtl && !spec.LogCtlEN.IsSet(uint64(value)) {
			l.state = closing
		}
	case reg == spec.LogCtl:
		s.enable(l, uint64(value))
	case reg&^4 == spec.LogBase:
		l.base = halves.Set(l.base, reg, value)
		l.base &= spec.LogBasePage.Mask() & (1<<s.params.HAW - 1)
	case reg&^4 == spec.LogNotifyAddr:
		l.notifyAddr = halves.Set(l.notifyAddr, reg, value)
		l.notifyAddr &= spec.LogNotifyDW.Mask() & (1<<s.params.HAW - 1)
	}
}

func (s *setup) enable(l *accessLog, ctl uint64) {
	size, notify := spec.LogCtlSize.Get(ctl), spec.LogCtlNotify.IsSet(ctl)
	badRing := size < spec.MinLogSize || size > spec.MaxLogSize || l.base == 0 || l.base+1<<size > 1<<s.params.HAW
	if !spec.LogCtlEN.IsSet(ctl) || badRing || notify && l.notifyAddr == 0 {
		return
	}
	l.start(1<<size, spec.LogCtlDrop.IsSet(ctl), notify)
	s.live = append(s.live, l)
	for _, other := range s.live {
		if l.overlaps(other) || other.overlaps(l) {
			l.obscure, other.obscure = true, true
		}
	}
}

// read takes in the 4 bytes that a register read returned at its offset.
func (s *setup) read(offset, value uint32) {
	if l, reg := s.locate(offset, spec.DoorbellBase, spec.DoorbellStride); l != nil && reg == spec.DoorbellTail && l.judged() {
		l.publish(value, "TAIL reads")
	}
	if l, reg := s.locate(offset, spec.LogSetupBase, spec.LogSetupStride); l != nil && reg == spec.LogCtl &&
		l.state == closing && !spec.LogCtlEN.IsSet(uint64(value)) {
		s.close(l)
	}
}

func (s *setup) close(l *accessLog) {
	l.state = disabled
	s.live = slices.DeleteFunc(s.live, func(other *accessLog) bool { return other == l })
}

// mayWait reports whether a request could be waiting on a full log, given that
// memory has answered every write.
func (s *setup) mayWait() bool {
	return s.blind || slices.ContainsFunc(s.live, (*accessLog).mayBeFull)
}

// runningSlots is the size of the invalidation queue if it may be running, or 0.
func (s *setup) runningSlots() int {
	if !s.queueRunning {
		return 0
	}
	return max(s.queueSlots, spec.QueueMinSlots)
}

func (s *setup) settle() {
	s.changed, s.queueRunning = false, false
	for i := len(s.live) - 1; i >= 0; i-- {
		if l := s.live[i]; l.state == closing {
			s.close(l)
		} else {
			l.settle()
		}
	}
}
