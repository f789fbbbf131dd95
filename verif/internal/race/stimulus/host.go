package stimulus

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/rig"
)

// The host memory that pages are mapped to. No frame is given out twice, so an
// access to an old one shows.
const (
	frameBase  = 0x1_0000_0000
	frameBytes = 0x10_0000_0000
)

// The I/O address space, which is laid out alike in both domains.
const (
	smallPages = 8           // 4K pages, under two level-1 tables
	largeIOVA  = 0x4000_0000 // one 2M page
	flushIOVA  = 0x80_0000   // a flush page for each log
	absentIOVA = 0x90_0000   // never mapped
	maxLogs    = 3

	deviceVectors = 0x100 // where in the interrupt range devices write, apart from the unit's own messages
)

// machine is what a reset wipes.
type machine struct {
	*rig.Rig
	domains [2]*host.Domain
	pages   [2][]host.Mapping // of each domain; one without rights is absent
	devices []spec.SID
	logs    []*host.Log
	queue   bool
}

func (g *generator) boot(p spec.Params) {
	g.note("The host sets up its tables and logs.")
	g.Rig = rig.Record(p, g.relay).Rig
	g.Host.Pool = g.pool
	g.queue, g.devices = g.percent(50), []spec.SID{0x0100, 0x0101, 0x0208}
	for _, number := range g.Perm(g.Params.Logs)[:min(g.Params.Logs, 1+g.IntN(maxLogs))] {
		g.addLog(number)
	}
	for n := range g.domains {
		g.addDomain(n)
	}
	for n, device := range g.devices {
		g.Must(g.domains[n%len(g.domains)].Attach(device))
	}
	g.Must(g.Host.Enable(host.Options{Queue: g.queue, Active: true}))
	g.Must(g.Host.SetWaitLimit(pick(g, 0, 0, 0, 100+g.Uint32N(100), 400+g.Uint32N(800)))) // the limit after reset would take too long
	g.AimEvents()
	g.emit(vectors.Step{Op: vectors.WaitQuiet})
}

func (g *generator) addLog(number int) {
	g.logs = append(g.logs, g.EnableLog(number, host.LogConfig{
		Start: -(spec.RecordAlign * g.Uint32N(512)), // so that the counters wrap
		Drop:  g.percent(35), Notify: g.percent(50),
		Interrupt: host.Message{Addr: spec.InterruptBase, Data: 0x100 + uint32(number)},
		Threshold: pick[uint32](g, 0, 64, 200, 1024, 1<<20),
	}))
}

func (g *generator) addDomain(n int) {
	d := g.NewDomain(host.DomainConfig{ID: uint16(n + 1), Levels: pick(g, 0, 3), Active: true})
	g.domains[n] = d
	for page := range uint64(smallPages) {
		iova := host.Page2M - smallPages/2*host.Page4K + page*host.Page4K
		g.pages[n] = append(g.pages[n], host.Mapping{IOVA: iova, PageSize: host.Page4K})
	}
	g.pages[n] = append(g.pages[n], host.Mapping{IOVA: largeIOVA, PageSize: host.Page2M})
	for page := range g.pages[n] {
		m := &g.pages[n][page]
		g.newFrame(m)
		g.newRights(m)
		g.Must(d.Map(*m))
	}
	for page, l := range g.logs {
		g.Must(d.Map(host.Mapping{IOVA: flushIOVA + uint64(page)*host.Page4K, Rights: host.FL, Log: l.Number()}))
	}
}

func (g *generator) newFrame(m *host.Mapping) {
	m.Addr = g.Address(g.frames.AllocAligned(m.PageSize, m.PageSize))
}

func (g *generator) newRights(m *host.Mapping) {
	const both, puts, gets = host.R | host.W, host.WL | host.WLD, host.RL | host.RLD
	m.Rights, m.Log = pick(g, both, both, both, both, both, host.R, host.W), 0
	if len(g.logs) > 0 && g.percent(g.activePages) {
		m.Rights = pick(g, both|puts|gets, both|puts|gets, both|puts, both|host.WL|host.RL, host.R|puts, puts|host.RL)
		m.Log = pick(g, g.logs...).Number()
	}
}

