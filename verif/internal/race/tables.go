package race

import (
	"encoding/binary"
	"slices"

	"github.com/aakit/aakit/internal/sparse"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
)

// A route is what a walk makes of a request if it sees one particular value of
// each entry on its way. When tables change, a request may have several.
type route struct {
	vtd.Translation
	leaf     leafVersion
	born     uint64 // when the last of those values was written
	replaced uint64 // when the first was overwritten
	lapses   uint64 // a request that arrives from now on cannot have it: an entry on it that is never cached was replaced
	dies     uint64 // an invalidation of it is complete, so memory must have seen the last of it
}

// leafVersion names the value that the entry at an address had from some cycle on.
type leafVersion struct{ addr, from uint64 }

// untranslated returns the one route of a request that is performed at its own address.
func untranslated(addr uint64) []route {
	return []route{{Translation: vtd.Translation{Addr: addr &^ (spec.PageSize - 1), Outcome: vtd.Allowed}, replaced: never, lapses: never, dies: never}}
}

// open reports whether a request in flight between two cycles may take the route.
func (r *route) open(arrived, ended uint64) bool {
	return r.born <= ended && arrived < min(r.lapses, r.dies) && r.born < r.dies
}

// A version is a value that a word of memory had from one cycle until another.
type version struct{ value, from, until uint64 }

// tables keeps the history of what the host wrote, and walks it with the
// model's own walker, once for each mix of versions that a unit could see.
type tables struct {
	memory        *sparse.Memory
	history       map[uint64][]version // of the words that the host has changed
	invalidations []*invalidation
	cacheable     map[leafVersion]bool // the leaves that a request may have used without a fault
	queueSlot     uint64               // of the next descriptor

	walker *vtd.Unit
	known  map[vtd.Request][]route // by page; forgotten whenever time has passed

	// One walk.
	choices []choice // for each word that it reads
	loads   int
	reading entry
	entries []entry
}

type choice struct{ taken, of int }

type entry struct {
	vtd.Entry
	from, until uint64
}

func newTables(p spec.Params, memory *sparse.Memory) *tables {
	t := &tables{memory: memory, history: map[uint64][]version{}, cacheable: map[leafVersion]bool{}, known: map[vtd.Request][]route{}}
	small := spec.Defaults() // so that its caches are quickly emptied
	small.HAW, small.IOVABits, small.IOTLBWays = p.HAW, p.IOVABits, 1
	t.walker = vtd.New(small, t, vtd.Options{OnEntry: t.noteEntry})
	return t
}

// control follows a write to GCMD, RTADDR or AA_CTL.
func (t *tables) control(offset, value uint32) {
	if offset == spec.RegAACtl {
		t.walker.SetExtension(spec.AACtlEN.IsSet(uint64(value)))
	} else {
		t.walker.WriteReg(offset, value)
	}
}

func (t *tables) word(addr uint64) uint64 {
	return binary.LittleEndian.Uint64(t.memory.Peek(addr)[addr%sparse.PageSize:])
}

// write stores the host's bytes in memory, and keeps what they replace.
func (t *tables) write(addr uint64, data []byte, cycle uint64) {
	for len(data) > 0 {
		at, n := addr&^7, min(len(data), int(8-addr%8))
		old := t.word(at)
		t.memory.Write(addr, data[:n])
		if now := t.word(at); now != old {
			versions := t.history[at]
			if versions == nil {
				versions = []version{{value: old}}
			}
			versions[len(versions)-1].until = cycle
			t.history[at] = append(versions, version{now, cycle, never})
		}
		addr, data = addr+uint64(n), data[n:]
	}
}

// Load implements vtd.Bus, giving the version that this walk is to see.
func (t *tables) Load(addr uint64) (uint64, bool) {
	versions := t.history[addr]
	if versions == nil {
		versions = []version{{t.word(addr), 0, never}}
	}
	// The halves of a wide entry are read together, so they must have been there together.
	seen := &t.reading
	versions = slices.DeleteFunc(slices.Clone(versions), func(v version) bool { return max(v.from, seen.from) >= min(v.until, seen.until) })
	if len(t.choices) == t.loads {
		t.choices = append(t.choices, choice{of: len(versions)})
	}
	v := versions[t.choices[t.loads].taken]
	t.loads++
	seen.from, seen.until = max(seen.from, v.from), min(seen.until, v.until)
	return v.value, true
}

