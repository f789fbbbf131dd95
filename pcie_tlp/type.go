package pcie_tlp

import (
	"fmt"

	"github.com/aakit/aakit/spec"
)

// Type is what Fmt and Type together say a TLP is.
type Type uint8

// The types, named as PCIe names them.
const (
	Undefined Type = iota
	MRd
	MRdLk
	MWr
	IORd
	IOWr
	CfgRd0
	CfgWr0
	CfgRd1
	CfgWr1
	FetchAdd
	Swap
	CAS
	DMWr
	Msg
	MsgD
	Cpl
	CplD
	CplLk
	CplDLk
)

// class groups the types whose headers are laid out alike.
type class uint8

const (
	classNone class = iota
	classMemory
	classIO
	classConfig
	classMessage
	classCompletion
)

type typeDecl struct {
	name    string
	code    uint64
	hasData bool
	class   class
	kind    spec.Kind
}

var types = [256]typeDecl{
	Undefined: {name: "Undefined"},
	MRd:       {"MRd", spec.TypeMem, false, classMemory, spec.KindGet},
	MRdLk:     {"MRdLk", spec.TypeMemLocked, false, classMemory, 0},
	MWr:       {"MWr", spec.TypeMem, true, classMemory, spec.KindPut},
	IORd:      {"IORd", spec.TypeIO, false, classIO, 0},
	IOWr:      {"IOWr", spec.TypeIO, true, classIO, 0},
	CfgRd0:    {"CfgRd0", spec.TypeConfig0, false, classConfig, 0},
	CfgWr0:    {"CfgWr0", spec.TypeConfig0, true, classConfig, 0},
	CfgRd1:    {"CfgRd1", spec.TypeConfig1, false, classConfig, 0},
	CfgWr1:    {"CfgWr1", spec.TypeConfig1, true, classConfig, 0},
	FetchAdd:  {"FetchAdd", spec.TypeFetchAdd, true, classMemory, spec.KindFetchAdd},
	Swap:      {"Swap", spec.TypeSwap, true, classMemory, spec.KindSwap},
	CAS:       {"CAS", spec.TypeCAS, true, classMemory, spec.KindCAS},
	DMWr:      {"DMWr", spec.TypeDMWr, true, classMemory, 0},
	Msg:       {"Msg", spec.TypeMsg, false, classMessage, 0},
	MsgD:      {"MsgD", spec.TypeMsg, true, classMessage, 0},
	Cpl:       {"Cpl", spec.TypeCpl, false, classCompletion, 0},
	CplD:      {"CplD", spec.TypeCpl, true, classCompletion, 0},
	CplLk:     {"CplLk", spec.TypeCplLocked, false, classCompletion, 0},
	CplDLk:    {"CplDLk", spec.TypeCplLocked, true, classCompletion, 0},
}

// byte0Shift moves a TLP's first byte to its place in the header's first word.
const byte0Shift = 56

// typeOf maps a TLP's first byte to its type.
var typeOf = func() (table [256]Type) {
	for t := MRd; t <= CplDLk; t++ {
		for routing := range uint8(1) << spec.MsgRouting.Width() {
			for _, fourDW := range []bool{false, true} {
				table[(&TLP{Type: t, FourDW: fourDW, Routing: routing}).byte0()] = t
			}
		}
	}
	return table
}()

// TypeOf returns the type of the TLP whose header starts with byte0.
func TypeOf(byte0 byte) Type { return typeOf[byte0] }

// byte0 encodes Fmt and Type.
func (t *TLP) byte0() byte {
	decl := &types[t.Type]
	word := spec.TlpType.Put(decl.code) | spec.TlpHasData.If(decl.hasData)
	switch decl.class {
	case classNone:
		return t.Byte0
	case classMemory:
		word |= spec.Tlp4DW.If(t.FourDW || t.Addr>>32 != 0)
	case classMessage:
		word |= spec.Tlp4DW.Mask() | spec.MsgRouting.Put(uint64(t.Routing))
	}
	return byte(word >> byte0Shift)
}

// HeaderBytes is the size of the header of a TLP whose first byte is given: 12 or 16.
func HeaderBytes(byte0 byte) int {
	if spec.Tlp4DW.IsSet(uint64(byte0) << byte0Shift) {
		return 4 * DW
	}
	return 3 * DW
}

// String is the type's name in the PCIe specification.
func (t Type) String() string {
	if t > CplDLk {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return types[t].name
}

// Kind is what a put, get or atomic does to memory, and 0 for every other type.
func (t Type) Kind() spec.Kind { return types[t].kind }

// HasData reports whether a payload follows the header.
func (t Type) HasData() bool { return types[t].hasData }

// IsMemory reports whether the type is a request to memory space.
func (t Type) IsMemory() bool { return types[t].class == classMemory }

// IsAtomic reports whether the type is FetchAdd, Swap or CAS.
func (t Type) IsAtomic() bool { return t >= FetchAdd && t <= CAS }

// IsConfig reports whether the type is a configuration request.
func (t Type) IsConfig() bool { return types[t].class == classConfig }

// IsMessage reports whether the type is a message.
func (t Type) IsMessage() bool { return types[t].class == classMessage }

// IsCompletion reports whether the type is a completion.
func (t Type) IsCompletion() bool { return types[t].class == classCompletion }

// IsPosted reports whether the type is a request that gets no completion.
func (t Type) IsPosted() bool { return t == MWr || t.IsMessage() }

// IsNonPosted reports whether the type is a request that gets a completion.
func (t Type) IsNonPosted() bool { return t >= MRd && t <= DMWr && t != MWr }

// hasLength is false where the Length field is reserved.
func (t Type) hasLength() bool { return t.HasData() || t.IsNonPosted() }
