// Package des is a deterministic discrete-event engine: a clock, tasks written
// as straight-line code, and the resources that they contend for.
package des

import (
	"context"
	"fmt"
)

// Time is a moment or a duration of simulated time, in picoseconds.
type Time int64

// Nanoseconds returns t in nanoseconds.
func (t Time) Nanoseconds() float64 { return float64(t) / 1e3 }

// Microseconds returns t in microseconds.
func (t Time) Microseconds() float64 { return float64(t) / 1e6 }

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / 1e12 }

func (t Time) String() string { return fmt.Sprintf("%.3f µs", t.Microseconds()) }

// Horizon is the end of simulated time, about 13 days. It leaves room to add
// durations to any earlier moment without overflow.
const Horizon Time = 1 << 60

// Sim is a clock and the events still to come. Its zero value is ready.
type Sim struct {
	now   Time
	later agenda
	// immediate holds the events that were scheduled for the moment it was, from
	// index taken on. They come after the agenda's events of that moment.
	immediate []Event
	taken     int
	idle      []runner
	starting  *Task // the one that a runner is to take up
	running   bool
	err       error
}

// Event is something that happens at a moment.
type Event interface{ Happen() }

type call func()

func (c call) Happen() { c() }

// Now is the time of the event that is running, or of the last one.
func (s *Sim) Now() Time { return s.now }

// At schedules run for a time, or for now if that has passed.
func (s *Sim) At(at Time, run func()) { s.Schedule(at, call(run)) }

// Schedule is At for an event that exists already, and so needs no closure.
func (s *Sim) Schedule(at Time, e Event) {
	if at > Horizon {
		s.Fail(fmt.Errorf("simulated time passes its limit of %.0f s", Horizon.Seconds()))
	}
	if at <= s.now {
		s.immediate = append(s.immediate, e)
	} else {
		s.later.add(at, e)
	}
}

// next removes the event that runs next, and moves the clock to it.
func (s *Sim) next() (e Event) {
	if len(s.immediate) == 0 || len(s.later.batches) > 0 && s.later.batches[0].at == s.now {
		s.now, e = s.later.take()
		return e
	}
	e = s.immediate[s.taken]
	if s.taken++; s.taken == len(s.immediate) {
		s.immediate, s.taken = s.immediate[:0], 0
	}
	return e
}

func (s *Sim) pending() bool { return len(s.later.batches)+len(s.immediate) > 0 }

// Fail ends the simulation if err is not nil. The first error is the one kept.
func (s *Sim) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Quiet reports whether no event is running or still to come.
func (s *Sim) Quiet() bool { return !s.running && !s.pending() }

// Run runs events until none is left, Fail is called or ctx ends.
func (s *Sim) Run(ctx context.Context) error {
	const eventsPerCheck = 1024
	s.running = true
	defer func() { s.running = false }()
	for n := 0; s.err == nil && s.pending(); n++ {
		if n%eventsPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		s.next().Happen()
	}
	return s.err
}
