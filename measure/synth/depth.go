package synth

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/aakit/aakit/spec"
)

// depthFlow flattens the unit and makes its memories of flip-flops, so that
// paths are followed through module ports and through reads of RAM.
var depthFlow = flow[paths]{
	"depth", "synth -flatten -top " + spec.TopModule + "; abc -lut 6; opt_clean; tee -q -o ltp.txt ltp -noff; write_blif -icells -conn -noalias luts.blif", readPaths,
}

// paths is the logic depth of a flat netlist.
type paths struct {
	Depth   int
	Deepest []string       // the two ends of a path that deep
	Scopes  map[string]int // the depth up to the flip-flops of each instance or block
}

var ltpPattern = regexp.MustCompile(`length=(\d+)`)

// readPaths takes the depth from Yosys, and follows the LUTs itself to share it out among the instances.
func readPaths(dir string) (paths, error) {
	ltp, err := os.ReadFile(filepath.Join(dir, "ltp.txt"))
	if err != nil {
		return paths{}, err
	}
	m := ltpPattern.FindSubmatch(ltp)
	if m == nil || strings.Contains(string(ltp), "Detected loop") {
		return paths{}, errors.New("the design has a combinational loop, or Yosys found no path in it")
	}
	blif, err := os.ReadFile(filepath.Join(dir, "luts.blif"))
	if err != nil {
		return paths{}, err
	}
	p := parseBLIF(string(blif)).paths()
	if depth, _ := strconv.Atoi(string(m[1])); depth != p.Depth { // the pattern admits only digits
		logrus.Warnf("Yosys reports a depth of %d, but the modules' paths reach %d, so theirs are left out", depth, p.Depth)
		p = paths{Depth: depth}
	}
	return p, nil
}

// graph is a netlist of LUTs and flip-flops.
type graph struct {
	nets map[string]*net
	ends []end
}

// A net is driven by a LUT, by another net, or by neither, when paths begin there.
type net struct {
	inputs []string
	luts   int // 1 or 0

	depth  int
	origin string // where its deepest path begins, once depth is known
}

// An end is a flip-flop, named by its output, or an output of the unit.
type end struct {
	name   string
	inputs []string
}

func parseBLIF(text string) *graph {
	g := &graph{nets: map[string]*net{}}
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case words[0] == ".outputs":
			for _, name := range words[1:] {
				g.ends = append(g.ends, end{name, []string{name}})
			}
		case words[0] == ".conn" && len(words) == 3:
			g.nets[words[2]] = &net{inputs: words[1:2]}
		case words[0] == ".subckt":
			g.addCell(words[2:])
		}
	}
	return g
}

// addCell takes a cell's PORT=NET words. A LUT's output is Y and a flip-flop's is Q.
func (g *graph) addCell(connections []string) {
	var inputs []string
	var lut, flipFlop string
	for _, c := range connections {
		switch port, name, _ := strings.Cut(c, "="); port {
		case "Y":
			lut = name
		case "Q":
			flipFlop = name
		default:
			inputs = append(inputs, name)
		}
	}
	if lut != "" {
		g.nets[lut] = &net{inputs: inputs, luts: 1}
	} else {
		g.ends = append(g.ends, end{flipFlop, inputs})
	}
}

// deepest returns the most LUTs before any of some nets, and where that path begins.
func (g *graph) deepest(names []string) (depth int, origin string) {
	for _, name := range names {
		d, o := 0, name
		if n := g.nets[name]; n != nil {
			if n.origin == "" {
				n.depth, n.origin = g.deepest(n.inputs)
			}
			d, o = n.depth+n.luts, n.origin
		}
		if d > depth || origin == "" {
			depth, origin = d, o
		}
	}
	return depth, origin
}

func (g *graph) paths() paths {
	p := paths{Scopes: map[string]int{}}
	for _, e := range g.ends {
		depth, origin := g.deepest(e.inputs)
		scope := scopeOf(e.name)
		p.Scopes[scope] = max(p.Scopes[scope], depth)
		if depth > p.Depth {
			p.Depth, p.Deepest = depth, []string{origin, e.name}
		}
	}
	return p
}

// scopeOf drops the last part of a hierarchical name. Yosys marks the names
// that it makes up for a memory's registers with a prefix.
func scopeOf(name string) string {
	name = strings.TrimLeft(strings.TrimPrefix(name, "$flatten"), `$\`)
	return name[:max(0, strings.LastIndexByte(name, '.'))]
}
