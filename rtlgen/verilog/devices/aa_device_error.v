`include "aa_include.vh"
`default_nettype none

// FSTS.ICE or FSTS.ITE, and the field of IQERCD that names the first device to set it.
module aa_device_error #(
  parameter FLAG    = `AA_FSTS_ICE,
  parameter SID_LSB = `AA_IQERCD_ICESID_LSB
) (
  input  wire                       clk,
  input  wire                       rst,

  input  wire [`AA_REGBUS_BITS-1:0] bus_i,
  output reg  [31:0]                rdata_o,  // 0 for other modules' registers and fields

  input  wire                       set_i,
  input  wire [`AA_SID_BITS-1:0]    sid_i,
  output reg                        set_o
);
  // Implementation
  wire [`AA_REG_ADDR_BITS-1:0] addr = bus_i[`AA_REGBUS_ADDR];
  wire                         unused_bus = &bus_i;

  reg                    at_fsts_q, at_iqercd_q;
  reg [`AA_SID_BITS-1:0] sid_q;

  wire clears = bus_i[`AA_REGBUS_WRITE] && at_fsts_q && bus_i[`AA_REGBUS_WDATA_LSB + FLAG];

  // A write that clears the flag as another error finds it set comes after that error.
  always @(posedge clk) begin
    set_o <= !rst && (set_o ? !clears : set_i);
    if (!set_o) sid_q <= sid_i;
  end

  always @(posedge clk) begin
    at_fsts_q   <= addr == `AA_REG_FSTS;
    at_iqercd_q <= addr == `AA_REG_IQERCD + 4;
    rdata_o     <= 32'd0;
    if (at_fsts_q) rdata_o[FLAG] <= set_o;
    if (at_iqercd_q && set_o) rdata_o[SID_LSB-32 +: `AA_SID_BITS] <= sid_q;
  end
endmodule

`default_nettype wire
