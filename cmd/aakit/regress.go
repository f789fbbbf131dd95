package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/regress"
)

// regressFlags are the flags of regress.
type regressFlags struct {
	dir       string
	selection regress.Selection
	shard     string
	launcher  string
	local     regress.Local
	slurm     regress.Slurm
	merge     []string
	quick     bool
	status    bool
	shrink    bool
}

func regressCommand() *cobra.Command {
	var f regressFlags
	cmd := &cobra.Command{
		Use:   "regress MATRIX",
		Short: "Run a matrix of parameter sets, tests and seeds, here or under Slurm",
		Long: "Cross-check every case of the matrix in a TOML file, and group the failures by signature.\n" +
			"Each result is kept as soon as it is known, so the same command resumes a run that was stopped.",
		Example: "  aakit regress nightly.toml -o results\n  aakit regress nightly.toml -o results --failed --shrink\n" +
			"  aakit regress nightly.toml -o results --launcher slurm --tasks 50 --sbatch=--partition=long",
		Args: cobra.MatchAll(f.withdraw, cobra.ExactArgs(1)),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.dir, "output", "o", "regress-results", "`folder` of the results")
	flags.IntVarP(&f.local.Workers, "jobs", "j", 0, "cases to run at once (default: one for each core, or one in each Slurm task)")
	flags.BoolVar(&f.quick, "quick", false, "build simulators that are ready sooner and run slower")
	flags.StringVar(&f.launcher, "launcher", "local", "run on `local` cores, or as a slurm job array")
	flags.IntVar(&f.slurm.Tasks, "tasks", 8, "tasks of the job array")
	flags.StringArrayVar(&f.slurm.Options, "sbatch", nil, "an `option` for sbatch, such as --sbatch=--time=60; may be repeated")
	flags.StringVar(&f.shard, "shard", "", "run only part `I/N` of the cases, with I from 1 to N")
	flags.StringArrayVar(&f.merge, "merge", nil, "take in the results of a shard's `folder`, and run nothing; may be repeated")
	flags.BoolVar(&f.status, "status", false, "sum up the results so far, and run nothing")
	flags.BoolVar(&f.selection.Failed, "failed", false, "run only the cases that failed last, also after the RTL has changed")
	flags.StringSliceVar(&f.selection.Signatures, "signature", nil, "like --failed, for the failures with this signature's `ID`")
	flags.BoolVar(&f.shrink, "shrink", false, "afterwards, cut one failure of each signature down to a least vector")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if flags.Changed("output") { // otherwise it may lie beyond the bad flag
			err = errors.Join(err, f.withdraw(cmd, nil))
		}
		return err
	})
	for _, idle := range []string{"merge", "status"} {
		for _, running := range []string{"failed", "signature", "launcher", "shrink"} {
			cmd.MarkFlagsMutuallyExclusive(idle, running)
		}
	}
	forceFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

// withdraw takes the last verdict back, ahead of every check that could end the command.
func (f *regressFlags) withdraw(*cobra.Command, []string) error {
	if f.status || f.dir == "" {
		return nil
	}
	return regress.Withdraw(f.dir)
}

func (f *regressFlags) check(cmd *cobra.Command) error {
	switch given := cmd.Flags().Changed; {
	case f.launcher != "local" && f.launcher != "slurm":
		return fmt.Errorf("--launcher %s: expected local or slurm", f.launcher)
	case f.launcher == "local" && (given("tasks") || given("sbatch")):
		return errors.New("--tasks and --sbatch need --launcher slurm")
	case f.launcher == "slurm" && given("shard"):
		return errors.New("--launcher slurm makes its own shards; --tasks says how many")
	case f.local.Workers < 0 || f.slurm.Tasks < 1:
		return errors.New("--jobs cannot be negative, and --tasks must be 1 or more")
	case given("shard"):
		i, n, _ := strings.Cut(f.shard, "/")
		shard, err1 := strconv.Atoi(i)
		shards, err2 := strconv.Atoi(n)
		if err1 != nil || err2 != nil || shard < 1 || shard > shards {
			return fmt.Errorf("--shard %s: expected I/N with I from 1 to N, such as 2/8", f.shard)
		}
		f.selection.Shard, f.selection.Shards = shard, shards
	}
	if f.quick {
		f.local.Variant = sim_wrap.Quick
	}
	return f.slurm.TakeOptions(cmd.Flags().Changed("tasks"))
}

func (f *regressFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	r, err := regress.Open(args[0], f.dir)
	if err == nil && !f.status {
		err = checkOutput(cmd.Context(), f.dir, regress.SummaryName)
	}
	if err == nil && f.merge != nil {
		err = r.Merge(f.merge)
	}
	if err != nil {
		return err
	}
	batch, err := r.Select(f.selection)
	if err != nil {
		return err
	}
	runErr := f.launch(cmd, batch, args[0])
	if runErr == nil && f.shrink {
		runErr = r.Shrink(cmd.Context(), f.local.Variant)
	}
	summary, err := r.Summarize(runErr != nil)
	if err != nil {
		return errors.Join(runErr, err)
	}
	err = printResult(cmd, summary)
	if !f.status || summary.NotRun < len(summary.Cases) { // a look at another run's folder leaves it alone
		err = errors.Join(err, r.Save(cmd.Context(), summary))
	}
	if err = errors.Join(runErr, err); err != nil {
		return err
	}
	if !batch.Passed(summary) {
		return errCheckFailed
	}
	return nil
}

func (f *regressFlags) launch(cmd *cobra.Command, batch *regress.Batch, matrix string) error {
	if f.status || f.merge != nil {
		return nil
	}
	if f.launcher == "local" {
		bar := newProgressBar(cmd, max(batch.Pending(), 1))
		defer bar.clear()
		f.local.Progress = bar.advance
		return batch.Run(cmd.Context(), f.local)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	f.slurm.Cores = max(f.local.Workers, 1)
	f.slurm.Command = []string{self, "regress", verif.AsArgument(matrix), "--output=" + f.dir, fmt.Sprint("--jobs=", f.slurm.Cores),
		fmt.Sprint("--quick=", f.quick), fmt.Sprint("--failed=", f.selection.Failed)}
	if output.Forced(cmd.Context()) {
		f.slurm.Command = append(f.slurm.Command, "--force")
	}
	for _, id := range f.selection.Signatures {
		f.slurm.Command = append(f.slurm.Command, "--signature="+id)
	}
	return batch.Submit(cmd.Context(), f.slurm)
}
