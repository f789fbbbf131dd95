package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/doctor"
	"github.com/aakit/aakit/internal/table"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say which tools are installed, and what the others would be needed for",
		Long: "Say which tools are installed, and what the others would be needed for.\n" +
			"Exits 2 if one that verify needs is missing or unfit.",
		Args: cobra.NoArgs,
	}
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		found := doctor.Examine(cmd.Context())
		return cmp.Or(found.Err(), conclude(cmd, found, true, func(w io.Writer) { printTools(w, found.Tools) }))
	}
	return cmd
}

func printTools(out io.Writer, tools []doctor.Tool) {
	columns := table.AlignLeft(out)
	fmt.Fprintln(columns, "TOOL\tSTATE\tVERSION\tNEEDED FOR\tPATH")
	var packages []string
	for _, t := range tools {
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\n", t.Name, cmp.Or(t.Problem, "ok"), cmp.Or(t.Version, "-"), t.NeededFor, cmp.Or(t.Path, "-"))
		if t.Problem != "" {
			packages = append(packages, t.Package)
		}
	}
	if packages != nil {
		fmt.Fprintln(columns, "\nTo get the rest on Debian 12, Ubuntu 24.04 or later: apt-get install", strings.Join(packages, " "))
	}
	columns.Flush()
}
