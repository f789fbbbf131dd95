`include "aa_include.vh"
`default_nettype none

// The life of one asked get (architecture/answers.md). It is parked; then it is
// owed its reply, or a CA; then that reply is being read. The architecture has
// the slot free, and the record's bytes too, once the get is no longer parked.
// They are in use until the read is over, and a turn that needs them is held.
module aa_asked_slot (
  input  wire                          clk,
  input  wire                          rst,
  input  wire [`AA_SETTINGS_BITS-1:0]  settings_i,
  output reg                           vacant_o,
  output wire                          parked_o,
  output wire [`AA_LOG_BITS-1:0]       log_o,

  input  wire [`AA_LOOKING_BITS-1:0]   looking_i,     // see aa_log_fit
  output reg                           in_the_way_o,  // the record in stage 3 might lie over its own

  input  wire [`AA_LOG_BITS-1:0]       turn_log_i,    // these six are of the request in stage 5
  input  wire [`AA_COUNT_BITS-1:0]     turn_mark_i,   // one unit into its record
  input  wire [`AA_UNITS_BITS-1:0]     turn_units_i,
  input  wire [`AA_COUNT_BITS-1:0]     turn_rest_i,   // the size of the ring, less that of the record
  input  wire                          claim_i,       // it claims its bytes,
  input  wire                          park_i,        // and parks here

  input  wire [`AA_LOG_EVENT_BITS-1:0] event_i,
  output wire                          asking_o,      // a cycle later: it stays parked on that log, and its record is published
  output reg                           losing_o,      // it has timed out, and LOST is not yet set

  output reg                           owed_o,
  output reg                           aborted_o,     // what it is owed is a CA
  input  wire                          begun_i,       // that has been queued, or the read has
  input  wire                          read_i         // the read is over
);
  // Implementation
  localparam COUNT_BITS = `AA_COUNT_BITS;
  localparam UNITS_BITS = `AA_UNITS_BITS;

  reg                  published_q;
  reg                  reading_q;
  reg [5:2]            on_look_q;  // by stage: the look is at its log
  reg [COUNT_BITS-1:0] slack_q;    // units that can be claimed before the ring comes round to its record

  wire       on_event_log;
  wire       publishes;
  wire       stays;
  wire       leaves;
  wire [2:0] status;
  wire       unused_looking = &looking_i;

  aa_slot u_slot (
    .clk         (clk),
    .rst         (rst),
    .settings_i  (settings_i),
    .parked_o    (parked_o),
    .vacant_i    (vacant_o),
    .park_i      (park_i),
    .park_log_i  (turn_log_i),
    .park_mark_i (turn_mark_i),
    .log_o       (log_o),
    .event_i     (event_i),
    .on_log_o    (on_event_log),
    .publishes_o (publishes),
    .settled_i   (published_q),
    .stays_o     (stays),
    .leaves_o    (leaves),
    .status_o    (status)
  );

  // A parked get counts too, since HEAD may pass it while a record is looked at.
  wire unread   = parked_o || (owed_o && !aborted_o) || reading_q;
  wire too_near = slack_q[COUNT_BITS-1:UNITS_BITS] == 0 && slack_q[UNITS_BITS-1:0] < looking_i[`AA_LOOKING_NEEDED];

  assign asking_o = stays && (published_q || publishes);

  always @(posedge clk) begin
    vacant_o     <= vacant_o ? !park_i : (begun_i && aborted_o) || (reading_q && read_i);
    published_q  <= parked_o && (published_q || publishes);
    losing_o     <= (leaves && status == `AA_FLUSH_TIMED_OUT) || (losing_o && !(on_event_log && event_i[`AA_LOG_EVENT_LOST]));
    owed_o       <= leaves || (owed_o && !begun_i);
    aborted_o    <= parked_o ? status != `AA_FLUSH_DONE : aborted_o || (on_event_log && event_i[`AA_LOG_EVENT_DISABLED]);
    reading_q    <= (begun_i && !aborted_o) || (reading_q && !read_i);
    on_look_q    <= {on_look_q[4:2], log_o == looking_i[`AA_LOOKING_LOG1]};
    in_the_way_o <= unread && on_look_q[2] && too_near;

    if (vacant_o) slack_q <= turn_rest_i;
    else if (claim_i && on_look_q[5]) slack_q <= slack_q - {{(COUNT_BITS-UNITS_BITS){1'b0}}, turn_units_i};

    if (rst) {vacant_o, losing_o, owed_o, reading_q} <= 4'b1000;
  end
endmodule

`default_nettype wire
