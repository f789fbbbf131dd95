package regress

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

// maxCases limits a matrix, whose results are all held in memory.
const maxCases = 250_000

// ID names a case of a matrix. It does not depend on where the matrix is kept.
type ID struct {
	Set  string `json:"set"`
	Test string `json:"test"`
	Seed uint64 `json:"seed"`
	Case string `json:"case"`
}

func (id ID) String() string {
	return fmt.Sprintf("%s, %s, seed %d, %s", id.Set, id.Test, id.Seed, id.Case)
}

// entry is a case of the matrix, with all that it takes to run it.
type entry struct {
	ID
	set *paramSet
	job verif.Job
}

// Regression is a matrix, expanded to its cases, and the folder of its results.
type Regression struct {
	file    string
	matrix  *matrix
	entries []entry // set by set
	store   store
}

// Open reads the matrix in file, whose results are kept in dir. It writes nothing.
func Open(file, dir string) (*Regression, error) {
	m, err := readMatrix(file)
	if err != nil {
		return nil, err
	}
	r := &Regression{file: file, matrix: m, store: store{dir: dir}}
	for _, s := range m.Sets {
		if s.digest, err = s.rtl.Digest(s.rtl.Params()); err != nil {
			return nil, err
		}
		if s.origin, err = s.rtl.Origin(); err != nil {
			return nil, err
		}
		if err := r.expand(s); err != nil {
			return nil, err
		}
	}
	r.store.run, err = r.fingerprint()
	return r, err
}

func (r *Regression) expand(s *paramSet) error {
	builtIn, err := verif.Collect(s.rtl.Params(), nil, random.Run{})
	if err != nil {
		return err
	}
	for _, t := range r.matrix.Tests {
		if !slices.Contains(t.Params, s.Name) {
			continue
		}
		chosen := slices.DeleteFunc(slices.Clone(builtIn), t.leavesOut)
		files := slices.Clone(t.files)
		if err := s.choice.Admit(files); err != nil {
			return errors.Join(err, input.Errorf(r.file, 0, "the test %q has files that do not fit %s; its key params can name the sets that they fit", t.Name, s.choice.Of))
		}
		requests, races := math.Ceil(float64(t.Random)**s.Weight), math.Ceil(float64(t.Races)**s.Weight)
		each := float64(len(chosen)+len(t.files)) + math.Ceil(requests/random.CaseRequests) + races
		if float64(len(r.entries))+each*float64(len(t.Seeds)) > maxCases {
			return input.Errorf(r.file, 0, "with the test %q the matrix passes the limit of %d cases, where %d random requests make a case; split it",
				t.Name, maxCases, random.CaseRequests)
		}
		for _, seed := range t.Seeds {
			r.addCell(s, t, seed, chosen, files, int(requests), int(races))
		}
	}
	return nil
}

func (t *test) leavesOut(builtIn verif.Job) bool {
	return !slices.ContainsFunc(t.Suites, func(name string) bool {
		return name == allSuites || name == builtIn.Name || name == path.Dir(builtIn.Name)
	})
}

// addCell adds the cases of one parameter set, test and seed.
func (r *Regression) addCell(s *paramSet, t *test, seed uint64, builtIn, files []verif.Job, requests, races int) {
	seen := map[string]bool{} // a file may be named twice, as through its folder
	generated := append(verif.Races(seed, races), verif.RandomJobs(random.Run{Seed: seed, Requests: requests, Profile: t.profile})...)
	add := func(name string, job verif.Job) {
		if !seen[name] {
			seen[name] = true
			r.entries = append(r.entries, entry{ID{s.Name, t.Name, seed, name}, s, job})
		}
	}
	for _, job := range builtIn {
		add(job.Name, job)
	}
	for _, job := range files {
		job.Args = []string{asPath(filepath.Clean(job.Name))}
		add(r.relative(job.Name), job)
	}
	for _, job := range generated {
		add(job.Name, job)
	}
}

// relative names a file as the matrix does.
func (r *Regression) relative(file string) string {
	dir, err1 := filepath.Abs(filepath.Dir(r.file))
	whole, err2 := filepath.Abs(file)
	name, err3 := filepath.Rel(dir, whole)
	if errors.Join(err1, err2, err3) != nil {
		return file
	}
	return name
}

// fingerprint is a hash of all that a result depends on: this program, which
// holds the model and the suites, each design, the cases and the files they read.
func (r *Regression) fingerprint() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	h, files := sha256.New(), []string{program}
	for _, s := range r.matrix.Sets {
		fmt.Fprintf(h, "%q %v %s %v %v\n", s.Name, s.rtl.Params(), s.digest, s.rtl.Stock, *s.Weight)
	}
	for _, t := range r.matrix.Tests {
		fmt.Fprintf(h, "%q %d\n", t.Name, t.Random)
		if t.hasProfileFile() {
			files = append(files, t.Profile)
		} else {
			fmt.Fprintf(h, "%q\n", t.Profile)
		}
		for _, job := range t.files {
			files = append(files, job.Name)
		}
	}
	for _, e := range r.entries {
		fmt.Fprintf(h, "%#v\n", e.ID)
	}
	for _, file := range files {
		sum, err := hashFile(file)
		if err != nil {
			return "", err
		}
		h.Write(sum)
	}
	return fmt.Sprintf("%.8x", h.Sum(nil)), nil
}

func hashFile(name string) ([]byte, error) {
	f, err := input.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return h.Sum(nil), err
}

// command returns how aakit verify is started on the entry's design. It names the
// parameters of the set that the case would not take of itself.
func (e entry) command() verif.Command {
	command := verif.Command{Program: "aakit"}
	named, older := vectors.Config{}, vectors.Config{}
	if c, err := e.job.Case(); err == nil {
		older = c.OlderDefaults()
	}
	for _, d := range spec.ParamDecls() {
		_, implied := older[d.Key]
		if value := e.set.choice.Values[d.Key]; value != d.Default || implied && !slices.Contains(e.set.choice.Open, d.Key) {
			named[d.Key] = value
		}
	}
	if e.set.RTL != "" {
		command.Design = []string{"--rtl", e.set.RTL}
	} else if len(named) > 0 {
		command.Design = []string{"--set", strings.ReplaceAll(named.String(), " ", ",")}
	}
	return command
}
