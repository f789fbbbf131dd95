`include "aa_include.vh"
`default_nettype none

// Reads the entry that each fetch of a context wants next. Reads pass through a queue of reads
// in flight and leave in order, each for one cycle. There is room for one for each request.
module aa_context_reads #(
  parameter BYTES = 16  // of the largest entry: 16 or 64
) (
  input  wire                           clk,
  input  wire                           rst,

  input  wire                           push_i,   // only while ready_o
  input  wire [`AA_SEARCH_BITS-1:0]     fetch_i,
  input  wire [`AA_HAW-1:0]             addr_i,
  input  wire [2:0]                     size_i,   // as AxSIZE, to which the address is aligned
  output reg                            ready_o,  // low in the cycle after a push

  output reg                            valid_o,  // [free]
  output reg  [`AA_SEARCH_BITS-1:0]     fetch_o,
  output reg  [8*BYTES-1:0]             entry_o,  // the bits above its size mean nothing
  output reg                            unreadable_o,

  output wire [`AA_READ_BITS-1:0]       read_o,   // see aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i,
  output wire                           corrupt_o // see aa_store
);
  // Implementation
  localparam PIECE = BYTES == 16 && `AA_DATA_WIDTH > 64 ? 128 : 64;  // no entry is smaller, nor a beat
  localparam LANES = `AA_DATA_WIDTH / PIECE;
  localparam BEATS = (8 * BYTES + `AA_DATA_WIDTH - 1) / `AA_DATA_WIDTH;

  localparam LANE_BITS = 3;
  localparam [LANE_BITS-1:0] LANE_MASK = {LANES > 4, LANES > 2, LANES > 1};

  wire                      arrives = read_reply_i[`AA_READ_REPLY_VALID_LSB + `AA_READ_ID_CONTEXT];
  wire                      last    = read_reply_i[`AA_READ_REPLY_LAST];
  wire [`AA_DATA_WIDTH-1:0] data    = read_reply_i[`AA_READ_REPLY_DATA];
  wire                      several = BEATS > 1 && size_i > `AA_BEAT_SIZE;
  wire                      unused_reply = &read_reply_i;

  reg [`AA_BURST_BITS-1:0] burst_q;

  assign read_o[`AA_READ_VALID] = !ready_o;
  assign read_o[`AA_READ_BURST] = burst_q;

  always @(posedge clk) begin
    ready_o <= rst || (ready_o ? !push_i : read_reply_i[`AA_READ_REPLY_READY_LSB + `AA_READ_ID_CONTEXT]);
    if (ready_o) begin
      burst_q[`AA_BURST_LOCK]     <= 1'b0;
      burst_q[`AA_BURST_KEEP_OUT] <= 1'b0;
      burst_q[`AA_BURST_ADDR]     <= addr_i;
      burst_q[`AA_BURST_LEN]      <= several ? {5'd0, ~(3'b111 << (size_i - `AA_BEAT_SIZE))} : 8'd0;
      burst_q[`AA_BURST_SIZE]     <= several ? `AA_BEAT_SIZE : size_i;
    end
  end

  wire [`AA_SEARCH_BITS-1:0] fetch;
  wire [LANE_BITS-1:0]      lane;  // where the entry starts in its first beat
  wire [2:0]                unused_status;

  aa_fifo #(.WIDTH(LANE_BITS + `AA_SEARCH_BITS), .DEPTH(`AA_QUEUE_DEPTH), .REGISTERED(1)) u_in_flight (
    .clk       (clk),
    .rst       (rst),
    .push_i    (push_i),
    .data_i    ({addr_i[$clog2(PIECE / 8) +: LANE_BITS], fetch_i}),
    .ready_o   (unused_status[0]),
    .pop_i     (arrives && last),
    .data_o    ({lane, fetch}),
    .valid_o   (unused_status[1]),
    .empty_o   (unused_status[2]),
    .corrupt_o (corrupt_o)
  );

  reg [BEATS-1:0] beat_q;  // one-hot: the next to arrive

  // A piece follows the port until its beat has come.
  genvar p;
  generate
    for (p = 0; p < 8 * BYTES / PIECE; p = p + 1) begin : g_piece
      localparam [LANE_BITS-1:0] OFFSET = p;

      wire [LANE_BITS-1:0] source = (p < LANES ? lane | OFFSET : OFFSET) & LANE_MASK;

      always @(posedge clk) if (BEATS == 1 || beat_q[p / LANES]) entry_o[p*PIECE +: PIECE] <= data[source*PIECE +: PIECE];
    end
  endgenerate

  always @(posedge clk) begin
    valid_o <= !rst && arrives && last;
    fetch_o <= fetch;
    if (arrives) begin
      beat_q       <= last ? 1 : beat_q << 1;
      unreadable_o <= (BEATS > 1 && !beat_q[0] && unreadable_o) || read_reply_i[`AA_READ_REPLY_FAILED];
    end
    if (rst) beat_q <= 1;
  end
endmodule

`default_nettype wire
