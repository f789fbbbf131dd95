package query

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/internal/sparse"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

const (
	// maxTableReads bounds the time that a listing takes. It is enough for 1 TiB in 4K pages.
	maxTableReads = 1 << 19
	leavesPerRead = 32 // of a first stage, whose walks of the second count as one read
	cachedPages   = 1024
	unlimited     = math.MaxInt
)

var readWrite = spec.Mask(spec.PteR, spec.PteW)

// survey goes through whole tables. It only chooses which entries to ask about:
// what each means is the answer of the model's walk.
type survey struct {
	*machine
	ctx    context.Context
	walker *tables.Walker
	root   tables.Root
	path   tables.Path // of the latest walk
	limit  int

	interrupts   tables.InterruptRoot
	guarded      []guarded
	secondStages map[tables.Context]*space

	pages                 map[uint64]*sparse.Page // nil where memory does not answer
	loads                 int                     // that memory still answers
	reads, leaves, spaces int
	err                   error
}

func newSurvey(ctx context.Context, m *machine, limit int) *survey {
	s := &survey{
		machine: m, ctx: ctx, root: m.unit.Root(), interrupts: m.unit.InterruptRoot(), limit: limit, loads: unlimited,
		secondStages: map[tables.Context]*space{}, pages: map[uint64]*sparse.Page{},
	}
	s.walker = tables.NewWalker(m.Params, s)
	return s
}

// page returns the page at addr, or nil.
func (s *survey) page(addr uint64) *sparse.Page {
	page, cached := s.pages[addr]
	if cached {
		return page
	}
	if len(s.pages) == cachedPages {
		clear(s.pages)
	}
	page = new(sparse.Page)
	if err := s.memory.Read(addr, page[:]); err != nil {
		if page = nil; !errors.Is(err, model.ErrUnbacked) {
			s.err = err
		}
	}
	s.pages[addr] = page
	return page
}

// Load implements tables.Memory.
func (s *survey) Load(addr uint64, words []uint64) bool {
	if s.loads--; s.loads < 0 {
		return false
	}
	page := s.page(addr &^ (spec.PageSize - 1))
	for i := 0; page != nil && i < len(words); i++ {
		words[i] = binary.LittleEndian.Uint64(page[int(addr%spec.PageSize)+8*i:])
	}
	return page != nil
}

// count notes reads of tables, and ends the survey at their limit.
func (s *survey) count(reads int) {
	if s.reads += reads; s.reads > maxTableReads {
		s.err = s.fail("listing this takes more reads of tables than the limit of %d; --device and --pasid list less", maxTableReads)
	} else if s.ctx.Err() != nil {
		s.err = s.ctx.Err()
	}
}

// slot is what one entry of a table holds: a leaf, a lower table, a fault, or with the zero value nothing.
type slot struct {
	offset, size uint64 // from the table's first address
	node         tables.Node
	fault        spec.Fault
}

// probe starts a walk below a node, and cuts it short after so many entries.
func (s *survey) probe(ctx *tables.Context, from tables.Node, addr uint64, entries int) {
	s.path.Restart(ctx)
	s.loads = entries
	s.walker.FindPage(&from, addr, &s.path)
	s.loads = unlimited
}

// slots visits the present entries of the table below a node.
func (s *survey) slots(ctx *tables.Context, table tables.Node, visit func(slot)) {
	span, inFirst := explain.Span(int(table.Level)-1), table.Is(tables.InFirstStage)
	before, page := 0, s.page(table.Addr) // before is how many entries a walk reads on its way to the table
	if inFirst && ctx.Nested() {
		s.probe(ctx, table, 0, int(ctx.Levels)+1)
		if before = slices.IndexFunc(s.path.Entries, func(e tables.Entry) bool { return e.Stage == tables.FirstStage }); before >= 0 {
			page = s.page(s.path.Entries[before].Addr)
		} else { // the second stage has no way to it, so each of its entries faults
			before, page = int(ctx.Levels), nil
		}
	}
	s.count(1 + before)
	for i := uint64(0); i < 1<<spec.LevelBits && s.err == nil; i++ {
		if page != nil && binary.LittleEndian.Uint64(page[i*spec.PagingBytes:]) == 0 {
			continue
		}
		at := slot{offset: i * span, size: span}
		if inFirst && table.Level > ctx.FirstLevels && !ctx.Canonical(at.offset) {
			at.offset -= span << spec.LevelBits // the upper half
		}
		if s.probe(ctx, table, at.offset, before+1); len(s.path.Nodes) > before {
			at.node = s.path.Nodes[before]
		} else if at.fault = s.path.Fault; at.fault == spec.FaultNone || page != nil && slices.Contains(absences, at.fault) {
			continue
		}
		visit(at)
	}
}

// secondStageOf returns what the second stage has for all of a first-stage leaf's page: a leaf that is no smaller, or a table of its size.
func (s *survey) secondStageOf(ctx *tables.Context, leaf tables.Node) slot {
	at := slot{size: leaf.Size()}
	if s.leaves++; s.leaves%leavesPerRead == 0 {
		s.count(1)
	}
	s.probe(ctx, ctx.SecondTop(), leaf.Addr, int(ctx.Levels-leaf.Level)+1)
	if i := slices.IndexFunc(s.path.Nodes, func(n tables.Node) bool { return n.IsLeaf || n.Level == leaf.Level }); i >= 0 {
		at.node = s.path.Nodes[i]
	} else if s.path.Fault != spec.FaultSecondAbsent {
		at.fault = s.path.Fault
	}
	return at
}
