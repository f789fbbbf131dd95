package mutate

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif"
)

var errTool = errors.New("the tool broke")

// script says how a check goes with each mutant. With the others it passes.
type script map[int]string

// scripted runs the control of checks named "a", "b" and so on, and notes what runs after that.
func scripted(t *testing.T, scripts ...script) (_ *judge, ran *[]string, _ error) {
	numbers, ran := map[*verif.RTL]int{}, new([]string)
	j := &judge{workers: 1, selected: func(number int) *verif.RTL {
		rtl := new(verif.RTL)
		numbers[rtl] = number
		return rtl
	}}
	var checks []check
	for i, s := range scripts {
		name := string(rune('a' + i))
		checks = append(checks, check{name: name, run: func(ctx context.Context, rtl *verif.RTL) (verdict, error) {
			*ran = append(*ran, name)
			switch s[numbers[rtl]] {
			case "fail":
				return verdict{failure: "wrong"}, nil
			case "skip":
				return verdict{skipped: true}, nil
			case "slow":
				return verdict{cycles: 11}, nil
			case "break":
				return verdict{}, errTool
			case "spin":
				<-ctx.Done()
				return verdict{}, ctx.Err()
			}
			return verdict{cycles: 10}, nil
		}})
	}
	err := j.control(t.Context(), checks)
	*ran, j.patience = nil, time.Millisecond
	return j, ran, err
}

func TestTheControlMustPass(t *testing.T) {
	_, _, err := scripted(t, script{}, script{0: "fail"})
	assert.ErrorIs(t, err, ErrControl)
	_, _, err = scripted(t, script{0: "break"})
	assert.ErrorIs(t, err, errTool)
	assert.NotErrorIs(t, err, ErrControl)
	_, _, err = scripted(t, script{0: "skip"})
	assert.Error(t, err, "a control that ran nothing passed")
}

func TestOnlyAFailedCheckKills(t *testing.T) {
	j, ran, err := scripted(t, script{1: "slow", 3: "slow"}, script{1: "fail", 4: "break", 5: "spin"}, script{1: "fail"}, script{0: "skip", 2: "fail"})
	require.NoError(t, err)
	for i, c := range []struct {
		want Result
		err  error
		ran  []string
	}{
		{Result{Killed: true, KilledBy: "b", Failure: "wrong"}, nil, []string{"a", "b"}},
		{Result{}, nil, []string{"a", "b", "c"}},
		{Result{Retimed: "a"}, nil, []string{"a", "b", "c"}},
		{Result{}, errTool, []string{"a", "b"}},
		{Result{Unfinished: "b"}, nil, []string{"a", "b"}},
	} {
		*ran = nil
		m := &planted{number: i + 1}
		err := j.run(t.Context(), []*planted{m})
		if got := m.Result; got != c.want || !errors.Is(err, c.err) || !slices.Equal(*ran, c.ran) {
			t.Errorf("mutant %d: got %+v and %v after %v", i+1, got, err, *ran)
		}
	}
}

func TestGroupsTakeTurnsWithTheirShortestChecks(t *testing.T) {
	of := func(name string, s stage, cycles uint64) baseline {
		return baseline{check: check{name: name, stage: s, group: name[:1]}, cycles: cycles}
	}
	j := judge{checks: []baseline{
		of("s1", stalledCases, 1), of("r1", randomRequests, 100), of("a3", steadyCases, 25),
		of("a2", steadyCases, 20), of("b1", steadyCases, 30), of("a1", steadyCases, 10),
	}}
	order(j.checks)
	j.bound(161)
	var got []string
	for _, c := range j.checks {
		got = append(got, c.name)
	}
	assert.Equal(t, []string{"a1", "b1", "a2", "r1", "a3"}, got)
}

func TestEquivalentMutantsDoNotRaiseTheRate(t *testing.T) {
	var r Score
	for _, m := range []Result{{Killed: true}, {Equivalent: "it is"}, {Unfinished: "a"}, {}} {
		r.add(m)
	}
	if r.Percent() != 25 || r.Equivalent != 1 || len(r.Survivors()) != 3 {
		t.Errorf("got %v%% of %+v", r.Percent(), r)
	}
}
