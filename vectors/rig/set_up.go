package rig

import (
	"cmp"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// NewDomain returns an empty address space.
func (r *Rig) NewDomain(c host.DomainConfig) *host.Domain {
	d, err := r.Host.NewDomain(c)
	r.Must(err)
	return d
}

// Enter puts a device in a new domain, and makes both the current ones.
func (r *Rig) Enter(c host.DomainConfig, device spec.SID) {
	r.Domain, r.Device.ID = r.NewDomain(c), device
	r.Must(r.Domain.Attach(device))
}

// EnableLog sets up and enables a log.
func (r *Rig) EnableLog(number int, c host.LogConfig) *host.Log {
	l, err := r.Host.EnableLog(number, c)
	r.Must(err)
	return l
}

// Invalidate carries out invalidations, through the queue if it is on.
func (r *Rig) Invalidate(descriptors ...host.Descriptor) { r.Must(r.Host.Invalidate(descriptors...)) }

// Place is a byte as a device addresses it and as the host does.
type Place struct{ IOVA, Addr uint64 }

// Plus is the place n bytes further on.
func (at Place) Plus(n int) Place { return Place{at.IOVA + uint64(n), at.Addr + uint64(n)} }

// Direct is the place of an address that is not translated.
func Direct(addr uint64) Place { return Place{addr, addr} }

// Fresh returns size bytes, aligned to a page size, that nothing has used or mapped.
func (r *Rig) Fresh(size, pageSize uint64) Place {
	return Place{r.Address(r.IOVAs.AllocAligned(size, pageSize)), r.Address(r.Frames.AllocAligned(size, pageSize))}
}

// Unmapped returns a fresh 4K page.
func (r *Rig) Unmapped() Place { return r.Fresh(host.Page4K, 0) }

// Page maps a fresh 4K page, whose log is log 0.
func (r *Rig) Page(rights host.Rights) Place { return r.Mapped(host.Mapping{Rights: rights}) }

// Mapped maps m, at fresh addresses where it has none.
func (r *Rig) Mapped(m host.Mapping) Place {
	at := r.Fresh(max(m.Size, m.PageSize, host.Page4K), m.PageSize)
	m.IOVA, m.Addr = cmp.Or(m.IOVA, at.IOVA), cmp.Or(m.Addr, at.Addr)
	r.Must(r.Domain.Map(m))
	return Place{m.IOVA, m.Addr}
}

// Move points a 4K leaf at fresh memory, and invalidates nothing.
func (r *Rig) Move(at Place) Place {
	at.Addr = r.Unmapped().Addr
	r.Store(r.Entry(at, 1), host.Mapping{Addr: at.Addr, Rights: host.R | host.W}.Leaf())
	return at
}

// RootEntry is the address of the current device's root entry.
func (r *Rig) RootEntry() uint64 { return r.Address(r.Host.RootEntryAddr(r.Device.ID)) }

// ContextEntry is the address of the current device's context entry.
func (r *Rig) ContextEntry() uint64 { return r.Address(r.Host.ContextEntryAddr(r.Device.ID)) }

// Entry is the address of the paging entry for a place at a level.
func (r *Rig) Entry(at Place, level int) uint64 { return r.Address(r.Domain.EntryAddr(at.IOVA, level)) }

// Levels is how many levels of tables the current domain has.
func (r *Rig) Levels() int { return r.Domain.Config().Levels }

// Event is the registers of one of the unit's own two events.
type Event struct{ Status, Control, Data, Addr uint32 }

// The unit's own events.
var (
	FaultEvent        = Event{spec.RegFSTS, spec.RegFECTL, spec.RegFEDATA, spec.RegFEADDR}
	InvalidationEvent = Event{spec.RegICS, spec.RegIECTL, spec.RegIEDATA, spec.RegIEADDR}
)

// Signal is a wait descriptor that sets IWC and raises the invalidation event.
var Signal = host.Descriptor{spec.DescIsWait | spec.WaitDescIF.Mask()}

// AimEvents gives each event a message, whose data is the offset of its data register.
func (r *Rig) AimEvents() {
	for _, e := range []Event{FaultEvent, InvalidationEvent} {
		r.Write32(e.Data, uint64(e.Data))
		r.Write32(e.Addr, spec.InterruptBase)
	}
}
