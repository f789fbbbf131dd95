// Package vtd is the remapping half of the golden model: VT-d with Active
// Access's bits in its entries. It translates requests, remaps interrupts,
// records faults, runs invalidations, queues page requests and holds VT-d's registers.
// It knows nothing of logs or of the TLPs of requests, and leaves the formats of the tables to package tables.
// Unit.Translate is the place to start reading.
//
// Citations name pages of docs/architecture, and step numbers refer to §translation.
package vtd

import (
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd/internal/cache"
	"github.com/aakit/aakit/vtd/internal/stale"
	"github.com/aakit/aakit/vtd/tables"
)

// Bus is what a Unit is wired to.
type Bus interface {
	tables.Memory
	// Store writes the aligned 32-bit word at addr. A failure goes unnoticed.
	Store(addr uint64, word uint32)
	// Write writes within a page, and reports false if memory fails it.
	Write(addr uint64, data []byte) bool
	// Swap replaces the aligned 64-bit word at addr, undivided, unless another master
	// has changed it from old since the Load before. If memory fails, ok is false.
	Swap(addr, old, updated uint64) (swapped, ok bool)
	// Interrupt sends a message.
	Interrupt(addr uint64, data uint32)
	// Message sends a TLP to a device. It keeps no slice.
	Message(tlp []byte)
}

// Policy is how the IOTLB picks the entry to replace.
type Policy uint8

// The replacement policies. The RTL has RoundRobin.
const (
	RoundRobin = Policy(cache.RoundRobin) // each set's ways in turn, valid or not
	LRU        = Policy(cache.LRU)        // an empty way, or else the one used longest ago
	Random     = Policy(cache.Random)     // any way, from a generator with a fixed seed
)

// String names the policy.
func (p Policy) String() string { return nameOf([]string{"round-robin", "lru", "random"}, p) }

// Options are the choices that are not parameters of the hardware.
type Options struct {
	Policy Policy
	// OnEntry, if set, is told each table entry that Translate uses.
	OnEntry func(tables.Entry)
	// OnStale, if set, turns the stale-entry check on and takes its reports.
	OnStale func(Stale)
}

// Counters are the translation's performance counters.
type Counters struct {
	ContextHits, ContextMisses uint64
	IOTLBHits, IOTLBMisses     uint64 // of the requests that reached step 5
	WalkReads                  uint64 // entries of every table but the interrupt table
}

// Unit is a remapping unit. It is not safe for concurrent use.
type Unit struct {
	params      spec.Params
	options     Options
	bus         Bus
	walker      *tables.Walker
	shortWalker *tables.Walker // starts below the upper entries that are cached

	// Scratch space, so that nothing is allocated.
	path       tables.Path // of the latest miss
	scratch    [spec.WideDescriptorBytes / 8]uint64
	encoded    [spec.PageRequestBytes]byte // a message, or a descriptor of the page request queue
	fresh      stale.Lookup                // of the stale-entry check
	freshRoute tables.Remapping

	regs          registers
	root          tables.Root
	interruptRoot tables.InterruptRoot
	faults        faultState
	queue         queue
	devices       devices
	pages         pageQueue
	id            spec.SID
	counts        Counters

	contexts cache.Contexts
	small    cache.Leaves // 4K leaves
	large    cache.Leaves // 2M and 1G leaves
	upper    cache.Upper
	routes   cache.Routes
	shadow   *stale.Shadow // all that any cache might hold; nil unless the stale-entry check is on
}

// New returns a unit as it is after reset. The parameters must be valid.
func New(p spec.Params, bus Bus, options Options) *Unit {
	u := &Unit{
		params: p, options: options, bus: bus, walker: tables.NewWalker(p, bus),
		faults:   faultState{Records: make([][2]uint64, p.FaultRecords), Event: event{Masked: true}},
		queue:    queue{Event: event{Masked: true}},
		devices:  devices{Limit: spec.DeviceLimitReset},
		pages:    pageQueue{Event: event{Masked: true}},
		contexts: cache.NewContexts(p.ContextEntries),
		small:    cache.NewLeaves(p.IOTLBSets, p.IOTLBWays, cache.Policy(options.Policy)),
		large:    cache.NewLeaves(1, p.LargeEntries, cache.Policy(options.Policy)),
		upper:    cache.NewUpper(p, options.OnEntry != nil),
	}
	u.shortWalker = u.walker.With(&u.upper)
	if options.OnStale != nil {
		u.shadow = stale.New()
	}
	return u
}

// Translating reports whether translation is on.
func (u *Unit) Translating() bool { return u.regs.Translating }

// Root returns where the unit's walks start.
func (u *Unit) Root() tables.Root { return u.root }

// SetExtension follows a write to AA_CTL.EN. A change empties the caches.
func (u *Unit) SetExtension(on bool) {
	if on != u.root.Extension {
		u.root.Extension = on
		u.emptyCaches()
	}
}

// Counters returns the counts since reset.
func (u *Unit) Counters() Counters { return u.counts }

// hostAddr cuts addr to the bits that the memory port has.
func (u *Unit) hostAddr(addr uint64) uint64 { return addr & (1<<u.params.HAW - 1) }

// deviceAddr cuts addr to the bits that the widest table has.
func (u *Unit) deviceAddr(addr uint64) uint64 { return addr & (1<<u.params.IOVABits - 1) }
