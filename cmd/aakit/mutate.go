package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"al.essio.dev/pkg/shellescape"
	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/mutate"
)

// mutateFlags are the flags of mutate.
type mutateFlags struct {
	mutate.Config
	params paramFlags
	goal   float64
	list   bool
	path   string // of -o
}

func mutateCommand() *cobra.Command {
	var f mutateFlags
	cmd := &cobra.Command{
		Use:   "mutate [PATH or SUITE...]",
		Short: "Plant random bugs in the RTL, and count those that the tests catch",
		Long: "Draw random mutants of the generated RTL, and run each until its first failure: the built-in\n" +
			"suites, probes, races, random requests and the speed targets, or only the cases that are named.\n" +
			"Survivors are listed by source line.",
		Example: "  aakit mutate --count 200 --seed 7\n  aakit mutate --count 200 --seed 7 --list\n  aakit mutate --only ID my.vec",
		RunE:    f.run,
	}
	f.params.register(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.Count, "count", 200, "draw `N` mutants")
	flags.Uint64Var(&f.Seed, "seed", defaultSeed, "seed of the draw")
	flags.StringSliceVar(&f.Only, "only", nil, "run only the mutants with these `IDs`")
	flags.IntVar(&f.Races, "races", verif.RaceThemes, "a mutant must pass `N` races")
	flags.IntVar(&f.Random, "random", 2000, "a mutant must pass `N` random requests of each profile")
	flags.Uint64Var(&f.MaxCycles, "max-cycles", 0, "let a mutant survive once it has passed checks of `N` cycles (default: run them all)")
	flags.BoolVar(&f.OtherParams, "other-params", true, "try the survivors again in a narrow unit and in a wide one")
	flags.Float64Var(&f.goal, "goal", 0, "exit 1 unless this `percentage` of all the mutants is killed")
	flags.BoolVar(&f.list, "list", false, "print the mutants and run nothing")
	flags.StringVarP(&f.path, "output", "o", "", "also write the results to this `file`, as --json prints them")
	flags.IntVarP(&f.Workers, "jobs", "j", 0, "mutants to run at once (default: one for each core)")
	forceFlag(cmd)
	jsonFlag(cmd)
	return cmd
}

func (f *mutateFlags) prepare(flags *pflag.FlagSet, cases []string) (err error) {
	switch {
	case f.Workers < 0:
		return errors.New("--jobs cannot be negative")
	case !(f.goal >= 0 && f.goal <= 100):
		return fmt.Errorf("--goal %g: expected a percentage from 0 to 100", f.goal)
	case len(cases) > 0 && (flags.Changed("races") || flags.Changed("random")):
		return errors.New("the cases that are named are the only checks, so --races and --random cannot go with them")
	}
	f.Cases, f.OtherParams = cases, f.OtherParams && (len(cases) == 0 || flags.Changed("other-params"))
	f.Params, err = f.params.load()
	return cmp.Or(checkAmounts(f.Random, f.Races), err)
}

func (f *mutateFlags) run(cmd *cobra.Command, cases []string) error {
	if err := f.prepare(cmd.Flags(), cases); err != nil {
		return err
	}
	if f.list {
		return f.printList(cmd)
	}
	var file *output.File
	if f.path != "" {
		for _, name := range cases { // which are read only later
			input.Note(name)
		}
		var err error
		if file, err = output.BeginFile(cmd.Context(), f.path); err != nil {
			return err
		}
		defer file.Discard()
	}
	bar := newProgressBar(cmd, cmp.Or(len(f.Only), f.Count))
	bar.bar.Describe("killed")
	f.OnKill = bar.advance
	report, err := mutate.Run(cmd.Context(), f.Config)
	bar.clear()
	if errors.Is(err, mutate.ErrControl) {
		fmt.Fprintln(cmd.ErrOrStderr(), "aakit:", err)
		return errCheckFailed
	} else if err != nil {
		return err
	}
	return f.finish(cmd, report, file)
}

func (f *mutateFlags) finish(cmd *cobra.Command, report *mutate.Score, file *output.File) error {
	for i, m := range report.Mutants {
		report.Mutants[i].Rerun = f.rerun(cmd.Flags(), m.ID)
	}
	verdict := conclude(cmd, report, report.Percent() >= f.goal, func(w io.Writer) { f.printReport(w, report) })
	if errors.Is(verdict, errCheckFailed) {
		logrus.Errorf("the rate is below the goal of %g%%", f.goal)
	}
	if file == nil {
		return verdict
	}
	text, err := json.Marshal(report)
	if err == nil {
		err = file.Save(append(text, '\n'))
	}
	return cmp.Or(err, verdict)
}

// rerun returns the command that runs one mutant alone, in the same build.
func (f *mutateFlags) rerun(flags *pflag.FlagSet, id string) string {
	design := rtlFlags{params: f.params}
	words := slices.Concat([]string{program(), "mutate", "--count", strconv.Itoa(f.Count), "--seed", strconv.FormatUint(f.Seed, 10), "--only", id}, design.words())
	for _, name := range []string{"races", "random", "max-cycles", "other-params"} {
		if flag := flags.Lookup(name); flag.Changed {
			words = append(words, "--"+name+"="+flag.Value.String())
		}
	}
	for _, name := range f.Cases {
		words = append(words, verif.AsArgument(name))
	}
	return shellescape.QuoteCommand(words)
}

func (f *mutateFlags) printList(cmd *cobra.Command) error {
	mutants, err := mutate.List(f.Config)
	if err != nil {
		return err
	}
	return conclude(cmd, mutants, true, func(w io.Writer) {
		for _, m := range mutants {
			printMutant(w, "mutant", mutate.Result{Mutant: m})
		}
	})
}

// printReport lists the survivors, and with --only the others too.
func (f *mutateFlags) printReport(w io.Writer, r *mutate.Score) {
	for _, m := range r.Mutants {
		if !m.Killed {
			printMutant(w, "survived:", m)
		} else if len(f.Only) > 0 {
			m.Rerun = ""
			printMutant(w, "killed:", m)
		}
	}
	fmt.Fprintf(w, "killed %d of %s (%.1f%%); %d survived, of which %d listed as equivalent; %s, %s\n",
		r.Killed, counted(r.Total, "mutant"), r.Percent(), r.Total-r.Killed, r.Equivalent, counted(r.Sites, "site"), counted(r.Checks, "check"))
}

func printMutant(w io.Writer, fate string, m mutate.Result) {
	fmt.Fprintf(w, "%s:%d:%d: %s %s (%s)\n", m.File, m.Line, m.Column, fate, m.ID, m.Operator)
	for _, row := range [][2]string{
		{"source", m.Source}, {"original", m.Original}, {"mutated", cmp.Or(m.Mutated, "(deleted)")},
		{"equivalent", m.Equivalent}, {"retimed", m.Retimed}, {"unfinished", m.Unfinished},
		{"killed by", m.KilledBy}, {"killed at", m.KilledAt}, {"failure", m.Failure}, {"rerun", m.Rerun},
	} {
		if row[1] != "" {
			fmt.Fprintf(w, "  %-11s %s\n", row[0]+":", row[1])
		}
	}
	fmt.Fprintln(w)
}
