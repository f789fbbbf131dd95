package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif/regress"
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
	require.NoError(t, err)
	dir, err := os.MkdirTemp("", "slurm") // short enough for a socket's path
	require.NoError(t, err)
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

	got := decodeJSON[regress.Summary](t, submit("--tasks", "3", "--sbatch=--time=10").want(t, exitCheckFailed).stdout)
	wantTotals(t, got, 4, 3, 0)
	logs, _ := filepath.Glob(filepath.Join(work, "*", "slurm", "*", "*.log"))
	if journals := journalsOf(t, filepath.Join(work, "-"+awkward)); len(logs) != 3 || len(journals) != 3 {
		t.Errorf("three tasks left the logs %q and the journals %q", logs, journals)
	}
	wantAbsent(t, filepath.Join(work, "ran"), "a shell ran part of a path")

	prefix = withSlurm(t)
	refused := submit("--failed", "--sbatch=--partition=absent").want(t, exitBadInput, "left 3 of 3 cases without a result")
	assert.Contains(t, refused.stderr, "invalid partition")
}

func TestRegressNamesSbatchIfItIsMissing(t *testing.T) {
	matrix := writeMatrix(t, t.TempDir(), failingMatrix)
	t.Setenv("PATH", t.TempDir())
	aakit(t, "", "regress", matrix, "-o", t.TempDir(), "--launcher", "slurm").want(t, exitBadInput, "sbatch is needed", "slurm-client")
}
