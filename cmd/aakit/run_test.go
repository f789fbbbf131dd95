package main

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"

	"github.com/aakit/aakit/internal/outside"
	"github.com/aakit/aakit/verif"
)

// tourVector returns a vector of 27 lines with no expectation, in which a put, a
// get, a redirected put and a flush stand on lines 20 to 23.
func tourVector(t *testing.T) string {
	t.Helper()
	return textOf(t, filepath.Join(outside.Root(t), "verif", "testdata", "tour.vec"))
}

func TestRunTellsWhatHappened(t *testing.T) {
	file := saved(t, "tour.vec", tourVector(t))
	onBothSides(t, func(t *testing.T, on string) {
		aakit(t, "", "run", file, "--on", on).want(t, exitOK,
			"24  # The handler has consumed the record.",
			"host sets LOG_CTL[0] to 0xd05 (EN, NOTIFY, SIZE 0xd)",
			"20  request 1: MWr from 01:00.0, 8 bytes at 0x1008: 1122334455667788",
			"route 1: performed at 0x10008",
			"write 8 bytes at 0x10008: 1122334455667788",
			"record 0 of log 0: put by 01:00.0 of 8 bytes at 0x2000, redirected: a0a1a2a3a4a5a6a7",
			"notify log 0 wrote 0x40 at 0x30000",
			"interrupt to 0xfee00000 with data 0x41",
			"flush by 01:00.0, tag 3: done, 0 dropped",
			"fault 0x06 (read not permitted): get or atomic by 01:00.0 in the page at 0x9000",
			"PASS on the")
	})
}

func TestRunTellsTheSameOnBothSides(t *testing.T) {
	file := saved(t, "tour.vec", tourVector(t))
	onModel := decodeJSON[verif.AloneVerdict](t, aakit(t, "", "run", file, "--json").want(t, exitOK).stdout)
	onRTL := decodeJSON[verif.AloneVerdict](t, aakit(t, "", "run", file, "--json", "--on", "rtl", "--stalls").want(t, exitOK).stdout)
	if diff := cmp.Diff(onModel.Events, onRTL.Events, cmpopts.IgnoreFields(verif.Event{}, "Cycle")); diff != "" {
		t.Errorf("(-model +rtl):\n%s", diff)
	}
	if !onRTL.OK || onRTL.Requests != 5 || onRTL.Cycles == 0 || len(onRTL.Events) < 20 {
		t.Errorf("on the RTL: %+v", onRTL)
	}
}

func TestRunFailsOnAnUnmetExpectation(t *testing.T) {
	file := saved(t, "tour.vec", tourVector(t)+"expect.reg 0x100004 4 0x60\n")
	onBothSides(t, func(t *testing.T, on string) {
		aakit(t, "", "run", file, "--on", on).want(t, exitCheckFailed,
			"tour.vec:28: ", "register TAIL[0]", "expected:  VALUE 0x60", on+":", "VALUE 0x40")
	})
}

func TestRunRefusesABadFileBeforeItRuns(t *testing.T) {
	r := aakit(t, "", "run", saved(t, "bad.vec", tourVector(t)+"tlp 12\n")).want(t, exitBadInput, "bad.vec:28: ", "its header needs 12")
	assert.Empty(t, r.stdout)
}
