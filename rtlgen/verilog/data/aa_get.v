`include "aa_include.vh"
`default_nettype none

// Everything that answers a request: the reader and the atomic unit, which fill
// the get buffer, and the completer and the writer of records, which empty it.
// Released flushes go before the request at its turn.
module aa_get (
  input  wire                        clk,
  input  wire                        rst,
  output wire                        idle_o,           // no completion is owed

  input  wire [`AA_FETCH_BITS-1:0]   fetch_i,          // see aa_turn and aa_orders
  input  wire [10:0]                 span_i,
  input  wire                        read_push_i,
  input  wire                        atomic_push_i,
  output wire                        fetch_ready_o,
  output wire [`AA_POINTER_BITS-1:0] fetch_start_o,
  output wire                        hazard_o,
  output wire                        atomic_busy_o,
  input  wire [`AA_JOB_BITS-1:0]     job_i,
  input  wire                        record_push_i,
  input  wire [`AA_ANSWER_BITS-1:0]  answer_i,
  input  wire                        answer_push_i,
  output wire                        answer_ready_o,

  input  wire                        flush_valid_i,    // see aa_flush
  input  wire [`AA_ANSWER_BITS-1:0]  flush_answer_i,
  output wire                        flush_ready_o,

  input  wire                        put_push_i,       // see aa_reader
  input  wire                        put_done_i,

  output wire                        fetch_done_o,     // see aa_retire
  output wire                        fetch_failed_o,
  output wire                        record_done_o,
  output wire                        record_failed_o,
  input  wire                        release_fence_i,

  input  wire [`AA_POINTER_BITS-1:0] payload_start_i,  // see aa_payload
  output wire                        payload_read_o,
  output wire [`AA_POINTER_BITS-1:0] payload_pointer_o,
  input  wire [31:0]                 payload_dw_i,

  output wire                        get_ar_valid_o,
  output wire [`AA_BURST_BITS-1:0]   get_ar_burst_o,
  input  wire                        get_ar_ready_i,
  input  wire                        get_r_valid_i,
  output wire                        atomic_ar_valid_o,
  output wire [`AA_BURST_BITS-1:0]   atomic_ar_burst_o,
  input  wire                        atomic_ar_ready_i,
  input  wire                        atomic_r_valid_i,
  input  wire [`AA_DATA_WIDTH-1:0]   r_data_i,
  input  wire [1:0]                  r_resp_i,
  input  wire                        r_failed_i,
  input  wire                        r_last_i,

  output wire                        record_aw_valid_o,
  output wire [`AA_BURST_BITS-1:0]   record_aw_burst_o,
  input  wire                        record_aw_ready_i,
  output wire                        record_w_valid_o,
  output wire [`AA_DATA_WIDTH-1:0]   record_w_data_o,
  output wire [`AA_DATA_WIDTH/8-1:0] record_w_strb_o,
  output wire                        record_w_last_o,
  input  wire                        record_w_ready_i,
  input  wire                        record_b_valid_i,
  output wire                        atomic_aw_valid_o,
  output wire [`AA_BURST_BITS-1:0]   atomic_aw_burst_o,
  input  wire                        atomic_aw_ready_i,
  output wire                        atomic_w_valid_o,
  output wire [`AA_DATA_WIDTH-1:0]   atomic_w_data_o,
  output wire [`AA_DATA_WIDTH/8-1:0] atomic_w_strb_o,
  output wire                        atomic_w_last_o,
  input  wire                        atomic_w_ready_i,
  input  wire                        atomic_b_valid_i,
  input  wire [1:0]                  b_resp_i,
  input  wire                        b_failed_i,

  output wire [127:0]                tlp_hdr_o,
  output wire [`AA_DATA_WIDTH-1:0]   tlp_data_o,
  output wire [`AA_LANES-1:0]        tlp_strb_o,
  output wire                        tlp_sop_o,
  output wire                        tlp_eop_o,
  output wire                        tlp_valid_o,
  input  wire                        tlp_ready_i
);
  localparam READERS      = `AA_LOGS != 0 ? 2 : 1;
  localparam POINTER_BITS = `AA_POINTER_BITS;

  // The buffer's read ports: 0 for the completer and 1 for the writer.
  wire [READERS-1:0]                port_idle;
  wire [READERS-1:0]                port_busy;
  wire [READERS-1:0]                port_read;
  wire [READERS*POINTER_BITS-1:0]   port_oldest;
  wire [READERS*POINTER_BITS-1:0]   port_pointer;
  wire [READERS*`AA_DATA_WIDTH-1:0] port_data;
  wire                              records_ready;

  // From u_reader.
  wire        reader_ready;
  wire        read_done;
  wire        read_failed;
  wire        read_unmapped;
  wire [10:0] good_dws;
  wire        read_record;
  wire        clean;

  // From u_atomic.
  wire                      store;
  wire [`AA_DATA_WIDTH-1:0] store_data;
  wire                      atomic_done;
  wire                      atomic_failed;
  wire                      atomic_unmapped;
  wire                      atomic_record;

  // From u_buffer.
  wire                        room;
  wire [`AA_POINTER_BITS-1:0] filled;

  assign fetch_ready_o  = reader_ready && room && records_ready;
  assign answer_ready_o = flush_ready_o && !flush_valid_i;
  assign fetch_done_o   = read_done || atomic_done;
  assign fetch_failed_o = atomic_busy_o ? atomic_failed : read_failed;

  assign port_oldest[POINTER_BITS-1:0] = port_pointer[POINTER_BITS-1:0];

  aa_reader u_reader (
    .clk        (clk),
    .rst        (rst),
    .push_i     (read_push_i),
    .fetch_i    (fetch_i),
    .ready_o    (reader_ready),
    .hazard_o   (hazard_o),
    .put_push_i (put_push_i),
    .put_done_i (put_done_i),
    .done_o     (read_done),
    .failed_o   (read_failed),
    .unmapped_o (read_unmapped),
    .good_dws_o (good_dws),
    .record_o   (read_record),
    .clean_o    (clean),
    .ar_valid_o (get_ar_valid_o),
    .ar_burst_o (get_ar_burst_o),
    .ar_ready_i (get_ar_ready_i),
    .r_valid_i  (get_r_valid_i),
    .r_resp_i   (r_resp_i),
    .r_failed_i (r_failed_i)
  );

  aa_atomic u_atomic (
    .clk               (clk),
    .rst               (rst),
    .start_i           (atomic_push_i),
    .fetch_i           (fetch_i),
    .payload_start_i   (payload_start_i),
    .busy_o            (atomic_busy_o),
    .payload_read_o    (payload_read_o),
    .payload_pointer_o (payload_pointer_o),
    .payload_dw_i      (payload_dw_i),
    .store_o           (store),
    .store_data_o      (store_data),
    .done_o            (atomic_done),
    .failed_o          (atomic_failed),
    .unmapped_o        (atomic_unmapped),
    .record_o          (atomic_record),
    .ar_valid_o        (atomic_ar_valid_o),
    .ar_burst_o        (atomic_ar_burst_o),
    .ar_ready_i        (atomic_ar_ready_i),
    .r_valid_i         (atomic_r_valid_i),
    .r_data_i          (r_data_i),
    .r_resp_i          (r_resp_i),
    .r_last_i          (r_last_i),
    .aw_valid_o        (atomic_aw_valid_o),
    .aw_burst_o        (atomic_aw_burst_o),
    .aw_ready_i        (atomic_aw_ready_i),
    .w_valid_o         (atomic_w_valid_o),
    .w_data_o          (atomic_w_data_o),
    .w_strb_o          (atomic_w_strb_o),
    .w_last_o          (atomic_w_last_o),
    .w_ready_i         (atomic_w_ready_i),
    .b_valid_i         (atomic_b_valid_i),
    .b_resp_i          (b_resp_i)
  );

  aa_get_buffer #(.READERS(READERS)) u_buffer (
    .clk         (clk),
    .rst         (rst),
    .span_i      (span_i),
    .room_o      (room),
    .reserve_i   (read_push_i || atomic_push_i),
    .start_o     (fetch_start_o),
    .fill_i      (get_r_valid_i || store),
    .fill_data_i (store ? store_data : r_data_i),
    .filled_o    (filled),
    .idle_i      (port_idle),
    .busy_i      (port_busy),
    .oldest_i    (port_oldest),
    .read_i      (port_read),
    .pointer_i   (port_pointer),
    .data_o      (port_data)
  );

  aa_completer u_completer (
    .clk             (clk),
    .rst             (rst),
    .idle_o          (idle_o),
    .push_i          (answer_push_i || (flush_valid_i && flush_ready_o)),
    .answer_i        (flush_valid_i ? flush_answer_i : answer_i),
    .ready_o         (flush_ready_o),
    .release_fence_i (release_fence_i),
    .outcome_i       (fetch_done_o),
    .failed_i        (fetch_failed_o),
    .unmapped_i      (atomic_busy_o ? atomic_unmapped : read_unmapped),
    .good_dws_i      (good_dws),
    .clean_i         (clean),
    .filled_i        (filled),
    .buffer_idle_o   (port_idle[0]),
    .buffer_busy_o   (port_busy[0]),
    .read_o          (port_read[0]),
    .pointer_o       (port_pointer[POINTER_BITS-1:0]),
    .data_i          (port_data[`AA_DATA_WIDTH-1:0]),
    .tlp_hdr_o       (tlp_hdr_o),
    .tlp_data_o      (tlp_data_o),
    .tlp_strb_o      (tlp_strb_o),
    .tlp_sop_o       (tlp_sop_o),
    .tlp_eop_o       (tlp_eop_o),
    .tlp_valid_o     (tlp_valid_o),
    .tlp_ready_i     (tlp_ready_i)
  );

  generate
    if (`AA_LOGS != 0) begin : g_records
      // From u_queue.
      wire                    records_empty;
      wire                    writer_push;
      wire [`AA_JOB_BITS-1:0] writer_job;

      // From u_writer.
      wire writer_ready;
      wire unused_put_failed;

      assign port_idle[1] = records_empty && !port_busy[1];

      aa_record_queue u_queue (
        .clk            (clk),
        .rst            (rst),
        .push_i         (record_push_i),
        .job_i          (job_i),
        .ready_o        (records_ready),
        .empty_o        (records_empty),
        .outcome_i      ((read_done && read_record) || (atomic_done && atomic_record)),
        .failed_i       (fetch_failed_o),
        .good_dws_i     (good_dws),
        .writer_push_o  (writer_push),
        .writer_job_o   (writer_job),
        .writer_ready_i (writer_ready)
      );

      aa_writer u_writer (
        .clk             (clk),
        .rst             (rst),
        .push_i          (writer_push),
        .job_i           (writer_job),
        .ready_o         (writer_ready),
        .done_o          (record_done_o),
        .put_failed_o    (unused_put_failed),
        .record_failed_o (record_failed_o),
        .busy_o          (port_busy[1]),
        .oldest_o        (port_oldest[POINTER_BITS +: POINTER_BITS]),
        .read_o          (port_read[1]),
        .pointer_o       (port_pointer[POINTER_BITS +: POINTER_BITS]),
        .data_i          (port_data[`AA_DATA_WIDTH +: `AA_DATA_WIDTH]),
        .aw_valid_o      (record_aw_valid_o),
        .aw_burst_o      (record_aw_burst_o),
        .aw_ready_i      (record_aw_ready_i),
        .w_valid_o       (record_w_valid_o),
        .w_data_o        (record_w_data_o),
        .w_strb_o        (record_w_strb_o),
        .w_last_o        (record_w_last_o),
        .w_ready_i       (record_w_ready_i),
        .b_valid_i       (record_b_valid_i),
        .b_failed_i      (b_failed_i)
      );
    end else begin : g_no_records
      wire unused = &{
        job_i, record_push_i, read_record, atomic_record,
        record_aw_ready_i, record_w_ready_i, record_b_valid_i, b_failed_i
      };

      assign records_ready = 1'b1;
      assign {record_done_o, record_failed_o, record_aw_valid_o, record_w_valid_o, record_w_last_o} = 5'd0;
      assign record_aw_burst_o = 0;
      assign record_w_data_o   = 0;
      assign record_w_strb_o   = 0;
    end
  endgenerate
endmodule

`default_nettype wire
