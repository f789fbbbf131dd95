package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/measure/bench"
)

func init() { commands = append(commands, benchCommand) }

// lineRates are those, in Gb/s of payload, for which bench gives the clock needed.
var lineRates = []float64{100, 200, 400}

type benchFlags struct {
	rtl    rtlFlags
	config bench.Config
	svg    string
	clock  float64
}

func benchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure the speed of the RTL, the model and the harness",
		Long: "Measure the RTL at its ports, with its results checked against the model, then the model\n" +
			"and the harness. A missed target is marked, but only a wrong result gives exit status 1.",
		Example: "  aakit bench --svg throughput.svg\n  aakit bench --only rtl --set data_width=512 --bursts 16\n  aakit bench --only miss_cycles --json",
		Args:    cobra.NoArgs,
	}
	f.rtl.register(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.config.Only, "only", nil, "measure only these `figures`, or the groups rtl or model")
	flags.IntVar(&f.config.Requests, "requests", bench.TargetRequests, "requests to count for each RTL figure")
	flags.IntVar(&f.config.Latency, "latency", bench.TargetLatency, "`cycles` that memory takes to answer")
	flags.IntVar(&f.config.Bursts, "bursts", bench.TargetBursts, "bursts that memory takes in flight each way")
	flags.StringVar(&f.svg, "svg", "", "plot throughput against payload size in this `file`")
	flags.Float64Var(&f.clock, "clock", 250, "the clock to assume for Gb/s, in `MHz`")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("only", cobra.FixedCompletions(bench.Names(), cobra.ShellCompDirectiveNoFileComp)))
	forceFlag(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		err := f.run(cmd, *asJSON)
		if errors.Is(err, bench.ErrWrong) {
			cmd.PrintErrln(err)
			return errCheckFailed
		}
		return err
	}
	return cmd
}

func (f *benchFlags) run(cmd *cobra.Command, asJSON bool) (err error) {
	if !(f.clock >= 1 && f.clock <= 1e5) {
		return fmt.Errorf("--clock %g: expected 1 to 100000 MHz", f.clock)
	}
	if f.config.RTL, err = f.rtl.open(); err != nil {
		return err
	}
	defer f.config.RTL.Close()
	var plot *output.File
	if f.svg != "" { // opened now, so that a bad path does not cost a whole run
		if plot, err = output.BeginFile(cmd.Context(), f.svg); err != nil {
			return err
		}
		defer plot.Discard()
	}
	figures, err := bench.Run(cmd.Context(), f.config)
	var points []bench.Point
	if err == nil && (len(f.config.Only) == 0 || plot != nil) {
		points, err = bench.Sweep(cmd.Context(), f.config)
	}
	if err == nil && plot != nil {
		err = f.draw(plot, points)
	}
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(cmd, f.object(figures, points))
	}
	return errors.Join(f.printFigures(cmd.OutOrStdout(), figures), f.printSweep(cmd.OutOrStdout(), points))
}

func (f *benchFlags) draw(file *output.File, points []bench.Point) error {
	svg, err := bench.Plot(points, f.config.RTL.Params().DataWidth, f.clock, f.assumed())
	if err != nil {
		return err
	}
	return file.Save(svg)
}

func (f *benchFlags) memoryNs() float64 { return float64(f.config.Latency) * 1000 / f.clock }

// assumed says what the RTL's figures rest on.
func (f *benchFlags) assumed() string {
	c := f.config
	return fmt.Sprintf("Parameters: %v. The clock is assumed to be %g MHz. Memory answers after %d cycles (%.0f ns) and takes %d bursts in flight.\n"+
		"No link limits the requests, and a handler empties the logs every %d cycles.",
		c.RTL.Params(), f.clock, c.Latency, f.memoryNs(), c.Bursts, bench.PollCycles)
}

// object has each figure under its name, beside the conditions and the sweep.
func (f *benchFlags) object(figures []bench.Figure, points []bench.Point) map[string]any {
	c := f.config
	object := map[string]any{
		"params": c.RTL.Params().String(), "requests": c.Requests, "latency": c.Latency, "bursts": c.Bursts,
		"clock_mhz": f.clock, "memory_ns": f.memoryNs(), "handler_cycles": bench.PollCycles,
	}
	missed := []string{}
	for _, figure := range figures {
		if object[figure.Name] = figure.Value; figure.Missed() {
			missed = append(missed, figure.Name)
		}
	}
	if c.Judged() {
		object["missed"] = missed
	}
	type row struct {
		bench.Point
		Gbps   float64            `json:"gbps"`
		Clocks map[string]float64 `json:"clock_mhz_for_gbps"`
	}
	var rows []row
	for _, p := range points {
		r := row{p, p.Gbps(f.clock), map[string]float64{}}
		for _, rate := range lineRates {
			r.Clocks[fmt.Sprint(rate)] = p.ClockMHz(rate)
		}
		rows = append(rows, r)
	}
	if rows != nil {
		object["sweep"] = rows
	}
	return object
}

func (f *benchFlags) printFigures(w io.Writer, figures []bench.Figure) error {
	c := f.config
	fmt.Fprintln(w, f.assumed())
	if !c.Judged() {
		fmt.Fprintln(w, "The targets are set for the defaults, so they are left out.")
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	fmt.Fprintln(table)
	for _, figure := range figures {
		var target, verdict string
		if t := figure.Target; c.Judged() && t != (bench.Target{}) {
			if target, verdict = t.Relation+" "+shortNumber(t.Bound), "met"; figure.Missed() {
				verdict = "MISSED"
			}
		}
		fmt.Fprintf(table, "%s\v%s\v%s\v%s\v%s\n", figure.Name, shortNumber(figure.Value), target, verdict, figure.Work)
	}
	return table.Flush()
}

func (f *benchFlags) printSweep(w io.Writer, points []bench.Point) error {
	if len(points) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\nrequest\tbytes\tbytes/cycle\tGb/s at %g MHz\t", f.clock)
	for _, rate := range lineRates {
		fmt.Fprintf(table, "MHz for %g Gb/s\t", rate)
	}
	for _, p := range points {
		fmt.Fprintf(table, "\n%s\t%d\t%.1f\t%.0f\t", p.Kind, p.Size, p.BytesPerCycle, p.Gbps(f.clock))
		for _, rate := range lineRates {
			fmt.Fprintf(table, "%.0f\t", math.Ceil(p.ClockMHz(rate)))
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// shortNumber gives a figure to four digits.
func shortNumber(v float64) string {
	switch {
	case v >= 1e6:
		return fmt.Sprintf("%.4g M", v/1e6)
	case v >= 1e4:
		return fmt.Sprintf("%.4g k", v/1e3)
	}
	return fmt.Sprintf("%.4g", v)
}
