package main

import (
	"path/filepath"
	"testing"
)

func TestCoverRefusesBadInputAndWritesNothing(t *testing.T) {
	waivers, out := saved(t, "waivers.toml", "\ufeff\r\n[[line]]\r\npoints = ['a']\r\n"), filepath.Join(t.TempDir(), "out")
	aakit(t, "", "cover", "-o", out, "--waivers", waivers).want(t, exitBadInput, "waivers.toml:2: a waiver needs a reason")
	aakit(t, "", "cover", "-o", out, "nowhere.vec").want(t, exitBadInput, "nowhere.vec: there is no such file")
	aakit(t, "", "cover", "-o", out, "--random", "-1").want(t, exitBadInput, "cannot be negative")
	aakit(t, "", "cover", "-o", waivers).want(t, exitBadInput, "not a folder")
	wantAbsent(t, out, "a refused run made its folder")
}

func TestCoverNamesAProbeThatItSkips(t *testing.T) {
	aakit(t, "", "cover", "--use", "aa_iotlb=../../examples/iotlb/aa_iotlb.v", "--random", "0", "--races", "0", "probes/pauses").
		want(t, exitBadInput, "skip probes/pauses applies only to the kit's own RTL", "nothing ran")
}

func TestPlanPrintsEachRule(t *testing.T) {
	aakit(t, "", "plan").want(t, exitOK, "§logs / Publishing", "  publish: TAIL", "order-publish", "sources     VT-d 3.14; PCIe 2.2.5.1")
	aakit(t, "", "plan", "--json").want(t, exitOK, `{"id":"publish","section":"logs / Publishing"`, `"sources":["VT-d 6.2.2"]`)
}
