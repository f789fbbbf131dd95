package dut

import (
	"fmt"

	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// MaxTLPBytes limits what Send takes. It leaves room for payloads well over
// the longest legal one, which a unit must survive.
const MaxTLPBytes = 64 << 10

// CheckTLP reports why the request port could not carry tlp. A TLP that passes
// may still be illegal: judging that is the unit's job.
func CheckTLP(tlp []byte) error {
	switch {
	case len(tlp) == 0:
		return fmt.Errorf("the TLP is empty")
	case len(tlp) < pcie_tlp.HeaderBytes(tlp[0]):
		return fmt.Errorf("the TLP has %d bytes, but its header needs %d", len(tlp), pcie_tlp.HeaderBytes(tlp[0]))
	case len(tlp)%4 != 0:
		return fmt.Errorf("the TLP has %d bytes, which is not a whole number of DWs", len(tlp))
	case len(tlp) > MaxTLPBytes:
		return fmt.Errorf("the TLP has %d bytes, over the limit of %d", len(tlp), MaxTLPBytes)
	}
	return nil
}

// CheckReg reports why the register port could not carry an access.
func CheckReg(offset uint32, size int) error {
	switch {
	case size != 4 && size != 8:
		return fmt.Errorf("a register access has 4 or 8 bytes, not %d", size)
	case offset&uint32(size-1) != 0:
		return fmt.Errorf("register offset %#x is not a multiple of the size, %d", offset, size)
	case offset>>spec.RegAddrBits != 0:
		return fmt.Errorf("register offset %#x does not fit the port's %d address bits", offset, spec.RegAddrBits)
	}
	return nil
}
