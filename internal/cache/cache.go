// Package cache keeps built files under names that their inputs decide. Several
// processes may share one.
package cache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/aakit/aakit/internal/tool"
)

// variable is the environment variable that moves the cache.
const variable = "AAKIT_CACHE"

const (
	defaultLimit = 1 << 30
	lockPoll     = 50 * time.Millisecond
	// abandoned is the age at which a lock or scratch folder is taken to be a killed process's.
	abandoned = 24 * time.Hour
)

// Cache is a folder of built files. Those used longest ago go when it passes Limit bytes.
type Cache struct {
	Dir   string // absolute
	Limit int64
}

// Default returns one folder of the user's cache.
func Default(folder string) (Cache, error) {
	dir := os.Getenv(variable)
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return Cache{}, fmt.Errorf("there is no folder for cached builds (%w); set %s", err, variable)
		}
		dir = filepath.Join(user, "aakit")
	}
	dir, err := filepath.Abs(filepath.Join(dir, folder))
	return Cache{dir, defaultLimit}, err
}

// Name names the file with the given suffix that is built from inputs.
func Name(suffix string, inputs ...any) string {
	return fmt.Sprintf("%.16x%s", sha256.Sum256(fmt.Appendf(nil, "%#v", inputs)), suffix)
}

// ours matches what a Cache creates, and captures the ending of a lock or scratch folder.
var ours = regexp.MustCompile(`^[0-9a-f]{32}\.\w+(\.lock|\.tmp\d+)?$`)

// Open opens the file called name, which stays usable if it is then evicted.
// If it is missing, one caller has build make it, at path in a scratch folder,
// while the others wait. A build that runs out of room is not kept. The file's Name is its place in the cache.
func (c Cache) Open(ctx context.Context, name string, build func(scratch, path string) error) (*os.File, error) {
	path := filepath.Join(c.Dir, name)
	if f, err := c.Find(name); err == nil {
		return f, nil
	}
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return nil, fmt.Errorf("%w; %s chooses another folder for cached builds", err, variable)
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, err
	}
	defer lock.Close()
	if f, err := c.Find(name); err == nil {
		return f, nil
	}
	scratch, err := os.MkdirTemp(c.Dir, name+".tmp")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	built := filepath.Join(scratch, name)
	err = build(scratch, built)
	if cut := tool.CheckRoom(scratch); cut != nil && !errors.Is(err, tool.ErrCutFile) {
		err = cut // which explains any other error
	}
	if errors.Is(err, tool.ErrCutFile) {
		return nil, fmt.Errorf("%w; %s chooses another folder for cached builds", err, variable)
	} else if err != nil {
		return nil, err
	}
	if err := publish(built, path); err != nil {
		return nil, err
	}
	defer c.trim()
	return c.Find(name)
}

// Find is Open for a file that is not to be built.
func (c Cache) Find(name string) (*os.File, error) {
	path, now := filepath.Join(c.Dir, name), time.Now()
	_ = os.Chtimes(path, now, now) // a read-only cache still serves
	return os.Open(path)
}

// publish moves a file into place only once it is on the disk.
func publish(built, path string) error {
	f, err := os.Open(built)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); err != nil {
		return err
	}
	return os.Rename(built, path)
}

// trim removes what it can. Whatever it cannot is left for next time.
func (c Cache) trim() {
	entries, _ := os.ReadDir(c.Dir)
	var files []os.FileInfo
	for _, e := range entries {
		info, err := e.Info()
		switch m := ours.FindStringSubmatch(e.Name()); {
		case err != nil || m == nil:
		case m[1] == "":
			files = append(files, info)
		case time.Since(info.ModTime()) > abandoned:
			_ = os.RemoveAll(filepath.Join(c.Dir, e.Name()))
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, info := range files {
		if total += info.Size(); total > c.Limit && i > 0 {
			_ = os.Remove(filepath.Join(c.Dir, info.Name()))
		}
	}
}
