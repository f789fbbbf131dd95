`include "aa_include.vh"
`default_nettype none

// Cuts accesses of whole beats into bursts, and offers those from flip-flops, one a cycle. An
// access may go on in a second page. Its bursts stay in aligned blocks of 2^AA_BURST_BEAT_BITS beats.
module aa_bursts #(
  parameter PAGES    = 2,  // that an access can touch
  parameter TAG_BITS = 1
) (
  input  wire                          clk,
  input  wire                          rst,

  input  wire                          access_valid_i,  // the next six are steady until access_done_o
  input  wire [`AA_HOST_PAGE_BITS-1:0] page_i,
  input  wire [`AA_HOST_PAGE_BITS-1:0] next_page_i,
  input  wire [10:0]                   first_i,         // DWs from the start of page_i, as is last_i
  input  wire [10:0]                   last_i,
  input  wire                          keep_out_i,
  input  wire [TAG_BITS-1:0]           tag_i,
  output wire                          access_done_o,

  output reg                           valid_o,
  output reg  [`AA_BURST_BITS-1:0]     burst_o,
  output reg                           opens_o,         // the burst is its access's first,
  output reg                           closes_o,        // or its last
  output reg  [TAG_BITS-1:0]           tag_o,
  input  wire                          ready_i
);
  // Implementation
  localparam LANE_BITS  = `AA_LANE_BITS;
  localparam BEAT_BITS  = `AA_BURST_BEAT_BITS;
  localparam BLOCK_BITS = 11 - LANE_BITS - BEAT_BITS;
  localparam [BLOCK_BITS-1:0] BLOCKS = {BLOCK_BITS{1'b1}} >> (2 - PAGES);  // the bits that a block's number has

  reg                  vacant_q;  // !valid_o again, so that the enable of the wide registers steers nothing else
  reg                  cut_q;     // a burst of this access has been made
  reg [BLOCK_BITS-1:0] block_q;   // where the next lies

  // Where there are only two blocks, a burst after a cut lies in the second, and is the last.
  wire [BLOCK_BITS-1:0] later  = BLOCKS == 1 ? BLOCKS : block_q;
  wire [BLOCK_BITS-1:0] block  = (cut_q ? later : first_i[10 -: BLOCK_BITS]) & BLOCKS;
  wire                  closes = (BLOCKS == 1 && cut_q) || block == (last_i[10 -: BLOCK_BITS] & BLOCKS);
  wire [BEAT_BITS-1:0]  from   = cut_q ? {BEAT_BITS{1'b0}} : first_i[LANE_BITS +: BEAT_BITS];
  wire [BEAT_BITS-1:0]  to     = closes ? last_i[LANE_BITS +: BEAT_BITS] : {BEAT_BITS{1'b1}};
  wire [12:0]           offset = {block, from, {(LANE_BITS+2){1'b0}}};
  wire                  free   = !valid_o || ready_i;
  wire                  unused_lanes = &{first_i, last_i};

  assign access_done_o = access_valid_i && free && closes;

  always @(posedge clk) begin
    if (free) begin
      valid_o  <= access_valid_i;
      vacant_q <= !access_valid_i;
      opens_o  <= !cut_q;
      closes_o <= closes;
      cut_q    <= access_valid_i && !closes;
      block_q  <= block + 1'b1;
    end
    if (vacant_q || ready_i) begin
      tag_o <= tag_i;

      burst_o[`AA_BURST_ADDR]     <= {offset[12] ? next_page_i : page_i, offset[11:0]};
      burst_o[`AA_BURST_LEN]      <= {{(8 - BEAT_BITS){1'b0}}, to - from};
      burst_o[`AA_BURST_SIZE]     <= `AA_BEAT_SIZE;
      burst_o[`AA_BURST_LOCK]     <= 1'b0;
      burst_o[`AA_BURST_KEEP_OUT] <= keep_out_i;
    end
    if (rst) begin
      valid_o  <= 1'b0;
      vacant_q <= 1'b1;
      cut_q    <= 1'b0;
    end
  end
endmodule

`default_nettype wire
