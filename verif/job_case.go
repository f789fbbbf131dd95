package verif

import (
	"context"
	"errors"
	"strconv"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif/internal/safety"
)

// caseTest is a list of steps. It is compared with the model or, if it is a race, judged at the ports.
type caseTest struct {
	*vectors.Case
	// random marks a case of the random generator. Its outcomes are counted, and
	// what the RTL does in it is also checked without the model.
	random bool
	// brief leaves the registers of unused logs out of the last comparison.
	brief bool
}

// CaseJob returns the job that cross-checks a case.
func CaseJob(c *vectors.Case) Job { return caseTest{Case: c}.job(AsArgument(c.Name)) }

func (c caseTest) job(args ...string) Job {
	return Job{Name: c.Name, Args: args, test: c, stem: c.Name}
}

// RandomJobs returns the cases of a random run.
func RandomJobs(run random.Run) (jobs []Job) {
	choose := []string{"--random", strconv.Itoa(run.Requests)}
	if profile := run.Profile.Name(); profile != "" {
		choose = append(choose, "--profile", profile)
	}
	for i := range run.Len() {
		c := caseTest{Case: run.Case(i), random: true}
		jobs = append(jobs, c.job(append([]string{"--only", c.Name}, choose...)...))
	}
	return jobs
}

func (c caseTest) plan(ctx context.Context, rtl *RTL, asked []Timing) (plan, error) {
	p, err := rtl.ParamsFor(c.Case)
	if errors.Is(err, errUnfit) {
		return plan{params: p, skip: err.Error()}, nil
	} else if err != nil {
		return plan{}, err
	}
	if own := c.Timing; own != nil && own.Stalled {
		asked = []Timing{Stalled}
	} else if own != nil {
		asked = []Timing{Steady}
	}
	return plan{params: p, timings: asked}, CheckLimits(ctx, c.Case, p, true)
}

func (c caseTest) run(ctx context.Context, t Trial) (stats Stats, err error) {
	unit, err := t.start(ctx, t.options(c.Timing))
	if err == nil {
		stats, err = c.check(t, unit)
		err = sim_wrap.Finish(unit, err)
	}
	return stats, (&progress{c: c.Case, params: t.params}).blame(err) // of starting or closing
}

func (c caseTest) check(t Trial, unit *sim_wrap.Unit) (Stats, error) {
	if c.Race {
		return playRace(c.Case, t.params, unit, nil)
	} else if !c.random {
		return compareRun(c.Case, t.wrap(unit), model.Trace{}, !c.brief)
	}
	outcomes := new(random.Tally)
	stats, err := compareRun(c.Case, t.wrap(safety.Watch(unit)), outcomes.Trace(), true)
	if f, ok := errors.AsType[*Failure](err); ok && f.Cause == causeSafety {
		if now, err := unit.Settle(); err == nil {
			f.Cycle = now.Cycle
		}
	}
	stats.Outcomes = outcomes
	return stats, err
}
