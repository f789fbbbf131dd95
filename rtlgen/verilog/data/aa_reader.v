`include "aa_include.vh"
`default_nettype none

// Reads the data of gets from memory, in order, into space that was reserved
// for them in the get buffer. It keeps gets and puts in the order of their
// turns without making either wait for the other needlessly:
//
// - a get is issued once memory has answered the put jobs before it;
// - hazard_o holds back a put while a get may still read its page.
//
// done_o comes with a get's last beat. If memory failed it, good_dws_o is where
// the completion that the error hit would have begun.
module aa_reader #(
  parameter DEPTH = `AA_GET_DEPTH
) (
  input  wire                      clk,
  input  wire                      rst,

  input  wire                      push_i,       // only while ready_o
  input  wire [`AA_FETCH_BITS-1:0] fetch_i,
  output wire                      ready_o,
  output wire                      hazard_o,     // for the page of fetch_i, pushed or not
  input  wire                      put_push_i,   // a job enters the put writer
  input  wire                      put_done_i,   // and one is answered

  output wire                      done_o,
  output wire                      failed_o,     // these four count with done_o
  output wire                      unmapped_o,   // the first beat to fail had DECERR
  output reg  [10:0]               good_dws_o,
  output wire                      record_o,     // its AA_FETCH_RECORD
  output wire                      clean_o,      // no beat of the unfinished get has failed

  output wire                      ar_valid_o,
  output reg  [`AA_BURST_BITS-1:0] ar_burst_o,
  input  wire                      ar_ready_i,
  input  wire                      r_valid_i,
  input  wire [1:0]                r_resp_i,
  input  wire                      r_failed_i
);
  // Implementation
  localparam INDEX_BITS = $clog2(DEPTH);
  localparam LANE_BITS  = `AA_LANE_BITS;
  localparam BEAT_BITS  = 10 - LANE_BITS;  // numbers the beats of a page
  localparam BURST_BITS = `AA_BURST_BEAT_BITS;
  localparam PUTS_BITS  = $clog2(`AA_RETIRE_DEPTH) + 2;

  wire [9:0]  offset  = fetch_i[`AA_FETCH_OFFSET];
  wire [10:0] length  = fetch_i[`AA_FETCH_LENGTH];
  wire [9:0]  last_dw = offset + length[9:0] - 10'd1;
  wire        unused_fetch = &{fetch_i[`AA_FETCH_KIND], last_dw[LANE_BITS-1:0]};

  // Issuing.
  reg [PUTS_BITS-1:0] puts_pushed_q;
  reg [PUTS_BITS-1:0] puts_done_q;
  reg                 cut_q;  // the first of two bursts has been issued

  wire                          queued;
  wire [PUTS_BITS-1:0]          puts_before;
  wire [`AA_HOST_PAGE_BITS-1:0] page;
  wire [BEAT_BITS-1:0]          first_beat;
  wire [BEAT_BITS-1:0]          last_beat;
  wire                          unused_issue_ready;

  localparam [BEAT_BITS-1:0] IN_BURST = {BEAT_BITS{1'b1}} >> (BEAT_BITS - BURST_BITS);
  wire [BEAT_BITS-1:0] burst_first = cut_q ? last_beat & ~IN_BURST : first_beat;
  wire                 final_burst = ((burst_first ^ last_beat) & ~IN_BURST) == 0;
  wire [BEAT_BITS-1:0] burst_last  = final_burst ? last_beat : IN_BURST;
  wire [PUTS_BITS-1:0] puts_ahead  = puts_done_q - puts_before;
  wire                 issue       = ar_valid_o && ar_ready_i;
  wire                 unused_bits = &{burst_last, puts_ahead};

  aa_fifo #(.WIDTH(PUTS_BITS + `AA_HOST_PAGE_BITS + 2 * BEAT_BITS), .DEPTH(DEPTH)) u_to_issue (
    .clk     (clk),
    .rst     (rst),
    .push_i  (push_i),
    .data_i  ({puts_pushed_q, fetch_i[`AA_FETCH_PAGE], offset[9:LANE_BITS], last_dw[9:LANE_BITS]}),
    .ready_o (unused_issue_ready),
    .pop_i   (issue && final_burst),
    .data_o  ({puts_before, page, first_beat, last_beat}),
    .valid_o (queued)
  );

  assign ar_valid_o = queued && !puts_ahead[PUTS_BITS-1];

  always @* begin
    ar_burst_o                 = 0;
    ar_burst_o[`AA_BURST_ADDR] = {page, burst_first, {(LANE_BITS+2){1'b0}}};
    ar_burst_o[`AA_BURST_SIZE] = `AA_BEAT_SIZE;
    ar_burst_o[`AA_BURST_LEN_LSB +: BURST_BITS] = burst_last[BURST_BITS-1:0] - burst_first[BURST_BITS-1:0];
  end

  always @(posedge clk) begin
    if (put_push_i) puts_pushed_q <= puts_pushed_q + 1'b1;
    if (put_done_i) puts_done_q <= puts_done_q + 1'b1;
    if (issue) cut_q <= !final_burst;
    if (rst) begin
      puts_pushed_q <= 0;
      puts_done_q   <= 0;
      cut_q         <= 1'b0;
    end
  end

  // Receiving. A get that exceeds MPS is cut every MPS bytes, counted from the
  // RCB boundary before it. That is a beat boundary, as RCB is 64 or more.
  wire [10:0] mps_dws  = 11'd32 << fetch_i[`AA_FETCH_MPS];
  wire [9:0]  cut_mask = length > mps_dws ? mps_dws[9:0] - 10'd1 : 10'h3ff;
  wire [4:0]  past_rcb = offset[4:0] & {fetch_i[`AA_FETCH_RCB], 4'hf};

  wire [BEAT_BITS-1:0] get_last;  // beats are counted from that RCB boundary
  wire [BEAT_BITS-1:0] get_cut_mask;
  wire [4:0]           get_past_rcb;
  wire [9:0]           last_from_rcb = {5'd0, past_rcb} + length[9:0] - 10'd1;
  wire                 unused_receiving;
  wire                 unused_low_bits = &{cut_mask[LANE_BITS-1:0], last_from_rcb[LANE_BITS-1:0]};

  aa_fifo #(.WIDTH(6 + 2 * BEAT_BITS), .DEPTH(DEPTH)) u_to_receive (
    .clk     (clk),
    .rst     (rst),
    .push_i  (push_i),
    .data_i  ({fetch_i[`AA_FETCH_RECORD], past_rcb, cut_mask[9:LANE_BITS], last_from_rcb[9:LANE_BITS]}),
    .ready_o (ready_o),
    .pop_i   (done_o),
    .data_o  ({record_o, get_past_rcb, get_cut_mask, get_last}),
    .valid_o (unused_receiving)
  );

  reg                 started_q;
  reg [BEAT_BITS-1:0] beat_q;
  reg                 failed_q;
  reg                 unmapped_q;

  wire [9:0]           start_dw  = {5'd0, get_past_rcb};
  wire [BEAT_BITS-1:0] beat      = started_q ? beat_q : start_dw[9:LANE_BITS];
  wire [BEAT_BITS-1:0] next_beat = beat + 1'b1;

  assign done_o   = r_valid_i && beat == get_last;
  assign failed_o = failed_q || r_failed_i;
  assign clean_o  = !failed_q;

  assign unmapped_o = failed_q ? unmapped_q : r_resp_i == `AA_RESP_DECERR;

  always @(posedge clk) begin
    if (r_valid_i) begin
      started_q <= 1'b1;
      beat_q    <= next_beat;
      failed_q  <= failed_o;
      if (!failed_o && &(beat | ~get_cut_mask)) good_dws_o <= {1'b0, {next_beat, {LANE_BITS{1'b0}}} - start_dw};
    end
    unmapped_q <= unmapped_o;
    if (rst || done_o) begin
      started_q  <= 1'b0;
      failed_q   <= 1'b0;
      good_dws_o <= 11'd0;
    end
  end

  // The pages of unfinished gets.
  reg  [INDEX_BITS-1:0] newest_q;
  reg  [INDEX_BITS-1:0] oldest_q;
  reg  [DEPTH-1:0]      unfinished_q;
  wire [DEPTH-1:0]      same_page;

  genvar g;
  generate
    for (g = 0; g < DEPTH; g = g + 1) begin : g_get
      reg [15:0] hash_q;
      assign same_page[g] = hash_q == fetch_i[`AA_FETCH_PAGE_HASH];
      always @(posedge clk) if (!unfinished_q[g]) hash_q <= fetch_i[`AA_FETCH_PAGE_HASH];
    end
  endgenerate

  assign hazard_o = |(same_page & unfinished_q);

  always @(posedge clk) begin
    if (push_i) begin
      unfinished_q[newest_q] <= 1'b1;
      newest_q               <= newest_q + 1'b1;
    end
    if (done_o) begin
      unfinished_q[oldest_q] <= 1'b0;
      oldest_q               <= oldest_q + 1'b1;
    end
    if (rst) begin
      unfinished_q <= 0;
      newest_q     <= 0;
      oldest_q     <= 0;
    end
  end
endmodule

`default_nettype wire
