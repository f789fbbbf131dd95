package cache

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writing(text string) func(_, path string) error {
	return func(_, path string) error { return os.WriteFile(path, []byte(text), 0o666) }
}

func contents(t *testing.T, f *os.File, err error) string {
	if !assert.NoError(t, err) {
		return ""
	}
	defer f.Close()
	text, err := io.ReadAll(f)
	assert.NoError(t, err)
	return string(text)
}

func TestConcurrentCallersBuildOnce(t *testing.T) {
	c := Cache{filepath.Join(t.TempDir(), "new folder"), 100}
	var builds atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			f, err := c.Open(t.Context(), Name(".txt", 1), func(scratch, path string) error {
				builds.Add(1)
				time.Sleep(20 * time.Millisecond)
				return writing("built")(scratch, path)
			})
			assert.Equal(t, "built", contents(t, f, err))
		})
	}
	callers.Wait()
	assert.Equal(t, int32(1), builds.Load())
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	c, broken := Cache{t.TempDir(), 100}, errors.New("broken")
	_, err := c.Open(t.Context(), Name(".txt"), func(scratch, path string) error {
		return errors.Join(writing("half")(scratch, path), broken)
	})
	left, _ := filepath.Glob(filepath.Join(c.Dir, "*"))
	if !errors.Is(err, broken) || len(left) != 1 || filepath.Ext(left[0]) != ".lock" {
		t.Errorf("got %v, and the cache holds %v", err, left)
	}
}

func TestOldestGoFirstAndOnlyOurs(t *testing.T) {
	c := Cache{t.TempDir(), 25}
	first, second, third := Name(".txt", 1), Name(".txt", 2), Name(".txt", 3)
	stale := first + ".tmp123"
	for i, name := range []string{"notes.txt", stale, first, second} {
		path, then := filepath.Join(c.Dir, name), time.Now().Add(time.Duration(i-100)*time.Hour)
		require.NoError(t, errors.Join(writing("ten bytes.")("", path), os.Chtimes(path, then, then)))
	}
	for _, name := range []string{first, third} {
		f, err := c.Open(t.Context(), name, writing("ten bytes."))
		contents(t, f, err)
	}
	for name, want := range map[string]bool{"notes.txt": true, stale: false, first: true, second: false, third: true} {
		_, err := os.Stat(filepath.Join(c.Dir, name))
		assert.Equal(t, want, err == nil, "%s: %v", name, err)
	}
}
