`include "aa_include.vh"
`default_nettype none

// The second step of translation. Asks the IOTLB about each request, makes the checks that
// need only the context (architecture/translation.md, steps 2 to 4, or scalable.md, steps 7 and 8),
// and passes the request on in order: with its result, or as a miss.
//
// With translation on, even a request that has no use for the answer is asked about. So each
// result belongs to the oldest request here, and none has to wait.
//
// A request that needs no leaf leaves as DIRECT: one that is passed through or
// already translated, a page request, and one that asks for the interrupt range.
module aa_lookup (
  input  wire                       clk,
  input  wire                       rst,
  input  wire                       translate_i,     // translation is on
  input  wire                       scalable_i,      // the tables' mode is
  input  wire                       solo_i,          // every lookup misses; see aa_solo
  input  wire                       hold_i,          // from the next cycle on, no lookup begins
  output wire                       idle_o,          // none was begun in an earlier cycle

  output wire                       open_o,          // see aa_context
  input  wire                       valid_i,
  input  wire [`AA_LOOKUP_BITS-1:0] lookup_i,
  output wire                       ready_o,

  output wire                       iotlb_valid_o,   // see aa_iotlb
  output wire [`AA_KEY_BITS-1:0]    iotlb_key_o,
  input  wire                       iotlb_ready_i,
  input  wire                       result_valid_i,  // it is taken at once
  input  wire                       result_hit_i,
  input  wire [`AA_LEAF_BITS-1:0]   result_leaf_i,

  output wire                       push_o,          // a request leaves
  output reg  [`AA_XLAT_BITS-1:0]   xlat_o,          // without its leaf if it missed
  output wire                       miss_o,          // with push_o
  output wire [`AA_MISS_BITS-1:0]   walk_o,          // counts with miss_o
  output reg                        hit_o,           // a pulse for the counters
  output wire                       corrupt_o        // see aa_store
);
  // Implementation
  reg translate_q;  // a copy close by; it changes only in a pause
  reg held_q;
  reg offered_q;    // the IOTLB has yet to take a lookup

  wire [`AA_FORM_BITS-1:0]       new_form   = lookup_i[`AA_LOOKUP_FORM];
  wire [`AA_DEVICE_ALL_BITS-1:0] new_device = `AA_WHOLE(lookup_i[`AA_LOOKUP_DEVICE], `AA_DEVICE_BITS, `AA_DEVICE_ALL_BITS);
  wire [3:0]                     new_beyond = new_form[`AA_FORM_BEYOND];

  // Requests wait here while the IOTLB works. Four entries keep up a request
  // a cycle with an IOTLB that takes up to three cycles.
  wire                       pending_ready;
  wire                       pending_valid;
  wire [`AA_LOOKUP_BITS-1:0] pending;
  wire                       too_wide;  // its address is, for its second stage
  wire                       unused_empty;

  aa_fifo #(.WIDTH(1 + `AA_LOOKUP_BITS), .DEPTH(4)) u_pending (
    .clk       (clk),
    .rst       (rst),
    .push_i    (valid_i && ready_o),
    .data_i    ({new_beyond[new_device[`AA_DEVICE_AW]], lookup_i}),
    .ready_o   (pending_ready),
    .pop_i     (push_o),
    .data_o    ({too_wide, pending}),
    .valid_o   (pending_valid),
    .empty_o   (unused_empty),
    .corrupt_o (corrupt_o)
  );

  wire [`AA_FORM_BITS-1:0]       form   = pending[`AA_LOOKUP_FORM];
  wire [`AA_DEVICE_ALL_BITS-1:0] device = `AA_WHOLE(pending[`AA_LOOKUP_DEVICE], `AA_DEVICE_BITS, `AA_DEVICE_ALL_BITS);

  aa_key u_new_key (.device_i(new_device), .page_i(lookup_i[`AA_LOOKUP_PAGE]), .key_o(iotlb_key_o));
  aa_key u_key (.device_i(device), .page_i(pending[`AA_LOOKUP_PAGE]), .key_o(walk_o[`AA_MISS_KEY]));

  assign open_o        = pending_ready && (!held_q || offered_q);
  assign iotlb_valid_o = valid_i && translate_q;
  assign ready_o       = iotlb_ready_i || !translate_q;
  assign idle_o        = !pending_valid && !offered_q;

  wire       pass      = device[`AA_DEVICE_PASS];
  wire [3:0] beyond    = form[`AA_FORM_BEYOND];
  wire [1:0] canonical = form[`AA_FORM_CANONICAL];
  wire       unused_forms = &{new_form, beyond};
  wire [1:0] privilege = !form[`AA_FORM_PRIV] ? `AA_PRIVILEGE_USER : device[`AA_DEVICE_WPE] ? `AA_PRIVILEGE_PROTECTED : `AA_PRIVILEGE_FULL;

  wire [1:0] wants    = `AA_DEVICE_TLBS ? form[`AA_FORM_WANTS] : 2'b00;
  wire       trusted  = `AA_DEVICE_TLBS && form[`AA_FORM_HAS_AT] && !wants[0];
  wire       settled  = (`AA_PAGE_REQUESTS && form[`AA_FORM_PAGING]) || (wants[0] && form[`AA_FORM_INTERRUPTS] && !form[`AA_FORM_HAS_PASID]);
  wire       direct   = pass || trusted || settled;

  reg [`AA_FAULT_BITS-1:0] fault;  // if the request has a context
  always @* begin
    fault = `AA_FAULT_NONE;
    if (form[`AA_FORM_HAS_AT] && !(`AA_DEVICE_TLBS && device[`AA_DEVICE_TLB])) fault = `AA_FAULT_ADDRESS_TYPE;
    else if (settled) fault = `AA_FAULT_NONE;
    else if (trusted) begin
      if (beyond[0]) fault = scalable_i ? `AA_FAULT_BEYOND_HOST : `AA_FAULT_ADDRESS_WIDTH;
      else if (form[`AA_FORM_INTERRUPTS]) fault = scalable_i ? `AA_FAULT_SM_INTERRUPT_RANGE : `AA_FAULT_INTERRUPT_RANGE;
    end else if (!scalable_i) begin
      if (too_wide || (pass && beyond[0])) fault = `AA_FAULT_ADDRESS_WIDTH;
    end else if (form[`AA_FORM_EXECUTE]) fault = `AA_FAULT_EXECUTE;
    else if (form[`AA_FORM_PRIV] && !device[`AA_DEVICE_SRE]) fault = `AA_FAULT_SUPERVISOR;
    else if (device[`AA_DEVICE_FIRST]) begin
      if (!canonical[device[`AA_DEVICE_FSPM]]) fault = `AA_FAULT_NOT_CANONICAL;
    end else if (pass) begin
      if (beyond[0]) fault = `AA_FAULT_BEYOND_HOST;
      else if (form[`AA_FORM_INTERRUPTS]) fault = `AA_FAULT_SM_INTERRUPT_RANGE;
    end else if (too_wide) fault = `AA_FAULT_BEYOND_SECOND;
  end

  wire translated  = pending[`AA_LOOKUP_ROUTE] == `AA_ROUTE_TRANSLATE;
  wire has_context = pending[`AA_LOOKUP_FOUND];
  wire admitted    = has_context && fault == `AA_FAULT_NONE;
  wire needs_leaf  = push_o && admitted && !direct;
  wire hit         = result_hit_i && !solo_i;

  assign push_o = translate_q ? result_valid_i : pending_valid;
  assign miss_o = needs_leaf && !hit;

  always @(posedge clk) begin
    translate_q <= translate_i;
    held_q      <= hold_i;
    offered_q   <= !rst && valid_i && !ready_o;
    hit_o       <= !rst && needs_leaf && hit;
  end

  assign walk_o[`AA_MISS_ACCESS]    = pending[`AA_LOOKUP_ACCESS];
  assign walk_o[`AA_MISS_WANTS]     = wants;
  assign walk_o[`AA_MISS_PRIVILEGE] = privilege;
  assign walk_o[`AA_MISS_DEVICE]    = device;

  reg [`AA_SPACE_BITS-1:0] space;
  always @* begin
    space[`AA_SPACE_FIRST]  = device[`AA_DEVICE_FIRST];
    space[`AA_SPACE_NESTED] = device[`AA_DEVICE_NESTED];
    space[`AA_SPACE_PASID]  = device[`AA_DEVICE_PASID];
  end

  always @* begin
    xlat_o[`AA_XLAT_DOMAIN]    = device[`AA_DEVICE_DOMAIN];
    xlat_o[`AA_XLAT_FAULT]     = has_context ? fault : translated ? pending[`AA_LOOKUP_FAULT] : `AA_FAULT_NONE;
    xlat_o[`AA_XLAT_ROUTE]     = admitted && direct ? `AA_ROUTE_DIRECT : pending[`AA_LOOKUP_ROUTE];
    xlat_o[`AA_XLAT_FPD]       = device[`AA_DEVICE_FPD];
    xlat_o[`AA_XLAT_REPLAY]    = pending[`AA_LOOKUP_REPLAY];
    xlat_o[`AA_XLAT_PRIVILEGE] = privilege;
    xlat_o[`AA_XLAT_LACKS_A]   = 1'b0;
    xlat_o[`AA_XLAT_SPACE]     = `AA_PAGE_REQUESTS ? space : 0;
    xlat_o[`AA_XLAT_LEAF]      = `AA_WHOLE(result_leaf_i, `AA_LEAF_BITS, `AA_LEAF_ALL_BITS);
  end
endmodule

`default_nettype wire
