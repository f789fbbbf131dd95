`include "aa_include.vh"
`undef AA_DATA_WIDTH
`define AA_DATA_WIDTH 64
`undef AA_GET_DEPTH
`define AA_GET_DEPTH 4

// Watches a valid/ready channel. Whatever it offers stays until it is taken.
module channel #(parameter WIDTH = 1) (
  input  wire             clk, rst, valid, ready,
  input  wire [WIDTH-1:0] payload,
  output wire             steady,
  output wire             resumes  // a transfer is taken after a stall
);
  reg             stalled;
  reg [WIDTH-1:0] offered;

  always @(posedge clk) {stalled, offered} <= {!rst && valid && !ready, payload};

  assign steady  = !stalled || (valid && payload == offered);
  assign resumes = stalled && valid && ready;
endmodule

// The modules whose outputs are the unit's output channels, each with all its
// inputs free: nothing is assumed of the rest of the unit.
module harness (input wire clk, input wire rst);
  `include "reset.svh"

  localparam WIDTH = `AA_DATA_WIDTH;
  localparam [2:0] CPL = 0, AR = 1, AW = 2, W = 3, IRQ = 4, B = 5, R = 6;

  wire [6:0] valid, ready, steady, resumes;

  wire [`AA_TLP_BEAT_BITS-1:0] beat;

  aa_completer u_completer (.clk(clk), .rst(rst), .tlp_valid_o(valid[CPL]), .tlp_ready_i(ready[CPL]), .tlp_o(beat));
  channel #(`AA_TLP_BEAT_BITS) u_cpl (clk, rst, valid[CPL], ready[CPL], beat, steady[CPL], resumes[CPL]);

  localparam ADDRESS = `AA_AXI_ID_WIDTH + `AA_HAW + 8 + 3 + 1 + 4;

  wire [`AA_AXI_ID_WIDTH-1:0] arid, awid;
  wire [`AA_HAW-1:0]          araddr, awaddr;
  wire [7:0]                  arlen, awlen;
  wire [2:0]                  arsize, awsize;
  wire [3:0]                  arcache, awcache;
  wire                        arlock, awlock, wlast;
  wire [WIDTH-1:0]            wdata;
  wire [WIDTH/8-1:0]          wstrb;

  aa_axi_read u_read (
    .clk(clk), .rst(rst), .arvalid_o(valid[AR]), .arready_i(ready[AR]),
    .arid_o(arid), .araddr_o(araddr), .arlen_o(arlen), .arsize_o(arsize), .arlock_o(arlock), .arcache_o(arcache)
  );
  channel #(ADDRESS) u_ar (clk, rst, valid[AR], ready[AR], {arid, araddr, arlen, arsize, arlock, arcache}, steady[AR], resumes[AR]);

  aa_axi_write u_write (
    .clk(clk), .rst(rst), .awvalid_o(valid[AW]), .awready_i(ready[AW]), .wvalid_o(valid[W]), .wready_i(ready[W]),
    .awid_o(awid), .awaddr_o(awaddr), .awlen_o(awlen), .awsize_o(awsize), .awlock_o(awlock), .awcache_o(awcache),
    .wdata_o(wdata), .wstrb_o(wstrb), .wlast_o(wlast)
  );
  channel #(ADDRESS) u_aw (clk, rst, valid[AW], ready[AW], {awid, awaddr, awlen, awsize, awlock, awcache}, steady[AW], resumes[AW]);
  channel #(1 + WIDTH / 8 + WIDTH) u_w (clk, rst, valid[W], ready[W], {wdata, wstrb, wlast}, steady[W], resumes[W]);

  wire [63:0] irq_addr;
  wire [31:0] irq_data;

  aa_irq u_irq (.clk(clk), .rst(rst), .irq_valid_o(valid[IRQ]), .irq_ready_i(ready[IRQ]), .irq_addr_o(irq_addr), .irq_data_o(irq_data));
  channel #(96) u_message (clk, rst, valid[IRQ], ready[IRQ], {irq_addr, irq_data}, steady[IRQ], resumes[IRQ]);

  wire [1:0]  bresp, rresp;
  wire [63:0] rdata;

  aa_reg_port u_registers (
    .clk(clk), .rst(rst), .bvalid_o(valid[B]), .bready_i(ready[B]), .bresp_o(bresp),
    .rvalid_o(valid[R]), .rready_i(ready[R]), .rdata_o(rdata), .rresp_o(rresp)
  );
  channel #(2) u_b (clk, rst, valid[B], ready[B], bresp, steady[B], resumes[B]);
  channel #(66) u_r (clk, rst, valid[R], ready[R], {rresp, rdata}, steady[R], resumes[R]);

  (* probe = "u_registers.state_q" *)   wire [2:0] access_state;
  (* probe = "u_registers.writing_q" *) wire       writing;

  (* probe = "u_completer.vacant_q,u_write.vacant_q" *) wire [1:0] vacant;
  (* probe = "u_read.u_address.u_arbiter.vacant_q,u_write.u_address.u_arbiter.vacant_q,u_irq.u_arbiter.vacant_q" *) wire [2:0] arbiter_vacant;

  reg was_reset;
  always @(posedge clk) was_reset <= rst;

  always @* if (live) begin
    // A beat on tx_cpl stays, unchanged, until it is taken.
    completion_holds: assert (steady[CPL]);
    // So does a transfer on the memory port's AR, AW and W.
    memory_request_holds: assert (steady[AR] && steady[AW] && steady[W]);
    // So does an interrupt.
    interrupt_holds: assert (steady[IRQ]);
    // So does a response on the register port's B and R.
    register_response_holds: assert (steady[B] && steady[R]);
    // No channel offers anything in the cycle after reset.
    silent_after_reset: assert (!was_reset || valid == 0);

    inv_vacant: assert (vacant == ~{valid[CPL], valid[W]} && arbiter_vacant == ~{valid[AR], valid[AW], valid[IRQ]});
    inv_read_has_room: assert (access_state == 0 || writing || !valid[R]);

    // A completion, a transfer on AR, AW and W, and an interrupt are each taken after a stall.
    outputs_resume: cover (&resumes[IRQ:CPL]);
    // A write response is taken after a stall.
    write_response_resumes: cover (resumes[B]);
    // A read response is taken after a stall.
    read_response_resumes: cover (resumes[R]);
  end
endmodule
