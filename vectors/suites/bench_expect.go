package suites

import (
	"encoding/binary"
	"fmt"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
)

// Each expectation lets the unit run until it is quiet, so a case that wants
// requests back to back sends them all before it expects anything.

func (b *bench) holds(at place, data []byte) { b.memoryIs(at.addr, data, "") }

func (b *bench) memoryIs(addr uint64, data []byte, what string) {
	b.step(vectors.Step{Op: vectors.ExpectMem, Addr: addr, Data: data, Comment: what})
}

func (b *bench) reads32(offset uint32, value uint64) {
	b.step(vectors.Step{Op: vectors.ExpectReg, Addr: uint64(offset), Size: 4, Value: value})
}

func (b *bench) reads64(offset uint32, value uint64) {
	b.step(vectors.Step{Op: vectors.ExpectReg, Addr: uint64(offset), Size: 8, Value: value})
}

// counted expects one of §4's counters to have advanced by n.
func (b *bench) counted(counter uint32, n int) {
	b.counters[counter] += uint64(n)
	b.reads32(counter, b.counters[counter])
}

// quiet expects no completion or interrupt beyond those expected so far.
func (b *bench) quiet() { b.step(vectors.Step{Op: vectors.ExpectQuiet}) }

// interrupted expects one interrupt, and nothing else.
func (b *bench) interrupted(m host.Message) {
	b.sent(m)
	b.quiet()
}

func (b *bench) sent(m host.Message) {
	b.step(vectors.Step{Op: vectors.ExpectIRQ, Addr: m.Addr, Value: uint64(m.Data)})
}

// completes expects the next completion of a request.
func (b *bench) completes(req tlp, status spec.Status, byteCount int, lowerAddr uint8, payload []byte) {
	c := req.Completion(b.link.ID, status, pcie_tlp.Piece{ByteCount: byteCount, LowerAddr: lowerAddr}, payload)
	if !b.link.IDO {
		c.Attr &^= pcie_tlp.AttrIDO
	}
	b.step(vectors.Step{Op: vectors.ExpectCpl, Data: c.Bytes(), Comment: fmt.Sprintf("answer to %v at %#x", req.Type, req.Addr)})
}

// returns expects a get or an atomic to be answered with data, which runs from
// the first enabled byte to the last.
func (b *bench) returns(req tlp, data []byte) {
	whole := req.Whole()
	payload := zeros(whole.Size)
	copy(payload[whole.LowerAddr%pcie_tlp.DW:], data)
	if req.Type.IsAtomic() {
		b.completes(req, spec.StatusSC, len(data), 0, payload)
		return
	}
	for p := range req.Split(pcie_tlp.Largest, b.link.MaxPayload, b.link.RCB) {
		b.completes(req, spec.StatusSC, p.ByteCount, p.LowerAddr, payload[p.Offset:][:p.Size])
	}
}

// failsAt expects a get of whole DWs to return its data up to the piece that holds
// the byte at offset bad, and then CA. It returns how many bytes came.
func (b *bench) failsAt(get tlp, data []byte, bad int) (returned int) {
	for p := range get.Split(pcie_tlp.Largest, b.link.MaxPayload, b.link.RCB) {
		if bad < p.Offset+p.Size {
			b.completes(get, spec.StatusCA, p.ByteCount, p.LowerAddr, nil)
			break
		}
		b.completes(get, spec.StatusSC, p.ByteCount, p.LowerAddr, data[p.Offset:][:p.Size])
		returned += p.Size
	}
	return returned
}

// refused expects UR for a non-posted request.
func (b *bench) refused(req tlp) {
	if whole := req.Whole(); req.Type.IsNonPosted() {
		b.completes(req, spec.StatusUR, whole.ByteCount, whole.LowerAddr, nil)
	}
}

func (b *bench) aborted(req tlp) {
	whole := req.Whole()
	b.completes(req, spec.StatusCA, whole.ByteCount, whole.LowerAddr, nil)
}

// flushed expects a flush's reply.
func (b *bench) flushed(req tlp, status spec.FlushStatus, dropped uint32) {
	b.note("the flush ends: " + status.String())
	b.returns(req, binary.LittleEndian.AppendUint32(u32(uint32(status)), dropped))
}

// faults expects a request to be refused and to leave the only pending fault
// record, which it then clears.
func (b *bench) faults(req tlp, reason spec.Fault) {
	b.refused(req)
	b.onlyFault(req, reason)
}

// onlyFault is faults, whatever the answer was.
func (b *bench) onlyFault(req tlp, reason spec.Fault) {
	n := b.recorded(req, reason)
	b.reads32(spec.RegFSTS, spec.FstsPPF.Mask()|spec.FstsFRI.Put(uint64(n)))
	b.clearFault(n)
}

// recorded expects the next fault record to be a request's, and returns its number.
func (b *bench) recorded(req tlp, reason spec.Fault) int {
	n := b.faultIndex
	b.faultIndex = (n + 1) % b.p.FaultRecords
	lo, hi := b.faultRecord(req, reason)
	b.step(vectors.Step{
		Op: vectors.ExpectReg, Addr: uint64(spec.FaultReg(n, spec.FrcdHi)), Size: 8,
		Value: spec.FrcdF.Mask() | hi, Comment: "fault: " + reason.String(),
	})
	b.reads64(spec.FaultReg(n, spec.FrcdLo), lo)
	return n
}

// faultRecord is a request's fault record, without F.
func (b *bench) faultRecord(req tlp, reason spec.Fault) (lo, hi uint64) {
	hi = spec.FrcdSID.Put(uint64(req.Requester)) | spec.FrcdReason.Put(uint64(reason))
	if reason == spec.FaultNotInterrupt {
		return 0, hi
	}
	return req.Addr & (1<<b.p.IOVABits - host.Page4K), hi | spec.FrcdT.If(req.Type != pcie_tlp.MWr) | spec.FrcdT2.If(req.Type.IsAtomic())
}

func (b *bench) clearFault(n int) { b.write32(spec.FaultReg(n, spec.FrcdHi)+4, spec.FrcdF.Mask()>>32) }

// statusIs expects FSTS's flags, whatever FRI is.
func (b *bench) statusIs(flags ...spec.Field) {
	b.step(vectors.Step{Op: vectors.ExpectReg, Addr: spec.RegFSTS, Size: 4, Value: mask(flags...), Ignore: spec.FstsFRI.Mask()})
}

func (b *bench) noFault() { b.statusIs() }

func mask(fields ...spec.Field) (m uint64) {
	for _, f := range fields {
		m |= f.Mask()
	}
	return m
}

// setEvent aims the fault event (control register FECTL) or the invalidation
// event (IECTL) at an address above 4 GiB, and returns its message.
func (b *bench) setEvent(control uint32, masked bool) host.Message {
	m := host.Message{Addr: 0x8765_4321_FEE0_1000 + uint64(control), Data: 0xCA00 + control}
	b.write32(control+spec.RegFEDATA-spec.RegFECTL, 0xFFFF_0000|uint64(m.Data)) // it keeps only bits 15:0
	b.write64(control+spec.RegFEADDR-spec.RegFECTL, m.Addr)
	if !masked {
		b.write32(control, 0)
	}
	return m
}
