package synth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/spec"
)

// Placement is a unit as it is placed and routed, between registers.
type Placement struct {
	FmaxMHz      float64  `json:"fmax_mhz"`
	Part         string   `json:"part"`
	Use          []Use    `json:"part_use"` // the fullest first
	LongestPaths []Path   `json:"longest_paths"`
	Seed         int      `json:"seed"`
	Placer       string   `json:"place_tool"`
	Commands     []string `json:"place_commands"` // of Yosys, and of nextpnr
}

// Use is how much of one resource of the part a design takes.
type Use struct {
	Resource  string `json:"resource"` // as nextpnr names it
	Used      int    `json:"used"`
	Available int    `json:"available"`
}

func (u Use) share() float64 { return float64(u.Used) / float64(u.Available) }

func (u Use) String() string {
	return fmt.Sprintf("%d of %d %s (%.0f%%)", u.Used, u.Available, cmp.Or(resources[u.Resource], u.Resource), 100*u.share())
}

var resources = map[string]string{
	"TRELLIS_COMB": "four-input LUTs", "TRELLIS_FF": "flip-flops", "TRELLIS_RAMW": "write ports of LUT RAM",
	"DP16KD": "block RAMs", "MULT18X18D": "multipliers", "TRELLIS_IO": "pins", "DCCA": "clock buffers",
}

const (
	part    = "ECP5-85F of speed 8"
	maxSeed = math.MaxInt32
	// The placer is asked for more than any unit reaches, so that it never stops trying. At its own weights
	// it shortens the buses at the cost of the control signals, which set the clock rate.
	nextpnrOptions = "--85k --speed 8 --package CABGA381 --freq 150 --timing-allow-fail " +
		"--placer-heap-timingweight 35 --placer-heap-critexp 4 --placer-heap-beta 0.75 --seed %d"
	nextpnrFiles = "--json mapped.json --write routed.json --sdf routed.sdf --quiet --log " + placeLog
	placeLog     = "place.log"
	synthECP5    = "synth_ecp5 -top " + wrapperModule
)

// place returns the unit as nextpnr routes it.
func (k *kit) place(ctx context.Context, p spec.Params, o Options) (*Placement, error) {
	d, err := k.generate(p)
	if err != nil {
		return nil, err
	}
	options := fmt.Sprintf(nextpnrOptions, o.Seed)
	placed, err := flow[*Placement]{
		doing: "mapping for the ECP5", yosys: k.timingYosys, files: map[string]string{wrapperFile: wrapper(d.ports)},
		script: "read_verilog " + wrapperFile + "; " + markNets(wrapperModule) + synthECP5 +
			"; setattr -unset keep_hierarchy; flatten; delete t:$scopeinfo; write_json mapped.json",
		also:   []string{k.nextpnr.version, options},
		finish: func(dir string) (*Placement, error) { return k.route(ctx, dir, options) },
	}.run(ctx, k, p)
	if err != nil {
		return nil, err
	}
	placed.Part, placed.Seed, placed.Placer = part, o.Seed, k.nextpnr.version
	placed.Commands = []string{synthECP5, "nextpnr-ecp5 " + options}
	placed.LongestPaths = placed.LongestPaths[:min(o.Paths, len(placed.LongestPaths))]
	return placed, nil
}

var (
	useLine   = regexp.MustCompile(`(?m)^Info:\s+(\w+): +(\d+)/ *(\d+) +\d+%$`)
	fmaxLine  = regexp.MustCompile(`Max frequency for clock .*: ([\d.]+) MHz`)
	errorLine = regexp.MustCompile(`(?m)^ERROR: (.*)`)
	// noRoom matches the placer's ways of giving up on a part that is nearly full.
	noRoom = regexp.MustCompile(`(?i)unable to (place|find legal placement)|failed to expand region`)
)

func (k *kit) route(ctx context.Context, dir, options string) (*Placement, error) {
	logrus.Infof("placing and routing with nextpnr, which can take half an hour")
	stop := showProgress(filepath.Join(dir, placeLog))
	_, failure := k.runner.Run(ctx, tool.Command{Name: k.nextpnr.path, Args: strings.Fields(options + " " + nextpnrFiles), Dir: dir})
	stop()
	log, err := os.ReadFile(filepath.Join(dir, placeLog))
	placed := &Placement{Use: readUse(string(log))}
	if err := cmp.Or(ctx.Err(), checkFit(placed.Use, string(log)), failure, err); err != nil {
		return nil, err
	}
	rates := fmaxLine.FindAllStringSubmatch(string(log), -1)
	if rates == nil {
		return nil, errors.New("nextpnr gave no clock rate")
	}
	if _, err := fmt.Sscan(rates[len(rates)-1][1], &placed.FmaxMHz); err != nil { // the earlier one is before routing
		return nil, err
	}
	if placed.LongestPaths, err = readRoutes(dir); err != nil {
		return nil, err
	}
	if ns := placed.LongestPaths[0].Ns; math.Abs(ns*placed.FmaxMHz/1000-1) > 0.01 {
		logrus.Warnf("nextpnr reports %g MHz, but the longest path found in its delays takes %g ns", placed.FmaxMHz, ns)
	}
	return placed, nil
}

func readUse(log string) (use []Use) {
	for _, m := range useLine.FindAllStringSubmatch(log, -1) {
		if u := (Use{m[1], number(m[2]), number(m[3])}); u.Used > 0 {
			use = append(use, u)
		}
	}
	slices.SortStableFunc(use, func(a, b Use) int { return cmp.Compare(b.share(), a.share()) })
	return use
}

func checkFit(use []Use, log string) error {
	if len(use) == 0 || use[0].share() <= 1 && !noRoom.MatchString(errorLine.FindString(log)) {
		return nil
	}
	return fmt.Errorf("the unit does not fit an %s: with the registers on its ports it needs %v; choose smaller parameters", part, use[0])
}

var progressEvery = 30 * time.Second

// showProgress repeats the last line of a growing log from time to time, until it is stopped.
func showProgress(path string) (stop func()) {
	start, ticker, done := time.Now(), time.NewTicker(progressEvery), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				log, _ := os.ReadFile(path) // there may be none yet
				logrus.Infof("nextpnr, after %v: %s", time.Since(start).Round(time.Second), progress(string(log)))
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
	}
}

// routerLine is a row of the router's table, whose fourth column is what remains.
var routerLine = regexp.MustCompile(`^ *\d+ \|[^|]*\|[^|]*\| *(\d+)\|`)

func progress(log string) string {
	log = strings.TrimSpace(log)
	line := strings.TrimPrefix(log[strings.LastIndexByte(log, '\n')+1:], "Info:")
	if m := routerLine.FindStringSubmatch(line); m != nil {
		return m[1] + " connections are left to route"
	}
	return strings.Join(strings.Fields(line), " ")
}
