package suites

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

const logAll = pteR | pteW | pteWL | pteWLD | pteRL | pteRLD

// dirty fills the ring with bytes that are not zero, so that padding shows.
func (l *log) dirty() { l.r.seed(rig.Direct(l.Config().Base), ringBytes) }

var records = []testCase{
	{"header-bytes", oneLog, "§records: a record's fields lie at these bytes", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		l.dirty()
		page := r.Mapped(host.Mapping{IOVA: 0x76_5432_1000, Rights: pteW | pteWL | pteWLD})
		r.Send(rig.With(r.putTLP(page.Plus(0xA45), []byte{1, 2, 3, 4, 5}), func(t *tlp) { t.Tag = 0x2C3 }))
		r.memoryIs(l.Addr(0), slices.Concat([]byte{
			0x44, 0x1A, 0x32, 0x54, 0x76, 0, 0, 0, // addr
			0, 0, 0, 0, 64, 0, 8, 0, // seq, size, length
			8, 0, 0x08, 0x03, 0xC3, 0x02, 0x07, 0x12, // data_len, requester, tag, domain
			1, 1, 0x3E, 0, 0, 0, 0, 0, // kind, flags, be
			0, 1, 2, 3, 4, 5, 0, 0,
		}, zeros(24)), "the record")
		l.tailIs(64)
	}},
	{"put-sizes", oneLog, "§records: a put's data follows its header, with zeros up to a multiple of 32 bytes and no further", func(r *caseRig) {
		l := r.startLog(host.LogConfig{Size: 2 * ringBytes})
		ring := r.seed(rig.Direct(l.Config().Base), 2*ringBytes)
		var puts []tlp
		for i, size := range []int{4, 28, 32, 36, 60, 64, 68, 96, 124, 128} {
			puts = append(puts, r.Put(l.mailbox.Plus(4*i), r.data(size)))
		}
		l.redirected(append(puts, r.Put(l.mailbox, r.data(r.Params.MaxPayload)))...)
		r.memoryIs(l.Addr(l.end), ring[l.end:][:64], "the ring beyond TAIL")
		r.holds(l.mailbox, zeros(128))
	}},
	{"copied-puts", oneLog, "§records: a put with W and WLD reaches both memory and the ring, at any alignment, one record to a TLP", func(r *caseRig) {
		l := r.startLog(host.LogConfig{Size: 2 * ringBytes})
		at := r.Mapped(host.Mapping{Rights: pteW | pteWL | pteWLD, Size: 16 << 10})
		want, puts := zeros(16<<10), []tlp{}
		eachShape(func(offset, size int) {
			data := r.data(size)
			puts = append(puts, r.Put(at.Plus(offset), data))
			copy(want[offset:], data)
		})
		for _, put := range puts {
			l.logged(put, allowed, put.Payload)
		}
		l.published()
		r.holds(at, want)
	}},
	{"bytes-not-enabled", oneLog, "§records: bytes that were not enabled are zero in a record", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		page := l.page(logAll)
		old := r.seed(page, 8)
		get := r.Send(withEnables(r.getTLP(page, 8), 0b1010, 0b0101))
		r.returnsIn(get, sieve(old, zeros(8), 0b0101_1010), piece{8, 6, 1})
		l.logged(get, allowed, sieve(old, zeros(8), 0b0101_1010))
		put := r.Send(withEnables(r.putTLP(page, r.data(8)), 0b0110, 0b1001))
		l.logged(put, allowed, sieve(put.Payload, zeros(8), 0b1001_0110))
		long := r.Send(withEnables(r.putTLP(l.mailbox.Plus(4), r.data(68)), 0b1000, 0b0001))
		l.logged(long, notAllowed, slices.Concat(zeros(3), long.Payload[3:65], zeros(3)))
	}},
	{"enables-in-force", oneLog, "§records: be holds the enables in force, and tag the header's bits, when TH gives those fields another use", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		page := l.page(pteR | pteW | pteWL | pteRL)
		hint := func(t *tlp) { t.TH, t.PH, t.FirstBE, t.LastBE = true, 2, 0b0010, 0b0100 }
		for _, c := range []struct {
			request tlp
			be      byte
		}{
			{r.getTLP(page, 4), 0x0F}, {r.getTLP(page, 12), 0xFF},
			{r.atomicTLP(pcie_tlp.Swap, page, zeros(4)), 0x0F}, {r.atomicTLP(pcie_tlp.CAS, page, zeros(8)), 0xFF},
		} {
			sent := r.Send(rig.With(c.request, hint))
			r.returns(sent, zeros(sent.Whole().Size))
			r.memoryIs(l.Addr(l.end)+26, []byte{c.be}, "the record's be")
			l.logged(sent, allowed, nil)
		}
	}},
	{"gets", oneLog, "§records: a get makes one record of what was returned, however many completions answer it", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		l.dirty()
		r.setLink(narrowLink)
		page := l.page(logAll)
		data := r.seed(page, 4096)
		var want replies
		for _, c := range [][2]int{{0, 4096}, {0x3D, 300}, {0x7F, 2}, {0x1C, 36}, {4095, 1}} {
			want.add(r.Get(page.Plus(c[0]), c[1]), data[c[0]:][:c[1]])
		}
		r.returnAll(want)
		for _, each := range want {
			padded := zeros(each.get.Size())
			copy(padded[each.get.Whole().LowerAddr%4:], each.data)
			l.logged(each.get, allowed, padded)
		}
		l.published()
	}},
	{"atomics", oneLog, "§records: an atomic's record has its kind, its payload and then the old value, matched or not", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		l.dirty()
		at := l.page(logAll).Plus(0x30)
		for _, c := range []struct {
			op            pcie_tlp.Type
			payload, size int
		}{
			{pcie_tlp.FetchAdd, 4, 4}, {pcie_tlp.FetchAdd, 8, 8}, {pcie_tlp.Swap, 4, 4},
			{pcie_tlp.CAS, 8, 4}, {pcie_tlp.CAS, 16, 8}, {pcie_tlp.CAS, 32, 16},
		} {
			old := r.seed(at, c.size)
			atomic := r.Atomic(c.op, at, r.data(c.payload))
			r.returns(atomic, old)
			l.logged(atomic, allowed, slices.Concat(atomic.Payload, old))
		}
		l.published()
	}},
	{"failed-get", oneLog, "§records: a get that memory fails has FAILED, and zeros for what was not returned", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		l.dirty()
		r.setLink(narrowLink)
		page := l.page(logAll)
		data := r.seed(page, 384)
		r.FailReads(page.Addr + 0xC0)
		get := r.Get(page, 384)
		r.returnsIn(get, data, piece{128, 384, 0})
		r.completes(get, spec.StatusCA, 256, 0, nil)
		l.logged(get, failed, slices.Concat(data[:128], zeros(256)))
		bare := r.Get(r.Mapped(host.Mapping{Addr: page.Addr, Rights: pteR | pteRL}).Plus(0xC0), 4)
		r.aborted(bare)
		l.logged(bare, failed, nil)
		l.published()
		r.counted(spec.RegMemErrors, 2)
	}},
	{"failed-get-pieces", oneLog, "§records: the record of a failed get keeps just the pieces that were returned, wherever MPS and RCB cut them", func(r *caseRig) {
		l := r.startLog(host.LogConfig{Size: 1 << 20})
		page := l.page(logAll)
		data := r.seed(page, host.Page4K)
		for mps := spec.MinPayload; mps <= min(r.Params.MaxPayload, 1024); mps *= 2 {
			for _, rcb := range []int{64, 128} {
				r.setLink(host.Link{MaxPayload: mps, RCB: rcb})
				for _, bad := range []int{mps - 64, mps, mps + 64, 2*mps + 64} {
					r.FailReads(page.Addr + uint64(bad))
					for _, c := range []struct{ offset, size int }{{4, mps}, {0x24, mps + 4}, {0x44, mps}, {0x7C, 2 * mps}} {
						if c.offset < bad+64 && bad < c.offset+c.size {
							get := r.Get(page.Plus(c.offset), c.size)
							good := r.failsAt(get, data[c.offset:], bad-c.offset)
							l.logged(get, failed, slices.Concat(data[c.offset:][:good], zeros(c.size-good)))
							r.counted(spec.RegMemErrors, 1)
						}
					}
					r.Heal()
				}
			}
		}
	}},
	{"failed-atomic-and-put", oneLog, "§records: an atomic that memory fails has FAILED and no old value, and the log goes on with the next put", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		page := l.page(logAll)
		r.seed(page, 8)
		r.FailPage(page.Addr)
		add, post := r.Add(page), l.post()
		r.aborted(add)
		l.logged(add, failed, slices.Concat(add.Payload, zeros(8)))
		l.redirected(post)
		l.statusIs()
		r.counted(spec.RegMemErrors, 1)
	}},
	{"requesters", oneLog, "§records: records of several devices and domains share a log, each with its own names and its whole address", func(r *caseRig) {
		l := r.startLog(host.LogConfig{})
		l.posts(1)
		r.Enter(host.DomainConfig{ID: 0xEDF8, Active: true}, ^nic)
		top := r.Mapped(host.Mapping{IOVA: 1<<r.Params.IOVABits - host.Page4K, Rights: pteWL | pteWLD})
		l.redirected(r.Put(top.Plus(4092), r.data(4)))
	}},
}
