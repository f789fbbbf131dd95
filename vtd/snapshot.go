package vtd

import (
	"cmp"
	"errors"

	"github.com/aakit/aakit/internal/snapshot"
	"github.com/aakit/aakit/vtd/tables"
)

// Save returns the registers, the caches and what the stale-entry check knows.
// The result is valid until the unit next changes.
func (u *Unit) Save() snapshot.Remap {
	f, q := &u.faults, &u.queue
	s := snapshot.Remap{
		Registers: snapshot.VTdRegisters(u.regs), Root: snapshot.Root(u.root), Counters: snapshot.Counters(u.counts),
		Faults: snapshot.Faults{
			Records: f.Records, Pending: f.Pending, Next: f.Next, First: f.First,
			Overflow: f.Overflow, QueueError: f.QueueError, Event: snapshot.Event(f.Event),
		},
		Queue:    snapshot.Queue{Head: q.Head, Tail: q.Tail, Place: q.IQA, WaitDone: q.WaitDone, Event: snapshot.Event(q.Event)},
		Contexts: u.contexts.Save(), Small: u.small.Save(), Large: u.large.Save(), Upper: u.walkCache.Save(),
	}
	if u.shadow != nil {
		s.Shadow = u.shadow.Save()
	}
	return s
}

// Restore takes what a unit with the same parameters and Policy saved. After an
// error the unit is as it was.
func (u *Unit) Restore(s snapshot.Remap) error {
	f, q := s.Faults, s.Queue
	if len(f.Records) != u.params.FaultRecords || int(f.Next) >= len(f.Records) {
		return errors.New("the state is of a unit with other fault records")
	}
	restored := New(u.params, u.bus, u.options)
	restored.regs, restored.root, restored.counts = registers(s.Registers), tables.Root(s.Root), Counters(s.Counters)
	restored.faults = faultState{f.Records, f.Pending, f.Next, f.First, f.Overflow, f.QueueError, event(f.Event)}
	restored.queue = queue{q.Head, q.Tail, q.Place, q.WaitDone, event(q.Event)}
	err := cmp.Or(restored.contexts.Restore(s.Contexts), restored.small.Restore(s.Small), restored.large.Restore(s.Large), restored.walkCache.Restore(s.Upper))
	if err == nil && restored.shadow != nil {
		err = restored.shadow.Restore(s.Shadow)
	}
	if err == nil {
		*u = *restored
	}
	return err
}
