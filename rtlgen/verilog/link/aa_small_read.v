`include "aa_include.vh"
`default_nettype none

// Reads 4, 8 or 16 aligned bytes as a client of aa_axi_read. The address, size
// and lock are steady from the cycle after start_i until done_o, a pulse. The
// outputs then hold until the next read's data arrives.
module aa_small_read #(
  parameter ID = 0  // its AXI ID
) (
  input  wire                           clk,
  input  wire                           rst,

  input  wire                           start_i,
  input  wire [`AA_HAW-1:0]             addr_i,
  input  wire [2:0]                     size_i,       // 2 to 4, as AxSIZE
  input  wire                           lock_i,       // the read is exclusive
  output reg                            done_o,
  output reg  [127:0]                   data_o,       // from bit 0; the bits above the size mean nothing
  output reg                            failed_o,
  output reg                            unmapped_o,   // the first beat to fail had DECERR
  output reg                            exclusive_o,  // every beat was answered EXOKAY

  output wire [`AA_READ_BITS-1:0]       read_o,       // see aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i
);
  localparam WIDTH = `AA_DATA_WIDTH;

  wire             ar_ready = read_reply_i[`AA_READ_REPLY_READY_LSB + ID];
  wire             r_valid  = read_reply_i[`AA_READ_REPLY_VALID_LSB + ID];
  wire [WIDTH-1:0] r_data   = read_reply_i[`AA_READ_REPLY_DATA];
  wire [1:0]       r_resp   = read_reply_i[`AA_READ_REPLY_RESP];
  wire             unused_reply = &read_reply_i;

  // Only a 64-bit port needs two beats.
  wire two_beats = WIDTH == 64 && size_i == 3'd4;

  reg                      second_q;
  reg                      ar_valid_q;
  reg [`AA_BURST_BITS-1:0] burst;

  always @* begin
    burst[`AA_BURST_ADDR] = addr_i;
    burst[`AA_BURST_LEN]  = {7'd0, two_beats};
    burst[`AA_BURST_SIZE] = two_beats ? 3'd3 : size_i;
    burst[`AA_BURST_LOCK] = lock_i;
  end

  assign read_o[`AA_READ_VALID] = ar_valid_q;
  assign read_o[`AA_READ_BURST] = burst;

  wire [WIDTH+127:0] padded = {128'd0, r_data};

  always @(posedge clk) begin
    ar_valid_q <= start_i || (ar_valid_q && !ar_ready);
    done_o     <= r_valid && read_reply_i[`AA_READ_REPLY_LAST];
    if (r_valid) begin
      second_q <= two_beats && !second_q;
      data_o   <= second_q ? {r_data[63:0], data_o[63:0]} : padded[32*addr_i[2 +: `AA_LANE_BITS] +: 128];
      failed_o <= (second_q && failed_o) || read_reply_i[`AA_READ_REPLY_FAILED];
      if (!(second_q && failed_o)) unmapped_o <= r_resp == `AA_RESP_DECERR;
      exclusive_o <= (!second_q || exclusive_o) && r_resp == `AA_RESP_EXOKAY;
    end
    if (rst) begin
      ar_valid_q <= 1'b0;
      done_o     <= 1'b0;
      second_q   <= 1'b0;
    end
  end
endmodule

`default_nettype wire
