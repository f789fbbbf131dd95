`include "aa_include.vh"
`default_nettype none

// Gives a log's opinion of a record or a flush, four cycles after the look
// (architecture/logs.md, flush.md and answers.md). The stages are aa_scout's.
//
// It has copies of all that it needs, which are read in even cycles and written in odd
// ones. The end of claims that it reads leaves out the two looks before, so a record
// is taken to fit only if it would behind both of those, whatever their logs.
//
// An opinion is exact if its look is alone, and no log was changing meanwhile. One
// that is not either lets a record claim its bytes, or objects.
module aa_log_fit (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          corrupt_o,    // see aa_store
  input  wire                          odd_i,
  input  wire                          changing_i,
  input  wire                          drained_i,    // see aa_turn

  // What it copies.
  input  wire [`AA_LOG_JOB_BITS-1:0]   job_i,
  input  wire                          known_i,      // see aa_log_flags
  input  wire [`AA_LOG_BITS-1:0]       known_log_i,
  input  wire [`AA_LOG_STATE_BITS-1:0] state_i,
  input  wire                          claims_i,     // see aa_log_claim
  input  wire [`AA_LOG_BITS-1:0]       claims_log_i,
  input  wire [`AA_COUNT_BITS-1:0]     claimed_i,

  input  wire [`AA_LOOK_BITS-1:0]      look_i,
  output reg  [`AA_LOOKING_BITS-1:0]   looking_o,
  input  wire [`AA_SLOTS_BITS-1:0]     slots_i,      // in stage 3
  output reg  [`AA_OPINION_BITS-1:0]   opinion_o
);
  // Implementation
  localparam COUNT_BITS = `AA_COUNT_BITS;
  localparam LOG_BITS   = `AA_LOG_BITS;
  localparam UNITS_BITS = `AA_UNITS_BITS;
  localparam [31:0] LOGS = `AA_LOGS;

  wire [`AA_LOG_STORES_BITS-1:0] stores = job_i[`AA_LOG_JOB_STORES];
  wire [31:0]                    wdata  = job_i[`AA_LOG_JOB_WDATA];
  wire                           unused_fields = &{job_i, stores, wdata};

  // Stage 0.
  wire                looks = look_i[`AA_LOOK_VALID];
  wire [LOG_BITS-1:0] log   = look_i[`AA_LOOK_LOG_LSB +: LOG_BITS];

  reg [`AA_LOOK_BITS-1:0] look_q;
  reg                     exists_q;  // and so does its log
  reg [3:1]               valid_q;   // by stage
  reg [3:1]               exact_q;

  wire [`AA_DOMAIN_BITS-1:0]    owner;
  wire [4:0]                    size;
  wire                          answers;
  wire                          owned;
  wire                          drops;
  wire [`AA_LOG_STATE_BITS-1:0] state;
  wire [COUNT_BITS-1:0]         head;
  wire [COUNT_BITS-1:0]         claimed;
  wire [3:0]                    corrupt;
  wire                          unused_look = &look_q;

  aa_log_table #(.WIDTH(`AA_DOMAIN_BITS + 5 + 3)) u_rules (
    .clk         (clk),
    .write_i     (stores[`AA_LOG_STORES_CTL] && odd_i),
    .write_log_i (job_i[`AA_LOG_JOB_LOG]),
    .word_i      ({
      wdata[`AA_LOG_CTL_OWNER], wdata[`AA_LOG_CTL_SIZE], wdata[`AA_LOG_CTL_ANSWER], wdata[`AA_LOG_CTL_OWNED], wdata[`AA_LOG_CTL_DROP]
    }),
    .read_log_i  (log),
    .word_o      ({owner, size, answers, owned, drops}),
    .used_i      (exists_q),
    .corrupt_o   (corrupt[0])
  );

  aa_log_table #(.WIDTH(`AA_LOG_STATE_BITS)) u_states (
    .clk         (clk),
    .write_i     (known_i && odd_i),
    .write_log_i (known_log_i),
    .word_i      (state_i),
    .read_log_i  (log),
    .word_o      (state),
    .used_i      (exists_q),
    .corrupt_o   (corrupt[1])
  );

  aa_log_table #(.WIDTH(COUNT_BITS)) u_heads (
    .clk         (clk),
    .write_i     (stores[`AA_LOG_STORES_HEAD] && odd_i),
    .write_log_i (job_i[`AA_LOG_JOB_LOG]),
    .word_i      (wdata[31:`AA_UNIT_SHIFT]),
    .read_log_i  (log),
    .word_o      (head),
    .used_i      (exists_q),
    .corrupt_o   (corrupt[2])
  );

  aa_log_table #(.WIDTH(COUNT_BITS)) u_claims (
    .clk         (clk),
    .write_i     (claims_i),
    .write_log_i (claims_log_i),
    .word_i      (claimed_i),
    .read_log_i  (log),
    .word_o      (claimed),
    .used_i      (exists_q),
    .corrupt_o   (corrupt[3])
  );

  assign corrupt_o = |corrupt;

  wire [COUNT_BITS-1:0] backlog;  // in stage 2

  aa_log_distance u_backlog (.clk(clk), .from_i(head), .to_i(claimed), .units_o(backlog));

  // What stage 1 finds, which holds through stages 2 and 3.
  reg [COUNT_BITS-1:8]         mask_q;     // the ring's units, less 256
  reg [`AA_LOG_STATE_BITS-1:0] state_q;
  reg [LOG_BITS-1:0]           log_q;
  reg                          foreign_q;
  reg                          drops_q;
  reg                          flush_q;
  reg                          may_ask_q;
  reg                          asks_q;

  // Units of the records in stages 2 and 4, or 0.
  reg [UNITS_BITS-1:0] units2_q;
  reg [UNITS_BITS-1:0] units3_q;
  reg [UNITS_BITS-1:0] units4_q;
  reg [UNITS_BITS:0]   ahead_q;
  reg [UNITS_BITS+1:0] needed_q;

  wire [31:0] ring_mask = ~(32'hffffffff << size);
  wire        bare      = may_ask_q && !asks_q;  // its record is a header alone
  wire        unused_mask = &ring_mask;

  // Stage 2. A record has fewer than 256 units and a ring a multiple of 256, so a
  // record fails to fit only if the ring is full or its last 256 units are begun.
  reg full_q;
  reg nearly_full_q;
  reg too_long_q;
  reg consumed_q;

  // Stage 3.
  wire exact    = exact_q[3] && !changing_i;
  wire enabled  = state_q[`AA_LOG_STATE_ENABLED];
  wire failed   = state_q[`AA_LOG_STATE_FAILED];
  wire lossy    = drops_q || failed || state_q[`AA_LOG_STATE_LOST];
  wire barred   = !enabled || foreign_q;
  wire has_room = !full_q && !(nearly_full_q && too_long_q);
  wire no_slot  = asks_q && !(drops_q ? slots_i[`AA_SLOTS_TWO_FREE] : slots_i[`AA_SLOTS_ONE_FREE]);
  wire fits     = has_room && !no_slot;
  wire record   = !barred && !flush_q;
  wire flush    = !barred && flush_q;
  wire dropped  = record && !fits && lossy;
  wire refused  = barred || (dropped && !drops_q);
  wire full     = record && !fits && !lossy;

  // A record is held for a reply that is still to be read. No get parks while another is owed its answer, so none
  // is passed over for ever. A lack of slots is judged only when none can come free of itself, or by a failure.
  wire in_use    = slots_i[`AA_SLOTS_IN_THE_WAY] || (asks_q && slots_i[`AA_SLOTS_CROWDED]);
  wire may_claim = record && fits && !in_use && (exact || !may_ask_q);
  wire may_drop  = dropped && (!no_slot || drained_i);
  wire may_flush = flush && (slots_i[`AA_SLOTS_FLUSH_FREE] || (drained_i && !slots_i[`AA_SLOTS_RELEASING]));

  always @* begin
    looking_o[`AA_LOOKING_LOG1]   = look_q[`AA_LOOK_LOG_LSB +: LOG_BITS];
    looking_o[`AA_LOOKING_VALID2] = valid_q[2] && enabled;
    looking_o[`AA_LOOKING_LOG2]   = log_q;
    looking_o[`AA_LOOKING_NEEDED] = needed_q[UNITS_BITS-1:0];
    looking_o[`AA_LOOKING_MASK3]  = mask_q;
    looking_o[`AA_LOOKING_UNITS4] = units4_q;
  end

  always @(posedge clk) begin
    look_q   <= look_i;
    exists_q <= looks && {22'd0, look_i[`AA_LOOK_LOG]} < LOGS;
    valid_q  <= {valid_q[2:1], looks};
    exact_q  <= changing_i ? 3'd0 : {exact_q[2:1], looks && look_i[`AA_LOOK_ALONE]};
    ahead_q  <= look_i[`AA_LOOK_ALONE] ? 0 : {1'b0, units2_q} + {1'b0, units4_q};

    if (valid_q[1]) begin
      mask_q    <= ring_mask[31:`AA_UNIT_SHIFT+8];
      state_q   <= exists_q ? state : 0;
      log_q     <= look_q[`AA_LOOK_LOG_LSB +: LOG_BITS];
      foreign_q <= owned && owner != look_q[`AA_LOOK_DOMAIN];
      drops_q   <= drops;
      flush_q   <= look_q[`AA_LOOK_FLUSH];
      may_ask_q <= `AA_ANSWERS && look_q[`AA_LOOK_MAY_ASK];
      asks_q    <= `AA_ANSWERS && exists_q && look_q[`AA_LOOK_MAY_ASK] && answers;
    end
    needed_q <= {1'b0, ahead_q} + {2'd0, look_q[`AA_LOOK_UNITS]};
    units2_q <= valid_q[1] ? look_q[`AA_LOOK_UNITS] : 0;
    units3_q <= valid_q[2] && bare ? 1 : units2_q;
    units4_q <= units3_q;

    full_q        <= |(backlog[COUNT_BITS-1:8] & ~mask_q) || |needed_q[UNITS_BITS +: 2];
    nearly_full_q <= &(backlog[COUNT_BITS-1:8] | ~mask_q);
    too_long_q    <= !bare && {1'b0, backlog[7:0]} + {1'b0, needed_q[7:0]} > 9'd256;
    consumed_q    <= backlog == 0;

    opinion_o[`AA_OPINION_OBJECTS]      <= !may_claim && !(exact && (barred || may_drop || may_flush));
    opinion_o[`AA_OPINION_UPSETS]       <= (!may_claim && !(exact && may_flush)) || asks_q;
    opinion_o[`AA_OPINION_EXACT]        <= exact;
    opinion_o[`AA_OPINION_FULL]         <= exact && full;
    opinion_o[`AA_OPINION_TIMED]        <= enabled && !has_room;
    opinion_o[`AA_OPINION_ENABLED]      <= enabled;
    opinion_o[`AA_OPINION_LOST]         <= state_q[`AA_LOG_STATE_LOST];
    opinion_o[`AA_OPINION_REFUSED]      <= refused;
    opinion_o[`AA_OPINION_RECORDED]     <= record && fits;
    opinion_o[`AA_OPINION_DROPS]        <= dropped;
    opinion_o[`AA_OPINION_ASKS]         <= asks_q;
    opinion_o[`AA_OPINION_ASKED]        <= record && fits && asks_q && !failed;  // if TAIL has stopped it has its CA at once
    opinion_o[`AA_OPINION_PARKS]        <= flush && !failed && !consumed_q && slots_i[`AA_SLOTS_FLUSH_FREE];
    opinion_o[`AA_OPINION_FLUSH_STATUS] <= !flush ? 3'd0 : failed ? `AA_FLUSH_FAILED : consumed_q ? `AA_FLUSH_DONE : `AA_FLUSH_BUSY;
    if (!valid_q[3] || rst) opinion_o <= 0;
    if (rst) {valid_q, exists_q} <= 4'd0;
  end
endmodule

`default_nettype wire
