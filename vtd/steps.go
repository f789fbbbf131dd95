package vtd

import (
	"cmp"
	"fmt"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// Request is what translation needs to know of an access.
type Request struct {
	Addr      uint64
	Requester spec.SID
	Access    Access
	AT        uint8
	NoWrite   bool        // it is a translation request whose NW the unit heeds
	Prefix    spec.Prefix // 0 without a PASID

	_ uint64 // at 24 bytes Go would copy it in halves that overlap, which stalls the processor
}

// Step is a step of translation.
type Step uint8

// The steps, with their numbers in §translation, and then those that only §scalable has.
const (
	StepContext Step = 1 + iota
	StepAddressType
	StepPassThrough
	StepWidth
	StepWalk
	StepRights
	StepInterruptRange
	StepLog // left to the caller of Translate, which has the logs

	StepPASID       // after StepAddressType: the request's PASID, and the directory and PASID entries
	StepPrivilege   // after that: the prefix's ER and PRIV
	StepFlagRights  // before StepLog
	StepFlagUpdates // after it: SetFlags

	StepTranslated  // after StepAddressType, the last for a request with AT 2 (§device-tlbs)
	StepPageRequest // after StepPASID, the last for a page request
)

var stepNames = []string{
	"not translated", "root and context entries", "address type", "pass-through",
	"address width", "walk", "rights", "interrupt range", "log check",
	"PASID and its entries", "privilege", "right to set flags", "setting flags", "translated address", "page request",
}

// String says what the step checks.
func (s Step) String() string { return nameOf(stepNames, s) }

func nameOf[T ~uint8](names []string, value T) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("unknown (%d)", uint8(value))
}

// Translation is what the tables say of a request.
type Translation struct {
	Addr       uint64      // in host memory, if there is a leaf or the context passes through
	Leaf       tables.Node // zero if there is none
	Domain     uint16
	Step       Step       // the step that decided
	Outcome    Outcome    // of §active-pages; a fault from a later step overrules it
	Fault      spec.Fault // whether or not it is recorded
	Grant      Grant      // of a translation request, unless there is a Fault
	FPD        bool       // the context hides its faults
	NeedsFlags bool       // an entry lacks an accessed or dirty flag, which its Sets names
}

// Walk takes r through the steps before the log as a unit without caches would, and
// leaves the entries that it read in path. It sets no flag.
func Walk(w *tables.Walker, root tables.Root, r Request, path *tables.Path) (t Translation) {
	if r.findContext(w, root, path); path.Fault != spec.FaultNone {
		t.failContext(path)
		return t
	}
	return r.walkBelow(w, path)
}

// walkBelow is the part of Walk after the context.
func (r *Request) walkBelow(w *tables.Walker, path *tables.Path) (t Translation) {
	if t.start(&path.Context); t.checkContext(r, &path.Context, w) {
		top := path.Context.Top()
		w.FindPage(&top, r.Addr, path)
		t.checkWalk(r, path)
	}
	return t
}

// findContext takes path to r's context, and in scalable mode on to its PASID entry.
func (r *Request) findContext(w *tables.Walker, root tables.Root, path *tables.Path) {
	if root.Legacy() && (r.Prefix.HasPASID() || r.Access == PageRequest) {
		path.Restart(&tables.Context{})
		if path.Fault = spec.FaultLegacyPASID; r.Access == PageRequest {
			path.Fault = spec.FaultLegacyPageRequest
		}
		return
	}
	w.FindContext(root, r.Requester, path)
	switch ctx := &path.Context; {
	case !ctx.Scalable:
	case r.AT != spec.ATUntranslated && !ctx.DeviceTLB:
		path.Fault = spec.FaultSMAddressType
	case r.AT == spec.ATTranslated:
	case r.Access == PageRequest && !ctx.PageRequests: // of two faults here, the lower code wins
		path.Fault = min(cmp.Or(w.JudgePrefix(ctx, r.Prefix), spec.FaultPageRequestsDisabled), spec.FaultPageRequestsDisabled)
	default:
		w.FindSpace(root, r.Prefix, path)
	}
}

// failContext makes t of a path on which findContext faulted.
func (t *Translation) failContext(path *tables.Path) {
	*t = Translation{Step: StepContext, Fault: path.Fault, FPD: path.Context.FPD}
	if path.Fault == spec.FaultSMAddressType {
		t.Step = StepAddressType
	} else if path.Context.Scalable {
		t.Step = StepPASID
	}
}

// start makes t afresh from a good context.
func (t *Translation) start(ctx *tables.Context) {
	*t = Translation{}
	t.Domain, t.FPD = ctx.Domain, ctx.FPD
}

// isPlain reports whether no step before the walk has anything to say of r, as for most requests.
func (r *Request) isPlain(legacyReach uint64) bool {
	return r.AT == spec.ATUntranslated && r.Addr < legacyReach
}

