`include "aa_include.vh"
`default_nettype none

// Follows each operation of aa_log_ring. It announces it as an event, a cycle later,
// and two cycles after that says whether the log's unconsumed bytes have reached its
// threshold (architecture/logs.md). It keeps CTL and THRESHOLD for that.
module aa_log_level (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          corrupt_o,   // see aa_store

  input  wire [`AA_LOG_JOB_BITS-1:0]   job_i,
  output wire [31:0]                   rdata_o,     // 0 for other modules' registers

  input  wire                          done_i,      // see aa_log_ring
  input  wire [`AA_RING_BITS-1:0]      ring_i,
  output reg  [`AA_LOG_EVENT_BITS-1:0] event_o,

  output reg                           enough_o,
  output reg                           notifies_o   // the log's NOTIFY
);
  // Implementation
  localparam COUNT_BITS = `AA_COUNT_BITS;
  localparam UNIT_SHIFT = `AA_UNIT_SHIFT;
  localparam CTL_BITS   = 16 + 5 + 4;

  wire [`AA_LOG_REG_BITS-1:0]    register = job_i[`AA_LOG_JOB_REGISTER];
  wire [`AA_LOG_STORES_BITS-1:0] stores   = job_i[`AA_LOG_JOB_STORES];
  wire [31:0]                    wdata    = job_i[`AA_LOG_JOB_WDATA];
  wire [`AA_LOG_OP_BITS-1:0]     op       = ring_i[`AA_RING_OP];
  wire                           changed  = done_i && ring_i[`AA_RING_CHANGED];
  wire                           unused_fields = &{job_i, register, stores};

  wire [CTL_BITS-1:0] stored_ctl;
  wire [31:0]         stored_threshold;
  wire [1:0]          corrupt;
  wire                used = event_o[`AA_LOG_EVENT_VALID] && !event_o[`AA_LOG_EVENT_CLEARED];

  // A store lasts two cycles, so one of them has no read.
  aa_log_table #(.WIDTH(CTL_BITS)) u_ctls (
    .clk         (clk),
    .write_i     (stores[`AA_LOG_STORES_CTL] && !done_i),
    .write_log_i (job_i[`AA_LOG_JOB_LOG]),
    .word_i      ({
      wdata[`AA_LOG_CTL_OWNER], wdata[`AA_LOG_CTL_SIZE],
      `AA_ANSWERS && wdata[`AA_LOG_CTL_ANSWER], wdata[`AA_LOG_CTL_OWNED], wdata[`AA_LOG_CTL_NOTIFY], wdata[`AA_LOG_CTL_DROP]
    }),
    .read_log_i  (op[`AA_LOG_OP_LOG]),
    .word_o      (stored_ctl),
    .used_i      (used),
    .corrupt_o   (corrupt[0])
  );

  aa_log_table #(.WIDTH(32)) u_thresholds (
    .clk         (clk),
    .write_i     (stores[`AA_LOG_STORES_THRESHOLD] && !done_i),
    .write_log_i (job_i[`AA_LOG_JOB_LOG]),
    .word_i      (wdata),
    .read_log_i  (op[`AA_LOG_OP_LOG]),
    .word_o      (stored_threshold),
    .used_i      (used),
    .corrupt_o   (corrupt[1])
  );

  assign corrupt_o = |corrupt;

  reg [31:0] ctl;
  always @* begin
    ctl                 = 32'd0;
    ctl[`AA_LOG_CTL_EN] = event_o[`AA_LOG_EVENT_ENABLED];
    {
      ctl[`AA_LOG_CTL_OWNER], ctl[`AA_LOG_CTL_SIZE],
      ctl[`AA_LOG_CTL_ANSWER], ctl[`AA_LOG_CTL_OWNED], ctl[`AA_LOG_CTL_NOTIFY], ctl[`AA_LOG_CTL_DROP]
    } = stored_ctl;
  end

  always @(posedge clk) begin
    event_o[`AA_LOG_EVENT_VALID]     <= done_i;
    event_o[`AA_LOG_EVENT_JOB]       <= done_i && op[`AA_LOG_OP_JOB];
    event_o[`AA_LOG_EVENT_CLEARED]   <= done_i && op[`AA_LOG_OP_CLEAR];
    event_o[`AA_LOG_EVENT_HARMED]    <= done_i && op[`AA_LOG_OP_HARMED];
    event_o[`AA_LOG_EVENT_RETIRED]   <= done_i && op[`AA_LOG_OP_PARKED];
    event_o[`AA_LOG_EVENT_LOST]      <= done_i && op[`AA_LOG_OP_JOB] && job_i[`AA_LOG_JOB_LOSE];
    event_o[`AA_LOG_EVENT_REFUSED]   <= done_i && op[`AA_LOG_OP_CONSUME] && !changed;
    event_o[`AA_LOG_EVENT_CONSUMED]  <= changed && op[`AA_LOG_OP_CONSUME];
    event_o[`AA_LOG_EVENT_PUBLISHED] <= changed && op[`AA_LOG_OP_PUBLISH] && !op[`AA_LOG_OP_HARMED];
    event_o[`AA_LOG_EVENT_STOPPED]   <= changed && op[`AA_LOG_OP_HARMED];
    event_o[`AA_LOG_EVENT_STARTED]   <= changed && op[`AA_LOG_OP_ENABLE];
    event_o[`AA_LOG_EVENT_DISABLED]  <= changed && op[`AA_LOG_OP_DISABLE];
    if (done_i) begin
      event_o[`AA_LOG_EVENT_ENABLED] <= ring_i[`AA_RING_ENABLED];
      event_o[`AA_LOG_EVENT_FAILED]  <= ring_i[`AA_RING_FAILED];
      event_o[`AA_LOG_EVENT_SLOT]    <= op[`AA_LOG_OP_UNITS];
      event_o[`AA_LOG_EVENT_COUNT]   <= op[`AA_LOG_OP_SHOWS_TAIL] ? ring_i[`AA_RING_TAIL] : ring_i[`AA_RING_HEAD];
      event_o[`AA_LOG_EVENT_LOG]     <= op[`AA_LOG_OP_LOG];
    end
    if (rst) event_o <= 0;
  end

  wire [COUNT_BITS-1:0] unconsumed;

  aa_log_distance u_unconsumed (.clk(clk), .from_i(ring_i[`AA_RING_HEAD]), .to_i(ring_i[`AA_RING_TAIL]), .units_o(unconsumed));

  // THRESHOLD counts as at least 1 and at most half the ring. No more than the ring is unconsumed.
  reg [COUNT_BITS-1:0] unconsumed_q;
  reg [31:0]           threshold_q;
  reg                  some_q;
  reg [4:0]            size_q;
  reg                  notify_q;

  wire [31:0] bytes = {unconsumed_q, {UNIT_SHIFT{1'b0}}};
  wire [31:0] half  = (bytes | bytes << 1) & (~32'd0 << `AA_MIN_LOG_SIZE);  // bit SIZE says that it is half full

  always @(posedge clk) begin
    unconsumed_q <= unconsumed;
    some_q       <= unconsumed != 0;
    threshold_q  <= stored_threshold;
    size_q       <= ctl[`AA_LOG_CTL_SIZE];
    notify_q     <= ctl[`AA_LOG_CTL_NOTIFY];

    enough_o   <= (some_q && bytes >= threshold_q) || half[size_q];
    notifies_o <= notify_q;
  end

  reg [COUNT_BITS-1:0] read_count_q;
  reg [31:0]           read_ctl_q;
  reg [31:0]           read_threshold_q;

  wire reads = job_i[`AA_LOG_JOB_READ];

  assign rdata_o = {read_count_q, {UNIT_SHIFT{1'b0}}} | read_ctl_q | read_threshold_q;

  always @(posedge clk) begin
    if (event_o[`AA_LOG_EVENT_JOB]) {read_count_q, read_ctl_q, read_threshold_q} <= {event_o[`AA_LOG_EVENT_COUNT], ctl, stored_threshold};
    if (!(reads && (register[`AA_LOG_REG_HEAD] || register[`AA_LOG_REG_TAIL]))) read_count_q <= 0;
    if (!(reads && register[`AA_LOG_REG_CTL])) read_ctl_q <= 0;
    if (!(reads && register[`AA_LOG_REG_THRESHOLD])) read_threshold_q <= 0;
  end
endmodule

`default_nettype wire
