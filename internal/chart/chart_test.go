package chart

import (
	"bytes"
	"encoding/xml"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample() Chart {
	c := Chart{Title: "Rate <script> & size", X: Axis{Label: "bytes", Log: true, Ticks: []float64{8, 4096, 65536}}, Y: Axis{Label: "per second"}}
	for _, x := range []float64{8, 4096, 65536} {
		c.Add("puts", x, 2e6+40*x)
		c.Add("gets", x, 1e6+30*x)
	}
	c.Series = append(c.Series, Series{Name: "the port's limit", X: []float64{8, 65536}, Y: []float64{5e6, 5e6}, Limit: true})
	return c
}

func TestSVGHoldsItsLabelsAsText(t *testing.T) {
	svg, err := sample().SVG()
	require.NoError(t, err)
	var doc struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &doc))
	assert.Subset(t, doc.Texts, []string{"Rate <script> & size", "puts", "gets", "the port's limit", "4096", "64Ki", "0", "5M"})
}

func TestALongNoteIsWrapped(t *testing.T) {
	c := sample()
	c.Note = strings.Repeat("clock=250 ", 40)
	svg, err := c.SVG()
	if words, lines := bytes.Count(svg, []byte("clock=250")), bytes.Count(svg, []byte(">clock=250")); err != nil || words != 40 || lines < 3 || lines > 4 {
		t.Errorf("%d words on %d lines (%v)", words, lines, err)
	}
}

func TestDegenerateChartsStillDraw(t *testing.T) {
	for _, c := range []Chart{{}, {X: Axis{Log: true}}, {Series: []Series{{X: []float64{0}, Y: []float64{0}}}}} {
		svg, err := c.SVG()
		require.NoError(t, err, "%+v", c)
		assert.NoError(t, xml.Unmarshal(svg, new(any)), "%+v", c)
		assert.NotContains(t, string(svg), "NaN", "%+v", c)
	}
}

func TestPointsWithNoPlaceAreRefused(t *testing.T) {
	for _, point := range [][2]float64{{0, 1}, {1, math.NaN()}, {1, math.Inf(1)}} {
		c := sample()
		c.Add("gets", point[0], point[1])
		_, err := c.SVG()
		assert.ErrorContains(t, err, `series "gets"`, "point %v", point)
	}
}
