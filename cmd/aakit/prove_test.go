package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif/prove"
)

func TestProveListsItsTermsAndPasses(t *testing.T) {
	aakit(t, "", "prove", "context_cache").want(t, exitOK,
		"context_entries=4", "assumes     fill_follows_miss", "base case and induction hold",
		"cover context_dropped: reached", "caught by no_stale_context", "1 of 1 proofs passed")
}

func TestProveFindsABugInAFolder(t *testing.T) {
	dir, waves := filepath.Join(t.TempDir(), "my rtl"), t.TempDir()
	aakit(t, "", "gen", "-o", dir, "--prefix", "left_", "--set", "haw=40").want(t, exitOK)
	path := filepath.Join(dir, "left_aa_context_cache.v")
	text := textOf(t, path)
	// The bug is there only with the macro that files.f defines, as it would be for a simulator.
	wrong := strings.NewReplacer("domain_q == inval_domain_q", "domain_q `ifdef FAST != `else == `endif inval_domain_q", "\n", "\r\n").Replace(text)
	list := textOf(t, filepath.Join(dir, "files.f"))
	put(t, filepath.Join(dir, "files.f"), "+define+FAST\n"+strings.ReplaceAll(list, "\n", " // a module\r\n"))
	put(t, path, wrong)

	out := aakit(t, "", "prove", "context_cache", "--rtl", dir, "--waves-dir", waves, "--json").want(t, exitCheckFailed)
	report := decodeJSON[prove.Outcome](t, out.stdout)
	c := report.Results[0].Checks[0]
	if report.Passed || report.Params != "haw=40" || c.Status != prove.Failed || c.Property != "no_stale_context" {
		t.Fatalf("got %s", out.stdout)
	}
	require.NotEmpty(t, c.Trace, c.Detail)
	wantInFile(t, c.Trace, "lookup_sid")

	put(t, path, strings.ReplaceAll(wrong, "sid_q", "requester_q"))
	aakit(t, "", "prove", "context_cache", "--rtl", dir).want(t, exitBadInput, "ERROR", "sid_q", "0 of 1 proofs passed")
}

func TestProveRefusesBadInput(t *testing.T) {
	aakit(t, "", "prove", "rings").want(t, exitBadInput, `no proof "rings"; the proofs are ring, `)
	aakit(t, "", "prove", "--rtl", t.TempDir()).want(t, exitBadInput, "is not a folder of RTL")
	aakit(t, "", "prove", "--timeout", "0s").want(t, exitBadInput, "--timeout")
	t.Setenv("PATH", t.TempDir())
	aakit(t, "", "prove").want(t, exitBadInput, "yosys is needed")
	aakit(t, "", "prove", "--list", "flush").want(t, exitOK, "parked_never_done_early")
}

func TestProveReadsAFolderAsASimulatorDoes(t *testing.T) {
	dir := generated(t)
	// The bug depends on a macro from a file that another listed file includes through a macro.
	change(t, dir, "aa_context_cache.v", "domain_q == inval_domain_q", "domain_q `ifdef FAST != `else == `endif inval_domain_q")
	require.NoError(t, os.Rename(filepath.Join(dir, "aa_context_cache.v"), filepath.Join(dir, "cache.v")))
	change(t, dir, "files.f", "aa_context_cache.v", "my site/site.v\ncache.v")
	put(t, filepath.Join(dir, "my site", "site.v"), "`define SITE \"site.cfg\"\n`include `SITE\n")
	put(t, filepath.Join(dir, "my site", "site.cfg"), "`define FAST\n")
	aakit(t, "", "prove", "context_cache", "--rtl", dir, "--waves-dir", t.TempDir()).want(t, exitCheckFailed, "no_stale_context fails in cycle")
}

func TestProveRefusesTwoSourcesOfOneName(t *testing.T) {
	dir := generated(t)
	put(t, filepath.Join(dir, "mine", "aa_types.vh"), "// another\n")
	change(t, dir, "files.f", `\z`, "+incdir+mine\n")
	aakit(t, "", "prove", "flush", "--rtl", dir).want(t, exitBadInput, "two sources named aa_types.vh")
}
