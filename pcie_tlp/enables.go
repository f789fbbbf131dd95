package pcie_tlp

import "math/bits"

// AllBytes enables a whole DW.
const AllBytes = 0b1111

// Enables returns the byte enables in force. An atomic, and a memory read with
// TH, use those header bits otherwise and have every byte enabled.
func (t *TLP) Enables() (first, last uint8) {
	switch {
	case !t.Type.IsAtomic() && !(t.TH && t.Type == MRd):
		return t.FirstBE, t.LastBE
	case t.Length == 1:
		return AllBytes, 0
	}
	return AllBytes, AllBytes
}

// ZeroLength reports whether the request is one DW with no byte enabled.
func (t *TLP) ZeroLength() bool {
	first, _ := t.Enables()
	return t.Length == 1 && first == 0
}

// AllEnabled reports whether all Size bytes are enabled.
func (t *TLP) AllEnabled() bool {
	first, last := t.Enables()
	return first == AllBytes && (last == AllBytes || t.Length == 1)
}

// Enabled reports whether the byte at Addr+i is enabled, for i below Size.
func (t *TLP) Enabled(i int) bool {
	first, last := t.Enables()
	switch i / DW {
	case 0:
		return first>>i&1 != 0
	case t.Length - 1:
		return last>>(i%DW)&1 != 0
	}
	return true
}

// ClearDisabled zeroes the bytes that are not enabled in data, which holds Size
// bytes from Addr on.
func (t *TLP) ClearDisabled(data []byte) {
	first, last := t.Enables()
	clearDW(data, first)
	if t.Length > 1 {
		clearDW(data[t.Size()-DW:], last)
	}
}

func clearDW(dw []byte, enables uint8) {
	for off := ^enables & AllBytes; off != 0; off &= off - 1 {
		dw[bits.TrailingZeros8(off)] = 0
	}
}

// Span returns the address of the first enabled byte and the count of bytes
// from there to the last, holes included. A zero-length request spans 0 bytes.
func (t *TLP) Span() (addr uint64, size int) {
	if t.ZeroLength() {
		return t.Addr, 0
	}
	first, last := t.Enables()
	if t.Length == 1 {
		last = first
	}
	// An end with no byte enabled is illegal, and counts as a whole DW.
	lead := bits.TrailingZeros8(first) % DW
	trail := (DW - bits.Len8(last)) % DW
	return t.Addr + uint64(lead), t.Size() - lead - trail
}
