`include "aa_include.vh"
`default_nettype none

// For simulation only: the rules that the contracts of both caches share. Every
// hit must give what was filled and has not been invalidated since, and no
// answer may take for ever.
//
// It remembers the last HISTORY fills. A hit that matches none of them goes
// unjudged while an older fill could still be in the cache.
`ifndef SYNTHESIS
/* verilator coverage_off */
module aa_cache_checker #(
  parameter BLOCK      = "",  // the module to blame
  parameter KEY        = "",  // what a key is, in messages
  parameter KEY_BITS   = 1,
  parameter VALUE_BITS = 1
) (
  input wire                  clk,
  input wire                  rst,

  input wire                  lookup_waits_i,  // for the block, and not for the unit
  input wire                  hit_i,
  input wire [15:0]           hit_domain_i,
  input wire [KEY_BITS-1:0]   hit_key_i,
  input wire [VALUE_BITS-1:0] hit_value_i,

  input wire                  fill_i,
  input wire [15:0]           fill_domain_i,
  input wire [KEY_BITS-1:0]   fill_key_i,
  input wire [KEY_BITS-1:0]   fill_span_i,     // the bits of a key that may differ
  input wire [VALUE_BITS-1:0] fill_value_i,

  input wire                  inval_valid_i,
  input wire                  inval_any_domain_i,
  input wire [15:0]           inval_domain_i,
  input wire [KEY_BITS-1:0]   inval_key_i,
  input wire [KEY_BITS-1:0]   inval_mask_i,
  input wire                  inval_done_i
);
  /* verilator lint_off BLKSEQ */

  localparam HISTORY = 16384;
  // Less than the harness gives the whole unit, so that the block gets the blame.
  localparam PATIENCE = 8000 + 4 * `AA_IOTLB_SETS * `AA_IOTLB_WAYS;

  // Fill number n is at n % HISTORY.
  reg [15:0]           domains [0:HISTORY-1];
  reg [KEY_BITS-1:0]   keys    [0:HISTORY-1];
  reg [KEY_BITS-1:0]   spans   [0:HISTORY-1];
  reg [VALUE_BITS-1:0] values  [0:HISTORY-1];
  reg                  covered [0:HISTORY-1];

  integer fills;    // since reset
  integer oldest;   // the first fill that is remembered
  integer flushed;  // the fills before this one are all covered
  integer lookup_wait, inval_wait;
  integer n;
  reg     filled, stale;

  function overlaps(input integer fill, input [KEY_BITS-1:0] key, input [KEY_BITS-1:0] mask);
    overlaps = ((keys[fill % HISTORY] ^ key) & ~spans[fill % HISTORY] & ~mask) == 0;
  endfunction

  task record_fill;
    begin
      domains[fills % HISTORY] = fill_domain_i;
      keys[fills % HISTORY]    = fill_key_i;
      spans[fills % HISTORY]   = fill_span_i;
      values[fills % HISTORY]  = fill_value_i;
      covered[fills % HISTORY] = 1'b0;
      fills = fills + 1;
      if (fills > HISTORY) oldest = fills - HISTORY;
    end
  endtask

  task record_invalidation;
    begin
      for (n = fills - 1; n >= flushed && n >= oldest; n = n - 1)
        if ((inval_any_domain_i || domains[n % HISTORY] == inval_domain_i) && overlaps(n, inval_key_i, inval_mask_i))
          covered[n % HISTORY] = 1'b1;
      if (inval_any_domain_i && &inval_mask_i) flushed = fills;
    end
  endtask

  // The latest fill that explains a hit decides: what covered it covered its older twins too.
  task judge_hit;
    begin
      {filled, stale} = 2'b00;
      for (n = fills - 1; n >= oldest && !filled; n = n - 1)
        if (values[n % HISTORY] === hit_value_i && domains[n % HISTORY] === hit_domain_i)
          if (overlaps(n, hit_key_i, 0)) {filled, stale} = {1'b1, covered[n % HISTORY]};
      if (!filled && flushed >= oldest) begin
        $display("%0s breaks its contract: wrong-hit: 0x%0h, which was not filled for it, was the hit for %0s 0x%0h in domain 0x%0h",
                 BLOCK, hit_value_i, KEY, hit_key_i, hit_domain_i);
        $stop;
      end else if (stale) begin
        $display("%0s breaks its contract: stale-hit: 0x%0h, which an invalidation had covered, was the hit for %0s 0x%0h in domain 0x%0h",
                 BLOCK, hit_value_i, KEY, hit_key_i, hit_domain_i);
        $stop;
      end
    end
  endtask

  always @(posedge clk)
    if (rst) begin
      fills       = 0;
      oldest      = 0;
      flushed     = 0;
      lookup_wait = 0;
      inval_wait  = 0;
    end else begin
      if (fill_i) record_fill;  // first, since a result may forward it
      if (hit_i) judge_hit;
      if (inval_valid_i && inval_done_i) record_invalidation;

      lookup_wait = lookup_waits_i ? lookup_wait + 1 : 0;
      inval_wait  = inval_valid_i && !inval_done_i ? inval_wait + 1 : 0;
      if (lookup_wait == PATIENCE) begin
        $display("%0s breaks its contract: lookup-hangs: a lookup has had no answer for %0d cycles", BLOCK, PATIENCE);
        $stop;
      end
      if (inval_wait == PATIENCE) begin
        $display("%0s breaks its contract: inval-hangs: inval_done_o has not risen for %0d cycles", BLOCK, PATIENCE);
        $stop;
      end
    end

  /* verilator lint_on BLKSEQ */
endmodule
/* verilator coverage_on */
`endif

`default_nettype wire
