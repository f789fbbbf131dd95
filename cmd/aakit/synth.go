package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/measure/synth"
)

func init() { commands = append(commands, synthCommand) }

func synthCommand() *cobra.Command {
	var params paramFlags
	var options synth.Options
	cmd := &cobra.Command{
		Use:   "synth",
		Short: "Estimate area and logic depth with Yosys",
		Long: "Estimate the LUTs, flip-flops, RAM and logic depth of each module with Yosys, beside the\n" +
			"same unit with logs = 0. These are estimates before placement. A first run takes\n" +
			"minutes, and its results are cached.",
		Example: "  aakit synth\n  aakit synth --set logs=1024 --no-depth --no-plain",
		Args:    cobra.NoArgs,
	}
	params.register(cmd)
	cmd.Flags().BoolVar(&options.NoDepth, "no-depth", false, "leave out the logic depth, which takes the longest")
	cmd.Flags().BoolVar(&options.NoPlain, "no-plain", false, "leave out the unit with logs = 0")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := params.load()
		if err != nil {
			return err
		}
		report, err := synth.Run(cmd.Context(), p, options)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, report)
		}
		return printSynth(cmd.OutOrStdout(), report)
	}
	return cmd
}

func printSynth(w io.Writer, r *synth.Report) error {
	fmt.Fprintf(w, "Parameters: %s. These are %s, for UltraScale+, from %s.\n\n", r.Params, r.Note, r.Tool)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.DiscardEmptyColumns)
	row := func(name string, c synth.Cost, more string) {
		depth := "-"
		if c.Depth > 0 {
			depth = fmt.Sprint(c.Depth)
		}
		fmt.Fprintf(table, "%s\v%d\v%d\v%d\v%g\v%d\v%s\v%s\n", name, c.LUTs, c.RAMLUTs, c.FlipFlops, c.BlockRAMs, c.DSPs, depth, more)
	}
	fmt.Fprint(table, "module\vLUTs\vRAM LUTs\vflip-flops\vblock RAMs\vDSPs\vdepth\v")
	if r.Plain != nil {
		fmt.Fprint(table, "LUTs with logs = 0")
	}
	fmt.Fprintln(table)
	for _, m := range r.Modules {
		name := m.Name
		if m.Instances > 1 {
			name += fmt.Sprintf(" (%d)", m.Instances)
		}
		row(name, m.Cost, plainLUTs(r.Plain, m.Name))
	}
	row("whole unit", r.Cost, "")
	if p := r.Plain; p != nil {
		row("with logs = 0", p.Cost, "")
		row("the extension adds", synth.Cost{
			LUTs: r.LUTs - p.LUTs, RAMLUTs: r.RAMLUTs - p.RAMLUTs, FlipFlops: r.FlipFlops - p.FlipFlops,
			BlockRAMs: r.BlockRAMs - p.BlockRAMs, DSPs: r.DSPs - p.DSPs,
		}, "")
	}
	err := table.Flush()
	if r.DeepestPath != nil {
		fmt.Fprintf(w, "\nA deepest path, of %d six-input LUTs: %s\n", r.Depth, strings.Join(r.DeepestPath, " to "))
	}
	return err
}

func plainLUTs(plain *synth.Unit, module string) string {
	if plain == nil {
		return ""
	}
	if i := slices.IndexFunc(plain.Modules, func(m synth.Module) bool { return m.Name == module }); i >= 0 {
		return fmt.Sprint(plain.Modules[i].LUTs)
	}
	return "-"
}
