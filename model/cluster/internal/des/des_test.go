package des

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func run(t *testing.T, s *Sim) {
	t.Helper()
	require.NoError(t, s.Run(t.Context()))
}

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
		run(t, &s)
		slices.SortStableFunc(want, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
		if !slices.Equal(got, want) {
			t.Errorf("events within %d of each other ran out of order", spread)
		}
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
	run(t, &s)
	if want := []int{0, 1, 2, 0, 1, 2, 0, 2}; !slices.Equal(got, want) || len(s.idle) != 1 {
		t.Errorf("tasks ran as %v on %d stacks, want %v on one", got, len(s.idle), want)
	}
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
	run(t, &s)
	if want := []Time{50, 110, 230, 330}; !slices.Equal(ends, want) {
		t.Errorf("the work ended at %d, want %d", ends, want)
	}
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
	run(t, &s)
	if task.Stop(); !unwound {
		t.Error("the task's deferred calls did not run")
	}
}

func TestEndlessRunsEnd(t *testing.T) {
	forever := func(step Time) *Sim {
		s := new(Sim)
		var tick func()
		tick = func() { s.At(s.Now()+step, tick) }
		tick()
		return s
	}
	if err := forever(Horizon / 10).Run(t.Context()); err == nil {
		t.Error("time passed the horizon")
	}
	ctx, cancel := context.WithCancel(t.Context())
	s := forever(1)
	s.At(5000, cancel)
	if err := s.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}
