`include "aa_include.vh"
`default_nettype none

// The AXI4-Lite slave. It serves one access at a time, as one or two accesses
// of a DW, the low one first. A DW is written if all four of its strobes are
// set. A write with only some of a DW's strobes writes nothing at all, and is
// answered SLVERR; every other response is OKAY.
//
// On the register bus, READ or WRITE pulses for a cycle. ADDR and WDATA are
// steady from before that until bus_rdata_i is taken, two cycles after it.
// hold_read_i puts that off, for a register whose value follows ADDR alone.
//
// A write that changes how requests are treated is made during a pause (see
// aa_pause), between two descriptors of the invalidation queue, and is answered
// only when any invalidation that it starts is complete. So software never
// finds such a command busy.
module aa_reg_port (
  input  wire                         clk,
  input  wire                         rst,
  output wire                         idle_o,

  input  wire [`AA_REG_ADDR_BITS-1:0] awaddr_i,
  input  wire                         awvalid_i,
  output wire                         awready_o,
  input  wire [63:0]                  wdata_i,
  input  wire [7:0]                   wstrb_i,
  input  wire                         wvalid_i,
  output wire                         wready_o,
  output reg  [1:0]                   bresp_o,
  output reg                          bvalid_o,
  input  wire                         bready_i,
  input  wire [`AA_REG_ADDR_BITS-1:0] araddr_i,
  input  wire                         arvalid_i,
  output wire                         arready_o,
  output reg  [63:0]                  rdata_o,
  output reg                          rvalid_o,
  input  wire                         rready_i,

  output wire [`AA_REGBUS_BITS-1:0]   bus_o,
  input  wire [31:0]                  bus_rdata_i,    // the DW that bus_o names
  input  wire                         hold_read_i,

  input  wire                         clearing_i,     // RAMs are being cleared after reset
  output wire                         hold_queue_o,   // start no descriptor
  input  wire                         queue_idle_i,   // the invalidation queue is between descriptors
  output wire                         pause_o,        // see aa_pause
  input  wire                         paused_i,
  input  wire                         invalidating_i  // see aa_invalidate
);
  // Implementation
  localparam [2:0] IDLE = 3'd0, ACCESS = 3'd1, STROBE = 3'd2, SETTLE = 3'd3, FINISH = 3'd4;

  reg        aw_valid_q;
  reg [22:3] aw_addr_q;
  reg        w_valid_q;
  reg [63:0] w_data_q;
  reg [1:0]  w_halves_q;
  reg        w_partial_q;
  reg        ar_valid_q;
  reg [22:2] ar_addr_q;

  reg [2:0]                   state_q;
  reg                         writing_q;  // this access, or the last one
  reg                         read_q;
  reg                         write_q;
  reg [`AA_REG_ADDR_BITS-1:0] addr_q;
  reg [31:0]                  wdata_q;

  assign bus_o[`AA_REGBUS_READ]  = read_q;
  assign bus_o[`AA_REGBUS_WRITE] = write_q;
  assign bus_o[`AA_REGBUS_ADDR]  = addr_q;
  assign bus_o[`AA_REGBUS_WDATA] = wdata_q;

  wire unused_low_bits = &{awaddr_i[2:0], araddr_i[1:0]};

  assign awready_o = !aw_valid_q;
  assign wready_o  = !w_valid_q;
  assign arready_o = !ar_valid_q;
  assign idle_o    = !aw_valid_q && !w_valid_q && !ar_valid_q && !bvalid_o && !rvalid_o;

  wire [1:0] whole   = {&wstrb_i[7:4], &wstrb_i[3:0]};
  wire       partial = whole != {|wstrb_i[7:4], |wstrb_i[3:0]};

  // Reads and writes take turns when both are due.
  wire write_due   = aw_valid_q && w_valid_q && !bvalid_o;
  wire read_due    = ar_valid_q && !rvalid_o;
  wire write_first = write_due && !(read_due && writing_q);
  wire starts      = state_q == IDLE && !clearing_i && (write_due || read_due);
  wire starts_high = write_first ? !w_halves_q[0] : ar_addr_q[2];

  wire high        = addr_q[2];
  wire writes      = writing_q && w_halves_q[high];
  wire log_ctl     = addr_q < `AA_DOORBELL_BASE && addr_q >= `AA_LOG_SETUP_BASE
                  && (addr_q & (`AA_LOG_SETUP_STRIDE - 23'd1)) == `AA_REG_LOG_CTL;
  wire needs_pause = writes && (log_ctl || addr_q == `AA_REG_GCMD || addr_q == `AA_REG_CCMD + 23'd4
                  || addr_q == `AA_REG_IOTLB + 23'd4 || addr_q == `AA_REG_AA_CTL || addr_q == `AA_REG_LINK_CTL);

  assign hold_queue_o = state_q != IDLE && needs_pause;
  assign pause_o      = hold_queue_o && queue_idle_i;

  wire strobes  = state_q == ACCESS && (!needs_pause || (queue_idle_i && paused_i && !invalidating_i));
  wire finishes = state_q == FINISH && !(needs_pause && invalidating_i) && (writing_q || !hold_read_i);
  wire goes_on  = !high && (!writing_q || w_halves_q[1]);

  always @(posedge clk) begin
    if (awvalid_i && awready_o) {aw_valid_q, aw_addr_q} <= {1'b1, awaddr_i[22:3]};
    if (arvalid_i && arready_o) {ar_valid_q, ar_addr_q} <= {1'b1, araddr_i[22:2]};
    if (wvalid_i && wready_o) begin
      {w_valid_q, w_data_q}     <= {1'b1, wdata_i};
      {w_partial_q, w_halves_q} <= {partial, partial ? 2'b00 : whole};
    end
    if (!bvalid_o && w_valid_q) bresp_o <= w_partial_q ? `AA_RESP_SLVERR : `AA_RESP_OKAY;
    if (bready_i) bvalid_o <= 1'b0;
    if (rready_i) rvalid_o <= 1'b0;
    read_q  <= strobes && !writing_q;
    write_q <= strobes && writes;

    if (starts) begin
      state_q   <= ACCESS;
      writing_q <= write_first;
      addr_q    <= {write_first ? aw_addr_q : ar_addr_q[22:3], starts_high, 2'd0};
      if (write_first) wdata_q <= `AA_HALF(w_data_q, starts_high);
    end
    if (strobes) state_q <= STROBE;
    if (state_q == STROBE) state_q <= SETTLE;
    if (state_q == SETTLE) state_q <= FINISH;
    if (finishes) begin
      if (!writing_q) rdata_o <= `AA_MERGE(rdata_o, bus_rdata_i, high);
      if (goes_on) begin
        state_q   <= ACCESS;
        addr_q[2] <= 1'b1;
        if (writing_q) wdata_q <= w_data_q[63:32];
      end else begin
        state_q <= IDLE;
        if (writing_q) {aw_valid_q, w_valid_q, bvalid_o} <= 3'b001;
        else {ar_valid_q, rvalid_o} <= 2'b01;
      end
    end

    if (rst) begin
      state_q    <= IDLE;
      writing_q  <= 1'b0;
      read_q     <= 1'b0;
      write_q    <= 1'b0;
      aw_valid_q <= 1'b0;
      w_valid_q  <= 1'b0;
      ar_valid_q <= 1'b0;
      bresp_o    <= `AA_RESP_OKAY;
      bvalid_o   <= 1'b0;
      rvalid_o   <= 1'b0;
      rdata_o    <= 64'd0;
    end
  end
endmodule

`default_nettype wire
