`include "aa_include.vh"
`undef AA_PASID_BITS
`define AA_PASID_BITS 20
`undef AA_WALK_ENTRIES
`define AA_WALK_ENTRIES 2
`undef AA_WALKERS
`define AA_WALKERS 2
`include "set_cache.svh"

// The cache of the first stage.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "invalidate.svh"
  `include "pages.svh"

  localparam KEY = TAGGED - `AA_LEVEL_BITS, PAGE_LSB = `AA_STEP_TAGGED_PAGE_LSB, KEY_PASID = PASID;
  localparam VALUE = 2 + `AA_HOST_PAGE_BITS, LABEL = 15 + KEY, WORD = 1 + LABEL + VALUE;

  assign first = 1'b1;

  (* probe = "u_cache.skips_first" *)                     wire                         hit;
  (* probe = "u_cache.good_i" *)                          wire                         goes_on;
  (* probe = "u_cache.good_step_i" *)                     wire [`AA_STEP_ALL_BITS-1:0] keeper;
  (* probe = "u_cache.g_scalable.keeps_q" *)              wire                         keeps;
  (* probe = "u_cache.g_scalable.{domain_q,region_q}" *)  wire [15+KEY:0]              kept;
  (* probe = "u_cache.g_scalable.u_first.fill_i" *)       wire                         fill;
  (* probe = "u_cache.g_scalable.u_first.g_way[0].u_entries.u_ram.words[{1..0}]" *) wire [2*WORD-1:0] words;

  (* probe = "u_cache.g_scalable.u_first.{sweeping,comparing_q,clearing_q,wiping_q,inval_done_o,filling_q,cursor_q,set_q,write_set_q,written_set_q,sought_q,ignored_q,label_q,value_q}" *)
  wire [8+2*LABEL+KEY+VALUE:0] state;
  (* probe = "u_cache.g_scalable.u_first.g_way[0].{u_entries.read_data_o,written_q,agrees_q,found_q}" *)
  wire [WORD+(LABEL+7)/8+VALUE+1:0] ways;
  (* probe = "u_cache.u_second.{sweeping,comparing_q,clearing_q,inval_done_o}" *) wire [3:0] second;

  `include "table.svh"

  always @* begin
    // First stages have been walked, which happens in scalable mode alone.
    scalable_mode: assume (scalable);

    if (live) inv_second_stage: assert ((second[3:1] == 0 || (walker_valid && !its_stage)) && second[0] == (second[2:1] == 2'b01) && second[3:1] != 3'b101);
  end
endmodule
