`include "aa_include.vh"
`default_nettype none

// Everything that acts on a log, turns apart, is a retirement or a job. Both send an
// operation through aa_log_ring, aa_log_level and aa_log_flags. Retirements can do
// that every second cycle. Jobs run one at a time, in this order of precedence:
//
//   CLEAR    after reset, of every log
//   LOSE     sets LOST
//   READ and WRITE of a register
//   BLOCKED, IRQ and NOTIFY, for aa_log_irq and aa_log_notify
//
// A write to the set-up first peeks, to learn whether the log is enabled, then stores
// its value, and then acts. Other jobs only act.
module aa_log_port (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          idle_o,          // there is no job; one that is asked for begins
  output wire                          changing_o,      // an opinion may not be exact; see aa_log_fit

  input  wire [`AA_REGBUS_BITS-1:0]    bus_i,           // see aa_logs
  output reg                           busy_o,
  output reg  [31:0]                   rdata_o,
  input  wire [31:0]                   rdata_i,         // the register that job_o reads, by finished_i
  input  wire                          unseen_i,        // no write may begin

  // These ask for jobs. Each falls before its job ends.
  input  wire                          lose_i,
  input  wire [`AA_LOG_BITS-1:0]       lose_log_i,
  input  wire                          irq_i,
  input  wire                          blocked_i,       // in place of IRQ
  input  wire [`AA_LOG_BITS-1:0]       irq_log_i,
  input  wire                          notify_i,
  input  wire [`AA_LOG_BITS-1:0]       notify_log_i,
  output wire [`AA_LOG_JOB_BITS-1:0]   job_o,
  input  wire                          sound_i,         // see aa_log_setup

  input  wire [`AA_RETIRED_BITS-1:0]   retired_i,
  output wire                          retired_ready_o,

  output reg                           op_valid_o,      // see aa_log_ring
  output reg  [`AA_LOG_OP_BITS-1:0]    op_o,
  input  wire                          op_ready_i,
  input  wire [`AA_LOG_EVENT_BITS-1:0] event_i,
  input  wire                          finished_i,      // the job's operation is through aa_log_flags,
  input  wire                          failure_over_i   // or that of a record that memory failed
);
  // Implementation
  localparam LOG_BITS = `AA_LOG_BITS;
  localparam [31:0] LAST_LOG = `AA_LOGS - 1;

  wire [`AA_LOG_REG_BITS-1:0] register;
  wire [LOG_BITS-1:0]         addressed;
  wire [31:0]                 wdata;
  wire                        unused_inputs = &{event_i, bus_i, register};

  reg [LOG_BITS-1:0] log_q;
  reg [2:0]          word_q;      // of the register file, while it is cleared

  // The job.
  reg clear_q, lose_q, read_q, write_q, blocked_q, irq_q, notify_q;

  // Its steps.
  reg       free_q;
  reg       begins_q;
  reg       peeking_q;
  reg [1:0] storing_q;
  reg       acting_q;
  reg       ends_q;
  reg       issuing_q;   // its operation has yet to be offered

  reg       asked_q;     // the bus's access has yet to begin
  reg       writes_q;    // it is a write
  reg       locked_q;    // the log is enabled
  reg       moved_q;     // the job has moved HEAD,
  reg       started_q;   // or enabled the log
  reg       upsetting_q; // the job is LOSE or WRITE
  reg       failing_q;   // a record that memory failed is on its way

  aa_log_address u_address (
    .clk        (clk),
    .bus_i      (bus_i),
    .blank_i    (clear_q || rst),
    .register_o (register),
    .log_o      (addressed),
    .wdata_o    (wdata)
  );

  wire accessed = (bus_i[`AA_REGBUS_READ] || bus_i[`AA_REGBUS_WRITE]) && register[`AA_LOG_REG_EXISTS];
  wire accesses = !lose_i && asked_q && !(writes_q && unseen_i);
  wire sends    = !lose_i && !accesses;
  wire picks    = free_q && (lose_i || accesses || irq_i || notify_i);
  wire peeks    = accesses && writes_q && register[`AA_LOG_REG_IN_SETUP];
  wire finishes = acting_q && finished_i;
  wire cleared  = clear_q && &word_q && !issuing_q;  // one log is
  wire last     = log_q == LAST_LOG[LOG_BITS-1:0];
  wire acts     = (picks && !peeks) || storing_q[1] || (cleared && last);
  wire stores   = |storing_q;
  wire unlocked = stores && !locked_q;
  wire by_write = acting_q && write_q;

  assign idle_o          = free_q;
  assign changing_o      = upsetting_q || failing_q;
  assign retired_ready_o = !op_valid_o && !issuing_q && !failing_q;

  wire retires = retired_i[`AA_RETIRED_VALID] && retired_ready_o;
  wire record  = !issuing_q && !retired_i[`AA_RETIRED_PARKED];

  reg [`AA_LOG_STORES_BITS-1:0] stores_q;

  assign job_o[`AA_LOG_JOB_LOG]      = log_q;
  assign job_o[`AA_LOG_JOB_WDATA]    = wdata;
  assign job_o[`AA_LOG_JOB_REGISTER] = register;
  assign job_o[`AA_LOG_JOB_WORD]     = word_q;
  assign job_o[`AA_LOG_JOB_STORES]   = stores_q;
  assign job_o[`AA_LOG_JOB_CLEAR]    = clear_q;
  assign job_o[`AA_LOG_JOB_LOSE]     = lose_q;
  assign job_o[`AA_LOG_JOB_READ]     = read_q;
  assign job_o[`AA_LOG_JOB_WRITE]    = write_q;
  assign job_o[`AA_LOG_JOB_BLOCKED]  = blocked_q;
  assign job_o[`AA_LOG_JOB_IRQ]      = irq_q;
  assign job_o[`AA_LOG_JOB_NOTIFY]   = notify_q;
  assign job_o[`AA_LOG_JOB_BEGINS]   = begins_q;
  assign job_o[`AA_LOG_JOB_ACTS]     = acting_q;
  assign job_o[`AA_LOG_JOB_ENDS]     = ends_q;

  always @(posedge clk) begin
    if (free_q) begin
      {lose_q, read_q, write_q}    <= {lose_i, accesses && !writes_q, accesses && writes_q};
      {blocked_q, irq_q, notify_q} <= {sends && irq_i && blocked_i, sends && irq_i && !blocked_i, sends && !irq_i && notify_i};
      log_q                        <= lose_i ? lose_log_i : accesses ? addressed : irq_i ? irq_log_i : notify_log_i;
    end
    if (cleared && !last) log_q <= log_q + 1'b1;
    if (!clear_q) word_q <= register[`AA_LOG_REG_WORD];
    else if (cleared ? !last : !(&word_q)) word_q <= word_q + 3'd1;

    clear_q     <= clear_q && !(cleared && last);
    free_q      <= finishes || (free_q && !picks);
    begins_q    <= picks;
    peeking_q   <= (picks && peeks) || (peeking_q && !finished_i);
    storing_q   <= {storing_q[0], peeking_q && finished_i};
    acting_q    <= acts || (acting_q && !finished_i);
    ends_q      <= finishes;
    issuing_q   <= picks || acts || cleared || (issuing_q && op_valid_o);
    upsetting_q <= (free_q && (lose_i || (accesses && writes_q))) || (upsetting_q && !finishes);
    failing_q   <= (retires && record && retired_i[`AA_RETIRED_FAILED]) || (failing_q && !failure_over_i);

    asked_q <= accessed || (asked_q && !(free_q && accesses));
    busy_o  <= accessed || (busy_o && !(finishes && !lose_q && !blocked_q && !irq_q && !notify_q));
    if (accessed) writes_q <= bus_i[`AA_REGBUS_WRITE];
    if (bus_i[`AA_REGBUS_READ] || rst) rdata_o <= 32'd0;
    else if (finishes && read_q) rdata_o <= rdata_i;

    if (event_i[`AA_LOG_EVENT_JOB]) locked_q <= event_i[`AA_LOG_EVENT_ENABLED];
    moved_q   <= event_i[`AA_LOG_EVENT_CONSUMED] || (moved_q && !finished_i);
    started_q <= event_i[`AA_LOG_EVENT_STARTED] || (started_q && !finished_i);

    stores_q[`AA_LOG_STORES_WORD]      <= clear_q || (stores && register[`AA_LOG_REG_IRQ])
                                       || (unlocked && (register[`AA_LOG_REG_BASE] || register[`AA_LOG_REG_NOTIFY]));
    stores_q[`AA_LOG_STORES_CTL]       <= clear_q || (unlocked && register[`AA_LOG_REG_CTL]);
    stores_q[`AA_LOG_STORES_THRESHOLD] <= clear_q || (stores && register[`AA_LOG_REG_THRESHOLD]);
    stores_q[`AA_LOG_STORES_BASE_LOW]  <= clear_q || (unlocked && register[`AA_LOG_REG_BASE] && !word_q[0]);
    stores_q[`AA_LOG_STORES_BASE_HIGH] <= clear_q || (unlocked && register[`AA_LOG_REG_BASE] && word_q[0]);
    stores_q[`AA_LOG_STORES_HEAD]      <= clear_q || moved_q;
    stores_q[`AA_LOG_STORES_START]     <= clear_q || started_q;

    op_valid_o <= op_valid_o ? !op_ready_i : issuing_q || retires;
    if (!op_valid_o) begin
      op_o[`AA_LOG_OP_LOG]        <= issuing_q ? log_q : retired_i[`AA_RETIRED_LOG];
      op_o[`AA_LOG_OP_UNITS]      <= retired_i[`AA_RETIRED_UNITS];
      op_o[`AA_LOG_OP_CLEAR]      <= clear_q;
      op_o[`AA_LOG_OP_ENABLE]     <= issuing_q && by_write && register[`AA_LOG_REG_CTL] && wdata[`AA_LOG_CTL_EN] && sound_i;
      op_o[`AA_LOG_OP_DISABLE]    <= issuing_q && by_write && register[`AA_LOG_REG_CTL] && !wdata[`AA_LOG_CTL_EN];
      op_o[`AA_LOG_OP_CONSUME]    <= issuing_q && by_write && register[`AA_LOG_REG_HEAD];
      op_o[`AA_LOG_OP_PUBLISH]    <= record;
      op_o[`AA_LOG_OP_HARMED]     <= record && retired_i[`AA_RETIRED_FAILED];
      op_o[`AA_LOG_OP_PARKED]     <= !issuing_q && retired_i[`AA_RETIRED_PARKED];
      op_o[`AA_LOG_OP_JOB]        <= issuing_q && !clear_q;
      op_o[`AA_LOG_OP_SHOWS_TAIL] <= !issuing_q || notify_q || (read_q && register[`AA_LOG_REG_TAIL]);
    end

    if (rst) begin
      {log_q, word_q}                                            <= 0;
      {lose_q, read_q, write_q, blocked_q, irq_q, notify_q}      <= 0;
      {free_q, begins_q, peeking_q, storing_q, acting_q, ends_q} <= 0;
      {asked_q, moved_q, started_q, failing_q, op_valid_o}       <= 0;
      {clear_q, issuing_q, upsetting_q, busy_o}                  <= 4'b1111;
      stores_q                                                   <= {`AA_LOG_STORES_BITS{1'b1}};
    end
  end
endmodule

`default_nettype wire
