package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/aakit/aakit/internal/input"
)

// maxNamed is how many refused files an error names.
const maxNamed = 20

// A judge decides which files of one folder may be replaced.
type judge struct {
	dir    string
	force  bool
	inputs map[identity]bool
	known  hashes // of what the kit wrote there
	writer string // who that was
	advice string // for a file that force would replace
}

// identity is the same for every link to a file and every spelling of its path.
type identity struct{ device, inode uint64 }

// identify fails for all but a regular file.
func identify(path string) (identity, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return identity{}, false
	}
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino}, true
}

func newJudge(ctx context.Context, dir string) *judge {
	j := &judge{dir: dir, force: Forced(ctx), inputs: map[identity]bool{}, writer: "aakit", advice: "write elsewhere, or overwrite with --force"}
	for _, path := range input.Watched(ctx) {
		if id, ok := identify(path); ok {
			j.inputs[id] = true
		}
	}
	return j
}

func (j *judge) isInput(path string) bool {
	id, ok := identify(path)
	return ok && j.inputs[id]
}

func errInput(path string) error {
	return input.Errorf(path, 0, "is an input of this command and would be replaced, which not even --force allows")
}

// A standing is what a name in the folder holds.
type standing int

const (
	absent standing = iota
	ours            // as the kit wrote it
	edited
	foreign
)

// look also returns the hash of a regular file. Its error is one that force does not overcome.
func (j *judge) look(name string) (_ standing, hash string, _ error) {
	path := filepath.Join(j.dir, name)
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return absent, "", nil
	case err != nil:
		return 0, "", failed(path, err)
	case info.IsDir():
		return 0, "", input.Errorf(path, 0, "that is a folder, not a file")
	case j.isInput(path):
		return 0, "", errInput(path)
	case !info.Mode().IsRegular():
		return foreign, "", nil
	}
	hash, err := hashFile(path)
	switch written := append(readMark(path), j.known[name]...); {
	case err != nil || len(written) == 0: // what cannot be read is not the kit's
		return foreign, hash, nil
	case slices.Contains(written, hash):
		return ours, hash, nil
	}
	return edited, hash, nil
}

// refuse names the files that may not be replaced. Nothing is lost where a file
// already has the hash that is coming for its name.
func (j *judge) refuse(names []string, coming map[string]string) error {
	var errs []error
	var advice string
	for _, name := range names {
		path := filepath.Join(j.dir, name)
		switch found, hash, err := j.look(name); {
		case err != nil:
			errs = append(errs, err)
		case j.force || hash != "" && hash == coming[name]:
		case found == edited:
			errs, advice = append(errs, input.Errorf(path, 0, "has been edited")), j.advice
		case found == foreign:
			errs, advice = append(errs, input.Errorf(path, 0, "was not written by %s", j.writer)), j.advice
		}
	}
	if errs == nil {
		return nil
	} else if len(errs) > maxNamed {
		errs = append(errs[:maxNamed], fmt.Errorf("and %d more files", len(errs)-maxNamed))
	}
	return errors.Join(append(errs, fmt.Errorf("nothing was written; %s", cmp.Or(advice, "write elsewhere")))...)
}

// sortOut divides files that are needed no more into those that may go and those
// that must stay, even by force.
func (j *judge) sortOut(names []string) (remove, keep []string) {
	for _, name := range names {
		if found, _, err := j.look(name); err == nil && found == ours {
			remove = append(remove, name)
		} else if err != nil || found != absent {
			keep = append(keep, name)
		}
	}
	return remove, keep
}
