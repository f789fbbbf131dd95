package main

import (
	"fmt"
	"testing"
)

// The bug lets in a write response that memory offers during reset, which only a reset of one cycle shows.
const (
	resetGuard  = "bvalid_i && !rst ?"
	resetMutant = "aa_axi_write-8fd1fbba" // the same, as mutate plants it
	resetProbe  = "probes/short-reset"
)

func TestRTLThatNeedsALongResetFails(t *testing.T) {
	dir, file := generatedWithBug(t, "aa_axi_write.v", resetGuard, "bvalid_i ?")
	aakit(t, "", "verify", "--rtl", dir, "--quick", "probes/reset", resetProbe).want(t, exitCheckFailed, "ok    probes/reset", "FAIL  "+resetProbe)
	aakit(t, "", "verify", "--rtl", dir, "probes/pauses").want(t, exitBadInput, "probes/pauses applies only to the kit's own RTL, and aa_axi_write.v is not as")
	aakit(t, "", "verify", "--use", "aa_axi_write="+file, "--quick", resetProbe).want(t, exitCheckFailed, "FAIL  "+resetProbe)

	matrix := writeMatrix(t, t.TempDir(), fmt.Sprintf("[[params]]\nname = \"mine\"\nrtl = %q\n[[test]]\nname = \"reset\"\nsuites = [%q]\n", dir, resetProbe))
	wantTotals(t, regressed(t, exitCheckFailed, matrix, t.TempDir()), 0, 1, 0)
}

func TestTheMutantThatNeedsALongResetIsKilled(t *testing.T) {
	aakit(t, "", "mutate", "--count", "1", "--only", resetMutant, "--goal", "100", resetProbe).want(t, exitOK, "killed 1 ")
}
