package suites

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// narrowLink is the link that every unit supports.
var narrowLink = host.Link{MaxPayload: 128, RCB: 64, ID: 0xBEEF}

// piece is a completion of a get, in figures worked out from the PCIe rules.
type piece struct {
	size, byteCount int
	lowerAddr       uint8
}

// returnsIn expects a get's payload, in whole DWs, to come in these pieces.
func (r *caseRig) returnsIn(get tlp, payload []byte, pieces ...piece) {
	for _, p := range pieces {
		r.completes(get, spec.StatusSC, p.byteCount, p.lowerAddr, payload[:p.size])
		payload = payload[p.size:]
	}
}

// sieve returns one or two DWs of data with the bytes not enabled taken from other.
func sieve(data, other []byte, enables uint8) []byte {
	out := slices.Clone(other[:len(data)])
	for i := range out {
		if enables>>i&1 != 0 {
			out[i] = data[i]
		}
	}
	return out
}

// eachShape hands on offsets and sizes that between them start and end in
// every lane of the widest bus, each in 256 bytes of its own.
func eachShape(visit func(offset, size int)) {
	const shapes, room = 64, 256
	for i := range shapes {
		visit(i*room+i*29%64, 1+i*37%125)
	}
}

var transfers = []testCase{
	{"put-alignments", anyUnit, "§requests: a put writes its bytes and no others, at any alignment", func(r *caseRig) {
		r.start()
		at := r.Mapped(host.Mapping{Rights: pteW, Size: 16 << 10})
		want := r.seed(at, 16<<10)
		eachShape(func(offset, size int) {
			data := r.data(size)
			r.Put(at.Plus(offset), data)
			copy(want[offset:], data)
		})
		r.holds(at, want)
	}},
	{"get-alignments", anyUnit, "§requests: a get returns its bytes, and zeros for those not enabled, at any alignment", func(r *caseRig) {
		r.start()
		at := r.Mapped(host.Mapping{Rights: pteR, Size: 16 << 10})
		data := r.seed(at, 16<<10)
		var want replies
		eachShape(func(offset, size int) { want.add(r.Get(at.Plus(offset), size), data[offset:][:size]) })
		r.returnAll(want)
	}},
	{"enables-with-holes", anyUnit, "§requests: one DW, or two aligned ones, may have holes in their byte enables", func(r *caseRig) {
		old := r.seed(lowMemory, 256)
		want, gets := slices.Clone(old), []tlp{}
		for i := range 32 {
			first, last, size := uint8(i%16), uint8(0), 4
			if i >= 16 {
				first, last, size = uint8(1+i%15), uint8(1+i*7%15), 8
			}
			at, data := lowMemory.Plus(8*i), r.data(size)
			gets = append(gets, r.Send(withEnables(r.getTLP(at, size), first, last)))
			r.Send(withEnables(r.putTLP(at, data), first, last))
			copy(want[8*i:], sieve(data, old[8*i:], last<<4|first))
		}
		for i, get := range gets {
			whole := get.Whole()
			r.completes(get, spec.StatusSC, whole.ByteCount, whole.LowerAddr, sieve(old[8*i:][:get.Size()], zeros(8), get.LastBE<<4|get.FirstBE))
		}
		r.holds(lowMemory, want)
	}},
	{"largest-put", anyUnit, "§requests: puts of max_payload bytes arrive whole, back to back", func(r *caseRig) {
		const total = 16 << 10
		data := r.data(total)
		for offset := 0; offset < total; offset += r.Params.MaxPayload {
			r.Put(lowMemory.Plus(offset), data[offset:][:r.Params.MaxPayload])
		}
		r.holds(lowMemory, data)
	}},
	{"split-largest", anyUnit, "§requests: a get is answered whole if it fits MPS, and else cut at the last RCB boundary that fits", func(r *caseRig) {
		data := r.seed(lowMemory, 512)
		r.setLink(narrowLink)
		r.returnsIn(r.Get(lowMemory.Plus(0x24), 128), data[0x24:], piece{128, 128, 0x24})
		r.returnsIn(r.Get(lowMemory.Plus(0x24), 132), data[0x24:], piece{92, 132, 0x24}, piece{40, 40, 0})
		r.returnsIn(r.Get(lowMemory.Plus(0x44), 252), data[0x44:], piece{124, 252, 0x44}, piece{128, 128, 0x40})
		r.setLink(host.Link{MaxPayload: 128, RCB: 128})
		r.returnsIn(r.Get(lowMemory.Plus(0x44), 252), data[0x44:], piece{60, 252, 0x44}, piece{128, 192, 0}, piece{64, 64, 0})
	}},
	{"split-every-mps", anyUnit, "§requests: splitting follows the current MPS and RCB", func(r *caseRig) {
		data := r.seed(lowMemory, 4096)
		for mps := spec.MinPayload; mps <= r.Params.MaxPayload; mps *= 2 {
			for _, rcb := range []int{64, 128} {
				r.setLink(host.Link{MaxPayload: mps, RCB: rcb})
				var want replies
				for _, offset := range []int{0, 0x3E, 0x41, 0x7C} {
					size := min(2*mps+offset%7, 4096-offset)
					want.add(r.Get(lowMemory.Plus(offset), size), data[offset:][:size])
				}
				r.returnAll(want)
			}
		}
	}},
	{"long-gets-in-a-row", anyUnit, "§order, §requests: gets that memory answers faster than the link takes their completions each return their own data", func(r *caseRig) {
		data := r.seed(lowMemory, host.Page4K)
		var want replies
		for i := range 36 {
			want.add(r.Get(lowMemory.Plus(4*i), len(data)-4*i), data[4*i:])
		}
		r.returnAll(want)
	}},
	{"completion-header", anyUnit, "§requests: completions echo requester, tag, TC, RO and NS, and IDO only with LINK_CTL.IDO; they carry LINK_CTL.ID, and have TD, EP, TH and AT 0", func(r *caseRig) {
		data := r.seed(lowMemory, 256)
		r.FailPage(0)
		for _, ido := range []bool{false, true} {
			link := narrowLink
			link.IDO = ido
			r.setLink(link)
			for i := range uint8(8) {
				r.Device.ID = spec.SID(0x0101) << i
				dress := func(t *tlp) { t.TC, t.Attr, t.TD, t.TH = i, 7-i, true, i%2 == 0 }
				get := r.Send(rig.With(r.getTLP(lowMemory, len(data)), dress))
				swap := r.Send(rig.With(r.atomicTLP(pcie_tlp.Swap, lowMemory, data[:8]), dress))
				r.returnAll(replies{{get, data}, {swap, data[:8]}})
				r.refuses(spec.RegUnsupported, rig.With(withAT(poisoned(r.getTLP(lowMemory, 8)), atReserved), dress))
				r.aborted(r.Send(rig.With(r.getTLP(rig.Direct(0), 8), dress)))
				r.counted(spec.RegMemErrors, 1)
				r.returns(r.Send(rig.With(r.getTLP(doorbell, 0), func(t *tlp) { t.Attr = 7 - i })), nil)
			}
		}
	}},
	{"processing-hints", anyUnit, "§requests: a get with TH has every byte enabled; a put with TH keeps its enables; PH is no part of the address", func(r *caseRig) {
		data := r.seed(lowMemory, 16)
		steered := func(t tlp, first, last uint8) tlp {
			return r.Send(rig.With(withEnables(t, first, last), func(t *tlp) { t.TH, t.PH = true, 3 }))
		}
		r.returnsIn(steered(r.getTLP(lowMemory, 4), 0, 0), data, piece{4, 4, 0})
		r.returnsIn(steered(r.getTLP(lowMemory, 4), 0b0100, 0b1001), data, piece{4, 4, 0})
		r.returnsIn(steered(r.getTLP(lowMemory.Plus(4), 12), 0b0010, 0), data[4:], piece{12, 12, 4})
		put := steered(r.putTLP(lowMemory, r.data(4)), 0b0110, 0)
		r.holds(lowMemory, sieve(put.Payload, data, 0b0110))
	}},
	{"digest-bit", anyUnit, "§ports: TD is ignored, as the link has removed the digest", func(r *caseRig) {
		put := rig.With(r.putTLP(lowMemory, r.data(8)), func(t *tlp) { t.TD = true })
		r.Send(put)
		r.dropsMalformed(r.withPayload(put, 12))
		r.holds(lowMemory, put.Payload)
	}},
	{"zero-length", anyUnit, "§requests, §active-pages: a zero-length get returns a zero DW, and a zero-length put changes nothing", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		data := r.seed(page, 8)
		r.Send(withEnables(r.putTLP(page, r.data(4)), 0, 0))
		r.returnsIn(r.Get(page.Plus(4), 0), zeros(4), piece{4, 1, 4})
		r.holds(page, data)
		r.faults(r.Put(r.Page(pteR), nil), spec.FaultWriteDenied)
	}},
}
