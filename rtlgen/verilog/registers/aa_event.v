`include "aa_include.vh"
`default_nettype none

// One of VT-d's events, of faults, invalidation or page requests: its control,
// data and address registers, which follow each other from CTL, and its message.
// raise_i sets IP. IP drops as soon as IM is 0, or when no cause is left.
//
// In the first case a message is in flight until it has left the unit, and
// nothing recalls it. It also serves for an event that is raised meanwhile.
// Reads of CTL, and of the status register just before it, must wait for it.
module aa_event #(
  parameter [`AA_REG_ADDR_BITS-1:0] CTL = `AA_REG_FECTL,
  parameter SOURCE = `AA_SOURCE_FAULT
) (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          idle_o,

  input  wire [`AA_REGBUS_BITS-1:0]    bus_i,
  output reg  [31:0]                   rdata_o,      // 0 for other modules' registers
  output wire                          hold_read_o,  // see aa_reg_port

  input  wire                          raise_i,
  input  wire                          cause_i,      // high from the cycle after raise_i, until software has dealt with it

  output wire [`AA_IRQ_BITS-1:0]       irq_o,        // see aa_irq
  input  wire [`AA_IRQ_REPLY_BITS-1:0] irq_reply_i
);
  // Implementation
  localparam [`AA_REG_ADDR_BITS-1:0] STATUS = CTL - (`AA_REG_FECTL - `AA_REG_FSTS);
  localparam [`AA_REG_ADDR_BITS-1:0] DATA   = CTL + (`AA_REG_FEDATA - `AA_REG_FECTL);
  localparam [`AA_REG_ADDR_BITS-1:0] ADDR   = CTL + (`AA_REG_FEADDR - `AA_REG_FECTL);
  localparam [`AA_REG_ADDR_BITS-1:0] UADDR  = CTL + (`AA_REG_FEUADDR - `AA_REG_FECTL);

  wire                         write = bus_i[`AA_REGBUS_WRITE];
  wire [`AA_REG_ADDR_BITS-1:0] addr  = bus_i[`AA_REGBUS_ADDR];
  wire [31:0]                  wdata = bus_i[`AA_REGBUS_WDATA];
  wire                         unused_inputs = &{bus_i, irq_reply_i};

  reg at_status_q, at_ctl_q, at_data_q, at_addr_q, at_uaddr_q;
  reg sets_data_q, sets_addr_q, sets_uaddr_q;  // a cycle late, since these registers lie by the port irq, far from the bus

  always @(posedge clk) begin
    {at_status_q, at_ctl_q, at_data_q, at_addr_q, at_uaddr_q} <= {addr == STATUS, addr == CTL, addr == DATA, addr == ADDR, addr == UADDR};
    {sets_data_q, sets_addr_q, sets_uaddr_q}                  <= {at_data_q, at_addr_q, at_uaddr_q} & {3{write && !rst}};
  end

  reg                        masked_q;
  reg                        pending_q;
  reg                        in_flight_q;
  reg [15:0]                 data_q;
  reg [31:0]                 addr_q;
  reg [31:0]                 upper_addr_q;
  reg                        message_valid_q;
  reg [`AA_MESSAGE_BITS-1:0] message_q;

  wire due     = pending_q && cause_i && !masked_q;
  wire compose = due && !in_flight_q;

  assign idle_o      = !due && !in_flight_q;
  assign hold_read_o = !idle_o && (at_ctl_q || at_status_q);

  assign irq_o[`AA_IRQ_VALID]   = message_valid_q;
  assign irq_o[`AA_IRQ_MESSAGE] = message_q;

  always @(posedge clk) begin
    pending_q       <= raise_i || (pending_q && cause_i && masked_q);
    in_flight_q     <= compose || (in_flight_q && !irq_reply_i[`AA_IRQ_REPLY_LEFT_LSB + SOURCE]);
    message_valid_q <= compose || (message_valid_q && !irq_reply_i[`AA_IRQ_REPLY_READY_LSB + SOURCE]);
    if (!in_flight_q) begin
      message_q[`AA_MESSAGE_ADDR] <= {upper_addr_q, addr_q};
      message_q[`AA_MESSAGE_DATA] <= {16'd0, data_q};
    end
    if (write && at_ctl_q) masked_q <= wdata[`AA_FECTL_IM];
    if (sets_data_q) data_q <= wdata[`AA_FEDATA_VALUE];
    if (sets_addr_q) addr_q <= wdata & `AA_FEADDR_FIELDS;
    if (sets_uaddr_q) upper_addr_q <= wdata;
    if (rst) begin
      masked_q        <= 1'b1;
      pending_q       <= 1'b0;
      in_flight_q     <= 1'b0;
      message_valid_q <= 1'b0;
      data_q          <= 16'd0;
      addr_q          <= 32'd0;
      upper_addr_q    <= 32'd0;
    end
  end

  reg [31:0] ctl;
  always @* begin
    ctl               = 32'd0;
    ctl[`AA_FECTL_IM] = masked_q;
    ctl[`AA_FECTL_IP] = pending_q;
  end

  always @(posedge clk)
    rdata_o <= {32{at_ctl_q}} & ctl | {32{at_data_q}} & {16'd0, data_q} | {32{at_addr_q}} & addr_q | {32{at_uaddr_q}} & upper_addr_q;
endmodule

`default_nettype wire
