package probe

import (
	"encoding/binary"

	"github.com/aakit/aakit/internal/regmap"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

const nic spec.SID = 0x0309

const (
	mainDomain = 0x1207

	plain      = host.R | host.W
	redirect   = host.WL | host.WLD
	everything = plain | redirect | host.RL | host.RLD

	poolSize = 1 << 24
)

// start turns translation on, with Active Access if the unit has it. Waits and parked flushes then have no limit.
func (r *timedRig) start(o host.Options) {
	o.Active = r.Params.Logs > 0
	if r.scalable {
		r.Scalable()
	}
	r.Enter(host.DomainConfig{ID: mainDomain, Active: o.Active, TrackDirty: r.scalable}, nic)
	r.Must(r.Host.Enable(o))
	r.Must(r.Host.SetWaitLimit(0))
	r.forget()
}

// plainPages maps n fresh pages that can be read and written.
func (r *timedRig) plainPages(n int) []rig.Place {
	pages := make([]rig.Place, n)
	for i := range pages {
		pages[i] = r.Page(plain)
	}
	return pages
}

// enqueue adds descriptors to a queue of the least size, starts the write to IQT, and returns
// the address of the first. The driver's own idea of the tail is then out of date.
func (r *timedRig) enqueue(descriptors ...host.Descriptor) (first uint64) {
	iqa, slot := r.Read(spec.RegIQA, 8), spec.QueueSlot.Get(r.Read(spec.RegIQT, 8))
	base := iqa & spec.IqaBase.Mask()
	first = base + slot*spec.DescriptorBytes
	for _, d := range descriptors {
		r.Store(base+slot*spec.DescriptorBytes, d[:]...)
		slot = (slot + 1 + spec.IqaDW.Get(iqa)) % spec.QueueMinSlots
	}
	r.post(spec.RegIQT, 4, spec.QueueSlot.Put(slot))
	return first
}

// The commands that invalidate every context, every page, and the page that IVA names.
var (
	allContexts = spec.CcmdICC.Put(1) | spec.CcmdCIRG.Put(spec.GranGlobal)
	allPages    = spec.IotlbIVT.Put(1) | spec.IotlbIIRG.Put(spec.GranGlobal)
	onePage     = spec.IotlbIVT.Put(1) | spec.IotlbIIRG.Put(spec.GranSelective) | spec.IotlbDID.Put(mainDomain)
)

// invalidated returns a test of whether the invalidation in CCMD or IOTLB has ended.
func (r *timedRig) invalidated(register uint32) func() bool {
	busy := map[uint32]spec.Field{spec.RegCCMD: spec.CcmdICC, spec.RegIOTLB: spec.IotlbIVT}[register]
	return func() bool { return !busy.IsSet(r.Read(register, 8)) }
}

// invalidateBy writes a command to CCMD or IOTLB, and waits for its end.
func (r *timedRig) invalidateBy(register uint32, command uint64) {
	r.Write64(register, command)
	r.until("the invalidation's end", r.invalidated(register))
}

// interruptRange is where a device's interrupts go.
var interruptRange = rig.Direct(spec.InterruptBase)

func zeros(n int) []byte { return make([]byte, n) }

// interrupt sends a device's interrupt.
func (r *timedRig) interrupt() { r.Put(interruptRange, zeros(pcie_tlp.DW)) }

// returned expects a get of 8 bytes to have succeeded, and returns them.
func (r *timedRig) returned(get pcie_tlp.TLP) uint64 {
	return binary.LittleEndian.Uint64(r.ends(get, spec.StatusSC).Payload)
}

// name is that of the register at an offset.
func (r *timedRig) name(offset uint32) string { return regmap.Name(r.Params, offset) }

// reaches expects a get to return what is in a page's frame.
func (r *timedRig) reaches(at rig.Place) {
	r.Store(at.Addr, at.Addr)
	get := r.Get(at, 8)
	r.untilQuiet()
	got := r.returned(get)
	r.expect(got == at.Addr, "%v read the frame at %#x, not the one at %#x", get, got, at.Addr)
}

// fill leaves no room in a ring of the least size, by puts to a page that redirects to it.
func (r *timedRig) fill(mailbox rig.Place) {
	const record = spec.MinPayload
	for range 1 << spec.MinLogSize / record {
		r.Put(mailbox, zeros(record-spec.RecordHeaderBytes))
	}
	r.forget()
}
