package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	tomlBlock    = regexp.MustCompile("(?s)```toml\n(.*?)```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
)

// shows reports whether a page's text shows this output. A line that is only
// "..." stands for any lines, and "..." within a line for any part of it.
func shows(text, output string) bool {
	pattern := ""
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "..." {
			pattern += `(.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`)
		}
	}
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(output)
}

func TestOnlyDotsElide(t *testing.T) {
	const output = "one\ntwo (2)\nthree\n"
	for text, want := range map[string]bool{
		output: true, "...\nthree\n": true, "one\nt... (2)\n  ...\n": true,
		"": false, "one\n": false, "two (2)\n...\n": false, "o...three\n": false, "o.e\n...\n": false,
	} {
		if got := shows(text, output); got != want {
			t.Errorf("shows(%q) = %v", text, got)
		}
	}
}

// TestTheTutorialRuns types the page's commands in a folder that has the examples.
func TestTheTutorialRuns(t *testing.T) {
	page, bin, dir := readText(t, "start/tutorial.md"), t.TempDir(), t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin, "../cmd/aakit").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	for _, m := range tomlBlock.FindAllStringSubmatch(page, -1) {
		if !strings.Contains(readText(t, "../examples/hashtable.toml"), m[1]) {
			t.Errorf("the scenario does not have these lines:\n%s", m[1])
		}
	}

	failures := 0
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, step := range prompt.Split(block[1], -1)[1:] {
			command, want, _ := strings.Cut(step, "\n")
			status := 0
			if strings.HasPrefix(want, "FAIL") {
				status = 1
				failures++
			}
			var stderr strings.Builder
			shell := exec.CommandContext(t.Context(), "sh", "-c", command)
			shell.Dir, shell.Stderr = dir, &stderr
			got, err := shell.Output()
			if shell.ProcessState.ExitCode() != status || !shows(want, string(got)) {
				t.Fatalf("$ %s\n%s%s(%v)\nThe page has exit status %d, and:\n%s", command, got, &stderr, err, status, want)
			}
		}
	}
	if failures == 0 {
		t.Error("no command of the page found its bug")
	}
}
