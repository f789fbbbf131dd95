// Package output is the one way in which the kit writes a user's files. It never
// replaces a file that input.Watch has heard of. Unless forced, it replaces only
// what the kit wrote and nobody has edited. It writes a set of files whole or not
// at all. See docs/reference/output.md.
package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/aakit/aakit/internal/input"
)

type forceKey struct{}

// WithForce says whether files that were edited, or that the kit did not write, may be replaced.
func WithForce(ctx context.Context, force bool) context.Context {
	return context.WithValue(ctx, forceKey{}, force)
}

// Forced returns what WithForce said.
func Forced(ctx context.Context) bool { return ctx.Value(forceKey{}) == true }

// Check says, before the work is done, whether dir could take files of these names.
func Check(ctx context.Context, dir string, names ...string) error {
	if err := checkFolder(dir); err != nil {
		return err
	}
	j := newJudge(ctx, dir)
	defer j.consult()()
	return j.refuse(names, nil)
}

// Write puts files in dir, by name.
func Write(ctx context.Context, dir string, files map[string][]byte) error {
	s, err := Begin(ctx, dir)
	if err != nil {
		return err
	}
	defer s.Discard()
	if err := s.Add(files); err != nil {
		return err
	}
	return s.Commit()
}

// checkFolder refuses a path that neither is a folder nor can become one.
func checkFolder(dir string) error {
	switch info, err := os.Stat(dir); {
	case dir == "":
		return errors.New("the name of the folder to write is empty")
	case err == nil && !info.IsDir():
		return input.Errorf(dir, 0, "that is a file, not a folder")
	case errors.Is(err, syscall.ENOTDIR):
		return input.Errorf(dir, 0, "part of that path is a file, not a folder")
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(nearest(dir)); err != nil {
			return input.Errorf(nearest(dir), 0, "that is a link to nothing, not a folder")
		}
		return nil
	default:
		return err
	}
}

// nearest returns path, or the closest above it that exists.
func nearest(path string) string {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		return nearest(filepath.Dir(path))
	}
	return path
}

// failed names the file that the user knows in place of its copy on the stage.
func failed(path string, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
