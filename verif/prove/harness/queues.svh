// These show a queue of the RTL as a list, with its oldest entry from bit 0 up.
// `sound` is the queue's own invariant, which the harness asserts as a helper.

module ring_view #(parameter WIDTH = 1, DEPTH = 4) (
  input  wire [DEPTH*WIDTH-1:0]   words,
  input  wire [$clog2(DEPTH)-1:0] oldest,
  output reg  [DEPTH*WIDTH-1:0]   entries
);
  integer i;
  always @* begin
    entries = words;
    for (i = 1; i < DEPTH; i = i + 1)
      if (oldest == i) entries = {words, words} >> i * WIDTH;
  end
endmodule

// An aa_fifo with a direct read and no margin. The probes are
// "PATH.{write_q,read_q,count_q,ready_o,empty_o}" and "PATH.u_entries.u_ram.words[{DEPTH-1..0}]".
module fifo_view #(parameter WIDTH = 1, DEPTH = 4, INDEX = $clog2(DEPTH)) (
  input  wire [3*INDEX+1:0]     state,
  input  wire [DEPTH*WIDTH-1:0] words,
  output wire [INDEX:0]         count,
  output wire [DEPTH*WIDTH-1:0] entries,
  output wire                   sound
);
  wire [INDEX-1:0] write, read, modulo;
  wire             ready, empty;
  wire [INDEX-1:0] apart = write - read;

  assign {write, read, modulo, ready, empty} = state;

  ring_view #(WIDTH, DEPTH) u_ring (words, read, entries);

  assign count   = {!ready, modulo};
  assign sound   = apart == modulo && count <= DEPTH && empty == (count == 0);
endmodule

// An aa_queue. The probes are "PATH.{write_q,read_q,count_q,taken_q,stored_q,spent_q,vacant_q,valid_o,fetched,data_o}", and the words.
module queue_view #(parameter WIDTH = 1, DEPTH = 4, INDEX = $clog2(DEPTH)) (
  input  wire                       clk, rst, push,
  input  wire [3*INDEX+2*WIDTH+4:0] state,
  input  wire [DEPTH*WIDTH-1:0]     words,
  output wire [INDEX:0]             count,
  output wire [DEPTH*WIDTH-1:0]     entries,
  output wire                       sound,
  output wire                       valid,   // the oldest is at its output
  output wire                       ripe,    // one was pushed three cycles ago or more
  output wire                       prompt   // the further invariant of a FAST queue, by which ripe implies valid
);
  wire [INDEX-1:0] write, read, counted;
  wire             taken, any, spent, vacant;
  wire [WIDTH-1:0] fetched_word, head;
  wire [INDEX-1:0] apart   = write - read;
  wire [INDEX-1:0] in_ram  = counted - taken;
  wire             fetched = !spent;

  assign {write, read, counted, taken, any, spent, vacant, valid, fetched_word, head} = state;

  reg [2:1] pushed;  // by cycles ago
  always @(posedge clk) pushed <= rst ? 2'd0 : {pushed[1], push};

  wire [DEPTH*WIDTH-1:0] stored;
  wire [DEPTH*WIDTH-1:0] behind = fetched ? {stored, fetched_word} : stored;

  ring_view #(WIDTH, DEPTH) u_ring (words, read, stored);

  assign count   = in_ram + fetched + valid;
  assign entries = valid ? {behind, head} : behind;
  assign ripe    = count > pushed[1] + pushed[2];
  assign sound   = count <= DEPTH && apart == in_ram && any == (in_ram != 0) && vacant == !valid && (fetched || valid || in_ram <= 1);
  assign prompt  = in_ram >= pushed[1] && ((fetched && valid) || in_ram == pushed[1]) && (valid || !fetched || pushed[2]);
endmodule
