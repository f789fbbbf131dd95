`include "aa_include.vh"
`default_nettype none

// Decides turns, in aa_scout's stages 3 and 4, and announces them in stage 5.
//
// A plain put that finds the unit with nothing to wait for skips those stages. It is
// taken early, as aa_decide plans it.
module aa_commit (
  input  wire                          clk,
  input  wire                          rst,
  input  wire [`AA_SETTINGS_BITS-1:0]  settings_i,
  output wire                          idle_o,

  input  wire                          rewind_i,        // see aa_turn
  output reg                           clear_o,         // the requests are discarded
  output reg                           restart_o,       // that, or they are tried again from the oldest
  input  wire                          flagged_i,       // its plan changes

  input  wire                          empty_i,         // no request is queued
  input  wire                          gets_open_i,
  output reg                           vacant_o,        // none is older than any that is being planned
  input  wire                          planned_i,       // one is,
  input  wire                          plain_i,         // it is a plain put,
  output wire                          early_o,         // and it is taken early

  input  wire                          shows_i,         // see aa_scout
  output wire                          showing_o,       // plan_i will be the oldest request's in the next cycle
  output reg                           shown_o,         // see aa_turn
  input  wire [`AA_PLAN_BITS-1:0]      plan_i,

  // Stage 3.
  input  wire                          due_i,
  input  wire                          alone_i,
  input  wire [`AA_NEEDS_BITS-1:0]     needs_i,
  input  wire                          hazard_i,
  input  wire                          span_fits_i,
  input  wire [`AA_ROOM_BITS-1:0]      room_i,
  input  wire                          drained_i,
  input  wire                          hold_i,
  input  wire                          pending_i,       // AA_IRQ_VIEW_PENDING
  input  wire                          owing_i,         // see aa_interject
  input  wire                          seizing_i,

  // Stage 4.
  input  wire [`AA_OPINION_BITS-1:0]   opinion_i,
  input  wire                          log_steady_i,    // see aa_logs
  input  wire [`AA_INTERJECT_BITS-1:0] interjection_i,
  output reg                           going_o,         // the request has room
  output wire                          commits_o,       // it, or a plain put, has its turn

  // Stage 5.
  input  wire                          blocked_i,       // AA_IRQ_VIEW_BLOCKED
  output reg  [`AA_TURN_BITS-1:0]      turn_o,
  output reg  [`AA_VERDICT_BITS-1:0]   verdict_o
);
  // Implementation
  reg [`AA_TURN_BITS-1:0] turn_q;

  reg       presenting_q;  // plan_i is the oldest request's
  reg       expecting_q;   // a plain put would be taken early
  reg       held_q;
  reg [3:0] calm_q;        // fills up until ROOM and hold_i count the last turn that was not early, and no opinion is to come
  reg [3:0] counted_q;     // likewise, until the data path counts all that it was given
  reg [2:0] rewound_q;

  wire replaying = turn_q[`AA_TURN_REPLAY];
  wire unused_fields = &{settings_i, plan_i, room_i};

  // Stage 3. Room is demanded for the whole plan, whatever the log makes of it.
  wire posted = needs_i[`AA_NEEDS_POSTED];
  wire answer = needs_i[`AA_NEEDS_ANSWER];
  wire fetch  = needs_i[`AA_NEEDS_READ] || needs_i[`AA_NEEDS_ATOMIC];
  wire put    = needs_i[`AA_NEEDS_WRITE] || (needs_i[`AA_NEEDS_RECORD] && !fetch);

  wire room_for_one = room_i[`AA_ROOM_TICKET] && (!posted || room_i[`AA_ROOM_POSTED]) && (!answer || room_i[`AA_ROOM_ANSWER])
                   && (!put || room_i[`AA_ROOM_PUT]) && (!fetch || room_i[`AA_ROOM_FETCH]);
  wire ample_room   = (!(posted || put) || room_i[`AA_ROOM_AMPLE_POSTED]) && (posted || room_i[`AA_ROOM_AMPLE_GETS]);

  wire behind_interrupt = room_i[`AA_ROOM_INTERRUPTING] && !needs_i[`AA_NEEDS_RELAXED];
  wire pending          = needs_i[`AA_NEEDS_INTERRUPT] && pending_i;

  wire room = (alone_i ? room_for_one : ample_room) && !held_q && !seizing_i && !behind_interrupt
           && !(answer && owing_i)
           && !(needs_i[`AA_NEEDS_WRITE] && hazard_i)
           && (!fetch || span_fits_i)
           && (!needs_i[`AA_NEEDS_DRAINED] || drained_i);

  // Stage 4.
  reg [`AA_NEEDS_BITS-1:0] needs_q;
  reg                      judged_q;    // it holds a request that leaves the pipeline, with its turn or without
  reg                      tried_q;     // it holds one that is alone
  reg                      lacks_q;     // room
  reg                      may_wait_q;
  reg                      flags_q;
  reg                      forgets_q;

  wire waiting;
  wire waits;
  wire loses;

  wire refused  = opinion_i[`AA_OPINION_REFUSED];
  wire recorded = opinion_i[`AA_OPINION_RECORDED];
  wire unused_needs = &needs_q;

  wire admitted = going_o && !opinion_i[`AA_OPINION_OBJECTS];
  wire flags    = flags_q && !refused;
  wire taken    = admitted && !flags;
  wire performs = taken && !refused;
  wire claims   = taken && recorded;

  // The requests behind supposed that this one would have its turn, and claim its record.
  wire restarts = (judged_q && !(going_o && !flags_q && !opinion_i[`AA_OPINION_UPSETS])) || flagged_i;
  wire clears   = rewind_i && !waits;
  wire proceeds = due_i && !restarts && !restart_o;

  wire vacant = expecting_q ? plain_i || !planned_i : empty_i && calm_q[3];

  assign early_o   = expecting_q && plain_i;
  assign commits_o = early_o || taken;
  assign showing_o = shows_i || (presenting_q && !taken && !clear_o);
  assign idle_o    = !turn_q[`AA_TURN_TAKEN] && counted_q[3];

  aa_wait u_wait (
    .clk        (clk),
    .rst        (rst),
    .settings_i (settings_i),
    .judged_i   (judged_q),
    .may_wait_i (may_wait_q && !rewound_q[0]),
    .opinion_i  (opinion_i),
    .steady_i   (log_steady_i),
    .counted_i  (turn_q[`AA_TURN_WAITING]),
    .waits_o    (waits),
    .waiting_o  (waiting),
    .loses_o    (loses)
  );

  wire flushed = interjection_i[`AA_INTERJECT_FLUSH];
  wire replied = interjection_i[`AA_INTERJECT_REPLY];
  wire reads   = interjection_i[`AA_INTERJECT_READ];
  wire replays = presenting_q && plan_i[`AA_PLAN_REPLAY];

  reg [`AA_OPINION_BITS-1:0] opinion_q;

  always @* begin
    turn_o                 = turn_q;
    turn_o[`AA_TURN_ROUTE] = plan_i[`AA_PLAN_ROUTE];

    verdict_o[`AA_VERDICT_OPINION]   = opinion_q;
    verdict_o[`AA_VERDICT_INTERRUPT] = plan_i[`AA_PLAN_ROUTE] == `AA_ROUTE_INTERRUPT && !blocked_i;
  end

  always @(posedge clk) begin
    rewound_q    <= rewind_i ? {rewound_q[1:0], 1'b1} : 3'd0;
    clear_o      <= clears;
    restart_o    <= restarts || clears;
    presenting_q <= showing_o;
    shown_o      <= showing_o && !rewind_i;
    held_q       <= hold_i || room_i[`AA_ROOM_ATOMIC_BUSY];
    calm_q       <= taken || clear_o ? 4'd0 : {calm_q[2:0], 1'b1};
    counted_q    <= turn_q[`AA_TURN_TAKEN] || seizing_i ? 4'd0 : {counted_q[2:0], 1'b1};
    vacant_o     <= vacant;
    expecting_q  <= vacant && room_i[`AA_ROOM_AMPLE_POSTED] && !room_i[`AA_ROOM_INTERRUPTING]
                 && !gets_open_i && !held_q && !seizing_i && !rewind_i;

    going_o    <= proceeds && room && !pending && !replaying && !rewind_i;
    judged_q   <= proceeds && !needs_i[`AA_NEEDS_INTERRUPT];
    tried_q    <= proceeds && alone_i && !pending;
    lacks_q    <= !room;
    may_wait_q <= !behind_interrupt && !replaying;
    needs_q    <= needs_i;
    flags_q    <= `AA_SCALABLE && alone_i && plan_i[`AA_PLAN_FLAGS];
    forgets_q  <= alone_i && plan_i[`AA_PLAN_FAULT] == `AA_FAULT_CONTEXT_INVALID;
    opinion_q  <= opinion_i;

    turn_q[`AA_TURN_TAKEN]   <= commits_o;
    turn_q[`AA_TURN_TICKET]  <= commits_o || reads;
    turn_q[`AA_TURN_PUT]     <= early_o || (performs && needs_q[`AA_NEEDS_WRITE]);
    turn_q[`AA_TURN_READ]    <= (performs && needs_q[`AA_NEEDS_READ]) || reads;
    turn_q[`AA_TURN_ATOMIC]  <= performs && needs_q[`AA_NEEDS_ATOMIC];
    turn_q[`AA_TURN_ANSWER]  <= (taken && needs_q[`AA_NEEDS_ANSWER] && !opinion_i[`AA_OPINION_PARKS] && !opinion_i[`AA_OPINION_ASKED])
                             || flushed || replied;
    turn_q[`AA_TURN_POSTED]  <= early_o || (taken && needs_q[`AA_NEEDS_POSTED]);
    turn_q[`AA_TURN_CLAIM]   <= claims;
    turn_q[`AA_TURN_DROP]    <= taken && opinion_i[`AA_OPINION_DROPS];
    turn_q[`AA_TURN_PARK]    <= taken && opinion_i[`AA_OPINION_PARKS];
    turn_q[`AA_TURN_ASK]     <= taken && opinion_i[`AA_OPINION_ASKED];
    turn_q[`AA_TURN_FORGET]  <= taken && forgets_q;
    turn_q[`AA_TURN_FLUSHED] <= flushed;
    turn_q[`AA_TURN_REPLIED] <= replied;
    turn_q[`AA_TURN_LOSE]    <= loses || (taken && opinion_i[`AA_OPINION_DROPS] && !opinion_i[`AA_OPINION_LOST]);
    turn_q[`AA_TURN_FLAGS]   <= admitted && flags;
    turn_q[`AA_TURN_SOLO]    <= `AA_SCALABLE && replays && plan_i[`AA_PLAN_FLAGS];
    turn_q[`AA_TURN_WAITING] <= waits && rewound_q[0];
    turn_q[`AA_TURN_REPLAY]  <= !clear_o && (replaying || replays || waiting);
    turn_q[`AA_TURN_STOPPED] <= rewind_i && rewound_q[2];
    turn_q[`AA_TURN_FROZEN]  <= interjection_i[`AA_INTERJECT_FROZEN];

    if (presenting_q) turn_q[`AA_TURN_GAVE_W] <= plan_i[`AA_PLAN_GAVE_W];
    if (!`AA_PAGE_REQUESTS) turn_q[`AA_TURN_GAVE_W] <= 1'b0;
    if (tried_q) turn_q[`AA_TURN_STALLED] <= lacks_q || (opinion_i[`AA_OPINION_OBJECTS] && opinion_i[`AA_OPINION_EXACT]);
    if (clear_o) turn_q[`AA_TURN_STALLED] <= 1'b0;

    if (rst) begin
      {presenting_q, shown_o, expecting_q, going_o, judged_q, turn_q, rewound_q} <= 0;
      {clear_o, restart_o, counted_q}                                            <= 6'h3f;
    end
  end
endmodule

`default_nettype wire
