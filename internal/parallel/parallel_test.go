package parallel

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func endless(yield func(int) bool) {
	for i := 0; yield(i); i++ {
	}
}

func TestOrderAndLimitHoldAndWorkEndsWithTheLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers = 3
		var busy, most atomic.Int32
		next := 0
		for got, err := range Map(t.Context(), workers, endless, func(_ context.Context, i int) (int, error) {
			if n := busy.Add(1); n >= workers {
				most.Store(max(n, most.Load()))
			}
			defer busy.Add(-1)
			time.Sleep(time.Duration(10-i%10) * time.Second) // later items finish first
			return i, nil
		}) {
			if got != next || err != nil {
				t.Fatalf("result %d is %d, %v", next, got, err)
			}
			if next++; next == 500 {
				break
			}
		}
		if busy.Load() != 0 || most.Load() != workers {
			t.Errorf("%d still run, and at most %d ran at once; want 0 and %d", busy.Load(), most.Load(), workers)
		}
	})
}

func TestCancellingIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var last error
	for _, last = range Map(ctx, 2, endless, func(_ context.Context, i int) (int, error) { return i, nil }) {
		cancel()
	}
	if cancel(); !errors.Is(last, context.Canceled) {
		t.Errorf("the last error is %v", last)
	}
}
