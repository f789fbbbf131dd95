// Package flip damages the RAMs of a unit with parity, and holds what the unit
// then does to §ports' promise. docs/develop/checkers.md gives the method.
package flip

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

// RAM is the aa_ram that a unit needs for this.
//
//go:embed flipping_ram.v
var RAM []byte

// ErrBroken is wrapped by the errors that are the unit's fault.
var ErrBroken = errors.New("the promise of parity is broken")

func broken(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrBroken, cause)
}

var cacheRAMs = regexp.MustCompile(`\.(u_context_cache|u_iotlb|u_cache)\.`)

// caseNames, with random requests, have a use for every RAM.
var caseNames = []string{
	"smoke/active-put", "smoke/fault", "remapping/cached-for-another", "walks/depths-and-page-sizes", "flags/clean-tables",
	"pasid-caches/first-stage-tables",
	"records/atomics", "flush/own-marks", "answers/asked", "logs/notify", "interrupts/separate-logs", "waits/drop", "queue/wait-flags",
}

// Trials returns short ones that between them read every RAM of a unit. They lack only the RTL.
func Trials(p spec.Params, timing verif.Timing, traffic random.Run) (trials []verif.Trial, _ error) {
	jobs, err := verif.Collect(p, caseNames, random.Run{})
	for _, job := range jobs {
		if c, err := job.Case(); err == nil {
			trials = append(trials, verif.Trial{Job: expecting(c), Timing: timing, Seed: traffic.Seed})
		}
	}
	return append(trials, verif.Trial{Job: expecting(traffic.Case(0)), Timing: verif.Stalled, Seed: traffic.Seed}), err
}

// expecting begins a case with an expectation, so that registers are compared only at its end. That is most of a short run.
func expecting(c *vectors.Case) verif.Job {
	changed := *c
	changed.Steps = func(p spec.Params, emit vectors.Sink) error {
		return cmp.Or(emit(vectors.Step{Op: vectors.ExpectQuiet}), c.Steps(p, emit))
	}
	return verif.CaseJob(&changed)
}

// A SoundRun is a trial in which nothing was flipped.
type SoundRun struct {
	verif.Trial
	*conduct
	reads map[string][]Flip // a sample, by RAM
}

// A Flip damages a word as a cycle begins.
type Flip struct {
	ram              string
	cycle, word, bit int
	hidden           bool
}

// Survey runs a trial, which must agree with the model and raise no error, and notes which words of the memories it reads.
func Survey(ctx context.Context, trial verif.Trial, memories []rtlgen.Memory) (SoundRun, error) {
	dir, err := os.MkdirTemp("", "aakit-flips-")
	if err != nil {
		return SoundRun{}, err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "reads")
	c, err := conductOf(ctx, trial, "+survey="+file)
	if err != nil {
		return SoundRun{}, err
	} else if c.stoppedAt != 0 {
		return SoundRun{}, broken(errors.New("a sound unit stops"))
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return SoundRun{}, err
	}
	reads, err := parseReads(string(text), memories)
	return SoundRun{trial, c, reads}, err
}

func parseReads(text string, memories []rtlgen.Memory) (map[string][]Flip, error) {
	reads := map[string][]Flip{}
	for line := range strings.Lines(text) {
		var f Flip
		var top bool
		if _, err := fmt.Sscan(line, &f.ram, &f.cycle, &f.word, &top); err != nil {
			return nil, err
		}
		if strings.Contains(f.ram, ".g_way[") && !top { // an entry of a cache that is not valid
			continue
		}
		i := slices.IndexFunc(memories, func(m rtlgen.Memory) bool { return strings.HasSuffix(f.ram, "."+m.Instance) })
		if i < 0 {
			return nil, fmt.Errorf("%s is not among the memories that are listed", f.ram)
		}
		reads[memories[i].Instance] = append(reads[memories[i].Instance], f)
	}
	return reads, nil
}

// conductOf cross-checks a trial until it ends or the unit stops.
func conductOf(ctx context.Context, trial verif.Trial, plusargs ...string) (*conduct, error) {
	c := &conduct{sent: map[string][]sim_wrap.Event{}}
	trial.Observers = []verif.Observer{{
		Start:    func(o *sim_wrap.Options) { o.MayStop, o.Plusargs = true, plusargs },
		Transfer: c.hear,
		Wrap:     func(u dut.Unit) dut.Unit { return stoppable{u, c} },
	}}
	result, err := trial.Run(ctx)
	if c.cycles = result.Cycles; result.Failure != nil {
		return c, broken(result.Failure)
	} else if errors.Is(err, errStopped) {
		return c, nil
	}
	return c, err
}

// Cycles is how long the run took.
func (r SoundRun) Cycles() uint64 { return r.cycles }

// Reads reports whether the run has a use for a memory.
func (r SoundRun) Reads(m rtlgen.Memory) bool { return r.reads[m.Instance] != nil }

// Draw picks a bit of a word that the run reads. Some words are damaged only while they are being shown.
func (r SoundRun) Draw(dice *rand.Rand, m rtlgen.Memory) Flip {
	f := r.reads[m.Instance][dice.IntN(len(r.reads[m.Instance]))]
	if f.bit = dice.IntN(m.Width); dice.IntN(4) == 0 {
		f.cycle += 1 + dice.IntN(3)
	}
	return f
}

// Try repeats the run with flips, and reports whether the first met a live word.
func (r SoundRun) Try(ctx context.Context, flips ...Flip) (live bool, _ error) {
	var plusargs []string
	for _, f := range flips {
		plusargs = append(plusargs, strings.Fields(fmt.Sprintf("+%[1]s.cycle=%[2]d +%[1]s.word=%[3]d +%[1]s.bit=%[4]d", f.ram, f.cycle, f.word, f.bit))...)
		if f.hidden {
			plusargs = append(plusargs, "+"+f.ram+".hidden")
		}
	}
	c, err := conductOf(ctx, r.Trial, plusargs...)
	switch {
	case !cacheRAMs.MatchString(flips[0].ram):
		live, err = c.stoppedAt != 0, cmp.Or(err, broken(c.follows(r.conduct)))
	case c.stoppedAt != 0:
		live, err = true, broken(errors.New("a damaged cache stops the unit"))
	default:
		live = !slices.Equal(c.sent["ar"], r.sent["ar"])
	}
	if err != nil {
		err = fmt.Errorf("%s, %s, with the flip %+v: %w", r.Job.Name, r.Timing, flips[0], err)
	}
	return live, err
}
