`include "aa_include.vh"
`default_nettype none

// Takes TLPs from the link, a beat a cycle, as architecture/ports.md describes them, and
// makes the checks of architecture/requests.md that need no register. It takes a beat only
// if there is room for it, so nothing here waits.
//
// Each TLP is pushed once, after its last beat, and has a place in the request queue until
// its turn. Its payload lies in the payload buffer by the cycle after that. Payloads
// follow one another, each from a whole beat, and PAYLOAD_END says where one ends. One that
// is longer than max_payload takes no room. One that is not the size its header says is a flaw.
module aa_rx (
  input  wire                        clk,
  input  wire                        rst,

  input  wire [31:0]                 tlp_prefix_i,       // 0 for none
  input  wire [127:0]                tlp_hdr_i,
  input  wire [`AA_DATA_WIDTH-1:0]   tlp_data_i,
  input  wire [`AA_LANES-1:0]        tlp_strb_i,
  input  wire                        tlp_sop_i,
  input  wire                        tlp_eop_i,
  input  wire                        tlp_valid_i,
  output reg                         tlp_ready_o,

  output reg                         payload_write_o,    // of the whole beat, to room that is free
  output reg  [`AA_POINTER_BITS-1:0] payload_pointer_o,  // where that beat goes
  output reg  [`AA_DATA_WIDTH-1:0]   payload_data_o,
  input  wire [`AA_POINTER_BITS-1:0] payload_oldest_i,   // the buffer is free up to here

  output reg                         push_o,             // at most queue_depth more often than turn_i [free]
  output reg  [`AA_QUERY_BITS-1:0]   query_o,            // counts with push_o
  output reg  [`AA_REQUEST_BITS-1:0] request_o,          // and this in the next cycle
  input  wire                        turn_i,             // the oldest request takes its turn

  output wire                        idle_o              // every TLP that was begun has been pushed, before this cycle
);
  // Implementation
  localparam LANES      = `AA_LANES;
  localparam LANE_BITS  = `AA_LANE_BITS;
  localparam BEAT_BITS  = `AA_TLP_LENGTH_WIDTH - LANE_BITS;
  localparam PLACE_BITS = $clog2(`AA_QUEUE_DEPTH) + 1;
  localparam [`AA_POINTER_BITS-1:0] BEAT   = 1 << LANE_BITS;
  localparam [`AA_POINTER_BITS-1:0] MARGIN = 3 << LANE_BITS;  // the beat that is admitted, and two that the pointer has yet to count
  localparam [31:0]                 DWS    = `AA_PAYLOAD_DWS;

  // The port.
  reg                  between_q;  // the next beat begins a TLP
  reg                  freed_q;
  reg [PLACE_BITS-1:0] places_q;   // that are free in the request queue

  wire                        take = tlp_valid_i && tlp_ready_o;
  wire                        ends = take && tlp_eop_i;
  wire [`AA_POINTER_BITS-1:0] used = payload_pointer_o - payload_oldest_i;

  // The beat that was taken in the last cycle, and its TLP's header.
  reg             first_q;
  reg             sop_q;
  reg [LANES-1:0] strb_q;
  reg [31:0]      prefix_q;
  reg [127:0]     hdr_q;

  always @(posedge clk) begin
    freed_q     <= turn_i;
    tlp_ready_o <= used <= DWS[`AA_POINTER_BITS-1:0] - MARGIN && (freed_q || |places_q[PLACE_BITS-1:1] || (places_q[0] && !ends));
    if (ends != freed_q) places_q <= freed_q ? places_q + 1'b1 : places_q - 1'b1;
    if (take) between_q <= tlp_eop_i;

    payload_write_o <= take;
    payload_data_o  <= tlp_data_i;
    push_o          <= ends;
    first_q         <= between_q;
    sop_q           <= tlp_sop_i;
    strb_q          <= tlp_strb_i;
    if (between_q) {prefix_q, hdr_q} <= {tlp_prefix_i, tlp_hdr_i};

    if (rst) begin
      {tlp_ready_o, payload_write_o, push_o, freed_q} <= 4'd0;
      between_q <= 1'b1;
      places_q  <= 1 << (PLACE_BITS - 1);
    end
  end

  assign idle_o = between_q && !push_o;

  wire [`AA_QUERY_BITS-1:0]   query;
  wire [`AA_REQUEST_BITS-1:0] request;
  wire                        has_data;
  wire                        fits;

  aa_decode u_decode (
    .prefix_i   (prefix_q),
    .hdr_i      (hdr_q),
    .query_o    (query),
    .request_o  (request),
    .has_data_o (has_data),
    .fits_o     (fits)
  );

  // The TLP's earlier beats.
  reg [BEAT_BITS-1:0]        earlier_q;  // how many there were
  reg [BEAT_BITS-1:0]        beats_q;    // one more
  reg                        whole_q;    // they held all the payload, so any further beat must be empty
  reg                        ragged_q;   // one had the wrong strobes or sop
  reg [31:0]                 first_dw_q;
  reg [`AA_REQUEST_BITS-1:0] request_q;

  wire [BEAT_BITS-1:0] full_beats = request[`AA_REQUEST_LENGTH_LSB + LANE_BITS +: BEAT_BITS];
  wire [LANE_BITS-1:0] rest       = request[`AA_REQUEST_LENGTH_LSB +: LANE_BITS];
  wire [LANES-1:0]     last_lanes = {LANES{rest == 0}} | ~({LANES{1'b1}} << rest);
  wire                 due_last   = !has_data || (rest == 0 ? full_beats == beats_q : full_beats == earlier_q);
  wire                 ragged     = ragged_q || sop_q != first_q;
  wire                 wrong_last = strb_q != (last_lanes & {LANES{has_data && !whole_q}});

  always @* begin
    query_o                            = query;
    query_o[`AA_QUERY_WRONG_BEATS]     = !whole_q && !due_last;
    query_o[`AA_QUERY_WRONG_LANES]     = ragged || wrong_last;
    request_o                          = request_q;
    request_o[`AA_REQUEST_FIRST_DW]    = first_dw_q;
    request_o[`AA_REQUEST_PAYLOAD_END] = payload_pointer_o;
  end

  always @(posedge clk) begin
    request_q <= request;
    if (first_q) first_dw_q <= payload_data_o[31:0];
    if (payload_write_o) begin
      earlier_q <= beats_q;
      beats_q   <= beats_q + 1'b1;
      whole_q   <= whole_q || due_last;
      ragged_q  <= ragged || (whole_q || due_last ? wrong_last : !(&strb_q));
      if (has_data && fits && !whole_q) payload_pointer_o <= payload_pointer_o + BEAT;
    end
    if (between_q) begin
      {earlier_q, whole_q, ragged_q} <= 0;
      beats_q                        <= 1;
    end
    if (rst) payload_pointer_o <= 0;
  end
endmodule

`default_nettype wire
