package cache

import (
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// ContextLine is a cached context, which in scalable mode includes a PASID
// entry. Its Entry, the last that led to it, serves only the trace.
type ContextLine struct {
	source Source // zero if the line is empty

	// These follow from the context, and spare each request the work.
	Tag   Tag         // of its translations
	Reach uint64      // its LegacyReach
	Top   tables.Node // where its walks start

	Context tables.Context
	Entry   tables.Entry
}

// Contexts is a fully associative cache that replaces its lines in turn.
type Contexts struct {
	lines []ContextLine
	next  uint8
	hints [256]uint8 // by a hash of the source, the line at which to start a search
}

// NewContexts returns an empty cache. Its size is a power of two.
func NewContexts(lines int) Contexts { return Contexts{lines: make([]ContextLine, lines)} }

// Find returns the source's line, or nil.
func (c *Contexts) Find(source Source) *ContextLine {
	hint, lines := &c.hints[uint32(source)*fibonacci>>24], c.lines
	for tries := len(lines); lines[*hint].source != source; tries-- {
		if tries == 1 {
			return nil
		}
		*hint = (*hint + 1) & uint8(len(lines)-1)
	}
	return &lines[*hint]
}

// Fill keeps the context that an entry gave, and returns its line.
func (c *Contexts) Fill(source Source, ctx tables.Context, e tables.Entry) *ContextLine {
	l := &c.lines[int(c.next)%len(c.lines)]
	c.next++
	e.Cached = true
	*l = ContextLine{source, LeafTag(&ctx), ctx.LegacyReach(), ctx.Top(), ctx, e}
	return l
}

// Invalidate drops the lines that are covered.
func (c *Contexts) Invalidate(covers func(spec.SID, *tables.Context) bool) {
	for i := range c.lines {
		if l := &c.lines[i]; covers(l.source.requester(), &l.Context) {
			l.source = 0
		}
	}
}
