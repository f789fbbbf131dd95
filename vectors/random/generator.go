package random

import (
	"slices"

	"github.com/aakit/aakit/spec"
)

// generator makes one case.
type generator struct {
	*dice
	*port
	mix mixes

	memory memory
	link   link
	aims   aims
	queue  queue

	domains    []*domain
	domainIDs  []uint64
	devices    []*device  // those that belong to a domain
	strangers  []spec.SID // those whose root or context entry is bad
	buses      []*bus
	rootTable  uint64
	pages      []*page
	flushPages []*page
	logs       []*log

	levels  uint64 // GCMD's TE and QIE
	repairs []repair
	drill   drill // due in place of the next burst
}

// repair undoes a disturbance, once some more bursts have felt it.
type repair struct {
	bursts int
	do     func()
}

func newGenerator(d *dice, p *port, profile *Profile) *generator {
	g := &generator{dice: d, port: p, link: newLink(p.params)}
	g.bind(profile.tables)
	return g
}

func (g *generator) run(requests int) error {
	g.setUp()
	for requests > 0 && g.err == nil {
		n := min(g.mix.bursts.draw().roll(g.dice), requests)
		if d := g.drill; d != nil && !g.waiting() {
			g.drill = nil
			d(n)
		} else {
			g.burst(n)
		}
		requests -= n
		g.interlude()
	}
	g.finish()
	return g.err
}

func (g *generator) setUp() {
	g.note("set up")
	g.write4(spec.RegWaitLimit, 0)
	g.layOutMemory()
	g.chooseLogs()
	g.buildDomains()
	g.buildDevices()
	g.buildPages()
	for _, l := range g.logs {
		g.setUpLog(l)
	}
	g.setEvents()
	if g.oneIn(2) {
		g.setLink()
	}
	if g.oneIn(2) {
		g.toggleQueue()
	}
	if g.placeRoot(); g.oneIn(4) {
		g.drill = g.beforeRoot
	} else {
		g.takeRoot(spec.TTMLegacy)
	}
	g.write4(spec.RegAACtl, spec.AACtlEN.Mask())
	g.setLevel(spec.GcmdTE, true)
	g.note("traffic")
}

// burst sends n requests back to back.
func (g *generator) burst(n int) {
	steady := g.mix.variety.draw()
	g.mix.requests.hold(steady && !g.oneIn(3))
	g.mix.targets.hold(steady && !g.oneIn(3))
	g.mix.lengths.hold(steady && g.oneIn(2))
	g.mix.offsets.hold(steady && g.oneIn(2))
	g.aims.hot[g.IntN(len(g.aims.hot))] = pick(g.dice, g.pages...)
	g.quiesce()
	for range n {
		g.mix.requests.draw()()
	}
	g.quiesce()
}

// quiesce reads a register. That keeps two bursts from running into each other,
// and shows what the host's last write set going before more requests join in.
func (g *generator) quiesce() {
	g.expect(pick[uint32](g.dice, spec.RegFSTS, spec.RegMalformed, spec.RegUnsupported, spec.RegMemErrors), 4)
}

// interlude is what the host does between two bursts.
func (g *generator) interlude() {
	for i := range g.repairs {
		g.repairs[i].bursts--
	}
	g.repairs = slices.DeleteFunc(g.repairs, func(r repair) bool {
		if r.bursts == 0 {
			r.do()
		}
		return r.bursts == 0
	})
	for range g.IntN(4) {
		g.act(g.mix.host)
	}
	g.serveWaits()
	g.retire()
}

// act draws something for the host to do, and names it in a comment.
func (g *generator) act(m *mix[func()]) {
	do := m.draw()
	g.note(m.names[m.last])
	do()
}

// later has do called after one to three more bursts. A repair must not ask for another.
func (g *generator) later(do func()) {
	g.repairs = append(g.repairs, repair{pick(g.dice, 1, 1, 2, 3), do})
}

// laterStill has do called after every repair that has been asked for.
func (g *generator) laterStill(do func()) {
	g.repairs = append(g.repairs, repair{g.between(3, 4), do})
}

// finish lets every request end, and reads the state that they leave.
func (g *generator) finish() {
	g.note("finish")
	for g.waiting() && g.err == nil {
		g.consumeAll(g.waitedOn())
	}
	for _, l := range g.logs {
		g.consumeAll(l)
		g.expect(l.reg(spec.LogCtl), 8)
		g.expect(l.doorbell(spec.DoorbellArm), 8)
	}
	for _, offset := range []uint32{spec.RegMalformed, spec.RegUnsupported, spec.RegPoisoned, spec.RegIgnored, spec.RegMemErrors} {
		g.expect(offset, 4)
	}
	g.takeFaults()
}
