package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

func init() { commands = append(commands, verifyCommand) }

// verifyFlags are the flags of verify.
type verifyFlags struct {
	rtl         rtlFlags
	cases       caseFlags
	runner      verif.Runner
	timing      string
	waves       bool
	wavesDir    string
	shrink      bool
	shrinkDir   string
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
	}
	f.rtl.register(cmd)
	f.rtl.registerSim(cmd)
	f.cases.register(cmd)
	flags := cmd.Flags()
	flags.IntVarP(&f.runner.Workers, "jobs", "j", 0, "cases to run at once (default: one for each core)")
	flags.StringVar(&f.timing, "timing", "both", "run each case with the bench `steady`, stalled or both")
	flags.BoolVar(&f.waves, "waves", false, "record a waveform of the cycles before each failure")
	flags.StringVar(&f.wavesDir, "waves-dir", "waves", "`folder` for the waveforms")
	flags.Uint64Var(&f.runner.WavesCycles, "waves-cycles", 2000, "cycles to record before a failure")
	flags.BoolVar(&f.shrink, "shrink", false, "cut each failed case down to the least vector that fails alike")
	flags.StringVar(&f.shrinkDir, "shrink-dir", "shrunk", "`folder` for those vectors and their evidence")
	flags.IntVar(&f.maxFailures, "max-failures", 10, "stop after this many cases have failed; 0 never stops")
	forceFlag(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, targets []string) error {
		report, err := f.run(cmd, targets, *asJSON)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd, report)
		} else {
			report.printSummary(cmd.OutOrStdout())
		}
		if err == nil && !report.OK {
			return errCheckFailed
		}
		return err
	}
	return cmd
}

func (f *verifyFlags) run(cmd *cobra.Command, targets []string, asJSON bool) (*verifyReport, error) {
	if err := f.prepare(); err != nil {
		return nil, err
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
		return nil, err
	}
	if err := f.runner.CheckFiles(cmd.Context(), jobs); err != nil {
		return nil, err
	}
	bar := newProgressBar(cmd, len(jobs))
	defer bar.clear()
	report := &verifyReport{}
	for result, err := range f.runner.Run(cmd.Context(), slices.Values(jobs)) {
		if err != nil {
			return nil, err
		}
		entry := report.add(result, f.reproduce(result))
		if !asJSON {
			bar.clear()
			entry.print(cmd.OutOrStdout(), f.runner.RTL.Params())
		}
		bar.advance()
		if report.Failed == f.maxFailures && f.maxFailures > 0 {
			report.NotRun = len(jobs) - len(report.Cases)
			break
		}
	}
	if report.Passed+report.Failed == 0 {
		first := report.Cases[0]
		return nil, fmt.Errorf("nothing ran, as every case was skipped: %s %s", first.Name, first.Reason)
	}
	report.OK = report.Failed == 0
	return report, nil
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
	if f.waves {
		f.runner.WavesDir = f.wavesDir
	}
	if f.shrink {
		f.runner.ShrinkDir = f.shrinkDir
	}
	f.runner.Seed = f.cases.seed
	f.runner.RTL, err = f.rtl.open()
	return err
}

// reproduce returns the command that runs a failed case alone and records its waves.
func (f *verifyFlags) reproduce(r verif.Result) string {
	if r.Status != verif.Fail {
		return ""
	}
	words := slices.Concat([]string{program(), "verify"}, f.cases.words(r.Job), f.rtl.words())
	return shellescape.QuoteCommand(append(words, "--timing", string(r.Timing), "--waves"))
}

// verifyReport is what verify prints.
type verifyReport struct {
	OK      bool `json:"ok"`
	Passed  int  `json:"passed"`
	Failed  int  `json:"failed"`
	Skipped int  `json:"skipped"`
	NotRun  int  `json:"not_run"` // after --max-failures
	verif.Stats
	Cases    []verifyEntry `json:"cases"`
	Outcomes *random.Tally `json:"outcomes,omitempty"` // of the random requests
}

type verifyEntry struct {
	verif.Result
	Reproduce string `json:"reproduce,omitempty"`
}

func (r *verifyReport) add(result verif.Result, reproduce string) verifyEntry {
	switch result.Status {
	case verif.Pass:
		r.Passed++
	case verif.Fail:
		r.Failed++
	case verif.Skip:
		r.Skipped++
	}
	r.Stats.Add(result.Stats)
	if result.Outcomes != nil {
		r.Outcomes = cmp.Or(r.Outcomes, new(random.Tally))
		r.Outcomes.Add(result.Outcomes)
		result.Outcomes = nil
	}
	r.Cases = append(r.Cases, verifyEntry{result, reproduce})
	return r.Cases[len(r.Cases)-1]
}

func (e verifyEntry) print(w io.Writer, base spec.Params) {
	name := e.Name
	if e.Params != base.String() {
		name += " (" + e.Params + ")"
	}
	switch {
	case e.Status == verif.Skip:
		fmt.Fprintf(w, "skip  %s %s\n", e.Name, e.Reason)
	case e.Status == verif.Fail:
		fmt.Fprintf(w, "FAIL  %s, %s\n%v\n", name, e.Timing, e.Failure)
		if e.Waves != "" {
			fmt.Fprintf(w, "  waves:     %s\n", e.Waves)
		}
		fmt.Fprintf(w, "  reproduce: %s\n", e.Reproduce)
		printShrunk(w, e.Shrunk)
	case e.Job.Race:
		fmt.Fprintf(w, "ok    %s: %s\n", name, counted(e.Requests, "request"))
	case !e.Job.Random:
		fmt.Fprintf(w, "ok    %s: %s, %s\n", name, counted(e.Requests, "request"), counted(e.Expectations, "expectation"))
	}
}

func (r *verifyReport) printSummary(w io.Writer) {
	if r.Outcomes != nil {
		fmt.Fprintf(w, "\nWhat became of the random requests:\n%v", r.Outcomes)
	}
	printRaces(w, r.Races)
	verdict := "PASS: the RTL agrees with the model"
	if !r.OK {
		verdict = "FAIL"
	}
	fmt.Fprintf(w, "\n%s: %d passed, %d failed, %d skipped", verdict, r.Passed, r.Failed, r.Skipped)
	if r.NotRun > 0 {
		fmt.Fprintf(w, ", %d not run (--max-failures)", r.NotRun)
	}
	fmt.Fprintf(w, "; %s, %s, %s\n", counted(r.Requests, "request"), counted(r.Expectations, "expectation"), counted(int(r.Cycles), "cycle"))
}
