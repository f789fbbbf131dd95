`include "aa_include.vh"
`default_nettype none

// A word for each log, which can be read and changed every second cycle. The word of
// the last log to be opened stays in a register, so only another log's is read from RAM.
//
// word_o is that of log_i from the second cycle after open_i. It may be changed from then
// on, up to and including the cycle of the next open_i, which comes no sooner.
module aa_log_word #(
  parameter WIDTH = 8
) (
  input  wire                    clk,
  output wire                    corrupt_o,  // see aa_store

  input  wire                    open_i,
  input  wire [`AA_LOG_BITS-1:0] log_i,
  input  wire                    blank_i,    // with open_i: the word becomes 0, as each must first

  output reg  [WIDTH-1:0]        word_o,
  input  wire                    change_i,
  input  wire [WIDTH-1:0]        word_i
);
  // Implementation
  reg [`AA_LOG_BITS-1:0] log_q;
  reg [`AA_LOG_BITS-1:0] written_q;
  reg                    loading_q;
  reg                    blanking_q;
  reg                    writing_q;

  wire [WIDTH-1:0] stored;

  aa_log_table #(.WIDTH(WIDTH)) u_table (
    .clk         (clk),
    .write_i     (`AA_LOGS > 1 && writing_q),
    .write_log_i (written_q),
    .word_i      (word_o),
    .read_log_i  (log_i),
    .word_o      (stored),
    .used_i      (loading_q),
    .corrupt_o   (corrupt_o)
  );

  always @(posedge clk) begin
    if (open_i) log_q <= log_i;
    loading_q  <= open_i && !blank_i && log_i != log_q;
    blanking_q <= open_i && blank_i;
    writing_q  <= change_i || blanking_q;
    written_q  <= log_q;

    if (blanking_q) word_o <= 0;
    else if (`AA_LOGS > 1 && loading_q) word_o <= stored;
    else if (change_i) word_o <= word_i;
  end
endmodule

`default_nettype wire
