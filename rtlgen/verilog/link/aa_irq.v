`include "aa_include.vh"
`default_nettype none

// Merges the unit's interrupt messages onto its port. Sources are numbered
// from 0: devices, logs, the invalidation event and the fault event.
module aa_irq (
  input  wire                          clk,
  input  wire                          rst,

  input  wire [3:0]                    valid_i,
  input  wire [4*`AA_MESSAGE_BITS-1:0] messages_i,
  output wire [3:0]                    ready_o,
  output wire [3:0]                    left_o,      // that source's message crosses the port

  output wire [63:0]                   irq_addr_o,
  output wire [31:0]                   irq_data_o,
  output wire                          irq_valid_o,
  input  wire                          irq_ready_i
);
  // Implementation
  wire [1:0]                  source;
  wire [1:0]                  unused_winner;
  wire [`AA_MESSAGE_BITS-1:0] message;

  aa_arbiter #(.CLIENTS(4), .WIDTH(`AA_MESSAGE_BITS)) u_arbiter (
    .clk      (clk),
    .rst      (rst),
    .valid_i  (valid_i),
    .data_i   (messages_i),
    .ready_o  (ready_o),
    .winner_o (unused_winner),
    .valid_o  (irq_valid_o),
    .client_o (source),
    .data_o   (message),
    .ready_i  (irq_ready_i)
  );

  assign irq_addr_o = message[`AA_MESSAGE_ADDR];
  assign irq_data_o = message[`AA_MESSAGE_DATA];
  assign left_o     = irq_valid_o && irq_ready_i ? 4'd1 << source : 4'd0;
endmodule

`default_nettype wire
