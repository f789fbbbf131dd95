`include "aa_include.vh"
`default_nettype none

// The IOTLB's entries for 2M and 1G pages: fully associative, replaced in turn.
// read_i moves a pipeline of two stages, as aa_set_cache's does.
//
// Fills and invalidations share a second pipeline, which finds the entries that their pages
// overlap. An invalidation lasts four cycles at least, and drops those; see aa_iotlb. A fill is
// ignored if there is one, because the walks for several 4K pages can end at one leaf. So no
// two entries overlap. A fill takes three cycles, and any other that comes meanwhile is ignored.
module aa_large_cache #(
  parameter ENTRIES = `AA_LARGE_ENTRIES
) (
  input  wire                            clk,
  input  wire                            rst,

  input  wire                            read_i,
  input  wire [`AA_DOMAIN_BITS-1:0]      read_domain_i,
  input  wire [`AA_TAGGED_PAGE_BITS-1:0] read_page_i,
  output wire                            hit_o,
  output wire [`AA_LEAF_BITS-1:0]        leaf_o,

  input  wire                            fill_i,
  input  wire [`AA_DOMAIN_BITS-1:0]      fill_domain_i,
  input  wire [`AA_TAGGED_PAGE_BITS-1:0] fill_page_i,
  input  wire [`AA_LEAF_BITS-1:0]        fill_leaf_i,

  input  wire                            inval_i,
  input  wire                            inval_any_domain_i,
  input  wire [`AA_DOMAIN_BITS-1:0]      inval_domain_i,
  input  wire [`AA_TAGGED_PAGE_BITS-1:0] inval_page_i,
  input  wire [`AA_TAGGED_PAGE_BITS-1:0] inval_mask_i
);
  // Implementation
  localparam INDEX_BITS = $clog2(ENTRIES);
  localparam PAGE_BITS  = `AA_TAGGED_PAGE_BITS;
  localparam READ_AHEAD = ENTRIES > 32;  // so large a RAM has a registered read

  // The bits of a page's number that lie inside a large page.
  function [PAGE_BITS-1:0] inside_page(input is_1g);
    inside_page = {{(PAGE_BITS-2*`AA_LEVEL_BITS){1'b0}}, {`AA_LEVEL_BITS{is_1g}}, {`AA_LEVEL_BITS{1'b1}}};
  endfunction

  // The two stages of a lookup.
  reg [`AA_DOMAIN_BITS-1:0] sought_domain_q;
  reg [PAGE_BITS-1:0]       sought_page_q;
  reg                       found_q;
  reg [INDEX_BITS-1:0]      found_index_q;

  // The pages that are being filled or invalidated.
  reg                       vacant_q;  // no fill needs them in the next cycle
  reg [`AA_DOMAIN_BITS-1:0] new_domain_q;
  reg [PAGE_BITS-1:0]       new_page_q;
  reg [PAGE_BITS-1:0]       new_mask_q;
  reg [`AA_LEAF_BITS-1:0]   new_leaf_q;

  reg [1:0]            filling_q;   // by stage: the pages are compared, and then the overlaps count
  reg [1:0]            dropping_q;  // likewise
  reg                  wiping_q;
  reg                  storing_q;
  reg [INDEX_BITS-1:0] victim_q;

  wire [ENTRIES-1:0]    hits;
  wire [ENTRIES-1:0]    overlaps;
  wire [INDEX_BITS-1:0] hit_index;
  wire                  corrupt;

  wire takes_fill = vacant_q && fill_i;
  wire keeps      = filling_q[1] && ~|overlaps;

  genvar e;
  generate
    for (e = 0; e < ENTRIES; e = e + 1) begin : g_entry
      reg                       valid_q;
      reg                       is_1g_q;
      reg [`AA_DOMAIN_BITS-1:0] domain_q;
      reg [PAGE_BITS-1:0]       page_q;
      reg                       overlaps_q;

      wire [PAGE_BITS-1:0] above = ~inside_page(is_1g_q);

      // The victim goes a cycle before it is written, so that no lookup finds it then.
      wire dropped = wiping_q || (dropping_q[1] && overlaps_q) || (keeps && victim_q == e) || (corrupt && found_index_q == e);

      assign hits[e]     = valid_q && domain_q == sought_domain_q && ~|((page_q ^ sought_page_q) & above);
      assign overlaps[e] = overlaps_q;

      always @(posedge clk) begin
        overlaps_q <= valid_q && domain_q == new_domain_q && ~|((page_q ^ new_page_q) & above & ~new_mask_q);
        if (dropped) valid_q <= 1'b0;
        if (storing_q && victim_q == e) begin
          valid_q  <= 1'b1;
          is_1g_q  <= new_leaf_q[`AA_LEAF_SIZE] == `AA_SIZE_1G;
          domain_q <= new_domain_q;
          page_q   <= new_page_q;
        end
      end
    end
  endgenerate

  aa_one_hot #(.WIDTH(ENTRIES)) u_hit (.bits_i(hits), .index_o(hit_index));

  aa_store #(.WIDTH(`AA_LEAF_BITS), .DEPTH(ENTRIES), .REGISTERED(READ_AHEAD)) u_leaves (
    .clk           (clk),
    .write_i       (storing_q),
    .write_index_i (victim_q),
    .write_data_i  (new_leaf_q),
    .read_i        (read_i),
    .read_index_i  (READ_AHEAD ? hit_index : found_index_q),
    .read_data_o   (leaf_o),
    .used_i        (found_q),
    .corrupt_o     (corrupt)
  );

  assign hit_o = found_q && !corrupt;

  always @(posedge clk) begin
    if (read_i) begin
      sought_domain_q <= read_domain_i;
      sought_page_q   <= read_page_i;
      found_q         <= |hits;
      found_index_q   <= hit_index;
    end else if (storing_q) begin
      found_q <= 1'b0;  // its leaf may be the one that goes
    end

    if (vacant_q) begin
      new_domain_q <= inval_i ? inval_domain_i : fill_domain_i;
      new_page_q   <= inval_i ? inval_page_i : fill_page_i;
      new_mask_q   <= inval_i ? inval_mask_i : inside_page(fill_leaf_i[`AA_LEAF_SIZE] == `AA_SIZE_1G);
      new_leaf_q   <= fill_leaf_i;
    end

    vacant_q   <= !takes_fill && !filling_q[0];
    filling_q  <= {filling_q[0], takes_fill};
    dropping_q <= {dropping_q[0], vacant_q && inval_i};
    wiping_q   <= inval_i && inval_any_domain_i;
    storing_q  <= keeps;
    if (storing_q) victim_q <= victim_q + 1'b1;
    if (rst) begin
      {filling_q, storing_q, victim_q} <= 0;
      vacant_q                         <= 1'b1;
    end
  end
endmodule

`default_nettype wire