// remapPage changes a leaf in one write, and then invalidates it if it was present.
func (g *generator) remapPage() {
	d, m := g.choosePage()
	wasPresent := m.Rights != 0
	switch {
	case wasPresent && g.percent(15):
		m.Rights = 0
	case wasPresent && g.percent(25):
		g.newRights(m)
	default:
		g.newFrame(m)
		g.newRights(m)
	}
	g.note("The host remaps %#x in domain %d.", m.IOVA, d.Config().ID)
	if g.writeLeaf(d, m); g.percent(50) { // at once, or in the window before the invalidation
		g.request()
	}
	if wasPresent {
		g.invalidatePage(d, m)
	}
}

// mendPage has puts fault on a leaf, and gives it W while they may be in flight, with no invalidation.
func (g *generator) mendPage() {
	d, m := g.choosePage()
	page := g.page
	puts := func() {
		for range 1 + g.IntN(3) {
			g.page = page
			g.send(g.put())
		}
	}
	g.note("The host makes %#x in domain %d read-only, and soon mends it.", m.IOVA, d.Config().ID)
	m.Rights, m.Log = host.R, 0
	g.newFrame(m)
	g.writeLeaf(d, m)
	g.flowing = false // a get would let the unit cache the leaf
	g.invalidatePage(d, m)
	puts()
	g.pause()
	m.Rights |= host.W
	g.writeLeaf(d, m)
	puts()
	g.flowing = true
}

// choosePage picks a page of a domain, and turns the traffic to it.
func (g *generator) choosePage() (*host.Domain, *host.Mapping) {
	n := g.IntN(len(g.domains))
	g.page = g.busyPage()
	return g.domains[n], &g.pages[n][g.page]
}

func (g *generator) writeLeaf(d *host.Domain, m *host.Mapping) {
	level, leaf := 1, m.Leaf()
	if m.PageSize == host.Page2M {
		level = 2
	}
	if m.Rights == 0 {
		leaf = 0
	}
	g.Store(g.Address(d.EntryAddr(m.IOVA, level)), leaf)
}

func (g *generator) invalidatePage(d *host.Domain, m *host.Mapping) {
	id, pagesLog2 := d.Config().ID, g.IntN(3)
	if m.PageSize == host.Page2M {
		pagesLog2 = spec.LevelBits
	}
	ignored := pick(g, 0, 0, g.Uint64()) << g.Params.IOVABits
	pages := host.Pages(id, m.IOVA&^(host.Page4K<<pagesLog2-1)|ignored, pagesLog2)
	g.invalidate(pick(g, pages, pages, pages, host.DomainPages(id), host.AllPages()))
}

// invalidate uses the registers at times even if the queue is on.
func (g *generator) invalidate(d host.Descriptor) {
	if g.percent(20) {
		g.Must(g.Host.InvalidateByRegister(d))
	} else {
		g.Invalidate(d)
	}
}

func (g *generator) moveDevice() {
	device := pick(g, g.devices...)
	g.note("The host moves %v.", device)
	if g.percent(20) {
		g.Must(g.Host.Detach(device))
	}
	g.Must(pick(g, g.domains[:]...).Attach(device))
}

func (g *generator) handle() {
	g.emit(vectors.Step{Op: vectors.LogConsume, Addr: uint64(pick(g, g.logs...).Number()), Value: pick[uint64](g, 1, 1, 2, 5, 1000)})
}

func (g *generator) clearStatus() { g.Must(pick(g, g.logs...).ClearStatus()) }

func (g *generator) restartLog() {
	l := pick(g, g.logs...)
	g.note("The host disables log %d, and enables it anew.", l.Number())
	g.Must(l.Disable())
	if g.percent(50) {
		g.pause()
	}
	g.Must(l.Enable())
}

// contend has a CPU add to the counter of the latest atomic a few times, in both domains.
func (g *generator) contend() {
	for range 1 + g.IntN(4) {
		for _, pages := range g.pages {
			c := g.counter
			g.emit(vectors.Step{Op: vectors.MemAdd, Addr: pages[c.page].Addr + c.offset, Size: c.size, Value: 1 + g.Uint64N(1<<16)})
		}
		g.emit(vectors.Step{Op: vectors.Wait, Value: 1 + g.Uint64N(12)})
	}
}
