`include "aa_include.vh"
`default_nettype none

// Walks page tables (architecture/translation.md, step 5). One step unit serves
// every walk: a step circulates from a queue of reads to issue, through a queue
// of reads in flight, to the check of its entry, and goes round again for the
// next level. A cache of level-2 entries lets most walks start at level 1.
//
// At most AA_WALKERS walks are in flight, so the queues always have room. Walks
// end in any order, each with a pulse of done_o. Its leaf is usable, and may be
// cached or shared, only if the access that started the walk does not fault.
module aa_walker (
  input  wire                           clk,
  input  wire                           rst,
  output wire                           idle_o,

  input  wire                           start_i,        // only while ready_o
  input  wire [`AA_SLOT_BITS-1:0]       start_slot_i,   // see aa_walk_slots; comes back as done_slot_o
  input  wire [`AA_MISS_BITS-1:0]       start_miss_i,
  output wire                           ready_o,

  output reg                            done_o,
  output reg  [`AA_SLOT_BITS-1:0]       done_slot_o,
  output reg  [`AA_KEY_BITS-1:0]        done_key_o,
  output wire [`AA_WALKED_BITS-1:0]     done_outcome_o,

  input  wire                           inval_valid_i,  // only while idle; see aa_iotlb
  input  wire [`AA_SCOPE_BITS-1:0]      inval_i,
  output wire                           inval_done_o,

  output wire [`AA_READ_BITS-1:0]       read_o,         // see aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i
);
  // Implementation
  localparam PAGE_BITS  = `AA_IOVA_PAGE_BITS;
  localparam TABLE_BITS = `AA_HOST_PAGE_BITS;
  localparam LEVEL_BITS = `AA_LEVEL_BITS;
  localparam LANE_BITS  = `AA_LANE_BITS;
  localparam STEP_BITS  = `AA_STEP_BITS;

  // The cache knows a page by the 2M region that holds it.
  localparam REGION_BITS = PAGE_BITS - LEVEL_BITS;
  localparam REGION_LSB  = `AA_KEY_PAGE_LSB + LEVEL_BITS;
  localparam RIGHTS_BITS = 2;  // W and R

  // A new walk, while the cache is read.
  reg                     new_valid_q;
  reg [`AA_SLOT_BITS-1:0] new_slot_q;
  reg [`AA_MISS_BITS-1:0] new_miss_q;

  wire [`AA_KEY_BITS-1:0]    start_key   = start_miss_i[`AA_MISS_KEY];
  wire [`AA_DEVICE_BITS-1:0] device      = new_miss_q[`AA_MISS_DEVICE];
  wire                       cached;
  wire [RIGHTS_BITS-1:0]     cached_rights;
  wire [TABLE_BITS-1:0]      cached_table;
  wire [TABLE_BITS-1:0]      first_table = cached ? cached_table : device[`AA_DEVICE_TABLE];
  wire                       unused_fields = &{start_key, device, inval_i, read_reply_i};

  reg [STEP_BITS-1:0] first_step;
  always @* begin
    first_step[`AA_STEP_LEVEL]  = cached ? 3'd1 : {1'b0, device[`AA_DEVICE_AW]} + `AA_LEVELS_ABOVE_AW;
    first_step[`AA_STEP_RIGHTS] = cached ? cached_rights : 2'b11;
    first_step[`AA_STEP_TOP]    = !cached;
    first_step[`AA_STEP_ACTIVE] = device[`AA_DEVICE_ACTIVE];
    first_step[`AA_STEP_ACCESS] = new_miss_q[`AA_MISS_ACCESS];
    first_step[`AA_STEP_SLOT]   = new_slot_q;
    first_step[`AA_STEP_KEY]    = new_miss_q[`AA_MISS_KEY];
  end

  // A step whose entry has arrived.
  reg                 read_valid_q;
  reg [STEP_BITS-1:0] step_q;
  reg [63:0]          entry_q;
  reg                 unreadable_q;

  wire [`AA_KEY_BITS-1:0] key          = step_q[`AA_STEP_KEY];
  wire [RIGHTS_BITS-1:0]  upper_rights = step_q[`AA_STEP_RIGHTS];
  wire [2:0]              level        = step_q[`AA_STEP_LEVEL];

  wire       is_leaf;
  wire [6:0] rights;
  wire       reserved;

  aa_paging_entry u_entry (
    .entry_i    (entry_q),
    .level_i    (level),
    .active_i   (step_q[`AA_STEP_ACTIVE]),
    .is_leaf_o  (is_leaf),
    .rights_o   (rights),
    .reserved_o (reserved)
  );

  wire                   present     = !unreadable_q && |rights;
  wire                   good        = present && !reserved;
  wire                   descend     = read_valid_q && good && !is_leaf;
  wire [RIGHTS_BITS-1:0] next_rights = upper_rights & {rights[`AA_PTE_W], rights[`AA_PTE_R]};
  wire [2:0]             next_level  = level - 3'd1;
  wire [TABLE_BITS-1:0]  next_table  = entry_q[`AA_PTE_ADDR_LSB +: TABLE_BITS];

  reg [STEP_BITS-1:0] next_step;
  always @* begin
    next_step                  = step_q;
    next_step[`AA_STEP_LEVEL]  = next_level;
    next_step[`AA_STEP_RIGHTS] = next_rights;
    next_step[`AA_STEP_TOP]    = 1'b0;
  end

  aa_set_cache #(
    .SETS       (`AA_WALK_ENTRIES),
    .WAYS       (1),
    .KEY_BITS   (REGION_BITS),
    .VALUE_BITS (RIGHTS_BITS + TABLE_BITS)
  ) u_cache (
    .clk                (clk),
    .rst                (rst),
    .read_i             (ready_o),
    .read_domain_i      (start_key[`AA_KEY_DOMAIN]),
    .read_key_i         (start_key[REGION_LSB +: REGION_BITS]),
    .hit_o              (cached),
    .value_o            ({cached_rights, cached_table}),
    .fill_i             (descend && level == 3'd2),
    .fill_domain_i      (key[`AA_KEY_DOMAIN]),
    .fill_key_i         (key[REGION_LSB +: REGION_BITS]),
    .fill_value_i       ({next_rights, next_table}),
    .inval_valid_i      (inval_valid_i),
    .inval_any_domain_i (inval_i[`AA_SCOPE_ANY_DOMAIN]),
    .inval_domain_i     (inval_i[`AA_SCOPE_DOMAIN]),
    .inval_key_i        (inval_i[`AA_SCOPE_PAGE_LSB + LEVEL_BITS +: REGION_BITS]),
    .inval_mask_i       (inval_i[`AA_SCOPE_PAGE_MASK_LSB + LEVEL_BITS +: REGION_BITS]),
    .inval_done_o       (inval_done_o)
  );

  // A walk under way has the queue before a new one.
  assign ready_o = !new_valid_q || !read_valid_q;

  wire                  queued;
  wire                  issue = queued && read_reply_i[`AA_READ_REPLY_READY_LSB + `AA_READ_ID_WALK];
  wire [STEP_BITS-1:0]  issue_step;
  wire [TABLE_BITS-1:0] issue_table;
  wire                  unused_issue_ready;

  aa_fifo #(.WIDTH(TABLE_BITS + STEP_BITS), .DEPTH(`AA_WALKERS)) u_to_issue (
    .clk     (clk),
    .rst     (rst),
    .push_i  (read_valid_q ? descend : new_valid_q),
    .data_i  (read_valid_q ? {next_table, next_step} : {first_table, first_step}),
    .ready_o (unused_issue_ready),
    .pop_i   (issue),
    .data_o  ({issue_table, issue_step}),
    .valid_o (queued)
  );

  wire [`AA_KEY_BITS-1:0] issue_key = issue_step[`AA_STEP_KEY];
  wire                    unused_key = &issue_key;

  // Level n is indexed by the page number's n-th group of bits.
  wire [8*LEVEL_BITS-1:0] groups     = {{(7*LEVEL_BITS-PAGE_BITS){1'b0}}, issue_key[`AA_KEY_PAGE], {LEVEL_BITS{1'b0}}};
  wire [LEVEL_BITS-1:0]   index      = groups[issue_step[`AA_STEP_LEVEL] * LEVEL_BITS +: LEVEL_BITS];
  wire [`AA_HAW-1:0]      entry_addr = {issue_table, index, 3'd0};

  reg [`AA_BURST_BITS-1:0] burst;
  always @* begin
    burst                 = 0;
    burst[`AA_BURST_ADDR] = entry_addr;
    burst[`AA_BURST_SIZE] = 3'd3;
  end

  assign read_o[`AA_READ_VALID] = queued;
  assign read_o[`AA_READ_BURST] = burst;

  wire                      arrives = read_reply_i[`AA_READ_REPLY_VALID_LSB + `AA_READ_ID_WALK];
  wire [`AA_DATA_WIDTH-1:0] r_data  = read_reply_i[`AA_READ_REPLY_DATA];
  wire                      in_flight;
  wire [STEP_BITS-1:0]      flight_step;
  wire [LANE_BITS-1:0]      flight_lane;  // where in the beat its entry starts: an even lane
  wire                      unused_flight_ready;

  aa_fifo #(.WIDTH(LANE_BITS + STEP_BITS), .DEPTH(`AA_WALKERS)) u_in_flight (
    .clk     (clk),
    .rst     (rst),
    .push_i  (issue),
    .data_i  ({entry_addr[2 +: LANE_BITS], issue_step}),
    .ready_o (unused_flight_ready),
    .pop_i   (arrives),
    .data_o  ({flight_lane, flight_step}),
    .valid_o (in_flight)
  );

  // A walk that has ended.
  reg                       found_q;  // a good leaf
  reg [`AA_ACCESS_BITS-1:0] done_access_q;
  reg [`AA_FAULT_BITS-1:0]  fault_q;
  reg [`AA_LEAF_BITS-1:0]   leaf_q;

  wire                  denied;
  wire                  hits_interrupts;
  wire [TABLE_BITS-1:0] unused_host_page;
  wire [3:0]            unused_verdict;

  aa_rights u_rights (
    .access_i          (done_access_q),
    .page_i            (done_key_o[`AA_KEY_PAGE_LSB +: 2*LEVEL_BITS]),
    .leaf_i            (leaf_q),
    .host_page_o       (unused_host_page),
    .granted_o         (unused_verdict[0]),
    .logged_o          (unused_verdict[1]),
    .flushing_o        (unused_verdict[2]),
    .denied_o          (denied),
    .write_denied_o    (unused_verdict[3]),
    .hits_interrupts_o (hits_interrupts)
  );

  assign done_outcome_o[`AA_WALKED_FAULT]  = fault_q;
  assign done_outcome_o[`AA_WALKED_LEAF]   = leaf_q;
  assign done_outcome_o[`AA_WALKED_USABLE] = found_q && !denied && !hits_interrupts;

  assign idle_o = !new_valid_q && !queued && !in_flight && !read_valid_q && !done_o;

  always @(posedge clk) begin
    if (ready_o) begin
      new_valid_q <= start_i;
      new_slot_q  <= start_slot_i;
      new_miss_q  <= start_miss_i;
    end

    read_valid_q <= arrives;
    if (arrives) begin
      step_q       <= flight_step;
      entry_q      <= r_data[{flight_lane, 5'd0} +: 64];
      unreadable_q <= read_reply_i[`AA_READ_REPLY_FAILED];
    end

    done_o <= read_valid_q && !descend;
    if (read_valid_q) begin
      done_slot_o              <= step_q[`AA_STEP_SLOT];
      done_key_o               <= key;
      done_access_q            <= step_q[`AA_STEP_ACCESS];
      found_q                  <= good;
      fault_q                  <= unreadable_q ? (step_q[`AA_STEP_TOP] ? `AA_FAULT_CONTEXT_INVALID : `AA_FAULT_TABLE_ACCESS)
                                : present && reserved ? `AA_FAULT_PAGING_RESERVED : `AA_FAULT_NONE;
      leaf_q[`AA_LEAF_RIGHTS]  <= rights;
      leaf_q[`AA_LEAF_UPPER_R] <= upper_rights[0];
      leaf_q[`AA_LEAF_UPPER_W] <= upper_rights[1];
      leaf_q[`AA_LEAF_SIZE]    <= next_level[1:0];
      leaf_q[`AA_LEAF_LOG]     <= entry_q[`AA_PTE_IUID];
      leaf_q[`AA_LEAF_PAGE]    <= next_table;
    end

    if (rst) begin
      new_valid_q  <= 1'b0;
      read_valid_q <= 1'b0;
      done_o       <= 1'b0;
    end
  end
endmodule

`default_nettype wire
