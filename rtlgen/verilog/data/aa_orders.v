`include "aa_include.vh"
`default_nettype none

// Words what a request does at its turn as orders for the modules downstream.
// aa_turn decides which of them are given. Combinational.
module aa_orders (
  input  wire [`AA_REQUEST_BITS-1:0] request_i,
  input  wire [`AA_PLAN_BITS-1:0]    plan_i,
  input  wire                        refused_i,        // see aa_turn
  input  wire                        recorded_i,
  input  wire                        parked_i,
  input  wire [2:0]                  flush_status_i,

  input  wire [`AA_PLACE_BITS-1:0]   place_i,          // of the log's next record
  input  wire [31:0]                 dropped_i,        // the log's DROPPED
  input  wire [7:0]                  slot_i,           // the free flush slot
  input  wire [`AA_POINTER_BITS-1:0] payload_start_i,
  input  wire [`AA_POINTER_BITS-1:0] fetch_start_i,    // its space in the get buffer
  input  wire [15:0]                 id_i,             // LINK_CTL
  input  wire                        ido_i,
  input  wire [2:0]                  mps_i,
  input  wire                        rcb_i,

  output reg  [`AA_JOB_BITS-1:0]     put_job_o,
  output reg  [`AA_JOB_BITS-1:0]     record_job_o,     // of a read or an atomic
  output reg  [`AA_FETCH_BITS-1:0]   fetch_o,
  output reg  [`AA_ANSWER_BITS-1:0]  answer_o,
  output reg  [`AA_TICKET_BITS-1:0]  ticket_o
);
  // Implementation
  localparam POINTER_BITS = `AA_POINTER_BITS;

  wire [63:0] addr     = request_i[`AA_REQUEST_ADDR];
  wire [10:0] length   = request_i[`AA_REQUEST_LENGTH];
  wire [7:0]  kind     = request_i[`AA_REQUEST_KIND];
  wire [3:0]  first_be = request_i[`AA_REQUEST_FIRST_BE];
  wire [3:0]  last_be  = request_i[`AA_REQUEST_LAST_BE];
  wire [9:0]  log      = plan_i[`AA_PLAN_LOG];
  wire        unused_fields = &{request_i, plan_i, log};

  wire from_memory = plan_i[`AA_PLAN_READ] || plan_i[`AA_PLAN_ATOMIC];
  wire writes      = plan_i[`AA_PLAN_WRITE] && !refused_i;
  wire fetches     = from_memory && !refused_i;
  wire flushes     = plan_i[`AA_PLAN_FLUSH] && !refused_i;
  wire fence       = plan_i[`AA_PLAN_FENCE];

  // Where the data of a get or an atomic will lie in the get buffer.
  localparam [3:0] LANE_MASK = ~(4'hf << `AA_LANE_BITS);
  wire [3:0] result_dw = plan_i[`AA_PLAN_ATOMIC] ? `AA_ATOMIC_OLD_DW : addr[5:2] & LANE_MASK;
  wire [3:0] record_dw = plan_i[`AA_PLAN_WITH_PAYLOAD] ? `AA_ATOMIC_OLD_DW - length[3:0] : result_dw;

  always @* begin
    put_job_o[`AA_JOB_ADDR]     = addr;
    put_job_o[`AA_JOB_SID]      = request_i[`AA_REQUEST_SID];
    put_job_o[`AA_JOB_DOMAIN]   = plan_i[`AA_PLAN_DOMAIN];
    put_job_o[`AA_JOB_TAG]      = request_i[`AA_REQUEST_TAG];
    put_job_o[`AA_JOB_LENGTH]   = length;
    put_job_o[`AA_JOB_DATA_DWS] = plan_i[`AA_PLAN_DATA_DWS];
    put_job_o[`AA_JOB_KIND]     = kind;
    put_job_o[`AA_JOB_UNITS]    = plan_i[`AA_PLAN_UNITS];
    put_job_o[`AA_JOB_FIRST_BE] = first_be;
    put_job_o[`AA_JOB_LAST_BE]  = last_be;
    put_job_o[`AA_JOB_ALLOWED]  = plan_i[`AA_PLAN_ALLOWED];
    put_job_o[`AA_JOB_FAILED]   = 1'b0;
    put_job_o[`AA_JOB_PUT]      = writes;
    put_job_o[`AA_JOB_RECORD]   = recorded_i;
    put_job_o[`AA_JOB_SOURCE]   = payload_start_i;
    put_job_o[`AA_JOB_KEPT_DWS] = plan_i[`AA_PLAN_DATA_DWS];
    put_job_o[`AA_JOB_PAGE]     = plan_i[`AA_PLAN_PAGE];
    put_job_o[`AA_JOB_PLACE]    = place_i;

    record_job_o                 = put_job_o;
    record_job_o[`AA_JOB_PUT]    = 1'b0;
    record_job_o[`AA_JOB_RECORD] = 1'b1;
    record_job_o[`AA_JOB_SOURCE] = fetch_start_i + {{(POINTER_BITS-4){1'b0}}, record_dw};
  end

  always @* begin
    fetch_o[`AA_FETCH_PAGE_HASH] = plan_i[`AA_PLAN_PAGE_HASH];
    fetch_o[`AA_FETCH_KIND]      = kind;
    fetch_o[`AA_FETCH_LENGTH]    = length;
    fetch_o[`AA_FETCH_MPS]       = mps_i;
    fetch_o[`AA_FETCH_RCB]       = rcb_i;
    fetch_o[`AA_FETCH_RECORD]    = recorded_i;
    fetch_o[`AA_FETCH_OFFSET]    = addr[11:2];
    fetch_o[`AA_FETCH_PAGE]      = plan_i[`AA_PLAN_PAGE];
  end

  // Byte count and lower address, which an error completion carries too.
  wire        is_read    = kind == `AA_KIND_GET || request_i[`AA_REQUEST_LOCKED];
  wire        is_atomic  = kind == `AA_KIND_FETCH_ADD || kind == `AA_KIND_SWAP || kind == `AA_KIND_CAS;
  wire [10:0] result_dws = kind == `AA_KIND_CAS ? length >> 1 : is_read || is_atomic ? length : 11'd1;
  wire [3:0]  end_be     = length == 11'd1 ? first_be : last_be;
  wire [1:0]  lead       = first_be[0] ? 2'd0 : first_be[1] ? 2'd1 : first_be[2] ? 2'd2 : first_be[3] ? 2'd3 : 2'd0;
  wire [1:0]  trail      = end_be[3] ? 2'd0 : end_be[2] ? 2'd1 : end_be[1] ? 2'd2
                         : end_be[0] || length == 11'd1 ? 2'd3 : 2'd0;
  wire [2:0]  disabled   = is_read ? {1'b0, lead} + {1'b0, trail} : 3'd0;
  wire        succeeds   = fetches || flushes || fence;

  always @* begin
    answer_o[`AA_ANSWER_SID]          = request_i[`AA_REQUEST_SID];
    answer_o[`AA_ANSWER_TAG]          = request_i[`AA_REQUEST_TAG];
    answer_o[`AA_ANSWER_TC]           = request_i[`AA_REQUEST_TC];
    answer_o[`AA_ANSWER_ATTR]         = request_i[`AA_REQUEST_ATTR];
    answer_o[`AA_ANSWER_DROPPED]      = flushes ? dropped_i : 32'd0;
    answer_o[`AA_ANSWER_LOWER_ADDR]   = is_read ? {addr[6:2], lead} : 7'd0;
    answer_o[`AA_ANSWER_FLUSH_STATUS] = flushes ? flush_status_i : 3'd0;
    answer_o[`AA_ANSWER_ID]           = id_i;
    answer_o[`AA_ANSWER_IDO]          = ido_i;
    answer_o[`AA_ANSWER_STATUS]       = succeeds ? `AA_STATUS_SC
                                      : plan_i[`AA_PLAN_ABORT] ? `AA_STATUS_CA : `AA_STATUS_UR;
    answer_o[`AA_ANSWER_LOCKED]       = request_i[`AA_REQUEST_LOCKED];
    answer_o[`AA_ANSWER_FENCE]        = fence;
    answer_o[`AA_ANSWER_BUFFERED]     = fetches;
    answer_o[`AA_ANSWER_BYTE_COUNT]   = {result_dws[9:0], 2'd0} - {9'd0, disabled};
    answer_o[`AA_ANSWER_LENGTH]       = succeeds ? result_dws : 11'd0;
    answer_o[`AA_ANSWER_FIRST_BE]     = first_be;
    answer_o[`AA_ANSWER_LAST_BE]      = last_be;
    answer_o[`AA_ANSWER_RCB]          = rcb_i;
    answer_o[`AA_ANSWER_MPS]          = mps_i;
    answer_o[`AA_ANSWER_SOURCE]       = fetch_start_i + {{(POINTER_BITS-4){1'b0}}, result_dw};
  end

  always @* begin
    ticket_o[`AA_TICKET_UNITS]      = plan_i[`AA_PLAN_FLUSH] ? slot_i : plan_i[`AA_PLAN_UNITS];
    ticket_o[`AA_TICKET_PUT_JOB]    = writes || (recorded_i && !from_memory);
    ticket_o[`AA_TICKET_FETCH]      = fetches;
    ticket_o[`AA_TICKET_RECORD_JOB] = recorded_i && from_memory;
    ticket_o[`AA_TICKET_PUBLISH]    = recorded_i;
    ticket_o[`AA_TICKET_PARKED]     = parked_i;
    ticket_o[`AA_TICKET_FENCE]      = fence;
    ticket_o[`AA_TICKET_INTERRUPT]  = plan_i[`AA_PLAN_ROUTE] == `AA_ROUTE_INTERRUPT;
    ticket_o[`AA_TICKET_POSTED]     = request_i[`AA_REQUEST_POSTED];
    ticket_o[`AA_TICKET_LOG]        = log[`AA_LOG_BITS-1:0];
  end
endmodule

`default_nettype wire
