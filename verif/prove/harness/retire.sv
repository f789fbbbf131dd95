`include "aa_include.vh"
`undef AA_RETIRE_DEPTH
`define AA_RETIRE_DEPTH 4
`undef AA_LOGS
`define AA_LOGS 2
`undef AA_ANSWER_SLOTS
`define AA_ANSWER_SLOTS 1

`include "queues.svh"

// One request with a record is watched from its turn until it is handed to the
// logs, among any others. Its work goes to three streams (puts, reads and
// records), and each answers in order.
module harness (input wire clk, input wire rst);
  `include "reset.svh"

  localparam TICKET = `AA_TICKET_BITS;
  localparam ENTRY  = TICKET + 1;

  wire [`AA_PLAN_BITS-1:0]    plan;
  wire [`AA_TURN_BITS-1:0]    turn;
  wire [`AA_JOB_BITS-1:0]     job;
  wire [TICKET-1:0]           ticket;
  wire [`AA_RETIRED_BITS-1:0] retired;
  wire [2:0]                  done, fails;
  wire                        room, log_ready;

  wire push  = turn[`AA_TURN_TICKET];
  wire claim = turn[`AA_TURN_CLAIM];

  aa_orders u_orders (.turn_i(turn), .plan_i(plan), .job_o(job), .ticket_o(ticket));

  aa_retire u_retire (
    .clk(clk), .rst(rst), .push_i(push), .ticket_i(ticket), .room_o(room), .done_i(done), .failed_i(fails),
    .retired_o(retired), .retired_ready_i(log_ready)
  );

  wire log_valid  = retired[`AA_RETIRED_VALID];
  wire log_failed = retired[`AA_RETIRED_FAILED];

  wire [2:0] pushed   = {claim, turn[`AA_TURN_READ] || turn[`AA_TURN_ATOMIC], turn[`AA_TURN_PUT]};
  wire [9:0] plan_log = plan[`AA_PLAN_LOG];

  (* probe = "u_retire.u_tickets.{write_q,read_q,count_q,taken_q,stored_q,spent_q,vacant_q,valid_o,fetched,data_o}" *) wire [2*ENTRY+10:0] ticket_state;
  (* probe = "u_retire.u_tickets.u_entries.u_ram.words[{3..0}]" *) wire [4*ENTRY-1:0] ticket_words;
  (* probe = "u_retire.u_level.count_q" *) wire [2:0] level;
  (* probe = "u_retire.retired_q" *) wire has_retired;
  (* probe = "u_retire.cleared_q" *) wire cleared;
  (* probe = "u_retire.retire" *) wire retires;

  wire [2:0]         queued;
  wire [4*ENTRY-1:0] tickets;
  wire               tickets_sound, has_head;

  queue_view #(ENTRY) u_tickets (
    .clk(clk), .rst(rst), .push(push), .state(ticket_state), .words(ticket_words),
    .count(queued), .entries(tickets), .sound(tickets_sound), .valid(has_head)
  );

  reg                    watching;
  reg [2:0]              offers;    // tickets that the logs have yet to be handed
  reg [2:0]              ahead;     // those of them before the watched one
  reg [1:0]              position;  // tickets before it that have not retired
  reg [`AA_LOG_BITS-1:0] watched_log;
  reg [7:0]              watched_units;

  wire choose;
  wire chosen  = claim && choose && !watching;
  wire handed  = log_valid && log_ready;
  wire offered = watching && log_valid && ahead == 0;
  wire waiting = watching && !offered;

  always @(posedge clk) begin
    watching <= !rst && (chosen || (watching && !(offered && log_ready)));
    offers   <= rst ? 3'd0 : offers + (claim || (push && ticket[`AA_TICKET_PARKED])) - handed;
    ahead    <= (watching ? ahead : offers) - handed;
    position <= (watching ? position : queued) - retires;
    if (chosen) {watched_log, watched_units} <= {plan_log[`AA_LOG_BITS-1:0], job[`AA_JOB_UNITS]};
  end

  wire [ENTRY-1:0] watched_ticket = tickets[position*ENTRY +: ENTRY];

  // How many of the oldest n tickets have one of some bits set.
  function [2:0] count(input [2:0] n, input [ENTRY-1:0] bits);
    integer i;
    begin
      count = 0;
      for (i = 0; i < 4; i = i + 1) count = count + (i < n && |(tickets[i*ENTRY +: ENTRY] & bits));
    end
  endfunction

  (* probe = "u_retire.g_stream[{2..0}].g_present.u_outcomes.{write_q,read_q,count_q,taken_q,stored_q,spent_q,vacant_q,valid_o,fetched,data_o}" *) wire [38:0] outcome_states;
  (* probe = "u_retire.g_stream[{2..0}].g_present.u_outcomes.u_entries.u_ram.words[{3..0}]" *) wire [11:0] outcome_words;

  wire [2:0] at_work, unanswered, harmed, stream_agrees;

  genvar s;
  generate
    for (s = 0; s < 3; s = s + 1) begin : g_stream
      localparam [ENTRY-1:0] AWAITS = 1 << (s == 0 ? `AA_TICKET_PUT : s == 1 ? `AA_TICKET_FETCH : `AA_TICKET_PUBLISH);

      reg [2:0] open;    // work given and not yet answered
      reg [2:0] owed;    // answers to come, up to the watched request's
      reg       failed;  // its answer said that memory failed it

      wire [2:0] still_open = open + pushed[s] - done[s];

      always @(posedge clk) begin
        open <= rst ? 3'd0 : still_open;
        if (!watching) {owed, failed} <= {pushed[s] ? still_open : 3'd0, 1'b0};
        else if (done[s] && owed != 0) {owed, failed} <= {owed - 3'd1, owed == 1 && fails[s]};
      end

      wire [2:0] known;
      wire [3:0] outcomes;
      wire       sound, valid;
      wire [2:0] earlier = count(position, AWAITS);

      queue_view u_outcomes (
        .clk(clk), .rst(rst), .push(done[s]), .state(outcome_states[13*s +: 13]), .words(outcome_words[4*s +: 4]),
        .count(known), .entries(outcomes), .sound(sound), .valid(valid)
      );

      assign at_work[s]       = open != 0;
      assign unanswered[s]    = owed != 0;
      assign harmed[s]        = failed && s != 1;  // a failed read leaves its record whole
      assign stream_agrees[s] = sound && (valid || !cleared || ~|(tickets[ENTRY-1:0] & AWAITS))
        && {1'b0, known} + open == count(queued, AWAITS) && (!waiting
        || (~|(watched_ticket & AWAITS) ? owed == 0 && !failed
          : known > earlier             ? owed == 0 && failed == outcomes[earlier[1:0]]
          :                               owed == earlier + 3'd1 - known && !failed));
    end
  endgenerate

  localparam [ENTRY-1:0] FOR_LOG = 1 << `AA_TICKET_PUBLISH | 1 << `AA_TICKET_PARKED;
  localparam [ENTRY-1:0] PLAIN   = 1 << ENTRY - 1;

  wire [3:0] well_marked;

  generate
    for (s = 0; s < 4; s = s + 1) begin : g_ticket
      wire [ENTRY-1:0] entry = tickets[s*ENTRY +: ENTRY];
      assign well_marked[s] = queued <= s || ~|(entry & PLAIN) || (entry[`AA_TICKET_PUT] && !entry[`AA_TICKET_FETCH] && ~|(entry & FOR_LOG));
    end
  endgenerate

  always @* if (live) begin
    // A stream answers only work that it was given, once and in order. The proof `writer` shows when a writer does.
    streams_answer_their_work: assume (~|(done & ~at_work));
    // aa_turn gives work only with a ticket, and a ticket only when there is room.
    work_has_a_ticket: assume (push ? room : pushed == 0);
    // The ticket of a reply is that of a read alone, a put reads nothing, and neither it nor a record is a flush. aa_turn orders nothing else.
    one_kind_of_request: assume (!push || (turn[`AA_TURN_REPLIED] ? pushed == 3'b010
      : pushed[1:0] != 2'b11 && (!(claim || pushed[0]) || !(plan[`AA_PLAN_FLUSH] || ticket[`AA_TICKET_PARKED]))));

    // A record is handed to its log, where it moves TAIL, only after its own write and its request's have been answered.
    published_only_when_answered: assert (!offered || ~|unanswered);
    // It is handed over as failed exactly if memory failed it, or the put that it records.
    failure_is_reported: assert (!offered || log_failed == |harmed);
    // Records are handed over once each, in the order of their claims, with the log and the size that they claimed.
    records_retire_in_order: assert ((!log_valid || offers != 0)
      && (!offered || (!retired[`AA_RETIRED_PARKED] && retired[`AA_RETIRED_LOG] == watched_log && retired[`AA_RETIRED_UNITS] == watched_units)));

    inv_streams: assert (&stream_agrees);
    inv_tickets: assert (tickets_sound && level == queued + has_retired && level <= 4 && offers == count(queued, FOR_LOG) + log_valid && &well_marked);
    inv_cleared: assert (!cleared || (has_head && count(1, PLAIN) == 0 && !(log_valid && count(1, FOR_LOG) != 0)));
    inv_watched: assert (!waiting || (position < queued && ahead == count(position, FOR_LOG) + log_valid
      && (watched_ticket & FOR_LOG) == 1 << `AA_TICKET_PUBLISH
      && watched_ticket[`AA_TICKET_LOG] == watched_log && watched_ticket[`AA_TICKET_UNITS] == watched_units));

    // A record is handed over while later work is in flight.
    published_under_load: cover (offered && !log_failed && |at_work);
    // A record is handed over as failed.
    failed_record: cover (offered && harmed[2]);
  end
endmodule
