package mailbox

import (
	"encoding/binary"

	"github.com/aakit/aakit/spec"
)

// A link cuts a put into TLPs, and those of other senders may come between them.
// So a message is framed as cells of the smallest max_payload, which no link
// cuts. Each names its message in a header, and its place by its address.
const (
	cellBytes   = 128
	headerBytes = 8
	cellData    = cellBytes - headerBytes
)

const (
	// AddrBytes is the size of a mailbox's range of addresses.
	AddrBytes = 64 << 10
	// MaxBytes limits a message to 60 KiB.
	MaxBytes = AddrBytes / cellBytes * cellData
)

var (
	headerFrom = spec.Bits(19, 0) // holds cluster.MaxNodes
	headerSize = spec.Bits(35, 20)
	headerSeq  = spec.Bits(63, 36)
)

const seqs = 1 << 28 // a sender's count runs modulo this

func after(seq uint64) uint64 { return (seq + 1) % seqs }

type header struct {
	from, size int
	seq        uint64
}

// cells is how many the message has. An empty one needs a header too.
func (h header) cells() int { return max(1, (h.size+cellData-1)/cellData) }

// part returns which bytes of the message a cell holds.
func (h header) part(cell int) (start, end int) {
	return cell * cellData, min((cell+1)*cellData, h.size)
}

func (h header) frame(data []byte) []byte {
	word := headerFrom.Put(uint64(h.from)) | headerSize.Put(uint64(h.size)) | headerSeq.Put(h.seq)
	wire := make([]byte, 0, h.size+h.cells()*headerBytes)
	for cell := range h.cells() {
		start, end := h.part(cell)
		wire = append(binary.LittleEndian.AppendUint64(wire, word), data[start:end]...)
	}
	return wire
}

// parse splits the cell with this index, and reports whether frame could have made it.
func parse(cell []byte, index int) (h header, data []byte, ok bool) {
	if len(cell) < headerBytes {
		return h, nil, false
	}
	word, data := binary.LittleEndian.Uint64(cell), cell[headerBytes:]
	h = header{from: int(headerFrom.Get(word)), size: int(headerSize.Get(word)), seq: headerSeq.Get(word)}
	start, end := h.part(index)
	return h, data, h.size <= MaxBytes && index < h.cells() && len(data) == end-start
}
