`include "aa_include.vh"
`default_nettype none

// The units from one position in a ring to a later one, a cycle late. The two halves are
// subtracted apart, and the borrow between them is taken in that next cycle.
module aa_log_distance (
  input  wire                      clk,
  input  wire [`AA_COUNT_BITS-1:0] from_i,
  input  wire [`AA_COUNT_BITS-1:0] to_i,
  output wire [`AA_COUNT_BITS-1:0] units_o
);
  // Implementation
  localparam HIGH = `AA_COUNT_BITS / 2;
  localparam LOW  = `AA_COUNT_BITS - HIGH;

  reg [HIGH-1:0] high_q;
  reg            borrow_q;
  reg [LOW-1:0]  low_q;

  assign units_o = {high_q - {{(HIGH-1){1'b0}}, borrow_q}, low_q};

  always @(posedge clk) begin
    high_q            <= to_i[LOW +: HIGH] - from_i[LOW +: HIGH];
    {borrow_q, low_q} <= {1'b0, to_i[LOW-1:0]} - {1'b0, from_i[LOW-1:0]};
  end
endmodule

`default_nettype wire
