package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// The values of a request's AT.
const (
	atRequest    = 1
	atTranslated = 2
	atReserved   = 3
)

var (
	lowMemory = rig.Direct(0x8000)
	doorbell  = rig.Direct(spec.InterruptBase + 0xF_F00C)
)

// withPayload returns t with n bytes of payload, whatever its Length says.
func (r *caseRig) withPayload(t tlp, n int) tlp {
	t.Payload = r.data(n)
	return t
}

// notInterrupts returns an access to a place of each shape that is neither an interrupt nor a fence.
func (r *caseRig) notInterrupts(at place) []tlp {
	return []tlp{
		r.putTLP(at, r.data(8)), r.putTLP(at, r.data(3)), r.putTLP(at.Plus(1), r.data(3)), r.putTLP(at, nil),
		r.getTLP(at, 1), r.getTLP(at.Plus(3), 1), r.getTLP(at, 4), r.getTLP(at, 4096), hinted(r.getTLP(at, 0)),
		r.atomicTLP(pcie_tlp.Swap, at, r.data(4)), withEnables(r.atomicTLP(pcie_tlp.FetchAdd, at, r.data(4)), 0, 0),
	}
}

// The cases run with translation off where it plays no part.
var checks = []testCase{
	{"row1-undefined-type", anyUnit, "§requests row 1: an undefined Fmt/Type, or a prefix, is malformed", func(r *caseRig) {
		for _, byte0 := range []uint8{0x03, 0x06, 0x0C, 0x10, 0x1B, 0x22, 0x24, 0x2A, 0x38, 0x41, 0x4F, 0x50, 0x62, 0x80, 0x91, 0xA0, 0xC0, 0xFF} {
			t := tlp{Byte0: byte0, Length: 1, Requester: nic}
			if spec.TlpHasData.IsSet(uint64(byte0) << 56) {
				t.Payload = r.data(4)
			}
			r.dropsMalformed(t)
		}
	}},
	{"row1-prefixes", anyUnit, "§requests row 1: a unit with pasid_bits takes one PASID prefix; any other prefix, and a second one, is malformed", func(r *caseRig) {
		prefixed := func(prefixes ...byte) tlp {
			return rig.With(r.putTLP(lowMemory, r.data(8)), func(t *tlp) { t.Prefixes = prefixes })
		}
		r.dropsMalformed(prefixed(0x90, 0, 0, 1), prefixed(0x81, 0, 0, 1), prefixed(0x91, 0, 0, 1, 0x91, 0, 0, 1), prefixed(0x91, 0, 0, 1, 0x90, 0, 0, 1))
		r.holds(lowMemory, zeros(8))
		if put := prefixed(0x91, 0, 0, 1); r.Params.Scalable() {
			r.holds(lowMemory, r.Send(put).Payload)
		} else {
			r.dropsMalformed(put)
		}
	}},
	{"row1-every-first-byte", anyUnit, "§requests row 1: each undefined first byte is malformed, at every Length that a near type allows", func(r *caseRig) {
		var undefined []tlp
		for byte0 := range 1 << 8 {
			if pcie_tlp.TypeOf(uint8(byte0)) != pcie_tlp.Undefined {
				continue
			}
			for _, length := range []int{1, 2} {
				t := tlp{Byte0: uint8(byte0), Length: length, Requester: nic}
				if spec.TlpHasData.IsSet(uint64(byte0) << 56) {
					t.Payload = r.data(t.Size())
				}
				undefined = append(undefined, t)
			}
		}
		r.dropsMalformed(undefined...)
	}},
	{"row1-payload-size", anyUnit, "§requests row 1: a payload that differs from Length is malformed in every kind of TLP, and writes nothing", func(r *caseRig) {
		put := r.putTLP(lowMemory, r.data(64))
		r.dropsMalformed(r.withPayload(put, 0), r.withPayload(put, 60), r.withPayload(put, 68), r.withPayload(put, 32), r.withPayload(put, 128))
		r.dropsMalformed(r.withPayload(r.getTLP(lowMemory, 4), 4), r.withPayload(r.atomicTLP(pcie_tlp.Swap, lowMemory, r.data(8)), 4))
		for _, kind := range []pcie_tlp.Type{pcie_tlp.IOWr, pcie_tlp.CfgRd0, pcie_tlp.Msg, pcie_tlp.MsgD, pcie_tlp.Cpl, pcie_tlp.CplD} {
			r.dropsMalformed(r.withPayload(r.otherTLP(kind, lowMemory, 4), 8))
		}
		r.holds(lowMemory, zeros(128))
	}},
	{"row1-payload-cut-at-a-beat", anyUnit, "§requests row 1: a payload is malformed if it is a little short or long, also where it ends with a whole beat", func(r *caseRig) {
		for _, whole := range []int{8, 16, 32, 64} {
			for _, extra := range []int{4, 8, whole} {
				r.dropsMalformed(r.withPayload(r.putTLP(lowMemory, r.data(whole+extra)), whole), r.withPayload(r.putTLP(lowMemory, r.data(whole)), whole+extra))
			}
		}
		r.holds(lowMemory, zeros(128))
	}},
	{"row1-endless-payload", anyUnit, "§requests row 1: a payload longer than any buffer is dropped, and the next TLP is whole", func(r *caseRig) {
		r.Send(r.withPayload(r.putTLP(lowMemory.Plus(64), r.data(4)), 16<<10+4))
		r.reaches(lowMemory)
		r.counted(spec.RegMalformed, 1)
		r.holds(lowMemory.Plus(64), zeros(64))
	}},
	{"row1-over-mps", anyUnit, "§requests row 1: a payload over LINK_CTL.MPS is malformed, and one of just that size is not", func(r *caseRig) {
		for mps := spec.MinPayload; mps <= min(r.Params.MaxPayload, 2048); mps *= 2 {
			r.setLink(host.Link{MaxPayload: mps, RCB: 64})
			data := r.data(mps)
			r.Put(lowMemory, data)
			r.dropsMalformed(r.putTLP(lowMemory, r.data(mps+4)), r.otherTLP(pcie_tlp.MsgD, lowMemory, mps+4), r.otherTLP(pcie_tlp.CplD, lowMemory, mps+4))
			r.holds(lowMemory, append(data, 0, 0, 0, 0))
		}
	}},
	{"row1-crosses-4k", anyUnit, "§requests row 1: a get, put, locked read or DMWr that crosses 4 KiB is malformed", func(r *caseRig) {
		edge := lowMemory.Plus(4092)
		for _, kind := range []pcie_tlp.Type{pcie_tlp.MRd, pcie_tlp.MWr, pcie_tlp.MRdLk, pcie_tlp.DMWr} {
			r.dropsMalformed(r.otherTLP(kind, edge, 8))
		}
		r.setLink(host.Link{MaxPayload: r.Params.MaxPayload, RCB: 64})
		r.dropsMalformed(r.otherTLP(pcie_tlp.MWr, edge.Plus(8-r.Params.MaxPayload), r.Params.MaxPayload))
		r.holds(edge, zeros(8))
	}},
	{"row1-byte-enables", anyUnit, "§requests row 1: illegal byte enables are malformed", func(r *caseRig) {
		for _, c := range []struct {
			offset, size int
			first, last  uint8
		}{
			{0, 4, 0b1111, 0b0001}, {0, 4, 0, 0b1111}, {0, 8, 0, 0b1111}, {0, 8, 0b1111, 0}, {4, 8, 0b0101, 0b1111},
			{4, 8, 0b1111, 0b1010}, {0, 12, 0b0111, 0b1111}, {0, 12, 0b1111, 0b1110}, {0, 12, 0b1101, 0b0001}, {0, 64, 0b1000, 0},
		} {
			at := lowMemory.Plus(c.offset)
			r.dropsMalformed(withEnables(r.putTLP(at, r.data(c.size)), c.first, c.last), withEnables(r.getTLP(at, c.size), c.first, c.last))
		}
		r.holds(lowMemory, zeros(64))
	}},
	{"row1-atomic-shape", anyUnit, "§requests row 1: an atomic of an illegal length or alignment is malformed", func(r *caseRig) {
		shape := func(op pcie_tlp.Type, offset, size int) tlp {
			return r.atomicTLP(op, lowMemory.Plus(offset), r.data(size))
		}
		for _, op := range []pcie_tlp.Type{pcie_tlp.FetchAdd, pcie_tlp.Swap} {
			r.dropsMalformed(shape(op, 0, 12), shape(op, 0, 16), shape(op, 0, 32), shape(op, 4, 8), shape(op, 4092, 8))
		}
		const cas = pcie_tlp.CAS
		r.dropsMalformed(shape(cas, 0, 4), shape(cas, 0, 12), shape(cas, 0, 24), shape(cas, 0, 64), shape(cas, 4, 16), shape(cas, 8, 32))
		r.holds(lowMemory, zeros(64))
	}},
	{"row2-ignored", anyUnit, "§requests row 2: messages of any routing, and completions, are dropped, whatever their other fields", func(r *caseRig) {
		for routing := range uint8(8) {
			message := func(t *tlp) {
				t.Routing, t.Code, t.Body, t.AT, t.TC = routing, 0x7E, lowMemory.IOVA, routing%4, routing
			}
			r.drops(spec.RegIgnored, rig.With(r.otherTLP(pcie_tlp.Msg, lowMemory, 4), message), poisoned(rig.With(r.otherTLP(pcie_tlp.MsgD, lowMemory, 16), message)))
		}
		for _, kind := range []pcie_tlp.Type{pcie_tlp.Cpl, pcie_tlp.CplD, pcie_tlp.CplLk, pcie_tlp.CplDLk} {
			r.drops(spec.RegIgnored, r.otherTLP(kind, lowMemory, 8))
		}
		r.holds(lowMemory, zeros(16))
	}},
	{"row3-unsupported-type", anyUnit, "§requests row 3: I/O, config and DMWr get UR with byte count 4, whatever their other fields", func(r *caseRig) {
		for _, kind := range []pcie_tlp.Type{pcie_tlp.IORd, pcie_tlp.IOWr, pcie_tlp.CfgRd0, pcie_tlp.CfgWr0, pcie_tlp.CfgRd1, pcie_tlp.CfgWr1, pcie_tlp.DMWr} {
			plain := r.Send(r.otherTLP(kind, lowMemory.Plus(0x45), 2))
			odd := r.Send(rig.With(withEnables(r.otherTLP(kind, lowMemory.Plus(0x44), 12), 0, 0b0110), func(t *tlp) { t.TC, t.Attr = 5, 3 }))
			r.completes(plain, spec.StatusUR, 4, 0, nil)
			r.completes(odd, spec.StatusUR, 4, 0, nil)
			r.counted(spec.RegUnsupported, 2)
		}
		r.holds(lowMemory.Plus(0x44), zeros(12))
	}},
	{"row3-locked-read", anyUnit, "§requests row 3: a locked read gets CplLk with UR, and a read's byte count and lower address", func(r *caseRig) {
		r.completes(r.Send(r.otherTLP(pcie_tlp.MRdLk, rig.Direct(0x12_0000_01E5), 30)), spec.StatusUR, 30, 0x65, nil)
		r.Note("in a locked read, an end DW with no byte enabled counts as whole")
		for _, c := range []struct {
			first, last      uint8
			byteCount, lower int
		}{{0b1111, 0, 12, 0}, {0, 0b0001, 9, 0}, {0b0100, 0, 10, 2}, {0, 0, 12, 0}} {
			r.completes(r.Send(withEnables(r.otherTLP(pcie_tlp.MRdLk, lowMemory, 12), c.first, c.last)), spec.StatusUR, c.byteCount, uint8(c.lower), nil)
			r.counters[spec.RegUnsupported]++
		}
		r.counted(spec.RegUnsupported, 1)
	}},
	{"row3-address-type", anyUnit, "§requests row 3: AT 3, AT 1 on a put or atomic, and any AT while translation is off, are refused without a fault", func(r *caseRig) {
		put := func(at place) tlp { return r.putTLP(at, r.data(4)) }
		swap := func(at place) tlp { return r.atomicTLP(pcie_tlp.Swap, at, r.data(4)) }
		for at := uint8(atRequest); at <= atReserved; at++ {
			r.refuses(spec.RegUnsupported, withAT(put(lowMemory), at), withAT(r.getTLP(lowMemory, 8), at), withAT(swap(lowMemory), at))
		}
		r.holds(lowMemory, zeros(4))
		r.start()
		page := r.Page(pteR | pteW)
		r.refuses(spec.RegUnsupported, withAT(put(page), atReserved), withAT(r.getTLP(page, 8), atReserved), withAT(swap(page), atReserved),
			withAT(put(page), atRequest), withAT(swap(page), atRequest))
		r.holds(page, zeros(4))
		r.noFault()
	}},
	{"row4-poisoned", anyUnit, "§requests row 4: a poisoned put or atomic is refused; EP means nothing on a get", func(r *caseRig) {
		data := r.seed(lowMemory, 8)
		r.refuses(spec.RegPoisoned, poisoned(r.putTLP(lowMemory, r.data(8))), poisoned(r.putTLP(lowMemory, nil)),
			poisoned(r.atomicTLP(pcie_tlp.FetchAdd, lowMemory, r.data(8))))
		r.returns(r.Send(poisoned(r.getTLP(lowMemory, 8))), data)
	}},
	{"row5-interrupt", anyUnit, "§requests row 5: a put of one whole DW to 0xFEEx_xxxx is an interrupt, from any device, translation on or off", func(r *caseRig) {
		r.Put(doorbell, u32(0x8403_0201))
		r.interrupted(host.Message{Addr: doorbell.IOVA, Data: 0x8403_0201})
		r.start()
		r.Device.ID = gpu // which has no context
		r.Send(rig.With(r.putTLP(rig.Direct(spec.InterruptBase), u32(5)), func(t *tlp) { t.FourDW = true }))
		r.interrupted(host.Message{Addr: spec.InterruptBase, Data: 5})
		r.holds(doorbell, zeros(4))
		r.noFault()
	}},
	{"row6-interrupt-range", anyUnit, "§requests row 6: with translation on, any other access to 0xFEEx_xxxx is 0x29, whatever the device's tables and FPD say", func(r *caseRig) {
		r.start()
		at := r.Mapped(host.Mapping{IOVA: spec.InterruptBase, Rights: pteR | pteW})
		for _, t := range r.notInterrupts(at) {
			r.faults(r.Send(t), spec.FaultNotInterrupt)
		}
		r.holds(at, zeros(8))
		r.blocked(rig.Direct(spec.InterruptBase+1<<spec.InterruptShift-8), spec.FaultNotInterrupt)
		r.denied(rig.Direct(spec.InterruptBase - 8))
		r.denied(rig.Direct(spec.InterruptBase + 1<<spec.InterruptShift))
		r.Device.ID = gpu // which has no context
		r.blocked(at, spec.FaultNotInterrupt)
		for _, c := range []host.DomainConfig{{ID: 1, HideFaults: true}, {ID: 2, HideFaults: true, PassThrough: true}} {
			r.Enter(c, gpu)
			r.Put(rig.Direct(1<<60), r.data(4)) // a hidden fault, just before
			r.blocked(at, spec.FaultNotInterrupt)
		}
		r.holds(rig.Direct(at.IOVA), zeros(8))
	}},
	{"row6-translation-off", anyUnit, "§requests row 6: with translation off, such an access is refused as unsupported, with no fault", func(r *caseRig) {
		at := rig.Direct(spec.InterruptBase)
		r.refuses(spec.RegUnsupported, r.notInterrupts(at)...)
		r.holds(at, zeros(8))
		r.noFault()
	}},
	{"row6-fence", anyUnit, "§order, §requests row 6: a zero-length get in 0xFEEx_xxxx succeeds after earlier puts, from any device, translation on or off", func(r *caseRig) {
		fencesAfter := func(page place) {
			put := r.Put(page, r.data(128))
			for _, r.Device.ID = range []spec.SID{gpu, nic} {
				r.returnsIn(r.Get(rig.Direct(spec.InterruptBase), 0), zeros(4), piece{4, 1, 0})
				r.returnsIn(r.Get(doorbell, 0), zeros(4), piece{4, 1, 0x0C})
			}
			r.holds(page, put.Payload)
			r.noFault()
		}
		r.seed(doorbell, 4)
		fencesAfter(lowMemory)
		r.start()
		fencesAfter(r.Page(pteW))
		r.Note("that takes AT 0, and no address bit above 31")
		r.faults(r.Send(withAT(r.getTLP(doorbell, 0), atTranslated)), spec.FaultAddressType)
		r.faults(r.Get(doorbell.Plus(1<<32), 0), spec.FaultReadDenied)
	}},
	{"row7-beyond-haw", anyUnit, "§requests row 7: with translation off, an address from 2^haw up is refused", func(r *caseRig) {
		for _, at := range []place{rig.Direct(1 << r.Params.HAW), rig.Direct(1 << 63)} {
			r.refuses(spec.RegUnsupported, r.putTLP(at, r.data(4)), r.getTLP(at, 4), r.getTLP(at, 0), r.atomicTLP(pcie_tlp.Swap, at, r.data(4)))
		}
		r.holds(rig.Direct(0), zeros(4))
	}},
	{"row8-translation-off", anyUnit, "§requests row 8: with translation off, a request acts at its own address, up to the edges of the interrupt range", func(r *caseRig) {
		for _, addr := range []uint64{0, spec.InterruptBase - 8, spec.InterruptBase + 1<<spec.InterruptShift, 1<<32 + spec.InterruptBase, 1<<r.Params.HAW - 8} {
			r.reaches(rig.Direct(addr))
		}
		r.returns(r.Add(lowMemory), zeros(8))
		r.holds(lowMemory, u32(1))
	}},
	{"first-row-decides", anyUnit, "§requests: when several rows apply, the first decides", func(r *caseRig) {
		far := rig.Direct(1 << 60)
		r.dropsMalformed(poisoned(withAT(r.putTLP(far.Plus(4092), r.data(8)), atReserved)))
		r.refuses(spec.RegUnsupported, poisoned(withAT(r.putTLP(doorbell, r.data(4)), atReserved)), poisoned(r.otherTLP(pcie_tlp.IOWr, lowMemory, 4)))
		r.refuses(spec.RegPoisoned, poisoned(r.putTLP(doorbell, r.data(4))), poisoned(r.putTLP(doorbell, r.data(8))), poisoned(r.putTLP(far, r.data(4))))
		r.start()
		r.refuses(spec.RegPoisoned, poisoned(withAT(r.putTLP(far, r.data(4)), atTranslated)))
		r.noFault()
		r.Note("rows 5 and 6 need AT = 0")
		r.faults(r.Send(withAT(r.putTLP(doorbell, r.data(4)), atTranslated)), spec.FaultAddressType)
	}},
}
