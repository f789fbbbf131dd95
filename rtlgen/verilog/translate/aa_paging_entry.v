`include "aa_include.vh"
`default_nettype none

// Judges one paging entry (architecture/translation.md and active-pages.md). Combinational.
module aa_paging_entry (
  input  wire [63:0] entry_i,
  input  wire [2:0]  level_i,    // 1 to 5
  input  wire        active_i,   // the context is active
  output wire        is_leaf_o,  // it maps a page, not a table
  output wire [6:0]  rights_o,   // those of bits 6:0 that count; the entry is present if any is set
  output wire        reserved_o  // if it is present, that is a fault
);
  // Implementation
  localparam [63:0] ADDR_FIELD = ((64'd1 << `AA_PTE_ADDR_WIDTH) - 64'd1) << `AA_PTE_ADDR_LSB;
  localparam [6:0]  PLAIN      = (7'd1 << `AA_PTE_R) | (7'd1 << `AA_PTE_W);
  localparam [6:0]  FLUSH      = 7'd1 << `AA_PTE_FL;

  wire is_2m = level_i == 3'd2 && entry_i[`AA_PTE_PS];
  wire is_1g = level_i == 3'd3 && entry_i[`AA_PTE_PS];

  assign is_leaf_o = level_i == 3'd1 || is_2m || is_1g;
  assign rights_o  = active_i && is_leaf_o ? entry_i[6:0] : entry_i[6:0] & PLAIN;

  assign reserved_o = entry_i[`AA_PTE_SNP] || entry_i[`AA_PTE_TM]
                   || |(entry_i & ADDR_FIELD & ~`AA_HAW_MASK)
                   || (level_i > 3'd3 && entry_i[`AA_PTE_PS])
                   || (is_2m && |entry_i[`AA_PAGE_SHIFT +: `AA_LEVEL_BITS])
                   || (is_1g && |entry_i[`AA_PAGE_SHIFT +: 2*`AA_LEVEL_BITS])
                   || (rights_o[`AA_PTE_WLD] && !rights_o[`AA_PTE_WL])
                   || (rights_o[`AA_PTE_RLD] && !rights_o[`AA_PTE_RL])
                   || (rights_o[`AA_PTE_FL] && rights_o != FLUSH);
endmodule

`default_nettype wire