// Store and Interrupt implement vtd.Bus. A walk does neither.
func (t *tables) Store(uint64, uint32)     {}
func (t *tables) Interrupt(uint64, uint32) {}

func isWide(e vtd.Entry) bool { return e.Table == vtd.RootTable || e.Table == vtd.ContextTable }

func (t *tables) noteEntry(e vtd.Entry) {
	t.reading.Entry = e
	t.entries, t.reading = append(t.entries, t.reading), entry{until: never}
}

// routes returns every route that r's page has had, the dead ones too, newest first.
func (t *tables) routes(r vtd.Request) []route {
	r.Addr &^= spec.PageSize - 1
	if !t.walker.Translating() {
		return untranslated(r.Addr)
	}
	if routes, ok := t.known[r]; ok {
		return routes
	}
	var routes []route
	for more := true; more; more = t.nextChoices() {
		routes = append(routes, t.walk(r))
	}
	slices.Reverse(routes)
	t.known[r] = routes
	return routes
}

// nextChoices counts through the mixes of versions, and reports whether one is left.
func (t *tables) nextChoices() bool {
	for n := len(t.choices) - 1; n >= 0; n-- {
		if t.choices[n].taken++; t.choices[n].taken < t.choices[n].of {
			return true
		}
		t.choices = t.choices[:n]
	}
	return false
}

func (t *tables) walk(r vtd.Request) route {
	t.walker.WriteReg(spec.RegCCMD+upper, uint32((spec.CcmdICC.Mask()|spec.CcmdCIRG.Put(spec.GranGlobal))>>32))
	t.walker.WriteReg(spec.RegIOTLB+upper, uint32((spec.IotlbIVT.Mask()|spec.IotlbIIRG.Put(spec.GranGlobal))>>32))
	t.loads, t.reading, t.entries = 0, entry{until: never}, t.entries[:0]
	found := route{replaced: never, lapses: never, dies: never}
	t.walker.Translate(r, &found.Translation)
	if found.Fault != spec.FaultNone {
		found.Outcome = vtd.Denied
	}
	for n, e := range t.entries {
		found.born, found.replaced = max(found.born, e.from), min(found.replaced, e.until)
		switch last := n == len(t.entries)-1; {
		case e.until == never:
		case last && found.Leaf == 0 && (found.Step == vtd.StepContext || found.Step == vtd.StepWalk):
			found.lapses = e.until // it is absent or faulty, and so never cached
		case isWide(e.Entry):
			found.dies = min(found.dies, t.contextDeath(r.Requester, found.Domain, e.until))
		default:
			found.dies = min(found.dies, t.pageDeath(r.Addr, &found, last, e.until))
		}
	}
	if found.Leaf != 0 {
		leaf := t.entries[len(t.entries)-1]
		if found.leaf = (leafVersion{leaf.Addr, leaf.from}); found.Outcome == vtd.Denied && !t.cacheable[found.leaf] {
			found.lapses = leaf.until
		}
	}
	return found
}

// pageDeath returns when a paging entry that was replaced is gone from the unit.
func (t *tables) pageDeath(iova uint64, r *route, leaf bool, replaced uint64) uint64 {
	size := uint64(spec.PageSize)
	if r.Leaf != 0 {
		size = r.Leaf.Size()
	}
	death := uint64(never)
	for _, i := range t.invalidations {
		if i.start >= replaced && i.coversPage(r.Domain, iova, size, leaf) {
			death = min(death, i.done)
		}
	}
	return death
}

// contextDeath is pageDeath for a root or context entry, which takes an
// invalidation of the context and then one of its domain's pages.
func (t *tables) contextDeath(requester spec.SID, domain uint16, replaced uint64) uint64 {
	death := uint64(never)
	for n, first := range t.invalidations {
		if first.start < replaced || first.start > death || !first.coversContext(requester, domain) {
			continue
		}
		for _, i := range t.invalidations[n+1:] {
			if i.kind == spec.DescIsIotlb && i.coversDomain(domain) && i.follows(first) {
				death = min(death, i.done)
			}
		}
	}
	return death
}
