package random

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

const (
	domainCount   = 6
	deviceCount   = 24 // half as many again as the default context cache holds
	strangerCount = 8
	busCount      = 4
	badBusCount   = 3
)

type domainKind int

const (
	active domainKind = iota
	plain
	passThrough
)

// domain is an address space. Its contexts agree in table, AW and AAE, as those
// that share a domain id must.
type domain struct {
	id      uint16
	kind    domainKind
	flipped bool // AAE is not what kind says
	top     *entry
	junk    uint64    // high bits of the table pointer, which pass-through ignores
	devices []*device // never empty
}

type device struct {
	sid    spec.SID
	bus    *bus
	domain *domain
}

type bus struct {
	number uint8
	table  uint64
	bad    bool // its root entry always is
}

func (b *bus) contextAddr(sid spec.SID) uint64 {
	return b.table + spec.ContextBytes*uint64(sid.DevFn())
}

func (g *generator) rootAddr(b *bus) uint64 { return g.rootTable + spec.RootBytes*uint64(b.number) }

func (g *generator) buildDomains() {
	for range domainCount + 1 { // the last id is for bad contexts
		g.domainIDs = append(g.domainIDs, g.fresh(spec.CtxDID.Width(), g.domainIDs))
	}
	for _, id := range g.domainIDs[:domainCount] {
		levels := g.between(1, g.params.MaxAW()) + spec.LevelsAboveAW
		g.domains = append(g.domains, &domain{
			id: uint16(id), kind: g.mix.domains.draw(), top: &entry{level: levels + 1, table: g.newPage()}, junk: g.aboveHost(),
		})
	}
}

func (g *generator) buildDevices() {
	var numbers, functions []uint64
	for i := range busCount + badBusCount {
		numbers = append(numbers, g.fresh(8, numbers))
		g.buses = append(g.buses, &bus{number: uint8(numbers[i]), table: g.newPage(), bad: i >= busCount})
	}
	// Every function appears on several buses.
	for range (deviceCount + strangerCount) / busCount {
		functions = append(functions, g.fresh(8, functions))
	}
	for i, place := range g.Perm(deviceCount + strangerCount) {
		b, d := g.buses[place%busCount], g.domains[i%domainCount]
		dev := &device{spec.SID(uint64(b.number)<<8 | functions[place/busCount]), b, d}
		if i < deviceCount {
			g.devices, d.devices = append(g.devices, dev), append(d.devices, dev)
			g.writeContext(dev)
		} else {
			g.strangers = append(g.strangers, dev.sid)
			g.writeBadContext(dev)
		}
	}
	for _, b := range g.buses[busCount:] {
		dev := &device{spec.SID(uint64(b.number)<<8 | functions[0]), b, g.domains[0]}
		g.strangers = append(g.strangers, dev.sid)
		g.writeBadContext(dev)
	}
}

func (g *generator) context(d *domain) (lo, hi uint64) {
	lo = spec.CtxP.Mask() | g.sometimes(6, spec.CtxFPD) | d.top.table
	hi = spec.CtxAW.Put(uint64(d.top.level-1-spec.LevelsAboveAW)) | spec.CtxDID.Put(uint64(d.id)) | spec.CtxIgnored.Put(g.Uint64())
	if d.kind == passThrough {
		lo |= spec.CtxTT.Put(spec.TTPassThrough) | d.junk
	}
	if (d.kind == plain) == d.flipped {
		hi |= spec.CtxAAE.Mask()
	}
	return lo, hi
}

func (g *generator) writeContext(dev *device) {
	lo, hi := g.context(dev.domain)
	g.store(dev.bus.contextAddr(dev.sid), lo, hi)
}

// writeBadContext writes a context with one or two faults, to try their order.
func (g *generator) writeBadContext(dev *device) {
	lo, hi := g.context(dev.domain)
	hi = spec.CtxDID.Set(hi, g.domainIDs[domainCount])
	for range pick(g.dice, 1, 1, 2) {
		switch g.IntN(5) {
		case 0:
			lo &^= spec.CtxP.Mask()
		case 1:
			if lo, hi = g.withReservedBit("CTX", lo, hi); lo >= g.hostTop() {
				lo = spec.CtxTT.Set(lo, spec.CtxTT.Get(lo)&^spec.TTPassThrough) // in which such a bit is none
			}
		case 2:
			lo |= spec.CtxTT.Put(1)
		case 3:
			hi = spec.CtxAW.Set(hi, uint64(pick(g.dice, 0, g.between(g.params.MaxAW()+1, 7))))
		case 4:
			lo, hi = 0, 0
		}
	}
	g.store(dev.bus.contextAddr(dev.sid), lo, hi)
}

