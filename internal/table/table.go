// Package table holds rows of results, and writes them as text, JSON, CSV and plots.
package table

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/aakit/aakit/internal/chart"
)

// Table is rows of strings, ints and float64s.
type Table struct {
	Name    string   `json:"name"` // of its CSV file, less the extension
	Title   string   `json:"title"`
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
	// Assumptions has the values that all rows rest on. They go wherever the table does.
	Assumptions map[string]any `json:"assumptions,omitempty"`

	plots map[string]chart.Chart // by file name
}

// Set is several tables that are printed and saved together.
type Set struct {
	Tables []Table `json:"tables"`
}

// Number returns a cell's value, if it is a number.
func Number(cell any) (float64, bool) {
	if n, ok := cell.(int); ok {
		return float64(n), true
	}
	v, ok := cell.(float64)
	return v, ok
}

func cellText(cell any) string {
	if v, ok := cell.(float64); ok {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return fmt.Sprint(cell)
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

// Print writes the table for people.
func (t Table) Print(w io.Writer) error {
	columns := AlignLeft(w)
	fmt.Fprintln(columns, t.Title)
	for _, line := range t.text() {
		fmt.Fprintln(columns, strings.Join(line, "\t"))
	}
	if assumed := t.Assumed(); assumed != "" {
		fmt.Fprintln(columns, assumed)
	}
	return columns.Flush()
}

// Print writes the tables for people, with an empty line between them.
func (s Set) Print(w io.Writer) error {
	for i, t := range s.Tables {
		if i > 0 {
			fmt.Fprintln(w)
		}
		if err := t.Print(w); err != nil {
			return err
		}
	}
	return nil
}

// gap is the space between columns.
const gap = 2

// AlignLeft lines up cells that end in a tab, once it is flushed. It leaves out
// a column of empty cells that end in a vertical tab.
func AlignLeft(w io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(w, 0, 0, gap, ' ', tabwriter.DiscardEmptyColumns)
}

// AlignRight is AlignLeft for columns of numbers.
func AlignRight(w io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(w, 0, 0, gap, ' ', tabwriter.DiscardEmptyColumns|tabwriter.AlignRight)
}
