`include "aa_include.vh"
`default_nettype none

// A register slice for a valid/ready channel that leaves the unit. It passes
// one transfer a cycle, a cycle late. Every output comes from a flip-flop, and
// data_o is defined from reset on.
module aa_slice #(
  parameter WIDTH = 8
) (
  input  wire             clk,
  input  wire             rst,
  input  wire             valid_i,
  input  wire [WIDTH-1:0] data_i,
  output wire             ready_o,
  output reg              valid_o,
  output reg  [WIDTH-1:0] data_o,
  input  wire             ready_i
);
  // Implementation
  // Catches the transfer that arrives as the output stalls.
  reg             spare_valid_q;
  reg [WIDTH-1:0] spare_q;

  assign ready_o = !spare_valid_q;

  always @(posedge clk) begin
    if (rst) begin
      valid_o       <= 1'b0;
      data_o        <= 0;
      spare_valid_q <= 1'b0;
    end else if (!valid_o || ready_i) begin
      valid_o       <= spare_valid_q || valid_i;
      spare_valid_q <= 1'b0;
      if (spare_valid_q) data_o <= spare_q;
      else if (valid_i) data_o <= data_i;
    end else if (valid_i && ready_o) begin
      spare_valid_q <= 1'b1;
      spare_q       <= data_i;
    end
  end
endmodule

`default_nettype wire
