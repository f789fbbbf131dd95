// Package sim_wrap builds RTL with Verilator or Icarus and runs it as a dut.Unit,
// with bus drivers around it and monitors on its ports. See docs/develop/checkers.md.
//
// Units run in child processes, which are the calling program started again.
// This package takes them over during initialisation, so main does not run.
package sim_wrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/aakit/aakit/internal/cache"
	"github.com/aakit/aakit/internal/source"
	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/internal/vcd"
	"github.com/aakit/aakit/sim_wrap/internal/bus"
	"github.com/aakit/aakit/sim_wrap/internal/child"
	"github.com/aakit/aakit/sim_wrap/internal/icarus"
	"github.com/aakit/aakit/sim_wrap/internal/verilator"
	"github.com/aakit/aakit/spec"
)

// Variant is a way to build a design. Each is cached by itself.
type Variant int

// The variants.
const (
	Fast     Variant = iota // optimised, for long runs
	Quick                   // builds soonest, for short runs; it is Fast if that is built already
	Waves                   // can record waveforms
	Coverage                // counts lines and toggles
	Icarus                  // four-state and slow: fails on X or Z at an output, and can record waveforms
)

// The memory that Options describes by default.
const (
	defaultLatency = 4
	defaultBursts  = 256
)

// Simulator is a built design. It is safe for concurrent use.
type Simulator struct {
	params  spec.Params
	dir     string
	variant Variant
	library *os.File
	bundles func() *vcd.Bundles // for waveforms

	mutex  sync.Mutex
	idle   []*child.Process // kept from closed units, which makes the next Start cheap
	closed bool
}

// Build builds a design, or finds it in the cache.
func Build(ctx context.Context, d Design, v Variant) (*Simulator, error) {
	if err := d.Params.Validate(); err != nil {
		return nil, err
	}
	sources, err := source.Read(d.Dir, d.Files)
	if err != nil {
		return nil, err
	}
	if d.Dir != "" { // rtlgen has checked what it puts in memory
		if err := sources.Survey().Check(d.top(), d.Params); err != nil {
			return nil, err
		}
	}
	builds, err := cache.Default(cacheFolder)
	if err != nil {
		return nil, err
	}
	var library *os.File
	if top := d.top(); v == Icarus {
		library, err = icarus.Builder{Runner: tool.System{}, Cache: builds}.Build(ctx, sources, top, d.Params)
	} else {
		library, err = verilator.Builder{Runner: tool.System{}, Cache: builds}.Build(ctx, verilator.Job{
			Sources: sources, Top: top, Params: d.Params,
			Optimize: v != Quick, Waves: v == Waves, Coverage: v == Coverage,
		})
	}
	if err != nil {
		return nil, err
	}
	bundles := sync.OnceValue(func() *vcd.Bundles { return vcd.FindBundles(sources, d.top(), d.Params.HasShell()) })
	return &Simulator{params: d.Params, dir: d.Dir, variant: v, library: library, bundles: bundles}, nil
}

// Start returns a unit fresh from reset. Cancelling ctx ends it.
func (s *Simulator) Start(ctx context.Context, o Options) (*Unit, error) {
	c, err := s.describe(o)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	process, waves, err := s.process(o.Waves.File)
	if err != nil {
		return nil, err
	}
	return begin(ctx, s, process, waves, c, o), nil
}

// describe checks the options and puts them as a child takes them.
func (s *Simulator) describe(o Options) (child.Case, error) {
	c := child.Case{
		Params: s.params, Plusargs: o.Plusargs, Waves: o.Waves.File != "", WaveFrom: o.Waves.From, WaveTo: o.Waves.To, Trace: o.Trace != nil, Record: o.Record,
		Icarus: s.variant == Icarus, MayStop: o.MayStop,
		Timing: bus.Timing{
			Seed: o.Seed, Stalls: o.Stalls, RandomLatency: o.RandomLatency,
			NoExclusives: o.NoExclusives, OneBadBeat: o.OneBadBeat, EmptyLastBeat: o.EmptyLastBeat, ResetCycles: o.ResetCycles,
			Latency: cmp.Or(o.Latency, defaultLatency), Bursts: cmp.Or(o.Bursts, defaultBursts),
		},
	}
	if o.Memory != nil {
		c.MemoryFile = o.Memory.Path()
	}
	switch {
	case o.Latency < 0 || o.Bursts < 0 || o.ResetCycles < 0:
		return c, fmt.Errorf("the latency of memory (%d), its bursts in flight (%d) and the cycles of a reset (%d) cannot be negative", o.Latency, o.Bursts, o.ResetCycles)
	case o.Waves.File != "" && s.variant != Waves && !c.Icarus:
		return c, errors.New("only a build of the variant Waves or Icarus can record a waveform")
	case o.Record && (c.Icarus || s.params.HasShell()):
		return c, errors.New("a run on Icarus or on a shell cannot be recorded for Replay")
	case o.CoverageFile != "" && s.variant != Coverage:
		return c, errors.New("only a build of the variant Coverage can write coverage")
	}
	var err error
	c.CoverageFile, err = create(o.CoverageFile)
	return c, err
}

// create makes sure that a child can write the file, if one is named, and returns its full path.
func create(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		return "", err
	}
	return filepath.Abs(file)
}

// process returns a child for one case. If that records a waveform, the child
// is a new one, which writes to the spool until it ends.
func (s *Simulator) process(waveFile string) (p *child.Process, waves *tool.Spool, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch n := len(s.idle); {
	case s.closed:
		err = errors.New("the simulator is closed")
	case waveFile != "":
		if waves, err = tool.NewFilteredSpool(waveFile, s.bundles().Split); err != nil {
			break
		}
		if p, err = child.Start(s.library, s.dir, waves.Pipe); err != nil {
			err = errors.Join(err, waves.Close())
		}
	case n > 0:
		p, s.idle = s.idle[n-1], s.idle[:n-1]
	default:
		p, err = child.Start(s.library, s.dir, nil)
	}
	return p, waves, err
}

func (s *Simulator) recycle(p *child.Process) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		p.Close()
	} else {
		s.idle = append(s.idle, p)
	}
}

// Close releases the simulator. Units that are running can still finish.
func (s *Simulator) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		return nil
	}
	for _, p := range s.idle {
		p.Close()
	}
	s.idle, s.closed = nil, true
	return s.library.Close()
}
