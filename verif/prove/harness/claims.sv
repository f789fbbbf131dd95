`include "aa_include.vh"
`undef AA_LOGS
`define AA_LOGS 2

// Requests of any size are looked at and claim bytes, as fast as they may, while the
// logs are set up and HEAD moves. One log is watched.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "counts.svh"
  `include "looks.svh"

  localparam PAGE  = `AA_HOST_PAGE_BITS;
  localparam SHIFT = `AA_PAGE_SHIFT - `AA_UNIT_SHIFT;
  localparam LOW   = 32 - `AA_PAGE_SHIFT;
  localparam HIGH  = PAGE - LOW;
  localparam RULES = `AA_DOMAIN_BITS + 8;

  wire [`AA_LOG_JOB_BITS-1:0]   job;
  wire [`AA_LOG_STATE_BITS-1:0] state;
  wire [`AA_LOOKING_BITS-1:0]   looking;
  wire [`AA_SLOTS_BITS-1:0]     slots;
  wire [`AA_PLACE_BITS-1:0]     place;
  wire [COUNT-1:0]              end4, mark, next_claimed;
  wire                          known, known_log, moves, turn_log, paused;

  reg odd;
  assign may_look = odd;

  aa_log_fit u_fit (
    .clk(clk), .rst(rst), .odd_i(odd), .job_i(job), .known_i(known), .known_log_i(known_log), .state_i(state), .claims_i(moves),
    .claims_log_i(turn_log), .claimed_i(next_claimed), .look_i(look), .looking_o(looking), .slots_i(slots), .opinion_o(opinion)
  );

  aa_log_claim u_claim (
    .clk(clk), .rst(rst), .odd_i(odd), .job_i(job), .looking_i(looking), .end_o(end4), .log_o(turn_log), .place_o(place),
    .claimed_o(mark), .claim_i(claims), .drop_i(turn[`AA_TURN_DROP]), .moves_o(moves), .next_claimed_o(next_claimed)
  );

  (* probe = "u_fit.u_rules.g_many.u_words.u_ram.words[{1..0}]" *)            wire [2*RULES-1:0] all_rules;
  (* probe = "u_fit.u_states.g_many.u_words.u_ram.words[{1..0}]" *)           wire [5:0]         all_states;
  (* probe = "u_fit.u_heads.g_many.u_words.u_ram.words[{1..0}]" *)            wire [2*COUNT-1:0] heads;
  (* probe = "u_fit.u_claims.g_many.u_words.u_ram.words[{1..0}]" *)           wire [2*COUNT-1:0] copies;
  (* probe = "u_claim.u_claims.u_table.g_many.u_words.u_ram.words[{1..0}]" *) wire [2*COUNT-1:0] ends;
  (* probe = "u_claim.u_low_bases.g_many.u_words.u_ram.words[{1..0}]" *)      wire [2*LOW-1:0]   low_bases;
  (* probe = "u_claim.u_high_bases.g_many.u_words.u_ram.words[{1..0}]" *)     wire [2*HIGH-1:0]  high_bases;
  (* probe = "u_claim.starts_q" *)                                            wire               starts;

  wire [RULES-1:0] rules   = `OF_WATCHED(all_rules, RULES);
  wire [2:0]       flags   = `OF_WATCHED(all_states, 3);
  wire [COUNT-1:0] head    = `OF_WATCHED(heads, COUNT);
  wire [COUNT-1:0] claimed = `OF_WATCHED(ends, COUNT);
  wire [PAGE-1:0]  base    = {`OF_WATCHED(high_bases, HIGH), `OF_WATCHED(low_bases, LOW)};
  wire [4:0]       size    = rules[7:3];
  wire             enabled = flags[`AA_LOG_STATE_ENABLED];

  wire [31:0]      last_byte  = ~(32'hffffffff << size);
  wire [31:0]      ring_bytes = 32'd1 << size;
  wire [COUNT-1:0] ring_units = ring_bytes[31:`AA_UNIT_SHIFT];
  wire [PAGE-1:0]  last_page  = last_byte[31:`AA_PAGE_SHIFT];  // counted from BASE
  wire [PAGE-1:0]  ring_page  = (claimed >> SHIFT) & last_page;
  wire             legal      = size >= `AA_MIN_LOG_SIZE && size <= `AA_MAX_LOG_SIZE;

  wire [`AA_LOG_STORES_BITS-1:0] stores = job[`AA_LOG_JOB_STORES];

  wire             on_job   = job[`AA_LOG_JOB_LOG] == watched_log;
  wire             sets_up  = on_job && (stores[`AA_LOG_STORES_CTL] || stores[`AA_LOG_STORES_BASE_LOW] || stores[`AA_LOG_STORES_BASE_HIGH]);
  wire             consumes = on_job && stores[`AA_LOG_STORES_HEAD];
  wire [COUNT-1:0] rest     = claimed - job[`AA_LOG_JOB_WDATA_LSB + `AA_UNIT_SHIFT +: COUNT];

  // By stage: there has been no pause since the look, it is at the watched log, it may ask; and its units.
  reg [5:1] calm, on_log, may_ask;
  reg [7:0] units1, units2, units3, units4, units5;

  // Units that the slots of asked gets have been asked to admit for it; see the proof `answers`.
  reg [7:0] budget3, budget4, budget5;

  reg             running;  // the log has started at its HEAD, with a legal size, and has not been set up since
  reg             was_starting, was_running;
  reg [COUNT-1:0] due_claimed;
  reg [COUNT-1:0] backlog;  // claimed less head, counted apart, which the solver finds far easier
  reg [7:0]       passed2;  // units that have been claimed since the look in stage 2

  wire bare       = may_ask[4] && !opinion[`AA_OPINION_ASKS];
  wire claims_now = claims && on_log[5];
  wire afresh     = starts && turn_log == watched_log;

  wire [COUNT-1:0] unconsumed = consumes && odd ? rest : backlog;

  always @(posedge clk) begin
    odd     <= !rst && !odd;
    calm    <= rst || paused ? 5'd0 : {calm[4:1], looked[0]};
    on_log  <= {on_log[4:1], look[`AA_LOOK_LOG] == watched_log};
    may_ask <= {may_ask[4:1], look[`AA_LOOK_MAY_ASK]};
    {units1, units2, units3, units4, units5} <= {look[`AA_LOOK_UNITS], units1, units2, units3, bare ? 8'd1 : units4};

    budget3 <= looking[`AA_LOOKING_NEEDED];
    budget4 <= slots[`AA_SLOTS_IN_THE_WAY] || (claims && units5 > budget3) ? 8'd0 : claims ? budget3 - units5 : budget3;
    budget5 <= budget4;

    running      <= !rst && !sets_up && (afresh ? legal && next_claimed == head && !consumes : running && (enabled || !consumes));
    was_running  <= !rst && running && !afresh;
    was_starting <= stores[`AA_LOG_STORES_START];
    backlog      <= afresh ? 0 : claims_now ? unconsumed + units5 : unconsumed;
    passed2      <= claims_now ? units5 : 8'd0;
    due_claimed  <= claims_now ? claimed + units5 : claimed;
  end

  (* probe = "u_fit.valid_q" *)            wire [3:1]                valid;
  (* probe = "u_fit.exact_q" *)            wire [3:1]                exact;
  (* probe = "u_fit.look_q" *)             wire [`AA_LOOK_BITS-1:0]  look1;
  (* probe = "u_fit.exists_q" *)           wire                      exists1;
  (* probe = "u_fit.size" *)               wire [4:0]                size1;
  (* probe = "u_fit.state" *)              wire [2:0]                state1;
  (* probe = "u_fit.head" *)               wire [COUNT-1:0]          head1;
  (* probe = "u_fit.claimed" *)            wire [COUNT-1:0]          claimed1;
  (* probe = "u_fit.ahead_q" *)            wire [8:0]                ahead1;
  (* probe = "u_fit.backlog" *)            wire [COUNT-1:0]          backlog2;
  (* probe = "u_fit.needed_q" *)           wire [9:0]                needed2;
  (* probe = "u_fit.enabled" *)            wire                      enabled2;
  (* probe = "u_fit.may_ask_q" *)          wire                      may_ask2;
  (* probe = "u_fit.asks_q" *)             wire                      asks2;
  (* probe = "u_fit.units2_q" *)           wire [7:0]                its_units2;
  (* probe = "u_fit.units3_q" *)           wire [7:0]                its_units3;
  (* probe = "u_fit.full_q" *)             wire                      full3;
  (* probe = "u_fit.has_room" *)           wire                      has_room3;
  (* probe = "u_fit.consumed_q" *)         wire                      consumed3;
  (* probe = "u_claim.same_log_q" *)       wire                      same_log3;
  (* probe = "u_claim.base" *)             wire [PAGE-1:0]           base3;
  (* probe = "u_claim.u_claims.stored" *)  wire [COUNT-1:0]          claimed3;
  (* probe = "u_claim.log4_q" *)           wire                      log4;
  (* probe = "u_claim.base_q" *)           wire [PAGE-1:0]           base4;
  (* probe = "u_claim.page_mask_q" *)      wire [17:0]              last_page4;

  wire [5:1]       good       = enabled ? calm & on_log : 5'd0;
  wire [COUNT-1:0] backlog1   = claimed1 - head1;
  wire [7:0]       its_units4 = looking[`AA_LOOKING_UNITS4];
  wire             log2       = looking[`AA_LOOKING_LOG2];

  // The most that the turns ahead of each stage can still claim.
  wire [7:0] ahead_of_3 = !alone[3] && calm[5] && heeded[`AA_OPINION_RECORDED] ? units5 : 8'd0;
  wire [7:0] ahead_of_2 = alone[2] ? 8'd0 : its_units4;
  wire [8:0] ahead_of_1 = alone[1] ? 9'd0 : its_units3 + (calm[5] && heeded[`AA_OPINION_RECORDED] ? units5 : 9'd0);
  wire       admitted4  = opinion[`AA_OPINION_RECORDED] && !opinion[`AA_OPINION_OBJECTS];
  wire       admitted5  = heeded[`AA_OPINION_RECORDED] && !heeded[`AA_OPINION_OBJECTS];

  function sane(input [`AA_OPINION_BITS-1:0] o);
    sane = o[`AA_OPINION_ENABLED] || !(o[`AA_OPINION_RECORDED] || o[`AA_OPINION_DROPS] || o[`AA_OPINION_PARKS] || o[`AA_OPINION_ASKED]);
  endfunction

  // A flush is let go with the status DONE, and does not park.
  reg  flushes3, flushes2, flushes1, flushes4;
  wire done4 = flushes4 && opinion[`AA_OPINION_ENABLED] && !opinion[`AA_OPINION_OBJECTS] && !opinion[`AA_OPINION_REFUSED]
    && opinion[`AA_OPINION_FLUSH_STATUS] == `AA_FLUSH_DONE;

  (* probe = "u_fit.flush_q" *) wire its_flush2;

  always @(posedge clk) {flushes1, flushes2, flushes3, flushes4} <= {look[`AA_LOOK_FLUSH], flushes1, flushes2, flushes3};

  always @* if (live) begin
    // Looks and turns keep the rules that `turns` proves, and a record has a header.
    turns_keep_the_rules: assume (look_is_invited && turn_is_admitted && turn_is_in_order && (!looked[0] || look[`AA_LOOK_UNITS] != 0));
    // A log is enabled or disabled in a pause, and no look from before its end has a turn.
    enabled_in_a_pause: assume (paused ? !log_turn : (!log_turn || calm[5]) && !stores[`AA_LOG_STORES_START] && !was_starting
      && !(known && known_log == watched_log && state[`AA_LOG_STATE_ENABLED] != enabled));
    // Outside a pause, an enabled log has started at its HEAD with a legal size, and is locked: see the proofs `log_setup` and `ring`.
    enabled_log_is_running: assume (paused || !enabled || (running && !sets_up));
    // Its HEAD moves only forwards, and not past TAIL: see the proof `ring`.
    head_stays_in_range: assume (!(running && enabled && consumes) || rest <= backlog);

    // An opinion comes only for a look, and one that takes a slot for an asked get is UPSETS.
    opinions_answer_looks: assert (opinion_is_invited && (!opinion[`AA_OPINION_ASKED] || opinion[`AA_OPINION_UPSETS]));
    // A record is placed in an enabled ring, at BASE plus the end of the claimed
    // bytes modulo its size, and goes on in the ring's next page or its first.
    record_is_in_ring: assert (!(good[5] && heeded[`AA_OPINION_ENABLED]) || (mark == claimed
      && place[`AA_PLACE_OFFSET] == claimed[SHIFT-1:0] && place[`AA_PLACE_PAGE] == base + ring_page
      && place[`AA_PLACE_NEXT_PAGE] == (ring_page == last_page ? base : base + ring_page + 1'b1)));
    // Only an enabled log has records.
    claims_need_a_log: assert (!claims_now || enabled);
    // The end of the claimed bytes moves by each record's size, and by nothing else.
    claims_are_contiguous: assert (!was_running || claimed == due_claimed);
    // The harness's count of unconsumed bytes is the distance from HEAD to that end.
    backlog_is_exact: assert (!running || backlog == claimed - head);
    // It is never more than the ring ahead of HEAD, so no record lies over an unconsumed one.
    no_overwrite: assert (!running || backlog <= ring_units);
    // A flush is done at its turn only if HEAD is at the end of the claimed bytes.
    done_at_once_only_if_consumed: assert (!(good[4] && done4) || backlog == 0);
    // The slots of asked gets have admitted a record, and any record just before it.
    slots_were_asked: assert (!(calm[5] && admitted5) || units5 <= budget5);

    inv_phase: assert (valid == looked[3:1] && (looked & (odd ? 6'b010101 : 6'b101010)) == 0 && !(might_look && odd)
      && (!starts || (odd && was_starting)) && (calm & ~looked[5:1]) == 0 && (alone & ~looked) == 0 && (exact & valid & ~alone[3:1]) == 0);
    inv_running: assert ((!running || (legal && `OF_WATCHED(copies, COUNT) == claimed)) && (good == 0 || running));
    inv_looks: assert ((!looked[1] || (look1[`AA_LOOK_UNITS] == units1 && units1 != 0 && look1[`AA_LOOK_MAY_ASK] == may_ask[1]
        && look1[`AA_LOOK_FLUSH] == flushes1 && exists1 == (look1[`AA_LOOK_LOG] < 2) && on_log[1] == (look1[`AA_LOOK_LOG] == watched_log)))
      && (!looked[2] || (its_units2 == units2 && units2 != 0 && may_ask2 == may_ask[2] && its_flush2 == flushes2))
      && (!looked[3] || (its_units3 == (may_ask2 && !asks2 ? 1 : units3) && may_ask2 == may_ask[3] && its_flush2 == flushes3))
      && (!looked[4] || its_units4 == (bare ? 1 : units4)) && sane(opinion) && (!looked[5] || sane(heeded)));
    inv_logs: assert ((!(calm[1] && on_log[1]) || state1[`AA_LOG_STATE_ENABLED] == enabled)
      && (!calm[2] || (on_log[2] ? enabled2 == enabled && log2 == watched_log : !enabled2 || log2 != watched_log))
      && (!calm[3] || ((on_log[3] ? enabled2 == enabled && log2 == watched_log : !enabled2 || log2 != watched_log)
        && same_log3 == (log2 == turn_log)))
      && (!(calm[4] && opinion[`AA_OPINION_ENABLED]) || (on_log[4] ? enabled && log4 == watched_log : log4 != watched_log))
      && (!(calm[5] && heeded[`AA_OPINION_ENABLED]) || (on_log[5] ? enabled && turn_log == watched_log : turn_log != watched_log)));
    inv_needed: assert ((!calm[1] || ahead1 >= ahead_of_1) && (!calm[2] || needed2 >= 10'd0 + ahead_of_2 + units2)
      && (!calm[3] || full3 || budget3 >= 9'd0 + ahead_of_3 + its_units3) && (!(calm[4] && admitted4) || budget4 >= its_units4));
    inv_stage_1: assert (!good[1] || (size1 == size && backlog <= backlog1 && backlog1 <= ring_units));
    inv_stage_2: assert (!good[2] || (backlog2 <= ring_units && (!alone[2] || passed2 == 0) && 11'd0 + passed2 + ahead_of_2 + units2 <= needed2));
    inv_backlog_2: assert (!good[2] || (backlog >= passed2 && backlog - passed2 <= backlog2));
    inv_ring: assert (((good[2] || good[3]) ? looking[`AA_LOOKING_MASK3] == last_page >> 1 : 1'b1)
      && (!good[3] || (base3 == base && claimed3 == claimed))
      && (!(good[4] && opinion[`AA_OPINION_ENABLED]) || (base4 == base && last_page4 == last_page && end4 == claimed)));
    inv_stage_3: assert (!good[3] || ((!(consumed3 && alone[3]) || backlog == 0)
      && (!has_room3 || (may_ask2 && !alone[3]) || 29'd0 + backlog + ahead_of_3 + its_units3 <= ring_units)));
    inv_stage_4: assert (!(good[4] && admitted4) || 29'd0 + backlog + its_units4 <= ring_units);
    inv_stage_5: assert (!(good[5] && admitted5) || (29'd0 + backlog + units5 <= ring_units && next_claimed == claimed + units5));

    // Records fill a ring to its last byte, the last of them close behind another.
    ring_full: cover (running && backlog + units5 == ring_units && claims_now && !alone[5]);
    // A record wraps around the end of the ring.
    record_wraps: cover (claims_now && ring_page == last_page && claimed[SHIFT-1:0] + units5 > (1 << SHIFT));
    // A flush is done at its turn.
    done_at_once: cover (good[4] && done4);
  end
endmodule
