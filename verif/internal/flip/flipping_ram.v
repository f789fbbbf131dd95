`include "aa_include.vh"
`default_nettype none

// An aa_ram that can be told to flip a bit. NAME is an instance's full name.
//
//   +survey=FILE  Adds a line "NAME CYCLE WORD TOP" for a sample of the reads that give a new word,
//                 if that has been written. TOP is its highest bit below the check bit.
//   +NAME.cycle=N +NAME.word=N +NAME.bit=N
//                 Flips that bit as that cycle begins.
//   +NAME.hidden  Flips the check bit with it, so that the unit is as blind as one without parity.
module aa_ram #(
  parameter WIDTH      = 8,
  parameter DEPTH      = 4,
  parameter REGISTERED = 0
) (
  input  wire                     clk,

  input  wire                     write_i,
  input  wire [$clog2(DEPTH)-1:0] write_index_i,
  input  wire [WIDTH-1:0]         write_data_i,

  input  wire                     read_i,
  input  wire [$clog2(DEPTH)-1:0] read_index_i,
  output wire [WIDTH-1:0]         read_data_o
);
  localparam RESET    = 3;    // the last cycle whose writes are random
  localparam CLEARING = 100;  // and the last whose reads mean little

  reg [WIDTH-1:0] words [0:DEPTH-1];
  reg [WIDTH-1:0] word_q;

  string                  name, survey;
  integer                 cycle, flip_cycle, flip_bit, file;
  integer                 reads [0:1];  // by TOP, so that a cache's sweeps do not crowd out its valid entries
  reg [$clog2(DEPTH)-1:0] flip_index, last_index_q;
  reg [WIDTH-1:0]         flips;
  reg [DEPTH-1:0]         written_q;
  reg                     surveys, rewritten_q;

  initial begin
    name    = $sformatf("%m");
    surveys = $value$plusargs("survey=%s", survey) != 0;
    {cycle, flip_cycle, flips} = 0;
    reads[0]  = 0;
    reads[1]  = 0;
    written_q = 0;
    if ($value$plusargs({name, ".cycle=%d"}, flip_cycle)) begin
      if (!$value$plusargs({name, ".word=%d"}, flip_index) || !$value$plusargs({name, ".bit=%d"}, flip_bit)) $stop;
      flips[WIDTH-1]  = $test$plusargs({name, ".hidden"}) != 0;
      flips[flip_bit] = !flips[flip_bit];
    end
  end

  wire collides = write_i && write_index_i == read_index_i;
  wire top      = words[read_index_i][WIDTH-2];

  assign read_data_o = REGISTERED != 0 ? word_q : words[read_index_i];

  always @(posedge clk) begin
    cycle <= cycle + 1;
    if (write_i) words[write_index_i] <= write_data_i;
    if (cycle + 1 == flip_cycle) words[flip_index] <= flips ^ (write_i && write_index_i == flip_index ? write_data_i : words[flip_index]);
    if (REGISTERED != 0 && read_i) word_q <= collides ? ~write_data_i : words[read_index_i];

    if (surveys) begin
      if (write_i && cycle > RESET) written_q[write_index_i] <= 1'b1;
      if (write_i && write_index_i == last_index_q) rewritten_q <= 1'b1;
      if ((read_i || REGISTERED == 0) && !collides && written_q[read_index_i] && (rewritten_q || read_index_i != last_index_q)) begin
        last_index_q <= read_index_i;
        rewritten_q  <= 1'b0;
        if (cycle > CLEARING) reads[top] <= reads[top] + 1;
        if (cycle > CLEARING && $urandom % (1 + reads[top] / 16) == 0) begin
          file = $fopen(survey, "a");
          $fdisplay(file, "%s %0d %0d %0d", name, cycle, read_index_i, top);
          $fclose(file);
        end
      end
    end
  end
endmodule

`default_nettype wire
