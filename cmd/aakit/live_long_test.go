package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aakit/aakit/internal/longtest"
)

// These tests take a boot or a build for each line.
func needLongLive(t *testing.T) {
	t.Helper()
	longtest.Only(t, "test-live")
	guestKernel(t)
}

func TestLiveBootsInEveryWay(t *testing.T) {
	needLongLive(t)
	const full = "-c ../../examples/params/full.toml"
	for args, want := range map[string]string{
		"--on model":       "pass  module",
		"--on rtl --alone": "pass  module",

		"--on model --append iommu=pt":                         "pass  module",
		"--on rtl --append iommu=pt --only disk-pass*":         "pass  disk-passthrough",
		"--on model --append iommu.strict=1 --only disk-str*":  "pass  disk-strict",
		"--on rtl --stalls --append iommu.strict=1 --only *ct": "pass  disk-strict",

		"--on model --set interrupt_remapping=0,haw=39,iova_bits=39": "SKIP  vfio",
		"--on model --set ats=1":                                     "pass  ats",
		"--on model --set pasid_bits=20":                             "pass  scalable-mode",
		"--on rtl " + full:                                           "pass  scalable-mode",
	} {
		t.Run(args, func(t *testing.T) {
			aakit(t, "", append([]string{"live"}, strings.Fields(args)...)...).want(t, exitOK, want)
		})
	}
}

func TestLiveRecordsWaves(t *testing.T) {
	needLongLive(t)
	file := filepath.Join(t.TempDir(), "live.vcd")
	aakit(t, "", "live", "--on", "rtl", "--only", "bad-dma", "--waves", file, "--waves-from", "100").want(t, exitOK)
	assert.Contains(t, textOf(t, file), "rx_req_tlp_valid")
}

func TestLiveFindsPlantedBugs(t *testing.T) {
	needLongLive(t)
	for _, bug := range []struct{ name, file, right, wrong, check, followed, alone string }{
		{
			"an invalidation names the wrong page", "aa_invalidate.v", "<= command_i[`AA_INVAL_PAGE];", "<= ~command_i[`AA_INVAL_PAGE];", "vfio",
			"from 00:05.0", "has unmapped and invalidated, was answered with SC and not UR",
		},
		{
			"a record's length is in DWs", "aa_record_header.v", "{3'd0, length, 2'd0}", "{5'd0, length}", "audit",
			"record 0 of log 0: LENGTH differs", "the remote side failed",
		},
	} {
		t.Run(bug.name, func(t *testing.T) {
			dir, _ := generatedWithBug(t, bug.file, bug.right, bug.wrong)
			record := filepath.Join(t.TempDir(), "live.vec")
			t.Log(aakit(t, "", "live", "--rtl", dir, "--quick", "--record", record).want(t, exitCheckFailed, "model: ", "rtl: ").stdout)
			aakit(t, "", "verify", "--rtl", dir, "--quick", "--timing", "steady", record).want(t, exitCheckFailed, "model: ")
			aakit(t, "", "run", record).want(t, exitOK)

			t.Log(aakit(t, "", "live", "--rtl", dir, "--quick", "--only", bug.check).want(t, exitCheckFailed, bug.followed).stdout)
			t.Log(aakit(t, "", "live", "--rtl", dir, "--quick", "--only", bug.check, "--alone").want(t, exitCheckFailed, bug.alone).stdout)
		})
	}
}
