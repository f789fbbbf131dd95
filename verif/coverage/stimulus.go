package coverage

import (
	"fmt"
	"slices"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage/internal/functional"
)

// ClosureParams returns the parameter sets that coverage of the generated RTL is
// merged over. Between them they build every branch of its generate blocks.
func ClosureParams() []spec.Params {
	wide := spec.Defaults()
	wide.HAW, wide.IOVABits, wide.MaxPayload, wide.DataWidth = 52, 57, 4096, 512

	narrow := spec.Defaults()
	narrow.Logs, narrow.FlushSlots, narrow.FaultRecords, narrow.DataWidth = 3, 1, 1, 64
	narrow.ContextEntries, narrow.IOTLBSets, narrow.IOTLBWays, narrow.LargeEntries = 2, 2, 1, 2
	narrow.WalkEntries, narrow.Walkers, narrow.QueueDepth, narrow.GetDepth = 2, 2, 4, 4
	narrow.WaitLimit = 2000 // short enough for a case to let it run out

	plain := narrow
	plain.HAW, plain.IOVABits, plain.MaxPayload, plain.Logs = 39, 39, 128, 0
	return []spec.Params{wide, narrow, plain}
}

// Trial is a case in one timing.
type Trial struct {
	Case   *vectors.Case
	Timing verif.Timing
}

// Stimulus is what runs on a design.
type Stimulus struct {
	// Targets are files, folders, suites and cases. None means every suite.
	Targets []string
	// Sweep adds the cases that aim at each bin of the cross of accesses.
	Sweep bool

	Seed     uint64
	Requests int // random ones, for each of Profiles
	Profiles []*random.Profile
	Races    int
}

// Check refuses a user's file that fits none of the designs. It returns the
// built-in cases that fit none, each with its reason.
func (s Stimulus) Check(designs []spec.Params) (skipped []string, _ error) {
	fits := map[string]bool{}
	var jobs []verif.Job
	for _, p := range slices.Backward(designs) { // so that the reasons are the first design's
		var err error
		if jobs, err = verif.Collect(p, s.Targets, random.Run{}); err != nil {
			return nil, err
		}
		for _, job := range jobs {
			needs, err := job.Needs(p)
			fits[job.Name] = fits[job.Name] || err == nil && len(needs) == 0 && job.Unfit() == ""
		}
	}
	jobs = slices.DeleteFunc(jobs, func(job verif.Job) bool { return fits[job.Name] })
	for _, job := range jobs {
		skipped = append(skipped, job.Name+" "+job.Unfit())
	}
	return skipped, verif.Built("the unit whose coverage is measured", designs[0]).Admit(jobs)
}

// Trials returns the trials for a design. Directed cases run in both timings,
// and generated ones in each by turns.
func (s Stimulus) Trials(p spec.Params) (trials []Trial, _ error) {
	jobs, err := verif.Collect(p, s.Targets, random.Run{})
	if err != nil {
		return nil, err
	}
	timings := []verif.Timing{verif.Stalled, verif.Steady}
	for _, job := range jobs {
		if job.IsProbe() && len(s.Targets) > 0 {
			return nil, fmt.Errorf("%s is a probe, and probes add no coverage", job.Name)
		}
		for _, timing := range timings {
			if job.Steps != nil { // else it is a probe, or needs other parameters
				trials = append(trials, Trial{job.Case, timing})
			}
		}
	}
	var generated []*vectors.Case
	for i, profile := range s.Profiles {
		run := random.Run{Seed: s.Seed + uint64(i), Requests: s.Requests, Profile: profile}
		for n := range run.Len() {
			generated = append(generated, run.Case(n))
		}
	}
	for _, job := range verif.Races(s.Seed, s.Races) {
		generated = append(generated, job.Case)
	}
	for i, c := range generated {
		trials = append(trials, Trial{c, timings[i%len(timings)]})
	}
	if s.Sweep && p.Logs > 0 {
		for _, c := range functional.Sweep() {
			trials = append(trials, Trial{c, verif.Steady})
		}
	}
	return trials, nil
}
