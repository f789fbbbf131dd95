`include "aa_include.vh"
`default_nettype none

// Holds payloads from their arrival until they have been written to memory,
// used by an atomic, or passed over by their request's turn. The put writer
// and the atomic unit share the read port; they never run together.
module aa_payload (
  input  wire                        clk,
  input  wire                        rst,

  input  wire                        write_i,        // see aa_rx
  input  wire [`AA_POINTER_BITS-1:0] write_pointer_i,
  input  wire [`AA_DATA_WIDTH-1:0]   write_data_i,
  output reg  [`AA_POINTER_BITS-1:0] oldest_o,       // nothing before this is needed

  input  wire                        turn_i,         // a request takes its turn,
  input  wire [`AA_POINTER_BITS-1:0] turn_end_i,     // and its payload ends here
  output reg  [`AA_POINTER_BITS-1:0] turn_start_o,   // the payload of the request at its turn

  input  wire                        writer_busy_i,  // see aa_writer
  input  wire [`AA_POINTER_BITS-1:0] writer_oldest_i,
  input  wire                        writer_read_i,
  input  wire [`AA_POINTER_BITS-1:0] writer_pointer_i,
  input  wire                        atomic_busy_i,  // see aa_atomic
  input  wire                        atomic_read_i,
  input  wire [`AA_POINTER_BITS-1:0] atomic_pointer_i,
  output wire [`AA_DATA_WIDTH-1:0]   data_o          // see aa_buffer
);
  // Implementation
  aa_buffer u_buffer (
    .clk             (clk),
    .write_i         (write_i),
    .write_pointer_i (write_pointer_i),
    .write_data_i    (write_data_i),
    .read_i          (writer_read_i || atomic_read_i),
    .read_pointer_i  (atomic_busy_i ? atomic_pointer_i : writer_pointer_i),
    .data_o          (data_o)
  );

  always @(posedge clk) begin
    if (turn_i) turn_start_o <= turn_end_i;
    if (!atomic_busy_i) oldest_o <= writer_busy_i ? writer_oldest_i : turn_start_o;
    if (rst) begin
      turn_start_o <= 0;
      oldest_o     <= 0;
    end
  end
endmodule

`default_nettype wire
