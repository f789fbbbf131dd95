// Package parallel spreads independent work over cores and keeps its order.
package parallel

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"
)

// backlog is how many results each worker may finish ahead of a slow item.
const backlog = 64

// Map yields work's result for each item, in the items' order, so the outcome
// does not depend on the number of workers; 0 means one for each core. When the
// caller stops or ctx ends, so does the work, and Map waits for it.
func Map[T, R any](ctx context.Context, workers int, items iter.Seq[T], work func(context.Context, T) (R, error)) iter.Seq2[R, error] {
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	type outcome struct {
		result R
		err    error
	}
	return func(yield func(R, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()

		pending := make(chan chan outcome, workers*backlog)
		busy := make(chan struct{}, workers)
		running.Go(func() {
			defer close(pending)
			for item := range items {
				done := make(chan outcome, 1)
				if !send(ctx, pending, done) {
					return
				}
				if !send(ctx, busy, struct{}{}) {
					close(done)
					return
				}
				running.Go(func() {
					result, err := work(ctx, item)
					done <- outcome{result, err}
					<-busy
				})
			}
		})
		for done := range pending {
			o := <-done
			if ctx.Err() != nil {
				break
			}
			if !yield(o.result, o.err) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(*new(R), context.Cause(ctx))
		}
	}
}

// All is Map for a caller that wants every result, or else the first error.
func All[T, R any](ctx context.Context, workers int, items []T, work func(context.Context, T) (R, error)) (results []R, _ error) {
	for result, err := range Map(ctx, workers, slices.Values(items), work) {
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func send[T any](ctx context.Context, to chan<- T, v T) bool {
	select {
	case to <- v:
		return true
	case <-ctx.Done():
		return false
	}
}
