package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/version"
)

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return conclude(cmd, version.Current(), true, func(w io.Writer) { fmt.Fprintln(w, version.Current()) })
	}
	return cmd
}
