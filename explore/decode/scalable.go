package decode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// format is a kind of entry of VT-d's scalable mode, which the unit lacks and spec does not declare.
type format struct {
	table  string
	fields []spec.FieldDecl // the first says whether the entry is present
	// reserved has the bits that no unit takes, whatever its revision and features.
	reserved []spec.Field
}

func field(name string, hi, lo int) spec.FieldDecl {
	return spec.FieldDecl{Name: name, Field: spec.Bits(hi, lo)}
}

func flag(name string, bit int) spec.FieldDecl { return field(name, bit, bit) }

// rootHalf is the half of a root entry that serves a device.
func rootHalf(device spec.SID) format {
	const upperDevices = 0x80
	if device&upperDevices != 0 {
		return format{"root", []spec.FieldDecl{flag("UP", 64), field("UCTP", 127, 76)}, []spec.Field{spec.Bits(75, 65), spec.Bits(127, 64+widestHAW)}}
	}
	return format{"root", []spec.FieldDecl{flag("LP", 0), field("LCTP", 63, 12)}, []spec.Field{spec.Bits(11, 1), beyondHAW}}
}

var (
	beyondHAW = spec.Bits(63, widestHAW)
	pgtt      = field("PGTT", 8, 6)

	scalableContext = format{"context", []spec.FieldDecl{
		flag("P", 0), flag("FPD", 1), flag("DTE", 2), flag("PASIDE", 3), flag("PRE", 4), field("PDTS", 11, 9),
		field("PASIDDIRPTR", 63, 12), field("RID_PASID", 83, 64), flag("RID_PRIV", 84),
	}, []spec.Field{spec.Bits(8, 7), beyondHAW, spec.Bits(127, 85)}}

	pasidDirectory = format{"pasid-directory", []spec.FieldDecl{
		flag("P", 0), flag("FPD", 1), field("SMPTBLPTR", 63, 12),
	}, []spec.Field{spec.Bits(11, 2), beyondHAW}}

	pasidEntry = format{"pasid", []spec.FieldDecl{
		flag("P", 0), flag("FPD", 1), field("AW", 4, 2), pgtt, flag("SSADE", 9), field("SSPTPTR", 63, 12),
		field("DID", 79, 64), flag("PWSNP", 87), flag("PGSNP", 88), flag("CD", 89), flag("EMTE", 90), field("PAT", 127, 96),
		flag("SRE", 128), field("FSPM", 131, 130), flag("WPE", 132), flag("EAFE", 135), field("FSPTPTR", 191, 140),
	}, []spec.Field{spec.Bits(11, 10), beyondHAW, spec.Bits(86, 80), spec.Bits(139, 136), spec.Bits(191, 128+widestHAW)}}
)

// The values of PGTT.
const (
	firstStage = 1 + iota
	secondStage
	nested
	passThrough
)

var pgttMeanings = map[uint64]string{firstStage: "first stage", secondStage: "second stage", nested: "nested", passThrough: "pass-through"}

// firstStageFormat is that of a paging entry which is as an x86-64 processor's.
func firstStageFormat(e tables.Entry) format {
	level, lowest := int(e.Table), spec.PageShift
	f := format{table: e.Table.String(), fields: []spec.FieldDecl{flag("P", 0), flag("RW", 1), flag("US", 2), flag("A", 5), flag("D", 6)}}
	if level > 1 {
		f.fields = append(f.fields, flag("PS", 7))
	}
	if level > 3 {
		f.reserved = []spec.Field{spec.PtePS}
	} else if level > 1 && spec.PtePS.IsSet(e.Value[0]) { // bit 12 is then part of the memory type
		lowest += spec.LevelBits * (level - 1)
		f.reserved = []spec.Field{spec.Bits(lowest-1, spec.PageShift+1)}
	}
	f.fields = append(f.fields, field("ADDR", widestHAW-1, lowest))
	return f
}

// decode gives the fields that lie in the words, which may be fewer than the entry has.
func (f format) decode(words []uint64) entry {
	declared := slices.DeleteFunc(slices.Clone(f.fields), func(d spec.FieldDecl) bool { return d.Field.Word() >= len(words) })
	e := entry{table: f.table, value: spell(words), fields: explain.Decode(spec.Layout{Fields: declared}, words...)}
	for i, d := range declared {
		switch word := words[d.Field.Word()]; {
		case d == pgtt:
			e.fields[i].Meaning = pgttMeanings[d.Field.Get(word)]
		case strings.HasSuffix(d.Name, "PTR"), strings.HasSuffix(d.Name, "CTP"), d.Name == "ADDR":
			e.fields[i].Value = explain.Hex(word & d.Field.Mask())
		}
	}
	set := make([]uint64, len(words))
	for _, r := range f.reserved {
		if r.Word() < len(words) {
			set[r.Word()] |= words[r.Word()] & r.Mask()
		}
	}
	flaw := ""
	if list := explain.BitList(set...); list != "" {
		flaw = "reserved " + list + " set"
	}
	present := f.fields[0].Field
	e.meaning = describe(e.fields, present.IsSet(words[present.Word()]), flaw)
	return e
}

// spell gives words as one number, without the words of zeros that lead it.
func spell(words []uint64) string {
	for len(words) > 2 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	if len(words) == 1 {
		return fmt.Sprintf("0x%016x", words[0])
	}
	text := fmt.Sprintf("%#x", words[len(words)-1])
	for _, word := range slices.Backward(words[:len(words)-1]) {
		text += fmt.Sprintf("_%016x", word)
	}
	return text
}

func (l listing) scalableEntries(device spec.SID, reason spec.Fault) (all []entry) {
	const secondStageReserved = 0x7A
	add := func(f format, words []uint64) {
		if words != nil {
			all = append(all, f.decode(words))
		}
	}
	add(rootHalf(device), l.root)
	add(scalableContext, l.context)
	add(pasidDirectory, l.directory)
	add(pasidEntry, l.pasid)
	var stage uint64
	if l.pasid != nil {
		stage = pgtt.Field.Get(l.pasid[0])
	}
	for _, e := range l.paging {
		switch stage {
		case firstStage:
			add(firstStageFormat(e), e.Value[:1])
		case secondStage, nested: // of which Linux lists the second stage
			all = append(all, legacyEntry(e, reason == secondStageReserved))
		default:
			all = append(all, entry{table: e.Table.String(), value: spell(e.Value[:1]), meaning: "not decoded, as no PASID entry gives its stage"})
		}
	}
	return all
}
