`include "aa_include.vh"
`default_nettype none

// Shares the memory port's read channels. A client's number is its AXI ID, so
// each gets its data in order, a cycle after the port does. A client asks only
// for data that it has room for, and RREADY stays high.
module aa_axi_read (
  input  wire                                  clk,
  input  wire                                  rst,

  input  wire [`AA_CLIENTS-1:0]                ar_valid_i,  // see aa_arbiter
  input  wire [`AA_CLIENTS*`AA_BURST_BITS-1:0] ar_burst_i,
  output wire [`AA_CLIENTS-1:0]                ar_ready_o,
  output reg  [`AA_CLIENTS-1:0]                r_valid_o,
  output reg  [`AA_DATA_WIDTH-1:0]             r_data_o,
  output reg  [1:0]                            r_resp_o,
  output wire                                  r_failed_o,
  output reg                                   r_last_o,

  output reg  [`AA_AXI_ID_WIDTH-1:0]           arid_o,
  output wire [`AA_HAW-1:0]                    araddr_o,
  output wire [7:0]                            arlen_o,
  output wire [2:0]                            arsize_o,
  output wire                                  arlock_o,
  output wire                                  arvalid_o,
  input  wire                                  arready_i,
  input  wire [`AA_AXI_ID_WIDTH-1:0]           rid_i,
  input  wire [`AA_DATA_WIDTH-1:0]             rdata_i,
  input  wire [1:0]                            rresp_i,
  input  wire                                  rlast_i,
  input  wire                                  rvalid_i
);
  // Implementation
  localparam CLIENT_BITS = $clog2(`AA_CLIENTS);
  localparam [`AA_CLIENTS-1:0] FIRST_CLIENT = 1;

  wire [CLIENT_BITS-1:0]    client;
  wire [CLIENT_BITS-1:0]    unused_winner;
  wire [`AA_BURST_BITS-1:0] burst;

  aa_arbiter #(.CLIENTS(`AA_CLIENTS), .WIDTH(`AA_BURST_BITS)) u_arbiter (
    .clk      (clk),
    .rst      (rst),
    .valid_i  (ar_valid_i),
    .data_i   (ar_burst_i),
    .ready_o  (ar_ready_o),
    .winner_o (unused_winner),
    .valid_o  (arvalid_o),
    .client_o (client),
    .data_o   (burst),
    .ready_i  (arready_i)
  );

  always @* begin
    arid_o                  = 0;
    arid_o[CLIENT_BITS-1:0] = client;
  end

  assign araddr_o   = burst[`AA_BURST_ADDR];
  assign arlen_o    = burst[`AA_BURST_LEN];
  assign arsize_o   = burst[`AA_BURST_SIZE];
  assign arlock_o   = burst[`AA_BURST_LOCK];
  assign r_failed_o = r_resp_o >= `AA_RESP_SLVERR;

  always @(posedge clk) begin
    r_valid_o <= rvalid_i && !rst ? FIRST_CLIENT << rid_i : {`AA_CLIENTS{1'b0}};
    if (rvalid_i) begin
      r_data_o <= rdata_i;
      r_resp_o <= rresp_i;
      r_last_o <= rlast_i;
    end
  end
endmodule

`default_nettype wire
