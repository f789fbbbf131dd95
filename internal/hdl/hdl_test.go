package hdl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var reader = Reader{Include: func(name string) []byte {
	return []byte(map[string]string{
		"w.vh":    "`ifndef W\n`define W 64 // bits\n`define MAX(a, b) ((a) > (b) ? \\\n (a) : (b))\n`define SUM (1 + 2)\n`endif\n",
		"loop.vh": "`include \"loop.vh\"\n",
	}[name])
}}

func ports(t *testing.T, r Reader, text string) string {
	t.Helper()
	modules, err := r.Modules([]byte("`include \"w.vh\"\n`include \"absent.vh\"\n" + text))
	require.NoError(t, err, text)
	require.Len(t, modules, 1, text)
	var words []string
	for _, p := range modules[0].Ports {
		words = append(words, fmt.Sprintf("%s %s %d", p.Direction, p.Name, p.Width))
	}
	return strings.Join(words, ", ")
}

func TestPortStyles(t *testing.T) {
	for text, want := range map[string]string{
		"module m (input wire a, b, output reg [7:0] c = 0, d); endmodule":                            "input a 1, input b 1, output c 8, output d 8",
		"module m (a, b);\r\n input [0:3] a;\r\n output b; reg b; endmodule":                          "input a 4, output b 1",
		"module m (input logic [3:0][7:0] a, (* keep *) output var logic signed b); endmodule : m":    "input a 32, output b 1",
		"module m (input p::t a, input int b, input [`NONE:0] c, input d [2], input e); endmodule":    "input a 0, input b 0, input c 0, input d 0, input e 1",
		"/* module x (input y); */ module m (input a // , input b\n); always @(*) f(a); endmodule":    "input a 1",
		"module m (input a); function f; input x; f = x; endfunction endmodule":                       "input a 1",
		"module m (`ifdef X input a `elsif W input b `else input c `endif); endmodule":                "input b 1",
		"module m #(parameter int N = `W, M = N / 8, localparam L = M + 1) (input [L:1] a);endmodule": "input a 9",
	} {
		assert.Equal(t, want, ports(t, reader, text), text)
	}
}

func TestWidthExpressions(t *testing.T) {
	for expression, want := range map[string]int{
		"`W - 2 * 3 - 1": 57, "1 << 2 + 1": 8, "$clog2(`W + 1)": 7, "$clog2(1) + 1": 1, "`MAX(`SUM, 2)": 3,
		"8'h1_0 + 'b11 + 4'sd2": 21, "`W >= 64 && !0 ? 7 % 4 : 9": 3, "1 / 0": 0, "f(3)": 0, "3 +": 0,
	} {
		if got := ports(t, reader, "module m (input ["+expression+":1] a); endmodule"); want > 0 && got != fmt.Sprint("input a ", want) ||
			want == 0 && !strings.HasSuffix(got, " 0") {
			t.Errorf("%s gives %s, want %d", expression, got, want)
		}
	}
}

func TestModulesCompareAtTheSameParameters(t *testing.T) {
	r := Reader{reader.Include, map[string]int64{}}
	assert.Equal(t, "input a 4", ports(t, r, "module m #(parameter N = 4) (input [N-1:0] a); endmodule"))
	assert.Equal(t, "input a 4", ports(t, r, "module m #(parameter N = 9) (input [N-1:0] a); endmodule"))
}

func TestEndlessExpansionIsRefused(t *testing.T) {
	for _, text := range []string{"`define A `A `A\n`A", "`include \"loop.vh\""} {
		_, err := reader.Modules([]byte(text))
		assert.Same(t, errRunaway, err, text)
	}
}

func TestEveryTruncationIsSurvived(t *testing.T) {
	const text = "`define F(x) x\nmodule m #(parameter N = 4'd2 ? 1 : 0) (input [`F(N)-1:0] a); `ifdef A `else `endif endmodule"
	for n := range text {
		if outlines := Outlines([]byte(text[:n] + " endmodule")); len(outlines) > 1 || len(Macros([]byte(text[:n]))) > 1 {
			t.Errorf("%q gives the outlines %v, or too many macros", text[:n], outlines)
		}
		if modules, err := reader.Modules([]byte(text[:n])); err != nil || len(modules) > 1 {
			t.Errorf("%q gives %d modules, %v", text[:n], len(modules), err)
		}
	}
}
