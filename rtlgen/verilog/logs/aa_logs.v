`include "aa_include.vh"
`default_nettype none

// The access logs and their flush slots (architecture.md sections 8 to 10). The
// tables have two ports. One shows, in the same cycle, the log of the request at
// its turn; aa_log_port shares the other among everything else.
module aa_logs (
  input  wire                              clk,
  input  wire                              rst,
  output wire                              clearing_o,      // after reset
  output wire                              settled_o,       // no record is being published or notified
  output wire                              idle_o,          // nothing will happen here, time limits apart
  output wire                              parked_o,        // some flush is

  input  wire                              reg_read_i,      // see aa_reg_port
  input  wire                              reg_write_i,
  input  wire [22:0]                       reg_addr_i,
  input  wire [31:0]                       reg_wdata_i,
  output wire [31:0]                       reg_rdata_o,
  input  wire [15:0]                       id_i,            // LINK_CTL
  input  wire                              ido_i,
  input  wire                              tick_i,          // see aa_timer
  input  wire                              retime_i,

  input  wire [9:0]                        turn_log_i,      // see aa_turn and aa_orders
  input  wire [15:0]                       turn_domain_i,
  input  wire [7:0]                        turn_units_i,
  output wire                              turn_busy_o,
  output wire                              turn_enabled_o,
  output wire                              turn_foreign_o,
  output wire                              turn_fits_o,
  output wire                              turn_drops_o,
  output wire                              turn_lossy_o,
  output wire                              turn_failed_o,
  output wire                              turn_consumed_o,
  output wire [`AA_PLACE_BITS-1:0]         turn_place_o,
  output wire [31:0]                       turn_dropped_o,
  input  wire                              turn_claim_i,
  input  wire                              turn_drop_i,
  input  wire                              turn_lose_i,

  output wire                              slot_free_o,     // see aa_flush
  output wire [7:0]                        free_slot_o,
  output wire                              slot_releasing_o,
  input  wire                              park_i,
  input  wire [`AA_ANSWER_PARKED_BITS-1:0] park_answer_i,
  output wire                              flush_valid_o,
  output wire [`AA_ANSWER_BITS-1:0]        flush_answer_o,
  input  wire                              flush_ready_i,

  input  wire                              retire_valid_i,  // see aa_retire
  input  wire [`AA_LOG_BITS-1:0]           retire_log_i,
  input  wire                              retire_parked_i,
  input  wire [7:0]                        retire_units_i,
  input  wire                              retire_failed_i,
  output wire                              retire_ready_o,

  output wire                              message_valid_o,
  output wire [`AA_MESSAGE_BITS-1:0]       message_o,
  input  wire                              message_ready_i,

  output wire                              aw_valid_o,
  output wire [`AA_BURST_BITS-1:0]         aw_burst_o,
  input  wire                              aw_ready_i,
  output wire                              w_valid_o,
  output wire [`AA_DATA_WIDTH-1:0]         w_data_o,
  output wire [`AA_DATA_WIDTH/8-1:0]       w_strb_o,
  output wire                              w_last_o,
  input  wire                              w_ready_i,
  input  wire                              b_valid_i
);
  generate
    if (`AA_LOGS != 0) begin : g_logs
      // From u_port.
      wire [31:0]             table_rdata;
      wire                    irq_ready;
      wire                    notify_ready;
      wire [`AA_LOG_BITS-1:0] op_log;
      wire                    op_read;
      wire                    op_write;
      wire                    op_irq;
      wire                    op_notify;
      wire                    op_publish;
      wire                    op_parked;
      wire [22:0]             op_offset;
      wire [7:0]              op_units;
      wire                    op_failed;
      wire                    port_settled;

      // From u_setup.
      wire [31:0]                   setup_rdata;
      wire                          start;
      wire                          stop;
      wire                          enabled;
      wire [4:0]                    size;
      wire                          notifies;
      wire [`AA_HAW-1:0]            notify_addr;
      wire [`AA_MESSAGE_BITS-1:0]   log_message;
      wire [31:0]                   threshold;
      wire [4:0]                    turn_size;
      wire [`AA_HOST_PAGE_BITS-1:0] turn_base;

      // From u_ring.
      wire [31:0]               ring_rdata;
      wire [`AA_COUNT_BITS-1:0] head;
      wire [`AA_COUNT_BITS-1:0] tail;
      wire [`AA_COUNT_BITS-1:0] next_head;
      wire [`AA_COUNT_BITS-1:0] next_tail;
      wire                      next_failed;
      wire                      consumed;
      wire                      published;
      wire                      stopped;

      // From u_claim.
      wire [31:0]               claim_rdata;
      wire [`AA_COUNT_BITS-1:0] turn_claimed;
      wire                      turn_lost;

      // From u_notify.
      wire                    notify_idle;
      wire                    notify_valid;
      wire [`AA_LOG_BITS-1:0] notify_log;

      // From u_irq.
      wire                    irq_idle;
      wire                    irq_valid;
      wire [`AA_LOG_BITS-1:0] irq_log;
      wire [`AA_LOG_BITS-1:0] tested_log;
      wire [31:0]             arm_rdata;

      // From u_flush.
      wire has_parked;

      wire [`AA_LOG_BITS-1:0]   turn_log = turn_log_i[`AA_LOG_BITS-1:0];
      wire [`AA_COUNT_BITS-1:0] new_head = reg_wdata_i[31:`AA_UNIT_SHIFT];

      assign reg_rdata_o  = table_rdata | arm_rdata;
      assign settled_o    = port_settled && notify_idle;
      assign idle_o       = settled_o && irq_idle && !slot_releasing_o;
      assign turn_lossy_o = turn_drops_o || turn_lost || turn_failed_o;

      aa_log_port u_port (
        .clk             (clk),
        .rst             (rst),
        .reg_read_i      (reg_read_i),
        .reg_write_i     (reg_write_i),
        .reg_addr_i      (reg_addr_i),
        .reg_rdata_o     (table_rdata),
        .irq_valid_i     (irq_valid),
        .irq_log_i       (irq_log),
        .irq_ready_o     (irq_ready),
        .notify_valid_i  (notify_valid),
        .notify_log_i    (notify_log),
        .notify_ready_o  (notify_ready),
        .retire_valid_i  (retire_valid_i),
        .retire_log_i    (retire_log_i),
        .retire_parked_i (retire_parked_i),
        .retire_units_i  (retire_units_i),
        .retire_failed_i (retire_failed_i),
        .retire_ready_o  (retire_ready_o),
        .log_o           (op_log),
        .clear_o         (clearing_o),
        .read_o          (op_read),
        .write_o         (op_write),
        .irq_o           (op_irq),
        .notify_o        (op_notify),
        .publish_o       (op_publish),
        .parked_o        (op_parked),
        .offset_o        (op_offset),
        .units_o         (op_units),
        .failed_o        (op_failed),
        .rdata_i         (setup_rdata | ring_rdata | claim_rdata),
        .changing_o      (turn_busy_o),
        .settled_o       (port_settled)
      );

      aa_log_setup u_setup (
        .clk            (clk),
        .log_i          (op_log),
        .clear_i        (clearing_o),
        .write_i        (op_write),
        .offset_i       (op_offset),
        .wdata_i        (reg_wdata_i),
        .rdata_o        (setup_rdata),
        .start_o        (start),
        .stop_o         (stop),
        .enabled_o      (enabled),
        .size_o         (size),
        .notify_o       (notifies),
        .notify_addr_o  (notify_addr),
        .message_o      (log_message),
        .threshold_o    (threshold),
        .turn_log_i     (turn_log_i),
        .turn_domain_i  (turn_domain_i),
        .turn_enabled_o (turn_enabled_o),
        .turn_foreign_o (turn_foreign_o),
        .turn_drop_o    (turn_drops_o),
        .turn_size_o    (turn_size),
        .turn_base_o    (turn_base)
      );

      aa_log_ring u_ring (
        .clk           (clk),
        .log_i         (op_log),
        .clear_i       (clearing_o),
        .write_i       (op_write),
        .offset_i      (op_offset),
        .wdata_i       (reg_wdata_i),
        .rdata_o       (ring_rdata),
        .publish_i     (op_publish),
        .units_i       (op_units),
        .failed_i      (op_failed),
        .enabled_i     (enabled),
        .start_i       (start),
        .head_o        (head),
        .tail_o        (tail),
        .next_head_o   (next_head),
        .next_tail_o   (next_tail),
        .next_failed_o (next_failed),
        .consumed_o    (consumed),
        .published_o   (published),
        .stopped_o     (stopped),
        .turn_log_i    (turn_log),
        .turn_failed_o (turn_failed_o)
      );

      aa_log_claim u_claim (
        .clk          (clk),
        .log_i        (op_log),
        .clear_i      (clearing_o),
        .write_i      (op_write),
        .offset_i     (op_offset),
        .wdata_lost_i (reg_wdata_i[`AA_LOG_STATUS_LOST]),
        .rdata_o      (claim_rdata),
        .start_i      (start),
        .head_i       (head),
        .consumed_i   (consumed),
        .new_head_i   (new_head),
        .turn_log_i   (turn_log),
        .turn_base_i  (turn_base),
        .turn_size_i  (turn_size),
        .units_i      (turn_units_i),
        .fits_o       (turn_fits_o),
        .place_o      (turn_place_o),
        .claimed_o    (turn_claimed),
        .consumed_o   (turn_consumed_o),
        .dropped_o    (turn_dropped_o),
        .lost_o       (turn_lost),
        .claim_i      (turn_claim_i),
        .drop_i       (turn_drop_i),
        .lose_i       (turn_lose_i)
      );

      aa_log_notify u_notify (
        .clk           (clk),
        .rst           (rst),
        .idle_o        (notify_idle),
        .fetch_valid_o (notify_valid),
        .fetch_log_o   (notify_log),
        .fetch_ready_i (notify_ready),
        .log_i         (op_log),
        .clear_i       (clearing_o),
        .published_i   (published && notifies),
        .fetched_i     (op_notify),
        .addr_i        (notify_addr),
        .tail_i        (tail),
        .aw_valid_o    (aw_valid_o),
        .aw_burst_o    (aw_burst_o),
        .aw_ready_i    (aw_ready_i),
        .w_valid_o     (w_valid_o),
        .w_data_o      (w_data_o),
        .w_strb_o      (w_strb_o),
        .w_last_o      (w_last_o),
        .w_ready_i     (w_ready_i),
        .b_valid_i     (b_valid_i)
      );

      aa_log_irq u_irq (
        .clk             (clk),
        .rst             (rst),
        .idle_o          (irq_idle),
        .fetch_valid_o   (irq_valid),
        .fetch_log_o     (irq_log),
        .fetch_ready_i   (irq_ready),
        .log_i           (op_log),
        .clear_i         (clearing_o),
        .read_i          (op_read),
        .write_i         (op_write),
        .offset_i        (op_offset),
        .wdata_armed_i   (reg_wdata_i[`AA_ARM_ARMED]),
        .retired_i       (op_publish || op_parked),
        .fetched_i       (op_irq),
        .message_i       (log_message),
        .enabled_i       (enabled && !stop),
        .size_i          (size),
        .threshold_i     (threshold),
        .head_i          (next_head),
        .tail_i          (next_tail),
        .failed_i        (next_failed),
        .tested_log_o    (tested_log),
        .has_parked_i    (has_parked),
        .rdata_o         (arm_rdata),
        .message_valid_o (message_valid_o),
        .message_o       (message_o),
        .message_ready_i (message_ready_i)
      );

      aa_flush u_flush (
        .clk            (clk),
        .rst            (rst),
        .parked_o       (parked_o),
        .releasing_o    (slot_releasing_o),
        .free_o         (slot_free_o),
        .free_slot_o    (free_slot_o),
        .park_i         (park_i),
        .park_log_i     (turn_log),
        .park_mark_i    (turn_claimed),
        .park_answer_i  (park_answer_i),
        .settle_i       (op_parked),
        .settle_slot_i  (op_units),
        .event_log_i    (op_log),
        .consumed_i     (consumed),
        .stopped_i      (stopped),
        .disabled_i     (stop),
        .event_count_i  (op_publish ? tail : new_head),
        .tick_i         (tick_i),
        .retime_i       (retime_i),
        .id_i           (id_i),
        .ido_i          (ido_i),
        .query_log_i    (tested_log),
        .query_parked_o (has_parked),
        .answer_valid_o (flush_valid_o),
        .answer_o       (flush_answer_o),
        .answer_ready_i (flush_ready_i)
      );
    end else begin : g_no_logs
      wire unused = &{
        clk, rst, reg_read_i, reg_write_i, reg_addr_i, reg_wdata_i, id_i, ido_i, tick_i, retime_i, turn_log_i,
        turn_domain_i, turn_units_i, turn_claim_i, turn_drop_i, turn_lose_i, park_i, park_answer_i,
        flush_ready_i, retire_valid_i, retire_log_i, retire_parked_i, retire_units_i, retire_failed_i,
        message_ready_i, aw_ready_i, w_ready_i, b_valid_i
      };

      assign clearing_o       = 1'b0;
      assign settled_o        = 1'b1;
      assign idle_o           = 1'b1;
      assign parked_o         = 1'b0;
      assign reg_rdata_o      = 0;
      assign turn_busy_o      = 1'b0;
      assign turn_enabled_o   = 1'b0;
      assign turn_foreign_o   = 1'b0;
      assign turn_fits_o      = 1'b0;
      assign turn_drops_o     = 1'b0;
      assign turn_lossy_o     = 1'b0;
      assign turn_failed_o    = 1'b0;
      assign turn_consumed_o  = 1'b0;
      assign turn_place_o     = 0;
      assign turn_dropped_o   = 0;
      assign slot_free_o      = 1'b0;
      assign free_slot_o      = 0;
      assign slot_releasing_o = 1'b0;
      assign flush_valid_o    = 1'b0;
      assign flush_answer_o   = 0;
      assign retire_ready_o   = 1'b0;
      assign message_valid_o  = 1'b0;
      assign message_o        = 0;
      assign aw_valid_o       = 1'b0;
      assign aw_burst_o       = 0;
      assign w_valid_o        = 1'b0;
      assign w_data_o         = 0;
      assign w_strb_o         = 0;
      assign w_last_o         = 1'b0;
    end
  endgenerate
endmodule

`default_nettype wire
