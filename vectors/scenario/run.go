package scenario

import (
	"fmt"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/device"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
)

// runner is one run of a scenario on the model.
type runner struct {
	unit    *vectors.Recorder
	host    *host.Host
	domains map[*domain]*host.Domain
	logs    map[*log]*host.Log

	emit    vectors.Sink
	emitErr error // is the caller's, and goes back to it as it is
	judge   bool  // false in the trial run that only looks for bad input
	action  action
	noted   bool // the action's comment line is out
	stirred bool // the unit has had input since it was last quiet

	maxPayload int
	tags       device.Device // hands them out, for all requesters in turn
	awaited    device.Outstanding[*answer]
	answers    map[*request][]*answer
	interrupts []host.Message // since they were last checked
}

func (s *scenario) run(p spec.Params, emit vectors.Sink, judge bool) error {
	unit, err := model.New(p)
	if err != nil {
		return &input.Error{File: s.file, Err: err}
	}
	defer unit.Close()
	r := &runner{
		domains: map[*domain]*host.Domain{}, logs: map[*log]*host.Log{},
		emit: emit, judge: judge, maxPayload: p.MaxPayload,
		awaited: device.Outstanding[*answer]{}, answers: map[*request][]*answer{},
	}
	r.unit = vectors.NewRecorder(unit, r.forward)
	r.host = host.New(r.unit)
	r.host.Pool = host.NewAllocator(s.layout.pool, poolBytes)

	for _, a := range s.actions {
		if err = r.do(a); err != nil {
			break
		}
	}
	if err == nil {
		err = r.settle()
	}
	if _, failed := err.(*vectors.Unmet); err == nil || failed || r.emitErr != nil {
		return err
	}
	return input.Errorf(s.file, r.action.line, "%s: %w", r.action.what, err)
}

func (r *runner) do(a action) error {
	if !a.sends {
		if err := r.settle(); err != nil {
			return err
		}
	}
	r.action, r.noted, r.unit.Line = a, false, a.line
	return a.do(r)
}

// settle collects what the unit has put out, if it may have put out anything.
func (r *runner) settle() error {
	if !r.stirred {
		return nil
	}
	r.stirred = false
	_, err := r.unit.Settle()
	return err
}

// forward hands on each step that the recorder makes, with a comment in the
// scenario's terms, and keeps track of completions and interrupts.
func (r *runner) forward(s vectors.Step) error {
	switch s.Op {
	case vectors.TLP:
		r.stirred, r.noted, s.Comment = true, true, r.action.what
	case vectors.RegWrite:
		r.stirred = true
	case vectors.ExpectCpl:
		q, err := r.receive(s.Data)
		if err != nil {
			return err
		}
		s.Comment = fmt.Sprintf("answer to the %s on line %d", q.what, q.line)
	case vectors.ExpectIRQ:
		r.interrupts = append(r.interrupts, host.Message{Addr: s.Addr, Data: uint32(s.Value)})
		s.Comment = "interrupt after: " + r.action.what
	case vectors.ExpectMem, vectors.ExpectReg:
		r.noted, s.Comment = true, r.action.what
	}
	if !r.noted && !s.Op.IsExpectation() {
		r.noted, r.emitErr = true, r.emit(vectors.Step{Line: s.Line, Comment: r.action.what})
	}
	if r.emitErr == nil {
		r.emitErr = r.emit(s)
	}
	return r.emitErr
}

// unmet fails the expectation being checked.
func (r *runner) unmet(format string, args ...any) error {
	if !r.judge {
		return nil
	}
	return &vectors.Unmet{
		Want:   vectors.Step{Line: r.action.line},
		Reason: r.action.what + ": " + fmt.Sprintf(format, args...),
	}
}

// checkHostRange refuses memory that the unit could never reach.
func (r *runner) checkHostRange(at address, size int) error {
	if haw := r.unit.Params().HAW; (at.addr+uint64(max(size, 1)-1))>>haw != 0 {
		return fmt.Errorf("%d bytes at %#x do not fit in haw = %d bits", size, at.addr, haw)
	}
	return nil
}

// verdict fails the expectation being checked if there is a difference to tell.
func (r *runner) verdict(difference string) error {
	if difference == "" {
		return nil
	}
	return r.unmet("%s", difference)
}
