package regress

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/tool"
)

// cancelWait bounds the wait for scancel.
const cancelWait = 30 * time.Second

// Slurm says how to run as a job array. The nodes must see this program, the
// current folder, the matrix and the results at the paths that they have here.
type Slurm struct {
	Tasks   int      // each is a shard
	Cores   int      // of each task
	Options []string // for sbatch, such as --partition=long
	// Command runs the same batch on one machine, and takes --shard I/N after it.
	Command []string

	throttle string // of the user's --array, such as %2
}

var (
	// sbatchOption matches --array and --job-name as sbatch takes them: also short, cut short, or without their value.
	sbatchOption = regexp.MustCompile(`(?s)^(?:(--ar(?:r|ra|ray)?|--job(?:-|-n|-na|-nam|-name)?)(?:[= ]|$)|(-a|-J) ?)(.*)`)
	arrayRange   = regexp.MustCompile(`^(?:1-([1-9]\d{0,8}))?(%[1-9]\d*)?$`)
)

// TakeOptions reads those of the Options that Submit must give itself, and refuses
// what it cannot honour. Unless Tasks is fixed, an --array sets it.
func (s *Slurm) TakeOptions(tasksFixed bool) error {
	var rest []string
	for i := 0; i < len(s.Options); i++ {
		option := sbatchOption.FindStringSubmatch(s.Options[i])
		if option == nil {
			rest = append(rest, s.Options[i])
			continue
		}
		name, value := option[1]+option[2], option[3]
		if value == "" && i+1 < len(s.Options) {
			i++
			value = s.Options[i]
		}
		array := arrayRange.FindStringSubmatch(value)
		switch {
		case !strings.HasPrefix(strings.TrimLeft(name, "-"), "a"):
			return fmt.Errorf("--sbatch=%s: the job has a name of its own, by which it is cancelled; label it with --sbatch=--comment=TEXT", name)
		case array == nil || value == "":
			return fmt.Errorf("--sbatch=--array=%s: the tasks are the shards from 1 to N, so expected 1-N, 1-N%%LIMIT or %%LIMIT", value)
		case array[1] != "" && tasksFixed && array[1] != strconv.Itoa(s.Tasks):
			return fmt.Errorf("--sbatch=--array=%s does not fit --tasks %d; leave one of them out", value, s.Tasks)
		case array[1] != "":
			s.Tasks, _ = strconv.Atoi(array[1])
		}
		s.throttle = array[2]
	}
	s.Options = rest
	return nil
}

// script is the batch script. Slurm reads options from it only up to its first
// command, and all that comes from the user stands below that, quoted.
func (s Slurm) script(workDir string) string {
	return fmt.Sprintf("#!/bin/sh\n# One task of aakit regress.\nset -eu\ncd %s\nexec %s --shard \"$SLURM_ARRAY_TASK_ID/%d\"\n",
		shellescape.Quote(workDir), shellescape.QuoteCommand(s.Command), s.Tasks)
}

// Submit runs the pending cases under Slurm, and waits for them. If ctx ends,
// it cancels the job. An error is never a failed check.
func (b *Batch) Submit(ctx context.Context, s Slurm) error {
	if len(b.pending) == 0 {
		return nil
	}
	s.Tasks = min(s.Tasks, len(b.r.entries))
	name := fmt.Sprintf("aakit-%.10s", rand.Text())
	dir, err := filepath.Abs(filepath.Join(b.r.store.dir, "slurm", name))
	if err != nil {
		return err
	}
	if strings.Contains(dir, `\`) {
		return fmt.Errorf("%s: Slurm cannot name logs below a path with a backslash; choose another folder with -o", dir)
	}
	if err := s.writeScript(dir); err != nil {
		return err
	}
	logrus.WithFields(logrus.Fields{"job": name, "tasks": s.Tasks, "logs": dir}).Info("submitting")
	logs := strings.ReplaceAll(dir, "%", "%%") + "/%a.log"                                                     // a pattern, which Slurm expands
	args := slices.Concat([]string{"--cpus-per-task=" + strconv.Itoa(s.Cores), "--output=" + logs}, s.Options, // which win over those before them
		[]string{"--wait", "--job-name=" + name, fmt.Sprintf("--array=1-%d%s", s.Tasks, s.throttle), scriptName})
	_, sbatchErr := tool.System{}.Run(ctx, tool.Command{Name: "sbatch", Args: args, Dir: dir})
	if _, missing := errors.AsType[*tool.MissingError](sbatchErr); missing {
		return errors.Join(sbatchErr, os.RemoveAll(dir))
	}
	if ctx.Err() != nil {
		ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), cancelWait)
		defer stop()
		_, err := tool.System{}.Run(ctx, tool.Command{Name: "scancel", Args: []string{"--name=" + name}})
		return errors.Join(errStopped, err)
	}
	// sbatch also fails when a case does, so the results tell whether the tasks did their work.
	left, err := b.unfinished()
	if err == nil && left > 0 {
		err = errors.Join(fmt.Errorf("the job left %d of %d cases without a result; its logs are in %s", left, len(b.pending), dir), sbatchErr)
	}
	return err
}

const scriptName = "task.sh"

func (s Slurm) writeScript(dir string) error {
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, scriptName), []byte(s.script(workDir)), 0o777)
}

// unfinished counts the pending cases that have no new result.
func (b *Batch) unfinished() (left int, err error) {
	h, err := b.r.store.read()
	for _, e := range b.pending {
		if h.current[e.ID].Finished.Equal(b.before[e.ID].Finished) {
			left++
		}
	}
	return left, err
}
