`include "aa_include.vh"
`default_nettype none

// A number for each log that turns change. It is read in stage 2 of a look, which is
// an even cycle, shows in stage 4, and is written in stage 5, as the look
// behind takes it in.
module aa_log_count #(
  parameter WIDTH = 32
) (
  input  wire                    clk,
  output wire                    corrupt_o,    // see aa_store

  input  wire [`AA_LOG_BITS-1:0] read_log_i,
  input  wire                    used_i,       // a cycle later: that was a look at an enabled log
  output reg  [WIDTH-1:0]        count_o,

  input  wire                    write_i,      // in an odd cycle
  input  wire [`AA_LOG_BITS-1:0] write_log_i,
  input  wire                    forward_i,    // the look that was read in the last cycle needs count_i
  input  wire [WIDTH-1:0]        count_i
);
  // Implementation
  wire [WIDTH-1:0] stored;

  aa_log_table #(.WIDTH(WIDTH)) u_table (
    .clk         (clk),
    .write_i     (`AA_LOGS > 1 && write_i),
    .write_log_i (write_log_i),
    .word_i      (count_i),
    .read_log_i  (read_log_i),
    .word_o      (stored),
    .used_i      (used_i),
    .corrupt_o   (corrupt_o)
  );

  always @(posedge clk) begin
    if (`AA_LOGS == 1 ? write_i : forward_i) count_o <= count_i;
    else if (`AA_LOGS > 1) count_o <= stored;
  end
endmodule

`default_nettype wire
