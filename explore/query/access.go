package query

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aakit/aakit/internal/input"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/scenario"
)

// Access is a request as a user typed it. Its zero value asks for the
// requests that the source itself sends.
type Access struct {
	Kind    string // put, get, flush, fetchadd, swap, cas, or tlp
	Address string // hex, or a scenario's NAME+OFFSET; for tlp, the whole TLP in hex
	Device  string // 03:00.0, or a scenario's name for it
	Size    string // bytes, or those of one operand; 8 if neither it nor Data is given
	Data    string // the payload in hex; zeros if absent
}

var accessTypes = map[string]pcie_tlp.Type{
	"put": pcie_tlp.MWr, "write": pcie_tlp.MWr, "get": pcie_tlp.MRd, "read": pcie_tlp.MRd, "flush": pcie_tlp.MRd,
	"fetchadd": pcie_tlp.FetchAdd, "swap": pcie_tlp.Swap, "cas": pcie_tlp.CAS,
}

// encode makes one TLP, legal or not: judging it is the model's job.
func (m *machine) encode(a Access) ([]byte, error) {
	kind := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(a.Kind))
	if kind == "tlp" && a.Device+a.Size+a.Data != "" {
		return nil, errors.New("a TLP holds its own requester, size and data")
	} else if kind == "tlp" {
		return portTLP(a.Address)
	}
	op, known := accessTypes[kind]
	if !known {
		return nil, fmt.Errorf("%.40q is no kind of access; the kinds are put, get, flush, fetchadd, swap, cas and tlp", a.Kind)
	}
	from, badDevice := m.device(a.Device)
	addr, badAddress := m.iova(a.Address)
	data, badData := a.payload(op)
	switch err := errors.Join(badDevice, badAddress, badData); {
	case err != nil:
		return nil, err
	case op.IsAtomic() && (addr%pcie_tlp.DW != 0 || len(data)%pcie_tlp.DW != 0 || len(data) == 0):
		return nil, errors.New("no TLP can say this: an atomic's address and size are multiples of 4")
	case int(addr%pcie_tlp.DW)+len(data) > spec.PageSize:
		return nil, fmt.Errorf("no TLP can say this: one covers at most %d DWs", spec.MaxLengthDW)
	case op.IsAtomic():
		return pcie_tlp.NewAtomic(op, from, 0, addr, data).Bytes(), nil
	case op == pcie_tlp.MWr:
		return pcie_tlp.NewPut(from, addr, data).Bytes(), nil
	}
	return pcie_tlp.NewGet(from, 0, addr, len(data)).Bytes(), nil
}

// payload has the size of the access, also for a get.
func (a Access) payload(op pcie_tlp.Type) ([]byte, error) {
	size, err := scenario.ParseNumber(cmp.Or(a.Size, "8"))
	if err != nil || size > spec.PageSize {
		return nil, fmt.Errorf("--size is %.40q, but must be from 0 to %d", a.Size, spec.PageSize)
	}
	if op == pcie_tlp.CAS {
		size *= 2
	}
	data, err := hexBytes("--data", a.Data)
	switch {
	case err != nil:
		return nil, err
	case a.Data == "":
		return make([]byte, size), nil
	case op == pcie_tlp.MRd:
		return nil, errors.New("a get has no --data")
	case a.Size != "" && uint64(len(data)) != size:
		return nil, fmt.Errorf("--size calls for %d bytes, and --data has %d", size, len(data))
	}
	return data, nil
}

func hexBytes(what, text string) ([]byte, error) {
	digits := strings.Join(strings.Fields(strings.NewReplacer("0x", "", "_", "", ",", "").Replace(strings.ToLower(text))), "")
	b, err := hex.DecodeString(digits)
	if err != nil {
		return nil, fmt.Errorf("%s is %.40q, but must be hex, two digits to a byte", what, text)
	}
	return b, nil
}

// portTLP reads a TLP, and takes off its digest as the link does.
func portTLP(text string) ([]byte, error) {
	b, err := hexBytes("the TLP", text)
	if err != nil {
		return nil, err
	}
	var t pcie_tlp.TLP
	if t.Decode(b) == nil && t.Check(spec.PageSize)&pcie_tlp.WrongSize == 0 {
		b = b[:len(b)-len(t.Digest)]
	}
	return b, nil
}

func (m *machine) device(text string) (spec.SID, error) {
	names := slices.Sorted(maps.Keys(m.names.Devices))
	if text == "" && len(names) == 1 {
		text = names[0]
	}
	if sid, named := m.names.Devices[text]; named {
		return sid, nil
	}
	sid, err := spec.ParseSID(text)
	if text == "" {
		err = errors.New("say which device with --device, as in --device 03:00.0")
	}
	if err != nil && names != nil {
		err = fmt.Errorf("%w; the scenario has %.200s", err, strings.Join(names, ", "))
	}
	return sid, err
}

func (m *machine) iova(text string) (uint64, error) {
	name, offsetText, _ := strings.Cut(text, "+")
	if start, named := m.names.Mappings[strings.TrimSpace(name)]; named {
		offset, err := scenario.ParseNumber(cmp.Or(offsetText, "0"))
		return start + offset, err
	}
	addr, err := input.Hex("the address", text)
	if err != nil && len(m.names.Mappings) > 0 {
		err = fmt.Errorf("%w, or one of the mappings %.200s", err, strings.Join(slices.Sorted(maps.Keys(m.names.Mappings)), ", "))
	}
	return addr, err
}

// deviceName is the requester, after its name if the scenario gives one.
func (m *machine) deviceName(sid spec.SID) string {
	for name, id := range m.names.Devices {
		if id == sid {
			return fmt.Sprintf("%s (%v)", name, sid)
		}
	}
	return sid.String()
}
