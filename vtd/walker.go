package vtd

import "github.com/aakit/aakit/spec"

const (
	highestLargeLevel = 3 // its leaves are 1G pages
	mostLevels        = 5
)

// walker reads entries from memory and judges them. It has no caches.
type walker struct {
	bus     Bus
	beyond  uint64 // the address bits from haw up
	maxAW   uint64
	onEntry func(Entry)
}

// root is the first half of step 1. It returns the address of the bus's context table.
func (w *walker) root(regs *registers, sid spec.SID) (uint64, spec.Fault) {
	if !regs.legacyMode() {
		return 0, spec.FaultTableMode
	}
	if !regs.hasRootTable() {
		return 0, spec.FaultRootAccess
	}
	e := w.readWide(RootTable, regs.Root+spec.RootBytes*uint64(sid.Bus()))
	lo, hi := e.Value[0], e.Value[1]
	switch table := spec.RootCTP.Mask() &^ w.beyond; {
	case e.Unreadable:
		return 0, spec.FaultRootAccess
	case !spec.RootP.IsSet(lo):
		return 0, spec.FaultRootAbsent
	case lo&^(spec.RootP.Mask()|table) != 0 || hi != 0:
		return 0, spec.FaultRootReserved
	default:
		return lo & table, spec.FaultNone
	}
}

// context is the second half of step 1. The context's FPD counts even with a fault.
func (w *walker) context(table uint64, sid spec.SID, extension bool) (context, Entry, spec.Fault) {
	e := w.readWide(ContextTable, table+spec.ContextBytes*uint64(sid.DevFn()))
	lo, hi := e.Value[0], e.Value[1]
	ctx := context{FPD: spec.CtxFPD.IsSet(lo)}
	tt, aw := spec.CtxTT.Get(lo), spec.CtxAW.Get(hi)
	switch {
	case e.Unreadable:
		return ctx, e, spec.FaultContextAccess
	case !spec.CtxP.IsSet(lo):
		return ctx, e, spec.FaultContextAbsent
	case w.contextReserved(lo, hi):
		return ctx, e, spec.FaultContextReserved
	case tt != spec.TTWalk && tt != spec.TTPassThrough, aw == 0, aw > w.maxAW:
		return ctx, e, spec.FaultContextInvalid
	}
	ctx.Domain = uint16(spec.CtxDID.Get(hi))
	if tt == spec.TTWalk {
		ctx.Active = extension && spec.CtxAAE.IsSet(hi)
		ctx.Top = node(lo&spec.CtxTable.Mask() | readWrite.Mask() | nodeLevel.Put(aw+spec.LevelsAboveAW+1))
	} else {
		ctx.Through = throughBits(hi)
	}
	return ctx, e, spec.FaultNone
}

// throughBits is the width that AW gives, from the upper word of a context entry.
func throughBits(hi uint64) uint8 {
	return uint8(levelShift(int(spec.CtxAW.Get(hi)) + spec.LevelsAboveAW + 1))
}

func (w *walker) contextReserved(lo, hi uint64) bool {
	table := spec.CtxTable.Mask()
	if spec.CtxTT.Get(lo) != spec.TTPassThrough {
		table &^= w.beyond
	}
	lo &^= spec.CtxP.Mask() | spec.CtxFPD.Mask() | spec.CtxTT.Mask() | table
	hi &^= spec.CtxAW.Mask() | spec.CtxAAE.Mask() | spec.CtxIgnored.Mask() | spec.CtxDID.Mask()
	return lo|hi != 0
}

func (w *walker) readWide(table Table, addr uint64) Entry {
	e := Entry{Table: table, Addr: addr, Unreadable: true}
	if lo, ok := w.bus.Load(addr); ok {
		if hi, ok := w.bus.Load(addr + 8); ok {
			e.Value, e.Unreadable = [2]uint64{lo, hi}, false
		}
	}
	if w.onEntry != nil {
		w.onEntry(e)
	}
	return e
}

// descend is one level of step 5: it reads the entry for addr in the table that
// above points to. An absent entry gives the node 0 and no fault.
func (w *walker) descend(ctx context, above node, addr uint64) (line, spec.Fault) {
	level := above.level() - 1
	at := above.addr() + spec.PagingBytes*(addr>>levelShift(level)%(1<<spec.LevelBits))
	entry, ok := w.bus.Load(at)
	if w.onEntry != nil {
		w.onEntry(Entry{Table: Table(level), Addr: at, Value: [2]uint64{entry}, Unreadable: !ok})
	}
	if !ok && above == ctx.Top {
		return line{}, spec.FaultContextInvalid
	}
	if !ok {
		return line{}, spec.FaultTableAccess
	}

	isLeaf := level == 1 || level <= highestLargeLevel && spec.PtePS.IsSet(entry)
	counts := readWrite.Mask()
	if isLeaf && ctx.Active {
		counts = nodeAccess.Mask() | spec.PteIUID.Mask()
	}
	bits := entry & counts
	if !nodeAccess.IsSet(bits) {
		return line{}, spec.FaultNone
	}
	if entry&w.pagingReserved(level, isLeaf) != 0 || activeReserved(bits) {
		return line{}, spec.FaultPagingReserved
	}

	if granted := readWrite.Get(uint64(above)); isLeaf {
		bits |= nodeIsLeaf.Mask() | nodeAbove.Put(granted)
	} else {
		bits &= granted
	}
	return line{node(bits | entry&spec.PteAddr.Mask() | nodeLevel.Put(uint64(level))), at, entry}, spec.FaultNone
}

// pagingReserved returns the bits that VT-d reserves in a present entry.
func (w *walker) pagingReserved(level int, isLeaf bool) uint64 {
	reserved := spec.PteSNP.Mask() | spec.PteTM.Mask() | spec.PteAddr.Mask()&w.beyond
	if isLeaf {
		return reserved | spec.PteAddr.Mask()&(1<<levelShift(level)-1)
	}
	return reserved | spec.PtePS.Mask()
}

// activeReserved finds the mixes of bits that §6 counts as reserved.
func activeReserved(bits uint64) bool {
	return spec.PteWLD.IsSet(bits) && !spec.PteWL.IsSet(bits) ||
		spec.PteRLD.IsSet(bits) && !spec.PteRL.IsSet(bits) ||
		spec.PteFL.IsSet(bits) && bits&nodeAccess.Mask() != spec.PteFL.Mask()
}
