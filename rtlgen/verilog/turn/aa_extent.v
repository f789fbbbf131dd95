`include "aa_include.vh"
`default_nettype none

// Works out the sizes of a request's record (architecture/records.md), of its space
// in the get buffer, and of its completions (requests.md), in aa_decide's two stages.
module aa_extent (
  input  wire                        clk,
  input  wire [`AA_REQUEST_BITS-1:0] request_i,

  // A cycle later.
  input  wire [6:0]                  rights_i,   // its leaf's
  input  wire                        granted_i,  // see aa_rights
  output reg  [`AA_EXTENT_BITS-1:0]  extent_o
);
  // Implementation
  wire [6:2]                 dw       = request_i[`AA_REQUEST_ADDR_LSB + 2 +: 5];
  wire [`AA_LENGTH_BITS-1:0] length   = request_i[`AA_REQUEST_LENGTH];
  wire [7:0]                 kind     = request_i[`AA_REQUEST_KIND];
  wire [3:0]                 first_be = request_i[`AA_REQUEST_FIRST_BE];
  wire                       unused_fields = &{request_i, rights_i};

  // An error completion has a byte count and a lower address too.
  wire       is_read     = kind == `AA_KIND_GET || request_i[`AA_REQUEST_LOCKED];
  wire       is_atomic   = kind == `AA_KIND_FETCH_ADD || kind == `AA_KIND_SWAP || kind == `AA_KIND_CAS;
  wire [3:0] operand_dws = kind == `AA_KIND_CAS ? length[3:0] >> 1 : length[3:0];
  wire [3:0] end_be      = length == 11'd1 ? first_be : request_i[`AA_REQUEST_LAST_BE];
  wire [1:0] lead        = first_be[0] ? 2'd0 : first_be[1] ? 2'd1 : first_be[2] ? 2'd2 : first_be[3] ? 2'd3 : 2'd0;
  wire [1:0] trail       = end_be[3] ? 2'd0 : end_be[2] ? 2'd1 : end_be[1] ? 2'd2 : end_be[0] || length == 11'd1 ? 2'd3 : 2'd0;

  reg [`AA_ACCESS_BITS-1:0] access_q;
  reg [`AA_LENGTH_BITS-1:0] length_q;
  reg [`AA_UNITS_BITS-1:0]  length_units_q;  // of a record with that much data
  reg [`AA_LENGTH_BITS-1:0] result_dws_q;
  reg [3:0]                 both_dws_q;      // of an atomic's payload and result, which are powers of two
  reg [`AA_LENGTH_BITS-1:0] span_q;
  reg [6:0]                 lower_q;
  reg [1:0]                 trail_q;

  always @(posedge clk) begin
    access_q     <= request_i[`AA_REQUEST_ACCESS];
    length_q     <= length;
    result_dws_q <= is_read ? length : is_atomic ? {7'd0, operand_dws} : 11'd1;
    both_dws_q   <= kind == `AA_KIND_CAS ? length[3:0] | operand_dws : length[3:0] << 1;
    span_q       <= is_read ? `AA_SPAN({6'd0, dw}, length) : `AA_ATOMIC_BLOCK_DWS;
    lower_q      <= is_read ? {dw, lead} : 7'd0;
    trail_q      <= is_read ? trail : 2'd0;

    length_units_q <= length[10:3] + (|length[2:0] ? 8'd2 : 8'd1);
  end

  wire get          = access_q == `AA_ACCESS_GET;
  wire with_payload = !get && rights_i[`AA_PTE_WLD];
  wire with_result  = access_q != `AA_ACCESS_PUT && (granted_i || (`AA_ANSWERS && get)) && rights_i[`AA_PTE_RLD];

  // The record's data. In the get buffer, an atomic's payload ends where its old value starts.
  wire [3:0] record_dw = get ? `AA_LANE_OF(lower_q[5:2]) : with_payload ? `AA_ATOMIC_OLD_DW - length_q[3:0] : `AA_ATOMIC_OLD_DW;

  reg [`AA_LENGTH_BITS-1:0] data_dws;
  reg [`AA_UNITS_BITS-1:0]  units;
  always @* begin
    if (with_payload && with_result) {data_dws, units} = {7'd0, both_dws_q, length_q[3] ? 8'd3 : 8'd2};
    else if (with_result && !get) {data_dws, units} = {7'd0, result_dws_q[3:0], 8'd2};
    else if (with_result || with_payload) {data_dws, units} = {length_q, length_units_q};
    else {data_dws, units} = {11'd0, 8'd1};
  end

  wire [2:0] disabled = {1'b0, lower_q[1:0]} + {1'b0, trail_q};

  always @* begin
    extent_o[`AA_EXTENT_RECORD_DW]  = record_dw;
    extent_o[`AA_EXTENT_MAY_ASK]    = `AA_ANSWERS && get && !granted_i && rights_i[`AA_PTE_RLD];
    extent_o[`AA_EXTENT_DATA_DWS]   = data_dws;
    extent_o[`AA_EXTENT_UNITS]      = units;
    extent_o[`AA_EXTENT_SPAN]       = span_q;
    extent_o[`AA_EXTENT_RESULT_DWS] = result_dws_q;
    extent_o[`AA_EXTENT_BYTE_COUNT] = {result_dws_q[9:0], 2'd0} - {9'd0, disabled};
    extent_o[`AA_EXTENT_LOWER_ADDR] = lower_q;
  end
endmodule

`default_nettype wire
