package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// withSlurm returns the start of a command that runs the rest beside a private Slurm.
func withSlurm(t *testing.T) []string {
	t.Helper()
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	for _, name := range []string{"sbatch", "slurmctld", "slurmd", "munged", "ip", "unshare"} {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("%s is not installed; this test needs the packages slurm-wlm, munge and iproute2", name)
		}
	}
	unshare := []string{"unshare", "--net", "--uts", "--pid", "--kill-child", "--mount-proc"}
	if out, err := exec.Command("unshare", append(unshare[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("a private Slurm needs root and namespaces of its own: %v: %s", err, out)
	}
	script, err := filepath.Abs("testdata/with-slurm.sh")
	must(t, err)
	dir, err := os.MkdirTemp("", "slurm") // short enough for a socket's path
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return append(unshare, "sh", script, dir)
}

func TestRegressRunsAsASlurmJobArray(t *testing.T) {
	prefix := withSlurm(t)
	// The tasks find the matrix and the results only if all this stays text.
	const awkward = "it's \"$(touch ran)\" `touch ran`; 100%j\n#SBATCH --partition=none"
	work := filepath.Join(t.TempDir(), awkward)
	matrix := writeMatrix(t, filepath.Join(work, awkward), failingMatrix)
	submit := func(flags ...string) result {
		return finish(t, process(t, work, prefix, slices.Concat([]string{"regress", matrix, "--quick", "-o", "-" + awkward, "--launcher", "slurm", "--json"}, flags)...))
	}

	got := summaryOf(t, submit("--tasks", "3", "--sbatch=--time=10").want(t, exitCheckFailed))
	wantTotals(t, got, 4, 3, 0)
	logs, _ := filepath.Glob(filepath.Join(work, "*", "slurm", "*", "*.log"))
	if journals := journalsOf(t, filepath.Join(work, "-"+awkward)); len(logs) != 3 || len(journals) != 3 {
		t.Errorf("three tasks left the logs %q and the journals %q", logs, journals)
	}
	if _, err := os.Stat(filepath.Join(work, "ran")); err == nil {
		t.Error("a shell ran part of a path")
	}

	prefix = withSlurm(t)
	refused := submit("--failed", "--sbatch=--partition=absent").want(t, exitBadInput, "left 3 of 3 cases without a result")
	if !strings.Contains(refused.stderr, "invalid partition") {
		t.Errorf("Slurm's reason is missing:\n%s", refused.stderr)
	}
}

func TestRegressNamesSbatchIfItIsMissing(t *testing.T) {
	matrix := writeMatrix(t, t.TempDir(), failingMatrix)
	t.Setenv("PATH", t.TempDir())
	aakit(t, "", "regress", matrix, "-o", t.TempDir(), "--launcher", "slurm").want(t, exitBadInput, "sbatch is needed", "slurm-client")
}
