`include "aa_include.vh"
`default_nettype none

// Reads and checks a requester's root entry and then its context entry
// (architecture/translation.md, step 1). The inputs stay steady from start_i
// until done_o, a pulse with which fault_o and device_o count. If there is a
// fault, only AA_DEVICE_FPD of device_o does.
module aa_context_fetch (
  input  wire                           clk,
  input  wire                           rst,
  input  wire [`AA_SETTINGS_BITS-1:0]   settings_i,

  input  wire                           start_i,
  input  wire [`AA_SID_BITS-1:0]        sid_i,
  output wire                           done_o,
  output reg  [`AA_FAULT_BITS-1:0]      fault_o,
  output reg  [`AA_DEVICE_BITS-1:0]     device_o,

  output wire [`AA_READ_BITS-1:0]       read_o,  // see aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i
);
  // Implementation
  localparam [127:0] ABOVE_HAW = {64'd0, ~`AA_HAW_MASK};

  reg                          at_root_q;
  reg [`AA_HOST_PAGE_BITS-1:0] table_q;
  reg [7:0]                    index_q;

  wire         read_done;
  wire [127:0] entry;
  wire         unreadable;
  wire         unused_unmapped;
  wire         unused_exclusive;
  wire         unused_settings = &settings_i;
  wire         descend = read_done && at_root_q && fault_o == `AA_FAULT_NONE;

  aa_small_read #(.ID(`AA_READ_ID_CONTEXT)) u_read (
    .clk          (clk),
    .rst          (rst),
    .start_i      (start_i || descend),
    .addr_i       ({table_q, index_q, 4'd0}),
    .size_i       (3'd4),
    .lock_i       (1'b0),
    .done_o       (read_done),
    .data_o       (entry),
    .failed_o     (unreadable),
    .unmapped_o   (unused_unmapped),
    .exclusive_o  (unused_exclusive),
    .read_o       (read_o),
    .read_reply_i (read_reply_i)
  );

  wire [2:0] aw        = entry[`AA_CTX_AW];
  wire       pass      = entry[`AA_CTX_TT] == `AA_TT_PASS_THROUGH;
  wire       supported = (pass || entry[`AA_CTX_TT] == `AA_TT_WALK) && aw != 3'd0 && aw <= `AA_MAX_AW;

  // A pass-through context's table is ignored, bits from haw up included.
  wire reserved = |(entry & ~`AA_CTX_FIELDS) || (!pass && |(entry & ABOVE_HAW));

  always @* begin
    fault_o = `AA_FAULT_NONE;
    if (at_root_q) begin
      if (unreadable) fault_o = `AA_FAULT_ROOT_ACCESS;
      else if (!entry[`AA_ROOT_P]) fault_o = `AA_FAULT_ROOT_ABSENT;
      else if (|(entry & (~`AA_ROOT_FIELDS | ABOVE_HAW))) fault_o = `AA_FAULT_ROOT_RESERVED;
    end else begin
      if (unreadable) fault_o = `AA_FAULT_CONTEXT_ACCESS;
      else if (!entry[`AA_CTX_P]) fault_o = `AA_FAULT_CONTEXT_ABSENT;
      else if (reserved) fault_o = `AA_FAULT_CONTEXT_RESERVED;
      else if (!supported) fault_o = `AA_FAULT_CONTEXT_INVALID;
    end
  end

  always @* begin
    device_o[`AA_DEVICE_DOMAIN] = entry[`AA_CTX_DID];
    device_o[`AA_DEVICE_AW]     = aw[1:0];
    device_o[`AA_DEVICE_FPD]    = !at_root_q && !unreadable && entry[`AA_CTX_FPD];
    device_o[`AA_DEVICE_PASS]   = pass;
    device_o[`AA_DEVICE_ACTIVE] = settings_i[`AA_SETTINGS_ACTIVE] && entry[`AA_CTX_AAE];
    device_o[`AA_DEVICE_TABLE]  = entry[`AA_CTX_TABLE_LSB +: `AA_HOST_PAGE_BITS];
  end

  assign done_o = read_done && !descend;

  always @(posedge clk) begin
    if (start_i) begin
      at_root_q <= 1'b1;
      table_q   <= settings_i[`AA_SETTINGS_ROOT];
      index_q   <= sid_i[15:8];
    end else if (descend) begin
      at_root_q <= 1'b0;
      table_q   <= entry[`AA_ROOT_CTP_LSB +: `AA_HOST_PAGE_BITS];
      index_q   <= sid_i[7:0];
    end
  end
endmodule

`default_nettype wire
