package main

import (
	"archive/zip"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/spec"
)

// enterFirstRelease changes to a folder that holds a file of each format, as
// release 0.1 wrote or shipped it. The archive is never made again.
func enterFirstRelease(t *testing.T) {
	archive, err := zip.OpenReader("testdata/release-0.1.zip")
	require.NoError(t, err)
	defer archive.Close()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, archive))
	t.Chdir(dir)
}

func TestFilesOfTheFirstReleaseOpen(t *testing.T) {
	enterFirstRelease(t)

	// The first two need a flush to stay parked, and the race reads WAIT_LIMIT as 0.
	aakit(t, "", "verify", "hashtable.vec", "scenario.toml", "race.vec").want(t, exitOK, "3 passed, 0 failed, 0 skipped")
	aakit(t, "", "gen", "-c", "params.toml", "-o", "small").want(t, exitOK, "haw=39")
	aakit(t, "", "vectors", "smoke/fault", "--random", "200", "--profile", "profile.toml", "-o", "random").want(t, exitOK, "2 vectors")
	aakit(t, "", "study", "nic", "--costs", "costs.toml").want(t, exitOK)
	aakit(t, "", "report", "-o", "report", "--regression", "results/regress.json", "--coverage", "coverage.json",
		"--mutants", "mutants.json", "--proofs", "proofs.json").
		want(t, exitCheckFailed, "1 of 1 cases passed", "functional 1.16%", "1 of 1 mutants were killed", "proofs      incomplete  1 of")
	aakit(t, "", "regress", "matrix.toml", "-o", "results").want(t, exitOK, "PASS")

	// The manifest vouches for the old files, so none needs --force.
	aakit(t, "", "gen", "-o", "rtl").want(t, exitOK, "aa_iommu with defaults")

	state, err := os.Open("model.state")
	require.NoError(t, err)
	defer state.Close()
	unit, err := model.New(spec.Defaults())
	require.NoError(t, err)
	require.NoError(t, unit.Restore(state))
	if limit, err := unit.ReadReg(spec.RegWaitLimit, 4); err != nil || limit != 0 || unit.Backlog() != 2 {
		t.Errorf("restored WAIT_LIMIT %d (%v) and a backlog of %d, want 0 and 2", limit, err, unit.Backlog())
	}
}

func TestRTLOfTheFirstReleaseIsJudgedByTheCorrectedRules(t *testing.T) {
	enterFirstRelease(t)
	aakit(t, "", "verify", "--rtl", "rtl", "hashtable.vec", "smoke/put-get").want(t, exitOK, "2 passed")

	const wideEventData = "aakit-vector 1\nreg.write 0x3c 4 0x12345678\nexpect.reg 0x3c 4 0x5678\n"
	put(t, "data.vec", wideEventData)
	aakit(t, "", "verify", "--rtl", "rtl", "data.vec").want(t, exitCheckFailed, "FEDATA")
}
