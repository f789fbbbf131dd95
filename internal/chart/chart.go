// Package chart draws the kit's plots in one style, as small SVG files.
package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Chart is a set of lines over two axes. Linear axes include zero.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
	Note   string // small print below the plot, such as what it assumes
}

// Series is one line.
type Series struct {
	Name  string
	X, Y  []float64
	Limit bool // a bound to compare with: dashed, without markers
}

// Add appends a point to the series of this name, which it starts if need be.
func (c *Chart) Add(name string, x, y float64) {
	for i := range c.Series {
		if s := &c.Series[i]; s.Name == name {
			s.X, s.Y = append(s.X, x), append(s.Y, y)
			return
		}
	}
	c.Series = append(c.Series, Series{Name: name, X: []float64{x}, Y: []float64{y}})
}

const (
	width  = 520 // points, the legend included
	height = 290
	margin = 8
)

// palette is Okabe and Ito's, which readers with colour blindness can tell apart.
var palette = []color.RGBA{
	{0x00, 0x72, 0xB2, 0xFF}, {0xD5, 0x5E, 0x00, 0xFF}, {0x00, 0x9E, 0x73, 0xFF}, {0x00, 0x00, 0x00, 0xFF},
	{0xCC, 0x79, 0xA7, 0xFF}, {0xE6, 0x9F, 0x00, 0xFF}, {0x56, 0xB4, 0xE9, 0xFF}, {0x80, 0x80, 0x80, 0xFF},
}

// markers are hollow, so that lines which coincide can all be seen.
var markers = []draw.GlyphDrawer{draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}, draw.CrossGlyph{}, draw.PlusGlyph{}}

// SVG draws the chart. Its text stays text.
func (c Chart) SVG() ([]byte, error) {
	p, legend := plot.New(), plot.NewLegend()
	p.Title.Text, p.Title.Padding = c.Title, margin
	p.Title.TextStyle.Font, legend.TextStyle.Font = sans(12), sans(10)
	legend.Top, legend.Left, legend.Padding, legend.YOffs = true, true, 3, -3*margin

	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xE4}, color.Gray{0xE4}
	p.Add(grid)
	var legendWidth vg.Length
	for i, s := range c.Series {
		thumbnails, err := c.addLine(p, s, i)
		if err != nil {
			return nil, fmt.Errorf("chart %q, series %q: %w", c.Title, s.Name, err)
		}
		legend.Add(s.Name, thumbnails...)
		legendWidth = max(legendWidth, legend.TextStyle.Width(s.Name)+legend.ThumbnailWidth+2*margin)
	}
	c.X.apply(&p.X)
	c.Y.apply(&p.Y)

	small := legend.TextStyle
	small.Font, small.Color, small.XAlign, small.YAlign = sans(8), color.Gray{0x40}, draw.XLeft, draw.YBottom
	note := wrap(c.Note, small, width-2*margin)
	var noteHeight vg.Length
	if note != "" {
		noteHeight = small.Height(note) + margin
	}

	canvas := vgsvg.New(width, height+noteHeight)
	page := draw.New(canvas)
	page.SetColor(color.White) // a dark page must not show through
	page.Fill(page.Rectangle.Path())
	p.Draw(draw.Crop(page, margin, -legendWidth-margin, margin+noteHeight, -margin))
	page.FillText(small, vg.Point{X: margin, Y: margin}, note)
	legend.Draw(draw.Crop(page, width-legendWidth, 0, 0, -margin))
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	// Few machines have the font that the text was measured in; Arial has the same widths.
	return bytes.ReplaceAll(out.Bytes(), []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif")), err
}

// wrap breaks a text between words into lines of at most a width.
func wrap(text string, style draw.TextStyle, width vg.Length) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

// addLine plots s in the nth style, and returns what stands for it in a legend.
func (c Chart) addLine(p *plot.Plot, s Series, nth int) ([]plot.Thumbnailer, error) {
	if len(s.X) != len(s.Y) {
		return nil, fmt.Errorf("%d values of x, but %d of y", len(s.X), len(s.Y))
	}
	xys := make(plotter.XYs, len(s.X))
	for i := range xys {
		if c.X.Log && s.X[i] <= 0 || c.Y.Log && s.Y[i] <= 0 {
			return nil, fmt.Errorf("a logarithmic axis has no place for (%g, %g)", s.X[i], s.Y[i])
		}
		xys[i] = plotter.XY{X: s.X[i], Y: s.Y[i]}
	}
	line, points, err := plotter.NewLinePoints(xys)
	if err != nil {
		return nil, err
	}
	line.Color, line.Width = palette[nth%len(palette)], 1.3
	p.Add(line)
	if s.Limit {
		line.Dashes = []vg.Length{5, 3}
		return []plot.Thumbnailer{line}, nil
	}
	points.Color, points.Shape, points.Radius = line.Color, markers[nth%len(markers)], 3
	p.Add(points)
	return []plot.Thumbnailer{line, points}, nil
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}
