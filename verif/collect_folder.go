package verif

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/input"
)

// inFolder finds the vectors and scenarios below dir, through links too. It
// leaves out hidden files and other TOML, such as parameters and profiles.
func inFolder(dir string) ([]Job, error) {
	s := search{visited: map[string]bool{}}
	if s.folder(dir); len(s.jobs)+len(s.errs) == 0 {
		return nil, fmt.Errorf("%s holds no vector (*.vec) or scenario (*.toml)", dir)
	}
	return s.jobs, errors.Join(s.errs...)
}

// search is a walk that enters each folder once, however many links lead to it.
type search struct {
	visited map[string]bool
	jobs    []Job
	errs    []error
}

func (s *search) failed(err error) bool {
	if err != nil {
		s.errs = append(s.errs, err)
	}
	return err != nil
}

func (s *search) folder(dir string) {
	place, err := filepath.Abs(dir)
	if err == nil {
		place, err = filepath.EvalSymlinks(place)
	}
	if s.failed(err) || s.visited[place] {
		return
	}
	s.visited[place] = true
	entries, err := os.ReadDir(dir)
	s.failed(err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			s.entry(filepath.Join(dir, entry.Name()))
		}
	}
}

func (s *search) entry(path string) {
	switch info, err := os.Stat(path); {
	case err != nil:
		if target, notLink := os.Readlink(path); notLink == nil { // which may have led to cases
			err = fmt.Errorf("%s is a broken link to %s: %w", path, target, errors.Unwrap(err))
		}
		s.failed(err)
	case info.IsDir():
		s.folder(path)
	case holdsCase(path):
		if jobs, err := inFile(path); !s.failed(err) {
			s.jobs = append(s.jobs, jobs...)
		}
	}
}

// holdsCase goes by a file's name, and for TOML by the tables that only a scenario
// has. A file that cannot be read counts, so that loading it says why.
func holdsCase(file string) bool {
	if !strings.EqualFold(filepath.Ext(file), ".toml") {
		return strings.EqualFold(filepath.Ext(file), ".vec")
	}
	var keys map[string]any
	text, err := input.ReadFile(file, input.MaxTOMLBytes)
	if err == nil {
		_, err = input.DecodeTOML(file, text, &keys)
	}
	for key := range keys {
		if slices.Contains([]string{"step", "steps", "config", "device", "domain", "log", "map"}, strings.ToLower(key)) {
			return true
		}
	}
	return err != nil
}
