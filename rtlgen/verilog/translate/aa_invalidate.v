`include "aa_include.vh"
`default_nettype none

// Carries an invalidation to the three caches, as a domain and a mask; see
// aa_iotlb and aa_context_cache. One command is given at a time, during a pause,
// and busy_o prolongs that pause until every cache is done. Reset empties them.
module aa_invalidate (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          busy_o,

  input  wire                          empty_i,          // all caches
  input  wire                          register_valid_i,
  input  wire [`AA_INVAL_BITS-1:0]     register_i,
  input  wire                          queue_valid_i,
  input  wire [`AA_INVAL_BITS-1:0]     queue_i,

  output reg                           context_valid_o,
  input  wire                          context_done_i,
  output reg                           iotlb_valid_o,
  input  wire                          iotlb_done_i,
  output reg                           walker_valid_o,
  input  wire                          walker_done_i,

  output reg                           any_domain_o,
  output reg  [15:0]                   domain_o,
  output reg  [15:0]                   sid_o,
  output reg  [15:0]                   sid_mask_o,
  output reg  [`AA_IOVA_PAGE_BITS-1:0] page_o,
  output reg  [`AA_IOVA_PAGE_BITS-1:0] page_mask_o
);
  // Implementation
  localparam [`AA_IOVA_PAGE_BITS-1:0] ALL_PAGES = {`AA_IOVA_PAGE_BITS{1'b1}};

  wire [`AA_INVAL_BITS-1:0] command = register_valid_i ? register_i : queue_i;
  wire [1:0] context_gran = command[`AA_INVAL_CONTEXT_GRAN];
  wire [1:0] iotlb_gran   = command[`AA_INVAL_IOTLB_GRAN];

  assign busy_o = context_valid_o || iotlb_valid_o || walker_valid_o;

  always @(posedge clk) begin
    if (context_done_i) context_valid_o <= 1'b0;
    if (iotlb_done_i) iotlb_valid_o <= 1'b0;
    if (walker_done_i) walker_valid_o <= 1'b0;

    if (rst || empty_i) begin
      context_valid_o <= 1'b1;
      iotlb_valid_o   <= 1'b1;
      walker_valid_o  <= 1'b1;
      any_domain_o    <= 1'b1;
      domain_o        <= 16'd0;
      sid_o           <= 16'd0;
      sid_mask_o      <= 16'hffff;
      page_o          <= 0;
      page_mask_o     <= ALL_PAGES;
    end else if (register_valid_i || queue_valid_i) begin
      context_valid_o <= context_gran != 2'd0;
      iotlb_valid_o   <= iotlb_gran != 2'd0;
      walker_valid_o  <= iotlb_gran != 2'd0;
      // A device is named by its requester alone. FM masks its function's high bits.
      any_domain_o    <= context_gran == `AA_GRAN_GLOBAL || context_gran == `AA_GRAN_SELECTIVE
                      || iotlb_gran == `AA_GRAN_GLOBAL;
      domain_o        <= command[`AA_INVAL_DOMAIN];
      sid_o           <= command[`AA_INVAL_SID];
      sid_mask_o      <= context_gran == `AA_GRAN_SELECTIVE ? {13'd0, ~(3'b111 >> command[`AA_INVAL_FM])} : 16'hffff;
      page_o          <= command[`AA_INVAL_PAGE];
      page_mask_o     <= iotlb_gran == `AA_GRAN_SELECTIVE ? ~(ALL_PAGES << command[`AA_INVAL_AM]) : ALL_PAGES;
    end
  end
endmodule

`default_nettype wire
