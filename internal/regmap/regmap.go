// Package regmap names registers, and lists those whose value at a quiet point
// does not depend on timing.
package regmap

import (
	"fmt"
	"slices"

	"github.com/aakit/aakit/spec"
)

// Register is one copy of a declared register.
type Register struct {
	Name   string // with the number of the copy, as in LOG_CTL[3]
	Offset uint32
	Layout spec.Layout
}

// Size is the register's size in bytes.
func (r Register) Size() int { return r.Layout.Bits / 8 }

var blocks = spec.Blocks()

func copyOf(b spec.Block, n int, r spec.Register) Register {
	name := r.Name
	if b.Stride != 0 {
		name = fmt.Sprintf("%s[%d]", name, n)
	}
	return Register{name, b.Base + uint32(n)*b.Stride + r.Offset, r.Layout}
}

// At returns the register that holds the byte at offset.
func At(p spec.Params, offset uint32) (Register, bool) {
	for _, b := range blocks {
		n, within := 0, offset-b.Base
		if b.Stride != 0 {
			n, within = int(within/b.Stride), within%b.Stride
		}
		for _, r := range b.Registers {
			if within-r.Offset < uint32(r.Bits/8) && n < b.Copies(p) {
				return copyOf(b, n, r), true
			}
		}
	}
	return Register{}, false
}

func perLog(b spec.Block) bool { return b.CountKey == "logs" }

// Watch is the registers worth reading at each quiet point: the unit-wide
// ones, and those of each log that software has written to.
type Watch struct {
	Registers []Register // only grows
	Logs      []int      // the logs among them

	params spec.Params
}

// NewWatch starts with no log.
func NewWatch(p spec.Params) *Watch {
	w := &Watch{params: p}
	for _, b := range blocks {
		if !perLog(b) {
			for n := range b.Copies(p) {
				w.add(b, n)
			}
		}
	}
	return w
}

func (w *Watch) add(b spec.Block, n int) {
	for _, r := range b.Registers {
		if r := copyOf(b, n, r); r.Offset < spec.PerfBase || r.Offset >= spec.PerfEnd {
			w.Registers = append(w.Registers, r)
		}
	}
}

// Wrote notes that software wrote at offset.
func (w *Watch) Wrote(offset uint32) {
	for _, b := range blocks {
		if perLog(b) && offset >= b.Base {
			w.addLog(int((offset - b.Base) / b.Stride))
		}
	}
}

// AddEveryLog widens the watch to the whole map.
func (w *Watch) AddEveryLog() {
	for n := range w.params.Logs {
		w.addLog(n)
	}
}

func (w *Watch) addLog(n int) {
	if n >= w.params.Logs || slices.Contains(w.Logs, n) {
		return
	}
	w.Logs = append(w.Logs, n)
	for _, b := range blocks {
		if perLog(b) {
			w.add(b, n)
		}
	}
}

// Name names the register at offset, or gives the offset if there is none.
func Name(p spec.Params, offset uint32) string {
	switch r, ok := At(p, offset); {
	case !ok:
		return fmt.Sprintf("offset %#x", offset)
	case offset != r.Offset:
		return r.Name + "'s high half"
	default:
		return r.Name
	}
}
