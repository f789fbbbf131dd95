`include "aa_include.vh"
`default_nettype none

// Everything between a request's arrival and its decision: the request queue,
// the context cache, the IOTLB and the walker. Requests leave in order, each with
// its translation, two cycles after their push if all caches hit. Nothing but
// the caches changes here, so a request can be translated any number of times.
module aa_translate (
  input  wire                          clk,
  input  wire                          rst,
  input  wire                          translate_i,     // GSTS.TES
  input  wire                          active_i,        // AA_CTL.EN
  input  wire                          legacy_i,        // see aa_vtd_regs
  input  wire                          has_root_i,
  input  wire [`AA_HOST_PAGE_BITS-1:0] root_i,
  input  wire [2:0]                    mps_i,
  input  wire                          rcb_i,
  input  wire                          rewind_i,        // see aa_pause
  input  wire                          restart_i,
  output wire                          idle_o,          // no lookup or walk is in flight, and no context is being forgotten

  input  wire                          push_i,          // see aa_request_queue
  input  wire [`AA_REQUEST_BITS-1:0]   request_i,
  output wire                          ready_o,
  output wire                          empty_o,
  input  wire                          turn_i,

  output wire                          valid_o,         // see aa_decide
  output wire [`AA_REQUEST_BITS-1:0]   request_o,
  output wire [`AA_XLAT_BITS-1:0]      xlat_o,
  input  wire                          next_i,

  input  wire                          forget_i,        // see aa_context_forget
  input  wire [15:0]                   forget_sid_i,
  output wire                          forgetting_o,

  input  wire                          empty_caches_i,  // see aa_invalidate
  input  wire                          register_inval_valid_i,
  input  wire [`AA_INVAL_BITS-1:0]     register_inval_i,
  input  wire                          queue_inval_valid_i,
  input  wire [`AA_INVAL_BITS-1:0]     queue_inval_i,
  output wire                          invalidating_o,

  output wire                          context_hit_o,   // see aa_counters
  output wire                          context_miss_o,
  output wire                          iotlb_hit_o,
  output wire                          iotlb_miss_o,
  output wire                          walk_read_o,

  output wire                          context_ar_valid_o,
  output wire [`AA_BURST_BITS-1:0]     context_ar_burst_o,
  input  wire                          context_ar_ready_i,
  input  wire                          context_r_valid_i,
  output wire                          walk_ar_valid_o,
  output wire [`AA_BURST_BITS-1:0]     walk_ar_burst_o,
  input  wire                          walk_ar_ready_i,
  input  wire                          walk_r_valid_i,
  input  wire [`AA_DATA_WIDTH-1:0]     r_data_i,
  input  wire [1:0]                    r_resp_i,
  input  wire                          r_failed_i,
  input  wire                          r_last_i
);
  // From u_requests.
  wire                        lookup_valid;
  wire [`AA_REQUEST_BITS-1:0] lookup_request;

  // From u_context.
  wire                       context_idle;
  wire                       context_valid;
  wire [2:0]                 context_route;
  wire [7:0]                 context_fault;
  wire [`AA_DEVICE_BITS-1:0] device;
  wire                       cache_valid;
  wire                       cache_fill;
  wire                       cache_in_use;

  // From u_forget.
  wire        drop_valid;
  wire        drop_any_domain;
  wire [15:0] drop_sid;
  wire [15:0] drop_mask;

  // From u_context_cache.
  wire                       cache_done;
  wire                       cache_hit;
  wire [`AA_DEVICE_BITS-1:0] cache_device;
  wire                       inval_context_done;

  // From u_context_fetch.
  wire                       fetch_done;
  wire [7:0]                 fetch_fault;
  wire [`AA_DEVICE_BITS-1:0] fetch_device;

  // From u_lookup.
  wire                          lookup_idle;
  wire                          lookup_ready;
  wire                          iotlb_valid;
  wire                          result_ready;
  wire                          looked_up;
  wire [`AA_XLAT_BITS-1:0]      lookup_xlat;
  wire [`AA_IOVA_PAGE_BITS-1:0] miss_page;
  wire [`AA_DEVICE_BITS-1:0]    miss_device;
  wire [1:0]                    miss_access;

  // From u_iotlb.
  wire                     iotlb_ready;
  wire                     result_valid;
  wire                     result_hit;
  wire [`AA_LEAF_BITS-1:0] result_leaf;
  wire                     inval_iotlb_done;

  // From u_slots.
  wire                     slots_ready;
  wire [`AA_SLOT_BITS-1:0] miss_slot;
  wire                     miss_joins;
  wire                     collect_valid;
  wire                     collect_usable;
  wire [7:0]               collect_fault;
  wire [`AA_LEAF_BITS-1:0] collect_leaf;

  // From u_walker.
  wire                          walker_idle;
  wire                          walker_ready;
  wire                          walk_done;
  wire [`AA_SLOT_BITS-1:0]      walk_slot;
  wire [15:0]                   walk_domain;
  wire [`AA_IOVA_PAGE_BITS-1:0] walk_page;
  wire                          walk_usable;
  wire [7:0]                    walk_fault;
  wire [`AA_LEAF_BITS-1:0]      walk_leaf;
  wire                          inval_walker_done;

  // From u_reorder.
  wire [`AA_SLOT_BITS-1:0] collect_slot;
  wire                     collect;

  // From u_invalidate.
  wire                          inval_context_valid;
  wire                          inval_iotlb_valid;
  wire                          inval_walker_valid;
  wire                          inval_any_domain;
  wire [15:0]                   inval_domain;
  wire [15:0]                   inval_sid;
  wire [15:0]                   inval_sid_mask;
  wire [`AA_IOVA_PAGE_BITS-1:0] inval_page;
  wire [`AA_IOVA_PAGE_BITS-1:0] inval_page_mask;

  wire [63:0] addr  = lookup_request[`AA_REQUEST_ADDR];
  wire [15:0] sid   = lookup_request[`AA_REQUEST_SID];
  wire        clear = rst || restart_i;

  assign idle_o      = context_idle && lookup_idle && walker_idle && !forgetting_o;
  assign walk_read_o = (context_ar_valid_o && context_ar_ready_i) || (walk_ar_valid_o && walk_ar_ready_i);

  aa_request_queue u_requests (
    .clk              (clk),
    .rst              (rst),
    .push_i           (push_i),
    .request_i        (request_i),
    .ready_o          (ready_o),
    .lookup_valid_o   (lookup_valid),
    .lookup_request_o (lookup_request),
    .lookup_next_i    (context_valid && lookup_ready),
    .decide_request_o (request_o),
    .decide_next_i    (next_i),
    .turn_i           (turn_i),
    .restart_i        (restart_i),
    .empty_o          (empty_o)
  );

  aa_context u_context (
    .clk             (clk),
    .rst             (rst),
    .translate_i     (translate_i),
    .legacy_i        (legacy_i),
    .has_root_i      (has_root_i),
    .mps_i           (mps_i),
    .rcb_i           (rcb_i),
    .hold_i          (rewind_i || forgetting_o),
    .idle_o          (context_idle),
    .request_valid_i (lookup_valid),
    .request_i       (lookup_request),
    .valid_o         (context_valid),
    .route_o         (context_route),
    .fault_o         (context_fault),
    .device_o        (device),
    .ready_i         (lookup_ready),
    .cache_valid_o   (cache_valid),
    .cache_done_i    (cache_done),
    .cache_hit_i     (cache_hit),
    .cache_device_i  (cache_device),
    .cache_fill_o    (cache_fill),
    .cache_in_use_o  (cache_in_use),
    .fetch_start_o   (context_miss_o),
    .fetch_done_i    (fetch_done),
    .fetch_fault_i   (fetch_fault),
    .fetch_device_i  (fetch_device),
    .hit_o           (context_hit_o)
  );

  aa_context_forget u_forget (
    .clk                  (clk),
    .rst                  (rst),
    .forget_i             (forget_i),
    .sid_i                (forget_sid_i),
    .busy_o               (forgetting_o),
    .cache_in_use_i       (cache_in_use),
    .command_valid_i      (inval_context_valid),
    .command_any_domain_i (inval_any_domain),
    .command_sid_i        (inval_sid),
    .command_mask_i       (inval_sid_mask),
    .inval_valid_o        (drop_valid),
    .inval_any_domain_o   (drop_any_domain),
    .inval_sid_o          (drop_sid),
    .inval_mask_o         (drop_mask),
    .inval_done_i         (inval_context_done)
  );

  aa_context_cache u_context_cache (
    .clk                (clk),
    .rst                (rst),
    .lookup_valid_i     (cache_valid),
    .lookup_sid_i       (sid),
    .lookup_done_o      (cache_done),
    .lookup_hit_o       (cache_hit),
    .lookup_device_o    (cache_device),
    .fill_valid_i       (cache_fill),
    .fill_sid_i         (sid),
    .fill_device_i      (fetch_device),
    .inval_valid_i      (drop_valid),
    .inval_any_domain_i (drop_any_domain),
    .inval_domain_i     (inval_domain),
    .inval_sid_i        (drop_sid),
    .inval_mask_i       (drop_mask),
    .inval_done_o       (inval_context_done)
  );

  aa_context_fetch u_context_fetch (
    .clk        (clk),
    .rst        (rst),
    .root_i     (root_i),
    .active_i   (active_i),
    .start_i    (context_miss_o),
    .sid_i      (sid),
    .done_o     (fetch_done),
    .fault_o    (fetch_fault),
    .device_o   (fetch_device),
    .ar_valid_o (context_ar_valid_o),
    .ar_burst_o (context_ar_burst_o),
    .ar_ready_i (context_ar_ready_i),
    .r_valid_i  (context_r_valid_i),
    .r_data_i   (r_data_i),
    .r_resp_i   (r_resp_i),
    .r_last_i   (r_last_i)
  );

  aa_lookup u_lookup (
    .clk            (clk),
    .rst            (rst),
    .rewind_i       (rewind_i),
    .idle_o         (lookup_idle),
    .valid_i        (context_valid),
    .addr_i         (addr),
    .access_i       (lookup_request[`AA_REQUEST_ACCESS]),
    .has_at_i       (lookup_request[`AA_REQUEST_HAS_AT]),
    .route_i        (context_route),
    .fault_i        (context_fault),
    .device_i       (device),
    .ready_o        (lookup_ready),
    .iotlb_valid_o  (iotlb_valid),
    .iotlb_ready_i  (iotlb_ready),
    .result_valid_i (result_valid),
    .result_hit_i   (result_hit),
    .result_leaf_i  (result_leaf),
    .result_ready_o (result_ready),
    .push_o         (looked_up),
    .xlat_o         (lookup_xlat),
    .hit_o          (iotlb_hit_o),
    .miss_o         (iotlb_miss_o),
    .miss_page_o    (miss_page),
    .miss_device_o  (miss_device),
    .miss_access_o  (miss_access),
    .miss_ready_i   (slots_ready && walker_ready)
  );

  aa_iotlb u_iotlb (
    .clk                (clk),
    .rst                (rst),
    .lookup_valid_i     (iotlb_valid),
    .lookup_domain_i    (device[`AA_DEVICE_DOMAIN]),
    .lookup_page_i      (addr[`AA_PAGE_SHIFT +: `AA_IOVA_PAGE_BITS]),
    .lookup_ready_o     (iotlb_ready),
    .result_valid_o     (result_valid),
    .result_hit_o       (result_hit),
    .result_leaf_o      (result_leaf),
    .result_ready_i     (result_ready),
    .fill_valid_i       (walk_done && walk_usable),
    .fill_domain_i      (walk_domain),
    .fill_page_i        (walk_page),
    .fill_leaf_i        (walk_leaf),
    .inval_valid_i      (inval_iotlb_valid),
    .inval_any_domain_i (inval_any_domain),
    .inval_domain_i     (inval_domain),
    .inval_page_i       (inval_page),
    .inval_mask_i       (inval_page_mask),
    .inval_done_o       (inval_iotlb_done)
  );

  aa_walk_slots u_slots (
    .clk               (clk),
    .clear_i           (clear),
    .miss_i            (iotlb_miss_o),
    .miss_domain_i     (miss_device[`AA_DEVICE_DOMAIN]),
    .miss_page_i       (miss_page),
    .ready_o           (slots_ready),
    .miss_slot_o       (miss_slot),
    .miss_joins_o      (miss_joins),
    .done_i            (walk_done),
    .done_slot_i       (walk_slot),
    .done_outcome_i    ({walk_usable, walk_fault, walk_leaf}),
    .collect_slot_i    (collect_slot),
    .collect_valid_o   (collect_valid),
    .collect_outcome_o ({collect_usable, collect_fault, collect_leaf}),
    .collect_i         (collect)
  );

  aa_walker u_walker (
    .clk                (clk),
    .rst                (rst),
    .idle_o             (walker_idle),
    .start_i            (iotlb_miss_o && !miss_joins),
    .start_slot_i       (miss_slot),
    .start_page_i       (miss_page),
    .start_device_i     (miss_device),
    .start_access_i     (miss_access),
    .ready_o            (walker_ready),
    .done_o             (walk_done),
    .done_slot_o        (walk_slot),
    .done_domain_o      (walk_domain),
    .done_page_o        (walk_page),
    .done_usable_o      (walk_usable),
    .done_fault_o       (walk_fault),
    .done_leaf_o        (walk_leaf),
    .inval_valid_i      (inval_walker_valid),
    .inval_any_domain_i (inval_any_domain),
    .inval_domain_i     (inval_domain),
    .inval_page_i       (inval_page),
    .inval_mask_i       (inval_page_mask),
    .inval_done_o       (inval_walker_done),
    .ar_valid_o         (walk_ar_valid_o),
    .ar_burst_o         (walk_ar_burst_o),
    .ar_ready_i         (walk_ar_ready_i),
    .r_valid_i          (walk_r_valid_i),
    .r_data_i           (r_data_i),
    .r_failed_i         (r_failed_i)
  );

  aa_reorder u_reorder (
    .clk              (clk),
    .clear_i          (clear),
    .push_i           (looked_up),
    .xlat_i           (lookup_xlat),
    .missed_i         (iotlb_miss_o),
    .joined_i         (miss_joins),
    .slot_i           (miss_slot),
    .collect_slot_o   (collect_slot),
    .collect_valid_i  (collect_valid),
    .collect_usable_i (collect_usable),
    .collect_fault_i  (collect_fault),
    .collect_leaf_i   (collect_leaf),
    .collect_o        (collect),
    .valid_o          (valid_o),
    .xlat_o           (xlat_o),
    .pop_i            (next_i)
  );

  aa_invalidate u_invalidate (
    .clk              (clk),
    .rst              (rst),
    .busy_o           (invalidating_o),
    .empty_i          (empty_caches_i),
    .register_valid_i (register_inval_valid_i),
    .register_i       (register_inval_i),
    .queue_valid_i    (queue_inval_valid_i),
    .queue_i          (queue_inval_i),
    .context_valid_o  (inval_context_valid),
    .context_done_i   (inval_context_done),
    .iotlb_valid_o    (inval_iotlb_valid),
    .iotlb_done_i     (inval_iotlb_done),
    .walker_valid_o   (inval_walker_valid),
    .walker_done_i    (inval_walker_done),
    .any_domain_o     (inval_any_domain),
    .domain_o         (inval_domain),
    .sid_o            (inval_sid),
    .sid_mask_o       (inval_sid_mask),
    .page_o           (inval_page),
    .page_mask_o      (inval_page_mask)
  );
endmodule

`default_nettype wire
