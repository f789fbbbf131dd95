package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/input"
)

type texts = map[string]string

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		require.NoError(t, err)
	}
}

func put(path, text string) error { return os.WriteFile(path, []byte(text), 0o666) }

func write(ctx context.Context, dir string, files texts) error {
	set := map[string][]byte{}
	for name, text := range files {
		set[name] = []byte(text)
	}
	return Write(ctx, dir, set)
}

// tree returns all that is below the current folder, hidden or not.
func tree(t *testing.T) texts {
	t.Helper()
	found := texts{}
	must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, err := os.ReadFile(path)
			found[path] = string(text)
			return err
		} else if err == nil && path != "." {
			found[path] = entry.Type().String()[:1]
		}
		return err
	}))
	return found
}

// holds compares the tree but for its records.
func holds(t *testing.T, want texts) {
	t.Helper()
	got := tree(t)
	maps.DeleteFunc(got, func(path, _ string) bool { return filepath.Base(path) == recordName })
	assert.Equal(t, want, got)
}

// refused fails unless try gives an error with the text, and changes nothing.
func refused(t *testing.T, text string, try func() error) {
	t.Helper()
	before := tree(t)
	assert.ErrorContains(t, try(), text)
	assert.Equal(t, before, tree(t), "files changed")
}

// begin gives a test a folder of its own, and two contexts of one watch.
func begin(t *testing.T) (plain, forced context.Context) {
	t.Chdir(t.TempDir())
	ctx, stop := input.Watch(t.Context())
	t.Cleanup(stop)
	return ctx, WithForce(ctx, true)
}

func TestOnlyTheKitsUneditedFilesAreReplaced(t *testing.T) {
	ctx, forced := begin(t)
	must(t, write(ctx, "o", texts{"a": "1\n", "sub/b": "1"}), write(ctx, "o", texts{"other": "1"}))
	must(t, put("o/a", "1\r\n"), os.CopyFS("copy", os.DirFS("o")), os.RemoveAll("o"), os.Rename("copy", "o"))
	must(t, write(ctx, "o", texts{"a": "2", "sub/b": "2"}), write(ctx, "o", texts{"other": "2"}))

	must(t, put("o/a", "1\n"), put("o/mine", "mine"), put("o/same", "3"))
	refused(t, "o/a: has been edited", func() error { return write(ctx, "o", texts{"a": "3", "new": "3"}) })
	refused(t, "o/mine: was not written by aakit", func() error { return write(ctx, "o", texts{"mine": "3"}) })
	refused(t, "--force", func() error { return Check(ctx, "o", "other", "mine") })
	must(t, write(ctx, "o", texts{"same": "3"}), write(forced, "o", texts{"a": "3", "mine": "3"}), write(ctx, "o", texts{"a": "4"}))
	holds(t, texts{"o": "d", "o/a": "4", "o/mine": "3", "o/same": "3", "o/other": "2", "o/sub": "d", "o/sub/b": "2"})
}

func TestAnInputIsNeverReplaced(t *testing.T) {
	for _, spelling := range []string{"o/a", "./o/../o/a", "soft", "hard", "folder/a"} {
		ctx, forced := begin(t)
		must(t, write(ctx, "o", texts{"a": "1"}), os.Symlink("o/a", "soft"), os.Link("o/a", "hard"), os.Symlink("o", "folder"))
		_, err := input.ReadFile(spelling, 100)
		must(t, err)
		refused(t, "is an input", func() error { return write(forced, "o", texts{"a": "2", "b": "2"}) })
		refused(t, "is an input", func() error { return WriteFile(forced, "soft", nil) })
	}
}

func TestASetIsWrittenWholeOrNotAtAll(t *testing.T) {
	ctx, forced := begin(t)
	must(t, write(ctx, "o", texts{"a": "1", "old": "1"}), os.Mkdir("o/folder", 0o777), os.Symlink("nowhere", "o/z"))
	refused(t, "o/folder: that is a folder", func() error { return write(forced, "o", texts{"a": "2", "folder": "2"}) })
	refused(t, "not a folder", func() error { return write(forced, "o/a/below", texts{"a": "2"}) })
	refused(t, "link to nothing", func() error { return write(forced, "o/z", texts{"a": "2"}) })
	refused(t, "cannot write o/z/last", func() error { // which fails after the others have moved
		s, err := Begin(ctx, "o")
		must(t, err, s.Add(map[string][]byte{"a": {2}, "new/b": {2}, "z/last": {2}}))
		defer s.Discard()
		s.Retire("old")
		return s.Commit()
	})
	refused(t, "cannot write new/deep/unmade", func() error {
		s, err := Begin(ctx, "new/deep")
		must(t, err)
		defer s.Discard()
		s.Path("unmade")
		return s.Commit()
	})
	must(t, write(ctx, "o", texts{"a": "2", "old": "2"}))
}

