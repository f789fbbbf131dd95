`include "aa_include.vh"
`default_nettype none

// A word for each log, in RAM. word_o is that of read_log_i a cycle later, and is undefined
// if it was being written. A unit with one log has a register instead.
module aa_log_table #(
  parameter WIDTH = 8
) (
  input  wire                    clk,

  input  wire                    write_i,
  input  wire [`AA_LOG_BITS-1:0] write_log_i,
  input  wire [WIDTH-1:0]        word_i,

  input  wire [`AA_LOG_BITS-1:0] read_log_i,
  output wire [WIDTH-1:0]        word_o,

  input  wire                    used_i,  // see aa_store
  output wire                    corrupt_o
);
  // Implementation
  generate
    if (`AA_LOGS > 1) begin : g_many
      aa_store #(.WIDTH(WIDTH), .DEPTH(1 << `AA_LOG_BITS), .REGISTERED(1)) u_words (
        .clk           (clk),
        .write_i       (write_i),
        .write_index_i (write_log_i),
        .write_data_i  (word_i),
        .read_i        (1'b1),
        .read_index_i  (read_log_i),
        .read_data_o   (word_o),
        .used_i        (used_i),
        .corrupt_o     (corrupt_o)
      );
    end else begin : g_one
      reg [WIDTH-1:0] word_q;

      wire unused = &{write_log_i, read_log_i, used_i};

      assign word_o    = word_q;
      assign corrupt_o = 1'b0;

      always @(posedge clk) if (write_i) word_q <= word_i;
    end
  endgenerate
endmodule

`default_nettype wire
