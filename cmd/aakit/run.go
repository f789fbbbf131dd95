package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/verif"
)

// runFlags are the flags of run.
type runFlags struct {
	side   sideFlags
	stalls bool
	seed   uint64
	alone  verif.Alone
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
		RunE:    f.run,
	}
	f.side.register(cmd)
	f.side.registerSim(cmd)
	cmd.Flags().BoolVar(&f.stalls, "stalls", false, "make the RTL's channels and memory pause at random")
	cmd.Flags().Uint64Var(&f.seed, "seed", defaultSeed, "seed of the stalls")
	cmd.Flags().StringVar(&f.alone.Waves, "waves", "", "record the RTL's whole run in this VCD `file`")
	forceFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) (err error) {
	if f.alone.OnRTL, err = f.side.onRTL(); err != nil {
		return err
	}
	if !f.alone.OnRTL && (f.stalls || f.alone.Waves != "" || f.side.sim != "") {
		return errors.New("--sim, --stalls and --waves need --on rtl")
	}
	rtl, err := f.side.open()
	if err != nil {
		return err
	}
	defer rtl.Close()
	trial := verif.Trial{RTL: rtl, Timing: verif.Steady, Seed: f.seed}
	if f.stalls {
		trial.Timing = verif.Stalled
	}
	if trial.Job, err = verif.CollectOne(rtl.Params(), args[0]); err != nil {
		return err
	}
	if trial.Job, err = f.side.choice(rtl).AdmitOne(trial.Job); err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	defer out.Flush() // standardOutput keeps its error
	if f.alone.Command = f.side.command(); !wantsJSON(cmd) {
		f.alone.Hear = func(e verif.Event) { printEvent(out, e) }
	}
	report, err := f.alone.Run(cmd.Context(), trial)
	if err != nil {
		return err
	}
	return conclude(cmd, report, report.OK, func(io.Writer) { printEnd(out, report) })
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

func printEnd(w io.Writer, r *verif.AloneVerdict) {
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
