package spec

// Field is the bit range hi:lo of a register or memory structure, written as
// the constant hi<<8 + lo. Bits count from the start of the structure, and no
// field crosses a multiple of 64, so a field of a wider structure is read from
// its 64-bit word number Word.
type Field uint16

// Hi is the field's highest bit.
func (f Field) Hi() int { return int(f >> 8) }

// Lo is the field's lowest bit.
func (f Field) Lo() int { return int(f & 0xFF) }

// Width is the number of bits in the field.
func (f Field) Width() int { return int(f>>8) - int(f&0xFF) + 1 }

// Word is the number of the 64-bit word that holds the field.
func (f Field) Word() int { return int(f&0xFF) / 64 }

// Mask selects the field within its word.
func (f Field) Mask() uint64 { return ^uint64(0) >> (63 - f>>8&63) &^ (1<<(f&63) - 1) }

// Get returns the field's value, given the word that holds it.
func (f Field) Get(word uint64) uint64 { return word & f.Mask() >> (f & 63) }

// IsSet reports whether any bit of the field is 1 in word.
func (f Field) IsSet(word uint64) bool { return word&f.Mask() != 0 }

// Put returns a word in which the field holds v, cut to fit, and the rest is 0.
func (f Field) Put(v uint64) uint64 { return v << (f & 63) & f.Mask() }

// If returns the field's mask if set is true, and 0 otherwise.
func (f Field) If(set bool) uint64 {
	if set {
		return f.Mask()
	}
	return 0
}

// Set returns word with the field replaced by v, cut to fit.
func (f Field) Set(word, v uint64) uint64 { return word&^f.Mask() | f.Put(v) }

// Access says what software can do with a field.
type Access string

// The kinds of access.
const (
	RW  Access = "RW"  // read and write
	RO  Access = "RO"  // writes are ignored
	WO  Access = "WO"  // reads as 0
	W1C Access = "W1C" // writing 1 clears it
	W1S Access = "W1S" // writing 1 sets it
)

// FieldDecl names and documents a field of a Layout.
type FieldDecl struct {
	Name   string
	Field  Field
	Access Access // empty in memory structures
	Doc    string
}

// Layout is a register or memory structure of up to 256 bits.
type Layout struct {
	Name   string
	Bits   int
	Doc    string
	Fields []FieldDecl
}

// Mask selects the declared fields within one 64-bit word of the layout.
func (l Layout) Mask(word int) uint64 {
	var mask uint64
	for _, f := range l.Fields {
		if f.Field.Word() == word {
			mask |= f.Field.Mask()
		}
	}
	return mask
}

// Layouts returns every structure that is not a register.
func Layouts() []Layout {
	return []Layout{
		rootEntry, contextEntry, pagingEntry,
		descriptor, contextDescriptor, iotlbDescriptor, iecDescriptor, waitDescriptor,
		record, flushReply,
		tlpCommon, tlpRequest, tlpConfig, tlpCompletion, tlpMessage,
	}
}

// mem declares a field of a memory structure.
func mem(name string, f Field, doc string) FieldDecl { return FieldDecl{name, f, "", doc} }
