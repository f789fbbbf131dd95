`include "aa_include.vh"
`default_nettype none

// Runs descriptors in order, and hands each to aa_inval_finish.
//
// One that invalidates the IOTLB runs beside the requests, and a wait only passes
// through, so many of those may be unfinished. Any other, and an error, waits
// until all before it are complete; it invalidates its cache in a pause.
//
// A descriptor is HELD while it awaits something other than memory: irq, after an
// invalidation of interrupt entries; tx_msg, for its message; or devices, if it is
// a wait. It counts as idle meanwhile, so that register writes go on, and turning
// the queue off abandons it. One whose ITag is in use is left. After either, and
// after an error, the queue is read afresh.
module aa_inval_run (
  input  wire                        clk,
  input  wire                        rst,
  input  wire                        on_i,            // GSTS.QIES; changes only while idle_o
  input  wire                        legacy_i,        // the tables' mode is 0; likewise
  input  wire                        stop_i,          // do not leave idle_o
  input  wire                        written_i,       // a register is
  output wire                        idle_o,          // between descriptors
  output wire                        held_o,          // or in one that is held
  output wire                        blocked_o,       // that one, or the next, awaits a device

  input  wire                        valid_i,         // see aa_inval_fetch
  input  wire [127:0]                descriptor_i,
  input  wire                        upper_set_i,
  input  wire [3:0]                  error_i,
  output reg                         pop_o,           // ends a descriptor, even if valid_i has fallen meanwhile [needs !idle_o]
  output wire                        discard_o,

  output wire                        error_o,         // sets FSTS.IQE
  output reg  [3:0]                  cause_o,         // of the last error: IQERCD.IQEI

  output reg                         push_o,          // see aa_inval_finish
  output wire                        drains_o,
  output wire                        reports_o,
  input  wire                        ready_i,
  input  wire                        finished_i,

  output wire                        pause_o,         // see aa_pause
  input  wire                        paused_i,
  output reg  [`AA_INVAL_BITS-1:0]   inval_o,
  input  wire                        invalidating_i,  // from the cycle after that command
  input  wire                        draining_i,      // see aa_interrupts

  output wire [`AA_ERRAND_BITS-1:0]  errand_o,        // see aa_devices
  input  wire [`AA_DEVICES_BITS-1:0] devices_i
);
  // Implementation
  localparam [3:0] IDLE = 4'd0, DECODE = 4'd1, DECIDE = 4'd2, PAUSE = 4'd3, COMMAND = 4'd4, INVALIDATE = 4'd5,
                   PASS = 4'd6,   // it goes to aa_inval_finish
                   OWED = 4'd7,   // IQH passes a wait that is to be held
                   HELD = 4'd8,
                   LEAVE = 4'd9,  // it is not run, or is abandoned
                   FAIL = 4'd10;

  reg [3:0] state_q;
  reg [3:0] state_d;
  reg       untagged_q;  // the next descriptor awaits its ITag
  reg       was_held_q;

  wire tag_free  = !`AA_DEVICE_TLBS || devices_i[`AA_DEVICES_TAG_FREE];
  wire owed      = `AA_DEVICE_TLBS && devices_i[`AA_DEVICES_OWED];
  wire timed_out = `AA_DEVICE_TLBS && devices_i[`AA_DEVICES_TIMED_OUT];
  wire unused_fields = &devices_i;

  wire                      bad_type;
  wire                      bad_field;
  wire                      is_wait;
  wire                      sends;
  wire                      takes_tag;
  wire                      of_pages;
  wire                      pauses;
  wire [`AA_INVAL_BITS-1:0] inval;

  aa_descriptor u_descriptor (
    .clk          (clk),
    .descriptor_i (descriptor_i),
    .upper_set_i  (upper_set_i),
    .legacy_i     (legacy_i),
    .bad_type_o   (bad_type),
    .bad_field_o  (bad_field),
    .is_wait_o    (is_wait),
    .sends_o      (sends),
    .takes_tag_o  (takes_tag),
    .of_pages_o   (of_pages),
    .pauses_o     (pauses),
    .inval_o      (inval)
  );

  reg unread_q;  // there is an error in place of the descriptor

  wire good     = !unread_q && !bad_type && !bad_field;
  wire sending  = `AA_DEVICE_TLBS && sends;
  wire waiting  = `AA_DEVICE_TLBS && is_wait;
  wire untagged = `AA_DEVICE_TLBS && takes_tag && !tag_free;
  wire alone    = !good || pauses || sending || (waiting && owed);
  wire released = waiting ? !owed : sending ? devices_i[`AA_DEVICES_READY] : !draining_i;

  always @* begin
    state_d = state_q;
    case (state_q)
      IDLE:   if (valid_i && !stop_i) state_d = DECODE;
      DECODE: state_d = DECIDE;
      DECIDE:
        if (timed_out) state_d = LEAVE;  // a wait would take the freed tag for an answer
        else if (!alone) state_d = of_pages ? COMMAND : PASS;
        else if (finished_i) state_d = !good ? FAIL : pauses ? PAUSE : untagged ? LEAVE : waiting ? OWED : HELD;
      PAUSE:      if (paused_i) state_d = COMMAND;
      COMMAND:    state_d = INVALIDATE;
      INVALIDATE: if (!invalidating_i) state_d = inval[`AA_INVAL_IEC] ? HELD : PASS;
      PASS:       if (pop_o) state_d = IDLE;
      OWED:       state_d = HELD;
      HELD:       state_d = !on_i || (waiting && timed_out) ? LEAVE : released && !stop_i ? PASS : HELD;
      default:    state_d = IDLE;
    endcase
  end

  assign held_o    = (`AA_DEVICE_TLBS || `AA_REMAPS) && state_q == HELD;
  assign idle_o    = state_q == IDLE || held_o;
  assign blocked_o = held_o ? waiting && owed && on_i && !timed_out : untagged_q && !tag_free;
  assign drains_o  = of_pages;
  assign reports_o = is_wait && state_q == PASS;
  assign discard_o = state_q == FAIL || state_q == LEAVE || (pop_o && was_held_q);
  assign error_o   = state_q == FAIL;
  assign pause_o   = state_q == PAUSE || (state_q == COMMAND && pauses);

  assign errand_o[`AA_ERRAND_VALID]      = held_o && sending && on_i && !stop_i;
  assign errand_o[`AA_ERRAND_DESCRIPTOR] = descriptor_i;

  always @* begin
    inval_o                  = inval;
    inval_o[`AA_INVAL_VALID] = state_q == COMMAND;
  end

  wire passes = state_d == PASS && ready_i;  // which only a push can lower

  always @(posedge clk) begin
    state_q    <= rst ? IDLE : state_d;
    push_o     <= !rst && (passes || state_d == OWED);
    pop_o      <= !rst && (passes || (held_o && state_d == LEAVE));
    unread_q   <= error_i != 4'd0;
    was_held_q <= held_o;
    // Any write may have changed what is at IQH, or its meaning.
    untagged_q <= !rst && !written_i && !tag_free && (untagged_q || (state_q == DECIDE && finished_i && good && untagged));
    if (error_o) cause_o <= unread_q ? error_i : bad_type ? `AA_QUEUE_ERROR_TYPE : `AA_QUEUE_ERROR_FIELD;
  end
endmodule

`default_nettype wire
