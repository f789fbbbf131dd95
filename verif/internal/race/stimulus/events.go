package stimulus

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
)

// An event is one of the unit's own two. Its message's data is the offset of its data register.
type event struct{ status, control, data, addr uint32 }

var (
	faultEvent        = event{spec.RegFSTS, spec.RegFECTL, spec.RegFEDATA, spec.RegFEADDR}
	invalidationEvent = event{spec.RegICS, spec.RegIECTL, spec.RegIEDATA, spec.RegIEADDR}
)

func (g *generator) writeReg(offset uint32, size int, value uint64) {
	g.fail(g.host.Unit().WriteReg(offset, size, value))
}

func (g *generator) setUpEvents() {
	for _, e := range []event{faultEvent, invalidationEvent} {
		g.writeReg(e.data, 4, uint64(e.data))
		g.writeReg(e.addr, 4, spec.InterruptBase)
	}
}

// maskEvent raises an event while irq is stalled, masks it, and reads its status or the mask back.
func (g *generator) maskEvent() {
	e, clear, raise := faultEvent, g.clearFaults, func() { g.send(pcie_tlp.NewGet(0, 0, absentIOVA, pcie_tlp.DW)) }
	if g.queue && g.percent(50) {
		e = invalidationEvent
		clear = func() { g.writeReg(spec.RegICS, 4, spec.IcsIWC.Mask()) }
		raise = func() { g.fail(g.host.Submit(host.Descriptor{spec.DescIsWait | spec.WaitDescIF.Mask()})) }
	}
	g.note("The host masks an event that may be in flight.")
	clear()
	g.writeReg(e.control, 4, 0)
	g.stallChannel("irq")
	raise()
	g.pause()
	g.writeReg(e.control, 4, spec.EventIM.Mask())
	maskBack := vectors.Step{Op: vectors.WaitReg, Addr: uint64(e.control), Size: 4, Value: spec.EventIM.Mask(), Ignore: spec.EventIP.Mask()}
	anyStatus := vectors.Step{Op: vectors.WaitReg, Addr: uint64(e.status), Size: 4, Ignore: 1<<16 - 1}
	g.emit(pick(g, maskBack, maskBack, anyStatus))
}

func (g *generator) clearFaults() {
	for n := range g.params.FaultRecords {
		g.emit(vectors.Step{Op: vectors.RegWrite, Addr: uint64(spec.FaultReg(n, spec.FrcdHi)), Size: 8, Value: spec.FrcdF.Mask()})
	}
	g.writeReg(spec.RegFSTS, 4, spec.FstsPFO.Mask())
}

// interrupt sends a device's interrupt, or a fence to its range, mostly while irq is stalled and with requests behind it.
func (g *generator) interrupt() {
	if g.percent(70) {
		g.stallChannel("irq")
	}
	for range 1 + g.IntN(2) {
		msi := pcie_tlp.NewPut(0, spec.InterruptBase+deviceVectors, g.bytes(pcie_tlp.DW))
		g.send(pick(g, msi, msi, msi, pcie_tlp.NewGet(0, 0, spec.InterruptBase, 0)))
		g.burst()
	}
}
