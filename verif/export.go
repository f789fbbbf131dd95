package verif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// ExportVerdict is the result of aakit vectors. After a failure nothing is written.
type ExportVerdict struct {
	OK      bool       `json:"ok"`
	Vectors []Exported `json:"vectors,omitempty"`
	Failure *Failure   `json:"failure,omitempty"`
}

// Export writes each job into dir as a vector that expects all that the model does. With
// withBench it adds a Verilog test bench for the parameters p, and leaves out the built-in jobs
// that this cannot play. It changes nothing unless all files are ready, and replaces no file
// but an unedited one of an earlier export.
func Export(ctx context.Context, dir string, p spec.Params, jobs []Job, withBench bool) (*ExportVerdict, error) {
	ctx, unwatch := input.Watch(ctx)
	defer unwatch()
	jobs = slices.Clone(jobs)
	names, err := vectorNames(jobs, p, withBench)
	var bench map[string][]byte
	if err == nil && withBench {
		bench, err = testbench.Files(p, names)
	}
	if err != nil {
		return nil, err
	}
	if err := output.Check(ctx, dir, append(names, slices.Sorted(maps.Keys(bench))...)...); err != nil {
		return nil, err
	}
	files, err := output.Begin(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer files.Discard()

	report := &ExportVerdict{OK: true}
	for e, err := range parallel.Map(ctx, 0, slices.Values(jobs), func(ctx context.Context, job Job) (Exported, error) {
		return stageVector(ctx, files, dir, p, job)
	}) {
		if f, failed := errors.AsType[*Failure](err); failed {
			return &ExportVerdict{Failure: f}, nil
		} else if err != nil {
			return nil, err
		}
		report.Vectors = append(report.Vectors, e)
	}
	if err := files.Add(bench); err != nil {
		return nil, err
	}
	return report, files.Commit()
}

// vectorNames returns the files that the jobs become. It marks as unfit those that a test bench cannot play.
func vectorNames(jobs []Job, p spec.Params, withBench bool) (names []string, _ error) {
	for i, job := range jobs {
		if job.Unfit != "" {
			continue
		}
		c, err := job.Case()
		if err == nil && withBench {
			jobs[i].Unfit, err = testbench.Unfit(c, p)
		}
		switch {
		case err != nil:
			return nil, err
		case jobs[i].Unfit == "":
			input.Note(c.File)
			names = append(names, job.vectorName())
		case c.FromUser:
			return nil, fmt.Errorf("%s %s", job.Name, jobs[i].Unfit)
		}
	}
	if err := CheckSomeFit(jobs); err != nil {
		return nil, fmt.Errorf("there is nothing to write, as %w", err)
	}
	return names, nil
}

func (j Job) vectorName() string { return j.stem + ".vec" }

func stageVector(ctx context.Context, files *output.Set, dir string, base spec.Params, job Job) (Exported, error) {
	c, unfit := job.Case()
	if unfit != nil {
		return Exported{Name: job.Name, Reason: job.Unfit}, nil
	}
	e := Exported{Name: job.Name, File: filepath.Join(dir, job.vectorName())}
	f, err := os.Create(files.Path(job.vectorName()))
	if err != nil {
		return e, err
	}
	e.Stats, err = fill(f, cancellable(ctx, c), base)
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
