package spec

// Field is a range of bits of a register or memory structure. Bits count from
// the start of the structure, and no field crosses a multiple of 64, so a field
// of a wider structure is read from its 64-bit word number Word.
type Field struct {
	mask   uint64
	hi, lo uint16
}

// Bits returns the field from bit hi down to bit lo.
func Bits(hi, lo int) Field {
	return Field{^uint64(0) >> (63 - hi%64) &^ (1<<(lo%64) - 1), uint16(hi), uint16(lo)}
}

// Hi is the field's highest bit.
func (f Field) Hi() int { return int(f.hi) }

// Lo is the field's lowest bit.
func (f Field) Lo() int { return int(f.lo) }

// Width is the number of bits in the field.
func (f Field) Width() int { return f.Hi() - f.Lo() + 1 }

// Word is the number of the 64-bit word that holds the field.
func (f Field) Word() int { return f.Lo() / 64 }

// Mask selects the field within its word.
func (f Field) Mask() uint64 { return f.mask }

// Get returns the field's value, given the word that holds it.
func (f Field) Get(word uint64) uint64 { return word & f.mask >> (f.lo % 64) }

// IsSet reports whether any bit of the field is 1 in word.
func (f Field) IsSet(word uint64) bool { return word&f.mask != 0 }

// Put returns a word in which the field holds v, cut to fit, and the rest is 0.
func (f Field) Put(v uint64) uint64 { return v << (f.lo % 64) & f.mask }

// If returns the field's mask if set is true, and 0 otherwise.
func (f Field) If(set bool) uint64 {
	if set {
		return f.Mask()
	}
	return 0
}

// Set returns word with the field replaced by v, cut to fit.
func (f Field) Set(word, v uint64) uint64 { return word&^f.Mask() | f.Put(v) }

// Mask selects several fields of one word.
func Mask(fields ...Field) (mask uint64) {
	for _, f := range fields {
		mask |= f.mask
	}
	return mask
}
