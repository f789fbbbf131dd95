`include "aa_include.vh"
`default_nettype none

// Makes a plan for a request from its translation, in two stages that never stall.
// The first has aa_rights apply the leaf, and gives the host page at once.
//
// A request that needs flags set is replayed, to be translated solo. Its plan
// then holds it back until aa_flags has set them.
//
// Whether a translation request sets D shows only at the end of its walk, too late
// for aa_trail. So its solo walk supposes that it is given W if it was the last
// time, and is repeated if that proves wrong.
module aa_decide (
  input  wire                          clk,
  input  wire                          scalable_i,    // the tables' mode is

  input  wire                          solo_i,        // see aa_flags
  input  wire [`AA_FAULT_BITS-1:0]     flag_fault_i,
  input  wire                          gave_w_i,      // AA_TURN_GAVE_W

  input  wire                          take_i,
  input  wire [`AA_REQUEST_BITS-1:0]   request_i,
  input  wire [`AA_XLAT_BITS-1:0]      xlat_i,
  output wire [`AA_HOST_PAGE_BITS-1:0] page_o,

  // A cycle later.
  output wire                          plain_o,       // it is a put that writes its page, and does nothing else
  output reg  [`AA_PLAN_BITS-1:0]      plan_o,
  output reg  [`AA_PREVIEW_BITS-1:0]   preview_o
);
  // Implementation
  localparam PAGE_BITS = `AA_HOST_PAGE_BITS;

  // The first stage.
  wire [PAGE_BITS-1:0] own_page = request_i[`AA_REQUEST_ADDR_LSB + `AA_PAGE_SHIFT +: PAGE_BITS];

  wire sound    = xlat_i[`AA_XLAT_FAULT] == `AA_FAULT_NONE;
  wire direct   = xlat_i[`AA_XLAT_ROUTE] == `AA_ROUTE_DIRECT;
  wire paged    = xlat_i[`AA_XLAT_ROUTE] == `AA_ROUTE_TRANSLATE && sound;
  wire accesses = !(`AA_DEVICE_TLBS && (request_i[`AA_REQUEST_COMPLETES] || request_i[`AA_REQUEST_ASKS]))
               && !(`AA_PAGE_REQUESTS && request_i[`AA_REQUEST_PAGING]);
  wire writes   = request_i[`AA_REQUEST_ACCESS] == `AA_ACCESS_PUT && request_i[`AA_REQUEST_FIRST_BE] != 4'd0;

  wire [PAGE_BITS-1:0] leaf_page;
  wire                 granted;
  wire                 logged;
  wire                 flushing;
  wire [1:0]           given;
  wire                 marked;
  wire                 denied;
  wire                 user_denied;
  wire                 write_denied;
  wire                 unused_writes;
  wire                 dirties;
  wire                 touches;
  wire                 in_range;

  aa_rights u_rights (
    .access_i       (request_i[`AA_REQUEST_ACCESS]),
    .wants_i        (request_i[`AA_REQUEST_WANTS]),
    .privilege_i    (xlat_i[`AA_XLAT_PRIVILEGE]),
    .page_i         (own_page[2*`AA_LEVEL_BITS-1:0]),
    .leaf_i         (xlat_i[`AA_XLAT_LEAF]),
    .host_page_o    (leaf_page),
    .granted_o      (granted),
    .logged_o       (logged),
    .flushing_o     (flushing),
    .given_o        (given),
    .marked_o       (marked),
    .denied_o       (denied),
    .user_denied_o  (user_denied),
    .write_denied_o (write_denied),
    .writes_o       (unused_writes),
    .dirties_o      (dirties),
    .touches_o      (touches),
    .in_range_o     (in_range)
  );

  wire lacks_flags = `AA_SCALABLE && (xlat_i[`AA_XLAT_LACKS_A] || dirties);

  assign page_o = direct ? own_page : leaf_page;

  reg [`AA_REQUEST_BITS-1:0] request_q;
  reg [`AA_XLAT_BITS-1:0]    xlat_q;
  reg [PAGE_BITS-1:0]        page_q;
  reg [`AA_FAULT_BITS-1:0]   flag_fault_q;
  reg [1:0]                  given_q;
  reg                        solo_q;
  reg                        paged_q;
  reg                        untranslated_q;  // it accesses its own address
  reg                        writes_q;
  reg                        granted_q;
  reg                        logged_q;
  reg                        flushing_q;
  reg                        marked_q;
  reg                        denied_q;
  reg                        user_denied_q;
  reg                        write_denied_q;
  reg                        lacks_flags_q;
  reg                        touches_q;
  reg                        in_range_q;
  reg                        plain_q;         // unless it is in the interrupt range

  always @(posedge clk) begin
    plain_q        <= take_i && writes && !xlat_i[`AA_XLAT_REPLAY] && !solo_i
                   && ((direct && accesses && sound) || (paged && granted && !logged && !lacks_flags));
    request_q      <= request_i;
    xlat_q         <= xlat_i;
    page_q         <= page_o;
    flag_fault_q   <= flag_fault_i;
    given_q        <= given;
    solo_q         <= solo_i;
    paged_q        <= paged;
    untranslated_q <= direct && accesses;
    writes_q       <= writes;
    granted_q      <= granted;
    logged_q       <= logged;
    flushing_q     <= flushing;
    marked_q       <= marked;
    denied_q       <= denied;
    user_denied_q  <= user_denied;
    write_denied_q <= write_denied;
    lacks_flags_q  <= lacks_flags;
    touches_q      <= paged && touches;
    in_range_q     <= !direct && in_range;
  end

  assign plain_o = plain_q && !in_range_q;

  // The second stage.
  wire [`AA_LEAF_ALL_BITS-1:0] leaf   = xlat_q[`AA_XLAT_LEAF];
  wire [`AA_ROUTE_BITS-1:0]    route  = xlat_q[`AA_XLAT_ROUTE];
  wire [`AA_ACCESS_BITS-1:0]   access = request_q[`AA_REQUEST_ACCESS];
  wire                         hits   = touches_q && in_range_q;
  wire                         unused_leaf = &leaf;

  reg [`AA_FAULT_BITS-1:0] fault;
  always @* begin
    if (!paged_q) fault = xlat_q[`AA_XLAT_FAULT];
    else if (user_denied_q) fault = `AA_FAULT_USER_DENIED;
    else if (denied_q && write_denied_q) fault = scalable_i ? `AA_FAULT_SM_WRITE_DENIED : `AA_FAULT_WRITE_DENIED;
    else if (denied_q) fault = scalable_i ? `AA_FAULT_SM_READ_DENIED : `AA_FAULT_READ_DENIED;
    else if (hits) fault = scalable_i ? `AA_FAULT_SM_INTERRUPT_RANGE : `AA_FAULT_INTERRUPT_RANGE;
    else fault = flag_fault_q;
  end

  wire [`AA_GRANT_BITS-1:0]  grant;
  wire                       aborts_translation;
  wire [`AA_EXTENT_BITS-1:0] extent;

  aa_grant u_grant (
    .request_i         (request_q),
    .xlat_i            (xlat_q),
    .given_i           (given_q),
    .marked_i          (marked_q),
    .hits_interrupts_i (hits),
    .flag_fault_i      (flag_fault_q),
    .grant_o           (grant),
    .aborts_o          (aborts_translation)
  );

  aa_extent u_extent (
    .clk       (clk),
    .request_i (request_i),
    .rights_i  (leaf[`AA_LEAF_RIGHTS]),
    .granted_i (granted_q),
    .extent_o  (extent)
  );

  wire flush_shaped = request_q[`AA_REQUEST_LENGTH] == `AA_FLUSH_BYTES / 4 && !request_q[`AA_REQUEST_ADDR_LSB + 2]
                   && &{request_q[`AA_REQUEST_FIRST_BE], request_q[`AA_REQUEST_LAST_BE]};

  wire passes      = paged_q && !hits && !(`AA_SCALABLE && flag_fault_q != `AA_FAULT_NONE);  // unless it is denied
  wire allowed     = untranslated_q || (passes && granted_q);
  wire needs_flags = paged_q && !denied_q && !hits && lacks_flags_q;
  wire surprised   = `AA_PAGE_REQUESTS && solo_q && paged_q && given_q[1] != gave_w_i;
  wire replay      = xlat_q[`AA_XLAT_REPLAY] || (needs_flags && !solo_q) || surprised;
  wire record      = passes && logged_q;
  wire flush       = passes && flushing_q && flush_shaped;
  wire read        = allowed && access == `AA_ACCESS_GET;
  wire atomic      = allowed && access == `AA_ACCESS_ATOMIC;
  wire completes   = `AA_DEVICE_TLBS && request_q[`AA_REQUEST_COMPLETES] && route == `AA_ROUTE_DIRECT;

  always @* begin
    plan_o[`AA_PLAN_DOMAIN]    = xlat_q[`AA_XLAT_DOMAIN];
    plan_o[`AA_PLAN_FAULT]     = grant[`AA_GRANT_VALID] ? `AA_FAULT_NONE : fault;
    plan_o[`AA_PLAN_ROUTE]     = route;
    plan_o[`AA_PLAN_FPD]       = xlat_q[`AA_XLAT_FPD];
    plan_o[`AA_PLAN_REPLAY]    = replay;
    plan_o[`AA_PLAN_FLAGS]     = needs_flags && passes;
    plan_o[`AA_PLAN_GAVE_W]    = paged_q && given_q[1];
    plan_o[`AA_PLAN_ALLOWED]   = allowed;
    plan_o[`AA_PLAN_WRITE]     = allowed && writes_q;
    plan_o[`AA_PLAN_READ]      = read;
    plan_o[`AA_PLAN_ATOMIC]    = atomic;
    plan_o[`AA_PLAN_FENCE]     = allowed && access == `AA_ACCESS_FENCE;
    plan_o[`AA_PLAN_FLUSH]     = flush;
    plan_o[`AA_PLAN_ABORT]     = (passes && flushing_q && !flush_shaped) || aborts_translation;
    plan_o[`AA_PLAN_LOG]       = leaf[`AA_LEAF_LOG];
    plan_o[`AA_PLAN_EXTENT]    = extent;
    plan_o[`AA_PLAN_GRANT]     = grant;
    plan_o[`AA_PLAN_COMPLETES] = completes;
    plan_o[`AA_PLAN_PAGING]    = `AA_PAGE_REQUESTS && request_q[`AA_REQUEST_PAGING]
                              && (route == `AA_ROUTE_DIRECT || route == `AA_ROUTE_TRANSLATE);
    plan_o[`AA_PLAN_SPACE]     = xlat_q[`AA_XLAT_SPACE];
    plan_o[`AA_PLAN_PAGE]      = page_q;
  end

  wire interrupt = route == `AA_ROUTE_INTERRUPT;
  wire may_ask   = record && extent[`AA_EXTENT_MAY_ASK];
  wire usual     = (allowed || record || grant[`AA_GRANT_VALID]) && !replay && !needs_flags && !atomic && !may_ask;

  wire [47:0] wide_page = {{(48-PAGE_BITS){1'b0}}, page_q};

  reg [`AA_NEEDS_BITS-1:0] needs;
  always @* begin
    needs[`AA_NEEDS_POSTED]    = request_q[`AA_REQUEST_POSTED];
    needs[`AA_NEEDS_ANSWER]    = request_q[`AA_REQUEST_NON_POSTED] && route != `AA_ROUTE_MALFORMED;
    needs[`AA_NEEDS_WRITE]     = plan_o[`AA_PLAN_WRITE];
    needs[`AA_NEEDS_READ]      = read;
    needs[`AA_NEEDS_ATOMIC]    = atomic;
    needs[`AA_NEEDS_RECORD]    = record;
    needs[`AA_NEEDS_FLUSH]     = flush;
    needs[`AA_NEEDS_MAY_ASK]   = may_ask;
    needs[`AA_NEEDS_DRAINED]   = atomic || completes;
    needs[`AA_NEEDS_INTERRUPT] = interrupt;
    needs[`AA_NEEDS_RELAXED]   = request_q[`AA_REQUEST_RELAXED] && !interrupt;
    needs[`AA_NEEDS_RARE]      = !usual;

    preview_o[`AA_PREVIEW_NEEDS]     = needs;
    preview_o[`AA_PREVIEW_PAGE_HASH] = wide_page[47:32] ^ wide_page[31:16] ^ wide_page[15:0];
    preview_o[`AA_PREVIEW_SPAN]      = extent[`AA_EXTENT_SPAN];
    preview_o[`AA_PREVIEW_UNITS]     = extent[`AA_EXTENT_UNITS];
    preview_o[`AA_PREVIEW_DOMAIN]    = xlat_q[`AA_XLAT_DOMAIN];
    preview_o[`AA_PREVIEW_LOG]       = leaf[`AA_LEAF_LOG];
  end
endmodule

`default_nettype wire
