package coverage

import (
	"encoding/json"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"

	"github.com/aakit/aakit/internal/table"
	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage/internal/code"
)

// The names in the folder of a report.
const (
	reportFile   = "coverage.json"
	lcovFile     = "coverage.info"
	sourceFolder = "sources"
)

// FileNames returns the names that Files can have once these designs have run.
func FileNames(designs []*verif.RTL) ([]string, error) {
	names := []string{reportFile, lcovFile}
	for _, rtl := range designs {
		_, sources, err := rtl.Sources()
		if err != nil {
			return nil, err
		}
		for file := range sources {
			names = append(names, path.Join(sourceFolder, code.Copy(file)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Files returns, by relative name, the report as JSON, the line coverage for
// lcov, and the sources that it refers to. They are meant for the folder dir.
func (c *Collector) Files(r *Totals, dir string) (map[string][]byte, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(r, "", " ")
	files := map[string][]byte{reportFile: append(text, '\n'), lcovFile: c.code.Lcov(filepath.Join(dir, sourceFolder))}
	for _, p := range c.code.Points() {
		if source, ok := c.sources[p.File]; ok {
			files[path.Join(sourceFolder, code.Copy(p.File))] = source
		}
	}
	return files, err
}

// Print writes the holes, up to maxHoles of each measure, then the totals and the verdict.
func (r *Totals) Print(w io.Writer, maxHoles int) {
	for _, m := range r.Measures() {
		printList(w, "Holes in "+m.Name+" coverage", m.openHoles(), maxHoles)
	}
	printList(w, "Stale waivers", r.StaleWaivers, maxHoles)
	printList(w, "Impossible by a rule, and yet seen", r.Impossible, maxHoles)
	printList(w, "Failed runs", r.Failures, maxHoles)

	columns := table.AlignRight(w)
	fmt.Fprintln(columns, "\tpoints\tcovered\twaived\tholes\traw\twaived\tcoverage\tgoal\t\t")
	for _, m := range r.Measures() {
		fmt.Fprintf(columns, "%s\t%d\t%d\t%d\t%d\t%.2f%%\t%.2f%%\t%.2f%%\t%d%%\t%s\t\n", m.Name, m.Total, m.Covered, m.Waived, m.Total-m.Covered-m.Waived,
			m.RawPercent(), m.WaivedPercent(), m.Percent(), m.Goal, map[bool]string{true: "met", false: "MISSED"}[m.Met])
	}
	columns.Flush()
	verdict := "FAIL"
	if r.OK {
		verdict = "PASS"
	}
	fmt.Fprintf(w, "\n%s: parameter sets %d, runs %d, failed %d, requests %d, cycles %d\n", verdict, len(r.Params), r.Runs, len(r.Failures), r.Requests, r.Cycles)
}

// openHoles lists the holes that are not waived, the largest first.
func (m Measure) openHoles() (lines []string) {
	for _, h := range slices.SortedStableFunc(slices.Values(m.Holes), func(a, b Hole) int { return b.Points - a.Points }) {
		if h.Waiver == "" && h.File != "" {
			lines = append(lines, fmt.Sprintf("%s  (%s:%d)", h.Name, h.File, h.Line))
		} else if h.Waiver == "" {
			lines = append(lines, h.Name)
		}
	}
	return lines
}

func printList(w io.Writer, title string, lines []string, limit int) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(w, "%s:\n", title)
	for _, line := range lines[:min(len(lines), limit)] {
		fmt.Fprintf(w, "  %s\n", line)
	}
	if len(lines) > limit {
		fmt.Fprintf(w, "  and %d more\n", len(lines)-limit)
	}
	fmt.Fprintln(w)
}
