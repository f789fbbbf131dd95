package observer

import (
	"slices"
	"testing"

	"github.com/aakit/aakit/internal/halves"
	"github.com/aakit/aakit/spec"
)

func (o *Observer) write64(offset uint32, value uint64) {
	for at, half := range halves.Each(offset, 8, value) {
		o.Write(at, half)
	}
}

func TestOnlyWritableFieldsAreKept(t *testing.T) {
	o := New(spec.Defaults())
	for offset, want := range map[uint32]uint64{spec.RegIQT: 0x7_FFF0, spec.RegIVA: 1<<64 - 1, spec.RegIQH: 0, 0x800: 0} {
		if o.write64(offset, 1<<64-1); o.Written(offset) != want {
			t.Errorf("the register at %#x keeps %#x, want %#x", offset, o.Written(offset), want)
		}
	}
	o.write64(spec.RegFEADDR, 0x1_FEE0_0007)
	o.Write(spec.RegFEDATA, 0x1234_5678)
	if got := o.Message(Events[0]); got != (Message{0x1_FEE0_0004, 0x5678}) {
		t.Errorf("the fault event's message is %#x", got)
	}
}

func TestAddressesAreCutAndTheRootIsLatched(t *testing.T) {
	o := New(spec.Defaults())
	o.write64(spec.RegRTADDR, 1<<48|0x5400)
	o.Write(spec.RegGCMD, 1<<30)
	o.write64(spec.RegRTADDR, 0x9000)
	if o.Write(spec.RegGCMD, 1<<31); o.Root != (Root{true, 0x5000, 1}) || !o.Translating {
		t.Errorf("the root is %+v, and translating is %t", o.Root, o.Translating)
	}
	if o.write64(spec.RegIQA, 1<<48-0x1000|1); o.Descriptor(257) != 0x10 {
		t.Errorf("slot 257 of a queue in the last page is at %#x", o.Descriptor(257))
	}
}

func TestALogIsRefusedOrLocked(t *testing.T) {
	ctl, base := spec.LogReg(1, spec.LogCtl), spec.LogReg(1, spec.LogBase)
	for _, test := range []struct {
		flaw string
		ctl  uint32
		base uint64
	}{
		{"size", 0x0C01, 0x1000}, {"size", 0x1F01, 0x1000}, {"past-the-top", 0x0D01, 1<<48 - 0x1000},
		{"base-0", 0x0D01, 1 << 48}, {"notify-0", 0x0D05, 0x1000},
	} {
		o := New(spec.Defaults())
		o.write64(base, test.base)
		if o.Write(ctl, test.ctl); o.Log(1).Enabled || !slices.Equal(o.Flaws(1), []string{test.flaw}) {
			t.Errorf("%+v gives %+v with the flaws %q", test, o.Log(1), o.Flaws(1))
		}
	}
	o := New(spec.Defaults())
	o.write64(base, 0x1000)
	o.Write(ctl, 0x0D01)
	o.write64(base, 0x8000)
	o.Write(spec.LogReg(1, spec.LogThreshold), 0x4000)
	for _, en := range []uint32{1, 0} {
		o.Write(ctl, 0x0E02|en)
		if l := o.Log(1); l.Enabled != (en == 1) || l.Base != 0x1000 || l.Size != 0x2000 || l.Drop || l.Threshold != 0x1000 {
			t.Errorf("after a write with EN %d, the log is %+v", en, l)
		}
	}
}
