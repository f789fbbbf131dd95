package verif

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"iter"
	"path/filepath"
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/internal/parallel"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif/internal/probe"
	"github.com/aakit/aakit/verif/internal/safety"
)

// Timing is how the test bench treats the RTL.
type Timing string

// The timings.
const (
	Steady  Timing = "steady"  // no channel pauses, and memory's latency is fixed
	Stalled Timing = "stalled" // every channel pauses at random, and so does memory
)

// Options returns the bench's options for a case. They depend on the seed and
// on the last part of the case's name, and not on what else is run.
// A case with a timing of its own gets that instead.
func (t Timing) Options(seed uint64, c *vectors.Case) sim_wrap.Options {
	if own := c.Timing; own != nil {
		return sim_wrap.Options{Seed: own.Seed, Stalls: own.Stalled, RandomLatency: own.Stalled}
	}
	name := fnv.New64a()
	name.Write([]byte(filepath.Base(c.Name)))
	return sim_wrap.Options{Seed: seed ^ name.Sum64(), Stalls: t == Stalled, RandomLatency: t == Stalled}
}

// Status is how a case ended.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip" // the case needs other parameters than it can have
)

// Result is the outcome of one job.
type Result struct {
	Job    Job    `json:"-"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	Params string `json:"params"`
	// Stats counts the case's steps once, and the cycles of every timing.
	Stats
	Reason string `json:"reason,omitempty"` // why it was skipped
	// Outcomes counts what became of a random case's requests.
	Outcomes *random.Tally `json:"-"`

	Failure *Failure `json:"failure,omitempty"`
	Timing  Timing   `json:"timing,omitempty"` // in which it failed
	Waves   string   `json:"waves,omitempty"`  // the file that shows the failure
	Shrunk  *Shrunk  `json:"shrunk,omitempty"`
}

// Runner cross-checks many cases.
type Runner struct {
	RTL     *RTL
	Timings []Timing // each case runs in each; nil means Steady and Stalled
	Seed    uint64   // for the stalls
	Workers int      // 0 means one for each core

	// WavesDir, if set, gets a waveform of the WavesCycles before each failure.
	WavesDir    string
	WavesCycles uint64
	// ShrinkDir, if set, gets a folder for each failure, with the least vector that
	// fails alike. That has a waveform of its whole run unless WavesCycles is 0.
	ShrinkDir string
}

// Run yields each job's result, in the jobs' order and the same for any number
// of workers. An error is bad input or a missing tool, never a failed check.
func (r *Runner) Run(ctx context.Context, jobs iter.Seq[Job]) iter.Seq2[Result, error] {
	return parallel.Map(ctx, r.Workers, jobs, r.run)
}

func (r *Runner) run(ctx context.Context, job Job) (Result, error) {
	timings := r.timings(job)
	if reason := r.whyNot(job, timings); reason != "" {
		return Result{Job: job, Name: job.Name, Status: Skip, Params: r.RTL.params.String(), Reason: reason}, nil
	}
	p, err := r.RTL.ParamsFor(job.Case)
	result := Result{Job: job, Name: job.Name, Status: Pass, Params: p.String()}
	if errors.Is(err, ErrUnfit) {
		result.Status, result.Reason = Skip, err.Error()
		return result, nil
	}
	if err == nil && !job.IsProbe() {
		err = CheckLimits(ctx, job.Case, p, true)
	}
	if err != nil {
		return result, err
	}
	t := trial{rtl: r.RTL, c: job.Case, probe: job.probe, params: p, safety: job.Random, everyLog: !job.brief}
	if job.Random {
		result.Outcomes = new(random.Tally)
		t.trace = result.Outcomes.Trace()
	}
	for _, timing := range timings {
		t.options = timing.Options(r.Seed, job.Case)
		stats, failure, err := t.run(ctx)
		stats.Cycles += result.Cycles
		result.Stats, t.trace = stats, model.Trace{} // the model does the same in every timing
		if err != nil {
			return result, err
		} else if failure != nil {
			result.Status, result.Timing = Fail, timing
			return result, r.investigate(ctx, t, failure, &result)
		}
	}
	return result, nil
}

// timings returns those that a job runs in.
func (r *Runner) timings(job Job) []Timing {
	timings := r.Timings
	switch own := job.Timing; {
	case own != nil && own.Stalled:
		return []Timing{Stalled}
	case own != nil:
		return []Timing{Steady}
	case timings == nil:
		timings = []Timing{Steady, Stalled}
	}
	return slices.DeleteFunc(slices.Clone(timings), func(t Timing) bool { return t == Stalled && job.IsProbe() && job.probe.Steady })
}

// whyNot gives the reason for skipping a job, if there is one.
func (r *Runner) whyNot(job Job, timings []Timing) string {
	switch {
	case job.unfit != "" || !job.IsProbe():
		return job.unfit
	case job.probe.Stock && !r.RTL.Stock:
		return "applies only to the kit's own RTL, and " + r.RTL.notStock
	case len(timings) == 0:
		return "needs a steady bench"
	}
	return ""
}

// trial is one run of a case. It repeats cycle for cycle.
type trial struct {
	rtl      *RTL
	c        *vectors.Case
	probe    *probe.Probe // if set, c is only a name
	params   spec.Params
	options  sim_wrap.Options
	trace    model.Trace
	safety   bool // also check the RTL without the model
	everyLog bool // end by comparing the registers of unused logs too
}

func (t trial) run(ctx context.Context) (stats Stats, _ *Failure, err error) {
	if t.probe != nil {
		return t.runProbe(ctx)
	}
	unit, err := t.rtl.Start(ctx, t.params, t.options)
	if err == nil {
		watched := unit
		if t.safety {
			watched = safety.Watch(unit)
		}
		stats, err = compareRun(t.c, watched, t.trace, t.everyLog)
		if f, ok := errors.AsType[*Failure](err); ok && f.Cause == Safety {
			if now, err := unit.Settle(); err == nil {
				f.Cycle = now.Cycle
			}
		}
		err = sim_wrap.Finish(unit, err)
	}
	err = (&progress{c: t.c, params: t.params}).blame(err) // of starting or closing
	if f, ok := errors.AsType[*Failure](err); ok {
		return stats, f, nil
	}
	return stats, nil, err
}

// cyclesAfter is how much of what follows a failure a waveform shows.
const cyclesAfter = 100

// investigate completes the result of a failed trial.
func (r *Runner) investigate(ctx context.Context, t trial, failure *Failure, result *Result) error {
	if failure.Cause == Safety { // if the model sees it too, that report names the field
		plain := t
		plain.safety = false
		if _, better, err := plain.run(ctx); err != nil {
			return err
		} else if better != nil {
			t, failure = plain, better
		}
	}
	result.Failure = failure
	if r.ShrinkDir != "" {
		var err error
		if result.Shrunk, err = r.shrink(ctx, t, result); err != nil {
			return err
		}
	}
	if r.WavesDir == "" {
		return nil
	}
	files, err := output.Begin(ctx, r.WavesDir)
	if err != nil {
		return err
	}
	defer files.Discard()
	cycle := cmp.Or(failure.Cycle, failure.quietAt)
	result.Waves = filepath.Join(r.WavesDir, result.Job.wavesName())
	t.options.Waves = sim_wrap.Window{File: files.Path(result.Job.wavesName()), From: cycle - min(cycle, r.WavesCycles), To: cycle + cyclesAfter}
	if failure.Rule == "hang" { // which is found long after it began
		t.options.Waves.From = min(t.options.Waves.From, failure.quietAt)
	}
	if err := t.recordWaves(ctx, failure); err != nil {
		return err
	}
	return files.Commit()
}

func (j Job) wavesName() string { return j.stem + ".vcd" }

// CheckFiles says, before the jobs run, whether the evidence of their failures could be written.
func (r *Runner) CheckFiles(ctx context.Context, jobs []Job) error {
	var waves []string
	for _, job := range jobs {
		waves = append(waves, job.wavesName())
		if err := r.checkShrunk(ctx, job); err != nil {
			return err
		}
	}
	if r.WavesDir == "" {
		return nil
	}
	return output.Check(ctx, r.WavesDir, waves...)
}

// recordWaves runs a failed trial again, with options that ask for a waveform.
func (t trial) recordWaves(ctx context.Context, failure *Failure) error {
	_, again, err := t.run(ctx)
	if err == nil && (again == nil || again.Cycle != failure.Cycle) {
		logrus.Warnf("%s ran differently in the build that records waves: the RTL may depend on its state before reset", t.c.Name)
	}
	return err
}
