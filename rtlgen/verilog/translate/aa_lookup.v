`include "aa_include.vh"
`default_nettype none

// The second step of translation. Asks the IOTLB about each request that has a
// context, makes meanwhile the checks that need only the context
// (architecture/translation.md, steps 2 to 4), and passes the request on in
// order: with its result, or as a miss. While rewind_i is high, results are
// discarded.
module aa_lookup (
  input  wire                        clk,
  input  wire                        rst,
  input  wire                        rewind_i,
  output wire                        idle_o,

  input  wire                        valid_i,        // see aa_context
  input  wire [`AA_REQUEST_BITS-1:0] request_i,
  input  wire [`AA_ROUTE_BITS-1:0]   route_i,
  input  wire [`AA_FAULT_BITS-1:0]   fault_i,
  input  wire [`AA_DEVICE_BITS-1:0]  device_i,
  output wire                        ready_o,

  output wire                        iotlb_valid_o,  // see aa_iotlb
  output wire [`AA_KEY_BITS-1:0]     iotlb_key_o,
  input  wire                        iotlb_ready_i,
  input  wire                        result_valid_i,
  input  wire                        result_hit_i,
  input  wire [`AA_LEAF_BITS-1:0]    result_leaf_i,
  output wire                        result_ready_o,

  output wire                        push_o,         // a request leaves
  output reg  [`AA_XLAT_BITS-1:0]    xlat_o,         // without its leaf if it missed
  output wire                        hit_o,          // with push_o
  output wire                        miss_o,         // with push_o
  output wire [`AA_MISS_BITS-1:0]    walk_o,         // counts with miss_o
  input  wire                        miss_ready_i    // a miss could be taken now
);
  // Implementation
  localparam BOUNDS       = 4;
  localparam PENDING_BITS = 1 + BOUNDS + `AA_ROUTE_BITS + `AA_FAULT_BITS + `AA_ACCESS_BITS + `AA_IOVA_PAGE_BITS + `AA_DEVICE_BITS;

  // Whether an address lies beyond a table of this AW.
  function beyond(input [63:0] iova, input integer table_aw);
    beyond = |(iova >> (`AA_PAGE_SHIFT + `AA_LEVEL_BITS * (`AA_LEVELS_ABOVE_AW + table_aw)));
  endfunction

  function [`AA_KEY_BITS-1:0] key_of(input [`AA_DOMAIN_BITS-1:0] domain, input [`AA_IOVA_PAGE_BITS-1:0] iova_page);
    {key_of[`AA_KEY_DOMAIN], key_of[`AA_KEY_PAGE]} = {domain, iova_page};
  endfunction

  wire [63:0]                   addr     = request_i[`AA_REQUEST_ADDR];
  wire [`AA_IOVA_PAGE_BITS-1:0] new_page = addr[`AA_PAGE_SHIFT +: `AA_IOVA_PAGE_BITS];
  wire                          unused_request = &request_i;

  wire                      translated = route_i == `AA_ROUTE_TRANSLATE;
  wire                      ask        = translated && fault_i == `AA_FAULT_NONE && !request_i[`AA_REQUEST_HAS_AT];
  wire [`AA_FAULT_BITS-1:0] fault      = !translated || ask        ? `AA_FAULT_NONE
                                       : fault_i != `AA_FAULT_NONE ? fault_i : `AA_FAULT_ADDRESS_TYPE;

  // Bit 0 is for haw, which also bounds pass-through, and the others for each AW.
  wire [BOUNDS-1:0] exceeds = {beyond(addr, 3), beyond(addr, 2), beyond(addr, 1), |(addr & ~`AA_HAW_MASK)};

  // Requests wait here while the IOTLB works. Four entries keep up a request
  // a cycle with an IOTLB that takes up to three cycles.
  wire                          pending_ready;
  wire                          pending_valid;
  wire                          pending_pop;
  wire                          asked;
  wire [BOUNDS-1:0]             pending_exceeds;
  wire [`AA_ROUTE_BITS-1:0]     pending_route;
  wire [`AA_FAULT_BITS-1:0]     pending_fault;
  wire [`AA_ACCESS_BITS-1:0]    access;
  wire [`AA_IOVA_PAGE_BITS-1:0] page;
  wire [`AA_DEVICE_BITS-1:0]    device;

  aa_fifo #(.WIDTH(PENDING_BITS), .DEPTH(4)) u_pending (
    .clk     (clk),
    .rst     (rst),
    .push_i  (valid_i && ready_o),
    .data_i  ({ask, exceeds, route_i, fault, request_i[`AA_REQUEST_ACCESS], new_page, device_i}),
    .ready_o (pending_ready),
    .pop_i   (pending_pop),
    .data_o  ({asked, pending_exceeds, pending_route, pending_fault, access, page, device}),
    .valid_o (pending_valid)
  );

  assign iotlb_valid_o = valid_i && ask && pending_ready;
  assign iotlb_key_o   = key_of(device_i[`AA_DEVICE_DOMAIN], new_page);
  assign ready_o       = pending_ready && (iotlb_ready_i || !ask);

  wire pass     = device[`AA_DEVICE_PASS];
  wire too_wide = asked && (pending_exceeds[device[`AA_DEVICE_AW]] || (pass && pending_exceeds[0]));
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

  assign walk_o[`AA_MISS_ACCESS] = access;
  assign walk_o[`AA_MISS_KEY]    = key_of(device[`AA_DEVICE_DOMAIN], page);
  assign walk_o[`AA_MISS_DEVICE] = device;

  always @* begin
    xlat_o[`AA_XLAT_DOMAIN] = device[`AA_DEVICE_DOMAIN];
    xlat_o[`AA_XLAT_FAULT]  = too_wide ? `AA_FAULT_ADDRESS_WIDTH : pending_fault;
    xlat_o[`AA_XLAT_ROUTE]  = direct ? `AA_ROUTE_DIRECT : pending_route;
    xlat_o[`AA_XLAT_FPD]    = device[`AA_DEVICE_FPD];
    xlat_o[`AA_XLAT_REPLAY] = 1'b0;
    xlat_o[`AA_XLAT_LEAF]   = result_leaf_i;
  end
endmodule

`default_nettype wire
