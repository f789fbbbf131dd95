`include "aa_include.vh"
`default_nettype none

// Keeps track of walks. A miss joins the slot of a walk for the same key, or else
// takes a free slot and starts one. The slot keeps the outcome until every miss
// that joined has collected it, which they do in the order in which they missed.
module aa_walk_slots #(
  parameter SLOTS = `AA_WALKERS
) (
  input  wire                       clk,
  input  wire                       clear_i,          // frees all slots; only with no walk in flight

  input  wire                       miss_i,           // only while ready_o
  input  wire [`AA_KEY_BITS-1:0]    miss_key_i,
  output wire                       ready_o,          // a slot is free
  output wire [$clog2(SLOTS)-1:0]   miss_slot_o,      // the slot that the miss joins or takes
  output wire                       miss_joins_o,     // otherwise its walk must be started

  input  wire                       done_i,           // a walk ends
  input  wire [$clog2(SLOTS)-1:0]   done_slot_i,
  input  wire [`AA_WALKED_BITS-1:0] done_outcome_i,   // opaque here

  input  wire [$clog2(SLOTS)-1:0]   collect_slot_i,
  output wire                       collect_valid_o,  // that slot's walk has ended
  output wire [`AA_WALKED_BITS-1:0] collect_outcome_o,
  input  wire                       collect_i         // only while collect_valid_o
);
  // Implementation
  localparam SLOT_BITS   = $clog2(SLOTS);
  localparam NUMBER_BITS = $clog2(`AA_QUEUE_DEPTH);

  reg [SLOTS-1:0]           used_q;
  reg [SLOTS-1:0]           done_q;
  reg [`AA_WALKED_BITS-1:0] outcomes [0:SLOTS-1];

  // Misses are numbered, and a slot remembers the last to join it.
  reg [NUMBER_BITS-1:0] missed_q;
  reg [NUMBER_BITS-1:0] collected_q;
  reg [NUMBER_BITS-1:0] last_users [0:SLOTS-1];

  wire [SLOTS-1:0]     same_page;
  wire [SLOT_BITS-1:0] same_slot;
  wire [SLOT_BITS-1:0] free_slot;

  genvar s;
  generate
    for (s = 0; s < SLOTS; s = s + 1) begin : g_slot
      reg [`AA_KEY_BITS-1:0] key_q;

      assign same_page[s] = used_q[s] && key_q == miss_key_i;

      // A free slot follows the input, so that taking it needs only used_q.
      always @(posedge clk) if (!used_q[s]) key_q <= miss_key_i;
    end
  endgenerate

  aa_one_hot #(.WIDTH(SLOTS)) u_same (.bits_i(same_page), .index_o(same_slot));
  aa_encoder #(.WIDTH(SLOTS)) u_free (.bits_i(~used_q), .index_o(free_slot));

  assign ready_o           = ~&used_q;
  assign miss_joins_o      = |same_page;
  assign miss_slot_o       = miss_joins_o ? same_slot : free_slot;
  assign collect_valid_o   = done_q[collect_slot_i];
  assign collect_outcome_o = outcomes[collect_slot_i];

  localparam [SLOTS-1:0] ONE = 1;
  wire [SLOTS-1:0] joined = !miss_i ? {SLOTS{1'b0}} : miss_joins_o ? same_page : ONE << free_slot;
  wire [SLOTS-1:0] ended  = done_i ? ONE << done_slot_i : {SLOTS{1'b0}};
  wire             last   = last_users[collect_slot_i] == collected_q;
  wire [SLOTS-1:0] left   = collect_i && last ? ONE << collect_slot_i : {SLOTS{1'b0}};

  always @(posedge clk) begin
    used_q <= (used_q & ~left) | joined;
    done_q <= (done_q & used_q) | ended;
    if (done_i) outcomes[done_slot_i] <= done_outcome_i;
    if (miss_i) begin
      last_users[miss_slot_o] <= missed_q;
      missed_q                <= missed_q + 1'b1;
    end
    if (collect_i) collected_q <= collected_q + 1'b1;
    if (clear_i) begin
      used_q      <= 0;
      missed_q    <= 0;
      collected_q <= 0;
    end
  end
endmodule

`default_nettype wire
