package suites

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/rig"
)

// exchange sends a TLP and expects its completion, both as literal bytes, so
// that a mistake shared by the encoder and the unit shows.
func (r *caseRig) exchange(request, completion []byte) {
	r.SendBytes(request)
	r.Emit(vectors.Step{Op: vectors.ExpectCpl, Data: completion})
}

// dws spells header DWs in wire order.
func dws(words ...uint32) (bytes []byte) {
	for _, w := range words {
		bytes = append(bytes, byte(w>>24), byte(w>>16), byte(w>>8), byte(w))
	}
	return bytes
}

// linkBugs has a case for each kind of bug that other PCIe cores are known to have had.
var linkBugs = []testCase{
	{"byte-count-across-pieces", anyUnit, "§requests: each piece's byte count is what is still owed, less the bytes not enabled at both ends", func(r *caseRig) {
		r.setLink(narrowLink)
		data := r.seed(lowMemory.Plus(0x13), 299)
		r.returnsIn(r.Get(lowMemory.Plus(0x13), 299), slices.Concat(zeros(3), data, zeros(2)), piece{112, 299, 0x13}, piece{128, 190, 0}, piece{64, 62, 0})
	}},
	{"lower-address-repeated", anyUnit, "§requests: a later piece has its own lower address", func(r *caseRig) {
		r.setLink(narrowLink)
		data := r.seed(lowMemory.Plus(0x5C), 300)
		r.returnsIn(r.Get(lowMemory.Plus(0x5C), 300), data, piece{100, 300, 0x5C}, piece{128, 200, 0x40}, piece{72, 72, 0x40})
	}},
	{"zero-length-lower-address", anyUnit, "§requests: a zero-length get's completion has byte count 1 and the DW's own lower address", func(r *caseRig) {
		r.seed(lowMemory.Plus(0xF4), 4)
		r.exchange(dws(0x0000_0001, 0x0308_1100, 0x0000_80F4), dws(0x4A00_0001, 0x0000_0001, 0x0308_1174, 0))
	}},
	{"error-does-not-end-request", anyUnit, "§requests: no piece follows an error completion, and the next get is not disturbed", func(r *caseRig) {
		r.setLink(narrowLink)
		data := r.seed(lowMemory, 4096)
		r.FailReads(lowMemory.Addr)
		get, next := r.Get(lowMemory, 4096), r.Get(lowMemory.Plus(128), 256)
		r.completes(get, spec.StatusCA, 4096, 0, nil)
		r.returns(next, data[128:384])
		r.counted(spec.RegMemErrors, 1)
	}},
	{"attr-not-echoed", anyUnit, "§requests: a completion echoes TC, RO and NS, and IDO once LINK_CTL allows it", func(r *caseRig) {
		r.exchange(dws(0x0074_3001, 0x0308_220F, 0x0000_8000), dws(0x4A70_3001, 0x0000_0004, 0x0308_2200, 0))
		r.Write32(spec.RegLinkCtl, 0xBEEF_0010)
		r.exchange(dws(0x0074_3001, 0x0308_220F, 0x0000_8000), dws(0x4A74_3001, 0xBEEF_0004, 0x0308_2200, 0))
	}},
	{"ca-encoded-as-3", anyUnit, "§requests: CA is status 4, and UR status 1", func(r *caseRig) {
		r.FailPage(lowMemory.Addr)
		r.exchange(dws(0x0000_0002, 0x0308_33FF, 0x0000_8008), dws(0x0A00_0000, 0x0000_8008, 0x0308_3308))
		r.counted(spec.RegMemErrors, 1)
		r.exchange(dws(0x0100_0002, 0x0308_34FF, 0x0000_8008), dws(0x0B00_0000, 0x0000_2008, 0x0308_3408))
		r.counted(spec.RegUnsupported, 1)
	}},
	{"length-1024-as-zero", anyUnit, "§requests: Length 0 means 1024 DWs, and byte count 4096 is encoded as 0", func(r *caseRig) {
		data, mps := r.seed(lowMemory, 4096), r.Params.MaxPayload
		r.exchange(dws(0x0000_0000, 0x0308_44FF, 0x0000_8000), append(dws(0x4A00_0000|uint32(mps/4%1024), 0, 0x0308_4400), data[:mps]...))
		for sent := mps; sent < 4096; sent += mps {
			r.completes(pcie_tlp.NewGet(nic, 0x44, 0, 0), spec.StatusSC, 4096-sent, 0, data[sent:][:mps])
		}
		r.Note("so a put with Length 0 and no payload is short")
		r.dropsMalformed(r.withPayload(r.putTLP(lowMemory, data), 0))
	}},
	{"address-from-wrong-dw", anyUnit, "§requests: a 4 DW header has the high half of the address first", func(r *caseRig) {
		r.StoreBytes(rig.Direct(0x40_0000_0010), dws(0x1122_3344))
		r.StoreBytes(rig.Direct(0x10_0000_0040), dws(0x5566_7788))
		r.exchange(dws(0x2000_0001, 0x0308_550F, 0x0000_0040, 0x0000_0010), dws(0x4A00_0001, 0x0000_0004, 0x0308_5510, 0x1122_3344))
		r.SendBytes(dws(0x4000_0001, 0x0308_000F, 0x0000_0040, 0x0000_0010))
		r.holds(rig.Direct(0x40), dws(0x0000_0010))
	}},
	{"header-size-around-4g", anyUnit, "§requests: addresses on both sides of 4 GiB are distinct, and the 4 DW form is accepted below it", func(r *caseRig) {
		r.start()
		below := r.Mapped(host.Mapping{IOVA: 1<<32 - host.Page4K, Size: 2 * host.Page4K, Rights: pteR | pteW}).Plus(host.Page4K - 8)
		r.reaches(below)
		r.reaches(below.Plus(8))
		long := func(t *tlp) { t.FourDW = true }
		put := r.Send(rig.With(r.putTLP(below, r.data(8)), long))
		r.returns(r.Send(rig.With(r.getTLP(below, 8), long)), put.Payload)
		r.holds(below, put.Payload)
		r.denied(rig.Direct(0))
	}},
	{"request-at-page-edge", anyUnit, "§requests: a request may end at a page's edge, and not a byte past it", func(r *caseRig) {
		r.start()
		edge := r.Page(pteR | pteW).Plus(host.Page4K)
		for _, size := range []int{1, 4, 8, 128} {
			data := r.data(size)
			r.Put(edge.Plus(-size), data)
			r.returns(r.Get(edge.Plus(-size), size), data)
		}
		r.dropsMalformed(r.putTLP(edge.Plus(-1), r.data(2)), r.getTLP(edge.Plus(-4092), 4093))
		r.holds(edge, zeros(8))
		r.noFault()
	}},
	{"tag-cut-to-8-bits", anyUnit, "§requests: tags that differ only in bits 9:8 are distinct", func(r *caseRig) {
		data := r.seed(lowMemory, 16)
		var want replies
		for i := range 4 {
			want.add(r.Send(pcie_tlp.NewGet(nic, uint16(i<<8|0x5A), lowMemory.IOVA+4*uint64(i), 4)), data[4*i:][:4])
		}
		r.returnAll(want)
		r.exchange(dws(0x0080_0001, 0x0308_660F, 0x0000_9000), dws(0x4A80_0001, 0x0000_0004, 0x0308_6600, 0))
	}},
}
