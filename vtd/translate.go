package vtd

import (
	"fmt"

	"github.com/aakit/aakit/spec"
)

// Request is what translation needs to know of an access.
type Request struct {
	Addr      uint64
	Requester spec.SID
	Access    Access
	AT        uint8
}

// Step is a step of §5.
type Step uint8

// The steps, with their numbers in §5.
const (
	StepContext Step = 1 + iota
	StepAddressType
	StepPassThrough
	StepWidth
	StepWalk
	StepRights
	StepInterruptRange
	StepLog // left to the caller of Translate, which has the logs
)

var stepNames = []string{
	"not translated", "root and context entries", "address type", "pass-through",
	"address width", "walk", "rights", "interrupt range", "log check",
}

// String says what the step checks.
func (s Step) String() string { return name(stepNames, s) }

func name[T ~uint8](names []string, value T) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("unknown (%d)", uint8(value))
}

// Translation is what the tables say of a request.
type Translation struct {
	Addr    uint64 // in host memory, if there is a leaf or the context passes through
	Leaf    Leaf
	Domain  uint16
	Step    Step       // the step that decided
	Outcome Outcome    // of §6; a fault from a later step overrules it
	Fault   spec.Fault // whether or not it is recorded
	FPD     bool       // the context hides its faults
}

// Translate takes r through steps 1 to 7 of §5, whether or not translation is
// on. It uses and fills the caches, but leaves recording a fault to Record.
func (u *Unit) Translate(r Request, t *Translation) {
	// Most requests hit a context and a 4K page, and are not refused. This gives
	// them what translate would, at half the cost because it searches nothing.
	if l := u.Contexts.likely(r.Requester); l.Requester == r.Requester && r.Addr < l.Limit && r.AT == spec.ATUntranslated && u.unwatched && u.Small.hints != nil {
		tag := tagOf(l.Context.Domain, 1, r.Addr)
		if slot := *u.Small.hints.of(tag); u.Small.Tags[slot] == tag {
			leaf := u.Small.Lines[slot].Node
			if outcome := outcomeOf(r.Access, Leaf(leaf)); outcome != Denied && !InInterruptRange(leaf.addr()) {
				u.Counts.ContextHits++
				u.Counts.IOTLBHits++
				t.Addr, t.Leaf, t.Domain, t.FPD = leaf.addr()|r.Addr%spec.PageSize, Leaf(leaf), l.Context.Domain, l.Context.FPD
				t.Step, t.Outcome, t.Fault = StepRights, outcome, spec.FaultNone
				return
			}
		}
	}
	u.translate(r, t)
}

func (u *Unit) translate(r Request, t *Translation) {
	if u.options.OnStale != nil {
		u.checkStale(r)
	}

	// Step 1.
	var ctx context
	if hit := u.Contexts.find(r.Requester); hit != nil {
		u.Counts.ContextHits++
		ctx = hit.Context
		if u.options.OnEntry != nil {
			u.options.OnEntry(hit.Entry)
		}
	} else {
		var fault spec.Fault
		if ctx, fault = u.fetchContext(r.Requester); fault != spec.FaultNone {
			*t = Translation{Step: StepContext, Fault: fault, FPD: ctx.FPD}
			return
		}
	}
	*t = Translation{}
	t.Domain, t.FPD = ctx.Domain, ctx.FPD

	// Steps 2 to 4.
	if !ctx.walks(r) {
		u.decideWithoutWalk(ctx, r, t)
		return
	}

	// Step 5.
	var leaf node
	var walked line // the leaf, if it came from memory
	if hit := u.Small.find(tagOf(ctx.Domain, 1, r.Addr)); hit != nil {
		u.Counts.IOTLBHits++
		leaf = u.use(hit)
		if u.Small.hints == nil {
			u.Small.hints = new(slotHints)
		}
	} else if leaf = u.findLarge(ctx, r.Addr); leaf == 0 {
		walked, t.Fault = u.walk(ctx, r.Addr)
		leaf = walked.Node
	}
	if leaf == 0 {
		switch t.Step = StepWalk; t.Fault {
		case spec.FaultNone:
			t.Outcome, t.Fault = Denied, denial(r.Access, 0)
		case spec.FaultContextInvalid:
			u.invalidateContexts(contextScope{Granularity: spec.GranSelective, Requester: r.Requester})
		}
		return
	}

	if t.judge(r, leaf); t.Fault == spec.FaultNone && walked.Node != 0 {
		pages := &u.Small
		if leaf.level() > 1 {
			pages = &u.Large
		}
		pages.fill(tagOf(ctx.Domain, leaf.level(), r.Addr), walked)
	}
}

