`include "aa_include.vh"
`default_nettype none

// Completes the descriptors that have run, in order: moves IQH, and for a wait
// writes its status word and signals its end. Several such writes may be in flight.
//
// An invalidation of the IOTLB has run beside the requests, and any that had
// arrived by then may still use what it covered. So it leaves a marker, the count
// of those requests, and is complete when as many have finished with memory. If
// they do not move on, as when a log is full or an output is stalled, a pause
// completes it instead, since that has the rest of them translated again.
module aa_inval_finish #(
  parameter SLOT_BITS = `AA_IQH_SLOT_WIDTH
) (
  input  wire                            clk,
  input  wire                            rst,
  output wire                            idle_o,        // every descriptor is complete
  output wire                            corrupt_o,     // see aa_store

  input  wire                            push_i,        // only while ready_o
  input  wire                            drains_i,      // it has invalidated the IOTLB
  input  wire                            reports_i,     // it is a wait
  input  wire [127:0]                    descriptor_i,
  input  wire [SLOT_BITS-1:0]            after_i,       // what IQH becomes
  output wire                            ready_o,

  input  wire                            arrived_i,     // a request enters translation
  input  wire                            retired_i,     // the oldest that has not retired has finished with memory
  input  wire                            stuck_i,       // the next to have its turn is stalled, and not by memory
  input  wire                            hurry_i,       // do not wait for requests to move on
  output reg                             pause_o,       // see aa_pause; no descriptor should begin meanwhile
  input  wire                            paused_i,

  output reg                             completes_o,   // a pulse
  output wire [SLOT_BITS-1:0]            head_o,        // with it
  output wire                            signals_o,     // likewise: it is a wait with IF

  input  wire                            hold_i,        // begin no status word
  output wire                            written_o,     // those that were begun are complete
  output wire [`AA_WRITE_BITS-1:0]       write_o,       // see aa_axi_write
  input  wire [`AA_CLIENTS-1:0]          aw_ready_i,
  input  wire [`AA_WRITE_REPLY_BITS-1:0] write_reply_i
);
  // Implementation
  localparam COUNT_BITS    = $clog2(`AA_QUEUE_DEPTH + `AA_RETIRE_DEPTH) + 2;
  localparam PATIENCE_BITS = 8;  // a marker is overdue after 2^this cycles of stuck_i with no retirement
  localparam REPORTS       = `AA_QUEUE_DEPTH < 8 ? `AA_QUEUE_DEPTH : 8;

  reg                   arrived_q;
  reg                   retired_q;
  reg [COUNT_BITS-1:0]  arrivals_q;
  reg [COUNT_BITS-1:0]  retirements_q;
  reg                   settled_q;  // the two were equal
  reg [PATIENCE_BITS:0] waited_q;

  // Descriptors that await their markers.
  reg seen_q;     // the oldest was there a cycle ago
  reg passed_q;   // as many requests had retired then as its marker counts
  reg reached_q;
  reg begins_q;
  reg writing_q;
  reg leaves_q;

  wire                  queued;
  wire                  none_queued;
  wire                  drains;
  wire [COUNT_BITS-1:0] marker;
  wire                  writes;
  wire                  signals;
  wire [SLOT_BITS-1:0]  after;
  wire [`AA_HAW-1:2]    status_addr;
  wire [31:0]           status;
  wire [1:0]            corrupt;
  wire                  unused_fields = &descriptor_i;

  aa_fifo #(.WIDTH(3 + COUNT_BITS + SLOT_BITS + `AA_HAW - 2 + 32), .DEPTH(`AA_QUEUE_DEPTH), .REGISTERED(1)) u_markers (
    .clk       (clk),
    .rst       (rst),
    .push_i    (push_i),
    .data_i    ({drains_i, arrivals_q, reports_i && descriptor_i[`AA_WAIT_DESC_SW], reports_i && descriptor_i[`AA_WAIT_DESC_IF], after_i,
                 descriptor_i[`AA_WAIT_DESC_ADDR_LSB +: `AA_HAW-2], descriptor_i[`AA_WAIT_DESC_DATA]}),
    .ready_o   (ready_o),
    .pop_i     (leaves_q),
    .data_o    ({drains, marker, writes, signals, after, status_addr, status}),
    .valid_o   (queued),
    .empty_o   (none_queued),
    .corrupt_o (corrupt[0])
  );

  // A marker that was passed long ago may seem to lie ahead again. It is then reached
  // when the count comes round to it or, since that may never be, when no request is left.
  wire [COUNT_BITS-1:0] lead    = retirements_q - marker;
  wire                  awaited = seen_q && !reached_q && !passed_q;
  wire                  reached = seen_q && !leaves_q && (reached_q || passed_q || paused_i);
  wire                  room;
  wire                  sent;
  wire                  answered;

  aa_small_write #(.ID(`AA_WRITE_ID_QUEUE)) u_status (
    .clk           (clk),
    .rst           (rst),
    .valid_i       (writing_q),
    .addr_i        ({status_addr, 2'd0}),
    .lock_i        (1'b0),
    .data_i        (status),
    .sent_o        (sent),
    .answered_o    (answered),
    .write_o       (write_o),
    .aw_ready_i    (aw_ready_i),
    .write_reply_i (write_reply_i)
  );

  // Descriptors that await memory's answer to their status word, or to an earlier one.
  reg  [$clog2(REPORTS):0] answers_q;
  wire                     reported;
  wire                     has_word;
  wire                     takes_answer = completes_o && has_word;

  aa_fifo #(.WIDTH(2 + SLOT_BITS), .DEPTH(REPORTS), .REGISTERED(1)) u_reports (
    .clk       (clk),
    .rst       (rst),
    .push_i    (begins_q),
    .data_i    ({writes, signals, after}),
    .ready_o   (room),
    .pop_i     (completes_o),
    .data_o    ({has_word, signals_o, head_o}),
    .valid_o   (reported),
    .empty_o   (written_o),
    .corrupt_o (corrupt[1])
  );

  assign idle_o    = none_queued && written_o && !pause_o;
  assign corrupt_o = |corrupt;

  always @(posedge clk) begin
    arrived_q <= arrived_i;
    retired_q <= retired_i;
    settled_q <= retirements_q == arrivals_q;
    if (arrived_q) arrivals_q <= arrivals_q + 1'b1;
    if (retired_q) retirements_q <= retirements_q + 1'b1;
    if (rst || retired_q) waited_q <= 0;
    else if (awaited && stuck_i && !waited_q[PATIENCE_BITS]) waited_q <= waited_q + 1'b1;

    seen_q    <= queued && !leaves_q;
    passed_q  <= !drains || !lead[COUNT_BITS-1] || settled_q;
    reached_q <= reached;
    begins_q  <= reached && !begins_q && !writing_q && room && !hold_i;
    pause_o   <= pause_o ? !(paused_i && none_queued) : awaited && (hurry_i || waited_q[PATIENCE_BITS]);
    writing_q <= writing_q ? !sent : begins_q && writes;
    leaves_q  <= sent || (begins_q && !writes);

    completes_o <= reported && !completes_o && (!has_word || answers_q != 0);
    if (answered != takes_answer) answers_q <= answered ? answers_q + 1'b1 : answers_q - 1'b1;

    if (rst) begin
      {arrived_q, retired_q, arrivals_q, retirements_q}           <= 0;
      {seen_q, reached_q, begins_q, pause_o, writing_q, leaves_q} <= 0;
      {completes_o, answers_q}                                    <= 0;
    end
  end
endmodule

`default_nettype wire
