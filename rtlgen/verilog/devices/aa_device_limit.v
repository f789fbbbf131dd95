`include "aa_include.vh"
`default_nettype none

// DEVICE_LIMIT, and a clock that ticks twice in that time, or never if it is 0. See aa_age.
module aa_device_limit (
  input  wire                       clk,
  input  wire                       rst,

  input  wire [`AA_REGBUS_BITS-1:0] bus_i,
  output reg  [31:0]                rdata_o,   // 0 for other modules' registers

  output reg                        retime_o,  // the limit has just been written or reset
  output reg                        tick_o
);
  // Implementation
  reg                                     at_limit_q;
  reg [31:0]                              limit_q;
  reg [31:0]                              left_q;    // half units until the next tick
  reg [$clog2(`AA_DEVICE_LIMIT_UNIT)-2:0] cycles_q;  // of this half unit

  wire write = bus_i[`AA_REGBUS_WRITE] && at_limit_q;
  wire unused_bus = &bus_i;

  always @(posedge clk) begin
    at_limit_q <= bus_i[`AA_REGBUS_ADDR] == `AA_REG_DEVICE_LIMIT;
    rdata_o    <= {32{at_limit_q}} & limit_q;
  end

  always @(posedge clk) begin
    retime_o <= rst || write;
    tick_o   <= !retime_o && &cycles_q && left_q == 32'd1;
    cycles_q <= retime_o ? 0 : cycles_q + 1'b1;
    if (retime_o || tick_o) left_q <= limit_q;
    else if (&cycles_q && left_q != 32'd0) left_q <= left_q - 32'd1;
    if (write) limit_q <= bus_i[`AA_REGBUS_WDATA];
    if (rst) limit_q <= `AA_DEVICE_LIMIT_RESET;
  end
endmodule

`default_nettype wire
