package input

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"
)

// A watch holds the paths that were read while it was open.
type watch struct{ paths map[string]bool }

type watchKey struct{}

// The readers take no context, so every open watch hears of every file.
var (
	watchMutex sync.Mutex
	watches    = map[*watch]bool{}
)

// Watch remembers the files that this process reads until stop is called, so that
// none of them is taken for an output. A ctx that is watched already keeps its watch.
func Watch(ctx context.Context) (_ context.Context, stop func()) {
	if ctx.Value(watchKey{}) != nil {
		return ctx, func() {}
	}
	w := &watch{map[string]bool{}}
	watchMutex.Lock()
	defer watchMutex.Unlock()
	watches[w] = true
	return context.WithValue(ctx, watchKey{}, w), func() {
		watchMutex.Lock()
		defer watchMutex.Unlock()
		delete(watches, w)
	}
}

// Watched returns the paths that the watch of ctx has heard of.
func Watched(ctx context.Context) []string {
	w, ok := ctx.Value(watchKey{}).(*watch)
	if !ok {
		return nil
	}
	watchMutex.Lock()
	defer watchMutex.Unlock()
	return slices.Collect(maps.Keys(w.paths))
}

// Note counts a file as an input, although it is not read through Open.
func Note(path string) {
	watchMutex.Lock()
	defer watchMutex.Unlock()
	for w := range watches {
		w.paths[path] = true
	}
}

// Open opens a user's file for reading, and counts it as an input.
func Open(path string) (*os.File, error) {
	Note(path)
	return os.Open(path)
}
