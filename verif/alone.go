package verif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/vectors"
)

// Alone says how a case runs on one side, where only its own expectations are checked.
type Alone struct {
	OnRTL   bool
	Waves   string // if set, the VCD file that gets the RTL's whole run
	Command Command
	// Hear, if set, is told of each event as it happens, and the report holds none.
	Hear func(Event)
}

// AloneVerdict is the result of aakit run.
type AloneVerdict struct {
	OK     bool   `json:"ok"`
	Name   string `json:"name"`
	On     string `json:"on"` // model or rtl
	Params string `json:"params"`
	Stats
	Events    []Event  `json:"events"`
	Failure   *Failure `json:"failure,omitempty"`
	Reproduce string   `json:"reproduce,omitempty"`
}

// Run runs a trial's job on the one side, and tells what happens. An error is never a failed check.
func (a Alone) Run(ctx context.Context, t Trial) (*AloneVerdict, error) {
	c, err := t.Job.Case()
	if err != nil {
		return nil, err
	}
	if t.params, err = t.RTL.ParamsFor(c); err != nil {
		return nil, fmt.Errorf("%s %w", c.Name, err)
	}
	if err := CheckLimits(ctx, c, t.params, a.OnRTL); err != nil {
		return nil, err
	}
	report := &AloneVerdict{Name: c.Name, On: "model", Params: t.params.String(), Events: []Event{}}
	if a.Hear == nil {
		a.Hear = func(e Event) { report.Events = append(report.Events, e) }
	}
	if a.OnRTL {
		report.On = "rtl"
		report.Stats, err = a.onRTL(ctx, t, c)
	} else {
		report.Stats, err = narrate(ctx, c, t.params, nil, a.Hear)
	}
	if report.OK = err == nil; !errors.As(err, &report.Failure) {
		return report, err
	}
	if a.OnRTL {
		report.Reproduce = a.Command.Reproduce(t.Job, t.Seed, t.Timing)
	}
	return report, nil
}

func (a Alone) onRTL(ctx context.Context, t Trial, c *vectors.Case) (stats Stats, err error) {
	var file *output.File
	options := t.options(c.Timing)
	if a.Waves != "" {
		if file, err = output.BeginFile(ctx, a.Waves); err != nil {
			return stats, err
		}
		defer file.Discard()
		options.Waves = sim_wrap.Window{File: file.Path(), To: math.MaxUint64}
	}
	unit, err := t.start(ctx, options)
	if err != nil {
		return stats, err
	}
	stats, err = narrate(ctx, c, t.params, unit, a.Hear)
	if err = sim_wrap.Finish(unit, err); file != nil && (err == nil || errors.As(err, new(*Failure))) {
		err = cmp.Or(file.Commit(), err)
	}
	return stats, err
}
