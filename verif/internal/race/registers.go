package race

import (
	"cmp"

	"github.com/aakit/aakit/internal/regmap"
	"github.com/aakit/aakit/spec"
)

// This file follows the host's register accesses, 4 bytes at a time as the unit does.

// upper is the offset of a 64-bit register's high half.
const upper = 4

// program makes a register write, and notes what it starts.
func (j *Judge) program(offset uint32, size int, value uint64) {
	j.watch.Wrote(offset)
	for half := range uint32(size / 4) {
		j.beginWrite(offset+4*half, uint32(value>>(32*half)))
	}
	j.writeReg(offset, size, value)
	for _, s := range j.logs {
		s.answered(j.now)
	}
}

func (j *Judge) written64(offset uint32) uint64 {
	return uint64(j.written[offset+upper])<<32 | uint64(j.written[offset])
}

// hostAddr cuts an address as a register that points into memory does.
func (j *Judge) hostAddr(addr uint64) uint64 { return addr & (1<<j.params.HAW - 1) }

func (j *Judge) beginWrite(offset, value uint32) {
	j.written[offset] = value
	if log, reg, ok := j.locate(offset, spec.LogSetupBase, spec.LogSetupStride); ok {
		j.setUpLog(log, reg, uint64(value))
	} else if log, reg, ok := j.locate(offset, spec.DoorbellBase, spec.DoorbellStride); ok {
		j.ringDoorbell(log, reg, uint64(value))
	}
	switch offset {
	case spec.RegGCMD, spec.RegRTADDR, spec.RegRTADDR + upper, spec.RegAACtl:
		if len(j.requests) > 0 || j.tables.pending(queued) {
			j.refuse("%s is written under traffic; put log.drain first", regmap.Name(j.params, offset))
		}
		if offset == spec.RegRTADDR && spec.RtaddrTTM.Get(uint64(value)) != spec.TTMLegacy {
			j.refuse("a race keeps to legacy mode")
		}
		if offset == spec.RegGCMD {
			j.tables.command(uint64(value), j.hostAddr(uint64(j.written[spec.RegRTADDR+upper])<<32|uint64(j.written[spec.RegRTADDR])))
		}
		j.tables.root.Extension = spec.AACtlEN.IsSet(uint64(j.written[spec.RegAACtl]))
	case spec.RegLinkCtl:
		j.refuse("a race keeps LINK_CTL as it is after reset")
	case spec.RegWaitLimit:
		if !j.used {
			j.limit = never
		}
		j.limit = min(j.limit, limitOf(value))
	case spec.RegCCMD + upper:
		j.invalidateBy(byCCMD, contextCommand(j.written64(spec.RegCCMD)))
	case spec.RegIOTLB + upper:
		j.invalidateBy(byIOTLB, iotlbCommand(j.written64(spec.RegIOTLB), j.written64(spec.RegIVA)))
	case spec.RegIVA, spec.RegIVA + upper:
		j.invalidateBy(byIOTLB, nil)
	}
	if offset == spec.RegIQT || offset == spec.RegGCMD {
		j.followQueue()
	}
}

// limitOf returns the cycles that a value of WAIT_LIMIT allows.
func limitOf(register uint32) uint64 { return cmp.Or(uint64(register), never) }

// locate returns the log and the register that an offset in a repeated block names.
func (j *Judge) locate(offset, base, stride uint32) (log int, reg uint32, ok bool) {
	log = int((offset - base) / stride)
	return log, (offset - base) % stride, offset >= base && log < j.params.Logs
}

// learn takes in what a register read has told the host.
func (j *Judge) learn(offset uint32, size int, value uint64) {
	for half := range uint32(size / 4) {
		at, low := offset+4*half, uint64(uint32(value>>(32*half)))
		switch log, reg, isLog := j.locate(at, spec.LogSetupBase, spec.LogSetupStride); {
		case at == spec.RegCCMD+upper && !spec.CcmdICC.IsSet(low<<32):
			j.tables.complete(byCCMD, j.now)
		case at == spec.RegIOTLB+upper && !spec.IotlbIVT.IsSet(low<<32):
			j.tables.complete(byIOTLB, j.now)
		case isLog && reg == spec.LogCtl && !spec.LogCtlEN.IsSet(low):
			if s := j.current(log); s != nil && s.state == closing {
				j.close(s)
			}
		}
	}
}
