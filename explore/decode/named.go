package decode

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/internal/regmap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// form is a kind of value that has a name.
type form struct {
	bits   int
	decode func(words []uint64, haw int) Item
}

var forms = sync.OnceValue(func() map[string]form {
	all := map[string]form{
		"root": entryForm(tables.RootTable), "context": entryForm(tables.ContextTable), "pte": entryForm(1),
		"descriptor": {128, descriptor}, "fault-record": {128, faultRecord}, "reason": {8, reason},
		"flush-reply": layoutForm(explain.Layout("FLUSH_REPLY")),
	}
	for level := range tables.Table(5) {
		all[fmt.Sprint("pte", int(level+1))] = entryForm(level + 1)
	}
	for _, block := range spec.Blocks() {
		for _, r := range block.Registers {
			all[canonical(r.Name)] = layoutForm(r.Layout)
		}
	}
	return all
})

func canonical(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// Names lists what Named can decode: every register, and the memory structures.
func Names() []string { return slices.Sorted(maps.Keys(forms())) }

// IsName reports whether name is one of Names, in either case and with _ or -.
func IsName(name string) bool { return forms()[canonical(name)].decode != nil }

// Named decodes a value in hex as what name says it is. A value of 128 bits is
// one number, or two words: the low one first, unless they are marked hi and
// low. haw decides which address bits of an entry are reserved.
func Named(name, value string, haw int) (Item, error) {
	f, ok := forms()[canonical(name)]
	if !ok {
		return Item{}, fmt.Errorf("nothing is named %.40q; the names are %s", name, strings.Join(Names(), ", "))
	}
	words, err := parseValue(value, f.bits)
	if err != nil {
		return Item{}, fmt.Errorf("%s: %w", name, err)
	}
	return f.decode(words, haw), nil
}

var highFirst = regexp.MustCompile(`^\s*hi(?:gh)?\W+(\w+)\W+low?\W+(\w+)\s*$`)

func parseValue(text string, bits int) ([]uint64, error) {
	const wordDigits = 16
	parts := strings.Fields(strings.ReplaceAll(highFirst.ReplaceAllString(strings.ToLower(text), "$2 $1"), ",", " "))
	if len(parts) == 1 && bits > 64 {
		digits := strings.Repeat("0", wordDigits+1) + strings.ReplaceAll(strings.TrimPrefix(parts[0], "0x"), "_", "")
		cut := len(digits) - wordDigits
		if _, err := input.Hex("", digits[cut:]); err == nil {
			parts = []string{digits[cut:], digits[:cut]}
		} else {
			parts = append(parts, "0") // for the message below to quote it as given
		}
	}
	if len(parts) != (bits+63)/64 {
		return nil, fmt.Errorf("expected one value of %d bits in hex, not %.60q", bits, text)
	}
	words := make([]uint64, len(parts))
	for i, part := range parts {
		var err error
		if words[i], err = input.Hex("the value", part); err != nil {
			return nil, err
		}
	}
	if words[0]>>bits != 0 {
		return nil, fmt.Errorf("%#x does not fit in %d bits", words[0], bits)
	}
	return words, nil
}

func layoutItem(l spec.Layout, words []uint64) Item {
	value := fmt.Sprintf("%#x", words[0])
	if len(words) > 1 {
		value = fmt.Sprintf("%#x_%016x", words[1], words[0])
	}
	it := Item{kind: l.Name, summary: fmt.Sprintf("%s = %s", l.Name, value), fields: explain.Decode(l, words...), tabular: true}
	if list := explain.BitList(explain.Undeclared(l, words...)...); list != "" {
		it.notes = append(it.notes, "set, but in no field of this unit: "+list)
	}
	return it
}

func layoutForm(l spec.Layout) form {
	return form{l.Bits, func(words []uint64, _ int) Item { return layoutItem(l, words) }}
}

func entryForm(table tables.Table) form {
	l := explain.Entry{Entry: tables.Entry{Table: table}}.Layout()
	return form{l.Bits, func(words []uint64, haw int) Item {
		e := explain.Entry{Entry: tables.Entry{Table: table}, HAW: haw, Active: true}
		copy(e.Value[:], words)
		it := Item{kind: l.Name, summary: fmt.Sprintf("%v entry %s: %s", table, e.Hex(), e.Describe()), fields: e.Fields(), tabular: true}
		plain := e
		plain.Active = false
		if flaw := plain.Reserved(); flaw != "" {
			it.illegal = append(it.illegal, flaw)
		} else if flaw := e.Reserved(); flaw != "" {
			it.illegal = append(it.illegal, flaw+", if the context is active")
		}
		return it
	}}
}

func descriptor(words []uint64, _ int) Item {
	layouts := map[uint64]string{spec.DescIsContext: "CTX_DESC", spec.DescIsIotlb: "IOTLB_DESC", spec.DescIsWait: "WAIT_DESC"}
	name, known := layouts[spec.DescType.Get(words[0])]
	if !known || spec.DescTypeHi.IsSet(words[0]) {
		it := layoutItem(explain.Layout("DESC"), words)
		it.illegal, it.notes = []string{"this unit has no descriptor of this type"}, nil
		return it
	}
	it := layoutItem(explain.Layout(name), words)
	it.illegal, it.notes = it.notes, nil // they stop the queue
	return it
}

func faultRecord(words []uint64, _ int) Item {
	half := func(offset uint32, word uint64) Item {
		r, _ := regmap.At(spec.Defaults(), spec.FaultReg(0, offset))
		return layoutItem(r.Layout, []uint64{word})
	}
	low, high := half(spec.FrcdLo, words[0]), half(spec.FrcdHi, words[1])
	for i := range high.fields {
		high.fields[i].Bits = "64+" + high.fields[i].Bits
	}
	for i := range high.notes {
		high.notes[i] += " of the high word"
	}
	access, state := "put", "cleared"
	if spec.FrcdT.IsSet(words[1]) {
		access = "get or atomic"
	}
	if spec.FrcdF.IsSet(words[1]) {
		state = "pending"
	}
	meaning, _ := reasonMeaning(spec.Fault(spec.FrcdReason.Get(words[1])))
	return Item{
		kind: "FRCD", fields: slices.Concat(low.fields, high.fields), notes: slices.Concat(low.notes, high.notes), tabular: true,
		summary: fmt.Sprintf("fault record, %s: %s by %v in the page at %#x: %s",
			state, access, spec.SID(spec.FrcdSID.Get(words[1])), words[0]&spec.FrcdPage.Mask(), meaning),
	}
}

func reason(words []uint64, _ int) Item {
	code := spec.Fault(words[0])
	meaning, _ := reasonMeaning(code)
	return Item{kind: "FAULT", summary: meaning, fields: explain.Fields{{Name: "reason", Value: explain.Code(code)}}}
}
