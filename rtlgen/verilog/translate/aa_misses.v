`include "aa_include.vh"
`default_nettype none

// Holds the misses of the IOTLB until each can start a walk or join one, and gives their
// outcomes in the same order. Both queues are as deep as the request queue, so they always have room.
//
// A request that joined another's walk may have arrived after that walk read
// an entry. If the walk's leaf may not be cached, the request is therefore
// replayed: software owes no invalidation for mending what made a walk fault.
module aa_misses (
  input  wire                       clk,
  input  wire                       clear_i,         // discards them all, and is high in the cycle after reset
  output wire                       idle_o,          // none waits for a walk to start or join
  output wire                       corrupt_o,       // see aa_store
  input  wire                       emptied_i,       // the caches are
  output reg                        has_first_o,     // a miss with a first stage has waited since

  input  wire                       push_i,
  input  wire [`AA_MISS_BITS-1:0]   miss_i,

  output wire                       miss_valid_o,    // see aa_walk_slots [until starts_i || joins_i || clear_i]
  output wire [`AA_MISS_BITS-1:0]   miss_o,
  input  wire                       starts_i,
  input  wire                       joins_i,
  input  wire [`AA_SLOT_BITS-1:0]   slot_i,
  output reg                        free_o,
  output reg  [`AA_SLOT_BITS-1:0]   free_slot_o,

  input  wire                       done_i,          // see aa_walker
  input  wire [`AA_SLOT_BITS-1:0]   done_slot_i,
  input  wire [`AA_WALKED_BITS-1:0] done_outcome_i,

  output reg                        valid_o,         // the oldest miss has its outcome [until pop_i || clear_i]
  output wire [`AA_WALKED_BITS-1:0] outcome_o,
  output wire                       replay_o,
  input  wire                       pop_i            // only while valid_o
);
  // Implementation
  localparam SLOTS       = `AA_WALKERS;
  localparam NUMBER_BITS = $clog2(`AA_QUEUE_DEPTH);
  localparam [SLOTS-1:0] ONE = 1;

  reg [SLOTS-1:0] ended_q;
  reg             joined_q;

  // The queues are moved by flip-flops alone, a cycle late.
  reg                     pushed_q;
  reg [`AA_MISS_BITS-1:0] miss_q;
  reg                     taken_q;
  reg                     joins_q;
  reg [`AA_SLOT_BITS-1:0] slot_q;
  reg                     collects_q;

  // Misses are numbered, and a slot remembers the last to start or join it.
  reg [NUMBER_BITS-1:0] placed_q;
  reg [NUMBER_BITS-1:0] collected_q;

  wire                     waiting;
  wire                     none_waiting;
  wire                     walking;
  wire                     joined;
  wire [`AA_SLOT_BITS-1:0] slot;
  wire [NUMBER_BITS-1:0]   last_user;
  wire [3:0]               corrupt;
  wire [2:0]               unused_flags;

  // A miss that is joining would be overlooked as its slot's last user.
  wire collects = walking && ended_q[slot] && !valid_o && !joins_i && !joins_q;

  aa_fifo #(.WIDTH(`AA_MISS_BITS), .DEPTH(`AA_QUEUE_DEPTH), .REGISTERED(1)) u_waiting (
    .clk       (clk),
    .rst       (clear_i),
    .push_i    (pushed_q),
    .data_i    (miss_q),
    .ready_o   (unused_flags[0]),
    .pop_i     (taken_q),
    .data_o    (miss_o),
    .valid_o   (waiting),
    .empty_o   (none_waiting),
    .corrupt_o (corrupt[0])
  );

  aa_fifo #(.WIDTH(1 + `AA_SLOT_BITS), .DEPTH(`AA_QUEUE_DEPTH), .REGISTERED(1)) u_walking (
    .clk       (clk),
    .rst       (clear_i),
    .push_i    (taken_q),
    .data_i    ({joins_q, slot_q}),
    .ready_o   (unused_flags[1]),
    .pop_i     (collects_q),
    .data_o    ({joined, slot}),
    .valid_o   (walking),
    .empty_o   (unused_flags[2]),
    .corrupt_o (corrupt[1])
  );

  aa_store #(.WIDTH(NUMBER_BITS), .DEPTH(SLOTS)) u_last_users (
    .clk           (clk),
    .write_i       (taken_q),
    .write_index_i (slot_q),
    .write_data_i  (placed_q),
    .read_i        (1'b1),
    .read_index_i  (slot),
    .read_data_o   (last_user),
    .used_i        (walking),
    .corrupt_o     (corrupt[2])
  );

  aa_store #(.WIDTH(`AA_WALKED_BITS), .DEPTH(SLOTS), .REGISTERED(1)) u_outcomes (
    .clk           (clk),
    .write_i       (done_i),
    .write_index_i (done_slot_i),
    .write_data_i  (done_outcome_i),
    .read_i        (!valid_o),
    .read_index_i  (slot),
    .read_data_o   (outcome_o),
    .used_i        (valid_o),
    .corrupt_o     (corrupt[3])
  );

  wire first = `AA_SCALABLE && miss_o[`AA_MISS_KEY_LSB + `AA_KEY_BITS - 1];

  assign miss_valid_o = waiting && !taken_q;
  assign idle_o       = none_waiting && !pushed_q;
  assign replay_o     = joined_q && !outcome_o[`AA_WALKED_USABLE];
  assign corrupt_o    = |corrupt && !clear_i;

  always @(posedge clk) begin
    ended_q <= (ended_q | (done_i ? ONE << done_slot_i : 0)) & ~(taken_q && !joins_q ? ONE << slot_q : 0);
    {pushed_q, miss_q, collects_q} <= {push_i, miss_i, collects};
    {taken_q, joins_q, slot_q}     <= {starts_i || joins_i, joins_i, slot_i};
    if (taken_q) placed_q <= placed_q + 1'b1;
    if (collects_q) collected_q <= collected_q + 1'b1;
    if (!valid_o) joined_q <= joined;
    valid_o     <= valid_o ? !pop_i : collects;
    free_o      <= collects && last_user == collected_q;
    free_slot_o <= slot;
    has_first_o <= !emptied_i && (has_first_o || (miss_valid_o && first && !clear_i));
    if (clear_i) {pushed_q, taken_q, collects_q, placed_q, collected_q, valid_o, free_o} <= 0;
  end
endmodule

`default_nettype wire