func TestAFileThatAppearsDuringTheWorkIsSafe(t *testing.T) {
	ctx, _ := begin(t)
	f, err := BeginFile(ctx, "a")
	must(t, err, put("a", "mine"))
	assert.Error(t, f.Save([]byte("1")))
	f.Discard()
	holds(t, texts{"a": "mine"})
}

func TestOnlyAnUneditedFileIsRetired(t *testing.T) {
	ctx, forced := begin(t)
	must(t, write(ctx, ".", texts{"a": "1", "b": "1", "read": "1"}), put("b", "mine"))
	input.Note("read")
	s, err := Begin(forced, ".")
	must(t, err)
	for _, name := range []string{"a", "b", "read", "absent"} {
		s.Retire(name)
	}
	must(t, s.Commit())
	s.Discard()
	holds(t, texts{"b": "mine", "read": "1"})
}

func TestWritersShareAFolder(t *testing.T) {
	ctx, _ := begin(t)
	var group sync.WaitGroup
	for writer := range 4 {
		group.Go(func() {
			for turn := range 5 {
				text := fmt.Sprint(writer, turn)
				assert.NoError(t, errors.Join(Check(ctx, "o", "shared"), write(ctx, "o", texts{"shared": text, fmt.Sprint(writer): text})))
			}
		})
	}
	group.Wait()
	record := tree(t)["o/"+recordName]
	assert.Equal(t, 5, strings.Count(record, "\n"), record)
}

func TestALoneFile(t *testing.T) {
	ctx, forced := begin(t)
	must(t, put("a", "")) // as mktemp leaves it
	marks := writeMark("a", "")
	must(t, WriteFile(ctx, "a", []byte("1")), os.Chmod("a", 0o600), WriteFile(ctx, "a", []byte("2")))
	if info, err := os.Stat("a"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the mode was not kept: %v, %v", info, err)
	}
	if found := tree(t); marks && len(found) != 1 {
		t.Errorf("more was left than the file: %v", found)
	}
	must(t, put("a", "mine"))
	refused(t, "a: has been edited", func() error { return WriteFile(ctx, "a", nil) })
	refused(t, "no such folder", func() error { return WriteFile(forced, "missing/a", nil) })
	refused(t, "that is a folder", func() error { return WriteFile(forced, ".", nil) })
}

func TestALinkIsFollowedOnlyIfItWasNamed(t *testing.T) {
	ctx, forced := begin(t)
	must(t, os.Mkdir("o", 0o777), os.Symlink("../target", "o/link"), os.Symlink("loop", "loop"))
	must(t, WriteFile(ctx, "o/link", []byte("1")), WriteFile(ctx, "o/link", []byte("2")))
	holds(t, texts{"o": "d", "o/link": "L", "loop": "L", "target": "2"})
	refused(t, "too many levels", func() error { return WriteFile(forced, "loop", nil) })
	refused(t, "--force", func() error { return write(ctx, "o", texts{"link": "3"}) })
	must(t, write(forced, "o", texts{"link": "3"}))
	holds(t, texts{"o": "d", "o/link": "3", "loop": "L", "target": "2"})
}

func TestStreamsAreWrittenToAndNotReplaced(t *testing.T) {
	ctx, _ := begin(t)
	must(t, syscall.Mkfifo("pipe", 0o666))
	heard := make(chan []byte)
	go func() {
		text, _ := os.ReadFile("pipe")
		heard <- text
	}()
	must(t, WriteFile(ctx, "pipe", []byte("through")))
	assert.Equal(t, "through", string(<-heard))

	log, err := os.Create("log") // as the shell opens standard output
	must(t, err)
	defer log.Close()
	fmt.Fprint(log, "before ")
	must(t, WriteFile(ctx, fmt.Sprint("/dev/fd/", log.Fd()), []byte("file")))
	fmt.Fprint(log, " after")
	holds(t, texts{"pipe": "p", "log": "before file after"})
}
