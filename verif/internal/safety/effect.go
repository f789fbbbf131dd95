package safety

import (
	"fmt"

	"github.com/aakit/aakit/internal/walker"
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
		t.AT != spec.ATUntranslated || t.EP && t.Type.HasData() || spec.InInterruptRange(t.Addr) {
		return r, false
	}
	r = request{number, t.Type.Kind(), t.Requester, t.Tag, t.Addr, t.Size(), t.OperandBytes()}
	if t.ZeroLength() {
		r.operandSize = 0
	}
	return r, r.kind != spec.KindGet || !t.ZeroLength()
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
	return effect{writes: r.kind != spec.KindGet && r.addr == w.setup.HostAddr(r.addr), addr: r.addr}
}

func (w *watcher) effectOf(r *request) effect {
	if r.kind != spec.KindGet && r.size > w.setup.MaxPayload {
		return effect{}
	} else if !w.setup.Translating {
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
	page, ok := walker.Walker{Setup: w.setup, Word: w.entry}.Walk(r.requester, r.addr, needs)
	if ok && page.PassesThrough() {
		return w.direct(r)
	}
	leaf, allowed := page.Leaf, page.Leaf&needs == needs
	if !ok || page.Active && !mapsMemory(leaf) || allowed && spec.InInterruptRange(page.Addr) {
		return effect{}
	}
	e := effect{writes: allowed && r.kind != spec.KindGet, addr: page.Addr}
	if page.Active && leaf&logs != 0 {
		if e.log = w.usableLog(spec.PteIUID.Get(leaf), page.Domain); e.log == nil {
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

// entry reads a word of a table as the host last wrote it, or 0 if the unit cannot read it.
func (w *watcher) entry(addr uint64) uint64 {
	if w.failures.Read(addr, 8) {
		return 0
	}
	return w.memory.Word(addr)
}
