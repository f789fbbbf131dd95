package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// The values here are spelled out, not composed from spec's fields, so that
// they also check those declarations.

const (
	ones   uint64 = 1<<64 - 1
	iqercd        = 0xB0
)

// resetValues returns each 8-byte word of the unit-wide registers that is not 0 after reset.
func (b *bench) resetValues() map[uint32]uint64 {
	sagaw := map[int]uint64{39: 0b0010, 48: 0b0110, 57: 0b1110}[b.p.IOVABits]
	return map[uint32]uint64{
		0x00:   0x10,
		0x08:   0x00D2_008C_2240_0006 | sagaw<<8 | uint64(b.p.IOVABits-1)<<16 | uint64(b.p.FaultRecords-1)<<40,
		0x10:   0xF43,
		0x38:   0x8000_0000,
		0xA0:   0x8000_0000,
		0x1000: 1<<24 | uint64(b.p.FlushSlots)<<16 | uint64(b.p.Logs),
		0x1008: uint64(b.p.MaxMPS())<<32 | uint64(b.p.WaitLimit),
	}
}

// asAfterReset expects the unit-wide registers, and the first and last log's, to be as reset leaves them.
func (b *bench) asAfterReset() {
	values := b.resetValues()
	ranges := [][2]uint32{{0, 0x100}, {0x220, 0x220 + 16*uint32(b.p.FaultRecords)}, {0x1000, 0x1038}}
	for _, n := range []int{0, max(b.p.Logs-1, 0)} {
		ranges = append(ranges, [2]uint32{spec.LogReg(n, 0), spec.LogReg(n, 0x28)}, [2]uint32{spec.DoorbellReg(n, 0), spec.DoorbellReg(n, 0x10)})
	}
	for _, r := range ranges {
		for offset := r[0]; offset < r[1]; offset += 8 {
			b.reads64(offset, values[offset])
		}
	}
}

// keeps checks which bits of an 8-byte word hold what is written, by halves and whole.
func (b *bench) keeps(offset uint32, bits uint64) {
	const pattern = 0xA5C3_96F0_5A3C_690E
	b.write32(offset, ones)
	b.write32(offset+4, ones)
	b.reads64(offset, bits)
	b.write64(offset, pattern)
	b.write32(offset, ^uint64(pattern))
	b.reads32(offset, ^uint64(pattern)&bits&(ones>>32))
	b.reads32(offset+4, pattern&bits>>32)
}

