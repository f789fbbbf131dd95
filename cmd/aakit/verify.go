package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/verif"
)

// verifyFlags are the flags of verify.
type verifyFlags struct {
	rtl         rtlFlags
	cases       caseFlags
	runner      verif.Runner
	timing      string
	waves       bool
	shrink      bool
	maxFailures int
}

func verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [PATH or SUITE...]",
		Short: "Run vectors and scenarios on the model and on the RTL, and compare",
		Long: "Run vectors (*.vec), scenarios (*.toml), folders of them and built-in suites on the\n" +
			"model and on the RTL, and compare the two. With no argument, run every built-in suite,\n" +
			"the probes and a few races; with --sim icarus, which is far slower, the suite smoke.",
		Example: "  aakit verify\n  aakit verify --random 100000 --set data_width=64\n  aakit verify my.vec --rtl my_rtl --waves",
		RunE:    f.run,
	}
	f.rtl.register(cmd)
	f.rtl.registerSim(cmd)
	f.cases.register(cmd)
	flags := cmd.Flags()
	flags.IntVarP(&f.runner.Workers, "jobs", "j", 0, "cases to run at once (default: one for each core)")
	flags.StringVar(&f.timing, "timing", "both", "run each case with the timing `steady`, stalled or both")
	flags.BoolVar(&f.waves, "waves", false, "record a waveform of the cycles before each failure")
	flags.StringVar(&f.runner.WavesDir, "waves-dir", "waves", "`folder` for the waveforms")
	flags.Uint64Var(&f.runner.WavesCycles, "waves-cycles", 2000, "cycles to record before a failure")
	flags.BoolVar(&f.shrink, "shrink", false, "cut each failed case down to the least vector that fails alike")
	flags.StringVar(&f.runner.ShrinkDir, "shrink-dir", "shrunk", "`folder` for those vectors and their evidence")
	flags.IntVar(&f.maxFailures, "max-failures", 10, "stop after this many cases have failed; 0 never stops")
	forceFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func (f *verifyFlags) run(cmd *cobra.Command, targets []string) error {
	if err := f.prepare(); err != nil {
		return err
	}
	defer f.runner.RTL.Close()
	if len(targets) == 0 && f.runner.RTL.Variant == sim_wrap.Icarus {
		targets = []string{"smoke"}
	}
	if len(targets) == 0 && !cmd.Flags().Changed("races") {
		f.cases.races = verif.RaceThemes
	}
	jobs, err := f.cases.jobs(f.runner.RTL.Params(), targets)
	if err == nil {
		err = f.rtl.choice(f.runner.RTL).Admit(jobs)
	}
	if err != nil {
		return err
	}
	bar := newProgressBar(cmd, len(jobs))
	report, err := f.runner.Verify(cmd.Context(), jobs, f.maxFailures, f.rtl.command(), func(r verif.Result) {
		if !wantsJSON(cmd) {
			bar.clear()
			printJob(cmd.OutOrStdout(), r, f.runner.RTL.Params())
		}
		bar.advance()
	})
	if bar.clear(); err != nil {
		return err
	}
	return conclude(cmd, report, report.OK, func(w io.Writer) { printVerdict(w, report) })
}

func (f *verifyFlags) prepare() (err error) {
	switch timing := verif.Timing(f.timing); timing {
	case verif.Steady, verif.Stalled:
		f.runner.Timings = []verif.Timing{timing}
	case "both":
	default:
		return fmt.Errorf("--timing %s: expected steady, stalled or both", f.timing)
	}
	if f.runner.Workers < 0 || f.maxFailures < 0 {
		return errors.New("--jobs and --max-failures cannot be negative")
	}
	if !f.waves {
		f.runner.WavesDir = ""
	}
	if !f.shrink {
		f.runner.ShrinkDir = ""
	}
	f.runner.Seed = f.cases.seed
	f.runner.RTL, err = f.rtl.open()
	return err
}
