package mutate

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif"
)

var errTool = errors.New("the tool broke")

// script says how a check goes if a mutant is selected, and 0 stands for the unmutated RTL. Otherwise
// it passes in 10 cycles. Two mutants that "share" fail together, and one that "masks" hides any failure.
type script map[int]string

func (s script) run(ctx context.Context, selected []int) (verdict, error) {
	ways := map[string]int{s[0]: 1}
	for _, number := range selected {
		ways[s[number]]++
	}
	switch {
	case ways["skip"] > 0:
		return verdict{skipped: true}, nil
	case ways["break"] > 0:
		return verdict{}, errTool
	case ways["spin"] > 0:
		<-ctx.Done()
		return verdict{}, ctx.Err()
	case ways["mask"] == 0 && (ways["fail"] > 0 || ways["share"] > 1):
		return verdict{failure: "wrong"}, nil
	}
	return verdict{cycles: uint64(10 + ways["slow"])}, nil
}

// scripted judges mutants 1 to n by checks named "a", "b" and so on, and counts the runs.
func scripted(t *testing.T, j judge, n int, scripts ...script) (results []Result, runs int, _ error) {
	var selections sync.Map
	var ran atomic.Int64
	j.patience, j.selected = time.Millisecond, func(numbers ...int) *verif.RTL {
		rtl := new(verif.RTL)
		selections.Store(rtl, numbers)
		return rtl
	}
	var checks []check
	for i, s := range scripts {
		checks = append(checks, check{string(rune('a' + i)), func(ctx context.Context, rtl *verif.RTL) (verdict, error) {
			ran.Add(1)
			selected, _ := selections.Load(rtl)
			return s.run(ctx, selected.([]int))
		}})
	}
	var mutants []*planted
	for i := range n {
		mutants = append(mutants, &planted{number: i + 1})
	}
	err := j.run(t.Context(), mutants, checks)
	for _, m := range mutants {
		results = append(results, m.Result)
	}
	return results, int(ran.Load()), err
}

func killedBy(check string) Result { return Result{Killed: true, KilledBy: check, Failure: "wrong"} }

func TestAFailingControlOrToolKillsNothing(t *testing.T) {
	for _, n := range []int{1, 3} {
		_, _, err := scripted(t, judge{}, n, script{}, script{0: "fail"})
		assert.ErrorIs(t, err, ErrControl)
		_, _, err = scripted(t, judge{}, n, script{1: "break"})
		assert.ErrorIs(t, err, errTool)
		assert.NotErrorIs(t, err, ErrControl)
		_, _, err = scripted(t, judge{}, n, script{0: "skip"})
		assert.Error(t, err, "a run of no check passed")
	}
}

func TestOnlyFailingAloneKills(t *testing.T) {
	for _, workers := range []int{1, 4} {
		got, _, err := scripted(t, judge{workers: workers}, 7,
			script{2: "share", 3: "share"}, script{1: "fail", 4: "spin", 7: "fail"}, script{0: "skip", 2: "fail"},
			script{5: "fail", 6: "mask"}, script{1: "fail", 4: "fail", 3: "fail"})
		require.NoError(t, err)
		assert.Equal(t, []Result{killedBy("b"), {}, killedBy("e"), {Unfinished: "b"}, {}, {}, killedBy("b")}, got)
	}
}

func TestSurvivorsRepeatWhatTheyMetBesideTheDead(t *testing.T) {
	got, _, err := scripted(t, judge{}, 3, script{1: "fail", 2: "mask"}, script{2: "fail"}, script{})
	require.NoError(t, err)
	assert.Equal(t, []Result{killedBy("a"), killedBy("b"), {}}, got)
}

func TestSurvivorsShareTheirRuns(t *testing.T) {
	_, runs, err := scripted(t, judge{}, 20, script{}, script{3: "slow"}, script{})
	require.NoError(t, err)
	assert.Equal(t, 3, runs)
}

func TestALoneMutantIsTimedAgainstTheControl(t *testing.T) {
	got, _, err := scripted(t, judge{}, 1, script{}, script{1: "slow"}, script{1: "slow"})
	require.NoError(t, err)
	assert.Equal(t, []Result{{Retimed: "b"}}, got)
}

func TestChecksEndAfterTheCyclesAllowed(t *testing.T) {
	got, _, err := scripted(t, judge{maxCycles: 11}, 3, script{}, script{1: "fail"}, script{2: "fail"})
	require.NoError(t, err)
	assert.Equal(t, []Result{killedBy("b"), {}, {}}, got)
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
