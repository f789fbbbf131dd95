`include "aa_include.vh"
`default_nettype none

// The access logs, and the slots in which flushes and asked gets park on them
// (architecture/logs.md, flush.md, answers.md and registers.md).
//
// Looks. A look (see aa_turn) may come in the cycle after one of may_look_o, which is
// never high twice in a row. opinion_o answers it in the fourth cycle after, and is 0
// in a cycle that answers none. In the fifth, turn_i may carry that opinion out, with
// view_o, unless it OBJECTS. The opinion of a look that is not ALONE supposes that the
// looks before it, back to one that is, had their turns and none was UPSETS. While a look
// is WANTED, a register is not written twice without an EXACT opinion or a turn between.
//
// Retirements. A record, a parked flush or the read of a reply retires in a cycle of
// AA_RETIRED_VALID and retired_ready_o, in the order of their tickets. settled_o is
// low from the next cycle until TAIL has moved and memory has answered its notify word.
//
// Registers. ADDR and WDATA of bus_i are steady from a cycle before READ or WRITE until
// busy_o is low in a later cycle; rdata_o counts then. No access begins while busy_o is
// high, as it is after reset. A log's CTL is written only in a pause, so a log is never
// disabled with a record or a notify word in flight.
module aa_logs (
  input  wire                            clk,
  input  wire                            rst,
  input  wire [`AA_SETTINGS_BITS-1:0]    settings_i,
  output wire                            settled_o,
  output wire                            idle_o,           // nothing will happen here, time limits apart; may lag a turn by 3 cycles
  output wire                            parked_o,         // some flush or get is; likewise
  output wire                            corrupt_o,        // see aa_store

  input  wire [`AA_REGBUS_BITS-1:0]      bus_i,
  output wire                            busy_o,
  output wire [31:0]                     rdata_o,          // 0 for other modules' registers

  input  wire [`AA_LOOK_BITS-1:0]        look_i,
  output wire                            may_look_o,
  input  wire                            drained_i,        // see aa_turn
  output wire [`AA_OPINION_BITS-1:0]     opinion_o,
  output wire                            steady_o,         // no log has changed since the last EXACT opinion that was WANTED
  input  wire [`AA_TURN_BITS-1:0]        turn_i,
  input  wire [`AA_REQUEST_BITS-1:0]     request_i,        // these two count with a turn, or AA_TURN_LOSE
  input  wire [`AA_PLAN_BITS-1:0]        plan_i,
  output wire [`AA_LOG_VIEW_BITS-1:0]    view_o,
  output wire                            flush_owed_o,     // view_o's RELEASED is steady until AA_TURN_FLUSHED

  input  wire [`AA_RETIRED_BITS-1:0]     retired_i,        // see aa_retire
  output wire                            retired_ready_o,

  output wire [`AA_IRQ_BITS-1:0]         irq_o,            // steady until one of these two; see aa_interrupts
  input  wire                            irq_taken_i,
  input  wire                            irq_blocked_i,
  output wire [`AA_WRITE_BITS-1:0]       write_o,          // notify words; see aa_axi_write
  input  wire [`AA_CLIENTS-1:0]          aw_ready_i,
  input  wire [`AA_WRITE_REPLY_BITS-1:0] write_reply_i
);
  // Implementation
  //
  //   retired_i, bus_i -> u_port -> u_ring -> u_level -> u_flags -> u_irq, u_notify
  //                         |                    | event     |
  //                      u_setup       u_flush, u_asked      | copies
  //                                              v           v
  //                                 look_i ---------------> u_fit -> u_claim -> view_o
  generate
    if (`AA_LOGS != 0) begin : g_logs
      // From u_port.
      wire                        port_idle;
      wire                        port_changing;
      wire [`AA_LOG_JOB_BITS-1:0] job;
      wire                        op_valid;
      wire [`AA_LOG_OP_BITS-1:0]  op;

      // From u_setup.
      wire [31:0] setup_rdata;
      wire [3:0]  next_word;
      wire [31:0] word;
      wire        sound;

      // From u_ring.
      wire                     ring_idle;
      wire                     op_ready;
      wire                     op_done;
      wire [`AA_RING_BITS-1:0] ring;

      // From u_level.
      wire [31:0]                   level_rdata;
      wire [`AA_LOG_EVENT_BITS-1:0] log_event;
      wire                          enough;
      wire                          notifies;

      // From u_flags.
      wire                          flags_idle;
      wire [31:0]                   flags_rdata;
      wire                          finished;
      wire                          failure_over;
      wire                          fires;
      wire                          publishes;
      wire                          known;
      wire [`AA_LOG_BITS-1:0]       known_log;
      wire [`AA_LOG_STATE_BITS-1:0] state;

      // From u_irq and u_notify.
      wire                    irq_idle;
      wire                    irq_asks;
      wire                    irq_blocked;
      wire [`AA_LOG_BITS-1:0] irq_log;
      wire                    notify_idle;
      wire                    notify_asks;
      wire [`AA_LOG_BITS-1:0] notify_log;

      // From u_fit and u_claim.
      wire [`AA_LOOKING_BITS-1:0] looking;
      wire [31:0]                 claim_rdata;
      wire [`AA_COUNT_BITS-1:0]   end_of_claims;
      wire [`AA_LOG_BITS-1:0]     turn_log;
      wire [`AA_PLACE_BITS-1:0]   place;
      wire [`AA_COUNT_BITS-1:0]   claimed;
      wire [31:0]                 dropped;
      wire                        claims;
      wire [`AA_COUNT_BITS-1:0]   next_claimed;

      // From u_flush and u_asked.
      wire [`AA_SLOTS_BITS-1:0] slots;
      wire                      flush_parked;
      wire                      has_flush;
      wire                      get_parked;
      wire                      get_releasing;
      wire                      has_get;
      wire                      get_losing;
      wire                      get_loses;
      wire [`AA_LOG_BITS-1:0]   get_log;

      wire [9:0] corrupt;

      reg                    odd_q;
      reg                    has_parked_q;
      reg                    turn_loses_q;  // a turn or a wait has asked for LOST
      reg [`AA_LOG_BITS-1:0] lost_log_q;
      reg                    unseen_q;      // a log has changed since the last exact opinion that was wanted
      reg                    working_q;     // a retirement is on its way, or LOST is
      reg                    idle_q;
      reg                    parked_q;
      reg                    corrupt_q;

      wire losing   = turn_loses_q || get_losing;
      wire changing = port_changing || losing;
      wire arrives  = (retired_i[`AA_RETIRED_VALID] && retired_ready_o) || losing;
      wire still    = !op_valid && ring_idle && flags_idle && notify_idle && !job[`AA_LOG_JOB_LOSE];
      wire seen     = opinion_o[`AA_OPINION_EXACT] || turn_i[`AA_TURN_TAKEN];

      assign may_look_o = odd_q;
      assign steady_o   = !unseen_q;
      assign settled_o  = !working_q;
      assign idle_o     = idle_q;
      assign parked_o   = parked_q;
      assign corrupt_o  = corrupt_q;

      assign view_o[`AA_LOG_VIEW_PLACE]   = place;
      assign view_o[`AA_LOG_VIEW_DROPPED] = dropped;

      always @(posedge clk) begin
        odd_q        <= !odd_q;
        has_parked_q <= has_flush || has_get;
        turn_loses_q <= turn_i[`AA_TURN_LOSE] || (turn_loses_q && !port_idle);
        if (!turn_loses_q) lost_log_q <= plan_i[`AA_PLAN_LOG_LSB +: `AA_LOG_BITS];

        unseen_q  <= look_i[`AA_LOOK_WANTED] && (changing || (unseen_q && !seen));
        working_q <= arrives || (working_q && !still);
        idle_q    <= !arrives && still && port_idle && irq_idle && !unseen_q && !slots[`AA_SLOTS_RELEASING] && !get_releasing;
        parked_q  <= flush_parked || get_parked;
        corrupt_q <= |corrupt && !job[`AA_LOG_JOB_CLEAR];
        if (rst) {odd_q, turn_loses_q, working_q, idle_q, corrupt_q} <= 5'd0;
      end

      aa_log_port u_port (
        .clk             (clk),
        .rst             (rst),
        .idle_o          (port_idle),
        .changing_o      (port_changing),
        .bus_i           (bus_i),
        .busy_o          (busy_o),
        .rdata_o         (rdata_o),
        .rdata_i         (setup_rdata | level_rdata | flags_rdata | claim_rdata),
        .unseen_i        (unseen_q),
        .lose_i          (turn_loses_q || get_loses),
        .lose_log_i      (turn_loses_q ? lost_log_q : get_log),
        .irq_i           (irq_asks),
        .blocked_i       (irq_blocked),
        .irq_log_i       (irq_log),
        .notify_i        (notify_asks),
        .notify_log_i    (notify_log),
        .job_o           (job),
        .sound_i         (sound),
        .retired_i       (retired_i),
        .retired_ready_o (retired_ready_o),
        .op_valid_o      (op_valid),
        .op_o            (op),
        .op_ready_i      (op_ready),
        .event_i         (log_event),
        .finished_i      (finished),
        .failure_over_i  (failure_over)
      );

      aa_log_setup u_setup (
        .clk       (clk),
        .rst       (rst),
        .corrupt_o (corrupt[0]),
        .job_i     (job),
        .next_o    (next_word),
        .word_o    (word),
        .rdata_o   (setup_rdata),
        .sound_o   (sound)
      );

      aa_log_ring u_ring (
        .clk        (clk),
        .rst        (rst),
        .idle_o     (ring_idle),
        .corrupt_o  (corrupt[1]),
        .op_valid_i (op_valid),
        .op_i       (op),
        .value_i    (job[`AA_LOG_JOB_WDATA]),
        .op_ready_o (op_ready),
        .done_o     (op_done),
        .ring_o     (ring)
      );

      aa_log_level u_level (
        .clk        (clk),
        .rst        (rst),
        .corrupt_o  (corrupt[2]),
        .job_i      (job),
        .rdata_o    (level_rdata),
        .done_i     (op_done),
        .ring_i     (ring),
        .event_o    (log_event),
        .enough_o   (enough),
        .notifies_o (notifies)
      );

      aa_log_flags u_flags (
        .clk            (clk),
        .rst            (rst),
        .idle_o         (flags_idle),
        .corrupt_o      (corrupt[3]),
        .job_i          (job),
        .rdata_o        (flags_rdata),
        .event_i        (log_event),
        .enough_i       (enough),
        .notifies_i     (notifies),
        .has_parked_i   (has_parked_q),
        .finished_o     (finished),
        .failure_over_o (failure_over),
        .fires_o        (fires),
        .publishes_o    (publishes),
        .known_o        (known),
        .log_o          (known_log),
        .state_o        (state)
      );

      aa_log_irq u_irq (
        .clk           (clk),
        .rst           (rst),
        .idle_o        (irq_idle),
        .corrupt_o     (corrupt[4]),
        .fires_i       (fires),
        .log_i         (known_log),
        .asks_o        (irq_asks),
        .blocked_o     (irq_blocked),
        .log_o         (irq_log),
        .job_i         (job),
        .next_i        (next_word),
        .word_i        (word),
        .irq_o         (irq_o),
        .irq_taken_i   (irq_taken_i),
        .irq_blocked_i (irq_blocked_i)
      );

      aa_log_notify u_notify (
        .clk           (clk),
        .rst           (rst),
        .idle_o        (notify_idle),
        .corrupt_o     (corrupt[5]),
        .publishes_i   (publishes),
        .log_i         (known_log),
        .asks_o        (notify_asks),
        .log_o         (notify_log),
        .job_i         (job),
        .next_i        (next_word),
        .word_i        (word),
        .event_i       (log_event),
        .keep_out_i    (settings_i[`AA_SETTINGS_ALLOCATE_RECORDS] == `AA_ALLOC_NEVER),
        .write_o       (write_o),
        .aw_ready_i    (aw_ready_i),
        .write_reply_i (write_reply_i)
      );

      aa_log_fit u_fit (
        .clk          (clk),
        .rst          (rst),
        .corrupt_o    (corrupt[6]),
        .odd_i        (odd_q),
        .changing_i   (changing),
        .drained_i    (drained_i),
        .job_i        (job),
        .known_i      (known),
        .known_log_i  (known_log),
        .state_i      (state),
        .claims_i     (claims),
        .claims_log_i (turn_log),
        .claimed_i    (next_claimed),
        .look_i       (look_i),
        .looking_o    (looking),
        .slots_i      (slots),
        .opinion_o    (opinion_o)
      );

      aa_log_claim u_claim (
        .clk            (clk),
        .rst            (rst),
        .corrupt_o      (corrupt[7]),
        .odd_i          (odd_q),
        .job_i          (job),
        .head_i         (log_event[`AA_LOG_EVENT_COUNT]),
        .rdata_o        (claim_rdata),
        .looking_i      (looking),
        .end_o          (end_of_claims),
        .log_o          (turn_log),
        .place_o        (place),
        .claimed_o      (claimed),
        .dropped_o      (dropped),
        .claim_i        (turn_i[`AA_TURN_CLAIM]),
        .drop_i         (turn_i[`AA_TURN_DROP]),
        .moves_o        (claims),
        .next_claimed_o (next_claimed)
      );

      aa_flush u_flush (
        .clk         (clk),
        .rst         (rst),
        .settings_i  (settings_i),
        .corrupt_o   (corrupt[8]),
        .parked_o    (flush_parked),
        .releasing_o (slots[`AA_SLOTS_RELEASING]),
        .free_o      (slots[`AA_SLOTS_FLUSH_FREE]),
        .free_slot_o (view_o[`AA_LOG_VIEW_SLOT]),
        .park_i      (turn_i[`AA_TURN_PARK]),
        .park_log_i  (turn_log),
        .park_mark_i (claimed),
        .dropped_i   (dropped),
        .request_i   (request_i),
        .event_i     (log_event),
        .on_log_o    (has_flush),
        .owed_o      (flush_owed_o),
        .released_o  (view_o[`AA_LOG_VIEW_RELEASED]),
        .answered_i  (turn_i[`AA_TURN_FLUSHED])
      );

      if (`AA_ANSWERS) begin : g_answers
        aa_asked u_asked (
          .clk          (clk),
          .rst          (rst),
          .settings_i   (settings_i),
          .corrupt_o    (corrupt[9]),
          .parked_o     (get_parked),
          .releasing_o  (get_releasing),
          .losing_o     (get_losing),
          .one_free_o   (slots[`AA_SLOTS_ONE_FREE]),
          .two_free_o   (slots[`AA_SLOTS_TWO_FREE]),
          .crowded_o    (slots[`AA_SLOTS_CROWDED]),
          .in_the_way_o (slots[`AA_SLOTS_IN_THE_WAY]),
          .looking_i    (looking),
          .turn_i       (turn_i),
          .request_i    (request_i),
          .plan_i       (plan_i),
          .turn_log_i   (turn_log),
          .claimed_i    (end_of_claims),
          .place_i      (place),
          .event_i      (log_event),
          .on_log_o     (has_get),
          .lose_o       (get_loses),
          .lose_log_o   (get_log),
          .reply_o      (view_o[`AA_LOG_VIEW_REPLY])
        );
      end else begin : g_no_answers
        wire unused = &{turn_i, plan_i, end_of_claims};

        assign {get_parked, get_releasing, has_get, get_losing, get_loses, get_log, corrupt[9]} = 0;
        assign {slots[`AA_SLOTS_ONE_FREE], slots[`AA_SLOTS_TWO_FREE], slots[`AA_SLOTS_CROWDED]} = 0;
        assign {slots[`AA_SLOTS_IN_THE_WAY], view_o[`AA_LOG_VIEW_REPLY]}                        = 0;
      end
    end else begin : g_no_logs
      wire unused = &{
        clk, rst, settings_i, bus_i, look_i, drained_i, turn_i, request_i, plan_i, retired_i,
        irq_taken_i, irq_blocked_i, aw_ready_i, write_reply_i
      };

      assign {settled_o, idle_o, steady_o} = 3'b111;
      assign {parked_o, corrupt_o, busy_o, rdata_o, may_look_o, opinion_o, flush_owed_o, retired_ready_o} = 0;
      assign view_o  = 0;
      assign irq_o   = 0;
      assign write_o = 0;
    end
  endgenerate
endmodule

`default_nettype wire
