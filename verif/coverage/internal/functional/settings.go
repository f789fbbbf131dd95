package functional

import (
	"slices"
	"strconv"

	"github.com/aakit/aakit/spec"
)

// The groups of this file are sampled when the host reads a result, from what it had set up.

var invalidations = &Group{
	Name: "invalidation", Doc: "Granularities that CAIG and IAIG reported, and commands that the mode made them refuse",
	axes: []axis{{"register", []string{"CCMD", "IOTLB"}}, {"granularity", []string{"1", "2", "3", "missing-mode"}}},
}

var descriptorNames = map[uint64]string{
	spec.DescIsContext: "context", spec.DescIsIotlb: "iotlb", spec.DescIsIec: "interrupt-entries", spec.DescIsWait: "wait",
}

var descriptors = &Group{
	Name: "descriptor", Doc: "Descriptors that IQH had just passed or, with IQE, had stopped on, and why it had",
	axes: []axis{
		{"type", []string{"context", "iotlb", "interrupt-entries", "wait"}},
		{"outcome", []string{"ran", "bad", "missing-mode", "wide-queue"}},
	},
}

var badSetUps = &Group{
	Name: "bad-setup", Doc: "The one thing that was wrong with a log that set BAD_SETUP",
	axes: []axis{{"cause", []string{"size", "past-the-top", "base-0", "notify-0"}}},
}

// sampleResult samples a DW that the host has read.
func (w *watcher) sampleResult(offset, value uint32) {
	switch name, high := w.registerAt(offset), uint64(value)<<32; {
	case offset == spec.RegCCMD+4:
		w.sampleInvalidation(name, spec.CcmdCIRG.Get(high), spec.CcmdCAIG.Get(high))
	case offset == spec.RegIOTLB+4:
		w.sampleInvalidation(name, spec.IotlbIIRG.Get(high), spec.IotlbIAIG.Get(high))
	case offset == spec.RegIQH && spec.GcmdQIE.IsSet(uint64(w.last[spec.RegGCMD])):
		w.sampleDescriptors(spec.QueueSlot.Get(uint64(value)))
	case name == "LOG_STATUS" && spec.LogStatusBadSetup.IsSet(uint64(value)):
		w.sampleBadSetUp(offset - spec.LogStatus)
	}
}

func (w *watcher) sampleInvalidation(register string, asked, done uint64) {
	if done != 0 {
		w.sample(invalidations, bin{register, strconv.FormatUint(done, 10)})
	} else if asked != 0 && w.mode != spec.TTMLegacy {
		w.sample(invalidations, bin{register, "missing-mode"})
	}
}

func (w *watcher) sampleDescriptors(head uint64) {
	iqa := w.lastWide(spec.RegIQA)
	sample := func(slot uint64, outcome string) {
		d := w.word((w.hostPage(iqa) + spec.DescriptorBytes*slot) % (1 << w.params.HAW))
		if name, known := descriptorNames[spec.DescType.Get(d)]; known {
			w.sample(descriptors, bin{name, outcome})
		}
	}
	if head > 0 {
		sample(head-1, "ran")
	}
	if spec.FstsIQE.IsSet(w.register(spec.RegFSTS, 4)) {
		sample(head, either(w.mode != spec.TTMLegacy, "missing-mode", either(spec.IqaDW.IsSet(iqa), "wide-queue", "bad")))
	}
}

func (w *watcher) sampleBadSetUp(log uint32) {
	ctl, base := uint64(w.last[log+spec.LogCtl]), w.hostPage(w.lastWide(log+spec.LogBase))
	size, notify := spec.LogCtlSize.Get(ctl), w.lastWide(log+spec.LogNotifyAddr)&spec.LogNotifyDW.Mask()%(1<<w.params.HAW)
	wrong := []bool{ // in the order of the axis
		size < spec.MinLogSize || size > spec.MaxLogSize, base+1<<size > 1<<w.params.HAW,
		base == 0, spec.LogCtlNotify.IsSet(ctl) && notify == 0,
	}
	if i := slices.Index(wrong, true); spec.LogCtlEN.IsSet(ctl) && i >= 0 && !slices.Contains(wrong[i+1:], true) {
		w.sample(badSetUps, bin{badSetUps.axes[0].values[i]})
	}
}

// lastWide is what the host last wrote to both halves of a register.
func (w *watcher) lastWide(offset uint32) uint64 {
	return uint64(w.last[offset+4])<<32 | uint64(w.last[offset])
}
