`include "aa_include.vh"
`default_nettype none

// Finishes the checks of architecture/requests.md, from what aa_decode has found and from
// the registers. Combinational.
module aa_route (
  input  wire [`AA_SETTINGS_BITS-1:0] settings_i,
  input  wire [`AA_QUERY_BITS-1:0]    query_i,
  output reg  [`AA_ROUTE_BITS-1:0]    route_o,
  output wire                         stray_o   // if the route is TRANSLATE, the request has fault 0x29
);
  // Implementation
  wire [`AA_ROUTE_BITS-1:0] route  = query_i[`AA_QUERY_ROUTE];
  wire [`AA_FORM_BITS-1:0]  form   = query_i[`AA_QUERY_FORM];
  wire [3:0]                beyond = form[`AA_FORM_BEYOND];
  wire                      unused_fields = &{query_i, settings_i, form, beyond};

  wire translate = settings_i[`AA_SETTINGS_TRANSLATE];
  wire has_at    = form[`AA_FORM_HAS_AT];
  wire raises    = query_i[`AA_QUERY_RAISES];
  wire fence     = query_i[`AA_QUERY_ACCESS] == `AA_ACCESS_FENCE;
  wire message   = `AA_DEVICE_TLBS && query_i[`AA_QUERY_MESSAGE];

  wire malformed = query_i[`AA_QUERY_WRONG_KIND] || query_i[`AA_QUERY_WRONG_BYTES] || query_i[`AA_QUERY_WRONG_SHAPE]
                || query_i[`AA_QUERY_WRONG_BEATS] || query_i[`AA_QUERY_WRONG_LANES]
                || (query_i[`AA_QUERY_REACHES_END] && query_i[`AA_QUERY_OFF_EDGE])
                || query_i[`AA_QUERY_MPS] > settings_i[`AA_SETTINGS_MPS]
                || (query_i[`AA_QUERY_RCB] && !settings_i[`AA_SETTINGS_RCB]);

  // With translation on, the interrupt range means nothing to a request with a PASID.
  wire for_process = `AA_SCALABLE && translate && form[`AA_FORM_HAS_PASID];
  wire in_range    = form[`AA_FORM_INTERRUPTS] && !has_at && !message && !for_process;

  assign stray_o = in_range && !raises && !fence;

  always @* begin
    if (malformed) route_o = `AA_ROUTE_MALFORMED;
    else if (message) route_o = translate ? route : `AA_ROUTE_UNSUPPORTED;
    else if (route == `AA_ROUTE_IGNORED) route_o = route;
    else if (has_at && !translate) route_o = `AA_ROUTE_UNSUPPORTED;
    else if (route != `AA_ROUTE_TRANSLATE) route_o = route;
    else if (stray_o) route_o = translate || settings_i[`AA_SETTINGS_REMAP] ? `AA_ROUTE_TRANSLATE : `AA_ROUTE_UNSUPPORTED;
    else if (in_range) route_o = raises ? `AA_ROUTE_INTERRUPT : `AA_ROUTE_DIRECT;
    else if (translate) route_o = `AA_ROUTE_TRANSLATE;
    else route_o = beyond[0] ? `AA_ROUTE_UNSUPPORTED : `AA_ROUTE_DIRECT;
  end
endmodule

`default_nettype wire
