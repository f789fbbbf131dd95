package verif

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/internal/parallel"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/verif/testbench"
)

// Exported is a job that Export wrote or left out.
type Exported struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
	Stats
	Reason string `json:"reason,omitempty"` // why it was left out
}

// Export writes each job into dir as the vector that Fill makes of it. It changes nothing
// unless all are ready, and replaces no file but an unedited one of an earlier export.
func Export(ctx context.Context, dir string, base spec.Params, jobs iter.Seq[Job]) ([]Exported, error) {
	return export(ctx, dir, base, jobs, func([]string) (map[string][]byte, error) { return nil, nil })
}

// ExportTestbench is Export with a Verilog test bench for the parameters p. It
// leaves out the jobs which that cannot play.
func ExportTestbench(ctx context.Context, dir string, p spec.Params, jobs iter.Seq[Job]) ([]Exported, error) {
	all := slices.Collect(jobs)
	for i, job := range all {
		if job.IsProbe() {
			return nil, fmt.Errorf("%s %s", job.Name, noVector)
		} else if job.unfit == "" {
			var err error
			if all[i].unfit, err = testbench.Unfit(job.Case, p); err != nil {
				return nil, err
			} else if job.FromUser && all[i].unfit != "" {
				return nil, fmt.Errorf("%s %s", job.Name, all[i].unfit)
			}
		}
	}
	if len(all) > 0 && !slices.ContainsFunc(all, func(job Job) bool { return job.unfit == "" }) {
		return nil, fmt.Errorf("the test bench could play no case: %s %s", all[0].Name, all[0].unfit)
	}
	return export(ctx, dir, p, slices.Values(all), func(names []string) (map[string][]byte, error) { return testbench.Files(p, names) })
}

// export also writes the files that beside makes of the vectors' names.
func export(ctx context.Context, dir string, base spec.Params, jobs iter.Seq[Job], beside func([]string) (map[string][]byte, error)) ([]Exported, error) {
	ctx, unwatch := input.Watch(ctx)
	defer unwatch()
	all := slices.Collect(jobs)
	var names []string
	for _, job := range all {
		if job.IsProbe() {
			return nil, fmt.Errorf("%s %s", job.Name, noVector)
		} else if input.Note(job.File); job.unfit == "" {
			names = append(names, job.vectorName())
		}
	}
	others, err := beside(names)
	if err != nil {
		return nil, err
	}
	if err := output.Check(ctx, dir, append(names, slices.Sorted(maps.Keys(others))...)...); err != nil {
		return nil, err
	}
	files, err := output.Begin(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer files.Discard()

	var exported []Exported
	for e, err := range parallel.Map(ctx, 0, slices.Values(all), func(ctx context.Context, job Job) (Exported, error) {
		return stageVector(ctx, files, dir, base, job)
	}) {
		if err != nil {
			return nil, err
		}
		exported = append(exported, e)
	}
	if err := files.Add(others); err != nil {
		return nil, err
	}
	if err := files.Commit(); err != nil {
		return nil, err
	}
	return exported, nil
}

func (j Job) vectorName() string { return j.stem + ".vec" }

func stageVector(ctx context.Context, files *output.Set, dir string, base spec.Params, job Job) (Exported, error) {
	if job.unfit != "" {
		return Exported{Name: job.Name, Reason: job.unfit}, nil
	}
	e := Exported{Name: job.Name, File: filepath.Join(dir, job.vectorName())}
	f, err := os.Create(files.Path(job.vectorName()))
	if err != nil {
		return e, err
	}
	e.Stats, err = Fill(f, cancellable(ctx, job.Case), base)
	return e, cmp.Or(err, f.Close())
}

// cancellable returns a case that stops when ctx ends.
func cancellable(ctx context.Context, c *vectors.Case) *vectors.Case {
	stopping := *c
	stopping.Steps = func(p spec.Params, emit vectors.Sink) error {
		return c.Steps(p, func(s vectors.Step) error { return cmp.Or(context.Cause(ctx), emit(s)) })
	}
	return &stopping
}