// judge takes r through steps 6 and 7.
func (t *Translation) judge(r Request, leaf node) {
	t.Leaf, t.Addr = Leaf(leaf), leaf.addr()|r.Addr&(1<<levelShift(leaf.level())-1)
	t.Step, t.Outcome = StepRights, outcomeOf(r.Access, t.Leaf)
	switch {
	case t.Outcome == Denied:
		t.Fault = denial(r.Access, t.Leaf)
	case InInterruptRange(t.Addr) && t.Outcome.ReachesMemory():
		t.Step, t.Fault = StepInterruptRange, spec.FaultInterruptRange
	}
}

// walks reports whether r gets past steps 2 to 4.
func (c context) walks(r Request) bool {
	return r.AT == spec.ATUntranslated && r.Addr < c.limit()
}

// limit is the first address that the context's table does not reach.
func (c context) limit() uint64 {
	if c.Top == 0 {
		return 0
	}
	return 1 << levelShift(c.Top.level())
}

func (u *Unit) decideWithoutWalk(ctx context, r Request, t *Translation) {
	switch {
	case r.AT != spec.ATUntranslated:
		t.Step, t.Fault = StepAddressType, spec.FaultAddressType
	case ctx.Top != 0:
		t.Step, t.Fault = StepWidth, spec.FaultAddressWidth
	case u.hostAddr(r.Addr) != r.Addr, r.Addr>>ctx.Through != 0:
		t.Step, t.Fault = StepPassThrough, spec.FaultAddressWidth
	default:
		t.Step, t.Outcome, t.Addr = StepPassThrough, Allowed, r.Addr
	}
}

// fetchContext serves a miss of the context cache.
func (u *Unit) fetchContext(sid spec.SID) (context, spec.Fault) {
	u.Counts.ContextMisses++
	if u.Regs.hasRootTable() {
		u.Counts.WalkReads++
	}
	table, fault := u.walker.root(&u.Regs, sid)
	if fault != spec.FaultNone {
		return context{}, fault
	}
	u.Counts.WalkReads++
	ctx, entry, fault := u.walker.context(table, sid, u.Extension)
	if fault == spec.FaultNone {
		entry.Cached = true
		u.Contexts.fill(contextLine{Valid: true, Requester: sid, Limit: ctx.limit(), Context: ctx, Entry: entry})
	}
	return ctx, fault
}

// findLarge looks among the cached 2M and 1G pages.
func (u *Unit) findLarge(ctx context, addr uint64) node {
	for level := 2; level <= highestLargeLevel && u.Large.Used; level++ {
		if hit := u.Large.find(tagOf(ctx.Domain, level, addr)); hit != nil {
			u.Counts.IOTLBHits++
			return u.use(hit)
		}
	}
	return 0
}

// walk serves a miss of the IOTLB. It leaves caching the leaf to the caller,
// which knows whether the request faults.
func (u *Unit) walk(ctx context, addr uint64) (found line, fault spec.Fault) {
	u.Counts.IOTLBMisses++
	found.Node = ctx.Top
	if hit := u.Upper.find(tagOf(ctx.Domain, 2, addr)); hit != nil {
		found.Node = u.use(hit)
	}
	for found.Node.isTable() {
		u.Counts.WalkReads++
		found, fault = u.walker.descend(ctx, found.Node, addr)
		if found.Node.isTable() && found.Node.level() == 2 {
			u.Upper.fill(tagOf(ctx.Domain, 2, addr), found)
		}
	}
	return found, fault
}

// use returns a cached node, and tells the trace of it.
func (u *Unit) use(hit *line) node {
	if u.options.OnEntry != nil {
		u.traceHit(hit)
	}
	return hit.Node
}

func (u *Unit) traceHit(hit *line) {
	u.options.OnEntry(Entry{Table: Table(hit.Node.level()), Addr: hit.Addr, Value: [2]uint64{hit.Value}, Cached: true})
}
