package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aakit/aakit/spec"
)

type markdown struct{ printer }

func (m *markdown) row(cells ...string) { m.line("| %s |", strings.Join(cells, " | ")) }

func (m *markdown) header(cells ...string) {
	m.row(cells...)
	m.line("|%s", strings.Repeat("---|", len(cells)))
}

func code(text string) string { return "`" + text + "`" }

// Tables returns the tables that the manual can ask for, by name.
func Tables() map[string][]byte {
	tables := map[string][]byte{}
	add := func(name string, write func(*markdown)) {
		var m markdown
		write(&m)
		tables[name] = m.Bytes()
	}
	add("parameters", (*markdown).parameters)
	add("ports", (*markdown).ports)
	add("register reference", func(m *markdown) { m.reference(spec.Defaults()) })
	for _, l := range spec.Layouts() {
		add("layout "+l.Name, func(m *markdown) { m.layout(l) })
	}
	for _, e := range spec.Enums() {
		add("codes "+e.Name, func(m *markdown) { m.codes(e) })
	}
	return tables
}

// RegisterReference returns a page that describes every register of a unit.
func RegisterReference(p spec.Params) []byte {
	var m markdown
	m.line("# Registers\n")
	m.reference(p)
	return m.Bytes()
}

func (m *markdown) parameters() {
	m.header("Name", "Values", "Default", "Visible", "Meaning")
	for _, d := range spec.ParamDecls() {
		m.row(code(d.Key), d.Values(), fmt.Sprint(d.Default), map[bool]string{true: "yes", false: "no"}[d.Visible], d.Doc)
	}
}

func (m *markdown) ports() {
	m.header("Interface", "Inputs", "Outputs")
	for g, group := range spec.Defaults().Ports() {
		sides := map[bool][]string{}
		for i, port := range group.Ports {
			text := code(port.Name)
			if port.Width > 1 {
				text += " (" + portWidth(g, i) + ")"
			}
			sides[port.Output] = append(sides[port.Output], text)
		}
		m.row("**"+group.Name+".** "+group.Doc, strings.Join(sides[false], ", "), strings.Join(sides[true], ", "))
	}
}

// portWidth spells a port's width in terms of the parameter that it follows,
// which it finds by changing each in turn.
func portWidth(group, port int) string {
	width := func(p spec.Params) int { return p.Ports()[group].Ports[port].Width }
	usual := width(spec.Defaults())
	for _, d := range spec.ParamDecls() {
		follows := slices.ContainsFunc([]int{d.Default + 1, d.Default * 2}, func(v int) bool {
			p := spec.Defaults()
			return p.Set(d.Key, v) == nil && width(p) != usual
		})
		if follows && usual == d.Default {
			return code(d.Key)
		} else if follows {
			return fmt.Sprintf("`%s`/%d", d.Key, d.Default/usual)
		}
	}
	return fmt.Sprint(usual)
}

func (m *markdown) layout(l spec.Layout) {
	m.line("%s It has %d bits.\n", l.Doc, l.Bits)
	m.header("Bits", "Field", "Meaning")
	for _, f := range slices.SortedFunc(slices.Values(l.Fields), func(a, b spec.FieldDecl) int { return a.Field.Lo() - b.Field.Lo() }) {
		m.row(bitRange(f.Field), code(f.Name), f.Doc)
	}
}

func (m *markdown) codes(e spec.Enum) {
	m.header("Code", "Name", "Meaning")
	for _, c := range e.Codes {
		value := fmt.Sprint(c.Value)
		if slices.ContainsFunc(e.Codes, func(c spec.Code) bool { return c.Value > 9 }) {
			value = fmt.Sprintf("0x%02X", c.Value)
		}
		m.row(value, code(c.Name), c.Doc)
	}
}

// offset spells where a register is: in copy n, if its block repeats.
func offset(b spec.Block, r spec.Register) string {
	if b.Stride == 0 {
		return fmt.Sprintf("0x%03X", b.Base+r.Offset)
	}
	return fmt.Sprintf("0x%X + 0x%X n", b.Base+r.Offset, b.Stride)
}

func (m *markdown) registerMap(p spec.Params) {
	m.header("From", "Block", "Copies", "Holds")
	for _, b := range spec.Blocks() {
		count := "1"
		if b.Stride != 0 {
			count = fmt.Sprintf("`%s` (%d)", b.CountKey, b.Copies(p))
		}
		m.row(offset(b, b.Registers[0]), code(b.Name), count, b.Doc)
	}
}

const referenceOpening = `Accesses are aligned and have 4 or 8 bytes. Offsets and bits that are not listed read 0 and ignore writes.
Counts, reset values and the widths of pointers are those of a unit with these parameters: %v.

| Access | Reading | Writing |
|---|---|---|
| RW | gives the value | stores the value |
| RO | gives the value | does nothing |
| WO | gives 0 | gives a command |
| W1C | gives the value | 1 clears the bit; 0 leaves it |
| W1S | gives the value | 1 sets the bit; 0 leaves it |
`

func (m *markdown) reference(p spec.Params) {
	m.line(referenceOpening, p)
	m.registerMap(p)
	for _, b := range spec.Blocks() {
		if b.Copies(p) == 0 {
			continue
		}
		m.line("\n## %s\n\n%s", b.Name, b.Doc)
		for _, r := range b.Registers {
			m.register(p, b, r)
		}
	}
}

func (m *markdown) register(p spec.Params, b spec.Block, r spec.Register) {
	m.line("\n### %s\n\n%s", r.Name, r.Doc)
	place := fmt.Sprintf("Offset %s, %d bytes, resets to 0x%X", offset(b, r), r.Bits/8, resetValue(p, r))
	if isNumber(r) {
		m.line("%s, %s.", place, r.Fields[0].Access)
		return
	}
	m.line("%s.\n", place)
	m.header("Bits", "Field", "Access", "Meaning")
	for _, f := range r.Fields {
		m.row(bitRange(keptBits(p, r, f.Field)), code(f.Name), string(f.Access), f.Doc)
	}
}
