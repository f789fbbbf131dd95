`include "aa_include.vh"
`default_nettype none

// Decodes a request's prefix and header, and makes those checks of architecture/requests.md
// that depend on them alone. aa_route joins their results, a cycle later. Combinational.
module aa_decode (
  input  wire [31:0]                 prefix_i,    // 0 for none
  input  wire [127:0]                hdr_i,
  output reg  [`AA_QUERY_BITS-1:0]   query_o,     // WRONG_BEATS and WRONG_LANES are 0
  output reg  [`AA_REQUEST_BITS-1:0] request_o,   // FIRST_DW and PAYLOAD_END are 0
  output wire                        has_data_o,  // the header promises LENGTH DWs
  output wire                        fits_o       // that is within max_payload
);
  // Implementation
  wire       prefix   = hdr_i[`AA_TLP_FMT_PREFIX];
  wire       has_data = hdr_i[`AA_TLP_FMT_DATA];
  wire       is_4dw   = hdr_i[`AA_TLP_FMT_4DW];
  wire [4:0] tlp_type = hdr_i[`AA_TLP_TYPE];
  wire [1:0] at       = hdr_i[`AA_TLP_AT];
  wire       unused_hdr = &(hdr_i & ~(`AA_TLP_FIELDS | `AA_REQ_FIELDS));

  wire [63:0]                wide_addr = {hdr_i[`AA_REQ_ADDR], 2'b00};
  wire [63:0]                addr      = is_4dw ? wide_addr : {32'd0, wide_addr[63:34], 2'b00};
  wire [`AA_LENGTH_BITS-1:0] length    = {hdr_i[`AA_TLP_LENGTH] == 10'd0, hdr_i[`AA_TLP_LENGTH]};
  wire                       single    = length == 11'd1;

  // Whether a number of DWs is above 2^order. A comparison would cost a carry chain.
  function exceeds(input [`AA_LENGTH_BITS-1:0] dws, input integer order);
    exceeds = |(dws >> (order + 1)) || (dws[order] && |(dws & ~({`AA_LENGTH_BITS{1'b1}} << order)));
  endfunction

  wire has_prefix = `AA_SCALABLE && prefix_i != 32'd0;
  wire has_pasid  = `AA_SCALABLE && prefix_i[`AA_PREFIX_TYPE] == `AA_PREFIX_IS_PASID;

  reg [`AA_PROCESS_BITS-1:0] named;
  always @* begin
    named[`AA_PROCESS_PASID]     = prefix_i[`AA_PREFIX_PASID_LSB +: `AA_ANY_PASID_BITS];
    named[`AA_PROCESS_PRIV]      = prefix_i[`AA_PREFIX_PRIV];
    named[`AA_PROCESS_EXECUTE]   = prefix_i[`AA_PREFIX_ER];
    named[`AA_PROCESS_HAS_PASID] = 1'b1;
    if (!has_pasid) named = 0;
  end

  // Fmt and Type.
  wire get       = !prefix && !has_data && tlp_type == `AA_TYPE_MEM;
  wire put       = !prefix && has_data && tlp_type == `AA_TYPE_MEM;
  wire locked    = !prefix && !has_data && tlp_type == `AA_TYPE_MEM_LOCKED;
  wire dmwr      = !prefix && has_data && tlp_type == `AA_TYPE_DMWR;
  wire fetch_add = !prefix && has_data && tlp_type == `AA_TYPE_FETCH_ADD;
  wire swap      = !prefix && has_data && tlp_type == `AA_TYPE_SWAP;
  wire cas       = !prefix && has_data && tlp_type == `AA_TYPE_CAS;
  wire message   = !prefix && is_4dw && {tlp_type[4:3], 3'd0} == `AA_TYPE_MSG;
  wire reply     = !prefix && !is_4dw && (tlp_type == `AA_TYPE_CPL || tlp_type == `AA_TYPE_CPL_LOCKED);
  wire io_config = !prefix && !is_4dw
                && (tlp_type == `AA_TYPE_IO || tlp_type == `AA_TYPE_CONFIG0 || tlp_type == `AA_TYPE_CONFIG1);
  wire atomic     = fetch_add || swap || cas;
  wire posted     = put || message;
  wire non_posted = get || locked || dmwr || atomic || io_config;
  wire translation = get && at == `AA_AT_TRANSLATION_REQUEST;
  wire no_write    = `AA_SCALABLE && (is_4dw ? hdr_i[`AA_REQ_NW] : hdr_i[32 + `AA_REQ_NW]);

  // The messages of device TLBs are known by their first byte and their code.
  wire [7:0] code        = hdr_i[`AA_MSG_CODE];
  wire       by_id       = message && hdr_i[`AA_MSG_ROUTING] == `AA_ROUTING_BY_ID;
  wire       to_root     = message && hdr_i[`AA_MSG_ROUTING] == `AA_ROUTING_TO_ROOT;
  wire       invalidates = `AA_DEVICE_TLBS && by_id && has_data && code == `AA_MSG_IS_INVALIDATE;
  wire       completes   = `AA_DEVICE_TLBS && by_id && !has_data && code == `AA_MSG_IS_INVALIDATE_DONE;
  wire       paging      = `AA_PAGE_REQUESTS && to_root && !has_data && code == `AA_MSG_IS_PAGE_REQUEST;

  // The byte enables in force. With TH, a get's field holds a steering tag.
  wire       steered   = !has_data && hdr_i[`AA_TLP_TH];
  wire       all_bytes = atomic || (get && steered);
  wire [3:0] first_be  = hdr_i[`AA_REQ_FIRST_BE];
  wire [3:0] last_be   = hdr_i[`AA_REQ_LAST_BE];

  wire first_be_joins = first_be == 4'b1111 || first_be == 4'b1110 || first_be == 4'b1100 || first_be == 4'b1000;
  wire last_be_joins  = last_be == 4'b1111 || last_be == 4'b0111 || last_be == 4'b0011 || last_be == 4'b0001;
  wire legal_be = single                      ? last_be == 4'd0
                : length == 11'd2 && !addr[2] ? first_be != 4'd0 && last_be != 4'd0
                :                               first_be_joins && last_be_joins;

  // An aligned operand cannot cross a page, so atomics need no check for that.
  wire legal_atomic = length == (cas ? 11'd2 : 11'd1)
                   || (length == (cas ? 11'd4 : 11'd2) && !addr[2])
                   || (cas && length == 11'd8 && addr[3:2] == 2'd0);
  wire legal_translation = !length[0] && !exceeds(length, 5) && (steered || &{first_be, last_be});

  // Whether a sum's low bits are all 0 shows without waiting for its carries.
  wire [`AA_LENGTH_BITS-1:0] end_dw  = {1'b0, addr[11:2]} + length;
  wire                       at_edge = (addr[11:2] ^ length[9:0]) == {addr[10:2] | length[8:0], 1'b0};
  wire                       unused_end = &end_dw;

  wire unsupported = io_config || locked || dmwr || at == `AA_AT_RESERVED
                  || (has_data && at == `AA_AT_TRANSLATION_REQUEST);
  wire has_at      = at != `AA_AT_UNTRANSLATED && !paging;

  wire [1:0]                 wants  = `AA_DEVICE_TLBS && translation ? {!no_write, 1'b1} : 2'b00;
  wire [`AA_ACCESS_BITS-1:0] access = put ? `AA_ACCESS_PUT : !get ? `AA_ACCESS_ATOMIC : !steered && first_be == 4'd0 ? `AA_ACCESS_FENCE : `AA_ACCESS_GET;

  reg [`AA_ROUTE_BITS-1:0] route;
  always @* begin
    if (completes) route = `AA_ROUTE_DIRECT;
    else if (paging) route = `AA_ROUTE_TRANSLATE;
    else if (message || reply) route = `AA_ROUTE_IGNORED;
    else if (unsupported) route = `AA_ROUTE_UNSUPPORTED;
    else if (has_data && hdr_i[`AA_TLP_EP]) route = `AA_ROUTE_POISONED;
    else route = `AA_ROUTE_TRANSLATE;
  end

  wire [2:0] least_mps = !has_data          ? 3'd0
                       : exceeds(length, 9) ? 3'd5
                       : exceeds(length, 8) ? 3'd4
                       : exceeds(length, 7) ? 3'd3
                       : exceeds(length, 6) ? 3'd2
                       : exceeds(length, 5) ? 3'd1 : 3'd0;

  assign has_data_o = has_data;
  assign fits_o     = !exceeds(length, $clog2(`AA_MAX_PAYLOAD / 4));

  wire [3:0] beyond;

  aa_beyond u_beyond (.addr_i(addr), .beyond_o(beyond));

  reg  [`AA_FORM_BITS-1:0]      form;
  reg  [`AA_ASKER_ALL_BITS-1:0] asker;
  wire                          unused_asker = &asker;

  always @* begin
    form[`AA_FORM_BEYOND]     = beyond;
    form[`AA_FORM_CANONICAL]  = `AA_SCALABLE ? {&addr[63:56] || ~|addr[63:56], &addr[63:47] || ~|addr[63:47]} : 2'b00;
    form[`AA_FORM_INTERRUPTS] = `AA_IN_INTERRUPT_RANGE(addr);
    form[`AA_FORM_PRIV]       = named[`AA_PROCESS_PRIV];
    form[`AA_FORM_EXECUTE]    = named[`AA_PROCESS_EXECUTE];
    form[`AA_FORM_HAS_PASID]  = has_pasid;
    form[`AA_FORM_HAS_AT]     = has_at;
    form[`AA_FORM_WANTS]      = wants;
    form[`AA_FORM_PAGING]     = paging;

    asker[`AA_ASKER_SID]        = hdr_i[`AA_REQ_REQUESTER];
    asker[`AA_ASKER_PASID]      = named[`AA_PROCESS_PASID];
    asker[`AA_ASKER_HAS_PASID]  = has_pasid;
    asker[`AA_ASKER_HAS_AT]     = has_at;
    asker[`AA_ASKER_TRANSLATED] = `AA_DEVICE_TLBS && has_at && !translation;
    asker[`AA_ASKER_PAGING]     = paging;

    query_o[`AA_QUERY_ASKER]       = asker[`AA_ASKER_BITS-1:0];
    query_o[`AA_QUERY_PAGE]        = addr[`AA_PAGE_SHIFT +: `AA_INPUT_PAGE_BITS];
    query_o[`AA_QUERY_FORM]        = form;
    query_o[`AA_QUERY_ACCESS]      = access;
    query_o[`AA_QUERY_ROUTE]       = route;
    query_o[`AA_QUERY_MESSAGE]     = completes || paging;
    query_o[`AA_QUERY_RAISES]      = put && single && first_be == 4'hf;
    query_o[`AA_QUERY_MPS]         = least_mps;
    query_o[`AA_QUERY_RCB]         = translation && exceeds(length, 4);
    query_o[`AA_QUERY_REACHES_END] = end_dw[10];
    query_o[`AA_QUERY_OFF_EDGE]    = (get || put || locked || dmwr) && !translation && !at_edge;
    query_o[`AA_QUERY_WRONG_KIND]  = !(posted || non_posted || reply) || (has_prefix && !has_pasid)
                                  || invalidates || (paging && hdr_i[`AA_TLP_TC] != 3'd0);
    query_o[`AA_QUERY_WRONG_BYTES] = (get || put) && !steered && !legal_be;
    query_o[`AA_QUERY_WRONG_SHAPE] = (atomic && !legal_atomic) || (translation && !legal_translation);
    query_o[`AA_QUERY_WRONG_BEATS] = 1'b0;
    query_o[`AA_QUERY_WRONG_LANES] = 1'b0;
  end

  always @* begin
    request_o                         = 0;
    request_o[`AA_REQUEST_ADDR]       = {addr[63:2], completes || paging ? hdr_i[1:0] : 2'b00};
    request_o[`AA_REQUEST_SID]        = hdr_i[`AA_REQ_REQUESTER];
    request_o[`AA_REQUEST_TAG]        = {hdr_i[`AA_TLP_TAG9], hdr_i[`AA_TLP_TAG8], hdr_i[`AA_REQ_TAG]};
    request_o[`AA_REQUEST_TC]         = hdr_i[`AA_TLP_TC];
    request_o[`AA_REQUEST_ATTR]       = {hdr_i[`AA_TLP_IDO], hdr_i[`AA_TLP_RO], hdr_i[`AA_TLP_NS]};
    request_o[`AA_REQUEST_LENGTH]     = length;
    request_o[`AA_REQUEST_FIRST_BE]   = all_bytes ? 4'hf : first_be;
    request_o[`AA_REQUEST_LAST_BE]    = all_bytes ? {4{!single}} : last_be;
    request_o[`AA_REQUEST_KIND]       = put ? `AA_KIND_PUT : get ? `AA_KIND_GET : fetch_add ? `AA_KIND_FETCH_ADD
                                      : swap ? `AA_KIND_SWAP : cas ? `AA_KIND_CAS : 8'd0;
    request_o[`AA_REQUEST_HAS_AT]     = has_at;
    request_o[`AA_REQUEST_LOCKED]     = locked;
    request_o[`AA_REQUEST_POSTED]     = posted;
    request_o[`AA_REQUEST_NON_POSTED] = non_posted;
    request_o[`AA_REQUEST_ACCESS]     = access;
    request_o[`AA_REQUEST_ASKS]       = translation;
    request_o[`AA_REQUEST_WANTS]      = wants;
    request_o[`AA_REQUEST_COMPLETES]  = completes;
    request_o[`AA_REQUEST_PAGING]     = paging;
    request_o[`AA_REQUEST_RELAXED]    = put && hdr_i[`AA_TLP_RO];
    request_o[`AA_REQUEST_HINTED]     = hdr_i[`AA_TLP_TH];
    request_o[`AA_REQUEST_PROCESS]    = named;
  end
endmodule

`default_nettype wire
