package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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
	require.Equal(t, status, r.status, "exit status\n%s%s", r.stdout, r.stderr)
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
	assert.Equal(t, line, aakit(t, "", "--version").want(t, exitOK).stdout)
}

// saved writes text to a new file of that name, and returns its path.
func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	put(t, path, text)
	return path
}

func decodeJSON[T any](t *testing.T, text string) (v T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &v), text)
	return v
}

func put(t *testing.T, file, text string) {
	t.Helper()
	require.NoError(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)))
}

func replaceIn(t *testing.T, file, right, wrong string) {
	t.Helper()
	source := textOf(t, file)
	require.Contains(t, source, right, file)
	put(t, file, strings.Replace(source, right, wrong, 1))
}

// wantAbsent fails the test if there is a file or a folder at path.
func wantAbsent(t *testing.T, path string, note ...any) {
	t.Helper()
	_, err := os.Stat(path)
	assert.ErrorIs(t, err, os.ErrNotExist, note...)
}

// wantInFile fails the test unless the file holds every text.
func wantInFile(t *testing.T, file string, texts ...string) {
	t.Helper()
	whole := textOf(t, file)
	for _, text := range texts {
		assert.True(t, strings.Contains(whole, text), "%s lacks %q:\n%.2000s", file, text, whole)
	}
}

func textOf(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return string(text)
}
