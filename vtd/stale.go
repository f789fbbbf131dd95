package vtd

import (
	"fmt"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/internal/stale"
	"github.com/aakit/aakit/vtd/tables"
)

// Stale reports a request whose result depends on what the caches hold: an
// entry that was looked up earlier now says something else, and no invalidation
// has covered it. A change that leaves the translation as it was is not reported.
type Stale struct {
	Requester spec.SID
	Addr      uint64 // of the request
	Domain    uint16 // which the missing invalidation must name

	// Old is the entry as a cache might hold it, and New is the entry now. They
	// are context entries at different addresses if two requesters share a
	// domain but not their table, width and AAE.
	Old, New tables.Entry
	// InIOTLB is true if the IOTLB needs invalidating, and false if the context cache does.
	InIOTLB bool
}

// String names the entry, the change and the missing invalidation.
func (s Stale) String() string {
	change := fmt.Sprintf("the %v entry at %#x changed from %s to %s", s.Old.Table, s.Old.Addr, s.Old.ValueText(), s.New.ValueText())
	switch {
	case s.Old.Addr != s.New.Addr:
		change = fmt.Sprintf("its context entry at %#x (%s) and the one at %#x (%s) share a domain but not their table, AW and AAE",
			s.New.Addr, s.New.ValueText(), s.Old.Addr, s.Old.ValueText())
	case s.New.Unreadable:
		change = fmt.Sprintf("the %v entry at %#x, which held %s, became unreadable", s.Old.Table, s.Old.Addr, s.Old.ValueText())
	}
	cache := "context cache"
	if s.InIOTLB {
		cache = "IOTLB"
	}
	return fmt.Sprintf("%v may use a stale entry for address %#x: %s, and no invalidation of the %s has covered it in domain %d",
		s.Requester, s.Addr, change, cache, s.Domain)
}

// Anticipate tells the stale-entry check, if it is on, that a unit may look r
// up now, ahead of its turn, and so cache its entries.
func (u *Unit) Anticipate(r Request) {
	if u.shadow != nil {
		u.shadow.Anticipate(u.root, &stale.Lookup{Requester: r.Requester, Addr: r.Addr, Walks: r.walks, Faults: r.faultsOn})
	}
}

func (u *Unit) checkStale(r Request) {
	if c, found := u.shadow.Check(u.root, &stale.Lookup{Requester: r.Requester, Addr: r.Addr, Walks: r.walks, Faults: r.faultsOn}); found {
		u.options.OnStale(Stale{r.Requester, r.Addr, c.Domain, c.Old, c.New, c.InIOTLB})
	}
}

func (r Request) faultsOn(leaf tables.Node) bool {
	var t Translation
	t.checkLeaf(r, leaf)
	return t.Fault != spec.FaultNone
}
