`include "aa_include.vh"
`default_nettype none

// A first-in, first-out queue in RAM. An entry can be popped in the cycle
// after its push. The caller pushes only while ready_o is high, and pops only
// while valid_o is.
module aa_fifo #(
  parameter WIDTH = 8,
  parameter DEPTH = 4   // a power of two, at least 2
) (
  input  wire             clk,
  input  wire             rst,
  input  wire             push_i,
  input  wire [WIDTH-1:0] data_i,
  output wire             ready_o,
  input  wire             pop_i,
  output wire [WIDTH-1:0] data_o,
  output wire             valid_o
);
  localparam INDEX_BITS = $clog2(DEPTH);

  reg [WIDTH-1:0]    entries [0:DEPTH-1];
  reg [INDEX_BITS:0] write_q;
  reg [INDEX_BITS:0] read_q;

  assign valid_o = write_q != read_q;
  assign ready_o = write_q != {~read_q[INDEX_BITS], read_q[INDEX_BITS-1:0]};
  assign data_o  = entries[read_q[INDEX_BITS-1:0]];

  always @(posedge clk) begin
    if (push_i) begin
      entries[write_q[INDEX_BITS-1:0]] <= data_i;
      write_q <= write_q + 1'b1;
    end
    if (pop_i) read_q <= read_q + 1'b1;
    if (rst) begin
      write_q <= 0;
      read_q  <= 0;
    end
  end
endmodule

`default_nettype wire
