`include "aa_include.vh"
`undef AA_WALK_ENTRIES
`define AA_WALK_ENTRIES 2
`undef AA_WALKERS
`define AA_WALKERS 2
`include "set_cache.svh"

// The watched entry is the level-2 entry above any one page.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "invalidate.svh"

  localparam LEVEL = `AA_LEVEL_BITS;
  localparam KEY   = PAGE - LEVEL;

  (* anyconst *) reg [KEY-1:0] region;

  wire                           idle, start, ready;
  wire [`AA_MISS_BITS-1:0]       miss;
  wire [`AA_READ_REPLY_BITS-1:0] reply;

  aa_walker u_walker (
    .clk(clk), .rst(rst), .idle_o(idle), .read_reply_i(reply), .start_i(start), .ready_o(ready), .start_miss_i(miss),
    .inval_valid_i(walker_valid), .inval_done_o(walker_done), .inval_i(scope)
  );

  (* probe = "u_walker.new_valid_q" *)           wire                 starting;
  (* probe = "u_walker.cached" *)                wire                 hit;
  (* probe = "u_walker.in_flight" *)             wire                 in_flight;
  (* probe = "u_walker.u_cache.fill_i" *)        wire                 fill;
  (* probe = "u_walker.key" *)                   wire [`AA_KEY_BITS-1:0] fill_key;
  (* probe = "u_walker.u_cache.sweeping_q" *)    wire                 sweeping;
  (* probe = "u_walker.u_cache.g_way[0].valids[{1..0}]" *)  wire [1:0]           valids;
  (* probe = "u_walker.u_cache.g_way[0].domains[{1..0}]" *) wire [31:0]          domains;
  (* probe = "u_walker.u_cache.g_way[0].tags[{1..0}]" *)    wire [2*(KEY-1)-1:0] tags;
  (* probe = "u_walker.u_cache.domain_q,u_walker.u_cache.tag_q,u_walker.u_cache.set_q" *) wire [15+KEY:0] cursor;

  function in_region(input [`AA_KEY_BITS-1:0] key);
    in_region = key[`AA_KEY_DOMAIN] == domain && key[`AA_KEY_PAGE] >> LEVEL == region;
  endfunction

  assign covered = covers_pages(region << LEVEL, LEVEL);
  assign filled  = fill && in_region(fill_key);

  reg asked;  // the newest walk is in the watched region
  always @(posedge clk) if (ready) asked <= in_region(miss[`AA_MISS_KEY]);

  wire answers = starting && asked;
  wire agrees, at_watched;

  set_cache_lemma #(.SETS(2), .WAYS(1), .KEY(KEY)) u_lemma (
    .domain(domain), .key(region), .present(present), .inval_valid(walker_valid), .any_domain(any_domain),
    .inval_domain(inval_domain), .inval_key(inval_page[PAGE-1:LEVEL]), .mask(page_mask[PAGE-1:LEVEL]),
    .sweeping(sweeping), .cursor(cursor), .valids(valids), .domains(domains), .tags(tags),
    .at_watched(at_watched), .holds(agrees)
  );

  always @* if (live) begin
    // A command is given only while the walker is idle, and no walk starts until it has finished: that is a pause.
    idle_while_invalidating: assume (!(in_pause && start) && (idle || !(commanded || empty)));
    // Memory returns only the entries that the walker asked for.
    memory_answers_reads: assume (!reply[`AA_READ_REPLY_VALID_LSB + `AA_READ_ID_WALK] || in_flight);

    // After a command that covers any page below a level-2 entry, no walk starts from it until it has been read again.
    no_stale_table: assert (!(answers && hit) || present);
    // No walk is under way during an invalidation, so none can bring an old entry back.
    no_walk_while_invalidating: assert (!busy || idle);

    inv_cache: assert (agrees);
    inv_lookup: assert (!answers || at_watched);

    // A walk starts from the cached entry.
    walk_shortened: cover (answers && hit);
    // A walk starts from the top after a page-selective command has covered the entry.
    table_dropped: cover (answers && !hit && was_dropped);
  end
endmodule
