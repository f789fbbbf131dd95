package host

import (
	"cmp"
	"fmt"

	"github.com/aakit/aakit/spec"
)

// DomainConfig describes an address space that devices can share.
type DomainConfig struct {
	ID          uint16
	Levels      int  // 3, 4 or 5; 0 is the most that the unit supports
	PassThrough bool // no tables: devices use host addresses
	Active      bool // AAE: leaves may be active pages
	HideFaults  bool // FPD
}

// Domain is an I/O address space and its paging tables.
type Domain struct {
	host   *Host
	config DomainConfig
	top    Table
}

// NewDomain returns an empty address space.
func (h *Host) NewDomain(c DomainConfig) (*Domain, error) {
	const fewest = 1 + spec.LevelsAboveAW
	most := h.params.MaxAW() + spec.LevelsAboveAW
	c.Levels = cmp.Or(c.Levels, most)
	if c.Levels < fewest || c.Levels > most {
		return nil, fmt.Errorf("levels is %d, but with iova_bits = %d it must be %d to %d", c.Levels, h.params.IOVABits, fewest, most)
	}
	d := &Domain{host: h, config: c, top: Table{Level: c.Levels}}
	if c.PassThrough {
		return d, nil
	}
	var err error
	d.top.Addr, err = h.Pool.Alloc(Page4K)
	return d, err
}

// Config returns what the domain was made with, Levels filled in.
func (d *Domain) Config() DomainConfig { return d.config }

// ContextEntry returns the two words that Attach writes.
func (d *Domain) ContextEntry() (lo, hi uint64) {
	c := d.config
	lo = spec.CtxP.Mask() | spec.CtxFPD.If(c.HideFaults) | d.top.Addr
	if c.PassThrough {
		lo |= spec.CtxTT.Put(spec.TTPassThrough)
	}
	return lo, spec.CtxAW.Put(uint64(c.Levels-spec.LevelsAboveAW)) | spec.CtxAAE.If(c.Active) | spec.CtxDID.Put(uint64(c.ID))
}

// Attach puts a device in the domain, taking it out of any other.
func (d *Domain) Attach(device spec.SID) error {
	lo, hi := d.ContextEntry()
	return d.host.setContext(device, d, lo, hi)
}

// Detach makes a device's context entry absent.
func (h *Host) Detach(device spec.SID) error { return h.setContext(device, nil, 0, 0) }

// setContext writes a context entry, and invalidates what the old one may have
// left in the caches (§invalidation).
func (h *Host) setContext(device spec.SID, d *Domain, lo, hi uint64) error {
	addr, err := h.ContextEntryAddr(device)
	if err != nil {
		return err
	}
	old := h.devices[device]
	h.devices[device] = d
	if err := h.WriteWords(addr, lo, hi); err != nil || old == nil {
		return err
	}
	return h.Invalidate(DeviceContext(old.config.ID, device, 0), DomainPages(old.config.ID))
}

// RootTable returns the address of the root table, allocating it if need be.
func (h *Host) RootTable() (uint64, error) {
	if h.contexts == nil {
		root, err := h.Pool.Alloc(Page4K)
		if err != nil {
			return 0, err
		}
		h.root, h.contexts, h.devices = root, map[uint8]uint64{}, map[spec.SID]*Domain{}
	}
	return h.root, nil
}

// RootEntryAddr returns where a device's root entry lies.
func (h *Host) RootEntryAddr(device spec.SID) (uint64, error) {
	root, err := h.RootTable()
	return RootEntryIn(root, device), err
}

// ContextEntryAddr returns where a device's context entry lies. It gives the
// device's bus a context table if it has none.
func (h *Host) ContextEntryAddr(device spec.SID) (uint64, error) {
	rootEntry, err := h.RootEntryAddr(device)
	if err != nil {
		return 0, err
	}
	contexts, ok := h.contexts[device.Bus()]
	if !ok {
		if contexts, err = h.Pool.Alloc(Page4K); err != nil {
			return 0, err
		}
		h.contexts[device.Bus()] = contexts
		err = h.WriteWords(rootEntry, contexts|spec.RootP.Mask())
	}
	return ContextEntryIn(contexts, device), err
}

// RootEntryIn returns where a device's entry lies in any root table.
func RootEntryIn(table uint64, device spec.SID) uint64 {
	return table + spec.RootBytes*uint64(device.Bus())
}

// ContextEntryIn returns where a device's entry lies in any context table.
func ContextEntryIn(table uint64, device spec.SID) uint64 {
	return table + spec.ContextBytes*uint64(device.DevFn())
}
