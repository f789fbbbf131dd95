`include "aa_include.vh"
`default_nettype none

// Keeps a word for each slot of a pool, from its turn until its answer. It picks the
// slot for the next turn, and offers the words of the slots that are due, one at a time.
module aa_offer #(
  parameter SLOTS     = 4,
  parameter WIDTH     = 8,
  parameter SLOT_BITS = SLOTS > 1 ? $clog2(SLOTS) : 1
) (
  input  wire                 clk,
  input  wire                 rst,
  output wire                 corrupt_o,      // see aa_store

  input  wire [SLOTS-1:0]     vacant_i,
  output reg  [SLOT_BITS-1:0] vacant_slot_o,  // one that was vacant a cycle ago, if any was
  input  wire                 park_i,         // takes that slot
  input  wire [WIDTH-1:0]     word_i,

  input  wire [SLOTS-1:0]     due_i,          // not in the cycle after its park_i; it stays due until it is taken, and no longer
  output wire                 offers_o,
  output reg  [SLOT_BITS-1:0] slot_o,         // these two are steady from a cycle before offers_o
  output wire [WIDTH-1:0]     word_o,
  input  wire                 taken_i
);
  // Implementation
  reg [2:0]           steps_q;   // a slot is picked, its word is read, and it is offered
  reg                 parked_q;  // a word is stored a cycle late, so the RAM need not lie near the turn
  reg [SLOT_BITS-1:0] parked_slot_q;
  reg [WIDTH-1:0]     word_q;

  wire [SLOT_BITS-1:0] vacant_slot;
  wire [SLOT_BITS-1:0] due_slot;

  aa_encoder #(.WIDTH(SLOTS)) u_vacant (.bits_i(vacant_i), .index_o(vacant_slot));
  aa_encoder #(.WIDTH(SLOTS)) u_due (.bits_i(due_i), .index_o(due_slot));

  aa_store #(.WIDTH(WIDTH), .DEPTH(1 << SLOT_BITS), .REGISTERED(1)) u_words (
    .clk           (clk),
    .write_i       (parked_q),
    .write_index_i (parked_slot_q),
    .write_data_i  (word_q),
    .read_i        (1'b1),
    .read_index_i  (slot_o),
    .read_data_o   (word_o),
    .used_i        (steps_q[1]),
    .corrupt_o     (corrupt_o)
  );

  assign offers_o = steps_q[2];

  always @(posedge clk) begin
    {parked_q, parked_slot_q, word_q} <= {park_i && !rst, vacant_slot_o, word_i};

    vacant_slot_o <= vacant_slot;
    if (!steps_q[0]) slot_o <= due_slot;
    steps_q <= rst || taken_i ? 3'd0 : {steps_q[1:0], steps_q[0] || |due_i};
  end
endmodule

`default_nettype wire
