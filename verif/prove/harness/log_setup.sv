`include "aa_include.vh"
`undef AA_LOGS
`define AA_LOGS 2

// Any value is written to any register of the logs, among any other jobs and
// retirements. The harness stands in for the ring, with any latency.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "counts.svh"

  localparam HIGH = `AA_HAW - 32;

  wire [`AA_REGBUS_BITS-1:0]    bus;
  wire [`AA_RETIRED_BITS-1:0]   retired;
  wire [`AA_LOG_JOB_BITS-1:0]   job;
  wire [`AA_LOG_OP_BITS-1:0]    op;
  wire [`AA_LOG_EVENT_BITS-1:0] log_event;
  wire [31:0]                   word;
  wire                          free, busy, sound, valid, ready;

  reg       inside_ring;  // the job's operation is
  reg [2:0] after;        // cycles since its event

  aa_log_port u_port (
    .clk(clk), .rst(rst), .idle_o(free), .bus_i(bus), .busy_o(busy), .job_o(job), .sound_i(sound), .retired_i(retired),
    .op_valid_o(valid), .op_o(op), .op_ready_i(ready), .event_i(log_event), .finished_i(after[2])
  );

  aa_log_setup u_setup (.clk(clk), .rst(rst), .job_i(job), .word_o(word), .sound_o(sound));

  wire [`AA_LOG_STORES_BITS-1:0] stores   = job[`AA_LOG_JOB_STORES];
  wire [`AA_LOG_REG_BITS-1:0]    register = job[`AA_LOG_JOB_REGISTER];
  wire [31:0]                    wdata    = job[`AA_LOG_JOB_WDATA];
  wire [2:0]                     index    = job[`AA_LOG_JOB_WORD];
  wire [4:0]                     new_size = wdata[`AA_LOG_CTL_SIZE];

  wire clearing = job[`AA_LOG_JOB_CLEAR];
  wire acting   = job[`AA_LOG_JOB_ACTS];
  wire mine     = job[`AA_LOG_JOB_LOG] == watched_log;
  wire on_op    = valid && op[`AA_LOG_OP_LOG] == watched_log;
  wire offered  = valid && op[`AA_LOG_OP_JOB];
  wire tells    = log_event[`AA_LOG_EVENT_JOB];
  wire sets_up  = stores[`AA_LOG_STORES_CTL] || stores[`AA_LOG_STORES_BASE_LOW] || stores[`AA_LOG_STORES_BASE_HIGH];

  // The watched log, as aa_log_ring, aa_log_fit and aa_log_claim have it.
  reg            begun, enabled;
  reg [4:0]      size;
  reg [19:0]     low;
  reg [HIGH-1:0] high;

  reg [3:0]                     age;  // of the job, up to 15
  reg [31+`AA_LOG_REG_BITS:0]   last_access;
  reg                           was_busy, was_clearing;

  always @(posedge clk) begin
    inside_ring <= !rst && ((offered && ready) || (inside_ring && !tells));
    after       <= rst ? 3'd0 : {after[1:0], tells};
    begun       <= !rst && (begun || (on_op && ready && op[`AA_LOG_OP_CLEAR]));
    enabled     <= !rst && (on_op && ready ? op[`AA_LOG_OP_ENABLE] || (enabled && !op[`AA_LOG_OP_DISABLE]) : enabled);
    age         <= rst ? 4'd15 : job[`AA_LOG_JOB_BEGINS] ? 4'd1 : age + (age != 15);
    {last_access, was_busy, was_clearing} <= {register, wdata, busy, clearing || rst};
    if (mine && stores[`AA_LOG_STORES_CTL]) size <= new_size;
    if (mine && stores[`AA_LOG_STORES_BASE_LOW]) low <= wdata[31:12];
    if (mine && stores[`AA_LOG_STORES_BASE_HIGH]) high <= wdata[HIGH-1:0];
  end

  // Searches follow a script: both halves of BASE are written, then CTL, then BASE again.
  reg  [1:0] last_step;
  wire [1:0] step = last_step + (was_busy && !busy);

  always @(posedge clk) last_step <= rst ? 2'd3 : step;

  function lies_well(input [4:0] of_size);
    reg [`AA_HAW:0] last_byte;
    begin
      last_byte = {1'b0, high, low, 12'd0} + ~(~64'd0 << of_size);
      lies_well = of_size >= `AA_MIN_LOG_SIZE && of_size <= `AA_MAX_LOG_SIZE && !last_byte[`AA_HAW];
    end
  endfunction

  (* probe = "u_port.{peeking_q,storing_q,issuing_q,asked_q,locked_q}" *) wire [5:0] control;
  (* probe = "u_setup.steps_q" *)                     wire [4:0]       steps;
  (* probe = "u_setup.got_q" *)                       wire [3:0]       got;
  (* probe = "u_setup.index_q" *)                     wire [2:0]       read_index;
  (* probe = "u_setup.stored" *)                      wire [31:0]      stored;
  (* probe = "u_setup.above_q" *)                     wire [19:0]      above;
  (* probe = "u_setup.too_high_q" *)                  wire             too_high;
  (* probe = "u_setup.u_words.u_ram.words[{15..0}]" *) wire [16*32-1:0] words;

  wire       peeking, issuing, asked, locked;
  wire [1:0] storing;
  assign {peeking, storing, issuing, asked, locked} = control;

  wire [255:0] own_words = `OF_WATCHED(words, 256);
  wire [3:0]   now       = job[`AA_LOG_JOB_BEGINS] ? 4'd0 : age;
  wire [8:0]   at_age    = 9'd1 << now;
  wire         working   = !free && !clearing;
  wire         accessing = working && (job[`AA_LOG_JOB_READ] || job[`AA_LOG_JOB_WRITE]);
  wire         others    = job[`AA_LOG_JOB_LOSE] || job[`AA_LOG_JOB_BLOCKED] || job[`AA_LOG_JOB_IRQ] || job[`AA_LOG_JOB_NOTIFY];
  wire         setting   = working && job[`AA_LOG_JOB_WRITE] && register[`AA_LOG_REG_IN_SETUP];
  wire         controls  = setting && register[`AA_LOG_REG_CTL] && mine;
  wire         strobes   = sets_up || stores[`AA_LOG_STORES_WORD];
  wire [31:0]  sized     = ~32'd0 << new_size;
  wire         carries   = &(low | ~sized[31:12]) && |(low & ~sized[31:12]);
  wire         wiped     = !clearing || job[`AA_LOG_JOB_LOG] > watched_log;
  wire [2:0]   its_word  = register[`AA_LOG_REG_WORD];

  always @* if (live) begin
    // No access begins while the logs are busy, and its address and value stay the same until they are not.
    bus_is_steady: assume (!busy || (!bus[`AA_REGBUS_READ] && !bus[`AA_REGBUS_WRITE] && (!was_busy || was_clearing || last_access == {register, wdata})));
    // Nothing retires while the logs are cleared, since translation is still off.
    unused_while_clearing: assume (!clearing || !retired[`AA_RETIRED_VALID]);
    // A job's operation has one event, which says whether its log is enabled: see the proof `ring`.
    ring_answers: assume (!tells || (inside_ring && (!mine || log_event[`AA_LOG_EVENT_ENABLED] == enabled)));

    hint_no_delay: assume (!rst && ready && tells == inside_ring && !retired[`AA_RETIRED_VALID] && (!working || !others));
    hint_script: assume (watched_log == 0 && bus[`AA_REGBUS_WRITE] == (!busy && !was_busy)
      && bus[`AA_REGBUS_ADDR] == `AA_LOG_SETUP_BASE + (step == 1 ? `AA_REG_LOG_BASE + 4 : step == 2 ? `AA_REG_LOG_CTL : `AA_REG_LOG_BASE));

    // An enabled ring has a legal size, and ends below 2^haw.
    ring_is_sound: assert (!enabled || lies_well(size));
    // Its place and its rules are not stored again.
    ring_is_locked: assert (!(enabled && mine && sets_up));
    // An operation is of one kind, and a log's first is CLEAR.
    operations_are_sound: assert (!valid || ((begun || !on_op || op[`AA_LOG_OP_CLEAR])
      && 3'd0 + op[`AA_LOG_OP_CLEAR] + op[`AA_LOG_OP_ENABLE] + op[`AA_LOG_OP_DISABLE] + op[`AA_LOG_OP_CONSUME] + op[`AA_LOG_OP_PUBLISH] <= 1));

    inv_register: assert (3'd0 + register[`AA_LOG_REG_CTL] + register[`AA_LOG_REG_BASE] + register[`AA_LOG_REG_NOTIFY] + register[`AA_LOG_REG_IRQ]
        + register[`AA_LOG_REG_HEAD] <= 1 && (!register[`AA_LOG_REG_CTL] || register[`AA_LOG_REG_IN_SETUP])
      && (register[`AA_LOG_REG_BASE] ? its_word[2:1] == 1 : its_word[2:1] != 1 || !(register[`AA_LOG_REG_NOTIFY] || register[`AA_LOG_REG_IRQ])));
    inv_states: assert (3'd0 + free + clearing + peeking + storing[0] + storing[1] + acting == 1 && (!(peeking || storing != 0) || setting)
      && (clearing ? {offered, inside_ring, after} == 0 : 3'd0 + issuing + offered + inside_ring + after[0] + after[1] + after[2] == (peeking || acting))
      && (!job[`AA_LOG_JOB_BEGINS] || (issuing && working && (peeking || !setting))));
    inv_busy: assert (2'd0 + job[`AA_LOG_JOB_READ] + job[`AA_LOG_JOB_WRITE] + others <= 1 && (!(asked || accessing || clearing) || busy)
      && (!accessing || (!asked && was_busy && !was_clearing && index == its_word))
      && (!(clearing || was_clearing || (working && !accessing && !others)) || (!asked && !job[`AA_LOG_JOB_READ] && !job[`AA_LOG_JOB_WRITE]
        && !others && !free && busy)));
    inv_clearing: assert ((!clearing || (was_clearing && !enabled)) && (!was_clearing || (wdata == 0 && &stores && !enabled))
      && (clearing || !was_clearing || (index == 7 && job[`AA_LOG_JOB_LOG] && issuing && acting && (!mine || {low, high} == 0)))
      && (begun || (on_op && op[`AA_LOG_OP_CLEAR]) || (!wiped && (issuing || !mine))) && (!(clearing && valid) || op[`AA_LOG_OP_CLEAR]));
    inv_words: assert (wiped ? own_words[64+12 +: 20] == low && own_words[96 +: HIGH] == high
      : !mine || ((index == 0 || {low, high} == 0) && (index <= 2 || own_words[64 +: 32] == 0) && (index <= 3 || own_words[96 +: 32] == 0)));
    inv_stores: assert (was_clearing || ((!strobes || (setting && (storing[1] || (acting && issuing)))) && (!sets_up || !locked)
      && (!stores[`AA_LOG_STORES_CTL] || register[`AA_LOG_REG_CTL]) && !(stores[`AA_LOG_STORES_WORD] && register[`AA_LOG_REG_CTL])
      && {stores[`AA_LOG_STORES_BASE_HIGH], stores[`AA_LOG_STORES_BASE_LOW]} == {index == 3, index == 2} * stores[`AA_LOG_STORES_WORD]));
    inv_locked: assert (!(setting && mine && ((peeking && after != 0) || storing != 0 || (acting && issuing))) || locked == enabled);
    inv_operation: assert (!valid || ((!op[`AA_LOG_OP_JOB] || op[`AA_LOG_OP_LOG] == job[`AA_LOG_JOB_LOG])
      && (!(op[`AA_LOG_OP_ENABLE] || op[`AA_LOG_OP_DISABLE]) || (op[`AA_LOG_OP_JOB] && acting))
      && (!(on_op && op[`AA_LOG_OP_ENABLE]) || enabled || lies_well(size))));
    inv_ages: assert ({got, steps} == {at_age[6:3], at_age[5:1]} && age != 0 && (!free || age >= 6) && (!clearing || age == 15)
      && (!job[`AA_LOG_JOB_BEGINS] || age >= 7) && now >= (storing[1] ? 7 : storing[0] ? 6 : acting && setting ? 8
        : after[2] ? 5 : after[1] ? 4 : after[0] ? 3 : inside_ring ? 2 : offered));
    inv_soundness: assert (!controls || ((now != 1 || read_index == 2) && (now != 2 || (read_index == 3 && stored[31:12] == low))
      && (now != 3 || (word[31:12] == low && stored[HIGH-1:0] == high)) && (now != 4 || (word[HIGH-1:0] == high && too_high == carries))
      && (now < 1 || above == sized[31:12]) && (now < 5 || too_high == (carries && &high)) && (now < 6 || !sound || lies_well(new_size))
      && (!(acting && issuing) || enabled || stores[`AA_LOG_STORES_CTL] || size == new_size)));

    // A log is enabled.
    log_is_enabled: cover (enabled);
  end
endmodule
