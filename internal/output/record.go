package output

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// recordName is the file that lists what the kit wrote in a folder. Each line has
// a hash and a quoted name.
const recordName = ".aakit-written"

// markName is the extended attribute in which a lone file carries its own hash.
const markName = "user.aakit.sha256"

// hashes has, by name, the contents that count as the kit's. A name has two
// while its file is being replaced.
type hashes map[string][]string

// hashText overlooks line ends, which a checkout on Windows changes.
func hashText(r io.Reader) (string, error) {
	h := sha256.New()
	_, err := io.Copy(withoutCR{h}, r)
	return fmt.Sprintf("%x", h.Sum(nil)), err
}

type withoutCR struct{ io.Writer }

func (w withoutCR) Write(text []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(text, []byte("\r"), nil))
	return len(text), err
}

func hashFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return hashText(f)
}

// writeMark reports whether the file system can keep a mark.
func writeMark(path, hash string) bool { return unix.Setxattr(path, markName, []byte(hash), 0) == nil }

func readMark(path string) []string {
	hash := make([]byte, 2*sha256.Size)
	if _, err := unix.Getxattr(path, markName, hash); err != nil {
		return nil
	}
	return []string{string(hash)}
}

// parseRecord passes over a damaged line, whose file then counts as a user's.
func parseRecord(text []byte) hashes {
	known := hashes{}
	for line := range strings.Lines(string(text)) {
		hash, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name, err := strconv.Unquote(quoted); err == nil {
			known[name] = append(known[name], hash)
		}
	}
	return known
}

func (h hashes) format() (text []byte) {
	for _, name := range slices.Sorted(maps.Keys(h)) {
		for _, hash := range h[name] {
			text = fmt.Appendf(text, "%s %q\n", hash, name)
		}
	}
	return text
}

// A record is a folder's open recordName. It is changed in place, because it is
// also the lock by which the writers of a folder, such as shards, take turns.
type record struct {
	*os.File
	known hashes
	size  int64
}

// openRecord waits for its turn.
func openRecord(dir string, flag, lock int) (*record, error) {
	path := filepath.Join(dir, recordName)
	f, err := os.OpenFile(path, flag|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, err
	}
	// Some clusters' file systems have no locks, and are written without.
	for errors.Is(unix.Flock(int(f.Fd()), lock), unix.EINTR) {
	}
	opened, err := f.Stat()
	if now, _ := os.Lstat(path); err == nil && !os.SameFile(opened, now) { // the writer before gave up, and removed it
		f.Close()
		return openRecord(dir, flag, lock)
	}
	text, err := io.ReadAll(f)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return &record{f, parseRecord(text), int64(len(text))}, nil
}

// consult reads the folder's record, if it has one, and keeps writers away until done is called.
func (j *judge) consult() (done func()) {
	r, err := openRecord(j.dir, os.O_RDONLY, unix.LOCK_SH)
	if err != nil {
		return func() {}
	}
	j.known = r.known
	return func() { r.Close() }
}

// announce adds files before they are moved into place, so that a process that
// is killed leaves each file known, whether old or new.
func (r *record) announce(coming map[string]string) error {
	added := hashes{}
	for name, hash := range coming {
		added[name] = []string{hash}
	}
	if _, err := r.WriteAt(append([]byte("\n"), added.format()...), r.size); err != nil {
		return err
	}
	return r.Sync()
}

// withdraw undoes announce.
func (r *record) withdraw() error {
	if r.size == 0 {
		return os.Remove(r.Name())
	}
	return r.Truncate(r.size)
}

// settle forgets what was replaced or removed. That only shortens the record, so it needs no space.
func (r *record) settle(written map[string]string, removed []string) error {
	for name, hash := range written {
		r.known[name] = []string{hash}
	}
	for _, name := range removed {
		delete(r.known, name)
	}
	text := r.known.format()
	if _, err := r.WriteAt(text, 0); err != nil {
		return err
	}
	return r.Truncate(int64(len(text)))
}
