package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// result is what one run of the command left behind.
type result struct {
	status         int
	stdout, stderr string
}

// aakit runs a command line in this process, with the given standard input.
func aakit(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := execute(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// want fails the test unless the run had this status and printed every text.
func (r result) want(t *testing.T, status int, texts ...string) result {
	t.Helper()
	if r.status != status {
		t.Fatalf("exit status %d, want %d\n%s%s", r.status, status, r.stdout, r.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(r.stdout+r.stderr, text) {
			t.Errorf("the output lacks %q:\n%s%s", text, r.stdout, r.stderr)
		}
	}
	return r
}

func TestUnknownFlagIsBadInput(t *testing.T) {
	aakit(t, "", "--frobnicate").want(t, exitBadInput, "aakit: unknown flag: --frobnicate")
}

func TestTheVersionFlagPrintsWhatTheCommandDoes(t *testing.T) {
	line := aakit(t, "", "version").want(t, exitOK, "aakit ").stdout
	if got := aakit(t, "", "--version").want(t, exitOK).stdout; got != line {
		t.Errorf("--version prints %q, want %q", got, line)
	}
}

// saved writes text to a new file of that name, and returns its path.
func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func decodeJSON[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return v
}

func put(t *testing.T, file, text string) {
	t.Helper()
	must(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)))
}

func replaceIn(t *testing.T, file, right, wrong string) {
	t.Helper()
	source, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(source), right) {
		t.Fatalf("%s lacks %q: %v", file, right, err)
	}
	put(t, file, strings.Replace(string(source), right, wrong, 1))
}

func must(t *testing.T, err error) {
	t.Helper()
	require.NoError(t, err)
}

func textOf(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	must(t, err)
	return string(text)
}
