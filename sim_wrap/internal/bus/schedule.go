package bus

import "github.com/aakit/aakit/sim_wrap/internal/fifo"

// A schedule holds the bursts that memory has yet to answer in one direction.
// Those in one lane are answered in order. With a fixed latency all share a
// lane; otherwise each ID has its own.
type schedule[T any] struct {
	dice    *Dice
	latency int
	random  bool
	slowID  uint16 // falls behind the others

	lanes []*lane[T]
}

type lane[T any] struct {
	id uint16
	fifo.Queue[scheduled[T]]
}

type scheduled[T any] struct {
	due   uint64
	burst T
}

// add makes room for a burst that came in this cycle, and returns its lane.
func (s *schedule[T]) add(cycle uint64, id uint16) *lane[T] {
	l := s.lane(id)
	l.Add().due = cycle + uint64(s.delay(id))
	return l
}

func (s *schedule[T]) lane(id uint16) *lane[T] {
	if !s.random {
		id = 0
	}
	var free *lane[T]
	for _, l := range s.lanes {
		if l.id == id {
			return l
		} else if l.Len() == 0 {
			free = l
		}
	}
	if free == nil {
		free = new(lane[T])
		s.lanes = append(s.lanes, free)
	}
	free.id = id
	return free
}

// delay is mostly near the latency. Now and then one burst takes far longer,
// and for a while so do all those of one ID.
func (s *schedule[T]) delay(id uint16) int {
	if !s.random {
		return s.latency
	}
	if s.dice.Below(24) == 0 {
		s.slowID = id + uint16(s.dice.Below(2))<<15 // half the time, an ID that is not in use
	}
	switch {
	case s.dice.Below(64) == 0:
		return 1 + s.dice.Below(2*s.latency+longestStall)
	case id == s.slowID:
		return 1 + s.dice.Below(2*s.latency+longestStall/5)
	default:
		return 1 + s.dice.Below(2*s.latency)
	}
}

// next picks a lane whose oldest burst is due, or returns nil.
func (s *schedule[T]) next(cycle uint64) *lane[T] {
	var choice *lane[T]
	due := 0
	for _, l := range s.lanes {
		if l.Len() > 0 && l.At(0).due <= cycle {
			if due++; due == 1 || s.dice.Below(due) == 0 {
				choice = l
			}
		}
	}
	return choice
}
