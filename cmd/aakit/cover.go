package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/sirupsen/logrus"
	"github.com/spf13/cobra"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage"
)

func init() { commands = append(commands, coverCommand) }

// coverFlags are the flags of cover.
type coverFlags struct {
	rtl       rtlFlags
	stimulus  coverage.Stimulus
	collector coverage.Collector
	profiles  []string
	waivers   string
	dir       string
	holes     int
}

func coverCommand() *cobra.Command {
	var f coverFlags
	cmd := &cobra.Command{
		Use:   "cover [PATH or SUITE...]",
		Short: "Measure functional, line and toggle coverage of the RTL",
		Long: "Cross-check the suites, random requests and races on builds that measure coverage, and\n" +
			"print the holes and totals. Without -c, --set or --rtl, merge over three parameter sets.\n" +
			"Exit 1 if a goal is missed or a case fails.",
		Example: "  aakit cover -o coverage\n  aakit cover --rtl my_rtl --waivers my_waivers.toml\n  aakit cover my.vec --set logs=2 --random 0 --races 0",
	}
	f.rtl.register(cmd)
	flags := cmd.Flags()
	cobra.CheckErr(flags.MarkHidden("quick")) // there is one way to build for coverage
	flags.IntVar(&f.stimulus.Requests, "random", 2*random.CaseRequests, "`N` random requests for each profile and parameter set")
	flags.StringArrayVar(&f.profiles, "profile", random.ProfileNames(), "weights of the random requests: a TOML file or a `name`; may be repeated")
	flags.IntVar(&f.stimulus.Races, "races", 3*verif.RaceThemes, "`N` races for each parameter set")
	flags.Uint64Var(&f.stimulus.Seed, "seed", defaultSeed, "seed of the random requests, races and stalls")
	flags.IntVarP(&f.collector.Workers, "jobs", "j", 0, "cases to run at once (default: one for each core)")
	flags.StringVar(&f.waivers, "waivers", "", "TOML `file` of waivers (default: the kit's, or none with --rtl)")
	flags.StringVarP(&f.dir, "output", "o", "", "write coverage.json, coverage.info for lcov, and the sources in this `folder`")
	flags.IntVar(&f.holes, "holes", 20, "list at most `N` holes of each measure")
	forceFlag(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, targets []string) error {
		report, err := f.run(cmd, targets)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd, report)
		} else {
			report.Print(cmd.OutOrStdout(), f.holes)
		}
		if err = errors.Join(err, f.write(cmd.Context(), report)); err == nil && !report.OK {
			return errCheckFailed
		}
		return err
	}
	return cmd
}

func (f *coverFlags) run(cmd *cobra.Command, targets []string) (*coverage.Report, error) {
	waivers, err1 := f.loadWaivers()
	designs, err2 := f.designs()
	if err := errors.Join(err1, err2, f.prepare(targets)); err != nil {
		return nil, err
	}
	if err := errors.Join(f.checkCases(designs), f.checkFiles(cmd.Context(), designs)); err != nil {
		return nil, err
	}
	for i, rtl := range designs {
		f.stimulus.Sweep = i == 0 && len(targets) == 0
		trials, err := f.stimulus.Trials(rtl.Params())
		if err != nil {
			return nil, err
		}
		bar := newProgressBar(cmd, len(trials))
		f.collector.Progress = bar.advance
		err = errors.Join(f.collector.Run(cmd.Context(), rtl, trials), rtl.Close())
		if bar.clear(); err != nil {
			return nil, err
		}
	}
	report := f.collector.Report(waivers)
	if report.Runs == 0 {
		return nil, errors.New("nothing ran, as every case needs other parameters")
	}
	return report, nil
}

func (f *coverFlags) checkCases(designs []*verif.RTL) error {
	var params []spec.Params
	for _, rtl := range designs {
		params = append(params, rtl.Params())
	}
	skipped, err := f.stimulus.Check(params)
	if err != nil {
		return err
	}
	for _, what := range skipped {
		logrus.Info("skip ", what)
	}
	return nil
}

func (f *coverFlags) prepare(targets []string) error {
	s := &f.stimulus
	if min(s.Requests, s.Races, f.collector.Workers, f.holes) < 0 || s.Requests > maxRandom || s.Races > maxRaces {
		return fmt.Errorf("--random, --races, --jobs and --holes cannot be negative, nor --random above %d or --races above %d", maxRandom, maxRaces)
	}
	s.Targets, f.collector.Seed = targets, s.Seed
	for _, name := range f.profiles {
		profile, err := random.LoadProfile(name)
		if err != nil {
			return err
		}
		s.Profiles = append(s.Profiles, profile)
	}
	return nil
}

func (f *coverFlags) loadWaivers() (coverage.Waivers, error) {
	switch {
	case f.waivers != "":
		return coverage.ReadWaivers(f.waivers)
	case f.rtl.dir != "":
		return coverage.Waivers{}, nil
	}
	return coverage.KitWaivers()
}

func (f *coverFlags) designs() (designs []*verif.RTL, err error) {
	if f.rtl.chosen() || f.rtl.params.given() {
		rtl, err := f.rtl.open()
		return []*verif.RTL{rtl}, err
	}
	for _, p := range coverage.ClosureParams() {
		designs = append(designs, verif.GeneratedRTL(rtlgen.Options{Params: p}))
	}
	return designs, nil
}

func (f *coverFlags) checkFiles(ctx context.Context, designs []*verif.RTL) error {
	if f.dir == "" {
		return nil
	}
	names, err := coverage.FileNames(designs)
	if err != nil {
		return err
	}
	return checkOutput(ctx, f.dir, names...)
}

func (f *coverFlags) write(ctx context.Context, report *coverage.Report) error {
	if f.dir == "" {
		return nil
	}
	files, err := f.collector.Files(report, f.dir)
	if err != nil {
		return err
	}
	return output.Write(ctx, f.dir, files)
}
