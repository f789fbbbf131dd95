`include "aa_include.vh"
`default_nettype none

// A set-associative cache in RAM, from a domain and a key to a value. The set
// is the key XOR the domain, and the ways of a set are replaced in turn. If keys
// hold a PASID, its low bits go into the set too, but from the top down: so it
// cancels neither the low bits of a page, nor a domain of the same number.
//
// read_i moves a pipeline of two stages. From the cycle after two reads until the
// next read or invalidation, hit_o and value_o answer the first of them.
// A fill shows to reads from two cycles after it.
//
// An invalidation covers the keys that equal inval_key_i outside inval_mask_i,
// whose ones are its low bits; with inval_any_domain_i they all are. It visits
// one set a cycle, and only sets that can hold such a key, and takes three cycles more.
// Its inputs stay steady up to and including the cycle of inval_done_o, with no fill
// meanwhile, and reads are ignored. The RAMs are undefined until an
// invalidation has covered everything.
module aa_set_cache #(
  parameter SETS       = 4,  // a power of two, at least 2
  parameter WAYS       = 2,  // a power of two
  parameter KEY_BITS   = 8,
  parameter VALUE_BITS = 8,
  parameter PASID_BITS = 0   // of a key, just below its top bit
) (
  input  wire                       clk,
  input  wire                       rst,

  input  wire                       read_i,
  input  wire [`AA_DOMAIN_BITS-1:0] read_domain_i,
  input  wire [KEY_BITS-1:0]        read_key_i,
  output wire                       hit_o,
  output reg  [VALUE_BITS-1:0]      value_o,

  input  wire                       fill_i,
  input  wire [`AA_DOMAIN_BITS-1:0] fill_domain_i,
  input  wire [KEY_BITS-1:0]        fill_key_i,
  input  wire [VALUE_BITS-1:0]      fill_value_i,

  input  wire                       inval_valid_i,
  input  wire                       inval_any_domain_i,  // it covers every domain
  input  wire [`AA_DOMAIN_BITS-1:0] inval_domain_i,
  input  wire [KEY_BITS-1:0]        inval_key_i,
  input  wire [KEY_BITS-1:0]        inval_mask_i,
  output reg                        inval_done_o
);
  // Implementation
  localparam SET_BITS   = $clog2(SETS);
  localparam WAY_BITS   = WAYS > 1 ? $clog2(WAYS) : 1;
  localparam TAG_BITS   = KEY_BITS - SET_BITS;
  localparam LABEL_BITS = TAG_BITS + `AA_DOMAIN_BITS;  // what names an entry within its set
  localparam PART_BITS  = 8;                           // as much of that as can be compared right behind a block RAM
  localparam PARTS      = (LABEL_BITS + PART_BITS - 1) / PART_BITS;

  function [SET_BITS-1:0] set_of(input [SET_BITS-1:0] domain, input [KEY_BITS-1:0] key);
    integer b;
    begin
      set_of = key[SET_BITS-1:0] ^ domain;
      for (b = 0; b < PASID_BITS && b < SET_BITS; b = b + 1)
        set_of[SET_BITS-1-b] = set_of[SET_BITS-1-b] ^ key[KEY_BITS-1-PASID_BITS+b];
    end
  endfunction

  // A sweep reads a set, compares it in the next cycle, and in the third clears the ways that are covered.
  reg                resting_q;  // it reads none
  reg                comparing_q;
  reg                clearing_q;
  reg                wiping_q;  // all of them
  reg [SET_BITS-1:0] cursor_q;

  wire                sweeping = !resting_q;
  wire [SET_BITS-1:0] set_mask = inval_mask_i[SET_BITS-1:0];
  wire                last_set = &(cursor_q | ~set_mask);

  always @(posedge clk) begin
    resting_q    <= rst || (sweeping ? last_set : !inval_valid_i || comparing_q || clearing_q);
    comparing_q  <= sweeping;
    clearing_q   <= comparing_q;
    wiping_q     <= comparing_q && inval_any_domain_i;
    inval_done_o <= comparing_q && !sweeping;
    cursor_q     <= sweeping ? cursor_q + 1'b1 : set_of(inval_domain_i[SET_BITS-1:0], inval_key_i) & ~set_mask;
    if (rst) {comparing_q, clearing_q, wiping_q, inval_done_o} <= 4'd0;
  end

  // What was read, and what is sought there.
  wire                read     = read_i || sweeping;
  wire [SET_BITS-1:0] read_set = sweeping ? cursor_q : set_of(read_domain_i[SET_BITS-1:0], read_key_i);

  reg [SET_BITS-1:0]   set_q;
  reg [LABEL_BITS-1:0] sought_q;
  reg [TAG_BITS-1:0]   ignored_q;

  // What is being written.
  wire [SET_BITS-1:0] fill_set = set_of(fill_domain_i[SET_BITS-1:0], fill_key_i);
  wire [WAY_BITS-1:0] victim;

  reg                  filling_q;
  reg [SET_BITS-1:0]   write_set_q;
  reg [LABEL_BITS-1:0] label_q;
  reg [VALUE_BITS-1:0] value_q;
  reg [SET_BITS-1:0]   written_set_q;  // during the read

  always @(posedge clk) begin
    filling_q   <= !rst && fill_i;
    write_set_q <= comparing_q ? set_q : fill_set;
    label_q     <= {fill_domain_i, fill_key_i[KEY_BITS-1:SET_BITS]};
    value_q     <= fill_value_i;
    ignored_q   <= resting_q ? {TAG_BITS{1'b0}} : inval_mask_i[KEY_BITS-1:SET_BITS];
    if (read) begin
      set_q         <= read_set;
      sought_q      <= sweeping ? {inval_domain_i, inval_key_i[KEY_BITS-1:SET_BITS]} : {read_domain_i, read_key_i[KEY_BITS-1:SET_BITS]};
      written_set_q <= write_set_q;
    end
  end

  wire [WAYS-1:0]            hits;
  wire [WAYS*VALUE_BITS-1:0] values;

  genvar w, p;
  generate
    if (WAYS == 1) begin : g_direct
      assign victim = 1'b0;
    end else begin : g_rotate
      reg                 again_q;  // the fill before had this set too, so the RAM is behind
      reg  [WAY_BITS-1:0] next_q;
      wire [WAY_BITS-1:0] stored;
      wire [WAY_BITS-1:0] next = wiping_q ? {WAY_BITS{1'b0}} : victim + 1'b1;
      wire                unused_corrupt;  // any way will do

      aa_store #(.WIDTH(WAY_BITS), .DEPTH(SETS), .REGISTERED(1)) u_victims (
        .clk           (clk),
        .write_i       (filling_q || wiping_q),
        .write_index_i (write_set_q),
        .write_data_i  (next),
        .read_i        (1'b1),
        .read_index_i  (fill_set),
        .read_data_o   (stored),
        .used_i        (1'b0),
        .corrupt_o     (unused_corrupt)
      );

      assign victim = again_q ? next_q : stored;

      always @(posedge clk) begin
        again_q <= filling_q && fill_set == write_set_q;
        next_q  <= next;
      end
    end

    for (w = 0; w < WAYS; w = w + 1) begin : g_way
      wire                  valid;
      wire [LABEL_BITS-1:0] label;
      wire [VALUE_BITS-1:0] value;
      wire                  corrupt;  // it stays so until it is replaced, whatever covers it
      reg                   written_q;
      wire [PARTS:0]        agrees;
      reg  [PARTS:0]        agrees_q;
      reg  [VALUE_BITS-1:0] found_q;
      wire                  write = (filling_q && victim == w) || wiping_q || (clearing_q && &agrees_q);

      aa_store #(.WIDTH(1 + LABEL_BITS + VALUE_BITS), .DEPTH(SETS), .REGISTERED(1)) u_entries (
        .clk           (clk),
        .write_i       (write),
        .write_index_i (write_set_q),
        .write_data_i  ({filling_q, label_q, value_q}),
        .read_i        (read),
        .read_index_i  (read_set),
        .read_data_o   ({valid, label, value}),
        .used_i        (valid),
        .corrupt_o     (corrupt)
      );

      wire [LABEL_BITS-1:0] difference = (label ^ sought_q) & ~{{`AA_DOMAIN_BITS{1'b0}}, ignored_q};

      for (p = 0; p < PARTS; p = p + 1) begin : g_part
        assign agrees[p] = ~|difference[(p == PARTS - 1 ? LABEL_BITS : (p + 1) * PART_BITS) - 1 : p * PART_BITS];
      end
      assign agrees[PARTS] = valid && !corrupt && !(written_q && written_set_q == set_q);

      always @(posedge clk) begin
        if (read) written_q <= write;
        if (read_i || comparing_q) agrees_q <= agrees;
        if (read_i) found_q <= value;
      end

      assign hits[w] = &agrees_q;
      assign values[w*VALUE_BITS +: VALUE_BITS] = found_q;
    end
  endgenerate

  assign hit_o = |hits;

  // A key that was filled twice can hit in two ways.
  integer way;
  always @* begin
    value_o = values[VALUE_BITS-1:0];
    for (way = 1; way < WAYS; way = way + 1)
      if (hits[way]) value_o = values[way*VALUE_BITS +: VALUE_BITS];
  end
endmodule

`default_nettype wire
