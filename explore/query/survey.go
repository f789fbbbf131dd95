package query

import (
	"context"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/aakit/aakit/internal/explain"
	"github.com/aakit/aakit/internal/sparse"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

const (
	// maxTableReads bounds the time that a listing takes. It is enough for 1 TiB in 4K pages.
	maxTableReads = 1 << 19
	cachedPages   = 1024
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

	pages map[uint64]*sparse.Page // nil where memory does not answer
	reads int
	err   error
}

func newSurvey(ctx context.Context, m *machine) *survey {
	s := &survey{machine: m, ctx: ctx, root: m.unit.Root(), pages: map[uint64]*sparse.Page{}}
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
	page := s.page(addr &^ (spec.PageSize - 1))
	for i := 0; page != nil && i < len(words); i++ {
		words[i] = binary.LittleEndian.Uint64(page[int(addr%spec.PageSize)+8*i:])
	}
	return page != nil
}

// slot is what one entry of a table holds: a leaf, a lower table, or a fault.
type slot struct {
	iova  uint64
	node  tables.Node
	fault spec.Fault
}

// slots visits the present entries of the table below a node, which a context reaches at iova.
func (s *survey) slots(ctx tables.Context, table tables.Node, iova uint64, visit func(slot)) {
	if s.reads++; s.reads > maxTableReads {
		s.err = s.fail("listing this takes more reads of tables than the limit of %d", maxTableReads)
	} else if s.ctx.Err() != nil {
		s.err = s.ctx.Err()
	}
	page, span := s.page(table.Addr), explain.Span(int(table.Level)-1)
	for i := uint64(0); i < 1<<spec.LevelBits && s.err == nil; i++ {
		if page != nil && binary.LittleEndian.Uint64(page[i*spec.PagingBytes:]) == 0 {
			continue
		}
		at := iova + i*span
		s.path.Restart(ctx)
		if s.walker.FindPage(table, at, &s.path); len(s.path.Nodes) > 0 {
			visit(slot{iova: at, node: s.path.Nodes[0]})
		} else if s.path.Fault != spec.FaultNone {
			visit(slot{iova: at, fault: s.path.Fault})
		}
	}
}

// usableRights are a leaf's rights, less those that a level above takes away.
func usableRights(leaf tables.Node) uint64 {
	forPuts := spec.Mask(spec.PteW, spec.PteWL, spec.PteWLD)
	rights := uint64(leaf.Rights)
	if !leaf.GrantedAbove(spec.PteW) {
		rights &^= forPuts
	}
	if !leaf.GrantedAbove(spec.PteR) {
		rights &= forPuts
	}
	return rights
}

func rightsText(mask uint64) string {
	var names []string
	for _, r := range spec.Rights() {
		if r.Field.IsSet(mask) {
			names = append(names, r.Name)
		}
	}
	return strings.Join(names, " ")
}
