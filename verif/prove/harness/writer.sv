`include "aa_include.vh"
`undef AA_RETIRE_DEPTH
`define AA_RETIRE_DEPTH 4
`undef AA_MAX_PAYLOAD
`define AA_MAX_PAYLOAD 1024
`undef AA_DATA_WIDTH
`define AA_DATA_WIDTH 256

`include "queues.svh"

// The harness's own account of where the bytes of up to five accesses belong, and of how far
// the oldest has come. An access is its two pages, and its first and last beat in them.
module account #(parameter PAGE = `AA_HOST_PAGE_BITS, BEAT = 11 - `AA_LANE_BITS, ACCESS = 2 * PAGE + 2 * BEAT) (
  input  wire                      clk, rst, push, ready,
  input  wire [ACCESS-1:0]         access,
  input  wire [`AA_OFFER_BITS-1:0] offer,
  output reg  [2:0]                held,
  output reg  [5*ACCESS-1:0]       accesses,
  output wire                      in_place,  // the offer is the next burst of the oldest
  output wire                      complete,  // its run has all the beats of that access, and it opens and closes with them
  output reg                       started,
  output wire [BEAT-1:0]           beat,
  output wire                      sound
);
  wire [`AA_BURST_BITS-1:0] burst = offer[`AA_OFFER_BURST];
  wire [`AA_RUN_BITS-1:0]   run   = offer[`AA_OFFER_RUN];
  wire                      valid = offer[`AA_OFFER_VALID];

  wire [PAGE-1:0] page, next_page;
  wire [BEAT-1:0] first, last;
  reg  [BEAT-1:0] next;

  assign {page, next_page, first, last} = accesses[ACCESS-1:0];
  assign beat = started ? next : first;

  wire [11:0]     asked_end = beat + burst[`AA_BURST_LEN];
  wire [BEAT-1:0] beats     = last - first;
  wire            ends      = valid && ready && asked_end == last;

  assign in_place = !valid || (held != 0 && burst[`AA_BURST_SIZE] == `AA_LANE_BITS + 2
    && burst[`AA_BURST_ADDR] == {beat[BEAT-1] ? next_page : page, beat[BEAT-2:0], {(`AA_LANE_BITS + 2){1'b0}}}
    && asked_end <= last && asked_end[BEAT-1] == beat[BEAT-1]);
  assign complete = !valid
    || (run[`AA_RUN_LAST_BEAT] == beats && offer[`AA_OFFER_OPENS] == !started && offer[`AA_OFFER_CLOSES] == (asked_end == last));
  assign sound = held <= 5 && (!started || valid) && (!valid || asked_end == last || asked_end == (beat | (1 << `AA_BURST_BEAT_BITS) - 1));

  integer i;
  always @(posedge clk) begin
    if (ends) accesses <= accesses >> ACCESS;
    for (i = 0; i < 5; i = i + 1)
      if (push && held - ends == i) accesses[i*ACCESS +: ACCESS] <= access;
    held <= held + push - ends;
    if (valid && ready) {started, next} <= {!ends, asked_end[BEAT-1:0] + 1'b1};
    if (rst) {held, started} <= 0;
  end
endmodule

// The writer's two queues take any jobs. The harness also keeps an account of the bursts of
// records that memory has yet to answer.
module harness (input wire clk, input wire rst);
  `include "reset.svh"

  localparam PAGE   = `AA_HOST_PAGE_BITS;
  localparam LANE   = `AA_LANE_BITS;
  localparam BEAT   = 11 - LANE;  // numbers the beats of two pages
  localparam ACCESS = 2 * PAGE + 2 * BEAT;
  localparam [10:0] PAGE_DWS   = 1 << (`AA_PAGE_SHIFT - 2);
  localparam [7:0]  MOST_UNITS = (4 * PAGE_DWS + `AA_RECORD_HEADER_BYTES) / `AA_RECORD_ALIGN;

  wire [`AA_JOB_BITS-1:0]         job;
  wire [`AA_OFFER_BITS-1:0]       put, record;
  wire [`AA_WRITE_REPLY_BITS-1:0] reply;
  wire                            put_push, put_ready, put_done, put_failed;
  wire                            push, ready, done, failed;

  aa_puts u_puts (
    .clk(clk), .rst(rst), .push_i(put_push), .job_i(job), .offer_o(put), .ready_i(put_ready),
    .write_reply_i(reply), .done_o(put_done), .failed_o(put_failed)
  );

  aa_records u_records (
    .clk(clk), .rst(rst), .push_i(push), .job_i(job), .offer_o(record), .ready_i(ready),
    .write_reply_i(reply), .done_o(done), .failed_o(failed)
  );

  function [ACCESS-1:0] extent(input [PAGE-1:0] page, next_page, input [10:0] first, dws);
    reg [10:0] last;
    begin
      last   = first + dws - 11'd1;
      extent = {page, next_page, first[10:LANE], last[10:LANE]};
    end
  endfunction

  wire [`AA_PLACE_BITS-1:0] place    = job[`AA_JOB_PLACE];
  wire [9:0]                first_dw = job[`AA_JOB_ADDR_LSB + 2 +: 10];
  wire [10:0]               length   = job[`AA_JOB_LENGTH];
  wire [7:0]                units    = job[`AA_JOB_UNITS];

  wire [2:0]          puts_held, held;
  wire [5*ACCESS-1:0] puts, records;
  wire [1:0]          in_place, complete, account_sound;
  wire                put_started, started;
  wire [BEAT-1:0]     beat;

  account u_put_account (
    .clk(clk), .rst(rst), .push(put_push), .ready(put_ready), .access(extent(job[`AA_JOB_PAGE], 0, first_dw, length)), .offer(put),
    .held(puts_held), .accesses(puts), .in_place(in_place[0]), .complete(complete[0]), .started(put_started), .sound(account_sound[0])
  );

  account u_record_account (
    .clk(clk), .rst(rst), .push(push), .ready(ready), .offer(record),
    .access(extent(place[`AA_PLACE_PAGE], place[`AA_PLACE_NEXT_PAGE], {place[`AA_PLACE_OFFSET], 3'd0}, {units, 3'd0})),
    .held(held), .accesses(records), .in_place(in_place[1]), .complete(complete[1]), .started(started), .beat(beat), .sound(account_sound[1])
  );

  // The bursts of records that memory has yet to answer, oldest first.
  localparam BURSTS = 8;

  wire asks     = record[`AA_OFFER_VALID] && ready;
  wire b_valid  = reply[`AA_WRITE_REPLY_VALID_LSB + `AA_WRITE_ID_RECORD];
  wire b_failed = reply[`AA_WRITE_REPLY_FAILED];

  reg [BURSTS-1:0] closing;
  reg [4:0]        open;
  reg              answered;  // in the last cycle, the last burst of a record was
  reg              harmed;    // a burst of that record failed

  always @(posedge clk) begin
    closing  <= closing >> b_valid | (asks && record[`AA_OFFER_CLOSES]) << (open - b_valid);
    open     <= open + asks - b_valid;
    answered <= b_valid && closing[0];
    harmed   <= (harmed && !answered) || (b_valid && b_failed);
    if (rst) {closing, open, answered, harmed} <= 0;
  end

  // The RTL's queues. Of an entry, only the fields at its top matter here.
  localparam PUT_TOP = 1 + PAGE + 10 + 9;
  localparam PUT     = PUT_TOP + `AA_POINTER_BITS + 8;
  localparam JOB_TOP = 1 + 2 * PAGE + 7 + 2 * 8;
  localparam JOB     = JOB_TOP + 10 + 3 * `AA_POINTER_BITS + `AA_LENGTH_BITS;
  localparam INDEX   = $clog2(BURSTS);
  localparam BLOCK   = BEAT - `AA_BURST_BEAT_BITS;

  (* probe = "u_puts.u_jobs.{write_q,read_q,count_q,ready_o,empty_o}" *) wire [7:0] put_state;
  (* probe = "u_puts.u_jobs.u_entries.u_ram.words[{3..0}]" *) wire [4*PUT-1:0] put_words;
  (* probe = "u_records.u_jobs.{write_q,read_q,count_q,taken_q,stored_q,spent_q,vacant_q,valid_o,fetched,data_o}" *) wire [2*JOB+10:0] job_state;
  (* probe = "u_records.u_jobs.u_entries.u_ram.words[{3..0}]" *) wire [4*JOB-1:0] job_words;
  (* probe = "u_records.u_responses.u_bursts.{write_q,read_q,count_q,taken_q,stored_q,spent_q,vacant_q,valid_o,fetched,data_o}" *) wire [3*INDEX+6:0] burst_state;
  (* probe = "u_records.u_responses.u_bursts.u_entries.u_ram.words[{7..0}]" *) wire [BURSTS-1:0] burst_words;
  (* probe = "u_records.u_bursts.{cut_q,access_valid_i}" *) wire [1:0] cutting;
  (* probe = "u_records.u_bursts.vacant_q" *) wire vacant;
  (* probe = "u_records.u_outcomes.{vacant_q,valid_o}" *) wire [1:0] outcome_state;
  (* probe = "u_records.u_bursts.block_q" *) wire [BLOCK-1:0] next_block;

  wire [2:0]        puts_queued, queued;
  wire [INDEX:0]    awaited;
  wire [4*PUT-1:0]  put_entries;
  wire [4*JOB-1:0]  entries;
  wire [BURSTS-1:0] closes;
  wire [2:0]        sound;
  wire              ripe, prompt;

  fifo_view #(PUT) u_put_view (put_state, put_words, puts_queued, put_entries, sound[0]);
  queue_view #(JOB) u_job_view (
    .clk(clk), .rst(rst), .push(push), .state(job_state), .words(job_words), .count(queued), .entries(entries), .sound(sound[1])
  );
  queue_view #(1, BURSTS) u_burst_view (
    .clk(clk), .rst(rst), .push(asks), .state(burst_state), .words(burst_words),
    .count(awaited), .entries(closes), .sound(sound[2]), .ripe(ripe), .prompt(prompt)
  );

  // A record leaves its queue as its last burst is offered.
  wire                left     = record[`AA_OFFER_VALID] && record[`AA_OFFER_CLOSES];
  wire [4*ACCESS-1:0] unissued = left ? records[ACCESS +: 4*ACCESS] : records[4*ACCESS-1:0];
  wire [3:0]          put_agrees, record_agrees;

  genvar i;
  generate
    for (i = 0; i < 4; i = i + 1) begin : g_entry
      wire            keeps_put_out, keeps_record_out;
      wire [PAGE-1:0] put_page, page, next_page;
      wire [9:0]      first;
      wire [8:0]      last;
      wire [6:0]      offset;
      wire [7:0]      last_unit, size;
      wire [BEAT-1:0] last_beat = first[9:LANE] + last[8:LANE];

      assign {keeps_put_out, put_page, first, last}                       = put_entries[(i+1)*PUT-1 -: PUT_TOP];
      assign {keeps_record_out, page, next_page, offset, last_unit, size} = entries[(i+1)*JOB-1 -: JOB_TOP];

      assign put_agrees[i] = puts_queued <= i
        || (puts[i*ACCESS +: ACCESS] == {put_page, {PAGE{1'b0}}, 1'b0, first[9:LANE], last_beat} && !last_beat[BEAT-1]);
      assign record_agrees[i] = queued <= i || (size != 0 && size <= MOST_UNITS && last_unit == offset + size - 8'd1
        && unissued[i*ACCESS +: ACCESS] == extent(page, next_page, {offset, 3'd0}, {size, 3'd0}));
    end
  endgenerate

  always @* if (live) begin
    // A job is given only when there is room. A put stays in its page, and a record
    // has at most a header and 4 KiB: aa_decode, aa_decide and aa_turn see to that.
    jobs_are_legal: assume ((!put_push || (puts_held < 4 && length != 0 && length <= 256 && first_dw + length <= PAGE_DWS))
      && (!push || (held < 4 && units != 0 && units <= MOST_UNITS)));
    // A record keeps its ticket until it is answered, which bounds the bursts in flight.
    tickets_bound_bursts: assume (!asks || open < BURSTS);
    // Memory answers only bursts that were asked for, once each and, as they share an ID, in order.
    // The way through aa_axi_write and back takes three cycles at least.
    memory_answers_bursts: assume (!b_valid || ripe);

    // A burst starts where the last one ended, and stays in its page and in the beats of its put or of the place that its record claimed.
    bursts_stay_in_place: assert (&in_place);
    // A job's bursts reach its last beat, and aa_stream is asked for as many beats as they have.
    every_beat_is_written: assert (&complete);
    // A job is reported done when memory has answered its last burst, and only then.
    done_only_when_answered: assert (done == answered && put_done == reply[`AA_WRITE_REPLY_VALID_LSB + `AA_WRITE_ID_PUT]);
    // It is reported as failed exactly if memory failed a burst of it.
    failure_is_kept: assert (failed == harmed && put_failed == b_failed);

    inv_puts: assert (sound[0] && account_sound[0] && puts_held == puts_queued && !put_started && &put_agrees);
    inv_records: assert (sound[1] && account_sound[1] && held == queued + left && held <= 4 && &record_agrees);
    inv_cut: assert (vacant != record[`AA_OFFER_VALID] && (!vacant && !left ? &cutting && next_block == beat[BEAT-1 -: BLOCK] + 1'b1 : !cutting[1]));
    inv_outcomes: assert (^outcome_state);
    inv_bursts: assert (sound[2] && prompt && awaited == open && closing == (closes & ~({BURSTS{1'b1}} << open)));

    // A record goes on in its second page.
    record_crosses_page: cover (asks && started && beat[BEAT-1]);
    // A record is done, and memory failed it.
    record_fails: cover (done && failed);
  end
endmodule
