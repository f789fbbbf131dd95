`include "aa_include.vh"
`default_nettype none

// The registers of the page request queue, and its event (architecture/page-requests.md).
module aa_page_regs (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          idle_o,

  input  wire [`AA_REGBUS_BITS-1:0]    bus_i,
  output wire [31:0]                   rdata_o,      // 0 for other modules' registers
  output wire                          hold_read_o,  // see aa_reg_port

  output reg  [`AA_HAW-1:0]            slot_addr_o,  // of the next descriptor
  output wire                          full_o,       // it may not be written: there is no room, or PRO is 1
  input  wire                          queued_i,     // memory has answered that write
  input  wire                          overflow_i,   // sets PRO

  output wire [`AA_IRQ_BITS-1:0]       irq_o,        // see aa_irq
  input  wire [`AA_IRQ_REPLY_BITS-1:0] irq_reply_i
);
  // Implementation
  localparam SLOT_BITS = `AA_PQH_SLOT_WIDTH;

  wire                         write = bus_i[`AA_REGBUS_WRITE];
  wire [`AA_REG_ADDR_BITS-1:0] addr  = bus_i[`AA_REGBUS_ADDR];
  wire [31:0]                  wdata = bus_i[`AA_REGBUS_WDATA];

  reg [SLOT_BITS-1:0] head_q;
  reg [SLOT_BITS-1:0] tail_q;
  reg [63:0]          pqa_q;
  reg                 pending_q;   // PPR
  reg                 overflow_q;  // PRO

  // These lag the registers by up to three cycles, which is less than lies between two requests.
  reg [SLOT_BITS-1:0] slot_mask_q;
  reg [SLOT_BITS-1:0] slot_q;
  reg [SLOT_BITS-1:0] next_tail_q;
  reg                 no_room_q;

  assign full_o = overflow_q || no_room_q;

  always @(posedge clk) begin
    slot_mask_q <= ~({SLOT_BITS{1'b1}} << $clog2(`AA_PAGE_QUEUE_MIN_SLOTS) << pqa_q[`AA_PQA_PQS]);
    slot_q      <= tail_q & slot_mask_q;
    next_tail_q <= (tail_q + 1'b1) & slot_mask_q;
    no_room_q   <= next_tail_q == (head_q & slot_mask_q);
    slot_addr_o <= {pqa_q[`AA_HAW-1:`AA_PQA_BASE_LSB], {`AA_PQA_BASE_LSB{1'b0}}}
                 + {{(`AA_HAW-SLOT_BITS-`AA_PQH_SLOT_LSB){1'b0}}, slot_q, {`AA_PQH_SLOT_LSB{1'b0}}};
  end

  reg       at_head_q, at_tail_q, at_status_q;
  reg [1:0] at_pqa_q;

  always @(posedge clk)
    {at_head_q, at_tail_q, at_pqa_q, at_status_q} <=
      {addr == `AA_REG_PQH, addr == `AA_REG_PQT, `AA_HALVES(addr, `AA_REG_PQA), addr == `AA_REG_PRS};

  wire        cause = pending_q || overflow_q;
  wire [31:0] event_rdata;
  wire        event_holds;

  aa_event #(.CTL(`AA_REG_PECTL), .SOURCE(`AA_SOURCE_PAGES)) u_event (
    .clk         (clk),
    .rst         (rst),
    .idle_o      (idle_o),
    .bus_i       (bus_i),
    .rdata_o     (event_rdata),
    .hold_read_o (event_holds),
    .raise_i     (!cause && (queued_i || overflow_i)),
    .cause_i     (cause),
    .irq_o       (irq_o),
    .irq_reply_i (irq_reply_i)
  );

  assign hold_read_o = event_holds || (!idle_o && at_tail_q);

  wire [63:0] pqa       = pqa_q & `AA_PQA_FIELDS & `AA_HAW_MASK;
  wire        prs_write = write && at_status_q;

  always @(posedge clk) begin
    if (queued_i) tail_q <= next_tail_q;
    if (write && at_head_q) head_q <= wdata[`AA_PQH_SLOT];
    if (write && at_tail_q) tail_q <= wdata[`AA_PQT_SLOT];
    if (write && at_pqa_q[0]) pqa_q[31:0] <= wdata;
    if (write && at_pqa_q[1]) pqa_q[63:32] <= wdata;
    // A write that clears a bit as a request finds it set comes after that request, so no event is lost.
    pending_q  <= pending_q ? !(prs_write && wdata[`AA_PRS_PPR]) : queued_i;
    overflow_q <= overflow_q ? !(prs_write && wdata[`AA_PRS_PRO]) : overflow_i;
    if (rst) {head_q, tail_q, pqa_q, pending_q, overflow_q} <= 0;
  end

  reg [31:0] pqh, pqt, prs, rdata_q;
  always @* begin
    {pqh, pqt, prs}   = 0;
    pqh[`AA_PQH_SLOT] = head_q;
    pqt[`AA_PQT_SLOT] = tail_q;
    prs[`AA_PRS_PRO]  = overflow_q;
    prs[`AA_PRS_PPR]  = pending_q;
  end

  assign rdata_o = rdata_q | event_rdata;

  always @(posedge clk) rdata_q <= {32{at_head_q}} & pqh | {32{at_tail_q}} & pqt | {32{at_status_q}} & prs | `AA_PICK(at_pqa_q, pqa);
endmodule

`default_nettype wire
