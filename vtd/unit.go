// Package vtd is the remapping half of the golden model: VT-d's legacy mode
// with Active Access's bits in its entries. It walks and caches the tables,
// decides rights, records faults, runs invalidations and holds VT-d's
// registers. It knows nothing of TLPs or logs.
//
// Section and step numbers refer to docs/architecture.md.
package vtd

import "github.com/aakit/aakit/spec"

// Bus is what a Unit is wired to.
type Bus interface {
	// Load reads the aligned 64-bit word at addr; ok is false if memory fails.
	Load(addr uint64) (word uint64, ok bool)
	// Store writes the aligned 32-bit word at addr. A failure goes unnoticed.
	Store(addr uint64, word uint32)
	// Interrupt sends a message.
	Interrupt(addr uint64, data uint32)
}

// Options are the choices that are not parameters of the hardware.
type Options struct {
	// Policy is how the IOTLB picks the entry to replace.
	Policy Policy
	// OnEntry, if set, is told each table entry that Translate uses.
	OnEntry func(Entry)
	// OnStale, if set, turns the stale-entry check on and takes its reports.
	OnStale func(Stale)
}

// Counters are the translation's performance counters.
type Counters struct {
	ContextHits, ContextMisses uint64
	IOTLBHits, IOTLBMisses     uint64 // of the requests that reached step 5
	WalkReads                  uint64 // root, context and paging entries
}

// Unit is a remapping unit. It is not safe for concurrent use.
type Unit struct {
	params  spec.Params
	options Options
	bus     Bus
	walker  walker
	survey  *survey // of the stale-entry check, if it is on
	// unwatched says that a hit has no effect but on the counters.
	unwatched bool
	state
}

// state is everything that changes. Its fields, and those of the types in it,
// are exported so that encoding/gob can save them.
type state struct {
	Regs      registers
	Faults    faultLog
	Queue     queue
	Extension bool // AA_CTL.EN

	Contexts contextCache
	Small    cache // 4K leaves
	Large    cache // 2M and 1G leaves
	Upper    cache // level-2 entries that point to a table
	Counts   Counters
	Shadow   shadow
}

// New returns a unit as it is after reset. The parameters must be valid.
func New(p spec.Params, bus Bus, options Options) *Unit {
	u := &Unit{params: p, options: options, bus: bus}
	u.walker = walker{bus: bus, beyond: ^uint64(0) << p.HAW, maxAW: uint64(p.MaxAW()), onEntry: options.OnEntry}
	if options.OnStale != nil {
		u.survey = newSurvey(u.walker)
	}
	u.unwatched = options.OnEntry == nil && options.OnStale == nil && options.Policy != LRU
	u.state = state{
		Faults:   faultLog{Records: make([][2]uint64, p.FaultRecords), Event: event{Masked: true}},
		Queue:    queue{Event: event{Masked: true}},
		Contexts: contextCache{Lines: make([]contextLine, p.ContextEntries)},
		Small:    newCache(p.IOTLBSets, p.IOTLBWays, options.Policy),
		Large:    newCache(1, p.LargeEntries, options.Policy),
		Upper:    newCache(p.WalkEntries, 1, RoundRobin),
	}
	return u
}

// Translating reports whether translation is on.
func (u *Unit) Translating() bool { return spec.GstsTES.IsSet(u.Regs.Status) }

// ExtensionOn reports whether contexts with AAE are active.
func (u *Unit) ExtensionOn() bool { return u.Extension }

// SetExtension follows a write to AA_CTL.EN. A change empties the caches.
func (u *Unit) SetExtension(on bool) {
	if on != u.Extension {
		u.Extension = on
		u.emptyCaches()
	}
}

// Counters returns the counts since reset.
func (u *Unit) Counters() Counters { return u.Counts }

// hostAddr cuts addr to the bits that the memory port has.
func (u *Unit) hostAddr(addr uint64) uint64 { return addr &^ u.walker.beyond }

// deviceAddr cuts addr to the bits that the widest table has.
func (u *Unit) deviceAddr(addr uint64) uint64 { return addr & (1<<u.params.IOVABits - 1) }

// InInterruptRange reports whether addr is in 0xFEEx_xxxx.
func InInterruptRange(addr uint64) bool {
	return addr>>spec.InterruptShift == spec.InterruptBase>>spec.InterruptShift
}
