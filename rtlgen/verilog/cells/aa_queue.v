`include "aa_include.vh"
`default_nettype none

// A first-in, first-out queue in RAM with a registered read, whose oldest entry is held in
// flip-flops. An entry is there from the third cycle after its push. The queue has no flags:
// its caller sees to it that it never holds more than DEPTH entries.
//
// Unless it is FAST, valid_o is low in the cycle after a pop, and in return no pop enables a whole word.
module aa_queue #(
  parameter WIDTH = 8,
  parameter DEPTH = 4,  // a power of two, at least 4
  parameter FAST  = 0
) (
  input  wire             clk,
  input  wire             rst,
  input  wire             push_i,
  input  wire [WIDTH-1:0] data_i,
  input  wire             pop_i,     // only while valid_o
  output reg  [WIDTH-1:0] data_o,
  output reg              valid_o,   // [until pop_i]
  output wire             corrupt_o  // see aa_store
);
  // Implementation
  localparam INDEX_BITS = $clog2(DEPTH);

  // An entry is fetched as soon as it can be, so the RAM is never full, and can be written in every cycle.
  reg [INDEX_BITS-1:0] write_q;
  reg [INDEX_BITS-1:0] read_q;
  reg [INDEX_BITS-1:0] count_q;   // of the entries that have not been fetched,
  reg                  taken_q;   // and of one that was in the last cycle, so that no pop reaches the count
  reg                  stored_q;  // there is one to fetch
  reg                  spent_q;   // the RAM's register holds none
  reg                  vacant_q;  // nor does data_o

  wire [WIDTH-1:0] fetched;
  wire             free  = vacant_q || (FAST != 0 && pop_i);
  wire             reads = spent_q || (FAST != 0 && free);
  wire             fetch = stored_q && reads;

  aa_store #(.WIDTH(WIDTH), .DEPTH(DEPTH), .REGISTERED(1)) u_entries (
    .clk           (clk),
    .write_i       (1'b1),
    .write_index_i (write_q),
    .write_data_i  (data_i),
    .read_i        (reads),
    .read_index_i  (read_q),
    .read_data_o   (fetched),
    .used_i        (`AA_PARITY != 0 && !spent_q),
    .corrupt_o     (corrupt_o)
  );

  wire valid_d  = free ? !spent_q : !pop_i;
  wire one_left = count_q == (taken_q ? 2 : 1);

  always @(posedge clk) begin
    if (push_i) write_q <= write_q + 1'b1;
    if (fetch) read_q <= read_q + 1'b1;
    if (push_i != taken_q) count_q <= push_i ? count_q + 1'b1 : count_q - 1'b1;
    if (free) data_o <= fetched;
    taken_q  <= fetch;
    stored_q <= push_i || (stored_q && !(reads && one_left));
    spent_q  <= reads ? !stored_q : free;
    valid_o  <= valid_d;
    vacant_q <= !valid_d;
    if (rst) begin
      {write_q, read_q, count_q, taken_q, stored_q, valid_o} <= 0;
      {spent_q, vacant_q}                                    <= 2'b11;
    end
  end
endmodule

`default_nettype wire
