`include "aa_include.vh"
`default_nettype none

// Passes one of several offers a cycle to a register slice, with the number of
// its client. The highest number goes first. A client may withdraw an offer
// that has not been taken.
module aa_arbiter #(
  parameter CLIENTS    = 2,
  parameter WIDTH      = 8,
  parameter INDEX_BITS = $clog2(CLIENTS)
) (
  input  wire                         clk,
  input  wire                         rst,
  input  wire [CLIENTS*(WIDTH+1)-1:0] offers_i,  // by client: its data, and above that a valid bit
  output wire [CLIENTS-1:0]           ready_o,   // by client: its offer is taken
  output wire [INDEX_BITS-1:0]        winner_o,  // of this cycle
  output wire                         valid_o,
  output wire [INDEX_BITS-1:0]        client_o,  // whose offer data_o is
  output wire [WIDTH-1:0]             data_o,
  input  wire                         ready_i
);
  wire [CLIENTS-1:0] valids;
  wire               room;
  reg  [WIDTH-1:0]   chosen;

  aa_encoder #(.WIDTH(CLIENTS)) u_winner (.bits_i(valids), .index_o(winner_o));

  genvar c;
  generate
    for (c = 0; c < CLIENTS; c = c + 1) begin : g_client
      assign valids[c]  = offers_i[c*(WIDTH+1) + WIDTH];
      assign ready_o[c] = room && ~|(valids >> (c + 1));
    end
  endgenerate

  integer client;
  always @* begin
    chosen = offers_i[WIDTH-1:0];
    for (client = 1; client < CLIENTS; client = client + 1)
      if (valids[client]) chosen = offers_i[client*(WIDTH+1) +: WIDTH];
  end

  aa_slice #(.WIDTH(INDEX_BITS + WIDTH)) u_slice (
    .clk     (clk),
    .rst     (rst),
    .valid_i (|valids),
    .data_i  ({winner_o, chosen}),
    .ready_o (room),
    .valid_o (valid_o),
    .data_o  ({client_o, data_o}),
    .ready_i (ready_i)
  );
endmodule

`default_nettype wire
