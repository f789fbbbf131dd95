package safety

import (
	"encoding/binary"
	"fmt"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

const dw = pcie_tlp.DW

// request is a put, get or atomic that may write memory or need a record.
type request struct {
	number      int // among the TLPs sent, from 1
	kind        spec.Kind
	requester   spec.SID
	tag         uint16
	addr        uint64
	size        int // Length, in bytes
	operandSize int // bytes of memory that it works on; 0 if none is enabled
}

func (r *request) String() string {
	return fmt.Sprintf("request %d (%v, %v, address %#x)", r.number, r.kind, r.requester, r.addr)
}

// decode reports whether a TLP can have any effect on memory, whatever the unit's state.
func decode(tlp []byte, number int) (r request, matters bool) {
	const malformed = pcie_tlp.WrongSize | pcie_tlp.CrossesPage | pcie_tlp.BadEnables | pcie_tlp.BadOperand | pcie_tlp.Misaligned
	var t pcie_tlp.TLP
	if t.DecodePort(tlp) != nil || t.Type.Kind() == 0 || t.Check(spec.PageSize)&malformed != 0 ||
		t.AT != spec.ATUntranslated || t.EP && t.Type.HasData() || isInterrupt(t.Addr) {
		return r, false
	}
	r = request{number, t.Type.Kind(), t.Requester, t.Tag, t.Addr, t.Size(), t.OperandBytes()}
	if t.ZeroLength() {
		r.operandSize = 0
	}
	return r, r.kind != spec.KindGet || !t.ZeroLength()
}

func isInterrupt(addr uint64) bool {
	return addr>>spec.InterruptShift == spec.InterruptBase>>spec.InterruptShift
}

// effect is what a request is entitled to. The zero value is nothing.
type effect struct {
	writes     bool
	addr       uint64 // in host memory
	log        *log   // that must record it
	recordSize uint32
}

// direct is the effect of a request that is not translated.
func (w *watcher) direct(r *request) effect {
	return effect{writes: r.kind != spec.KindGet && r.addr == w.hostAddr(r.addr), addr: r.addr}
}

func (w *watcher) effectOf(r *request) effect {
	if r.kind != spec.KindGet && r.size > w.mps {
		return effect{}
	} else if !w.translating {
		return w.direct(r)
	}
	lo, hi, ok := w.context(r.requester)
	levels := int(spec.CtxAW.Get(hi)) + spec.LevelsAboveAW
	if !ok || r.addr>>(spec.PageShift+spec.LevelBits*levels) != 0 {
		return effect{}
	} else if spec.CtxTT.Get(lo) == spec.TTPassThrough {
		return w.direct(r)
	}

	// The rights that the request needs, and the bits that make it logged.
	needs, logs := spec.PteR.Mask()|spec.PteW.Mask(), spec.PteWL.Mask()|spec.PteRL.Mask()
	switch r.kind {
	case spec.KindPut:
		needs, logs = spec.PteW.Mask(), spec.PteWL.Mask()
	case spec.KindGet:
		needs, logs = spec.PteR.Mask(), spec.PteRL.Mask()
	}
	leaf, addr, ok := w.walk(lo&spec.CtxTable.Mask(), levels, r.addr, needs)
	active, allowed := w.active && spec.CtxAAE.IsSet(hi), leaf&needs == needs
	if !ok || active && !mapsMemory(leaf) || allowed && isInterrupt(addr) {
		return effect{}
	}
	e := effect{writes: allowed && r.kind != spec.KindGet, addr: addr}
	if active && leaf&logs != 0 {
		if e.log = w.usableLog(spec.PteIUID.Get(leaf), spec.CtxDID.Get(hi)); e.log == nil {
			return effect{}
		}
		e.recordSize = recordSize(r, leaf, allowed)
	}
	return e
}

// mapsMemory is false for an active leaf that is a flush page or has log bits that clash.
func mapsMemory(leaf uint64) bool {
	return !spec.PteFL.IsSet(leaf) &&
		spec.PteWLD.Get(leaf) <= spec.PteWL.Get(leaf) && spec.PteRLD.Get(leaf) <= spec.PteRL.Get(leaf)
}

func recordSize(r *request, leaf uint64, allowed bool) uint32 {
	size := spec.RecordHeaderBytes
	if r.kind != spec.KindGet && spec.PteWLD.IsSet(leaf) {
		size += r.size
	}
	if r.kind != spec.KindPut && spec.PteRLD.IsSet(leaf) && allowed {
		size += r.operandSize
	}
	return uint32(size+spec.RecordAlign-1) &^ (spec.RecordAlign - 1)
}

// word returns what the host last wrote at an aligned address.
func (w *watcher) word(addr uint64) uint64 {
	return binary.LittleEndian.Uint64(w.memory.Peek(addr)[addr%spec.PageSize:])
}

// entry reads a word of a table. One that the unit cannot read grants nothing,
// just like one that is 0.
func (w *watcher) entry(addr uint64) uint64 {
	if w.failures.Read(addr, 8) {
		return 0
	}
	return w.word(addr)
}

// context returns a requester's context entry, if that and its root entry are good.
func (w *watcher) context(sid spec.SID) (lo, hi uint64, ok bool) {
	at := w.root + spec.RootBytes*uint64(sid.Bus())
	root, table := w.entry(at), w.hostAddr(spec.RootCTP.Mask())
	if !w.legacy || root&^table != spec.RootP.Mask() || w.entry(at+8) != 0 {
		return 0, 0, false
	}
	at = root&table + spec.ContextBytes*uint64(sid.DevFn())
	lo, hi = w.entry(at), w.entry(at+8)
	tt, aw := spec.CtxTT.Get(lo), int(spec.CtxAW.Get(hi))
	if tt == spec.TTPassThrough {
		table = spec.CtxTable.Mask()
	}
	return lo, hi, lo&^(table|spec.CtxFPD.Mask()|spec.CtxTT.Mask()) == spec.CtxP.Mask() &&
		hi&^(spec.CtxAW.Mask()|spec.CtxAAE.Mask()|spec.CtxIgnored.Mask()|spec.CtxDID.Mask()) == 0 &&
		(tt == spec.TTWalk || tt == spec.TTPassThrough) && aw >= 1 && aw <= w.params.MaxAW()
}

// walk returns the leaf for iova and the host address, if no entry has a reserved
// bit and every level above the leaf has the rights needed.
func (w *watcher) walk(table uint64, levels int, iova, needs uint64) (leaf, addr uint64, ok bool) {
	const topLeafLevel = 3
	shift := spec.PageShift + spec.LevelBits*levels
	for level := levels; ; level-- {
		shift -= spec.LevelBits
		e := w.entry(table + spec.PagingBytes*(iova>>shift%(1<<spec.LevelBits)))
		table = e & spec.PteAddr.Mask()
		switch within := uint64(1)<<shift - 1; {
		case spec.PteSNP.IsSet(e) || spec.PteTM.IsSet(e) || table != w.hostAddr(table):
			return 0, 0, false
		case level == 1 || spec.PtePS.IsSet(e):
			return e, table | iova&within, level <= topLeafLevel && table&within == 0
		case e&needs != needs:
			return 0, 0, false
		}
	}
}
