`include "aa_include.vh"
`default_nettype none

// Everything between a request's arrival and its turn: the request queue, the context cache,
// the IOTLB and the walker (architecture/translation.md, scalable.md and invalidation.md).
//
// It keeps each request from its push until AA_TURN_TAKEN, and never has more than queue_depth.
// It hands them on in order, each with an XLAT: the route that architecture/requests.md gives it under
// the present settings, and its leaf or its fault. The leaf's rights are left to aa_turn. No
// timing is promised; this one hands a request on five cycles after its push if all caches hit.
//
// Nothing but the caches changes before a request's turn, so it can be translated any number of
// times. rewind_o withdraws all that were handed on, and the next is the oldest that has not had its
// turn. That is the answer to a pause, to AA_TURN_REPLAY and to AA_TURN_FORGET; aa_pause has the rules.
// settings_i changes a translation only while paused_o is high. aa_invalidate says what inval_i
// covers and when, and aa_flags how a turn begins with the flags that it needs.
module aa_translate (
  input  wire                            clk,
  input  wire                            rst,
  input  wire [`AA_SETTINGS_BITS-1:0]    settings_i,
  output wire                            idle_o,          // no lookup or walk is in flight, and nothing is being forgotten
  output wire                            empty_o,         // no request awaits its turn
  output wire                            forgetting_o,    // see aa_context_forget, aa_leaf_forget and aa_page_forget
  output wire [`AA_LOOKUPS_BITS-1:0]     lookups_o,
  output wire                            corrupt_o,       // see aa_store

  input  wire                            push_i,          // see aa_rx
  input  wire [`AA_QUERY_BITS-1:0]       query_i,
  input  wire [`AA_REQUEST_BITS-1:0]     request_i,

  output wire                            push_o,          // see aa_turn for all of these [free]
  output wire [`AA_REQUEST_BITS-1:0]     request_o,
  output wire [`AA_XLAT_BITS-1:0]        xlat_o,
  input  wire                            ready_i,
  output wire                            rewind_o,
  output wire                            solo_o,
  output wire [`AA_FAULT_BITS-1:0]       flag_fault_o,
  output wire [`AA_FLAGGED_BITS-1:0]     flagged_o,
  input  wire [`AA_TURN_BITS-1:0]        turn_i,
  input  wire [`AA_REQUEST_BITS-1:0]     turn_request_i,
  input  wire [`AA_PLAN_BITS-1:0]        turn_plan_i,

  input  wire                            pause_i,         // see aa_pause
  input  wire                            turn_begun_i,    // see aa_page_queue
  input  wire                            drained_i,
  output wire                            paused_o,
  input  wire                            empty_caches_i,  // see aa_invalidate
  input  wire [`AA_INVAL_BITS-1:0]       inval_i,
  output wire                            invalidating_o,

  output wire [`AA_READ_BITS-1:0]        context_read_o,  // see aa_axi_read
  output wire [`AA_READ_BITS-1:0]        walk_read_o,
  output wire [`AA_READ_BITS-1:0]        flag_read_o,
  input  wire [`AA_READ_REPLY_BITS-1:0]  read_reply_i,
  output wire [`AA_WRITE_BITS-1:0]       flag_write_o,    // see aa_axi_write
  input  wire [`AA_CLIENTS-1:0]          aw_ready_i,
  input  wire [`AA_WRITE_REPLY_BITS-1:0] write_reply_i
);
  // From u_requests.
  wire                        query_valid;
  wire [`AA_QUERY_BITS-1:0]   query;
  wire [`AA_REQUEST_BITS-1:0] decide_request;

  // From u_context.
  wire                          context_idle;
  wire                          query_ready;
  wire                          context_valid;
  wire [`AA_LOOKUP_BITS-1:0]    lookup;
  wire                          cache_valid;
  wire [`AA_REQUESTER_BITS-1:0] requester;
  wire                          cache_fill;
  wire [`AA_REQUESTER_BITS-1:0] filled;
  wire [`AA_DEVICE_BITS-1:0]    filled_device;
  wire                          fetch_start;
  wire [`AA_ASKER_BITS-1:0]     fetch_asker;
  wire                          fetched_pop;

  // From u_forget.
  wire                      forgetting_context;
  wire                      drop_valid;
  wire [`AA_SCOPE_BITS-1:0] drop;

  // From u_context_cache.
  wire                       cache_done;
  wire                       cache_hit;
  wire [`AA_DEVICE_BITS-1:0] cache_device;
  wire                       inval_context_done;

  // From u_context_fetch.
  wire                           fetched_valid;
  wire [`AA_ASKER_BITS-1:0]      fetched_asker;
  wire [`AA_FAULT_BITS-1:0]      fetched_fault;
  wire [`AA_DEVICE_BITS-1:0]     fetched_device;

  // From u_lookup.
  wire                     lookup_idle;
  wire                     lookup_open;
  wire                     lookup_ready;
  wire                     iotlb_valid;
  wire [`AA_KEY_BITS-1:0]  iotlb_key;
  wire                     looked_up;
  wire [`AA_XLAT_BITS-1:0] lookup_xlat;
  wire                     lookup_missed;
  wire [`AA_MISS_BITS-1:0] lookup_miss;

  // From u_misses.
  wire                       misses_idle;
  wire                       has_first;
  wire                       miss_valid;
  wire [`AA_MISS_BITS-1:0]   miss;
  wire                       slot_freed;
  wire [`AA_SLOT_BITS-1:0]   freed_slot;
  wire                       outcome_valid;
  wire [`AA_WALKED_BITS-1:0] outcome;
  wire                       outcome_replays;

  // From u_iotlb.
  wire                     iotlb_ready;
  wire                     result_valid;
  wire                     result_hit;
  wire [`AA_LEAF_BITS-1:0] result_leaf;
  wire                     inval_iotlb_done;

  // From u_slots.
  wire                     walk_starts;
  wire                     miss_joins;
  wire [`AA_SLOT_BITS-1:0] miss_slot;
  wire                     fill;
  wire [`AA_KEY_BITS-1:0]  fill_key;
  wire [`AA_LEAF_BITS-1:0] fill_leaf;

  // From u_walker.
  wire                       walker_idle;
  wire                       walker_ready;
  wire                       walk_done;
  wire [`AA_SLOT_BITS-1:0]   walk_slot;
  wire [`AA_KEY_BITS-1:0]    walk_key;
  wire [`AA_WALKED_BITS-1:0] walked;
  wire [`AA_VISIT_BITS-1:0]  visit;
  wire                       inval_walker_done;

  // From u_reorder.
  wire                     collect;
  wire                     decide_next;
  wire                     xlat_push;
  wire [`AA_XLAT_BITS-1:0] xlat;

  // From u_pause.
  wire rewind;
  wire restart;

  // From u_flags.
  wire                        solo;
  wire                        held_for_flags;
  wire                        forgetting_leaf;
  wire [`AA_FAULT_BITS-1:0]   flag_fault;
  wire                        turn_begun;
  wire [`AA_FLAGGED_BITS-1:0] flagged;
  wire                        purge_valid;
  wire [`AA_SCOPE_BITS-1:0]   purge;

  // From u_page_forget.
  wire                      forgetting_page;
  wire                      page_replays;
  wire [`AA_INVAL_BITS-1:0] command;

  // From u_invalidate.
  wire                      invalidating;
  wire                      inval_context_valid;
  wire                      inval_iotlb_valid;
  wire                      inval_walker_valid;
  wire                      marking;
  wire                      lookups_held;
  wire [`AA_SCOPE_BITS-1:0] scope;

  wire scalable = `AA_SCALABLE && settings_i[`AA_SETTINGS_MODE] == `AA_TTM_SCALABLE;
  wire clear    = rst || restart;
  wire discards = rst || rewind;
  wire looks_up = query_valid && query_ready;
  wire still    = context_idle && lookup_idle && misses_idle && walker_idle && !forgetting_context && !forgetting_leaf;
  wire unused_fields = &{drop, purge, turn_request_i, turn_plan_i};

  wire [8:0] corrupt;

  assign corrupt_o      = |corrupt;
  assign forgetting_o   = forgetting_context || forgetting_leaf || forgetting_page;
  assign idle_o         = still && !forgetting_page;
  assign push_o         = xlat_push && !rewind;
  assign request_o      = decide_request;
  assign xlat_o         = xlat;
  assign rewind_o       = rewind;
  assign solo_o         = solo;
  assign flag_fault_o   = flag_fault;
  assign flagged_o      = flagged;

  assign lookups_o[`AA_LOOKUPS_IOTLB_MISS] = walk_starts;
  assign lookups_o[`AA_LOOKUPS_IOTLB_JOIN] = miss_joins;
  assign lookups_o[`AA_LOOKUPS_WALK_READ]  =
    (context_read_o[`AA_READ_VALID] && read_reply_i[`AA_READ_REPLY_READY_LSB + `AA_READ_ID_CONTEXT])
    || (walk_read_o[`AA_READ_VALID] && read_reply_i[`AA_READ_REPLY_READY_LSB + `AA_READ_ID_WALK]);

  aa_request_queue u_requests (
    .clk              (clk),
    .rst              (rst),
    .push_i           (push_i),
    .query_i          (query_i),
    .request_i        (request_i),
    .lookup_valid_o   (query_valid),
    .lookup_query_o   (query),
    .lookup_ready_i   (query_ready),
    .decide_next_i    (decide_next),
    .decide_request_o (decide_request),
    .turn_i           (turn_i[`AA_TURN_TAKEN]),
    .restart_i        (restart),
    .empty_o          (empty_o),
    .corrupt_o        (corrupt[0])
  );

  aa_context u_context (
    .clk               (clk),
    .rst               (rst),
    .settings_i        (settings_i),
    .rewind_i          (rewind),
    .hold_i            (held_for_flags),
    .solo_i            (solo),
    .idle_o            (context_idle),
    .query_valid_i     (query_valid),
    .query_i           (query),
    .query_ready_o     (query_ready),
    .open_i            (lookup_open),
    .valid_o           (context_valid),
    .lookup_o          (lookup),
    .ready_i           (lookup_ready),
    .cache_valid_o     (cache_valid),
    .cache_requester_o (requester),
    .cache_done_i      (cache_done),
    .cache_hit_i       (cache_hit),
    .cache_device_i    (cache_device),
    .cache_fill_o      (cache_fill),
    .cache_filled_o    (filled),
    .cache_device_o    (filled_device),
    .fetch_start_o     (fetch_start),
    .fetch_asker_o     (fetch_asker),
    .fetched_valid_i   (fetched_valid),
    .fetched_pop_o     (fetched_pop),
    .fetched_asker_i   (fetched_asker),
    .fetched_fault_i   (fetched_fault),
    .fetched_device_i  (fetched_device),
    .hit_o             (lookups_o[`AA_LOOKUPS_CONTEXT_HIT]),
    .miss_o            (lookups_o[`AA_LOOKUPS_CONTEXT_MISS]),
    .corrupt_o         (corrupt[1])
  );

  aa_context_forget u_forget (
    .clk             (clk),
    .rst             (rst),
    .forget_i        (turn_i[`AA_TURN_FORGET]),
    .sid_i           (turn_request_i[`AA_REQUEST_SID]),
    .busy_o          (forgetting_context),
    .context_idle_i  (context_idle),
    .command_valid_i (inval_context_valid),
    .command_i       (scope),
    .inval_valid_o   (drop_valid),
    .inval_o         (drop),
    .inval_done_i    (inval_context_done)
  );

  aa_context_cache u_context_cache (
    .clk                (clk),
    .rst                (rst),
    .lookup_valid_i     (cache_valid),
    .lookup_sid_i       (requester),
    .lookup_done_o      (cache_done),
    .lookup_hit_o       (cache_hit),
    .lookup_device_o    (cache_device),
    .fill_valid_i       (cache_fill),
    .fill_sid_i         (filled),
    .fill_device_i      (filled_device),
    .inval_valid_i      (drop_valid),
    .inval_any_domain_i (drop[`AA_SCOPE_ANY_DOMAIN]),
    .inval_domain_i     (drop[`AA_SCOPE_DOMAIN]),
    .inval_sid_i        (drop[`AA_SCOPE_SID]),
    .inval_mask_i       (drop[`AA_SCOPE_SID_MASK]),
    .inval_done_o       (inval_context_done)
  );

  aa_context_fetch u_context_fetch (
    .clk          (clk),
    .rst          (rst),
    .settings_i   (settings_i),
    .start_i      (fetch_start),
    .asker_i      (fetch_asker),
    .valid_o      (fetched_valid),
    .pop_i        (fetched_pop),
    .asker_o      (fetched_asker),
    .fault_o      (fetched_fault),
    .device_o     (fetched_device),
    .read_o       (context_read_o),
    .read_reply_i (read_reply_i),
    .corrupt_o    (corrupt[2])
  );

  aa_lookup u_lookup (
    .clk            (clk),
    .rst            (rst),
    .translate_i    (settings_i[`AA_SETTINGS_TRANSLATE]),
    .scalable_i     (scalable),
    .solo_i         (solo),
    .hold_i         (lookups_held),
    .idle_o         (lookup_idle),
    .open_o         (lookup_open),
    .valid_i        (context_valid),
    .lookup_i       (lookup),
    .ready_o        (lookup_ready),
    .iotlb_valid_o  (iotlb_valid),
    .iotlb_key_o    (iotlb_key),
    .iotlb_ready_i  (iotlb_ready),
    .result_valid_i (result_valid),
    .result_hit_i   (result_hit),
    .result_leaf_i  (result_leaf),
    .push_o         (looked_up),
    .xlat_o         (lookup_xlat),
    .miss_o         (lookup_missed),
    .walk_o         (lookup_miss),
    .hit_o          (lookups_o[`AA_LOOKUPS_IOTLB_HIT]),
    .corrupt_o      (corrupt[3])
  );

  aa_iotlb u_iotlb (
    .clk                (clk),
    .rst                (rst),
    .lookup_valid_i     (iotlb_valid),
    .lookup_domain_i    (iotlb_key[`AA_KEY_DOMAIN]),
    .lookup_page_i      (iotlb_key[`AA_KEY_PAGE_LSB +: `AA_TAGGED_PAGE_BITS]),
    .lookup_ready_o     (iotlb_ready),
    .result_valid_o     (result_valid),
    .result_hit_o       (result_hit),
    .result_leaf_o      (result_leaf),
    .result_ready_i     (1'b1),
    .fill_valid_i       (fill && !inval_iotlb_valid),
    .fill_domain_i      (fill_key[`AA_KEY_DOMAIN]),
    .fill_page_i        (fill_key[`AA_KEY_PAGE_LSB +: `AA_TAGGED_PAGE_BITS]),
    .fill_leaf_i        (fill_leaf),
    .inval_valid_i      (purge_valid),
    .inval_any_domain_i (purge[`AA_SCOPE_ANY_DOMAIN]),
    .inval_domain_i     (purge[`AA_SCOPE_DOMAIN]),
    .inval_page_i       (purge[`AA_SCOPE_PAGE]),
    .inval_mask_i       (purge[`AA_SCOPE_PAGE_MASK]),
    .inval_done_o       (inval_iotlb_done)
  );

  aa_misses u_misses (
    .clk            (clk),
    .clear_i        (rewind),
    .idle_o         (misses_idle),
    .corrupt_o      (corrupt[4]),
    .emptied_i      (rst || empty_caches_i),
    .has_first_o    (has_first),
    .push_i         (lookup_missed),
    .miss_i         (lookup_miss),
    .miss_valid_o   (miss_valid),
    .miss_o         (miss),
    .starts_i       (walk_starts),
    .joins_i        (miss_joins),
    .slot_i         (miss_slot),
    .free_o         (slot_freed),
    .free_slot_o    (freed_slot),
    .done_i         (walk_done),
    .done_slot_i    (walk_slot),
    .done_outcome_i (walked),
    .valid_o        (outcome_valid),
    .outcome_o      (outcome),
    .replay_o       (outcome_replays),
    .pop_i          (collect)
  );

  aa_walk_slots u_slots (
    .clk            (clk),
    .rst            (rst),
    .clear_i        (discards),
    .corrupt_o      (corrupt[6]),
    .none_i         (misses_idle && lookup_idle),
    .valid_i        (miss_valid),
    .key_i          (miss[`AA_MISS_KEY]),
    .walker_ready_i (walker_ready),
    .starts_o       (walk_starts),
    .joins_o        (miss_joins),
    .slot_o         (miss_slot),
    .free_i         (slot_freed),
    .free_slot_i    (freed_slot),
    .marking_i      (marking),
    .scope_i        (scope),
    .done_i         (walk_done),
    .done_slot_i    (walk_slot),
    .done_key_i     (walk_key),
    .done_outcome_i (walked),
    .fill_o         (fill),
    .fill_key_o     (fill_key),
    .fill_leaf_o    (fill_leaf)
  );

  aa_walker u_walker (
    .clk            (clk),
    .rst            (rst),
    .scalable_i     (scalable),
    .solo_i         (solo),
    .solo_writes_i  (turn_i[`AA_TURN_GAVE_W]),
    .idle_o         (walker_idle),
    .corrupt_o      (corrupt[7]),
    .start_i        (walk_starts),
    .start_slot_i   (miss_slot),
    .start_miss_i   (miss),
    .ready_o        (walker_ready),
    .done_o         (walk_done),
    .done_slot_o    (walk_slot),
    .done_key_o     (walk_key),
    .done_outcome_o (walked),
    .visit_o        (visit),
    .inval_valid_i  (inval_walker_valid),
    .inval_i        (scope),
    .inval_done_o   (inval_walker_done),
    .read_o         (walk_read_o),
    .read_reply_i   (read_reply_i)
  );

  aa_reorder u_reorder (
    .clk             (clk),
    .clear_i         (clear),
    .push_i          (looked_up),
    .xlat_i          (lookup_xlat),
    .missed_i        (lookup_missed),
    .walked_valid_i  (outcome_valid),
    .walked_i        (outcome),
    .walked_replay_i (outcome_replays),
    .walked_pop_o    (collect),
    .room_i          (ready_i),
    .leaves_o        (decide_next),
    .push_o          (xlat_push),
    .xlat_o          (xlat),
    .corrupt_o       (corrupt[5])
  );

  aa_flags u_flags (
    .clk             (clk),
    .rst             (rst),
    .corrupt_o       (corrupt[8]),
    .replays_i       (turn_i[`AA_TURN_SOLO]),
    .rewind_i        (rewind),
    .restart_i       (restart),
    .lookup_i        (looks_up),
    .turn_i          (turn_i),
    .solo_o          (solo),
    .hold_o          (held_for_flags),
    .forgetting_o    (forgetting_leaf),
    .missed_i        (walk_starts),
    .miss_i          (miss),
    .visit_i         (visit),
    .fault_o         (flag_fault),
    .turn_begun_o    (turn_begun),
    .flagged_o       (flagged),
    .command_valid_i (inval_iotlb_valid),
    .command_i       (scope),
    .inval_valid_o   (purge_valid),
    .inval_o         (purge),
    .inval_done_i    (inval_iotlb_done),
    .read_o          (flag_read_o),
    .read_reply_i    (read_reply_i),
    .write_o         (flag_write_o),
    .aw_ready_i      (aw_ready_i),
    .write_reply_i   (write_reply_i)
  );

  aa_pause u_pause (
    .clk              (clk),
    .rst              (rst),
    .pause_i          (pause_i),
    .paused_o         (paused_o),
    .replay_i         (turn_i[`AA_TURN_REPLAY] || turn_i[`AA_TURN_FORGET] || page_replays),
    .turn_i           (turn_i[`AA_TURN_TAKEN]),
    .no_turn_due_i    (empty_o || turn_i[`AA_TURN_STALLED] || turn_i[`AA_TURN_WAITING]),
    .turn_begun_i     (turn_begun || turn_begun_i),
    .translate_idle_i (idle_o),
    .stopped_i        (turn_i[`AA_TURN_STOPPED]),
    .frozen_i         (turn_i[`AA_TURN_FROZEN]),
    .drained_i        (drained_i),
    .rewind_o         (rewind),
    .restart_o        (restart)
  );

  generate
    if (`AA_PAGE_REQUESTS) begin : g_page_requests
      aa_page_forget u_page_forget (
        .clk            (clk),
        .rst            (rst),
        .turn_i         (turn_i[`AA_TURN_TAKEN]),
        .request_i      (turn_request_i),
        .plan_i         (turn_plan_i),
        .replay_o       (page_replays),
        .busy_o         (forgetting_page),
        .still_i        (still),
        .command_i      (inval_i),
        .command_o      (command),
        .invalidating_i (invalidating),
        .invalidating_o (invalidating_o)
      );
    end else begin : g_no_page_requests
      assign {page_replays, forgetting_page} = 2'b00;
      assign {command, invalidating_o}       = {inval_i, invalidating};
    end
  endgenerate

  aa_invalidate u_invalidate (
    .clk             (clk),
    .rst             (rst),
    .has_first_i     (has_first),
    .busy_o          (invalidating),
    .empty_i         (empty_caches_i),
    .command_i       (command),
    .context_valid_o (inval_context_valid),
    .context_done_i  (inval_context_done),
    .walker_valid_o  (inval_walker_valid),
    .walker_done_i   (inval_walker_done),
    .marking_o       (marking),
    .hold_o          (lookups_held),
    .iotlb_free_i    (lookup_idle && !forgetting_leaf),
    .iotlb_valid_o   (inval_iotlb_valid),
    .iotlb_done_i    (inval_iotlb_done),
    .scope_o         (scope)
  );
endmodule

`default_nettype wire
