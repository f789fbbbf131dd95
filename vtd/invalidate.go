package vtd

import "github.com/aakit/aakit/spec"

// contextScope is what an invalidation of the context cache covers.
type contextScope struct {
	Granularity  uint64
	Domain       uint16
	Requester    spec.SID
	FunctionMask uint64 // how many of the function number's top bits do not count
}

func (s contextScope) covers(sid spec.SID, ctx context) bool {
	const functionBits = 0b111
	switch s.Granularity {
	case spec.GranDomain:
		return ctx.Domain == s.Domain
	case spec.GranSelective:
		ignored := spec.SID(functionBits &^ (functionBits >> s.FunctionMask))
		return (sid^s.Requester)&^ignored == 0
	}
	return true
}

// pageScope is what an invalidation of the IOTLB covers.
type pageScope struct {
	AllDomains  bool
	Domain      uint16
	First, Last uint64
	LeavesOnly  bool // IH
}

var everyPage = pageScope{AllDomains: true, Last: ^uint64(0)}

// overlaps reports whether the entry governs any address in the scope. The
// model's own caches drop all those, which is more than a unit must.
func (s pageScope) overlaps(t tag) bool {
	first, last := t.span()
	return (s.AllDomains || t.domain() == s.Domain) && first <= s.Last && s.First <= last
}

// covers reports whether every unit must drop the entry.
func (s pageScope) covers(t tag, n node) bool {
	if first, last := t.span(); n.isLeaf() {
		return s.overlaps(t) && s.First <= first && last <= s.Last
	}
	return s.overlaps(t) && !s.LeavesOnly
}

// invalidateContexts reports whether the invalidation was valid, and so done.
func (u *Unit) invalidateContexts(s contextScope) bool {
	if s.Granularity == 0 {
		return false
	}
	u.Contexts.invalidate(s)
	u.Shadow.invalidateContexts(s)
	return true
}

// invalidatePages reports whether the invalidation was valid, and so done. The
// word pages is laid out like IVA, as a descriptor's second word also is.
func (u *Unit) invalidatePages(granularity uint64, domain uint16, pages uint64) bool {
	s := everyPage
	switch mask := spec.IvaAM.Get(pages); {
	case granularity == spec.GranGlobal:
	case granularity == spec.GranDomain:
		s.AllDomains, s.Domain = false, domain
	case granularity == spec.GranSelective && mask <= spec.MaxAddressMask:
		addr, within := u.deviceAddr(pages), uint64(spec.PageSize)<<mask-1
		s = pageScope{Domain: domain, First: addr &^ within, Last: addr | within, LeavesOnly: spec.IvaIH.IsSet(pages)}
	default:
		return false
	}
	u.Small.invalidate(s, 1)
	u.Large.invalidate(s, 2)
	u.Upper.invalidate(s, 2)
	u.Shadow.invalidatePages(s)
	return true
}

func (u *Unit) emptyCaches() {
	u.invalidateContexts(contextScope{Granularity: spec.GranGlobal})
	u.invalidatePages(spec.GranGlobal, 0, 0)
}

// runCCMD follows a write to the upper half of CCMD.
func (u *Unit) runCCMD() {
	cmd := u.Regs.CCMD
	s := contextScope{
		Granularity: spec.CcmdCIRG.Get(cmd), Domain: uint16(spec.CcmdDID.Get(cmd)),
		Requester: spec.SID(spec.CcmdSID.Get(cmd)), FunctionMask: spec.CcmdFM.Get(cmd),
	}
	u.Regs.CCMD &= maskOf(spec.CcmdDID, spec.CcmdSID, spec.CcmdFM, spec.CcmdCIRG)
	if spec.CcmdICC.IsSet(cmd) && u.Regs.legacyMode() && u.invalidateContexts(s) {
		u.Regs.CCMD |= spec.CcmdCAIG.Put(s.Granularity)
	}
}

// runIOTLB follows a write to the upper half of the IOTLB register.
func (u *Unit) runIOTLB(cmd uint64) {
	granularity := spec.IotlbIIRG.Get(cmd)
	u.Regs.IOTLB = cmd & maskOf(spec.IotlbDID, spec.IotlbDW, spec.IotlbDR, spec.IotlbIIRG)
	if spec.IotlbIVT.IsSet(cmd) && u.Regs.legacyMode() && u.invalidatePages(granularity, uint16(spec.IotlbDID.Get(cmd)), u.Regs.IVA) {
		u.Regs.IOTLB |= spec.IotlbIAIG.Put(granularity)
	}
}

func maskOf(fields ...spec.Field) (mask uint64) {
	for _, f := range fields {
		mask |= f.Mask()
	}
	return mask
}