// checkContext takes t through the steps before the walk. It reports true if they leave r undecided.
func (t *Translation) checkContext(r *Request, ctx *tables.Context, w *tables.Walker) bool {
	switch {
	case r.AT != spec.ATUntranslated && !t.checkAddressType(r, ctx, w):
	case ctx.Scalable:
		return t.checkSpace(r, ctx, w.HAW())
	case !ctx.PassThrough && ctx.Holds(r.Addr):
		return true
	case !ctx.PassThrough:
		t.Step, t.Fault = StepWidth, spec.FaultAddressWidth
	case !ctx.Holds(r.Addr) || r.Addr>>w.HAW() != 0:
		t.Step, t.Fault = StepPassThrough, spec.FaultAddressWidth
	default:
		t.Step, t.Outcome, t.Addr = StepPassThrough, Allowed, r.Addr
	}
	return false
}

// checkAddressType is the part of checkContext for a request whose AT is not 0.
func (t *Translation) checkAddressType(r *Request, ctx *tables.Context, w *tables.Walker) bool {
	switch {
	case !ctx.DeviceTLB && ctx.Scalable: // the context came from a cache, but this step is before the directory
		*t = Translation{Step: StepAddressType, Fault: spec.FaultSMAddressType, FPD: ctx.DeviceFPD}
	case !ctx.DeviceTLB:
		t.Step, t.Fault = StepAddressType, spec.FaultAddressType
	case r.AT == spec.ATTranslated:
		t.checkTranslated(r, ctx, w.HAW())
	case r.asksInterruptRange():
		t.grantInterruptRange(r)
	default:
		return true
	}
	return false
}

// checkSpace is checkContext in scalable mode.
func (t *Translation) checkSpace(r *Request, ctx *tables.Context, haw int) bool {
	switch {
	case r.Access == PageRequest:
		t.Step = StepPageRequest
	case r.Prefix.Execute():
		t.Step, t.Fault = StepPrivilege, spec.FaultExecute
	case r.Prefix.Privileged() && !ctx.Supervisors:
		t.Step, t.Fault = StepPrivilege, spec.FaultSupervisor
	case ctx.PassThrough && r.Addr>>haw != 0:
		t.Step, t.Fault = StepPassThrough, spec.FaultBeyondHost
	case ctx.PassThrough:
		t.Step, t.Outcome, t.Addr = StepPassThrough, Allowed, r.Addr
		if spec.InInterruptRange(r.Addr) {
			t.Step, t.Fault = StepInterruptRange, spec.FaultSMInterruptRange
		} else if r.asksTranslation() {
			t.Outcome, t.Grant = Granted, r.wanted()
		}
	case ctx.HasFirst() && !ctx.Canonical(r.Addr):
		t.Step, t.Fault = StepWidth, spec.FaultNotCanonical
	case !ctx.HasFirst() && !ctx.Holds(r.Addr):
		t.Step, t.Fault = StepWidth, spec.FaultBeyondSecond
	default:
		return true
	}
	return false
}

// checkWalk ends t from the result of the walk.
func (t *Translation) checkWalk(r *Request, path *tables.Path) {
	switch leaf := &path.Leaf; {
	case leaf.IsLeaf:
		if t.takeLeaf(r, leaf); t.isUnusual(r, leaf) {
			t.checkLeaf(r, &path.Context)
		}
		if path.Context.Scalable && t.Fault == spec.FaultNone {
			t.checkFlags(r, path)
		}
	case path.Fault != spec.FaultNone:
		t.Step, t.Fault = StepWalk, path.Fault
	default: // an entry is absent
		t.Step, t.Outcome, t.Fault = StepWalk, Denied, denial(r.Access, *leaf)
	}
}

// takeLeaf gives t a leaf, with the host address and the outcome that it has for r.
func (t *Translation) takeLeaf(r *Request, leaf *tables.Node) {
	t.Leaf = *leaf
	t.Addr, t.Step, t.Outcome = leaf.Translate(r.Addr), StepRights, outcomeOf(r.Access, *leaf)
}

// isUnusual follows takeLeaf. It is false if checkLeaf has nothing to say and the leaf lacks no flag, as for most requests.
func (t *Translation) isUnusual(r *Request, leaf *tables.Node) bool {
	return t.Outcome == Denied || spec.InInterruptRange(t.Addr) || leaf.Marks != 0 || r.asksTranslation()
}

// checkLeaf follows takeLeaf, and finds the faults of the rights and the host address.
func (t *Translation) checkLeaf(r *Request, ctx *tables.Context) {
	leaf := t.Leaf
	if t.Fault = r.firstStageDenial(ctx, leaf); t.Fault != spec.FaultNone {
		t.Outcome = Denied
		return
	}
	switch {
	case r.asksTranslation():
		t.Fault = t.grantLeaf(r, ctx, leaf)
	case t.Outcome == Denied:
		t.Fault = denial(r.Access, leaf)
	case spec.InInterruptRange(t.Addr) && t.Outcome.ReachesMemory():
		t.Step, t.Fault = StepInterruptRange, spec.FaultInterruptRange
	default:
		return
	}
	if ctx.Scalable {
		t.Fault = tables.ScalableFault(t.Fault)
	}
}
