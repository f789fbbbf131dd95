package suites

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

const farRoom = 1 << 21

// farApart returns two pages whose numbers differ in every bit. Each has farRoom bytes of memory from it on.
func (r *caseRig) farApart() []uint64 {
	return []uint64{1<<r.Params.HAW - farRoom - host.Page4K, farRoom}
}

// These cases set the high bits of pointers and counts, which ordinary set-ups leave at 0.
var extremes = []testCase{
	{"high-structures", oneLog, "§translation, §logs: tables, the queue, a ring and a notify word may lie at the top of memory, and move down again", func(r *caseRig) {
		const room = 1 << 20
		for _, end := range []uint64{1 << r.Params.HAW, 2 * room} {
			r.Host = host.New(r.Unit)
			r.Host.Pool = host.NewAllocator(end-room, room)
			l := r.startLog(host.LogConfig{Notify: true})
			r.Must(r.Host.EnableQueue(0))
			page := r.Page(pteR | pteW)
			r.reaches(page)
			r.Invalidate(host.AllContexts(), host.AllPages())
			r.reaches(page)
			l.posts(2)
			l.notified(l.end)
			l.disable()
			r.Must(r.Host.DisableQueue())
		}
	}},
	{"high-interrupt-table", remaps, "§interrupts: the table may lie at the top of memory, and move down again", func(r *caseRig) {
		r.start()
		r.startQueue()
		for _, base := range r.farApart() {
			r.Host.Pool = host.NewAllocator(base, farRoom)
			r.EnableRemapping(host.Remapping{})
			for _, index := range []uint16{0, 0xFF, 0xFFFF} {
				r.delivers(r.interruptAt(index))
			}
			r.Must(r.Host.SetRemapping(false))
		}
	}},
	{"high-processes", pasids, "§scalable: its tables, and the entries whose flags are set, may lie at the top of memory, and move down again", func(r *caseRig) {
		for _, base := range r.farApart() {
			r.Host, r.Device.HasPASID = host.New(r.Unit), false
			r.Host.Pool = host.NewAllocator(base, farRoom)
			r.startScalable()
			r.reaches(r.Page(pteR | pteW))
			r.enterProcess(host.DomainConfig{ID: mainDomain + 1, FirstStage: true})
			r.reaches(r.firstPage(host.Mapping{Rights: pteR | pteW}))
			r.Must(r.Host.DisableQueue())
		}
	}},
	{"high-page-queue", paging, "§page-requests: the queue may lie at the top of memory, and move down again", func(r *caseRig) {
		r.startScalableATS()
		for _, base := range r.farApart() {
			q := &pageQueue{r: r, ring: rig.Direct(base), slots: 128, tail: 126}
			r.Write64(spec.RegPQA, base)
			r.Write64(spec.RegPQT, 32*q.tail)
			q.leaveRoom(3)
			q.queued(r.requestPage(lowMemory), r.requestPage(lowMemory), r.requestPage(lowMemory))
		}
	}},
	{"every-tag-and-device", ats, "§device-tlbs: each tag may be owed by a device with any ID", func(r *caseRig) {
		r.startInvalidating()
		for _, device := range []spec.SID{0xFFFF, 0} {
			var tags uint32
			for range spec.ITags {
				tags |= r.invalidates(device)
			}
			w := r.await()
			r.answer(device, tags)
			w.complete()
			r.noFault()
		}
	}},
	{"every-lane-and-size", oneLog, "§logs: a notify word may be any DW of a line, and THRESHOLD is capped in a ring of any size", func(r *caseRig) {
		r.start()
		line := r.Unmapped()
		for size := spec.MinLogSize; size <= spec.MaxLogSize; size++ {
			l := r.log(0, host.LogConfig{Size: 1 << size, Threshold: 1<<32 - 1, Notify: true, NotifyAddr: line.Plus(4 * size).Addr})
			l.arm()
			l.posts(1)
			l.notified(l.end)
			l.silent()
			l.disable()
		}
	}},
	{"asked-in-any-ring", answerLog, "§answers: a get is asked and answered in a ring of any size", func(r *caseRig) {
		r.start()
		for size := spec.MaxLogSize; size >= spec.MinLogSize; size-- {
			l := r.answeringLog(0, host.LogConfig{Size: 1 << size})
			l.serve(l.ask(min(2, r.Params.AnswerSlots))...)
			l.disable()
		}
	}},
	{"high-large-pages", anyUnit, "§translation: large pages may lie at the top of both address spaces, and at the bottom", func(r *caseRig) {
		const pages = 16
		r.start()
		for _, end := range []rig.Place{{IOVA: 1 << r.Params.IOVABits, Addr: 1 << r.Params.HAW}, rig.Direct(2 * pages * host.Page2M)} {
			for n := range uint64(pages) {
				below := (n + 1) * host.Page2M
				at := r.Mapped(host.Mapping{IOVA: end.IOVA - below, Addr: end.Addr - below, PageSize: host.Page2M, Rights: pteR | pteW})
				r.reaches(at)
				r.reaches(at.Plus(host.Page2M - host.Page4K))
			}
		}
	}},
	{"many-drops", oneLog, "§records to §flush: SEQ and DROPPED count thousands of lost records, in the ring and in a flush's reply", func(r *caseRig) {
		const drops = 1<<14 - 128
		l := r.startLog(host.LogConfig{Drop: true})
		flushPage := l.page(pteFL)
		l.fill()
		for range drops {
			r.Put(l.mailbox, r.data(4))
		}
		l.seq += drops
		for _, dropped := range []uint32{drops, 0} {
			l.droppedIs(int(dropped))
			flush := r.flush(flushPage)
			l.drain()
			r.flushed(flush, spec.FlushDone, dropped)
			l.posts(1)
			get := r.Get(l.page(pteR|pteRL), 4)
			r.returns(get, zeros(4))
			l.logged(get, allowed, nil)
			l.restart()
			l.posts(1)
		}
	}},
	{"many-errors", anyUnit, "§requests: the counters count thousands of TLPs", func(r *caseRig) {
		const n = 1 << 11
		at := rig.Direct(host.Page4K)
		r.drops(spec.RegMalformed, slices.Repeat([]tlp{withEnables(r.getTLP(at, 12), 0, 0)}, n)...)
		r.drops(spec.RegPoisoned, slices.Repeat([]tlp{poisoned(r.putTLP(at, r.data(4)))}, n)...)
		r.drops(spec.RegUnsupported, slices.Repeat([]tlp{withAT(r.putTLP(at, r.data(4)), spec.ATReserved)}, n)...)
	}},
	{"performance-counters", anyUnit, "§registers: reading and writing the performance counters disturbs nothing", func(r *caseRig) {
		r.start()
		page := r.Page(pteR | pteW)
		for offset := uint32(spec.PerfBase); offset <= spec.RegPerfIotlbJoins; offset += 4 {
			r.Write32(offset, 1<<32-1)
			r.Read32(offset)
			r.reaches(page)
		}
	}},
}
