`include "aa_include.vh"
`undef AA_LOGS
`define AA_LOGS 2
`undef AA_FLUSH_SLOTS
`define AA_FLUSH_SLOTS 2

`include "offer.svh"

// One flush is watched, among any others and any events of the logs. It is the only
// one to park with bit 0 of its attributes set, which tells its answer apart.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "counts.svh"
  `include "parked.svh"

  localparam KEPT = `AA_ECHO_BITS + 32 + 4;

  wire [`AA_RELEASED_BITS-1:0] answer;
  wire                         free, owed, answered;

  aa_flush u_flush (
    .clk(clk), .rst(rst), .free_o(free), .park_i(parks), .park_log_i(park_log), .park_mark_i(park_mark), .request_i(request),
    .event_i(log_event), .owed_o(owed), .released_o(answer), .answered_i(answered)
  );

  (* probe = "u_flush.parked" *)                                  wire [1:0]         parked;
  (* probe = "u_flush.released" *)                                wire [1:0]         released;
  (* probe = "u_flush.free_slot" *)                               wire               free_slot;
  (* probe = "u_flush.answer_slot" *)                             wire               answer_slot;
  (* probe = "u_flush.g_slot[{1..0}].verdict_q" *)                wire [39:0]        verdicts;
  (* probe = "u_flush.g_slot[{1..0}].u_slot.log_o" *)             wire [1:0]         slot_logs;
  (* probe = "u_flush.g_slot[{1..0}].u_slot.mark_q" *)            wire [2*COUNT-1:0] marks;
  (* probe = "u_flush.g_slot[{1..0}].u_slot.on_log_q" *)          wire [1:0]         on_logs;
  (* probe = "u_flush.g_slot[{1..0}].u_slot.reached_q" *)         wire [1:0]         reaches;
  (* probe = "u_flush.g_slot[{1..0}].u_slot.consumed_q" *)        wire [1:0]         consumes;
  (* probe = "u_flush.g_slot[{1..0}].u_slot.disabled_q" *)        wire [1:0]         disables;
  (* probe = "u_flush.u_offer.steps_q" *)                         wire [2:0]         steps;
  (* probe = "u_flush.u_offer.u_words.u_ram.words[{1..0}]" *)     wire [2*KEPT-1:0]  stored;
  (* probe = "u_flush.u_offer.{parked_q,parked_slot_q,word_q}" *) wire [KEPT+1:0]    late;

  wire [2*KEPT-1:0] kept;
  wire [1:0]        storing;

  offer_view #(KEPT) u_offer (.late(late), .stored(stored), .storing(storing), .words(kept));

  reg [1:0] slot_agrees;
  integer s;
  always @* begin
    for (s = 0; s < 2; s = s + 1)
      slot_agrees[s] = !(parked[s] && released[s]) && (!kept[s*KEPT]
        || (parked[s]   ? watching && slot_logs[s] == watched_log && marks[s*COUNT +: COUNT] == mark
                          && (!stopped || (on_logs[s] && disables[s])) && (reached || !(on_logs[s] && consumes[s] && reaches[s]))
          : released[s] ? watching && (verdicts[20*s +: 3] != `AA_FLUSH_DONE || reached) : 1'b1));
  end

  wire       own    = owed && answer[`AA_RELEASED_ECHO_LSB];
  wire [2:0] status = answer[`AA_RELEASED_STATUS];

  always @* if (live) begin
    // A flush parks only if a slot is free, and not in two cycles running. Only an answer that is owed is given.
    turns_keep_the_rules: assume ((!parks || (free && !just_parked)) && (!answered || owed));

    // A parked flush is done only after HEAD has reached its mark, with the log enabled all the while.
    parked_never_done_early: assert (!(own && status == `AA_FLUSH_DONE) || (watching && reached));

    inv_slots: assert (&slot_agrees && (!free || just_parked || !(parked[free_slot] || released[free_slot])) && (watching || !(stopped || reached)));
    inv_offer: assert ((storing & ~parked) == 0 && (steps & (steps + 3'd1)) == 0 && (!steps[0] || released[answer_slot])
      && (!steps[1] || (answer[`AA_RELEASED_ECHO_LSB] == kept[answer_slot*KEPT] && status == verdicts[20*answer_slot +: 3])));

    // A parked flush is done.
    done_after_parking: cover (own && status == `AA_FLUSH_DONE);
    // A parked flush is released because its log is disabled.
    disabled_while_parked: cover (own && status == `AA_FLUSH_DISABLED);
  end
endmodule
