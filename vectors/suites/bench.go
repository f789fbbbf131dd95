package suites

import (
	"encoding/binary"
	"fmt"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
)

// The rights of a leaf.
const (
	pteR, pteW    = host.R, host.W
	pteWL, pteWLD = host.WL, host.WLD
	pteRL, pteRLD = host.RL, host.RLD
	pteFL         = host.FL
)

// The devices, and the domain that start puts the first one in.
const (
	nic        spec.SID = 0x0308 // 03:01.0
	gpu        spec.SID = 0xA5F3 // a5:1e.3
	mainDomain          = 0x1207
)

// bench is what a case is written against. Its methods act on the unit or
// state an expectation, and each becomes steps of the case's vector. They
// return no error: the first one unwinds the case, and play returns it.
type bench struct {
	p      spec.Params
	unit   *vectors.Recorder
	host   *host.Host
	emit   vectors.Sink
	source string // the case's file, which the steps' lines refer to

	domain *host.Domain // where page maps
	device spec.SID     // who sends requests
	iovas  host.Allocator
	memory host.Allocator
	tag    uint16
	noise  uint32

	// What the unit should hold by now.
	link       host.Link
	counters   map[uint32]uint64
	faultIndex int
}

// unwind carries an error from a bench method up to play.
type unwind struct{ error }

func newBench(unit dut.Unit, source string, emit vectors.Sink) *bench {
	p := unit.Params()
	b := &bench{
		p: p, emit: emit, source: source, device: nic, counters: map[uint32]uint64{},
		iovas:  host.NewAllocator(0x4000_0000, 1<<38),
		memory: host.NewAllocator(0x12_3450_0000, 1<<37),
		link:   host.Link{MaxPayload: p.MaxPayload, RCB: spec.MinRCB},
	}
	b.unit = vectors.NewRecorder(unit, func(s vectors.Step) error {
		b.step(s)
		return nil
	})
	b.host = host.New(b.unit)
	return b
}

// play runs a case, and ends it by checking that nothing else came out or was counted.
func (b *bench) play(c testCase) (err error) {
	defer func() {
		if stop := recover(); stop != nil {
			u, ok := stop.(unwind)
			if !ok {
				panic(stop)
			}
			err = u.error
		}
	}()
	b.note(c.doc)
	c.run(b)
	b.quiet()
	for offset := uint32(spec.RegMalformed); offset <= spec.RegMemErrors; offset += 4 {
		b.counted(offset, 0)
	}
	return nil
}

func (b *bench) step(s vectors.Step) {
	s.Line = lineIn(b.source)
	if err := b.emit(s); err != nil {
		panic(unwind{err})
	}
}

// must fails the case if the driver has.
func (b *bench) must(err error) {
	if err != nil {
		panic(unwind{&vectors.Unmet{Want: vectors.Step{Line: lineIn(b.source)}, Reason: "on the model: " + err.Error()}})
	}
}

// address is must for the driver's methods that return one.
func (b *bench) address(addr uint64, err error) uint64 {
	b.must(err)
	return addr
}

func (b *bench) note(text string) { b.step(vectors.Step{Comment: text}) }

func (b *bench) notef(format string, args ...any) { b.note(fmt.Sprintf(format, args...)) }

// start turns translation and Active Access on, with nic in an active domain. It
// lifts WAIT_LIMIT, which would run out before each quiet point.
func (b *bench) start() {
	b.setWaitLimit(0)
	b.startAsReset()
}

// startAsReset is start, but leaves WAIT_LIMIT alone.
func (b *bench) startAsReset() {
	b.enter(host.DomainConfig{ID: mainDomain, Active: true}, nic)
	b.must(b.host.Enable(host.Options{Active: true}))
}

// enter puts a device in a new domain, and makes both the current ones.
func (b *bench) enter(c host.DomainConfig, device spec.SID) {
	var err error
	b.domain, err = b.host.NewDomain(c)
	b.must(err)
	b.must(b.domain.Attach(device))
	b.device = device
}

