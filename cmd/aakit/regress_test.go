package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/regress"
)

// asProgram, in the environment, makes the test binary aakit itself.
const asProgram = "AAKIT_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

// process prepares aakit as a process of its own, started through the words of prefix.
func process(t *testing.T, dir string, prefix []string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	words := slices.Concat(prefix, []string{self}, args)
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), asProgram+"=1")
	return cmd
}

func finish(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.NotNil(t, cmd.ProcessState, err)
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// failingMatrix has four cases that pass, and three that fail in two ways.
const failingMatrix = `
[[test]]
name = "smoke"
suites = ["smoke"]

[[test]]
name = "mine"
files = ["vectors", "vectors/a.vec"]
`

// writeMatrix saves a matrix in dir, beside the vectors of failingMatrix.
func writeMatrix(t *testing.T, dir, text string) string {
	t.Helper()
	for name, text := range map[string]string{
		"matrix.toml":   text,
		"vectors/a.vec": "aakit-vector 3\nexpect.mem 0x1000 01 # <b>bold</b> & \x1b ]]>\n",
		"vectors/b.vec": "aakit-vector 3\nexpect.mem 0x2000 02\n",
		"vectors/c.vec": "aakit-vector 3\nexpect.irq 0xfee00000 0x41\n",
	} {
		put(t, filepath.Join(dir, name), text)
	}
	return filepath.Join(dir, "matrix.toml")
}

func regressed(t *testing.T, status int, matrix, dir string, flags ...string) regress.Summary {
	t.Helper()
	r := aakit(t, "", append([]string{"regress", matrix, "-o", dir, "--quick", "--json"}, flags...)...)
	return decodeJSON[regress.Summary](t, r.want(t, status).stdout)
}

func wantTotals(t *testing.T, s regress.Summary, passed, failed, notRun int) {
	t.Helper()
	if s.Passed != passed || s.Failed != failed || s.NotRun != notRun || s.OK != (failed+notRun == 0) {
		t.Fatalf("got %+v and ok = %v, want %d passed, %d failed and %d not run", s.Totals, s.OK, passed, failed, notRun)
	}
}

// journalsOf returns the text of each journal in a folder of results.
func journalsOf(t *testing.T, dir string) (journals []string) {
	t.Helper()
	entries, _ := os.ReadDir(filepath.Join(dir, "journal"))
	for _, entry := range entries {
		journals = append(journals, textOf(t, filepath.Join(dir, "journal", entry.Name())))
	}
	return journals
}

// runsIn counts how often any case was run.
func runsIn(t *testing.T, dir string) int {
	return strings.Count(strings.Join(journalsOf(t, dir), ""), "\n")
}

func TestRegressShardsMergeToTheWholeRun(t *testing.T) {
	const text = `
seeds = [3, 4]
[[params]]
name = "whole"
[[params]]
name = "half"
weight = 0.5
[[test]]
name = "random"
random = 200
profile = "hostile"
[[test]]
name = "others"
suites = ["smoke/fault"]
races = 1
params = ["half"]
seeds = [9]
`
	matrix, first, second := writeMatrix(t, t.TempDir(), text), t.TempDir(), t.TempDir()
	whole := regressed(t, exitOK, matrix, t.TempDir())
	if wantTotals(t, whole, 6, 0, 0); whole.Sets[0].RandomRequests != 400 || whole.Sets[1].RandomRequests != 200 {
		t.Errorf("the weights gave %+v", whole.Sets)
	}
	wantTotals(t, regressed(t, exitOK, matrix, first, "--shard", "1/2"), 3, 0, 3)
	wantTotals(t, regressed(t, exitOK, writeMatrix(t, t.TempDir(), text), second, "--shard", "2/2", "-j", "1"), 3, 0, 3)
	regressed(t, exitCheckFailed, matrix, first, "--status")

	merged := regressed(t, exitOK, matrix, t.TempDir(), "--merge", first, "--merge", second, "--merge", first)
	if diff := cmp.Diff(whole.Cases, merged.Cases, cmpopts.IgnoreFields(regress.Case{}, "Seconds"), cmpopts.IgnoreTypes(verif.Job{})); diff != "" {
		t.Errorf("the merged shards differ from the whole run:\n%s", diff)
	}
	other := writeMatrix(t, t.TempDir(), strings.Replace(text, "hostile", "walks", 1))
	aakit(t, "", "regress", other, "-o", t.TempDir(), "--merge", first).want(t, exitBadInput, "another matrix")
}

func TestRegressResumesAfterAKill(t *testing.T) {
	const seeds, cases = 25, 25 * 4
	var list []string
	for seed := range seeds {
		list = append(list, strconv.Itoa(seed))
	}
	dir := t.TempDir()
	matrix := writeMatrix(t, t.TempDir(), "[[test]]\nname = 'smoke'\nsuites = ['smoke']\nseeds = ["+strings.Join(list, ",")+"]")
	victim := process(t, "", nil, "regress", matrix, "-o", dir, "--quick", "-j", "1")
	require.NoError(t, victim.Start())
	for deadline := time.Now().Add(10 * time.Minute); runsIn(t, dir) < 3 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	if victim.Process.Kill() != nil || victim.Wait() == nil {
		t.Fatal("the run ended before it was killed")
	}
	finished := runsIn(t, dir)
	put(t, filepath.Join(dir, "journal", "torn.jsonl"), journalsOf(t, dir)[0][:100])

	wantTotals(t, regressed(t, exitCheckFailed, matrix, dir, "--status"), finished, 0, cases-finished)
	wantTotals(t, regressed(t, exitOK, matrix, dir), cases, 0, 0)
	assert.Equal(t, cases, runsIn(t, dir), "runs")
}

func TestRegressGroupsFailuresAndRerunsOnlyThose(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	matrix := writeMatrix(t, home, failingMatrix)
	got := regressed(t, exitCheckFailed, matrix, dir)
	wantTotals(t, got, 4, 3, 0)
	if len(got.Groups) != 2 || len(got.Groups[0].Cases) != 2 || got.Groups[1].Example.Case != "vectors/c.vec" {
		t.Fatalf("the groups are %+v", got.Groups)
	}
	text := aakit(t, "", "regress", matrix, "-o", dir).want(t, exitCheckFailed, got.Groups[0].ID, "a.vec:2: ", "3 of 7 cases failed")
	assert.Contains(t, text.stdout, "aakit verify "+filepath.Join(home, "vectors/a.vec")+" --seed 1 --timing steady")
	for _, step := range []struct {
		flag string
		runs int
	}{{"--signature=" + got.Groups[1].ID, 7 + 1}, {"--failed", 8 + 3}, {"--shrink", 11 + 2}, {"--shrink", 13}} {
		regressed(t, exitCheckFailed, matrix, dir, step.flag)
		assert.Equal(t, step.runs, runsIn(t, dir), "runs after %s", step.flag)
	}
	aakit(t, "", "regress", matrix, "-o", dir, "--signature", "beef").want(t, exitBadInput, `has the signature "beef"`)

	// After a fix the old passes are void, but the old failures can still be chosen.
	put(t, filepath.Join(home, "vectors/c.vec"), "aakit-vector 3\nexpect.quiet\n")
	wantTotals(t, regressed(t, exitOK, matrix, dir, "--signature", got.Groups[1].ID), 1, 0, 6)
	wantTotals(t, regressed(t, exitCheckFailed, matrix, dir, "--failed"), 1, 2, 4)
}

func TestRegressReusesNoResultOfOtherInputs(t *testing.T) {
	const text = "[[params]]\nname = 'p'\nrtl = 'rtl'\n[[test]]\nname = 't'\nrandom = 10\nprofile = 'p.toml'\n"
	home, dir := t.TempDir(), t.TempDir()
	matrix := writeMatrix(t, home, text)
	put(t, filepath.Join(home, "p.toml"), "")
	aakit(t, "", "gen", "-o", filepath.Join(home, "rtl")).want(t, exitOK)
	regressed(t, exitOK, matrix, dir)

	for name, addition := range map[string]string{"rtl/aa_fifo.v": "// edited\n", "p.toml": "base = 'walks'\n", "matrix.toml": "races = 1\n"} {
		file := filepath.Join(home, name)
		before := textOf(t, file)
		put(t, file, before+addition)
		assert.Zero(t, regressed(t, exitCheckFailed, matrix, dir, "--status").Passed, "results that outlived a change of %s", name)
		put(t, file, before)
	}
	assert.True(t, decodeJSON[regress.Summary](t, textOf(t, filepath.Join(dir, "regress.json"))).OK, "--status on other inputs replaced the summary")
	put(t, matrix, strings.Replace(text, "rtl = 'rtl'", "", 1)) // the same sources, on which the same probes run
	wantTotals(t, regressed(t, exitOK, matrix, dir, "--status"), 1, 0, 0)
	put(t, matrix, "\ufeff# Saved on Windows.\r\n"+strings.ReplaceAll(text, "\n", "\r\n"))
	wantTotals(t, regressed(t, exitOK, matrix, dir, "--status"), 1, 0, 0)
}

func TestRegressRefusesBadInput(t *testing.T) {
	const test = "[[test]]\nname = 't'\n"
	for text, want := range map[string]string{
		"":                                    "has no [[test]]",
		test:                                  `matrix.toml:1: the test "t" runs nothing`,
		test + "suite = ['smoke']":            `matrix.toml:3: unknown key "test.suite"`,
		test + "suites = ['smok']":            `matrix.toml:3: there is no suite or case "smok"`,
		test + "files = ['smoke']":            "smoke: there is no such file",
		test + "races = 1\n[[Test]]":          `matrix.toml:4: "Test" is the same key as "test"`,
		test + "random = -1":                  "matrix.toml:3: random cannot be negative",
		test + "random = 9_000_000_000_000":   "limit of 250000 cases",
		test + "races = 1\nprofile = 'walks'": "matrix.toml:4: a profile needs random",
		test + "races = 1\nseeds = [1, 1]":    "matrix.toml:4: seeds must hold",
		test + "races = 1\nparams = ['big']":  `matrix.toml:4: no parameter set is named "big"`,
		test + "races = 1\n" + test:           `matrix.toml:5: the name "t" is used twice`,
		"params = [{name = 'p'}, {name = 'q'}]\n" + test + "races = 1\nparams = ['p']": `matrix.toml:1: no test runs on the parameter set "q"`,

		"[[params]]\nname = 'p'\nset.haw = 7":     "matrix.toml:3: haw is 7",
		"[[params]]\nname = 'p'\nweight = nan":    "matrix.toml:3: weight is NaN",
		"[[params]]\nname = 'p'\nrtl = 'nowhere'": "nowhere is not a folder of RTL",
	} {
		dir := filepath.Join(t.TempDir(), "results")
		aakit(t, "", "regress", saved(t, "matrix.toml", text), "-o", dir).want(t, exitBadInput, want)
		wantAbsent(t, dir, "%q left a folder of results", text)
	}
	matrix := writeMatrix(t, t.TempDir(), failingMatrix)
	for flag, want := range map[string]string{
		"--shard=0/2": "from 1 to N", "--launcher=pbs": "local or slurm", "--tasks=2": "need --launcher slurm", "--failed": "holds no results", "--merge=nowhere": "holds no results",
	} {
		aakit(t, "", "regress", matrix, "-o", t.TempDir(), flag).want(t, exitBadInput, want)
	}
}
