`undef AA_CONTEXT_ENTRIES
`define AA_CONTEXT_ENTRIES 4

// The watched entry gives any one requester, with any one prefix, any one domain.
module harness (input wire clk, input wire rst);
  `include "reset.svh"
  `include "invalidate.svh"

  localparam DEVICE = `AA_DEVICE_BITS;

  (* anyconst *) reg [REQUESTER-1:0] sid;

  wire                 lookup_valid, lookup_done, hit, fill;
  wire [REQUESTER-1:0] lookup_sid, fill_sid;
  wire [DEVICE-1:0]    device, fill_device;

  aa_context_cache u_cache (
    .clk(clk), .rst(rst),
    .lookup_valid_i(lookup_valid), .lookup_sid_i(lookup_sid), .lookup_done_o(lookup_done),
    .lookup_hit_o(hit), .lookup_device_o(device), .fill_valid_i(fill), .fill_sid_i(fill_sid), .fill_device_i(fill_device),
    .inval_valid_i(context_valid), .inval_done_o(context_done), .inval_any_domain_i(any_domain),
    .inval_domain_i(inval_domain), .inval_sid_i(inval_sid), .inval_mask_i(sid_mask)
  );

  wire [1:0]  fm      = command[`AA_INVAL_FM];
  wire [15:0] ignored = {fm >= 2'd1, fm >= 2'd2, fm == 2'd3};

  assign filled  = fill && fill_sid == sid && fill_device[`AA_DEVICE_DOMAIN] == domain;
  assign covered = context_gran == `AA_GRAN_GLOBAL
    || (context_gran == `AA_GRAN_DOMAIN && command[`AA_INVAL_DOMAIN] == domain)
    || (context_gran == `AA_GRAN_SELECTIVE && ~|((command[`AA_INVAL_SID] ^ sid[15:0]) & ~ignored));

  wire answers = lookup_done && lookup_sid == sid;
  wire hits    = answers && hit && device[`AA_DEVICE_DOMAIN] == domain;

  reg missed;  // the watched requester has missed since it was last filled
  always @(posedge clk) missed <= !rst && !(fill && fill_sid == sid) && (missed || (answers && !hit));

  (* probe = "u_cache.g_entry[{3..0}].valid_q" *)  wire [3:0]             valids;
  (* probe = "u_cache.g_entry[{3..0}].sid_q" *)    wire [4*REQUESTER-1:0] sids;
  (* probe = "u_cache.g_entry[{3..0}].domain_q" *) wire [63:0]            domains;
  (* probe = "u_cache.g_ram.u_devices.u_ram.words[{3..0}]" *) wire [4*DEVICE-1:0] devices;
  (* probe = "u_cache.g_entry[{3..0}].covered_q" *) wire [3:0] marked;
  (* probe = "u_cache.comparing_q" *) wire comparing;
  (* probe = "u_cache.{any_domain_q,inval_domain_q,inval_sid_q,inval_mask_q}" *) wire [16+2*REQUESTER:0] copied;

  wire       doomed = context_valid && (any_domain || inval_domain == domain) && ~|((sid ^ inval_sid) & ~sid_mask);
  wire       wiping = context_valid && any_domain && &sid_mask;
  wire [3:0] holders, agrees;

  genvar e;
  generate
    for (e = 0; e < 4; e = e + 1) begin : g_entry
      wire [DEVICE-1:0] kept = devices[e*DEVICE +: DEVICE];
      assign holders[e] = valids[e] && sids[REQUESTER*e +: REQUESTER] == sid && !wiping;
      assign agrees[e]  = kept[`AA_DEVICE_DOMAIN] == domains[16*e +: 16] && (domains[16*e +: 16] != domain || present || (doomed && (!context_done || marked[e])));
    end
  endgenerate

  always @* if (live) begin
    // From a command until it has finished there is no lookup or fill: commands are given in a pause, when translation is idle.
    idle_while_invalidating: assume (!in_pause || !(lookup_valid || fill));
    // A requester is filled only after it has missed, once for each miss: aa_context_query looks it up just before.
    fill_follows_miss: assume (!(fill && fill_sid == sid) || missed);

    // After a command that covers an entry, no lookup hits it until it is filled again.
    no_stale_context: assert (!hits || present);

    inv_entries: assert (~|(holders & ~agrees));
    inv_done: assert (!context_done || (context_valid && (!wiping || &marked)));
    inv_copy: assert (!comparing || (context_valid && !context_done && copied == {any_domain, inval_domain, inval_sid, sid_mask}));
    inv_one_holder: assert (~|(holders & (holders - 4'd1)) && !(missed && |holders));

    // An entry is hit after a selective command has spared it.
    context_spared: cover (hits && was_spared);
    // An entry is missed after a selective command has covered it.
    context_dropped: cover (answers && !hit && was_dropped);
  end
endmodule
