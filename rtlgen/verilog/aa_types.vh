// Sizes and bundles that the unit's modules share. A bundle is a flat vector
// of AA_<NAME>_BITS bits, and AA_<NAME>_<FIELD> selects a field of it.
`ifndef AA_TYPES_VH
`define AA_TYPES_VH

// A beat of the data path has one lane for each DW.
`define AA_LANES     (`AA_DATA_WIDTH / 32)
`define AA_LANE_BITS $clog2(`AA_LANES)
`define AA_BEAT_SIZE (`AA_LANES == 2 ? 3'd3 : `AA_LANES == 4 ? 3'd4 : `AA_LANES == 8 ? 3'd5 : 3'd6)  // AxSIZE

// Widths of a host page number, an I/O virtual page number, a log's number
// and a walk slot's number.
`define AA_HOST_PAGE_BITS (`AA_HAW - `AA_PAGE_SHIFT)
`define AA_IOVA_PAGE_BITS (`AA_IOVA_BITS - `AA_PAGE_SHIFT)
`define AA_LOG_BITS       (`AA_LOGS > 1 ? $clog2(`AA_LOGS) : 1)
`define AA_SLOT_BITS      $clog2(`AA_WALKERS)

// Rings are measured in units of 32 bytes. A count is HEAD, TAIL or the end
// of the claimed bytes, in units.
`define AA_UNIT_SHIFT $clog2(`AA_RECORD_ALIGN)
`define AA_COUNT_BITS (32 - `AA_UNIT_SHIFT)

// The payload buffer and the get buffer each hold two of the largest
// requests. A pointer into one counts DWs, with a spare bit for the wrap.
`define AA_BUFFER_DWS   2048
`define AA_POINTER_BITS 12

// Requests past their turn: enough for one a cycle when memory answers after
// 100 cycles.
`define AA_RETIRE_DEPTH 128

// A burst has at most 2^AA_BURST_BEAT_BITS beats and stays in a block of that
// size: 4 KiB, or 2 KiB at 64 bits.
`define AA_BURST_BEAT_BITS (`AA_DATA_WIDTH == 64 ? 8 : 10 - `AA_LANE_BITS)

