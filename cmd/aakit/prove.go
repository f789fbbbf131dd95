package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/verif/prove"
)

func proveCommand() *cobra.Command {
	var options prove.Options
	cmd := &cobra.Command{
		Use:   "prove [NAME...]",
		Short: "Prove properties of the RTL with Yosys and z3",
		Long: "Prove properties of the RTL's modules for all time, by induction. Each proof must also reach\n" +
			"its covers and catch its planted bugs. With no name, every proof runs; --list describes them.",
		Example: "  aakit prove\n  aakit prove ring flush --rtl build/rtl",
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, p := range prove.Proofs() {
				names = append(names, cobra.CompletionWithDesc(p.Name, p.Claim))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Dir, "rtl", "", "prove the RTL in this `folder`, as aakit gen writes it")
	flags.IntVarP(&options.Jobs, "jobs", "j", 0, "checks to run at once (default one for each core)")
	flags.DurationVar(&options.Timeout, "timeout", prove.DefaultTimeout, "limit for a proof with its covers, and for each planted bug")
	flags.StringVar(&options.TraceDir, "waves-dir", prove.DefaultTraceDir, "`folder` for the VCD of a counterexample")
	list := flags.Bool("list", false, "describe the proofs and run nothing")
	forceFlag(cmd)
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if options.Jobs < 0 || options.Timeout <= 0 {
			return errors.New("--jobs may not be negative, and --timeout must be more than 0")
		}
		if *list {
			return listProofs(cmd, names)
		}
		options.Names = names
		report, err := prove.Run(cmd.Context(), options)
		if err != nil {
			return err
		}
		verdict := conclude(cmd, report, report.Passed, func(w io.Writer) { printProofReport(w, report) })
		return cmp.Or(report.Err(), verdict)
	}
	return cmd
}

func listProofs(cmd *cobra.Command, names []string) error {
	proofs, err := prove.Select(names...)
	if err != nil {
		return err
	}
	return conclude(cmd, proofs, true, func(w io.Writer) {
		for _, p := range proofs {
			printProof(w, p)
			fmt.Fprintln(w)
		}
	})
}

func printProof(w io.Writer, p prove.Proof) {
	fmt.Fprintf(w, "%s: %s\n", p.Name, p.Claim)
	fmt.Fprintf(w, "  modules     %s\n", strings.Join(p.Modules, " "))
	fmt.Fprintf(w, "  parameters  %s\n", strings.Join(p.Parameters, " "))
	for _, s := range p.Assumptions {
		fmt.Fprintf(w, "  assumes     %s: %s\n", s.Name, s.Doc)
	}
	for _, s := range p.Properties {
		fmt.Fprintf(w, "  property    %s: %s\n", s.Name, s.Doc)
	}
	fmt.Fprintf(w, "  leaves out  %s\n", p.NotCovered)
}

func printProofReport(w io.Writer, report *prove.Outcome) {
	passed := 0
	for _, r := range report.Results {
		printProof(w, r.Proof)
		for _, c := range r.Checks {
			status := string(c.Status)
			if c.Status != prove.Passed {
				status = strings.ToUpper(status)
			}
			fmt.Fprintf(w, "  %-11s %s %s: %s\n", status, c.Kind, c.Name, c.Detail)
			if c.Trace != "" {
				fmt.Fprintf(w, "  trace       %s\n", c.Trace)
			}
		}
		fmt.Fprintln(w)
		if r.Status == prove.Passed {
			passed++
		}
	}
	fmt.Fprintf(w, "%d of %d proofs passed. Other parameters: %s. Tools: %s.\n",
		passed, len(report.Results), report.Params, strings.Join(report.Tools, ", "))
}
