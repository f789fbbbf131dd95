package tables

import "github.com/aakit/aakit/spec"

// Context is a context entry, decoded. In scalable mode it includes a PASID entry.
type Context struct {
	Table       uint64 // address of the top paging table, or of the second stage's; 0 if there is none
	Domain      uint16
	Levels      uint8 // of those tables. In legacy pass-through it only limits addresses
	PassThrough bool
	FPD         bool // the requester's faults are not recorded
	Active      bool // its leaves may be active pages
	DeviceTLB   bool // the requester may ask for translations, and send translated requests

	// Of a context entry in scalable mode.
	Scalable      bool
	DeviceFPD     bool  // this entry's own FPD
	TakesPASIDs   bool  // PASIDE
	PageRequests  bool  // PRE
	DirectoryBits uint8 // the directory covers PASIDs of so many bits
	RIDPASID      uint32
	Directory     uint64

	// Of a PASID entry.
	First        uint64 // address of the first stage's top table, which under nesting is a guest's
	PASID        uint32
	FirstLevels  uint8 // 0 without a first stage
	Supervisors  bool  // SRE
	WriteProtect bool  // WPE
	Snoops       bool  // PWSNP
	SecondFlags  bool  // SSADE
}

// Device returns what the context entry alone says.
func (c *Context) Device() Context {
	if !c.Scalable {
		return *c
	}
	return Context{
		Scalable: true, FPD: c.DeviceFPD, DeviceFPD: c.DeviceFPD, TakesPASIDs: c.TakesPASIDs, DeviceTLB: c.DeviceTLB, PageRequests: c.PageRequests,
		DirectoryBits: c.DirectoryBits, RIDPASID: c.RIDPASID, Directory: c.Directory,
	}
}

// Space returns a scalable context without the fields that come from its context entry.
func (c *Context) Space() Context {
	space := *c
	space.DeviceFPD, space.TakesPASIDs, space.DirectoryBits, space.RIDPASID, space.Directory = false, false, 0, 0, 0
	space.DeviceTLB, space.PageRequests = false, false
	return space
}

// PASIDOf returns the PASID that a request with that prefix has in a scalable context.
func (c *Context) PASIDOf(prefix spec.Prefix) uint32 {
	if prefix.HasPASID() {
		return prefix.PASID()
	}
	return c.RIDPASID
}

// HasFirst reports whether the context has a first stage.
func (c *Context) HasFirst() bool { return c.FirstLevels != 0 }

// Nested reports whether it has both stages.
func (c *Context) Nested() bool { return c.HasFirst() && c.Levels != 0 }

// Holds reports whether addr is within the address width that AW gives.
func (c *Context) Holds(addr uint64) bool { return addr>>Shift(int(c.Levels)+1) == 0 }

// LegacyReach is how many addresses, from 0 on, a legacy table translates. It is 0 if the context has no such table.
func (c *Context) LegacyReach() uint64 {
	if c.Scalable || c.PassThrough {
		return 0
	}
	return 1 << Shift(int(c.Levels)+1)
}

// Canonical reports whether addr is one that the first stage can translate.
func (c *Context) Canonical(addr uint64) bool {
	top := int64(addr) >> (Shift(int(c.FirstLevels)+1) - 1)
	return top == 0 || top == -1
}

// Top returns the node at which the context's walks start. It stands one level
// above the top table, and withholds no right.
func (c *Context) Top() Node {
	if c.HasFirst() {
		return Node{Addr: c.First, Level: c.FirstLevels + 1, Terms: Terms{Rights: readWrite, Marks: InFirstStage}}
	}
	return c.SecondTop()
}

// SecondTop is Top for the second stage alone.
func (c *Context) SecondTop() Node {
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
	case tt != spec.TTWalk && tt != spec.TTPassThrough && !(tt == spec.TTDeviceTLB && w.deviceTLBs), aw == 0, aw > w.maxAW:
		return ctx, spec.FaultContextInvalid
	}
	ctx.Domain, ctx.Levels = uint16(spec.CtxDID.Get(hi)), uint8(aw+spec.LevelsAboveAW)
	ctx.DeviceTLB = tt == spec.TTDeviceTLB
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
