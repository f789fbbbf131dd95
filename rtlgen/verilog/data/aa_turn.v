`include "aa_include.vh"
`default_nettype none

// The one point at which a request takes effect. When everything that its plan
// needs has room, turn_o and the strobes of what it does are high for a cycle.
// Nothing downstream can refuse it after that, so a stalled output never holds
// up memory traffic, and so never a pause.
//
// A request whose record does not fit waits instead (architecture.md section
// 8). It stays in plan_i, watching its log, and is replayed when the wait ends.
//
// While a device's interrupt has not left, only a put with RO can have its turn
// or begin to wait. The others are stalled, so they do not delay a pause.
module aa_turn (
  input  wire                     clk,
  input  wire                     rst,

  input  wire                     valid_i,
  input  wire [`AA_PLAN_BITS-1:0] plan_i,
  input  wire                     posted_i,
  input  wire                     non_posted_i,
  input  wire                     relaxed_i,        // a put with RO
  input  wire                     rewind_i,
  output wire                     turn_o,
  output wire                     replay_o,
  output wire                     stalled_o,        // for lack of room
  output reg                      waiting_o,

  // The plan's log.
  input  wire                     log_busy_i,       // it may be changing in this cycle
  input  wire                     log_enabled_i,
  input  wire                     log_foreign_i,    // owned by another domain
  input  wire                     log_fits_i,
  input  wire                     log_drops_i,      // DROP
  input  wire                     log_lossy_i,      // DROP, LOST or WRITE_FAILED
  input  wire                     log_failed_i,
  input  wire                     log_consumed_i,   // HEAD is at the end of the claimed bytes
  output wire                     log_claim_o,
  output wire                     log_drop_o,
  output wire                     log_lose_o,       // the wait has timed out
  input  wire                     tick_i,           // see aa_timer
  input  wire                     retime_i,

  // Room downstream.
  input  wire                     ticket_ready_i,
  input  wire                     posted_ready_i,
  input  wire                     answer_ready_i,
  input  wire                     put_ready_i,
  input  wire                     fetch_ready_i,
  input  wire                     hazard_i,         // an earlier get may still read the page
  input  wire                     atomic_busy_i,
  input  wire                     interrupting_i,   // see aa_posted
  input  wire                     forgetting_i,     // see aa_context_forget
  input  wire                     drained_i,        // earlier requests have finished with memory
  input  wire                     slot_free_i,
  input  wire                     slot_releasing_i,

  // What the request does. These count with turn_o.
  output wire [7:0]               fault_o,
  output wire                     refused_o,        // by its log
  output wire                     recorded_o,
  output wire                     parked_o,
  output wire [2:0]               flush_status_o,   // of a flush that is not parked

  output wire                     put_push_o,
  output wire                     read_push_o,
  output wire                     atomic_push_o,
  output wire                     record_push_o,    // the record of a read or an atomic
  output wire                     answer_push_o,
  output wire                     posted_push_o,
  output wire                     park_o,
  output wire                     fault_push_o,
  output wire                     forget_o          // its context must not stay cached
);
  // Implementation
  wire write    = plan_i[`AA_PLAN_WRITE];
  wire read     = plan_i[`AA_PLAN_READ];
  wire atomic   = plan_i[`AA_PLAN_ATOMIC];
  wire flush    = plan_i[`AA_PLAN_FLUSH];
  wire record   = plan_i[`AA_PLAN_RECORD];
  wire fetch    = read || atomic;
  wire uses_log = record || flush;
  wire answered = non_posted_i && plan_i[`AA_PLAN_ROUTE] != `AA_ROUTE_MALFORMED;
  wire unused_plan = &plan_i;

  // A record that does not fit at its request's turn is dropped.
  wire barred  = uses_log && (!log_enabled_i || log_foreign_i);
  wire dropped = record && !barred && !log_fits_i;

  assign refused_o  = barred || (dropped && !log_drops_i);
  assign fault_o    = barred    ? (log_enabled_i ? `AA_FAULT_LOG_OWNED : `AA_FAULT_LOG_DISABLED)
                    : refused_o ? `AA_FAULT_LOG_FULL : plan_i[`AA_PLAN_FAULT];
  assign recorded_o = record && !barred && log_fits_i;

  // A flush is busy only if no slot would come free of itself.
  wire flush_ready = slot_free_i || (drained_i && !slot_releasing_i);
  assign parked_o       = flush && !barred && !log_failed_i && !log_consumed_i && slot_free_i;
  assign flush_status_o = log_failed_i ? `AA_FLUSH_FAILED : log_consumed_i ? `AA_FLUSH_DONE : `AA_FLUSH_BUSY;

  wire behind_interrupt = interrupting_i && !relaxed_i;

  // Room is demanded for the whole plan, whatever the log makes of it.
  wire room = ticket_ready_i && !atomic_busy_i && !forgetting_i && !behind_interrupt
           && (!posted_i || posted_ready_i)
           && (!answered || answer_ready_i)
           && (!(write || (record && !fetch)) || put_ready_i)
           && (!write || !hazard_i)
           && (!fetch || fetch_ready_i)
           && (!atomic || drained_i)
           && (!flush || flush_ready);

  wire present  = valid_i && !rewind_i;
  wire due      = present && !plan_i[`AA_PLAN_REPLAY] && !(uses_log && log_busy_i);
  wire log_full = log_enabled_i && !log_fits_i && !log_lossy_i;
  wire held     = record && !log_foreign_i && log_full;

  assign turn_o    = due && room && !held;
  assign stalled_o = due && !room;

  wire performs = turn_o && !refused_o;
  assign log_claim_o   = turn_o && recorded_o;
  assign log_drop_o    = turn_o && dropped;
  assign put_push_o    = (performs && write) || (log_claim_o && !fetch);
  assign read_push_o   = performs && read;
  assign atomic_push_o = performs && atomic;
  assign record_push_o = log_claim_o && fetch;
  assign answer_push_o = turn_o && answered && !parked_o;
  assign posted_push_o = turn_o && posted_i;
  assign park_o        = turn_o && parked_o;
  assign fault_push_o  = turn_o && (refused_o || plan_i[`AA_PLAN_FAULT] != `AA_FAULT_NONE) && !plan_i[`AA_PLAN_FPD];
  assign forget_o      = turn_o && plan_i[`AA_PLAN_FAULT] == `AA_FAULT_CONTEXT_INVALID;

  wire waiting_d = waiting_o ? log_full : due && held && !behind_interrupt;
  wire expired;

  aa_age u_age (.clk(clk), .clear_i(!waiting_o || retime_i), .tick_i(tick_i), .expired_o(expired));

  assign replay_o   = waiting_d || (present && plan_i[`AA_PLAN_REPLAY]);
  assign log_lose_o = waiting_o && log_full && expired && !log_busy_i;

  always @(posedge clk) waiting_o <= !rst && waiting_d;
endmodule

`default_nettype wire
