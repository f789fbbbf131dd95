`include "aa_include.vh"
`default_nettype none

// Gives the number of the highest bit that is set, or 0 if none is.
module aa_encoder #(
  parameter WIDTH      = 4,
  parameter INDEX_BITS = WIDTH > 1 ? $clog2(WIDTH) : 1
) (
  input  wire [WIDTH-1:0]      bits_i,
  output reg  [INDEX_BITS-1:0] index_o
);
  // A binary search: each step keeps the half that holds the answer.
  reg [(1<<INDEX_BITS)-1:0] rest;
  integer step;

  always @* begin
    rest            = 0;
    rest[WIDTH-1:0] = bits_i;
    for (step = INDEX_BITS - 1; step >= 0; step = step - 1) begin
      index_o[step] = |(rest >> (1 << step));
      rest = index_o[step] ? rest >> (1 << step) : rest & ~({(1<<INDEX_BITS){1'b1}} << (1 << step));
    end
  end
endmodule

`default_nettype wire
