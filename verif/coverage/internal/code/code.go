// Package code merges the line and toggle coverage that sim_wrap writes. Points
// belong to modules, so instances and parameter sets add to the same ones.
package code

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aakit/aakit/internal/hdl"
)

// Design is the sources of one build.
type Design struct {
	top     string
	modules map[string]hdl.Outline
	found   sync.Map // what signalAt has returned, as every run names the same paths
}

// NewDesign takes the sources by file name.
func NewDesign(top string, sources map[string][]byte) *Design {
	return &Design{top: top, modules: hdl.MeasuredModules(sources)}
}

// Signal is a scalar or a vector. Its Name includes any generate blocks around it.
type Signal struct{ Module, Name string }

// clock changes within a cycle, where toggles are not sampled.
const clock = "clk"

// signalAt turns a path from the top into the signal of the innermost module.
func (d *Design) signalAt(path string) (s Signal, ok bool) {
	if known, ok := d.found.Load(path); ok {
		return known.(Signal), true
	}
	_, inner, ok := strings.Cut(path, "."+d.top+".") // the ports appear above the top too
	s.Module = d.top
	for part := range strings.SplitSeq(inner, ".") {
		instances := d.modules[s.Module].Instances
		if i := slices.IndexFunc(instances, func(i hdl.Instance) bool { return i.Name == part }); i >= 0 {
			s = Signal{Module: instances[i].Module}
		} else {
			s.Name = strings.TrimPrefix(s.Name+"."+part, ".")
		}
	}
	if ok = ok && s.Name != clock; ok {
		d.found.Store(strings.Clone(path), s)
	}
	return s, ok
}

// Point is a block of statements or one way of a branch, a missing else included.
type Point struct {
	Module, File string
	Line, Column int
	Kind         string // Verilator's: block, if, else, elsif or case
	Lines        string // that it spans, such as 4,7-9
}

// The ways in which a bit has changed, as sim_wrap writes them.
const (
	rose = 1 << iota
	fell
)

// Coverage is what some runs did. The zero value is nothing.
type Coverage struct {
	points  map[Point]uint64
	signals map[Signal][]byte // by bit number: a digit, or 0 where there is no such bit
}

// Read adds the coverage file of one run of a design.
func (c *Coverage) Read(d *Design, text string) error {
	for line := range strings.Lines(text) {
		var err error
		if rest, ok := strings.CutPrefix(line, "# toggle "); ok {
			err = c.readToggles(d, strings.Fields(rest))
		} else if rest, ok := strings.CutPrefix(line, "C '"); ok {
			err = c.readPoint(rest)
		}
		if err != nil {
			return fmt.Errorf("the simulator's coverage has the line %q: %w", line, err)
		}
	}
	return nil
}

func (c *Coverage) readToggles(d *Design, fields []string) error {
	if len(fields) != 3 {
		return fmt.Errorf("it has %d fields", len(fields))
	}
	low, err := strconv.Atoi(fields[1])
	if s, ok := d.signalAt(fields[0]); ok && err == nil {
		c.addToggles(s, max(low, 0), []byte(fields[2]))
	}
	return err
}

func (c *Coverage) addToggles(s Signal, low int, digits []byte) {
	if c.signals == nil {
		c.signals = map[Signal][]byte{}
	}
	bits := c.signals[s]
	bits = append(bits, make([]byte, max(low+len(digits)-len(bits), 0))...)
	for i, digit := range digits {
		bits[low+i] |= digit
	}
	c.signals[s] = bits
}

// readPoint reads Verilator's form: \x01 KEY \x02 VALUE for each key, a quote and the count.
func (c *Coverage) readPoint(line string) error {
	keys, countText, _ := strings.Cut(line, "' ")
	var p Point
	for pair := range strings.SplitSeq(keys, "\x01") {
		switch key, value, _ := strings.Cut(pair, "\x02"); key {
		case "f":
			p.File = value
		case "l":
			p.Line, _ = strconv.Atoi(value)
		case "n":
			p.Column, _ = strconv.Atoi(value)
		case "o":
			p.Kind = value
		case "S":
			p.Lines = value
		case "page": // such as v_branch/aa_fifo__W8, where the suffix stands for parameters
			_, p.Module, _ = strings.Cut(value, "/")
			p.Module, _, _ = strings.Cut(p.Module, "__")
		}
	}
	count, err := strconv.ParseUint(strings.TrimSpace(countText), 10, 64)
	c.addPoint(p, count)
	return err
}

func (c *Coverage) addPoint(p Point, count uint64) {
	if c.points == nil {
		c.points = map[Point]uint64{}
	}
	c.points[p] += count
}

// Add merges other in.
func (c *Coverage) Add(other *Coverage) {
	for p, count := range other.points {
		c.addPoint(p, count)
	}
	for s, digits := range other.signals {
		c.addToggles(s, 0, digits)
	}
}

// Points returns the line points in the order of the sources.
func (c *Coverage) Points() []Point {
	return slices.SortedFunc(maps.Keys(c.points), func(a, b Point) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Kind+a.Lines, b.Kind+b.Lines))
	})
}

// Count is how often a point was reached.
func (c *Coverage) Count(p Point) uint64 { return c.points[p] }

// Signals returns the signals by module and name.
func (c *Coverage) Signals() []Signal {
	return slices.SortedFunc(maps.Keys(c.signals), func(a, b Signal) int {
		return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Name, b.Name))
	})
}

// Bits yields the number of each bit of a signal, and whether it both rose and fell.
func (c *Coverage) Bits(s Signal) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		for bit, digit := range c.signals[s] {
			if digit != 0 && !yield(bit, digit == '0'+rose+fell) {
				return
			}
		}
	}
}
