`include "aa_include.vh"
`default_nettype none

// One of VT-d's two events, fault or invalidation: its control, data and
// address registers, which follow each other from CTL, and its message.
// raise_i sets IP. IP drops as soon as IM is 0, or when no cause is left.
//
// In the first case a message is in flight until it has left the unit, and
// nothing recalls it. It also serves for an event that is raised meanwhile.
// Reads of CTL, and of the status register just before it, must wait for it.
module aa_event #(
  parameter [22:0] CTL = `AA_REG_FECTL
) (
  input  wire                        clk,
  input  wire                        rst,
  output wire                        idle_o,

  input  wire                        write_i,
  input  wire [22:0]                 addr_i,
  input  wire [31:0]                 wdata_i,
  output reg  [31:0]                 rdata_o,   // 0 for other modules' registers
  output wire                        hold_read_o,

  input  wire                        raise_i,
  input  wire                        cause_i,   // high from the cycle after raise_i

  output reg                         message_valid_o,
  output reg  [`AA_MESSAGE_BITS-1:0] message_o,
  input  wire                        message_ready_i,
  input  wire                        message_left_i
);
  // Implementation
  localparam [22:0] STATUS = CTL - (`AA_REG_FECTL - `AA_REG_FSTS);
  localparam [22:0] DATA   = CTL + (`AA_REG_FEDATA - `AA_REG_FECTL);
  localparam [22:0] ADDR   = CTL + (`AA_REG_FEADDR - `AA_REG_FECTL);
  localparam [22:0] UADDR  = CTL + (`AA_REG_FEUADDR - `AA_REG_FECTL);

  reg        masked_q;
  reg        pending_q;
  reg        in_flight_q;
  reg [15:0] data_q;
  reg [31:0] addr_q;
  reg [31:0] upper_addr_q;

  wire due     = pending_q && cause_i && !masked_q;
  wire compose = due && !in_flight_q;

  assign idle_o      = !due && !in_flight_q;
  assign hold_read_o = !idle_o && (addr_i == CTL || addr_i == STATUS);

  always @(posedge clk) begin
    pending_q       <= raise_i || (pending_q && cause_i && masked_q);
    in_flight_q     <= compose || (in_flight_q && !message_left_i);
    message_valid_o <= compose || (message_valid_o && !message_ready_i);
    if (compose) begin
      message_o[`AA_MESSAGE_ADDR] <= {upper_addr_q, addr_q};
      message_o[`AA_MESSAGE_DATA] <= {16'd0, data_q};
    end
    if (write_i && addr_i == CTL) masked_q <= wdata_i[`AA_FECTL_IM];
    if (write_i && addr_i == DATA) data_q <= wdata_i[`AA_FEDATA_VALUE];
    if (write_i && addr_i == ADDR) addr_q <= wdata_i & `AA_FEADDR_FIELDS;
    if (write_i && addr_i == UADDR) upper_addr_q <= wdata_i;
    if (rst) begin
      masked_q        <= 1'b1;
      pending_q       <= 1'b0;
      in_flight_q     <= 1'b0;
      message_valid_o <= 1'b0;
      data_q          <= 16'd0;
      addr_q          <= 32'd0;
      upper_addr_q    <= 32'd0;
    end
  end

  always @* begin
    case (addr_i)
      DATA:    rdata_o = {16'd0, data_q};
      ADDR:    rdata_o = addr_q;
      UADDR:   rdata_o = upper_addr_q;
      default: rdata_o = 32'd0;
    endcase
    if (addr_i == CTL) {rdata_o[`AA_FECTL_IM], rdata_o[`AA_FECTL_IP]} = {masked_q, pending_q};
  end
endmodule

`default_nettype wire
