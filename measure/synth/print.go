package synth

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/table"
)

// Print writes the cost of each module, and the totals.
func (e *Estimate) Print(w io.Writer) error {
	fmt.Fprintf(w, "Parameters: %s. These are %s, for UltraScale+, from %s.\n\n", e.Params, e.Note, e.Tool)
	columns := table.AlignLeft(w)
	row := func(name string, c Cost, more string) {
		depth := "-"
		if c.Depth > 0 {
			depth = fmt.Sprint(c.Depth)
		}
		fmt.Fprintf(columns, "%s\v%d\v%d\v%d\v%g\v%d\v%s\v%s\n", name, c.LUTs, c.RAMLUTs, c.FlipFlops, c.BlockRAMs, c.DSPs, depth, more)
	}
	fmt.Fprint(columns, "module\vLUTs\vRAM LUTs\vflip-flops\vblock RAMs\vDSPs\vdepth\v")
	if e.Plain != nil {
		fmt.Fprint(columns, "LUTs with logs = 0")
	}
	fmt.Fprintln(columns)
	for _, m := range e.Modules {
		name := m.Name
		if m.Instances > 1 {
			name += fmt.Sprintf(" (%d)", m.Instances)
		}
		row(name, m.Cost, plainLUTs(e.Plain, m.Name))
	}
	row("whole unit", e.Cost, "")
	if p := e.Plain; p != nil {
		row("with logs = 0", p.Cost, "")
		row("the extension adds", Cost{
			LUTs: e.LUTs - p.LUTs, RAMLUTs: e.RAMLUTs - p.RAMLUTs, FlipFlops: e.FlipFlops - p.FlipFlops,
			BlockRAMs: e.BlockRAMs - p.BlockRAMs, DSPs: e.DSPs - p.DSPs,
		}, "")
	}
	err := columns.Flush()
	if e.DeepestPath != nil {
		fmt.Fprintf(w, "\nA deepest path, of %d six-input LUTs: %s\n", e.Depth, strings.Join(e.DeepestPath, " to "))
	}
	return err
}

func plainLUTs(plain *Unit, module string) string {
	if plain == nil {
		return ""
	}
	if i := slices.IndexFunc(plain.Modules, func(m Module) bool { return m.Name == module }); i >= 0 {
		return fmt.Sprint(plain.Modules[i].LUTs)
	}
	return "-"
}
