`include "aa_include.vh"
`default_nettype none

// The slots in which asked gets park (architecture/answers.md). It keeps each
// get's QUESTION, so nothing in the ring is trusted, and offers those that have
// been released or have failed to aa_interject, one at a time.
module aa_asked #(
  parameter SLOTS = `AA_ANSWER_SLOTS
) (
  input  wire                          clk,
  input  wire                          rst,
  input  wire [`AA_SETTINGS_BITS-1:0]  settings_i,
  output wire                          corrupt_o,     // see aa_store

  // These six lag by a cycle.
  output reg                           parked_o,      // some get is
  output reg                           releasing_o,   // some slot is about to be vacant
  output reg                           losing_o,      // some get has timed out, and LOST is not yet set
  output reg                           one_free_o,    // these three and the next are fields of SLOTS
  output reg                           two_free_o,
  output reg                           crowded_o,

  output wire                          in_the_way_o,
  input  wire [`AA_LOOKING_BITS-1:0]   looking_i,     // see aa_log_fit

  input  wire [`AA_TURN_BITS-1:0]      turn_i,        // these six are of the request in stage 5
  input  wire [`AA_REQUEST_BITS-1:0]   request_i,
  input  wire [`AA_PLAN_BITS-1:0]      plan_i,
  input  wire [`AA_LOG_BITS-1:0]       turn_log_i,
  input  wire [`AA_COUNT_BITS-1:0]     claimed_i,     // that log's end of claims, a cycle early
  input  wire [`AA_PLACE_BITS-1:0]     place_i,

  input  wire [`AA_LOG_EVENT_BITS-1:0] event_i,
  output wire                          on_log_o,      // a cycle later: a get stays parked on that log, and its record is published
  output reg                           lose_o,        // asks aa_log_port to set LOST
  output reg  [`AA_LOG_BITS-1:0]       lose_log_o,

  output reg  [`AA_REPLY_BITS-1:0]     reply_o        // ABORTED may rise while it is offered, in a pause
);
  // Implementation
  localparam SLOT_BITS  = SLOTS > 1 ? $clog2(SLOTS) : 1;
  localparam LOG_BITS   = `AA_LOG_BITS;
  localparam COUNT_BITS = `AA_COUNT_BITS;
  localparam UNITS_BITS = `AA_UNITS_BITS;

  wire [`AA_EXTENT_BITS-1:0] extent = plan_i[`AA_PLAN_EXTENT];
  wire                       unused_fields = &{turn_i, request_i, plan_i, extent, place_i};

  reg [`AA_QUESTION_BITS-1:0] question;
  always @* begin
    question[`AA_QUESTION_ECHO]      = `AA_ECHO_OF(request_i);
    question[`AA_QUESTION_LOWER_ADDR] = extent[`AA_EXTENT_LOWER_ADDR];
    question[`AA_QUESTION_BYTE_COUNT] = extent[`AA_EXTENT_BYTE_COUNT];
    question[`AA_QUESTION_LENGTH]     = request_i[`AA_REQUEST_LENGTH];
    question[`AA_QUESTION_FIRST_BE]   = request_i[`AA_REQUEST_FIRST_BE];
    question[`AA_QUESTION_LAST_BE]    = request_i[`AA_REQUEST_LAST_BE];
    question[`AA_QUESTION_HINTED]     = request_i[`AA_REQUEST_HINTED];
    question[`AA_QUESTION_OFFSET]     = {1'b0, place_i[`AA_PLACE_OFFSET]} + 8'd1;
    question[`AA_QUESTION_PAGE]       = place_i[`AA_PLACE_PAGE];
    question[`AA_QUESTION_NEXT_PAGE]  = place_i[`AA_PLACE_NEXT_PAGE];
  end

  wire [SLOTS-1:0]          vacant;
  wire [SLOTS-1:0]          parked;
  wire [SLOTS-1:0]          asking;
  wire [SLOTS-1:0]          in_the_way;
  wire [SLOTS-1:0]          losing;
  wire [SLOTS-1:0]          owed;
  wire [SLOTS-1:0]          aborted;
  wire [SLOTS*LOG_BITS-1:0] logs;

  wire [SLOT_BITS-1:0]         vacant_slot;
  wire [SLOT_BITS-1:0]         losing_slot;
  wire                         offers;
  wire [SLOT_BITS-1:0]         offered_slot;
  wire [`AA_QUESTION_BITS-1:0] offered;

  aa_encoder #(.WIDTH(SLOTS)) u_losing (.bits_i(losing), .index_o(losing_slot));

  // A get that timed out has its CA only once LOST shows why.
  aa_offer #(.SLOTS(SLOTS), .WIDTH(`AA_QUESTION_BITS)) u_offer (
    .clk           (clk),
    .rst           (rst),
    .corrupt_o     (corrupt_o),
    .vacant_i      (vacant),
    .vacant_slot_o (vacant_slot),
    .park_i        (turn_i[`AA_TURN_ASK]),
    .word_i        (question),
    .due_i         (owed & ~losing),
    .offers_o      (offers),
    .slot_o        (offered_slot),
    .word_o        (offered),
    .taken_i       (turn_i[`AA_TURN_REPLIED])
  );

  reg [COUNT_BITS-1:8] mask4_q;
  reg [COUNT_BITS-1:0] rest_q;
  reg [COUNT_BITS-1:0] mark_q;
  reg [UNITS_BITS-1:0] units_q;

  genvar s;
  generate
    for (s = 0; s < SLOTS; s = s + 1) begin : g_slot
      aa_asked_slot u_get (
        .clk          (clk),
        .rst          (rst),
        .settings_i   (settings_i),
        .vacant_o     (vacant[s]),
        .parked_o     (parked[s]),
        .log_o        (logs[s*LOG_BITS +: LOG_BITS]),
        .looking_i    (looking_i),
        .in_the_way_o (in_the_way[s]),
        .turn_log_i   (turn_log_i),
        .turn_mark_i  (mark_q),
        .turn_units_i (units_q),
        .turn_rest_i  (rest_q),
        .claim_i      (turn_i[`AA_TURN_CLAIM]),
        .park_i       (turn_i[`AA_TURN_ASK] && vacant_slot == s),
        .event_i      (event_i),
        .asking_o     (asking[s]),
        .losing_o     (losing[s]),
        .owed_o       (owed[s]),
        .aborted_o    (aborted[s]),
        .begun_i      (turn_i[`AA_TURN_REPLIED] && offered_slot == s),
        .read_i       (event_i[`AA_LOG_EVENT_RETIRED] && event_i[`AA_LOG_EVENT_SLOT] == `AA_FIRST_ANSWER_SLOT + s)
      );
    end
  endgenerate

  reg [SLOT_BITS-1:0]       losing_slot_q;
  reg                       aborted_q;
  reg [`AA_LENGTH_BITS-1:0] span_q;

  wire [SLOTS-1:0] free = ~parked;

  assign in_the_way_o = |in_the_way;
  assign on_log_o     = |asking;

  always @* begin
    reply_o                     = 0;
    reply_o[`AA_REPLY_VALID]    = offers;
    reply_o[`AA_REPLY_ABORTED]  = aborted_q;
    reply_o[`AA_REPLY_SPAN]     = span_q;
    reply_o[`AA_REPLY_QUESTION] = offered;
    reply_o[`AA_REPLY_SLOT_LSB +: SLOT_BITS] = offered_slot;
  end

  always @(posedge clk) begin
    mask4_q <= looking_i[`AA_LOOKING_MASK3];
    rest_q  <= {mask4_q, -looking_i[`AA_LOOKING_UNITS4]};
    units_q <= looking_i[`AA_LOOKING_UNITS4];
    mark_q  <= claimed_i + 1'b1;

    parked_o    <= |parked;
    releasing_o <= |(free & ~vacant);
    losing_o    <= |losing;
    one_free_o  <= |free;
    two_free_o  <= |(free & (free - 1'b1));
    crowded_o   <= ~|vacant || |owed;

    losing_slot_q <= losing_slot;
    lose_o        <= losing[losing_slot_q] && !rst;
    lose_log_o    <= logs[losing_slot_q*LOG_BITS +: LOG_BITS];

    aborted_q <= aborted[offered_slot];
    span_q    <= `AA_SPAN({offered[`AA_QUESTION_OFFSET], 3'd0}, offered[`AA_QUESTION_LENGTH]);
  end
endmodule

`default_nettype wire
