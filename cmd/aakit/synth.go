package main

import (
	"github.com/spf13/cobra"

	"github.com/aakit/aakit/measure/synth"
)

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
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := params.load()
		if err != nil {
			return err
		}
		estimate, err := synth.Run(cmd.Context(), p, options)
		if err != nil {
			return err
		}
		return printResult(cmd, estimate)
	}
	return cmd
}
