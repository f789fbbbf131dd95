`include "aa_include.vh"
`default_nettype none

// The AXI4-Lite slave. It serves one access at a time, as one or two accesses
// of a DW, the low one first. A DW is written if all four of its strobes are
// set. A write with only some of a DW's strobes writes nothing at all, and is
// answered SLVERR; every other response is OKAY.
//
// On the register bus, READ or WRITE pulses for a cycle. ADDR is steady from two
// cycles before that, and WDATA from one, until the access ends. It does so
// three cycles after the pulse, or as much later as busy_i, or for a read
// hold_read_i, is high. bus_rdata_i is taken then.
//
// A write that changes how requests are treated is made during a pause (see
// aa_pause), with the invalidation queue stopped, and is answered only when any
// invalidation that it starts is complete. So software never finds such a
// command busy.
//
// Once the unit has stopped, no access waits for anything. Writes do nothing, and
// they and the reads of what RAM holds are answered SLVERR.
module aa_reg_port (
  input  wire                         clk,
  input  wire                         rst,
  output wire                         idle_o,
  input  wire                         stopped_i,

  input  wire [`AA_REG_ADDR_BITS-1:0] awaddr_i,
  input  wire                         awvalid_i,
  output reg                          awready_o,
  input  wire [63:0]                  wdata_i,
  input  wire [7:0]                   wstrb_i,
  input  wire                         wvalid_i,
  output reg                          wready_o,
  output reg  [1:0]                   bresp_o,
  output reg                          bvalid_o,
  input  wire                         bready_i,
  input  wire [`AA_REG_ADDR_BITS-1:0] araddr_i,
  input  wire                         arvalid_i,
  output reg                          arready_o,
  output reg  [63:0]                  rdata_o,
  output reg  [1:0]                   rresp_o,
  output reg                          rvalid_o,
  input  wire                         rready_i,

  output wire [`AA_REGBUS_BITS-1:0]   bus_o,
  input  wire [31:0]                  bus_rdata_i,      // the DW that bus_o names
  input  wire                         hold_read_i,
  input  wire                         busy_i,           // no access may begin or end

  output reg                          stop_queue_o,     // see aa_inval_queue
  input  wire                         queue_stopped_i,
  output wire                         pause_o,          // see aa_pause
  input  wire                         paused_i,
  input  wire                         invalidating_i    // at the latest three cycles after a write that starts one
);
  // Implementation
  localparam ADDR_BITS = `AA_REG_ADDR_BITS;
  localparam [2:0] IDLE = 3'd0, DECODE = 3'd1, ACCESS = 3'd2, STROBE = 3'd3, SELECT = 3'd4, GATHER = 3'd5, FINISH = 3'd6;
  localparam [ADDR_BITS-1:0] LOG_NUMBER = `AA_LOG_SETUP_BASE - `AA_LOG_SETUP_STRIDE;  // its bits in an address

  reg [ADDR_BITS-1:3] aw_addr_q;
  reg [63:0]          w_data_q;
  reg [7:0]           w_strb_q;
  reg [ADDR_BITS-1:2] ar_addr_q;

  reg [2:0]           state_q;
  reg                 writing_q;  // this access, or the last one
  reg                 writes_q;   // this DW is written
  reg                 command_q;  // a write to it needs a pause
  reg                 ends_q;     // it is the last of the access
  reg                 read_q;
  reg                 write_q;
  reg [ADDR_BITS-1:2] addr_q;
  reg [31:0]          wdata_q;

  wire [ADDR_BITS-1:0] addr = {addr_q, 2'd0};
  wire                 high = addr_q[2];
  wire                 unused_low_bits = &{awaddr_i[2:0], araddr_i[1:0]};

  assign bus_o[`AA_REGBUS_READ]  = read_q;
  assign bus_o[`AA_REGBUS_WRITE] = write_q;
  assign bus_o[`AA_REGBUS_ADDR]  = addr;
  assign bus_o[`AA_REGBUS_WDATA] = wdata_q;

  assign idle_o  = awready_o && wready_o && arready_o && !bvalid_o && !rvalid_o;
  assign pause_o = stop_queue_o && queue_stopped_i;

  wire [1:0] whole   = {&w_strb_q[7:4], &w_strb_q[3:0]};
  wire       partial = whole != {|w_strb_q[7:4], |w_strb_q[3:0]};

  wire stopped = `AA_PARITY != 0 && stopped_i;
  wire in_ram  = addr >= `AA_FAULT_RECORD_BASE && !(addr >= `AA_REG_AA_CAP && addr < `AA_REG_MALFORMED) && addr >> 3 != `AA_REG_ALLOCATE >> 3;

  // Reads and writes take turns when both are due.
  wire write_due   = !awready_o && !wready_o && !bvalid_o;
  wire read_due    = !arready_o && !rvalid_o;
  wire write_first = write_due && !(read_due && writing_q);
  wire starts      = state_q == IDLE && (!busy_i || stopped) && (write_due || read_due);

  wire needs_pause = writes_q && command_q && !stopped;
  wire strobes     = state_q == ACCESS && (!needs_pause || (pause_o && paused_i && !invalidating_i));
  wire finishes    = state_q == FINISH && (stopped || (!busy_i && (writing_q ? !(needs_pause && invalidating_i) : !hold_read_i)));
  wire written     = finishes && ends_q && writing_q;
  wire read        = finishes && ends_q && !writing_q;

  always @(posedge clk) begin
    if (awready_o) aw_addr_q <= awaddr_i[ADDR_BITS-1:3];
    if (wready_o) {w_strb_q, w_data_q} <= {wstrb_i, wdata_i};
    if (arready_o) ar_addr_q <= araddr_i[ADDR_BITS-1:2];
    awready_o <= awready_o ? !awvalid_i : written;
    wready_o  <= wready_o ? !wvalid_i : written;
    arready_o <= arready_o ? !arvalid_i : read;
    bvalid_o  <= written || (bvalid_o && !bready_i);
    rvalid_o  <= read || (rvalid_o && !rready_i);
    if (!bvalid_o && !wready_o) bresp_o <= partial || stopped ? `AA_RESP_SLVERR : `AA_RESP_OKAY;
    if (read) rresp_o <= stopped && in_ram ? `AA_RESP_SLVERR : `AA_RESP_OKAY;
    if (state_q == FINISH && !writing_q && !high) rdata_o[31:0] <= bus_rdata_i;
    if (state_q == FINISH && !writing_q && high) rdata_o[63:32] <= bus_rdata_i;

    wdata_q   <= high ? w_data_q[63:32] : w_data_q[31:0];
    writes_q  <= writing_q && !partial && whole[high];
    ends_q    <= high || (writing_q && !w_strb_q[4]);
    command_q <= (addr & ~LOG_NUMBER) == `AA_LOG_SETUP_BASE + `AA_REG_LOG_CTL || addr == `AA_REG_GCMD
              || addr == `AA_REG_CCMD + 4 || addr == `AA_REG_IOTLB + 4 || addr == `AA_REG_AA_CTL || addr == `AA_REG_LINK_CTL;

    stop_queue_o <= state_q != IDLE && state_q != DECODE && needs_pause;
    read_q       <= strobes && !writing_q;
    write_q      <= strobes && writes_q && !stopped;

    case (state_q)
      IDLE:    if (starts) state_q <= DECODE;
      DECODE:  state_q <= ACCESS;
      ACCESS:  if (strobes) state_q <= STROBE;
      STROBE:  state_q <= SELECT;
      SELECT:  state_q <= GATHER;
      GATHER:  state_q <= FINISH;
      default: if (finishes) state_q <= ends_q ? IDLE : DECODE;
    endcase
    if (starts) begin
      writing_q <= write_first;
      addr_q    <= write_first ? {aw_addr_q, !w_strb_q[0]} : ar_addr_q;
    end
    if (finishes && !ends_q) addr_q[2] <= 1'b1;

    if (rst) begin
      state_q      <= IDLE;
      writing_q    <= 1'b0;
      addr_q       <= 0;
      read_q       <= 1'b0;
      write_q      <= 1'b0;
      stop_queue_o <= 1'b0;
      awready_o    <= 1'b1;
      wready_o     <= 1'b1;
      arready_o    <= 1'b1;
      bresp_o      <= `AA_RESP_OKAY;
      rresp_o      <= `AA_RESP_OKAY;
      bvalid_o     <= 1'b0;
      rvalid_o     <= 1'b0;
      rdata_o      <= 64'd0;
    end
  end
endmodule

`default_nettype wire
