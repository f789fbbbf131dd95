package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/cache"
	"github.com/aakit/aakit/internal/hdl"
	"github.com/aakit/aakit/internal/tool"
)

// IncludesByMacro reports whether Read may have missed a file that a compiler reads.
func (s *Set) IncludesByMacro() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.contents)), hdl.IncludesByMacro)
}

// Ask adds to the set every file that the compiler says it reads. An answer is
// cached under the digest of the files known when it was given, so the compiler
// is asked until it names no other: an edit of any of them is then a new question.
func (s *Set) Ask(ctx context.Context, c Compiler, runner tool.Runner, answers cache.Cache, top string) error {
	if s.dir == "" && !slices.ContainsFunc(s.Files, filepath.IsAbs) && !s.IncludesByMacro() {
		return nil // as with the kit's own RTL, all of which is in memory
	}
	version, err := runner.Run(ctx, tool.Command{Name: c.name, Args: []string{c.versionFlag}})
	if err != nil {
		return err
	}
	var added []string // some of which may be gone
	for known := -1; known != len(added); {
		known = len(added)
		question := cache.Name(".reads", version, c.list(s, top, ""), s.Digest(), added)
		names, err := s.answer(ctx, c, runner, answers, top, question)
		if err != nil {
			return err
		}
		for _, name := range names {
			if name = s.shortest(name); !s.has(name) && !slices.Contains(added, name) {
				added = append(added, name)
				s.includeNamesakes(name)
			}
		}
	}
	return nil
}

// answer returns the files that the compiler reads.
func (s *Set) answer(ctx context.Context, c Compiler, runner tool.Runner, answers cache.Cache, top, question string) (names []string, _ error) {
	file, err := answers.Open(ctx, question, func(scratch, path string) error {
		dir, err := s.Folder(filepath.Join(scratch, "rtl"))
		if err != nil {
			return err
		}
		if _, err := runner.Run(ctx, tool.Command{Name: c.name, Args: c.list(s, top, scratch), Dir: dir}); err != nil {
			return fmt.Errorf("the RTL does not compile: %w", err)
		}
		return errors.Join(s.CheckUnchanged(), os.Rename(filepath.Join(scratch, readsName), path))
	})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	list, err := io.ReadAll(file)
	for _, m := range c.entry.FindAllStringSubmatch(string(list), -1) {
		if !strings.HasPrefix(filepath.Base(m[1]), "verilator_bin") { // Verilator lists itself
			names = append(names, strings.NewReplacer(c.escapes...).Replace(m[1]))
		}
	}
	return names, err
}

// shortest cleans a name, unless ".." after a symbolic link makes that another file's.
func (s *Set) shortest(name string) string {
	clean := filepath.Clean(name)
	given, err := os.Stat(s.path(name))
	if cleaned, _ := os.Stat(s.path(clean)); err == nil && !s.inMemory(name) && !os.SameFile(given, cleaned) {
		return name
	}
	return clean
}

// includeNamesakes adds a file, and any that the same include would find in
// another folder, so that one which comes to hide it changes the digest.
func (s *Set) includeNamesakes(name string) {
	s.include(name)
	dirs := s.searchDirs()
	for _, from := range dirs {
		if included, err := filepath.Rel(from, name); err == nil {
			for _, dir := range dirs {
				s.include(filepath.Join(dir, included))
			}
		}
	}
}
