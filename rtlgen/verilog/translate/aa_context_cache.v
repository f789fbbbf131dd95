`include "aa_include.vh"
`default_nettype none

// The context cache: maps a requester to its DEVICE bundle. This one is fully
// associative, replaces its entries in turn and answers in the cycle it is
// asked. Any size, policy and latency will do that keeps this contract.
//
// In scalable mode it is the PASID cache too. With pasid_bits, a requester's
// number is extended upwards by its PASID and by whether it gave one. To keep
// the contract, treat those as any other bits of it.
//
// Lookup. lookup_valid_i stays high, and lookup_sid_i steady, up to and
// including the cycle in which the cache raises lookup_done_o; that may be the
// first. lookup_hit_o counts in that cycle, and lookup_device_o if it is a hit.
// If lookup_valid_i is high in the next cycle, that is a new lookup. A hit must
// give what was filled for that requester; a miss is always allowed.
//
// Fill. fill_valid_i is a pulse, with no ready: a cache may ignore it. It comes
// only after a miss for that requester, and before the next lookup.
//
// Invalidate. inval_valid_i and the other inval inputs stay steady up to and
// including the cycle in which the cache raises inval_done_o. No lookup or fill
// is under way meanwhile. No later lookup may hit an entry that was covered:
//
//   (inval_any_domain_i || its AA_DEVICE_DOMAIN == inval_domain_i)
//     && ((its requester ^ inval_sid_i) & ~inval_mask_i) == 0
//
// Dropping more is allowed. The first thing after reset is an invalidation
// that covers everything, so entries need no reset of their own. Besides those
// that software asks for, one comes between two lookups for each requester
// that gets fault 0x03.
module aa_context_cache #(
  parameter ENTRIES = `AA_CONTEXT_ENTRIES
) (
  input  wire                          clk,
  input  wire                          rst,

  input  wire                          lookup_valid_i,
  input  wire [`AA_REQUESTER_BITS-1:0] lookup_sid_i,
  output wire                          lookup_done_o,
  output wire                          lookup_hit_o,
  output wire [`AA_DEVICE_BITS-1:0]    lookup_device_o,

  input  wire                          fill_valid_i,
  input  wire [`AA_REQUESTER_BITS-1:0] fill_sid_i,
  input  wire [`AA_DEVICE_BITS-1:0]    fill_device_i,

  input  wire                          inval_valid_i,
  input  wire                          inval_any_domain_i,
  input  wire [`AA_DOMAIN_BITS-1:0]    inval_domain_i,
  input  wire [`AA_REQUESTER_BITS-1:0] inval_sid_i,
  input  wire [`AA_REQUESTER_BITS-1:0] inval_mask_i,
  output wire                          inval_done_o
);
  // Implementation
  localparam INDEX_BITS = $clog2(ENTRIES);

  reg  [INDEX_BITS-1:0] victim_q;
  wire [ENTRIES-1:0]    hits;
  wire [INDEX_BITS-1:0] hit_index;
  wire                  corrupt;

  // An invalidation is copied, compared with the entries, and then drops them.
  reg                          comparing_q;
  reg                          compared_q;
  reg                          any_domain_q;
  reg [`AA_DOMAIN_BITS-1:0]    inval_domain_q;
  reg [`AA_REQUESTER_BITS-1:0] inval_sid_q;
  reg [`AA_REQUESTER_BITS-1:0] inval_mask_q;

  genvar e;
  generate
    for (e = 0; e < ENTRIES; e = e + 1) begin : g_entry
      reg                          valid_q;
      reg [`AA_REQUESTER_BITS-1:0] sid_q;
      reg [`AA_DOMAIN_BITS-1:0]    domain_q;
      reg                          covered_q;

      assign hits[e] = valid_q && sid_q == lookup_sid_i;

      always @(posedge clk) begin
        covered_q <= (any_domain_q || domain_q == inval_domain_q) && ((sid_q ^ inval_sid_q) & ~inval_mask_q) == 0;
        if (fill_valid_i && victim_q == e) begin
          valid_q  <= 1'b1;
          sid_q    <= fill_sid_i;
          domain_q <= fill_device_i[`AA_DEVICE_DOMAIN];
        end else if ((compared_q && covered_q) || (corrupt && hits[e])) begin
          valid_q <= 1'b0;  // if corrupt, so that the fill which follows is the requester's only entry
        end
      end
    end
  endgenerate

  aa_one_hot #(.WIDTH(ENTRIES)) u_hit (.bits_i(hits), .index_o(hit_index));

  // The answer is due at once, and only a small RAM can be read so.
  generate
    if (ENTRIES <= 32) begin : g_ram
      aa_store #(.WIDTH(`AA_DEVICE_BITS), .DEPTH(ENTRIES)) u_devices (
        .clk           (clk),
        .write_i       (fill_valid_i),
        .write_index_i (victim_q),
        .write_data_i  (fill_device_i),
        .read_i        (1'b1),
        .read_index_i  (hit_index),
        .read_data_o   (lookup_device_o),
        .used_i        (lookup_valid_i && |hits),
        .corrupt_o     (corrupt)
      );
    end else begin : g_flip_flops
      reg [ENTRIES*`AA_DEVICE_BITS-1:0] devices_q;

      for (e = 0; e < ENTRIES; e = e + 1) begin : g_device
        always @(posedge clk) if (fill_valid_i && victim_q == e) devices_q[e*`AA_DEVICE_BITS +: `AA_DEVICE_BITS] <= fill_device_i;
      end

      aa_mux #(.WORDS(ENTRIES), .WIDTH(`AA_DEVICE_BITS)) u_device (.select_i(hit_index), .words_i(devices_q), .word_o(lookup_device_o));

      assign corrupt = 1'b0;
    end
  endgenerate

  assign lookup_done_o = lookup_valid_i;
  assign lookup_hit_o  = |hits && !corrupt;
  assign inval_done_o  = compared_q;

  always @(posedge clk) begin
    {any_domain_q, inval_domain_q, inval_sid_q, inval_mask_q} <= {inval_any_domain_i, inval_domain_i, inval_sid_i, inval_mask_i};
    comparing_q <= inval_valid_i && !comparing_q && !compared_q;
    compared_q  <= comparing_q;
    if (fill_valid_i) victim_q <= victim_q + 1'b1;
    if (rst) {comparing_q, compared_q, victim_q} <= 0;
  end
endmodule

`default_nettype wire
