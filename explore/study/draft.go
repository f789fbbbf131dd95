package study

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aakit/aakit/internal/chart"
	"github.com/aakit/aakit/internal/table"
)

// draft is a table whose simulations have yet to run.
type draft struct {
	table.Table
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
	d := &draft{Table: table.Table{Name: strings.TrimSuffix(p.study.Name+"-"+name, "-"), Title: title, Columns: columns}}
	d.Assumptions = map[string]any{clockKey: p.Costs.Unit.ClockMHz}
	p.tables = append(p.tables, d)
	return d
}

// fileNames returns the files of every table and plot that has been declared.
func (p *plan) fileNames() (names []string) {
	for _, d := range p.tables {
		names = append(names, d.CSVName())
		for _, plot := range d.plots {
			names = append(names, d.PlotName(plot.name))
		}
	}
	return names
}

// row adds one row, and rowsOf as many as a simulation turns out to give.
func (d *draft) row(cells func() []any)     { d.rowsOf(func() [][]any { return [][]any{cells()} }) }
func (d *draft) rowsOf(rows func() [][]any) { d.rows = append(d.rows, rows) }
func (d *draft) plot(p plot)                { d.plots = append(d.plots, p) }

// fill gives the table its rows and plots, once the simulations have run.
func (d *draft) fill() {
	for _, rows := range d.rows {
		d.Rows = append(d.Rows, rows()...)
	}
	for _, row := range d.Rows {
		for i, cell := range row {
			if v, ok := cell.(float64); ok {
				row[i] = rounded(v)
			}
		}
	}
	for _, p := range d.plots {
		d.AddPlot(p.name, p.draw(d.Table))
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

func (p plot) draw(t table.Table) chart.Chart {
	c := p.Chart
rows:
	for _, row := range t.Rows {
		cell := func(column string) any { return row[slices.Index(t.Columns, column)] }
		for column, want := range p.where {
			if cell(column) != want {
				continue rows
			}
		}
		x, _ := table.Number(cell(p.x))
		y, _ := table.Number(cell(p.y))
		if c.X.Log && x <= 0 || c.Y.Log && y <= 0 {
			continue
		}
		if c.Add(fmt.Sprint(row[0]), x, y); c.X.Log && p.X.Ticks == nil && !slices.Contains(c.X.Ticks, x) {
			c.X.Ticks = append(c.X.Ticks, x)
		}
	}
	return c
}