func (b *bench) setWaitLimit(cycles uint32) { b.must(b.host.SetWaitLimit(cycles)) }

func (b *bench) setLink(l host.Link) {
	b.link = l
	b.must(b.host.SetLink(l))
}

// place is a byte as a device addresses it and as the host does.
type place struct{ iova, addr uint64 }

func (at place) plus(n int) place { return place{at.iova + uint64(n), at.addr + uint64(n)} }

// direct is the place of an address that is not translated.
func direct(addr uint64) place { return place{addr, addr} }

// fresh returns size bytes, aligned to a page size, that nothing has used or mapped.
func (b *bench) fresh(size, pageSize uint64) place {
	return place{b.address(b.iovas.AllocAligned(size, pageSize)), b.address(b.memory.AllocAligned(size, pageSize))}
}

// page maps a fresh 4K page, whose log is log 0.
func (b *bench) page(rights host.Rights) place { return b.mapped(host.Mapping{Rights: rights}) }

// mapped maps m, at fresh addresses where it has none.
func (b *bench) mapped(m host.Mapping) place {
	at := b.fresh(max(m.Size, m.PageSize, host.Page4K), m.PageSize)
	if m.IOVA == 0 {
		m.IOVA = at.iova
	}
	if m.Addr == 0 {
		m.Addr = at.addr
	}
	b.must(b.domain.Map(m))
	return place{m.IOVA, m.Addr}
}

// entry is the address of the paging entry for a place at a level.
func (b *bench) entry(at place, level int) uint64 {
	return b.address(b.domain.EntryAddr(at.iova, level))
}

// pointer is the entry that the driver wrote for a place at a level above the leaf.
func (b *bench) pointer(at place, level int) uint64 {
	return b.entry(at, level-1)&^(host.Page4K-1) | uint64(pteR|pteW)
}

func (b *bench) levels() int { return b.domain.Config().Levels }

// poke changes an entry and invalidates nothing.
func (b *bench) poke(addr uint64, words ...uint64) { b.must(b.host.WriteWords(addr, words...)) }

// rewrite changes an entry and empties the caches.
func (b *bench) rewrite(addr uint64, words ...uint64) {
	b.poke(addr, words...)
	b.invalidate(host.AllContexts(), host.AllPages())
}

func (b *bench) invalidate(descriptors ...host.Descriptor) { b.must(b.host.Invalidate(descriptors...)) }

// move points a 4K leaf at fresh memory, and invalidates nothing.
func (b *bench) move(at place) place {
	at.addr = b.fresh(host.Page4K, 0).addr
	b.poke(b.entry(at, 1), at.addr|uint64(pteR|pteW))
	return at
}

// data returns n bytes, none zero, that differ from call to call.
func (b *bench) data(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		b.noise = b.noise*1664525 + 1013904223
		data[i] = byte(1 + b.noise>>16%255)
	}
	return data
}

// seed has the host write n bytes of data, and returns them.
func (b *bench) seed(at place, n int) []byte {
	data := b.data(n)
	b.store(at, data)
	return data
}

func (b *bench) store(at place, data []byte) { b.must(b.unit.WriteMem(at.addr, data)) }

func (b *bench) failPage(addr uint64) { b.must(b.unit.FailMem(dut.PageFailure(addr))) }

// failReads fails reads of the 64 bytes that hold addr.
func (b *bench) failReads(addr uint64) {
	b.must(b.unit.FailMem(dut.Failure{Addr: addr &^ (dut.FailureAlign - 1), Size: dut.FailureAlign, ReadsOnly: true}))
}

func (b *bench) heal() { b.must(b.unit.HealMem()) }

func (b *bench) write32(offset uint32, value uint64) { b.must(b.unit.WriteReg(offset, 4, value)) }
func (b *bench) write64(offset uint32, value uint64) { b.must(b.unit.WriteReg(offset, 8, value)) }

func zeros(n int) []byte { return make([]byte, n) }

func u32(v uint32) []byte { return binary.LittleEndian.AppendUint32(nil, v) }
