package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func completionStudy(t *testing.T, args string, more ...string) string {
	t.Helper()
	return aakit(t, "", slices.Concat([]string{"study", "completion"}, strings.Fields(args), more)...).want(t, exitOK).stdout
}

// The first run has every table, and the second fills a mailbox.
func TestCompletionsAndMailboxesAreTheSameWithTheReceiverOnTheRTL(t *testing.T) {
	for _, args := range []string{"--nodes 3 --ops 1 --variant aa-poll,rma-slot", "--nodes 4 --ops 40 --variant aa-named"} {
		sameOnTheRTL(t, "0", strings.Fields("completion "+args)...)
	}
}

func TestTheCompletionStudyWritesTheTablesOfItsVariants(t *testing.T) {
	for variant, want := range map[string][]string{
		"flag":      {"completion-bandwidth.svg", "completion-paths.csv", "completion-paths.svg", "completion.csv", "completion.svg"},
		"rma-rings": {"completion-mailbox-full.csv", "completion-mailbox-memory.svg", "completion-mailbox-rate.svg", "completion-mailbox.csv", "completion-mailbox.svg"},
	} {
		dir := t.TempDir()
		completionStudy(t, "--nodes 2 --ops 1 --set logs=0 --variant "+variant, "-o", dir)
		files, _ := filepath.Glob(filepath.Join(dir, "[^.]*"))
		for i := range files {
			files[i] = filepath.Base(files[i])
		}
		assert.Equal(t, want, files, variant)
	}
	aakit(t, "", "study", "completion", "--set", "logs=0").want(t, exitBadInput, "no log 0 in a unit with logs = 0")
}

func TestAStudyNamesTheFilesOfAnEarlierRunOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"completion.csv", "completion-paths.svg", "completion-mailbox.csv", "completions.csv", "vgas.csv"} {
		put(t, filepath.Join(dir, name), "")
	}
	r := aakit(t, "", "study", "Completion", "--nodes", "2", "--ops", "1", "--variant", "rma-rings", "-o", dir, "--force")
	r.want(t, exitOK, "completion.csv is not from this run", "completion-paths.svg is not from this run")
	assert.Equal(t, 2, strings.Count(r.stderr, "not from this run"), r.stderr)
	assert.NotContains(t, r.stdout, "Transfers")
}

func TestTheCompletionStudyTakesOtherPathsNICsAndUnits(t *testing.T) {
	for _, nic := range []string{"host", "programmable"} {
		costs := saved(t, "costs.toml", "network.paths = 7\nnic.processing = '"+nic+"'\n")
		assert.Contains(t, completionStudy(t, "--nodes 2 --ops 2 --set logs=1 --set max_payload=128", "--costs", costs), "over 7 paths", nic)
	}
}
