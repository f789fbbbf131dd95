`include "aa_include.vh"
`default_nettype none

// Walks page tables (architecture/translation.md, step 5, or scalable.md, step 9).
// Legacy mode's table is a second stage. A nested walk goes through the second
// stage before each entry of the first, and once more for its page.
//
// Start. A walk has a slot, which no other walk in flight has, so there are at most
// AA_WALKERS; one at a time will do. Its MISS (see aa_types.vh) has passed every check
// that needs no paging entry. With ats, WANTS is the {W, R} that a translation request
// asks for, and 0 for any other. The inputs count only with start_i. ready_o must not wait
// for start_i, and idle_o is low from the next cycle up to and including that of the last done_o.
//
// End. Walks end in any order, each with a pulse of done_o, which gives back its
// slot and its KEY. FAULT is of that step alone: the unit judges the request's rights.
// An entry that is absent in legacy mode is no fault here, but a LEAF with no rights.
// A first stage alone gives a LEAF with R, W, UPPER_R and UPPER_W. A LEAF's PAGE is the
// request's host page, rounded down to SIZE.
//
// USABLE must be low if no leaf was found, with solo_i or LACKS_A, and if the request is
// denied, gets less than it WANTS, hits the interrupt range or needs a D set. aa_rights
// works those out. A walker may be stricter, at the cost of misses.
//
// Memory. Each entry is a burst of one 8-byte beat, without LOCK or KEEP_OUT. read_o is
// steady until bit AA_READ_ID_WALK of the reply's READY takes it. That bit of VALID marks
// the answers, which come in order and cannot be refused. An entry is in its address's lanes of DATA.
//
// Caches. A walker may keep upper levels that were present and good, and lacked no A.
// inval_valid_i comes at any time. It and inval_i stay steady up to and including the
// cycle of inval_done_o, which must not wait for a walk. No walk that starts after that
// may use a level that leads to a covered page (see aa_iotlb), and that was read by a walk
// which started before. With pasid_bits, the top bit of the page names one stage, the first
// if it is set, even with ANY_DOMAIN. After reset each stage is invalidated before any walk.
//
// Flags. A walker sets none. While solo_i is high there is one walk, which uses no cache, and
// shows each entry on visit_o, in order. DIRTIES marks the first stage's leaf for a put, an
// atomic or solo_writes_i. ENDS comes with done_o, and with it WRITES, if the request is to set
// D in a second stage's leaf, be that set or not. Without pasid_bits, solo_i is low and visit_o unused.
module aa_walker (
  input  wire                           clk,
  input  wire                           rst,
  input  wire                           scalable_i,     // the tables are in scalable mode; changes only while idle_o
  input  wire                           solo_i,
  input  wire                           solo_writes_i,  // the request that is solo is expected to be given W; see aa_decide
  output wire                           idle_o,
  output wire                           corrupt_o,      // a word of an aa_store that is in use is damaged; 0 if there is no RAM

  input  wire                           start_i,        // only while ready_o
  input  wire [`AA_SLOT_BITS-1:0]       start_slot_i,
  input  wire [`AA_MISS_BITS-1:0]       start_miss_i,
  output wire                           ready_o,

  output reg                            done_o,
  output reg  [`AA_SLOT_BITS-1:0]       done_slot_o,
  output reg  [`AA_KEY_BITS-1:0]        done_key_o,
  output wire [`AA_WALKED_BITS-1:0]     done_outcome_o,
  output reg  [`AA_VISIT_BITS-1:0]      visit_o,

  input  wire                           inval_valid_i,
  input  wire [`AA_SCOPE_BITS-1:0]      inval_i,
  output wire                           inval_done_o,

  output wire [`AA_READ_BITS-1:0]       read_o,         // to aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i
);
  // Implementation
  //
  // One loop serves every walk, in both modes and both stages, and always has room:
  //
  //   start -> u_cache -> u_reads -> u_move -> done
  //               ^                    |
  //               +--------------------+
  localparam TABLE_BITS = `AA_HOST_PAGE_BITS;
  localparam STEP_BITS  = `AA_STEP_ALL_BITS;

  // From u_start.
  wire [STEP_BITS-1:0]  start_step;
  wire [TABLE_BITS-1:0] start_table;

  // From u_cache.
  wire                  cache_idle;
  wire                  due;
  wire [STEP_BITS-1:0]  due_step;
  wire [TABLE_BITS-1:0] due_table;

  // From u_reads.
  wire                 reads_idle;
  wire                 arrived;
  wire [STEP_BITS-1:0] step;
  wire [`AA_HAW-1:0]   entry_addr;
  wire [63:0]          entry;
  wire                 unreadable;

  // From u_move.
  wire                     move_idle;
  wire                     first_leaf;
  wire                     moved;
  wire [`AA_MOVE_BITS-1:0] move;
  wire [STEP_BITS-1:0]     moved_step;
  wire [TABLE_BITS-1:0]    moved_table;

  wire [STEP_BITS-1:0] next_step = `AA_WHOLE(move[`AA_MOVE_STEP_LSB +: `AA_STEP_BITS], `AA_STEP_BITS, STEP_BITS);
  wire [STEP_BITS-1:0] new_step  = `AA_WHOLE(start_step[`AA_STEP_BITS-1:0], `AA_STEP_BITS, STEP_BITS);
  wire                 goes_on   = moved && move[`AA_MOVE_GOES_ON];
  wire                 unused_fields = &{move, start_step};

  // A walk under way has the loop before a new one.
  assign ready_o = !moved;
  assign idle_o  = cache_idle && reads_idle && move_idle && !done_o;

  aa_walk_start u_start (.slot_i(start_slot_i), .miss_i(start_miss_i), .step_o(start_step), .table_o(start_table));

  aa_walk_cache u_cache (
    .clk           (clk),
    .rst           (rst),
    .idle_o        (cache_idle),
    .bypass_i      (solo_i),
    .valid_i       (goes_on || start_i),
    .new_i         (!moved),
    .step_i        (moved ? next_step : new_step),
    .table_i       (moved ? move[`AA_MOVE_TABLE] : start_table),
    .valid_o       (due),
    .step_o        (due_step),
    .table_o       (due_table),
    .good_i        (goes_on || (moved && move[`AA_MOVE_FOUND])),
    .good_step_i   (moved_step),
    .good_table_i  (moved_table),
    .inval_valid_i (inval_valid_i),
    .inval_i       (inval_i),
    .inval_done_o  (inval_done_o)
  );

  aa_walk_reads u_reads (
    .clk          (clk),
    .rst          (rst),
    .idle_o       (reads_idle),
    .corrupt_o    (corrupt_o),
    .valid_i      (due),
    .step_i       (due_step),
    .table_i      (due_table),
    .valid_o      (arrived),
    .step_o       (step),
    .addr_o       (entry_addr),
    .entry_o      (entry),
    .unreadable_o (unreadable),
    .read_o       (read_o),
    .read_reply_i (read_reply_i)
  );

  aa_walk_move u_move (
    .clk          (clk),
    .rst          (rst),
    .scalable_i   (scalable_i),
    .idle_o       (move_idle),
    .valid_i      (arrived),
    .step_i       (step),
    .table_i      (entry_addr[`AA_PAGE_SHIFT +: TABLE_BITS]),
    .entry_i      (entry),
    .unreadable_i (unreadable),
    .first_leaf_o (first_leaf),
    .valid_o      (moved),
    .move_o       (move),
    .step_o       (moved_step),
    .table_o      (moved_table)
  );

  // Without a first stage, the page that the second translates is the request's throughout.
  localparam KEY_LSB = `AA_SCALABLE ? `AA_STEP_TAGGED_PAGE_LSB : `AA_STEP_PAGE_LSB;

  wire [1:0]            wants   = `AA_DEVICE_TLBS ? next_step[`AA_STEP_WANTS] : 2'b00;
  wire                  lacks_a = next_step[`AA_STEP_LACKS_A];
  wire [1:0]            given;
  wire                  writes_page;
  wire                  denied;
  wire                  dirties;
  wire                  touches;
  wire                  in_range;
  wire [TABLE_BITS-1:0] unused_host_page;
  wire [5:0]            unused_verdict;

  aa_rights u_rights (
    .access_i          (next_step[`AA_STEP_ACCESS]),
    .wants_i           (wants),
    .privilege_i       (next_step[`AA_STEP_PRIVILEGE]),
    .page_i            (next_step[KEY_LSB +: 2*`AA_LEVEL_BITS]),
    .leaf_i            (move[`AA_MOVE_LEAF]),
    .host_page_o       (unused_host_page),
    .granted_o         (unused_verdict[4]),
    .logged_o          (unused_verdict[0]),
    .flushing_o        (unused_verdict[1]),
    .given_o           (given),
    .marked_o          (unused_verdict[5]),
    .denied_o          (denied),
    .user_denied_o     (unused_verdict[2]),
    .write_denied_o    (unused_verdict[3]),
    .writes_o          (writes_page),
    .dirties_o         (dirties),
    .touches_o         (touches),
    .in_range_o        (in_range)
  );

  reg                         writes_page_q;
  reg                         allowed_q;
  reg                         hits_interrupts_q;
  reg                         lacks_a_q;
  reg [`AA_FAULT_BITS-1:0]    fault_q;
  reg [`AA_LEAF_ALL_BITS-1:0] leaf_q;

  assign done_outcome_o[`AA_WALKED_FAULT]   = fault_q;
  assign done_outcome_o[`AA_WALKED_LEAF]    = leaf_q;
  assign done_outcome_o[`AA_WALKED_LACKS_A] = lacks_a_q;
  assign done_outcome_o[`AA_WALKED_USABLE]  = allowed_q && !hits_interrupts_q;

  always @(posedge clk) begin
    done_o            <= !rst && moved && !goes_on;
    done_slot_o       <= next_step[`AA_STEP_SLOT];
    done_key_o        <= {next_step[KEY_LSB +: `AA_TAGGED_PAGE_BITS], next_step[`AA_STEP_DOMAIN]};
    writes_page_q     <= writes_page;
    allowed_q         <= move[`AA_MOVE_FOUND] && !denied && given == wants && !lacks_a && !dirties && !solo_i;
    hits_interrupts_q <= touches && in_range;
    lacks_a_q         <= lacks_a;
    fault_q           <= move[`AA_MOVE_FAULT];
    leaf_q            <= move[`AA_MOVE_LEAF];
  end

  wire writes = step[`AA_STEP_ACCESS] == `AA_ACCESS_PUT || step[`AA_STEP_ACCESS] == `AA_ACCESS_ATOMIC || solo_writes_i;

  always @* begin
    visit_o[`AA_VISIT_VALID]   = arrived;
    visit_o[`AA_VISIT_FIRST]   = step[`AA_STEP_IN_FIRST];
    visit_o[`AA_VISIT_FROZEN]  = step[`AA_STEP_FROZEN];
    visit_o[`AA_VISIT_DIRTIES] = first_leaf && writes;
    visit_o[`AA_VISIT_ADDR]    = entry_addr;
    visit_o[`AA_VISIT_ENTRY]   = entry;
    visit_o[`AA_VISIT_ENDS]    = done_o;
    visit_o[`AA_VISIT_WRITES]  = writes_page_q;
  end
endmodule

`default_nettype wire
