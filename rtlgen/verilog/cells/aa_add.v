`include "aa_include.vh"
`default_nettype none

// An adder of logarithmic depth, for the few wide sums that lie on long paths.
// It is a Kogge-Stone tree of multiplexers, a form that logic optimisers leave
// shallow; they tend to turn `+` into a ripple where there is no carry chain.
module aa_add #(
  parameter WIDTH = 32
) (
  input  wire [WIDTH-1:0] a_i,
  input  wire [WIDTH-1:0] b_i,
  input  wire             carry_i,  // into bit 0
  output wire [WIDTH-1:0] sum_o
);
  wire [WIDTH-1:0] differ = a_i ^ b_i;

  // After each step, a bit either knows its carry or passes on the carry of the
  // bit twice as far below it.
  reg [WIDTH-1:0] carries;
  reg [WIDTH-1:0] passes;
  integer span;

  always @* begin
    carries = {a_i[WIDTH-2:0], carry_i};
    passes  = {differ[WIDTH-2:0], 1'b0};
    for (span = 1; span < WIDTH; span = span * 2) begin
      carries = (carries & ~passes) | (carries << span & passes);
      passes  = passes & passes << span;
    end
  end

  assign sum_o = differ ^ carries;
endmodule

`default_nettype wire
