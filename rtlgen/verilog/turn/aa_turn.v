`include "aa_include.vh"
`default_nettype none

// The one point at which a request takes effect (architecture/order.md). It takes
// requests in order, each with its translation, and gives each its turn once its
// log admits it and the data path has room for all that it needs. Nothing can refuse
// it after that, so a stalled output never holds up memory traffic, and so never a pause.
//
// A turn is a cycle of AA_TURN_TAKEN, in which request_o, plan_o and verdict_o describe
// it. aa_data says how long ROOM and drained_i take to count a turn, and aa_logs how a
// log is asked. No turn follows within 5 cycles of one that is RARE (see NEEDS) or has
// a fault, and hold_i may take 3 of them to rise. Two records are never adjacent.
//
// rewind_i discards the requests that have not had their turn, and stays high until
// AA_TURN_STOPPED. The first request to come afterwards is the oldest of them.
//
// A request whose record does not fit waits (architecture/logs.md): it has the others
// rewound, watches its log, and is discarded when the wait ends. One that its log does
// not refuse has its accessed and dirty flags set first; see aa_flags. While a device's
// interrupt has not left, only a put with RO can have its turn or begin to wait.
//
// Between turns, it gives the data path the answers to parked flushes and gets.
module aa_turn (
  input  wire                         clk,
  input  wire                         rst,
  input  wire [`AA_SETTINGS_BITS-1:0] settings_i,
  output wire                         idle_o,          // aa_data and aa_registers know of all that it has done
  output wire                         corrupt_o,       // see aa_store

  input  wire                         push_i,          // only in the cycle after ready_o, and never with rewind_i
  input  wire [`AA_REQUEST_BITS-1:0]  request_i,
  input  wire [`AA_XLAT_BITS-1:0]     xlat_i,
  output wire                         ready_o,         // [free]
  input  wire                         rewind_i,
  input  wire                         pause_i,         // see aa_pause

  input  wire                         solo_i,          // see aa_flags; these two count with the request
  input  wire [`AA_FAULT_BITS-1:0]    flag_fault_i,
  input  wire [`AA_FLAGGED_BITS-1:0]  flagged_i,

  output wire                         shown_o,         // request_o and plan_o are of the oldest request, and steady
  input  wire                         hold_i,          // no turn may be taken; see aa_translate and aa_devices
  input  wire [`AA_IRQ_VIEW_BITS-1:0] irq_i,           // an interrupt is shown for 3 cycles before this counts

  output wire [`AA_LOOK_BITS-1:0]     look_o,
  input  wire                         may_look_i,
  input  wire [`AA_OPINION_BITS-1:0]  opinion_i,
  input  wire                         log_steady_i,
  input  wire                         flush_owed_i,    // until AA_TURN_FLUSHED
  input  wire [`AA_REPLY_BITS-1:0]    reply_i,         // until AA_TURN_REPLIED

  input  wire [`AA_ROOM_BITS-1:0]     room_i,
  input  wire                         drained_i,       // earlier requests have finished with memory

  output wire [`AA_TURN_BITS-1:0]     turn_o,
  output wire [`AA_REQUEST_BITS-1:0]  request_o,
  output wire [`AA_PLAN_BITS-1:0]     plan_o,
  output wire [`AA_VERDICT_BITS-1:0]  verdict_o,
  output wire [`AA_REPORT_BITS-1:0]   report_o         // a cycle after the turn
);
  // Implementation
  //
  //   u_decide -> u_plans ---> u_scout -> u_commit -> turn_o
  //                  |          |    ^       ^
  //                  |          v    |       |
  //                  |         aa_logs    u_interject
  //                  +------------------------------> request_o, plan_o -> u_report
  //
  // From u_decide.
  wire [`AA_HOST_PAGE_BITS-1:0] page;
  wire                          plain;
  wire [`AA_PLAN_BITS-1:0]      new_plan;
  wire [`AA_PREVIEW_BITS-1:0]   new_preview;

  // From u_plans.
  wire                        empty;
  wire                        planned;
  wire                        unseen;
  wire [`AA_PREVIEW_BITS-1:0] preview;

  // From u_scout.
  wire                      launches;
  wire                      shows;
  wire                      due;
  wire                      alone;
  wire [`AA_NEEDS_BITS-1:0] needs;
  wire                      hazard;
  wire                      span_fits;
  wire                      gets_open;

  // From u_commit.
  wire clear;
  wire restart;
  wire vacant;
  wire early;
  wire going;
  wire commits;
  wire showing;

  // From u_interject.
  wire                          owing;
  wire                          seizing;
  wire [`AA_INTERJECT_BITS-1:0] interjection;

  aa_decide u_decide (
    .clk          (clk),
    .scalable_i   (`AA_SCALABLE && settings_i[`AA_SETTINGS_MODE] == `AA_TTM_SCALABLE),
    .solo_i       (solo_i),
    .flag_fault_i (flag_fault_i),
    .gave_w_i     (turn_o[`AA_TURN_GAVE_W]),
    .take_i       (push_i),
    .request_i    (request_i),
    .xlat_i       (xlat_i),
    .page_o       (page),
    .plain_o      (plain),
    .plan_o       (new_plan),
    .preview_o    (new_preview)
  );

  aa_plans u_plans (
    .clk         (clk),
    .rst         (rst),
    .clear_i     (clear),
    .rewind_i    (rewind_i),
    .empty_o     (empty),
    .corrupt_o   (corrupt_o),
    .room_o      (ready_o),
    .take_i      (push_i),
    .request_i   (request_i),
    .page_i      (page),
    .planned_o   (planned),
    .plan_i      (new_plan),
    .preview_i   (new_preview),
    .early_i     (early),
    .unseen_o    (unseen),
    .preview_o   (preview),
    .seen_i      (launches),
    .restart_i   (restart),
    .vacant_i    (vacant),
    .showing_i   (showing),
    .commits_i   (commits),
    .flagged_i   (flagged_i),
    .request_o   (request_o),
    .plan_o      (plan_o)
  );

  aa_scout u_scout (
    .clk         (clk),
    .rst         (rst),
    .clear_i     (clear),
    .restart_i   (restart),
    .unseen_i    (unseen),
    .preview_i   (preview),
    .launches_o  (launches),
    .shows_o     (shows),
    .look_o      (look_o),
    .may_look_i  (may_look_i),
    .room_i      (room_i),
    .seizing_i   (seizing),
    .due_o       (due),
    .alone_o     (alone),
    .needs_o     (needs),
    .hazard_o    (hazard),
    .span_fits_o (span_fits),
    .going_i     (going),
    .commits_i   (commits),
    .turn_i      (turn_o),
    .gets_open_o (gets_open)
  );

  aa_commit u_commit (
    .clk            (clk),
    .rst            (rst),
    .settings_i     (settings_i),
    .idle_o         (idle_o),
    .rewind_i       (rewind_i),
    .clear_o        (clear),
    .restart_o      (restart),
    .flagged_i      (flagged_i[`AA_FLAGGED_VALID]),
    .empty_i        (empty),
    .gets_open_i    (gets_open),
    .vacant_o       (vacant),
    .planned_i      (planned),
    .plain_i        (plain),
    .early_o        (early),
    .shows_i        (shows),
    .showing_o      (showing),
    .shown_o        (shown_o),
    .plan_i         (plan_o),
    .due_i          (due),
    .alone_i        (alone),
    .needs_i        (needs),
    .hazard_i       (hazard),
    .span_fits_i    (span_fits),
    .room_i         (room_i),
    .drained_i      (drained_i),
    .hold_i         (hold_i),
    .pending_i      (irq_i[`AA_IRQ_VIEW_PENDING]),
    .owing_i        (owing),
    .seizing_i      (seizing),
    .opinion_i      (opinion_i),
    .log_steady_i   (log_steady_i),
    .interjection_i (interjection),
    .going_o        (going),
    .commits_o      (commits),
    .blocked_i      (irq_i[`AA_IRQ_VIEW_BLOCKED]),
    .turn_o         (turn_o),
    .verdict_o      (verdict_o)
  );

  aa_interject u_interject (
    .clk            (clk),
    .rst            (rst),
    .flush_owed_i   (flush_owed_i),
    .reply_i        (reply_i),
    .room_i         (room_i),
    .pause_i        (pause_i),
    .stopped_i      (turn_o[`AA_TURN_STOPPED]),
    .owing_o        (owing),
    .seizing_o      (seizing),
    .interjection_o (interjection)
  );

  aa_report u_report (
    .clk       (clk),
    .rst       (rst),
    .taken_i   (turn_o[`AA_TURN_TAKEN]),
    .request_i (request_o),
    .plan_i    (plan_o),
    .verdict_i (verdict_o),
    .irq_i     (irq_i),
    .report_o  (report_o)
  );
endmodule

`default_nettype wire
