package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
)

// change replaces what a pattern matches in a file of a folder.
func change(t *testing.T, dir, name, pattern, text string) {
	t.Helper()
	old, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	re := regexp.MustCompile(pattern)
	if !re.Match(old) {
		t.Fatalf("%s lacks %s", name, pattern)
	}
	put(t, filepath.Join(dir, name), re.ReplaceAllLiteralString(string(old), text))
}

// refusedByAll runs each command that takes a folder of RTL.
func refusedByAll(t *testing.T, dir string, want ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, command := range []string{"verify smoke", "verify smoke --sim icarus", "run smoke/put-get --on rtl", "prove flush", "cover smoke"} {
		aakit(t, "", append(strings.Fields(command), "--rtl", dir)...).want(t, exitBadInput, want...)
	}
}

func TestAModuleListedTwiceIsRefused(t *testing.T) {
	dir := generated(t)
	put(t, filepath.Join(dir, "mine", "flush.v"), "\nmodule aa_flush; endmodule\n")
	change(t, dir, "files.f", `\z`, "mine/flush.v\n")
	refusedByAll(t, dir, "module aa_flush is defined twice", "/aa_flush.v:", "/mine/flush.v:2")
}

func TestABlockThatDefinesAnotherModuleAgainIsRefused(t *testing.T) {
	kit := generated(t)
	t.Chdir(t.TempDir())
	block := func(module, more string) string {
		text, err := os.ReadFile(filepath.Join(kit, module+".v"))
		must(t, err)
		put(t, "mine/"+module+".v", string(text)+more)
		return "--use=" + module + "=mine/" + module + ".v"
	}
	refused := func(places []string, uses ...string) {
		t.Helper()
		for _, command := range []string{"gen -o rtl", "verify smoke"} {
			aakit(t, "", append(strings.Fields(command), uses...)...).want(t, exitBadInput, append(places, "is defined twice")...)
		}
	}
	const flush, helper = "module aa_flush; endmodule\n", "module helper; endmodule\n"
	put(t, "mine/more.inc", flush)
	refused([]string{" aa_flush.v:", "mine/aa_iotlb.v:"}, block("aa_iotlb", flush))
	refused([]string{" aa_flush.v:", "mine/more.inc:1"}, block("aa_iotlb", "`define MORE \"more.inc\"\n`include `MORE\n"))
	refused([]string{"mine/aa_fifo.v:", "mine/aa_iotlb.v:"}, block("aa_iotlb", helper), block("aa_fifo", helper))
}

func TestParametersThatAreNotTheRTLsAreRefused(t *testing.T) {
	dir := generated(t, "--prefix", "nic")
	change(t, dir, "params.toml", `(?m)^iotlb_sets = 64`, "iotlb_sets = 8")
	change(t, dir, "params.toml", `(?m)^logs = 16`, "logs = 2")
	refusedByAll(t, dir, "iotlb_sets is 8", "NIC_AA_IOTLB_SETS as 64", "logs is 2")
}

func TestAFolderOfTheFirstReleaseKeepsItsDefaults(t *testing.T) {
	dir := generated(t, "--set", "axi_cache=2")
	change(t, dir, "aa_params.vh", "`define AA_WAIT_LIMIT .*", "")
	change(t, dir, "params.toml", `(?m)^(wait_limit|axi_cache\w*) = .*`, "")
	change(t, dir, "params.toml", `aakit 0\.\d+`, "aakit 0.1")
	change(t, dir, "aakit-manifest.json", `"version": "[^"]*"`, `"version": "0.1.0"`)
	has := func(want spec.Params) {
		t.Helper()
		if f, err := rtlgen.ReadFolder(dir); err != nil || f.Params != want {
			t.Errorf("the folder has %v (%v), want %v", f.Params, err, want)
		}
	}
	has(spec.FirstDefaults())

	// Where the RTL does without the kit's macros, the manifest tells, or else the banner.
	put(t, filepath.Join(dir, "own.v"), "module aa_iommu; endmodule\n")
	put(t, filepath.Join(dir, "files.f"), "own.v\n")
	has(spec.FirstDefaults())
	must(t, os.Remove(filepath.Join(dir, "aakit-manifest.json")))
	has(spec.FirstDefaults())

	// Generated again, it has today's defaults, although params.toml stays as it was typed.
	typed, err := os.ReadFile(filepath.Join(dir, "params.toml"))
	must(t, err)
	dir = t.TempDir()
	put(t, filepath.Join(dir, "params.toml"), string(typed))
	aakit(t, "", "gen", "-c", filepath.Join(dir, "params.toml"), "-o", dir).want(t, exitOK, " 1 unchanged")
	has(spec.Defaults())
}
