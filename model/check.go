package model

import (
	"fmt"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
)

// Row is a row of the table in §requests.
type Row uint8

// The rows, with their numbers in §requests.
const (
	RowMalformed Row = 1 + iota
	RowIgnored
	RowUnsupported
	RowPoisoned
	RowInterrupt
	RowInterruptRange
	RowBeyondMemory
	RowUntranslated
	RowTranslate

	// The messages that row 2 leaves to §device-tlbs and §page-requests.
	RowInvalidateDone
	RowPageRequest
)

var rowNames = map[Row]string{
	RowMalformed:      "dropped as malformed",
	RowIgnored:        "dropped as a message or completion",
	RowUnsupported:    "refused as unsupported",
	RowPoisoned:       "refused as poisoned",
	RowInterrupt:      "device interrupt",
	RowInterruptRange: "in the interrupt range, but no interrupt",
	RowBeyondMemory:   "refused beyond host memory",
	RowUntranslated:   "performed without translation",
	RowTranslate:      "translated",
	RowInvalidateDone: "invalidate completion",
	RowPageRequest:    "page request",
}

// String says what the row does with a TLP.
func (r Row) String() string {
	if name, ok := rowNames[r]; ok {
		return name
	}
	return fmt.Sprintf("unknown (%d)", uint8(r))
}

// check finds the first row of §requests that applies.
func (u *Unit) check(t *pcie_tlp.TLP) Row {
	if u.malformed(t) {
		return RowMalformed
	}
	translating, writes := u.remap.Translating(), t.Type.HasData()
	switch {
	case t.Type.IsMessage():
		return u.checkMessage(t)
	case t.Type.IsCompletion():
		return RowIgnored
	case t.Type.Kind() == 0, // neither a put, a get nor an atomic
		t.AT == spec.ATReserved,
		t.AT == spec.ATTranslationRequest && writes,
		t.AT != spec.ATUntranslated && !translating:
		return RowUnsupported
	case t.EP && writes:
		return RowPoisoned
	case t.AT == spec.ATUntranslated && spec.InInterruptRange(t.Addr) && !(translating && len(t.Prefixes) > 0):
		if t.Type == pcie_tlp.MWr && t.Length == 1 && t.FirstBE == pcie_tlp.AllBytes {
			return RowInterrupt
		}
		return RowInterruptRange
	case translating:
		return RowTranslate
	case t.Addr>>u.params.HAW != 0:
		return RowBeyondMemory
	}
	return RowUntranslated
}

// malformed picks, from all that PCIe forbids, what the unit checks.
func (u *Unit) malformed(t *pcie_tlp.TLP) bool {
	checked := pcie_tlp.UndefinedType | pcie_tlp.WrongSize | pcie_tlp.OverMPS |
		pcie_tlp.CrossesPage | pcie_tlp.BadOperand | pcie_tlp.Misaligned
	if t.Type == pcie_tlp.MRd || t.Type == pcie_tlp.MWr {
		checked |= pcie_tlp.BadEnables
	}
	return len(t.Prefixes) > 0 && !u.params.Scalable() ||
		t.Check(u.regs.mps())&checked != 0 || t.IsTranslationRequest() && !t.AsksWholeTranslations(u.regs.rcb())
}

// describe makes r of a put, get or atomic, for translation. It fills r in place, since copying a fresh literal stalls the CPU.
func (u *Unit) describe(t *pcie_tlp.TLP, r *vtd.Request) {
	r.Addr, r.Requester, r.AT, r.Prefix, r.NoWrite = t.Addr, t.Requester, t.AT, t.Prefix(), false
	switch {
	case t.Type == pcie_tlp.MWr:
		r.Access = vtd.Put
	case t.Type.IsAtomic():
		r.Access = vtd.Atomic
	case t.ZeroLength():
		r.Access = vtd.Fence
	default:
		r.Access, r.NoWrite = vtd.Get, t.NoWrite() && u.params.Scalable()
	}
}
