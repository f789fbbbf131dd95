package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/longtest"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

// The bugs of plantedLogic that these tests switch on.
const (
	wrongDomainBug = 1
	rareRecordBug  = 5
	lostArmBug     = 6
	missedPageBug  = 7
	lostUpdateBug  = 8
)

// plantedForALongTest returns RTL with plantedLogic, for a test that runs it thousands of times.
// It has the optimised simulator built, which --quick then takes.
func plantedForALongTest(t *testing.T) string {
	t.Helper()
	longtest.Only(t, "test-shrink")
	rtl := planted(t)
	aakit(t, "", "verify", "--rtl", rtl, tourWithBug(t, 0)).want(t, exitOK)
	return rtl
}

// savedWithBug writes a case as a vector whose first step switches a bug on.
func savedWithBug(t *testing.T, c *vectors.Case, bug uint64) string {
	t.Helper()
	var text strings.Builder
	out := vectors.NewWriterFor(&text, c, nil)
	require.NoError(t, out.Write(vectors.Step{Op: vectors.RegWrite, Addr: bugRegister, Size: 8, Value: bug}))
	require.NoError(t, c.Steps(spec.Defaults(), out.Write))
	require.NoError(t, out.Flush())
	return saved(t, c.Name+".vec", text.String())
}

// lateAddress returns an address that a case first has a record for after so many requests.
func lateAddress(t *testing.T, c *vectors.Case, after uint64) (late uint64) {
	t.Helper()
	seen := map[uint64]bool{0: true}
	m, err := model.New(spec.Defaults(), model.WithTrace(model.Trace{Turn: func(turn *model.Turn) {
		if addr := turn.TLP.Addr; late == 0 && turn.Index >= after && turn.Record.Published && !seen[addr] {
			late = addr
		}
		seen[turn.TLP.Addr] = true
	}}))
	require.NoError(t, err)
	require.NoError(t, vectors.Play(c, m))
	require.NotZero(t, late, "%s has no new address to log after %d requests", c.Name, after)
	return late
}

// shrunkBy runs verify --shrink on a failing vector. Waves would take a second build.
func shrunkBy(t *testing.T, rtl, file string, flags ...string) verif.Result {
	t.Helper()
	args := []string{"verify", "--rtl", rtl, "--quick", file, "--json", "--shrink", "--shrink-dir", t.TempDir(), "--waves-cycles", "0"}
	entry := decodeJSON[verifyJSON](t, aakit(t, "", append(args, flags...)...).want(t, exitCheckFailed).stdout).Cases[0]
	s := entry.Shrunk
	if s == nil || s.Reason != "" || s.Requests > 10 || s.Failure.Signature() != entry.Failure.Signature() {
		t.Fatalf("%v\nwas shrunk to %+v", entry.Failure, s)
	}
	t.Logf("%s: %d requests to %d, in %d steps, after %d attempts", entry.Failure.Signature(), entry.Requests, s.Requests, s.Steps, s.Attempts)
	return entry
}

// checkReplay runs a shrunk vector under another name and seed, beside others, and on sound RTL.
func checkReplay(t *testing.T, rtl string, s *verif.Shrunk) {
	t.Helper()
	text := textOf(t, s.Vector)
	copied := saved(t, "renamed.vec", text)
	for _, jobs := range []string{"1", "3"} {
		out := aakit(t, "", "verify", "--rtl", rtl, "--quick", "--json", "--seed", "9"+jobs, "-j", jobs, copied, copied, copied).want(t, exitCheckFailed)
		for _, again := range decodeJSON[verifyJSON](t, out.stdout).Cases {
			again.Failure.File = s.Vector
			assert.Equal(t, s.Failure.Error(), again.Failure.Error(), "at -j %s", jobs)
		}
	}
	aakit(t, "", "verify", filepath.Dir(s.Vector)).want(t, exitOK, "1 passed")
}

