`include "aa_include.vh"
`default_nettype none

// Counts the things that are under way, and says whether they leave room within LIMIT. There
// must be fewer than twice that many. Each output counts them from the cycle after up_i or down_i.
module aa_level #(
  parameter LIMIT = 4  // a power of two
) (
  input  wire clk,
  input  wire rst,
  input  wire up_i,
  input  wire down_i,
  output reg  empty_o,
  output wire room_o,   // for one more
  output wire ample_o   // for AA_AMPLE more
);
  // Implementation
  localparam BITS = $clog2(LIMIT) + 1;
  localparam [31:0] TIGHT = (1 << $clog2(`AA_AMPLE - 1)) - 1;  // the low bits of a count that is too near LIMIT

  reg [BITS-1:0] count_q;

  assign room_o  = !count_q[BITS-1];
  assign ample_o = room_o && ~&(count_q[BITS-2:0] | TIGHT[BITS-2:0]);

  always @(posedge clk) begin
    if (up_i != down_i) begin
      count_q <= count_q + {{(BITS-1){down_i}}, 1'b1};
      empty_o <= down_i && count_q == 1;
    end
    if (rst) begin
      count_q <= 0;
      empty_o <= 1'b1;
    end
  end
endmodule

`default_nettype wire
