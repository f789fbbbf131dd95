package coverage

import (
	"slices"

	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage/internal/functional"
)

// KitDesigns returns the parameter sets that coverage of the generated RTL is
// merged over. Between them they build every branch of its generate blocks, but those
// of parity, the shell, and context and large-page caches of 64 entries. The slowest to simulate comes first.
func KitDesigns() (designs []*verif.RTL) {
	wide := spec.Defaults()
	wide.HAW, wide.IOVABits, wide.MaxPayload, wide.DataWidth, wide.PASIDBits = 52, 57, 4096, 512, spec.MaxPASIDBits
	wide.ATS, wide.AnswerSlots = 1, 5

	narrow := spec.Defaults()
	narrow.Logs, narrow.FlushSlots, narrow.FaultRecords, narrow.DataWidth = 0, 1, 1, 64
	narrow.ContextEntries, narrow.IOTLBSets, narrow.IOTLBWays, narrow.LargeEntries = 2, 2, 1, 2
	narrow.WalkEntries, narrow.Walkers, narrow.QueueDepth, narrow.GetDepth = 2, 2, 4, 4
	narrow.WaitLimit = 2000 // short enough for a case to let it run out

	narrow.PASIDBits = 8 // fewer than the smallest directory has room for
	narrow.AnswerSlots = 0

	plain := narrow
	plain.InterruptRemapping, plain.PASIDBits, plain.ATS = 0, 0, 1
	plain.HAW, plain.IOVABits, plain.MaxPayload, plain.Logs = 39, 39, 128, 1
	for _, p := range []spec.Params{wide, narrow, plain} {
		designs = append(designs, verif.GeneratedRTL(rtlgen.Options{Params: p}))
	}
	return designs
}

// Stimulus is what runs on each design.
type Stimulus struct {
	// Targets are files, folders, suites and cases. None means every suite, and the cases
	// that aim at the bins of the finest crosses; that of accesses on the first design alone.
	Targets []string

	Seed     uint64   // of the random requests, races and stalls
	Requests int      // random ones, for each of Profiles
	Profiles []string // as random.LoadProfile takes them
	Races    int
}

// trials returns those of each design. Directed jobs run in both timings, and generated
// ones in each by turns. Probes are long, and test timing and not widths, so each runs only on
// the last design that it fits. It refuses a user's file that fits none of the designs.
func (s Stimulus) trials(designs []*verif.RTL) ([][]verif.Trial, error) {
	generated, err := s.generated()
	if err != nil {
		return nil, err
	}
	all, timings := make([][]verif.Trial, len(designs)), []verif.Timing{verif.Stalled, verif.Steady}
	probed := map[string]bool{}
	for i, rtl := range slices.Backward(designs) {
		add := func(job verif.Job, timing verif.Timing) {
			all[i] = append(all[i], verif.Trial{Job: job, RTL: rtl, Timing: timing, Seed: s.Seed})
		}
		directed, err := verif.Collect(rtl.Params(), s.Targets, random.Run{})
		if err == nil && i == 0 {
			err = refuseMisfits(directed, designs)
		}
		if err != nil {
			return nil, err
		}
		for _, job := range directed {
			if probed[job.Name] {
				continue
			}
			probed[job.Name] = !job.HasVector() && job.Unfit == ""
			for _, timing := range timings {
				add(job, timing)
			}
		}
		for n, job := range generated {
			add(job, timings[n%len(timings)])
		}
		if len(s.Targets) == 0 {
			for _, c := range functional.AimedCases(rtl.Params(), i == 0) {
				add(verif.CaseJob(c), verif.Steady)
			}
		}
	}
	return all, nil
}

func (s Stimulus) generated() (jobs []verif.Job, _ error) {
	for i, name := range s.Profiles {
		profile, err := random.LoadProfile(name)
		if err != nil {
			return nil, err
		}
		run := random.Run{Seed: s.Seed + uint64(i), Requests: s.Requests, Profile: profile}
		for n := range run.Len() {
			jobs = append(jobs, verif.CaseJob(run.Case(n))) // without the safety check, whose reads are no stimulus
		}
	}
	return append(jobs, verif.Races(s.Seed, s.Races)...), nil
}

func refuseMisfits(jobs []verif.Job, designs []*verif.RTL) error {
	const unit = "the unit whose coverage is measured"
	misfits := slices.Clone(jobs)
	for _, rtl := range designs {
		misfits = slices.DeleteFunc(misfits, func(job verif.Job) bool {
			_, err := verif.FixedChoice(unit, rtl.Params()).AdmitOne(job)
			return err == nil
		})
	}
	return verif.FixedChoice(unit, designs[0].Params()).Admit(misfits)
}
