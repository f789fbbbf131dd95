package race

import (
	"slices"

	"github.com/aakit/aakit/spec"
)

// A means is how an invalidation was asked for.
type means int

const (
	byCCMD means = iota
	byIOTLB
	queued
)

// An invalidation lasts from the start of the write that asks for it until the
// host can see that it is complete. A wait descriptor is one that covers nothing, as is one for interrupt entries.
type invalidation struct {
	means       means
	start, done uint64

	kind, granularity uint64 // as in a descriptor
	domain            uint16
	requester         spec.SID
	functionMask      uint64
	addr, addressMask uint64 // of pages; addr is also a wait descriptor's status word
	leavesOnly        bool
}

// contextCommand returns what a write to CCMD asks for, or nil.
func contextCommand(ccmd uint64) *invalidation {
	if !spec.CcmdICC.IsSet(ccmd) {
		return nil
	}
	return &invalidation{
		kind: spec.DescIsContext, granularity: spec.CcmdCIRG.Get(ccmd), domain: uint16(spec.CcmdDID.Get(ccmd)),
		requester: spec.SID(spec.CcmdSID.Get(ccmd)), functionMask: spec.CcmdFM.Get(ccmd),
	}
}

// iotlbCommand returns what a write to the IOTLB register asks for, or nil.
func iotlbCommand(command, iva uint64) *invalidation {
	if !spec.IotlbIVT.IsSet(command) {
		return nil
	}
	return &invalidation{
		kind: spec.DescIsIotlb, granularity: spec.IotlbIIRG.Get(command), domain: uint16(spec.IotlbDID.Get(command)),
		addr: iva & spec.IvaAddr.Mask(), addressMask: spec.IvaAM.Get(iva), leavesOnly: spec.IvaIH.IsSet(iva),
	}
}

func descriptor(lo, hi uint64) *invalidation {
	i := &invalidation{
		kind: spec.DescType.Get(lo), granularity: spec.DescGran.Get(lo), domain: uint16(spec.DescDID.Get(lo)),
		requester: spec.SID(spec.CtxDescSID.Get(lo)), functionMask: spec.CtxDescFM.Get(lo),
		addr: hi & spec.IotlbDescAddr.Mask(), addressMask: spec.IotlbDescAM.Get(hi), leavesOnly: spec.IotlbDescIH.IsSet(hi),
	}
	if i.kind == spec.DescIsIec {
		i.addressMask = spec.IecDescG.Get(lo) * spec.IecDescIM.Get(lo)
	}
	if i.kind == spec.DescIsWait {
		if i.addr = never; spec.WaitDescSW.IsSet(lo) {
			i.addr = hi & spec.WaitDescAddr.Mask()
		}
	}
	return i
}

func (i *invalidation) valid() bool {
	switch i.kind {
	case spec.DescIsContext:
		return i.granularity != 0
	case spec.DescIsIotlb:
		return i.granularity != 0 && (i.granularity != spec.GranSelective || i.addressMask <= spec.MaxAddressMask)
	case spec.DescIsIec:
		return i.addressMask <= spec.MaxIndexMask
	}
	return i.kind == spec.DescIsWait
}

func (i *invalidation) coversDomain(domain uint16) bool {
	return i.granularity == spec.GranGlobal || i.granularity == spec.GranDomain && i.domain == domain
}

func (i *invalidation) coversContext(requester spec.SID, domain uint16) bool {
	const functionBits = 3
	ignored := spec.SID(1<<functionBits - 1<<(functionBits-i.functionMask))
	return i.kind == spec.DescIsContext && (i.coversDomain(domain) || i.domain == domain && (i.requester^requester)&^ignored == 0)
}

// coversPage reports whether i drops an entry on the way to the page of size bytes that holds iova.
func (i *invalidation) coversPage(domain uint16, iova, size uint64, leaf bool) bool {
	span := uint64(spec.PageSize) << i.addressMask
	return i.kind == spec.DescIsIotlb &&
		(i.coversDomain(domain) || i.domain == domain && i.addr^iova < span && span >= size && (leaf || !i.leavesOnly))
}

// follows reports whether i, which was asked for later, is sure to act later too.
func (i *invalidation) follows(earlier *invalidation) bool {
	return i.start >= earlier.done || i.means == queued && earlier.means == queued
}

// invalidateBy notes a write to an invalidation's registers, which starts i unless that is nil.
func (j *Judge) invalidateBy(m means, i *invalidation) {
	if j.tables.pending(m) {
		j.refuse("an invalidation's registers are written before a wait.reg has seen the last one complete")
	} else if i != nil {
		j.begin(m, i)
	}
}

func (j *Judge) begin(m means, i *invalidation) {
	if !i.valid() || m == queued && j.setup.Queue.Wide {
		j.refuse("a race cannot ask for an invalidation that the unit must reject")
		return
	}
	if i.kind == spec.DescIsIotlb {
		i.addr &= 1<<j.params.IOVABits - 1
	}
	i.means, i.start, i.done = m, j.now, never
	j.tables.invalidations = append(j.tables.invalidations, i)
}

// followQueue starts the descriptors that the unit is about to be told of.
func (j *Judge) followQueue() {
	t, q := j.tables, j.setup.Queue
	if !q.On {
		t.queueSlot = 0
		return
	}
	if q.Tail >= q.Slots {
		j.refuse("IQT is past the end of the queue")
	}
	for ; t.queueSlot != q.Tail && j.err == nil; t.queueSlot = (t.queueSlot + 1) % q.Slots {
		at := j.setup.Descriptor(t.queueSlot)
		j.begin(queued, descriptor(t.memory.Word(at), t.memory.Word(at+8)))
	}
}

func (t *history) pending(m means) bool {
	return slices.ContainsFunc(t.invalidations, func(i *invalidation) bool { return i.means == m && i.done == never })
}

// complete ends every invalidation that was asked for by one means.
func (t *history) complete(m means, cycle uint64) { finish(t.invalidations, m, cycle) }

func finish(invalidations []*invalidation, m means, cycle uint64) {
	for _, i := range invalidations {
		if i.means == m {
			i.done = min(i.done, cycle)
		}
	}
}

// statusWritten reports whether a write by the unit is that of a wait
// descriptor, and if so ends the descriptors up to that one.
func (t *history) statusWritten(addr, cycle uint64) bool {
	n := slices.IndexFunc(t.invalidations, func(i *invalidation) bool {
		return i.kind == spec.DescIsWait && i.done == never && i.addr == addr
	})
	finish(t.invalidations[:n+1], queued, cycle)
	return n >= 0
}
