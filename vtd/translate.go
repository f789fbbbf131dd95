package vtd

import (
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/internal/cache"
	"github.com/aakit/aakit/vtd/tables"
)

// walkCacheLevel is the level whose entries are cached although they are no leaves.
const walkCacheLevel = 2

// Translate takes r through steps 1 to 7 of §translation, whether or not translation is
// on. It uses and fills the caches, but leaves recording a fault to RecordFault.
func (u *Unit) Translate(r Request, t *Translation) {
	if u.shadow != nil {
		u.checkStale(r)
	}

	ctx, fault := &u.path.Context, spec.FaultNone // where a miss leaves it
	if hit := u.contexts.Find(r.Requester); hit != nil {
		u.counts.ContextHits++
		ctx = &hit.Context
		if u.options.OnEntry != nil {
			u.options.OnEntry(hit.Entry)
		}
	} else {
		fault = u.fetchContext(r.Requester)
	}
	if !t.checkContext(r, ctx, fault, u.params.HAW) {
		return
	}

	hit := u.small.Find(cache.KeyOf(ctx.Domain, 1, r.Addr))
	for level := uint8(2); hit == nil && level <= tables.HighestLeafLevel; level++ {
		hit = u.large.Find(cache.KeyOf(ctx.Domain, level, r.Addr))
	}
	if hit == nil {
		u.fetchPage(r, ctx, t)
		return
	}
	u.counts.IOTLBHits++
	if u.options.OnEntry != nil {
		u.options.OnEntry(hit.Entry())
	}
	t.checkLeaf(r, hit.Node)
}

// fetchContext serves a miss of the context cache, and leaves the context in u.path.
func (u *Unit) fetchContext(requester spec.SID) spec.Fault {
	u.counts.ContextMisses++
	u.walker.FindContext(u.root, requester, &u.path)
	u.noteReads()
	if u.path.Fault == spec.FaultNone {
		u.contexts.Fill(requester, u.path.Context, u.path.Entries[tables.ContextIndex])
	}
	return u.path.Fault
}

// fetchPage serves a miss of the IOTLB.
func (u *Unit) fetchPage(r Request, ctx *tables.Context, t *Translation) {
	u.counts.IOTLBMisses++
	from := ctx.Top()
	if hit := u.walkCache.Find(cache.KeyOf(ctx.Domain, walkCacheLevel, r.Addr)); hit != nil {
		if from = hit.Node; u.options.OnEntry != nil {
			u.options.OnEntry(hit.Entry())
		}
	}
	path := &u.path
	path.Restart(*ctx)
	u.walker.FindPage(from, r.Addr, path)
	u.noteReads()
	t.checkWalk(r, path)

	for i, n := range path.Nodes {
		if pages := u.cacheFor(n, t.Fault); pages != nil {
			pages.Fill(cache.KeyOf(t.Domain, n.Level, r.Addr), n, &path.Entries[i])
		}
	}
	if t.Fault == spec.FaultContextInvalid { // the top table is unreadable, so the context must not stay cached
		u.invalidateContexts(cache.ContextScope{Granularity: spec.GranSelective, Requester: r.Requester})
	}
}

// cacheFor returns the cache, if any, that keeps a node of a walk whose request ended in fault.
func (u *Unit) cacheFor(n tables.Node, fault spec.Fault) *cache.Pages {
	switch {
	case n.IsTable() && n.Level == walkCacheLevel:
		return &u.walkCache
	case n.IsTable() || fault != spec.FaultNone:
		return nil
	case n.Level == 1:
		return &u.small
	}
	return &u.large
}

// noteReads counts and traces the entries of u.path.
func (u *Unit) noteReads() {
	u.counts.WalkReads += uint64(len(u.path.Entries))
	if u.options.OnEntry != nil {
		for _, e := range u.path.Entries {
			u.options.OnEntry(e)
		}
	}
}
