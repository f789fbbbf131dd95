package tool

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const victimVariable = "AAKIT_TEST_VICTIM"

func TestGrandchildrenEndWithAKilledRun(t *testing.T) {
	if os.Getenv(victimVariable) != "" {
		// The grandchild holds this process's output open for as long as it lives.
		_, err := System{}.Run(context.Background(), Command{Name: "sh", Args: []string{"-c", "sleep 40 & echo started >&3; wait"}, Files: []*os.File{os.Stdout}})
		t.Fatal(err)
	}
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), victimVariable+"=1")
		pipe, err := victim.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, victim.Start())
		lines := bufio.NewScanner(pipe)
		require.True(t, lines.Scan())
		require.Equal(t, "started", lines.Text())
		start := time.Now()
		require.NoError(t, victim.Process.Signal(signal))
		lines.Scan()
		assert.LessOrEqual(t, time.Since(start), 30*time.Second, "the grandchild outlived a run that was %v", signal)
		_ = victim.Wait() // it was killed
	}
}
