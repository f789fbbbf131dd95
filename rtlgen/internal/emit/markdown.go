package emit

import (
	"cmp"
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
	for _, e := range slices.Concat(spec.Enums(), spec.RTLEnums()) {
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
		m.row(code(d.Key), d.Values(), d.Text(d.Default), map[bool]string{true: "yes", false: "no"}[d.Visible], d.Doc)
	}
}

// withEveryPort returns the default parameters, with the features that add a port.
func withEveryPort() spec.Params {
	p := spec.Defaults()
	p.PASIDBits, p.ATS, p.Parity, p.Shell = spec.MaxPASIDBits, 1, 1, spec.GenericShell
	return p
}

func (m *markdown) ports() {
	m.header("Interface", "Inputs", "Outputs")
	for _, group := range withEveryPort().Ports() {
		sides := map[bool][]string{}
		for _, port := range group.Ports {
			text := code(port.Name)
			if port.Width > 1 {
				text += " (" + portWidth(port) + ")"
			}
			sides[port.Output] = append(sides[port.Output], text)
		}
		m.row("**"+group.Name+".** "+group.Doc, strings.Join(sides[false], ", "), strings.Join(sides[true], ", "))
	}
}

// portWidth spells a port's width in terms of the parameter that it follows,
// which it finds by changing each in turn. A change that removes the port does not count.
func portWidth(port spec.Port) string {
	usual := port.Width
	width := func(p spec.Params) int {
		for _, group := range p.Ports() {
			if i := slices.IndexFunc(group.Ports, func(other spec.Port) bool { return other.Name == port.Name }); i >= 0 {
				return group.Ports[i].Width
			}
		}
		return usual
	}
	for _, d := range spec.ParamDecls() {
		follows := slices.ContainsFunc([]int{d.Default + 1, d.Default * 2}, func(v int) bool {
			p := withEveryPort()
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
	for _, f := range slices.SortedFunc(slices.Values(slices.Concat(l.Fields, l.Optional)), func(a, b spec.FieldDecl) int { return a.Field.Lo() - b.Field.Lo() }) {
		m.line("- `%s` [%s]%s. %s", f.Name, bitRange(f.Field), onlyWith(f), f.Doc)
	}
}

// onlyWith names the feature without which a unit lacks a field, if there is one.
func onlyWith(f spec.FieldDecl) string {
	if f.Needs == "" {
		return ""
	}
	return ", with " + f.Needs
}

// codes lists each code, with its meaning where that says more than its name.
func (m *markdown) codes(e spec.Enum) {
	for _, c := range e.Codes {
		value := fmt.Sprint(c.Value)
		if slices.ContainsFunc(e.Codes, func(c spec.Code) bool { return c.Value > 9 }) {
			value = fmt.Sprintf("0x%02X", c.Value)
		}
		if strings.EqualFold(c.Doc, strings.ReplaceAll(c.Name, "_", " ")) {
			m.line("- %s `%s`", value, c.Name)
		} else {
			m.line("- %s `%s`: %s", value, c.Name, c.Doc)
		}
	}
}

const referenceOpening = `Accesses are aligned and have 4 or 8 bytes. Offsets and bits that are not listed read 0 and ignore writes.
Counts, reset values and the widths of pointers are those of a unit with these parameters: %v.
Its registers end at 0x%X, so a window of %d address bits holds them.
Each entry gives a register's offset, size and access, and its reset value unless that is 0. A field's bits are in brackets.
What is marked "with" a parameter reads 0 and ignores writes in a unit where that is 0.

An RW field is read and written, and an RO field ignores writes. A WO field takes a command and reads 0.
Writing 1 clears a W1C bit and sets a W1S bit, and writing 0 leaves either as it is.
`

func (m *markdown) reference(p spec.Params) {
	m.line(referenceOpening, p, spec.RegisterBytes(p.Logs), p.WindowBits())
	for _, b := range spec.Blocks() {
		if b.Copies(p) == 0 {
			continue
		}
		m.line("## %s\n\n%s", b.Name, b.Doc)
		if b.Stride != 0 {
			m.line("There are `%s` (%d) copies, and copy n is 0x%X × n bytes after the first.", b.CountKey, b.Copies(p), b.Stride)
		}
		m.line("")
		b.Registers = slices.SortedFunc(slices.Values(b.Registers), func(x, y spec.Register) int { return cmp.Compare(x.Offset, y.Offset) })
		for _, r := range b.Registers {
			m.register(p, b, r)
		}
	}
}

// register writes a paragraph, and a list if r has several fields that no
// earlier register of its block has.
func (m *markdown) register(p spec.Params, b spec.Block, r spec.Register) {
	place := fmt.Sprintf("0x%03X, %d bytes", b.Base+r.Offset, r.Bits/8)
	access := r.Fields[0].Access
	mixed := slices.ContainsFunc(r.Fields, func(f spec.FieldDecl) bool { return f.Access != access })
	if !mixed {
		place += ", " + string(access)
	}
	if reset := resetValue(p, r); reset != 0 {
		place += fmt.Sprintf(", resets to 0x%X", reset)
	}
	partly := slices.ContainsFunc(r.Fields, func(f spec.FieldDecl) bool { return f.Needs != r.Fields[0].Needs })
	if !partly {
		place += onlyWith(r.Fields[0])
	}
	entry := fmt.Sprintf("**`%s`** (%s). %s", r.Name, place, r.Doc)
	first := b.Registers[slices.IndexFunc(b.Registers, func(o spec.Register) bool { return slices.Equal(o.Fields, r.Fields) })]
	switch f := r.Fields[0]; {
	case isNumber(r):
		m.line("%s\n", entry)
	case first.Name != r.Name:
		m.line("%s It has the fields of `%s`.\n", entry, first.Name)
	case len(r.Fields) == 1:
		m.line("%s Field `%s` [%s]. %s\n", entry, f.Name, bitRange(keptBits(p, r, f.Field)), f.Doc)
	default:
		m.line("%s\n", entry)
		for _, f := range r.Fields {
			bits := "[" + bitRange(keptBits(p, r, f.Field)) + "]"
			if mixed {
				bits += ", " + string(f.Access)
			}
			if partly {
				bits += onlyWith(f)
			}
			m.line("- `%s` %s. %s", f.Name, bits, f.Doc)
		}
		m.line("")
	}
}
