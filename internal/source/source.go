// Package source reads a folder of RTL: its list of files, what they include,
// and what they define.
package source

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/hdl"
	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/tool"
)

// ListName is the file that lists the sources.
const ListName = "files.f"

// maxFileBytes is far above the size of even a flattened netlist.
const maxFileBytes = 256 << 20

// Set is the sources of one design. Its names are relative to its folder, or absolute.
type Set struct {
	Files       []string // in the order listed
	IncludeDirs []string
	Defines     []string // NAME or NAME=VALUE

	dir      string
	memory   map[string][]byte
	contents map[string][]byte // of all that a compiler may read
}

// Read reads the folder dir or, if dir is empty, the one whose files are in memory.
func Read(dir string, memory map[string][]byte) (*Set, error) {
	s := &Set{dir: dir, memory: memory, IncludeDirs: []string{"."}, contents: map[string][]byte{}}
	list, err := s.read(ListName)
	if err == nil {
		list, err = input.ReadAll(ListName, bytes.NewReader(list), maxFileBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("a folder of RTL needs %s, which lists its sources: %w", ListName, err)
	}
	var errs []error
	for i, line := range lineEnd.Split(string(list), -1) {
		if err := s.parseLine(line); err != nil {
			errs = append(errs, input.Errorf(s.path(ListName), i+1, "%w", err))
		}
	}
	if len(errs) == 0 && len(s.Files) == 0 {
		errs = append(errs, fmt.Errorf("%s lists no source file", s.path(ListName)))
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	s.gather()
	return s, nil
}

var (
	lineEnd = regexp.MustCompile(`\r\n?|\n`)
	comment = regexp.MustCompile(`(^|\s)(//|#).*`)
)

func (s *Set) parseLine(line string) error {
	line = strings.TrimSpace(comment.ReplaceAllString(line, ""))
	if dirs, ok := strings.CutPrefix(line, "+incdir+"); ok {
		s.IncludeDirs = append(s.IncludeDirs, plusList(dirs)...)
	} else if defines, ok := strings.CutPrefix(line, "+define+"); ok {
		s.Defines = append(s.Defines, plusList(defines)...)
	} else if strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") {
		return fmt.Errorf("%q is not a source file, +incdir+FOLDER or +define+NAME=VALUE", line)
	} else if line != "" {
		return s.addFile(filepath.Clean(strings.Trim(line, `"`)))
	}
	return nil
}

func plusList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '+' })
}

func (s *Set) addFile(name string) (err error) {
	if !slices.Contains(s.Files, name) {
		s.Files = append(s.Files, name)
		s.contents[name], err = s.read(name)
	}
	return err
}

var verilogPattern = regexp.MustCompile(`\.(s?vh?|svi|inc)$`)

// gather adds to the listed files all that they include, and the Verilog in the
// include folders, where a compiler looks for modules that were not listed.
func (s *Set) gather() {
	for _, name := range s.Files {
		s.follow(name)
	}
	for _, dir := range s.IncludeDirs {
		for _, name := range s.list(dir) {
			if verilogPattern.MatchString(name) {
				s.include(name)
			}
		}
	}
}

func (s *Set) follow(name string) {
	for _, included := range hdl.Includes(s.contents[name]) {
		for _, candidate := range s.candidates(name, included) {
			s.include(candidate)
		}
	}
}

func (s *Set) has(name string) bool {
	_, found := s.contents[name]
	return found
}

// include adds a file if it is there. If one is needed and is not, the compiler says so.
func (s *Set) include(name string) {
	if s.has(name) {
		return
	}
	if text, err := s.read(name); err == nil {
		s.contents[name] = text
		s.follow(name)
	}
}

func (s *Set) inMemory(name string) bool { return s.dir == "" && !filepath.IsAbs(name) }

func (s *Set) path(name string) string {
	if filepath.IsAbs(name) || s.dir == "" {
		return name
	}
	// Not filepath.Join, which would take ".." back through a symbolic link.
	return strings.TrimSuffix(s.dir, "/") + "/" + name
}

func (s *Set) read(name string) ([]byte, error) {
	if s.inMemory(name) {
		if text, ok := s.memory[name]; ok {
			return text, nil
		}
		return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	path := s.path(name)
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes) {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", path, maxFileBytes>>20)
	}
	input.Note(path)
	return os.ReadFile(path)
}

func (s *Set) list(dir string) (names []string) {
	if s.inMemory(dir) {
		return slices.DeleteFunc(slices.Collect(maps.Keys(s.memory)), func(name string) bool { return filepath.Dir(name) != filepath.Clean(dir) })
	}
	entries, _ := os.ReadDir(s.path(dir)) // a folder that cannot be listed adds nothing
	for _, e := range entries {
		names = append(names, filepath.Join(dir, e.Name()))
	}
	return names
}

// Contents returns the text of every file that a compiler may read, by name.
func (s *Set) Contents() map[string][]byte { return s.contents }

// Digest changes whenever anything does that a compiler may read. It does not
// depend on where the folder is.
func (s *Set) Digest() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q\n", s.Files, s.IncludeDirs, s.Defines)
	for _, name := range slices.Sorted(maps.Keys(s.contents)) {
		fmt.Fprintf(h, "%q %x\n", name, sha256.Sum256(s.contents[name]))
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// Folder returns the folder that the names are relative to. A set that is in
// memory is first written to scratch.
func (s *Set) Folder(scratch string) (string, error) {
	if s.dir != "" {
		return s.dir, nil
	}
	local := maps.Clone(s.memory)
	maps.DeleteFunc(local, func(name string, _ []byte) bool { return !filepath.IsLocal(name) })
	return scratch, tool.WriteFiles(scratch, local)
}

// SearchFolders returns, as absolute paths, the folders where included files are looked for.
func (s *Set) SearchFolders() (folders []string, _ error) {
	base, err := filepath.Abs(s.dir)
	for _, dir := range s.searchDirs() {
		if !filepath.IsAbs(dir) {
			dir = base + "/" + dir
		}
		folders = append(folders, dir)
	}
	return folders, err
}

// searchDirs returns the include folders, and then those of the files.
func (s *Set) searchDirs() []string {
	dirs := slices.Clone(s.IncludeDirs)
	for _, name := range slices.Sorted(maps.Keys(s.contents)) {
		if dir := filepath.Dir(name); !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// CheckUnchanged reports a file that was edited since Read, so that a build is
// never cached under the digest of other sources.
func (s *Set) CheckUnchanged() error {
	for name, text := range s.contents {
		if now, err := s.read(name); err != nil || !bytes.Equal(now, text) {
			return fmt.Errorf("%s changed while it was being compiled; try again", s.path(name))
		}
	}
	return nil
}
