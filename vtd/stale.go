package vtd

import (
	"fmt"

	"github.com/aakit/aakit/spec"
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
	Old, New Entry
	// InIOTLB is true if the IOTLB needs invalidating, and false if the context cache does.
	InIOTLB bool
}

// String names the entry, the change and the missing invalidation.
func (s Stale) String() string {
	change := fmt.Sprintf("the %v entry at %#x changed from %s to %s", s.Old.Table, s.Old.Addr, s.Old.valueText(), s.New.valueText())
	switch {
	case s.Old.Addr != s.New.Addr:
		change = fmt.Sprintf("its context entry at %#x (%s) and the one at %#x (%s) share a domain but not their table, AW and AAE",
			s.New.Addr, s.New.valueText(), s.Old.Addr, s.Old.valueText())
	case s.New.Unreadable:
		change = fmt.Sprintf("the %v entry at %#x, which held %s, became unreadable", s.Old.Table, s.Old.Addr, s.Old.valueText())
	}
	cache := "context cache"
	if s.InIOTLB {
		cache = "IOTLB"
	}
	return fmt.Sprintf("%v may use a stale entry for address %#x: %s, and no invalidation of the %s has covered it in domain %d",
		s.Requester, s.Addr, change, cache, s.Domain)
}

// Positions in a path.
const (
	pathContext = 1
	pathPaging  = 2
)

// survey is a lookup in the tables as they are now, which leaves the caches and
// the counters alone.
type survey struct {
	walker  walker
	path    []Entry
	context context
	valid   bool                 // the context is
	nodes   [mostLevels + 1]node // by level
}

func newSurvey(w walker) *survey {
	s := &survey{walker: w}
	s.walker.onEntry = func(e Entry) { s.path = append(s.path, e) }
	return s
}

func (s *survey) fromRoot(regs *registers, extension bool, r Request) {
	s.path = s.path[:0]
	table, fault := s.walker.root(regs, r.Requester)
	if fault == spec.FaultNone {
		s.context, _, fault = s.walker.context(table, r.Requester, extension)
	}
	if s.valid = fault == spec.FaultNone; s.valid {
		s.walk(r)
	}
}

func (s *survey) fromContext(held version[context], r Request) {
	s.path, s.context, s.valid = append(s.path[:0], held.Path...), held.Value, true
	s.walk(r)
}

func (s *survey) walk(r Request) {
	clear(s.nodes[:])
	for at := s.context.Top; s.context.walks(r) && at.isTable(); {
		found, _ := s.walker.descend(s.context, at, r.Addr)
		at = found.Node
		s.nodes[at.level()] = at
	}
}

// Anticipate tells the stale-entry check, if it is on, that a unit may look r
// up now, ahead of its turn, and so cache its entries.
func (u *Unit) Anticipate(r Request) {
	if u.survey == nil {
		return
	}
	for _, held := range u.Shadow.Contexts[r.Requester] {
		u.survey.fromContext(held, r)
		u.Shadow.add(r, u.survey)
	}
	u.survey.fromRoot(&u.Regs, u.Extension, r)
	u.Shadow.add(r, u.survey)
}

func (u *Unit) checkStale(r Request) {
	u.survey.fromRoot(&u.Regs, u.Extension, r)
	if report, stale := u.Shadow.compare(r, u.survey); stale {
		report.Requester, report.Addr = r.Requester, r.Addr
		u.options.OnStale(report)
	}
	u.Shadow.add(r, u.survey)
}

// add remembers what a unit may cache when it looks r up and the tables are as in now.
func (s *shadow) add(r Request, now *survey) {
	if !now.valid {
		return
	}
	ctx := now.context
	remember(&s.Contexts, r.Requester, ctx, now.path[:pathPaging])
	if !ctx.walks(r) {
		return
	}
	// A walk that starts from a stale upper entry leaves a leaf behind, which
	// outlives an invalidation of that entry alone. The bare node stands for it,
	// and equals no leaf that a walk can find.
	if held, stale := s.staleNode(r, now); stale && held.Value.isTable() {
		remember(&s.Nodes, tagOf(ctx.Domain, 1, r.Addr), node(nodeIsLeaf.Mask()), held.Path)
	}
	for i, e := range now.path[pathPaging:] {
		if n := now.nodes[e.Table]; n.isTable() || n != 0 && !faults(r, n) {
			remember(&s.Nodes, tagOf(ctx.Domain, n.level(), r.Addr), n, now.path[:pathPaging+i+1])
		}
	}
}

func faults(r Request, leaf node) bool {
	var t Translation
	t.judge(r, leaf)
	return t.Fault != spec.FaultNone
}

// compare looks for something held for r that the tables no longer say.
func (s *shadow) compare(r Request, now *survey) (Stale, bool) {
	for _, held := range s.Contexts[r.Requester] {
		if !now.valid || held.Value != now.context {
			report := firstChange(held.Path, now.path)
			report.Domain = held.Value.Domain
			return report, true
		}
	}
	if !now.valid || !now.context.walks(r) {
		return Stale{}, false
	}
	held, stale := s.staleNode(r, now)
	if !stale {
		return Stale{}, false
	}
	report := Stale{Old: held.Path[pathContext], New: now.path[pathContext]}
	if sameTables(report.Old, report.New) {
		report = firstChange(held.Path[pathPaging:], now.path[pathPaging:])
	}
	report.Domain, report.InIOTLB = now.context.Domain, true
	return report, true
}

func (s *shadow) staleNode(r Request, now *survey) (version[node], bool) {
	for level := 1; level < now.context.Top.level(); level++ {
		for _, held := range s.Nodes[tagOf(now.context.Domain, level, r.Addr)] {
			if held.Value != now.nodes[level] {
				return held, true
			}
		}
	}
	return version[node]{}, false
}

// sameTables reports whether two context entries agree on their table, AW and AAE.
func sameTables(a, b Entry) bool {
	return !spec.CtxTable.IsSet(a.Value[0]^b.Value[0]) && (a.Value[1]^b.Value[1])&maskOf(spec.CtxAW, spec.CtxAAE) == 0
}

// firstChange finds where two paths from the same table part. Above the last
// entry that they both have, bits that a walk ignores do not count.
func firstChange(before, now []Entry) Stale {
	walked := maskOf(readWrite, spec.PtePS, spec.PteAddr)
	i := 0
	for i+1 < min(len(before), len(now)) && (before[i].Value[0]^now[i].Value[0])&walked == 0 {
		i++
	}
	return Stale{Old: before[i], New: now[i]}
}
