package verif

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/vectors/scenario"
	"github.com/aakit/aakit/vectors/suites"
	"github.com/aakit/aakit/verif/internal/probe"
)

// Load reads a scenario if its name ends in .toml, and a vector otherwise.
func Load(file string) (*vectors.Case, error) {
	if strings.EqualFold(filepath.Ext(file), ".toml") {
		return scenario.Load(file)
	}
	return vectors.Load(file)
}

// Collect returns the jobs that targets name: files, folders of them, built-in
// suites and their cases. No target means every suite. The cases of extra come
// last. Every file is checked, and every bad one reported, before anything runs.
func Collect(p spec.Params, targets []string, extra random.Run) ([]Job, error) {
	var jobs []Job
	var errs []error
	add := func(more []Job, err error) { jobs, errs = append(jobs, more...), append(errs, err) }
	if len(targets) == 0 {
		add(builtIn(p))
		add(probes(p, probe.Suite), nil)
	}
	for _, target := range targets {
		switch info, err := os.Stat(target); {
		case err == nil && info.IsDir():
			add(inFolder(target))
		case err == nil:
			add(inFile(target))
		case suites.Has(target):
			add(builtIn(p, target))
		case probes(p, target) != nil:
			add(probes(p, target), nil)
		case errors.Is(err, fs.ErrNotExist):
			add(nil, fmt.Errorf("%s: there is no such file, folder or suite; the suites are %s", target, strings.Join(SuiteNames(), ", ")))
		default:
			add(nil, err)
		}
	}
	for i := range jobs {
		jobs[i].named = slices.Contains(targets, jobs[i].Name)
	}
	jobs = append(jobs, RandomJobs(extra)...)
	nameFiles(jobs)
	return jobs, errors.Join(errs...)
}

// SuiteNames returns the names of the built-in suites, the probes' among them.
func SuiteNames() []string { return append(suites.Names(), probe.Suite) }

// IsBuiltIn reports whether name is a built-in suite, or a case of one as SUITE/CASE.
func IsBuiltIn(name string) bool { return suites.Has(name) || probes(spec.Defaults(), name) != nil }

// CollectOne is Collect for a target that must be one case, which can run.
func CollectOne(p spec.Params, target string) (Job, error) {
	jobs, err := Collect(p, []string{target}, random.Run{})
	switch {
	case err != nil:
		return Job{}, err
	case len(jobs) != 1 && jobs[0].HasVector():
		return Job{}, fmt.Errorf("%s holds %d cases; name one, such as %s", target, len(jobs), jobs[0].Name)
	}
	_, err = jobs[0].Case()
	return jobs[0], err
}

func builtIn(p spec.Params, names ...string) (jobs []Job, err error) {
	cases, skipped, err := suites.Select(p, names...)
	for i, c := range cases {
		brief := i > 0 && path.Dir(c.Name) == path.Dir(cases[i-1].Name) // the first of each suite reads every log
		jobs = append(jobs, caseTest{Case: c, brief: brief}.job(c.Name))
	}
	for _, s := range skipped {
		jobs = append(jobs, Job{Name: s.Name, Unfit: "needs " + s.Needs, test: caseTest{}, stem: s.Name})
	}
	return jobs, err
}

func inFile(file string) ([]Job, error) {
	c, err := Load(file)
	if err != nil {
		return nil, err
	}
	c.Name, c.FromUser = file, true
	job := CaseJob(c)
	job.stem = strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	return []Job{job}, nil
}

var notInFileNames = regexp.MustCompile(`[^\pL\pN_-]+`)

// nameFiles makes the jobs' stems plain and distinct, also where case is ignored.
func nameFiles(jobs []Job) {
	taken := map[string]bool{}
	for i := range jobs {
		plain := notInFileNames.ReplaceAllString(jobs[i].stem, "-")
		stem := plain
		for n := 2; taken[strings.ToLower(stem)]; n++ {
			stem = fmt.Sprintf("%s-%d", plain, n)
		}
		jobs[i].stem, taken[strings.ToLower(stem)] = stem, true
	}
}
