`include "aa_include.vh"
`default_nettype none

// Holds requests from their arrival until their turn. Two readers follow the
// writer: the lookup reads each request's QUERY, and the decision its REQUEST. A restart
// takes both back to the oldest request, so that all are checked and translated afresh.
module aa_request_queue #(
  parameter DEPTH = `AA_QUEUE_DEPTH
) (
  input  wire                        clk,
  input  wire                        rst,

  input  wire                        push_i,           // see aa_rx, which knows that there is room
  input  wire [`AA_QUERY_BITS-1:0]   query_i,
  input  wire [`AA_REQUEST_BITS-1:0] request_i,        // in the cycle after its push

  output wire                        lookup_valid_o,   // with the push, if no other waits [free]
  output wire [`AA_QUERY_BITS-1:0]   lookup_query_o,
  input  wire                        lookup_ready_i,

  input  wire                        decide_next_i,    // asks for the next request, which has been looked up
  output wire [`AA_REQUEST_BITS-1:0] decide_request_o, // in the next cycle

  input  wire                        turn_i,           // frees the oldest request
  input  wire                        restart_i,        // never with turn_i
  output wire                        empty_o,
  output wire                        corrupt_o         // see aa_store
);
  // Implementation
  localparam INDEX_BITS = $clog2(DEPTH);

  reg [INDEX_BITS:0]   write_q;
  reg [INDEX_BITS:0]   lookup_q;
  reg [INDEX_BITS-1:0] decide_q;
  reg [INDEX_BITS:0]   turn_q;
  reg                  pushed_q;
  reg [INDEX_BITS-1:0] pushed_index_q;
  reg                  has_query_q;    // these two say that a RAM's register holds the reader's request
  reg                  has_request_q;

  wire                      unread     = write_q != lookup_q;
  wire                      read_query = !has_query_q || lookup_ready_i;
  wire                      bypasses   = push_i && !unread && !has_query_q;
  wire [`AA_QUERY_BITS-1:0] query;
  wire [1:0]                corrupt;

  aa_store #(.WIDTH(`AA_QUERY_BITS), .DEPTH(DEPTH), .REGISTERED(1)) u_queries (
    .clk           (clk),
    .write_i       (push_i),
    .write_index_i (write_q[INDEX_BITS-1:0]),
    .write_data_i  (query_i),
    .read_i        (read_query),
    .read_index_i  (lookup_q[INDEX_BITS-1:0]),
    .read_data_o   (query),
    .used_i        (has_query_q),
    .corrupt_o     (corrupt[0])
  );

  aa_store #(.WIDTH(`AA_REQUEST_BITS), .DEPTH(DEPTH), .REGISTERED(1)) u_requests (
    .clk           (clk),
    .write_i       (pushed_q),
    .write_index_i (pushed_index_q),
    .write_data_i  (request_i),
    .read_i        (1'b1),
    .read_index_i  (decide_q),
    .read_data_o   (decide_request_o),
    .used_i        (has_request_q),
    .corrupt_o     (corrupt[1])
  );

  assign lookup_valid_o = has_query_q || bypasses;
  assign lookup_query_o = has_query_q ? query : query_i;
  assign empty_o        = write_q == turn_q;
  assign corrupt_o      = |corrupt;

  always @(posedge clk) begin
    pushed_q       <= push_i;
    pushed_index_q <= write_q[INDEX_BITS-1:0];
    if (push_i) write_q <= write_q + 1'b1;
    if ((read_query && unread) || (bypasses && lookup_ready_i)) lookup_q <= lookup_q + 1'b1;
    if (read_query) has_query_q <= unread;
    if (decide_next_i) decide_q <= decide_q + 1'b1;
    has_request_q <= decide_next_i;
    if (turn_i) turn_q <= turn_q + 1'b1;
    if (restart_i) begin
      lookup_q <= turn_q;
      decide_q <= turn_q[INDEX_BITS-1:0];
    end
    if (rst || restart_i) {has_query_q, has_request_q} <= 2'b00;
    if (rst) begin
      write_q  <= 0;
      lookup_q <= 0;
      decide_q <= 0;
      turn_q   <= 0;
    end
  end
endmodule

`default_nettype wire
