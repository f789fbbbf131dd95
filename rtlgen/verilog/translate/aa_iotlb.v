`include "aa_include.vh"
`default_nettype none

// The IOTLB: maps a domain and an I/O virtual page to a LEAF bundle. This one
// is set-associative for 4K pages and fully associative for larger ones, and
// answers a lookup a cycle, two cycles later. Any size, policy and latency will
// do that keeps this contract.
//
// Pages are numbered in 4K pages. An entry's span is the aligned 1, 512 or
// 512 * 512 of them around fill_page_i, when fill_leaf_i[`AA_LEAF_SIZE] is
// AA_SIZE_4K, AA_SIZE_2M or AA_SIZE_1G. The rest of a leaf is opaque here.
// With pasid_bits, a page's number is extended upwards by the PASID and the
// stage (see aa_key). To keep the contract, treat those as any other bits of it.
//
// Lookup and result are valid/ready channels: a transfer happens when both are
// high, and until then valid stays high. A lookup's fields stay steady; a
// result's count only in the cycle of its transfer. Each lookup gets exactly
// one result, in order, in any later cycle. result_valid_o must not wait for
// result_ready_i. A hit must give, unchanged, a leaf that was filled for that
// domain and whose span holds the page. A miss is always allowed.
//
// Fill. fill_valid_i offers an entry for one cycle, with no ready: an IOTLB
// may ignore it. Fills come at any time outside an invalidation, also in
// consecutive cycles, and may repeat or overlap an entry that is present. A
// miss need not be followed by one: a walk whose request faults fills nothing.
//
// Invalidate. inval_valid_i and the other inval inputs stay steady up to and
// including the cycle in which the IOTLB raises inval_done_o; that may be the
// first. No lookup is outstanding meanwhile, and no lookup or fill arrives. No
// later lookup may hit an entry that was covered:
//
//   inval_any_domain_i || (its domain == inval_domain_i
//     && some page p of its span has ((p ^ inval_page_i) & ~inval_mask_i) == 0)
//
// The ones of inval_mask_i are its low bits, and with inval_any_domain_i all
// its bits. Dropping more is allowed. The first thing after reset is an
// invalidation with inval_any_domain_i, so entries need no reset of their own.
module aa_iotlb (
  input  wire                            clk,
  input  wire                            rst,

  input  wire                            lookup_valid_i,
  input  wire [`AA_DOMAIN_BITS-1:0]      lookup_domain_i,
  input  wire [`AA_TAGGED_PAGE_BITS-1:0] lookup_page_i,
  output wire                            lookup_ready_o,

  output wire                            result_valid_o,
  output wire                            result_hit_o,
  output wire [`AA_LEAF_BITS-1:0]        result_leaf_o,  // counts only for a hit
  input  wire                            result_ready_i,

  input  wire                            fill_valid_i,
  input  wire [`AA_DOMAIN_BITS-1:0]      fill_domain_i,
  input  wire [`AA_TAGGED_PAGE_BITS-1:0] fill_page_i,
  input  wire [`AA_LEAF_BITS-1:0]        fill_leaf_i,

  input  wire                            inval_valid_i,
  input  wire                            inval_any_domain_i,
  input  wire [`AA_DOMAIN_BITS-1:0]      inval_domain_i,
  input  wire [`AA_TAGGED_PAGE_BITS-1:0] inval_page_i,
  input  wire [`AA_TAGGED_PAGE_BITS-1:0] inval_mask_i,
  output wire                            inval_done_o
);
  // Implementation
  reg [1:0] valid_q;  // by stage

  wire                     fill_is_4k = fill_leaf_i[`AA_LEAF_SIZE] == `AA_SIZE_4K;
  wire                     small_hit;
  wire [`AA_LEAF_BITS-1:0] small_leaf;
  wire                     large_hit;
  wire [`AA_LEAF_BITS-1:0] large_leaf;

  aa_set_cache #(
    .SETS       (`AA_IOTLB_SETS),
    .WAYS       (`AA_IOTLB_WAYS),
    .KEY_BITS   (`AA_TAGGED_PAGE_BITS),
    .VALUE_BITS (`AA_LEAF_BITS),
    .PASID_BITS (`AA_PASID_BITS)
  ) u_small (
    .clk                (clk),
    .rst                (rst),
    .read_i             (lookup_ready_o),
    .read_domain_i      (lookup_domain_i),
    .read_key_i         (lookup_page_i),
    .hit_o              (small_hit),
    .value_o            (small_leaf),
    .fill_i             (fill_valid_i && fill_is_4k),
    .fill_domain_i      (fill_domain_i),
    .fill_key_i         (fill_page_i),
    .fill_value_i       (fill_leaf_i),
    .inval_valid_i      (inval_valid_i),
    .inval_any_domain_i (inval_any_domain_i),
    .inval_domain_i     (inval_domain_i),
    .inval_key_i        (inval_page_i),
    .inval_mask_i       (inval_mask_i),
    .inval_done_o       (inval_done_o)
  );

  aa_large_cache u_large (
    .clk                (clk),
    .rst                (rst),
    .read_i             (lookup_ready_o),
    .read_domain_i      (lookup_domain_i),
    .read_page_i        (lookup_page_i),
    .hit_o              (large_hit),
    .leaf_o             (large_leaf),
    .fill_i             (fill_valid_i && !fill_is_4k),
    .fill_domain_i      (fill_domain_i),
    .fill_page_i        (fill_page_i),
    .fill_leaf_i        (fill_leaf_i),
    .inval_i            (inval_valid_i),
    .inval_any_domain_i (inval_any_domain_i),
    .inval_domain_i     (inval_domain_i),
    .inval_page_i       (inval_page_i),
    .inval_mask_i       (inval_mask_i)
  );

  assign lookup_ready_o = !valid_q[1] || result_ready_i;
  assign result_valid_o = valid_q[1];
  assign result_hit_o   = small_hit || large_hit;
  assign result_leaf_o  = small_hit ? small_leaf : large_leaf;

  always @(posedge clk) begin
    if (lookup_ready_o) valid_q <= {valid_q[0], lookup_valid_i};
    if (rst) valid_q <= 2'b00;
  end
endmodule

`default_nettype wire
