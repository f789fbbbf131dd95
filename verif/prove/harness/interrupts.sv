`include "aa_include.vh"
`undef AA_INTERRUPT_REMAPPING
`define AA_INTERRUPT_REMAPPING 1
`undef AA_DATA_WIDTH
`define AA_DATA_WIDTH 128
`undef AA_IRQ_CACHE_ENTRIES
`define AA_IRQ_CACHE_ENTRIES 2
`include "set_cache.svh"

// Any one entry of the interrupt table is watched, with any one value, among any requests,
// interrupts of logs and commands. Memory may give another value each time that it is read.
module harness (input wire clk, input wire rst);
  `include "reset.svh"

  localparam KEPT = `AA_IRTE_KEPT_BITS;
  localparam PAGE = `AA_HOST_PAGE_BITS;
  localparam IDLE = 0, PLACE = 1, READ = 2, LOOK = 3, FETCH = 4, JUDGE = 5, DONE = 6;  // of aa_remap

  (* anyconst *) reg [15:0]     watched;
  (* anyconst *) reg [KEPT-1:0] entry;

  wire [`AA_REQUEST_BITS-1:0]    request;
  wire [`AA_PLAN_BITS-1:0]       plan;
  wire [`AA_IRQ_VIEW_BITS-1:0]   view;
  wire [`AA_INVAL_BITS-1:0]      inval;
  wire [`AA_READ_BITS-1:0]       read;
  wire [`AA_READ_REPLY_BITS-1:0] reply;
  wire [`AA_IRQ_BITS-1:0]        irq;
  wire [`AA_IRQ_REPLY_BITS-1:0]  irq_reply;
  wire [`AA_MESSAGE_BITS-1:0]    message;
  wire                           shown, remap, pause, looking, invalidating, holds, retires, has_room;

  // An interrupt is let go while it is shown and not pending, and has its turn two cycles later.
  reg stays, going, taken;

  wire sends = taken && !view[`AA_IRQ_VIEW_BLOCKED];

  aa_interrupts u_interrupts (
    .clk(clk), .rst(rst), .remap_o(remap), .pause_i(pause), .looking_o(looking), .inval_i(inval),
    .invalidating_o(invalidating), .shown_i(shown), .request_i(request), .plan_i(plan),
    .view_o(view), .message_o(message), .read_o(read), .read_reply_i(reply)
  );

  aa_posted u_posted (
    .clk(clk), .rst(rst), .push_i(sends), .message_i(message), .interrupting_o(holds), .is_interrupt_i(retires),
    .irq_o(irq), .irq_reply_i(irq_reply)
  );

  (* probe = "u_interrupts.g_remapping.irq_table" *) wire [`AA_IRQ_TABLE_BITS-1:0] irq_table;

  wire            has_table = irq_table[`AA_IRQ_TABLE_TAKEN];
  wire            eime      = irq_table[`AA_IRQ_TABLE_EIME];
  wire [PAGE-1:0] base      = irq_table[`AA_IRQ_TABLE_PAGE];

  // The rules of architecture/interrupts.md, with its bit numbers.
  function [16:0] index_of(input [31:0] addr, input [31:0] data);
    index_of = {1'b0, addr[2], addr[19:5]} + (addr[3] ? data[15:0] : 16'd0);
  endfunction

  function [`AA_HAW:0] place_of(input [15:0] index);
    place_of = {{1'b0, base} + index[15:8], index[7:0], 4'd0};
  endfunction

  function in_table(input [16:0] index);
    in_table = has_table && index < 18'd2 << irq_table[`AA_IRQ_TABLE_SIZE];
  endfunction

  function admits(input [127:0] e, input [15:0] sid);
    admits = e[83:82] == 1 ? sid[15:3] == e[79:67] && (e[81:80] >= 1 || sid[2] == e[66])
                          && (e[81:80] >= 2 || sid[1] == e[65]) && (e[81:80] == 3 || sid[0] == e[64])
           : e[83:82] == 2 ? e[79:72] <= sid[15:8] && sid[15:8] <= e[71:64] : 1'b1;
  endfunction

  function well_formed(input [127:0] e);
    well_formed = e[0] && !(|{e[127:84], e[31:24], e[15:12]} || e[83:82] == 3 || (!eime && |{e[63:48], e[39:32]}));
  endfunction

  // Memory has given the watched value, present and with no reserved bit, since the last command that covered it.
  reg               usable;
  reg               reading;
  reg [`AA_HAW-1:0] read_addr;

  wire [31:0] destination    = eime ? entry[63:32] : entry[47:40];
  wire [63:0] delivered_addr = {destination[31:8], 8'd0, 12'hfee, destination[7:0], 8'd0, entry[3:2], 2'd0};
  wire [31:0] delivered_data = {16'd0, entry[4], 4'b1000, entry[7:5], entry[23:16]};
  wire        delivers       = message[`AA_MESSAGE_ADDR] == delivered_addr && message[`AA_MESSAGE_DATA] == delivered_data;

  wire [`AA_BURST_BITS-1:0] burst = read[`AA_READ_BURST];
  wire [127:0]              given = reply[`AA_READ_REPLY_DATA];

  (* probe = "u_interrupts.g_remapping.u_regs.commands_q" *) wire gcmd;  // a write to it takes effect
  (* probe = "u_interrupts.g_remapping.new_table" *)         wire new_table;

  wire answered    = reply[`AA_READ_REPLY_VALID_LSB + `AA_READ_ID_INTERRUPT];
  wire drops       = inval[`AA_INVAL_VALID] && inval[`AA_INVAL_IEC];
  wire covered     = drops && (watched ^ inval[`AA_INVAL_INDEX]) >> inval[`AA_INVAL_IM] == 16'd0;
  wire reads_entry = answered && {1'b0, read_addr} == place_of(watched) && !reply[`AA_READ_REPLY_FAILED];

  always @(posedge clk) begin
    reading <= !rst && (reading ? !answered : read[`AA_READ_VALID] && reply[`AA_READ_REPLY_READY_LSB + `AA_READ_ID_INTERRUPT]);
    if (!reading) read_addr <= burst[`AA_BURST_ADDR];
    if (reads_entry && given[KEPT-1:0] == entry && well_formed(given)) usable <= 1'b1;
    if (rst || new_table || covered) usable <= 1'b0;
  end

  (* probe = "u_interrupts.g_remapping.{log_wants,u_device.asked_q,u_device.running_q}" *) wire [2:0] device;

  (* probe = "u_interrupts.g_remapping.u_remap.state_q" *)            wire [2:0]      state;
  (* probe = "u_interrupts.g_remapping.u_remap.fetches_q" *)          wire            fetches;
  (* probe = "u_interrupts.g_remapping.u_remap.sound" *)              wire            sound;
  (* probe = "u_interrupts.g_remapping.u_remap.check_q" *)            wire            checks;
  (* probe = "u_interrupts.g_remapping.u_remap.sid_q" *)              wire [15:0]     its_sid;
  (* probe = "u_interrupts.g_remapping.u_remap.index_q" *)            wire [16:0]     its_index;
  (* probe = "u_interrupts.g_remapping.u_remap.low_q" *)              wire [8:0]      its_low;
  (* probe = "u_interrupts.g_remapping.u_remap.high_q" *)             wire [PAGE-9:0] its_high;
  (* probe = "u_interrupts.g_remapping.u_remap.entry_q" *)            wire [KEPT-1:0] its_entry;
  (* probe = "u_interrupts.g_remapping.u_remap.reserved_q" *)         wire            its_reserved;
  (* probe = "u_interrupts.g_remapping.u_remap.read_done" *)          wire            read_done;
  (* probe = "u_interrupts.g_remapping.u_remap.entry" *)              wire [127:0]    read_data;
  (* probe = "u_interrupts.g_remapping.u_remap.unreadable" *)         wire            unreadable;
  (* probe = "u_interrupts.g_remapping.u_remap.u_cache.emptying_q" *) wire            emptying;
  (* probe = "u_interrupts.g_remapping.u_remap.u_cache.index_q" *)    wire [15:0]     inval_index;
  (* probe = "u_interrupts.g_remapping.u_remap.u_cache.mask_q" *)     wire [15:0]     inval_mask;

  localparam LABEL = 16 + 15, WORD = 1 + LABEL + KEPT;

  (* probe = "u_interrupts.g_remapping.u_remap.u_cache.u_entries.{sweeping,comparing_q,clearing_q,wiping_q,inval_done_o,filling_q,cursor_q,set_q,write_set_q,written_set_q,sought_q,ignored_q,label_q,value_q}" *)
  wire [6+4+2*LABEL+15+KEPT-1:0] cache_state;
  (* probe = "u_interrupts.g_remapping.u_remap.u_cache.u_entries.g_way[0].{u_entries.read_data_o,written_q,agrees_q,found_q}" *)
  wire [WORD+6+KEPT-1:0] way;
  (* probe = "u_interrupts.g_remapping.u_remap.u_cache.u_entries.g_way[0].u_entries.u_ram.words[{1..0}]" *)
  wire [2*WORD-1:0] words;

  (* probe = "u_posted.vacant_q" *)   wire                        vacant;
  (* probe = "u_posted.offering_q" *) wire                        offering;
  (* probe = "u_posted.message_q" *)  wire [`AA_MESSAGE_BITS-1:0] held;

  wire log_wants, asked, running;
  assign {log_wants, asked, running} = device;

  // The request that is shown or has its turn, and the one that was there in the last cycle.
  wire [15:0] sid       = request[`AA_REQUEST_SID];
  wire [31:0] addr      = request[`AA_REQUEST_ADDR_LSB +: 32];
  wire [31:0] data      = request[`AA_REQUEST_FIRST_DW];
  wire        interrupt = plan[`AA_PLAN_ROUTE] == `AA_ROUTE_INTERRUPT && !plan[`AA_PLAN_REPLAY];
  reg  [15:0] last_sid;
  reg  [31:0] last_addr, last_data;
  reg         was_interrupt, was_pausing;
  reg         by_value;  // its lookup found the watched value

  wire [16:0] last_index = index_of(last_addr, last_data);

  wire remapped = sends && remap && addr[4];
  wire by_entry = remapped && index_of(addr, data) == {1'b0, watched} && by_value;
  wire must_ask = stays && was_interrupt && remap && (last_addr[4] || !irq_table[`AA_IRQ_TABLE_COMPATIBLE]);
  wire in_form  = last_addr[4] && !(last_addr[3] && |last_data[31:16]);

  // What the last interrupt to have its turn was let send.
  reg [`AA_MESSAGE_BITS-1:0] let_out;
  reg                        owed, retired, leaving;

  wire device_taken = irq[`AA_IRQ_VALID] && irq_reply[`AA_IRQ_REPLY_READY_LSB + `AA_SOURCE_DEVICE];
  wire device_left  = irq_reply[`AA_IRQ_REPLY_LEFT_LSB + `AA_SOURCE_DEVICE];

  always @(posedge clk) begin
    {last_sid, last_addr, last_data, was_interrupt, was_pausing} <= {sid, addr, data, interrupt, pause};
    stays   <= !rst && shown;
    going   <= !rst && stays && shown && interrupt && !view[`AA_IRQ_VIEW_PENDING] && !holds && has_room && !going;
    taken   <= !rst && going;
    owed    <= !rst && (sends || (owed && !device_taken));
    retired <= !rst && (retires || retired) && !device_taken;
    leaving <= !rst && (device_taken || (leaving && !device_left));
    if (running) by_value <= its_entry == entry;
    if (sends) let_out <= message;
  end

  wire on_watched = sound && its_index == {1'b0, watched};
  wire on_value   = on_watched && its_entry == entry;
  wire cache_agrees;

  set_cache_lemma #(.SETS(2), .WAYS(1), .KEY(16), .VALUE(KEPT)) u_lemma (
    .domain(16'd0), .key(watched), .value(entry), .care({KEPT{1'b1}}), .present(usable || !has_table),
    .asked({on_watched && state == LOOK, on_watched && state == READ}), .inval_valid(invalidating), .any_domain(emptying),
    .inval_domain(16'd0), .inval_key(inval_index), .mask(inval_mask), .state(cache_state), .ways(way), .words(words), .holds(cache_agrees)
  );

  always @* if (live) begin
    // A request stays as it is while it is shown, and for a cycle more. One that is let go is shown until its turn: see aa_turn and the proof `turns`.
    request_is_steady: assume ((!stays || {sid, addr, data, interrupt} == {last_sid, last_addr, last_data, was_interrupt})
      && (!going || shown) && !(taken && shown));
    // GCMD is written, and an invalidation runs, in a pause that began in an earlier cycle: one at a time, with no request shown and no lookup in flight.
    commands_in_a_pause: assume (gcmd + drops + invalidating <= 2'd1 && (!(gcmd || drops || invalidating) || (was_pausing && !shown))
      && !((gcmd || drops) && looking));
    // Memory returns only the entries that were asked for, each in one beat.
    memory_answers_reads: assume (!answered || (reading && reply[`AA_READ_REPLY_LAST]));
    // An interrupt retires once, after its turn, and a message leaves only after it has been taken.
    requests_retire_once: assume ((!retires || (owed && !retired)) && (leaving || !device_left));

    // With IRE on, an interrupt in compatibility format is sent only under CFI without EIME.
    compatibility_is_blocked: assert (!(sends && remap && !addr[4]) || irq_table[`AA_IRQ_TABLE_COMPATIBLE]);
    // One in remappable format is sent only if its data has no reserved bit, and its index is in the table.
    index_is_in_table: assert (!remapped || (!(addr[3] && |data[31:16]) && in_table(index_of(addr, data))));
    // The entry that it uses was read since the last command that covered it, and was present, with no reserved bit.
    entry_is_present: assert (!by_entry || usable);
    // That entry admits its requester.
    requester_is_admitted: assert (!by_entry || admits(entry, sid));
    // Its message is the one that the entry gives.
    message_is_the_entrys: assert (!by_entry || delivers);
    // A device's message is offered to the port only as a turn let it be sent, and once.
    only_what_a_turn_sent: assert (!irq[`AA_IRQ_VALID] || (owed && irq[`AA_IRQ_MESSAGE] == let_out));

    inv_states: assert (state <= DONE && !(looking && invalidating) && 3'd0 + fetches + read[`AA_READ_VALID] + reading + read_done == (state == FETCH));
    inv_log: assert (!(log_wants && was_pausing) && (gcmd || !new_table));
    inv_device: assert ((!asked || must_ask) && (!running || (asked && looking)) && (!must_ask || asked || view[`AA_IRQ_VIEW_PENDING])
      && (!running || view[`AA_IRQ_VIEW_PENDING] || state >= JUDGE));
    inv_going: assert ((!(going || taken) || (stays && was_interrupt && vacant && asked == must_ask)) && !(going && taken)
      && (!(going && running) || state == DONE) && !(taken && running));
    inv_task: assert (!(running && sound) || (checks && its_sid == last_sid && its_index == last_index && in_form));
    inv_outcome: assert (!(asked && !running && !view[`AA_IRQ_VIEW_BLOCKED]) || (in_form && in_table(last_index)
      && (!(last_index == {1'b0, watched} && by_value) || (usable && admits(entry, last_sid) && delivers))));
    inv_place: assert (!(sound && state > PLACE) || (in_table(its_index) && its_low == {1'b0, base[7:0]} + its_index[15:8]
      && (state == READ || {1'b0, its_high, its_low[7:0], its_index[7:0], 4'd0} == place_of(its_index))));
    inv_fetch: assert (state != FETCH || (sound && (!reading || read_addr == burst[`AA_BURST_ADDR])));
    inv_fetched: assert (!(on_watched && read_done && !unreadable && read_data[KEPT-1:0] == entry && well_formed(read_data)) || usable);
    inv_entry: assert (!(on_value && state == JUDGE) || its_reserved || usable);
    inv_judged: assert (!(on_value && state == DONE) || (usable && (!checks || admits(entry, its_sid))));
    inv_cache: assert (cache_agrees && (!(invalidating && emptying) || &inval_mask));
    inv_posted: assert ({1'b0, !vacant} == owed + leaving && (vacant || held == let_out) && offering == retired && (!retired || owed));

    // An interrupt of the watched entry is sent, with a check of its requester.
    remapped_and_sent: cover (by_entry && entry[83:82] == 1);
    // One is blocked by a usable entry that does not admit it.
    stranger_blocked: cover (taken && view[`AA_IRQ_VIEW_BLOCKED] && usable && view[`AA_IRQ_VIEW_FAULT] == `AA_FAULT_INTERRUPT_SOURCE);
    // A message is offered to the port while IRE is on.
    message_offered: cover (irq[`AA_IRQ_VALID] && remap);
  end
endmodule
