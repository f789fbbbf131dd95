// Package walker reads the translation tables for the checkers that judge without
// the model. It is written from §translation and shares no code with vtd/tables,
// so that a mistake in one shows in the other. It finds pages, and names no faults.
package walker

import (
	"github.com/aakit/aakit/internal/observer"
	"github.com/aakit/aakit/spec"
)

// Walker walks the tables whose root software has given a unit.
type Walker struct {
	Setup *observer.Observer
	// Word returns the 8 bytes at an aligned host address. For those that the unit
	// cannot read it returns 0, since neither grants anything.
	Word func(addr uint64) uint64
}

// Page is where a walk ends.
type Page struct {
	Addr   uint64 // the host address of the byte that was asked for
	Level  int    // of the leaf, from 1 for 4K
	Leaf   uint64
	Domain uint64
	Active bool // the leaf's Active Access fields count
}

// PassesThrough reports whether the context has no table, and so the page no leaf.
func (p Page) PassesThrough() bool { return p.Level == 0 }

// Walk finds a requester's page, if no entry on the way is absent or has a reserved
// bit, and all those above the leaf have the rights needed. The leaf's rights are
// the caller's to judge.
func (w Walker) Walk(requester spec.SID, iova, needs uint64) (p Page, ok bool) {
	lo, hi, ok := w.context(requester)
	levels := int(spec.CtxAW.Get(hi)) + spec.LevelsAboveAW
	if !ok || iova>>(spec.PageShift+spec.LevelBits*levels) != 0 {
		return p, false
	} else if spec.CtxTT.Get(lo) == spec.TTPassThrough {
		return Page{Addr: iova}, true
	}
	p, ok = w.secondStage(lo&spec.CtxTable.Mask(), levels, iova, needs)
	p.Domain, p.Active = spec.CtxDID.Get(hi), w.Setup.Active && spec.CtxAAE.IsSet(hi)
	return p, ok
}

// context returns a requester's context entry, if that and its root entry are good.
func (w Walker) context(sid spec.SID) (lo, hi uint64, ok bool) {
	if !w.Setup.Root.Taken || w.Setup.Root.ModeMissing() {
		return 0, 0, false
	}
	at := w.Setup.Root.Table + spec.RootBytes*uint64(sid.Bus())
	root, table := w.Word(at), w.Setup.HostAddr(spec.RootCTP.Mask())
	if root&^table != spec.RootP.Mask() || w.Word(at+8) != 0 {
		return 0, 0, false
	}
	at = root&table + spec.ContextBytes*uint64(sid.DevFn())
	lo, hi = w.Word(at), w.Word(at+8)
	tt, aw := spec.CtxTT.Get(lo), int(spec.CtxAW.Get(hi))
	if tt == spec.TTPassThrough {
		table = spec.CtxTable.Mask()
	}
	return lo, hi, lo&^(table|spec.Mask(spec.CtxFPD, spec.CtxTT)) == spec.CtxP.Mask() &&
		hi&^spec.Mask(spec.CtxAW, spec.CtxAAE, spec.CtxIgnored, spec.CtxDID) == 0 &&
		(tt == spec.TTWalk || tt == spec.TTPassThrough) && aw >= 1 && aw <= w.Setup.Params.MaxAW()
}

// secondStage walks one paging table. It knows nothing of the entry that points
// to the table, so it serves any address that such a table translates.
func (w Walker) secondStage(table uint64, levels int, addr, needs uint64) (p Page, ok bool) {
	const topLeafLevel = 3
	for level := levels; ; level-- {
		shift := spec.PageShift + spec.LevelBits*(level-1)
		e := w.Word(table + spec.PagingBytes*(addr>>shift%(1<<spec.LevelBits)))
		table = e & spec.PteAddr.Mask()
		switch within := uint64(1)<<shift - 1; {
		case spec.PteSNP.IsSet(e) || spec.PteTM.IsSet(e) || table != w.Setup.HostAddr(table):
			return p, false
		case level == 1 || spec.PtePS.IsSet(e):
			return Page{Addr: table | addr&within, Level: level, Leaf: e}, level <= topLeafLevel && table&within == 0
		case e&needs != needs:
			return p, false
		}
	}
}
