`include "aa_include.vh"
`default_nettype none

// Writes puts and records to memory, a beat a cycle. Each kind has a queue and an AXI ID of its
// own, so puts pass the records that wait for a read. The order in which aa_axi_write takes
// their bursts is the order in which one aa_stream then makes their beats.
//
// That stream also fetches an atomic's payload, a DW at a time, while nothing else is queued.
module aa_writer (
  input  wire                            clk,
  input  wire                            rst,
  output wire                            corrupt_o,

  input  wire [1:0]                      push_i,             // by AXI ID, as are the next four
  output wire [1:0]                      room_o,             // see aa_level
  output wire [1:0]                      ample_o,
  output wire [1:0]                      done_o,             // memory has answered the oldest,
  output wire [1:0]                      failed_o,           // and failed some of it
  input  wire [`AA_JOB_BITS-1:0]         job_i,
  input  wire [`AA_POINTER_BITS-1:0]     payload_start_i,    // where the two buffers stand at its turn
  input  wire [`AA_POINTER_BITS-1:0]     fetch_start_i,

  input  wire                            fetched_i,          // see aa_records
  input  wire [`AA_FETCHED_BITS-1:0]     outcome_i,

  input  wire                            operand_read_i,     // see aa_atomic
  input  wire [`AA_POINTER_BITS-1:0]     operand_pointer_i,
  output wire                            operand_valid_o,    // [free]
  output wire [31:0]                     operand_o,

  output wire [1:0]                      idle_o,             // by AXI ID; see aa_space
  output wire [1:0]                      moves_o,
  output wire [2*`AA_POINTER_BITS-1:0]   payload_needed_o,
  output wire [`AA_POINTER_BITS-1:0]     fetch_needed_o,     // by records

  output wire [1:0]                      read_o,             // of the payload buffer, and of the get buffer; see aa_buffer
  output wire [`AA_POINTER_BITS-1:0]     pointer_o,
  output wire [2*`AA_LANES-1:0]          used_o,
  input  wire [2*`AA_DATA_WIDTH-1:0]     lanes_i,

  output reg  [`AA_WRITE_BITS-1:0]       put_write_o,        // see aa_axi_write
  output reg  [`AA_WRITE_BITS-1:0]       record_write_o,
  input  wire [`AA_CLIENTS-1:0]          aw_ready_i,
  input  wire [`AA_WRITE_REPLY_BITS-1:0] write_reply_i
);
  // Implementation
  localparam WIDTH   = `AA_DATA_WIDTH;
  localparam PUT     = `AA_WRITE_ID_PUT;
  localparam RECORD  = `AA_WRITE_ID_RECORD;
  localparam RECORDS = `AA_LOGS != 0;
  localparam BUFFERS = RECORDS ? 2 : 1;
  localparam [31:0] HEADER_ENDS = (8 * `AA_RECORD_HEADER_BYTES - 1) / WIDTH;  // in this beat of a record

  wire [`AA_OFFER_BITS-1:0] put;
  wire [`AA_OFFER_BITS-1:0] record;
  wire [`AA_NOTE_BITS-1:0]  record_note;
  wire [3:0]                corrupt;
  wire                      unused_inputs = &{aw_ready_i, lanes_i};

  assign corrupt_o = |corrupt;

  // The bursts of one access follow each other, with none of the other kind between. A record
  // also goes next if a put has taken the last room for a run. Its grant takes longer than a put's,
  // so the puts would otherwise take every place as it came free.
  reg  [1:0] goes_next_q;
  reg        put_left_q;
  wire       runs_ready;

  wire [1:0] open   = {2{runs_ready}} & ~{goes_next_q[PUT], goes_next_q[RECORD]};
  wire [1:0] valid  = {record[`AA_OFFER_VALID], put[`AA_OFFER_VALID]};
  wire [1:0] opens  = {record[`AA_OFFER_OPENS], put[`AA_OFFER_OPENS]};
  wire [1:0] closes = {record[`AA_OFFER_CLOSES], put[`AA_OFFER_CLOSES]};
  wire [1:0] ready  = open & aw_ready_i[RECORD:PUT];
  wire [1:0] taken  = valid & ready;

  always @(posedge clk) begin
    put_left_q  <= taken[PUT] && closes[PUT];
    goes_next_q <= taken & ~closes | ~taken & goes_next_q;
    if (put_left_q && !runs_ready && valid[RECORD]) goes_next_q[RECORD] <= 1'b1;
    if (rst) goes_next_q <= 2'b00;
  end

  aa_puts u_puts (
    .clk           (clk),
    .rst           (rst),
    .corrupt_o     (corrupt[0]),
    .push_i        (push_i[PUT]),
    .job_i         (job_i),
    .source_i      (payload_start_i),
    .offer_o       (put),
    .ready_i       (ready[PUT]),
    .write_reply_i (write_reply_i),
    .done_o        (done_o[PUT]),
    .failed_o      (failed_o[PUT])
  );

  // The runs of the accesses that have begun.
  wire                    records_turn = RECORDS && aw_ready_i[RECORD];
  reg  [`AA_RUN_BITS-1:0] new_run;

  always @* begin
    new_run = records_turn ? record[`AA_OFFER_RUN] : put[`AA_OFFER_RUN];
    if (operand_read_i) begin
      new_run                   = 0;
      new_run[`AA_RUN_SOURCE]   = operand_pointer_i;
      new_run[`AA_RUN_FIRST_BE] = 4'hf;
      new_run[`AA_RUN_LAST_BE]  = 4'hf;
    end
  end

  wire                     run_valid;
  wire                     run_ready;
  wire                     run_is_operand;
  wire                     run_is_record;
  wire [`AA_NOTE_BITS-1:0] note;
  wire [`AA_RUN_BITS-1:0]  run;
  wire                     unused_empty;

  // aa_record_header needs a cycle between two headers, so one is left empty after a record that ends with its header's last beat.
  reg  short_q;
  wire begins = run_valid && !short_q && run_ready;

  always @(posedge clk) begin
    if (rst) short_q <= 1'b0;
    else if (run_ready) short_q <= RECORDS && begins && run_is_record && run[`AA_RUN_LAST_BEAT] == HEADER_ENDS[10-`AA_LANE_BITS:0];
  end

  aa_fifo #(.WIDTH(2 + `AA_NOTE_BITS + `AA_RUN_BITS), .DEPTH(2)) u_runs (
    .clk       (clk),
    .rst       (rst),
    .push_i    (|(taken & opens) || operand_read_i),
    .data_i    ({operand_read_i, records_turn, record_note, new_run}),
    .ready_o   (runs_ready),
    .pop_i     (begins),
    .data_o    ({run_is_operand, run_is_record, note, run}),
    .valid_o   (run_valid),
    .empty_o   (unused_empty),
    .corrupt_o (corrupt[1])
  );

  assign moves_o          = {begins && run_is_record, begins && !run_is_record};
  assign payload_needed_o = {note[`AA_NOTE_PAYLOAD_START], run[`AA_RUN_SOURCE]};
  assign fetch_needed_o   = note[`AA_NOTE_FETCH_START];

  // Their beats.
  wire                 beat_valid;
  wire                 starts, ends;
  wire                 is_operand, is_record, failed, starts_high, ends_low;
  wire [`AA_LANES-1:0] unused_covered;
  wire [WIDTH/8-1:0]   enables;
  wire [WIDTH-1:0]     data;
  wire [WIDTH-1:0]     headed;  // with a record's header in it

  aa_stream #(.BUFFERS(BUFFERS), .DW_BITS(RECORDS ? 11 : $clog2(`AA_MAX_PAYLOAD / 4) + 1), .TAG_BITS(5)) u_stream (
    .clk         (clk),
    .rst         (rst),
    .run_valid_i (run_valid && !short_q),
    .run_i       (run),
    .tag_i       ({run_is_operand, run_is_record, note[`AA_NOTE_FAILED], note[`AA_NOTE_STARTS_HIGH], note[`AA_NOTE_ENDS_LOW]}),
    .run_ready_o (run_ready),
    .room_i      (write_reply_i[`AA_WRITE_REPLY_READY_LSB + PUT]),
    .read_o      (read_o[BUFFERS-1:0]),
    .pointer_o   (pointer_o),
    .used_o      (used_o[BUFFERS*`AA_LANES-1:0]),
    .lanes_i     (lanes_i[BUFFERS*WIDTH-1:0]),
    .valid_o     (beat_valid),
    .starts_o    (starts),
    .ends_o      (ends),
    .tag_o       ({is_operand, is_record, failed, starts_high, ends_low}),
    .covered_o   (unused_covered),
    .enables_o   (enables),
    .data_o      (data)
  );

  assign operand_valid_o = beat_valid && is_operand;
  assign operand_o       = data[31:0];

  aa_level #(.LIMIT(`AA_PUT_JOBS)) u_put_level (
    .clk     (clk),
    .rst     (rst),
    .up_i    (push_i[PUT]),
    .down_i  (beat_valid && ends && !is_operand && !is_record),
    .empty_o (idle_o[PUT]),
    .room_o  (room_o[PUT]),
    .ample_o (ample_o[PUT])
  );

  // A record fills its beats, but at 512 bits it may begin or end in the middle of one.
  wire [1:0] halves = `AA_LANES > 8 ? {!(ends && ends_low), !(starts && starts_high)} : 2'b11;

  reg               w_valid_q;
  reg [WIDTH-1:0]   w_data_q;
  reg [WIDTH/8-1:0] w_strb_q;

  always @(posedge clk) begin
    w_valid_q <= !rst && beat_valid && !is_operand;
    w_data_q  <= headed;
    w_strb_q  <= RECORDS && is_record ? {{(WIDTH/16){halves[1]}}, {(WIDTH/16){halves[0]}}} : enables;
  end

  always @* begin
    put_write_o[`AA_WRITE_BURST_VALID] = valid[PUT] && open[PUT];
    put_write_o[`AA_WRITE_BURST]       = put[`AA_OFFER_BURST];
    put_write_o[`AA_WRITE_BEAT_VALID]  = w_valid_q;
    put_write_o[`AA_WRITE_DATA]        = w_data_q;
    put_write_o[`AA_WRITE_STRB]        = w_strb_q;

    record_write_o                        = 0;
    record_write_o[`AA_WRITE_BURST_VALID] = valid[RECORD] && open[RECORD];
    record_write_o[`AA_WRITE_BURST]       = record[`AA_OFFER_BURST];
  end

  generate
    if (RECORDS) begin : g_records
      reg                        push_q;
      reg [`AA_JOB_BITS-1:0]     job_q;
      reg [`AA_POINTER_BITS-1:0] payload_start_q, fetch_start_q;

      always @(posedge clk) {push_q, job_q, payload_start_q, fetch_start_q} <= {!rst && push_i[RECORD], job_i, payload_start_i, fetch_start_i};

      aa_records u_records (
        .clk             (clk),
        .rst             (rst),
        .corrupt_o       (corrupt[2]),
        .push_i          (push_q),
        .job_i           (job_q),
        .payload_start_i (payload_start_q),
        .fetch_start_i   (fetch_start_q),
        .fetched_i       (fetched_i),
        .outcome_i       (outcome_i),
        .offer_o         (record),
        .note_o          (record_note),
        .ready_i         (ready[RECORD]),
        .write_reply_i   (write_reply_i),
        .done_o          (done_o[RECORD]),
        .failed_o        (failed_o[RECORD])
      );

      aa_record_header u_header (
        .clk           (clk),
        .rst           (rst),
        .corrupt_o     (corrupt[3]),
        .push_i        (push_q),
        .job_i         (job_q),
        .beat_i        (beat_valid && is_record),
        .starts_i      (starts),
        .failed_i      (failed),
        .starts_high_i (starts_high),
        .data_i        (data),
        .data_o        (headed)
      );

      aa_level #(.LIMIT(`AA_RECORD_JOBS)) u_level (
        .clk     (clk),
        .rst     (rst),
        .up_i    (push_i[RECORD]),
        .down_i  (beat_valid && ends && is_record),
        .empty_o (idle_o[RECORD]),
        .room_o  (room_o[RECORD]),
        .ample_o (ample_o[RECORD])
      );
    end else begin : g_no_records
      wire unused = &{push_i, fetch_start_i, fetched_i, outcome_i, ready, failed};

      assign headed                                                                = data;
      assign {corrupt[3:2], record, record_note, done_o[RECORD], failed_o[RECORD]} = 0;
      assign {read_o[1], used_o[`AA_LANES +: `AA_LANES]}                           = 0;
      assign {idle_o[RECORD], room_o[RECORD], ample_o[RECORD]}                     = 3'b111;
    end
  endgenerate
endmodule

`default_nettype wire
