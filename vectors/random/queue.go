package random

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// queue is the driver's side of the invalidation queue.
type queue struct {
	base, slots, tail uint64
	statusPage        uint64
	stopped           bool // on an error that is yet to be repaired
}

func (q *queue) slotAddr(slot uint64) uint64 { return q.base + spec.DescriptorBytes*slot }

func (g *generator) queueRuns() bool { return spec.GcmdQIE.IsSet(g.levels) && !g.queue.stopped }

// invalidate has the descriptors complete when it returns.
func (g *generator) invalidate(descriptors ...host.Descriptor) {
	if !g.queueRuns() || g.oneIn(6) {
		g.Must(g.Host.InvalidateByRegister(descriptors...))
		return
	}
	for _, d := range descriptors {
		if spec.DescType.Get(d[0]) == spec.DescIsIotlb {
			d[0] |= g.sometimes(2, spec.IotlbDescDW) | g.sometimes(2, spec.IotlbDescDR)
		}
		g.enqueue(d)
	}
	if g.oneIn(8) {
		g.enqueue(g.interruptEntries())
	}
	if !g.oneIn(4) {
		g.enqueue(g.waitDescriptor())
	}
	g.ringQueue()
}

func (g *generator) invalidateAll() { g.invalidate(host.AllContexts(), host.AllPages()) }

func (g *generator) enqueue(d host.Descriptor) {
	q := &g.queue
	g.Store(q.slotAddr(q.tail), d[:]...)
	q.tail = (q.tail + 1) % q.slots
}

// ringQueue tells the unit of what has been enqueued.
func (g *generator) ringQueue() {
	g.writeWide(spec.RegIQT, spec.QueueSlot.Set(g.Uint64(), g.queue.tail))
	g.Read(spec.RegIQH, 8)
}

func (g *generator) waitDescriptor() host.Descriptor {
	d := host.Wait(g.queue.statusPage|dw*g.bits(pick(g.dice, 2, 10))|g.aboveHost(), g.Uint32())
	d[0] ^= g.sometimes(4, spec.WaitDescSW) | g.sometimes(2, spec.WaitDescIF) | g.sometimes(2, spec.WaitDescFN)
	return d
}

// interruptEntries returns a valid descriptor of type 4.
func (g *generator) interruptEntries() host.Descriptor {
	lo := spec.DescIsIec | g.Uint64()&(spec.IecDescG.Mask()|spec.IecDescIM.Mask()|spec.IecDescIIDX.Mask())
	if spec.IecDescG.IsSet(lo) {
		lo = spec.IecDescIM.Set(lo, uint64(g.between(0, spec.MaxIndexMask)))
	}
	return host.Descriptor{lo}
}

// harmless returns a valid invalidation of anything.
func (g *generator) harmless() host.Descriptor {
	t := pick(g.dice, g.aims.recent[:]...)
	id := uint16(pick(g.dice, g.domainIDs...))
	return pick(g.dice, host.AllContexts(), host.DomainContexts(id), host.DeviceContext(id, t.sid, g.IntN(4)),
		host.AllPages(), host.DomainPages(id), host.Pages(id, pick(g.dice, t.page.iova, g.Uint64()), g.between(0, spec.MaxAddressMask)))
}

// invalidateForNothing invalidates although nothing changed, and gives the
// registers commands that they may refuse.
func (g *generator) invalidateForNothing() {
	g.invalidate(g.harmless())
	g.anyCommand()
}

// anyCommand writes anything to one of the registers that invalidate.
func (g *generator) anyCommand() {
	g.writeWide(spec.RegIVA, g.Uint64())
	g.Read(spec.RegIVA, 8)
	command := pick[uint32](g.dice, spec.RegCCMD, spec.RegIOTLB)
	g.writeWide(command, g.Uint64())
	g.Read(command, 8)
}

// toggleQueue turns the queue off, or turns a new one on.
func (g *generator) toggleQueue() {
	q := &g.queue
	switch {
	case q.stopped:
		return
	case g.queueRuns():
		g.setLevel(spec.GcmdQIE, false)
	default:
		if g.oneIn(4) {
			g.tryWideQueue()
		}
		g.placeQueue(0)
		for range g.IntN(3) { // these run when it is turned on
			g.enqueue(g.waitDescriptor())
		}
		g.ringQueue()
		g.setLevel(spec.GcmdQIE, true)
	}
	g.Read(spec.RegIQH, 8)
}

