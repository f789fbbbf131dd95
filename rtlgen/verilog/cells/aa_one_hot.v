`include "aa_include.vh"
`default_nettype none

// Gives the number of the only bit that is set, or 0 if none is. Shallower
// than aa_encoder.
module aa_one_hot #(
  parameter WIDTH      = 4,
  parameter INDEX_BITS = $clog2(WIDTH)
) (
  input  wire [WIDTH-1:0]      bits_i,  // WIDTH is a power of two, at least 2
  output wire [INDEX_BITS-1:0] index_o
);
  genvar b;
  generate
    for (b = 0; b < INDEX_BITS; b = b + 1) begin : g_bit
      // The positions whose number has bit b set.
      assign index_o[b] = |(bits_i & {(WIDTH >> (b + 1)){{(1 << b){1'b1}}, {(1 << b){1'b0}}}});
    end
  endgenerate
endmodule

`default_nettype wire
