`include "aa_include.vh"
`default_nettype none

// Describes the work of the request at its turn to each module of the data path, or
// else the answer to a parked flush or get. TURN says which take it on. Combinational.
module aa_orders (
  input  wire [`AA_TURN_BITS-1:0]     turn_i,
  input  wire [`AA_REQUEST_BITS-1:0]  request_i,
  input  wire [`AA_PLAN_BITS-1:0]     plan_i,
  input  wire [`AA_VERDICT_BITS-1:0]  verdict_i,

  input  wire [`AA_LOG_VIEW_BITS-1:0] log_i,
  input  wire [`AA_POINTER_BITS-1:0]  payload_start_i,  // its payload's place in the payload buffer
  input  wire [`AA_POINTER_BITS-1:0]  fetch_start_i,    // its space in the get buffer
  input  wire [`AA_SETTINGS_BITS-1:0] settings_i,

  output reg  [`AA_JOB_BITS-1:0]      job_o,            // a put, a record or both
  output reg  [`AA_FETCH_BITS-1:0]    fetch_o,
  output wire [`AA_LENGTH_BITS-1:0]   span_o,           // DWs of the get buffer that it needs, in whole beats
  output reg  [`AA_ANSWER_BITS-1:0]   answer_o,
  output reg  [`AA_TICKET_BITS-1:0]   ticket_o
);
  // Implementation
  localparam POINTER_BITS = `AA_POINTER_BITS;

  wire [`AA_OPINION_BITS-1:0]  opinion  = verdict_i[`AA_VERDICT_OPINION];
  wire [`AA_EXTENT_BITS-1:0]   extent   = plan_i[`AA_PLAN_EXTENT];
  wire [`AA_RELEASED_BITS-1:0] released = log_i[`AA_LOG_VIEW_RELEASED];
  wire [`AA_REPLY_BITS-1:0]    reply    = log_i[`AA_LOG_VIEW_REPLY];
  wire [`AA_QUESTION_BITS-1:0] question = reply[`AA_REPLY_QUESTION];

  wire [63:0]                addr     = request_i[`AA_REQUEST_ADDR];
  wire [`AA_LENGTH_BITS-1:0] length   = request_i[`AA_REQUEST_LENGTH];
  wire [7:0]                 kind     = request_i[`AA_REQUEST_KIND];
  wire [3:0]                 first_be = request_i[`AA_REQUEST_FIRST_BE];
  wire [3:0]                 last_be  = request_i[`AA_REQUEST_LAST_BE];
  wire [9:0]                 log      = plan_i[`AA_PLAN_LOG];
  wire                       unused_fields = &{turn_i, request_i, plan_i, opinion, released, reply, settings_i, log};

  wire flushed  = `AA_LOGS != 0 && turn_i[`AA_TURN_FLUSHED];
  wire replied  = `AA_ANSWERS && turn_i[`AA_TURN_REPLIED];
  wire refused  = opinion[`AA_OPINION_REFUSED];
  wire recorded = opinion[`AA_OPINION_RECORDED];
  wire fetches  = turn_i[`AA_TURN_READ] || turn_i[`AA_TURN_ATOMIC];
  wire flushes  = plan_i[`AA_PLAN_FLUSH] && !refused;
  wire fence    = plan_i[`AA_PLAN_FENCE];
  wire hinted   = request_i[`AA_REQUEST_HINTED];

  // The record of a get that may not read has zeros for data if it is asked, and otherwise none.
  wire                      may_ask = `AA_ANSWERS && extent[`AA_EXTENT_MAY_ASK];
  wire                      asks    = `AA_ANSWERS && opinion[`AA_OPINION_ASKS];
  wire [`AA_UNITS_BITS-1:0] units   = may_ask && !asks ? 8'd1 : extent[`AA_EXTENT_UNITS];

  // Where the data of a get, an atomic or a reply will lie in the get buffer.
  // Its space starts at a whole beat, so a lane needs no sum.
  wire [3:0] first_dw = replied ? {question[`AA_QUESTION_OFFSET_LSB], 3'd0} : addr[5:2];
  wire [3:0] lane     = turn_i[`AA_TURN_READ] ? `AA_LANE_OF(first_dw) : 4'd0;
  wire [3:0] old_dw   = turn_i[`AA_TURN_ATOMIC] ? `AA_ATOMIC_OLD_DW : 4'd0;

  wire [POINTER_BITS-1:0] result_start = (fetch_start_i + {{(POINTER_BITS-4){1'b0}}, old_dw}) | {{(POINTER_BITS-4){1'b0}}, lane};
  wire [POINTER_BITS-1:0] record_start = fetch_start_i + {{(POINTER_BITS-4){1'b0}}, extent[`AA_EXTENT_RECORD_DW]};

  always @* begin
    job_o[`AA_JOB_ADDR]     = addr;
    job_o[`AA_JOB_SID]      = request_i[`AA_REQUEST_SID];
    job_o[`AA_JOB_DOMAIN]   = plan_i[`AA_PLAN_DOMAIN];
    job_o[`AA_JOB_TAG]      = request_i[`AA_REQUEST_TAG];
    job_o[`AA_JOB_LENGTH]   = length;
    job_o[`AA_JOB_DATA_DWS] = may_ask && !asks ? 11'd0 : extent[`AA_EXTENT_DATA_DWS];
    job_o[`AA_JOB_KIND]     = kind;
    job_o[`AA_JOB_UNITS]    = units;
    job_o[`AA_JOB_FIRST_BE] = first_be;
    job_o[`AA_JOB_LAST_BE]  = last_be;
    job_o[`AA_JOB_ALLOWED]  = plan_i[`AA_PLAN_ALLOWED];
    job_o[`AA_JOB_ASKED]    = asks;
    job_o[`AA_JOB_FETCHED]  = fetches;
    job_o[`AA_JOB_SOURCE]   = fetches ? record_start : payload_start_i;
    job_o[`AA_JOB_KEPT_DWS] = may_ask ? 11'd0 : extent[`AA_EXTENT_DATA_DWS];
    job_o[`AA_JOB_PAGE]     = plan_i[`AA_PLAN_PAGE];
    job_o[`AA_JOB_PLACE]    = log_i[`AA_LOG_VIEW_PLACE];
    job_o[`AA_JOB_PROCESS]  = request_i[`AA_REQUEST_PROCESS];

    job_o[`AA_JOB_KEEP_PUT_OUT]    = `AA_KEEPS_OUT(settings_i[`AA_SETTINGS_ALLOCATE_PUTS], hinted);
    job_o[`AA_JOB_KEEP_RECORD_OUT] = `AA_KEEPS_OUT(settings_i[`AA_SETTINGS_ALLOCATE_RECORDS], hinted);
  end

  assign span_o = replied ? reply[`AA_REPLY_SPAN] : extent[`AA_EXTENT_SPAN];

  always @* begin
    fetch_o[`AA_FETCH_KIND]      = kind;
    fetch_o[`AA_FETCH_LENGTH]    = length;
    fetch_o[`AA_FETCH_MPS]       = settings_i[`AA_SETTINGS_MPS];
    fetch_o[`AA_FETCH_RCB]       = settings_i[`AA_SETTINGS_RCB];
    fetch_o[`AA_FETCH_RECORD]    = recorded;
    fetch_o[`AA_FETCH_KEEP_OUT]  = `AA_KEEPS_OUT(settings_i[`AA_SETTINGS_ALLOCATE_GETS], hinted);
    fetch_o[`AA_FETCH_REPLY]     = replied;
    fetch_o[`AA_FETCH_LOWER_DW]  = addr[6:2];
    fetch_o[`AA_FETCH_OFFSET]    = {1'b0, addr[11:2]};
    fetch_o[`AA_FETCH_PAGE]      = plan_i[`AA_PLAN_PAGE];
    fetch_o[`AA_FETCH_NEXT_PAGE] = question[`AA_QUESTION_NEXT_PAGE];
    if (replied) begin
      fetch_o[`AA_FETCH_LENGTH]   = question[`AA_QUESTION_LENGTH];
      fetch_o[`AA_FETCH_RECORD]   = 1'b0;
      fetch_o[`AA_FETCH_KEEP_OUT] = `AA_KEEPS_OUT(settings_i[`AA_SETTINGS_ALLOCATE_RECORDS], question[`AA_QUESTION_HINTED]);
      fetch_o[`AA_FETCH_LOWER_DW] = question[`AA_QUESTION_LOWER_ADDR_LSB + 2 +: 5];
      fetch_o[`AA_FETCH_OFFSET]   = {question[`AA_QUESTION_OFFSET], 3'd0};
      fetch_o[`AA_FETCH_PAGE]     = question[`AA_QUESTION_PAGE];
    end
  end

  // A translation's entry ends at a completion boundary.
  localparam [31:0] ENTRY_OFFSET = `AA_MIN_RCB - `AA_TRANSLATION_BYTES;

  wire        translates = `AA_DEVICE_TLBS && plan_i[`AA_PLAN_GRANT_LSB + `AA_GRANT_VALID];
  wire [63:0] entry;
  wire        unused_entry = &entry;

  generate
    if (`AA_DEVICE_TLBS) begin : g_device_tlbs
      aa_translation u_translation (.request_i(request_i), .plan_i(plan_i), .data_o(entry));
    end else begin : g_no_device_tlbs
      assign entry = 64'd0;
    end
  endgenerate

  wire succeeds = fetches || flushes || fence;
  wire aborted  = reply[`AA_REPLY_ABORTED];

  wire [`AA_ECHO_BITS-1:0] echo = flushed ? released[`AA_RELEASED_ECHO]
                                : replied ? question[`AA_QUESTION_ECHO] : `AA_ECHO_OF(request_i);

  always @* begin
    {answer_o[`AA_ANSWER_SID], answer_o[`AA_ANSWER_TAG], answer_o[`AA_ANSWER_TC], answer_o[`AA_ANSWER_ATTR]} = echo;

    answer_o[`AA_ANSWER_DROPPED]      = flushes ? log_i[`AA_LOG_VIEW_DROPPED] : 32'd0;
    answer_o[`AA_ANSWER_LOWER_ADDR]   = extent[`AA_EXTENT_LOWER_ADDR];
    answer_o[`AA_ANSWER_FLUSH_STATUS] = opinion[`AA_OPINION_FLUSH_STATUS];
    answer_o[`AA_ANSWER_ID]           = settings_i[`AA_SETTINGS_ID];
    answer_o[`AA_ANSWER_IDO]          = settings_i[`AA_SETTINGS_IDO];
    answer_o[`AA_ANSWER_STATUS]       = succeeds ? `AA_STATUS_SC
                                      : plan_i[`AA_PLAN_ABORT] || (asks && recorded) ? `AA_STATUS_CA : `AA_STATUS_UR;
    answer_o[`AA_ANSWER_LOCKED]       = request_i[`AA_REQUEST_LOCKED];
    answer_o[`AA_ANSWER_FENCE]        = fence;
    answer_o[`AA_ANSWER_BUFFERED]     = fetches;
    answer_o[`AA_ANSWER_BYTE_COUNT]   = extent[`AA_EXTENT_BYTE_COUNT];
    answer_o[`AA_ANSWER_LENGTH]       = succeeds ? extent[`AA_EXTENT_RESULT_DWS] : 11'd0;
    answer_o[`AA_ANSWER_FIRST_BE]     = first_be;
    answer_o[`AA_ANSWER_LAST_BE]      = last_be;
    answer_o[`AA_ANSWER_RCB]          = settings_i[`AA_SETTINGS_RCB];
    answer_o[`AA_ANSWER_MPS]          = settings_i[`AA_SETTINGS_MPS];
    answer_o[`AA_ANSWER_SOURCE]       = result_start;
    answer_o[`AA_ANSWER_ENTRY]        = entry[`AA_ENTRY_BITS-1:0];
    if (translates) begin
      answer_o[`AA_ANSWER_STATUS]     = `AA_STATUS_SC;
      answer_o[`AA_ANSWER_LENGTH]     = `AA_TRANSLATION_BYTES / 4;
      answer_o[`AA_ANSWER_BYTE_COUNT] = `AA_TRANSLATION_BYTES;
      answer_o[`AA_ANSWER_LOWER_ADDR] = {settings_i[`AA_SETTINGS_RCB], ENTRY_OFFSET[5:0]};
    end
    if (flushed || replied) begin
      answer_o[`AA_ANSWER_LOCKED] = 1'b0;
      answer_o[`AA_ANSWER_FENCE]  = 1'b0;
      answer_o[`AA_ANSWER_ENTRY]  = 0;
    end
    if (flushed) begin
      answer_o[`AA_ANSWER_DROPPED]      = released[`AA_RELEASED_DROPPED];
      answer_o[`AA_ANSWER_LOWER_ADDR]   = {released[`AA_RELEASED_LOWER_QW], 3'd0};
      answer_o[`AA_ANSWER_FLUSH_STATUS] = released[`AA_RELEASED_STATUS];
      answer_o[`AA_ANSWER_ID]           = released[`AA_RELEASED_ID];
      answer_o[`AA_ANSWER_IDO]          = released[`AA_RELEASED_IDO];
      answer_o[`AA_ANSWER_STATUS]       = `AA_STATUS_SC;
      answer_o[`AA_ANSWER_BUFFERED]     = 1'b0;
      answer_o[`AA_ANSWER_BYTE_COUNT]   = `AA_FLUSH_BYTES;
      answer_o[`AA_ANSWER_LENGTH]       = `AA_FLUSH_BYTES / 4;
      answer_o[`AA_ANSWER_FIRST_BE]     = 4'hf;
      answer_o[`AA_ANSWER_LAST_BE]      = 4'hf;
    end
    if (replied) begin
      answer_o[`AA_ANSWER_DROPPED]      = 32'd0;
      answer_o[`AA_ANSWER_LOWER_ADDR]   = question[`AA_QUESTION_LOWER_ADDR];
      answer_o[`AA_ANSWER_FLUSH_STATUS] = 3'd0;
      answer_o[`AA_ANSWER_STATUS]       = aborted ? `AA_STATUS_CA : `AA_STATUS_SC;
      answer_o[`AA_ANSWER_BUFFERED]     = !aborted;
      answer_o[`AA_ANSWER_BYTE_COUNT]   = question[`AA_QUESTION_BYTE_COUNT];
      answer_o[`AA_ANSWER_LENGTH]       = aborted ? 11'd0 : question[`AA_QUESTION_LENGTH];
      answer_o[`AA_ANSWER_FIRST_BE]     = question[`AA_QUESTION_FIRST_BE];
      answer_o[`AA_ANSWER_LAST_BE]      = question[`AA_QUESTION_LAST_BE];
    end
  end

  always @* begin
    ticket_o[`AA_TICKET_UNITS]     = plan_i[`AA_PLAN_FLUSH] ? log_i[`AA_LOG_VIEW_SLOT] : units;
    ticket_o[`AA_TICKET_PUT]       = turn_i[`AA_TURN_PUT];
    ticket_o[`AA_TICKET_FETCH]     = fetches;
    ticket_o[`AA_TICKET_PUBLISH]   = turn_i[`AA_TURN_CLAIM];
    ticket_o[`AA_TICKET_PARKED]    = opinion[`AA_OPINION_PARKS];
    ticket_o[`AA_TICKET_FENCE]     = fence;
    ticket_o[`AA_TICKET_INTERRUPT] = verdict_i[`AA_VERDICT_INTERRUPT];
    ticket_o[`AA_TICKET_POSTED]    = request_i[`AA_REQUEST_POSTED];
    ticket_o[`AA_TICKET_LOG]       = log[`AA_LOG_BITS-1:0];
    if (replied) begin
      ticket_o                    = 0;
      ticket_o[`AA_TICKET_FETCH]  = 1'b1;
      ticket_o[`AA_TICKET_PARKED] = 1'b1;
      ticket_o[`AA_TICKET_UNITS]  = `AA_FIRST_ANSWER_SLOT | reply[`AA_REPLY_SLOT];
    end
  end
endmodule

`default_nettype wire
