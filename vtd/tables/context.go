package tables

import "github.com/aakit/aakit/spec"

// Context is a context entry, decoded.
type Context struct {
	Table       uint64 // address of the top paging table; 0 in pass-through
	Domain      uint16
	Levels      uint8 // of paging tables; in pass-through it only limits addresses
	PassThrough bool
	FPD         bool // the requester's faults are not recorded
	Active      bool // its leaves may be active pages
}

// Holds reports whether addr is within the context's address width.
func (c *Context) Holds(addr uint64) bool { return addr>>Shift(int(c.Levels)+1) == 0 }

// Top returns the node at which the context's walks start. It stands one level
// above the top table, and withholds no right.
func (c *Context) Top() Node {
	return Node{Addr: c.Table, Level: c.Levels + 1, Terms: Terms{Rights: readWrite}}
}

func (w *Walker) decodeContext(e *Entry, extension bool) (Context, spec.Fault) {
	lo, hi := e.Value[0], e.Value[1]
	ctx := Context{FPD: spec.CtxFPD.IsSet(lo)}
	tt, aw := spec.CtxTT.Get(lo), spec.CtxAW.Get(hi)
	switch {
	case e.Unreadable:
		return ctx, spec.FaultContextAccess
	case !spec.CtxP.IsSet(lo):
		return ctx, spec.FaultContextAbsent
	case w.contextReserved(lo, hi):
		return ctx, spec.FaultContextReserved
	case tt != spec.TTWalk && tt != spec.TTPassThrough, aw == 0, aw > w.maxAW:
		return ctx, spec.FaultContextInvalid
	}
	ctx.Domain, ctx.Levels = uint16(spec.CtxDID.Get(hi)), uint8(aw+spec.LevelsAboveAW)
	if ctx.PassThrough = tt == spec.TTPassThrough; !ctx.PassThrough {
		ctx.Table, ctx.Active = lo&spec.CtxTable.Mask(), extension && spec.CtxAAE.IsSet(hi)
	}
	return ctx, spec.FaultNone
}

// contextReserved reports whether a present context entry has a reserved bit.
func (w *Walker) contextReserved(lo, hi uint64) bool {
	pointer := spec.CtxTable.Mask()
	if spec.CtxTT.Get(lo) != spec.TTPassThrough { // which ignores all of it
		pointer &^= w.beyondHAW
	}
	lo &^= spec.Mask(spec.CtxP, spec.CtxFPD, spec.CtxTT) | pointer
	hi &^= spec.Mask(spec.CtxAW, spec.CtxAAE, spec.CtxIgnored, spec.CtxDID)
	return lo|hi != 0
}
