package race

import (
	"encoding/binary"
	"slices"

	"github.com/aakit/aakit/internal/observer"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// This file counts the messages on irq. When they may leave is the monitors' to judge.

// wakeUps follows one interrupt message, which several logs and devices may share.
type wakeUps struct {
	asked, sent int
	owed        int // of those asked, the ones that devices sent
	last        uint64
}

func (j *Judge) wakeUps(m observer.Message) *wakeUps {
	if j.messages[m] == nil {
		j.messages[m] = &wakeUps{}
	}
	return j.messages[m]
}

// isInterrupt reports whether r is a device's interrupt (§requests).
func (r *request) isInterrupt() bool {
	return r.Type == pcie_tlp.MWr && spec.InInterruptRange(r.Addr) && r.Length == 1 && r.FirstBE == pcie_tlp.AllBytes
}

func (r *request) message() observer.Message {
	return observer.Message{Addr: r.Addr, Data: binary.LittleEndian.Uint32(r.Payload)}
}

// isEvent reports whether m is what the host has given one of the unit's own events.
func (j *Judge) isEvent(m observer.Message) bool {
	return slices.ContainsFunc(observer.Events, func(e observer.Event) bool { return j.setup.Message(e) == m })
}

func (j *Judge) interrupt(irq dut.Interrupt) {
	j.tell("interrupt", irq.Cycle, "to %#x with data %#x", irq.Addr, irq.Data)
	m := observer.Message{Addr: irq.Addr, Data: irq.Data}
	w := j.messages[m]
	switch {
	case j.isEvent(m):
		j.Tally.Events++
	case w != nil && w.owed == 0:
		j.Tally.Interrupts++
	}
	if w == nil {
		return
	}
	if w.sent, w.last = w.sent+1, irq.Cycle; w.sent > w.asked && !j.isEvent(m) {
		j.stop(violation(ruleSpurious, irq.Cycle, "this is interrupt %d with data %#x, but it was asked for %d times", w.sent, irq.Data, w.asked))
	}
}

// judgeInterrupt checks, once the unit is quiet, that a device's interrupt has left.
func (j *Judge) judgeInterrupt(r *request) {
	j.Tally.DeviceInterrupts++
	if w := j.wakeUps(r.message()); w.sent < w.owed {
		j.stop(r.violation(ruleStuck, j.now, "the unit is quiet, and has sent %d of the %d interrupts that devices gave it with this message", w.sent, w.owed))
	}
}
