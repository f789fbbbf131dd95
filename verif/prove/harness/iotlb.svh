`undef AA_IOTLB_SETS
`define AA_IOTLB_SETS 4
`undef AA_IOTLB_WAYS
`define AA_IOTLB_WAYS 2
`undef AA_LARGE_ENTRIES
`define AA_LARGE_ENTRIES 2
`include "set_cache.svh"

// The watched entry gives any one leaf, of 4K, 2M or 1G, to any one page.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "invalidate.svh"
  `include "pages.svh"

  localparam LEAF = `AA_LEAF_BITS;

  (* anyconst *) reg [LEAF-1:0] any_leaf;
  (* anyconst *) reg            any_stage;

  reg [LEAF-1:0] watched;
  always @* begin
    watched = any_leaf;
    if (any_leaf[`AA_LEAF_SIZE] > `AA_SIZE_1G) watched[`AA_LEAF_SIZE] = `AA_SIZE_4K;
  end

  assign first = scalable && any_stage;

  wire [1:0] size  = watched[`AA_LEAF_SIZE];
  wire [5:0] order = size == `AA_SIZE_1G ? 2 * `AA_LEVEL_BITS : size == `AA_SIZE_2M ? `AA_LEVEL_BITS : 0;

  wire                           lookup_valid, lookup_ready, result_valid, hit, fill;
  wire [`AA_DEVICE_ALL_BITS-1:0] lookup_device, fill_device;
  wire [PAGE-1:0]                lookup_page, fill_page;
  wire [`AA_KEY_BITS-1:0]        lookup_key, fill_key;
  wire [LEAF-1:0]                leaf, fill_leaf;

  aa_key u_lookup_key (.device_i(lookup_device), .page_i(lookup_page), .key_o(lookup_key));
  aa_key u_fill_key (.device_i(fill_device), .page_i(fill_page), .key_o(fill_key));

  aa_iotlb u_iotlb (
    .clk(clk), .rst(rst), .lookup_valid_i(lookup_valid), .lookup_ready_o(lookup_ready),
    .lookup_domain_i(lookup_key[`AA_KEY_DOMAIN]), .lookup_page_i(lookup_key[`AA_KEY_PAGE_LSB +: TAGGED]),
    .result_valid_o(result_valid), .result_hit_o(hit), .result_leaf_o(leaf), .fill_valid_i(fill),
    .fill_domain_i(fill_key[`AA_KEY_DOMAIN]), .fill_page_i(fill_key[`AA_KEY_PAGE_LSB +: TAGGED]), .fill_leaf_i(fill_leaf),
    .inval_valid_i(iotlb_valid), .inval_done_o(iotlb_done), .inval_any_domain_i(any_domain),
    .inval_domain_i(inval_domain), .inval_page_i(inval_page), .inval_mask_i(page_mask)
  );

  // Whether a context has the watched entry's address space.
  function owns(input [`AA_DEVICE_ALL_BITS-1:0] device);
    owns = device[`AA_DEVICE_DOMAIN] == domain && (`AA_SCALABLE && device[`AA_DEVICE_FIRST]) == first
        && (!first || device[`AA_DEVICE_PASID] == pasid);
  endfunction

  assign covered = covers_pages(order);
  assign filled  = fill && owns(fill_device) && fill_leaf == watched && (fill_page ^ page) >> order == 0;

  reg [1:0] outstanding;  // by stage: the IOTLB has a lookup
  reg [1:0] asked;        // of the watched page
  reg       ever_filled;
  reg       was_reset;
  always @(posedge clk) begin
    if (lookup_ready) begin
      outstanding <= {outstanding[0], lookup_valid};
      asked       <= {asked[0], lookup_valid && owns(lookup_device) && lookup_page == page};
    end
    if (rst) {outstanding, asked} <= 0;
    ever_filled <= !rst && (ever_filled || filled);
    was_reset   <= rst || (was_reset && busy);
  end

  wire starting = was_reset && busy;
  wire answers  = result_valid && asked[1];
  wire hits     = answers && hit && leaf == watched;

  // This pass covers the watched entry, and the IOTLB has yet to finish it.
  wire due     = (marking || hold) && (any_domain ? !first_pass : inval_domain == domain && ((tagged_page ^ inval_page) & ~page_mask) >> order == 0);
  wire excused = present || (awaited && !any_domain) || (due && !iotlb_valid);

  localparam LABEL = 16 + TAGGED - 2, WORD = 1 + LABEL + LEAF, WAY = WORD + 1 + (LABEL + 7) / 8 + 1 + LEAF;

  (* probe = "u_iotlb.valid_q" *) wire [1:0] stages;

  (* probe = "u_iotlb.u_small.{sweeping,comparing_q,clearing_q,wiping_q,inval_done_o,filling_q,cursor_q,set_q,write_set_q,written_set_q,sought_q,ignored_q,label_q,value_q}" *)
  wire [6+8+2*LABEL+TAGGED-2+LEAF-1:0] small_state;
  (* probe = "u_iotlb.u_small.g_way[{1..0}].{u_entries.read_data_o,written_q,agrees_q,found_q}" *) wire [2*WAY-1:0]  ways;
  (* probe = "u_iotlb.u_small.g_way[{1..0}].u_entries.u_ram.words[{3..0}]" *)                               wire [8*WORD-1:0] words;

  wire small_held, small_agrees;

  set_cache_lemma #(.SETS(4), .WAYS(2), .KEY(TAGGED), .VALUE(LEAF), .PASID(`AA_PASID_BITS)) u_lemma (
    .domain(domain), .key(tagged_page), .value(watched), .care({LEAF{1'b1}}), .asked(asked),
    .present((excused && size == `AA_SIZE_4K) || (starting && due && any_domain && !iotlb_valid)),
    .inval_valid(iotlb_valid), .any_domain(any_domain), .inval_domain(inval_domain), .inval_key(inval_page), .mask(page_mask),
    .state(small_state), .ways(ways), .words(words), .held(small_held), .holds(small_agrees)
  );

  // The two large entries, and above them the one that is being filled or invalidated.
  (* probe = "u_iotlb.u_large.g_entry[{1..0}].valid_q" *)                                wire [1:0]          large_valids;
  (* probe = "u_iotlb.u_large.{new_domain_q,g_entry[1].domain_q,g_entry[0].domain_q}" *) wire [47:0]         large_domains;
  (* probe = "u_iotlb.u_large.{new_page_q,g_entry[1].page_q,g_entry[0].page_q}" *)       wire [3*TAGGED-1:0] large_pages;
  (* probe = "u_iotlb.u_large.g_entry[{1..0}].is_1g_q" *)                                wire [1:0]          large_1gs;
  (* probe = "u_iotlb.u_large.new_leaf_q" *)                                             wire [LEAF-1:0]     new_leaf;
  (* probe = "u_iotlb.u_large.new_mask_q" *)                                             wire [TAGGED-1:0]   new_mask;
  (* probe = "u_iotlb.u_large.u_leaves.u_ram.words[{1..0}]" *)                           wire [2*LEAF-1:0]   stored_leaves;
  (* probe = "u_iotlb.u_large.{sought_domain_q,sought_page_q}" *)                        wire [15+TAGGED:0]  sought;
  (* probe = "u_iotlb.u_large.{found_q,found_index_q}" *)                                wire [1:0]          found;
  (* probe = "u_iotlb.u_large.{storing_q,filling_q}" *)                                  wire [2:0]          filling;
  (* probe = "u_iotlb.u_large.{wiping_q,dropping_q}" *)                                  wire [2:0]          dropping;
  (* probe = "u_iotlb.u_large.g_entry[{1..0}].overlaps_q" *)                             wire [1:0]          noted;
  (* probe = "u_iotlb.u_large.vacant_q" *)                                               wire                vacant;
  (* probe = "u_iotlb.u_large.victim_q" *)                                               wire                victim;
  (* probe = "u_iotlb.u_small.{clearing_q,comparing_q,sweeping}" *)                      wire [2:0]          sweep;

  function [TAGGED-1:0] span_of(input is_1g);
    span_of = ~({TAGGED{1'b1}} << (is_1g ? 2 * `AA_LEVEL_BITS : `AA_LEVEL_BITS));
  endfunction

  wire [3*LEAF-1:0] large_leaves = {new_leaf, stored_leaves};
  wire [2:0]        is_1g        = {new_leaf[`AA_LEAF_SIZE] == `AA_SIZE_1G, large_1gs};
  wire [2:0]        in_use       = {|filling, large_valids | {2{asked[1] && found[1]}} & {found[0], !found[0]}};
  wire [2:0]        doomed       = {1'b0, {2{asked == 0}} & ({2{dropping[2]}} | {2{dropping[1]}} & noted)};
  wire              undefined    = starting && due && any_domain;
  wire [2:0]        large_agrees;
  wire [2:0]        spans;    // the watched page
  wire [2:0]        touches;  // the next of the three, in a ring

  genvar e;
  generate
    for (e = 0; e < 3; e = e + 1) begin : g_large
      localparam NEXT = (e + 1) % 3;

      wire [LEAF-1:0]   kept   = large_leaves[e*LEAF +: LEAF];
      wire [15:0]       owner  = large_domains[16*e +: 16];
      wire [TAGGED-1:0] number = large_pages[e*TAGGED +: TAGGED];
      wire              sound  = kept[`AA_LEAF_SIZE] != `AA_SIZE_4K && is_1g[e] == (kept[`AA_LEAF_SIZE] == `AA_SIZE_1G);

      assign spans[e]   = owner == domain && ~|((number ^ tagged_page) & ~span_of(is_1g[e]));
      assign touches[e] = owner == large_domains[16*NEXT +: 16]
                       && ~|((number ^ large_pages[NEXT*TAGGED +: TAGGED]) & ~span_of(is_1g[e] || is_1g[NEXT]));
      assign large_agrees[e] = !in_use[e] || (e < 2 && undefined) || doomed[e]
                            || (sound && (!spans[e] || kept != watched || (ever_filled && (excused || due))));
    end
  endgenerate

  wire [1:0] in_the_way = large_valids & {touches[1], touches[2]};

  always @* if (live) begin
    // While the IOTLB invalidates, and from reset until it has, no lookup is outstanding
    // and no lookup or fill arrives: aa_lookup is held, and reset begins a pause.
    idle_while_invalidating: assume (!(iotlb_valid || starting) || !(lookup_valid || |outstanding || fill));

    // A lookup is given only a leaf that was filled for its own domain, stage and PASID.
    no_foreign_translation: assert (!hits || ever_filled);
    // Once a command that covers an entry, even in part, has finished, no lookup hits it until it is filled again.
    no_stale_translation: assert (!hits || present || busy);

    // No two large entries overlap, so the numbers of those that hit can be ORed.
    large_entries_apart: assert (!(&large_valids && touches[0]) || undefined || dropping[2]);

    inv_filled: assert (!present || ever_filled);
    inv_small: assert (small_agrees && (!small_held || ever_filled || starting));
    inv_large: assert (&large_agrees);
    inv_large_steps: assert (~|(filling & (filling - 3'd1)) && vacant == (filling[1:0] == 0) && ~|(filling & {sweep[2], |sweep[2:1], |sweep}));
    inv_large_fill: assert ((!filling[0] || new_mask == span_of(is_1g[2])) && (!filling[1] || ~|(in_the_way & ~noted))
                         && (!filling[2] || (in_the_way == 0 && !large_valids[victim])));
    inv_large_drop: assert (!sweep[2] || (dropping[0] && {large_domains[47:32], large_pages[2*TAGGED +: TAGGED], new_mask} == {inval_domain, inval_page, page_mask}));
    inv_lookup: assert (stages == outstanding && ~|(asked & ~outstanding) && (!asked[0] || sought == {domain, tagged_page}));
    inv_found: assert (!(asked[1] && found[1]) || spans[found[0]]);

    // A 4K entry, of a first stage if there is one, is hit after a page-selective command has spared it.
    small_entry_spared: cover (hits && !busy && was_spared && size == `AA_SIZE_4K && first == `AA_SCALABLE);
    // Such an entry of 1G is missed after a page-selective command has covered it.
    large_entry_dropped: cover (answers && !hit && was_dropped && size == `AA_SIZE_1G && first == `AA_SCALABLE);
  end
endmodule
