`include "aa_include.vh"
`undef AA_RETIRE_DEPTH
`define AA_RETIRE_DEPTH 4

// A writer takes any jobs. The harness keeps its own account of where each job's
// bytes belong, and of the bursts that memory has yet to answer.
module harness (input wire clk, input wire rst);
  `include "reset.svh"

  localparam JOB   = `AA_JOB_BITS;
  localparam PAGE  = `AA_HOST_PAGE_BITS;
  localparam LANES = `AA_LANES;
  localparam LANE  = `AA_LANE_BITS;
  localparam BEAT  = 11 - LANE;  // numbers the beats of two pages
  localparam [10:0] MOST_DWS   = 1 << (`AA_PAGE_SHIFT - 2);
  localparam [7:0]  MOST_UNITS = (4 * MOST_DWS + `AA_RECORD_HEADER_BYTES) / `AA_RECORD_ALIGN;

  wire [JOB-1:0]                  new_job;
  wire [`AA_WRITE_BITS-1:0]       write;
  wire [`AA_CLIENTS-1:0]          aw_ready;
  wire [`AA_WRITE_REPLY_BITS-1:0] reply;
  wire                            push, ready, steps, done, record_failed;

  aa_writer #(.ID(`AA_WRITE_ID_PUT)) u_writer (
    .clk(clk), .rst(rst), .push_i(push), .job_i(new_job), .ready_o(ready), .read_o(steps),
    .write_o(write), .aw_ready_i(aw_ready), .write_reply_i(reply), .done_o(done), .record_failed_o(record_failed)
  );

  wire [`AA_BURST_BITS-1:0] burst    = write[`AA_WRITE_BURST];
  wire                      aw_valid = write[`AA_WRITE_BURST_VALID];
  wire                      b_valid  = reply[`AA_WRITE_REPLY_VALID_LSB + `AA_WRITE_ID_PUT];
  wire                      b_failed = reply[`AA_WRITE_REPLY_FAILED];

  // The first and last DW of a job's put or record, counted from its first page.
  function [21:0] extent(input [JOB-1:0] job, input of_record);
    reg [`AA_PLACE_BITS-1:0] place;
    reg [63:0]               addr;
    reg [10:0]               first;
    begin
      place  = job[`AA_JOB_PLACE];
      addr   = job[`AA_JOB_ADDR];
      first  = of_record ? {place[`AA_PLACE_OFFSET], 3'd0} : addr[11:2];
      extent = {first, first + (of_record ? {job[`AA_JOB_UNITS], 3'd0} : job[`AA_JOB_LENGTH]) - 11'd1};
    end
  endfunction

  function legal(input [JOB-1:0] job);
    reg [21:0] put;
    begin
      put   = extent(job, 1'b0);
      legal = (job[`AA_JOB_PUT] || job[`AA_JOB_RECORD])
        && (!job[`AA_JOB_PUT] || (job[`AA_JOB_LENGTH] != 0 && job[`AA_JOB_LENGTH] <= MOST_DWS && put[10:0] < MOST_DWS))
        && (!job[`AA_JOB_RECORD] || (job[`AA_JOB_UNITS] != 0 && job[`AA_JOB_UNITS] <= MOST_UNITS));
    end
  endfunction

  // The jobs, and how far the oldest has come.
  reg [2*JOB-1:0] jobs;
  reg [1:0]       job_in, job_out;
  reg             put_written, started;
  reg [BEAT-1:0]  next_beat;
  reg [BEAT-1:0]  burst_end;  // the last beat that a burst has asked for

  wire [JOB-1:0]            job   = job_out[0] ? jobs[JOB +: JOB] : jobs[0 +: JOB];
  wire [`AA_PLACE_BITS-1:0] place = job[`AA_JOB_PLACE];
  wire [1:0]                held  = job_in - job_out;

  wire            in_record  = put_written || !job[`AA_JOB_PUT];
  wire            final_part = in_record || !job[`AA_JOB_RECORD];
  wire [21:0]     part       = in_record ? extent(job, 1'b1) : extent(job, 1'b0);
  wire [BEAT-1:0] first_beat = part[21 -: BEAT];
  wire [BEAT-1:0] last_beat  = part[10 -: BEAT];
  wire [BEAT-1:0] beat       = started ? next_beat : first_beat;
  wire [PAGE-1:0] page       = !in_record ? job[`AA_JOB_PAGE] : beat[BEAT-1] ? place[`AA_PLACE_NEXT_PAGE] : place[`AA_PLACE_PAGE];
  wire            asks       = aw_valid && aw_ready[`AA_WRITE_ID_PUT];
  wire [11:0]     asked_end  = beat + burst[`AA_BURST_LEN];
  wire            in_burst   = started && beat <= burst_end;

  // The bursts that memory has yet to answer.
  reg [3:0] of_record, ends_job;
  reg [2:0] burst_in, burst_out;
  reg       answered;  // in the last cycle, the last burst of a job was
  reg       harmed;    // a burst of that job's record failed

  wire [2:0] open = burst_in - burst_out;

  always @(posedge clk) begin
    if (push) begin
      if (job_in[0]) jobs[JOB +: JOB] <= new_job;
      else jobs[0 +: JOB] <= new_job;
      job_in <= job_in + 1'b1;
    end
    if (steps) begin
      next_beat <= beat + 1'b1;
      started   <= beat != last_beat;
      if (beat == last_beat) {put_written, job_out} <= {!final_part, job_out + final_part};
    end
    if (asks) begin
      burst_end                <= asked_end;
      of_record[burst_in[1:0]] <= in_record;
      ends_job[burst_in[1:0]]  <= final_part && asked_end == last_beat;
      burst_in                 <= burst_in + 1'b1;
    end
    burst_out <= burst_out + b_valid;
    answered  <= b_valid && ends_job[burst_out[1:0]];
    harmed    <= (harmed && !answered) || (b_valid && b_failed && of_record[burst_out[1:0]]);
    if (rst) {job_in, job_out, put_written, started, burst_in, burst_out, answered, harmed} <= 0;
  end

  localparam PART  = 2 * `AA_LENGTH_BITS + `AA_POINTER_BITS;
  localparam ENTRY = 2 * PART + JOB;

  (* probe = "u_writer.u_jobs.entries[{1..0}]" *)                     wire [2*ENTRY-1:0] entries;
  (* probe = "u_writer.u_jobs.write_q,u_writer.u_jobs.read_q" *)      wire [3:0]         job_pointers;
  (* probe = "u_writer.put_done_q,u_writer.started_q" *)              wire [1:0]         progress;
  (* probe = "u_writer.beat_q" *)                                     wire [BEAT-1:0]    beat_q;
  (* probe = "u_writer.u_bursts.entries[{3..0}]" *)                   wire [7:0]         bursts;
  (* probe = "u_writer.u_bursts.write_q,u_writer.u_bursts.read_q" *)  wire [5:0]         burst_pointers;

  wire [1:0] job_agrees;
  wire [3:0] burst_agrees;

  genvar i;
  generate
    for (i = 0; i < 2; i = i + 1) begin : g_job
      wire [JOB-1:0]   kept  = jobs[i*JOB +: JOB];
      wire [ENTRY-1:0] entry = entries[i*ENTRY +: ENTRY];
      assign job_agrees[i] = held <= (job_out[0] != i) || (legal(kept) && entry[JOB-1:0] == kept
        && entry[ENTRY-1 -: 22] == extent(kept, 1'b0) && entry[JOB+PART-1 -: 22] == extent(kept, 1'b1));
    end

    for (i = 0; i < 4; i = i + 1) begin : g_burst
      wire [1:0] age = i - burst_out;
      assign burst_agrees[i] = age >= open || bursts[2*i +: 2] == {of_record[i], ends_job[i]};
    end
  endgenerate

  wire [BEAT-1:0] block_end = next_beat - 1'b1 | (1 << `AA_BURST_BEAT_BITS) - 1;

  always @* if (live) begin
    // A job is given only when there is room. It has a put that stays in its page, a
    // record of at most a header and 4 KiB, or both: aa_decode, aa_decide and aa_turn see to that.
    jobs_are_legal: assume (!push || (ready && legal(new_job)));
    // Memory answers only bursts that were asked for, once each and, as they share an ID, in order.
    memory_answers_bursts: assume (!b_valid || open != 0);

    // A burst starts where the last one ended, and stays in its page and in the beats of its put or of the place that its record claimed.
    bursts_stay_in_place: assert (!aw_valid || (held != 0 && !in_burst && burst[`AA_BURST_SIZE] == LANE + 2
      && burst[`AA_BURST_ADDR] == {page, beat[BEAT-2:0], {(LANE + 2){1'b0}}}
      && asked_end <= last_beat && asked_end[BEAT-1] == beat[BEAT-1]));
    // Every beat of a job is in a burst.
    every_beat_is_written: assert (steps ? asks || in_burst : !asks);
    // A job is reported done when memory has answered its last burst, and only then.
    done_only_when_answered: assert (done == answered);
    // Its record is reported as failed exactly if memory failed a burst of it.
    record_failure_is_kept: assert (record_failed == harmed);

    inv_jobs: assert (job_pointers == {job_in, job_out} && held <= 2 && &job_agrees);
    inv_bursts: assert (burst_pointers == {burst_in, burst_out} && open <= 4 && &burst_agrees);
    inv_progress: assert (progress == {put_written, started} && (held != 0 || progress == 0) && (!put_written || job[`AA_JOB_RECORD]));
    inv_beat: assert (!started || (beat_q == next_beat && next_beat > first_beat && next_beat <= last_beat
      && burst_end == (block_end < last_beat ? block_end : last_beat)));

    // A record that follows a put goes on in its second page.
    record_crosses_page: cover (asks && put_written && beat[BEAT-1]);
    // A job is done, and memory failed its record.
    record_fails: cover (done && record_failed);
  end
endmodule
