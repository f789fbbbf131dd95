// Package halves reaches 8-byte registers 4 bytes at a time, which is how every
// access to them is defined (§registers).
package halves

import "iter"

// Upper is the offset of a register's upper half from its lower one.
const Upper = 4

// Whole returns the offset of the 8-byte register that has a half at offset.
func Whole(offset uint32) uint32 { return offset &^ Upper }

// Get returns the half of register that lies at offset.
func Get(register uint64, offset uint32) uint32 { return uint32(register >> shift(offset)) }

// Set returns register with the half at offset replaced.
func Set(register uint64, offset, half uint32) uint64 {
	return register ^ uint64(Get(register, offset)^half)<<shift(offset)
}

// Each yields the offset and value of each half of an access of 4 or 8 bytes, the lower first.
func Each(offset uint32, size int, value uint64) iter.Seq2[uint32, uint32] {
	return func(yield func(uint32, uint32) bool) {
		if yield(offset, uint32(value)) && size > Upper {
			yield(offset+Upper, uint32(value>>32))
		}
	}
}

func shift(offset uint32) uint32 { return offset & Upper * 8 }
