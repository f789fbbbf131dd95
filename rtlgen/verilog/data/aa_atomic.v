`include "aa_include.vh"
`default_nettype none

// Performs an atomic as an AXI exclusive pair (architecture/requests.md). It
// runs alone: no earlier request is still using memory, and no later one has a
// turn while busy_o is high.
//
// To the rest of the unit it looks like a get. It stores a block of
// AA_ATOMIC_BLOCK_DWS in the get buffer, holding the payload if it has a record, and then
// the old value, or zeros for that if it failed; done_o comes a cycle before the block's last beat.
//
// All is done a DW at a time. A step takes a DW of the payload, one of the old value, or
// both, compares and adds them, and shifts the sum into a beat. Steps go round and round
// an operand, so the beat holds it in every place where it could be wanted. A step takes
// four cycles, and one begins in every cycle. The payload is loaded while memory is read.
module aa_atomic (
  input  wire                            clk,
  input  wire                            rst,
  output wire                            corrupt_o,

  input  wire                            start_i,
  input  wire [`AA_FETCH_BITS-1:0]       fetch_i,
  input  wire [`AA_POINTER_BITS-1:0]     payload_start_i,    // its payload's place in the payload buffer
  output reg                             busy_o,

  output reg                             operand_read_o,     // asks for one DW of the payload buffer,
  output reg  [`AA_POINTER_BITS-1:0]     operand_pointer_o,
  input  wire                            operand_valid_i,    // which comes some cycles later
  input  wire [31:0]                     operand_i,

  output reg                             store_o,            // a beat of the block enters the get buffer
  output reg  [`AA_DATA_WIDTH-1:0]       beat_o,
  output reg                             done_o,             // [answers start_i]
  output reg                             failed_o,           // these three count with done_o
  output reg                             unmapped_o,         // it failed because its read had DECERR
  output reg                             record_o,           // its AA_FETCH_RECORD

  output wire [`AA_READ_BITS-1:0]        read_o,             // see aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0]  read_reply_i,

  output wire [`AA_WRITE_BITS-1:0]       write_o,            // see aa_axi_write
  input  wire [`AA_CLIENTS-1:0]          aw_ready_i,
  input  wire [`AA_WRITE_REPLY_BITS-1:0] write_reply_i
);
  // Implementation
  localparam WIDTH     = `AA_DATA_WIDTH;
  localparam LANE_BITS = `AA_LANE_BITS;
  localparam NARROW    = WIDTH == 64;             // the largest operand takes two beats
  localparam OLD_BITS  = NARROW ? 2 : LANE_BITS;  // number the DWs that are kept of the read
  localparam TRY_BITS  = $clog2(`AA_ATOMIC_TRIES);

  // The bits of state_q, of which a busy atomic has one set besides LOAD.
  localparam LOAD = 0, ASK = 1, READ = 2, JUDGE = 3, COMPARE = 4, BUILD = 5, OFFER = 6, WRITE = 7, ANSWER = 8, STORE = 9;

  reg [STORE:LOAD]           state_q;
  reg                        idle_q;
  reg [2:0]                  loaded_q;        // DWs of the payload
  reg [3:0]                  step_q;          // the next to begin
  reg                        taking_q;        // the second cycle of a step,
  reg                        adding_q;        // the third,
  reg                        shifting_q;      // and the fourth
  reg [TRY_BITS-1:0]         retries_q;
  reg                        last_try_q;
  reg                        adds_q;
  reg                        compares_q;
  reg [`AA_HAW-1:2]          addr_q;
  reg [2:0]                  payload_mask_q;  // its DWs, less one
  reg [1:0]                  operand_mask_q;
  reg [`AA_POINTER_BITS-1:0] start_q;

  wire [2:0] payload_mask = fetch_i[`AA_FETCH_LENGTH_LSB +: 3] - 3'd1;
  wire       is_cas       = fetch_i[`AA_FETCH_KIND] == `AA_KIND_CAS;
  wire       unused_inputs = &{fetch_i, read_reply_i, aw_ready_i, write_reply_i};

  always @(posedge clk) begin
    if (idle_q) begin
      adds_q         <= fetch_i[`AA_FETCH_KIND] == `AA_KIND_FETCH_ADD;
      compares_q     <= is_cas;
      addr_q         <= {fetch_i[`AA_FETCH_PAGE], fetch_i[`AA_FETCH_OFFSET_LSB +: 10]};
      payload_mask_q <= payload_mask;
      operand_mask_q <= is_cas ? payload_mask[2:1] : payload_mask[1:0];
      record_o       <= fetch_i[`AA_FETCH_RECORD];
      start_q        <= payload_start_i;
    end
  end

  // The memory port.
  wire       ar_taken = state_q[ASK] && read_reply_i[`AA_READ_REPLY_READY_LSB + `AA_READ_ID_ATOMIC];
  wire       r_valid  = read_reply_i[`AA_READ_REPLY_VALID_LSB + `AA_READ_ID_ATOMIC];
  wire [1:0] r_resp   = read_reply_i[`AA_READ_REPLY_RESP];
  wire       r_ends   = r_valid && read_reply_i[`AA_READ_REPLY_LAST];
  wire       w_taken  = write_reply_i[`AA_WRITE_REPLY_READY_LSB + `AA_WRITE_ID_ATOMIC];
  wire       answered = write_reply_i[`AA_WRITE_REPLY_VALID_LSB + `AA_WRITE_ID_ATOMIC];
  wire [1:0] b_resp   = write_reply_i[`AA_WRITE_REPLY_RESP];

  // A second beat has no burst of its own, and spends a cycle in OFFER while its last step ends.
  wire two_beats  = NARROW && operand_mask_q[1];
  wire is_second  = NARROW && !step_q[1];  // of a beat that has been built
  wire has_second = two_beats && step_q[1];
  wire offered    = state_q[OFFER] && (is_second || aw_ready_i[`AA_WRITE_ID_ATOMIC]);

  reg [`AA_BURST_BITS-1:0] burst;
  always @* begin
    burst                 = 0;
    burst[`AA_BURST_ADDR] = {addr_q, 2'd0};
    burst[`AA_BURST_LEN]  = {7'd0, two_beats};
    burst[`AA_BURST_SIZE] = !operand_mask_q[0] ? 3'd2 : !operand_mask_q[1] || NARROW ? 3'd3 : 3'd4;
    burst[`AA_BURST_LOCK] = 1'b1;
  end

  assign read_o[`AA_READ_VALID] = state_q[ASK];
  assign read_o[`AA_READ_BURST] = burst;

  assign write_o[`AA_WRITE_BURST_VALID] = state_q[OFFER] && !is_second;
  assign write_o[`AA_WRITE_BURST]       = burst;
  assign write_o[`AA_WRITE_BEAT_VALID]  = state_q[WRITE];
  assign write_o[`AA_WRITE_DATA]        = beat_o;

  wire [3:0] operand_mask = {2'd0, operand_mask_q};

  genvar l;
  generate
    for (l = 0; l < `AA_LANES; l = l + 1) begin : g_lane
      localparam [31:0] LANE = l;
      assign write_o[`AA_WRITE_STRB_LSB + 4*l +: 4] =
        {4{((addr_q[2 +: LANE_BITS] ^ LANE[LANE_BITS-1:0]) & ~operand_mask[LANE_BITS-1:0]) == 0}};
    end
  endgenerate

  // The old value, as memory returns it.
  reg [(32<<OLD_BITS)-1:0] old_q;
  reg                      r_failed_q;  // an earlier beat has

  generate
    if (NARROW) begin : g_two_beats
      wire upper = two_beats ? read_reply_i[`AA_READ_REPLY_LAST] : addr_q[3];

      always @(posedge clk) begin
        if (r_valid && !upper) old_q[63:0] <= read_reply_i[`AA_READ_REPLY_DATA];
        if (r_valid && upper) old_q[127:64] <= read_reply_i[`AA_READ_REPLY_DATA];
      end
    end else begin : g_one_beat
      always @(posedge clk) if (state_q[READ]) old_q <= read_reply_i[`AA_READ_REPLY_DATA];
    end
  endgenerate

  // A step. The last operand is the one to add or store; a CAS compares the one before.
  reg [OLD_BITS-1:0] old_index_q;      // these four are of the step in its second cycle
  reg [2:0]          payload_index_q;
  reg                no_payload_q;     // it takes 0 for that DW,
  reg                no_old_q;         // or for this one
  reg [1:0]          chained_q;        // that step, and the one in its third cycle, takes the carry of the one before
  reg [31:0]         a_q;
  reg [31:0]         b_q;
  reg                carry_q;
  reg                differs_q;
  reg                equal_q;

  wire       equal     = equal_q && !differs_q;
  wire       keeps_old = compares_q && !equal;
  wire       in_upper  = step_q[3];  // the block's second half
  wire [3:0] inner     = step_q & operand_mask;
  wire [2:0] beyond    = state_q[BUILD] ? 3'b111 : state_q[STORE] ? step_q[2:0] : 3'b000;

  wire [31:0] payload_dw;
  wire [31:0] old_dw;

  aa_store #(.WIDTH(32), .DEPTH(8)) u_payload (
    .clk           (clk),
    .write_i       (operand_valid_i),
    .write_index_i (loaded_q),
    .write_data_i  (operand_i),
    .read_i        (1'b1),
    .read_index_i  (payload_index_q),
    .read_data_o   (payload_dw),
    .used_i        (taking_q),
    .corrupt_o     (corrupt_o)
  );

  aa_mux #(.WORDS(1 << OLD_BITS), .WIDTH(32)) u_old (
    .select_i (old_index_q),
    .words_i  (old_q),
    .word_o   (old_dw)
  );

  // The third cycle adds each byte alone, and the fourth adds the carries.
  reg [31:0] bytes_q;
  reg [3:0]  makes_q;   // by byte: it makes a carry,
  reg [3:0]  passes_q;  // or would pass one on
  reg [31:0] sum;
  reg        carry;
  integer adder, carrier;

  always @(posedge clk) begin
    for (adder = 0; adder < 4; adder = adder + 1) begin
      {makes_q[adder], bytes_q[8*adder +: 8]} <= {1'b0, a_q[8*adder +: 8]} + {1'b0, b_q[8*adder +: 8]};
      passes_q[adder]                         <= &(a_q[8*adder +: 8] ^ b_q[8*adder +: 8]);
    end
  end

  always @* begin
    carry = carry_q;
    for (carrier = 0; carrier < 4; carrier = carrier + 1) begin
      sum[8*carrier +: 8] = bytes_q[8*carrier +: 8] + {7'd0, carry};
      carry               = makes_q[carrier] || (passes_q[carrier] && carry);
    end
  end

  always @(posedge clk) begin
    old_index_q     <= addr_q[2 +: OLD_BITS] | inner[OLD_BITS-1:0];
    payload_index_q <= inner[2:0] | (beyond & payload_mask_q & ~operand_mask[2:0]);
    no_payload_q    <= state_q[STORE] ? in_upper : state_q[BUILD] && keeps_old;
    no_old_q        <= state_q[STORE] ? !in_upper || failed_o : state_q[BUILD] && !keeps_old && !adds_q;
    chained_q       <= {chained_q[0], adds_q && inner != 4'd0};
    a_q             <= no_payload_q ? 32'd0 : payload_dw;
    b_q             <= no_old_q ? 32'd0 : old_dw;
    carry_q         <= chained_q[1] && carry;
    differs_q       <= adding_q && state_q[COMPARE] && a_q != b_q;
    equal_q         <= state_q[JUDGE] || equal;
    if (shifting_q) beat_o <= {sum, beat_o[WIDTH-1:32]};
  end

  // The sequence.
  reg       loading_q;  // a DW has been asked for
  reg [2:0] fills_q;    // from the step in its second cycle on: it fills a beat of the block,
  reg [1:0] last_q;     // and is the last of its state

  // Only a record reads the block's first half. Without one, a single step stands for all that a beat has of it.
  localparam [31:0] SKIPPED = (`AA_LANES - 1) % 8;

  wire [3:0] step = step_q | (state_q[STORE] && !record_o && !in_upper ? SKIPPED[3:0] : 4'd0);

  wire begins     = (state_q[COMPARE] || state_q[BUILD] || state_q[STORE]) && last_q == 2'b00;
  wire fills      = state_q[STORE] && &step[LANE_BITS-1:0];
  wire is_last    = state_q[STORE] ? &step_q : state_q[BUILD] ? &step_q[LANE_BITS-1:0] : &step_q[1:0];
  wire loaded     = operand_valid_i && loaded_q == payload_mask_q;
  wire judged     = state_q[JUDGE] && !state_q[LOAD];
  wire compared   = state_q[COMPARE] && last_q[1];
  wire built      = state_q[BUILD] && last_q[1];
  wire stored     = state_q[STORE] && last_q[1];
  wire try_again  = b_resp == `AA_RESP_OKAY && !last_try_q;

  always @(posedge clk) begin
    state_q[LOAD]    <= start_i || (state_q[LOAD] && !loaded);
    state_q[ASK]     <= start_i || (answered && try_again) || (state_q[ASK] && !ar_taken);
    state_q[READ]    <= ar_taken || (state_q[READ] && !r_ends);
    state_q[JUDGE]   <= r_ends || (state_q[JUDGE] && !judged);
    state_q[COMPARE] <= (judged && !failed_o && compares_q) || (state_q[COMPARE] && !compared);
    state_q[BUILD]   <= (judged && !failed_o && !compares_q) || compared || (w_taken && has_second) || (state_q[BUILD] && !built);
    state_q[OFFER]   <= built || (state_q[OFFER] && !offered);
    state_q[WRITE]   <= offered || (state_q[WRITE] && !w_taken);
    state_q[ANSWER]  <= (w_taken && !has_second) || (state_q[ANSWER] && !answered);
    state_q[STORE]   <= (judged && failed_o) || (answered && !try_again) || (state_q[STORE] && !stored);

    if (state_q[READ] || state_q[ANSWER] || compared) step_q <= 4'd0;
    else if (begins) step_q <= step + 4'd1;

    if (idle_q) loaded_q <= 3'd0;
    else if (operand_valid_i) loaded_q <= loaded_q + 3'd1;

    taking_q          <= begins;
    adding_q          <= taking_q;
    shifting_q        <= adding_q;
    fills_q           <= {fills_q[1:0], begins && fills};
    last_q            <= {last_q[0], begins && is_last};
    loading_q         <= state_q[LOAD] && !operand_valid_i;
    operand_read_o    <= state_q[LOAD] && !loading_q;
    operand_pointer_o <= start_q + {{(`AA_POINTER_BITS-3){1'b0}}, loaded_q};
    store_o           <= fills_q[2];
    done_o            <= stored;
    busy_o            <= start_i || (busy_o && !done_o);
    idle_q            <= rst || (!start_i && (idle_q || done_o));

    if (state_q[ASK]) {failed_o, r_failed_q} <= 2'b00;
    if (r_valid) begin
      if (r_resp != `AA_RESP_EXOKAY) failed_o <= 1'b1;
      if (!r_failed_q) {r_failed_q, unmapped_o} <= {read_reply_i[`AA_READ_REPLY_FAILED], r_resp == `AA_RESP_DECERR};
    end
    if (answered) failed_o <= b_resp != `AA_RESP_EXOKAY;

    last_try_q <= &retries_q;
    if (idle_q) retries_q <= 0;
    else if (answered) retries_q <= retries_q + 1'b1;

    if (rst) {state_q, taking_q, fills_q, last_q, operand_read_o, store_o, done_o, busy_o} <= 0;
  end
endmodule

`default_nettype wire
