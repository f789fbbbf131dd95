package table

import (
	"bytes"
	"encoding/csv"
	"maps"
	"slices"

	"github.com/aakit/aakit/internal/chart"
)

// CSVName is the name of the table's file.
func (t Table) CSVName() string { return t.Name + ".csv" }

// PlotName is the name of the file of one of the table's plots. The main plot has no name of its own.
func (t Table) PlotName(name string) string {
	if name == "" {
		return t.Name + ".svg"
	}
	return t.Name + "-" + name + ".svg"
}

// AddPlot adds a plot, with the table's assumptions below it. One with no
// points is left out, since it would pass for a result.
func (t *Table) AddPlot(name string, c chart.Chart) {
	if len(c.Series) == 0 {
		return
	}
	if t.plots == nil {
		t.plots = map[string]chart.Chart{}
	}
	c.Note = t.Assumed()
	t.plots[t.PlotName(name)] = c
}

// Files returns the table as CSV and each plot as SVG, by name.
func (t Table) Files() (map[string][]byte, error) { return Set{[]Table{t}}.Files() }

// Files returns the files of every table.
func (s Set) Files() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	for _, t := range s.Tables {
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll(t.records()); err != nil {
			return nil, err
		}
		files[t.CSVName()] = text.Bytes()
		for name, c := range t.plots {
			if files[name], err = c.SVG(); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// records is text with a column more for each assumption, since CSV has no comments.
func (t Table) records() [][]string {
	lines := t.text()
	for _, key := range slices.Sorted(maps.Keys(t.Assumptions)) {
		if slices.Contains(t.Columns, key) {
			continue
		}
		lines[0] = append(slices.Clip(lines[0]), key)
		for i := 1; i < len(lines); i++ {
			lines[i] = append(lines[i], cellText(t.Assumptions[key]))
		}
	}
	return lines
}
