package output

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A Set is files that are being made for one folder. They wait on a stage, a hidden
// folder on the same file system, until Commit. Path and Add are safe for concurrent use.
type Set struct {
	ctx        context.Context
	dir, stage string
	keep       bool // the stage holds files that could not be put back

	mutex   sync.Mutex
	names   []string
	retired []string
}

// Begin starts a set for dir, which need not exist. The caller must Discard it.
func Begin(ctx context.Context, dir string) (*Set, error) {
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	dir = filepath.Clean(dir)
	stage, err := os.MkdirTemp(nearest(dir), ".aakit-stage-")
	if err != nil {
		return nil, failed(dir, err)
	}
	return &Set{ctx: ctx, dir: dir, stage: stage}, nil
}

// Discard removes the stage, with whatever was not committed.
func (s *Set) Discard() {
	if !s.keep {
		_ = os.RemoveAll(s.stage)
	}
}

// Path returns where the caller must write the file of this name.
func (s *Set) Path(name string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.names = append(s.names, name)
	return s.staged(name)
}

func (s *Set) staged(name string) string { return filepath.Join(s.stage, name) }

// Add adds files by name. A name may have folders in it.
func (s *Set) Add(files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := s.Path(name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, files[name], 0o666)); err != nil {
			return failed(filepath.Join(s.dir, name), err)
		}
	}
	return nil
}

// Retire has Commit remove a file of an earlier run, if that is as the kit wrote it.
func (s *Set) Retire(name string) { s.retired = append(s.retired, name) }

// Commit moves every file into place, or none. An interrupt does not stop it.
func (s *Set) Commit() error {
	coming, err := s.seal()
	if err != nil {
		return err
	}
	return s.transact(func(t *transaction) error { return s.commitRecorded(t, coming) })
}

// seal returns the hashes of the staged files, once they are on the disk.
func (s *Set) seal() (map[string]string, error) {
	coming := map[string]string{}
	for _, name := range s.names {
		f, err := os.Open(s.staged(name))
		if err == nil {
			coming[name], err = hashText(f)
			err = cmp.Or(err, f.Sync(), f.Close())
		}
		if err != nil {
			return nil, failed(filepath.Join(s.dir, name), err)
		}
	}
	return coming, nil
}

// commitRecorded is a commit that the folder's record notes.
func (s *Set) commitRecorded(t *transaction, coming map[string]string) error {
	r, err := openRecord(s.dir, os.O_RDWR|os.O_CREATE, unix.LOCK_EX)
	if err != nil {
		return failed(filepath.Join(s.dir, recordName), err)
	}
	t.lock, t.undo = r, append(t.undo, r.withdraw)
	j := newJudge(s.ctx, s.dir)
	j.known = r.known
	if err := j.refuse(s.names, coming); err != nil {
		return err
	}
	remove, _ := j.sortOut(s.retired)
	if err := r.announce(coming); err != nil {
		return failed(r.Name(), err)
	}
	if err := t.move(s.names, remove); err != nil {
		return err
	}
	_ = r.settle(coming, remove) // the record knows the new files either way
	return nil
}
