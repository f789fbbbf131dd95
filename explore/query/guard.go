package query

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// guarded is memory of one kind that no device should be able to write.
type guarded struct {
	kind, what string
	regions    []region // by rising address, and disjoint
}

// warning is the first case found of one hazard.
type warning struct {
	Kind string      `json:"kind"`
	IOVA explain.Hex `json:"iova"`
	Host explain.Hex `json:"host"`
	Text string      `json:"text"`
	what string
}

// findGuarded finds the tables of every device, since any of them is a way to
// all of memory, and what the registers point to.
func (s *survey) findGuarded(spaces []*space) []guarded {
	contexts, paging, seen := map[uint64]bool{}, map[uint64]bool{}, map[tables.Node]bool{}
	var gather func(ctx tables.Context, table tables.Node, iova uint64)
	gather = func(ctx tables.Context, table tables.Node, iova uint64) {
		place := tables.Node{Addr: table.Addr, Level: table.Level} // rights do not change which tables there are
		if paging[table.Addr] = true; table.Level == 2 || seen[place] {
			return
		}
		seen[place] = true
		s.slots(ctx, table, iova, func(at slot) {
			if at.node.IsTable() {
				gather(ctx, at.node, at.iova)
			}
		})
	}
	for _, sp := range spaces {
		if sp.reason == spec.FaultNone && !sp.context.PassThrough {
			gather(sp.context, sp.context.Top(), 0)
		}
	}
	root := s.root.Table()
	for entry := range slices.Chunk(s.page(root)[:], spec.RootBytes) {
		if word := binary.LittleEndian.Uint64(entry); spec.RootP.IsSet(word) {
			contexts[word&spec.RootCTP.Mask()] = true
		}
	}

	all := []guarded{
		{"root_table", "the root table", []region{{root, spec.PageSize}}},
		{"context_table", "a context table", wholePages(contexts)},
		{"paging_table", "a paging table", wholePages(paging)},
	}
	if iqa := s.register(spec.RegIQA, 8); spec.GstsQIES.IsSet(s.register(spec.RegGSTS, 4)) {
		queue := region{iqa & spec.IqaBase.Mask(), spec.QueueMinSlots * spec.DescriptorBytes << spec.IqaQS.Get(iqa)}
		all = append(all, guarded{"queue", "the invalidation queue", []region{queue}})
	}
	for log := range s.Params.Logs {
		if ring := s.ring(log); ring.size > 0 {
			all = append(all, guarded{"ring", fmt.Sprint("the ring of log ", log), []region{ring}})
		}
		if word := s.notifyWord(log); word.size > 0 {
			all = append(all, guarded{"notify_word", fmt.Sprint("the notify word of log ", log), []region{word}})
		}
	}
	return all
}

func wholePages(pages map[uint64]bool) (regions []region) {
	for _, addr := range slices.Sorted(maps.Keys(pages)) {
		regions = append(regions, region{addr, spec.PageSize})
	}
	return regions
}

// checkWrites warns if a range lets puts reach guarded memory.
func (l *lister) checkWrites(r mapped) {
	if !spec.PteW.IsSet(r.rights) {
		return
	}
	size := r.size
	if r.repeats {
		size = r.step
	}
	for _, g := range l.guarded {
		i := sort.Search(len(g.regions), func(i int) bool { return g.regions[i].addr+g.regions[i].size > r.target })
		if i < len(g.regions) && g.regions[i].addr < r.target+size {
			host := max(r.target, g.regions[i].addr)
			iova := r.iova + host - r.target
			l.space.warn(warning{g.kind, explain.Hex(iova), explain.Hex(host), fmt.Sprintf("can write %s: a put to %#x reaches %#x", g.what, iova, host), g.what})
		}
	}
}

func (sp *space) warn(w warning) {
	if !slices.ContainsFunc(sp.Warnings, func(old warning) bool { return old.what == w.what }) {
		sp.Warnings = append(sp.Warnings, w)
	}
}
