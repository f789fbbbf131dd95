`include "aa_include.vh"
`default_nettype none

// A first-in, first-out queue in RAM. The caller pushes only while ready_o is high,
// and pops only while valid_o is. An entry can be popped in the cycle after its
// push, or with REGISTERED a cycle later; empty_o tells of it at once.
//
// ready_o, valid_o and empty_o come from flip-flops. data_i is stored whenever there
// is room, and a push only keeps it, so push_i may come late in its cycle.
//
// With a MARGIN, ready_o is high only while more than that many entries are free, and the
// caller may use those too. push_i should then come from a flip-flop.
module aa_fifo #(
  parameter WIDTH      = 8,
  parameter DEPTH      = 4,  // a power of two, at least 2
  parameter REGISTERED = 0,  // see aa_ram
  parameter MARGIN     = 0
) (
  input  wire             clk,
  input  wire             rst,
  input  wire             push_i,
  input  wire [WIDTH-1:0] data_i,
  output reg              ready_o,
  input  wire             pop_i,
  output wire [WIDTH-1:0] data_o,    // only while valid_o
  output wire             valid_o,
  output reg              empty_o,
  output wire             corrupt_o  // see aa_store
);
  // Implementation
  localparam INDEX_BITS = $clog2(DEPTH);

  reg [INDEX_BITS-1:0] write_q;
  reg [INDEX_BITS-1:0] read_q;
  reg [INDEX_BITS-1:0] count_q;  // modulo DEPTH
  reg                  fetched_q;

  wire one_left = count_q == 1;
  wire one_free = count_q == ~MARGIN[INDEX_BITS-1:0];
  wire regains  = MARGIN == 0 || count_q == -MARGIN[INDEX_BITS-1:0];

  // The RAM's own register holds the oldest entry. The pop of the last one reads a word that means nothing.
  wire reads = fetched_q ? pop_i : !empty_o;
  wire fetch = reads && !(fetched_q && one_left);

  assign valid_o = REGISTERED != 0 ? fetched_q : !empty_o;

  aa_store #(.WIDTH(WIDTH), .DEPTH(DEPTH), .REGISTERED(REGISTERED)) u_entries (
    .clk           (clk),
    .write_i       (MARGIN == 0 ? ready_o : push_i),
    .write_index_i (write_q),
    .write_data_i  (data_i),
    .read_i        (reads),
    .read_index_i  (read_q),
    .read_data_o   (data_o),
    .used_i        (valid_o),
    .corrupt_o     (corrupt_o)
  );

  always @(posedge clk) begin
    if (push_i) write_q <= write_q + 1'b1;
    if (REGISTERED != 0 ? fetch : pop_i) read_q <= read_q + 1'b1;
    if (push_i != pop_i) begin
      count_q <= push_i ? count_q + 1'b1 : count_q - 1'b1;
      ready_o <= push_i ? (MARGIN == 0 || ready_o) && !one_free : regains || ready_o;
      empty_o <= pop_i && one_left;
    end
    fetched_q <= fetch || (fetched_q && !pop_i);
    if (rst) begin
      write_q   <= 0;
      read_q    <= 0;
      count_q   <= 0;
      ready_o   <= 1'b1;
      empty_o   <= 1'b1;
      fetched_q <= 1'b0;
    end
  end
endmodule

`default_nettype wire
