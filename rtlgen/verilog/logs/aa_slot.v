`include "aa_include.vh"
`default_nettype none

// A place in which a flush or an asked get parks, until HEAD reaches its mark,
// TAIL stops short of that, its log is disabled, or its time is up. It leaves in
// the cycle after the event.
module aa_slot (
  input  wire                          clk,
  input  wire                          rst,
  input  wire [`AA_SETTINGS_BITS-1:0]  settings_i,
  output reg                           parked_o,

  input  wire                          vacant_i,     // its last user has no more need of log_o
  input  wire                          park_i,       // only while vacant_i, and never with an event that releases
  input  wire [`AA_LOG_BITS-1:0]       park_log_i,
  input  wire [`AA_COUNT_BITS-1:0]     park_mark_i,  // ahead of HEAD
  output reg  [`AA_LOG_BITS-1:0]       log_o,

  input  wire [`AA_LOG_EVENT_BITS-1:0] event_i,
  output wire                          on_log_o,     // the event is about its log
  input  wire                          settled_i,    // it may time out

  // A cycle later.
  output wire                          publishes_o,  // the event has taken TAIL to its mark, or past it
  output wire                          stays_o,      // it is parked on that log, and the event has not released it
  output wire                          leaves_o,
  output reg  [2:0]                    status_o      // why, as a FLUSH code
);
  // Implementation
  reg [`AA_COUNT_BITS-1:0] mark_q;
  reg                      on_log_q;
  reg                      reached_q;
  reg                      consumed_q;
  reg                      published_q;
  reg                      stopped_q;
  reg                      disabled_q;

  wire expired;
  aa_age u_age (
    .clk       (clk),
    .clear_i   (!parked_o || settings_i[`AA_SETTINGS_RETIME]),
    .tick_i    (settings_i[`AA_SETTINGS_TICK]),
    .expired_o (expired)
  );

  wire [`AA_COUNT_BITS-1:0] past_mark = event_i[`AA_LOG_EVENT_COUNT] - mark_q;

  wire reached = !past_mark[`AA_COUNT_BITS-1];
  wire hit     = on_log_q && (disabled_q || (consumed_q && reached_q) || (stopped_q && !reached_q));
  wire unused_inputs = &{settings_i, event_i, past_mark};

  assign on_log_o    = `AA_LOGS == 1 || log_o == event_i[`AA_LOG_EVENT_LOG];
  assign publishes_o = on_log_q && published_q && reached_q;
  assign stays_o     = parked_o && on_log_q && !hit;
  assign leaves_o    = parked_o && (hit || (expired && settled_i));

  always @* status_o = !hit ? `AA_FLUSH_TIMED_OUT : disabled_q ? `AA_FLUSH_DISABLED : stopped_q ? `AA_FLUSH_FAILED : `AA_FLUSH_DONE;

  always @(posedge clk) begin
    parked_o    <= !rst && (park_i || (parked_o && !leaves_o));
    on_log_q    <= parked_o && on_log_o;
    reached_q   <= reached;
    consumed_q  <= event_i[`AA_LOG_EVENT_CONSUMED];
    published_q <= event_i[`AA_LOG_EVENT_PUBLISHED];
    stopped_q   <= event_i[`AA_LOG_EVENT_STOPPED];
    disabled_q  <= event_i[`AA_LOG_EVENT_DISABLED];
    if (vacant_i) begin
      log_o  <= park_log_i;
      mark_q <= park_mark_i;
    end
  end
endmodule

`default_nettype wire
