package rtlgen

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aakit/aakit/internal/hdl"
)

// A module's contract checker is named after it, and has its ports, all as inputs.
const checkerSuffix = "_checker"

// attachCheckers gives each of the user's blocks its checker, if it has one,
// wherever a complete module of the kit instantiates the block.
func (d *design) attachCheckers() {
	for _, name := range slices.Sorted(maps.Keys(d.blocks)) {
		checker := name + checkerSuffix
		if d.checkers[checker] == nil {
			continue
		}
		for _, parent := range d.names() {
			text := d.modules[parent]
			if d.blocks[parent] != nil || d.skeletons[parent] != nil {
				continue
			}
			m := hdl.Outlines(text)[0]
			i := slices.IndexFunc(m.Instances, func(i hdl.Instance) bool { return i.Module == name })
			if i < 0 {
				continue
			}
			// At the end, it leaves line numbers as they are in the kit's sources.
			d.modules[parent] = fmt.Appendf(nil, "%s`ifndef SYNTHESIS\n  %s %s%s %s;\n`endif\n\n%s",
				text[:m.Body.End], checker, m.Instances[i].Name, checkerSuffix, m.Instances[i].Ports, text[m.Body.End:])
			d.addChecker(checker)
		}
	}
}

// addChecker makes a checker, and those that it is built from, modules of the unit.
func (d *design) addChecker(name string) {
	d.modules[name] = d.checkers[name]
	for word := range hdl.Words(d.checkers[name]) {
		if d.checkers[word] != nil && d.modules[word] == nil {
			d.addChecker(word)
		}
	}
}
