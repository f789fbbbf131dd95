package main

import (
	"github.com/spf13/cobra"

	"github.com/aakit/aakit/explore/query"
)

func tablesCommand() *cobra.Command {
	var from sourceFlags
	cmd := &cobra.Command{
		Use:   "tables FILE",
		Short: "List what each device can reach",
		Long: "List each device's mappings as merged ranges with their rights and log bits, and warn of a\n" +
			"device that can write the tables, the invalidation queue or a ring.\n\n" + sourceHelp,
		Example: "  aakit tables examples/images/leaky.json\n" +
			"  aakit tables guest.elf --rtaddr 0x21de000 --iqa 0x21dd000 --device 00:03.0",
		Args: cobra.ExactArgs(1),
	}
	from.register(cmd, "take the tables as they are before this `line` of a scenario or vector")
	device := cmd.Flags().StringP("device", "d", "", "list only this device: 03:00.0 or a scenario's `name`")
	limit := cmd.Flags().Int("limit", 1000, "most `ranges` to list for a device; 0 is all")
	jsonFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, err := from.load(args[0])
		if err != nil {
			return err
		}
		answers, err := query.Tables(cmd.Context(), source, *device, *limit)
		if err != nil {
			return err
		}
		return printEach(cmd, answers)
	}
	return cmd
}
