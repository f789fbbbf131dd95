package probe

import (
	"encoding/binary"

	"github.com/aakit/aakit/internal/regmap"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

const nic spec.SID = 0x0309

const (
	mainDomain = 0x1207

	plain    = host.R | host.W
	redirect = host.WL | host.WLD

	poolSize = 1 << 24
	tags     = 1 << 10
)

// system is the software and the device around the unit. The driver waits for
// the unit to be quiet, and the device does not.
type system struct {
	host          *host.Host
	domain        *host.Domain
	iovas, frames host.Allocator
	tag           uint16
	memErrors     uint64 // what MEM_ERRORS should read
}

// page is a page as the device addresses it and as the host does.
type page struct{ iova, addr uint64 }

// newSystem takes over a unit that is fresh from reset. Its driver uses memory from pool on.
func (r *rig) newSystem(unit dut.Unit, pool uint64) {
	r.system = system{host: host.New(unit), iovas: host.NewAllocator(0x4000_0000, 1<<37), frames: host.NewAllocator(0x12_3450_0000, 1<<37)}
	r.host.Pool = host.NewAllocator(pool, poolSize)
}

// drive fails the probe if the driver has found the unit at fault.
func (r *rig) drive(err error) {
	if err != nil {
		r.settle() // if the error is the harness's, it comes again here
		r.expect(false, "the driver gave up: %v", err)
	}
}

// address is drive for the driver's methods that return one.
func (r *rig) address(addr uint64, err error) uint64 {
	r.drive(err)
	return addr
}

// start turns translation on, with Active Access if the unit has it. Waits and parked flushes then have no limit.
func (r *rig) start(o host.Options) {
	o.Active = r.p.Logs > 0
	r.domain = r.newDomain(host.DomainConfig{ID: mainDomain, Active: o.Active})
	r.drive(r.domain.Attach(nic))
	r.drive(r.host.Enable(o))
	r.drive(r.host.SetWaitLimit(0))
	r.forget()
}

func (r *rig) newDomain(c host.DomainConfig) *host.Domain {
	d, err := r.host.NewDomain(c)
	r.drive(err)
	return d
}

func (r *rig) log(number int, c host.LogConfig) *host.Log {
	l, err := r.host.EnableLog(number, c)
	r.drive(err)
	return l
}

func (r *rig) frame() uint64 { return r.address(r.frames.Alloc(host.Page4K)) }

// unmapped returns a fresh I/O address.
func (r *rig) unmapped() uint64 { return r.address(r.iovas.Alloc(host.Page4K)) }

// page maps a fresh page, whose log is log 0.
func (r *rig) page(rights host.Rights) page { return r.mapped(host.Mapping{Rights: rights}) }

// plainPages maps n fresh pages that can be read and written.
func (r *rig) plainPages(n int) []page {
	pages := make([]page, n)
	for i := range pages {
		pages[i] = r.page(plain)
	}
	return pages
}

// mapped maps a 4K page, at fresh addresses where m has none.
func (r *rig) mapped(m host.Mapping) page {
	if m.IOVA == 0 {
		m.IOVA = r.unmapped()
	}
	if m.Addr == 0 {
		m.Addr = r.frame()
	}
	r.drive(r.domain.Map(m))
	return page{m.IOVA, m.Addr}
}

// entry is the address of the paging entry for a page at a level.
func (r *rig) entry(at page, level int) uint64 { return r.address(r.domain.EntryAddr(at.iova, level)) }

// load and store are a CPU's accesses to memory, which take no time.

func (r *rig) load(addr uint64) uint64 {
	var word [8]byte
	r.must(r.racing.ReadMem(addr, word[:]))
	return binary.LittleEndian.Uint64(word[:])
}

func (r *rig) store(addr, word uint64) {
	r.must(r.racing.WriteMem(addr, binary.LittleEndian.AppendUint64(nil, word)))
}

// enqueue adds descriptors to a queue of the least size, and starts the write to IQT.
// The driver's own idea of the tail is then out of date.
func (r *rig) enqueue(descriptors ...host.Descriptor) {
	base, slot := r.read(spec.RegIQA, 8), spec.QueueSlot.Get(r.read(spec.RegIQT, 8))
	for _, d := range descriptors {
		r.store(base+slot*spec.DescriptorBytes, d[0])
		r.store(base+slot*spec.DescriptorBytes+8, d[1])
		slot = (slot + 1) % spec.QueueMinSlots
	}
	r.post(spec.RegIQT, 4, spec.QueueSlot.Put(slot))
}

// The commands that invalidate every context, every page, and the page that IVA names.
var (
	allContexts = spec.CcmdICC.Put(1) | spec.CcmdCIRG.Put(spec.GranGlobal)
	allPages    = spec.IotlbIVT.Put(1) | spec.IotlbIIRG.Put(spec.GranGlobal)
	onePage     = spec.IotlbIVT.Put(1) | spec.IotlbIIRG.Put(spec.GranSelective) | spec.IotlbDID.Put(mainDomain)
)

// signal is a wait descriptor that sets IWC and raises the invalidation event.
var signal = host.Descriptor{spec.DescIsWait | spec.WaitDescIF.Mask()}

func (r *rig) nextTag() uint16 {
	r.tag = (r.tag + 1) % tags
	return r.tag
}

func (r *rig) put(iova uint64, size int) { r.send(pcie_tlp.NewPut(nic, iova, make([]byte, size))) }

func (r *rig) get(iova uint64, size int) pcie_tlp.TLP {
	return r.send(pcie_tlp.NewGet(nic, r.nextTag(), iova, size))
}

// add sends an 8-byte FetchAdd of 1.
func (r *rig) add(iova uint64) pcie_tlp.TLP {
	return r.send(pcie_tlp.NewAtomic(pcie_tlp.FetchAdd, nic, r.nextTag(), iova, pcie_tlp.Operands(8, 1)))
}

// interrupt sends a device's interrupt.
func (r *rig) interrupt() { r.put(spec.InterruptBase, pcie_tlp.DW) }

// returned expects a get of 8 bytes to have succeeded, and returns them.
func (r *rig) returned(get pcie_tlp.TLP) uint64 {
	return binary.LittleEndian.Uint64(r.ends(get, spec.StatusSC).Payload)
}

// name is that of the register at an offset.
func (r *rig) name(offset uint32) string { return regmap.Name(r.p, offset) }

// reaches expects a get to return what is in a page's frame.
func (r *rig) reaches(at page) {
	r.store(at.addr, at.addr)
	get := r.get(at.iova, 8)
	r.settle()
	got := r.returned(get)
	r.expect(got == at.addr, "%v read the frame at %#x, not the one at %#x", get, got, at.addr)
}

// fill leaves no room in a ring of the least size, by puts to a page that redirects to it.
func (r *rig) fill(mailbox page) {
	const record = spec.MinPayload
	for range 1 << spec.MinLogSize / record {
		r.put(mailbox.iova, record-spec.RecordHeaderBytes)
	}
	r.forget()
}
