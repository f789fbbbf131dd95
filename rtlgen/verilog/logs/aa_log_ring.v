`include "aa_include.vh"
`default_nettype none

// Keeps four things for each of the `AA_LOGS logs (architecture/logs.md and registers.md):
// whether it is ENABLED, its HEAD and TAIL, and whether a write has FAILED. HEAD and TAIL
// count units of 32 bytes in `AA_COUNT_BITS bits, and wrap.
//
// An operation (a LOG_OP; see aa_types.vh) is taken in a cycle in which op_valid_i and
// op_ready_o are high. op_i, and a CONSUME's value_i, are steady while it waits. It acts
// on the log LOG. At most one of these five fields is set, and with none it changes nothing.
//
//   CLEAR    All four become 0. It is each log's first operation after reset, so the
//            tables need no reset. CHANGED is 0.
//   ENABLE   If the log is disabled: it is enabled, TAIL takes the value of HEAD, and
//            FAILED becomes 0.
//   DISABLE  If the log is enabled: it is disabled. The other three stay.
//   CONSUME  value_i is what software wrote to HEAD, in bytes. If the log is disabled,
//            or that is a multiple of 32 from HEAD to TAIL, both included: HEAD becomes
//            value_i[31:5]. An enabled log's TAIL is at most 2^25 units past its HEAD.
//   PUBLISH  If FAILED is 0: with the operation's HARMED, FAILED becomes 1; without it,
//            TAIL grows by UNITS. It comes only for an enabled log.
//
// CHANGED says that the operation's "if" held, even if no value differs afterwards.
//
// Each operation has one cycle of done_o, after the cycle in which it was taken and in
// the same order. ring_o counts only then: OP repeats the whole of op_i, and the other
// fields are the log as that operation left it. done_o is never high in two cycles in
// a row, and cannot be refused. Any latency will do, if it does not depend on further
// operations. The unit's full rate needs a PUBLISH to be taken every second cycle.
module aa_log_ring (
  input  wire                       clk,
  input  wire                       rst,
  output wire                       idle_o,      // low from the cycle after an operation is taken, through its done_o
  output wire                       corrupt_o,   // a word of an aa_store that is in use is damaged; 0 if there is no RAM

  input  wire                       op_valid_i,
  input  wire [`AA_LOG_OP_BITS-1:0] op_i,
  input  wire [31:0]                value_i,
  output reg                        op_ready_o,

  output reg                        done_o,      // [answers op_valid_i && op_ready_o]
  output wire [`AA_RING_BITS-1:0]   ring_o
);
  // Implementation
  localparam COUNT_BITS = `AA_COUNT_BITS;
  localparam UNITS_BITS = `AA_UNITS_BITS;
  localparam UNIT_SHIFT = `AA_UNIT_SHIFT;

  reg [`AA_LOG_OP_BITS-1:0] op_q;
  reg [`AA_LOG_OP_BITS-1:0] done_op_q;
  reg [31:0]                value_q;
  reg                       loading_q;
  reg                       acting_q;
  reg                       consuming_q;  // CONSUME takes a cycle more
  reg                       moves_q;      // and is accepted
  reg                       changed_q;

  wire [COUNT_BITS-1:0] head;
  wire [COUNT_BITS-1:0] tail;
  wire                  enabled;
  wire                  failed;
  wire [2:0]            corrupt;

  wire takes     = op_valid_i && op_ready_o;
  wire starts    = acting_q && op_q[`AA_LOG_OP_ENABLE] && !enabled;
  wire stops     = acting_q && op_q[`AA_LOG_OP_DISABLE] && enabled;
  wire retires   = acting_q && op_q[`AA_LOG_OP_PUBLISH] && !failed;
  wire publishes = retires && !op_q[`AA_LOG_OP_HARMED];
  wire fails     = retires && op_q[`AA_LOG_OP_HARMED];
  wire consumes  = acting_q && op_q[`AA_LOG_OP_CONSUME];

  // A ring is at most a quarter of the counters' range, so a value lies from
  // HEAD to TAIL exactly when neither distance is negative.
  wire [COUNT_BITS-1:0] written   = value_q[31:UNIT_SHIFT];
  wire [COUNT_BITS-1:0] past_head = written - head;
  wire [COUNT_BITS-1:0] to_tail   = tail - written;
  wire                  in_range  = value_q[UNIT_SHIFT-1:0] == 0 && !past_head[COUNT_BITS-1] && !to_tail[COUNT_BITS-1];
  wire                  unused_distances = &{past_head, to_tail};

  // TAIL must grow within a cycle, so its high bits are counted up beside the sum of its low ones.
  wire [UNITS_BITS:0]            low   = {1'b0, tail[UNITS_BITS-1:0]} + {1'b0, op_q[`AA_LOG_OP_UNITS]};
  wire [COUNT_BITS-1:UNITS_BITS] high  = tail[COUNT_BITS-1:UNITS_BITS];
  wire [COUNT_BITS-1:0]          grown = {low[UNITS_BITS] ? high + 1'b1 : high, low[UNITS_BITS-1:0]};

  aa_log_word #(.WIDTH(COUNT_BITS)) u_heads (
    .clk       (clk),
    .corrupt_o (corrupt[0]),
    .open_i    (takes),
    .log_i     (op_i[`AA_LOG_OP_LOG]),
    .blank_i   (op_i[`AA_LOG_OP_CLEAR]),
    .word_o    (head),
    .change_i  (moves_q),
    .word_i    (written)
  );

  aa_log_word #(.WIDTH(COUNT_BITS)) u_tails (
    .clk       (clk),
    .corrupt_o (corrupt[1]),
    .open_i    (takes),
    .log_i     (op_i[`AA_LOG_OP_LOG]),
    .blank_i   (op_i[`AA_LOG_OP_CLEAR]),
    .word_o    (tail),
    .change_i  (starts || publishes),
    .word_i    (op_q[`AA_LOG_OP_ENABLE] ? head : grown)
  );

  aa_log_word #(.WIDTH(2)) u_states (
    .clk       (clk),
    .corrupt_o (corrupt[2]),
    .open_i    (takes),
    .log_i     (op_i[`AA_LOG_OP_LOG]),
    .blank_i   (op_i[`AA_LOG_OP_CLEAR]),
    .word_o    ({enabled, failed}),
    .change_i  (acting_q),
    .word_i    ({starts || (enabled && !stops), fails || (failed && !starts)})
  );

  assign idle_o    = !loading_q && !acting_q && !consuming_q && !done_o;
  assign corrupt_o = |corrupt;

  assign ring_o[`AA_RING_OP]      = done_op_q;
  assign ring_o[`AA_RING_CHANGED] = changed_q;
  assign ring_o[`AA_RING_ENABLED] = enabled;
  assign ring_o[`AA_RING_FAILED]  = failed;
  assign ring_o[`AA_RING_HEAD]    = head;
  assign ring_o[`AA_RING_TAIL]    = tail;

  always @(posedge clk) begin
    if (op_ready_o) {op_q, value_q} <= {op_i, value_i};
    op_ready_o  <= !takes && !(loading_q && op_q[`AA_LOG_OP_CONSUME]);
    loading_q   <= takes;
    acting_q    <= loading_q;
    consuming_q <= consumes;
    moves_q     <= consumes && (!enabled || in_range);
    changed_q   <= starts || stops || retires || moves_q;
    done_o      <= (acting_q && !consumes) || consuming_q;
    done_op_q   <= op_q;
    if (rst) {op_ready_o, loading_q, acting_q, consuming_q, moves_q, done_o} <= 6'd0;
  end
endmodule

`default_nettype wire
