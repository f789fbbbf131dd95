`include "aa_include.vh"
`default_nettype none

// Carries an invalidation to the caches, as a domain and a mask; see aa_iotlb and
// aa_context_cache. One command is given at a time. Reset empties the caches.
//
// Only the context cache needs a pause. A pass over pages runs beside the requests:
//
//   1. The walker drops its tables, unless only leaves have changed, and
//      aa_walk_slots marks the walks in flight.
//   2. Lookups are held until none is left in the IOTLB.
//   3. The IOTLB drops its leaves, and takes no fill meanwhile.
//
// So a request that arrives after busy_o falls can use nothing that was covered.
//
// In scalable mode there are up to two passes: one for the pages of the second
// stage alone, and then one for those with a first stage, if there are any.
//
//   Command               Second stage   First stage
//   IOTLB, by domain      all            all
//   IOTLB, by page        the range      all
//   PASID IOTLB           all            all of the PASID
//   PASID IOTLB, by page                 the range, in the PASID
module aa_invalidate (
  input  wire                      clk,
  input  wire                      rst,
  input  wire                      has_first_i,      // a walk of a first stage has begun since empty_i, or does in the next cycle
  output reg                       busy_o,           // from the cycle after a command

  input  wire                      empty_i,          // a pulse: empty all caches
  input  wire [`AA_INVAL_BITS-1:0] command_i,

  output reg                       context_valid_o,  // each valid stays high until its cache is done
  input  wire                      context_done_i,
  output reg                       walker_valid_o,
  input  wire                      walker_done_i,
  output reg                       marking_o,        // step 1, and a cycle more
  output reg                       hold_o,           // steps 2 and 3; see aa_lookup
  input  wire                      iotlb_free_i,     // it has no lookup, if hold_o was high a cycle ago, and no other invalidation
  output reg                       iotlb_valid_o,
  input  wire                      iotlb_done_i,

  output reg  [`AA_SCOPE_BITS-1:0] scope_o           // the same for all
);
  // Implementation
  localparam PAGE_BITS  = `AA_INPUT_PAGE_BITS;
  localparam PASID_BITS = `AA_OWN_PASID_BITS;
  localparam ABOVE_SID  = `AA_REQUESTER_BITS - `AA_SID_BITS;
  localparam [PAGE_BITS-1:0] ALL_PAGES = {PAGE_BITS{1'b1}};

  wire [1:0] context_gran = command_i[`AA_INVAL_CONTEXT_GRAN];
  wire [1:0] iotlb_gran   = command_i[`AA_INVAL_IOTLB_GRAN];
  wire [1:0] pasid_gran   = `AA_SCALABLE ? command_i[`AA_INVAL_PASID_IOTLB_GRAN] : 2'd0;
  wire       unused_command = &command_i;

  wire by_pasid   = pasid_gran != 2'd0;
  wire of_pages   = iotlb_gran != 2'd0 || by_pasid;
  wire first_only = pasid_gran == `AA_GRAN_SELECTIVE;

  // With iova_bits below a first stage's width, a command's address is too short to name a range there.
  wire ranged = iotlb_gran == `AA_GRAN_SELECTIVE || (first_only && PAGE_BITS == `AA_IOVA_PAGE_BITS);

  wire leaves_only = command_i[`AA_INVAL_LEAVES_ONLY] && (iotlb_gran == `AA_GRAN_SELECTIVE || first_only);

  // A device is named by its requester alone.
  wire any_domain = context_gran == `AA_GRAN_GLOBAL || context_gran == `AA_GRAN_SELECTIVE || iotlb_gran == `AA_GRAN_GLOBAL;

  reg                          any_domain_q;
  reg [`AA_DOMAIN_BITS-1:0]    domain_q;
  reg [`AA_SID_BITS-1:0]       sid_q;
  reg [`AA_SID_BITS-1:0]       sid_mask_q;
  reg [`AA_IOVA_PAGE_BITS-1:0] page_q;
  reg [PAGE_BITS-1:0]          page_mask_q;
  reg [PASID_BITS-1:0]         pasid_q;
  reg                          by_pasid_q;
  reg                          first_q;      // this pass is the first stage's
  reg                          first_due_q;  // that one is still to come

  wire first      = `AA_SCALABLE && first_q;
  wire first_due  = `AA_SCALABLE && first_due_q;
  wire all_pasids = `AA_SCALABLE && (any_domain_q || (first && !by_pasid_q));

  // These two are laid out as aa_key does it.
  wire [PASID_BITS+PAGE_BITS:0] page = {first, pasid_q & {PASID_BITS{first}}, `AA_WHOLE(page_q, `AA_IOVA_PAGE_BITS, PAGE_BITS)};
  wire [PASID_BITS+PAGE_BITS:0] mask = {any_domain_q, {PASID_BITS{all_pasids}}, page_mask_q | {PAGE_BITS{all_pasids}}};
  wire                          unused_tags = &{page, mask};

  always @* begin
    scope_o[`AA_SCOPE_ANY_DOMAIN] = any_domain_q;
    scope_o[`AA_SCOPE_DOMAIN]     = domain_q;
    scope_o[`AA_SCOPE_SID]        = {{ABOVE_SID{1'b0}}, sid_q};
    scope_o[`AA_SCOPE_SID_MASK]   = {{ABOVE_SID{1'b1}}, sid_mask_q};
    scope_o[`AA_SCOPE_PAGE]       = page[`AA_TAGGED_PAGE_BITS-1:0];
    scope_o[`AA_SCOPE_PAGE_MASK]  = mask[`AA_TAGGED_PAGE_BITS-1:0];
  end

  reg held_q;  // hold_o was high a cycle ago

  wire empties   = rst || empty_i;
  wire commanded = command_i[`AA_INVAL_VALID];
  wire passing   = marking_o || hold_o;
  wire goes_on   = first_due && !passing;

  always @(posedge clk) begin
    if (context_done_i) context_valid_o <= 1'b0;
    if (walker_done_i) walker_valid_o <= 1'b0;
    if (!walker_valid_o) marking_o <= 1'b0;
    hold_o        <= hold_o ? !(iotlb_valid_o && iotlb_done_i) : marking_o && !walker_valid_o;
    held_q        <= hold_o;
    iotlb_valid_o <= iotlb_valid_o ? !iotlb_done_i : hold_o && held_q && iotlb_free_i;
    busy_o        <= empties || commanded || context_valid_o || passing || first_due;

    if (empties) begin
      context_valid_o <= 1'b1;
      walker_valid_o  <= 1'b1;
      marking_o       <= 1'b1;
      hold_o          <= 1'b0;
      iotlb_valid_o   <= 1'b0;
      first_q         <= 1'b0;
      first_due_q     <= 1'b1;
    end else if (commanded) begin
      context_valid_o <= context_gran != 2'd0;
      walker_valid_o  <= of_pages && !leaves_only;
      marking_o       <= of_pages;
      first_q         <= first_only;
      first_due_q     <= has_first_i && of_pages && !first_only;
    end else if (goes_on) begin
      walker_valid_o <= 1'b1;
      marking_o      <= 1'b1;
      first_q        <= 1'b1;
      first_due_q    <= 1'b0;
    end

    if (commanded) begin
      // FM masks the high bits of a device's function.
      any_domain_q <= any_domain;
      sid_mask_q   <= context_gran == `AA_GRAN_SELECTIVE ? `AA_FUNCTION_MASK(command_i[`AA_INVAL_FM]) : 16'hffff;
      page_mask_q  <= ranged ? ~(ALL_PAGES << command_i[`AA_INVAL_AM]) : ALL_PAGES;
      domain_q     <= command_i[`AA_INVAL_DOMAIN];
      sid_q        <= command_i[`AA_INVAL_SID];
      page_q       <= command_i[`AA_INVAL_PAGE];
      pasid_q      <= command_i[`AA_INVAL_PASID_LSB +: PASID_BITS];
      by_pasid_q   <= by_pasid;
    end
    if (empties) {any_domain_q, sid_mask_q, page_mask_q} <= {1'b1, 16'hffff, ALL_PAGES};
    if (rst) {domain_q, sid_q, page_q, pasid_q, by_pasid_q} <= 0;  // so that a four-state simulator finds a set
  end
endmodule

`default_nettype wire
