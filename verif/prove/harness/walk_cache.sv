`include "aa_include.vh"
`undef AA_WALK_ENTRIES
`define AA_WALK_ENTRIES 2
`undef AA_WALKERS
`define AA_WALKERS 2
`include "set_cache.svh"

// The cache of the second stage, which is also legacy mode's.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "invalidate.svh"
  `include "pages.svh"

  localparam KEY = `AA_IOVA_PAGE_BITS - `AA_LEVEL_BITS, PAGE_LSB = `AA_STEP_PAGE_LSB, KEY_PASID = 0;
  localparam VALUE = 2 + `AA_HOST_PAGE_BITS, LABEL = 15 + KEY, WORD = 1 + LABEL + VALUE;

  assign first = 1'b0;

  (* probe = "u_cache.skips_second" *)                          wire                         hit;
  (* probe = "u_cache.reaches" *)                               wire                         goes_on;
  (* probe = "u_cache.asked_q" *)                               wire [`AA_STEP_ALL_BITS-1:0] keeper;
  (* probe = "u_cache.keeps_second_q" *)                        wire                         keeps;
  (* probe = "u_cache.u_second.{fill_domain_i,fill_key_i}" *)   wire [15+KEY:0]              kept;
  (* probe = "u_cache.u_second.fill_i" *)                       wire                         fill;
  (* probe = "u_cache.u_second.g_way[0].u_entries.u_ram.words[{1..0}]" *) wire [2*WORD-1:0]  words;

  (* probe = "u_cache.u_second.{sweeping,comparing_q,clearing_q,wiping_q,inval_done_o,filling_q,cursor_q,set_q,write_set_q,written_set_q,sought_q,ignored_q,label_q,value_q}" *)
  wire [8+2*LABEL+KEY+VALUE:0] state;
  (* probe = "u_cache.u_second.g_way[0].{u_entries.read_data_o,written_q,agrees_q,found_q}" *)
  wire [WORD+(LABEL+7)/8+VALUE+1:0] ways;
  (* probe = "u_cache.first_done" *) wire first_done;

  `include "table.svh"

  always @* if (live) begin
    // A first stage's cache is done only in its own pass, as `pasid_walk_cache` proves.
    first_stage_in_turn: assume (!first_done || (walker_valid && first_pass));
  end
endmodule
