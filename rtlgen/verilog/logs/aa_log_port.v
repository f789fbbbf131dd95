`include "aa_include.vh"
`default_nettype none

// Everything that acts on a log, turns apart, passes through this port, one
// operation a cycle. The operation is announced in the next cycle, in which the
// logs' tables are read and written at log_o.
//
// After reset it clears each log. Then register accesses go first, and are
// never refused; then the senders of interrupts and of notify words; then
// retiring requests.
module aa_log_port #(
  parameter LOGS     = `AA_LOGS,
  parameter LOG_BITS = `AA_LOG_BITS
) (
  input  wire                clk,
  input  wire                rst,

  input  wire                reg_read_i,       // see aa_reg_port; none while clear_o
  input  wire                reg_write_i,
  input  wire [22:0]         reg_addr_i,
  output reg  [31:0]         reg_rdata_o,

  input  wire                irq_valid_i,
  input  wire [LOG_BITS-1:0] irq_log_i,
  output wire                irq_ready_o,
  input  wire                notify_valid_i,
  input  wire [LOG_BITS-1:0] notify_log_i,
  output wire                notify_ready_o,
  input  wire                retire_valid_i,   // see aa_retire
  input  wire [LOG_BITS-1:0] retire_log_i,
  input  wire                retire_parked_i,
  input  wire [7:0]          retire_units_i,
  input  wire                retire_failed_i,
  output wire                retire_ready_o,

  // The operation. At most one of the seven strobes is high.
  output reg  [LOG_BITS-1:0] log_o,
  output reg                 clear_o,
  output reg                 read_o,
  output reg                 write_o,
  output reg                 irq_o,
  output reg                 notify_o,
  output reg                 publish_o,
  output reg                 parked_o,
  output reg  [22:0]         offset_o,         // in the set-up, or AA_DOORBELL_BASE plus that in the doorbell
  output reg  [7:0]          units_o,
  output reg                 failed_o,
  input  wire [31:0]         rdata_i,          // the register at offset_o

  output wire                changing_o,       // what a turn would decide may change in this cycle
  output wire                settled_o         // no record is being published
);
  // Implementation
  localparam SETUP_SHIFT    = $clog2(`AA_LOG_SETUP_STRIDE);
  localparam DOORBELL_SHIFT = $clog2(`AA_DOORBELL_STRIDE);
  localparam [31:0] COUNT   = LOGS;

  wire [22:0] setup_number    = (reg_addr_i - `AA_LOG_SETUP_BASE) >> SETUP_SHIFT;
  wire [22:0] doorbell_number = (reg_addr_i - `AA_DOORBELL_BASE) >> DOORBELL_SHIFT;
  wire        in_setup        = setup_number < COUNT[22:0];
  wire        in_doorbell     = doorbell_number < COUNT[22:0];
  wire        access          = reg_read_i || reg_write_i;

  assign irq_ready_o    = !access;
  assign notify_ready_o = irq_ready_o && !irq_valid_i;
  assign retire_ready_o = notify_ready_o && !notify_valid_i;

  assign changing_o = write_o || (publish_o && failed_o);
  assign settled_o  = !clear_o && !publish_o;

  always @(posedge clk) begin
    clear_o   <= clear_o && ~&log_o;
    read_o    <= reg_read_i && (in_setup || in_doorbell);
    write_o   <= reg_write_i && (in_setup || in_doorbell);
    irq_o     <= irq_valid_i && irq_ready_o;
    notify_o  <= notify_valid_i && notify_ready_o;
    publish_o <= retire_valid_i && retire_ready_o && !retire_parked_i;
    parked_o  <= retire_valid_i && retire_ready_o && retire_parked_i;
    units_o   <= retire_units_i;
    failed_o  <= retire_failed_i;
    offset_o  <= in_setup ? reg_addr_i & (`AA_LOG_SETUP_STRIDE - 23'd1)
                          : reg_addr_i & (`AA_DOORBELL_STRIDE - 23'd1) | `AA_DOORBELL_BASE;

    if (clear_o) log_o <= log_o + 1'b1;
    else if (access) log_o <= in_setup ? setup_number[LOG_BITS-1:0] : doorbell_number[LOG_BITS-1:0];
    else if (irq_valid_i) log_o <= irq_log_i;
    else if (notify_valid_i) log_o <= notify_log_i;
    else if (retire_valid_i) log_o <= retire_log_i;

    reg_rdata_o <= read_o ? rdata_i : 32'd0;

    if (rst) begin
      log_o     <= 0;
      clear_o   <= 1'b1;
      read_o    <= 1'b0;
      write_o   <= 1'b0;
      irq_o     <= 1'b0;
      notify_o  <= 1'b0;
      publish_o <= 1'b0;
      parked_o  <= 1'b0;
    end
  end
endmodule

`default_nettype wire
