package model_test

import (
	"errors"
	"testing"

	"github.com/golang/mock/gomock"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// mockedRig has translation off, and a Memory that allows only expected calls.
func mockedRig(t *testing.T) (*modelRig, *MockMemoryMockRecorder) {
	memory := NewMockMemory(gomock.NewController(t))
	return resetRig(t, model.WithMemory(memory)), memory.EXPECT()
}

func holding(data ...byte) func(uint64, []byte) error {
	return func(_ uint64, into []byte) error {
		copy(into, data)
		return nil
	}
}

func TestMemorySeesOnlyTheBytesOfARequest(t *testing.T) {
	r, expect := mockedRig(t)
	holes := put(0x2000, 1, 2, 3, 4, 5, 6, 7, 8)
	holes.FirstBE, holes.LastBE = 0b1001, 0b0101
	gomock.InOrder(
		expect.Write(uint64(0x1001), []byte{1, 2, 3, 4, 5, 6, 7, 8, 9}),
		expect.Write(uint64(0x2000), []byte{1}),
		expect.Write(uint64(0x2003), []byte{4, 5}),
		expect.Write(uint64(0x2006), []byte{7}),
		expect.Read(uint64(0x3000), gomock.Len(4)).DoAndReturn(holding(0xFF, 1)),
		expect.Write(uint64(0x3000), []byte{0, 2, 0, 0}),
	)
	r.send(put(0x1001, 1, 2, 3, 4, 5, 6, 7, 8, 9), holes, put(0x4000), get(0x4000, 0), atomic(pcie_tlp.FetchAdd, 0x3000, 4, 1))
}

func TestAWalkReadsOnlyItsEntries(t *testing.T) {
	r, expect := mockedRig(t)
	r.Write32(spec.RegGCMD, spec.GcmdTE.Mask()|spec.GcmdSRTP.Mask())
	expect.Read(uint64(0x30), gomock.Len(16)).DoAndReturn(holding(append([]byte{1, 0x10}, make([]byte, 14)...)...))
	expect.Read(uint64(0x1000), gomock.Len(16)).Return(model.ErrUnbacked)
	r.send(put(page, 1))
	r.expectFaults(spec.FaultContextAccess)
}

func TestErrorsOfMemory(t *testing.T) {
	r, expect := mockedRig(t)
	broken := errors.New("the disk is gone")
	expect.Read(uint64(0x1000), gomock.Any()).Return(broken).Times(2)
	expect.Read(uint64(0x2000), gomock.Any()).DoAndReturn(holding(0, 0, 0, 0))
	expect.Write(uint64(0x2000), gomock.Any()).Return(model.ErrUnbacked)

	if err := r.unit.ReadMem(0x1000, make([]byte, 4)); !errors.Is(err, broken) {
		t.Errorf("ReadMem returned %v", err)
	}
	if err := r.unit.Send(get(0x1000, 4).Bytes()); !errors.Is(err, broken) {
		t.Errorf("Send returned %v", err)
	}
	r.send(atomic(pcie_tlp.Swap, 0x2000, 4, 1))
	r.expectStatuses(spec.StatusCA, spec.StatusCA)
	r.expectReg(spec.RegMemErrors, 2)
}

func TestAReadOfNothingIsUnsupported(t *testing.T) {
	r, expect := mockedRig(t)
	expect.Read(uint64(0x1000), gomock.Any()).Return(model.ErrUnbacked).Times(2)
	r.send(get(0x1000, 4), atomic(pcie_tlp.Swap, 0x1000, 4, 1))
	r.expectStatuses(spec.StatusUR, spec.StatusUR)
	r.expectReg(spec.RegMemErrors, 2)
}
