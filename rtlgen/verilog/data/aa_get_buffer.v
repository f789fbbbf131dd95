`include "aa_include.vh"
`default_nettype none

// Holds what gets and atomics have read. A request reserves its space at its
// turn, so memory is never kept waiting. The beats arrive in the same order.
// Two readers, the completer and the writer of records, each have a copy and follow
// at their own pace. Space is free once both have passed it.
module aa_get_buffer (
  input  wire                          clk,
  input  wire                          rst,
  output wire                          corrupt_o,

  input  wire                          reserve_i,
  input  wire [`AA_LENGTH_BITS-1:0]    span_i,     // DWs, in whole beats
  output reg  [`AA_POINTER_BITS-1:0]   start_o,    // of the next reservation
  output reg  [`AA_POINTER_BITS-1:0]   free_o,     // DWs; it counts a reservation two cycles later

  input  wire                          fill_i,     // the next beat arrives; it can be read two cycles later
  input  wire [`AA_DATA_WIDTH-1:0]     fill_data_i,

  input  wire [1:0]                    idle_i,     // by reader, as are the rest; see aa_space
  input  wire [1:0]                    moves_i,
  input  wire [2*`AA_POINTER_BITS-1:0] needed_i,
  input  wire [1:0]                    read_i,     // see aa_buffer
  input  wire [2*`AA_POINTER_BITS-1:0] pointer_i,
  input  wire [2*`AA_LANES-1:0]        used_i,
  output wire [2*`AA_DATA_WIDTH-1:0]   lanes_o
);
  // Implementation
  localparam POINTER_BITS = `AA_POINTER_BITS;
  localparam [POINTER_BITS-1:0] BEAT  = 1 << `AA_LANE_BITS;
  localparam [POINTER_BITS-1:0] BEATS = -BEAT;  // the bits of a pointer that number its beat
  localparam [31:0]             DWS   = `AA_GET_DWS;

  reg                      fill_q;
  reg [`AA_DATA_WIDTH-1:0] fill_data_q;
  reg [POINTER_BITS-1:0]   filled_q;

  wire [POINTER_BITS-1:0] oldest;
  wire [1:0]              corrupt;

  assign corrupt_o = |corrupt;

  genvar r;
  generate
    for (r = 0; r < 2; r = r + 1) begin : g_reader
      if (r == 0 || `AA_LOGS != 0) begin : g_copy
        aa_buffer #(.DWS(DWS)) u_buffer (
          .clk             (clk),
          .corrupt_o       (corrupt[r]),
          .write_i         (fill_q),
          .write_pointer_i (filled_q),
          .write_data_i    (fill_data_q),
          .read_i          (read_i[r]),
          .read_pointer_i  (pointer_i[r*POINTER_BITS +: POINTER_BITS]),
          .used_i          (used_i[r*`AA_LANES +: `AA_LANES]),
          .lanes_o         (lanes_o[r*`AA_DATA_WIDTH +: `AA_DATA_WIDTH])
        );
      end else begin : g_absent
        wire unused = &{read_i, pointer_i, used_i};

        assign {corrupt[r], lanes_o[r*`AA_DATA_WIDTH +: `AA_DATA_WIDTH]} = 0;
      end
    end
  endgenerate

  aa_space u_space (
    .clk       (clk),
    .rst       (rst),
    .newest_i  (start_o),
    .idle_i    (idle_i),
    .moves_i   (moves_i),
    .pointer_i (needed_i),
    .oldest_o  (oldest)
  );

  always @(posedge clk) begin
    fill_q      <= fill_i;
    fill_data_q <= fill_data_i;
    free_o      <= (oldest & BEATS) + DWS[POINTER_BITS-1:0] - (start_o & BEATS);
    if (reserve_i) start_o <= (start_o & BEATS) + ({{(POINTER_BITS-`AA_LENGTH_BITS){1'b0}}, span_i} & BEATS);
    if (fill_q) filled_q <= (filled_q & BEATS) + BEAT;
    if (rst) begin
      fill_q   <= 1'b0;
      start_o  <= 0;
      filled_q <= 0;
    end
  end
endmodule

`default_nettype wire
