package probe

import (
	"encoding/binary"
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var orderProbes = []Probe{
	{Name: "behind-interrupt", Doc: "§order: no request but a put with RO has its turn until a device's interrupt has left, while registers and invalidations go on", Steady: true, run: behindInterrupt},
	{Name: "put-behind-get", Doc: "§order: a get returns nothing of a later put, however long its read is held up", run: putBehindGet},
	{Name: "fence-behind-record", Doc: "§order: a fence or a device's interrupt comes only once earlier records are published", Logs: 1, run: fenceBehindRecord},
}

func relaxed(t *pcie_tlp.TLP) { t.Attr |= pcie_tlp.AttrRO }

// laterRequests returns one of each kind that must wait for an interrupt. The page is plain.
func (r *timedRig) laterRequests(at rig.Place) []pcie_tlp.TLP {
	put, get := r.Device.Put(at.IOVA, []byte{1}), r.Device.Get(at.IOVA, 8)
	atomic := r.Device.Atomic(pcie_tlp.FetchAdd, at.IOVA, pcie_tlp.Operands(8, 1))
	to := func(iova uint64) func(*pcie_tlp.TLP) { return func(t *pcie_tlp.TLP) { t.Addr = iova } }
	fence := r.Device.Get(at.IOVA, 0)
	list := []pcie_tlp.TLP{
		put, get, atomic, fence, rig.With(get, relaxed), rig.With(atomic, relaxed), rig.With(fence, to(spec.InterruptBase)),
		r.Device.Put(spec.InterruptBase, []byte{1, 0, 0, 0}),
		rig.With(put, func(t *pcie_tlp.TLP) { t.Attr, t.TC = pcie_tlp.AttrIDO|pcie_tlp.AttrNS, 1 }),
		rig.With(put, func(t *pcie_tlp.TLP) { t.Requester = ^nic }), // faults
		rig.With(get, to(r.Unmapped().IOVA)),
		rig.With(put, func(t *pcie_tlp.TLP) { t.EP = true }),
		rig.With(get, func(t *pcie_tlp.TLP) { t.AT = spec.ATReserved }),
		rig.With(put, func(t *pcie_tlp.TLP) { t.LastBE = pcie_tlp.AllBytes }), // malformed
		{Type: pcie_tlp.Msg, Requester: nic},
	}
	if r.Params.Logs > 0 {
		r.EnableLog(0, host.LogConfig{})
		flushPage, logged := r.Page(host.FL), r.Page(redirect|host.RL)
		list = append(list, rig.With(get, to(flushPage.IOVA)), rig.With(put, to(logged.IOVA)), rig.With(get, to(logged.IOVA)))
	}
	return list
}

// turnSigns lists all that a request's turn can change, but for the pulse of the interrupt before it.
func (r *timedRig) turnSigns() []uint64 {
	signs := []uint64{uint64(r.count("aw")), uint64(r.count("tx_cpl")), uint64(max(r.count("irq"), 1)), uint64(max(r.count("posted_done"), 1))}
	for _, offset := range []uint32{spec.RegMalformed, spec.RegUnsupported, spec.RegPoisoned, spec.RegIgnored, spec.RegFSTS, spec.DoorbellReg(0, spec.DoorbellTail)} {
		r.hold("irq")
		signs = append(signs, r.Read32(offset))
	}
	return signs
}

func behindInterrupt(r *timedRig) {
	const stallCycles = 300
	r.start(host.Options{Queue: true})
	at := r.Page(plain)
	for _, later := range r.laterRequests(at) {
		r.forget()
		before := r.turnSigns()
		r.interrupt()
		r.Send(later)
		r.wait(stallCycles)
		r.expect(slices.Equal(r.turnSigns(), before), "%v had its turn while an earlier interrupt was held up", later)
		r.release()
		r.untilQuiet()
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
	r.Send(rig.With(r.Device.Put(at.IOVA+8, binary.LittleEndian.AppendUint64(nil, value)), relaxed))
	get := r.Get(at, 8)
	r.wait(stallCycles)
	r.expect(r.count("posted_done") == 0, "posted_done pulsed for an interrupt that had not left")
	moved := r.Move(at)
	r.invalidateEachWay(at, "irq")
	r.Store(moved.Addr, moved.Addr)
	r.release()
	r.untilQuiet()
	r.expect(r.returned(get) == moved.Addr, "%v read memory before an earlier interrupt had left", get)
	r.expect((r.Load(at.Addr+8) == value) != (r.Load(moved.Addr+8) == value), "a put with RO behind an interrupt was not written exactly once")
}

func putBehindGet(r *timedRig) {
	const stallCycles = 200
	r.start(host.Options{})
	at := r.Page(plain)
	alias := r.Mapped(host.Mapping{Addr: at.Addr, Rights: plain})
	for _, channel := range []string{"ar", "r", "tx_cpl"} {
		for _, put := range []pcie_tlp.TLP{
			r.Device.Put(at.IOVA, make([]byte, 8)),
			rig.With(r.Device.Put(alias.IOVA, make([]byte, 8)), relaxed),
		} {
			r.reaches(alias)
			r.reaches(at)
			r.stall(stallCycles, []string{channel})
			get := r.Get(at, 8)
			r.Send(put)
			r.untilQuiet()
			r.expect(r.returned(get) == at.Addr && r.Load(at.Addr) == 0, "with %s stalled, %v passed the get before it, or was lost", channel, put)
		}
	}
}

func fenceBehindRecord(r *timedRig) {
	const stallCycles = 200
	r.start(host.Options{})
	r.EnableLog(0, host.LogConfig{})
	at := r.Page(plain | host.WL)
	for n, c := range []struct {
		channel string
		request func()
	}{
		{"tx_cpl", func() { r.Get(at, 0) }},
		{"tx_cpl", func() { r.Get(interruptRange, 0) }},
		{"irq", r.interrupt},
	} {
		r.forget()
		r.stall(stallCycles, []string{"b"})
		r.Put(at, zeros(4))
		c.request()
		r.until("a transfer on "+c.channel, func() bool { return r.count(c.channel) > 0 })
		tail := r.Read32(spec.DoorbellReg(0, spec.DoorbellTail))
		r.expect(tail == uint64(n+1)*spec.RecordHeaderBytes, "%s moved while TAIL was %#x, short of an earlier record", c.channel, tail)
	}
}
