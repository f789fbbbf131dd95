// Package shrink cuts a failing case down to the steps that its failure needs.
// It makes one attempt at a time, so the result depends on nothing but the case.
package shrink

import (
	"math"
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/vectors"
)

// Candidate is a list of steps, and how the harness is to treat them.
type Candidate struct {
	Steps  []vectors.Step
	Timing vectors.Timing
}

// Verdict is what became of a candidate.
type Verdict int

// The verdicts.
const (
	Unsound Verdict = iota // a right design could fail it, in any timing
	Passes                 // or fails in some other way
	Fails                  // as the original does
)

// Test tries a candidate. If that fails, Test may first have replaced its
// steps by others that do: without those after the failure, for one.
type Test func(*Candidate) (Verdict, error)

// maxAttempts bounds the search, which then returns the best that it has.
const maxAttempts = 20_000

// An effort is how hard one pass over a case tries. Leaving a step out moves
// everything after it in time, and so may hide a failure that does not need that
// step. A case that is sensitive to timing therefore gets other seeds for each cut.
type effort struct {
	pieces int // the most that the case is cut into
	seeds  int
}

// efforts rise in cost. While a case is long, a few seeds on large cuts gain more than small cuts do.
var efforts = [...]effort{{8, 2}, {8, 8}, {32, 2}, {math.MaxInt, 0}, {math.MaxInt, 3}, {math.MaxInt, 16}}

// Minimize returns a candidate from which no step can be taken without losing
// the failure, and how many it tried. The one given must fail.
func Minimize(failing Candidate, race bool, test Test) (best Candidate, attempts int, err error) {
	s := &search{best: failing, race: race, test: test}
	if s.steady(); !race {
		s.keepLatest()
	}
	for level := 0; level < len(efforts); {
		before := len(s.best.Steps)
		s.effort = efforts[level]
		s.cutWhere(isRequest)
		s.cutWhere(func(vectors.Step) bool { return true })
		s.steady()
		switch left := len(s.best.Steps); {
		case left < before/2:
			level = 0
		case left == before && !s.sensitive() && s.pieces == math.MaxInt:
			level = len(efforts)
		case left == before || level < len(efforts)-1:
			level++
		}
	}
	return s.best, s.attempts, s.err
}

type search struct {
	best Candidate
	test Test
	race bool
	effort
	attempts int
	err      error
}

func (s *search) sensitive() bool { return s.race || s.best.Timing.Stalled }

// attempt keeps a candidate if it fails.
func (s *search) attempt(c Candidate) (v Verdict) {
	if s.err != nil || s.attempts == maxAttempts {
		return Unsound
	}
	s.attempts++
	if v, s.err = s.test(&c); v == Fails && s.err == nil {
		s.best = c
		logrus.Debugf("shrinking: attempt %d leaves %d steps, %v", s.attempts, len(c.Steps), c.Timing)
	}
	return v
}

// steady does without random stalls if the failure can.
func (s *search) steady() {
	if t := s.best.Timing; t.Stalled {
		s.attempt(Candidate{s.best.Steps, vectors.Timing{Seed: t.Seed}})
	}
}

// try reports whether the steps fail in some timing.
func (s *search) try(steps []vectors.Step) bool {
	v := s.attempt(Candidate{steps, s.best.Timing})
	for n := 0; v == Passes && s.sensitive() && n < s.seeds; n++ {
		v = s.attempt(Candidate{steps, vectors.Timing{Stalled: true, Seed: uint64(s.attempts)}})
	}
	return v == Fails
}

func isRequest(step vectors.Step) bool { return step.Op == vectors.TLP }

// keepLatest tries the last few requests alone. They are the likeliest culprits,
// and each attempt is short.
func (s *search) keepLatest() {
	places := s.places(isRequest)
	for kept := 1; kept < len(places) && !s.try(without(s.best.Steps, places[:len(places)-kept])); {
		kept *= 4
	}
}

// cutWhere tries to leave out ever shorter runs of the steps that are picked. It
// works from the end, as a step that depends on another comes after it.
func (s *search) cutWhere(pick func(vectors.Step) bool) {
	places := s.places(pick)
	for run := len(places); run > 0 && len(places)/run <= s.pieces; run = min((run+1)/2, run-1) {
		for end := len(places); end > 0; {
			start := max(0, end-run)
			if s.try(without(s.best.Steps, places[start:end])) {
				places = s.places(pick)
			}
			end = min(start, len(places))
		}
	}
}

func (s *search) places(pick func(vectors.Step) bool) (places []int) {
	for i, step := range s.best.Steps {
		if pick(step) {
			places = append(places, i)
		}
	}
	return places
}

// without returns the steps that are not at the places given, which rise.
func without(steps []vectors.Step, places []int) []vectors.Step {
	rest := make([]vectors.Step, 0, len(steps)-len(places))
	for i, step := range steps {
		if _, cut := slices.BinarySearch(places, i); !cut {
			rest = append(rest, step)
		}
	}
	return rest
}
