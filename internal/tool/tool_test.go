package tool

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestArgumentsStayText(t *testing.T) {
	out, err := System{}.Run(t.Context(), Command{Name: "echo", Args: []string{"a  b; $HOME"}})
	assert.NoError(t, err)
	assert.Equal(t, "a  b; $HOME\n", string(out))
}

func TestMissingToolNamesItsPackage(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := System{}.Run(t.Context(), Command{Name: "c++"})
	assert.ErrorAs(t, err, new(*MissingError))
	assert.ErrorContains(t, err, "package g++")
}

func TestFailureShowsTheFirstLines(t *testing.T) {
	_, err := System{}.Run(t.Context(), Command{Name: "sh", Args: []string{"-c", "seq 100 >&2; exit 3"}})
	if _, ok := errors.AsType[*ExitError](err); !ok || !strings.HasSuffix(err.Error(), "\n40\n(60 more lines)") {
		t.Errorf("got %v", err)
	}
}

func TestCancellingEndsGrandchildren(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	start := time.Now()
	_, err := System{}.Run(ctx, Command{Name: "sh", Args: []string{"-c", "sleep 60 & wait"}})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.LessOrEqual(t, time.Since(start), 30*time.Second)
}
