`include "aa_include.vh"
`default_nettype none

// Merges the interrupt messages of the AA_SOURCE_* onto the unit's port.
module aa_irq (
  input  wire                          clk,
  input  wire                          rst,

  input  wire [`AA_IRQS_BITS-1:0]      irqs_i,
  output wire [`AA_IRQ_REPLY_BITS-1:0] reply_o,

  output wire [63:0]                   irq_addr_o,
  output wire [31:0]                   irq_data_o,
  output wire                          irq_valid_o,
  input  wire                          irq_ready_i
);
  // Implementation
  localparam SOURCE_BITS = $clog2(`AA_SOURCES);
  localparam [`AA_SOURCES-1:0] FIRST_SOURCE = 1;

  wire [SOURCE_BITS-1:0]      source;
  wire [SOURCE_BITS-1:0]      unused_winner;
  wire [`AA_MESSAGE_BITS-1:0] message;

  aa_arbiter #(.CLIENTS(`AA_SOURCES), .WIDTH(`AA_MESSAGE_BITS)) u_arbiter (
    .clk      (clk),
    .rst      (rst),
    .offers_i (irqs_i),
    .ready_o  (reply_o[`AA_IRQ_REPLY_READY]),
    .winner_o (unused_winner),
    .valid_o  (irq_valid_o),
    .client_o (source),
    .data_o   (message),
    .ready_i  (irq_ready_i)
  );

  assign irq_addr_o = message[`AA_MESSAGE_ADDR];
  assign irq_data_o = message[`AA_MESSAGE_DATA];

  assign reply_o[`AA_IRQ_REPLY_LEFT] = irq_valid_o && irq_ready_i ? FIRST_SOURCE << source : {`AA_SOURCES{1'b0}};
endmodule

`default_nettype wire
