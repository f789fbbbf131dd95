package study

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/aakit/aakit/internal/chart"
)

// Report is the outcome of a study whose results all proved right.
type Report struct {
	Tables []Table `json:"tables"` // none is empty; the main one comes first, and has the study's name
	charts map[string]chart.Chart
}

// Table is rows of strings, ints and float64s.
type Table struct {
	Name    string   `json:"name"` // of its CSV file, less the extension
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
	// Assumptions has the values that all rows rest on. They go wherever the table does.
	Assumptions map[string]any `json:"assumptions,omitempty"`
}

// Assumed is a sentence that lists the table's assumptions, or empty if it has none.
func (t Table) Assumed() string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(t.Assumptions)) {
		words = append(words, key+"="+cellText(t.Assumptions[key]))
	}
	if words == nil {
		return ""
	}
	return "Assumed: " + strings.Join(words, " ")
}

// draft is a table whose simulations have yet to run.
type draft struct {
	Table
	rows  []func() [][]any
	plots []plot
}

// plot draws two columns of a table, with a line for each value of its first.
type plot struct {
	name  string // after the table's; empty for its main plot
	x, y  string
	where map[string]any // the values that other columns must have
	chart.Chart
}

// table adds a table. The main one has no name of its own.
func (p *plan) table(name, title string, columns ...string) *draft {
	d := &draft{Table: Table{Name: joined(p.study.Name, name), Title: title, Columns: columns}}
	d.Assumptions = map[string]any{clockKey: p.Costs.Unit.ClockMHz}
	p.tables = append(p.tables, d)
	return d
}

// fileNames returns the files of every table and plot that has been declared.
func (p *plan) fileNames() (names []string) {
	for _, d := range p.tables {
		names = append(names, d.Name+".csv")
		for _, plot := range d.plots {
			names = append(names, joined(d.Name, plot.name)+".svg")
		}
	}
	return names
}

func joined(name, suffix string) string { return strings.TrimSuffix(name+"-"+suffix, "-") }

// row adds one row, and rowsOf as many as a simulation turns out to give.
func (d *draft) row(cells func() []any)     { d.rowsOf(func() [][]any { return [][]any{cells()} }) }
func (d *draft) rowsOf(rows func() [][]any) { d.rows = append(d.rows, rows) }
func (d *draft) plot(p plot)                { d.plots = append(d.plots, p) }

// add leaves out a table with no rows and a plot with no points, which would pass for results.
func (r *Report) add(d *draft) {
	for _, rows := range d.rows {
		d.Rows = append(d.Rows, rows()...)
	}
	if len(d.Rows) == 0 {
		return
	}
	for _, row := range d.Rows {
		for i, cell := range row {
			if v, ok := cell.(float64); ok {
				row[i] = rounded(v)
			}
		}
	}
	r.Tables = append(r.Tables, d.Table)
	if r.charts == nil {
		r.charts = map[string]chart.Chart{}
	}
	for _, p := range d.plots {
		if c := p.draw(d.Table); len(c.Series) > 0 {
			r.charts[joined(d.Name, p.name)] = c
		}
	}
}

// rounded keeps four digits, which is more than the costs deserve. A ratio to
// a time of 0, which costs of 0 can give, becomes 0.
func rounded(v float64) float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return 0
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64) // it parses what it prints
	return v
}

func (p plot) draw(t Table) chart.Chart {
	c := p.Chart
	c.Note = t.Assumed()
rows:
	for _, row := range t.Rows {
		cell := func(column string) any { return row[slices.Index(t.Columns, column)] }
		for column, want := range p.where {
			if cell(column) != want {
				continue rows
			}
		}
		x, y := number(cell(p.x)), number(cell(p.y))
		if c.X.Log && x <= 0 || c.Y.Log && y <= 0 {
			continue
		}
		if c.Add(fmt.Sprint(row[0]), x, y); c.X.Log && p.X.Ticks == nil && !slices.Contains(c.X.Ticks, x) {
			c.X.Ticks = append(c.X.Ticks, x)
		}
	}
	return c
}

func number(cell any) float64 {
	if n, ok := cell.(int); ok {
		return float64(n)
	}
	return cell.(float64)
}

// text returns the header and the rows as they are printed.
func (t Table) text() [][]string {
	lines := [][]string{t.Columns}
	for _, row := range t.Rows {
		line := make([]string, len(row))
		for i, cell := range row {
			line[i] = cellText(cell)
		}
		lines = append(lines, line)
	}
	return lines
}

func cellText(cell any) string {
	if v, ok := cell.(float64); ok {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(cell)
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

// Print writes the table for people.
func (t Table) Print(w io.Writer) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, t.Title)
	for _, line := range t.text() {
		fmt.Fprintln(columns, strings.Join(line, "\t"))
	}
	if assumed := t.Assumed(); assumed != "" {
		fmt.Fprintln(columns, assumed)
	}
	return columns.Flush()
}

// Files returns a CSV file for each table and an SVG file for each plot, by name.
func (r *Report) Files() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	for _, t := range r.Tables {
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll(t.records()); err != nil {
			return nil, err
		}
		files[t.Name+".csv"] = text.Bytes()
	}
	for name, c := range r.charts {
		if files[name+".svg"], err = c.SVG(); err != nil {
			return nil, err
		}
	}
	return files, nil
}
