`include "aa_include.vh"
`default_nettype none

// The queue of planned requests, which has two readers. aa_scout runs ahead and reads
// each request's preview. request_o and plan_o show what was oldest a cycle before.
//
// A request and its page are stored a cycle before the rest of its plan. That is soon
// enough for a plain put, the rest of whose plan is a constant.
module aa_plans (
  input  wire                          clk,
  input  wire                          rst,
  input  wire                          clear_i,      // empties it
  input  wire                          rewind_i,     // clear_i may follow
  output wire                          empty_o,      // lags commits_i by two cycles
  output reg                           corrupt_o,    // see aa_store

  output reg                           room_o,       // for a request in the next cycle
  input  wire                          take_i,       // see aa_decide
  input  wire [`AA_REQUEST_BITS-1:0]   request_i,
  input  wire [`AA_HOST_PAGE_BITS-1:0] page_i,
  output reg                           planned_o,    // take_i, a cycle later, when the next three count
  input  wire [`AA_PLAN_BITS-1:0]      plan_i,
  input  wire [`AA_PREVIEW_BITS-1:0]   preview_i,
  input  wire                          early_i,      // it commits at once

  output reg                           unseen_o,     // preview_o counts
  output reg  [`AA_PREVIEW_BITS-1:0]   preview_o,
  input  wire                          seen_i,
  input  wire                          restart_i,    // takes that reader back to the oldest request

  input  wire                          vacant_i,     // the oldest, if it is needed, is a plain put
  input  wire                          showing_i,    // it is needed, since it is to be shown
  input  wire                          commits_i,    // it is needed for the last time
  input  wire [`AA_FLAGGED_BITS-1:0]   flagged_i,    // changes its plan
  output reg  [`AA_REQUEST_BITS-1:0]   request_o,
  output reg  [`AA_PLAN_BITS-1:0]      plan_o
);
  // Implementation
  localparam DEPTH      = 16;
  localparam REST_BITS  = `AA_PLAN_PAGE_LSB;  // of a plan
  localparam NEEDS_BITS = `AA_NEEDS_BITS;     // with which a preview starts

  reg [3:0] write_q;
  reg [3:0] planned_q;
  reg [3:0] scout_q;
  reg [3:0] twin_q;   // scout_q again, for the few bits on which seen_i depends
  reg [3:0] oldest_q;

  // The pointers have many loads, so requests are counted apart from them.
  reg [3:0] queued_q;
  reg [3:0] unseen_q;
  reg       committed_q;
  reg       skipped_q;    // that request was early

  wire [3:0] queued  = queued_q + {{3{committed_q && !planned_o}}, committed_q != planned_o};
  wire       arrives = planned_o && !early_i;
  wire       needed  = showing_i || commits_i;

  wire [`AA_REQUEST_BITS-1:0] request;
  wire [`AA_PLAN_BITS-1:0]    stored;
  wire [`AA_PREVIEW_BITS-1:0] preview;
  wire [3:0]                  corrupt;
  wire                        unused_page = &plan_i[`AA_PLAN_PAGE];

  assign empty_o = queued_q == 4'd0 && !planned_o;

  // The queue is never full, so the word after its last can always be written.
  aa_store #(.WIDTH(`AA_HOST_PAGE_BITS + `AA_REQUEST_BITS), .DEPTH(DEPTH)) u_requests (
    .clk           (clk),
    .write_i       (1'b1),
    .write_index_i (write_q),
    .write_data_i  ({page_i, request_i}),
    .read_i        (1'b1),
    .read_index_i  (oldest_q),
    .read_data_o   ({stored[`AA_PLAN_PAGE], request}),
    .used_i        (needed),
    .corrupt_o     (corrupt[0])
  );

  aa_store #(.WIDTH(REST_BITS), .DEPTH(DEPTH)) u_plans (
    .clk           (clk),
    .write_i       (1'b1),
    .write_index_i (planned_q),
    .write_data_i  (plan_i[REST_BITS-1:0]),
    .read_i        (1'b1),
    .read_index_i  (oldest_q),
    .read_data_o   (stored[REST_BITS-1:0]),
    .used_i        (needed && !vacant_i),
    .corrupt_o     (corrupt[1])
  );

  aa_store #(.WIDTH(`AA_PREVIEW_BITS - NEEDS_BITS), .DEPTH(DEPTH)) u_previews (
    .clk           (clk),
    .write_i       (1'b1),
    .write_index_i (planned_q),
    .write_data_i  (preview_i[`AA_PREVIEW_BITS-1:NEEDS_BITS]),
    .read_i        (1'b1),
    .read_index_i  (scout_q),
    .read_data_o   (preview[`AA_PREVIEW_BITS-1:NEEDS_BITS]),
    .used_i        (unseen_o),
    .corrupt_o     (corrupt[2])
  );

  aa_store #(.WIDTH(NEEDS_BITS), .DEPTH(DEPTH)) u_needs (
    .clk           (clk),
    .write_i       (1'b1),
    .write_index_i (planned_q),
    .write_data_i  (preview_i[`AA_PREVIEW_NEEDS]),
    .read_i        (1'b1),
    .read_index_i  (twin_q),
    .read_data_o   (preview[`AA_PREVIEW_NEEDS]),
    .used_i        (unseen_o),
    .corrupt_o     (corrupt[3])
  );

  // How the setting of the oldest request's flags ended. No other request is queued then.
  reg [`AA_FLAGGED_BITS-1:0] flagged_q;
  reg                        failed_q;

  reg [`AA_PLAN_BITS-1:0]  plan;
  reg [`AA_NEEDS_BITS-1:0] needs;

  always @* begin
    plan  = stored;
    needs = preview[`AA_PREVIEW_NEEDS];
    if (`AA_SCALABLE && flagged_q[`AA_FLAGGED_VALID]) begin
      plan[`AA_PLAN_FLAGS]  = 1'b0;
      plan[`AA_PLAN_REPLAY] = flagged_q[`AA_FLAGGED_CHANGED];
      plan[`AA_PLAN_FAULT]  = flagged_q[`AA_FLAGGED_FAULT];
    end
    if (`AA_SCALABLE && failed_q) begin
      {plan[`AA_PLAN_ALLOWED], plan[`AA_PLAN_WRITE], plan[`AA_PLAN_READ], plan[`AA_PLAN_ATOMIC]} = 4'd0;
      {plan[`AA_PLAN_FENCE], plan[`AA_PLAN_FLUSH], plan[`AA_PLAN_ABORT]}                         = 3'd0;
      {needs[`AA_NEEDS_WRITE], needs[`AA_NEEDS_READ], needs[`AA_NEEDS_ATOMIC]}                   = 3'd0;
      {needs[`AA_NEEDS_RECORD], needs[`AA_NEEDS_FLUSH], needs[`AA_NEEDS_MAY_ASK]}                = 3'd0;
      // A translation request loses its rights, and if the second stage failed, its entry too.
      if (`AA_PAGE_REQUESTS && request[`AA_REQUEST_ASKS]) begin
        plan[`AA_PLAN_GRANT] = 0;
        if (flagged_q[`AA_FLAGGED_FAULT] == `AA_FAULT_FIRST_FLAG_FAILED) plan[`AA_PLAN_GRANT_LSB + `AA_GRANT_VALID] = 1'b1;
        else plan[`AA_PLAN_ABORT] = 1'b1;
      end
    end
    preview_o                    = preview;
    preview_o[`AA_PREVIEW_NEEDS] = needs;
  end

  function [`AA_PLAN_BITS-1:0] plain_put(input [`AA_PLAN_BITS-1:0] with_page);
    begin
      plain_put                   = with_page;
      plain_put[REST_BITS-1:0]    = 0;
      plain_put[`AA_PLAN_ROUTE]   = `AA_ROUTE_DIRECT;
      plain_put[`AA_PLAN_ALLOWED] = 1'b1;
      plain_put[`AA_PLAN_WRITE]   = 1'b1;
    end
  endfunction

  always @(posedge clk) begin
    corrupt_o <= |corrupt && !clear_i && !rst;
    room_o    <= queued_q[3:2] != 2'b11 && !rewind_i;
    planned_q <= write_q;
    if (take_i) write_q <= write_q + 1'b1;
    if (commits_i) oldest_q <= oldest_q + 1'b1;
    if (restart_i) {scout_q, twin_q} <= {2{oldest_q}};
    else if (seen_i || skipped_q) {scout_q, twin_q} <= {scout_q + 4'd1, twin_q + 4'd1};

    {planned_o, committed_q, skipped_q, queued_q} <= {take_i, commits_i, early_i, queued};
    if (restart_i) {unseen_o, unseen_q} <= {queued != 4'd0, queued};
    else if (arrives != seen_i) {unseen_o, unseen_q} <= arrives ? {1'b1, unseen_q + 4'd1} : {unseen_q != 4'd1, unseen_q - 4'd1};

    if (clear_i) begin
      {write_q, planned_q, scout_q, twin_q, oldest_q}                   <= 0;
      {queued_q, unseen_q, planned_o, committed_q, skipped_q, unseen_o} <= 0;
    end

    if (flagged_i[`AA_FLAGGED_VALID]) {flagged_q, failed_q} <= {flagged_i, flagged_i[`AA_FLAGGED_FAULT] != `AA_FAULT_NONE};
    if (clear_i || commits_i) {flagged_q[`AA_FLAGGED_VALID], failed_q} <= 2'b00;

    request_o <= request;
    plan_o    <= vacant_i ? plain_put(plan) : plan;
  end
endmodule

`default_nettype wire
