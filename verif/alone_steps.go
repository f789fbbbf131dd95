package verif

import (
	"cmp"
	"errors"

	"github.com/aakit/aakit/internal/regmap"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
)

// listener follows a run on one side.
type listener interface {
	// step is called before a step is taken, with its line.
	step(s vectors.Step, line int) error
	// quiet is given what the unit put out, which lasts until the unit is next called.
	quiet(out *dut.Output) error
}

// oneSide runs a case on one side, and compares with nothing but its expectations.
// Beside the RTL a model runs too, only to say where requests should go.
type oneSide struct {
	progress
	golden *golden
	rtl    dut.Unit // nil to run on the model
	watch  *regmap.Watch

	listener listener
	player   *vectors.Player
	guide    *vectors.Player // of the model beside the RTL
	// notes wait for the next step, so that they come after the quiet point before it.
	notes []vectors.Step
}

func newOneSide(c *vectors.Case, p spec.Params, rtl dut.Unit, trace model.Trace) (*oneSide, error) {
	m, err := newGolden(p, trace)
	return &oneSide{progress: progress{c: c, params: p}, golden: m, rtl: rtl, watch: regmap.NewWatch(p)}, err
}

func (s *oneSide) unit() dut.Unit {
	if s.rtl != nil {
		return s.rtl
	}
	return s.golden
}

func (s *oneSide) run(a listener) error {
	s.listener, s.player, s.guide = a, vectors.NewPlayer(s.unit()), vectors.NewPlayer(s.golden)
	s.player.OnQuiet = func(out *dut.Output) error {
		s.stats.Cycles = out.Cycle
		s.stats.QuietPoints++
		return a.quiet(out)
	}
	err := s.c.Steps(s.params, s.apply)
	if err == nil {
		err = s.settleBefore(vectors.ExpectQuiet)
	}
	if err == nil {
		err = s.flushNotes()
	}
	return s.blame(err)
}

func (s *oneSide) apply(step vectors.Step) error {
	if err := s.settleBefore(step.Op); err != nil {
		return err
	}
	s.advance(step)
	switch step.Op {
	case vectors.Note:
		s.notes = append(s.notes, vectors.Step{Comment: step.Comment, Line: s.line})
		return nil
	case vectors.RegWrite:
		s.watch.Wrote(uint32(step.Addr))
	}
	if err := cmp.Or(s.flushNotes(), s.listener.step(step, s.line)); err != nil {
		return err
	}
	if s.rtl != nil && !step.Op.IsExpectation() {
		if err := s.guide.Apply(step); err != nil {
			return err
		}
	}
	err := s.player.Apply(step)
	if unmet, ok := errors.AsType[*vectors.Unmet](err); ok && s.rtl != nil {
		return s.expectation(nil, unmet)
	}
	return err
}

func (s *oneSide) settleBefore(next vectors.Op) error {
	if !s.player.SettlesBefore(next) {
		return nil
	}
	if err := s.player.Settle(); err != nil || s.golden.stale == nil {
		return err
	}
	return s.staleUse(s.golden.stale)
}

func (s *oneSide) flushNotes() error {
	for _, note := range s.notes {
		if err := s.listener.step(note, note.Line); err != nil {
			return err
		}
	}
	s.notes = s.notes[:0]
	return nil
}
