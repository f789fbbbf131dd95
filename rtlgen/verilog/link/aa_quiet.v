`include "aa_include.vh"
`default_nettype none

// Makes the port quiet (architecture/order.md), from a flip-flop. The blocks' word takes two
// cycles to reach it. That is no lag, since blocks that are all at rest stay so until an input
// stirs them, and the input itself holds the port low meanwhile. Only a device's time-out stirs them unasked.
module aa_quiet #(
  parameter BLOCKS = 1
) (
  input  wire              clk,
  input  wire              rst,
  input  wire [BLOCKS-1:0] resting_i,  // by block
  input  wire              stirred_i,  // an input that may give work is taken or offered
  output reg               quiet_o
);
  // Implementation
  reg [BLOCKS-1:0] resting_q;
  reg              stirred_q;

  always @(posedge clk) begin
    resting_q <= resting_i;
    stirred_q <= rst || stirred_i;
    quiet_o   <= !(rst || stirred_i) && !stirred_q && &resting_q;
  end
endmodule

`default_nettype wire
