`include "aa_include.vh"
`default_nettype none

// The second step of translation. Asks the IOTLB about each request that has a
// context, makes meanwhile the checks that need only the context
// (architecture.md section 5, steps 2 to 4), and passes the request on in
// order: with its result, or as a miss. While rewind_i is high, results are
// discarded.
module aa_lookup (
  input  wire                          clk,
  input  wire                          rst,
  input  wire                          rewind_i,
  output wire                          idle_o,

  input  wire                          valid_i,         // see aa_context
  input  wire [63:0]                   addr_i,
  input  wire [1:0]                    access_i,
  input  wire                          has_at_i,
  input  wire [2:0]                    route_i,
  input  wire [7:0]                    fault_i,
  input  wire [`AA_DEVICE_BITS-1:0]    device_i,
  output wire                          ready_o,

  output wire                          iotlb_valid_o,   // see aa_iotlb
  input  wire                          iotlb_ready_i,
  input  wire                          result_valid_i,
  input  wire                          result_hit_i,
  input  wire [`AA_LEAF_BITS-1:0]      result_leaf_i,
  output wire                          result_ready_o,

  output wire                          push_o,          // a request leaves
  output reg  [`AA_XLAT_BITS-1:0]      xlat_o,          // without its leaf if it missed
  output wire                          hit_o,           // with push_o
  output wire                          miss_o,          // with push_o
  output wire [`AA_IOVA_PAGE_BITS-1:0] miss_page_o,
  output wire [`AA_DEVICE_BITS-1:0]    miss_device_o,
  output wire [1:0]                    miss_access_o,
  input  wire                          miss_ready_i     // a miss could be taken now
);
  // Implementation
  // Whether an address lies beyond a table of this AW.
  function beyond(input [63:0] addr, input integer table_aw);
    beyond = |(addr >> (`AA_PAGE_SHIFT + `AA_LEVEL_BITS * (`AA_LEVELS_ABOVE_AW + table_aw)));
  endfunction

  wire       translated = route_i == `AA_ROUTE_TRANSLATE;
  wire       ask        = translated && fault_i == `AA_FAULT_NONE && !has_at_i;
  wire [7:0] fault      = !translated || ask        ? `AA_FAULT_NONE
                        : fault_i != `AA_FAULT_NONE ? fault_i : `AA_FAULT_ADDRESS_TYPE;

  // Bit 0 is for haw, which also bounds pass-through, and the others for each AW.
  wire [3:0] exceeds = {beyond(addr_i, 3), beyond(addr_i, 2), beyond(addr_i, 1), |(addr_i & ~`AA_HAW_MASK)};

  // Requests wait here while the IOTLB works. Four entries keep up a request
  // a cycle with an IOTLB that takes up to three cycles.
  wire       pending_ready;
  wire       pending_valid;
  wire       pending_pop;
  wire       asked;
  wire [3:0] pending_exceeds;
  wire [2:0] pending_route;
  wire [7:0] pending_fault;

  aa_fifo #(.WIDTH(18 + `AA_IOVA_PAGE_BITS + `AA_DEVICE_BITS), .DEPTH(4)) u_pending (
    .clk     (clk),
    .rst     (rst),
    .push_i  (valid_i && ready_o),
    .data_i  ({ask, exceeds, route_i, fault, access_i, addr_i[`AA_PAGE_SHIFT +: `AA_IOVA_PAGE_BITS], device_i}),
    .ready_o (pending_ready),
    .pop_i   (pending_pop),
    .data_o  ({asked, pending_exceeds, pending_route, pending_fault, miss_access_o, miss_page_o, miss_device_o}),
    .valid_o (pending_valid)
  );

  assign iotlb_valid_o = valid_i && ask && pending_ready;
  assign ready_o       = pending_ready && (iotlb_ready_i || !ask);

  wire pass     = miss_device_o[`AA_DEVICE_PASS];
  wire too_wide = asked && (pending_exceeds[miss_device_o[`AA_DEVICE_AW]] || (pass && pending_exceeds[0]));
  wire direct   = asked && pass && !too_wide;

  // Room for a miss is demanded of hits too, which keeps the tag compare out
  // of the ready path.
  assign result_ready_o = pending_valid && asked && (miss_ready_i || rewind_i);
  wire   answered       = result_valid_i && result_ready_o;
  wire   needs_leaf     = answered && !rewind_i && !pass && !too_wide;

  assign pending_pop = answered || (pending_valid && !asked);
  assign push_o      = pending_pop && !rewind_i;
  assign hit_o       = needs_leaf && result_hit_i;
  assign miss_o      = needs_leaf && !result_hit_i;
  assign idle_o      = !pending_valid;

  always @* begin
    xlat_o[`AA_XLAT_DOMAIN] = miss_device_o[`AA_DEVICE_DOMAIN];
    xlat_o[`AA_XLAT_FAULT]  = too_wide ? `AA_FAULT_ADDRESS_WIDTH : pending_fault;
    xlat_o[`AA_XLAT_ROUTE]  = direct ? `AA_ROUTE_DIRECT : pending_route;
    xlat_o[`AA_XLAT_FPD]    = miss_device_o[`AA_DEVICE_FPD];
    xlat_o[`AA_XLAT_REPLAY] = 1'b0;
    xlat_o[`AA_XLAT_LEAF]   = result_leaf_i;
  end
endmodule

`default_nettype wire
