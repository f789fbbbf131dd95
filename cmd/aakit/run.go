package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/verif"
)

func init() { commands = append(commands, runCommand) }

// runFlags are the flags of run.
type runFlags struct {
	side   sideFlags
	stalls bool
	seed   uint64
	waves  string
}

// runReport is what run prints.
type runReport struct {
	OK     bool   `json:"ok"`
	Name   string `json:"name"`
	On     string `json:"on"`
	Params string `json:"params"`
	verif.Stats
	Events    []verif.Event  `json:"events"`
	Failure   *verif.Failure `json:"failure,omitempty"`
	Reproduce string         `json:"reproduce,omitempty"`
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Run one vector or scenario and tell what happened",
		Long: "Run one vector, scenario or case of a suite on one side, check its expectations, and tell\n" +
			"what happened. Lines marked route are the model's reading of the tables; the rest is\n" +
			"seen at the ports of the unit that runs.",
		Example: "  aakit run my.toml\n  aakit run my.vec --on rtl --waves my.vcd",
		Args:    cobra.ExactArgs(1),
	}
	f.side.register(cmd)
	f.side.registerSim(cmd)
	cmd.Flags().BoolVar(&f.stalls, "stalls", false, "make the RTL's channels and memory pause at random")
	cmd.Flags().Uint64Var(&f.seed, "seed", defaultSeed, "seed of the stalls")
	cmd.Flags().StringVar(&f.waves, "waves", "", "record the RTL's whole run in this VCD `file`")
	forceFlag(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out := bufio.NewWriter(cmd.OutOrStdout())
		report := runReport{Events: []verif.Event{}}
		hear := func(e verif.Event) { printEvent(out, e) }
		if *asJSON {
			hear = func(e verif.Event) { report.Events = append(report.Events, e) }
		}
		err := f.run(cmd.Context(), args[0], &report, hear)
		if err == nil && *asJSON {
			err = printJSON(cmd, report)
		} else if err == nil {
			report.printEnd(out)
		}
		if err = cmp.Or(err, out.Flush()); err == nil && !report.OK {
			return errCheckFailed
		}
		return err
	}
	return cmd
}

func (f *runFlags) run(ctx context.Context, target string, report *runReport, hear func(verif.Event)) error {
	onRTL, err := f.side.onRTL()
	if err != nil {
		return err
	}
	if !onRTL && (f.stalls || f.waves != "" || f.side.sim != "") {
		return errors.New("--sim, --stalls and --waves need --on rtl")
	}
	rtl, err := f.side.open()
	if err != nil {
		return err
	}
	defer rtl.Close()
	job, err := verif.CollectOne(rtl.Params(), target)
	if err != nil {
		return err
	}
	if job, err = f.side.choice(rtl).AdmitOne(job); err != nil {
		return err
	}
	p, err := rtl.ParamsFor(job.Case)
	if err != nil {
		return fmt.Errorf("%s %w", job.Name, err)
	}
	if err := verif.CheckLimits(ctx, job.Case, p, onRTL); err != nil {
		return err
	}
	report.Name, report.Params, report.On = job.Name, p.String(), "model"
	timing := verif.Steady
	if f.stalls {
		timing = verif.Stalled
	}
	var waves *output.File
	if f.waves != "" {
		if waves, err = output.BeginFile(ctx, f.waves); err != nil {
			return err
		}
		defer waves.Discard()
	}
	var unit dut.Unit
	if onRTL {
		options := timing.Options(f.seed, job.Case)
		if waves != nil {
			options.Waves = sim_wrap.Window{File: waves.Path(), To: math.MaxUint64}
		}
		if unit, err = rtl.Start(ctx, p, options); err != nil {
			return err
		}
		report.On = "rtl"
	}
	report.Stats, err = verif.Tell(ctx, job.Case, p, unit, hear)
	if onRTL {
		err = sim_wrap.Finish(unit, err)
	}
	failure, failed := errors.AsType[*verif.Failure](err)
	if waves != nil && (failed || err == nil) {
		if err := waves.Commit(); err != nil {
			return err
		}
	}
	if !failed {
		report.OK = err == nil
		return err
	}
	report.Failure = failure
	if onRTL {
		words := slices.Concat([]string{program(), "verify", asArgument(job.Name), "--seed", strconv.FormatUint(f.seed, 10)}, f.side.words())
		report.Reproduce = shellescape.QuoteCommand(append(words, "--timing", string(timing), "--waves"))
	}
	return nil
}

func printEvent(w io.Writer, e verif.Event) {
	line := ""
	if e.Line != 0 {
		line = strconv.Itoa(e.Line)
	}
	switch {
	case e.Kind == "comment":
		fmt.Fprintf(w, "%5s  # %s\n", line, e.Text)
	case e.Line != 0:
		fmt.Fprintf(w, "%5s  %s %s\n", line, e.Kind, e.Text)
	case e.Cycle != 0:
		fmt.Fprintf(w, "%5s    %s %s  [cycle %d]\n", line, e.Kind, e.Text, e.Cycle)
	default:
		fmt.Fprintf(w, "%5s    %s %s\n", line, e.Kind, e.Text)
	}
}

func (r *runReport) printEnd(w io.Writer) {
	side := map[string]string{"model": "the model", "rtl": "the RTL"}[r.On]
	if r.OK {
		fmt.Fprintf(w, "\nPASS on %s: %s, %s met", side, counted(r.Requests, "request"), counted(r.Expectations, "expectation"))
		if r.Cycles != 0 {
			fmt.Fprintf(w, ", %s", counted(int(r.Cycles), "cycle"))
		}
		fmt.Fprintln(w)
		return
	}
	fmt.Fprintf(w, "\nFAIL on %s\n%v\n", side, r.Failure)
	if r.Reproduce != "" {
		fmt.Fprintf(w, "  reproduce: %s\n", r.Reproduce)
	}
}
