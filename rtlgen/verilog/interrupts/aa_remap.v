`include "aa_include.vh"
`default_nettype none

// Takes one interrupt through the steps of architecture/interrupts.md. A
// message in compatibility format is blocked: one that may pass does not come here.
//
// The inputs count with start_i, which comes only while busy_o and invalidating_o
// are low. done_o pulses in the last cycle of busy_o, the fifth after start_i
// if the entry is cached, and the outputs count with it.
module aa_remap (
  input  wire                           clk,
  input  wire                           rst,
  input  wire [`AA_IRQ_TABLE_BITS-1:0]  table_i,         // steady while busy_o
  output wire                           busy_o,

  input  wire                           start_i,
  input  wire [`AA_MESSAGE_BITS-1:0]    message_i,
  input  wire                           check_i,         // the entry must admit sid_i
  input  wire [`AA_SID_BITS-1:0]        sid_i,

  output wire                           nearly_o,        // done_o is two cycles away
  output wire                           done_o,
  output reg  [`AA_FAULT_BITS-1:0]      fault_o,
  output reg                            hidden_o,        // the entry's FPD hides that fault
  output wire [`AA_INDEX_BITS-1:0]      index_o,         // for that fault's record
  output wire [`AA_MESSAGE_BITS-1:0]    message_o,       // counts if there is no fault

  input  wire                           empty_i,         // see aa_remap_cache; never while busy_o
  input  wire [`AA_INVAL_BITS-1:0]      inval_i,
  output wire                           invalidating_o,

  output wire [`AA_READ_BITS-1:0]       read_o,          // see aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i
);
  // Implementation
  localparam [2:0] IDLE = 3'd0, PLACE = 3'd1, READ = 3'd2, LOOK = 3'd3, FETCH = 3'd4, JUDGE = 3'd5, DONE = 3'd6;
  localparam INDEX_BITS = `AA_INDEX_BITS;
  localparam PAGE_BITS  = `AA_HOST_PAGE_BITS;
  localparam SLOT_BITS  = `AA_PAGE_SHIFT - 4;      // of an entry's place in its page
  localparam LOW_BITS   = INDEX_BITS - SLOT_BITS;  // of a page's place in the table

  reg [2:0]                     state_q;
  reg [2:0]                     state_d;
  reg                           check_q;
  reg [`AA_SID_BITS-1:0]        sid_q;
  reg [INDEX_BITS:0]            index_q;     // with the carry of its sum
  reg [LOW_BITS:0]              low_q;       // of the entry's page, likewise; a cycle later
  reg [PAGE_BITS-1:LOW_BITS]    high_q;      // the rest of that, a cycle later still
  reg                           fetches_q;   // the first cycle of FETCH
  reg                           fetched_q;
  reg                           reserved_q;  // the entry has a reserved bit
  reg [`AA_IRTE_KEPT_BITS-1:0]  entry_q;

  wire [63:0] addr = message_i[`AA_MESSAGE_ADDR];
  wire [31:0] data = message_i[`AA_MESSAGE_DATA];
  wire        unused_fields = &{addr, table_i};

  wire [INDEX_BITS:0] handle    = {1'b0, addr[`AA_REMAP_ADDR_HANDLE_HI], addr[`AA_REMAP_ADDR_HANDLE]};
  wire [INDEX_BITS:0] subhandle = addr[`AA_REMAP_ADDR_SHV] ? {1'b0, data[`AA_REMAP_DATA_SUBHANDLE]} : 0;

  wire [`AA_FAULT_BITS-1:0] form_fault =
      !addr[`AA_REMAP_ADDR_REMAPPABLE]                              ? `AA_FAULT_INTERRUPT_FORMAT
    : addr[`AA_REMAP_ADDR_SHV] && |(data & ~`AA_REMAP_DATA_FIELDS) ? `AA_FAULT_INTERRUPT_DATA : `AA_FAULT_NONE;

  wire [PAGE_BITS-1:0] base = table_i[`AA_IRQ_TABLE_PAGE];

  wire sound   = fault_o == `AA_FAULT_NONE;
  wire outside = !table_i[`AA_IRQ_TABLE_TAKEN] || |(index_q >> 1 >> table_i[`AA_IRQ_TABLE_SIZE]);
  wire beyond  = low_q[LOW_BITS] && &base[PAGE_BITS-1:LOW_BITS];

  wire                          hit;
  wire [`AA_IRTE_KEPT_BITS-1:0] cached;
  wire                          read_done;
  wire [127:0]                  entry;
  wire                          unreadable;
  wire                          unused_exclusive;
  wire                          reserved;
  wire                          admitted;

  assign busy_o   = state_q != IDLE;
  assign nearly_o = state_d == JUDGE;
  assign done_o   = state_q == DONE;
  assign index_o  = index_q[INDEX_BITS-1:0];

  // An entry that blocks its interrupt is not cached, so mending it needs no invalidation.
  aa_remap_cache u_cache (
    .clk     (clk),
    .rst     (rst),
    .index_i (index_o),
    .read_i  (state_q == PLACE || state_q == READ),
    .hit_o   (hit),
    .entry_o (cached),
    .fill_i  (done_o && fetched_q && sound),
    .entry_i (entry_q),
    .empty_i (empty_i),
    .inval_i (inval_i),
    .busy_o  (invalidating_o)
  );

  aa_small_read #(.ID(`AA_READ_ID_INTERRUPT)) u_read (
    .clk          (clk),
    .rst          (rst),
    .start_i      (fetches_q),
    .addr_i       ({high_q, low_q[LOW_BITS-1:0], index_q[SLOT_BITS-1:0], 4'd0}),
    .lock_i       (1'b0),
    .done_o       (read_done),
    .data_o       (entry),
    .failed_o     (unreadable),
    .exclusive_o  (unused_exclusive),
    .read_o       (read_o),
    .read_reply_i (read_reply_i)
  );

  aa_irte u_irte (
    .eime_i     (table_i[`AA_IRQ_TABLE_EIME]),
    .fetched_i  (entry),
    .reserved_o (reserved),
    .entry_i    (entry_q),
    .sid_i      (sid_q),
    .admitted_o (admitted),
    .message_o  (message_o)
  );

  always @* begin
    state_d = state_q;
    case (state_q)
      IDLE:    if (start_i) state_d = PLACE;
      PLACE:   state_d = READ;
      READ:    state_d = LOOK;
      LOOK:    state_d = sound && !hit ? FETCH : JUDGE;
      FETCH:   if (read_done) state_d = JUDGE;
      JUDGE:   state_d = DONE;
      default: state_d = IDLE;
    endcase
  end

  always @(posedge clk) begin
    state_q   <= rst ? IDLE : state_d;
    fetches_q <= !rst && state_q == LOOK && state_d == FETCH;
    low_q     <= {1'b0, base[LOW_BITS-1:0]} + {1'b0, index_o[INDEX_BITS-1:SLOT_BITS]};
    high_q    <= base[PAGE_BITS-1:LOW_BITS] + `AA_WHOLE(low_q[LOW_BITS], 1, PAGE_BITS - LOW_BITS);
    if (!busy_o) begin
      check_q <= check_i;
      sid_q   <= sid_i;
      index_q <= handle + subhandle;
      fault_o <= form_fault;
    end
    if (state_q == PLACE) begin
      if (!sound) index_q <= 0;
      else if (outside) fault_o <= `AA_FAULT_INTERRUPT_INDEX;
    end
    if (state_q == READ && sound && beyond) fault_o <= `AA_FAULT_INTERRUPT_INDEX;
    if (state_q == LOOK) begin
      fetched_q  <= 1'b0;
      reserved_q <= 1'b0;
      entry_q    <= cached;
    end
    if (read_done) begin
      fetched_q  <= 1'b1;
      reserved_q <= reserved;
      entry_q    <= entry[`AA_IRTE_KEPT_BITS-1:0];
      if (unreadable) fault_o <= `AA_FAULT_INTERRUPT_ACCESS;
      else if (!entry[`AA_IRTE_P]) fault_o <= `AA_FAULT_INTERRUPT_ABSENT;
    end
    if (state_q == JUDGE) begin
      hidden_o <= (sound || fault_o == `AA_FAULT_INTERRUPT_ABSENT) && entry_q[`AA_IRTE_FPD];
      if (sound && check_q && !admitted) fault_o <= `AA_FAULT_INTERRUPT_SOURCE;
      else if (sound && reserved_q) fault_o <= `AA_FAULT_INTERRUPT_RESERVED;
    end
  end
endmodule

`default_nettype wire
