package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// The values of a request's AT.
const (
	atRequest    = 1
	atTranslated = 2
	atReserved   = 3
)

var (
	lowMemory = direct(0x8000)
	doorbell  = direct(spec.InterruptBase + 0xF_F00C)
)

// withPayload returns t with n bytes of payload, whatever its Length says.
func (b *bench) withPayload(t tlp, n int) tlp {
	t.Payload = b.data(n)
	return t
}

// notInterrupts returns an access to a place of each shape that is neither an interrupt nor a fence.
func (b *bench) notInterrupts(at place) []tlp {
	return []tlp{
		b.putTLP(at, b.data(8)), b.putTLP(at, b.data(3)), b.putTLP(at.plus(1), b.data(3)), b.putTLP(at, nil),
		b.getTLP(at, 1), b.getTLP(at.plus(3), 1), b.getTLP(at, 4), b.getTLP(at, 4096), hinted(b.getTLP(at, 0)),
		b.atomicTLP(pcie_tlp.Swap, at, b.data(4)), withEnables(b.atomicTLP(pcie_tlp.FetchAdd, at, b.data(4)), 0, 0),
	}
}

// The cases run with translation off where it plays no part.
var checks = []testCase{
	{"row1-undefined-type", anyUnit, "§4 row 1: an undefined Fmt/Type, or a prefix, is malformed", func(b *bench) {
		for _, byte0 := range []uint8{0x03, 0x06, 0x0C, 0x10, 0x1B, 0x22, 0x24, 0x2A, 0x38, 0x41, 0x4F, 0x50, 0x62, 0x80, 0x91, 0xA0, 0xC0, 0xFF} {
			t := tlp{Byte0: byte0, Length: 1, Requester: nic}
			if spec.TlpHasData.IsSet(uint64(byte0) << 56) {
				t.Payload = b.data(4)
			}
			b.dropsMalformed(t)
		}
	}},
	{"row1-every-first-byte", anyUnit, "§4 row 1: each undefined first byte is malformed, at every Length that a near type allows", func(b *bench) {
		var undefined []tlp
		for byte0 := range 1 << 8 {
			if pcie_tlp.TypeOf(uint8(byte0)) != pcie_tlp.Undefined {
				continue
			}
			for _, length := range []int{1, 2} {
				t := tlp{Byte0: uint8(byte0), Length: length, Requester: nic}
				if spec.TlpHasData.IsSet(uint64(byte0) << 56) {
					t.Payload = b.data(t.Size())
				}
				undefined = append(undefined, t)
			}
		}
		b.dropsMalformed(undefined...)
	}},
	{"row1-payload-size", anyUnit, "§4 row 1: a payload that differs from Length is malformed in every kind of TLP, and writes nothing", func(b *bench) {
		put := b.putTLP(lowMemory, b.data(64))
		b.dropsMalformed(b.withPayload(put, 0), b.withPayload(put, 60), b.withPayload(put, 68), b.withPayload(put, 32), b.withPayload(put, 128))
		b.dropsMalformed(b.withPayload(b.getTLP(lowMemory, 4), 4), b.withPayload(b.atomicTLP(pcie_tlp.Swap, lowMemory, b.data(8)), 4))
		for _, kind := range []pcie_tlp.Type{pcie_tlp.IOWr, pcie_tlp.CfgRd0, pcie_tlp.Msg, pcie_tlp.MsgD, pcie_tlp.Cpl, pcie_tlp.CplD} {
			b.dropsMalformed(b.withPayload(b.otherTLP(kind, lowMemory, 4), 8))
		}
		b.holds(lowMemory, zeros(128))
	}},
	{"row1-payload-cut-at-a-beat", anyUnit, "§4 row 1: a payload is malformed if it is a little short or long, also where it ends with a whole beat", func(b *bench) {
		for _, whole := range []int{8, 16, 32, 64} {
			for _, extra := range []int{4, 8, whole} {
				b.dropsMalformed(b.withPayload(b.putTLP(lowMemory, b.data(whole+extra)), whole), b.withPayload(b.putTLP(lowMemory, b.data(whole)), whole+extra))
			}
		}
		b.holds(lowMemory, zeros(128))
	}},
	{"row1-endless-payload", anyUnit, "§4 row 1: a payload longer than any buffer is dropped, and the next TLP is whole", func(b *bench) {
		b.send(b.withPayload(b.putTLP(lowMemory.plus(64), b.data(4)), 16<<10+4))
		b.reaches(lowMemory)
		b.counted(spec.RegMalformed, 1)
		b.holds(lowMemory.plus(64), zeros(64))
	}},
	{"row1-over-mps", anyUnit, "§4 row 1: a payload over LINK_CTL.MPS is malformed, and one of just that size is not", func(b *bench) {
		for mps := spec.MinPayload; mps <= min(b.p.MaxPayload, 2048); mps *= 2 {
			b.setLink(host.Link{MaxPayload: mps, RCB: 64})
			data := b.data(mps)
			b.put(lowMemory, data)
			b.dropsMalformed(b.putTLP(lowMemory, b.data(mps+4)), b.otherTLP(pcie_tlp.MsgD, lowMemory, mps+4), b.otherTLP(pcie_tlp.CplD, lowMemory, mps+4))
			b.holds(lowMemory, append(data, 0, 0, 0, 0))
		}
	}},
	{"row1-crosses-4k", anyUnit, "§4 row 1: a get, put, locked read or DMWr that crosses 4 KiB is malformed", func(b *bench) {
		edge := lowMemory.plus(4092)
		for _, kind := range []pcie_tlp.Type{pcie_tlp.MRd, pcie_tlp.MWr, pcie_tlp.MRdLk, pcie_tlp.DMWr} {
			b.dropsMalformed(b.otherTLP(kind, edge, 8))
		}
		b.holds(edge, zeros(8))
	}},
	{"row1-byte-enables", anyUnit, "§4 row 1: illegal byte enables are malformed", func(b *bench) {
		for _, c := range []struct {
			offset, size int
			first, last  uint8
		}{
			{0, 4, 0b1111, 0b0001}, {0, 4, 0, 0b1111}, {0, 8, 0, 0b1111}, {0, 8, 0b1111, 0}, {4, 8, 0b0101, 0b1111},
			{4, 8, 0b1111, 0b1010}, {0, 12, 0b0111, 0b1111}, {0, 12, 0b1111, 0b1110}, {0, 12, 0b1101, 0b0001}, {0, 64, 0b1000, 0},
		} {
			at := lowMemory.plus(c.offset)
			b.dropsMalformed(withEnables(b.putTLP(at, b.data(c.size)), c.first, c.last), withEnables(b.getTLP(at, c.size), c.first, c.last))
		}
		b.holds(lowMemory, zeros(64))
	}},
	{"row1-atomic-shape", anyUnit, "§4 row 1: an atomic of an illegal length or alignment is malformed", func(b *bench) {
		shape := func(op pcie_tlp.Type, offset, size int) tlp {
			return b.atomicTLP(op, lowMemory.plus(offset), b.data(size))
		}
		for _, op := range []pcie_tlp.Type{pcie_tlp.FetchAdd, pcie_tlp.Swap} {
			b.dropsMalformed(shape(op, 0, 12), shape(op, 0, 16), shape(op, 0, 32), shape(op, 4, 8), shape(op, 4092, 8))
		}
		const cas = pcie_tlp.CAS
		b.dropsMalformed(shape(cas, 0, 4), shape(cas, 0, 12), shape(cas, 0, 24), shape(cas, 0, 64), shape(cas, 4, 16), shape(cas, 8, 32))
		b.holds(lowMemory, zeros(64))
	}},
	{"row2-ignored", anyUnit, "§4 row 2: messages of any routing, and completions, are dropped, whatever their other fields", func(b *bench) {
		for routing := range uint8(8) {
			message := func(t *tlp) {
				t.Routing, t.Code, t.Body, t.AT, t.TC = routing, 0x7E, lowMemory.iova, routing%4, routing
			}
			b.drops(spec.RegIgnored, with(b.otherTLP(pcie_tlp.Msg, lowMemory, 4), message), poisoned(with(b.otherTLP(pcie_tlp.MsgD, lowMemory, 16), message)))
		}
		for _, kind := range []pcie_tlp.Type{pcie_tlp.Cpl, pcie_tlp.CplD, pcie_tlp.CplLk, pcie_tlp.CplDLk} {
			b.drops(spec.RegIgnored, b.otherTLP(kind, lowMemory, 8))
		}
		b.holds(lowMemory, zeros(16))
	}},
	{"row3-unsupported-type", anyUnit, "§4 row 3: I/O, config and DMWr get UR with byte count 4, whatever their other fields", func(b *bench) {
		for _, kind := range []pcie_tlp.Type{pcie_tlp.IORd, pcie_tlp.IOWr, pcie_tlp.CfgRd0, pcie_tlp.CfgWr0, pcie_tlp.CfgRd1, pcie_tlp.CfgWr1, pcie_tlp.DMWr} {
			plain := b.send(b.otherTLP(kind, lowMemory.plus(0x45), 2))
			odd := b.send(with(withEnables(b.otherTLP(kind, lowMemory.plus(0x44), 12), 0, 0b0110), func(t *tlp) { t.TC, t.Attr = 5, 3 }))
			b.completes(plain, spec.StatusUR, 4, 0, nil)
			b.completes(odd, spec.StatusUR, 4, 0, nil)
			b.counted(spec.RegUnsupported, 2)
		}
		b.holds(lowMemory.plus(0x44), zeros(12))
	}},
	{"row3-locked-read", anyUnit, "§4 row 3: a locked read gets CplLk with UR, and a read's byte count and lower address", func(b *bench) {
		b.completes(b.send(b.otherTLP(pcie_tlp.MRdLk, direct(0x12_0000_01E5), 30)), spec.StatusUR, 30, 0x65, nil)
		b.note("in a locked read, an end DW with no byte enabled counts as whole")
		for _, c := range []struct {
			first, last      uint8
			byteCount, lower int
		}{{0b1111, 0, 12, 0}, {0, 0b0001, 9, 0}, {0b0100, 0, 10, 2}, {0, 0, 12, 0}} {
			b.completes(b.send(withEnables(b.otherTLP(pcie_tlp.MRdLk, lowMemory, 12), c.first, c.last)), spec.StatusUR, c.byteCount, uint8(c.lower), nil)
			b.counters[spec.RegUnsupported]++
		}
		b.counted(spec.RegUnsupported, 1)
	}},
	{"row3-address-type", anyUnit, "§4 row 3: AT 3, AT 1 on a put or atomic, and any AT while translation is off, are refused without a fault", func(b *bench) {
		put := func(at place) tlp { return b.putTLP(at, b.data(4)) }
		swap := func(at place) tlp { return b.atomicTLP(pcie_tlp.Swap, at, b.data(4)) }
		for at := uint8(atRequest); at <= atReserved; at++ {
			b.refuses(spec.RegUnsupported, withAT(put(lowMemory), at), withAT(b.getTLP(lowMemory, 8), at), withAT(swap(lowMemory), at))
		}
		b.holds(lowMemory, zeros(4))
		b.start()
		page := b.page(pteR | pteW)
		b.refuses(spec.RegUnsupported, withAT(put(page), atReserved), withAT(b.getTLP(page, 8), atReserved), withAT(swap(page), atReserved),
			withAT(put(page), atRequest), withAT(swap(page), atRequest))
		b.holds(page, zeros(4))
		b.noFault()
	}},
	{"row4-poisoned", anyUnit, "§4 row 4: a poisoned put or atomic is refused; EP means nothing on a get", func(b *bench) {
		data := b.seed(lowMemory, 8)
		b.refuses(spec.RegPoisoned, poisoned(b.putTLP(lowMemory, b.data(8))), poisoned(b.putTLP(lowMemory, nil)),
			poisoned(b.atomicTLP(pcie_tlp.FetchAdd, lowMemory, b.data(8))))
		b.returns(b.send(poisoned(b.getTLP(lowMemory, 8))), data)
	}},
	{"row5-interrupt", anyUnit, "§4 row 5: a put of one whole DW to 0xFEEx_xxxx is an interrupt, from any device, translation on or off", func(b *bench) {
		b.put(doorbell, u32(0x8403_0201))
		b.interrupted(host.Message{Addr: doorbell.iova, Data: 0x8403_0201})
		b.start()
		b.device = gpu // which has no context
		b.send(with(b.putTLP(direct(spec.InterruptBase), u32(5)), func(t *tlp) { t.FourDW = true }))
		b.interrupted(host.Message{Addr: spec.InterruptBase, Data: 5})
		b.holds(doorbell, zeros(4))
		b.noFault()
	}},
	{"row6-interrupt-range", anyUnit, "§4 row 6: with translation on, any other access to 0xFEEx_xxxx is 0x29, whatever the device's tables and FPD say", func(b *bench) {
		b.start()
		at := b.mapped(host.Mapping{IOVA: spec.InterruptBase, Rights: pteR | pteW})
		for _, t := range b.notInterrupts(at) {
			b.faults(b.send(t), spec.FaultNotInterrupt)
		}
		b.holds(at, zeros(8))
		b.blocked(direct(spec.InterruptBase+1<<spec.InterruptShift-8), spec.FaultNotInterrupt)
		b.denied(direct(spec.InterruptBase - 8))
		b.denied(direct(spec.InterruptBase + 1<<spec.InterruptShift))
		b.device = gpu // which has no context
		b.blocked(at, spec.FaultNotInterrupt)
		for _, c := range []host.DomainConfig{{ID: 1, HideFaults: true}, {ID: 2, HideFaults: true, PassThrough: true}} {
			b.enter(c, gpu)
			b.put(direct(1<<60), b.data(4)) // a hidden fault, just before
			b.blocked(at, spec.FaultNotInterrupt)
		}
		b.holds(direct(at.iova), zeros(8))
	}},
	{"row6-translation-off", anyUnit, "§4 row 6: with translation off, such an access is refused as unsupported, with no fault", func(b *bench) {
		at := direct(spec.InterruptBase)
		b.refuses(spec.RegUnsupported, b.notInterrupts(at)...)
		b.holds(at, zeros(8))
		b.noFault()
	}},
	{"row6-fence", anyUnit, "§3, §4 row 6: a zero-length get in 0xFEEx_xxxx succeeds after earlier puts, from any device, translation on or off", func(b *bench) {
		fencesAfter := func(page place) {
			put := b.put(page, b.data(128))
			for _, b.device = range []spec.SID{gpu, nic} {
				b.returnsIn(b.get(direct(spec.InterruptBase), 0), zeros(4), piece{4, 1, 0})
				b.returnsIn(b.get(doorbell, 0), zeros(4), piece{4, 1, 0x0C})
			}
			b.holds(page, put.Payload)
			b.noFault()
		}
		b.seed(doorbell, 4)
		fencesAfter(lowMemory)
		b.start()
		fencesAfter(b.page(pteW))
		b.note("that takes AT 0, and no address bit above 31")
		b.faults(b.send(withAT(b.getTLP(doorbell, 0), atTranslated)), spec.FaultAddressType)
		b.faults(b.get(doorbell.plus(1<<32), 0), spec.FaultReadDenied)
	}},
	{"row7-beyond-haw", anyUnit, "§4 row 7: with translation off, an address from 2^haw up is refused", func(b *bench) {
		for _, at := range []place{direct(1 << b.p.HAW), direct(1 << 63)} {
			b.refuses(spec.RegUnsupported, b.putTLP(at, b.data(4)), b.getTLP(at, 4), b.getTLP(at, 0), b.atomicTLP(pcie_tlp.Swap, at, b.data(4)))
		}
		b.holds(direct(0), zeros(4))
	}},
	{"row8-translation-off", anyUnit, "§4 row 8: with translation off, a request acts at its own address, up to the edges of the interrupt range", func(b *bench) {
		for _, addr := range []uint64{0, spec.InterruptBase - 8, spec.InterruptBase + 1<<spec.InterruptShift, 1<<32 + spec.InterruptBase, 1<<b.p.HAW - 8} {
			b.reaches(direct(addr))
		}
		b.returns(b.add(lowMemory), zeros(8))
		b.holds(lowMemory, u32(1))
	}},
	{"first-row-decides", anyUnit, "§4: when several rows apply, the first decides", func(b *bench) {
		far := direct(1 << 60)
		b.dropsMalformed(poisoned(withAT(b.putTLP(far.plus(4092), b.data(8)), atReserved)))
		b.refuses(spec.RegUnsupported, poisoned(withAT(b.putTLP(doorbell, b.data(4)), atReserved)), poisoned(b.otherTLP(pcie_tlp.IOWr, lowMemory, 4)))
		b.refuses(spec.RegPoisoned, poisoned(b.putTLP(doorbell, b.data(4))), poisoned(b.putTLP(doorbell, b.data(8))), poisoned(b.putTLP(far, b.data(4))))
		b.start()
		b.refuses(spec.RegPoisoned, poisoned(withAT(b.putTLP(far, b.data(4)), atTranslated)))
		b.noFault()
		b.note("rows 5 and 6 need AT = 0")
		b.faults(b.send(withAT(b.putTLP(doorbell, b.data(4)), atTranslated)), spec.FaultAddressType)
	}},
}
