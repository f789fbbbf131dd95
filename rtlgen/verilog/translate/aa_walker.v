`include "aa_include.vh"
`default_nettype none

// Walks page tables (architecture.md section 5, step 5). One step unit serves
// every walk: a step circulates from a queue of reads to issue, through a queue
// of reads in flight, to the check of its entry, and goes round again for the
// next level. A cache of level-2 entries lets most walks start at level 1.
//
// At most AA_WALKERS walks are in flight, so the queues always have room. Walks
// end in any order, each with a pulse of done_o. Its leaf is usable, and may be
// cached or shared, only if the access that started the walk does not fault.
module aa_walker (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          idle_o,

  input  wire                          start_i,        // only while ready_o
  input  wire [`AA_SLOT_BITS-1:0]      start_slot_i,
  input  wire [`AA_IOVA_PAGE_BITS-1:0] start_page_i,
  input  wire [`AA_DEVICE_BITS-1:0]    start_device_i,
  input  wire [1:0]                    start_access_i,
  output wire                          ready_o,

  output reg                           done_o,
  output reg  [`AA_SLOT_BITS-1:0]      done_slot_o,
  output reg  [15:0]                   done_domain_o,
  output reg  [`AA_IOVA_PAGE_BITS-1:0] done_page_o,
  output wire                          done_usable_o,
  output reg  [7:0]                    done_fault_o,
  output reg  [`AA_LEAF_BITS-1:0]      done_leaf_o,    // grants nothing if an entry was absent

  input  wire                          inval_valid_i,  // only while idle; see aa_iotlb
  input  wire                          inval_any_domain_i,
  input  wire [15:0]                   inval_domain_i,
  input  wire [`AA_IOVA_PAGE_BITS-1:0] inval_page_i,
  input  wire [`AA_IOVA_PAGE_BITS-1:0] inval_mask_i,
  output wire                          inval_done_o,

  output wire                          ar_valid_o,
  output reg  [`AA_BURST_BITS-1:0]     ar_burst_o,
  input  wire                          ar_ready_i,
  input  wire                          r_valid_i,
  input  wire [`AA_DATA_WIDTH-1:0]     r_data_i,
  input  wire                          r_failed_i
);
  // Implementation
  localparam PAGE_BITS  = `AA_IOVA_PAGE_BITS;
  localparam TABLE_BITS = `AA_HOST_PAGE_BITS;
  localparam LEVEL_BITS = `AA_LEVEL_BITS;
  localparam LANE_BITS  = `AA_LANE_BITS;

  // A step is {slot, access, domain, active, top, W and R so far, level, page}.
  localparam STEP_BITS = `AA_SLOT_BITS + 25 + PAGE_BITS;

  // A new walk, while the cache is read.
  reg                       new_valid_q;
  reg [`AA_SLOT_BITS-1:0]   new_slot_q;
  reg [1:0]                 new_access_q;
  reg [PAGE_BITS-1:0]       new_page_q;
  reg [`AA_DEVICE_BITS-1:0] new_device_q;

  wire                  cached;
  wire [1:0]            cached_rights;
  wire [TABLE_BITS-1:0] cached_table;
  wire [2:0]            top_level = {1'b0, new_device_q[`AA_DEVICE_AW]} + `AA_LEVELS_ABOVE_AW;
  wire                  unused_device = &{new_device_q[`AA_DEVICE_FPD], new_device_q[`AA_DEVICE_PASS]};

  wire [STEP_BITS-1:0] first_step = {
    new_slot_q, new_access_q, new_device_q[`AA_DEVICE_DOMAIN], new_device_q[`AA_DEVICE_ACTIVE],
    cached ? {1'b0, cached_rights, 3'd1} : {1'b1, 2'b11, top_level}, new_page_q
  };
  wire [TABLE_BITS-1:0] first_table = cached ? cached_table : new_device_q[`AA_DEVICE_TABLE];

  // A step whose entry has arrived.
  reg                 read_valid_q;
  reg [STEP_BITS-1:0] step_q;
  reg [63:0]          entry_q;
  reg                 unreadable_q;

  wire [`AA_SLOT_BITS-1:0] slot;
  wire [1:0]               access;
  wire [15:0]              domain;
  wire                     active;
  wire                     top;
  wire [1:0]               upper_rights;
  wire [2:0]               level;
  wire [PAGE_BITS-1:0]     page;
  assign {slot, access, domain, active, top, upper_rights, level, page} = step_q;

  wire       is_leaf;
  wire [6:0] rights;
  wire       reserved;

  aa_paging_entry u_entry (
    .entry_i    (entry_q),
    .level_i    (level),
    .active_i   (active),
    .is_leaf_o  (is_leaf),
    .rights_o   (rights),
    .reserved_o (reserved)
  );

  wire                  present     = !unreadable_q && |rights;
  wire                  good        = present && !reserved;
  wire                  descend     = read_valid_q && good && !is_leaf;
  wire [1:0]            next_rights = upper_rights & {rights[`AA_PTE_W], rights[`AA_PTE_R]};
  wire [2:0]            next_level  = level - 3'd1;
  wire [TABLE_BITS-1:0] next_table  = entry_q[`AA_PTE_ADDR_LSB +: TABLE_BITS];
  wire [STEP_BITS-1:0]  next_step   = {slot, access, domain, active, 1'b0, next_rights, next_level, page};

  wire unused_inval = &{inval_page_i[LEVEL_BITS-1:0], inval_mask_i[LEVEL_BITS-1:0]};

  aa_set_cache #(
    .SETS       (`AA_WALK_ENTRIES),
    .WAYS       (1),
    .KEY_BITS   (PAGE_BITS - LEVEL_BITS),
    .VALUE_BITS (2 + TABLE_BITS)
  ) u_cache (
    .clk                (clk),
    .rst                (rst),
    .read_i             (ready_o),
    .read_domain_i      (start_device_i[`AA_DEVICE_DOMAIN]),
    .read_key_i         (start_page_i[PAGE_BITS-1:LEVEL_BITS]),
    .hit_o              (cached),
    .value_o            ({cached_rights, cached_table}),
    .fill_i             (descend && level == 3'd2),
    .fill_domain_i      (domain),
    .fill_key_i         (page[PAGE_BITS-1:LEVEL_BITS]),
    .fill_value_i       ({next_rights, next_table}),
    .inval_valid_i      (inval_valid_i),
    .inval_any_domain_i (inval_any_domain_i),
    .inval_domain_i     (inval_domain_i),
    .inval_key_i        (inval_page_i[PAGE_BITS-1:LEVEL_BITS]),
    .inval_mask_i       (inval_mask_i[PAGE_BITS-1:LEVEL_BITS]),
    .inval_done_o       (inval_done_o)
  );

  // A walk under way has the queue before a new one.
  assign ready_o = !new_valid_q || !read_valid_q;

  wire                  issue = ar_valid_o && ar_ready_i;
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
    .valid_o (ar_valid_o)
  );

  // Level n is indexed by the page number's n-th group of bits.
  wire [8*LEVEL_BITS-1:0] groups = {{(7*LEVEL_BITS-PAGE_BITS){1'b0}}, issue_step[PAGE_BITS-1:0], {LEVEL_BITS{1'b0}}};
  wire [LEVEL_BITS-1:0]   index  = groups[issue_step[PAGE_BITS +: 3] * LEVEL_BITS +: LEVEL_BITS];
  wire [`AA_HAW-1:0]      entry_addr = {issue_table, index, 3'd0};

  always @* begin
    ar_burst_o                 = 0;
    ar_burst_o[`AA_BURST_ADDR] = entry_addr;
    ar_burst_o[`AA_BURST_SIZE] = 3'd3;
  end

  wire                 in_flight;
  wire [STEP_BITS-1:0] flight_step;
  wire [LANE_BITS-1:0] flight_lane;  // where in the beat its entry starts: an even lane
  wire                 unused_flight_ready;

  aa_fifo #(.WIDTH(LANE_BITS + STEP_BITS), .DEPTH(`AA_WALKERS)) u_in_flight (
    .clk     (clk),
    .rst     (rst),
    .push_i  (issue),
    .data_i  ({entry_addr[2 +: LANE_BITS], issue_step}),
    .ready_o (unused_flight_ready),
    .pop_i   (r_valid_i),
    .data_o  ({flight_lane, flight_step}),
    .valid_o (in_flight)
  );

  // A walk that has ended.
  reg       found_q;  // a good leaf
  reg [1:0] done_access_q;

  wire                  denied;
  wire                  hits_interrupts;
  wire [TABLE_BITS-1:0] unused_host_page;
  wire [3:0]            unused_verdict;

  aa_rights u_rights (
    .access_i          (done_access_q),
    .page_i            (done_page_o[2*LEVEL_BITS-1:0]),
    .leaf_i            (done_leaf_o),
    .host_page_o       (unused_host_page),
    .granted_o         (unused_verdict[0]),
    .logged_o          (unused_verdict[1]),
    .flushing_o        (unused_verdict[2]),
    .denied_o          (denied),
    .write_denied_o    (unused_verdict[3]),
    .hits_interrupts_o (hits_interrupts)
  );

  assign done_usable_o = found_q && !denied && !hits_interrupts;

  assign idle_o = !new_valid_q && !ar_valid_o && !in_flight && !read_valid_q && !done_o;

  always @(posedge clk) begin
    if (ready_o) begin
      new_valid_q  <= start_i;
      new_slot_q   <= start_slot_i;
      new_access_q <= start_access_i;
      new_page_q   <= start_page_i;
      new_device_q <= start_device_i;
    end

    read_valid_q <= r_valid_i;
    if (r_valid_i) begin
      step_q       <= flight_step;
      entry_q      <= r_data_i[{flight_lane, 5'd0} +: 64];
      unreadable_q <= r_failed_i;
    end

    done_o <= read_valid_q && !descend;
    if (read_valid_q) begin
      done_slot_o   <= slot;
      done_domain_o <= domain;
      done_page_o   <= page;
      done_access_q <= access;
      found_q       <= good;
      done_fault_o  <= unreadable_q ? (top ? `AA_FAULT_CONTEXT_INVALID : `AA_FAULT_TABLE_ACCESS)
                     : present && reserved ? `AA_FAULT_PAGING_RESERVED : `AA_FAULT_NONE;
      done_leaf_o[`AA_LEAF_RIGHTS]  <= rights;
      done_leaf_o[`AA_LEAF_UPPER_R] <= upper_rights[0];
      done_leaf_o[`AA_LEAF_UPPER_W] <= upper_rights[1];
      done_leaf_o[`AA_LEAF_SIZE]    <= next_level[1:0];
      done_leaf_o[`AA_LEAF_LOG]     <= entry_q[`AA_PTE_IUID];
      done_leaf_o[`AA_LEAF_PAGE]    <= next_table;
    end

    if (rst) begin
      new_valid_q  <= 1'b0;
      read_valid_q <= 1'b0;
      done_o       <= 1'b0;
    end
  end
endmodule

`default_nettype wire
