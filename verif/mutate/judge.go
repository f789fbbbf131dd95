package mutate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/parallel"
	"github.com/aakit/aakit/verif"
)

// ErrControl is wrapped by the error of a draw whose build fails with no mutant selected.
var ErrControl = errors.New("the unmutated RTL fails, so no mutant can be judged")

// The monitors find a hang within some thousand cycles, unless the mutant has
// started a long time limit. So a check is also given up after this many times
// the longest that the control took over one, and no sooner than minPatience.
const (
	patienceFactor = 20
	minPatience    = 30 * time.Second
)

// judge runs the checks on the mutants of one build.
type judge struct {
	selected func(number int) *verif.RTL
	workers  int
	onKill   func()

	checks   []baseline
	patience time.Duration
}

// control runs the checks with no mutant selected, and keeps those that apply.
func (j *judge) control(ctx context.Context, checks []check) error {
	var longest atomic.Int64
	results := parallel.Map(ctx, j.workers, slices.Values(checks), func(ctx context.Context, c check) (*baseline, error) {
		start := time.Now()
		v, err := c.run(ctx, j.selected(0))
		if took := int64(time.Since(start)); took > longest.Load() {
			longest.Store(took)
		}
		logrus.Debugf("control: %s: %d cycles", c.name, v.cycles)
		switch {
		case err != nil || v.skipped:
			return nil, err
		case v.failure != "":
			return nil, fmt.Errorf("%w\n%s: %s", ErrControl, c.name, v.failure)
		}
		return &baseline{check: c, cycles: v.cycles}, nil
	})
	for passed, err := range results {
		if err != nil {
			return err
		} else if passed != nil {
			j.checks = append(j.checks, *passed)
		}
	}
	if len(j.checks) == 0 {
		return errors.New("none of the cases can run at these parameters")
	}
	order(j.checks)
	j.patience = max(minPatience, patienceFactor*time.Duration(longest.Load()))
	return nil
}

// bound drops the checks that come after so many cycles, unless that is 0.
func (j *judge) bound(limit uint64) {
	var spent uint64
	for i, c := range j.checks {
		if limit != 0 && spent >= limit {
			j.checks = j.checks[:i]
			return
		}
		spent += c.cycles
	}
}

// planted is a mutant with its number in the build, and how it has fared so far.
type planted struct {
	Result
	number int
}

// run runs each mutant until its first failure. All go through one stage
// before any begins the next, so the likely survivors are known early.
func (j *judge) run(ctx context.Context, all []*planted) error {
	alive := slices.Clone(all)
	for s := openingCases; s <= stalledCases; s++ {
		checks := slices.DeleteFunc(slices.Clone(j.checks), func(c baseline) bool { return c.stage != s })
		var passed []*planted
		for m, err := range parallel.Map(ctx, j.workers, slices.Values(alive), func(ctx context.Context, m *planted) (*planted, error) {
			return m, j.try(ctx, m, checks)
		}) {
			switch {
			case err != nil:
				return err
			case m.Killed:
				logrus.Debugf("%s:%d: %s is killed by %s", m.File, m.Line, m.ID, m.KilledBy)
				if j.onKill != nil {
					j.onKill()
				}
			case m.Unfinished == "":
				logrus.Debugf("%s:%d: %s passes stage %d", m.File, m.Line, m.ID, s+1)
				passed = append(passed, m)
			}
		}
		if alive = passed; len(checks) > 0 {
			logrus.Debugf("%d of %d mutants pass stage %d", len(alive), len(all), s+1)
		}
	}
	return nil
}

func (j *judge) try(ctx context.Context, m *planted, checks []baseline) error {
	rtl := j.selected(m.number)
	for _, c := range checks {
		limited, cancel := context.WithTimeout(ctx, j.patience)
		v, err := c.run(limited, rtl)
		cancel()
		switch {
		case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
			m.Unfinished = c.name
			return nil
		case err != nil:
			return fmt.Errorf("mutant %s, %s: %w", m.ID, c.name, err)
		case v.failure != "":
			m.Result = Result{Mutant: m.Mutant, Killed: true, KilledBy: c.name, Failure: v.failure}
			return nil
		case v.cycles != c.cycles && m.Retimed == "":
			m.Retimed = c.name
		}
	}
	return nil
}
