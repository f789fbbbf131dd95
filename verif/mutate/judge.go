package mutate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/parallel"
	"github.com/aakit/aakit/verif"
)

// ErrControl is wrapped by the error of a draw whose build fails with no mutant selected.
var ErrControl = errors.New("the unmutated RTL fails, so no mutant can be judged")

// The monitors find a hang within some thousand cycles, unless the mutant has
// started a long time limit. So a check is also given up after this many times
// what the control took over it, and no sooner than minPatience.
const (
	patienceFactor = 20
	minPatience    = 30 * time.Second
)

// judge runs the checks on the mutants of one build. Most checks kill none, so each first meets
// all the living mutants at once. If that fails, it meets the unmutated RTL, which is the control, and then
// ever smaller groups. A mutant dies only by failing alone, so the others can at worst keep it alive.
type judge struct {
	selected  func(numbers ...int) *verif.RTL
	workers   int
	patience  time.Duration // the least
	maxCycles uint64        // see Config
	onKill    func()

	applied int    // checks that were not skipped
	cycles  uint64 // that those took
}

// planted is a mutant with its number in the build, and how it has fared so far.
type planted struct {
	Result
	number int
}

func (m *planted) isDone() bool { return m.Killed || m.Unfinished != "" }

// run takes the mutants through the checks, each until its first failure. One that died may have
// hidden another's failure, so the survivors then repeat the checks that they met in its company.
func (j *judge) run(ctx context.Context, mutants []*planted, checks []check) error {
	again := *j
	shared, err := j.pass(ctx, mutants, checks)
	if err != nil {
		return err
	} else if j.applied == 0 {
		return errors.New("none of the cases can run at these parameters")
	}
	_, err = again.pass(ctx, mutants, checks[:shared])
	return err
}

// pass takes the living mutants through the checks once. It returns the number of checks up to the last that ended a mutant.
func (j *judge) pass(ctx context.Context, mutants []*planted, checks []check) (shared int, err error) {
	alive, left := slices.DeleteFunc(slices.Clone(mutants), (*planted).isDone), checks
	for len(alive) > 0 {
		// A lone mutant is compared with the control until their cycles differ.
		if len(mutants) > 1 || alive[0].Retimed != "" {
			if left, err = j.dropPassed(ctx, alive, left); err != nil {
				return 0, err
			}
		}
		if len(left) == 0 || j.isSpent() {
			break
		}
		if err := j.sift(ctx, alive, left[0]); err != nil {
			return 0, err
		}
		if left = left[1:]; slices.ContainsFunc(alive, (*planted).isDone) {
			alive, shared = slices.DeleteFunc(alive, (*planted).isDone), len(checks)-len(left)
		}
	}
	return shared, nil
}

func (j *judge) isSpent() bool { return j.maxCycles != 0 && j.cycles >= j.maxCycles }

func (j *judge) count(c check, v verdict) {
	if !v.skipped {
		j.applied, j.cycles = j.applied+1, j.cycles+v.cycles
		logrus.Debugf("%s: %d cycles", c.name, v.cycles)
	}
}

// dropPassed returns the checks from the first that the group does not pass together.
func (j *judge) dropPassed(ctx context.Context, group []*planted, checks []check) ([]check, error) {
	for v, err := range parallel.Map(ctx, j.workers, slices.Values(checks), func(ctx context.Context, c check) (verdict, error) {
		return j.try(ctx, group, c, j.patience)
	}) {
		if err != nil || !v.passed() || j.isSpent() {
			return checks, err
		}
		j.count(checks[0], v)
		checks = checks[1:]
	}
	return nil, nil
}

// sift marks those of the mutants that do not pass a check alone.
func (j *judge) sift(ctx context.Context, mutants []*planted, c check) error {
	start := time.Now()
	control, err := c.run(ctx, j.selected())
	if err != nil || control.skipped {
		return err
	} else if !control.passed() {
		return fmt.Errorf("%w\n%s: %s", ErrControl, c.name, control.failure)
	}
	j.count(c, control)
	patience := max(j.patience, patienceFactor*time.Since(start))
	for suspects := halves(mutants); len(suspects) > 0; {
		groups := suspects
		verdicts, err := parallel.All(ctx, j.workers, groups, func(ctx context.Context, group []*planted) (verdict, error) {
			return j.try(ctx, group, c, patience)
		})
		if err != nil {
			return err
		}
		suspects = nil
		for i, group := range groups {
			if len(group) == 1 {
				j.sentence(group[0], c, verdicts[i], control)
			} else if !verdicts[i].passed() {
				suspects = append(suspects, halves(group)...)
			}
		}
	}
	return nil
}

func halves(group []*planted) [][]*planted {
	return slices.Collect(slices.Chunk(group, (len(group)+1)/2))
}

// sentence records how a mutant fared alone.
func (j *judge) sentence(m *planted, c check, v, control verdict) {
	switch {
	case v.unfinished:
		m.Unfinished = c.name
	case v.failure != "":
		m.Result = Result{Mutant: m.Mutant, Killed: true, KilledBy: c.name, Failure: v.failure}
		logrus.Debugf("%s:%d: %s is killed by %s", m.File, m.Line, m.ID, m.KilledBy)
		if j.onKill != nil {
			j.onKill()
		}
	case v.cycles != control.cycles && m.Retimed == "":
		m.Retimed = c.name
	}
}

// try runs a check with all the mutants of a group selected.
func (j *judge) try(ctx context.Context, group []*planted, c check, patience time.Duration) (verdict, error) {
	var numbers []int
	for _, m := range group {
		numbers = append(numbers, m.number)
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	v, err := c.run(limited, j.selected(numbers...))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return verdict{unfinished: true}, nil
	} else if err != nil {
		return v, fmt.Errorf("%s, with mutant %s and %d more: %w", c.name, group[0].ID, len(group)-1, err)
	}
	return v, nil
}
