package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/verif/plan"
)

func planCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "plan", Short: "Print the test plan: each rule of the architecture, and what checks it", Args: cobra.NoArgs}
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		rules, err := plan.Rules()
		if err != nil {
			return err
		}
		return conclude(cmd, rules, true, func(w io.Writer) {
			for i, r := range rules {
				if i == 0 || r.Section != rules[i-1].Section {
					fmt.Fprintf(w, "§%s\n\n", r.Section)
				}
				printRule(w, r)
			}
		})
	}
	return cmd
}

func printRule(w io.Writer, r plan.Rule) {
	fmt.Fprintf(w, "  %s: %s\n", r.ID, r.Text)
	list := func(label string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(w, "    %-10s  %s\n", label, strings.Join(names, ", "))
		}
	}
	if len(r.Sources) > 0 {
		list("sources", []string{strings.Join(r.Sources, "; ")})
	}
	list("cases", r.Cases)
	list("tests", r.Tests)
	list("races", r.Races)
	list("monitors", r.Monitors)
	list("covers", r.Covers)
	list("properties", r.Properties)
	fmt.Fprintln(w)
}
