// Package pcie_tlp reads, writes and judges PCIe transaction layer packets in
// non-flit mode.
//
// Decoding and judging are separate steps, because real logs hold illegal
// TLPs: Decode takes whatever has a whole header, and Check says what is wrong
// with it. DecodePort, Check, Append and the splitting of reads allocate nothing.
package pcie_tlp

import "github.com/aakit/aakit/spec"

// DW is the size of a double word, the unit of Length, in bytes.
const DW = 4

// The bits of TLP.Attr.
const (
	AttrNS  = 1 << iota // no snoop
	AttrRO              // relaxed ordering
	AttrIDO             // ID-based ordering
)

// TLP is a decoded packet. Fields that its Type does not have are zero.
type TLP struct {
	Prefixes []byte // one DW each, as on the wire
	Payload  []byte // in address order, whether or not it agrees with Length
	Digest   []byte // the ECRC, as on the wire

	Type   Type
	Byte0  uint8 // Fmt and Type as on the wire, if Type is Undefined
	FourDW bool  // the header has four DWs; Append also takes that from a message or an address above 4 GiB
	TC     uint8
	Attr   uint8
	AT     uint8
	TH     bool
	TD     bool
	EP     bool
	Length int // in DWs, 1 to 1024; where the field is reserved, its raw value

	Requester spec.SID
	Tag       uint16 // all ten bits

	// Requests.
	Addr    uint64 // DW aligned; the register's offset in a configuration request
	FirstBE uint8  // as on the wire; Enables gives those in force
	LastBE  uint8
	PH      uint8

	// Completions.
	Completer spec.SID // also the target of a configuration request
	Status    spec.Status
	BCM       bool
	LowerAddr uint8
	ByteCount int // 1 to 4096

	// Messages.
	Routing uint8
	Code    uint8
	Body    uint64 // header bytes 8 to 15, big-endian

	badDigest bool // Decode found TD set and the digest absent or wrong
}

// HeaderBytes is the size of the encoded header: 12 or 16.
func (t *TLP) HeaderBytes() int { return HeaderBytes(t.byte0()) }

// Size is Length in bytes.
func (t *TLP) Size() int { return t.Length * DW }

// OperandBytes is the size of the memory that an atomic works on.
func (t *TLP) OperandBytes() int {
	if t.Type == CAS {
		return t.Size() / 2
	}
	return t.Size()
}
