package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// A transaction changes a set's folder in steps that can be taken back.
type transaction struct {
	set  *Set
	undo []func() error
	lock *record // held to the end
}

// transact makes the folder and calls change. If that fails, the folder is put back as it was.
func (s *Set) transact(change func(*transaction) error) error {
	t := &transaction{set: s}
	err := t.makeFolder(s.dir)
	if err != nil {
		err = failed(s.dir, err)
	} else {
		err = change(t)
	}
	if err != nil {
		for _, undo := range slices.Backward(t.undo) {
			if undone := undo(); undone != nil {
				s.keep = true
				err = errors.Join(err, fmt.Errorf("%w; the earlier files are in %s", undone, s.stage))
			}
		}
	}
	if t.lock != nil {
		t.lock.Close()
	}
	return err
}

func (t *transaction) makeFolder(dir string) error {
	if nearest(dir) == dir {
		return nil
	}
	if err := t.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error {
		_ = os.Remove(dir) // which fails if another writer has filled it
		return nil
	})
	return os.MkdirAll(dir, 0o777)
}

// move removes some files of the folder, and then moves staged ones in, in order.
func (t *transaction) move(write, remove []string) error {
	attic, err := os.MkdirTemp(t.set.stage, ".old-")
	if err != nil {
		return failed(t.set.dir, err)
	}
	for i, name := range slices.Concat(remove, write) {
		path, old := filepath.Join(t.set.dir, name), filepath.Join(attic, strconv.Itoa(i))
		if i < len(remove) {
			err = t.setAside(os.Rename, path, old)
		} else {
			err = t.replace(t.set.staged(name), path, old)
		}
		if err != nil {
			return failed(path, err)
		}
	}
	return nil
}

// setAside keeps the file at path as old, from where it can be put back.
func (t *transaction) setAside(keep func(from, to string) error, path, old string) error {
	err := keep(path, old)
	if err == nil {
		t.undo = append(t.undo, func() error { return os.Rename(old, path) })
	}
	return err
}

func (t *transaction) replace(staged, path, old string) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = t.makeFolder(filepath.Dir(path)); err == nil {
			err = os.Rename(staged, path)
		}
		if err == nil {
			t.undo = append(t.undo, func() error { return os.Remove(path) })
		}
		return err
	}
	if err == nil && info.Mode().IsRegular() {
		_ = os.Chmod(staged, info.Mode().Perm()) // not every file system has modes
	}
	// A second link leaves no moment in which a reader misses the file.
	if t.setAside(os.Link, path, old) != nil {
		if err := t.setAside(os.Rename, path, old); err != nil {
			return err
		}
	}
	return os.Rename(staged, path)
}
