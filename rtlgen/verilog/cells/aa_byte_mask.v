`include "aa_include.vh"
`default_nettype none

// Zeroes the bytes of one beat that a request does not enable. Lane 0 holds
// DW index_i of the request's data, and DWs 0 to kept_i - 1 are kept. Like
// aa_buffer, whose data it masks, it is told of a beat a cycle ahead.
module aa_byte_mask (
  input  wire                        clk,
  input  wire                        load_i,     // takes the next five inputs
  input  wire [11:0]                 index_i,    // negative if the data starts in a later lane
  input  wire [`AA_LENGTH_BITS-1:0]  kept_i,
  input  wire [`AA_LENGTH_BITS-1:0]  length_i,   // last_be_i applies to DW length_i - 1
  input  wire [3:0]                  first_be_i,
  input  wire [3:0]                  last_be_i,  // unused if length_i is 1
  input  wire [`AA_DATA_WIDTH-1:0]   data_i,
  output wire [`AA_DATA_WIDTH-1:0]   data_o,
  output wire [`AA_DATA_WIDTH/8-1:0] enables_o,  // the bytes of data_o that were not zeroed
  output wire [`AA_LANES-1:0]        before_o    // lanes before DW 0
);
  localparam LANES     = `AA_LANES;
  localparam LANE_BITS = `AA_LANE_BITS;

  // The lanes whose number is less than a signed count.
  function [LANES-1:0] lanes_below(input [11:0] count);
    lanes_below = {LANES{!count[11]}}
                & ({LANES{|count[10:LANE_BITS]}} | ~({LANES{1'b1}} << count[LANE_BITS-1:0]));
  endfunction

  // The lane with a signed number, if the beat has it.
  function [LANES-1:0] lane_at(input [11:0] number);
    lane_at = {{(LANES-1){1'b0}}, ~|number[11:LANE_BITS]} << number[LANE_BITS-1:0];
  endfunction

  // Lane numbers, which may lie outside the beat.
  reg [11:0] first_q;
  reg [11:0] last_q;
  reg [11:0] end_q;
  reg [3:0]  first_be_q;
  reg [3:0]  last_be_q;

  always @(posedge clk) begin
    if (load_i) begin
      first_q    <= -index_i;
      last_q     <= {1'b0, length_i} + ~index_i;
      end_q      <= {1'b0, kept_i} - index_i;
      first_be_q <= first_be_i;
      last_be_q  <= last_be_i;
    end
  end

  assign before_o = lanes_below(first_q);
  wire [LANES-1:0] kept  = lanes_below(end_q) & ~before_o;
  wire [LANES-1:0] first = lane_at(first_q);
  wire [LANES-1:0] last  = lane_at(last_q);

  genvar l;
  generate
    for (l = 0; l < LANES; l = l + 1) begin : g_lane
      wire [3:0] be = {4{kept[l]}} & (first[l] ? first_be_q : last[l] ? last_be_q : 4'hf);
      assign enables_o[4*l +: 4] = be;
      assign data_o[32*l +: 32]  = data_i[32*l +: 32] & {{8{be[3]}}, {8{be[2]}}, {8{be[1]}}, {8{be[0]}}};
    end
  endgenerate
endmodule

`default_nettype wire
