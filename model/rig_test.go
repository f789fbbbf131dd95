package model_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

const device spec.SID = 0x0300

const (
	domainID = 7
	page     = 0x4000_0000    // an I/O virtual address
	frame    = 0x12_3456_7000 // the host address that rig.mapPage gives it

	everyRight = host.R | host.W | host.WL | host.WLD | host.RL | host.RLD
)

// rig is a unit that translates for one device in an active domain.
type rig struct {
	testing.TB
	unit   *model.Unit
	host   *host.Host
	domain *host.Domain
}

func newRig(t testing.TB, opts ...model.Option) *rig {
	t.Helper()
	r := &rig{TB: t, unit: must(model.New(spec.Defaults(), opts...))}
	r.host = host.New(r.unit)
	r.domain = must(r.host.NewDomain(host.DomainConfig{ID: domainID, Active: true}))
	check(r.domain.Attach(device))
	check(r.host.Enable(host.Options{Active: true}))
	check(r.host.SetWaitLimit(0))
	return r
}

// check and must are for calls that only a broken test makes fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// mapPage maps the nth page from page on, with log 0.
func (r *rig) mapPage(n uint64, rights host.Rights) uint64 {
	offset := n * spec.PageSize
	check(r.domain.Remap(host.Mapping{IOVA: page + offset, Addr: frame + offset, Rights: rights}))
	return page + offset
}

func (r *rig) send(tlps ...pcie_tlp.TLP) {
	for _, tlp := range tlps {
		check(r.unit.Send(tlp.Bytes()))
	}
}

func (r *rig) settle() *dut.Output { return must(r.unit.Settle()) }

// completions settles the unit and decodes what it sent.
func (r *rig) completions() []pcie_tlp.TLP {
	var cpls []pcie_tlp.TLP
	for _, c := range r.settle().Completions {
		var cpl pcie_tlp.TLP
		check(cpl.DecodePort(append([]byte(nil), c.TLP...)))
		cpls = append(cpls, cpl)
	}
	return cpls
}

func (r *rig) reg(offset uint32) uint64 { return must(r.unit.ReadReg(offset, 4)) }

func (r *rig) setReg(offset uint32, value uint64) { check(r.unit.WriteReg(offset, 4, value)) }

func (r *rig) memory(addr uint64, size int) []byte {
	data := make([]byte, size)
	check(r.unit.ReadMem(addr, data))
	return data
}

func put(addr uint64, data ...byte) pcie_tlp.TLP { return pcie_tlp.NewPut(device, addr, data) }
func get(addr uint64, size int) pcie_tlp.TLP     { return pcie_tlp.NewGet(device, 1, addr, size) }

func atomic(op pcie_tlp.Type, addr uint64, size int, values ...uint64) pcie_tlp.TLP {
	return pcie_tlp.NewAtomic(op, device, 2, addr, pcie_tlp.Operands(size, values...))
}

func (r *rig) expect(what string, want, got any) {
	r.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) expectReg(offset uint32, want uint64) {
	r.Helper()
	r.expect(fmt.Sprintf("register %#x", offset), want, r.reg(offset))
}

// expectStatuses settles the unit and checks how its completions end.
func (r *rig) expectStatuses(want ...spec.Status) {
	r.Helper()
	var got []spec.Status
	for _, cpl := range r.completions() {
		got = append(got, cpl.Status)
	}
	r.expect("completions", want, got)
}

// expectFlushes settles the unit and checks the statuses that its flushes got.
func (r *rig) expectFlushes(want ...spec.FlushStatus) {
	r.Helper()
	var got []spec.FlushStatus
	for _, cpl := range r.completions() {
		got = append(got, spec.FlushStatus(cpl.Payload[0]))
	}
	r.expect("flushes", want, got)
}

// expectFaults checks the reasons in the fault records, and clears them.
func (r *rig) expectFaults(want ...spec.Fault) {
	r.Helper()
	faults, _, err := host.New(r.unit).TakeFaults()
	check(err)
	var got []spec.Fault
	for _, f := range faults {
		got = append(got, f.Reason)
	}
	r.expect("faults", want, got)
}

func unhex(text string) []byte { return must(hex.DecodeString(strings.ReplaceAll(text, " ", ""))) }
