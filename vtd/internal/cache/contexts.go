package cache

import (
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// ContextLine is a cached context. Its entry serves only the trace.
type ContextLine struct {
	valid     bool
	requester spec.SID
	Context   tables.Context
	Entry     tables.Entry
}

// Contexts is a fully associative cache that replaces its lines in turn.
type Contexts struct {
	lines []ContextLine
	next  uint8
	hints [256]uint8 // by a hash of the requester, the line at which to start a search
}

// NewContexts returns an empty cache. Its size is a power of two.
func NewContexts(lines int) Contexts { return Contexts{lines: make([]ContextLine, lines)} }

// Find returns the requester's line, or nil.
func (c *Contexts) Find(requester spec.SID) *ContextLine {
	hint := &c.hints[uint32(requester)*0x9E3779B1>>24]
	for range c.lines {
		if l := &c.lines[*hint]; l.requester == requester && l.valid {
			return l
		}
		*hint = (*hint + 1) & uint8(len(c.lines)-1)
	}
	return nil
}

// Fill keeps the context that an entry gave.
func (c *Contexts) Fill(requester spec.SID, ctx tables.Context, e tables.Entry) {
	e.Cached = true
	c.lines[int(c.next)%len(c.lines)] = ContextLine{true, requester, ctx, e}
	c.next++
}

// Invalidate drops what s covers.
func (c *Contexts) Invalidate(s ContextScope) {
	for i := range c.lines {
		if l := &c.lines[i]; s.Covers(l.requester, l.Context) {
			*l = ContextLine{}
		}
	}
}
