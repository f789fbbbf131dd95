// What every module of the unit starts with. The three includes are generated from the package spec.
`ifndef AA_INCLUDE_VH
`define AA_INCLUDE_VH
`include "aa_params.vh"
`include "aa_defs.vh"
`include "aa_types.vh"

// Registers are accessed a DW at a time. This is one half of an 8-byte value.
`define AA_HALF(value, high) ((high) ? value[63:32] : value[31:0])

// Which halves of the 8-byte register at an offset an address names, and the DW that two such bits pick, or 0.
`define AA_HALVES(addr, offset) {(addr) == (offset) + 4, (addr) == (offset)}
`define AA_PICK(halves, value)  ({32{halves[1]}} & value[63:32] | {32{halves[0]}} & value[31:0])

// A bundle as it is stored, with zeros for the fields that this unit lacks; see aa_types.vh.
`define AA_WHOLE(kept, bits, all_bits) {{((all_bits) - (bits)){1'b0}}, kept}

// The bits of a page's number that lie inside a leaf of this AA_SIZE code.
`define AA_INSIDE(size) \
  {{(`AA_HOST_PAGE_BITS - 2*`AA_LEVEL_BITS){1'b0}}, {`AA_LEVEL_BITS{(size) == `AA_SIZE_1G}}, {`AA_LEVEL_BITS{(size) != `AA_SIZE_4K}}}

// The bits that a host address has.
`define AA_HAW_MASK ({64{1'b1}} >> (64 - `AA_HAW))

// Whether a 64-bit address is in the interrupt range.
`define AA_IN_INTERRUPT_RANGE(addr) (addr >> `AA_INTERRUPT_SHIFT == {32'd0, `AA_INTERRUPT_BASE} >> `AA_INTERRUPT_SHIFT)

// A big-endian word of 64 bits as the data of a TLP, whose first byte is bits 7:0.
`define AA_BIG_ENDIAN(w) {w[7:0], w[15:8], w[23:16], w[31:24], w[39:32], w[47:40], w[55:48], w[63:56]}

// The bits of a requester that an FM or SQ field leaves out of a comparison.
`define AA_FUNCTION_MASK(code) {13'd0, ~(3'b111 >> code)}

// The lane of a DW, from the low four bits of its number.
`define AA_LANE_OF(dw) ((dw) & ~(4'hf << `AA_LANE_BITS))

// DWs of the get buffer that a read takes: its beats enter as memory sends them.
`define AA_SPAN(first_dw, dws) \
  ((((first_dw) & ~(~11'd0 << `AA_LANE_BITS)) + (dws) + ~(~11'd0 << `AA_LANE_BITS)) & (~11'd0 << `AA_LANE_BITS))

// What every completion repeats of its request.
`define AA_ECHO_OF(request) {request[`AA_REQUEST_SID], request[`AA_REQUEST_TAG], request[`AA_REQUEST_TC], request[`AA_REQUEST_ATTR]}

// A request's LAST_BE as a mask, which for a lone DW leaves its bytes to FIRST_BE.
`define AA_LAST_BYTES(be) ((be) == 4'd0 ? 4'hf : (be))

// The DWs that an MPS code allows, of which only the bits count that max_payload needs.
`define AA_MPS_DWS(code) (11'd32 << ((code) & ~(3'b111 << $clog2(`AA_MAX_MPS + 1))))

// Whether an access is not to allocate in a cache, by its field of ALLOCATE and its request's TH.
`define AA_KEEPS_OUT(choice, hinted) ((choice) == `AA_ALLOC_NEVER || ((choice) != `AA_ALLOC_ALWAYS && !(hinted)))
`endif
