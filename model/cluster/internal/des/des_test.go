package des

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Events schedule more, some for now. With the widest spread, moments outnumber
// the agenda's table, and so one has several batches.
func TestEventsRunByTimeAndThenInOrderOfScheduling(t *testing.T) {
	for _, spread := range []int{3, 50, 2000} {
		var s Sim
		var want, got [][2]int
		rng := rand.New(rand.NewPCG(1, 2))
		var schedule func()
		schedule = func() {
			at, i := s.Now()+Time(rng.IntN(spread)), len(want)
			want = append(want, [2]int{int(at), i})
			s.At(at, func() {
				if got = append(got, [2]int{int(s.Now()), i}); len(want) < 20000 {
					schedule()
				}
			})
		}
		for range 5000 {
			schedule()
		}
		require.NoError(t, s.Run(t.Context()))
		slices.SortStableFunc(want, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
		assert.True(t, slices.Equal(got, want), "events within %d of each other ran out of order", spread)
	}
}

func TestRestartedTasksShareOneStack(t *testing.T) {
	var s Sim
	var signal Signal
	var got []int
	var tasks []*Task
	for i := range 3 {
		tasks = append(tasks, s.Start(func(task *Task) {
			got = append(got, i)
			signal.Restart(task)
		}))
	}
	s.At(1, signal.Broadcast)
	s.At(2, tasks[1].Stop)
	s.At(3, signal.Broadcast)
	require.NoError(t, s.Run(t.Context()))
	assert.Equal(t, []int{0, 1, 2, 0, 1, 2, 0, 2}, got)
	assert.Len(t, s.idle, 1)
	s.Close()
}

func TestInterruptsDelayEveryTaskOfACore(t *testing.T) {
	var s Sim
	var core Core
	var ends []Time
	for _, start := range []Time{0, 10, 45} {
		s.Start(func(task *Task) {
			task.SleepUntil(start)
			core.Work(task, 100)
			ends = append(ends, s.Now())
		})
	}
	s.At(40, func() { core.Steal(s.Now(), 7) })
	s.At(42, func() { ends = append(ends, core.Steal(s.Now(), 3)) })
	s.At(150, func() { core.Steal(s.Now(), 20) })
	require.NoError(t, s.Run(t.Context()))
	assert.Equal(t, []Time{50, 110, 230, 330}, ends)
}

func TestStopUnwindsAWaitingTask(t *testing.T) {
	var s Sim
	var never Signal
	unwound := false
	task := s.Start(func(task *Task) {
		defer func() { unwound = true }()
		never.Wait(task)
		t.Error("the task went on")
	})
	require.NoError(t, s.Run(t.Context()))
	task.Stop()
	assert.True(t, unwound, "the task's deferred calls did not run")
}

func TestEndlessRunsEnd(t *testing.T) {
	forever := func(step Time) *Sim {
		s := new(Sim)
		var tick func()
		tick = func() { s.At(s.Now()+step, tick) }
		tick()
		return s
	}
	assert.Error(t, forever(Horizon/10).Run(t.Context()), "time passed the horizon")
	ctx, cancel := context.WithCancel(t.Context())
	s := forever(1)
	s.At(5000, cancel)
	assert.ErrorIs(t, s.Run(ctx), context.Canceled)
}
