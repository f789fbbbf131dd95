`include "aa_include.vh"
`default_nettype none

// Retires requests in the order of their turns, one a cycle, each once memory
// has answered all that it asked. Retiring publishes a request's record, so
// TAIL never passes a write that has not been answered. A fence or a device
// interrupt also waits until the logs have caught up, notify words included.
//
// It waits for memory and the logs alone, never for an output of the unit.
module aa_retire #(
  parameter DEPTH = `AA_RETIRE_DEPTH
) (
  input  wire                       clk,
  input  wire                       rst,
  output wire                       empty_o,

  input  wire                       push_i,                // only while ready_o
  input  wire [`AA_TICKET_BITS-1:0] ticket_i,
  output wire                       ready_o,

  // Three streams of outcomes, each in the order of the tickets that await it.
  input  wire                       put_done_i,
  input  wire                       put_failed_i,
  input  wire                       put_record_failed_i,
  input  wire                       fetch_done_i,
  input  wire                       fetch_failed_i,
  input  wire                       record_done_i,
  input  wire                       record_failed_i,

  output wire                       log_valid_o,           // a record or a parked flush, until log_ready_i
  output wire [`AA_LOG_BITS-1:0]    log_o,
  output wire                       log_parked_o,
  output wire [7:0]                 log_units_o,           // or the flush's slot
  output wire                       log_failed_o,          // memory failed the record, or the put that it records
  input  wire                       log_ready_i,
  input  wire                       logs_settled_i,

  output wire                       fence_o,               // pulses as a request retires
  output wire                       posted_o,
  output wire                       memory_error_o
);
  // Implementation
  wire [`AA_TICKET_BITS-1:0] ticket;
  wire                       queued;
  wire                       retire;

  aa_fifo #(.WIDTH(`AA_TICKET_BITS), .DEPTH(DEPTH)) u_tickets (
    .clk     (clk),
    .rst     (rst),
    .push_i  (push_i),
    .data_i  (ticket_i),
    .ready_o (ready_o),
    .pop_i   (retire),
    .data_o  (ticket),
    .valid_o (queued)
  );

  // An outcome has a ticket, so these queues always have room.
  wire [2:0] awaited = {ticket[`AA_TICKET_RECORD_JOB], ticket[`AA_TICKET_FETCH], ticket[`AA_TICKET_PUT_JOB]};
  wire [2:0] known;
  wire [2:0] unused_ready;
  wire       put_failed;
  wire       put_record_failed;
  wire       fetch_failed;
  wire       record_failed;

  aa_fifo #(.WIDTH(2), .DEPTH(DEPTH)) u_puts (
    .clk     (clk),
    .rst     (rst),
    .push_i  (put_done_i),
    .data_i  ({put_failed_i, put_record_failed_i}),
    .ready_o (unused_ready[0]),
    .pop_i   (retire && awaited[0]),
    .data_o  ({put_failed, put_record_failed}),
    .valid_o (known[0])
  );

  aa_fifo #(.WIDTH(1), .DEPTH(DEPTH)) u_fetches (
    .clk     (clk),
    .rst     (rst),
    .push_i  (fetch_done_i),
    .data_i  (fetch_failed_i),
    .ready_o (unused_ready[1]),
    .pop_i   (retire && awaited[1]),
    .data_o  (fetch_failed),
    .valid_o (known[1])
  );

  aa_fifo #(.WIDTH(1), .DEPTH(DEPTH)) u_records (
    .clk     (clk),
    .rst     (rst),
    .push_i  (record_done_i),
    .data_i  (record_failed_i),
    .ready_o (unused_ready[2]),
    .pop_i   (retire && awaited[2]),
    .data_o  (record_failed),
    .valid_o (known[2])
  );

  wire finished = queued && &(known | ~awaited);
  wire for_log  = ticket[`AA_TICKET_PUBLISH] || ticket[`AA_TICKET_PARKED];
  wire ordering = ticket[`AA_TICKET_FENCE] || ticket[`AA_TICKET_INTERRUPT];

  assign retire  = finished && (!for_log || log_ready_i) && (!ordering || logs_settled_i);
  assign empty_o = !queued;

  assign log_valid_o  = finished && for_log;
  assign log_o        = ticket[`AA_TICKET_LOG];
  assign log_parked_o = ticket[`AA_TICKET_PARKED];
  assign log_units_o  = ticket[`AA_TICKET_UNITS];
  assign log_failed_o = (awaited[0] && (put_failed || put_record_failed)) || (awaited[2] && record_failed);

  assign fence_o        = retire && ticket[`AA_TICKET_FENCE];
  assign posted_o       = retire && ticket[`AA_TICKET_POSTED];
  assign memory_error_o = retire && ((awaited[0] && put_failed) || (awaited[1] && fetch_failed));
endmodule

`default_nettype wire
