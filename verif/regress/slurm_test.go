package regress

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOptionsForSbatchAreHonouredOrRefused(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	heard, matrix := filepath.Join(dir, "heard"), filepath.Join(dir, "matrix.toml")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sbatch"), []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" >\"$PATH/heard\"\n"), 0o777))
	require.NoError(t, os.WriteFile(matrix, []byte("[[test]]\nname = 't'\nraces = 20"), 0o666))
	r, err := Open(matrix, t.TempDir())
	require.NoError(t, err)
	batch, err := r.Select(Selection{})
	require.NoError(t, err)
	for options, want := range map[string]string{
		"--array=1-8%2": "--array=1-8%2", "--array=%3": "--array=1-8%3", "-a 1-12%2": "--array=1-12%2", "-a1-50%2": "--array=1-20%2",
		"--time=5": "--array=1-8", "--output=mine.log": "--output=mine.log",
	} {
		s := Slurm{Tasks: 8, Cores: 1, Options: strings.Fields(options)}
		require.NoError(t, s.TakeOptions(false))
		submitted := batch.Submit(t.Context(), s) // which fails, as no task runs
		text, _ := os.ReadFile(heard)
		name, _, _ := strings.Cut(want, "=")
		given := slices.DeleteFunc(strings.Fields(string(text)), func(arg string) bool { return !strings.HasPrefix(arg, name) })
		if len(given) == 0 || given[len(given)-1] != want {
			t.Errorf("%s: sbatch heard %q, want %s last (%v)", options, given, want, submitted)
		}
	}
	for option, want := range map[string]string{"--array=1-4%2": "--tasks 8", "--array=0-7": "from 1 to N", "--job-name=mine": "name of its own", "-Jmine": "name of its own"} {
		s := Slurm{Tasks: 8, Options: []string{option}}
		assert.ErrorContains(t, s.TakeOptions(true), want, option)
	}
}
