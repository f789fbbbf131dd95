package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func completionStudy(t *testing.T, args string, more ...string) string {
	t.Helper()
	return aakit(t, "", slices.Concat([]string{"study", "completion"}, strings.Fields(args), more)...).want(t, exitOK).stdout
}

// The first run has every table, and the second fills a mailbox.
func TestCompletionsAndMailboxesAreTheSameWithTheReceiverOnTheRTL(t *testing.T) {
	for _, args := range []string{"--nodes 3 --ops 1 --variant aa-poll,rma-slot", "--nodes 4 --ops 40 --variant aa-named"} {
		if diff := cmp.Diff(completionStudy(t, args), completionStudy(t, args, "--rtl-node", "0")); diff != "" {
			t.Errorf("%s (-model +RTL):\n%s", args, diff)
		}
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
		if diff := cmp.Diff(want, files); diff != "" {
			t.Errorf("%s (-want +got):\n%s", variant, diff)
		}
	}
	aakit(t, "", "study", "completion", "--set", "logs=0").want(t, exitBadInput, "no log 0 in a unit with logs = 0")
}

func TestAStudyNamesTheFilesOfAnEarlierRunOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"completion.csv", "completion-paths.svg", "completion-mailbox.csv", "completions.csv", "vgas.csv"} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	r := aakit(t, "", "study", "Completion", "--nodes", "2", "--ops", "1", "--variant", "rma-rings", "-o", dir)
	r.want(t, exitOK, "completion.csv is not from this run", "completion-paths.svg is not from this run")
	if strings.Count(r.stderr, "not from this run") != 2 || strings.Contains(r.stdout, "Transfers") {
		t.Errorf("want two warnings, and no table of transfers:\n%s%s", r.stdout, r.stderr)
	}
}

func TestTheCompletionStudyTakesOtherPathsNICsAndUnits(t *testing.T) {
	for _, nic := range []string{"host", "programmable"} {
		costs := filepath.Join(t.TempDir(), "costs.toml")
		must(t, os.WriteFile(costs, []byte("network.paths = 7\nnic.processing = '"+nic+"'\n"), 0o666))
		if out := completionStudy(t, "--nodes 2 --ops 2 --set logs=1 --set max_payload=128", "--costs", costs); !strings.Contains(out, "over 7 paths") {
			t.Errorf("%s:\n%s", nic, out)
		}
	}
}
