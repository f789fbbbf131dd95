`include "aa_include.vh"
`undef AA_LOGS
`define AA_LOGS 2
`undef AA_ANSWER_SLOTS
`define AA_ANSWER_SLOTS 2

`include "offer.svh"

// One asked get is watched, among any other records and any events of the logs. It is
// the only one to park with bit 0 of its attributes set, which tells its answer apart.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "counts.svh"
  `include "parked.svh"

  localparam KEPT = `AA_QUESTION_BITS;
  localparam PAGE = `AA_HOST_PAGE_BITS;

  wire [`AA_LOOKING_BITS-1:0]   looking;
  wire [`AA_PLACE_BITS-1:0]     place;
  wire [`AA_REPLY_BITS-1:0]     reply;
  wire [`AA_INTERJECT_BITS-1:0] interjection;
  wire [`AA_ANSWER_BITS-1:0]    answer;
  wire [`AA_FETCH_BITS-1:0]     fetch;
  wire [`AA_TICKET_BITS-1:0]    ticket;
  wire [COUNT-1:0]              claimed;  // in stage 4
  wire                          claims, in_the_way, crowded, seizing;

  reg [`AA_TURN_BITS-1:0]     turn;
  reg [`AA_LOG_VIEW_BITS-1:0] view;
  reg                         replied, reads;

  always @* begin
    {turn, view} = 0;
    {turn[`AA_TURN_CLAIM], turn[`AA_TURN_ASK], turn[`AA_TURN_REPLIED]} = {claims, parks, replied};
    view[`AA_LOG_VIEW_REPLY] = reply;
  end

  aa_asked u_asked (
    .clk(clk), .rst(rst), .crowded_o(crowded), .in_the_way_o(in_the_way), .looking_i(looking), .turn_i(turn), .request_i(request),
    .turn_log_i(park_log), .claimed_i(claimed), .place_i(place), .event_i(log_event), .reply_o(reply)
  );

  aa_interject u_interject (.clk(clk), .rst(rst), .reply_i(reply), .seizing_o(seizing), .interjection_o(interjection));

  aa_orders u_orders (.turn_i(turn), .log_i(view), .answer_o(answer), .fetch_o(fetch), .ticket_o(ticket));

  (* probe = "u_asked.parked" *)                                    wire [1:0]         parked;
  (* probe = "u_asked.owed" *)                                      wire [1:0]         owed;
  (* probe = "u_asked.aborted" *)                                   wire [1:0]         aborted;
  (* probe = "u_asked.logs" *)                                      wire [1:0]         slot_logs;
  (* probe = "u_asked.in_the_way" *)                                wire [1:0]         ways;
  (* probe = "u_asked.vacant_slot" *)                               wire               vacant_slot;
  (* probe = "u_asked.mask4_q" *)                                   wire [COUNT-1:8]   its_mask4;
  (* probe = "u_asked.rest_q" *)                                    wire [COUNT-1:0]   its_rest5;
  (* probe = "u_asked.mark_q" *)                                    wire [COUNT-1:0]   its_mark5;
  (* probe = "u_asked.units_q" *)                                   wire [7:0]         its_units5;
  (* probe = "u_asked.g_slot[{1..0}].u_get.reading_q" *)            wire [1:0]         reading;
  (* probe = "u_asked.g_slot[{1..0}].u_get.slack_q" *)              wire [2*COUNT-1:0] slacks;
  (* probe = "u_asked.g_slot[{1..0}].u_get.on_look_q" *)            wire [7:0]         on_looks;
  (* probe = "u_asked.g_slot[{1..0}].u_get.u_slot.mark_q" *)        wire [2*COUNT-1:0] marks;
  (* probe = "u_asked.g_slot[{1..0}].u_get.u_slot.on_log_q" *)      wire [1:0]         on_logs;
  (* probe = "u_asked.g_slot[{1..0}].u_get.u_slot.reached_q" *)     wire [1:0]         reaches;
  (* probe = "u_asked.g_slot[{1..0}].u_get.u_slot.consumed_q" *)    wire [1:0]         consumes;
  (* probe = "u_asked.g_slot[{1..0}].u_get.u_slot.disabled_q" *)    wire [1:0]         disables;
  (* probe = "u_asked.u_offer.steps_q" *)                           wire [2:0]         steps;
  (* probe = "u_asked.u_offer.u_words.u_ram.words[{1..0}]" *)       wire [2*KEPT-1:0]  stored;
  (* probe = "u_asked.u_offer.{parked_q,parked_slot_q,word_q}" *)   wire [KEPT+1:0]    late;
  (* probe = "u_asked.vacant" *)                                    wire [1:0]         vacant;
  (* probe = "u_interject.allowed_q" *)                             wire               allowed;
  (* probe = "u_interject.reply_q" *)                               wire               possible;
  (* probe = "u_interject.seized_q" *)                              wire [5:0]         seized;
  (* probe = "u_interject.given_q" *)                               wire [2:0]         given;

  wire [2*KEPT-1:0] questions;
  wire [1:0]        storing;

  offer_view #(KEPT) u_offer (.late(late), .stored(stored), .storing(storing), .words(questions));

  // The looks, by stage. A budget is what the slots have admitted for the look, and for no other.
  reg [5:2]       look_logs;
  reg [7:0]       budget3, budget4, budget5, units5;
  reg [COUNT-1:8] mask4, mask5;
  reg [COUNT-1:0] claimed5;
  reg             spacious4, spacious5;  // it has found a vacant slot

  // What the harness notes of the watched get at its turn, and since.
  reg                       slot;
  reg [COUNT:0]             left;         // the ring's size, less all that has been claimed from that record on
  reg [2*PAGE+7:0]          data_place;   // its pages, and the unit at which the data starts
  reg [`AA_LENGTH_BITS-1:0] length;
  reg                       was_overrun, just_consumed;
  reg [1:0]                 open;           // by slot: a read has begun, and its ticket has not retired
  reg                       own_read;       // the last read from its slot was its own

  assign park_log  = look_logs[5];
  assign park_mark = claimed5 + 1'b1;

  wire [COUNT:0] ring_units = {{1'b0, mask5} + 1'b1, 8'd0};

  wire overrun = was_overrun || left[COUNT];
  wire begins  = reads && answer[`AA_ANSWER_ATTR_LSB];

  wire [1:0] opens, closes, slot_agrees;

  genvar s;
  generate
    for (s = 0; s < 2; s = s + 1) begin : g_slot
      localparam [7:0] NUMBER = `AA_FIRST_ANSWER_SLOT + s;

      assign opens[s]  = reads && ticket[`AA_TICKET_UNITS] == NUMBER;
      assign closes[s] = log_event[`AA_LOG_EVENT_RETIRED] && log_event[`AA_LOG_EVENT_SLOT] == NUMBER;

      assign slot_agrees[s] = 3'd0 + vacant[s] + parked[s] + owed[s] + reading[s] == 1 && open[s] == reading[s]
        && (!(questions[s*KEPT] && !vacant[s]) || (watching && slot == s));
    end
  endgenerate

  always @(posedge clk) begin
    replied <= !rst && interjection[`AA_INTERJECT_REPLY];
    reads   <= !rst && interjection[`AA_INTERJECT_READ];

    look_logs <= {look_logs[4:2], looking[`AA_LOOKING_LOG1]};
    budget3   <= claims || just_parked ? 8'd0 : looking[`AA_LOOKING_NEEDED];
    budget4   <= parks || in_the_way || (claims && units5 > budget3) ? 8'd0 : claims ? budget3 - units5 : budget3;
    budget5   <= claims ? 8'd0 : budget4;
    {mask4, mask5, units5, claimed5} <= {looking[`AA_LOOKING_MASK3], mask4, looking[`AA_LOOKING_UNITS4], claimed};
    {spacious4, spacious5} <= rst || parks ? 2'd0 : {!crowded && !just_parked, spacious4};

    just_consumed <= log_event[`AA_LOG_EVENT_CONSUMED];
    was_overrun   <= watching && overrun;
    open          <= rst ? 2'd0 : opens | (open & ~closes);
    own_read      <= !rst && watching && (opens[slot] ? begins : own_read);
    if (claims && park_log == watched_log) left <= left - units5;
    if (chosen) begin
      {slot, length} <= {vacant_slot, request[`AA_REQUEST_LENGTH]};
      left       <= ring_units - units5;
      data_place <= {place[`AA_PLACE_NEXT_PAGE], place[`AA_PLACE_PAGE], {1'b0, place[`AA_PLACE_OFFSET]} + 8'd1};
    end
  end

  wire             offered_slot = reply[`AA_REPLY_SLOT_LSB];
  wire [KEPT-1:0]  offered      = offered_slot ? questions[KEPT +: KEPT] : questions[0 +: KEPT];
  wire [KEPT-1:0]  kept         = slot ? questions[KEPT +: KEPT] : questions[0 +: KEPT];
  wire [COUNT-1:0] slack        = slot ? slacks[COUNT +: COUNT] : slacks[0 +: COUNT];
  wire [COUNT-1:0] slot_mark    = slot ? marks[COUNT +: COUNT] : marks[0 +: COUNT];
  wire [5:2]       on_look      = slot ? on_looks[7:4] : on_looks[3:0];
  wire [5:2]       at_log       = ~(look_logs ^ {4{watched_log}});
  wire             guarded      = watching && kept[0] && (parked[slot] || (owed[slot] && !aborted[slot]) || reading[slot]);
  wire             being_read   = begins || (own_read && open[slot]);
  wire             has_aborted  = reply[`AA_REPLY_ABORTED] == aborted[offered_slot];

  always @* if (live) begin
    // A record claims no more than the slots admitted, and no look that an asked get has overtaken has a
    // turn. A get parks only if it found a slot: see the proofs `claims` and `turns`.
    turns_keep_the_rules: assume ((!claims || (units5 != 0 && units5 <= budget5)) && (!parks || (claims && spacious5)));
    // The ticket of a read retires once, when the read is over.
    tickets_retire_once: assume (~|(closes & ~open));
    // A log is disabled only in a pause that is frozen, when every ticket has retired. Events are never adjacent.
    disabled_in_a_pause: assume (!log_event[`AA_LOG_EVENT_DISABLED] || (interjection[`AA_INTERJECT_FROZEN] && open == 0 && !just_consumed));

    // A reply is read from the data of its get's own record, for the length that the get asked.
    read_from_own_record: assert (!begins || (watching && fetch[`AA_FETCH_LENGTH] == length
      && {fetch[`AA_FETCH_NEXT_PAGE], fetch[`AA_FETCH_PAGE], fetch[`AA_FETCH_OFFSET]} == {data_place, 3'd0}));
    // Its read begins only after HEAD has passed the record's first byte.
    read_only_when_released: assert (!begins || reached);
    // From the get's turn to the end of that read, the log stays enabled, and its claims do not come round to the record.
    never_after_reclaimed: assert (!being_read || (!stopped && !overrun));

    inv_stages: assert (its_mask4 == mask4 && its_units5 == units5 && (!spacious5 || (its_mark5 == park_mark
      && its_rest5 == {mask5, -units5} && vacant[vacant_slot])) && (!(spacious4 || spacious5 || (!crowded && !just_parked)) || vacant != 0));
    inv_slots: assert (&slot_agrees && consumes == {2{just_consumed}} && (!own_read || (watching && (!open[slot] || kept[0]))) && (watching || !(stopped || reached)));
    inv_offer: assert ((storing & ~parked) == 0 && (steps & (steps + 3'd1)) == 0 && (!steps[0] || owed[offered_slot]) && (!steps[1] || reply[`AA_REPLY_QUESTION] == offered));
    inv_seizing: assert ((seized & (seized + 6'd1)) == 0 && (!seized[0] || seizing) && (!(possible && seized[0]) || allowed)
      && (!possible || given[1] || (steps[2] && has_aborted)) && (!(steps[1] && allowed && !has_aborted) || !possible)
      && (replied ? given == 3'd1 && allowed && steps[2] && has_aborted && reads == !aborted[offered_slot] : !reads));
    inv_place: assert (!guarded || (kept[`AA_QUESTION_LENGTH] == length
      && {kept[`AA_QUESTION_NEXT_PAGE], kept[`AA_QUESTION_PAGE], kept[`AA_QUESTION_OFFSET]} == data_place));
    inv_guard: assert (!guarded || (!overrun && slot_logs[slot] == watched_log && slack == left[COUNT-1:0] && (!parked[slot] ? reached && !stopped
      : slot_mark == mark && (!stopped || (on_logs[slot] && disables[slot])) && (reached || !(on_logs[slot] && consumes[slot] && reaches[slot])))));
    inv_budgets: assert (!guarded || ((just_parked || on_look[2] == at_log[2])
      && (budget3 == 0 || (on_look[3] == at_log[3] && (!at_log[3] || ways[slot] || budget3 <= slack)))
      && (budget4 == 0 || (on_look[4] == at_log[4] && (!at_log[4] || budget4 <= slack)))
      && (budget5 == 0 || (on_look[5] == at_log[5] && (!at_log[5] || budget5 <= slack)))));

    // A reply is read.
    reply_is_read: cover (begins);
    // A record is held because the reply is being read.
    turn_is_held: cover (being_read && in_the_way && ways[slot]);
  end
endmodule
