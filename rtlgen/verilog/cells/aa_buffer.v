`include "aa_include.vh"
`default_nettype none

// A ring of AA_BUFFER_DWS DWs that is written a beat at a time and read at any
// DW, so that its readers need no aligner. Even and odd beats lie in two RAMs,
// and a read takes one beat from each.
//
// From the cycle after read_i until its next read, a port's data_o holds the
// beat that starts at its pointer.
module aa_buffer #(
  parameter READERS = 1
) (
  input  wire                                clk,
  input  wire                                write_i,
  input  wire [`AA_POINTER_BITS-1:0]         write_pointer_i,  // at a whole beat
  input  wire [`AA_DATA_WIDTH-1:0]           write_data_i,
  input  wire [READERS-1:0]                  read_i,           // by reader, as are the next two
  input  wire [READERS*`AA_POINTER_BITS-1:0] read_pointer_i,
  output wire [READERS*`AA_DATA_WIDTH-1:0]   data_o
);
  localparam WIDTH     = `AA_DATA_WIDTH;
  localparam LANE_BITS = `AA_LANE_BITS;
  localparam ROWS      = `AA_BUFFER_DWS / `AA_LANES / 2;
  localparam ROW_BITS  = $clog2(ROWS);

  reg [WIDTH-1:0] even_beats [0:ROWS-1];
  reg [WIDTH-1:0] odd_beats  [0:ROWS-1];

  wire [ROW_BITS-1:0] write_row = write_pointer_i[LANE_BITS+1 +: ROW_BITS];
  wire unused_write_bits = &{write_pointer_i[`AA_POINTER_BITS-1], write_pointer_i[LANE_BITS-1:0]};

  always @(posedge clk) begin
    if (write_i && !write_pointer_i[LANE_BITS]) even_beats[write_row] <= write_data_i;
    if (write_i && write_pointer_i[LANE_BITS]) odd_beats[write_row] <= write_data_i;
  end

  genvar r;
  generate
    for (r = 0; r < READERS; r = r + 1) begin : g_reader
      wire                unused_wrap;
      wire [ROW_BITS-1:0] row;
      wire [LANE_BITS:0]  shift;
      assign {unused_wrap, row, shift} = read_pointer_i[r*`AA_POINTER_BITS +: `AA_POINTER_BITS];
      wire [ROW_BITS-1:0] even_row = shift[LANE_BITS] ? row + 1'b1 : row;

      reg [WIDTH-1:0]   even_q;
      reg [WIDTH-1:0]   odd_q;
      reg [LANE_BITS:0] shift_q;

      always @(posedge clk) begin
        if (read_i[r]) begin
          even_q  <= even_beats[even_row];
          odd_q   <= odd_beats[row];
          shift_q <= shift;
        end
      end

      wire [3*WIDTH-1:0] beats = {even_q, odd_q, even_q};
      assign data_o[r*WIDTH +: WIDTH] = beats[{1'b0, shift_q, 5'd0} +: WIDTH];
    end
  endgenerate
endmodule

`default_nettype wire
