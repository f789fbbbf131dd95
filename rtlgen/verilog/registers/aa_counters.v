`include "aa_include.vh"
`default_nettype none

// The error counters and the performance counters (architecture/registers.md).
// An event shows in its counter two cycles later.
module aa_counters (
  input  wire                        clk,
  input  wire                        rst,

  input  wire [`AA_REGBUS_BITS-1:0]  bus_i,
  output reg  [31:0]                 rdata_o,        // 0 for other modules' registers

  input  wire [`AA_TURN_BITS-1:0]    turn_i,
  input  wire [`AA_LOOKUPS_BITS-1:0] lookups_i,
  input  wire                        memory_error_i  // see aa_retire
);
  // Implementation
  localparam COUNTERS = 12;
  localparam [`AA_REG_ADDR_BITS*COUNTERS-1:0] OFFSETS = {
    `AA_REG_MALFORMED, `AA_REG_UNSUPPORTED, `AA_REG_POISONED, `AA_REG_IGNORED, `AA_REG_MEM_ERRORS,
    `AA_REG_PERF_CONTEXT_HITS, `AA_REG_PERF_CONTEXT_MISSES, `AA_REG_PERF_IOTLB_HITS, `AA_REG_PERF_IOTLB_MISSES,
    `AA_REG_PERF_WALK_READS, `AA_REG_PERF_WAIT_CYCLES, `AA_REG_PERF_RECORDS
  };

  wire                      taken = turn_i[`AA_TURN_TAKEN];
  wire [`AA_ROUTE_BITS-1:0] route = turn_i[`AA_TURN_ROUTE];
  wire                      unused_fields = &{bus_i, turn_i};

  reg  [COUNTERS-1:0]    events_q;  // in the order of OFFSETS
  wire [32*COUNTERS-1:0] selected;

  always @(posedge clk) begin
    events_q <= {
      taken && route == `AA_ROUTE_MALFORMED, taken && route == `AA_ROUTE_UNSUPPORTED,
      taken && route == `AA_ROUTE_POISONED, taken && route == `AA_ROUTE_IGNORED, memory_error_i,
      lookups_i[`AA_LOOKUPS_CONTEXT_HIT], lookups_i[`AA_LOOKUPS_CONTEXT_MISS], lookups_i[`AA_LOOKUPS_IOTLB_HIT],
      lookups_i[`AA_LOOKUPS_IOTLB_MISS], lookups_i[`AA_LOOKUPS_WALK_READ], turn_i[`AA_TURN_WAITING], turn_i[`AA_TURN_CLAIM]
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

      assign selected[32*c +: 32] = bus_i[`AA_REGBUS_ADDR] == OFFSETS[`AA_REG_ADDR_BITS*c +: `AA_REG_ADDR_BITS] ? count_q : 32'd0;
    end
  endgenerate

  integer counter;
  always @* begin
    rdata_o = 32'd0;
    for (counter = 0; counter < COUNTERS; counter = counter + 1) rdata_o = rdata_o | selected[32*counter +: 32];
  end
endmodule

`default_nettype wire
