`include "aa_include.vh"
`default_nettype none

// What turns change of each log: the end of its claimed bytes, SEQ and DROPPED
// (architecture/logs.md). In stage 5 of a look it says where the record goes, and
// takes note of the turn. A log starts afresh only in a pause, when there are no turns.
module aa_log_claim (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          corrupt_o,     // see aa_store
  input  wire                          odd_i,

  input  wire [`AA_LOG_JOB_BITS-1:0]   job_i,
  input  wire [`AA_COUNT_BITS-1:0]     head_i,        // of the log that it starts
  output reg  [31:0]                   rdata_o,       // 0 for other modules' registers

  input  wire [`AA_LOOKING_BITS-1:0]   looking_i,     // see aa_log_fit
  output wire [`AA_COUNT_BITS-1:0]     end_o,         // in stage 4: its log's end of claims

  // Stage 5.
  output wire [`AA_LOG_BITS-1:0]       log_o,
  output reg  [`AA_PLACE_BITS-1:0]     place_o,
  output reg  [`AA_COUNT_BITS-1:0]     claimed_o,     // the end of claims before the turn
  output reg  [31:0]                   dropped_o,     // and DROPPED
  input  wire                          claim_i,
  input  wire                          drop_i,
  output wire                          moves_o,       // log_o's end of claims becomes
  output reg  [`AA_COUNT_BITS-1:0]     next_claimed_o
);
  // Implementation
  localparam COUNT_BITS = `AA_COUNT_BITS;
  localparam LOG_BITS   = `AA_LOG_BITS;
  localparam PAGE_BITS  = `AA_HOST_PAGE_BITS;
  localparam UNIT_BITS  = `AA_PAGE_SHIFT - `AA_UNIT_SHIFT;  // number the units of a page
  localparam RING_BITS  = `AA_MAX_LOG_SIZE - `AA_PAGE_SHIFT;  // number the pages of a ring
  localparam LOW_BITS   = 32 - `AA_PAGE_SHIFT;                // of a page's number, in a register's low half

  wire [`AA_LOG_STORES_BITS-1:0] stores = job_i[`AA_LOG_JOB_STORES];
  wire [31:0]                    wdata  = job_i[`AA_LOG_JOB_WDATA];

  wire [LOG_BITS-1:0]   read_log = looking_i[`AA_LOOKING_LOG2];
  wire [COUNT_BITS-1:8] mask     = looking_i[`AA_LOOKING_MASK3];
  wire                  starting = stores[`AA_LOG_STORES_START];
  wire                  unused_fields = &{job_i, stores, wdata, looking_i, mask};

  reg                 loading_q;   // stage 3 holds a look
  reg [LOG_BITS-1:0]  log4_q;
  reg [LOG_BITS-1:0]  log5_q;
  reg                 same_log_q;  // in stages 3 and 5
  reg                 starts_q;
  reg [PAGE_BITS-1:0] base_q;
  reg [RING_BITS-1:0] page_mask_q;
  reg [31:0]          next_seq_q;
  reg [31:0]          next_dropped_q;
  reg                 shown_q;     // software's copy of DROPPED has been read

  wire [PAGE_BITS-1:0] base;
  wire [31:0]          seq;
  wire [31:0]          dropped;
  wire [31:0]          shown;
  wire [5:0]           corrupt;

  assign corrupt_o = |corrupt;
  assign log_o     = log5_q;
  assign moves_o   = starts_q || claim_i;

  aa_log_table #(.WIDTH(LOW_BITS)) u_low_bases (
    .clk         (clk),
    .write_i     (stores[`AA_LOG_STORES_BASE_LOW] && odd_i),
    .write_log_i (job_i[`AA_LOG_JOB_LOG]),
    .word_i      (wdata[31:`AA_PAGE_SHIFT]),
    .read_log_i  (read_log),
    .word_o      (base[LOW_BITS-1:0]),
    .used_i      (loading_q),
    .corrupt_o   (corrupt[0])
  );

  aa_log_table #(.WIDTH(PAGE_BITS - LOW_BITS)) u_high_bases (
    .clk         (clk),
    .write_i     (stores[`AA_LOG_STORES_BASE_HIGH] && odd_i),
    .write_log_i (job_i[`AA_LOG_JOB_LOG]),
    .word_i      (wdata[`AA_HAW-33:0]),
    .read_log_i  (read_log),
    .word_o      (base[PAGE_BITS-1:LOW_BITS]),
    .used_i      (loading_q),
    .corrupt_o   (corrupt[1])
  );

  aa_log_count #(.WIDTH(COUNT_BITS)) u_claims (
    .clk         (clk),
    .corrupt_o   (corrupt[2]),
    .read_log_i  (read_log),
    .used_i      (loading_q),
    .count_o     (end_o),
    .write_i     (moves_o),
    .write_log_i (log5_q),
    .forward_i   (claim_i && same_log_q),
    .count_i     (next_claimed_o)
  );

  aa_log_count u_seqs (
    .clk         (clk),
    .corrupt_o   (corrupt[3]),
    .read_log_i  (read_log),
    .used_i      (loading_q),
    .count_o     (seq),
    .write_i     (moves_o || drop_i),
    .write_log_i (log5_q),
    .forward_i   (claim_i && same_log_q),
    .count_i     (next_seq_q)
  );

  // The looks behind a record that is dropped are repeated, so they need not see it.
  aa_log_count u_drops (
    .clk         (clk),
    .corrupt_o   (corrupt[4]),
    .read_log_i  (read_log),
    .used_i      (loading_q),
    .count_o     (dropped),
    .write_i     (starts_q || drop_i),
    .write_log_i (log5_q),
    .forward_i   (1'b0),
    .count_i     (next_dropped_q)
  );

  wire shows = job_i[`AA_LOG_JOB_READ] && job_i[`AA_LOG_JOB_REGISTER_LSB + `AA_LOG_REG_DROPPED];

  aa_log_table #(.WIDTH(32)) u_shown_drops (
    .clk         (clk),
    .write_i     (starts_q || drop_i),
    .write_log_i (log5_q),
    .word_i      (next_dropped_q),
    .read_log_i  (job_i[`AA_LOG_JOB_LOG]),
    .word_o      (shown),
    .used_i      (shown_q),
    .corrupt_o   (corrupt[5])
  );

  // Stage 4.
  wire [RING_BITS-1:0] ring_page = end_o[UNIT_BITS +: RING_BITS] & page_mask_q;
  wire [PAGE_BITS-1:0] in_ring   = {{(PAGE_BITS-RING_BITS){1'b0}}, ring_page};
  wire [PAGE_BITS:0]   after     = {base_q, 1'b1} + {in_ring, 1'b1};  // one sum, with a carry into it
  wire                 unused_after = after[0];

  always @(posedge clk) begin
    loading_q   <= looking_i[`AA_LOOKING_VALID2];
    same_log_q  <= read_log == log4_q;
    log4_q      <= read_log;
    base_q      <= base;
    page_mask_q <= {mask[8 +: RING_BITS-1], 1'b1};

    place_o[`AA_PLACE_SEQ]       <= seq;
    place_o[`AA_PLACE_OFFSET]    <= end_o[UNIT_BITS-1:0];
    place_o[`AA_PLACE_PAGE]      <= base_q + in_ring;
    place_o[`AA_PLACE_NEXT_PAGE] <= ring_page == page_mask_q ? base_q : after[PAGE_BITS:1];

    claimed_o      <= end_o;
    dropped_o      <= dropped;
    log5_q         <= starting ? job_i[`AA_LOG_JOB_LOG] : log4_q;
    next_claimed_o <= starting ? head_i : end_o + {{(COUNT_BITS-`AA_UNITS_BITS){1'b0}}, looking_i[`AA_LOOKING_UNITS4]};
    next_seq_q     <= starting ? 32'd0 : seq + 32'd1;
    next_dropped_q <= starting ? 32'd0 : dropped + 32'd1;
    starts_q       <= starting && !odd_i;
    if (rst) starts_q <= 1'b0;

    shown_q <= shows && !odd_i;
    if (!shows) rdata_o <= 32'd0;
    else if (shown_q) rdata_o <= shown;
  end
endmodule

`default_nettype wire