func TestABugAfterThousandsOfRequestsShrinksToAFew(t *testing.T) {
	rtl := plantedForALongTest(t)
	c := random.Run{Seed: 1, Requests: 3000}.Case(0)
	entry := shrunkBy(t, rtl, savedWithBug(t, c, lateAddress(t, c, 2000)<<8|rareRecordBug), "--timing", "steady")
	if entry.Failure.Request == nil || entry.Failure.Request.Number < 2000 {
		t.Errorf("the bug showed early: %v", entry.Failure)
	}
	checkReplay(t, rtl, entry.Shrunk)

	for file, want := range map[string][]string{
		"case.vec":      {"aakit-vector 3\n", "\ntiming steady", "DOMAIN differs"},
		"params.toml":   {"data_width = 256"},
		"transfers.log": {"rx_req hdr=", "aw addr="},
		"report.json":   {`"seed": 1,`, `"verilator": "`, `"aakit": "`, `"rtl_sha256": "`},
	} {
		wantInFile(t, filepath.Join(filepath.Dir(entry.Shrunk.Vector), file), want...)
	}
}

func TestGeneratedRacesFindPlantedRaces(t *testing.T) {
	rtl := plantedForALongTest(t)
	for theme, bug := range map[string]uint64{"remap": missedPageBug, "atomic": lostUpdateBug} {
		races := verif.Races(1, verif.RaceThemes)
		race, err := races[slices.IndexFunc(races, func(job verif.Job) bool { return strings.HasSuffix(job.Name, theme) })].Case()
		require.NoError(t, err)
		aakit(t, "", "verify", "--rtl", rtl, "--quick", savedWithBug(t, race, bug)).want(t, exitCheckFailed, "the outcome of a race breaks the rule")
	}
}

// armingRace arms a log ever sooner after a put. It is much cheaper to shrink than a generated race.
func armingRace(t *testing.T) string {
	t.Helper()
	_, tour, _ := strings.Cut(tourVector(t), "aakit-vector 3")
	setUp, _, _ := strings.Cut(tour, "\ntlp ")
	text := fmt.Sprintf("aakit-vector 3\nrace\nreg.write %#x 4 %d%s\n", bugRegister, lostArmBug, setUp)
	const latest = 96 // cycles, by which memory has answered the put's record
	for n := range latest {
		text += fmt.Sprintf("tlp 40000001 0100000f %08x 55667788\nwait %d\nreg.write %#x 4 1\nlog.drain\n",
			0x2000+4*n, latest-n, spec.DoorbellReg(0, spec.DoorbellArm))
	}
	return saved(t, "arming.vec", text)
}

func TestAPlantedRaceShrinksToAFewRequests(t *testing.T) {
	rtl := plantedForALongTest(t)
	entry := shrunkBy(t, rtl, armingRace(t), "--timing", "steady")
	assert.Greater(t, entry.Requests, 10, "requests before the race showed")
	checkReplay(t, rtl, entry.Shrunk)
	aakit(t, "", "run", entry.Shrunk.Vector, "--rtl", rtl, "--quick").want(t, exitCheckFailed, "FAIL on the RTL", "lost-wake-up")
	aakit(t, "", "run", entry.Shrunk.Vector).want(t, exitOK, "PASS on the model")
}

func TestAShortCaseShrinksAndReplays(t *testing.T) {
	rtl := planted(t)
	entry := shrunkBy(t, rtl, tourWithBug(t, wrongDomainBug), "--timing", "steady")
	assert.Equal(t, 1, entry.Shrunk.Requests)
	aakit(t, "", "verify", "--rtl", rtl, "--quick", entry.Shrunk.Vector).want(t, exitCheckFailed, entry.Shrunk.Failure.Error())
}

func TestACaseThatIsItselfWrongIsNotShrunk(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "shrunk")
	aakit(t, "", "verify", saved(t, "wrong.vec", "aakit-vector 3\nexpect.reg 0 4 0\n"), "--shrink", "--shrink-dir", dir).
		want(t, exitCheckFailed, "shrunk:    no; the case fails on the model too")
	wantAbsent(t, dir, "%s was written", dir)
}
