`include "aa_include.vh"
`default_nettype none

// Follows the entries from the root table to an asker's context: two in legacy
// mode, and in scalable mode four, which end at its PASID entry, or two for a
// translated request. One loop serves every fetch:
//
//   start -> u_new -+-> u_reads -> u_legacy or u_scalable -+-> u_outcomes
//                   +--------------- u_next <--------------+
//
// At most AA_QUEUE_DEPTH fetches have started and not been popped, so the loop always
// has room. They end in any order, and are popped in the order in which they started.
module aa_context_fetch (
  input  wire                           clk,
  input  wire                           rst,
  input  wire [`AA_SETTINGS_BITS-1:0]   settings_i,  // steady while there is a fetch

  input  wire                           start_i,
  input  wire [`AA_ASKER_BITS-1:0]      asker_i,

  output reg                            valid_o,     // the oldest fetch has ended [until pop_i]
  input  wire                           pop_i,       // only while valid_o
  output wire [`AA_ASKER_BITS-1:0]      asker_o,     // these three count from the cycle after a pop until the next pop
  output wire [`AA_FAULT_BITS-1:0]      fault_o,
  output wire [`AA_DEVICE_BITS-1:0]     device_o,    // with a fault, only its FPD does

  output wire [`AA_READ_BITS-1:0]       read_o,      // see aa_axi_read
  input  wire [`AA_READ_REPLY_BITS-1:0] read_reply_i,
  output wire                           corrupt_o    // see aa_store
);
  // Implementation
  localparam DEPTH = `AA_QUEUE_DEPTH;
  localparam BYTES = `AA_SCALABLE ? 64 : 16;  // of the largest entry

  wire       scalable = `AA_SCALABLE && settings_i[`AA_SETTINGS_MODE] == `AA_TTM_SCALABLE;
  wire       active   = settings_i[`AA_SETTINGS_ACTIVE];
  wire [3:0] corrupt;
  wire [3:0] unused_status;

  // A fetch whose entry has been judged.
  reg                           judged_q;
  reg                           goes_on_q;
  reg [`AA_SEARCH_ALL_BITS-1:0] judged_fetch_q;
  reg [`AA_LINK_BITS-1:0]       link_q;
  reg [`AA_DEVICE_ALL_BITS-1:0] device;

  wire [`AA_FAULT_BITS-1:0] fault = link_q[`AA_LINK_FAULT];
  wire [`AA_QUEUE_BITS-1:0] place = judged_fetch_q[`AA_SEARCH_PLACE];

  reg [`AA_SEARCH_ALL_BITS-1:0] onward;

  // A fetch under way has the loop before a new one. Either leaves its queue a cycle later, while u_reads is not ready.
  reg took_new_q;
  reg took_next_q;

  wire                      reads_ready;
  wire                      new_valid;
  wire [`AA_ASKER_BITS-1:0] new_asker;
  wire                      next_valid;
  wire [`AA_SEARCH_BITS-1:0] next_fetch;
  wire [`AA_HAW-1:0]        next_addr;

  aa_fifo #(.WIDTH(`AA_ASKER_BITS), .DEPTH(DEPTH), .REGISTERED(1)) u_new (
    .clk       (clk),
    .rst       (rst),
    .push_i    (start_i),
    .data_i    (asker_i),
    .ready_o   (unused_status[0]),
    .pop_i     (took_new_q),
    .data_o    (new_asker),
    .valid_o   (new_valid),
    .empty_o   (unused_status[1]),
    .corrupt_o (corrupt[0])
  );

  aa_fifo #(.WIDTH(`AA_HAW + `AA_SEARCH_BITS), .DEPTH(DEPTH), .REGISTERED(1)) u_next (
    .clk       (clk),
    .rst       (rst),
    .push_i    (goes_on_q),
    .data_i    ({link_q[`AA_LINK_NEXT], onward[`AA_SEARCH_BITS-1:0]}),
    .ready_o   (unused_status[2]),
    .pop_i     (took_next_q),
    .data_o    ({next_addr, next_fetch}),
    .valid_o   (next_valid),
    .empty_o   (unused_status[3]),
    .corrupt_o (corrupt[1])
  );

  reg [`AA_QUEUE_BITS-1:0]     new_place_q;
  reg [`AA_SEARCH_ALL_BITS-1:0] due;

  always @* begin
    due                  = 0;
    due[`AA_SEARCH_ASKER] = new_asker;
    due[`AA_SEARCH_PLACE] = new_place_q;
    due[`AA_SEARCH_AT]    = `AA_READING_ROOT;
    if (next_valid) due[`AA_SEARCH_BITS-1:0] = next_fetch;
  end

  wire [`AA_HAW-1:0] root_addr = {settings_i[`AA_SETTINGS_ROOT], new_asker[`AA_ASKER_SID_LSB + 8 +: 8], 4'd0};

  wire [2:0] size = !scalable || due[`AA_SEARCH_AT] == `AA_READING_ROOT ? 3'd4
                  : due[`AA_SEARCH_AT] == `AA_READING_CONTEXT           ? 3'd5
                  : due[`AA_SEARCH_AT] == `AA_READING_DIRECTORY         ? 3'd3 : 3'd6;

  wire                      arrived;
  wire [`AA_SEARCH_BITS-1:0] arrived_fetch;
  wire [8*BYTES-1:0]        entry;
  wire                      unreadable;

  aa_context_reads #(.BYTES(BYTES)) u_reads (
    .clk          (clk),
    .rst          (rst),
    .push_i       (reads_ready && (new_valid || next_valid)),
    .fetch_i      (due[`AA_SEARCH_BITS-1:0]),
    .addr_i       (next_valid ? next_addr : root_addr),
    .size_i       (size),
    .ready_o      (reads_ready),
    .valid_o      (arrived),
    .fetch_o      (arrived_fetch),
    .entry_o      (entry),
    .unreadable_o (unreadable),
    .read_o       (read_o),
    .read_reply_i (read_reply_i),
    .corrupt_o    (corrupt[2])
  );

  wire [`AA_SEARCH_ALL_BITS-1:0] fetch = `AA_WHOLE(arrived_fetch, `AA_SEARCH_BITS, `AA_SEARCH_ALL_BITS);
  wire [`AA_ASKER_BITS-1:0]     asker = fetch[`AA_SEARCH_ASKER];
  wire [`AA_LINK_BITS-1:0]      legacy_link;
  wire [`AA_LINK_BITS-1:0]      link;
  wire [`AA_ANY_PASID_BITS-1:0] pasid;
  wire [1:0]                    allows;
  wire                          unused_fields = &{settings_i, asker, due, onward, device, link_q};

  aa_legacy_entry u_legacy (
    .at_root_i    (fetch[`AA_SEARCH_AT] == `AA_READING_ROOT),
    .entry_i      (entry[127:0]),
    .unreadable_i (unreadable),
    .function_i   (asker[`AA_ASKER_SID_LSB +: 8]),
    .active_i     (active),
    .link_o       (legacy_link)
  );

  generate
    if (`AA_SCALABLE) begin : g_scalable
      wire [`AA_LINK_BITS-1:0] scalable_link;

      aa_scalable_entry u_scalable (
        .at_i         (fetch[`AA_SEARCH_AT]),
        .entry_i      (entry),
        .unreadable_i (unreadable),
        .asker_i      (asker),
        .pasid_i      (fetch[`AA_SEARCH_PASID]),
        .allows_i     (fetch[`AA_SEARCH_ALLOWS]),
        .active_i     (active),
        .link_o       (scalable_link),
        .pasid_o      (pasid),
        .allows_o     (allows)
      );

      assign link = scalable ? scalable_link : legacy_link;
    end else begin : g_legacy
      assign link            = legacy_link;
      assign {pasid, allows} = 0;
    end
  endgenerate

  // No FPD hides that an entry is unreadable.
  reg  unreadable_q;
  wire exposed = unreadable_q || (`AA_SCALABLE && fault == `AA_FAULT_DIRECTORY_ACCESS);

  always @* begin
    device                 = link_q[`AA_LINK_DEVICE];
    device[`AA_DEVICE_FPD] = !exposed && (device[`AA_DEVICE_FPD] || judged_fetch_q[`AA_SEARCH_FPD]);

    onward                = judged_fetch_q;
    onward[`AA_SEARCH_AT]  = `AA_SCALABLE ? judged_fetch_q[`AA_SEARCH_AT] + 2'd1 : `AA_READING_CONTEXT;
    onward[`AA_SEARCH_FPD] = device[`AA_DEVICE_FPD];
  end

  reg [DEPTH-1:0]          ended_q;  // by place
  reg [`AA_QUEUE_BITS-1:0] oldest_q;
  reg                      popped_q;

  // Each entry overwrites what the one before it left.
  aa_store #(.WIDTH(`AA_ASKER_BITS + `AA_FAULT_BITS + `AA_DEVICE_BITS), .DEPTH(DEPTH), .REGISTERED(1)) u_outcomes (
    .clk           (clk),
    .write_i       (judged_q),
    .write_index_i (place),
    .write_data_i  ({judged_fetch_q[`AA_SEARCH_ASKER], fault, device[`AA_DEVICE_BITS-1:0]}),
    .read_i        (pop_i),
    .read_index_i  (oldest_q),
    .read_data_o   ({asker_o, fault_o, device_o}),
    .used_i        (popped_q),
    .corrupt_o     (corrupt[3])
  );

  assign corrupt_o = |corrupt;

  localparam [DEPTH-1:0] ONE = 1;

  always @(posedge clk) begin
    judged_q       <= arrived;
    goes_on_q      <= arrived && !link[`AA_LINK_LAST] && link[`AA_LINK_FAULT] == `AA_FAULT_NONE;
    link_q         <= link;
    unreadable_q   <= unreadable;
    judged_fetch_q <= fetch;
    if (fetch[`AA_SEARCH_AT] == `AA_READING_CONTEXT) {judged_fetch_q[`AA_SEARCH_PASID], judged_fetch_q[`AA_SEARCH_ALLOWS]} <= {pasid, allows};

    ended_q  <= (ended_q | (judged_q && !goes_on_q ? ONE << place : 0)) & ~(pop_i ? ONE << oldest_q : 0);
    valid_o  <= ended_q[oldest_q] && !pop_i;
    popped_q <= pop_i;
    {took_next_q, took_new_q} <= reads_ready ? {next_valid, new_valid && !next_valid} : 2'b00;
    if (took_new_q) new_place_q <= new_place_q + 1'b1;
    if (pop_i) oldest_q <= oldest_q + 1'b1;
    if (rst) begin
      {judged_q, goes_on_q, valid_o, popped_q, took_new_q, took_next_q} <= 6'd0;
      ended_q     <= 0;
      new_place_q <= 0;
      oldest_q    <= 0;
    end
  end
endmodule

`default_nettype wire
