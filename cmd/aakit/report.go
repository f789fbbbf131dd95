package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/verif/report"
)

func init() { commands = append(commands, reportCommand) }

func reportCommand() *cobra.Command {
	var files report.Files
	cmd := &cobra.Command{
		Use:   "report -o DIR",
		Short: "Write the sign-off report, as one HTML page and as JUnit XML",
		Long: "Join the test plan with what regress, cover, mutate and prove print with --json, into\n" +
			"DIR/report.html and DIR/junit.xml. A part that is left out is shown as not run.\n" +
			"Exit 1 if a part that is given failed or is incomplete.",
		Example: "  aakit report -o results --regression results/regress.json --coverage coverage/coverage.json",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	dir := flags.StringP("output", "o", "", "`folder` for report.html and junit.xml")
	flags.StringVar(&files.Regression, "regression", "", "JSON `file` from aakit regress")
	flags.StringVar(&files.Coverage, "coverage", "", "JSON `file` from aakit cover")
	flags.StringVar(&files.Mutants, "mutants", "", "JSON `file` from aakit mutate")
	flags.StringVar(&files.Proofs, "proofs", "", "JSON `file` from aakit prove")
	forceFlag(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *dir == "" {
			return errors.New("-o needs a folder")
		}
		r, err := report.Read(files)
		if err != nil {
			return err
		}
		if err := writeSignoff(cmd.Context(), r, *dir); err != nil {
			return err
		}
		return printSignoff(cmd, r, *dir, *asJSON)
	}
	return cmd
}

const reportPage = "report.html"

func writeSignoff(ctx context.Context, r *report.Report, dir string) error {
	page, err1 := r.HTML(time.Now())
	junit, err2 := r.JUnit()
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	return output.Write(ctx, dir, map[string][]byte{reportPage: page, "junit.xml": junit})
}

func printSignoff(cmd *cobra.Command, r *report.Report, dir string, asJSON bool) error {
	parts := r.Parts()
	if asJSON {
		if err := printJSON(cmd, map[string]any{"status": r.Status(), "parts": parts, "unchecked_rules": len(r.Unchecked())}); err != nil {
			return err
		}
	} else {
		for _, p := range parts {
			fmt.Fprintf(cmd.OutOrStdout(), "%-11s %-11s %s\n", p.Name, p.Status, p.Headline)
		}
		if n := len(r.Unchecked()); n > 0 {
			fmt.Fprintf(cmd.OutOrStdout(), "%-11s %-11s Rules whose checks have not all been run: %d.\n", "plan", report.Incomplete, n)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%-11s %-11s See %s\n", "sign-off", r.Status(), filepath.Join(dir, reportPage))
	}
	for _, p := range parts {
		if p.Given && p.Status != report.Pass {
			return errCheckFailed
		}
	}
	return nil
}
