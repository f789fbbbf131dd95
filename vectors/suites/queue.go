package suites

import (
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

func (b *bench) submit(descriptors ...host.Descriptor) { b.must(b.host.Submit(descriptors...)) }

func (b *bench) headAt(slot int) { b.reads64(spec.RegIQH, spec.QueueSlot.Put(uint64(slot))) }

// startQueue turns the queue on, and returns a page for status words.
func (b *bench) startQueue() place {
	b.must(b.host.EnableQueue(0))
	return b.fresh(host.Page4K, 0)
}

// flipped returns d with one bit inverted.
func flipped(d host.Descriptor, bit int) host.Descriptor {
	lo, hi := wide(bit)
	return host.Descriptor{d[0] ^ lo, d[1] ^ hi}
}

// waitWith is a wait descriptor with the flags given and no others.
func waitWith(status place, data uint32, flags ...spec.Field) host.Descriptor {
	d := host.Wait(status.addr, data)
	d[0] = d[0]&^spec.WaitDescSW.Mask() | mask(flags...)
	return d
}

// fences returns n descriptors that do nothing.
func fences(n int) []host.Descriptor {
	return slices.Repeat([]host.Descriptor{waitWith(place{}, 0, spec.WaitDescFN)}, n)
}

// eachType returns a good descriptor of each type. The last writes 1 to status, and sets IWC.
func eachType(status place) []host.Descriptor {
	return []host.Descriptor{host.AllContexts(), host.AllPages(), {spec.DescIsIec}, waitWith(status, 1, spec.WaitDescSW, spec.WaitDescIF)}
}

// staysStopped expects the queue to have stopped at a slot, and to stop there again when IQE is cleared.
func (b *bench) staysStopped(slot int) {
	for range 2 {
		b.statusIs(spec.FstsIQE)
		b.headAt(slot)
		b.write32(spec.RegFSTS, spec.FstsIQE.Mask())
	}
}

// stopsOn checks that each descriptor stops the queue, and that it goes on once that is mended.
func (b *bench) stopsOn(descriptors ...host.Descriptor) {
	status := b.startQueue()
	for i, bad := range descriptors {
		slot, done := b.host.NextSlotAddr(), uint32(i+1)
		b.submit(bad, host.Wait(status.addr, done))
		b.statusIs(spec.FstsIQE)
		b.headAt(2 * i)
		b.holds(status, u32(done-1))
		b.poke(slot, fences(1)[0][:]...)
		b.write32(spec.RegFSTS, spec.FstsIQE.Mask())
		b.holds(status, u32(done))
	}
	b.noFault()
}

var queue = []testCase{
	{"enable-and-disable", anyUnit, "§5: setting QIE runs what is queued, and clearing it zeroes IQH", func(b *bench) {
		ring, status := b.fresh(host.Page4K, 0), b.fresh(host.Page4K, 0)
		wait := host.Wait(status.addr, 0x8765_4321)
		b.poke(ring.addr, wait[:]...)
		b.write64(spec.RegIQA, ring.addr)
		b.write64(spec.RegIQT, spec.QueueSlot.Put(1))
		b.holds(status, zeros(4))
		b.write32(spec.RegGCMD, spec.GcmdQIE.Mask())
		b.holds(status, append(u32(0x8765_4321), zeros(4)...))
		b.headAt(1)
		b.write32(spec.RegGCMD, 0)
		b.headAt(0)
		b.reads64(spec.RegIQT, spec.QueueSlot.Put(1))
	}},
	{"bad-type", anyUnit, "§5: a descriptor of an unknown type sets IQE and holds IQH; clearing IQE reads it again", func(b *bench) {
		b.stopsOn(host.Descriptor{}, host.Descriptor{0x13}, host.Descriptor{0x16}, host.Descriptor{0x17}, host.Descriptor{0x1C}, host.Descriptor{0x19},
			flipped(host.AllPages(), 9), flipped(host.AllContexts(), 11), flipped(fences(1)[0], 10))
	}},
	{"bad-fields", anyUnit, "§5: granularity 0, an AM over MAMV, or a reserved bit sets IQE", func(b *bench) {
		contexts, pages, wait := host.AllContexts(), host.AllPages(), fences(1)[0]
		b.stopsOn(flipped(contexts, 4), flipped(pages, 4), host.Pages(1, 0, spec.MaxAddressMask+1),
			flipped(contexts, 6), flipped(contexts, 15), flipped(contexts, 50), flipped(contexts, 64), flipped(contexts, 127),
			flipped(pages, 8), flipped(pages, 12), flipped(pages, 32), flipped(pages, 63), flipped(pages, 71), flipped(pages, 75),
			flipped(wait, 7), flipped(wait, 8), flipped(wait, 31), flipped(wait, 64), flipped(wait, 65))
	}},
	{"valid-fields", anyUnit, "§5: AM is checked at page granularity only, and DW, DR and IH are accepted", func(b *bench) {
		b.startQueue()
		global, domain := host.AllPages(), host.DomainPages(0xFFFF)
		global[1], domain[1] = spec.IotlbDescAM.Mask(), spec.IotlbDescAM.Put(spec.MaxAddressMask+1)
		b.submit(global, domain, flipped(flipped(flipped(host.Pages(1, ones, spec.MaxAddressMask), 6), 7), 70), host.DeviceContext(0xFFFF, 0xFFFF, 3))
		b.headAt(4)
		b.noFault()
	}},
	{"interrupt-entries", anyUnit, "§5: a descriptor of type 4 is valid with any index; IM is at most 15 by index, and otherwise free", func(b *bench) {
		b.startQueue()
		b.submit(host.Descriptor{0x04}, host.Descriptor{0xFFFF_F800_0004}, host.Descriptor{0x8000_0004}, host.Descriptor{0x14}, host.Descriptor{0xFFFF_7800_0014})
		b.headAt(5)
		b.noFault()
	}},
	{"bad-interrupt-entries", anyUnit, "§5: in a descriptor of type 4, an IM over 15 by index, or any bit not listed, sets IQE", func(b *bench) {
		bad := []host.Descriptor{{0x8000_0014}, {0xF800_0014}}
		for bit := 5; bit < 128; bit++ {
			if bit < 27 || bit > 47 {
				bad = append(bad, flipped(host.Descriptor{0x04 | uint64(bit%2)<<4}, bit))
			}
		}
		b.stopsOn(bad...)
	}},
	{"wide-descriptors", anyUnit, "§5: with IQA.DW every descriptor sets IQE, though an empty queue does not, and the registers still invalidate", func(b *bench) {
		ring, status := b.fresh(host.Page4K, 0), b.fresh(host.Page4K, 0)
		for _, d := range eachType(status) {
			b.poke(ring.addr, d[:]...)
			b.write64(spec.RegIQA, ring.addr|spec.IqaDW.Mask())
			b.write32(spec.RegIQT, 0)
			b.write32(spec.RegGCMD, spec.GcmdQIE.Mask())
			b.noFault()
			b.write32(spec.RegIQT, spec.QueueSlot.Put(2))
			b.staysStopped(0)
			b.must(b.host.InvalidateByRegister(host.AllContexts(), host.AllPages()))
			b.write32(spec.RegGCMD, 0)
			b.write32(spec.RegFSTS, spec.FstsIQE.Mask())
		}
		b.holds(status, zeros(4))
		b.reads32(spec.RegICS, 0)
		b.write64(spec.RegIQA, ring.addr)
		b.write32(spec.RegIQT, spec.QueueSlot.Put(1))
		b.write32(spec.RegGCMD, spec.GcmdQIE.Mask())
		b.holds(status, u32(1))
		b.noFault()
	}},
	{"unreadable", anyUnit, "§5: an unreadable descriptor sets IQE, after those before it have run", func(b *bench) {
		status := b.startQueue()
		b.failReads(b.host.NextSlotAddr() + 4*spec.DescriptorBytes)
		b.submit(append(fences(3), host.Wait(status.addr, 1), host.Wait(status.addr, 2))...)
		b.staysStopped(4)
		b.heal()
		b.submit(host.Wait(status.addr+4, 3))
		b.holds(status, append(u32(1), zeros(4)...))
		b.write32(spec.RegFSTS, spec.FstsIQE.Mask())
		b.holds(status, append(u32(2), u32(3)...))
		b.reads64(iqercd, 0)
	}},
	{"tail-past-end", anyUnit, "§5: a tail past the end sets IQE before any descriptor runs", func(b *bench) {
		status := b.startQueue()
		wait := host.Wait(status.addr, 1)
		b.poke(b.host.NextSlotAddr(), wait[:]...)
		b.write32(spec.RegIQT, spec.QueueSlot.Put(spec.QueueMinSlots))
		b.statusIs(spec.FstsIQE)
		b.write32(spec.RegIQT, spec.QueueSlot.Put(1))
		b.headAt(0)
		b.holds(status, zeros(4))
		b.write32(spec.RegFSTS, spec.FstsIQE.Mask())
		b.holds(status, u32(1))
	}},
	{"error-event", anyUnit, "§5: setting IQE raises the fault event if no cause was pending, and is itself such a cause", func(b *bench) {
		b.start()
		event := b.setEvent(spec.RegFECTL, false)
		b.startQueue()
		b.submit(host.Descriptor{})
		b.interrupted(event)
		n := b.strayRecorded()
		b.write32(spec.RegFSTS, spec.FstsIQE.Mask()) // and it is set again at once
		b.statusIs(spec.FstsPPF, spec.FstsIQE)
		b.quiet()
		b.clearFault(n)
		b.write32(spec.RegFSTS, spec.FstsIQE.Mask())
		b.interrupted(event)
	}},
	{"wait-flags", anyUnit, "§5: any mix of SW, IF and FN is valid in a wait descriptor", func(b *bench) {
		status, event := b.startQueue(), b.setEvent(spec.RegIECTL, false)
		for mix := range uint64(8) {
			at, wait := status.plus(4*int(mix)), waitWith(status.plus(4*int(mix)), 0xD0E)
			wait[0] |= mix << spec.WaitDescIF.Lo()
			b.submit(wait)
			b.holds(at, u32(0xD0E*uint32(spec.WaitDescSW.Get(wait[0]))))
			b.reads32(spec.RegICS, spec.WaitDescIF.Get(wait[0]))
			if spec.WaitDescIF.IsSet(wait[0]) {
				b.interrupted(event)
				b.write32(spec.RegICS, spec.IcsIWC.Mask())
			}
		}
		b.headAt(8)
	}},
	{"wait-event", anyUnit, "§5: IF raises an event only if IWC was 0; a masked one is held in IP, and clearing IWC drops it", func(b *bench) {
		b.startQueue()
		event, wait := b.setEvent(spec.RegIECTL, true), waitWith(place{}, 0, spec.WaitDescIF)
		b.submit(wait)
		b.write32(spec.RegICS, ^spec.IcsIWC.Mask())
		b.reads32(spec.RegIECTL, mask(spec.EventIM, spec.EventIP))
		b.write32(spec.RegICS, spec.IcsIWC.Mask())
		b.reads32(spec.RegIECTL, mask(spec.EventIM))
		b.submit(wait)
		b.quiet()
		b.write32(spec.RegIECTL, 0)
		b.interrupted(event)
		b.submit(wait)
		b.reads32(spec.RegIECTL, 0)
	}},
	{"past-the-top", anyUnit, "§5: a descriptor's address is cut to haw bits, so a queue that passes the top of memory goes on at 0", func(b *bench) {
		status, base := b.fresh(host.Page4K, 0), uint64(1)<<b.p.HAW-host.Page4K
		var words []uint64
		for _, fence := range fences(spec.QueueMinSlots) {
			words = append(words, fence[:]...)
		}
		last := host.Wait(status.addr, 7)
		b.poke(base, words...)
		b.poke(0, last[:]...)
		b.write64(spec.RegIQA, base|spec.IqaQS.Put(1))
		b.write32(spec.RegIQT, spec.QueueSlot.Put(spec.QueueMinSlots+1))
		b.write32(spec.RegGCMD, spec.GcmdQIE.Mask())
		b.holds(status, u32(7))
		b.headAt(spec.QueueMinSlots + 1)
		b.noFault()
	}},
	{"wait-status-address", anyUnit, "§5: the status address is cut to haw bits, and an error on its write is ignored", func(b *bench) {
		status, broken := b.startQueue(), b.fresh(host.Page4K, 0)
		b.failPage(broken.addr)
		b.submit(host.Wait(broken.addr, 1), host.Wait(status.addr+0x3C|ones<<b.p.HAW, 2))
		b.holds(status.plus(0x38), slices.Concat(zeros(4), u32(2), zeros(4)))
		b.headAt(2)
		b.noFault()
	}},
}
