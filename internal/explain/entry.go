package explain

import (
	"fmt"
	"slices"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// Entry is a table entry, with what is needed to read it.
type Entry struct {
	tables.Entry
	HAW    int
	Active bool // the entry's context is active
}

// Span is the number of bytes of I/O addresses that one entry of a level covers.
func Span(level int) uint64 { return spec.PageSize << (spec.LevelBits * (level - 1)) }

// IsPaging reports whether the entry is neither a root nor a context entry.
func (e Entry) IsPaging() bool { return e.Table < tables.ContextTable }

// isLeaf reports whether the entry maps a page, if it is present.
func (e Entry) isLeaf() bool { return e.Table == 1 || e.Table <= 3 && spec.PtePS.IsSet(e.Value[0]) }

// Layout is the entry's declaration.
func (e Entry) Layout() spec.Layout {
	switch e.Table {
	case tables.RootTable:
		return Layout("ROOT")
	case tables.ContextTable:
		return Layout("CTX")
	}
	return Layout("PTE")
}

// Hex spells the entry's value, high word first.
func (e Entry) Hex() string {
	if e.IsPaging() {
		return fmt.Sprintf("0x%016x", e.Value[0])
	}
	return fmt.Sprintf("%#x_%016x", e.Value[1], e.Value[0])
}

var activeFields = []spec.Field{spec.PteWL, spec.PteWLD, spec.PteRL, spec.PteRLD, spec.PteFL, spec.PteIUID}

// Fields decodes the entry, less the Active Access fields where they are ignored.
func (e Entry) Fields() Fields {
	l := e.Layout()
	if e.IsPaging() && !(e.Active && e.isLeaf()) {
		l.Fields = slices.DeleteFunc(slices.Clone(l.Fields), func(f spec.FieldDecl) bool { return slices.Contains(activeFields, f.Field) })
	}
	return Decode(l, e.Value[:]...)
}

// Present reports whether the entry is in use.
func (e Entry) Present() bool {
	switch word := e.Value[0]; {
	case !e.IsPaging():
		return spec.RootP.IsSet(word)
	case e.Active && e.isLeaf():
		return word&(spec.PteFL.Mask()<<1-1) != 0
	default:
		return spec.PteR.IsSet(word) || spec.PteW.IsSet(word)
	}
}

// Reserved says why a present entry would fault as having a reserved bit, and
// is empty if it would not. It only names the cause: the model decides.
func (e Entry) Reserved() string {
	if !e.Present() {
		return ""
	}
	word, beyond := e.Value[0], ^uint64(0)<<e.HAW
	set := Undeclared(e.Layout(), e.Value[:]...)
	if e.Table != tables.ContextTable || spec.CtxTT.Get(word) != spec.TTPassThrough {
		set[0] |= word & beyond
	}
	if e.IsPaging() {
		reserved := spec.PtePS.Mask()
		if e.isLeaf() {
			reserved = spec.PteAddr.Mask() & (Span(int(e.Table)) - 1)
		}
		set[0] = word & (reserved | spec.PteSNP.Mask() | spec.PteTM.Mask() | spec.PteAddr.Mask()&beyond)
	}
	switch list := BitList(set...); {
	case list != "":
		return "reserved " + list + " set"
	case !e.Active || !e.isLeaf():
	case spec.PteWLD.IsSet(word) && !spec.PteWL.IsSet(word):
		return "WLD without WL"
	case spec.PteRLD.IsSet(word) && !spec.PteRL.IsSet(word):
		return "RLD without RL"
	case spec.PteFL.IsSet(word) && word&(spec.PteFL.Mask()-1) != 0:
		return "FL with other rights"
	}
	return ""
}

// Describe lists the entry's fields, and what is wrong with it.
func (e Entry) Describe() string {
	switch fields := e.Fields().String(); {
	case e.Unreadable:
		return "memory does not answer"
	case fields == "":
		return "absent"
	case !e.Present():
		return "absent; " + fields
	case e.Reserved() != "":
		return fields + "; " + e.Reserved()
	default:
		return fields
	}
}

// Size spells a number of bytes in the largest unit that divides it.
func Size(n uint64) string {
	units := []string{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for n != 0 && n%1024 == 0 {
		n, units = n/1024, units[1:]
	}
	if n == 1 && units[0] == "bytes" {
		return "1 byte"
	}
	return fmt.Sprintf("%d %s", n, units[0])
}
