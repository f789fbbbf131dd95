`include "aa_include.vh"
`default_nettype none

// Cuts answers into completions, in order (architecture/requests.md). A get is cut into the
// largest pieces that MPS and RCB allow. A piece is given once all its data has arrived
// unharmed; the one that memory failed becomes a CA completion, or a UR if nothing is at the
// address, and ends the request. A piece takes two cycles.
module aa_pieces (
  input  wire                        clk,
  input  wire                        rst,
  output wire                        corrupt_o,

  input  wire                        push_i,           // at most AA_GET_DEPTH are unfinished
  input  wire [`AA_ANSWER_BITS-1:0]  answer_i,
  output wire                        finished_o,       // the oldest gives its last piece
  input  wire                        release_fence_i,  // the oldest fence still held may leave

  input  wire                        arrived_i,        // for the buffered answers, in order: one more piece has,
  input  wire                        fetched_i,        // or else the outcome for all the rest
  input  wire [`AA_FETCHED_BITS-1:0] outcome_i,        // with arrived_i, it is not FAILED

  output reg                         piece_push_o,     // [free] piece_ready_i was high in the last cycle
  output reg  [127:0]                hdr_o,
  output reg  [63:0]                 reply_o,          // its data, if that is not in the get buffer; otherwise 0
  output reg  [`AA_RUN_BITS-1:0]     run_o,
  input  wire                        piece_ready_i
);
  // Implementation
  localparam [10:0] PIECE_MASK = ~(~11'd0 << $clog2(`AA_MAX_PAYLOAD / 2));  // the bits that a piece's length has

  // An answer has one report more than it has whole pieces of 128 bytes, and one for a part of that.
  localparam REPORTS = 1 << $clog2(2 * `AA_GET_DEPTH + 4 * `AA_GET_DWS / `AA_MIN_PAYLOAD);

  wire                       queued;
  wire [`AA_ANSWER_BITS-1:0] next;
  reg                        vacant_q;
  wire [1:0]                 corrupt;

  assign corrupt_o = |corrupt;

  aa_queue #(.WIDTH(`AA_ANSWER_BITS), .DEPTH(`AA_GET_DEPTH)) u_answers (
    .clk       (clk),
    .rst       (rst),
    .push_i    (push_i),
    .data_i    (answer_i),
    .pop_i     (queued && vacant_q),
    .data_o    (next),
    .valid_o   (queued),
    .corrupt_o (corrupt[0])
  );

  // The answer that is being cut. Its length, byte count, lower address and source move on.
  reg                       judging_q;  // whether its next piece is due
  reg                       moving_q;   // on to another piece
  reg [`AA_ANSWER_BITS-1:0] answer_q;
  reg                       first_q;
  reg                       last_q;     // what remains is one piece
  reg [10:0]                cut_q;      // otherwise this piece's length,
  reg [10:0]                rest_q;     // and what follows it
  reg                       aborts_q;
  reg                       unmapped_q;

  wire        buffered = answer_q[`AA_ANSWER_BUFFERED];
  wire        fence    = answer_q[`AA_ANSWER_FENCE];
  wire [10:0] left     = answer_q[`AA_ANSWER_LENGTH];
  wire [6:0]  lower    = answer_q[`AA_ANSWER_LOWER_ADDR];
  wire [10:0] mps      = `AA_MPS_DWS(answer_q[`AA_ANSWER_MPS]);
  wire [10:0] cut      = cut_q & PIECE_MASK;

  wire       reported, covers_rest, failed, unmapped;
  wire       no_fence;
  wire       due  = judging_q && piece_ready_i && (buffered ? reported : !fence || !no_fence);
  wire       ends = last_q || (buffered && failed);
  wire [1:0] unused_room;
  wire       unused_fields = &{answer_q, outcome_i};

  aa_queue #(.WIDTH(3), .DEPTH(REPORTS)) u_reports (
    .clk       (clk),
    .rst       (rst),
    .push_i    (arrived_i || fetched_i),
    .data_i    ({fetched_i, outcome_i[`AA_FETCHED_FAILED], outcome_i[`AA_FETCHED_UNMAPPED]}),
    .pop_i     (due && buffered && (!covers_rest || ends)),
    .data_o    ({covers_rest, failed, unmapped}),
    .valid_o   (reported),
    .corrupt_o (corrupt[1])
  );

  aa_level #(.LIMIT(`AA_GET_DEPTH)) u_fences (
    .clk     (clk),
    .rst     (rst),
    .up_i    (release_fence_i),
    .down_i  (piece_push_o && fence),
    .empty_o (no_fence),
    .room_o  (unused_room[0]),
    .ample_o (unused_room[1])
  );

  assign finished_o = piece_push_o && vacant_q;

  wire [10:0] next_mps = `AA_MPS_DWS(next[`AA_ANSWER_MPS]);
  wire [4:0]  past_rcb = next[`AA_ANSWER_LOWER_ADDR_LSB + 2 +: 5] & {next[`AA_ANSWER_RCB], 4'hf};

  always @(posedge clk) begin
    vacant_q     <= rst || (vacant_q ? !queued : due && ends);
    judging_q    <= !rst && ((vacant_q && queued) || moving_q || (judging_q && !due));
    moving_q     <= !rst && due && !ends;
    piece_push_o <= !rst && due;
    aborts_q     <= buffered && failed;
    unmapped_q   <= unmapped;
    rest_q       <= left - cut;
    if (vacant_q) begin
      answer_q <= next;
      first_q  <= 1'b1;
      last_q   <= next[`AA_ANSWER_LENGTH] <= next_mps;
      cut_q    <= next_mps - {6'd0, past_rcb};
    end else if (moving_q) begin
      first_q <= 1'b0;
      last_q  <= rest_q <= mps;
      cut_q   <= mps;

      answer_q[`AA_ANSWER_LENGTH]     <= rest_q;
      answer_q[`AA_ANSWER_BYTE_COUNT] <= answer_q[`AA_ANSWER_BYTE_COUNT] - {cut[9:0], 2'd0} + {10'd0, lower[1:0]};
      answer_q[`AA_ANSWER_LOWER_ADDR] <= {lower[6:2] + cut[4:0], 2'd0};
      answer_q[`AA_ANSWER_SOURCE]     <= answer_q[`AA_ANSWER_SOURCE] + {{(`AA_POINTER_BITS-11){1'b0}}, cut};
    end
  end

  wire [10:0] length   = aborts_q ? 11'd0 : (last_q ? left : cut) & PIECE_MASK;
  wire        has_data = !aborts_q && answer_q[`AA_ANSWER_STATUS] == `AA_STATUS_SC;
  wire [10:0] last_dw  = has_data ? ((last_q ? left : cut) - 11'd1) & (PIECE_MASK >> 1) : 11'd0;
  wire [2:0]  attr     = answer_q[`AA_ANSWER_ATTR] & {answer_q[`AA_ANSWER_IDO], 2'b11};
  wire [63:0] entry    = `AA_DEVICE_TLBS ? `AA_WHOLE(answer_q[`AA_ANSWER_ENTRY], `AA_ENTRY_BITS, 64) : 64'd0;
  wire        unused_length = length[10];

  always @* begin
    hdr_o                     = 128'd0;
    hdr_o[`AA_TLP_FMT_DATA]   = has_data;
    hdr_o[`AA_TLP_TYPE]       = answer_q[`AA_ANSWER_LOCKED] ? `AA_TYPE_CPL_LOCKED : `AA_TYPE_CPL;
    hdr_o[`AA_TLP_TC]         = answer_q[`AA_ANSWER_TC];
    hdr_o[`AA_TLP_LENGTH]     = length[9:0];
    hdr_o[`AA_CPL_COMPLETER]  = answer_q[`AA_ANSWER_ID];
    hdr_o[`AA_CPL_STATUS]     = !aborts_q ? answer_q[`AA_ANSWER_STATUS] : unmapped_q ? `AA_STATUS_UR : `AA_STATUS_CA;
    hdr_o[`AA_CPL_BYTE_COUNT] = answer_q[`AA_ANSWER_BYTE_COUNT];
    hdr_o[`AA_CPL_REQUESTER]  = answer_q[`AA_ANSWER_SID];
    hdr_o[`AA_CPL_LOWER_ADDR] = lower;
    {hdr_o[`AA_TLP_TAG9], hdr_o[`AA_TLP_TAG8], hdr_o[`AA_CPL_TAG]} = answer_q[`AA_ANSWER_TAG];
    {hdr_o[`AA_TLP_IDO], hdr_o[`AA_TLP_RO], hdr_o[`AA_TLP_NS]}     = attr;

    reply_o[`AA_FLUSH_REPLY_STATUS]  = entry[`AA_FLUSH_REPLY_STATUS] | {29'd0, answer_q[`AA_ANSWER_FLUSH_STATUS]};
    reply_o[`AA_FLUSH_REPLY_DROPPED] = entry[`AA_FLUSH_REPLY_DROPPED] | answer_q[`AA_ANSWER_DROPPED];

    // Any other piece has at most two DWs, so without byte enables it takes nothing from the buffer.
    run_o                    = 0;
    run_o[`AA_RUN_SOURCE]    = answer_q[`AA_ANSWER_SOURCE];
    run_o[`AA_RUN_LAST]      = last_dw;
    run_o[`AA_RUN_LAST_BEAT] = last_dw[10:`AA_LANE_BITS];
    if (buffered && !aborts_q) begin
      run_o[`AA_RUN_FIRST_BE] = first_q ? answer_q[`AA_ANSWER_FIRST_BE] : 4'hf;
      run_o[`AA_RUN_LAST_BE]  = last_q ? `AA_LAST_BYTES(answer_q[`AA_ANSWER_LAST_BE]) : 4'hf;
    end
  end
endmodule

`default_nettype wire
