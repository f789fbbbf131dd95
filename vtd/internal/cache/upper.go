package cache

import (
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// UpperLevel is the level whose entries are cached although they are no leaves.
const UpperLevel = 2

// Upper is the caches of those entries.
type Upper struct {
	Second Pages // legacy mode's too
	First  Pages // has no sets in a unit without a first stage
	Traced bool  // a walk's path shows the entries that it took from here
}

// NewUpper returns the empty caches of a unit.
func NewUpper(p spec.Params, traced bool) Upper {
	c := Upper{Second: NewPages(p.WalkEntries, 1, RoundRobin), Traced: traced}
	if p.Scalable() {
		c.First = NewPages(p.WalkEntries, 1, RoundRobin)
	}
	return c
}

func (c *Upper) of(first bool) *Pages {
	if first {
		return &c.First
	}
	return &c.Second
}

// Invalidate drops what overlaps s.
func (c *Upper) Invalidate(s PageScope) {
	c.Second.Invalidate(s, UpperLevel)
	c.First.Invalidate(s, UpperLevel)
}

// Skip implements tables.Shortcuts.
func (c *Upper) Skip(first bool, addr uint64, path *tables.Path) *tables.Node {
	pages, key := c.of(first), StageTag(&path.Context, first).Key(UpperLevel, addr)
	if !pages.used {
		return nil
	}
	hit := &pages.lines[pages.set(key)] // a set has one way
	if hit.key != key {
		return nil
	}
	if c.Traced {
		path.Entries, path.Nodes = append(path.Entries, hit.Entry(addr)), append(path.Nodes, hit.Node)
	}
	return &hit.Node
}

// Keep caches the upper entries that a walk for addr has read.
func (c *Upper) Keep(path *tables.Path, addr uint64) {
	for i, n := range path.Nodes {
		if n.Level == UpperLevel {
			c.keep(path, i, addr)
		}
	}
}

// keep caches the node at i, if it may be. As in the RTL, a first stage's is kept
// only if the walk went on to a good entry in the table that it points to.
func (c *Upper) keep(path *tables.Path, i int, addr uint64) {
	n, e := &path.Nodes[i], &path.Entries[i]
	first := e.Stage == tables.FirstStage
	if n.IsLeaf || e.Cached || n.Is(tables.Uncacheable) || first && !goesOn(path, i) {
		return
	}
	if e.Stage != 0 {
		addr = e.Input
	}
	c.of(first).Fill(StageTag(&path.Context, first).Key(UpperLevel, addr), n, e)
}

// goesOn reports whether the node at i is followed by another of its stage.
func goesOn(path *tables.Path, i int) bool {
	for next := i + 1; next < len(path.Nodes); next++ {
		if path.Entries[next].Stage == path.Entries[i].Stage {
			return true
		}
	}
	return false
}