var registers = []testCase{
	{"reads-clear-nothing", twoLogs, "§10: a bit that writing 1 clears outlasts reads, and ones written elsewhere", func(b *bench) {
		l := b.startLog(host.LogConfig{Drop: true})
		l.fill()
		l.post()
		l.setHead(1)
		b.write32(spec.LogReg(1, spec.LogCtl), spec.LogCtlEN.Mask())
		b.fillFaultRecords()
		b.stray()
		b.startQueue()
		b.submit(host.Descriptor{spec.DescIsWait | spec.WaitDescIF.Mask()}, host.Descriptor{})
		for range 2 {
			b.write64(spec.RegIVA, ones)
			l.statusIs(spec.LogStatusLost, spec.LogStatusBadHead)
			b.reads32(spec.LogReg(1, spec.LogStatus), spec.LogStatusBadSetup.Mask())
			b.statusIs(spec.FstsPPF, spec.FstsPFO, spec.FstsIQE)
			b.reads32(spec.RegICS, spec.IcsIWC.Mask())
		}
	}},
	{"reset", anyUnit, "§5, §10: capabilities report the parameters, and the rest resets to 0 but for the event masks, WAIT_LIMIT and MPS", func(b *bench) {
		b.asAfterReset()
	}},
	{"read-only-and-unlisted", anyUnit, "§10: read-only registers ignore writes, and unlisted offsets also read 0", func(b *bench) {
		for _, offset := range []uint32{0x00, 0x08, 0x10, 0x80, 0x220, 0x228, 0x1020, 0x1028, 0x1030} {
			b.write64(offset, ones)
		}
		b.write32(spec.RegGSTS, ones)
		b.write32(spec.RegAACap, ones)
		unlisted := []uint32{
			0x30, 0x48, 0x68, 0x98, iqercd, 0xB8, 0xE8, 0x100, 0x120, 0x218, spec.FaultReg(b.p.FaultRecords, 8), 0x820, 0xFF8,
			0x1010, 0x1038, 0x10F8, 0x2020, 0x9008, spec.LogReg(0, 0x28), spec.LogReg(0, 0x38), spec.LogReg(b.p.Logs, 0), spec.LogReg(b.p.Logs, 0x18),
			0x3_0018, 0x8_0020, spec.DoorbellReg(b.p.Logs, 0), 0x50_0000, 0x7F_FFF8,
		}
		for _, offset := range unlisted {
			b.write64(offset, ones)
			b.reads64(offset, 0)
		}
		b.asAfterReset()
	}},
	{"vtd-fields", anyUnit, "§5, §10: VT-d's registers keep their listed bits, and pointers only those below haw", func(b *bench) {
		pages := (uint64(1)<<b.p.HAW - 1) &^ 0xFFF
		b.keeps(spec.RegRTADDR, pages|0xC00)
		b.keeps(spec.RegIQA, pages|0x807)
		b.keeps(spec.RegIQT, 0x7_FFF0)
		b.keeps(spec.RegIVA, ones)
		for _, control := range []uint32{spec.RegFECTL, spec.RegIECTL} {
			b.keeps(control, 0x0000_FFFF_8000_0000)
			b.keeps(control+8, ones&^3)
		}
	}},
	{"global-command", anyUnit, "§5: TE and QIE are levels, RTPS stays 1, and GCMD reads 0", func(b *bench) {
		for _, c := range [][2]uint64{
			{0x0400_0000, 0x0400_0000}, {0x8000_0000, 0x8000_0000}, {0x4000_0000, 0x4000_0000},
			{0x8400_0000, 0xC400_0000}, {0x3BFF_FFFF, 0x4000_0000},
		} {
			b.write32(spec.RegGCMD, c[0])
			b.reads64(spec.RegGCMD, c[1]<<32)
		}
	}},
	{"extension-fields", anyUnit, "§10: AA_CTL.EN needs a log, WAIT_LIMIT keeps 32 bits, and MPS is capped at max_payload", func(b *bench) {
		b.write32(spec.RegAACtl, ones)
		b.reads32(spec.RegAACtl, uint64(min(b.p.Logs, 1)))
		b.write32(spec.RegAACtl, ones-1)
		b.reads32(spec.RegAACtl, 0)
		for mps := range uint64(8) {
			b.write64(spec.RegWaitLimit, 0xFFFF_FFF8_FFFF_FFFF|mps<<32)
			b.reads64(spec.RegWaitLimit, 0xFFFF_0018_FFFF_FFFF|min(mps, uint64(b.p.MaxMPS()))<<32)
		}
		b.write64(spec.RegWaitLimit, 0)
		b.reads64(spec.RegWaitLimit, 0)
	}},
	{"log-fields", oneLog, "§10: a log's registers keep their listed bits, and pointers only those below haw", func(b *bench) {
		below := uint64(1)<<b.p.HAW - 1
		for _, n := range []int{0, b.p.Logs - 1} {
			b.write64(spec.LogReg(n, spec.LogCtl), ones-1)
			b.reads64(spec.LogReg(n, spec.LogCtl), 0xFFFF_1F0E)
			b.keeps(spec.LogReg(n, spec.LogBase), below&^0xFFF)
			b.keeps(spec.LogReg(n, spec.LogNotifyAddr), below&^3)
			b.keeps(spec.LogReg(n, spec.LogIrqAddr), ones)
			b.keeps(spec.LogReg(n, spec.LogIrqData), ones)
			b.keeps(spec.DoorbellReg(n, spec.DoorbellHead), 0xFFFF_FFE0)
		}
	}},
	{"logs-do-not-alias", twoLogs, "§10: each bit of a log's number selects registers of its own", func(b *bench) {
		for n := 0; n < b.p.Logs; n = max(1, 2*n) {
			b.write32(spec.LogReg(n, spec.LogIrqData), uint64(n+1))
			b.write32(spec.DoorbellReg(n, spec.DoorbellHead), uint64(n+1)<<5)
		}
		for n := 0; n < b.p.Logs; n = max(1, 2*n) {
			b.reads32(spec.LogReg(n, spec.LogIrqData), uint64(n+1))
			b.reads32(spec.DoorbellReg(n, spec.DoorbellHead), uint64(n+1)<<5)
		}
	}},
	{"low-half-first", oneLog, "§10: an 8-byte access is its low half, then its high half", func(b *bench) {
		b.note("a refused EN sets BAD_SETUP, which the high half then clears")
		b.write64(spec.LogReg(0, spec.LogCtl), spec.LogStatusBadSetup.Mask()<<32|spec.LogCtlEN.Mask())
		b.reads64(spec.LogReg(0, spec.LogCtl), 0)
		b.note("the log fires with the data of the low half, when the high half lowers THRESHOLD")
		l := b.startLog(host.LogConfig{Threshold: never})
		l.posts(1)
		l.arm()
		b.write64(l.reg(spec.LogIrqData), 1<<32|0x55)
		b.interrupted(host.Message{Addr: l.Config().Interrupt.Addr, Data: 0x55})
		b.note("unmasking sends a held event with the data from before the high half")
		event := b.setEvent(spec.RegFECTL, true)
		b.strayRecorded()
		b.write64(spec.RegFECTL, 0x66<<32)
		b.interrupted(event)
	}},
}
