// Package regress runs a matrix of parameter sets, tests and seeds, keeps each
// result as soon as it is known, and sums the results up.
// docs/reference/matrices.md describes the matrix file, and
// docs/guides/sign-off.md the folder of results.
package regress

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/paramfile"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

const (
	allSuites = "all"
	maxWeight = 1000
)

// matrix is the cases that a matrix file asks for.
type matrix struct {
	Seeds []uint64    `toml:"seeds"`
	Sets  []*paramSet `toml:"params"`
	Tests []*test     `toml:"test"`
}

// paramSet is one design of a matrix.
type paramSet struct {
	Name   string         `toml:"name"`
	File   string         `toml:"file"`
	Set    map[string]any `toml:"set"`
	RTL    string         `toml:"rtl"`
	Weight *float64       `toml:"weight"`

	rtl    *verif.RTL
	choice verif.Choice
	digest string // of its sources
	origin string
}

// test is the stimulus that is run for each of its parameter sets and seeds.
type test struct {
	Name    string   `toml:"name"`
	Suites  []string `toml:"suites"`
	Files   []string `toml:"files"`
	Random  int      `toml:"random"`
	Profile string   `toml:"profile"`
	Races   int      `toml:"races"`
	Params  []string `toml:"params"`
	Seeds   []uint64 `toml:"seeds"`

	files   []verif.Job
	profile *random.Profile
}

// loader checks a matrix file and opens what it names.
type loader struct {
	doc  *input.TOML
	dir  string // what the file's paths are relative to
	errs []error
}

// readMatrix reports every fault of the file at once. It builds nothing.
func readMatrix(file string) (*matrix, error) {
	text, err := input.ReadFile(file, input.MaxTOMLBytes)
	if err != nil {
		return nil, err
	}
	m, l := new(matrix), loader{dir: filepath.Dir(file)}
	if l.doc, err = input.DecodeTOML(file, text, m); err != nil {
		return nil, err
	}
	if len(m.Sets) == 0 {
		m.Sets = []*paramSet{{Name: "defaults"}}
	}
	if len(m.Tests) == 0 {
		l.fail("test", "the matrix has no [[test]]")
	}
	m.Seeds = l.seeds("seeds", m.Seeds, []uint64{1})
	var sets, tests []string
	for i, s := range m.Sets {
		at := fmt.Sprintf("params.%d.", i)
		sets = l.name(at, s.Name, sets)
		l.paramSet(at, s)
	}
	for i, t := range m.Tests {
		at := fmt.Sprintf("test.%d.", i)
		tests = l.name(at, t.Name, tests)
		t.Seeds = l.seeds(at+"seeds", t.Seeds, m.Seeds)
		l.choice(at, t, sets)
		l.stimulus(at, t)
	}
	if err := errors.Join(l.errs...); err != nil {
		return nil, err
	}
	for i, s := range m.Sets {
		if !slices.ContainsFunc(m.Tests, func(t *test) bool { return slices.Contains(t.Params, s.Name) }) {
			l.fail(fmt.Sprintf("params.%d.name", i), "no test runs on the parameter set %q", s.Name)
		}
	}
	return m, errors.Join(l.errs...)
}

func (l *loader) fail(key, format string, args ...any) {
	l.errs = append(l.errs, l.doc.Errorf(key, format, args...))
}

// check places an error, if there is one, at a key.
func (l *loader) check(key string, err error) {
	if err != nil {
		l.fail(key, "%w", err)
	}
}

// notEmpty refuses an empty name, as a template with an unset variable leaves.
func (l *loader) notEmpty(key, name string) bool {
	empty := name == "" && l.doc.Has(key)
	if empty {
		l.fail(key, "%s needs a name, and is given an empty string", key[strings.LastIndexByte(key, '.')+1:])
	}
	return !empty
}

func (l *loader) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.dir, name)
}

func (l *loader) name(at, name string, taken []string) []string {
	if strings.TrimSpace(name) == "" {
		l.fail(at+"name", "this table needs a name")
	} else if slices.Contains(taken, name) {
		l.fail(at+"name", "the name %q is used twice", name)
	}
	return append(taken, name)
}

