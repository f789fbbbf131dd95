package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/aakit/aakit/internal/input"
)

// maxLinks is how many links in a row are followed, as in Linux.
const maxLinks = 40

// A File is a lone file that the user named, and that is being made. A link is
// followed. A pipe, a device or a descriptor such as /dev/stdout is written to, and not replaced.
type File struct {
	set          *Set
	path, staged string
	stream       func() (*os.File, error) // nil for a regular file
}

// BeginFile refuses a path that cannot be written. Its folder must exist. The caller must Discard the file.
func BeginFile(ctx context.Context, path string) (f *File, err error) {
	f = &File{}
	if f.path, f.stream, err = follow(path); err != nil {
		return nil, err
	}
	dir, name := filepath.Dir(f.path), filepath.Base(f.path)
	if f.stream == nil {
		err = Check(f.emptyIsFree(ctx), dir, name)
	} else if dir = os.TempDir(); newJudge(ctx, dir).isInput(path) {
		err = errInput(path)
	}
	if err != nil {
		return nil, err
	}
	if f.set, err = Begin(ctx, dir); err != nil {
		return nil, err
	}
	f.staged = f.set.Path(name)
	return f, nil
}

// WriteFile makes text the whole of the File at path.
func WriteFile(ctx context.Context, path string, text []byte) error {
	f, err := BeginFile(ctx, path)
	if err != nil {
		return err
	}
	defer f.Discard()
	return f.Save(text)
}

// follow returns the end of a chain of links, and how to open that if it is no regular file.
func follow(path string) (end string, stream func() (*os.File, error), _ error) {
	end = path
	for range maxLinks {
		dir, name := filepath.Split(end)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil, input.Errorf(path, 0, "there is no such folder")
		} else if err != nil {
			return "", nil, failed(path, err)
		}
		end = filepath.Join(dir, name)
		if fd, err := strconv.Atoi(name); err == nil && (dir == "/dev/fd" || dir == fmt.Sprintf("/proc/%d/fd", os.Getpid())) {
			_, err := os.Lstat(end)
			return path, func() (*os.File, error) { return duplicate(fd, path) }, err
		}
		target, err := os.Readlink(end)
		if err != nil {
			if info, err := os.Stat(end); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
				stream = func() (*os.File, error) { return os.OpenFile(end, os.O_WRONLY, 0) }
			}
			return end, stream, nil
		}
		if end = target; !filepath.IsAbs(target) {
			end = dir + "/" + target // not Join, which would take ".." back through a link
		}
	}
	return "", nil, failed(path, syscall.ELOOP)
}

// duplicate shares the descriptor's place in its file, which opening its path would not.
func duplicate(fd int, name string) (*os.File, error) {
	fd, err := syscall.Dup(fd)
	return os.NewFile(uintptr(fd), name), err
}

// emptyIsFree lets an empty file be replaced, such as mktemp makes for the purpose.
func (f *File) emptyIsFree(ctx context.Context) context.Context {
	info, err := os.Stat(f.path)
	return WithForce(ctx, Forced(ctx) || err == nil && info.Size() == 0)
}

// Path returns where the caller must write the file before Commit.
func (f *File) Path() string { return f.staged }

// Discard drops the file, unless it was committed.
func (f *File) Discard() { f.set.Discard() }

// Save commits text as the whole file.
func (f *File) Save(text []byte) error {
	if err := os.WriteFile(f.staged, text, 0o666); err != nil {
		return failed(f.path, err)
	}
	return f.Commit()
}

// Commit puts the file in place. It leaves nothing beside it, where the file
// system lets the file carry its own mark.
func (f *File) Commit() error {
	if f.stream != nil {
		if err := f.pour(); err != nil {
			return failed(f.path, err)
		}
		return nil
	}
	s, name := f.set, filepath.Base(f.path)
	s.ctx = f.emptyIsFree(s.ctx)
	coming, err := s.seal()
	if err != nil {
		return err
	}
	return s.transact(func(t *transaction) error {
		if !writeMark(f.staged, coming[name]) {
			return s.commitRecorded(t, coming)
		} else if err := Check(s.ctx, s.dir, name); err != nil {
			return err
		}
		return t.move(s.names, nil)
	})
}

// pour copies the file to its stream. An interrupt ends the wait for a pipe's reader.
func (f *File) pour() error {
	from, err := os.Open(f.staged)
	if err != nil {
		return err
	}
	defer from.Close()
	done := make(chan error, 1)
	go func() {
		to, err := f.stream()
		if err == nil {
			_, err = io.Copy(to, from)
			err = cmp.Or(err, to.Close())
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-f.set.ctx.Done():
		return context.Cause(f.set.ctx)
	}
}
