`include "aa_include.vh"
`default_nettype none

// Writes 4, 8 or 16 aligned bytes as a client of aa_axi_write. The inputs stay
// steady from valid_i up to and including the cycle of sent_o. The caller
// takes the response.
module aa_small_write (
  input  wire                        clk,
  input  wire                        rst,

  input  wire                        valid_i,
  input  wire [`AA_HAW-1:0]          addr_i,
  input  wire [2:0]                  size_i,  // 2 to 4, as AxSIZE
  input  wire                        lock_i,
  input  wire [127:0]                data_i,  // from bit 0
  output wire                        sent_o,

  output wire                        aw_valid_o,
  output reg  [`AA_BURST_BITS-1:0]   aw_burst_o,
  input  wire                        aw_ready_i,
  output reg                         w_valid_o,
  output wire [`AA_DATA_WIDTH-1:0]   w_data_o,
  output wire [`AA_DATA_WIDTH/8-1:0] w_strb_o,
  output wire                        w_last_o,
  input  wire                        w_ready_i
);
  localparam WIDTH = `AA_DATA_WIDTH;

  // Only a 64-bit port needs two beats.
  wire two_beats = WIDTH == 64 && size_i == 3'd4;
  reg  second_q;

  always @* begin
    aw_burst_o[`AA_BURST_ADDR] = addr_i;
    aw_burst_o[`AA_BURST_LEN]  = {7'd0, two_beats};
    aw_burst_o[`AA_BURST_SIZE] = two_beats ? 3'd3 : size_i;
    aw_burst_o[`AA_BURST_LOCK] = lock_i;
  end

  // The data is repeated across the beat, and the strobes pick its place.
  wire [127:0] block   = size_i == 3'd2 ? {4{data_i[31:0]}} : size_i == 3'd3 ? {2{data_i[63:0]}} : data_i;
  wire [15:0]  enables = size_i == 3'd2 ? 16'h000f : size_i == 3'd3 ? 16'h00ff : 16'hffff;

  generate
    if (WIDTH == 64) begin : g_narrow
      wire unused_enables = &enables[15:8];
      assign w_data_o = second_q ? block[127:64] : block[63:0];
      assign w_strb_o = enables[7:0] << addr_i[2:0];
    end else begin : g_wide
      wire [WIDTH/8+15:0] padded = {{(WIDTH/8){1'b0}}, enables};
      wire unused_padding = &padded[WIDTH/8 +: 16];
      assign w_data_o = {(WIDTH/128){block}};
      assign w_strb_o = padded[WIDTH/8-1:0] << addr_i[`AA_LANE_BITS+1:0];
    end
  endgenerate

  assign aw_valid_o = valid_i && !w_valid_o;
  assign w_last_o   = !two_beats || second_q;
  assign sent_o     = w_valid_o && w_ready_i && w_last_o;

  always @(posedge clk) begin
    w_valid_o <= (aw_valid_o && aw_ready_i) || (w_valid_o && !sent_o);
    if (w_valid_o && w_ready_i) second_q <= !w_last_o;
    if (rst) begin
      w_valid_o <= 1'b0;
      second_q  <= 1'b0;
    end
  end
endmodule

`default_nettype wire
