package parallel

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
			require.NoError(t, err)
			require.Equal(t, next, got)
			if next++; next == 500 {
				break
			}
		}
		assert.Zero(t, busy.Load(), "work still runs")
		assert.Equal(t, int32(workers), most.Load(), "the most that ran at once")
	})
}

func TestCancellingIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var last error
	for _, last = range Map(ctx, 2, endless, func(_ context.Context, i int) (int, error) { return i, nil }) {
		cancel()
	}
	cancel()
	assert.ErrorIs(t, last, context.Canceled)
}
