package vtd

import (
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
}

// Step is a step of §translation.
type Step uint8

// The steps, with their numbers in §translation.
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
func (s Step) String() string { return nameOf(stepNames, s) }

func nameOf[T ~uint8](names []string, value T) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("unknown (%d)", uint8(value))
}

// Translation is what the tables say of a request.
type Translation struct {
	Addr    uint64      // in host memory, if there is a leaf or the context passes through
	Leaf    tables.Node // zero if there is none
	Domain  uint16
	Step    Step       // the step that decided
	Outcome Outcome    // of §active-pages; a fault from a later step overrules it
	Fault   spec.Fault // whether or not it is recorded
	FPD     bool       // the context hides its faults
}

// Walk takes r through steps 1 to 7 of §translation as a unit without caches would, and
// leaves the entries that it read in path.
func Walk(w *tables.Walker, root tables.Root, r Request, path *tables.Path) (t Translation) {
	w.FindContext(root, r.Requester, path)
	if t.checkContext(r, &path.Context, path.Fault, w.HAW()) {
		w.FindPage(path.Context.Top(), r.Addr, path)
		t.checkWalk(r, path)
	}
	return t
}

// walks reports whether r passes steps 2 to 4, and so needs the paging tables of ctx.
func (r Request) walks(ctx *tables.Context) bool {
	return r.AT == spec.ATUntranslated && !ctx.PassThrough && ctx.Holds(r.Addr)
}

// checkContext starts t from the result of step 1, and takes it through steps 2 to 4.
// It reports true if they leave r undecided.
func (t *Translation) checkContext(r Request, ctx *tables.Context, fault spec.Fault, haw int) bool {
	*t = Translation{}
	t.Domain, t.FPD = ctx.Domain, ctx.FPD
	switch {
	case fault != spec.FaultNone:
		t.Step, t.Fault = StepContext, fault
	case r.walks(ctx):
		return true
	case r.AT != spec.ATUntranslated:
		t.Step, t.Fault = StepAddressType, spec.FaultAddressType
	case !ctx.PassThrough:
		t.Step, t.Fault = StepWidth, spec.FaultAddressWidth
	case !ctx.Holds(r.Addr) || r.Addr>>haw != 0:
		t.Step, t.Fault = StepPassThrough, spec.FaultAddressWidth
	default:
		t.Step, t.Outcome, t.Addr = StepPassThrough, Allowed, r.Addr
	}
	return false
}

// checkWalk ends t from the result of step 5.
func (t *Translation) checkWalk(r Request, path *tables.Path) {
	switch leaf := path.Leaf(); {
	case leaf.IsLeaf:
		t.checkLeaf(r, leaf)
	case path.Fault != spec.FaultNone:
		t.Step, t.Fault = StepWalk, path.Fault
	default: // an entry is absent
		t.Step, t.Outcome, t.Fault = StepWalk, Denied, denial(r.Access, leaf)
	}
}

// checkLeaf takes r through steps 6 and 7.
func (t *Translation) checkLeaf(r Request, leaf tables.Node) {
	t.Leaf, t.Addr = leaf, leaf.Addr|r.Addr&(leaf.Size()-1)
	t.Step, t.Outcome = StepRights, outcomeOf(r.Access, leaf)
	switch {
	case t.Outcome == Denied:
		t.Fault = denial(r.Access, leaf)
	case spec.InInterruptRange(t.Addr) && t.Outcome.ReachesMemory():
		t.Step, t.Fault = StepInterruptRange, spec.FaultInterruptRange
	}
}
