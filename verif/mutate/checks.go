package mutate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/measure/bench"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

// A check is one run that may kill a mutant.
type check struct {
	name string
	run  func(context.Context, *verif.RTL) (verdict, error)
}

// verdict is how a check went. An error is never one.
type verdict struct {
	failure             string // empty unless it failed
	skipped, unfinished bool
	cycles              uint64
}

func (v verdict) passed() bool { return v.failure == "" && !v.unfinished }

// checkSeed seeds the stalls, races and random requests. It is not the seed of
// the draw, so a mutant meets the same checks in whichever draw it comes up.
const checkSeed = 1

// checkCases refuses named cases that could not meet the mutants, and tells of built-in ones that will not.
func (c Config) checkCases() error {
	jobs, err := verif.Collect(c.Params, c.Cases, random.Run{})
	if err != nil {
		return err
	}
	if err := verif.CheckSomeFit(jobs); err != nil {
		return fmt.Errorf("nothing would run, as %w", err)
	}
	for _, job := range jobs {
		if job.Unfit != "" {
			logrus.Infof("skip %s %s", job.Name, job.Unfit)
		}
	}
	return verif.FixedChoice("the unit that is mutated", c.Params).Admit(jobs)
}

// checks returns what a mutant has to pass. The short ones come first, as a check
// that kills is run many times.
func (c Config) checks() ([]check, error) {
	cases, err := verif.Collect(c.Params, c.Cases, random.Run{})
	if err != nil {
		return nil, err
	}
	checks := crossChecks(cases, verif.Steady)
	if len(c.Cases) > 0 {
		return append(checks, crossChecks(cases, verif.Stalled)...), nil
	}
	races := verif.Races(checkSeed, c.Races)
	checks = slices.Concat(checks, crossChecks(races, verif.Steady), crossChecks(races, verif.Stalled))
	if isReference(c.Params) {
		for _, figure := range bench.RTLNames(c.Params) {
			checks = append(checks, speedCheck(figure))
		}
	}
	for _, name := range random.ProfilesFor(c.Params) {
		more, err := c.randomChecks(name)
		if err != nil {
			return nil, err
		}
		checks = append(checks, more...)
	}
	return append(checks, crossChecks(cases, verif.Stalled)...), nil
}

// isReference reports whether p is the default unit, perhaps with scalable mode, device TLBs or five-level
// tables. Those must meet the speed targets, and equivalent.toml applies to them.
func isReference(p spec.Params) bool {
	unit := spec.Defaults()
	unit.ATS, unit.IOVABits = p.ATS, max(p.IOVABits, unit.IOVABits)
	if p.Scalable() {
		unit.PASIDBits = spec.MaxPASIDBits
	}
	return p == unit
}

// randomChecks are the cases of a profile, stalled and steady in turn.
func (c Config) randomChecks(name string) (checks []check, err error) {
	profile, err := random.LoadProfile(name)
	if err != nil {
		return nil, err
	}
	for i, job := range verif.RandomJobs(random.Run{Seed: checkSeed, Requests: c.Random, Profile: profile}) {
		timing := []verif.Timing{verif.Stalled, verif.Steady}[i%2]
		checks = append(checks, crossCheck(job, job.Name+" of profile "+name, timing))
	}
	return checks, nil
}

func crossChecks(jobs []verif.Job, timing verif.Timing) (checks []check) {
	for _, job := range jobs {
		checks = append(checks, crossCheck(job, job.Name, timing))
	}
	return checks
}

func crossCheck(job verif.Job, name string, timing verif.Timing) check {
	return check{fmt.Sprintf("%s, %s", name, timing), func(ctx context.Context, rtl *verif.RTL) (verdict, error) {
		result, err := verif.Trial{Job: job, RTL: rtl, Timing: timing, Seed: checkSeed}.Run(ctx)
		v := verdict{skipped: result.Status == verif.Skip, cycles: result.Cycles}
		if result.Failure != nil {
			v.failure = result.Failure.Error()
		}
		return v, err
	}}
}

// speedRequests is enough for the unmutated RTL to meet every target.
const speedRequests = 1000

// speedCheck holds a figure of aakit bench to its target.
func speedCheck(figure string) check {
	return check{"bench " + figure, func(ctx context.Context, rtl *verif.RTL) (verdict, error) {
		figures, err := bench.Run(ctx, bench.Config{
			RTL: rtl, Requests: speedRequests, Latency: bench.TargetLatency, Bursts: bench.TargetBursts, Only: []string{figure},
		})
		if errors.Is(err, bench.ErrWrong) {
			return verdict{failure: err.Error()}, nil
		}
		for _, f := range figures {
			if f.Missed() {
				return verdict{failure: fmt.Sprintf("%s is %.3g; the target is %s %g", f.Name, f.Value, f.Target.Relation, f.Target.Bound)}, nil
			}
		}
		return verdict{}, err
	}}
}
