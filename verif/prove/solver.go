package prove

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aakit/aakit/internal/tool"
)

// solver runs the tools on one harness around one design, in a scratch folder.
type solver struct {
	runner tool.Runner
	dir    string
}

const (
	flatFile   = "flat.il"
	hintedFile = "hinted.il" // the same, with the harness's hints
	modelFile  = "model.smt2"
	traceFile  = "trace.vcd"
)

func (s solver) run(ctx context.Context, name string, args ...string) (string, error) {
	out, err := s.runner.Run(ctx, tool.Command{Name: name, Args: args, Dir: s.dir})
	return string(out), err
}

func (s solver) yosys(ctx context.Context, script ...string) error {
	_, err := s.run(ctx, "yosys", "-q", "-q", "-p", strings.Join(script, "; "))
	return cmp.Or(tool.CheckRoom(s.dir), err)
}

// elaborate flattens the harness and keeps it for the other methods. Whatever it
// leaves undriven, every x and every register's first value is free, and no pass
// may choose it.
func (s solver) elaborate(ctx context.Context, d design, harness string) error {
	read, err := d.write(s.dir, harness)
	if err != nil {
		return err
	}
	return s.yosys(ctx, slices.Concat(
		read,
		[]string{
			"hierarchy -check -libdir . -top harness",
			"proc -norom -noopt", "flatten", "memory_map",
		},
		connections(harness),
		[]string{"setundef -undriven -anyseq"},
		unrelatedClocks(harness),
		[]string{"opt -keepdc -noff -fast", "check -assert", "dffunmap", "write_rtlil " + hintedFile},
		[]string{"delete c:" + hintPrefix + "*", "write_rtlil " + flatFile},
		[]string{"chformal -cover -remove", "write_smt2 " + modelFile},
	)...)
}

// unrelatedClocks returns, for a harness that names $global_clock, the command by which
// a flip-flop moves only in the steps in which its own clock is high.
func unrelatedClocks(harness string) []string {
	if !strings.Contains(harness, "$global_clock") {
		return nil
	}
	return []string{"techmap -map edges.v"}
}

const edges = `
module \$dff #(parameter WIDTH = 1, CLK_POLARITY = 1) (input CLK, input [WIDTH-1:0] D, output [WIDTH-1:0] Q);
  \$ff #(.WIDTH(WIDTH)) _TECHMAP_REPLACE_ (.D(CLK ? D : Q), .Q(Q));
endmodule
`

// targets turns a cover or an assertion into a wire, LABEL.aim, that is high when
// the cover is reached or the assertion fails.
const targets = `
module \$cover (input A, EN);
  (* keep *) wire \_TECHMAP_REPLACE_.aim = EN && A;
endmodule
module \$assert (input A, EN);
  (* keep *) wire \_TECHMAP_REPLACE_.aim = EN && !A;
endmodule
`

var (
	foundPattern    = regexp.MustCompile(`Output 0 of miter .* was asserted in frame (\d+)`)
	notFoundPattern = regexp.MustCompile(`No output asserted in \d+ frames|Explored all reachable states`)
)

// search looks in a netlist for traces from reset, of at most depth cycles, that reach covers
// or break assertions. It returns the first cycle for each label that has one.
// ABC does this on gates, in a small part of the time that z3 would take.
func (s solver) search(ctx context.Context, netlist string, labels []string, depth int) (map[string]int, error) {
	err := s.yosys(ctx, "read_rtlil "+netlist, keepOnly(labels), "opt_clean -purge", "techmap -map targets.v -map +/techmap.v",
		"expose w:*.aim", "aigmap", "setundef -zero", "write_aiger -zinit -map gates.map gates.aig")
	if err != nil {
		return nil, err
	}
	outputs, err := os.ReadFile(filepath.Join(s.dir, "gates.map"))
	if err != nil {
		return nil, err
	}
	cycles := map[string]int{}
	for _, label := range labels {
		output := regexp.MustCompile(`(?m)^output (\d+) 0 ` + label + `\.aim$`).FindSubmatch(outputs)
		if output == nil {
			return nil, fmt.Errorf("%s is constant, and so is missing from the netlist", label)
		}
		out, err := s.run(ctx, "yosys-abc", "-c", fmt.Sprintf("read gates.aig; fold; strash; cone -s -O %s; bmc3 -F %d", output[1], depth))
		if err != nil {
			return nil, err
		}
		// ABC exits with 0 whatever happens.
		if found := foundPattern.FindStringSubmatch(out); found != nil {
			cycles[label], _ = strconv.Atoi(found[1])
		} else if !notFoundPattern.MatchString(out) {
			return nil, fmt.Errorf("yosys-abc gave no verdict:\n%s", strings.TrimSpace(out))
		}
	}
	return cycles, nil
}

// keepOnly is the Yosys command that removes every other cover and assertion.
func keepOnly(labels []string) string {
	return "chformal -cover -assert -remove t:* c:" + strings.Join(labels, " %d c:") + " %d"
}

// record finds again a trace on which a property fails by some cycle, this time
// with the signals' names, and leaves it in traceFile.
func (s solver) record(ctx context.Context, property string, cycle int) error {
	return s.yosys(ctx, "read_rtlil "+flatFile, keepOnly([]string{property}), "opt_clean",
		fmt.Sprintf("sat -seq %d -set-assumes -prove-asserts -falsify -show-public -dump_vcd %s", cycle+1, traceFile))
}

// recordStep leaves in traceFile two cycles on which the induction fails.
func (s solver) recordStep(ctx context.Context) error {
	return s.yosys(ctx, "read_rtlil "+flatFile, "chformal -cover -remove",
		"sat -tempinduct-inductonly -maxsteps 1 -set-assumes -prove-asserts -show-public -dump_vcd "+traceFile)
}
