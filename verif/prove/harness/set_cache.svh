// The helper invariant of an aa_set_cache: it holds the watched entry only
// if that may be present, or the sweep under way has yet to clear its set.
module set_cache_lemma #(
  parameter SETS = 2, WAYS = 1, KEY = 8, VALUE = 8, PASID = 0,
  parameter SET = $clog2(SETS), TAG = KEY - SET, LABEL = 16 + TAG, WORD = 1 + LABEL + VALUE, PARTS = (LABEL + 7) / 8 + 1,
  parameter WAY = WORD + 1 + PARTS + VALUE
) (
  input  wire [15:0]      domain,
  input  wire [KEY-1:0]   key,
  input  wire [VALUE-1:0] value, care,  // the entry has this value in those bits
  input  wire             present,      // or a later sweep will cover it
  input  wire [1:0]       asked,        // by stage: that holds a read of the watched key, whose answer counts

  input  wire             inval_valid, any_domain,
  input  wire [15:0]      inval_domain,
  input  wire [KEY-1:0]   inval_key, mask,

  // The cache's signals, as they are taken apart below.
  input  wire [6+4*SET+2*LABEL+TAG+VALUE-1:0] state,
  input  wire [WAYS*WAY-1:0]                  ways,
  input  wire [WAYS*SETS*WORD-1:0]            words,

  output reg              held,  // anywhere in it
  output reg              holds
);
  wire             sweeping, comparing, clearing, wiping, done, filling;
  wire [SET-1:0]   cursor, read_set, write_set, written_set;
  wire [LABEL-1:0] sought, new_label;
  wire [TAG-1:0]   ignored;
  wire [VALUE-1:0] new_value;

  assign {sweeping, comparing, clearing, wiping, done, filling, cursor, read_set, write_set, written_set,
          sought, ignored, new_label, new_value} = state;

  function [SET-1:0] set_of(input [15:0] of_domain, input [KEY-1:0] of_key);
    integer b;
    begin
      set_of = of_key ^ of_domain;
      for (b = 0; b < SET && b < PASID; b = b + 1) set_of = set_of ^ of_key[KEY-1-PASID+b] << SET - 1 - b;
    end
  endfunction

  wire [SET-1:0]   set   = set_of(domain, key);
  wire [LABEL-1:0] label = {domain, key[KEY-1:SET]};

  function watched(input [WORD-1:0] word);
    watched = word[WORD-1:VALUE] == {1'b1, label} && ~|((word[VALUE-1:0] ^ value) & care);
  endfunction

  wire active = sweeping || comparing || clearing;
  wire covers = inval_valid && (any_domain || (inval_domain == domain && ~|((key ^ inval_key) & ~mask)));

  wire orderly = (!active || (inval_valid && !filling)) && done == (clearing && !comparing) && (!wiping || clearing)
    && (!sweeping || (~|((cursor ^ set_of(inval_domain, inval_key)) & ~mask[SET-1:0]) && (comparing || !clearing)))
    && (!(sweeping && comparing) || read_set < cursor) && (!(comparing && clearing) || write_set < read_set)
    && (!comparing || {sought, ignored} == {inval_domain, inval_key[KEY-1:SET], mask[KEY-1:SET]});

  reg [WORD-1:0]  word;
  reg             written, was_read, stored, answered, doomed;
  reg [PARTS-1:0] agrees;
  reg [VALUE-1:0] found;
  integer w;

  always @* begin
    held  = write_set == set && watched({filling, new_label, new_value});
    holds = orderly && (!held || present || covers) && (!asked[0] || (read_set == set && sought == label && ignored == 0));
    for (w = 0; w < WAYS; w = w + 1) begin
      {word, written, agrees, found} = ways[w*WAY +: WAY];
      was_read = watched(word) && !(written && written_set == read_set);
      stored   = watched(words[(w*SETS + set)*WORD +: WORD]);
      answered = (asked[0] && was_read) || (asked[1] && &agrees && watched({1'b1, label, found}));
      doomed   = covers && (!active || (sweeping && cursor <= set) || (comparing && read_set == set && was_read)
                            || (clearing && write_set == set && (wiping || &agrees)));
      held     = held || stored || answered;
      holds    = holds && (present || (!answered && (!stored || doomed)));
    end
  end
endmodule
