package synth

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/golang/mock/gomock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/cache"
	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/internal/tool/mock_tool"
	"github.com/aakit/aakit/spec"
)

// small has a cost that can be worked out by hand: the parity of 6 bits takes
// one LUT and that of 7 takes two in a row, and 64 bytes fit in LUTs as RAM.
const small = `
module parity #(parameter N = 1) (input clk, input [N-1:0] in, output reg out);
  always @(posedge clk) out <= ^in;
endmodule
module ram (input clk, input [5:0] addr, input [7:0] in, output [7:0] out);
  reg [7:0] words [0:63];
  always @(posedge clk) words[addr] <= in;
  assign out = words[addr];
endmodule
module aa_iommu (input clk, input [12:0] in, output [1:0] odd, output [7:0] out);
  generate if (1) begin : block
    parity #(7) wide (clk, in[6:0], odd[0]);
  end endgenerate
  parity #(6) narrow (clk, in[12:7], odd[1]);
  ram ram (clk, in[5:0], in[12:5], out);
endmodule
`

// The real unit takes minutes, so Yosys is given a small design in its place.
func TestFlowsOnYosys(t *testing.T) {
	runner := mock_tool.NewMockRunner(gomock.NewController(t))
	runner.EXPECT().Run(gomock.Any(), tool.Command{Name: "yosys", Args: []string{"-V"}}).Times(2).Return([]byte("Yosys 1\n"), nil)
	runner.EXPECT().Run(gomock.Any(), gomock.Any()).Times(2).DoAndReturn(func(ctx context.Context, c tool.Command) ([]byte, error) {
		_, script, _ := strings.Cut(c.Args[len(c.Args)-1], ";")
		c.Args[len(c.Args)-1] = "read_verilog small.v;" + script
		if err := os.WriteFile(filepath.Join(c.Dir, "small.v"), []byte(small), 0o666); err != nil {
			return nil, err
		}
		return tool.System{}.Run(ctx, c)
	})
	y := yosys{runner: runner, cache: cache.Cache{Dir: t.TempDir(), Limit: 1 << 20}}
	r, err := y.report(t.Context(), spec.Defaults(), Options{NoPlain: true})
	require.NoError(t, err)
	top, parity, ram := r.Modules[0], r.Modules[1], r.Modules[2]
	if parity.Name != "parity" || parity.Instances != 2 || parity.FlipFlops != 2 || parity.Depth != 2 || parity.LUTs < 3 {
		t.Errorf("got %+v", parity)
	}
	if ram.RAMLUTs < 8 || ram.FlipFlops != 0 || top.Depth != r.Depth || r.Depth < 3 || !strings.HasPrefix(r.DeepestPath[1], "out[") {
		t.Errorf("got %+v", r)
	}
	assert.Equal(t, top.LUTs+parity.LUTs+ram.LUTs, r.LUTs)
	assert.Nil(t, r.Plain)
	again, err := y.report(t.Context(), spec.Defaults(), Options{NoPlain: true}) // from the cache
	require.NoError(t, err)
	assert.Equal(t, r, again)
}

func TestUnknownCellsAreNotFree(t *testing.T) {
	var c Cost
	assert.Error(t, c.add("LDCE", 1), "a latch costs nothing")
	assert.NoError(t, c.add("RAMB18E2", 3))
	assert.Equal(t, 1.5, c.BlockRAMs)
}
