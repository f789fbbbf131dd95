`include "aa_include.vh"
`default_nettype none

// The interrupt entry cache: direct-mapped by index, since drivers take indexes
// in runs. hit_o and entry_o count after two cycles of read_i.
//
// It is undefined until it has been emptied, as it is whenever a table is taken.
// Nothing is read or filled while busy_o is high.
module aa_remap_cache #(
  parameter ENTRIES = `AA_IRQ_CACHE_ENTRIES
) (
  input  wire                          clk,
  input  wire                          rst,

  input  wire [`AA_INDEX_BITS-1:0]     index_i,  // of a read or a fill
  input  wire                          read_i,
  output wire                          hit_o,
  output wire [`AA_IRTE_KEPT_BITS-1:0] entry_o,
  input  wire                          fill_i,
  input  wire [`AA_IRTE_KEPT_BITS-1:0] entry_i,

  input  wire                          empty_i,  // a pulse
  input  wire [`AA_INVAL_BITS-1:0]     inval_i,
  output reg                           busy_o    // from the next cycle, until either is done
);
  // Implementation
  localparam [`AA_INDEX_BITS-1:0]  ALL       = {`AA_INDEX_BITS{1'b1}};
  localparam [`AA_DOMAIN_BITS-1:0] NO_DOMAIN = 0;

  reg [`AA_INDEX_BITS-1:0] index_q;
  reg [`AA_INDEX_BITS-1:0] mask_q;
  reg                      emptying_q;

  wire done;
  wire unused_fields = &inval_i;

  aa_set_cache #(.SETS(ENTRIES), .WAYS(1), .KEY_BITS(`AA_INDEX_BITS), .VALUE_BITS(`AA_IRTE_KEPT_BITS)) u_entries (
    .clk                (clk),
    .rst                (rst),
    .read_i             (read_i),
    .read_domain_i      (NO_DOMAIN),
    .read_key_i         (index_i),
    .hit_o              (hit_o),
    .value_o            (entry_o),
    .fill_i             (fill_i),
    .fill_domain_i      (NO_DOMAIN),
    .fill_key_i         (index_i),
    .fill_value_i       (entry_i),
    .inval_valid_i      (busy_o),
    .inval_any_domain_i (emptying_q),
    .inval_domain_i     (NO_DOMAIN),
    .inval_key_i        (index_q),
    .inval_mask_i       (mask_q),
    .inval_done_o       (done)
  );

  always @(posedge clk) begin
    busy_o <= !rst && (busy_o ? !done : empty_i || (inval_i[`AA_INVAL_VALID] && inval_i[`AA_INVAL_IEC]));
    if (!busy_o) begin
      emptying_q <= empty_i;
      index_q    <= inval_i[`AA_INVAL_INDEX];
      mask_q     <= empty_i ? ALL : ~(ALL << inval_i[`AA_INVAL_IM]);
    end
  end
endmodule

`default_nettype wire
