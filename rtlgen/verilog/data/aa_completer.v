`include "aa_include.vh"
`default_nettype none

// Sends completions in the order of their answers, a beat a cycle and with no gap inside one.
// aa_pieces makes their headers, and an aa_stream their beats.
module aa_completer (
  input  wire                         clk,
  input  wire                         rst,
  output wire                         corrupt_o,
  output wire                         idle_o,           // no completion is owed

  input  wire                         push_i,
  input  wire [`AA_ANSWER_BITS-1:0]   answer_i,
  output wire                         room_o,           // see aa_level
  output wire                         ample_o,

  input  wire                         release_fence_i,  // see aa_pieces
  input  wire                         arrived_i,
  input  wire                         fetched_i,
  input  wire [`AA_FETCHED_BITS-1:0]  outcome_i,

  output wire                         buffer_idle_o,    // see aa_space
  output wire                         moves_o,
  output wire [`AA_POINTER_BITS-1:0]  needed_o,
  output wire                         read_o,           // see aa_buffer
  output wire [`AA_POINTER_BITS-1:0]  pointer_o,
  output wire [`AA_LANES-1:0]         used_o,
  input  wire [`AA_DATA_WIDTH-1:0]    lanes_i,

  output reg  [`AA_TLP_BEAT_BITS-1:0] tlp_o,
  output reg                          tlp_valid_o,
  input  wire                         tlp_ready_i
);
  // Implementation
  localparam WIDTH = `AA_DATA_WIDTH;
  localparam LANES = `AA_LANES;

  wire                    piece;
  wire [127:0]            new_hdr;
  wire [63:0]             new_reply;
  wire [`AA_RUN_BITS-1:0] new_run;
  wire                    finished;
  wire                    no_answer, no_header, waiting;
  wire                    headers_ready, runs_ready;
  wire [3:0]              corrupt;

  assign corrupt_o     = |corrupt;
  assign buffer_idle_o = no_answer && no_header;
  assign idle_o        = buffer_idle_o && !waiting && !tlp_valid_o;

  aa_level #(.LIMIT(`AA_GET_DEPTH)) u_level (
    .clk     (clk),
    .rst     (rst),
    .up_i    (push_i),
    .down_i  (finished),
    .empty_o (no_answer),
    .room_o  (room_o),
    .ample_o (ample_o)
  );

  // An answer comes from far, and through logic, so it rests here on its way into RAM.
  reg                       push_q;
  reg [`AA_ANSWER_BITS-1:0] answer_q;

  always @(posedge clk) {push_q, answer_q} <= {!rst && push_i, answer_i};

  aa_pieces u_pieces (
    .clk             (clk),
    .rst             (rst),
    .corrupt_o       (corrupt[0]),
    .push_i          (push_q),
    .answer_i        (answer_q),
    .finished_o      (finished),
    .release_fence_i (release_fence_i),
    .arrived_i       (arrived_i),
    .fetched_i       (fetched_i),
    .outcome_i       (outcome_i),
    .piece_push_o    (piece),
    .hdr_o           (new_hdr),
    .reply_o         (new_reply),
    .run_o           (new_run),
    .piece_ready_i   (headers_ready && runs_ready)
  );

  wire                    run_valid, run_ready;
  wire [`AA_RUN_BITS-1:0] run;
  wire [2:0]              unused_status;

  assign moves_o  = run_valid && run_ready;
  assign needed_o = run[`AA_RUN_SOURCE];

  aa_fifo #(.WIDTH(`AA_RUN_BITS), .DEPTH(2)) u_runs (
    .clk       (clk),
    .rst       (rst),
    .push_i    (piece),
    .data_i    (new_run),
    .ready_o   (runs_ready),
    .pop_i     (moves_o),
    .data_o    (run),
    .valid_o   (run_valid),
    .empty_o   (unused_status[0]),
    .corrupt_o (corrupt[1])
  );

  wire               room;
  wire               new_valid, new_sop, new_eop;
  wire               unused_tag;
  wire [LANES-1:0]   new_strb;
  wire [WIDTH/8-1:0] unused_enables;
  wire [WIDTH-1:0]   new_data;

  aa_stream #(.DW_BITS($clog2(`AA_MAX_PAYLOAD / 4))) u_stream (
    .clk         (clk),
    .rst         (rst),
    .run_valid_i (run_valid),
    .run_i       (run),
    .tag_i       (1'b0),
    .run_ready_o (run_ready),
    .room_i      (room),
    .read_o      (read_o),
    .pointer_o   (pointer_o),
    .used_o      (used_o),
    .lanes_i     (lanes_i),
    .valid_o     (new_valid),
    .starts_o    (new_sop),
    .ends_o      (new_eop),
    .tag_o       (unused_tag),
    .covered_o   (new_strb),
    .enables_o   (unused_enables),
    .data_o      (new_data)
  );

  // A header waits for its beats.
  wire [127:32] hdr;
  wire [63:0]   reply;
  wire          unused_hdr = &new_hdr[31:0];

  aa_fifo #(.WIDTH(96 + 64), .DEPTH(8)) u_headers (
    .clk       (clk),
    .rst       (rst),
    .push_i    (piece),
    .data_i    ({new_hdr[127:32], new_reply}),
    .ready_o   (headers_ready),
    .pop_i     (new_valid && new_eop),
    .data_o    ({hdr, reply}),
    .valid_o   (unused_status[1]),
    .empty_o   (no_header),
    .corrupt_o (corrupt[2])
  );

  // Without device TLBs only a flush has a reply, and its status has three bits.
  localparam [63:0] REPLY_BITS = `AA_DEVICE_TLBS ? {64{1'b1}} : `AA_LOGS != 0 ? 64'hffff_ffff_0000_0007 : 64'd0;

  reg [`AA_TLP_BEAT_BITS-1:0] new_beat;
  always @* begin
    new_beat[`AA_TLP_BEAT_HDR]            = {hdr, 32'd0};
    new_beat[`AA_TLP_BEAT_STRB]           = new_strb & {LANES{hdr[`AA_TLP_FMT_DATA]}};
    new_beat[`AA_TLP_BEAT_SOP]            = new_sop;
    new_beat[`AA_TLP_BEAT_EOP]            = new_eop;
    new_beat[`AA_TLP_BEAT_DATA]           = new_data;
    new_beat[`AA_TLP_BEAT_DATA_LSB +: 64] = new_data[63:0] | (reply & REPLY_BITS);
  end

  // The beats wait here. Room comes back before they run out, so the stream's pauses leave no gap.
  wire [`AA_TLP_BEAT_BITS-1:0] beat;
  wire                         free = !tlp_valid_o || tlp_ready_i;

  aa_fifo #(.WIDTH(`AA_TLP_BEAT_BITS), .DEPTH(16), .MARGIN(5)) u_beats (
    .clk       (clk),
    .rst       (rst),
    .push_i    (new_valid),
    .data_i    (new_beat),
    .ready_o   (room),
    .pop_i     (waiting && free),
    .data_o    (beat),
    .valid_o   (waiting),
    .empty_o   (unused_status[2]),
    .corrupt_o (corrupt[3])
  );

  reg vacant_q;  // !tlp_valid_o again, so that the enable of the wide register steers nothing else

  always @(posedge clk) begin
    if (vacant_q || tlp_ready_i) tlp_o <= beat;
    tlp_valid_o <= !rst && (waiting || !free);
    vacant_q    <= rst || (!waiting && free);
  end
endmodule

`default_nettype wire
