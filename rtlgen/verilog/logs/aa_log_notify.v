`include "aa_include.vh"
`default_nettype none

// Writes TAIL to the notify word of each log that has published. A log is
// queued at most once, and its TAIL is read only when its write is about to
// leave, so values are skipped but never the latest. The writes share an ID and
// so stay in order. Only a few are in flight at once, which bounds their share
// of the write channel.
module aa_log_notify #(
  parameter LOG_BITS  = `AA_LOG_BITS,
  parameter IN_FLIGHT = `AA_NOTIFY_WRITES
) (
  input  wire                        clk,
  input  wire                        rst,
  output wire                        idle_o,

  output wire                        fetch_valid_o,  // asks aa_log_port for an operation
  output wire [LOG_BITS-1:0]         fetch_log_o,
  input  wire                        fetch_ready_i,

  input  wire [LOG_BITS-1:0]         log_i,          // see aa_log_port
  input  wire                        clear_i,
  input  wire                        published_i,    // by a log with NOTIFY
  input  wire                        fetched_i,
  input  wire [`AA_HAW-1:0]          addr_i,
  input  wire [`AA_COUNT_BITS-1:0]   tail_i,

  output wire                        aw_valid_o,
  output wire [`AA_BURST_BITS-1:0]   aw_burst_o,
  input  wire                        aw_ready_i,
  output wire                        w_valid_o,
  output wire [`AA_DATA_WIDTH-1:0]   w_data_o,
  output wire [`AA_DATA_WIDTH/8-1:0] w_strb_o,
  output wire                        w_last_o,
  input  wire                        w_ready_i,
  input  wire                        b_valid_i
);
  // Implementation
  localparam LOGS = 1 << LOG_BITS;

  reg                       queued [0:LOGS-1];
  reg                       writing_q;
  reg [`AA_HAW-1:0]         addr_q;
  reg [`AA_COUNT_BITS-1:0]  tail_q;
  reg [$clog2(IN_FLIGHT):0] in_flight_q;  // counted from the fetch

  wire any_queued;
  wire unused_ready;
  wire fetch = fetch_valid_o && fetch_ready_i;
  wire sent;

  aa_fifo #(.WIDTH(LOG_BITS), .DEPTH(LOGS)) u_queue (
    .clk     (clk),
    .rst     (rst),
    .push_i  (published_i && !queued[log_i]),
    .data_i  (log_i),
    .ready_o (unused_ready),
    .pop_i   (fetch),
    .data_o  (fetch_log_o),
    .valid_o (any_queued)
  );

  aa_small_write u_write (
    .clk        (clk),
    .rst        (rst),
    .valid_i    (writing_q),
    .addr_i     (addr_q),
    .size_i     (3'd2),
    .lock_i     (1'b0),
    .data_i     ({96'd0, tail_q, {`AA_UNIT_SHIFT{1'b0}}}),
    .sent_o     (sent),
    .aw_valid_o (aw_valid_o),
    .aw_burst_o (aw_burst_o),
    .aw_ready_i (aw_ready_i),
    .w_valid_o  (w_valid_o),
    .w_data_o   (w_data_o),
    .w_strb_o   (w_strb_o),
    .w_last_o   (w_last_o),
    .w_ready_i  (w_ready_i)
  );

  assign fetch_valid_o = any_queued && !fetched_i && !writing_q && in_flight_q != IN_FLIGHT;
  assign idle_o        = !any_queued && in_flight_q == 0;

  always @(posedge clk) begin
    if (clear_i || published_i || fetched_i) queued[log_i] <= published_i;
    if (fetched_i) begin
      addr_q <= addr_i;
      tail_q <= tail_i;
    end
    writing_q <= fetched_i || (writing_q && !sent);
    if (fetch != b_valid_i) in_flight_q <= fetch ? in_flight_q + 1'b1 : in_flight_q - 1'b1;
    if (rst) begin
      writing_q   <= 1'b0;
      in_flight_q <= 0;
    end
  end
endmodule

`default_nettype wire
