package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGenTakesTheFoldersOwnParametersAsTyped(t *testing.T) {
	const typed = "\ufefflogs=0x4 # mine\r\n"
	dir := t.TempDir()
	own := filepath.Join(dir, "params.toml")
	aakit(t, "", "gen", "-o", dir).want(t, exitOK)
	put(t, own, typed)
	aakit(t, "", "gen", "-o", dir, "-c", own).want(t, exitOK, "with logs=4")
	aakit(t, "", "gen", "-o", dir, "-c", own, "--force").want(t, exitOK, "with logs=4")
	aakit(t, "", "gen", "-o", dir).want(t, exitBadInput, "params.toml: has been edited")
	assert.Equal(t, typed, textOf(t, own))
}

func TestSweepNamesThePlotsOfAnEarlierRun(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "sweep-drops.svg"), "")
	r := aakit(t, "", "sweep", "--workload", "zipf", "--accesses", "2000", "-g", "iotlb_sets=16,64", "-o", dir)
	r.want(t, exitOK, "sweep-drops.svg is not from this run")
	assert.Equal(t, 1, strings.Count(r.stderr, "not from this run"), r.stderr)
}
