package host

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/tables"
)

// The sizes of a page.
const (
	Page4K = spec.PageSize
	Page2M = Page4K << spec.LevelBits
	Page1G = Page2M << spec.LevelBits
)

// Rights is the bits of a leaf that say what becomes of a request
// (§active-pages). A put on a page with WL and without W is redirected.
type Rights uint8

// The bits of Rights, which lie as in a paging entry.
const (
	R   Rights = 1 << iota // gets reach memory
	W                      // puts reach memory
	WL                     // log puts
	WLD                    // with their data
	RL                     // log gets
	RLD                    // with the data returned
	FL                     // flush page
)

// Mapping is a run of pages of one size that are consecutive in both address spaces.
type Mapping struct {
	IOVA     uint64
	Addr     uint64 // in host memory
	Size     uint64 // 0 is one page
	PageSize uint64 // 0 is Page4K
	Rights   Rights // written as given, even if the unit will fault on them
	Log      int    // the log of an active page
}

// Leaf returns the entry of the mapping's first page.
func (m Mapping) Leaf() uint64 {
	return m.Addr | uint64(m.Rights) | spec.PtePS.If(m.PageSize > Page4K) | spec.PteIUID.Put(uint64(m.Log))
}

// Map adds a mapping where there is none. The unit caches no absent entry, so
// nothing is invalidated.
func (d *Domain) Map(m Mapping) error {
	level, err := d.check(&m)
	if err != nil {
		return err
	}
	if at, ok := d.top.firstMapped(m.IOVA, m.IOVA+m.Size); ok {
		return fmt.Errorf("I/O address %#x is already mapped", at)
	}
	return d.writeLeaves(m, level)
}

// Remap replaces whatever is mapped in m's range, and invalidates it.
func (d *Domain) Remap(m Mapping) error {
	level, err := d.check(&m)
	if err != nil {
		return err
	}
	if err := d.clear(m.IOVA, m.Size); err != nil {
		return err
	}
	if err := d.writeLeaves(m, level); err != nil {
		return err
	}
	return d.Invalidate(m.IOVA, m.Size)
}

// Unmap removes the pages of a range, and invalidates them. It refuses to cut a large page.
func (d *Domain) Unmap(iova, size uint64) error {
	if err := d.checkRange(iova, size, Page4K); err != nil {
		return err
	}
	if err := d.clear(iova, size); err != nil {
		return err
	}
	return d.Invalidate(iova, size)
}

// Invalidate drops a range from the IOTLB, by the smallest aligned block that
// holds it or, if that is too large for one command, with the whole domain.
func (d *Domain) Invalidate(iova, size uint64) error {
	first, last := iova>>spec.PageShift, (iova+size-1)>>spec.PageShift
	for mask := 0; mask <= spec.MaxAddressMask; mask++ {
		if first>>mask == last>>mask {
			return d.host.Invalidate(Pages(d.config.ID, first>>mask<<mask<<spec.PageShift, mask))
		}
	}
	return d.host.Invalidate(DomainPages(d.config.ID))
}

// Width is how many bits the domain's I/O addresses have.
func (d *Domain) Width() int { return int(tables.Shift(d.config.Levels + 1)) }

// check fills in m's defaults, and returns the level of its leaves.
func (d *Domain) check(m *Mapping) (level int, err error) {
	switch m.PageSize {
	case 0, Page4K:
		level, m.PageSize = 1, Page4K
	case Page2M:
		level = 2
	case Page1G:
		level = 3
	default:
		return 0, fmt.Errorf("the page size is %#x, but must be 4K, 2M or 1G", m.PageSize)
	}
	m.Size = cmp.Or(m.Size, m.PageSize)
	if err := d.checkRange(m.IOVA, m.Size, m.PageSize); err != nil {
		return 0, err
	}
	switch haw := d.host.params.HAW; {
	case m.Addr%m.PageSize != 0:
		return 0, fmt.Errorf("host address %#x is not a multiple of the page size, %#x", m.Addr, m.PageSize)
	case !fits(m.Addr, m.Size, haw):
		return 0, fmt.Errorf("%#x bytes at host address %#x do not fit in haw = %d bits", m.Size, m.Addr, haw)
	case uint(m.Log)>>spec.PteIUID.Width() != 0:
		return 0, fmt.Errorf("log number %d does not fit in an entry's %d bits", m.Log, spec.PteIUID.Width())
	}
	return level, nil
}

func (d *Domain) checkRange(iova, size, pageSize uint64) error {
	switch width := d.Width(); {
	case d.config.PassThrough:
		return errors.New("a pass-through domain has no tables to map in")
	case iova%pageSize != 0:
		return fmt.Errorf("I/O address %#x is not a multiple of the page size, %#x", iova, pageSize)
	case size == 0 || size%pageSize != 0:
		return fmt.Errorf("size %#x is not a positive multiple of the page size, %#x", size, pageSize)
	case !fits(iova, size, width):
		return fmt.Errorf("%#x bytes at I/O address %#x do not fit in the %d bits of a %d-level table", size, iova, width, d.config.Levels)
	}
	return nil
}

// fits reports whether a range lies below 2^bits.
func fits(addr, size uint64, bits int) bool { return addr < 1<<bits && size <= 1<<bits-addr }
