`include "aa_include.vh"
`default_nettype none

// The Active Access IOMMU. docs/architecture/README.md says what it does and
// describes these ports; docs/develop/rtl.md says how. aa_types.vh lists the
// fields of each bundle, which this diagram names in capitals.
//
//                                      u_interrupts, u_devices -> tx_msg
//                                                 | IRQ_VIEW
//                 REQUEST                XLAT     v     TURN
//   rx_req -> u_rx ------> u_translate -------> u_turn ------> u_data -> tx_cpl
//                               ^                |  ^  <------   |
//                         INVAL |           LOOK |  | OPINION    | RETIRED
//                               |                v  |            v
//   s_axil <-------------> u_registers -------> u_logs <---------+
//                                      REGBUS
//
// The blocks share m_axi through u_axi_read and u_axi_write, and irq through
// u_irq. The logs' interrupts reach that by way of u_interrupts.
module aa_iommu (
  input  wire                         clk,
  input  wire                         rst,         // synchronous, active high

  // Requests from devices.
  input  wire [127:0]                 rx_req_tlp_hdr,
  input  wire [`AA_DATA_WIDTH-1:0]    rx_req_tlp_data,
  input  wire [`AA_LANES-1:0]         rx_req_tlp_strb,
`ifdef AA_HAS_PREFIX_PORT
  input  wire [31:0]                  rx_req_tlp_prefix,
`endif
  input  wire                         rx_req_tlp_sop,
  input  wire                         rx_req_tlp_eop,
  input  wire                         rx_req_tlp_valid,
  output wire                         rx_req_tlp_ready,

  // Completions to devices.
  output wire [127:0]                 tx_cpl_tlp_hdr,
  output wire [`AA_DATA_WIDTH-1:0]    tx_cpl_tlp_data,
  output wire [`AA_LANES-1:0]         tx_cpl_tlp_strb,
  output wire                         tx_cpl_tlp_sop,
  output wire                         tx_cpl_tlp_eop,
  output wire                         tx_cpl_tlp_valid,
  input  wire                         tx_cpl_tlp_ready,

`ifdef AA_HAS_MESSAGE_PORT
  // Messages to devices.
  output wire [127:0]                 tx_msg_tlp_hdr,
  output wire [63:0]                  tx_msg_tlp_data,
`ifdef AA_HAS_PREFIX_PORT
  output wire [31:0]                  tx_msg_tlp_prefix,
`endif
  output wire                         tx_msg_tlp_valid,
  input  wire                         tx_msg_tlp_ready,
`endif

  // Memory: an AXI4 master.
  output wire [`AA_AXI_ID_WIDTH-1:0]  m_axi_awid,
  output wire [`AA_HAW-1:0]           m_axi_awaddr,
  output wire [7:0]                   m_axi_awlen,
  output wire [2:0]                   m_axi_awsize,
  output wire [1:0]                   m_axi_awburst,
  output wire                         m_axi_awlock,
  output wire [3:0]                   m_axi_awcache,
  output wire [2:0]                   m_axi_awprot,
  output wire                         m_axi_awvalid,
  input  wire                         m_axi_awready,
  output wire [`AA_DATA_WIDTH-1:0]    m_axi_wdata,
  output wire [`AA_DATA_WIDTH/8-1:0]  m_axi_wstrb,
  output wire                         m_axi_wlast,
  output wire                         m_axi_wvalid,
  input  wire                         m_axi_wready,
  input  wire [`AA_AXI_ID_WIDTH-1:0]  m_axi_bid,
  input  wire [1:0]                   m_axi_bresp,
  input  wire                         m_axi_bvalid,
  output wire                         m_axi_bready,
  output wire [`AA_AXI_ID_WIDTH-1:0]  m_axi_arid,
  output wire [`AA_HAW-1:0]           m_axi_araddr,
  output wire [7:0]                   m_axi_arlen,
  output wire [2:0]                   m_axi_arsize,
  output wire [1:0]                   m_axi_arburst,
  output wire                         m_axi_arlock,
  output wire [3:0]                   m_axi_arcache,
  output wire [2:0]                   m_axi_arprot,
  output wire                         m_axi_arvalid,
  input  wire                         m_axi_arready,
  input  wire [`AA_AXI_ID_WIDTH-1:0]  m_axi_rid,
  input  wire [`AA_DATA_WIDTH-1:0]    m_axi_rdata,
  input  wire [1:0]                   m_axi_rresp,
  input  wire                         m_axi_rlast,
  input  wire                         m_axi_rvalid,
  output wire                         m_axi_rready,

  // Registers: an AXI4-Lite slave.
  input  wire [`AA_REG_ADDR_BITS-1:0] s_axil_awaddr,
  input  wire [2:0]                   s_axil_awprot,
  input  wire                         s_axil_awvalid,
  output wire                         s_axil_awready,
  input  wire [63:0]                  s_axil_wdata,
  input  wire [7:0]                   s_axil_wstrb,
  input  wire                         s_axil_wvalid,
  output wire                         s_axil_wready,
  output wire [1:0]                   s_axil_bresp,
  output wire                         s_axil_bvalid,
  input  wire                         s_axil_bready,
  input  wire [`AA_REG_ADDR_BITS-1:0] s_axil_araddr,
  input  wire [2:0]                   s_axil_arprot,
  input  wire                         s_axil_arvalid,
  output wire                         s_axil_arready,
  output wire [63:0]                  s_axil_rdata,
  output wire [1:0]                   s_axil_rresp,
  output wire                         s_axil_rvalid,
  input  wire                         s_axil_rready,

  // Interrupt messages.
  output wire [63:0]                  irq_addr,
  output wire [31:0]                  irq_data,
  output wire                         irq_valid,
  input  wire                         irq_ready,

`ifdef AA_HAS_SHELL
  // What became of each TLP at its turn.
  output wire                         turn_taken,
  output wire [`AA_OUTCOME_BITS-1:0]  turn_outcome,
`ifdef AA_HAS_PARITY_PORT
  input  wire                         shell_corrupt,  // see aa_store
`endif
`endif

`ifdef AA_HAS_PARITY_PORT
  output wire                         parity_error,  // the unit has stopped, until reset
`endif
  output wire                         quiet,       // nothing will happen without new input
  output wire                         posted_done  // pulses once for each posted TLP, in order
);
`ifndef AA_HAS_PREFIX_PORT
  wire [31:0] rx_req_tlp_prefix = 32'd0;
`endif
`ifndef AA_HAS_MESSAGE_PORT
  wire tx_msg_tlp_ready = 1'b0;
`endif

  // From the link to the request queue and the payload buffer.
  wire                        request_push;
  wire [`AA_QUERY_BITS-1:0]   new_query;
  wire [`AA_REQUEST_BITS-1:0] new_request;
  wire                        payload_write;
  wire [`AA_POINTER_BITS-1:0] payload_pointer;
  wire [`AA_DATA_WIDTH-1:0]   payload_data;
  wire [`AA_POINTER_BITS-1:0] payload_oldest;

  // From translation to the turn.
  wire                        translated;
  wire [`AA_REQUEST_BITS-1:0] next_request;
  wire [`AA_XLAT_BITS-1:0]    xlat;
  wire                        turn_ready;
  wire                        rewind;
  wire                        solo;
  wire [`AA_FAULT_BITS-1:0]   flag_fault;
  wire [`AA_FLAGGED_BITS-1:0] flagged;

  // The oldest request's turn: the one point at which a request takes effect.
  wire                         shown;
  wire [`AA_REQUEST_BITS-1:0]  request;
  wire [`AA_PLAN_BITS-1:0]     plan;
  wire [`AA_IRQ_VIEW_BITS-1:0] irq_view;
  wire [`AA_MESSAGE_BITS-1:0]  message;
  wire [`AA_ROOM_BITS-1:0]     room;
  wire [`AA_VERDICT_BITS-1:0]  verdict;
  wire [`AA_TURN_BITS-1:0]     turn;
  wire [`AA_REPORT_BITS-1:0]   report;

  // To and from the logs: their say in a turn, flushes and gets that are released, and records that retire.
  wire [`AA_LOOK_BITS-1:0]     look;
  wire                         may_look;
  wire                         log_steady;
  wire [`AA_OPINION_BITS-1:0]  opinion;
  wire [`AA_LOG_VIEW_BITS-1:0] log;
  wire                         flush_owed;
  wire [`AA_RETIRED_BITS-1:0]  retired;
  wire                         retired_ready;
  wire                         logs_settled;

  // From the logs to remapping.
  wire [`AA_IRQ_BITS-1:0] log_irq;
  wire                    log_irq_taken;
  wire                    log_irq_blocked;

  // From the invalidation queue to devices, and back.
  wire [`AA_ERRAND_BITS-1:0]   errand;
  wire [`AA_DEVICES_BITS-1:0]  devices;
  wire [31:0]                  devices_rdata;
  wire                         message_held;  // a device's own message is not ready for its turn
  wire                         page_begun;
  wire                         msg_valid;
  wire [`AA_MSG_BEAT_BITS-1:0] msg;

  // To and from the registers.
  wire [`AA_SETTINGS_BITS-1:0] settings;
  wire [`AA_REGBUS_BITS-1:0]   bus;
  wire [31:0]                  logs_rdata;
  wire                         logs_busy;
  wire [31:0]                  remap_rdata;
  wire                         remap;
  wire [`AA_LOOKUPS_BITS-1:0]  lookups;
  wire                         memory_error;
  wire                         request_finished;
  wire                         registers_corrupt;

  // Settings, and all caches but those of pages, change only in a pause, once earlier requests have drained to memory.
  wire                      pause;
  wire                      drained;
  wire                      paused;
  wire                      empty_caches;
  wire [`AA_INVAL_BITS-1:0] inval;
  wire                      invalidating;
  wire                      remap_looking;
  wire                      remap_invalidating;
  wire                      irq_draining;
  wire                      forgetting;  // a turn has an entry dropped, which needs no pause

  // The shared ports: each client has a field of the offers, and all see the one reply.
  wire [`AA_READS_BITS-1:0]       reads;
  wire [`AA_READ_REPLY_BITS-1:0]  read_reply;
  wire [`AA_WRITES_BITS-1:0]      writes;
  wire [`AA_CLIENTS-1:0]          aw_ready;
  wire [`AA_WRITE_REPLY_BITS-1:0] write_reply;
  wire [`AA_IRQS_BITS-1:0]        irqs;
  wire [`AA_IRQ_REPLY_BITS-1:0]   irq_reply;
  wire [`AA_TLP_BEAT_BITS-1:0]    completion;

  // The unit's own side of the ports, which u_stop closes once a block has found a damaged word.
  wire                        cpl_valid, cpl_ready, msg_ready, interrupt_valid, interrupt_ready, finished_posted;
  wire                        arvalid, arready, awvalid, awready, wlast, wvalid, wready, bvalid;
  wire [`AA_DATA_WIDTH-1:0]   wdata;
  wire [`AA_DATA_WIDTH/8-1:0] wstrb;
  wire                        msg_offered;
  wire                        stopped;
  wire                        turn_corrupt, data_corrupt, logs_corrupt, write_corrupt;

  // Whether each block has work left, for the port quiet.
  wire rx_idle;
  wire translate_idle;
  wire queue_empty;
  wire remap_idle;
  wire devices_idle;
  wire turn_idle;
  wire data_idle;
  wire logs_idle;
  wire any_parked;
  wire registers_idle;

  wire translate_corrupt;

  // Takes TLPs whole, and checks what the TLP alone can show.
  aa_rx u_rx (
    .clk               (clk),
    .rst               (rst),
    .tlp_prefix_i      (rx_req_tlp_prefix),
    .tlp_hdr_i         (rx_req_tlp_hdr),
    .tlp_data_i        (rx_req_tlp_data),
    .tlp_strb_i        (rx_req_tlp_strb),
    .tlp_sop_i         (rx_req_tlp_sop),
    .tlp_eop_i         (rx_req_tlp_eop),
    .tlp_valid_i       (rx_req_tlp_valid),
    .tlp_ready_o       (rx_req_tlp_ready),
    .payload_write_o   (payload_write),
    .payload_pointer_o (payload_pointer),
    .payload_data_o    (payload_data),
    .payload_oldest_i  (payload_oldest),
    .push_o            (request_push),
    .query_o           (new_query),
    .request_o         (new_request),
    .turn_i            (turn[`AA_TURN_TAKEN]),
    .idle_o            (rx_idle)
  );

  // Queues requests and translates them.
  aa_translate u_translate (
    .clk            (clk),
    .rst            (rst),
    .settings_i     (settings),
    .idle_o         (translate_idle),
    .empty_o        (queue_empty),
    .forgetting_o   (forgetting),
    .lookups_o      (lookups),
    .corrupt_o      (translate_corrupt),
    .push_i         (request_push),
    .query_i        (new_query),
    .request_i      (new_request),
    .push_o         (translated),
    .request_o      (next_request),
    .xlat_o         (xlat),
    .ready_i        (turn_ready),
    .rewind_o       (rewind),
    .solo_o         (solo),
    .flag_fault_o   (flag_fault),
    .flagged_o      (flagged),
    .turn_i         (turn),
    .turn_request_i (request),
    .turn_plan_i    (plan),
    .pause_i        (pause),
    .turn_begun_i   (page_begun),
    .drained_i      (drained),
    .paused_o       (paused),
    .empty_caches_i (empty_caches),
    .inval_i        (inval),
    .invalidating_o (invalidating),
    .context_read_o (reads[`AA_READS_CONTEXT]),
    .walk_read_o    (reads[`AA_READS_WALK]),
    .flag_read_o    (reads[`AA_READS_FLAGS]),
    .read_reply_i   (read_reply),
    .flag_write_o   (writes[`AA_WRITES_FLAGS]),
    .aw_ready_i     (aw_ready),
    .write_reply_i  (write_reply)
  );

  // Remaps the oldest request if it is an interrupt, and the logs' interrupts too.
  aa_interrupts u_interrupts (
    .clk            (clk),
    .rst            (rst),
    .idle_o         (remap_idle),
    .bus_i          (bus),
    .rdata_o        (remap_rdata),
    .remap_o        (remap),
    .pause_i        (pause),
    .looking_o      (remap_looking),
    .inval_i        (inval),
    .invalidating_o (remap_invalidating),
    .draining_o     (irq_draining),
    .shown_i        (shown),
    .request_i      (request),
    .plan_i         (plan),
    .interrupting_i (room[`AA_ROOM_INTERRUPTING]),
    .view_o         (irq_view),
    .message_o      (message),
    .log_irq_i      (log_irq),
    .log_taken_o    (log_irq_taken),
    .log_blocked_o  (log_irq_blocked),
    .irq_o          (irqs[`AA_IRQS_LOG]),
    .irq_reply_i    (irq_reply),
    .read_o         (reads[`AA_READS_INTERRUPT]),
    .read_reply_i   (read_reply)
  );

  // Serves it if it is a device's message, and sends the unit's own.
  aa_devices u_devices (
    .clk            (clk),
    .rst            (rst),
    .settings_i     (settings),
    .idle_o         (devices_idle),
    .bus_i          (bus),
    .rdata_o        (devices_rdata),
    .errand_i       (errand),
    .view_o         (devices),
    .shown_i        (shown),
    .request_i      (request),
    .plan_i         (plan),
    .drained_i      (drained),
    .interrupting_i (room[`AA_ROOM_INTERRUPTING]),
    .hold_o         (message_held),
    .turn_begun_o   (page_begun),
    .turn_i         (turn[`AA_TURN_TAKEN]),
    .msg_valid_o    (msg_valid),
    .msg_o          (msg),
    .msg_ready_i    (msg_ready),
    .irq_o          (irqs[`AA_IRQS_PAGES]),
    .irq_reply_i    (irq_reply),
    .write_o        (writes[`AA_WRITES_PAGES]),
    .aw_ready_i     (aw_ready),
    .write_reply_i  (write_reply)
  );

  // Lets the oldest request take effect once its log and the data path have room.
  aa_turn u_turn (
    .clk          (clk),
    .rst          (rst),
    .settings_i   (settings),
    .idle_o       (turn_idle),
    .corrupt_o    (turn_corrupt),
    .push_i       (translated),
    .request_i    (next_request),
    .xlat_i       (xlat),
    .ready_o      (turn_ready),
    .rewind_i     (rewind),
    .pause_i      (pause),
    .solo_i       (solo),
    .flag_fault_i (flag_fault),
    .flagged_i    (flagged),
    .shown_o      (shown),
    .hold_i       (forgetting || message_held),
    .irq_i        (irq_view),
    .look_o       (look),
    .may_look_i   (may_look),
    .opinion_i    (opinion),
    .log_steady_i (log_steady),
    .flush_owed_i (flush_owed),
    .reply_i      (log[`AA_LOG_VIEW_REPLY]),
    .room_i       (room),
    .drained_i    (drained),
    .turn_o       (turn),
    .request_o    (request),
    .plan_o       (plan),
    .verdict_o    (verdict),
    .report_o     (report)
  );

  // Reads and writes memory for it, writes its record, and completes it.
  aa_data u_data (
    .clk               (clk),
    .rst               (rst),
    .settings_i        (settings),
    .corrupt_o         (data_corrupt),
    .stopped_i         (stopped),
    .idle_o            (data_idle),
    .drained_o         (drained),
    .finished_o        (request_finished),
    .memory_error_o    (memory_error),
    .payload_write_i   (payload_write),
    .payload_pointer_i (payload_pointer),
    .payload_data_i    (payload_data),
    .payload_oldest_o  (payload_oldest),
    .request_i         (request),
    .plan_i            (plan),
    .log_i             (log),
    .message_i         (message),
    .room_o            (room),
    .verdict_i         (verdict),
    .turn_i            (turn),
    .retired_o         (retired),
    .retired_ready_i   (retired_ready),
    .logs_settled_i    (logs_settled),
    .get_read_o        (reads[`AA_READS_GET]),
    .atomic_read_o     (reads[`AA_READS_ATOMIC]),
    .read_reply_i      (read_reply),
    .put_write_o       (writes[`AA_WRITES_PUT]),
    .record_write_o    (writes[`AA_WRITES_RECORD]),
    .atomic_write_o    (writes[`AA_WRITES_ATOMIC]),
    .aw_ready_i        (aw_ready),
    .write_reply_i     (write_reply),
    .irq_o             (irqs[`AA_IRQS_DEVICE]),
    .irq_reply_i       (irq_reply),
    .tlp_o             (completion),
    .tlp_valid_o       (cpl_valid),
    .tlp_ready_i       (cpl_ready),
    .posted_done_o     (finished_posted)
  );

  // Keeps the logs' rings, notify words, interrupts, and parked flushes and gets.
  aa_logs u_logs (
    .clk             (clk),
    .rst             (rst),
    .settings_i      (settings),
    .settled_o       (logs_settled),
    .idle_o          (logs_idle),
    .parked_o        (any_parked),
    .corrupt_o       (logs_corrupt),
    .bus_i           (bus),
    .busy_o          (logs_busy),
    .rdata_o         (logs_rdata),
    .look_i          (look),
    .may_look_o      (may_look),
    .drained_i       (drained),
    .opinion_o       (opinion),
    .steady_o        (log_steady),
    .turn_i          (turn),
    .request_i       (request),
    .plan_i          (plan),
    .view_o          (log),
    .flush_owed_o    (flush_owed),
    .retired_i       (retired),
    .retired_ready_o (retired_ready),
    .irq_o           (log_irq),
    .irq_taken_i     (log_irq_taken),
    .irq_blocked_i   (log_irq_blocked),
    .write_o         (writes[`AA_WRITES_NOTIFY]),
    .aw_ready_i      (aw_ready),
    .write_reply_i   (write_reply)
  );

  // The other registers, the fault records and the invalidation queue.
  aa_registers u_registers (
    .clk            (clk),
    .rst            (rst),
    .idle_o         (registers_idle),
    .corrupt_o      (registers_corrupt),
    .stopped_i      (stopped),
    .awaddr_i       (s_axil_awaddr),
    .awvalid_i      (s_axil_awvalid),
    .awready_o      (s_axil_awready),
    .wdata_i        (s_axil_wdata),
    .wstrb_i        (s_axil_wstrb),
    .wvalid_i       (s_axil_wvalid),
    .wready_o       (s_axil_wready),
    .bresp_o        (s_axil_bresp),
    .bvalid_o       (s_axil_bvalid),
    .bready_i       (s_axil_bready),
    .araddr_i       (s_axil_araddr),
    .arvalid_i      (s_axil_arvalid),
    .arready_o      (s_axil_arready),
    .rdata_o        (s_axil_rdata),
    .rresp_o        (s_axil_rresp),
    .rvalid_o       (s_axil_rvalid),
    .rready_i       (s_axil_rready),
    .bus_o          (bus),
    .other_rdata_i  (logs_rdata | remap_rdata | devices_rdata),
    .busy_i         (logs_busy),
    .remap_i        (remap),
    .settings_o     (settings),
    .pause_o        (pause),
    .paused_i       (paused && !remap_looking),
    .empty_caches_o (empty_caches),
    .inval_o        (inval),
    .invalidating_i (invalidating || remap_invalidating),
    .draining_i     (irq_draining),
    .arrived_i      (request_push),
    .retired_i      (request_finished),
    .drained_i      (drained),
    .errand_o       (errand),
    .devices_i      (devices),
    .report_i       (report),
    .turn_i         (turn),
    .lookups_i      (lookups),
    .memory_error_i (memory_error),
    .queue_irq_o    (irqs[`AA_IRQS_QUEUE]),
    .fault_irq_o    (irqs[`AA_IRQS_FAULT]),
    .irq_reply_i    (irq_reply),
    .read_o         (reads[`AA_READS_QUEUE]),
    .read_reply_i   (read_reply),
    .write_o        (writes[`AA_WRITES_QUEUE]),
    .aw_ready_i     (aw_ready),
    .write_reply_i  (write_reply)
  );

  // These three share the memory and interrupt ports among the blocks above.
  aa_axi_read u_axi_read (
    .clk       (clk),
    .rst       (rst),
    .reads_i   (reads),
    .reply_o   (read_reply),
    .arid_o    (m_axi_arid),
    .araddr_o  (m_axi_araddr),
    .arlen_o   (m_axi_arlen),
    .arsize_o  (m_axi_arsize),
    .arlock_o  (m_axi_arlock),
    .arcache_o (m_axi_arcache),
    .arvalid_o (arvalid),
    .arready_i (arready),
    .rid_i     (m_axi_rid),
    .rdata_i   (m_axi_rdata),
    .rresp_i   (m_axi_rresp),
    .rlast_i   (m_axi_rlast),
    .rvalid_i  (m_axi_rvalid)
  );

  aa_axi_write u_axi_write (
    .clk        (clk),
    .rst        (rst),
    .corrupt_o  (write_corrupt),
    .writes_i   (writes),
    .aw_ready_o (aw_ready),
    .w_ready_o  (write_reply[`AA_WRITE_REPLY_READY]),
    .b_valid_o  (write_reply[`AA_WRITE_REPLY_VALID]),
    .b_resp_o   (write_reply[`AA_WRITE_REPLY_RESP]),
    .b_failed_o (write_reply[`AA_WRITE_REPLY_FAILED]),
    .awid_o     (m_axi_awid),
    .awaddr_o   (m_axi_awaddr),
    .awlen_o    (m_axi_awlen),
    .awsize_o   (m_axi_awsize),
    .awlock_o   (m_axi_awlock),
    .awcache_o  (m_axi_awcache),
    .awvalid_o  (awvalid),
    .awready_i  (awready),
    .wdata_o    (wdata),
    .wstrb_o    (wstrb),
    .wlast_o    (wlast),
    .wvalid_o   (wvalid),
    .wready_i   (wready),
    .bid_i      (m_axi_bid),
    .bresp_i    (m_axi_bresp),
    .bvalid_i   (bvalid)
  );

  aa_irq u_irq (
    .clk         (clk),
    .rst         (rst),
    .irqs_i      (irqs),
    .reply_o     (irq_reply),
    .irq_addr_o  (irq_addr),
    .irq_data_o  (irq_data),
    .irq_valid_o (interrupt_valid),
    .irq_ready_i (interrupt_ready)
  );

`ifdef AA_HAS_SHELL
`ifndef AA_HAS_PARITY_PORT
  wire shell_corrupt = 1'b0;
`endif
`else
  wire shell_corrupt = 1'b0;
`endif

  aa_stop #(.OTHERS(4)) u_stop (
    .clk             (clk),
    .rst             (rst),
    .corrupt_i       (translate_corrupt || turn_corrupt || data_corrupt || logs_corrupt || registers_corrupt || write_corrupt || shell_corrupt),
    .stopped_o       (stopped),
    .inner_valid_i   ({cpl_valid, msg_valid, interrupt_valid, arvalid}),
    .inner_ready_o   ({cpl_ready, msg_ready, interrupt_ready, arready}),
    .valid_o         ({tx_cpl_tlp_valid, msg_offered, irq_valid, m_axi_arvalid}),
    .ready_i         ({tx_cpl_tlp_ready, tx_msg_tlp_ready, irq_ready, m_axi_arready}),
    .awlen_i         (m_axi_awlen),
    .inner_awvalid_i (awvalid),
    .inner_awready_o (awready),
    .awvalid_o       (m_axi_awvalid),
    .awready_i       (m_axi_awready),
    .inner_wdata_i   (wdata),
    .inner_wstrb_i   (wstrb),
    .inner_wlast_i   (wlast),
    .inner_wvalid_i  (wvalid),
    .inner_wready_o  (wready),
    .wdata_o         (m_axi_wdata),
    .wstrb_o         (m_axi_wstrb),
    .wlast_o         (m_axi_wlast),
    .wvalid_o        (m_axi_wvalid),
    .wready_i        (m_axi_wready),
    .bvalid_i        (m_axi_bvalid),
    .inner_bvalid_o  (bvalid)
  );

  wire running = `AA_PARITY == 0 || !stopped;

  assign posted_done = finished_posted && running;
`ifdef AA_HAS_PARITY_PORT
  assign parity_error = stopped;
`endif

  assign tx_cpl_tlp_hdr  = completion[`AA_TLP_BEAT_HDR];
  assign tx_cpl_tlp_data = completion[`AA_TLP_BEAT_DATA];
  assign tx_cpl_tlp_strb = completion[`AA_TLP_BEAT_STRB];
  assign tx_cpl_tlp_sop  = completion[`AA_TLP_BEAT_SOP];
  assign tx_cpl_tlp_eop  = completion[`AA_TLP_BEAT_EOP];

  wire unused_msg = &{msg_offered, msg};
`ifdef AA_HAS_MESSAGE_PORT
  assign tx_msg_tlp_valid = msg_offered;
  assign tx_msg_tlp_hdr   = msg[`AA_MSG_BEAT_HDR];
  assign tx_msg_tlp_data  = msg[`AA_MSG_BEAT_DATA];
`ifdef AA_HAS_PREFIX_PORT
  assign tx_msg_tlp_prefix = msg[`AA_MSG_BEAT_PREFIX];
`endif
`endif

`ifdef AA_HAS_SHELL
  wire had_turn;

  aa_shell_outcome u_outcome (.clk(clk), .rst(rst), .turn_i(turn), .taken_o(had_turn), .outcome_o(turn_outcome));

  assign turn_taken = had_turn && running;
`endif

  // What the parameters fix. A turn reserves room for all that it asks of memory, so B and R never stall.
  assign m_axi_awburst = `AA_AXI_BURST_INCR;
  assign m_axi_awprot  = `AA_AXI_PROT;
  assign m_axi_bready  = 1'b1;
  assign m_axi_arburst = `AA_AXI_BURST_INCR;
  assign m_axi_arprot  = `AA_AXI_PROT;
  assign m_axi_rready  = 1'b1;
  wire unused_prot = &{s_axil_awprot, s_axil_arprot};

  // A request that waits for its log, those behind it, and parked flushes and gets need
  // software to move them on, so they leave the unit quiet unless a time limit is running.
  wire waiting    = turn[`AA_TURN_WAITING];
  wire no_request = waiting ? translate_idle : queue_empty && rx_idle && !forgetting;
  wire timing     = settings[`AA_SETTINGS_LIMITED] && (waiting || any_parked);
  wire at_rest;

  aa_quiet #(.BLOCKS(9)) u_quiet (
    .clk       (clk),
    .rst       (rst),
    .resting_i ({no_request, remap_idle, devices_idle, turn_idle, data_idle, logs_idle, registers_idle, !irq_valid, !timing}),
    .stirred_i ((rx_req_tlp_valid && rx_req_tlp_ready) || s_axil_awvalid || s_axil_wvalid || s_axil_arvalid),
    .quiet_o   (at_rest)
  );

  assign quiet = at_rest && running;
endmodule

`default_nettype wire
