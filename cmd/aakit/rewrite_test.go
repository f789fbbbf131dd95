package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGenTakesTheFoldersOwnParametersAsTyped(t *testing.T) {
	const typed = "\ufefflogs=0x4 # mine\r\n"
	dir := t.TempDir()
	own := filepath.Join(dir, "params.toml")
	aakit(t, "", "gen", "-o", dir).want(t, exitOK)
	must(t, os.WriteFile(own, []byte(typed), 0o666))
	aakit(t, "", "gen", "-o", dir, "-c", own).want(t, exitOK, "with logs=4")
	aakit(t, "", "gen", "-o", dir, "-c", own, "--force").want(t, exitOK, "with logs=4")
	aakit(t, "", "gen", "-o", dir).want(t, exitBadInput, "params.toml: has been edited")
	if text, err := os.ReadFile(own); err != nil || string(text) != typed {
		t.Errorf("params.toml now holds %q (%v)", text, err)
	}
}

func TestSweepNamesThePlotsOfAnEarlierRun(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "sweep-drops.svg"), nil, 0o666))
	r := aakit(t, "", "sweep", "--workload", "zipf", "--accesses", "2000", "-g", "iotlb_sets=16,64", "-o", dir)
	r.want(t, exitOK, "sweep-drops.svg is not from this run")
	if n := strings.Count(r.stderr, "not from this run"); n != 1 {
		t.Errorf("%d warnings, want 1:\n%s", n, r.stderr)
	}
}
