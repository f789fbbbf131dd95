`include "aa_include.vh"
`default_nettype none

// Lets a step skip the upper levels of its stage. Each stage has a cache, from a
// 2M region to the host address of its level-1 table and the rights on the way.
// So a nested walk that finds both reads two entries. A step leaves three cycles after it came.
//
// No table is cached if an entry on the way to it lacked its accessed flag. One of
// the second stage is cached when a step comes to it. One of the first waits until
// a good entry has been read from it, since under nesting its address rests on a leaf.
//
// An invalidation is as aa_iotlb's, but goes only to the stage that the top bit of its
// page names, and may come among steps. Those find nothing meanwhile. It spoils the
// walks of its domain that are in flight: they go on, but leave no table behind.
module aa_walk_cache (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          idle_o,
  input  wire                          bypass_i,  // steps leave as they came

  input  wire                          valid_i,   // [free]
  input  wire                          new_i,     // the step is its walk's first
  input  wire [`AA_STEP_ALL_BITS-1:0]  step_i,
  input  wire [`AA_HOST_PAGE_BITS-1:0] table_i,

  output reg                           valid_o,   // [free]
  output reg  [`AA_STEP_ALL_BITS-1:0]  step_o,
  output reg  [`AA_HOST_PAGE_BITS-1:0] table_o,

  input  wire                          good_i,    // this step has read a good entry from this table
  input  wire [`AA_STEP_ALL_BITS-1:0]  good_step_i,
  input  wire [`AA_HOST_PAGE_BITS-1:0] good_table_i,

  input  wire                          inval_valid_i,
  input  wire [`AA_SCOPE_BITS-1:0]     inval_i,
  output wire                          inval_done_o
);
  // Implementation
  localparam TABLE_BITS  = `AA_HOST_PAGE_BITS;
  localparam LEVEL_BITS  = `AA_LEVEL_BITS;
  localparam VALUE_BITS  = 2 + TABLE_BITS;
  localparam SECOND_BITS = `AA_IOVA_PAGE_BITS - LEVEL_BITS;    // of a region, in each stage
  localparam FIRST_BITS  = `AA_TAGGED_PAGE_BITS - LEVEL_BITS;
  localparam OWNER_BITS  = 4;                                  // of a domain, which tell whose walks are spoiled

  // A step while the caches are read, and then while they answer.
  reg                         asking_q, answering_q;
  reg                         new_q;
  reg                         disturbed_q, missing_q;  // by an invalidation
  reg [`AA_STEP_ALL_BITS-1:0] asked_q, step_q;
  reg [TABLE_BITS-1:0]        asked_table_q, table_q;

  wire inval_first   = `AA_SCALABLE && inval_i[`AA_SCOPE_PAGE_LSB + `AA_TAGGED_PAGE_BITS - 1];
  wire unused_fields = &{good_i, good_step_i, good_table_i, inval_i};

  wire [`AA_WALKERS-1:0] spoiled;

  genvar w;
  generate
    for (w = 0; w < `AA_WALKERS; w = w + 1) begin : g_walk
      reg [OWNER_BITS-1:0] owner_q;
      reg                  spoiled_q;

      wire begun = asking_q && new_q && asked_q[`AA_STEP_SLOT] == w;
      wire owned = inval_i[`AA_SCOPE_ANY_DOMAIN] || owner_q == inval_i[`AA_SCOPE_DOMAIN_LSB +: OWNER_BITS];

      assign spoiled[w] = spoiled_q;

      always @(posedge clk) begin
        if (begun) owner_q <= asked_q[`AA_STEP_DOMAIN_LSB +: OWNER_BITS];
        spoiled_q <= begun ? inval_valid_i : spoiled_q || (inval_valid_i && owned);
      end
    end
  endgenerate

  reg                   keeps_second_q;
  wire                  second_hit;
  wire [1:0]            second_rights;
  wire [TABLE_BITS-1:0] second_table;
  wire                  second_done;

  wire reaches = asking_q && !new_q && !asked_q[`AA_STEP_IN_FIRST] && asked_q[`AA_STEP_LEVEL] == 3'd1;

  always @(posedge clk) keeps_second_q <= !rst && reaches && !asked_q[`AA_STEP_LACKS_A] && !spoiled[asked_q[`AA_STEP_SLOT]] && !inval_valid_i;

  aa_set_cache #(.SETS(`AA_WALK_ENTRIES), .WAYS(1), .KEY_BITS(SECOND_BITS), .VALUE_BITS(VALUE_BITS)) u_second (
    .clk                (clk),
    .rst                (rst),
    .read_i             (1'b1),
    .read_domain_i      (step_i[`AA_STEP_DOMAIN]),
    .read_key_i         (step_i[`AA_STEP_PAGE_LSB + LEVEL_BITS +: SECOND_BITS]),
    .hit_o              (second_hit),
    .value_o            ({second_rights, second_table}),
    .fill_i             (keeps_second_q && !inval_valid_i),
    .fill_domain_i      (step_q[`AA_STEP_DOMAIN]),
    .fill_key_i         (step_q[`AA_STEP_PAGE_LSB + LEVEL_BITS +: SECOND_BITS]),
    .fill_value_i       ({step_q[`AA_STEP_RIGHTS], table_q}),
    .inval_valid_i      (inval_valid_i && !inval_first),
    .inval_any_domain_i (inval_i[`AA_SCOPE_ANY_DOMAIN]),
    .inval_domain_i     (inval_i[`AA_SCOPE_DOMAIN]),
    .inval_key_i        (inval_i[`AA_SCOPE_PAGE_LSB + LEVEL_BITS +: SECOND_BITS]),
    .inval_mask_i       (inval_i[`AA_SCOPE_PAGE_MASK_LSB + LEVEL_BITS +: SECOND_BITS]),
    .inval_done_o       (second_done)
  );

  wire                  first_hit;
  wire [1:0]            first_lacks;  // US and RW
  wire [TABLE_BITS-1:0] first_table;
  wire                  first_done;

  generate
    if (`AA_SCALABLE) begin : g_scalable
      reg                       keeps_q;
      reg [`AA_DOMAIN_BITS-1:0] domain_q;
      reg [FIRST_BITS-1:0]      region_q;
      reg [VALUE_BITS-1:0]      value_q;

      // A read-only table is not kept: its request may yet get 0x77, which must leave no second-stage leaf behind.
      wire proven = good_i && good_step_i[`AA_STEP_IN_FIRST] && good_step_i[`AA_STEP_FIRST_LEVEL] == 3'd1 &&
                    !good_step_i[`AA_STEP_FROZEN];

      always @(posedge clk) begin
        keeps_q  <= !rst && proven && !good_step_i[`AA_STEP_LACKS_A] && !spoiled[good_step_i[`AA_STEP_SLOT]] && !inval_valid_i;
        domain_q <= good_step_i[`AA_STEP_DOMAIN];
        region_q <= good_step_i[`AA_STEP_TAGGED_PAGE_LSB + LEVEL_BITS +: FIRST_BITS];
        value_q  <= {good_step_i[`AA_STEP_NO_US], good_step_i[`AA_STEP_NO_RW], good_table_i};
      end

      aa_set_cache #(
        .SETS(`AA_WALK_ENTRIES), .WAYS(1), .KEY_BITS(FIRST_BITS), .VALUE_BITS(VALUE_BITS), .PASID_BITS(`AA_PASID_BITS)
      ) u_first (
        .clk                (clk),
        .rst                (rst),
        .read_i             (1'b1),
        .read_domain_i      (step_i[`AA_STEP_DOMAIN]),
        .read_key_i         (step_i[`AA_STEP_TAGGED_PAGE_LSB + LEVEL_BITS +: FIRST_BITS]),
        .hit_o              (first_hit),
        .value_o            ({first_lacks, first_table}),
        .fill_i             (keeps_q && !inval_valid_i),
        .fill_domain_i      (domain_q),
        .fill_key_i         (region_q),
        .fill_value_i       (value_q),
        .inval_valid_i      (inval_valid_i && inval_first),
        .inval_any_domain_i (inval_i[`AA_SCOPE_ANY_DOMAIN]),
        .inval_domain_i     (inval_i[`AA_SCOPE_DOMAIN]),
        .inval_key_i        (inval_i[`AA_SCOPE_PAGE_LSB + LEVEL_BITS +: FIRST_BITS]),
        .inval_mask_i       (inval_i[`AA_SCOPE_PAGE_MASK_LSB + LEVEL_BITS +: FIRST_BITS]),
        .inval_done_o       (first_done)
      );
    end else begin : g_legacy
      assign {first_hit, first_lacks, first_table, first_done} = 0;
    end
  endgenerate

  assign inval_done_o = second_done || first_done;
  assign idle_o       = !asking_q && !answering_q && !valid_o;

  wire skips_first  = !missing_q && step_q[`AA_STEP_FIRST_TOP] && first_hit;
  wire skips_second = !missing_q && step_q[`AA_STEP_TOP] && !step_q[`AA_STEP_IN_FIRST] && second_hit;

  always @(posedge clk) begin
    {asking_q, answering_q, valid_o} <= rst ? 3'd0 : {valid_i, asking_q, answering_q};
    {new_q, asked_q, asked_table_q}  <= {new_i, step_i, table_i};
    {step_q, table_q}                <= {asked_q, asked_table_q};
    {step_o, table_o}                <= {step_q, table_q};
    disturbed_q                      <= inval_valid_i;
    missing_q                        <= disturbed_q || inval_valid_i || bypass_i;
    if (skips_first) begin
      table_o                      <= first_table;
      step_o[`AA_STEP_IN_FIRST]    <= 1'b1;
      step_o[`AA_STEP_FIRST_LEVEL] <= 3'd1;
      step_o[`AA_STEP_FIRST_TOP]   <= 1'b0;
      step_o[`AA_STEP_NO_US]       <= first_lacks[1];
      step_o[`AA_STEP_NO_RW]       <= first_lacks[0];
    end else if (skips_second) begin
      table_o                 <= second_table;
      step_o[`AA_STEP_LEVEL]  <= 3'd1;
      step_o[`AA_STEP_TOP]    <= 1'b0;
      step_o[`AA_STEP_RIGHTS] <= second_rights;
    end
  end
endmodule

`default_nettype wire
