`include "aa_include.vh"
`default_nettype none

// Passes the offers of several clients to a channel that leaves the unit, a cycle
// after each is taken. Every output comes from a flip-flop.
//
// ready_o is a grant: to the highest client that had an offer two cycles before and no grant
// since, or else to client 0. So only that one can be served in every cycle. A client
// may withdraw an offer that has not been taken.
module aa_arbiter #(
  parameter CLIENTS = 2,  // at least 2
  parameter WIDTH   = 8,
  parameter STREAMS = 1   // it can pass an offer every cycle, and not just every second
) (
  input  wire                     clk,
  input  wire                     rst,
  input  wire                     open_i,   // a grant may be made for the next cycle
  input  wire [CLIENTS-1:0]       valid_i,  // by client, as are the next two
  input  wire [CLIENTS*WIDTH-1:0] data_i,
  output reg  [CLIENTS-1:0]       ready_o,  // [free]
  output reg                      valid_o,
  output reg  [WIDTH-1:0]         data_o,
  input  wire                     ready_i
);
  // Implementation
  // The spare register catches the offer that is taken as the output stalls, and then takes the place
  // of a client. A grant is followed by none while the stall lasts, until it is known to have brought nothing.
  localparam SPARE = CLIENTS;
  localparam [CLIENTS-1:0] FIRST_CLIENT = 1;

  reg               vacant_q;   // !valid_o again, so that the enable of the wide register steers nothing else
  reg               spared_q;
  reg               at_risk_q;  // the spare holds an offer, or there may be a grant
  reg [WIDTH-1:0]   spare_q;
  reg [CLIENTS-1:1] asked_q;
  reg [SPARE:0]     select_q;   // one-hot

  reg [CLIENTS-1:0] winner;
  reg [WIDTH-1:0]   picked;
  integer client;

  always @* begin
    winner = FIRST_CLIENT;
    for (client = 1; client < CLIENTS; client = client + 1)
      if (asked_q[client] && !ready_o[client]) winner = FIRST_CLIENT << client;

    picked = {WIDTH{select_q[SPARE]}} & spare_q;
    for (client = 0; client < CLIENTS; client = client + 1)
      picked = picked | {WIDTH{select_q[client]}} & data_i[client*WIDTH +: WIDTH];
  end

  wire stalls   = valid_o && !ready_i;
  wire arriving = spared_q || |(valid_i & ready_o);
  wire valid_d  = stalls || arriving;
  wire shuts    = STREAMS != 0 && stalls && at_risk_q;
  wire room     = STREAMS != 0 ? !shuts : !valid_d;

  always @(posedge clk) begin
    if (vacant_q || (STREAMS != 0 && ready_i)) data_o <= picked;
    spare_q   <= picked;
    select_q  <= {shuts, winner & {CLIENTS{!shuts}}};
    ready_o   <= winner & {CLIENTS{open_i && room}};
    asked_q   <= valid_i[CLIENTS-1:1];
    spared_q  <= STREAMS != 0 && stalls && arriving;
    at_risk_q <= !shuts || arriving;
    valid_o   <= valid_d;
    vacant_q  <= !valid_d;
    if (rst) begin
      {ready_o, asked_q, spared_q, valid_o} <= 0;
      vacant_q                              <= 1'b1;
    end
  end
endmodule

`default_nettype wire
