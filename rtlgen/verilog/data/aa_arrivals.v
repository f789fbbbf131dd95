`include "aa_include.vh"
`default_nettype none

// Follows the beats of gets as memory returns them, and tells which of their pieces have
// arrived unharmed (architecture/requests.md). Each pulse comes two cycles after its beat.
//
// A get that exceeds MPS is cut every MPS bytes, counted from the RCB boundary before it.
// Beats are numbered from there too, each by its lane 0, so the beat that completes a piece
// has the same number wherever the data lies.
module aa_arrivals (
  input  wire                           clk,
  input  wire                           rst,
  output wire                           corrupt_o,

  input  wire                           push_i,        // a burst is taken
  input  wire                           closes_i,      // it is its get's last
  input  wire [`AA_CUTS_BITS-1:0]       cuts_i,
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i,  // see aa_axi_read

  output reg                            piece_o,       // a beat that is not its get's last completes a piece, and none has failed
  output reg                            done_o,        // [free] a get's last beat has come
  output reg  [`AA_FETCHED_BITS-1:0]    outcome_o,     // these three count with done_o; with piece_o, FAILED is low
  output reg                            record_o,      // its FETCH's
  output reg                            reply_o
);
  // Implementation
  localparam LANE_BITS = `AA_LANE_BITS;
  localparam BEAT_BITS = 11 - LANE_BITS;
  localparam BURSTS    = (`AA_DATA_WIDTH == 64 ? 2 : 1) * (`AA_ANSWERS ? 2 : 1);  // of a get, at most

  wire arrives = read_reply_i[`AA_READ_REPLY_VALID_LSB + `AA_READ_ID_GET];
  wire r_last  = read_reply_i[`AA_READ_REPLY_LAST];

  wire                     closes;
  wire [`AA_CUTS_BITS-1:0] cuts;
  wire                     unused_valid;

  aa_queue #(.WIDTH(1 + `AA_CUTS_BITS), .DEPTH(BURSTS * `AA_GET_DEPTH), .FAST(1)) u_bursts (
    .clk       (clk),
    .rst       (rst),
    .push_i    (push_i),
    .data_i    ({closes_i, cuts_i}),
    .pop_i     (arrives && r_last),
    .data_o    ({closes, cuts}),
    .valid_o   (unused_valid),
    .corrupt_o (corrupt_o)
  );

  wire [10:0] past_rcb = {6'd0, cuts[`AA_CUTS_PAST_RCB]};
  wire        early    = `AA_ANSWERS && `AA_LANES > 8 && cuts[`AA_CUTS_EARLY];

  // The beat that has just arrived.
  reg                     valid_q;
  reg                     first_q;
  reg                     last_q;  // also after reset
  reg [BEAT_BITS-1:0]     count_q;  // its number, plus 1
  reg                     may_end_q;
  reg                     failed_q;  // it, or one before it
  reg                     unmapped_q;
  reg [`AA_CUTS_BITS-1:0] cuts_q;

  always @(posedge clk) begin
    valid_q <= arrives;
    if (arrives) begin
      first_q   <= last_q;
      last_q    <= r_last && closes;
      count_q   <= (last_q ? past_rcb[10:LANE_BITS] : count_q) + {{(BEAT_BITS-1){1'b0}}, !(last_q && early)};
      may_end_q <= !cuts[`AA_CUTS_WHOLE] && !(last_q && early);
      failed_q  <= read_reply_i[`AA_READ_REPLY_FAILED] || (failed_q && !last_q);
      cuts_q    <= cuts;
      if (last_q || !failed_q) unmapped_q <= read_reply_i[`AA_READ_REPLY_RESP] == `AA_RESP_DECERR;
    end
    if (rst) begin
      valid_q <= 1'b0;
      last_q  <= 1'b1;
    end
  end

  wire [10:0] reached  = {count_q, {LANE_BITS{1'b0}}};
  wire        complete = valid_q && may_end_q && !failed_q && (reached & (`AA_MPS_DWS(cuts_q[`AA_CUTS_MPS]) - 11'd1)) == 11'd0;
  wire        unused_fields = &{read_reply_i, past_rcb, cuts_q};

  always @(posedge clk) begin
    piece_o  <= !rst && complete && !last_q;
    done_o   <= !rst && valid_q && last_q;
    record_o <= cuts_q[`AA_CUTS_RECORD];
    reply_o  <= cuts_q[`AA_CUTS_REPLY];

    outcome_o[`AA_FETCHED_FAILED]   <= failed_q;
    outcome_o[`AA_FETCHED_UNMAPPED] <= unmapped_q;
    if (`AA_LOGS != 0 && complete) outcome_o[`AA_FETCHED_GOOD_DWS] <= reached - {6'd0, cuts_q[`AA_CUTS_PAST_RCB]};
    else if (valid_q && first_q) outcome_o[`AA_FETCHED_GOOD_DWS] <= 11'd0;
  end
endmodule

`default_nettype wire