// tryWideQueue turns a queue of 256-bit descriptors on and off. It runs none.
func (g *generator) tryWideQueue() {
	g.placeQueue(1)
	for range 2 * g.IntN(2) {
		g.enqueue(g.waitDescriptor())
	}
	g.ringQueue()
	g.setLevel(spec.GcmdQIE, true)
	g.Read(spec.RegFSTS, 4)
	g.Read(spec.RegIQH, 8)
	g.setLevel(spec.GcmdQIE, false)
	g.restartQueue()
}

// restartQueue clears IQE.
func (g *generator) restartQueue() {
	g.Write32(spec.RegFSTS, spec.FstsIQE.Mask())
	g.Read(spec.RegIQH, 8)
}

// placeQueue writes IQA for an empty queue, with that value of DW.
func (g *generator) placeQueue(wide uint64) {
	q := &g.queue
	size := pick(g.dice, 0, 0, g.bits(spec.IqaQS.Width()))
	*q = queue{slots: spec.QueueMinSlots << size, statusPage: g.newPage()}
	q.base = g.newPages(q.slots * spec.DescriptorBytes)
	g.writeWide(spec.RegIQA, spec.IqaDW.Set(spec.IqaQS.Set(q.base|g.bits(spec.PageShift)|g.aboveHost(), size), wide))
}

// wrapQueue runs a queue of the smallest size past its end.
func (g *generator) wrapQueue() {
	if !g.queueRuns() || g.queue.slots != spec.QueueMinSlots {
		return
	}
	for range min(g.queue.slots-g.queue.tail+g.bits(2), g.queue.slots-1) {
		g.enqueue(g.waitDescriptor())
	}
	g.ringQueue()
}

// queueError stops the queue between two good descriptors, and repairs it later.
func (g *generator) queueError() {
	q := &g.queue
	if !g.queueRuns() {
		return
	}
	g.enqueue(g.waitDescriptor())
	bad := q.slotAddr(q.tail)
	g.enqueue(g.harmless())
	g.enqueue(g.waitDescriptor())
	tail := q.tail
	switch slots := uint64(1) << spec.QueueSlot.Width(); {
	case g.oneIn(5):
		g.FailReads(bad)
	case g.oneIn(4) && q.slots < slots:
		tail = pick(g.dice, q.slots, q.slots+g.Uint64N(slots-q.slots))
	default:
		d := g.badDescriptor()
		g.Store(bad, d[:]...)
	}
	g.Write32(spec.RegIQT, spec.QueueSlot.Put(tail))
	if g.oneIn(3) { // it must stop again
		g.Write32(spec.RegFSTS, spec.FstsIQE.Mask())
	}
	g.Read(spec.RegFSTS, 4)
	g.Read(spec.RegIQH, 8)
	q.stopped = true
	g.later(func() {
		g.Heal()
		d := g.harmless()
		g.Store(bad, d[:]...)
		g.ringQueue()
		g.restartQueue()
		q.stopped = false
	})
}

func (g *generator) badDescriptor() host.Descriptor {
	d, layout := g.harmless(), "IOTLB_DESC"
	switch g.IntN(7) {
	case 0:
		d[0] = spec.DescType.Set(d[0], uint64(pick(g.dice, 0, 3, g.between(spec.DescIsWait+1, 15))))
	case 1:
		d[0] |= g.bitOf(spec.DescTypeHi.Mask())
	case 2:
		d[0] &^= spec.DescGran.Mask()
	case 3:
		d = host.Pages(0, 0, pick(g.dice, spec.MaxAddressMask+1, g.between(spec.MaxAddressMask+1, 63)))
	case 4:
		d = g.interruptEntries()
		d[0] |= spec.IecDescG.Mask() | spec.IecDescIM.Put(spec.MaxIndexMask+1)
	default:
		if g.oneIn(4) {
			d, layout = g.interruptEntries(), "IEC_DESC"
		} else if g.oneIn(3) {
			d, layout = g.waitDescriptor(), "WAIT_DESC"
		} else if spec.DescType.Get(d[0]) == spec.DescIsContext {
			layout = "CTX_DESC"
		}
		word := g.IntN(len(d))
		d[word] |= g.bitOf(^declared(layout, word))
	}
	return d
}
