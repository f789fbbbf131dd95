`include "aa_include.vh"
`default_nettype none

// The register port and what lies behind it, the logs apart: settings, counters,
// fault records, the invalidation queue and their two events.
module aa_registers (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          idle_o,

  input  wire [22:0]                   awaddr_i,        // see aa_reg_port
  input  wire                          awvalid_i,
  output wire                          awready_o,
  input  wire [63:0]                   wdata_i,
  input  wire [7:0]                    wstrb_i,
  input  wire                          wvalid_i,
  output wire                          wready_o,
  output wire [1:0]                    bresp_o,
  output wire                          bvalid_o,
  input  wire                          bready_i,
  input  wire [22:0]                   araddr_i,
  input  wire                          arvalid_i,
  output wire                          arready_o,
  output wire [63:0]                   rdata_o,
  output wire                          rvalid_o,
  input  wire                          rready_i,

  output wire                          reg_read_o,      // the register bus, for aa_logs
  output wire                          reg_write_o,
  output wire [22:0]                   reg_addr_o,
  output wire [31:0]                   reg_wdata_o,
  input  wire [31:0]                   logs_rdata_i,
  input  wire                          clearing_i,

  output wire                          translate_o,     // settings
  output wire                          active_o,
  output wire                          legacy_o,
  output wire                          has_root_o,
  output wire [`AA_HOST_PAGE_BITS-1:0] root_o,
  output wire [2:0]                    mps_o,
  output wire                          rcb_o,
  output wire                          ido_o,
  output wire [15:0]                   id_o,
  output wire                          limited_o,       // see aa_timer
  output wire                          tick_o,
  output wire                          retime_o,

  output wire                          pause_o,         // see aa_pause
  input  wire                          paused_i,
  output wire                          empty_caches_o,  // see aa_invalidate
  output wire                          register_inval_valid_o,
  output wire [`AA_INVAL_BITS-1:0]     register_inval_o,
  output wire                          queue_inval_valid_o,
  output wire [`AA_INVAL_BITS-1:0]     queue_inval_o,
  input  wire                          invalidating_i,

  input  wire                          fault_i,         // see aa_faults
  input  wire [7:0]                    fault_reason_i,
  input  wire [15:0]                   fault_sid_i,
  input  wire [`AA_IOVA_PAGE_BITS-1:0] fault_page_i,
  input  wire [1:0]                    fault_access_i,

  input  wire                          turn_i,          // see aa_counters
  input  wire [2:0]                    route_i,
  input  wire                          memory_error_i,
  input  wire                          context_hit_i,
  input  wire                          context_miss_i,
  input  wire                          iotlb_hit_i,
  input  wire                          iotlb_miss_i,
  input  wire                          walk_read_i,
  input  wire                          waiting_i,
  input  wire                          record_i,

  output wire [1:0]                    event_valid_o,   // the invalidation event, then the fault event
  output wire [2*`AA_MESSAGE_BITS-1:0] event_messages_o,
  input  wire [1:0]                    event_ready_i,
  input  wire [1:0]                    event_left_i,

  output wire                          ar_valid_o,
  output wire [`AA_BURST_BITS-1:0]     ar_burst_o,
  input  wire                          ar_ready_i,
  input  wire                          r_valid_i,
  input  wire [`AA_DATA_WIDTH-1:0]     r_data_i,
  input  wire [1:0]                    r_resp_i,
  input  wire                          r_last_i,
  output wire                          aw_valid_o,
  output wire [`AA_BURST_BITS-1:0]     aw_burst_o,
  input  wire                          aw_ready_i,
  output wire                          w_valid_o,
  output wire [`AA_DATA_WIDTH-1:0]     w_data_o,
  output wire [`AA_DATA_WIDTH/8-1:0]   w_strb_o,
  output wire                          w_last_o,
  input  wire                          w_ready_i,
  input  wire                          b_valid_i
);
  // From u_port.
  wire port_idle;
  wire hold_queue;
  wire port_pause;

  // From u_vtd.
  wire [31:0] vtd_rdata;
  wire        queue_on;
  wire        vtd_empties;

  // From u_active.
  wire [31:0] active_rdata;
  wire        active_empties;
  wire [31:0] wait_limit;

  // From u_counters.
  wire [31:0] counters_rdata;

  // From u_faults.
  wire [31:0] faults_rdata;
  wire        queue_stopped;
  wire        fault_raise;
  wire        fault_cause;

  // From u_fault_event.
  wire        fault_event_idle;
  wire [31:0] fault_event_rdata;
  wire        fault_event_holds;

  // From u_queue.
  wire        queue_idle;
  wire        queue_due;
  wire [31:0] queue_rdata;
  wire        queue_holds;
  wire        queue_error;
  wire        queue_raise;
  wire        queue_completed;
  wire        queue_pause;

  // From u_queue_event.
  wire        queue_event_idle;
  wire [31:0] queue_event_rdata;
  wire        queue_event_holds;

  wire [31:0] reg_rdata = vtd_rdata | active_rdata | counters_rdata | faults_rdata | fault_event_rdata
                        | queue_rdata | queue_event_rdata | logs_rdata_i;

  assign idle_o         = port_idle && queue_idle && !queue_due && !invalidating_i
                       && queue_event_idle && fault_event_idle;
  assign pause_o        = port_pause || queue_pause || invalidating_i;
  assign empty_caches_o = vtd_empties || active_empties;

  aa_reg_port u_port (
    .clk            (clk),
    .rst            (rst),
    .idle_o         (port_idle),
    .awaddr_i       (awaddr_i),
    .awvalid_i      (awvalid_i),
    .awready_o      (awready_o),
    .wdata_i        (wdata_i),
    .wstrb_i        (wstrb_i),
    .wvalid_i       (wvalid_i),
    .wready_o       (wready_o),
    .bresp_o        (bresp_o),
    .bvalid_o       (bvalid_o),
    .bready_i       (bready_i),
    .araddr_i       (araddr_i),
    .arvalid_i      (arvalid_i),
    .arready_o      (arready_o),
    .rdata_o        (rdata_o),
    .rvalid_o       (rvalid_o),
    .rready_i       (rready_i),
    .read_o         (reg_read_o),
    .write_o        (reg_write_o),
    .addr_o         (reg_addr_o),
    .wdata_o        (reg_wdata_o),
    .rdata_i        (reg_rdata),
    .hold_read_i    (fault_event_holds || queue_holds || queue_event_holds),
    .clearing_i     (clearing_i),
    .hold_queue_o   (hold_queue),
    .queue_idle_i   (queue_idle),
    .pause_o        (port_pause),
    .paused_i       (paused_i),
    .invalidating_i (invalidating_i)
  );

  aa_vtd_regs u_vtd (
    .clk            (clk),
    .rst            (rst),
    .write_i        (reg_write_o),
    .addr_i         (reg_addr_o),
    .wdata_i        (reg_wdata_o),
    .rdata_o        (vtd_rdata),
    .translate_o    (translate_o),
    .queue_on_o     (queue_on),
    .legacy_o       (legacy_o),
    .has_root_o     (has_root_o),
    .root_o         (root_o),
    .empty_caches_o (vtd_empties),
    .inval_valid_o  (register_inval_valid_o),
    .inval_o        (register_inval_o)
  );

  aa_active_regs u_active (
    .clk            (clk),
    .rst            (rst),
    .write_i        (reg_write_o),
    .addr_i         (reg_addr_o),
    .wdata_i        (reg_wdata_o),
    .rdata_o        (active_rdata),
    .active_o       (active_o),
    .empty_caches_o (active_empties),
    .wait_limit_o   (wait_limit),
    .retime_o       (retime_o),
    .mps_o          (mps_o),
    .rcb_o          (rcb_o),
    .ido_o          (ido_o),
    .id_o           (id_o)
  );

  aa_timer u_timer (
    .clk       (clk),
    .limit_i   (wait_limit),
    .retime_i  (retime_o),
    .limited_o (limited_o),
    .tick_o    (tick_o)
  );

  aa_counters u_counters (
    .clk            (clk),
    .rst            (rst),
    .addr_i         (reg_addr_o),
    .rdata_o        (counters_rdata),
    .turn_i         (turn_i),
    .route_i        (route_i),
    .memory_error_i (memory_error_i),
    .context_hit_i  (context_hit_i),
    .context_miss_i (context_miss_i),
    .iotlb_hit_i    (iotlb_hit_i),
    .iotlb_miss_i   (iotlb_miss_i),
    .walk_read_i    (walk_read_i),
    .waiting_i      (waiting_i),
    .record_i       (record_i)
  );

  aa_faults u_faults (
    .clk           (clk),
    .rst           (rst),
    .translate_i   (translate_o),
    .write_i       (reg_write_o),
    .addr_i        (reg_addr_o),
    .wdata_i       (reg_wdata_o),
    .rdata_o       (faults_rdata),
    .fault_i       (fault_i),
    .reason_i      (fault_reason_i),
    .sid_i         (fault_sid_i),
    .page_i        (fault_page_i),
    .access_i      (fault_access_i),
    .queue_error_i (queue_error),
    .queue_error_o (queue_stopped),
    .raise_o       (fault_raise),
    .cause_o       (fault_cause)
  );

  aa_event #(.CTL(`AA_REG_FECTL)) u_fault_event (
    .clk             (clk),
    .rst             (rst),
    .idle_o          (fault_event_idle),
    .write_i         (reg_write_o),
    .addr_i          (reg_addr_o),
    .wdata_i         (reg_wdata_o),
    .rdata_o         (fault_event_rdata),
    .hold_read_o     (fault_event_holds),
    .raise_i         (fault_raise),
    .cause_i         (fault_cause),
    .message_valid_o (event_valid_o[1]),
    .message_o       (event_messages_o[`AA_MESSAGE_BITS +: `AA_MESSAGE_BITS]),
    .message_ready_i (event_ready_i[1]),
    .message_left_i  (event_left_i[1])
  );

  aa_inval_queue u_queue (
    .clk            (clk),
    .rst            (rst),
    .on_i           (queue_on),
    .legacy_i       (legacy_o),
    .hold_i         (hold_queue),
    .idle_o         (queue_idle),
    .due_o          (queue_due),
    .write_i        (reg_write_o),
    .addr_i         (reg_addr_o),
    .wdata_i        (reg_wdata_o),
    .rdata_o        (queue_rdata),
    .hold_read_o    (queue_holds),
    .error_o        (queue_error),
    .stopped_i      (queue_stopped),
    .raise_o        (queue_raise),
    .completed_o    (queue_completed),
    .pause_o        (queue_pause),
    .paused_i       (paused_i),
    .inval_valid_o  (queue_inval_valid_o),
    .inval_o        (queue_inval_o),
    .invalidating_i (invalidating_i),
    .ar_valid_o     (ar_valid_o),
    .ar_burst_o     (ar_burst_o),
    .ar_ready_i     (ar_ready_i),
    .r_valid_i      (r_valid_i),
    .r_data_i       (r_data_i),
    .r_resp_i       (r_resp_i),
    .r_last_i       (r_last_i),
    .aw_valid_o     (aw_valid_o),
    .aw_burst_o     (aw_burst_o),
    .aw_ready_i     (aw_ready_i),
    .w_valid_o      (w_valid_o),
    .w_data_o       (w_data_o),
    .w_strb_o       (w_strb_o),
    .w_last_o       (w_last_o),
    .w_ready_i      (w_ready_i),
    .b_valid_i      (b_valid_i)
  );

  aa_event #(.CTL(`AA_REG_IECTL)) u_queue_event (
    .clk             (clk),
    .rst             (rst),
    .idle_o          (queue_event_idle),
    .write_i         (reg_write_o),
    .addr_i          (reg_addr_o),
    .wdata_i         (reg_wdata_o),
    .rdata_o         (queue_event_rdata),
    .hold_read_o     (queue_event_holds),
    .raise_i         (queue_raise),
    .cause_i         (queue_completed),
    .message_valid_o (event_valid_o[0]),
    .message_o       (event_messages_o[0 +: `AA_MESSAGE_BITS]),
    .message_ready_i (event_ready_i[0]),
    .message_left_i  (event_left_i[0])
  );
endmodule

`default_nettype wire
