package coverage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif/coverage/internal/code"
)

const (
	toySource = "module top; leaf u_a (); leaf u_b (); endmodule\nmodule leaf;\n  if (x)   y = 1; // why\nendmodule\n"
	toyPoint  = "C '\x01f\x02toy.v\x01l\x023\x01page\x02v_branch/leaf"
)

// toyRuns are two runs. Bit 0 of leaf.x rises in one instance and falls in the
// other, bit 1 rises in one run and falls in the other, and bits 2 to 4 do less.
var toyRuns = []string{
	toyPoint + "__W1\x01o\x02if\x01S\x023' 2\n" + toyPoint + "__W1\x01o\x02else' 0\n" +
		"# toggle TOP.top.u_a.x 0 1112\n# toggle TOP.top.u_b.x 0 2000\n# toggle TOP.top.u_a.clk 0 0\n# toggle TOP.TOP.port 0 0\n",
	toyPoint + "__W2\x01o\x02if\x01S\x023' 3\n# toggle TOP.top.u_a.x 0 02000\n# toggle TOP.top.g[1].z 4 3\n",
}

func toyCollector(t *testing.T) *Collector {
	t.Helper()
	c := &Collector{sources: map[string][]byte{"toy.v": []byte(toySource)}}
	for _, text := range toyRuns {
		var run code.Coverage
		require.NoError(t, run.Read(code.NewDesign("top", c.sources), text))
		c.code.Add(&run)
	}
	return c
}

func TestRunsMergeAndWaiversAreJudged(t *testing.T) {
	waivers, err := parseWaivers("w.toml", []byte(`[[line]]
reason = "x is always 1"
points = ["leaf: else: if (x)  y = 1;", "leaf: if: gone"]
[[toggle]]
reason = "tied off"
points = ["le*.x[1:2]"]
`))
	require.NoError(t, err)
	r := toyCollector(t).Totals(waivers)
	got := []any{r.Line.Count, r.Line.Holes, r.Toggle.Count, r.Toggle.Holes, r.StaleWaivers}
	want := []any{
		Count{Total: 2, Covered: 1, Waived: 1},
		[]Hole{{Part: "leaf", Name: "leaf: else: if (x) y = 1;", Points: 1, File: "toy.v", Line: 3, Waiver: "x is always 1"}},
		Count{Total: 6, Covered: 3, Waived: 1},
		[]Hole{{Part: "leaf", Name: "leaf.x[2]", Points: 1, Waiver: "tied off"}, {Part: "leaf", Name: "leaf.x[4:3]", Points: 2}},
		[]string{`w.toml:1: "leaf: if: gone" matches nothing`, `w.toml:4: "le*.x[1:2]" matches covered points: 1 of 2`},
	}
	assert.Equal(t, want, got)
	if r.Line.Percent() != 100 || r.Line.Met || r.OK {
		t.Errorf("with half waived, line coverage is %v%%, met %t and the report OK %t", r.Line.Percent(), r.Line.Met, r.OK)
	}
}

func TestOneHoleAmongManyIsNot100Percent(t *testing.T) {
	assert.Equal(t, 99.99, Count{Total: 100_000, Covered: 99_999}.Percent())
}

func TestLcov(t *testing.T) {
	c := toyCollector(t)
	files, err := c.Files(c.Totals(Waivers{}), "/out")
	want := "SF:/out/sources/toy.v\nBRDA:3,0,0,0\nBRDA:3,0,1,5\nBRF:2\nBRH:1\nDA:3,5\nLF:1\nLH:1\nend_of_record\n"
	require.NoError(t, err)
	assert.Equal(t, want, string(files["coverage.info"]))
	assert.Equal(t, toySource, string(files["sources/toy.v"]))
}

func TestBadWaiversAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"\n[[toggle]]\npoints = ['a.b']":      "w.toml:2: a waiver needs a reason and points",
		"[[line]]\nreason = 'why'":            "w.toml:1: a waiver needs a reason and points",
		"[[line]]\nreason = 'why'\nwhere = 1": "w.toml:3: unknown key",
	} {
		_, err := parseWaivers("w.toml", []byte(text))
		assert.ErrorContains(t, err, want, text)
	}
	_, err := KitWaivers()
	assert.NoError(t, err)
}
