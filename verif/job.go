package verif

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
)

// Job is something to run on RTL: a case, a race or a probe.
type Job struct {
	Name string
	// Args are the arguments with which aakit verify chooses the job again, given the same seed.
	Args []string
	// Unfit says why a built-in job cannot run with the parameters that it was collected for. It is empty if it can.
	Unfit string

	test  test
	named bool   // it was asked for by its own name, and not as part of a suite
	stem  string // for files written about it; unique among the jobs collected with it
}

// test is what each kind of job does in its own way.
type test interface {
	// plan says how the test runs on rtl when these timings are asked for.
	plan(ctx context.Context, rtl *RTL, asked []Timing) (plan, error)
	// run gets each unit that it needs from t.start. It returns a failed check as a *Failure.
	run(ctx context.Context, t Trial) (Stats, error)
}

type plan struct {
	params  spec.Params
	timings []Timing
	skip    string // why the test does not run at all
}

// HasVector reports whether the job is a list of steps. Only such a job can be
// written as a vector, shrunk, or run on one side alone.
func (j Job) HasVector() bool {
	_, is := j.test.(caseTest)
	return is
}

// Case returns the job's steps, or says why it has none.
func (j Job) Case() (*vectors.Case, error) {
	switch {
	case !j.HasVector():
		return nil, fmt.Errorf("%s drives the RTL cycle by cycle and has no vector, so only verify, regress, cover and mutate can run it", j.Name)
	case j.Unfit != "":
		return nil, fmt.Errorf("%s %s", j.Name, j.Unfit)
	}
	return j.test.(caseTest).Case, nil
}

// CheckSomeFit returns an error if there are jobs, and every one is unfit.
func CheckSomeFit(jobs []Job) error {
	if len(jobs) == 0 || slices.ContainsFunc(jobs, func(job Job) bool { return job.Unfit == "" }) {
		return nil
	}
	return fmt.Errorf("every case is skipped: %s %s", jobs[0].Name, jobs[0].Unfit)
}

// Command is how a user starts aakit on some design.
type Command struct {
	Program string
	Design  []string // the flags that choose the RTL and its simulator
}

// Reproduce returns the command line that runs a job alone and records the waves of its failure.
func (c Command) Reproduce(job Job, seed uint64, timing Timing) string {
	return shellescape.QuoteCommand(slices.Concat([]string{c.Program, "verify"}, job.Args,
		[]string{"--seed", strconv.FormatUint(seed, 10)}, c.Design, []string{"--timing", string(timing), "--waves"}))
}

// AsArgument keeps a file's name from being read as a flag.
func AsArgument(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}

// IsRandom reports whether the job is a case of the random generator.
func (j Job) IsRandom() bool {
	c, _ := j.test.(caseTest)
	return c.random
}
