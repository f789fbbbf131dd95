package vectors

import (
	"slices"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/pcie_tlp"
)

// A vector that claims nothing must not fill memory, so past this much the
// player stops keeping what was sent. Each item also counts its bookkeeping.
const (
	maxUnclaimedBytes = 64 << 20
	itemBytes         = 64
)

// unclaimed holds the completions, messages and interrupts that no step has claimed.
type unclaimed struct {
	completions map[pcie_tlp.Transaction][]dut.Completion // oldest first
	messages    []dut.Completion
	interrupts  []dut.Interrupt
	bytes       int
	overflowed  bool
}

func (u *unclaimed) add(out *dut.Output) {
	if u.overflowed {
		return
	}
	if u.completions == nil {
		u.completions = map[pcie_tlp.Transaction][]dut.Completion{}
	}
	for _, c := range out.Completions {
		key := pcie_tlp.TransactionOf(c.TLP)
		u.completions[key] = append(u.completions[key], dut.Completion{TLP: slices.Clone(c.TLP), Cycle: c.Cycle})
		u.bytes += itemBytes + len(c.TLP)
	}
	for _, m := range out.Messages {
		u.messages = append(u.messages, dut.Completion{TLP: slices.Clone(m.TLP), Cycle: m.Cycle})
		u.bytes += itemBytes + len(m.TLP)
	}
	u.interrupts = append(u.interrupts, out.Interrupts...)
	u.bytes += itemBytes * len(out.Interrupts)
	if u.bytes > maxUnclaimedBytes {
		*u = unclaimed{overflowed: true}
	}
}

func (u *unclaimed) clear() {
	clear(u.completions)
	u.messages, u.interrupts, u.bytes = nil, u.interrupts[:0], 0
}

// takeCompletion claims the oldest completion with the requester and tag of like.
func (u *unclaimed) takeCompletion(like []byte) (dut.Completion, bool) {
	key := pcie_tlp.TransactionOf(like)
	queue := u.completions[key]
	switch len(queue) {
	case 0:
		return dut.Completion{}, false
	case 1:
		delete(u.completions, key)
	default:
		u.completions[key] = queue[1:]
	}
	u.bytes -= itemBytes + len(queue[0].TLP)
	return queue[0], true
}

// takeMessage claims the oldest message with the code and target of like.
func (u *unclaimed) takeMessage(like []byte) (dut.Completion, bool) {
	i := slices.IndexFunc(u.messages, func(m dut.Completion) bool { return pcie_tlp.SubjectOf(m.TLP) == pcie_tlp.SubjectOf(like) })
	if i < 0 {
		return dut.Completion{}, false
	}
	m := u.messages[i]
	u.messages = slices.Delete(u.messages, i, i+1)
	u.bytes -= itemBytes + len(m.TLP)
	return m, true
}

func (u *unclaimed) takeInterrupt(addr uint64, data uint32) bool {
	i := slices.IndexFunc(u.interrupts, func(irq dut.Interrupt) bool { return irq.Addr == addr && irq.Data == data })
	if i < 0 {
		return false
	}
	copy(u.interrupts[1:], u.interrupts[:i]) // costs nothing when claims come in order
	u.interrupts = u.interrupts[1:]
	u.bytes -= itemBytes
	return true
}

// oldest returns a step that would claim something, and when that was sent.
// The step is a Note if nothing is left.
func (u *unclaimed) oldest() (Step, uint64) {
	var first dut.Completion
	for key, queue := range u.completions {
		c := queue[0]
		if first.TLP == nil || c.Cycle < first.Cycle || c.Cycle == first.Cycle && key.Compare(pcie_tlp.TransactionOf(first.TLP)) < 0 {
			first = c
		}
	}
	switch {
	case first.TLP != nil:
		return Step{Op: ExpectCpl, Data: first.TLP}, first.Cycle
	case len(u.messages) > 0:
		return Step{Op: ExpectMsg, Data: u.messages[0].TLP}, u.messages[0].Cycle
	}
	return u.oldestInterrupt()
}

func (u *unclaimed) oldestInterrupt() (Step, uint64) {
	if len(u.interrupts) == 0 {
		return Step{}, 0
	}
	irq := u.interrupts[0]
	return Step{Op: ExpectIRQ, Addr: irq.Addr, Value: uint64(irq.Data)}, irq.Cycle
}
