package pcie_tlp

import (
	"strings"

	"github.com/aakit/aakit/spec"
)

// Flaws is a set of ways in which a TLP breaks PCIe's rules.
type Flaws uint16

// The flaws that Check finds.
const (
	UndefinedType  Flaws = 1 << iota // Fmt and Type name no TLP
	WrongSize                        // the payload's size is not what the header says
	OverMPS                          // the payload exceeds the link's limit
	CrossesPage                      // a memory request crosses 4 KiB
	BadEnables                       // a memory read or write has illegal byte enables
	BadOperand                       // an atomic has an illegal Length
	Misaligned                       // an atomic's address is not a multiple of its operand's size
	BadAT                            // AT is reserved, or not for this type
	BadIOConfig                      // an I/O or configuration request has a field that is fixed for them
	NeedlessFourDW                   // an address below 4 GiB is in a 4 DW header
	BadPrefixes                      // prefixes are out of order or too many
	BadDigest                        // Decode found the digest absent or wrong
)

var flawTexts = []string{
	"undefined Fmt and Type",
	"payload size disagrees with the header",
	"payload exceeds the maximum payload size",
	"crosses a 4 KiB boundary",
	"illegal byte enables",
	"illegal length for this atomic",
	"atomic not aligned to its operand",
	"AT is reserved or not allowed on this type",
	"I/O or configuration request needs Length 1 and zero last BE, TC, RO and NS",
	"4 DW header for an address below 4 GiB",
	"local prefix after an end-to-end one, or over four end-to-end prefixes",
	"ECRC is missing or wrong",
}

// List describes each flaw in the set.
func (f Flaws) List() []string {
	var list []string
	for i, text := range flawTexts {
		if f>>i&1 != 0 {
			list = append(list, text)
		}
	}
	return list
}

// String describes the set in one line.
func (f Flaws) String() string {
	if f == 0 {
		return "legal"
	}
	return strings.Join(f.List(), "; ")
}

// IsTranslationRequest reports whether t asks for translations, not for data.
func (t *TLP) IsTranslationRequest() bool {
	return t.Type == MRd && t.AT == spec.ATTranslationRequest
}

// AsksWholeTranslations reports whether a translation request has the form that
// VT-d demands: whole entries of 8 bytes, and at most rcb bytes of them.
func (t *TLP) AsksWholeTranslations(rcb int) bool {
	first, last := t.Enables()
	return t.Length%2 == 0 && t.Size() <= rcb && first&last == AllBytes
}

// Check returns every flaw of t on a link whose payloads have at most mps
// bytes. Which of them matter, and what follows, is the receiver's choice.
func (t *TLP) Check(mps int) Flaws {
	if t.Type == Undefined {
		return UndefinedType
	}
	size := 0
	if t.Type.HasData() {
		size = t.Size()
	}
	flaws := WrongSize.when(len(t.Payload) != size) | OverMPS.when(size > mps) | BadDigest.when(t.badDigest)
	if len(t.Prefixes) > 0 {
		flaws |= t.checkPrefixes()
	}
	if t.Type.IsMemory() {
		return flaws | t.checkMemory()
	}
	if class := types[t.Type].class; class == classIO || class == classConfig {
		flaws |= BadIOConfig.when(t.Length != 1 || t.LastBE != 0 || t.TC != 0 || t.Attr&(AttrRO|AttrNS) != 0)
		flaws |= BadAT.when(t.AT != spec.ATUntranslated)
	}
	return flaws
}

func (f Flaws) when(found bool) Flaws {
	if found {
		return f
	}
	return 0
}

func (t *TLP) checkMemory() Flaws {
	size := t.OperandBytes()
	flaws := CrossesPage.when(!t.IsTranslationRequest() && int(t.Addr%spec.PageSize)+size > spec.PageSize) |
		NeedlessFourDW.when(t.FourDW && t.Addr>>32 == 0) |
		BadAT.when(t.AT == spec.ATReserved || t.AT == spec.ATTranslationRequest && t.Type != MRd)
	switch {
	case !t.Type.IsAtomic():
		return flaws | BadEnables.when(!t.enablesLegal())
	case size == 4 || size == 8 || size == 16 && t.Type == CAS:
		return flaws | Misaligned.when(t.Addr&uint64(size-1) != 0)
	}
	return flaws | BadOperand
}

func (t *TLP) enablesLegal() bool {
	// Bit n of these is set if enables n leave no gap towards the middle.
	const (
		firsts = 1<<0b1111 | 1<<0b1110 | 1<<0b1100 | 1<<0b1000
		lasts  = 1<<0b1111 | 1<<0b0111 | 1<<0b0011 | 1<<0b0001
	)
	first, last := t.Enables()
	switch {
	case t.Length == 1:
		return last == 0
	case t.Length == 2 && t.Addr%(2*DW) == 0:
		return first != 0 && last != 0
	}
	return first == AllBytes && last == AllBytes || uint16(firsts)>>first&1 != 0 && uint16(lasts)>>last&1 != 0
}

func (t *TLP) checkPrefixes() Flaws {
	const maxEndToEnd = 4
	rest := t.Prefixes[prefixBytes(t.Prefixes, localPrefix):]
	return BadPrefixes.when(prefixBytes(rest, endToEndPrefix) != len(rest) || len(rest) > maxEndToEnd*DW)
}
