package dut

import (
	"fmt"

	"github.com/aakit/aakit/spec"
)

// FailureAlign is the granularity of a Failure: one beat of the widest memory
// port, so that every data width sees the same errors.
const FailureAlign = 64

// Failure is a range in which memory answers the unit with an error and
// changes nothing.
type Failure struct {
	Addr, Size uint64
	ReadsOnly  bool // writes still work
}

// PageFailure fails reads and writes in the 4 KiB page that holds addr.
func PageFailure(addr uint64) Failure {
	return Failure{Addr: addr &^ (spec.PageSize - 1), Size: spec.PageSize}
}

// ReadFailure fails reads in the smallest range that holds addr.
func ReadFailure(addr uint64) Failure {
	return Failure{Addr: addr &^ (FailureAlign - 1), Size: FailureAlign, ReadsOnly: true}
}

// Check reports why f is not a failure that every unit would see alike. AXI
// answers a write burst as a whole, so writes fail by the page.
func (f Failure) Check() error {
	align := uint64(spec.PageSize)
	if f.ReadsOnly {
		align = FailureAlign
	}
	switch {
	case f.Size == 0:
		return fmt.Errorf("the failing range at %#x is empty", f.Addr)
	case f.Addr%align != 0 || f.Size%align != 0:
		return fmt.Errorf("the failing range's address %#x and size %#x must be multiples of %d", f.Addr, f.Size, align)
	case f.Addr+f.Size-1 < f.Addr:
		return fmt.Errorf("the failing range at %#x runs past the end of memory", f.Addr)
	}
	return nil
}

// Failures is the set of failures in force.
type Failures []Failure

// Read reports whether reading size bytes at addr meets a failure.
func (fs Failures) Read(addr uint64, size int) bool { return fs.hit(addr, size, false) }

// Write reports whether writing size bytes at addr meets a failure.
func (fs Failures) Write(addr uint64, size int) bool { return fs.hit(addr, size, true) }

func (fs Failures) hit(addr uint64, size int, write bool) bool {
	for _, f := range fs {
		if (addr-f.Addr < f.Size || f.Addr-addr < uint64(size)) && !(write && f.ReadsOnly) {
			return true
		}
	}
	return false
}
