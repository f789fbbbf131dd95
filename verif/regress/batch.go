package regress

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/parallel"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/verif"
)

// Selection narrows a regression. Its zero value is every case.
type Selection struct {
	// Shard, from 1 to Shards, takes every Shards-th case.
	Shard, Shards int
	// Failed takes the cases whose last result was a failure, be it on earlier
	// RTL, and runs them again.
	Failed bool
	// Signatures is Failed for the groups with these IDs only.
	Signatures []string
}

func (s Selection) again() bool { return s.Failed || len(s.Signatures) > 0 }

func (s Selection) takes(number int, last record) bool {
	if s.Shards > 0 && number%s.Shards != s.Shard-1 {
		return false
	}
	failure := last.Result.Failure
	if len(s.Signatures) > 0 {
		return failure != nil && slices.Contains(s.Signatures, groupID(failure))
	}
	return !s.Failed || failure != nil
}

// Batch is the selected cases of a regression.
type Batch struct {
	r        *Regression
	selected []entry
	pending  []entry       // those that are to be run
	before   map[ID]record // the results when it was selected
}

// Select finds the cases that are left to run.
func (r *Regression) Select(s Selection) (*Batch, error) {
	h, err := r.store.read()
	if err != nil {
		return nil, err
	}
	b := &Batch{r: r, before: h.current}
	for i, e := range r.entries {
		if !s.takes(i, h.last(e.ID)) {
			continue
		}
		b.selected = append(b.selected, e)
		if _, done := h.current[e.ID]; !done || s.again() {
			b.pending = append(b.pending, e)
		}
	}
	if len(h.other) > 0 && len(h.current) == 0 && !s.again() {
		logrus.Warnf("the results in %s are of %s, and do not count", r.store.dir, otherRun)
	}
	if s.Shards > 0 { // which may well have none of the failures
		return b, nil
	}
	if s.Failed && len(h.current)+len(h.other) == 0 {
		return nil, fmt.Errorf("%s holds no results, so there are no failures to run again", r.store.dir)
	}
	for _, id := range s.Signatures {
		if !slices.ContainsFunc(b.selected, func(e entry) bool { return groupID(h.last(e.ID).Result.Failure) == id }) {
			return nil, fmt.Errorf("no failure in %s has the signature %q", r.store.dir, id)
		}
	}
	return b, nil
}

// Pending is the number of cases to run.
func (b *Batch) Pending() int { return len(b.pending) }

// Passed reports whether every selected case has a result, none is a failure, and
// something ran on every parameter set.
func (b *Batch) Passed(s *Summary) bool {
	status := map[ID]verif.Status{}
	for _, c := range s.Cases {
		status[c.ID] = c.Status
	}
	return s.Untested() == nil && !slices.ContainsFunc(b.selected, func(e entry) bool { return status[e.ID] == verif.Fail || status[e.ID] == NotRun })
}

// Local says how to run on this machine.
type Local struct {
	Workers  int // 0 means one for each core
	Variant  sim_wrap.Variant
	Progress func() // is called after each case, if set
}

// Run runs the pending cases here. A design that cannot be built does not keep
// the others from running. An error is never a failed check.
func (b *Batch) Run(ctx context.Context, l Local) error {
	if len(b.pending) == 0 {
		return nil
	}
	j, err := b.r.store.newJournal()
	if err != nil {
		return err
	}
	var errs []error
	for _, s := range b.r.matrix.Sets {
		entries := slices.DeleteFunc(slices.Clone(b.pending), func(e entry) bool { return e.set != s })
		if len(entries) == 0 || ctx.Err() != nil {
			continue
		}
		logrus.WithFields(logrus.Fields{"set": s.Name, "cases": len(entries)}).Info("running")
		if err := b.r.runSet(ctx, l, j, entries); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", s.Name, err))
		}
	}
	if ctx.Err() != nil {
		errs = []error{errStopped}
	}
	return errors.Join(append(errs, j.close())...)
}

var errStopped = errors.New("stopped; the finished results are kept, and the same command resumes")

// runSet runs cases of one design. Each worker writes its own result, so that
// none waits in memory behind a slower case.
func (r *Regression) runSet(ctx context.Context, l Local, j *journal, entries []entry) error {
	rtl := entries[0].set.rtl
	rtl.Variant = l.Variant
	defer rtl.Close()
	work := func(ctx context.Context, e entry) (struct{}, error) {
		return struct{}{}, r.runEntry(ctx, j, e, verif.Runner{})
	}
	for _, err := range parallel.Map(ctx, l.Workers, slices.Values(entries), work) {
		if err != nil {
			return err
		} else if l.Progress != nil {
			l.Progress()
		}
	}
	return nil
}

func (r *Regression) runEntry(ctx context.Context, j *journal, e entry, runner verif.Runner) error {
	runner.RTL, runner.Seed = e.set.rtl, e.Seed
	start := time.Now()
	result, err := runner.RunOne(ctx, e.job)
	if err != nil {
		return err
	}
	if err := e.set.checkUnchanged(); err != nil {
		return err
	}
	if result.Failure != nil {
		logrus.WithField("case", e.ID).Warn(result.Failure.Signature())
	}
	seconds := time.Since(start).Round(time.Millisecond).Seconds()
	return j.add(record{r.store.run, e.ID, time.Now().UTC(), seconds, result})
}

// checkUnchanged keeps the results of a folder that was edited after the
// regression began from being filed under the old sources.
func (s *paramSet) checkUnchanged() error {
	if s.RTL == "" {
		return nil
	}
	now, err := s.rtl.Digest(s.rtl.Params())
	if err == nil && now != s.digest {
		err = fmt.Errorf("the RTL in %s changed during the run", s.RTL)
	}
	return err
}

// Shrink cuts one case of each group of failures down, unless that was done before.
func (r *Regression) Shrink(ctx context.Context, variant sim_wrap.Variant) error {
	summary, err := r.Summarize(false)
	if err != nil || len(summary.Groups) == 0 {
		return err
	}
	j, err := r.store.newJournal()
	if err != nil {
		return err
	}
	var errs []error
	for _, g := range summary.Groups {
		if g.Example.Shrunk != nil {
			continue
		}
		e := r.entries[slices.IndexFunc(r.entries, func(e entry) bool { return e.ID == g.Example.ID })]
		e.set.rtl.Variant = variant
		runner := verif.Runner{ShrinkDir: filepath.Join(r.store.dir, "shrunk", g.ID), WavesCycles: math.MaxUint64}
		errs = append(errs, r.runEntry(ctx, j, e, runner), e.set.rtl.Close())
	}
	return errors.Join(append(errs, j.close())...)
}
