package probe

import (
	"encoding/binary"
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

var orderProbes = []Probe{
	{Name: "behind-interrupt", Doc: "§3: no request but a put with RO has its turn until a device's interrupt has left, while registers and invalidations go on", Steady: true, run: behindInterrupt},
	{Name: "put-behind-get", Doc: "§3: a get returns nothing of a later put, however long its read is held up", run: putBehindGet},
	{Name: "fence-behind-record", Doc: "§3: a fence or a device's interrupt comes only once earlier records are published", Logs: 1, run: fenceBehindRecord},
}

// with returns a request after a change to it.
func with(t pcie_tlp.TLP, change func(*pcie_tlp.TLP)) pcie_tlp.TLP {
	change(&t)
	return t
}

func relaxed(t *pcie_tlp.TLP) { t.Attr |= pcie_tlp.AttrRO }

// laterRequests returns one of each kind that must wait for an interrupt. The page is plain.
func (r *rig) laterRequests(at page) []pcie_tlp.TLP {
	put, get := pcie_tlp.NewPut(nic, at.iova, []byte{1}), pcie_tlp.NewGet(nic, r.nextTag(), at.iova, 8)
	atomic := pcie_tlp.NewAtomic(pcie_tlp.FetchAdd, nic, r.nextTag(), at.iova, pcie_tlp.Operands(8, 1))
	to := func(iova uint64) func(*pcie_tlp.TLP) { return func(t *pcie_tlp.TLP) { t.Addr = iova } }
	fence := pcie_tlp.NewGet(nic, r.nextTag(), at.iova, 0)
	list := []pcie_tlp.TLP{
		put, get, atomic, fence, with(get, relaxed), with(atomic, relaxed), with(fence, to(spec.InterruptBase)),
		pcie_tlp.NewPut(nic, spec.InterruptBase, []byte{1, 0, 0, 0}),
		with(put, func(t *pcie_tlp.TLP) { t.Attr, t.TC = pcie_tlp.AttrIDO|pcie_tlp.AttrNS, 1 }),
		with(put, func(t *pcie_tlp.TLP) { t.Requester = ^nic }), // faults
		with(get, to(r.unmapped())),
		with(put, func(t *pcie_tlp.TLP) { t.EP = true }),
		with(get, func(t *pcie_tlp.TLP) { t.AT = spec.ATReserved }),
		with(put, func(t *pcie_tlp.TLP) { t.LastBE = pcie_tlp.AllBytes }), // malformed
		{Type: pcie_tlp.Msg, Requester: nic},
	}
	if r.p.Logs > 0 {
		r.log(0, host.LogConfig{})
		flushPage, logged := r.page(host.FL), r.page(redirect|host.RL)
		list = append(list, with(get, to(flushPage.iova)), with(put, to(logged.iova)), with(get, to(logged.iova)))
	}
	return list
}

// turnSigns lists all that a request's turn can change, but for the pulse of the interrupt before it.
func (r *rig) turnSigns() []uint64 {
	signs := []uint64{uint64(r.count("aw")), uint64(r.count("tx_cpl")), uint64(max(r.count("irq"), 1)), uint64(max(r.count("posted_done"), 1))}
	for _, offset := range []uint32{spec.RegMalformed, spec.RegUnsupported, spec.RegPoisoned, spec.RegIgnored, spec.RegFSTS, spec.DoorbellReg(0, spec.DoorbellTail)} {
		r.hold("irq")
		signs = append(signs, r.read(offset, 4))
	}
	return signs
}

func behindInterrupt(r *rig) {
	const stallCycles = 300
	r.start(host.Options{Queue: true})
	at := r.page(plain)
	for _, later := range r.laterRequests(at) {
		r.forget()
		before := r.turnSigns()
		r.interrupt()
		r.send(later)
		r.wait(stallCycles)
		r.expect(slices.Equal(r.turnSigns(), before), "%v had its turn while an earlier interrupt was held up", later)
		r.release()
		r.settle()
		r.expect(!slices.Equal(r.turnSigns(), before), "%v never had its turn", later)
		r.release()
		r.clearFaults()
	}

	// Meanwhile a page can be moved. A put with RO may reach either frame, and the get behind it only the new one.
	const value = 0x0123_4567_89AB_CDEF
	r.reaches(at)
	r.forget()
	r.hold("irq")
	r.interrupt()
	r.send(with(pcie_tlp.NewPut(nic, at.iova+8, binary.LittleEndian.AppendUint64(nil, value)), relaxed))
	get := r.get(at.iova, 8)
	r.wait(stallCycles)
	moved := r.move(at)
	r.invalidateEachWay(at, "irq")
	r.store(moved.addr, moved.addr)
	r.release()
	r.settle()
	r.expect(r.returned(get) == moved.addr, "%v read memory before an earlier interrupt had left", get)
	r.expect((r.load(at.addr+8) == value) != (r.load(moved.addr+8) == value), "a put with RO behind an interrupt was not written exactly once")
}

func putBehindGet(r *rig) {
	const stallCycles = 200
	r.start(host.Options{})
	at := r.page(plain)
	alias := r.mapped(host.Mapping{Addr: at.addr, Rights: plain})
	for _, channel := range []string{"ar", "r", "tx_cpl"} {
		for _, put := range []pcie_tlp.TLP{
			pcie_tlp.NewPut(nic, at.iova, make([]byte, 8)),
			with(pcie_tlp.NewPut(nic, alias.iova, make([]byte, 8)), relaxed),
		} {
			r.reaches(alias)
			r.reaches(at)
			r.stall(stallCycles, []string{channel})
			get := r.get(at.iova, 8)
			r.send(put)
			r.settle()
			r.expect(r.returned(get) == at.addr && r.load(at.addr) == 0, "with %s stalled, %v passed the get before it, or was lost", channel, put)
		}
	}
}

func fenceBehindRecord(r *rig) {
	const stallCycles = 200
	r.start(host.Options{})
	r.log(0, host.LogConfig{})
	at := r.page(plain | host.WL)
	for n, c := range []struct {
		channel string
		request func()
	}{
		{"tx_cpl", func() { r.get(at.iova, 0) }},
		{"tx_cpl", func() { r.get(spec.InterruptBase, 0) }},
		{"irq", r.interrupt},
	} {
		r.forget()
		r.stall(stallCycles, []string{"b"})
		r.put(at.iova, 4)
		c.request()
		r.until("a transfer on "+c.channel, func() bool { return r.count(c.channel) > 0 })
		tail := r.read(spec.DoorbellReg(0, spec.DoorbellTail), 4)
		r.expect(tail == uint64(n+1)*spec.RecordHeaderBytes, "%s moved while TAIL was %#x, short of an earlier record", c.channel, tail)
	}
}
