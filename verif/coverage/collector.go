package coverage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/parallel"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage/internal/code"
	"github.com/aakit/aakit/verif/coverage/internal/functional"
)

// Collector runs jobs on builds that measure coverage, and merges what they
// cover. The result is the same for any number of workers.
type Collector struct {
	Workers int // 0 means one for each core
	// Progress, if set, is called after each trial, with the number of them in all.
	Progress func(total int)

	report  Totals
	units   []spec.Params
	hits    functional.Hits
	code    code.Coverage
	sources map[string][]byte
}

// Run runs the stimulus on each design, and closes it. It logs the jobs that ran on none.
// An error is bad input or a missing tool; a failed check goes in the report.
func (c *Collector) Run(ctx context.Context, designs []*verif.RTL, s Stimulus) error {
	trials, err := s.trials(designs)
	if err != nil {
		return err
	}
	var skipped []verif.Result
	told, total := map[string]bool{}, len(slices.Concat(trials...))
	for i, rtl := range designs {
		err := c.runDesign(ctx, rtl, trials[i], func(r verif.Result) {
			if r.Status == verif.Skip {
				skipped = append(skipped, r)
			} else {
				told[r.Name] = true
			}
			if c.Progress != nil {
				c.Progress(total)
			}
		})
		if err := errors.Join(err, rtl.Close()); err != nil {
			return err
		}
	}
	for _, r := range skipped {
		if !told[r.Name] {
			told[r.Name] = true
			logrus.Infof("skip %s %s", r.Name, r.Reason)
		}
	}
	if c.report.Runs == 0 {
		return errors.New("nothing ran, as every case needs other parameters")
	}
	return nil
}

func (c *Collector) runDesign(ctx context.Context, rtl *verif.RTL, trials []verif.Trial, done func(verif.Result)) error {
	rtl.Variant, rtl.Fixed = sim_wrap.Coverage, true
	design, sources, err1 := rtl.Sources()
	from, err2 := rtl.Origin()
	if err := cmp.Or(err1, err2); err != nil {
		return err
	} else if c.report.Origin = cmp.Or(c.report.Origin, from); c.report.Origin != from {
		return errors.New("coverage can be merged only over designs that differ in nothing but their parameters")
	}
	if c.sources == nil {
		c.sources = map[string][]byte{}
	}
	maps.Copy(c.sources, sources)
	c.units, c.report.Params = append(c.units, rtl.Params()), append(c.report.Params, rtl.Params().String())
	modules := code.NewDesign(design.Top, sources)
	for o, err := range parallel.Map(ctx, c.Workers, slices.Values(trials), func(ctx context.Context, t verif.Trial) (*outcome, error) {
		return observe(ctx, t, modules)
	}) {
		if err != nil {
			return err
		}
		logrus.Debugf("%s: %s in %d cycles", o.Name, o.Status, o.Cycles)
		c.add(o)
		done(o.Result)
	}
	return nil
}

func (c *Collector) add(o *outcome) {
	switch r := &c.report; o.Status {
	case verif.Fail:
		r.Runs, r.Failures = r.Runs+1, append(r.Failures, fmt.Sprintf("%s (%s), %s: %v", o.Name, o.Params, o.Timing, o.Failure))
	case verif.Pass:
		r.Runs, r.Requests, r.Cycles = r.Runs+1, r.Requests+o.Requests, r.Cycles+o.Cycles
		c.hits.Add(&o.hits)
		c.code.Add(&o.code)
	}
}

// Totals judges all that has run.
func (c *Collector) Totals(w Waivers) *Totals {
	r := c.report
	bins, lines, toggles := newTally(functionalName, functionalGoal, w), newTally(lineName, lineGoal, w), newTally(toggleName, toggleGoal, w)
	bins.addBins(&c.hits, c.units)
	lines.addLines(&c.code, c.sources)
	toggles.addToggles(&c.code)
	r.Functional = bins.finish(&r)
	r.Line = lines.finish(&r)
	r.Toggle = toggles.finish(&r)
	r.Impossible = c.hits.Impossible()
	r.OK = r.Functional.Met && r.Line.Met && r.Toggle.Met && len(r.Failures)+len(r.Impossible) == 0
	return &r
}

// outcome is how a trial ended, and what it covered if it passed.
type outcome struct {
	verif.Result
	hits functional.Hits
	code code.Coverage
}

// observe runs a trial. Of a race or a probe the sampler sees only the transfers at the ports.
func observe(ctx context.Context, t verif.Trial, modules *code.Design) (*outcome, error) {
	dir, err := os.MkdirTemp("", "aakit-coverage-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	o, sampler := &outcome{}, new(functional.Sampler)
	afresh := func() { // as what was in flight is lost in a reset
		o.hits.Add(&sampler.Hits)
		sampler = functional.NewSampler(t.RTL.Params())
	}
	var files []string // one for each unit
	t.Observers = []verif.Observer{{
		Start: func(options *sim_wrap.Options) {
			options.CoverageFile, options.OnReset = filepath.Join(dir, strconv.Itoa(len(files))), afresh
			files = append(files, options.CoverageFile)
			afresh()
		},
		Transfer: func(e sim_wrap.Event) { sampler.Observe(e) },
		Wrap:     func(unit dut.Unit) dut.Unit { return sampler.Watch(unit) },
	}}
	if o.Result, err = t.Run(ctx); err != nil || o.Status != verif.Pass {
		return o, err
	}
	o.hits.Add(&sampler.Hits)
	for _, file := range files {
		var unit code.Coverage
		text, err := os.ReadFile(file)
		if err = cmp.Or(err, unit.Read(modules, string(text))); err != nil {
			return nil, err
		}
		o.code.Add(&unit)
	}
	return o, nil
}
