`include "aa_include.vh"
`default_nettype none

// Applies a leaf to an access: steps 6 and 7 of architecture/translation.md, by
// the rights of active-pages.md, or steps 10 and 11 of scalable.md. The access
// faults if it is denied, or if it touches a page in the interrupt range, and never does both.
//
// A translation request is neither granted nor logged, but is given rights
// (device-tlbs.md). It is denied if it gets none. Combinational.
module aa_rights (
  input  wire [`AA_ACCESS_BITS-1:0]    access_i,        // an AA_ACCESS code
  input  wire [1:0]                    wants_i,         // of a translation request, which is a get: W and R
  input  wire [1:0]                    privilege_i,     // an AA_PRIVILEGE code
  input  wire [2*`AA_LEVEL_BITS-1:0]   page_i,          // the low bits of its I/O virtual page
  input  wire [`AA_LEAF_ALL_BITS-1:0]  leaf_i,

  output wire [`AA_HOST_PAGE_BITS-1:0] host_page_o,     // the 4K page that it reaches
  output wire                          granted_o,       // it is allowed, or is a fence that may be answered
  output wire                          logged_o,        // it gets a record
  output wire                          flushing_o,      // a get on a flush page
  output wire [1:0]                    given_o,         // those of wants_i that it gets
  output wire                          marked_o,        // the page is active, so no device may cache it
  output wire                          denied_o,        // it is not granted, logged, flushing or given anything
  output wire                          user_denied_o,   // it is denied for lack of US
  output wire                          write_denied_o,  // if it is denied otherwise, that is for lack of RW or W
  output wire                          writes_o,        // it may write the page, now or by a translation
  output wire                          dirties_o,       // unless it faults, it must set a D that is clear
  output wire                          touches_o,       // it may reach the page, now or by a translation
  output wire                          in_range_o       // the page lies in the interrupt range
);
  // Implementation
  localparam PAGE_BITS = `AA_HOST_PAGE_BITS;
  localparam HAS_LOGS  = `AA_LOGS != 0;
  localparam [63:0] INTERRUPT_BASE = {32'd0, `AA_INTERRUPT_BASE};

  wire put    = access_i == `AA_ACCESS_PUT;
  wire get    = access_i == `AA_ACCESS_GET;
  wire atomic = access_i == `AA_ACCESS_ATOMIC;
  wire fence  = access_i == `AA_ACCESS_FENCE;
  wire asks   = `AA_DEVICE_TLBS && wants_i[0];

  wire [6:0] rights  = leaf_i[`AA_LEAF_RIGHTS];
  wire       upper_r = leaf_i[`AA_LEAF_UPPER_R];
  wire       upper_w = leaf_i[`AA_LEAF_UPPER_W];
  wire       r       = rights[`AA_PTE_R];
  wire       w       = rights[`AA_PTE_W];
  wire       wl      = HAS_LOGS && rights[`AA_PTE_WL];
  wire       rl      = HAS_LOGS && rights[`AA_PTE_RL];
  wire       fl      = HAS_LOGS && rights[`AA_PTE_FL];
  wire       unused_leaf = &{leaf_i[`AA_LEAF_LOG], rights[`AA_PTE_WLD], rights[`AA_PTE_RLD]};

  // A first stage must permit the access before the rest of the leaf counts.
  wire writes    = `AA_SCALABLE && (put || atomic);
  wire no_rw     = `AA_SCALABLE && leaf_i[`AA_LEAF_NO_RW] && privilege_i != `AA_PRIVILEGE_FULL;
  wire read_only = writes && no_rw;
  wire permitted = !user_denied_o && !read_only;

  assign user_denied_o = `AA_SCALABLE && leaf_i[`AA_LEAF_NO_US] && privilege_i == `AA_PRIVILEGE_USER;

  wire reaches_leaf = permitted && !fence && !asks && (put || upper_r) && (get || upper_w);
  wire given_r      = asks && permitted && upper_r && (r || rl || fl);
  wire given_w      = asks && permitted && wants_i[1] && !no_rw && upper_w && (w || wl);

  assign granted_o      = fence ? permitted && ((upper_r && (r || rl)) || (upper_w && (w || wl)))
                                : reaches_leaf && (put || r) && (get || w);
  assign logged_o       = reaches_leaf && ((!get && wl) || (!put && rl));
  assign flushing_o     = reaches_leaf && get && fl;
  assign given_o        = {given_w, given_r};
  assign marked_o       = wl || rl || fl;
  assign denied_o       = !granted_o && !logged_o && !flushing_o && !given_r && !given_w;
  assign write_denied_o = put || (atomic && (read_only || !(upper_w && w)));
  assign touches_o      = granted_o || ((given_r || given_w) && !marked_o);
  assign writes_o       = (writes && granted_o) || (given_w && !marked_o);
  assign dirties_o      = `AA_SCALABLE && (((writes || given_w) && leaf_i[`AA_LEAF_FIRST_CLEAN]) || (writes_o && leaf_i[`AA_LEAF_SECOND_CLEAN]));

  // A large page takes its low bits from the address.
  wire [PAGE_BITS-1:0] low_page = {{(PAGE_BITS-2*`AA_LEVEL_BITS){1'b0}}, page_i};
  wire [PAGE_BITS-1:0] in_leaf  = `AA_INSIDE(leaf_i[`AA_LEAF_SIZE]);

  assign host_page_o = leaf_i[`AA_LEAF_PAGE] | (low_page & in_leaf);

  // A translation reaches all of its leaf.
  wire [PAGE_BITS-1:0] apart = (host_page_o ^ INTERRUPT_BASE[`AA_HAW-1:`AA_PAGE_SHIFT]) & ~(in_leaf & {PAGE_BITS{asks}});

  assign in_range_o = ~|(apart >> (`AA_INTERRUPT_SHIFT - `AA_PAGE_SHIFT));
endmodule

`default_nettype wire
