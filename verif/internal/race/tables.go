package race

import (
	"slices"

	"github.com/aakit/aakit/internal/observer"
	"github.com/aakit/aakit/internal/sparse"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
	"github.com/aakit/aakit/vtd/tables"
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

// history keeps what the host wrote, and walks it with the
// model's own walker, once for each mix of versions that a unit could see.
type history struct {
	memory        *sparse.Memory
	versions      map[uint64][]version // of the words that the host has changed
	invalidations []*invalidation
	cacheable     map[leafVersion]bool // the leaves that a request may have used without a fault
	queueSlot     uint64               // of the next descriptor

	setup  *observer.Observer
	walker *tables.Walker
	known  map[vtd.Request][]route // by page; forgotten whenever time has passed

	// One walk.
	choices []choice // for each word that it reads
	loads   int
	path    tables.Path
	lives   []life // of each entry of the path
}

type choice struct{ taken, of int }

// life is the cycles in which an entry had the value that a walk saw.
type life struct{ from, until uint64 }

func newHistory(setup *observer.Observer, memory *sparse.Memory) *history {
	t := &history{setup: setup, memory: memory, versions: map[uint64][]version{}, cacheable: map[leafVersion]bool{}, known: map[vtd.Request][]route{}}
	t.walker = tables.NewWalker(setup.Params, t)
	return t
}

// write stores the host's bytes in memory, and keeps what they replace.
func (t *history) write(addr uint64, data []byte, cycle uint64) {
	for len(data) > 0 {
		at, n := addr&^7, min(len(data), int(8-addr%8))
		old := t.memory.Word(at)
		t.memory.Write(addr, data[:n])
		if now := t.memory.Word(at); now != old {
			versions := t.versions[at]
			if versions == nil {
				versions = []version{{value: old}}
			}
			versions[len(versions)-1].until = cycle
			t.versions[at] = append(versions, version{now, cycle, never})
		}
		addr, data = addr+uint64(n), data[n:]
	}
}

// Load implements tables.Memory, giving the versions that this walk is to see.
func (t *history) Load(addr uint64, words []uint64) bool {
	seen := life{until: never}
	for i := range words {
		at := addr + 8*uint64(i)
		versions := t.versions[at]
		if versions == nil {
			versions = []version{{t.memory.Word(at), 0, never}}
		}
		// The words of an entry are read together, so they must have been there together.
		versions = slices.DeleteFunc(slices.Clone(versions), func(v version) bool { return max(v.from, seen.from) >= min(v.until, seen.until) })
		if len(t.choices) == t.loads {
			t.choices = append(t.choices, choice{of: len(versions)})
		}
		v := versions[t.choices[t.loads].taken]
		t.loads++
		words[i], seen = v.value, life{max(seen.from, v.from), min(seen.until, v.until)}
	}
	t.lives = append(t.lives, seen)
	return true
}

// routes returns every route that r's page has had, the dead ones too, newest first.
func (t *history) routes(r vtd.Request) []route {
	r.Addr &^= spec.PageSize - 1
	if !t.setup.Translating {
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
func (t *history) nextChoices() bool {
	for n := len(t.choices) - 1; n >= 0; n-- {
		if t.choices[n].taken++; t.choices[n].taken < t.choices[n].of {
			return true
		}
		t.choices = t.choices[:n]
	}
	return false
}

func (t *history) walk(r vtd.Request) route {
	t.loads, t.lives = 0, t.lives[:0]
	root := tables.Root{Taken: t.setup.Root.Taken, RTADDR: t.setup.Root.Table, Extension: t.setup.Active}
	found := route{Translation: vtd.Walk(t.walker, root, r, &t.path), replaced: never, lapses: never, dies: never}
	if found.Fault != spec.FaultNone {
		found.Outcome = vtd.Denied
	}
	for n, e := range t.lives {
		found.born, found.replaced = max(found.born, e.from), min(found.replaced, e.until)
		switch last := n == len(t.lives)-1; {
		case e.until == never:
		case last && !found.Leaf.IsLeaf && (found.Step == vtd.StepContext || found.Step == vtd.StepWalk):
			found.lapses = e.until // it is absent or faulty, and so never cached
		case n < tables.PagingIndex:
			found.dies = min(found.dies, t.contextDeath(r.Requester, found.Domain, e.until))
		default:
			found.dies = min(found.dies, t.pageDeath(r.Addr, &found, last, e.until))
		}
	}
	if found.Leaf.IsLeaf {
		leaf, addr := t.lives[len(t.lives)-1], t.path.Entries[len(t.lives)-1].Addr
		if found.leaf = (leafVersion{addr, leaf.from}); found.Outcome == vtd.Denied && !t.cacheable[found.leaf] {
			found.lapses = leaf.until
		}
	}
	return found
}

// pageDeath returns when a paging entry that was replaced is gone from the unit.
func (t *history) pageDeath(iova uint64, r *route, leaf bool, replaced uint64) uint64 {
	size := uint64(spec.PageSize)
	if r.Leaf.IsLeaf {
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
func (t *history) contextDeath(requester spec.SID, domain uint16, replaced uint64) uint64 {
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
