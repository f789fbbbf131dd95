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
  input  wire                     clk,
  input  wire                     rst,
  input  wire [CLIENTS-1:0]       valid_i,
  input  wire [CLIENTS*WIDTH-1:0] data_i,
  output wire [CLIENTS-1:0]       ready_o,
  output wire [INDEX_BITS-1:0]    winner_o,  // of this cycle
  output wire                     valid_o,
  output wire [INDEX_BITS-1:0]    client_o,
  output wire [WIDTH-1:0]         data_o,
  input  wire                     ready_i
);
  wire            room;
  reg [WIDTH-1:0] chosen;

  aa_encoder #(.WIDTH(CLIENTS)) u_winner (.bits_i(valid_i), .index_o(winner_o));

  genvar c;
  generate
    for (c = 0; c < CLIENTS; c = c + 1) begin : g_client
      assign ready_o[c] = room && ~|(valid_i >> (c + 1));
    end
  endgenerate

  integer client;
  always @* begin
    chosen = data_i[WIDTH-1:0];
    for (client = 1; client < CLIENTS; client = client + 1)
      if (valid_i[client]) chosen = data_i[client*WIDTH +: WIDTH];
  end

  aa_slice #(.WIDTH(INDEX_BITS + WIDTH)) u_slice (
    .clk     (clk),
    .rst     (rst),
    .valid_i (|valid_i),
    .data_i  ({winner_o, chosen}),
    .ready_o (room),
    .valid_o (valid_o),
    .data_o  ({client_o, data_o}),
    .ready_i (ready_i)
  );
endmodule

`default_nettype wire
