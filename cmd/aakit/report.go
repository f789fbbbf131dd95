package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aakit/aakit/verif/report"
)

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
	jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *dir == "" {
			return errors.New("-o needs a folder")
		}
		r, err := report.Read(files)
		if err != nil {
			return err
		}
		verdict, err := r.Write(cmd.Context(), *dir)
		if err != nil {
			return err
		}
		return conclude(cmd, verdict, verdict.OK, func(w io.Writer) { printSignoff(w, verdict, *dir) })
	}
	return cmd
}

func printSignoff(w io.Writer, v report.Verdict, dir string) {
	for _, p := range v.Parts {
		fmt.Fprintf(w, "%-11s %-11s %s\n", p.Name, p.Status, p.Headline)
	}
	if v.Unchecked > 0 {
		fmt.Fprintf(w, "%-11s %-11s Rules whose checks have not all been run: %d.\n", "plan", report.Incomplete, v.Unchecked)
	}
	fmt.Fprintf(w, "%-11s %-11s See %s\n", "sign-off", v.Status, filepath.Join(dir, report.Page))
}
