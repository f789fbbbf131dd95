// Package synth estimates a unit's area and logic depth with Yosys. Nothing is
// placed or routed. docs/results/performance.md gives the method.
package synth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"

	"github.com/aakit/aakit/internal/cache"
	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
)

// Cost is what some logic takes of an AMD UltraScale+ FPGA.
type Cost struct {
	LUTs      int     `json:"luts"`     // as logic
	RAMLUTs   int     `json:"ram_luts"` // as RAM or shift registers
	FlipFlops int     `json:"flip_flops"`
	BlockRAMs float64 `json:"block_rams"` // of 36 Kib
	DSPs      int     `json:"dsps"`
	// Depth is the most six-input LUTs on a path that ends at one of its
	// flip-flops or, for the top module, at an output. It is 0 if not measured.
	Depth int `json:"lut_depth,omitempty"`
}

// Module is the cost of all instances of a module, without the modules in them.
type Module struct {
	Name      string `json:"name"`
	Instances int    `json:"instances"`
	Cost
}

// Unit is the cost of a whole unit.
type Unit struct {
	Params string `json:"params"`
	Cost
	// DeepestPath names where a path of Depth LUTs begins and ends.
	DeepestPath []string `json:"deepest_path,omitempty"`
	Modules     []Module `json:"modules"` // by name
}

// Estimate is a unit beside the plain VT-d unit that it extends.
type Estimate struct {
	Note string `json:"note"`
	Tool string `json:"tool"`
	Unit
	Plain *Unit `json:"logs_0,omitempty"` // nil if the unit has no logs itself
}

// Options leave out parts of an estimate, each of which takes minutes.
type Options struct{ NoDepth, NoPlain bool }

// Run synthesises the generated unit. Results are cached by content.
func Run(ctx context.Context, p spec.Params, o Options) (*Estimate, error) {
	results, err := cache.Default("synth")
	if err != nil {
		return nil, err
	}
	return yosys{runner: tool.System{}, cache: results}.report(ctx, p, o)
}

type yosys struct {
	runner  tool.Runner
	cache   cache.Cache
	version string
}

func (y yosys) report(ctx context.Context, p spec.Params, o Options) (*Estimate, error) {
	version, err := y.runner.Run(ctx, tool.Command{Name: "yosys", Args: []string{"-V"}})
	if err != nil {
		return nil, err
	}
	y.version = strings.TrimSpace(string(version))
	units := []spec.Params{p}
	if p.Logs > 0 && !o.NoPlain {
		p.Logs = 0
		units = append(units, p)
	}
	areas, depths := make([]netlist, len(units)), make([]paths, len(units))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range units {
		if !o.NoDepth {
			group.Go(func() error { return depthFlow.run(ctx, y, p, &depths[i]) })
		}
		group.Go(func() error { return areaFlow.run(ctx, y, p, &areas[i]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r := &Estimate{Note: "estimates before placement", Tool: y.version}
	if r.Unit, err = summarize(units[0], areas[0], depths[0]); err == nil && len(units) > 1 {
		r.Plain = new(Unit)
		*r.Plain, err = summarize(units[1], areas[1], depths[1])
	}
	return r, err
}

// A flow is a Yosys script, and how to boil down the files that it leaves in a folder.
type flow[T any] struct {
	name   string
	script string
	read   func(dir string) (T, error)
}

func (f flow[T]) run(ctx context.Context, y yosys, p spec.Params, result *T) error {
	files, err := rtlgen.Files(p)
	if err != nil {
		return err
	}
	script := fmt.Sprintf("read_verilog %s; %s", strings.Join(strings.Fields(string(files["files.f"])), " "), f.script)
	cached, err := y.cache.Open(ctx, cache.Name(".json", y.version, script, files), func(scratch, path string) error {
		logrus.Infof("estimating %s with Yosys (%v), which takes minutes", f.name, p)
		if err := tool.WriteFiles(scratch, files); err != nil {
			return err
		}
		if _, err := y.runner.Run(ctx, tool.Command{Name: "yosys", Args: []string{"-q", "-p", script}, Dir: scratch}); err != nil {
			return err
		}
		summary, err1 := f.read(scratch)
		text, err2 := json.Marshal(summary)
		return errors.Join(err1, err2, os.WriteFile(path, text, 0o666))
	})
	if err != nil {
		return err
	}
	defer cached.Close()
	return json.NewDecoder(cached).Decode(result)
}

// summarize adds up the instances of each module.
func summarize(p spec.Params, n netlist, deep paths) (Unit, error) {
	u := Unit{Params: p.String(), Cost: Cost{Depth: deep.Depth}, DeepestPath: deep.Deepest}
	modules, owners := map[string]*Module{}, map[string]*Module{}
	for path, variant := range n.instances() {
		name := moduleName(variant)
		if modules[name] == nil {
			modules[name] = &Module{Name: name}
		}
		m := modules[name]
		owners[path] = m
		m.Instances++
		for kind, count := range n[variant].Cells {
			if err := cmp.Or(m.add(kind, count), u.add(kind, count)); err != nil {
				return u, err
			}
		}
	}
	for scope, depth := range deep.Scopes {
		for owners[scope] == nil && scope != "" { // as for a generate block
			scope = scopeOf(scope)
		}
		owners[scope].Depth = max(owners[scope].Depth, depth)
	}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		u.Modules = append(u.Modules, *modules[name])
	}
	return u, nil
}
