`include "aa_include.vh"
`default_nettype none

// Makes descriptors of the beats of a burst of aa_inval_fetch. The outputs count
// with whole_o, in the cycle after a descriptor's last beat.
module aa_inval_beats (
  input  wire                      clk,
  input  wire                      start_i,       // the next beat begins a burst
  input  wire [1:0]                slot_i,        // the low bits of its first slot; with start_i
  input  wire                      wide_i,        // its descriptors have 32 bytes

  input  wire                      valid_i,
  input  wire [`AA_DATA_WIDTH-1:0] data_i,
  input  wire                      failed_i,

  output reg                       whole_o,
  output reg  [127:0]              descriptor_o,
  output wire                      upper_set_o,   // it is wide, and its upper half is not 0
  output reg                       unreadable_o
);
  // Implementation
  localparam WIDTH = `AA_DATA_WIDTH;
  localparam [2:0] BEAT = WIDTH == 64 ? 3'd1 : WIDTH == 128 ? 3'd2 : 3'd4;  // the most that one brings

  reg [2:0] place_q;  // of the next beat; this and the rest count 8 bytes
  reg [1:0] upper_q;  // parts of the upper half that are not 0

  wire       wide  = `AA_SCALABLE && wide_i;
  wire [2:0] step  = BEAT == 3'd4 && !wide ? 3'd2 : BEAT;
  wire [2:0] after = place_q + step;
  wire [1:0] parts = {wide, 1'b1};
  wire [1:0] part  = place_q[1:0] & parts;

  // A narrow port's beat is repeated, so that each part lies at its place.
  wire [511:0] line  = {(512/WIDTH){data_i}};
  wire [127:0] lower = line[{place_q[2:1], 7'd0} +: 128];
  wire [127:0] upper = line[{place_q[2], 8'd128} +: 128];

  assign upper_set_o = wide && |upper_q;

  always @(posedge clk) begin
    whole_o <= !start_i && valid_i && (after[1:0] & parts) == 2'd0;
    if (part == 2'd0) descriptor_o[63:0] <= lower[63:0];
    if (part == (BEAT == 3'd1 ? 2'd1 : 2'd0)) descriptor_o[127:64] <= lower[127:64];
    if (part == (BEAT == 3'd4 ? 2'd0 : 2'd2)) upper_q[0] <= |upper[63:0];
    upper_q[1] <= |upper[127:64];
    if (valid_i) begin
      place_q      <= after;
      unreadable_o <= failed_i || (part != 2'd0 && unreadable_o);
    end
    if (start_i) place_q <= {slot_i, 1'b0};
  end
endmodule

`default_nettype wire
