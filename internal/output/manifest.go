package output

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aakit/aakit/internal/input"
)

// ManifestName is the file that holds the Manifest.
const ManifestName = "aakit-manifest.json"

const maxManifestBytes = 1 << 20

// Manifest records how aakit gen made a folder. It takes the place of recordName.
type Manifest struct {
	Version string            `json:"version"`
	Command string            `json:"command"`
	Top     string            `json:"top"`
	Use     map[string]string `json:"use,omitempty"` // users' files, by module
	Hashes  map[string]string `json:"sha256"`        // generated files, by name
}

// ReadBack is input.ReadFile for what an earlier run wrote, which does not become an input by that.
func ReadBack(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return input.ReadAll(path, f, limit)
}

// ReadManifest returns an empty Manifest if dir has none.
func ReadManifest(dir string) (Manifest, error) {
	var m Manifest
	path := filepath.Join(dir, ManifestName)
	text, err := ReadBack(path, maxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return Manifest{}, input.Errorf(path, 0, "not a manifest of aakit gen: %v", err)
	}
	for name := range m.Hashes {
		if !filepath.IsLocal(name) || name != filepath.Base(name) {
			return Manifest{}, input.Errorf(path, 0, "%q is not a file of this folder", name)
		}
	}
	return m, nil
}

// Changes lists what Update did to each file, by name.
type Changes struct {
	Written, Unchanged []string
	Removed            []string // no longer generated
	Kept               []string // no longer generated, but edited
}

// Update makes dir hold files, and m with their hashes, in place of those that old
// lists. It does not touch a file that is already right. The files named in
// equivalent say the same in the user's own spelling, so one of them that may not
// be replaced stays, and is no reason to refuse. If it is an input that is still as
// an earlier run wrote it, it is renewed: nothing is lost, and its banner stays true.
func Update(ctx context.Context, dir string, files map[string][]byte, m, old Manifest, equivalent []string) (Changes, error) {
	s, err := Begin(ctx, dir)
	if err != nil {
		return Changes{}, err
	}
	defer s.Discard()
	j := newJudge(ctx, dir)
	j.writer, j.advice = "aakit gen", "keep a module of your own outside the folder and give --use MODULE=FILE, or overwrite with --force"
	c, err := j.plan(files, &m, old, equivalent)
	if err != nil {
		return Changes{}, err
	}
	changed := maps.Clone(files)
	maps.DeleteFunc(changed, func(name string, _ []byte) bool { return slices.Contains(c.Unchanged, name) })
	manifest, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return Changes{}, err
	}
	// The manifest goes last, so that an update that was killed can be run again.
	if err := cmp.Or(s.Add(changed), s.Add(map[string][]byte{ManifestName: append(manifest, '\n')})); err != nil {
		return Changes{}, err
	}
	if _, err := s.seal(); err != nil {
		return Changes{}, err
	}
	return c, s.transact(func(t *transaction) error { return t.move(s.names, c.Removed) })
}

// plan also fills in the hashes of m.
func (j *judge) plan(files map[string][]byte, m *Manifest, old Manifest, equivalent []string) (c Changes, err error) {
	if _, _, err := j.look(ManifestName); err != nil {
		return c, err
	}
	j.known, m.Hashes = hashes{}, map[string]string{}
	var stale, renewed []string
	for _, name := range slices.Sorted(maps.Keys(old.Hashes)) {
		j.known[name] = []string{old.Hashes[name]}
		if _, current := files[name]; !current {
			stale = append(stale, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		m.Hashes[name], _ = hashText(bytes.NewReader(files[name])) // memory can always be read
		switch _, found, _ := j.look(name); {
		case found == m.Hashes[name]:
			c.Unchanged = append(c.Unchanged, name)
		case slices.Contains(equivalent, name) && j.refuse([]string{name}, nil) != nil:
			if found, _ = hashFile(filepath.Join(j.dir, name)); found == old.Hashes[name] && found != m.Hashes[name] {
				renewed = append(renewed, name)
			} else {
				c.Unchanged = append(c.Unchanged, name)
			}
		default:
			c.Written = append(c.Written, name)
		}
	}
	c.Removed, c.Kept = j.sortOut(stale)
	err = j.refuse(c.Written, nil)
	c.Written = slices.Sorted(slices.Values(append(c.Written, renewed...)))
	return c, err
}
