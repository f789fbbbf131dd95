package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/internal/parallel"
	"github.com/aakit/aakit/internal/tool"
)

// The defaults of Options.
const (
	DefaultTimeout  = 10 * time.Minute
	DefaultTraceDir = "waves"
)

// Options say what to prove. The zero value runs every proof on the default unit.
type Options struct {
	Names    []string      // of proofs; none means all
	Dir      string        // a folder such as aakit gen writes, in place of the default unit
	Jobs     int           // checks at once; 0 means one for each core
	Timeout  time.Duration // for a proof, its covers, or one planted bug
	TraceDir string        // where a counterexample's VCD goes
}

// Run runs proofs, with their covers and planted bugs. A check that fails, times
// out or breaks is in the report. An error means bad options, a missing tool or
// the end of ctx.
func Run(ctx context.Context, o Options) (*Outcome, error) {
	proofs, err := Select(o.Names...)
	if err != nil {
		return nil, err
	}
	return run(ctx, tool.System{}, proofs, o)
}

// Select describes the proofs with these names, or all if there is no name.
func Select(names ...string) ([]Proof, error) {
	proofs := Proofs()
	var known []string
	for _, p := range proofs {
		known = append(known, p.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no proof %q; the proofs are %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(proofs, func(p Proof) bool { return len(names) > 0 && !slices.Contains(names, p.Name) }), nil
}

// prover holds what the checks of one run share.
type prover struct {
	runner   tool.Runner
	design   design
	timeout  time.Duration
	traceDir string
}

// A task is a proof with its covers, or else one of its planted bugs.
type task struct {
	result *Result
	bug    *bug
}

// finished is a task with its results.
type finished struct {
	task
	checks  []Check
	elapsed time.Duration
}

func run(ctx context.Context, runner tool.Runner, proofs []Proof, o Options) (*Outcome, error) {
	d, rtl, err := load(o.Dir)
	if err != nil {
		return nil, err
	}
	if len(o.Names) == 0 {
		proofs = slices.DeleteFunc(proofs, func(p Proof) bool {
			if d.lacksShell(p) {
				logrus.Warnf("%s is left out, as %s lacks that part of the shell", p.Name, o.Dir)
			}
			return d.lacksShell(p)
		})
	}
	traceDir := cmp.Or(o.TraceDir, DefaultTraceDir)
	var traces []string
	for _, p := range proofs {
		traces = append(traces, p.traceName())
	}
	if err := output.Check(ctx, traceDir, traces...); err != nil {
		return nil, err
	}
	report := &Outcome{Passed: true, Params: rtl.Params().String(), Results: make([]Result, len(proofs))}
	if report.Origin, err = rtl.Origin(); err != nil {
		return nil, err
	}
	if report.Tools, err = versions(ctx, runner); err != nil {
		return nil, err
	}
	var tasks []task
	for i, p := range proofs {
		report.Results[i] = Result{Proof: p, Status: Passed}
		tasks = append(tasks, task{result: &report.Results[i]})
		for _, b := range p.bugs {
			tasks = append(tasks, task{&report.Results[i], &b})
		}
	}
	p := prover{runner, d, cmp.Or(o.Timeout, DefaultTimeout), traceDir}
	for done, err := range parallel.Map(ctx, o.Jobs, slices.Values(tasks), p.perform) {
		if err != nil {
			return nil, err
		}
		done.result.Seconds += done.elapsed.Seconds()
		for _, c := range done.checks {
			logrus.Infof("%s: %s %s: %s", done.result.Name, c.Kind, c.Name, c.Status)
			done.result.add(c)
			report.Passed = report.Passed && c.Status == Passed
		}
	}
	return report, nil
}

func versions(ctx context.Context, runner tool.Runner) (found []string, err error) {
	for _, c := range []tool.Command{{Name: "yosys", Args: []string{"-V"}}, {Name: "z3", Args: []string{"--version"}}} {
		out, err := runner.Run(ctx, c)
		if err != nil {
			return nil, err
		}
		found = append(found, strings.TrimSpace(string(out)))
	}
	return found, nil
}

func (p prover) perform(ctx context.Context, t task) (finished, error) {
	dir, err := os.MkdirTemp("", "aakit-prove-")
	if err != nil {
		return finished{}, err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()

	start, s, proof := time.Now(), solver{p.runner, dir}, &t.result.Proof
	var checks []Check
	if t.bug != nil {
		checks = []Check{{Kind: PlantedBug, Name: t.bug.name}}
		err = p.catch(ctx, s, proof, *t.bug, &checks[0])
	} else {
		checks = []Check{{Kind: Induction, Name: proof.Name}}
		for _, label := range labels(proof.Covers) {
			checks = append(checks, Check{Kind: Cover, Name: label})
		}
		if err = p.prove(ctx, s, proof, &checks[0]); err == nil {
			err = reach(ctx, s, proof, checks[1:])
		}
	}
	if errors.As(err, new(*tool.MissingError)) {
		return finished{}, err
	}
	for i := range checks {
		switch c := &checks[i]; {
		case c.Status != "":
		case errors.Is(err, context.DeadlineExceeded):
			c.Status, c.Detail = TimedOut, fmt.Sprintf("no verdict within %v", p.timeout)
		default:
			c.Status, c.Detail = Broken, err.Error()
		}
	}
	return finished{t, checks, time.Since(start)}, nil
}

func labels(statements []Statement) (names []string) {
	for _, s := range statements {
		names = append(names, s.Name)
	}
	return names
}

// prove settles c, unless it returns an error. Where the induction fails, it looks
// for a counterexample from reset, to tell a wrong design from a weak invariant.
func (p prover) prove(ctx context.Context, s solver, proof *Proof, c *Check) error {
	if err := s.elaborate(ctx, p.design, proof.harness()); err != nil {
		return err
	}
	weak, err := s.induce(ctx)
	if err != nil {
		return err
	}
	if weak == "" {
		c.Status, c.Detail = Passed, "base case and induction hold"
		return nil
	}
	properties := labels(proof.Properties)
	cycles, err := s.search(ctx, flatFile, properties, proof.depth)
	if err != nil {
		return err
	}
	broken := slices.DeleteFunc(properties, func(name string) bool { _, found := cycles[name]; return !found })
	if len(broken) == 0 {
		c.Status, c.Property = Unproven, weak
		c.Detail = fmt.Sprintf("the induction fails at %s, but no property does within %d cycles of reset", weak, proof.depth)
		err = s.recordStep(ctx)
	} else {
		c.Status, c.Property = Failed, slices.MinFunc(broken, func(a, b string) int { return cycles[a] - cycles[b] })
		c.Detail = fmt.Sprintf("%s fails in cycle %d from reset", c.Property, cycles[c.Property])
		err = s.record(ctx, c.Property, cycles[c.Property])
	}
	if err == nil {
		c.Trace, err = p.keepTrace(ctx, s, proof.traceName())
	}
	if err != nil {
		c.Detail += fmt.Sprintf("; there is no trace: %v", err)
	}
	return nil
}

func (p Proof) traceName() string { return p.Name + ".vcd" }

func (p prover) keepTrace(ctx context.Context, s solver, name string) (string, error) {
	trace, err := os.ReadFile(filepath.Join(s.dir, traceFile))
	if err == nil {
		err = output.Write(ctx, p.traceDir, map[string][]byte{name: trace})
	}
	if err != nil {
		return "", err
	}
	return filepath.Join(p.traceDir, name), nil
}

// reach settles the checks of a proof's covers, unless it returns an error.
func reach(ctx context.Context, s solver, proof *Proof, checks []Check) error {
	cycles, err := s.search(ctx, hintedFile, labels(proof.Covers), proof.depth)
	if err != nil {
		return err
	}
	for i := range checks {
		c := &checks[i]
		c.Status, c.Detail = Failed, fmt.Sprintf("not reached within %d cycles of reset", proof.depth)
		if cycle, found := cycles[c.Name]; found {
			c.Status, c.Detail = Passed, fmt.Sprintf("reached in cycle %d", cycle)
		}
	}
	return nil
}

// catch settles the check of a planted bug, unless it returns an error. Only a
// trace from reset that breaks the bug's own property counts.
func (p prover) catch(ctx context.Context, s solver, proof *Proof, b bug, c *Check) error {
	planted, err := p.design.plant(b)
	if err == nil {
		err = s.elaborate(ctx, planted, proof.harness())
	}
	if err != nil {
		return err
	}
	cycles, err := s.search(ctx, hintedFile, []string{b.property}, proof.depth)
	if err != nil {
		return err
	}
	c.Status, c.Detail = Failed, fmt.Sprintf("missed: %s holds for %d cycles from reset", b.property, proof.depth)
	if cycle, found := cycles[b.property]; found {
		c.Status, c.Property, c.Detail = Passed, b.property, fmt.Sprintf("caught by %s in cycle %d", b.property, cycle)
	}
	return nil
}
