`include "aa_include.vh"
`default_nettype none

// The Active Access IOMMU. docs/architecture.md says what it does and describes
// these ports; docs/rtl.md says how.
//
//   aa_rx -> aa_translate -> aa_decide -> aa_turn -+-> aa_writer   puts and their records
//                                                  +-> aa_get      gets, atomics, completions
//                                                  +-> aa_retire -> aa_logs, aa_posted
module aa_iommu (
  input  wire                        clk,
  input  wire                        rst,

  input  wire [127:0]                rx_req_tlp_hdr,
  input  wire [`AA_DATA_WIDTH-1:0]   rx_req_tlp_data,
  input  wire [`AA_LANES-1:0]        rx_req_tlp_strb,
  input  wire                        rx_req_tlp_sop,
  input  wire                        rx_req_tlp_eop,
  input  wire                        rx_req_tlp_valid,
  output wire                        rx_req_tlp_ready,

  output wire [127:0]                tx_cpl_tlp_hdr,
  output wire [`AA_DATA_WIDTH-1:0]   tx_cpl_tlp_data,
  output wire [`AA_LANES-1:0]        tx_cpl_tlp_strb,
  output wire                        tx_cpl_tlp_sop,
  output wire                        tx_cpl_tlp_eop,
  output wire                        tx_cpl_tlp_valid,
  input  wire                        tx_cpl_tlp_ready,

  output wire [`AA_AXI_ID_WIDTH-1:0] m_axi_awid,
  output wire [`AA_HAW-1:0]          m_axi_awaddr,
  output wire [7:0]                  m_axi_awlen,
  output wire [2:0]                  m_axi_awsize,
  output wire [1:0]                  m_axi_awburst,
  output wire                        m_axi_awlock,
  output wire [3:0]                  m_axi_awcache,
  output wire [2:0]                  m_axi_awprot,
  output wire                        m_axi_awvalid,
  input  wire                        m_axi_awready,
  output wire [`AA_DATA_WIDTH-1:0]   m_axi_wdata,
  output wire [`AA_DATA_WIDTH/8-1:0] m_axi_wstrb,
  output wire                        m_axi_wlast,
  output wire                        m_axi_wvalid,
  input  wire                        m_axi_wready,
  input  wire [`AA_AXI_ID_WIDTH-1:0] m_axi_bid,
  input  wire [1:0]                  m_axi_bresp,
  input  wire                        m_axi_bvalid,
  output wire                        m_axi_bready,
  output wire [`AA_AXI_ID_WIDTH-1:0] m_axi_arid,
  output wire [`AA_HAW-1:0]          m_axi_araddr,
  output wire [7:0]                  m_axi_arlen,
  output wire [2:0]                  m_axi_arsize,
  output wire [1:0]                  m_axi_arburst,
  output wire                        m_axi_arlock,
  output wire [3:0]                  m_axi_arcache,
  output wire [2:0]                  m_axi_arprot,
  output wire                        m_axi_arvalid,
  input  wire                        m_axi_arready,
  input  wire [`AA_AXI_ID_WIDTH-1:0] m_axi_rid,
  input  wire [`AA_DATA_WIDTH-1:0]   m_axi_rdata,
  input  wire [1:0]                  m_axi_rresp,
  input  wire                        m_axi_rlast,
  input  wire                        m_axi_rvalid,
  output wire                        m_axi_rready,

  input  wire [22:0]                 s_axil_awaddr,
  input  wire [2:0]                  s_axil_awprot,
  input  wire                        s_axil_awvalid,
  output wire                        s_axil_awready,
  input  wire [63:0]                 s_axil_wdata,
  input  wire [7:0]                  s_axil_wstrb,
  input  wire                        s_axil_wvalid,
  output wire                        s_axil_wready,
  output wire [1:0]                  s_axil_bresp,
  output wire                        s_axil_bvalid,
  input  wire                        s_axil_bready,
  input  wire [22:0]                 s_axil_araddr,
  input  wire [2:0]                  s_axil_arprot,
  input  wire                        s_axil_arvalid,
  output wire                        s_axil_arready,
  output wire [63:0]                 s_axil_rdata,
  output wire [1:0]                  s_axil_rresp,
  output wire                        s_axil_rvalid,
  input  wire                        s_axil_rready,

  output wire [63:0]                 irq_addr,
  output wire [31:0]                 irq_data,
  output wire                        irq_valid,
  input  wire                        irq_ready,

  output wire                        quiet,
  output wire                        posted_done
);
  localparam BURST   = `AA_BURST_BITS;
  localparam DATA    = `AA_DATA_WIDTH;
  localparam STRB    = `AA_DATA_WIDTH / 8;
  localparam MESSAGE = `AA_MESSAGE_BITS;

  localparam [3:0] CACHE           = `AA_AXI_CACHE;
  localparam [3:0] CACHE_EXCLUSIVE = `AA_AXI_CACHE_EXCLUSIVE;

  // From the clients of the memory port, by AXI ID, and of the interrupt port.
  wire [`AA_CLIENTS-1:0]       ar_valid;
  wire [`AA_CLIENTS-1:0]       aw_valid;
  wire [`AA_CLIENTS-1:0]       w_valid;
  wire [`AA_CLIENTS-1:0]       w_last;
  wire [`AA_CLIENTS*BURST-1:0] ar_burst;
  wire [`AA_CLIENTS*BURST-1:0] aw_burst;
  wire [`AA_CLIENTS*DATA-1:0]  w_data;
  wire [`AA_CLIENTS*STRB-1:0]  w_strb;
  wire [3:0]                   message_valid;
  wire [4*MESSAGE-1:0]         messages;

  // From u_rx.
  wire                        payload_write;
  wire [`AA_POINTER_BITS-1:0] payload_pointer;
  wire                        request_push;
  wire [`AA_REQUEST_BITS-1:0] rx_request;
  wire                        rx_idle;

  // From u_payload.
  wire [`AA_POINTER_BITS-1:0] payload_oldest;
  wire [`AA_POINTER_BITS-1:0] payload_start;
  wire [`AA_DATA_WIDTH-1:0]   payload_data;

  // From u_translate.
  wire                        translate_idle;
  wire                        request_ready;
  wire                        requests_empty;
  wire                        xlat_valid;
  wire [`AA_REQUEST_BITS-1:0] xlat_request;
  wire [`AA_XLAT_BITS-1:0]    xlat;
  wire                        forgetting;
  wire                        invalidating;
  wire                        context_hit;
  wire                        context_miss;
  wire                        iotlb_hit;
  wire                        iotlb_miss;
  wire                        walk_read;

  // From u_decide.
  wire                        xlat_next;
  wire                        turn_valid;
  wire [`AA_REQUEST_BITS-1:0] turn_request;
  wire [`AA_PLAN_BITS-1:0]    plan;

  // From u_turn.
  wire       turn;
  wire       replay;
  wire       stalled;
  wire       waiting;
  wire       log_claim;
  wire       log_drop;
  wire       log_lose;
  wire [7:0] fault;
  wire       refused;
  wire       recorded;
  wire       parked;
  wire [2:0] flush_status;
  wire       put_push;
  wire       read_push;
  wire       atomic_push;
  wire       record_push;
  wire       answer_push;
  wire       posted_push;
  wire       park;
  wire       fault_push;
  wire       forget;

  // From u_orders.
  wire [`AA_JOB_BITS-1:0]    put_job;
  wire [`AA_JOB_BITS-1:0]    record_job;
  wire [`AA_FETCH_BITS-1:0]  fetch;
  wire [`AA_ANSWER_BITS-1:0] answer;
  wire [`AA_TICKET_BITS-1:0] ticket;

  // From u_pause.
  wire paused;
  wire rewind;
  wire restart;

  // From u_put_writer.
  wire                        put_ready;
  wire                        put_done;
  wire                        put_failed;
  wire                        put_record_failed;
  wire                        writer_busy;
  wire [`AA_POINTER_BITS-1:0] writer_oldest;
  wire                        writer_read;
  wire [`AA_POINTER_BITS-1:0] writer_pointer;

  // From u_get.
  wire                        get_idle;
  wire                        fetch_ready;
  wire [`AA_POINTER_BITS-1:0] fetch_start;
  wire                        hazard;
  wire                        atomic_busy;
  wire                        answer_ready;
  wire                        flush_ready;
  wire                        fetch_done;
  wire                        fetch_failed;
  wire                        record_done;
  wire                        record_failed;
  wire                        atomic_read;
  wire [`AA_POINTER_BITS-1:0] atomic_pointer;

  // From u_retire.
  wire                    retire_empty;
  wire                    ticket_ready;
  wire                    retire_valid;
  wire [`AA_LOG_BITS-1:0] retire_log;
  wire                    retire_parked;
  wire [7:0]              retire_units;
  wire                    retire_failed;
  wire                    fence_retired;
  wire                    posted_retired;
  wire                    memory_error;

  // From u_posted.
  wire posted_idle;
  wire posted_ready;
  wire interrupting;

  // From u_logs.
  wire                       clearing;
  wire                       logs_settled;
  wire                       logs_idle;
  wire                       flush_parked;
  wire [31:0]                logs_rdata;
  wire                       log_busy;
  wire                       log_enabled;
  wire                       log_foreign;
  wire                       log_fits;
  wire                       log_drops;
  wire                       log_lossy;
  wire                       log_failed;
  wire                       log_consumed;
  wire [`AA_PLACE_BITS-1:0]  log_place;
  wire [31:0]                log_dropped;
  wire                       slot_free;
  wire [7:0]                 free_slot;
  wire                       slot_releasing;
  wire                       flush_valid;
  wire [`AA_ANSWER_BITS-1:0] flush_answer;
  wire                       retire_ready;

  // From u_registers.
  wire                          registers_idle;
  wire                          reg_read;
  wire                          reg_write;
  wire [22:0]                   reg_addr;
  wire [31:0]                   reg_wdata;
  wire                          translate;
  wire                          active;
  wire                          legacy;
  wire                          has_root;
  wire [`AA_HOST_PAGE_BITS-1:0] root;
  wire [2:0]                    mps;
  wire                          rcb;
  wire                          ido;
  wire [15:0]                   id;
  wire                          limited;
  wire                          tick;
  wire                          retime;
  wire                          pause;
  wire                          empty_caches;
  wire                          register_inval_valid;
  wire [`AA_INVAL_BITS-1:0]     register_inval;
  wire                          queue_inval_valid;
  wire [`AA_INVAL_BITS-1:0]     queue_inval;

  // From u_axi_read.
  wire [`AA_CLIENTS-1:0]    ar_ready;
  wire [`AA_CLIENTS-1:0]    r_valid;
  wire [`AA_DATA_WIDTH-1:0] r_data;
  wire [1:0]                r_resp;
  wire                      r_failed;
  wire                      r_last;

  // From u_axi_write.
  wire [`AA_CLIENTS-1:0] aw_ready;
  wire [`AA_CLIENTS-1:0] w_ready;
  wire [`AA_CLIENTS-1:0] b_valid;
  wire [1:0]             b_resp;
  wire                   b_failed;

  // From u_irq.
  wire [3:0] message_ready;
  wire [3:0] message_left;
  wire       unused_log_left = message_left[1];

  assign m_axi_awburst = `AA_AXI_BURST_INCR;
  assign m_axi_awcache = m_axi_awlock ? CACHE_EXCLUSIVE : CACHE;
  assign m_axi_awprot  = `AA_AXI_PROT;
  assign m_axi_bready  = 1'b1;
  assign m_axi_arburst = `AA_AXI_BURST_INCR;
  assign m_axi_arcache = m_axi_arlock ? CACHE_EXCLUSIVE : CACHE;
  assign m_axi_arprot  = `AA_AXI_PROT;
  assign m_axi_rready  = 1'b1;
  assign s_axil_rresp  = `AA_RESP_OKAY;
  wire unused_prot = &{s_axil_awprot, s_axil_arprot};

  wire [63:0] turn_addr = turn_request[`AA_REQUEST_ADDR];
  wire        unused_turn_addr = &turn_addr[63:`AA_IOVA_BITS];

  // Every request that has had its turn has finished with memory.
  wire drained = retire_empty && logs_settled;

  // A waiting request, those behind it and parked flushes are not in flight,
  // unless a time limit is running.
  wire no_request = waiting ? translate_idle : requests_empty && rx_idle && !forgetting;
  assign quiet = no_request && retire_empty && get_idle && posted_idle && logs_idle && registers_idle
              && !irq_valid && !(limited && (waiting || flush_parked));

  aa_rx u_rx (
    .clk               (clk),
    .rst               (rst),
    .tlp_hdr_i         (rx_req_tlp_hdr),
    .tlp_data_i        (rx_req_tlp_data[31:0]),
    .tlp_strb_i        (rx_req_tlp_strb),
    .tlp_sop_i         (rx_req_tlp_sop),
    .tlp_eop_i         (rx_req_tlp_eop),
    .tlp_valid_i       (rx_req_tlp_valid),
    .tlp_ready_o       (rx_req_tlp_ready),
    .payload_write_o   (payload_write),
    .payload_pointer_o (payload_pointer),
    .payload_oldest_i  (payload_oldest),
    .request_push_o    (request_push),
    .request_o         (rx_request),
    .request_ready_i   (request_ready),
    .idle_o            (rx_idle)
  );

  aa_payload u_payload (
    .clk              (clk),
    .rst              (rst),
    .write_i          (payload_write),
    .write_pointer_i  (payload_pointer),
    .write_data_i     (rx_req_tlp_data),
    .oldest_o         (payload_oldest),
    .turn_i           (turn),
    .turn_end_i       (turn_request[`AA_REQUEST_PAYLOAD_END]),
    .turn_start_o     (payload_start),
    .writer_busy_i    (writer_busy),
    .writer_oldest_i  (writer_oldest),
    .writer_read_i    (writer_read),
    .writer_pointer_i (writer_pointer),
    .atomic_busy_i    (atomic_busy),
    .atomic_read_i    (atomic_read),
    .atomic_pointer_i (atomic_pointer),
    .data_o           (payload_data)
  );

  aa_translate u_translate (
    .clk                    (clk),
    .rst                    (rst),
    .translate_i            (translate),
    .active_i               (active),
    .legacy_i               (legacy),
    .has_root_i             (has_root),
    .root_i                 (root),
    .mps_i                  (mps),
    .rcb_i                  (rcb),
    .rewind_i               (rewind),
    .restart_i              (restart),
    .idle_o                 (translate_idle),
    .push_i                 (request_push),
    .request_i              (rx_request),
    .ready_o                (request_ready),
    .empty_o                (requests_empty),
    .turn_i                 (turn),
    .valid_o                (xlat_valid),
    .request_o              (xlat_request),
    .xlat_o                 (xlat),
    .next_i                 (xlat_next),
    .forget_i               (forget),
    .forget_sid_i           (turn_request[`AA_REQUEST_SID]),
    .forgetting_o           (forgetting),
    .empty_caches_i         (empty_caches),
    .register_inval_valid_i (register_inval_valid),
    .register_inval_i       (register_inval),
    .queue_inval_valid_i    (queue_inval_valid),
    .queue_inval_i          (queue_inval),
    .invalidating_o         (invalidating),
    .context_hit_o          (context_hit),
    .context_miss_o         (context_miss),
    .iotlb_hit_o            (iotlb_hit),
    .iotlb_miss_o           (iotlb_miss),
    .walk_read_o            (walk_read),
    .context_ar_valid_o     (ar_valid[`AA_READ_ID_CONTEXT]),
    .context_ar_burst_o     (ar_burst[`AA_READ_ID_CONTEXT*BURST +: BURST]),
    .context_ar_ready_i     (ar_ready[`AA_READ_ID_CONTEXT]),
    .context_r_valid_i      (r_valid[`AA_READ_ID_CONTEXT]),
    .walk_ar_valid_o        (ar_valid[`AA_READ_ID_WALK]),
    .walk_ar_burst_o        (ar_burst[`AA_READ_ID_WALK*BURST +: BURST]),
    .walk_ar_ready_i        (ar_ready[`AA_READ_ID_WALK]),
    .walk_r_valid_i         (r_valid[`AA_READ_ID_WALK]),
    .r_data_i               (r_data),
    .r_resp_i               (r_resp),
    .r_failed_i             (r_failed),
    .r_last_i               (r_last)
  );

  aa_decide u_decide (
    .clk       (clk),
    .rst       (rst),
    .rewind_i  (rewind),
    .valid_i   (xlat_valid),
    .request_i (xlat_request),
    .xlat_i    (xlat),
    .next_o    (xlat_next),
    .valid_o   (turn_valid),
    .request_o (turn_request),
    .plan_o    (plan),
    .turn_i    (turn)
  );

  aa_turn u_turn (
    .clk              (clk),
    .rst              (rst),
    .valid_i          (turn_valid),
    .plan_i           (plan),
    .posted_i         (turn_request[`AA_REQUEST_POSTED]),
    .non_posted_i     (turn_request[`AA_REQUEST_NON_POSTED]),
    .relaxed_i        (turn_request[`AA_REQUEST_RELAXED]),
    .rewind_i         (rewind),
    .turn_o           (turn),
    .replay_o         (replay),
    .stalled_o        (stalled),
    .waiting_o        (waiting),
    .log_busy_i       (log_busy),
    .log_enabled_i    (log_enabled),
    .log_foreign_i    (log_foreign),
    .log_fits_i       (log_fits),
    .log_drops_i      (log_drops),
    .log_lossy_i      (log_lossy),
    .log_failed_i     (log_failed),
    .log_consumed_i   (log_consumed),
    .log_claim_o      (log_claim),
    .log_drop_o       (log_drop),
    .log_lose_o       (log_lose),
    .tick_i           (tick),
    .retime_i         (retime),
    .ticket_ready_i   (ticket_ready),
    .posted_ready_i   (posted_ready),
    .answer_ready_i   (answer_ready),
    .put_ready_i      (put_ready),
    .fetch_ready_i    (fetch_ready),
    .hazard_i         (hazard),
    .atomic_busy_i    (atomic_busy),
    .interrupting_i   (interrupting),
    .forgetting_i     (forgetting),
    .drained_i        (drained),
    .slot_free_i      (slot_free),
    .slot_releasing_i (slot_releasing),
    .fault_o          (fault),
    .refused_o        (refused),
    .recorded_o       (recorded),
    .parked_o         (parked),
    .flush_status_o   (flush_status),
    .put_push_o       (put_push),
    .read_push_o      (read_push),
    .atomic_push_o    (atomic_push),
    .record_push_o    (record_push),
    .answer_push_o    (answer_push),
    .posted_push_o    (posted_push),
    .park_o           (park),
    .fault_push_o     (fault_push),
    .forget_o         (forget)
  );

  aa_orders u_orders (
    .request_i       (turn_request),
    .plan_i          (plan),
    .refused_i       (refused),
    .recorded_i      (recorded),
    .parked_i        (parked),
    .flush_status_i  (flush_status),
    .place_i         (log_place),
    .dropped_i       (log_dropped),
    .slot_i          (free_slot),
    .payload_start_i (payload_start),
    .fetch_start_i   (fetch_start),
    .id_i            (id),
    .ido_i           (ido),
    .mps_i           (mps),
    .rcb_i           (rcb),
    .put_job_o       (put_job),
    .record_job_o    (record_job),
    .fetch_o         (fetch),
    .answer_o        (answer),
    .ticket_o        (ticket)
  );

  aa_pause u_pause (
    .clk              (clk),
    .rst              (rst),
    .pause_i          (pause),
    .paused_o         (paused),
    .replay_i         (replay),
    .turn_i           (turn),
    .no_turn_due_i    (requests_empty || stalled || waiting),
    .translate_idle_i (translate_idle),
    .drained_i        (drained),
    .rewind_o         (rewind),
    .restart_o        (restart)
  );

  aa_writer u_put_writer (
    .clk             (clk),
    .rst             (rst),
    .push_i          (put_push),
    .job_i           (put_job),
    .ready_o         (put_ready),
    .done_o          (put_done),
    .put_failed_o    (put_failed),
    .record_failed_o (put_record_failed),
    .busy_o          (writer_busy),
    .oldest_o        (writer_oldest),
    .read_o          (writer_read),
    .pointer_o       (writer_pointer),
    .data_i          (payload_data),
    .aw_valid_o      (aw_valid[`AA_WRITE_ID_PUT]),
    .aw_burst_o      (aw_burst[`AA_WRITE_ID_PUT*BURST +: BURST]),
    .aw_ready_i      (aw_ready[`AA_WRITE_ID_PUT]),
    .w_valid_o       (w_valid[`AA_WRITE_ID_PUT]),
    .w_data_o        (w_data[`AA_WRITE_ID_PUT*DATA +: DATA]),
    .w_strb_o        (w_strb[`AA_WRITE_ID_PUT*STRB +: STRB]),
    .w_last_o        (w_last[`AA_WRITE_ID_PUT]),
    .w_ready_i       (w_ready[`AA_WRITE_ID_PUT]),
    .b_valid_i       (b_valid[`AA_WRITE_ID_PUT]),
    .b_failed_i      (b_failed)
  );

  aa_get u_get (
    .clk               (clk),
    .rst               (rst),
    .idle_o            (get_idle),
    .fetch_i           (fetch),
    .span_i            (plan[`AA_PLAN_SPAN]),
    .read_push_i       (read_push),
    .atomic_push_i     (atomic_push),
    .fetch_ready_o     (fetch_ready),
    .fetch_start_o     (fetch_start),
    .hazard_o          (hazard),
    .atomic_busy_o     (atomic_busy),
    .job_i             (record_job),
    .record_push_i     (record_push),
    .answer_i          (answer),
    .answer_push_i     (answer_push),
    .answer_ready_o    (answer_ready),
    .flush_valid_i     (flush_valid),
    .flush_answer_i    (flush_answer),
    .flush_ready_o     (flush_ready),
    .put_push_i        (put_push),
    .put_done_i        (put_done),
    .fetch_done_o      (fetch_done),
    .fetch_failed_o    (fetch_failed),
    .record_done_o     (record_done),
    .record_failed_o   (record_failed),
    .release_fence_i   (fence_retired),
    .payload_start_i   (payload_start),
    .payload_read_o    (atomic_read),
    .payload_pointer_o (atomic_pointer),
    .payload_dw_i      (payload_data[31:0]),
    .get_ar_valid_o    (ar_valid[`AA_READ_ID_GET]),
    .get_ar_burst_o    (ar_burst[`AA_READ_ID_GET*BURST +: BURST]),
    .get_ar_ready_i    (ar_ready[`AA_READ_ID_GET]),
    .get_r_valid_i     (r_valid[`AA_READ_ID_GET]),
    .atomic_ar_valid_o (ar_valid[`AA_READ_ID_ATOMIC]),
    .atomic_ar_burst_o (ar_burst[`AA_READ_ID_ATOMIC*BURST +: BURST]),
    .atomic_ar_ready_i (ar_ready[`AA_READ_ID_ATOMIC]),
    .atomic_r_valid_i  (r_valid[`AA_READ_ID_ATOMIC]),
    .r_data_i          (r_data),
    .r_resp_i          (r_resp),
    .r_failed_i        (r_failed),
    .r_last_i          (r_last),
    .record_aw_valid_o (aw_valid[`AA_WRITE_ID_RECORD]),
    .record_aw_burst_o (aw_burst[`AA_WRITE_ID_RECORD*BURST +: BURST]),
    .record_aw_ready_i (aw_ready[`AA_WRITE_ID_RECORD]),
    .record_w_valid_o  (w_valid[`AA_WRITE_ID_RECORD]),
    .record_w_data_o   (w_data[`AA_WRITE_ID_RECORD*DATA +: DATA]),
    .record_w_strb_o   (w_strb[`AA_WRITE_ID_RECORD*STRB +: STRB]),
    .record_w_last_o   (w_last[`AA_WRITE_ID_RECORD]),
    .record_w_ready_i  (w_ready[`AA_WRITE_ID_RECORD]),
    .record_b_valid_i  (b_valid[`AA_WRITE_ID_RECORD]),
    .atomic_aw_valid_o (aw_valid[`AA_WRITE_ID_ATOMIC]),
    .atomic_aw_burst_o (aw_burst[`AA_WRITE_ID_ATOMIC*BURST +: BURST]),
    .atomic_aw_ready_i (aw_ready[`AA_WRITE_ID_ATOMIC]),
    .atomic_w_valid_o  (w_valid[`AA_WRITE_ID_ATOMIC]),
    .atomic_w_data_o   (w_data[`AA_WRITE_ID_ATOMIC*DATA +: DATA]),
    .atomic_w_strb_o   (w_strb[`AA_WRITE_ID_ATOMIC*STRB +: STRB]),
    .atomic_w_last_o   (w_last[`AA_WRITE_ID_ATOMIC]),
    .atomic_w_ready_i  (w_ready[`AA_WRITE_ID_ATOMIC]),
    .atomic_b_valid_i  (b_valid[`AA_WRITE_ID_ATOMIC]),
    .b_resp_i          (b_resp),
    .b_failed_i        (b_failed),
    .tlp_hdr_o         (tx_cpl_tlp_hdr),
    .tlp_data_o        (tx_cpl_tlp_data),
    .tlp_strb_o        (tx_cpl_tlp_strb),
    .tlp_sop_o         (tx_cpl_tlp_sop),
    .tlp_eop_o         (tx_cpl_tlp_eop),
    .tlp_valid_o       (tx_cpl_tlp_valid),
    .tlp_ready_i       (tx_cpl_tlp_ready)
  );

  aa_retire u_retire (
    .clk                 (clk),
    .rst                 (rst),
    .empty_o             (retire_empty),
    .push_i              (turn),
    .ticket_i            (ticket),
    .ready_o             (ticket_ready),
    .put_done_i          (put_done),
    .put_failed_i        (put_failed),
    .put_record_failed_i (put_record_failed),
    .fetch_done_i        (fetch_done),
    .fetch_failed_i      (fetch_failed),
    .record_done_i       (record_done),
    .record_failed_i     (record_failed),
    .log_valid_o         (retire_valid),
    .log_o               (retire_log),
    .log_parked_o        (retire_parked),
    .log_units_o         (retire_units),
    .log_failed_o        (retire_failed),
    .log_ready_i         (retire_ready),
    .logs_settled_i      (logs_settled),
    .fence_o             (fence_retired),
    .posted_o            (posted_retired),
    .memory_error_o      (memory_error)
  );

  aa_posted u_posted (
    .clk             (clk),
    .rst             (rst),
    .idle_o          (posted_idle),
    .push_i          (posted_push),
    .is_interrupt_i  (ticket[`AA_TICKET_INTERRUPT]),
    .addr_i          (turn_addr[31:0]),
    .data_i          (turn_request[`AA_REQUEST_FIRST_DW]),
    .ready_o         (posted_ready),
    .interrupting_o  (interrupting),
    .retired_i       (posted_retired),
    .message_valid_o (message_valid[0]),
    .message_o       (messages[0 +: MESSAGE]),
    .message_ready_i (message_ready[0]),
    .message_left_i  (message_left[0]),
    .done_o          (posted_done)
  );

  aa_logs u_logs (
    .clk              (clk),
    .rst              (rst),
    .clearing_o       (clearing),
    .settled_o        (logs_settled),
    .idle_o           (logs_idle),
    .parked_o         (flush_parked),
    .reg_read_i       (reg_read),
    .reg_write_i      (reg_write),
    .reg_addr_i       (reg_addr),
    .reg_wdata_i      (reg_wdata),
    .reg_rdata_o      (logs_rdata),
    .id_i             (id),
    .ido_i            (ido),
    .tick_i           (tick),
    .retime_i         (retime),
    .turn_log_i       (plan[`AA_PLAN_LOG]),
    .turn_domain_i    (plan[`AA_PLAN_DOMAIN]),
    .turn_units_i     (plan[`AA_PLAN_UNITS]),
    .turn_busy_o      (log_busy),
    .turn_enabled_o   (log_enabled),
    .turn_foreign_o   (log_foreign),
    .turn_fits_o      (log_fits),
    .turn_drops_o     (log_drops),
    .turn_lossy_o     (log_lossy),
    .turn_failed_o    (log_failed),
    .turn_consumed_o  (log_consumed),
    .turn_place_o     (log_place),
    .turn_dropped_o   (log_dropped),
    .turn_claim_i     (log_claim),
    .turn_drop_i      (log_drop),
    .turn_lose_i      (log_lose),
    .slot_free_o      (slot_free),
    .free_slot_o      (free_slot),
    .slot_releasing_o (slot_releasing),
    .park_i           (park),
    .park_answer_i    (answer[`AA_ANSWER_PARKED_BITS-1:0]),
    .flush_valid_o    (flush_valid),
    .flush_answer_o   (flush_answer),
    .flush_ready_i    (flush_ready),
    .retire_valid_i   (retire_valid),
    .retire_log_i     (retire_log),
    .retire_parked_i  (retire_parked),
    .retire_units_i   (retire_units),
    .retire_failed_i  (retire_failed),
    .retire_ready_o   (retire_ready),
    .message_valid_o  (message_valid[1]),
    .message_o        (messages[MESSAGE +: MESSAGE]),
    .message_ready_i  (message_ready[1]),
    .aw_valid_o       (aw_valid[`AA_WRITE_ID_NOTIFY]),
    .aw_burst_o       (aw_burst[`AA_WRITE_ID_NOTIFY*BURST +: BURST]),
    .aw_ready_i       (aw_ready[`AA_WRITE_ID_NOTIFY]),
    .w_valid_o        (w_valid[`AA_WRITE_ID_NOTIFY]),
    .w_data_o         (w_data[`AA_WRITE_ID_NOTIFY*DATA +: DATA]),
    .w_strb_o         (w_strb[`AA_WRITE_ID_NOTIFY*STRB +: STRB]),
    .w_last_o         (w_last[`AA_WRITE_ID_NOTIFY]),
    .w_ready_i        (w_ready[`AA_WRITE_ID_NOTIFY]),
    .b_valid_i        (b_valid[`AA_WRITE_ID_NOTIFY])
  );

  aa_registers u_registers (
    .clk                    (clk),
    .rst                    (rst),
    .idle_o                 (registers_idle),
    .awaddr_i               (s_axil_awaddr),
    .awvalid_i              (s_axil_awvalid),
    .awready_o              (s_axil_awready),
    .wdata_i                (s_axil_wdata),
    .wstrb_i                (s_axil_wstrb),
    .wvalid_i               (s_axil_wvalid),
    .wready_o               (s_axil_wready),
    .bresp_o                (s_axil_bresp),
    .bvalid_o               (s_axil_bvalid),
    .bready_i               (s_axil_bready),
    .araddr_i               (s_axil_araddr),
    .arvalid_i              (s_axil_arvalid),
    .arready_o              (s_axil_arready),
    .rdata_o                (s_axil_rdata),
    .rvalid_o               (s_axil_rvalid),
    .rready_i               (s_axil_rready),
    .reg_read_o             (reg_read),
    .reg_write_o            (reg_write),
    .reg_addr_o             (reg_addr),
    .reg_wdata_o            (reg_wdata),
    .logs_rdata_i           (logs_rdata),
    .clearing_i             (clearing),
    .translate_o            (translate),
    .active_o               (active),
    .legacy_o               (legacy),
    .has_root_o             (has_root),
    .root_o                 (root),
    .mps_o                  (mps),
    .rcb_o                  (rcb),
    .ido_o                  (ido),
    .id_o                   (id),
    .limited_o              (limited),
    .tick_o                 (tick),
    .retime_o               (retime),
    .pause_o                (pause),
    .paused_i               (paused),
    .empty_caches_o         (empty_caches),
    .register_inval_valid_o (register_inval_valid),
    .register_inval_o       (register_inval),
    .queue_inval_valid_o    (queue_inval_valid),
    .queue_inval_o          (queue_inval),
    .invalidating_i         (invalidating),
    .fault_i                (fault_push),
    .fault_reason_i         (fault),
    .fault_sid_i            (turn_request[`AA_REQUEST_SID]),
    .fault_page_i           (turn_addr[`AA_PAGE_SHIFT +: `AA_IOVA_PAGE_BITS]),
    .fault_access_i         (turn_request[`AA_REQUEST_ACCESS]),
    .turn_i                 (turn),
    .route_i                (plan[`AA_PLAN_ROUTE]),
    .memory_error_i         (memory_error),
    .context_hit_i          (context_hit),
    .context_miss_i         (context_miss),
    .iotlb_hit_i            (iotlb_hit),
    .iotlb_miss_i           (iotlb_miss),
    .walk_read_i            (walk_read),
    .waiting_i              (waiting),
    .record_i               (log_claim),
    .event_valid_o          (message_valid[3:2]),
    .event_messages_o       (messages[2*MESSAGE +: 2*MESSAGE]),
    .event_ready_i          (message_ready[3:2]),
    .event_left_i           (message_left[3:2]),
    .ar_valid_o             (ar_valid[`AA_READ_ID_QUEUE]),
    .ar_burst_o             (ar_burst[`AA_READ_ID_QUEUE*BURST +: BURST]),
    .ar_ready_i             (ar_ready[`AA_READ_ID_QUEUE]),
    .r_valid_i              (r_valid[`AA_READ_ID_QUEUE]),
    .r_data_i               (r_data),
    .r_resp_i               (r_resp),
    .r_last_i               (r_last),
    .aw_valid_o             (aw_valid[`AA_WRITE_ID_QUEUE]),
    .aw_burst_o             (aw_burst[`AA_WRITE_ID_QUEUE*BURST +: BURST]),
    .aw_ready_i             (aw_ready[`AA_WRITE_ID_QUEUE]),
    .w_valid_o              (w_valid[`AA_WRITE_ID_QUEUE]),
    .w_data_o               (w_data[`AA_WRITE_ID_QUEUE*DATA +: DATA]),
    .w_strb_o               (w_strb[`AA_WRITE_ID_QUEUE*STRB +: STRB]),
    .w_last_o               (w_last[`AA_WRITE_ID_QUEUE]),
    .w_ready_i              (w_ready[`AA_WRITE_ID_QUEUE]),
    .b_valid_i              (b_valid[`AA_WRITE_ID_QUEUE])
  );

  aa_axi_read u_axi_read (
    .clk        (clk),
    .rst        (rst),
    .ar_valid_i (ar_valid),
    .ar_burst_i (ar_burst),
    .ar_ready_o (ar_ready),
    .r_valid_o  (r_valid),
    .r_data_o   (r_data),
    .r_resp_o   (r_resp),
    .r_failed_o (r_failed),
    .r_last_o   (r_last),
    .arid_o     (m_axi_arid),
    .araddr_o   (m_axi_araddr),
    .arlen_o    (m_axi_arlen),
    .arsize_o   (m_axi_arsize),
    .arlock_o   (m_axi_arlock),
    .arvalid_o  (m_axi_arvalid),
    .arready_i  (m_axi_arready),
    .rid_i      (m_axi_rid),
    .rdata_i    (m_axi_rdata),
    .rresp_i    (m_axi_rresp),
    .rlast_i    (m_axi_rlast),
    .rvalid_i   (m_axi_rvalid)
  );

  aa_axi_write u_axi_write (
    .clk        (clk),
    .rst        (rst),
    .aw_valid_i (aw_valid),
    .aw_burst_i (aw_burst),
    .aw_ready_o (aw_ready),
    .w_valid_i  (w_valid),
    .w_data_i   (w_data),
    .w_strb_i   (w_strb),
    .w_last_i   (w_last),
    .w_ready_o  (w_ready),
    .b_valid_o  (b_valid),
    .b_resp_o   (b_resp),
    .b_failed_o (b_failed),
    .awid_o     (m_axi_awid),
    .awaddr_o   (m_axi_awaddr),
    .awlen_o    (m_axi_awlen),
    .awsize_o   (m_axi_awsize),
    .awlock_o   (m_axi_awlock),
    .awvalid_o  (m_axi_awvalid),
    .awready_i  (m_axi_awready),
    .wdata_o    (m_axi_wdata),
    .wstrb_o    (m_axi_wstrb),
    .wlast_o    (m_axi_wlast),
    .wvalid_o   (m_axi_wvalid),
    .wready_i   (m_axi_wready),
    .bid_i      (m_axi_bid),
    .bresp_i    (m_axi_bresp),
    .bvalid_i   (m_axi_bvalid)
  );

  aa_irq u_irq (
    .clk         (clk),
    .rst         (rst),
    .valid_i     (message_valid),
    .messages_i  (messages),
    .ready_o     (message_ready),
    .left_o      (message_left),
    .irq_addr_o  (irq_addr),
    .irq_data_o  (irq_data),
    .irq_valid_o (irq_valid),
    .irq_ready_i (irq_ready)
  );
endmodule

`default_nettype wire
