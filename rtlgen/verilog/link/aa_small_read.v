`include "aa_include.vh"
`default_nettype none

// Reads 4, 8 or 16 aligned bytes as a client of aa_axi_read. The address, size
// and lock are steady from the cycle after start_i until done_o, a pulse. The
// outputs then hold until the next read's data arrives.
module aa_small_read (
  input  wire                      clk,
  input  wire                      rst,

  input  wire                      start_i,
  input  wire [`AA_HAW-1:0]        addr_i,
  input  wire [2:0]                size_i,       // 2 to 4, as AxSIZE
  input  wire                      lock_i,
  output reg                       done_o,
  output reg  [127:0]              data_o,       // from bit 0; the bits above the size mean nothing
  output reg                       failed_o,
  output reg                       unmapped_o,   // the first beat to fail had DECERR
  output reg                       exclusive_o,  // every beat was answered EXOKAY

  output reg                       ar_valid_o,
  output reg  [`AA_BURST_BITS-1:0] ar_burst_o,
  input  wire                      ar_ready_i,
  input  wire                      r_valid_i,
  input  wire [`AA_DATA_WIDTH-1:0] r_data_i,
  input  wire [1:0]                r_resp_i,
  input  wire                      r_last_i
);
  localparam WIDTH = `AA_DATA_WIDTH;

  // Only a 64-bit port needs two beats.
  wire two_beats = WIDTH == 64 && size_i == 3'd4;
  reg  second_q;

  always @* begin
    ar_burst_o[`AA_BURST_ADDR] = addr_i;
    ar_burst_o[`AA_BURST_LEN]  = {7'd0, two_beats};
    ar_burst_o[`AA_BURST_SIZE] = two_beats ? 3'd3 : size_i;
    ar_burst_o[`AA_BURST_LOCK] = lock_i;
  end

  wire [WIDTH+127:0] padded = {128'd0, r_data_i};

  always @(posedge clk) begin
    ar_valid_o <= start_i || (ar_valid_o && !ar_ready_i);
    done_o     <= r_valid_i && r_last_i;
    if (r_valid_i) begin
      second_q    <= two_beats && !second_q;
      data_o      <= second_q ? {r_data_i[63:0], data_o[63:0]} : padded[32*addr_i[2 +: `AA_LANE_BITS] +: 128];
      failed_o    <= (second_q && failed_o) || r_resp_i >= `AA_RESP_SLVERR;
      if (!(second_q && failed_o)) unmapped_o <= r_resp_i == `AA_RESP_DECERR;
      exclusive_o <= (!second_q || exclusive_o) && r_resp_i == `AA_RESP_EXOKAY;
    end
    if (rst) begin
      ar_valid_o <= 1'b0;
      done_o     <= 1'b0;
      second_q   <= 1'b0;
    end
  end
endmodule

`default_nettype wire