// declared returns the bits of one word of a memory structure that are not reserved.
func declared(layout string, word int) uint64 {
	layouts := spec.Layouts()
	return layouts[slices.IndexFunc(layouts, func(l spec.Layout) bool { return l.Name == layout })].Mask(word)
}

// withReservedBit sets a reserved bit in a root or context entry.
func (g *generator) withReservedBit(layout string, lo, hi uint64) (uint64, uint64) {
	if g.oneIn(3) {
		return lo, hi | g.bitOf(^declared(layout, 1))
	}
	return lo | pick(g.dice, g.bitOf(^declared(layout, 0)), g.bit(g.params.HAW, 63)), hi
}

func (g *generator) writeRoot(b *bus, bad bool) {
	lo, hi := b.table|spec.RootP.Mask(), uint64(0)
	if bad {
		lo, hi = g.withReservedBit("ROOT", lo, hi)
		if g.oneIn(2) {
			lo = pick(g.dice, 0, b.table, lo&^spec.RootP.Mask())
		}
	}
	g.store(g.rootAddr(b), lo, hi)
}

// newRoot moves to another root table, which empties every cache. So a page
// may change without an invalidation, and the old table is spoiled.
func (g *generator) newRoot() {
	old := g.rootTable
	g.placeRoot()
	g.takeRoot(spec.TTMLegacy)
	g.must(g.steps.WriteMem(old, make([]byte, spec.PageSize)))
}

// placeRoot builds a root table, and names it in RTADDR.
func (g *generator) placeRoot() {
	g.rootTable = g.newPage()
	for _, b := range g.buses {
		g.writeRoot(b, b.bad)
	}
	g.write8(spec.RegRTADDR, g.rootTable|g.bits(spec.PageShift))
}

// takeRoot gives SRTP for the root table and a mode.
func (g *generator) takeRoot(mode uint64) {
	g.writeWide(spec.RegRTADDR, spec.RtaddrTTM.Set(g.rootTable|g.bits(spec.PageShift)|g.aboveHost(), mode))
	g.remapSilently()
	g.write4(spec.RegGCMD, g.levels|spec.GcmdSRTP.Mask())
}

// remapSilently changes a cached page, for a caller that will empty every cache next.
func (g *generator) remapSilently() {
	g.onRecentPage(func(p *page) { g.mapLeaf(p, pick(g.dice, g.memory.frames...)) })()
}

// recentDevice returns a device whose context is likely to be cached.
func (g *generator) recentDevice() *device { return g.deviceOf(g.dwell().sid) }

// deviceOf returns the device that a requester is, or for a stranger the first.
func (g *generator) deviceOf(sid spec.SID) *device {
	return g.devices[max(0, slices.IndexFunc(g.devices, func(dev *device) bool { return dev.sid == sid }))]
}

// invalidateContext follows a change to the context of a device that was in d.
func (g *generator) invalidateContext(dev *device, d *domain) {
	const functionBits = 3
	masked := g.IntN(functionBits + 1)
	near := dev.sid ^ spec.SID(g.bits(masked)<<(functionBits-masked))
	one := host.DeviceContext(d.id, near, masked)
	g.invalidate(pick(g.dice, one, one, host.DomainContexts(d.id), host.AllContexts()), host.DomainPages(d.id))
}

func (g *generator) moveDevice() {
	dev := g.recentDevice()
	if from := dev.domain; len(from.devices) > 1 {
		g.attach(dev, pick(g.dice, g.domains...))
		g.invalidateContext(dev, from)
	}
}

// attach moves a device out of a domain that has others, and invalidates nothing.
func (g *generator) attach(dev *device, to *domain) {
	dev.domain.devices = slices.DeleteFunc(dev.domain.devices, func(other *device) bool { return other == dev })
	dev.domain, to.devices = to, append(to.devices, dev)
	g.writeContext(dev)
}

func (g *generator) breakContext() {
	dev := g.recentDevice()
	g.writeBadContext(dev)
	g.invalidateContext(dev, dev.domain)
	g.later(func() {
		old := make([]byte, 1)
		g.must(g.model.ReadMem(dev.bus.contextAddr(dev.sid), old))
		g.writeContext(dev)
		if spec.CtxP.IsSet(uint64(old[0])) {
			g.invalidateAll()
		}
	})
}

func (g *generator) breakRoot() {
	b := g.recentDevice().bus
	set := func(bad bool) {
		g.writeRoot(b, bad)
		g.invalidateAll()
	}
	set(true)
	g.later(func() { set(false) })
}