func (l *loader) seeds(key string, seeds, otherwise []uint64) []uint64 {
	if seeds == nil {
		return otherwise
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(seeds))); len(seeds) == 0 || len(distinct) < len(seeds) {
		l.fail(key, "seeds must hold one or more numbers, each once")
	}
	return seeds
}

func (l *loader) paramSet(at string, s *paramSet) {
	if s.Weight == nil {
		s.Weight = new(1.0)
	} else if !(*s.Weight > 0 && *s.Weight <= maxWeight) {
		l.fail(at+"weight", "weight is %v, but must be above 0 and at most %d", *s.Weight, maxWeight)
	}
	l.notEmpty(at+"rtl", s.RTL)
	l.notEmpty(at+"file", s.File)
	of := fmt.Sprintf("the parameter set %q", s.Name)
	var err error
	if s.RTL != "" {
		if s.File != "" || s.Set != nil {
			l.fail(at+"rtl", "a folder of RTL has its own parameters, which file and set cannot change")
		}
		s.RTL = l.path(s.RTL)
		s.rtl, err = verif.OpenRTL(s.RTL)
		if l.check(at+"rtl", err); err == nil {
			s.choice = verif.FixedChoice(of, s.rtl.Params())
		}
		return
	}
	p, inFile := spec.Defaults(), []string(nil)
	if s.File != "" {
		p, inFile, err = paramfile.ReadNamed(l.path(s.File))
		l.check(at+"file", err)
	}
	l.errs = append(l.errs, paramfile.Apply(&p, l.doc, at+"set.", s.Set))
	s.rtl = verif.GeneratedRTL(rtlgen.Options{Params: p})
	s.choice = verif.FixedChoice(of, p)
	for key := range s.choice.Values {
		if s.Set[key] == nil && !slices.Contains(inFile, key) {
			s.choice.Open = append(s.choice.Open, key)
		}
	}
}

// choice checks the parameter sets that a test is limited to.
func (l *loader) choice(at string, t *test, sets []string) {
	if t.Params == nil {
		t.Params = sets
	} else if len(t.Params) == 0 {
		l.fail(at+"params", "params is empty; leave it out to mean every set")
	}
	for _, name := range t.Params {
		if !slices.Contains(sets, name) {
			l.fail(at+"params", "no parameter set is named %q; the sets are %s", name, strings.Join(sets, ", "))
		}
	}
}

func (l *loader) stimulus(at string, t *test) {
	if len(t.Suites) == 0 && len(t.Files) == 0 && t.Random == 0 && t.Races == 0 {
		l.fail(at, "the test %q runs nothing; give it suites, files, random or races", t.Name)
	}
	if t.Random < 0 {
		l.fail(at+"random", "random cannot be negative")
	}
	if t.Races < 0 {
		l.fail(at+"races", "races cannot be negative")
	}
	for _, name := range t.Suites {
		if name != allSuites && !verif.IsBuiltIn(name) {
			l.fail(at+"suites", "there is no suite or case %q; the suites are %s, or %s", name, strings.Join(verif.SuiteNames(), ", "), allSuites)
		}
	}
	l.notEmpty(at+"profile", t.Profile)
	for _, name := range t.Files {
		if !l.notEmpty(at+"files", name) {
			continue
		}
		jobs, err := verif.Collect(spec.Defaults(), []string{asPath(l.path(name))}, random.Run{})
		l.check(at+"files", err)
		t.files = append(t.files, jobs...)
	}
	if t.Profile != "" && t.Random == 0 {
		l.fail(at+"profile", "a profile needs random = N")
	}
	if t.hasProfileFile() {
		t.Profile = asPath(l.path(t.Profile))
	}
	var err error
	t.profile, err = random.LoadProfile(t.Profile)
	l.check(at+"profile", err)
}

func (t *test) hasProfileFile() bool {
	return t.Profile != "" && !slices.Contains(random.ProfileNames(), t.Profile)
}

// asPath keeps a file's name from being read as a flag, a suite or a profile.
func asPath(name string) string {
	if filepath.IsAbs(name) || strings.HasPrefix(name, "../") {
		return name
	}
	return "./" + name
}
