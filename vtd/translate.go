package vtd

import (
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/internal/cache"
	"github.com/aakit/aakit/vtd/tables"
)

// Translate takes r through the steps before the log, whether or not translation is on.
// It uses and fills the caches, but leaves the rest to SetFlags and RecordFault.
func (u *Unit) Translate(r *Request, t *Translation) {
	if u.shadow != nil {
		u.checkStale(r)
	}

	source := u.sourceOf(r)
	line := u.contexts.Find(source)
	if line != nil {
		if u.counts.ContextHits++; u.options.OnEntry != nil {
			u.options.OnEntry(line.Entry)
		}
	} else if line = u.fetchContext(r); line == nil {
		t.failContext(&u.path)
		return
	}
	if t.start(&line.Context); !r.isPlain(line.Reach) && !t.checkContext(r, &line.Context, u.walker) {
		return
	}

	key := line.Tag.Key(1, r.Addr)
	hit := u.small.Guess(source, key)
	if hit == nil {
		if hit = u.small.Search(source, key); hit == nil && u.large.InUse() {
			hit = u.findLarge(source, line.Tag, r.Addr)
		}
		if hit == nil {
			u.fetchPage(r, line, t)
			return
		}
	}
	if t.takeLeaf(r, &hit.Node); t.isUnusual(r, &hit.Node) {
		if t.checkLeaf(r, &line.Context); t.dirties(r) { // only a walk finds where to set the flag
			hit.Drop()
			u.fetchPage(r, line, t)
			return
		}
	}
	if u.counts.IOTLBHits++; u.options.OnEntry != nil {
		u.options.OnEntry(hit.Entry(r.Addr))
	}
}

// findLarge returns the line of a 2M or 1G page, or nil.
func (u *Unit) findLarge(source cache.Source, tag cache.Tag, addr uint64) (hit *cache.Line) {
	for level := uint8(2); hit == nil && level <= tables.HighestLeafLevel; level++ {
		key := tag.Key(level, addr)
		if hit = u.large.Guess(source, key); hit == nil {
			hit = u.large.Search(source, key)
		}
	}
	return hit
}

// sourceOf names r's line of the context cache. A translated request reads no PASID entry.
func (u *Unit) sourceOf(r *Request) cache.Source {
	if r.AT == spec.ATTranslated && !u.root.Legacy() {
		return cache.SourceOf(r.Requester, cache.DeviceAlone)
	}
	return cache.SourceOf(r.Requester, r.Prefix)
}

// fetchContext serves a miss of the context cache, and returns the line. After a fault, which u.path has, it returns nil.
func (u *Unit) fetchContext(r *Request) *cache.ContextLine {
	u.counts.ContextMisses++
	path := &u.path
	r.findContext(u.walker, u.root, path)
	if u.noteReads(); path.Fault != spec.FaultNone {
		return nil
	}
	return u.contexts.Fill(u.sourceOf(r), path.Context, path.Entries[len(path.Entries)-1])
}

// fetchPage serves a miss of the IOTLB.
func (u *Unit) fetchPage(r *Request, line *cache.ContextLine, t *Translation) {
	u.counts.IOTLBMisses++
	path := &u.path
	path.Restart(&line.Context)
	u.shortWalker.FindPage(&line.Top, r.Addr, path)
	t.checkWalk(r, path)
	u.noteReads()

	u.upper.Keep(path, r.Addr)
	if leaf := &t.Leaf; t.shortfall(r) == spec.FaultNone && !t.NeedsFlags {
		u.leaves(leaf).Fill(line.Tag.Key(leaf.Level, r.Addr), leaf, &path.Entries[len(path.Entries)-1])
	}
	if t.Fault == spec.FaultContextInvalid { // the top table is unreadable, so the context must not stay cached
		u.invalidateContexts(cache.ContextScope{Granularity: spec.GranSelective, Requester: r.Requester})
	}
}

// leaves returns the cache for pages of a leaf's size.
func (u *Unit) leaves(leaf *tables.Node) *cache.Leaves {
	if leaf.Level == 1 {
		return &u.small
	}
	return &u.large
}

// noteReads counts and traces the entries of u.path.
func (u *Unit) noteReads() {
	u.counts.WalkReads += u.path.Reads
	for i := 0; u.options.OnEntry != nil && i < len(u.path.Entries); i++ {
		u.options.OnEntry(u.path.Entries[i])
	}
}