// AXI IDs. Each names a client of the memory port; a higher ID goes first.
`define AA_CLIENTS           5
`define AA_READ_ID_GET       0
`define AA_READ_ID_WALK      1
`define AA_READ_ID_CONTEXT   2
`define AA_WRITE_ID_PUT      0
`define AA_WRITE_ID_RECORD   1
`define AA_WRITE_ID_NOTIFY   2
`define AA_ID_ATOMIC         3
`define AA_ID_QUEUE          4

// Registers are accessed a DW at a time. These read one half of an 8-byte
// register, and give its value after a write to one half.
`define AA_HALF(value, high)        ((high) ? value[63:32] : value[31:0])
`define AA_MERGE(value, data, high) ((high) ? {data, value[31:0]} : {value[63:32], data})
`define AA_HAW_MASK                 ({64{1'b1}} >> (64 - `AA_HAW))

// Where the checks of architecture.md section 4 send a request.
`define AA_ROUTE_MALFORMED   3'd0
`define AA_ROUTE_IGNORED     3'd1
`define AA_ROUTE_UNSUPPORTED 3'd2
`define AA_ROUTE_POISONED    3'd3
`define AA_ROUTE_INTERRUPT   3'd4
`define AA_ROUTE_DIRECT      3'd5  // performed at its own address
`define AA_ROUTE_TRANSLATE   3'd6
`define AA_ROUTE_STRAY       3'd7  // in the interrupt range, and no interrupt; aa_context settles it

// What a request asks of a page.
`define AA_ACCESS_PUT    2'd0
`define AA_ACCESS_GET    2'd1
`define AA_ACCESS_ATOMIC 2'd2
`define AA_ACCESS_FENCE  2'd3  // a zero-length get

// REQUEST: a TLP that has arrived whole.
`define AA_REQUEST_ADDR        63:0
`define AA_REQUEST_SID         79:64
`define AA_REQUEST_TAG         89:80
`define AA_REQUEST_TC          92:90
`define AA_REQUEST_ATTR        95:93    // IDO, RO, NS
`define AA_REQUEST_FIRST_DW    127:96   // of the payload: an interrupt's data
`define AA_REQUEST_LENGTH      138:128  // 1 to 1024 DWs
`define AA_REQUEST_FIRST_BE    142:139  // the byte enables in force
`define AA_REQUEST_LAST_BE     146:143
`define AA_REQUEST_KIND        154:147  // an AA_KIND code; 0 for any other TLP
`define AA_REQUEST_ROUTE       157:155  // supposing translation on, and MPS and RCB at their largest
`define AA_REQUEST_MPS         160:158  // the least MPS that admits the payload
`define AA_REQUEST_HAS_AT      161      // AT is not 0
`define AA_REQUEST_LOCKED      162      // a locked read
`define AA_REQUEST_POSTED      163
`define AA_REQUEST_NON_POSTED  164
`define AA_REQUEST_PAYLOAD_END 176:165  // where the next request's payload starts
`define AA_REQUEST_ACCESS      178:177  // an AA_ACCESS code, if it has a kind
`define AA_REQUEST_ASKS        179      // for a translation
`define AA_REQUEST_RCB         180      // the least RCB that admits it
`define AA_REQUEST_RELAXED     181      // a put with RO
`define AA_REQUEST_BITS        182

// DEVICE: what a good context entry says.
`define AA_DEVICE_DOMAIN 15:0
`define AA_DEVICE_AW     17:16
`define AA_DEVICE_FPD    18
`define AA_DEVICE_PASS   19  // pass-through
`define AA_DEVICE_ACTIVE 20  // AAE and AA_CTL.EN
`define AA_DEVICE_TABLE  21 +: `AA_HOST_PAGE_BITS
`define AA_DEVICE_BITS   (21 + `AA_HOST_PAGE_BITS)

// LEAF: the end of a walk.
`define AA_LEAF_RIGHTS  6:0    // as in the entry; only R and W unless the context is active
`define AA_LEAF_UPPER_R 7      // every level above grants R
`define AA_LEAF_UPPER_W 8
`define AA_LEAF_SIZE    10:9   // an AA_SIZE code
`define AA_LEAF_LOG     20:11
`define AA_LEAF_PAGE    21 +: `AA_HOST_PAGE_BITS  // the first 4K of the page
`define AA_LEAF_BITS    (21 + `AA_HOST_PAGE_BITS)

`define AA_SIZE_4K 2'd0
`define AA_SIZE_2M 2'd1
`define AA_SIZE_1G 2'd2

// XLAT: what translation made of a request.
`define AA_XLAT_DOMAIN 15:0
`define AA_XLAT_FAULT  23:16
`define AA_XLAT_ROUTE  26:24
`define AA_XLAT_FPD    27
`define AA_XLAT_REPLAY 28  // the rest is void: translate the request again
`define AA_XLAT_LEAF   29 +: `AA_LEAF_BITS  // if the route is TRANSLATE and there is no fault
`define AA_XLAT_BITS   (29 + `AA_LEAF_BITS)

// PLAN: what a request will do at its turn, if its log has no objection.
`define AA_PLAN_DOMAIN       15:0
`define AA_PLAN_PAGE_HASH    31:16  // of the host page
`define AA_PLAN_FAULT        39:32
`define AA_PLAN_ROUTE        42:40
`define AA_PLAN_FPD          43
`define AA_PLAN_REPLAY       44
`define AA_PLAN_ALLOWED      45
`define AA_PLAN_WRITE        46     // a put that touches memory
`define AA_PLAN_READ         47     // a get that does
`define AA_PLAN_ATOMIC       48     // an atomic that does
`define AA_PLAN_FENCE        49     // a zero-length get that is answered
`define AA_PLAN_FLUSH        50
`define AA_PLAN_ABORT        51     // it is answered with CA
`define AA_PLAN_RECORD       52
`define AA_PLAN_WITH_PAYLOAD 53     // WLD
`define AA_PLAN_LOG          63:54
`define AA_PLAN_DATA_DWS     74:64  // of the record
`define AA_PLAN_UNITS        82:75  // the record's size
`define AA_PLAN_SPAN         93:83  // DWs of the get buffer that it needs, in whole beats
`define AA_PLAN_PAGE         94 +: `AA_HOST_PAGE_BITS
`define AA_PLAN_BITS         (94 + `AA_HOST_PAGE_BITS)

// PLACE: where a log's next record goes. A record touches at most two pages.
`define AA_PLACE_SEQ       31:0
`define AA_PLACE_OFFSET    38:32  // units into its first page
`define AA_PLACE_PAGE      39 +: `AA_HOST_PAGE_BITS
`define AA_PLACE_NEXT_PAGE (39 + `AA_HOST_PAGE_BITS) +: `AA_HOST_PAGE_BITS
`define AA_PLACE_BITS      (39 + 2 * `AA_HOST_PAGE_BITS)

// JOB: a put, a record or both, for aa_writer.
`define AA_JOB_ADDR     63:0     // the request's
`define AA_JOB_SID      79:64
`define AA_JOB_DOMAIN   95:80
`define AA_JOB_TAG      105:96
`define AA_JOB_LENGTH   116:106
`define AA_JOB_DATA_DWS 127:117
`define AA_JOB_KIND     135:128
`define AA_JOB_UNITS    143:136
`define AA_JOB_FIRST_BE 147:144
`define AA_JOB_LAST_BE  151:148
`define AA_JOB_ALLOWED  152
`define AA_JOB_FAILED   153
`define AA_JOB_PUT      154
`define AA_JOB_RECORD   155
`define AA_JOB_SOURCE   167:156  // the data's place in the writer's buffer
`define AA_JOB_KEPT_DWS 178:168  // the record's data is zero from here on
`define AA_JOB_PAGE     179 +: `AA_HOST_PAGE_BITS  // the put's host page
`define AA_JOB_PLACE    (179 + `AA_HOST_PAGE_BITS) +: `AA_PLACE_BITS
`define AA_JOB_BITS     (179 + `AA_HOST_PAGE_BITS + `AA_PLACE_BITS)

// FETCH: a get or an atomic that reads memory.
`define AA_FETCH_PAGE_HASH 15:0
`define AA_FETCH_KIND      23:16
`define AA_FETCH_LENGTH    34:24
`define AA_FETCH_MPS       37:35
`define AA_FETCH_RCB       38
`define AA_FETCH_RECORD    39     // a job awaits the outcome
`define AA_FETCH_OFFSET    49:40  // DWs into the page
`define AA_FETCH_PAGE      50 +: `AA_HOST_PAGE_BITS
`define AA_FETCH_BITS      (50 + `AA_HOST_PAGE_BITS)

// An atomic leaves a block in the get buffer. Its payload ends, and the old
// value starts, in the middle.
`define AA_ATOMIC_BLOCK_DWS 16
`define AA_ATOMIC_OLD_DW    8

// ANSWER: all the completions of one request, for aa_completer.
`define AA_ANSWER_SID          15:0
`define AA_ANSWER_TAG          25:16
`define AA_ANSWER_TC           28:26
`define AA_ANSWER_ATTR         31:29
`define AA_ANSWER_DROPPED      63:32    // a flush's second DW; otherwise 0
`define AA_ANSWER_LOWER_ADDR   70:64
`define AA_ANSWER_PARKED_BITS  71       // a flush slot keeps the fields so far
`define AA_ANSWER_FLUSH_STATUS 73:71    // a flush's first DW; otherwise 0
`define AA_ANSWER_ID           89:74
`define AA_ANSWER_STATUS       92:90
`define AA_ANSWER_LOCKED       93
`define AA_ANSWER_FENCE        94       // held until aa_retire releases it
`define AA_ANSWER_BUFFERED     95       // the data comes from the get buffer
`define AA_ANSWER_BYTE_COUNT   107:96
`define AA_ANSWER_LENGTH       118:108  // DWs of data; 0 for an error
`define AA_ANSWER_FIRST_BE     122:119
`define AA_ANSWER_LAST_BE      126:123
`define AA_ANSWER_RCB          127
`define AA_ANSWER_MPS          130:128
`define AA_ANSWER_SOURCE       142:131
`define AA_ANSWER_IDO          143      // LINK_CTL.IDO
`define AA_ANSWER_BITS         144

// TICKET: what aa_retire awaits of a request, and does for it.
`define AA_TICKET_UNITS      7:0  // the record's size, or a parked flush's slot
`define AA_TICKET_PUT_JOB    8    // awaits the put writer
`define AA_TICKET_FETCH      9    // awaits a read or an atomic
`define AA_TICKET_RECORD_JOB 10   // awaits the writer of get records
`define AA_TICKET_PUBLISH    11
`define AA_TICKET_PARKED     12
`define AA_TICKET_FENCE      13
`define AA_TICKET_INTERRUPT  14
`define AA_TICKET_POSTED     15
`define AA_TICKET_LOG        16 +: `AA_LOG_BITS
`define AA_TICKET_BITS       (16 + `AA_LOG_BITS)

// BURST: the part of an AXI address transfer that a client chooses.
`define AA_BURST_LEN     7:0
`define AA_BURST_LEN_LSB 0
`define AA_BURST_SIZE    10:8
`define AA_BURST_LOCK    11
`define AA_BURST_ADDR    12 +: `AA_HAW
`define AA_BURST_BITS    (12 + `AA_HAW)

// INVAL: an invalidation as software words it. Granularity 0 leaves that cache alone.
`define AA_INVAL_DOMAIN       15:0
`define AA_INVAL_SID          31:16
`define AA_INVAL_FM           33:32
`define AA_INVAL_CONTEXT_GRAN 35:34
`define AA_INVAL_IOTLB_GRAN   37:36
`define AA_INVAL_AM           43:38
`define AA_INVAL_PAGE         44 +: `AA_IOVA_PAGE_BITS
`define AA_INVAL_BITS         (44 + `AA_IOVA_PAGE_BITS)

// MESSAGE: an interrupt.
`define AA_MESSAGE_DATA 31:0
`define AA_MESSAGE_ADDR 95:32
`define AA_MESSAGE_BITS 96

`endif
