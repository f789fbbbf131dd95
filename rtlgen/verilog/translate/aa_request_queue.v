`include "aa_include.vh"
`default_nettype none

// Holds requests from their arrival until their turn. Two readers follow the
// writer, one for the lookup and one for the decision. A restart takes both
// back to the oldest request, so that all are checked and translated afresh.
module aa_request_queue #(
  parameter DEPTH = `AA_QUEUE_DEPTH
) (
  input  wire                        clk,
  input  wire                        rst,

  input  wire                        push_i,          // only while ready_o
  input  wire [`AA_REQUEST_BITS-1:0] request_i,
  output wire                        ready_o,

  output wire                        lookup_valid_o,  // a request has yet to be looked up
  output wire [`AA_REQUEST_BITS-1:0] lookup_request_o,
  input  wire                        lookup_next_i,   // only while lookup_valid_o

  output wire [`AA_REQUEST_BITS-1:0] decide_request_o,
  input  wire                        decide_next_i,   // never passes the lookup

  input  wire                        turn_i,          // frees the oldest request
  input  wire                        restart_i,       // never with turn_i
  output wire                        empty_o
);
  // Implementation
  localparam INDEX_BITS = $clog2(DEPTH);

  reg [`AA_REQUEST_BITS-1:0] requests [0:DEPTH-1];
  reg [INDEX_BITS:0]         write_q;
  reg [INDEX_BITS:0]         lookup_q;
  reg [INDEX_BITS-1:0]       decide_q;
  reg [INDEX_BITS:0]         turn_q;

  assign ready_o          = write_q != {~turn_q[INDEX_BITS], turn_q[INDEX_BITS-1:0]};
  assign empty_o          = write_q == turn_q;
  assign lookup_valid_o   = write_q != lookup_q;
  assign lookup_request_o = requests[lookup_q[INDEX_BITS-1:0]];
  assign decide_request_o = requests[decide_q];

  always @(posedge clk) begin
    if (push_i) begin
      requests[write_q[INDEX_BITS-1:0]] <= request_i;
      write_q <= write_q + 1'b1;
    end
    if (lookup_next_i) lookup_q <= lookup_q + 1'b1;
    if (decide_next_i) decide_q <= decide_q + 1'b1;
    if (turn_i) turn_q <= turn_q + 1'b1;
    if (restart_i) begin
      lookup_q <= turn_q;
      decide_q <= turn_q[INDEX_BITS-1:0];
    end
    if (rst) begin
      write_q  <= 0;
      lookup_q <= 0;
      decide_q <= 0;
      turn_q   <= 0;
    end
  end
endmodule

`default_nettype wire
