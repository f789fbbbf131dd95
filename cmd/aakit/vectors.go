package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/verif"
)

func init() { commands = append(commands, vectorsCommand) }

func vectorsCommand() *cobra.Command {
	var (
		params paramFlags
		cases  caseFlags
	)
	cmd := &cobra.Command{
		Use:   "vectors -o DIR [PATH or SUITE...]",
		Short: "Write suites out as vectors with every expectation filled in",
		Long: "Run suites, scenarios or vectors on the model, and write each case as a vector that\n" +
			"expects everything the model did. With no argument, write every built-in suite.",
		Example: "  aakit vectors -o vec --random 10000\n  aakit vectors -o vec my.toml\n  aakit vectors -o tb --testbench && sh tb/run.sh icarus my_rtl",
	}
	params.register(cmd)
	cases.register(cmd)
	forceFlag(cmd)
	dir, asJSON := cmd.Flags().StringP("output", "o", "", "`folder` to write"), jsonFlag(cmd)
	withBench := cmd.Flags().Bool("testbench", false, "add a Verilog test bench that plays the vectors without aakit")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("output"), cmd.MarkFlagDirname("output")))

	cmd.RunE = func(cmd *cobra.Command, targets []string) error {
		if err := checkOutput(cmd.Context(), *dir); err != nil {
			return err
		}
		p, err := params.load()
		if err != nil {
			return err
		}
		jobs, err := cases.jobs(p, targets)
		if err != nil {
			return err
		}
		if len(targets) == 0 && cases.only == "" {
			jobs = slices.DeleteFunc(jobs, verif.Job.IsProbe)
		}
		export, choice := verif.Export, params.choice()
		if *withBench {
			export, choice = verif.ExportTestbench, verif.Built("the test bench", p)
		}
		if err := choice.Admit(jobs); err != nil {
			return err
		}
		if !slices.ContainsFunc(jobs, func(job verif.Job) bool { return job.Unfit() == "" }) {
			return fmt.Errorf("there is nothing to write, as every case is skipped: %s %s", jobs[0].Name, jobs[0].Unfit())
		}
		exported, err := export(cmd.Context(), *dir, p, slices.Values(jobs))
		failure, failed := errors.AsType[*verif.Failure](err)
		switch {
		case err != nil && !failed:
			return err
		case *asJSON:
			err = printJSON(cmd, struct {
				OK      bool             `json:"ok"`
				Vectors []verif.Exported `json:"vectors,omitempty"`
				Failure *verif.Failure   `json:"failure,omitempty"`
			}{!failed, exported, failure})
		case failed:
			fmt.Fprintf(cmd.OutOrStdout(), "FAIL, and nothing was written\n%v\n", failure)
		default:
			printExported(cmd, *dir, exported)
		}
		if failed {
			return errCheckFailed
		}
		return err
	}
	return cmd
}

func printExported(cmd *cobra.Command, dir string, exported []verif.Exported) {
	var total verif.Stats
	files := 0
	for _, e := range exported {
		if e.File == "" {
			fmt.Fprintf(cmd.OutOrStdout(), "skip  %s %s\n", e.Name, e.Reason)
			continue
		}
		total.Add(e.Stats)
		files++
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %s with %s and %s\n", dir,
		counted(files, "vector"), counted(total.Requests, "request"), counted(total.Expectations, "expectation"))
}
