  // The logs and the turn, wired as in aa_iommu, with one log under watch.
  localparam COUNT = `AA_COUNT_BITS;

  (* anyconst *) reg watched_log;

  wire [`AA_PLAN_BITS-1:0]          plan;
  wire                              reg_read, reg_write;
  wire                              retire_valid, retire_ready, retire_log, retire_parked, retire_failed;
  wire [7:0]                        retire_units;
  wire [`AA_ANSWER_PARKED_BITS-1:0] park_answer;
  wire [`AA_ANSWER_BITS-1:0]        answer;
  wire                              answer_valid;
  wire [`AA_PLACE_BITS-1:0]         place;
  wire [2:0]                        flush_status;
  wire clearing, busy, log_enabled, foreign, fits, drops, lossy, log_failed, consumed, slot_free, slot_releasing;
  wire turn, refused, claim, drop, lose, park;

  wire [9:0] turn_log = plan[`AA_PLAN_LOG];
  wire [7:0] units    = plan[`AA_PLAN_UNITS];

  aa_turn u_turn (
    .clk(clk), .rst(rst), .plan_i(plan), .turn_o(turn), .refused_o(refused),
    .log_busy_i(busy), .log_enabled_i(log_enabled), .log_foreign_i(foreign), .log_fits_i(fits),
    .log_drops_i(drops), .log_lossy_i(lossy), .log_failed_i(log_failed), .log_consumed_i(consumed),
    .log_claim_o(claim), .log_drop_o(drop), .log_lose_o(lose), .park_o(park), .flush_status_o(flush_status),
    .slot_free_i(slot_free), .slot_releasing_i(slot_releasing)
  );

  aa_logs u_logs (
    .clk(clk), .rst(rst), .clearing_o(clearing), .reg_read_i(reg_read), .reg_write_i(reg_write),
    .turn_log_i(turn_log), .turn_units_i(units), .turn_busy_o(busy), .turn_enabled_o(log_enabled),
    .turn_foreign_o(foreign), .turn_fits_o(fits), .turn_drops_o(drops), .turn_lossy_o(lossy), .turn_failed_o(log_failed),
    .turn_consumed_o(consumed), .turn_place_o(place), .turn_claim_i(claim), .turn_drop_i(drop), .turn_lose_i(lose),
    .slot_free_o(slot_free), .slot_releasing_o(slot_releasing), .park_i(park), .park_answer_i(park_answer),
    .flush_valid_o(answer_valid), .flush_answer_o(answer),
    .retire_valid_i(retire_valid), .retire_ready_o(retire_ready), .retire_log_i(retire_log),
    .retire_parked_i(retire_parked), .retire_units_i(retire_units), .retire_failed_i(retire_failed)
  );

  (* probe = "u_logs.g_logs.u_setup.ctls[{1..0}]" *)     wire [63:0]        ctls;
  (* probe = "u_logs.g_logs.u_ring.heads[{1..0}]" *)     wire [2*COUNT-1:0] heads;
  (* probe = "u_logs.g_logs.u_claim.claims[{1..0}]" *)   wire [2*COUNT-1:0] claims;
  (* probe = "u_logs.g_logs.u_claim.backlogs[{1..0}]" *) wire [2*COUNT-1:0] backlogs;
  (* probe = "u_logs.g_logs.op_log" *)                   wire               op_log;
  (* probe = "u_logs.g_logs.op_write" *)                 wire               op_write;
  (* probe = "u_logs.g_logs.op_publish" *)               wire               op_publish;

  `define OF_WATCHED(both, width) (watched_log ? both[width +: width] : both[0 +: width])

  wire [31:0]      ctl     = `OF_WATCHED(ctls, 32);
  wire [COUNT-1:0] head    = `OF_WATCHED(heads, COUNT);
  wire [COUNT-1:0] claimed = `OF_WATCHED(claims, COUNT);
  wire [COUNT-1:0] backlog = `OF_WATCHED(backlogs, COUNT);
  wire             enabled = !clearing && ctl[`AA_LOG_CTL_EN];
  wire             on_log  = turn_log == watched_log;

  // Counts wrap, so this says that a is at b or less than half their range past it.
  function at_or_past(input [COUNT-1:0] a, input [COUNT-1:0] b);
    reg [COUNT-1:0] distance;
    begin
      distance   = a - b;
      at_or_past = !distance[COUNT-1];
    end
  endfunction

  always @* if (live) begin
    // While the tables are cleared after reset, no register is accessed and no
    // request uses a log: aa_reg_port waits, so translation is still off.
    unused_while_clearing: assume (!clearing || !(reg_read || reg_write || retire_valid
      || (turn && (plan[`AA_PLAN_RECORD] || plan[`AA_PLAN_FLUSH]))));

    inv_one_operation: assert (clearing + op_write + op_publish <= 2'd1);
    inv_cleared_in_order: assert (!(clearing && op_log && ctls[`AA_LOG_CTL_EN]));
  end
