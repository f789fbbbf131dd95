// Package fulldisk gives tests a disk that fills up, with no need of root.
package fulldisk

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// variable, in the environment, marks the process that a test has to itself.
const variable = "AAKIT_TEST_FULL_DISK"

// Limit calls f while no file can grow beyond size. A write past that fails with EFBIG.
type Limit func(size uint64, f func())

// Run runs test, which is all of the top-level test t, in a process of its own.
// A limit holds for a whole process, and would cut the log that go test keeps.
func Run(t *testing.T, test func(Limit)) {
	if os.Getenv(variable) == "" {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"=1")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	test(func(size uint64, f func()) {
		var old syscall.Rlimit
		require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: old.Max}))
		defer func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }()
		f()
	})
}
