package suites

import (
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// startWithPage is startScalable, with a PASID that leads to the same second stage, and a page there.
func (r *caseRig) startWithPage() place {
	r.startScalable()
	r.Must(r.Domain.AttachPASID(nic, r.somePASID()))
	r.Device.HasPASID, r.Device.PASID = true, r.somePASID()
	return r.Page(pteR | pteW)
}

// checksEntry checks the three faults that each entry above the paging tables can give, in their order.
func (r *caseRig) checksEntry(page place, entry uint64, unreadable, absent, reservedBit spec.Fault, reserved, ignored []uint64) {
	r.whileUnreadable(entry, func() { r.blocked(page, unreadable) })
	r.with(entry, 1|reserved[0], func() { r.blocked(page, absent) })
	r.checksBits(page, entry, reservedBit, reserved, ignored)
	r.reaches(page)
}

var pasidTables = []testCase{
	{"entry-bytes", pasids, "§scalable: the entries from the root to a nested page lie at these places, with their fields at these bits", func(r *caseRig) {
		r.Store(0x1A58, 0x2001)
		r.Store(0x2E60, 0x3009)
		r.Store(0x3000, 0x4001)
		r.Store(0x4040, 0x50C5, 0x80_1207, 0x4000_6000)
		r.Store(0x5008, 0x83) // the second stage has the gigabyte from 1G at 0
		r.Store(0x6000, 0x4000_7027)
		r.Store(0x7010, 0x4000_8027)
		r.Store(0x8018, 0x4000_9027)
		r.Store(0x9020, 0x4000_A067)
		r.Write64(spec.RegRTADDR, 0x1400)
		r.Write32(spec.RegGCMD, spec.GcmdSRTP.Mask())
		r.Write32(spec.RegGCMD, spec.GcmdTE.Mask())
		r.Device.ID, r.Device.HasPASID, r.Device.PASID = gpu, true, 1
		r.reaches(place{IOVA: 0x8060_4120, Addr: 0xA120})
	}},
	{"every-requester", pasids, "§scalable: each bit of the requester picks a context of its own, and bit 7 the root entry's half", func(r *caseRig) {
		r.startScalable()
		pages := map[spec.SID]place{}
		for bit := range 16 {
			r.Enter(host.DomainConfig{ID: uint16(bit), Levels: 3}, gpu^1<<bit)
			pages[r.Device.ID] = r.Mapped(host.Mapping{IOVA: host.Page1G, Rights: pteR | pteW})
		}
		for bit := range 16 {
			r.Device.ID = gpu ^ 1<<bit
			r.reaches(pages[r.Device.ID])
		}
		r.Device.ID = gpu
		r.blocked(lowMemory, spec.FaultSMContextAbsent)
		r.Device.ID = nic ^ 0x80
		r.blocked(lowMemory, spec.FaultSMRootAbsent)
	}},
	{"every-pasid", pasids, "§scalable: each bit of a PASID picks an address space of its own, also within one domain", func(r *caseRig) {
		r.startScalable()
		second := r.Domain
		for _, c := range []host.DomainConfig{{Over: second}, {ID: plainDomain, FirstStage: true}} {
			var pages []place
			for bit := range r.Params.PASIDBits {
				r.EnterPASID(c, 1<<bit)
				pages = append(pages, r.firstPage(host.Mapping{IOVA: host.Page1G, Rights: pteR | pteW}))
			}
			for range 2 {
				var puts []tlp
				for bit, page := range pages {
					r.Device.PASID = 1 << bit
					puts = append(puts, r.Put(page, r.data(8)))
				}
				for i, put := range puts {
					r.holds(pages[i], put.Payload)
				}
			}
		}
	}},
	{"root-entry", pasids, "§scalable step 2: the half in use is 0x38 if unreadable, 0x39 if absent and 0x3A with a reserved bit; the other is not looked at", func(r *caseRig) {
		r.startScalable()
		for _, device := range []spec.SID{nic, gpu} {
			r.Enter(host.DomainConfig{ID: uint16(device)}, device)
			r.rewrite(r.RootEntry()^8, ones)
			r.checksEntry(r.Page(pteR|pteW), r.RootEntry(), spec.FaultSMRootAccess, spec.FaultSMRootAbsent, spec.FaultSMRootReserved, []uint64{0xFFE | r.beyondHost()}, nil)
		}
	}},
	{"context-entry", pasids, "§scalable step 3: a context is 0x40 if unreadable, 0x41 if absent and 0x42 with any of its reserved bits", func(r *caseRig) {
		page := r.startWithPage()
		r.checksEntry(page, r.ContextEntry(), spec.FaultSMContextAccess, spec.FaultSMContextAbsent, spec.FaultSMContextReserved,
			[]uint64{0x1F4&^(0x14*uint64(r.Params.ATS)) | r.beyondHost(), ones &^ 0xF_FFFF, ones, ones}, nil)
	}},
	{"directory-entry", pasids, "§scalable step 5: a directory entry is 0x50 if unreadable, 0x51 if absent and 0x52 with a reserved bit", func(r *caseRig) {
		page := r.startWithPage()
		r.checksEntry(page, r.DirectoryEntry(), spec.FaultDirectoryAccess, spec.FaultDirectoryAbsent, spec.FaultDirectoryReserved, []uint64{0xFFC | r.beyondHost()}, nil)
	}},
	{"pasid-entry", pasids, "§scalable step 6: a PASID entry is 0x58 if unreadable, 0x59 if absent and 0x5A with any of its reserved bits; bit 133 is ignored", func(r *caseRig) {
		r.startNested(host.DomainConfig{})
		const ends = 1<<63 | 1<<32 | 1<<31 | 1
		r.checksEntry(r.Page(pteR|pteW), r.PASIDEntry(), spec.FaultPASIDAccess, spec.FaultPASIDAbsent, spec.FaultPASIDReserved,
			[]uint64{0xC20 | r.beyondHost(), ones &^ 0x80_FFFF, 0xF82 | r.beyondHost(), ends, ends, ends, ends, ends}, []uint64{0, 0, 0x20})
	}},
	{"unused-fields", pasids, "§scalable step 6: a stage that is not used has its fields ignored, but EAFE and both pointers' bits from haw up stay reserved", func(r *caseRig) {
		r.startScalable()
		const second, first = 0x1000_121C, 0x1000_101C
		for _, c := range []struct {
			domain  host.DomainConfig
			ignored []uint64
		}{
			{host.DomainConfig{ID: 1}, []uint64{0, 0, first}},
			{host.DomainConfig{ID: 2, FirstStage: true}, []uint64{second, 0, 0x40}},
			{host.DomainConfig{ID: 3, PassThrough: true}, []uint64{second, 0, first | 0x40}},
		} {
			r.enterProcess(c.domain)
			page := lowMemory
			if !c.domain.PassThrough {
				page = r.Page(pteR | pteW)
			}
			ends := uint64(1)<<63 | 1<<r.Params.HAW
			r.checksBits(page, r.PASIDEntry(), spec.FaultPASIDReserved, []uint64{ends, 0, ends | 0x80}, c.ignored)
		}
	}},
	{"unsupported", pasids, "§scalable step 6: an unsupported PGTT, AW or FSPM is 0x5B, and so is a nested FIRST beyond the width; a reserved bit comes first", func(r *caseRig) {
		r.startScalable()
		r.Enter(host.DomainConfig{ID: 1, Levels: 3}, nic)
		r.nest(host.DomainConfig{})
		page, entry := r.Page(pteR), r.PASIDEntry()
		invalid := func(f spec.Field, supported func(uint64) bool) {
			for value := range uint64(1) << f.Width() {
				if !supported(value) {
					r.withField(entry, f, value, func() { r.getFaults(page, spec.FaultPASIDInvalid) })
				}
			}
		}
		invalid(spec.PePGTT, func(pgtt uint64) bool { return pgtt >= 1 && pgtt <= 4 })
		invalid(spec.PeAW, func(aw uint64) bool { return aw >= 1 && 30+9*int(aw) <= r.Params.IOVABits })
		invalid(spec.PeFSPM, func(fspm uint64) bool { return fspm == 0 || fspm == 1 && r.Params.IOVABits == 57 })
		if r.Params.HAW > 39 {
			r.withBit(entry, 128+39, func() { r.getFaults(page, spec.FaultPASIDInvalid) })
		}
		r.withField(entry, spec.PePGTT, 0, func() { r.withBit(entry, 511, func() { r.getFaults(page, spec.FaultPASIDReserved) }) })
	}},
	{"rid-pasid", pasids, "§scalable steps 3, 4: a request without a prefix takes RID_PASID, and is no supervisor's; one that names it is 0x48", func(r *caseRig) {
		r.startScalable()
		zero := r.Page(pteR | pteW)
		r.faults(r.from(pcie_tlp.Source{}, zero), spec.FaultPASIDIsRID)
		r.enterProcess(host.DomainConfig{ID: plainDomain, FirstStage: true, Supervisor: true})
		page, kernel := r.firstPage(host.Mapping{IOVA: zero.IOVA, Rights: pteR | pteW}), r.firstPage(host.Mapping{Rights: pteR, Supervisor: true})
		r.reaches(page)
		r.Must(r.Host.SetRIDPASID(nic, r.somePASID()))
		r.blocked(page, spec.FaultPASIDIsRID)
		r.Device.HasPASID = false
		r.reaches(page)
		r.getFaults(kernel, spec.FaultUserDenied)
		r.Device.HasPASID, r.Device.PASID = true, 0
		r.reaches(zero)
		r.Device.PASID = r.somePASID()
		r.blocked(page, spec.FaultPASIDIsRID)
	}},
	{"pasid-range", pasids, "§scalable steps 3, 4: beyond the directory a PASID is 0x46, and else beyond pasid_bits 0x89; a RID_PASID beyond either is 0x43", func(r *caseRig) {
		page := r.startWithPage()
		context := r.ContextEntry()
		for _, pdts := range []int{0, 3, 7} {
			r.withField(context, spec.SmCtxPDTS, uint64(pdts), func() {
				for bit := min(r.Params.PASIDBits, 13+pdts); bit < spec.MaxPASIDBits; bit++ {
					reason := spec.FaultPASIDTooWide
					if bit >= 13+pdts {
						reason = spec.FaultPASIDBeyondDirectory
					}
					if r.somePASID() < 1<<(13+pdts) {
						r.reaches(page) // so that the PASID's low bits name a cached entry
					}
					r.faults(r.from(pcie_tlp.Source{PASID: 1<<bit | r.somePASID()%(1<<bit)}, page), reason)
					r.withField(context, spec.SmCtxRIDPASID, 1<<bit, func() { r.getFaults(page, spec.FaultSMContextInvalid) })
				}
			})
			r.reaches(page)
		}
	}},
	{"directory-at-the-top", needs{"pasid_bits": 16}, "§scalable step 5: a directory entry whose address needs more than haw bits is 0x50, and does not wrap", func(r *caseRig) {
		const perPage = host.Page4K / spec.DirectoryBytes << spec.PasidTableBits
		page := r.startWithPage()
		top, entry, own := uint64(1)<<r.Params.HAW, r.word(r.DirectoryEntry()), r.somePASID()%64
		for _, addr := range []uint64{top - spec.DirectoryBytes, top, 0} {
			r.Store(addr, entry)
		}
		r.withField(r.ContextEntry(), spec.SmCtxDir, top>>spec.PageShift-1, func() {
			r.Device.PASID = perPage - 64 + own
			r.reaches(page)
			r.Device.PASID = perPage + own
			r.blocked(page, spec.FaultDirectoryAccess)
		})
	}},
	{"request-against-context", pasids, "§scalable step 4: AT is 0x44, before a PASID without PASIDE, which is 0x45 whatever its value; requests without one do not need PASIDE", func(r *caseRig) {
		page := r.startWithPage()
		r.reaches(page)
		r.withField(r.ContextEntry(), spec.SmCtxPASIDE, 0, func() {
			for _, pasid := range []uint32{r.somePASID(), 0, 0xF_FFFF} {
				r.faults(r.from(pcie_tlp.Source{PASID: pasid}, page), spec.FaultPASIDDisabled)
			}
			for _, r.Device.HasPASID = range []bool{true, false} {
				r.faults(r.Send(withAT(r.getTLP(page, 8), atRequest)), spec.FaultSMAddressType)
				r.faults(r.Send(withAT(r.putTLP(page, r.data(8)), atTranslated)), spec.FaultSMAddressType)
			}
			r.reaches(page)
			r.faults(r.Send(withAT(r.getTLP(page, 8), atTranslated)), spec.FaultSMAddressType)
		})
	}},
	{"execute-and-privilege", pasids, "§scalable step 7: ER is 0x5C, and then PRIV without SRE is 0x5D, for every PGTT, cached or not, before the address is looked at", func(r *caseRig) {
		r.startScalable()
		pasid, wild := r.somePASID(), rig.Direct(1<<62)
		for _, c := range []host.DomainConfig{{Over: r.Domain}, {ID: 1}, {ID: 2, FirstStage: true}, {ID: 3, PassThrough: true}} {
			r.enterProcess(c)
			page := lowMemory
			if !c.PassThrough {
				page = r.Page(pteR | pteW)
			}
			r.reaches(page)
			for _, at := range []place{page, wild} {
				r.faults(r.from(pcie_tlp.Source{PASID: pasid, Privileged: true}, at), spec.FaultSupervisor)
				r.faults(r.from(pcie_tlp.Source{PASID: pasid, Privileged: true, Execute: true}, at), spec.FaultExecute)
			}
			r.withField(r.PASIDEntry(), spec.PeSRE, 1, func() {
				r.returns(r.from(pcie_tlp.Source{PASID: pasid, Privileged: true}, page.Plus(8)), zeros(4))
				r.faults(r.from(pcie_tlp.Source{PASID: pasid, Execute: true}, page), spec.FaultExecute)
			})
		}
		r.Must(r.Host.DetachPASID(nic, pasid))
		r.faults(r.from(pcie_tlp.Source{PASID: pasid, Execute: true}, wild), spec.FaultPASIDAbsent)
	}},
	{"fpd", pasids, "§scalable: the FPD of a context, directory or PASID entry, present or not, hides its own faults and later ones, but not 0x50 or 0x58", func(r *caseRig) {
		page := r.startWithPage()
		unmapped := r.Unmapped()
		entries := []uint64{r.ContextEntry(), r.DirectoryEntry(), r.PASIDEntry()}
		absent := []spec.Fault{spec.FaultSMContextAbsent, spec.FaultDirectoryAbsent, spec.FaultPASIDAbsent}
		unreadable := []spec.Fault{spec.FaultSMContextAccess, spec.FaultDirectoryAccess, spec.FaultPASIDAccess}
		for hiding, entry := range entries {
			r.withField(entry, spec.CtxFPD, 1, func() {
				r.reaches(page)
				r.hidden(unmapped)
				r.hidden(rig.Direct(1 << 62))
				r.refused(r.from(pcie_tlp.Source{PASID: r.somePASID(), Execute: true}, page))
				for broken, entry := range entries {
					r.whileUnreadable(entry, func() { r.getFaults(page, unreadable[broken]) })
					r.withBit(entry, 0, func() {
						if broken < hiding {
							r.getFaults(page, absent[broken])
						} else {
							r.hidden(page)
						}
					})
				}
				r.withBit(entry, 5, func() { r.hidden(page) })
				r.Note("step 4 comes before the directory, whatever is cached")
				r.reaches(page)
				if translated := r.Send(withAT(r.getTLP(page, 4), atTranslated)); hiding == 0 {
					r.refused(translated)
				} else {
					r.faults(translated, spec.FaultSMAddressType)
				}
				r.noFault()
			})
		}
	}},
}
