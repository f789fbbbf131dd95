package coverage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/aakit/aakit/internal/parallel"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage/internal/code"
	"github.com/aakit/aakit/verif/coverage/internal/functional"
	"github.com/aakit/aakit/verif/internal/origin"
)

// Collector cross-checks cases on builds that measure coverage, and merges
// what they cover. The result is the same for any number of workers.
type Collector struct {
	Seed    uint64 // for the stalls
	Workers int    // 0 means one for each core
	// Progress, if set, is called after each trial.
	Progress func()

	report  Report
	hits    functional.Hits
	code    code.Coverage
	sources map[string][]byte
}

// outcome is what one trial covered, or else how it failed.
type outcome struct {
	stats   verif.Stats
	hits    *functional.Hits
	code    code.Coverage
	failure string
}

// Run adds trials of one design, but for those that need other parameters. An
// error is bad input or a missing tool; a failed check goes in the report.
func (c *Collector) Run(ctx context.Context, rtl *verif.RTL, trials []Trial) error {
	rtl.Variant = sim_wrap.Coverage
	design, err := rtl.Design(rtl.Params())
	if err != nil {
		return err
	}
	sources, err := design.Sources()
	if err != nil {
		return err
	}
	from, err := origin.Of(rtl)
	if err != nil {
		return err
	} else if c.report.Origin = cmp.Or(c.report.Origin, from); c.report.Origin != from {
		return errors.New("coverage can be merged only over designs that differ in nothing but their parameters")
	}
	if c.sources == nil {
		c.sources = map[string][]byte{}
	}
	maps.Copy(c.sources, sources)
	c.report.Params = append(c.report.Params, rtl.Params().String())
	b := bench{rtl, code.NewDesign(design.Top, sources), c.Seed}
	for o, err := range parallel.Map(ctx, c.Workers, slices.Values(trials), b.run) {
		if err != nil {
			return err
		}
		if c.add(o); c.Progress != nil {
			c.Progress()
		}
	}
	return nil
}

func (c *Collector) add(o *outcome) {
	switch r := &c.report; {
	case o == nil:
	case o.failure != "":
		r.Runs, r.Failures = r.Runs+1, append(r.Failures, o.failure)
	default:
		r.Runs, r.Requests, r.Cycles = r.Runs+1, r.Requests+o.stats.Requests, r.Cycles+o.stats.Cycles
		c.hits.Add(o.hits)
		c.code.Add(&o.code)
	}
}

// Report judges all that has run.
func (c *Collector) Report(w Waivers) *Report {
	r := c.report
	bins, lines, toggles := newTally(functionalName, functionalGoal, w), newTally(lineName, lineGoal, w), newTally(toggleName, toggleGoal, w)
	bins.addBins(&c.hits)
	lines.addLines(&c.code, c.sources)
	toggles.addToggles(&c.code)
	r.Functional = bins.finish(&r)
	r.Line = lines.finish(&r)
	r.Toggle = toggles.finish(&r)
	r.Impossible = c.hits.Impossible()
	r.OK = r.Functional.Met && r.Line.Met && r.Toggle.Met && len(r.Failures)+len(r.Impossible) == 0
	return &r
}

// bench runs the trials of one design.
type bench struct {
	rtl    *verif.RTL
	design *code.Design
	seed   uint64
}

// run returns no outcome for a case that needs other parameters.
func (b bench) run(ctx context.Context, t Trial) (*outcome, error) {
	p := b.rtl.Params()
	if needs, err := t.Case.Needs(p); err != nil || len(needs) > 0 {
		return nil, err
	}
	if err := verif.CheckLimits(ctx, t.Case, p, true); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "aakit-coverage-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	sampler := functional.NewSampler(p)
	options := t.Timing.Options(b.seed, t.Case)
	options.CoverageFile, options.Trace = file.Name(), sampler.Observe
	unit, err := b.rtl.Start(ctx, p, options)
	if err != nil {
		return nil, err
	}
	if !t.Case.Race { // whose judge needs the unit itself
		unit = sampler.Watch(unit)
	}
	o := &outcome{hits: &sampler.Hits}
	o.stats, err = verif.CrossCheck(t.Case, unit, model.Trace{})
	if err = cmp.Or(err, unit.Close()); isFailure(err) {
		return &outcome{failure: fmt.Sprintf("%s (%v), %s: %v", t.Case.Name, p, t.Timing, err)}, nil
	} else if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(file.Name())
	return o, cmp.Or(err, o.code.Read(b.design, string(text)))
}

func isFailure(err error) bool {
	return errors.As(err, new(*verif.Failure)) || errors.As(err, new(*sim_wrap.Failure))
}
