package host

import (
	"fmt"

	"github.com/aakit/aakit/spec"
)

// Fault is a fault record.
type Fault struct {
	Reason    spec.Fault
	Requester spec.SID
	Page      uint64 // the request's address, less its low 12 bits
	Write     bool   // a put, not a get or an atomic
	Atomic    bool
}

func (f Fault) String() string {
	access := "read"
	switch {
	case f.Reason == spec.FaultNotInterrupt: // its record has no address and no type
		return fmt.Sprintf("access by %v: %v (%#02x)", f.Requester, f.Reason, uint8(f.Reason))
	case f.Write:
		access = "write"
	case f.Atomic:
		access = "atomic"
	}
	return fmt.Sprintf("%s by %v at %#x: %v (%#02x)", access, f.Requester, f.Page, f.Reason, uint8(f.Reason))
}

// TakeFaults returns the pending fault records, oldest first, and clears them.
// overflow says that the unit has had to drop others.
func (h *Host) TakeFaults() (faults []Fault, overflow bool, err error) {
	status := h.readReg(spec.RegFSTS, 4)
	for i := 0; spec.FstsPPF.IsSet(status) && i < h.params.FaultRecords; i++ {
		n := (int(spec.FstsFRI.Get(status)) + i) % h.params.FaultRecords
		hi := h.readReg(spec.FaultReg(n, spec.FrcdHi), 8)
		if !spec.FrcdF.IsSet(hi) {
			continue
		}
		faults = append(faults, Fault{
			Reason:    spec.Fault(spec.FrcdReason.Get(hi)),
			Requester: spec.SID(spec.FrcdSID.Get(hi)),
			Page:      h.readReg(spec.FaultReg(n, spec.FrcdLo), 8),
			Write:     !spec.FrcdT.IsSet(hi),
			Atomic:    spec.FrcdT2.IsSet(hi),
		})
		h.writeReg(spec.FaultReg(n, spec.FrcdHi)+4, 4, spec.FrcdF.Mask()>>32)
	}
	if overflow = spec.FstsPFO.IsSet(status); overflow {
		h.writeReg(spec.RegFSTS, 4, spec.FstsPFO.Mask())
	}
	return faults, overflow, h.err
}
