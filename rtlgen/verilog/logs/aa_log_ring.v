`include "aa_include.vh"
`default_nettype none

// Each log's HEAD and TAIL, with BAD_HEAD and WRITE_FAILED, in RAM
// (architecture/logs.md and registers.md). Whatever a handler writes, the HEAD of
// an enabled log moves only forwards and never passes TAIL. TAIL moves only
// when a record is published, and stops for good at one that memory failed.
module aa_log_ring #(
  parameter LOG_BITS = `AA_LOG_BITS
) (
  input  wire                       clk,

  input  wire [`AA_LOG_OP_BITS-1:0] op_i,
  input  wire [31:0]                wdata_i,       // of a write
  output reg  [31:0]                rdata_o,       // 0 for other modules' bits
  input  wire                       enabled_i,     // see aa_log_setup
  input  wire                       start_i,       // this write enables the log

  output wire [`AA_COUNT_BITS-1:0]  head_o,        // before this operation
  output wire [`AA_COUNT_BITS-1:0]  tail_o,
  output wire [`AA_COUNT_BITS-1:0]  next_head_o,   // after it, unless it is start_i
  output wire [`AA_COUNT_BITS-1:0]  next_tail_o,
  output wire                       next_failed_o,
  output wire                       consumed_o,    // HEAD takes the value written
  output wire                       published_o,   // TAIL passes a record
  output wire                       stopped_o,     // TAIL stops before one

  input  wire [LOG_BITS-1:0]        turn_log_i,    // of the request at its turn
  output wire                       turn_failed_o  // its WRITE_FAILED
);
  // Implementation
  localparam LOGS       = 1 << LOG_BITS;
  localparam COUNT_BITS = `AA_COUNT_BITS;
  localparam UNIT_SHIFT = `AA_UNIT_SHIFT;

  wire [LOG_BITS-1:0]          log     = op_i[`AA_LOG_OP_LOG];
  wire                         clear   = op_i[`AA_LOG_OP_CLEAR];
  wire                         write   = op_i[`AA_LOG_OP_WRITE];
  wire [`AA_REG_ADDR_BITS-1:0] offset  = op_i[`AA_LOG_OP_OFFSET];
  wire                         publish = op_i[`AA_LOG_OP_PUBLISH];
  wire                         unused_op = &op_i;

  reg [COUNT_BITS-1:0] heads     [0:LOGS-1];
  reg [COUNT_BITS-1:0] tails     [0:LOGS-1];
  reg                  bad_heads [0:LOGS-1];
  reg                  failures  [0:LOGS-1];

  wire bad_head = bad_heads[log];
  wire failed   = failures[log];

  assign head_o = heads[log];
  assign tail_o = tails[log];

  // A ring is at most a quarter of the counters' range, so a value lies from
  // HEAD to TAIL exactly when neither distance is negative.
  wire [COUNT_BITS-1:0] written      = wdata_i[31:UNIT_SHIFT];
  wire [COUNT_BITS-1:0] past_head    = written - head_o;
  wire [COUNT_BITS-1:0] to_tail      = tail_o - written;
  wire                  in_range     = wdata_i[UNIT_SHIFT-1:0] == 0 && !past_head[COUNT_BITS-1] && !to_tail[COUNT_BITS-1];
  wire                  head_write   = write && offset == `AA_DOORBELL_BASE + `AA_REG_HEAD;
  wire                  refused      = head_write && enabled_i && !in_range;
  wire                  acknowledged = write && offset == `AA_REG_LOG_STATUS && wdata_i[`AA_LOG_STATUS_BAD_HEAD];
  wire                  unused_distances = &{past_head, to_tail};

  assign consumed_o  = head_write && (!enabled_i || in_range);
  assign published_o = publish && !failed && !op_i[`AA_LOG_OP_FAILED];
  assign stopped_o   = publish && !failed && op_i[`AA_LOG_OP_FAILED];

  wire [COUNT_BITS-1:0] advanced = tail_o + {{(COUNT_BITS-8){1'b0}}, op_i[`AA_LOG_OP_UNITS]};

  assign next_head_o   = consumed_o ? written : head_o;
  assign next_tail_o   = published_o ? advanced : tail_o;
  assign next_failed_o = stopped_o || failed;

  always @(posedge clk) begin
    if (clear || consumed_o) heads[log] <= clear ? {COUNT_BITS{1'b0}} : written;
    if (clear || start_i || published_o) tails[log] <= clear ? {COUNT_BITS{1'b0}} : publish ? advanced : head_o;
    if (clear || start_i || refused || acknowledged) bad_heads[log] <= head_write;
    if (clear || start_i || stopped_o) failures[log] <= publish;
  end

  always @* begin
    rdata_o = 32'd0;
    if (offset == `AA_DOORBELL_BASE + `AA_REG_HEAD) rdata_o[31:UNIT_SHIFT] = head_o;
    if (offset == `AA_DOORBELL_BASE + `AA_REG_TAIL) rdata_o[31:UNIT_SHIFT] = tail_o;
    if (offset == `AA_REG_LOG_STATUS) begin
      rdata_o[`AA_LOG_STATUS_BAD_HEAD]     = bad_head;
      rdata_o[`AA_LOG_STATUS_WRITE_FAILED] = failed;
    end
  end

  assign turn_failed_o = failures[turn_log_i];
endmodule

`default_nettype wire
