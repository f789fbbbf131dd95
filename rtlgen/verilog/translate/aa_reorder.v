`include "aa_include.vh"
`default_nettype none

// Hands translations on in the order of their requests, from a register. One that has its leaf,
// and finds room and no other before it, is there in the next cycle. Any other joins a queue, and
// if it missed, waits at the head for its walk. The queue is as deep as the request queue, so it always has room.
module aa_reorder (
  input  wire                       clk,
  input  wire                       clear_i,          // empties the queue

  input  wire                       push_i,
  input  wire [`AA_XLAT_BITS-1:0]   xlat_i,
  input  wire                       missed_i,         // its leaf will come from a walk

  input  wire                       walked_valid_i,   // see aa_misses
  input  wire [`AA_WALKED_BITS-1:0] walked_i,
  input  wire                       walked_replay_i,
  output wire                       walked_pop_o,

  input  wire                       room_i,
  output wire                       leaves_o,         // push_o follows [needs room_i]
  output reg                        push_o,           // [free]
  output reg  [`AA_XLAT_BITS-1:0]   xlat_o,
  output wire                       corrupt_o         // see aa_store
);
  // Implementation
  reg direct_q;  // no translation waits

  // One that could not pass, on its way to u_queue.
  reg                     late_q;
  reg                     late_missed_q;
  reg [`AA_XLAT_BITS-1:0] late_xlat_q;

  wire                     none_queued;
  wire                     queued;
  wire                     missed;
  wire [`AA_XLAT_BITS-1:0] oldest;
  wire                     unused_ready;
  wire                     unused_walked = &walked_i;

  wire passes = room_i && direct_q && push_i && !missed_i;
  wire pop    = room_i && queued && (!missed || walked_valid_i);

  aa_fifo #(.WIDTH(1 + `AA_XLAT_BITS), .DEPTH(`AA_QUEUE_DEPTH), .REGISTERED(1)) u_queue (
    .clk       (clk),
    .rst       (clear_i),
    .push_i    (late_q),
    .data_i    ({late_missed_q, late_xlat_q}),
    .ready_o   (unused_ready),
    .pop_i     (pop),
    .data_o    ({missed, oldest}),
    .valid_o   (queued),
    .empty_o   (none_queued),
    .corrupt_o (corrupt_o)
  );

  assign walked_pop_o = pop && missed;
  assign leaves_o     = passes || pop;

  reg [`AA_XLAT_BITS-1:0] completed;
  always @* begin
    completed = oldest;
    if (missed) begin
      completed[`AA_XLAT_REPLAY]  = walked_replay_i;
      completed[`AA_XLAT_LACKS_A] = walked_i[`AA_WALKED_LACKS_A];
      completed[`AA_XLAT_FAULT]   = walked_i[`AA_WALKED_FAULT];
      completed[`AA_XLAT_LEAF]    = walked_i[`AA_WALKED_LEAF];
    end
  end

  always @(posedge clk) begin
    xlat_o        <= direct_q ? xlat_i : completed;
    late_xlat_q   <= xlat_i;
    late_missed_q <= missed_i;

    push_o   <= leaves_o;
    late_q   <= push_i && !passes;
    direct_q <= (!push_i || passes) && !late_q && none_queued;
    if (clear_i) {push_o, late_q, direct_q} <= 3'b001;
  end
endmodule

`default_nettype wire
