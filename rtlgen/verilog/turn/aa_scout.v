`include "aa_include.vh"
`default_nettype none

// Finds out, in a pipeline that never stalls, what each request's turn depends on.
//
//   stage 0  aa_logs looks at its log
//   stage 1  its page is compared with those of earlier gets
//   stage 2  its span is taken from the free space of the get buffer
//   stage 3  it is due: aa_commit holds its needs against ROOM
//   stage 4  aa_commit decides, with its log's opinion
//   stage 5  its turn
//
// A request is alone if the pipeline was empty as it entered. It is then the oldest,
// and all that is found out is exact. For any other, the findings allow for the
// requests ahead, and may be too cautious. Whichever cannot have its turn restarts
// the pipeline, and so is tried again alone. A RARE request is always alone, and no
// other follows it. An interrupt stays due until its turn.
module aa_scout (
  input  wire                        clk,
  input  wire                        rst,
  input  wire                        clear_i,      // the requests are discarded
  input  wire                        restart_i,    // that, or they are to be tried again

  input  wire                        unseen_i,     // see aa_plans
  input  wire [`AA_PREVIEW_BITS-1:0] preview_i,
  output wire                        launches_o,   // that request enters
  output wire                        shows_o,      // it is the oldest, and enters when it may

  output wire [`AA_LOOK_BITS-1:0]    look_o,       // see aa_logs
  input  wire                        may_look_i,
  input  wire [`AA_ROOM_BITS-1:0]    room_i,
  input  wire                        seizing_i,    // see aa_interject

  output wire                        due_o,        // the next four count
  output reg                         alone_o,
  output reg  [`AA_NEEDS_BITS-1:0]   needs_o,
  output wire                        hazard_o,     // an earlier get may still read its page
  output wire                        span_fits_o,
  input  wire                        going_i,      // the request that was due has room,
  input  wire                        commits_i,    // and its turn

  input  wire [`AA_TURN_BITS-1:0]    turn_i,
  output wire                        gets_open_o   // some get may still read memory; lags a turn by 2 cycles
);
  // Implementation
  localparam CREDIT_BITS = `AA_POINTER_BITS + 1;

  wire [`AA_NEEDS_BITS-1:0] needs = preview_i[`AA_PREVIEW_NEEDS];
  wire uses_log = `AA_LOGS != 0 && (needs[`AA_NEEDS_RECORD] || needs[`AA_NEEDS_FLUSH]);
  wire unused_fields = &{room_i, turn_i, needs};

  // By stage.
  reg [3:0]                  valid_q;
  reg [2:0]                  alone_q;
  reg [`AA_PREVIEW_BITS-1:0] preview0_q;
  reg [`AA_NEEDS_BITS-1:0]   needs1_q;
  reg [`AA_NEEDS_BITS-1:0]   needs2_q;
  reg [`AA_LENGTH_BITS-1:0]  span1_q;
  reg [`AA_LENGTH_BITS-1:0]  span2_q;

  reg                   busy_q;     // a request is in stages 0 to 4
  reg                   barred_q;   // it is RARE
  reg                   looking_q;  // the one in stage 0 uses a log
  reg                   wanted_q;   // the last to enter alone does, and has not had its turn
  reg [CREDIT_BITS-1:0] credit_q;   // DWs that are free once the request that is due has had its turn
  reg                   spoiled_q;  // a reply may have taken some

  wire [`AA_NEEDS_BITS-1:0] needs0 = preview0_q[`AA_PREVIEW_NEEDS];
  wire [CREDIT_BITS-1:0]    credit = alone_q[2] ? {1'b0, room_i[`AA_ROOM_FREE]} : credit_q;

  assign launches_o  = unseen_i && !restart_i && !barred_q && (!uses_log || may_look_i) && !(needs[`AA_NEEDS_RARE] && busy_q);
  assign shows_o     = unseen_i && !restart_i && !busy_q;
  assign due_o       = valid_q[3] && !(needs_o[`AA_NEEDS_INTERRUPT] && going_i);
  assign span_fits_o = !credit_q[CREDIT_BITS-1] && !spoiled_q;

  assign look_o[`AA_LOOK_VALID]   = looking_q;
  assign look_o[`AA_LOOK_ALONE]   = alone_q[0];
  assign look_o[`AA_LOOK_WANTED]  = wanted_q;
  assign look_o[`AA_LOOK_FLUSH]   = needs0[`AA_NEEDS_FLUSH];
  assign look_o[`AA_LOOK_MAY_ASK] = needs0[`AA_NEEDS_MAY_ASK];
  assign look_o[`AA_LOOK_UNITS]   = preview0_q[`AA_PREVIEW_UNITS];
  assign look_o[`AA_LOOK_DOMAIN]  = preview0_q[`AA_PREVIEW_DOMAIN];
  assign look_o[`AA_LOOK_LOG]     = preview0_q[`AA_PREVIEW_LOG];

  aa_hazard u_hazard (
    .clk         (clk),
    .rst         (rst),
    .restart_i   (restart_i),
    .reads_i     (valid_q[0] && needs0[`AA_NEEDS_READ]),
    .page_hash_i (preview0_q[`AA_PREVIEW_PAGE_HASH]),
    .hazard_o    (hazard_o),
    .begins_i    (turn_i[`AA_TURN_READ] && turn_i[`AA_TURN_TAKEN]),
    .ends_i      (room_i[`AA_ROOM_READ_DONE]),
    .open_o      (gets_open_o)
  );

  always @(posedge clk) begin
    valid_q   <= {valid_q[2] || (due_o && needs_o[`AA_NEEDS_INTERRUPT]), valid_q[1:0], launches_o};
    alone_q   <= {alone_q[1:0], launches_o && !busy_q};
    busy_q    <= launches_o || |valid_q[2:0] || due_o;
    barred_q  <= (launches_o && needs[`AA_NEEDS_RARE]) || (barred_q && !commits_i);
    looking_q <= launches_o && uses_log && !rst;
    wanted_q  <= alone_q[0] ? looking_q : wanted_q && !turn_i[`AA_TURN_TAKEN];
    if (restart_i) {valid_q, busy_q, barred_q} <= 6'd0;
    if (clear_i) wanted_q <= 1'b0;

    preview0_q <= preview_i;
    needs1_q   <= needs0;
    needs2_q   <= needs1_q;
    if (valid_q[2]) {alone_o, needs_o} <= {alone_q[2], needs2_q};

    span1_q   <= preview0_q[`AA_PREVIEW_SPAN];
    span2_q   <= valid_q[1] && (needs1_q[`AA_NEEDS_READ] || needs1_q[`AA_NEEDS_ATOMIC]) ? span1_q : 0;
    credit_q  <= credit - {{(CREDIT_BITS-`AA_LENGTH_BITS){1'b0}}, span2_q};
    spoiled_q <= seizing_i || (spoiled_q && !alone_q[2]);
  end
endmodule

`default_nettype wire
