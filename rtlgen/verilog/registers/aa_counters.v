`include "aa_include.vh"
`default_nettype none

// The error counters and the performance counters (architecture.md section 10).
// An event shows in its counter two cycles later.
module aa_counters (
  input  wire        clk,
  input  wire        rst,

  input  wire [22:0] addr_i,
  output reg  [31:0] rdata_o,        // 0 for other modules' registers

  input  wire        turn_i,
  input  wire [2:0]  route_i,        // of the request at its turn
  input  wire        memory_error_i,
  input  wire        context_hit_i,
  input  wire        context_miss_i,
  input  wire        iotlb_hit_i,
  input  wire        iotlb_miss_i,
  input  wire        walk_read_i,
  input  wire        waiting_i,
  input  wire        record_i
);
  // Implementation
  localparam COUNTERS = 12;
  localparam [23*COUNTERS-1:0] OFFSETS = {
    `AA_REG_MALFORMED, `AA_REG_UNSUPPORTED, `AA_REG_POISONED, `AA_REG_IGNORED, `AA_REG_MEM_ERRORS,
    `AA_REG_PERF_CONTEXT_HITS, `AA_REG_PERF_CONTEXT_MISSES, `AA_REG_PERF_IOTLB_HITS, `AA_REG_PERF_IOTLB_MISSES,
    `AA_REG_PERF_WALK_READS, `AA_REG_PERF_WAIT_CYCLES, `AA_REG_PERF_RECORDS
  };

  reg  [COUNTERS-1:0]    events_q;  // in the order of OFFSETS
  wire [32*COUNTERS-1:0] selected;

  always @(posedge clk) begin
    events_q <= {
      turn_i && route_i == `AA_ROUTE_MALFORMED, turn_i && route_i == `AA_ROUTE_UNSUPPORTED,
      turn_i && route_i == `AA_ROUTE_POISONED, turn_i && route_i == `AA_ROUTE_IGNORED, memory_error_i,
      context_hit_i, context_miss_i, iotlb_hit_i, iotlb_miss_i, walk_read_i, waiting_i, record_i
    };
    if (rst) events_q <= 0;
  end

  genvar c;
  generate
    for (c = 0; c < COUNTERS; c = c + 1) begin : g_counter
      reg [31:0] count_q;

      always @(posedge clk) begin
        if (rst) count_q <= 32'd0;
        else if (events_q[c]) count_q <= count_q + 32'd1;
      end

      assign selected[32*c +: 32] = addr_i == OFFSETS[23*c +: 23] ? count_q : 32'd0;
    end
  endgenerate

  integer counter;
  always @* begin
    rdata_o = 32'd0;
    for (counter = 0; counter < COUNTERS; counter = counter + 1) rdata_o = rdata_o | selected[32*counter +: 32];
  end
endmodule

`default_nettype wire
