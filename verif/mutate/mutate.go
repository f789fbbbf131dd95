// Package mutate measures whether the tests would notice a bug: it plants small
// random ones in the RTL, many to a build, and counts those that a check
// catches. docs/guides/sign-off.md gives the method.
package mutate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/internal/flip"
)

// Config says which mutants to make, and what they have to pass.
type Config struct {
	Params spec.Params
	Count  int
	Seed   uint64
	// Only, if not empty, holds the IDs of the mutants to run. They need not be
	// of the draw, but share its builds if they all are.
	Only []string

	// Cases, if not empty, names the files and suites that are the only checks.
	Cases  []string
	Races  int
	Random int // requests of each built-in profile
	// MaxCycles, unless it is 0, leaves out the checks that a mutant would reach only after this many cycles.
	MaxCycles uint64
	// OtherParams has survivors meet the checks again in a narrow unit and in a wide one.
	OtherParams bool

	Workers int // 0 means one for each core
	// OnKill, if set, is called for each mutant that is killed.
	OnKill func()

	flips bool // the RAMs are flip.RAM, and the last checks flip their bits
}

// perBuild bounds the mutants of a build, each of which slows it a little.
const perBuild = 256

// plan is the mutants that go into builds, and which of them to run.
type plan struct {
	*population
	built  []Mutant
	chosen func(Mutant) bool
}

func populationAt(p spec.Params) (*population, error) {
	files, err := rtlgen.Files(p)
	if err != nil {
		return nil, err
	}
	return newPopulation(files, spec.TopModule)
}

func (c Config) plan() (p plan, err error) {
	if p.population, err = populationAt(c.Params); err != nil {
		return p, err
	}
	if c.Count < 1 {
		return p, fmt.Errorf("cannot draw %d mutants: expected at least 1", c.Count)
	}
	if p.built, err = p.draw(c.Seed, c.Count); err != nil {
		return p, err
	}
	p.chosen = func(m Mutant) bool { return len(c.Only) == 0 || slices.Contains(c.Only, m.ID) }
	var named []Mutant
	for _, id := range slices.Compact(slices.Sorted(slices.Values(c.Only))) {
		m, ok := p.find(id)
		if !ok {
			return p, fmt.Errorf("there is no mutant %q at these parameters; an ID lapses when its line is edited", id)
		}
		named = append(named, m)
	}
	if slices.ContainsFunc(named, func(m Mutant) bool { return !slices.Contains(p.built, m) }) {
		p.built = named
	}
	slices.SortFunc(p.built, func(a, b Mutant) int { return a.compare(b.change) })
	return p, nil
}

// List returns the mutants that Run would judge, by file and line. It needs no simulator.
func List(c Config) ([]Mutant, error) {
	p, err := c.plan()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(p.built, func(m Mutant) bool { return !p.chosen(m) }), nil
}

// Run draws mutants and judges them. The report is the same for any number of
// workers. A tool that fails, or RTL that does not compile, is an error and
// never a kill.
func Run(ctx context.Context, c Config) (*Score, error) {
	p, err1 := c.plan()
	reasons, err2 := equivalents(c.Params)
	source, err3 := verif.GeneratedRTL(rtlgen.Options{Params: c.Params}).Origin()
	if err := errors.Join(err1, err2, err3, c.checkCases()); err != nil {
		return nil, err
	}
	results, checks, err := c.judge(ctx, p)
	if err != nil {
		return nil, err
	}
	report := &Score{Seed: c.Seed, Params: c.Params.String(), Origin: source, Sites: len(p.sites), Checks: checks}
	for _, other := range c.otherParams() {
		report.OtherParams = append(report.OtherParams, other.String())
		if err := c.retry(ctx, other, results); err != nil {
			return nil, err
		}
	}
	for _, r := range results {
		if reason := reasons[r.ID]; !r.Killed {
			r.Equivalent = reason
		} else if reason != "" {
			logrus.Warnf("%s is listed as equivalent, but %s kills it", r.ID, r.KilledBy)
		}
		report.add(r)
	}
	return report, nil
}

// judge returns the fate of each chosen mutant of a plan, in its order, and how many checks applied.
func (c Config) judge(ctx context.Context, p plan) (results []Result, applied int, _ error) {
	checks, err := c.checks()
	for batch := range slices.Chunk(p.built, perBuild) {
		if err == nil && slices.ContainsFunc(batch, p.chosen) {
			var n int
			n, err = c.runBuild(ctx, p, batch, checks, func(r Result) { results = append(results, r) })
			applied = max(applied, n)
		}
	}
	return results, applied, err
}

// runBuild judges the chosen mutants of one build, and returns how many checks applied.
func (c Config) runBuild(ctx context.Context, p plan, batch []Mutant, checks []check, tell func(Result)) (int, error) {
	dir, err := os.MkdirTemp("", "aakit-mutants-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	files := rewrite(p.files, batch)
	if c.flips {
		files["aa_ram.v"] = flip.RAM // so that module's own mutants are not in this build
	}
	rtl, memories, err := build(ctx, dir, c.Params, files)
	if err != nil {
		return 0, err
	}
	defer rtl.Close()
	if c.flips {
		more, err := flipChecks(c.Params, memories)
		if err != nil {
			return 0, err
		}
		checks = slices.Concat(checks, more)
	}

	j := judge{
		selected: func(numbers ...int) *verif.RTL { return rtl.WithPlusargs(plusargs(numbers...)...) },
		workers:  c.Workers, patience: minPatience, maxCycles: c.MaxCycles, onKill: c.OnKill,
	}
	var chosen []*planted
	for i, m := range batch {
		if p.chosen(m) {
			chosen = append(chosen, &planted{Result{Mutant: m}, i + 1})
		}
	}
	logrus.Infof("judging %d of a build's %d mutants", len(chosen), len(batch))
	if err := j.run(ctx, chosen, checks); err != nil {
		return 0, err
	}
	for _, m := range chosen {
		tell(m.Result)
	}
	return j.applied, nil
}

// build writes the rewritten files over a generated folder and builds that. As
// a folder it keeps its parameters, so a case that needs others is skipped.
func build(ctx context.Context, dir string, p spec.Params, files map[string][]byte) (*verif.RTL, []rtlgen.Memory, error) {
	written, err := rtlgen.Options{Params: p}.Write(dir, false)
	if err != nil {
		return nil, nil, err
	}
	if err := tool.WriteFiles(dir, files); err != nil {
		return nil, nil, err
	}
	rtl, err := verif.OpenRTL(dir)
	if err != nil {
		return nil, nil, err
	}
	rtl.Stock = true
	unit, err := rtl.Start(ctx, p, sim_wrap.Options{}) // so that no check's time includes the build
	if err == nil {
		err = unit.Close()
	}
	if err != nil {
		return nil, nil, errors.Join(err, rtl.Close())
	}
	return rtl, written.Memories, nil
}
