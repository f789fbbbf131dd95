`include "aa_include.vh"
`default_nettype none

// Reads the invalidation queue ahead of its use. Whenever it holds no descriptor,
// it reads one burst, up to IQT or the end of an aligned block, which never
// crosses the ring's end. No beat holds more than one descriptor, so nothing
// beyond IQT is read, and a beat that fails names its descriptor.
//
// If the queue's registers allow no read, it gives their error in place of a descriptor.
module aa_inval_fetch #(
  parameter SLOT_BITS = `AA_IQH_SLOT_WIDTH  // slots count 16 bytes, and so halves of a wide descriptor
) (
  input  wire                           clk,
  input  wire                           rst,
  output wire                           idle_o,        // no read is under way
  output wire                           corrupt_o,     // see aa_store

  input  wire                           on_i,          // GSTS.QIES; without it the next slot is 0
  input  wire [1:0]                     mode_i,        // the tables'
  input  wire [63:0]                    iqa_i,
  input  wire [SLOT_BITS-1:0]           tail_i,
  output reg                            behind_o,      // the next slot is not IQT; a cycle late
  input  wire                           allowed_i,     // a read may begin

  output wire                           valid_o,       // [until pop_i || discard_i]
  output wire [127:0]                   descriptor_o,  // the one in the next slot
  output wire                           upper_set_o,   // it is wide, and its upper half is not 0
  output wire [3:0]                     error_o,       // a QUEUE_ERROR code, or 0 if those two count
  output reg  [SLOT_BITS-1:0]           after_o,       // the slot after it; a cycle late
  input  wire                           pop_i,         // at most every second cycle
  input  wire                           discard_i,     // forget all that has been read, but for a descriptor that is popped

  output wire [`AA_READ_BITS-1:0]       read_o,        // see aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i
);
  // Implementation
  localparam BLOCK_BITS = `AA_SCALABLE ? 5 : 4;  // of a slot's number, within its block
  localparam RING_BITS  = $clog2(`AA_QUEUE_MIN_SLOTS);
  localparam SPAN_BITS  = SLOT_BITS + `AA_IQH_SLOT_LSB;  // of an offset in the largest ring
  localparam [1:0] IDLE = 2'd0, CHECK = 2'd1, ASK = 2'd2, READ = 2'd3;

  reg [1:0]           state_q;
  reg [SLOT_BITS-1:0] next_q;
  reg [SLOT_BITS-1:0] mask_q;
  reg                 popped_q;
  reg                 stale_q;  // what is read is dropped

  wire wide     = `AA_SCALABLE && iqa_i[`AA_IQA_DW];
  wire legacy   = mode_i == `AA_TTM_LEGACY;
  wire has_mode = legacy || (`AA_SCALABLE && (mode_i == `AA_TTM_SCALABLE || mode_i == `AA_TTM_ABORT));
  wire unused_fields = &{iqa_i, read_reply_i};

  // The next burst is worked out while none is under way.
  reg [3:0]            error_q;
  reg                  wide_q;
  reg [`AA_HAW-1:0]    addr_q;
  reg                  carry_q;    // into its bits from SPAN_BITS up, which follow a cycle later
  reg [BLOCK_BITS-1:0] tail_q;
  reg                  to_tail_q;  // IQT lies ahead in this block
  reg [BLOCK_BITS-1:0] more_q;     // slots after the first

  wire       bad_width  = `AA_SCALABLE ? !legacy && !wide : iqa_i[`AA_IQA_DW];
  wire       misaligned = wide && (tail_i[0] || next_q[0]);
  wire [3:0] error      = !has_mode           ? `AA_QUEUE_ERROR_MODE
                        : bad_width           ? `AA_QUEUE_ERROR_WIDTH
                        : |(tail_i & ~mask_q) ? `AA_QUEUE_ERROR_TAIL
                        : misaligned          ? `AA_QUEUE_ERROR_ALIGNMENT : 4'd0;

  wire [`AA_HAW-1:0] base   = {iqa_i[`AA_HAW-1:`AA_IQA_BASE_LSB], {`AA_IQA_BASE_LSB{1'b0}}};
  wire [SPAN_BITS:0] offset = {1'b0, next_q, {`AA_IQH_SLOT_LSB{1'b0}}};

  always @(posedge clk) begin
    mask_q   <= ~({SLOT_BITS{1'b1}} << RING_BITS << iqa_i[`AA_IQA_QS]);
    after_o  <= (next_q + {{(SLOT_BITS-2){1'b0}}, wide, !wide}) & mask_q;
    behind_o <= next_q != tail_i;
    if (pop_i) next_q <= after_o;
    if (rst || !on_i) next_q <= 0;

    if (state_q == IDLE) begin
      error_q   <= error;
      wide_q    <= wide;
      tail_q    <= tail_i[BLOCK_BITS-1:0];
      to_tail_q <= tail_i[SLOT_BITS-1:BLOCK_BITS] == next_q[SLOT_BITS-1:BLOCK_BITS] && tail_i[BLOCK_BITS-1:0] > next_q[BLOCK_BITS-1:0];

      {carry_q, addr_q[SPAN_BITS-1:0]} <= {1'b0, base[SPAN_BITS-1:0]} + offset;
    end
    if (state_q == CHECK) begin
      more_q                      <= (tail_q & {BLOCK_BITS{to_tail_q}}) + ~next_q[BLOCK_BITS-1:0];
      addr_q[`AA_HAW-1:SPAN_BITS] <= base[`AA_HAW-1:SPAN_BITS] + `AA_WHOLE(carry_q, 1, `AA_HAW - SPAN_BITS);
    end
  end

  // A beat is a descriptor, or as much of one as the port has room for.
  wire [2:0] descriptor_size = wide_q ? 3'd5 : 3'd4;
  wire [2:0] size            = descriptor_size > `AA_BEAT_SIZE ? `AA_BEAT_SIZE : descriptor_size;
  wire [7:0] more            = `AA_WHOLE(more_q, BLOCK_BITS, 8);

  reg [`AA_BURST_BITS-1:0] burst;
  always @* begin
    burst                 = 0;
    burst[`AA_BURST_ADDR] = addr_q;
    burst[`AA_BURST_LEN]  = size == 3'd3 ? {more[6:0], 1'b1} : size == 3'd5 ? more >> 1 : more;
    burst[`AA_BURST_SIZE] = size;
  end

  assign read_o[`AA_READ_VALID] = state_q == ASK;
  assign read_o[`AA_READ_BURST] = burst;

  wire arrives = read_reply_i[`AA_READ_REPLY_VALID_LSB + `AA_READ_ID_QUEUE];

  wire         whole;
  wire [127:0] descriptor;
  wire         upper_set;
  wire         unreadable;

  aa_inval_beats u_beats (
    .clk          (clk),
    .start_i      (state_q != READ),
    .slot_i       (addr_q[`AA_IQH_SLOT_LSB +: 2]),
    .wide_i       (wide_q),
    .valid_i      (arrives),
    .data_i       (read_reply_i[`AA_READ_REPLY_DATA]),
    .failed_i     (read_reply_i[`AA_READ_REPLY_FAILED]),
    .whole_o      (whole),
    .descriptor_o (descriptor),
    .upper_set_o  (upper_set),
    .unreadable_o (unreadable)
  );

  reg  ended_q;  // the burst's last beat came in the cycle before
  wire refused = state_q == CHECK && behind_o && error_q != 4'd0;
  wire queued;
  wire empty;
  wire unused_ready;

  aa_fifo #(.WIDTH(4 + 1 + 128), .DEPTH(1 << BLOCK_BITS), .REGISTERED(1)) u_descriptors (
    .clk       (clk),
    .rst       (rst || stale_q),
    .push_i    (whole || refused),
    .data_i    ({state_q == CHECK ? error_q : unreadable ? `AA_QUEUE_ERROR_FETCH : 4'd0, upper_set, descriptor}),
    .ready_o   (unused_ready),
    .pop_i     (pop_i),
    .data_o    ({error_o, upper_set_o, descriptor_o}),
    .valid_o   (queued),
    .empty_o   (empty),
    .corrupt_o (corrupt_o)
  );

  assign valid_o = queued && !stale_q;
  assign idle_o  = state_q == IDLE;

  always @(posedge clk) begin
    ended_q  <= arrives && read_reply_i[`AA_READ_REPLY_LAST];
    popped_q <= pop_i;
    stale_q  <= rst || discard_i || (stale_q && !idle_o);
    case (state_q)
      IDLE:    if (allowed_i && behind_o && empty && !popped_q && !stale_q) state_q <= CHECK;
      CHECK:   state_q <= behind_o && error_q == 4'd0 ? ASK : IDLE;
      ASK:     if (read_reply_i[`AA_READ_REPLY_READY_LSB + `AA_READ_ID_QUEUE]) state_q <= READ;
      default: if (ended_q) state_q <= IDLE;
    endcase
    if (rst) state_q <= IDLE;
  end
endmodule

`default_nettype wire
