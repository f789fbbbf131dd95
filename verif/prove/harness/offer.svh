// The words of an aa_offer with two slots, counting one that is on its way into the RAM.
module offer_view #(parameter WIDTH = 1) (
  input  wire [WIDTH+1:0]   late,     // {parked_q, parked_slot_q, word_q}
  input  wire [2*WIDTH-1:0] stored,
  output wire [1:0]         storing,  // by slot
  output wire [2*WIDTH-1:0] words
);
  assign storing = {1'b0, late[WIDTH+1]} << late[WIDTH];
  assign words   = {storing[1] ? late[WIDTH-1:0] : stored[WIDTH +: WIDTH], storing[0] ? late[WIDTH-1:0] : stored[0 +: WIDTH]};
endmodule
