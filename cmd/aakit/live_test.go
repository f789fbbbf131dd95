package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/qemu"
	"github.com/aakit/aakit/linux"
)

// guestKernel returns the fetched kernel's files, or skips the test.
func guestKernel(t *testing.T) linux.Kernel {
	t.Helper()
	if _, err := exec.LookPath(qemu.Program); err != nil {
		t.Skip(err)
	}
	kernel, err := linux.Kernel{}.Find()
	if err != nil {
		t.Skip(err)
	}
	return kernel
}

func TestLiveRefusesFlagsThatDoNotGoTogether(t *testing.T) {
	onlyTools(t, map[string]string{qemu.Program: "exit 9"})
	twoDevices := saved(t, "two.toml", "device = { a = {}, b = {} }\nstep = [{ put = 0, u32 = 1, from = 'a' }]\n")
	for args, message := range map[string]string{
		"--interactive ls":                "choose one of",
		"--only disk":                     "--only disk matches no check; they are bad-dma, ",
		"--add x":                         "need a PROGRAM or --interactive",
		"--waves w.vcd":                   "need --on rtl",
		"--on rtl --alone --record r.vec": "--record needs the model",
		"--on rtl --waves-from 5":         "need --waves",
		"--cycle 0":                       "--cycle",
		"--remote " + twoDevices + " ls":  "two.toml: the scenario has 2 devices",
	} {
		aakit(t, "", append([]string{"live"}, strings.Fields(args)...)...).want(t, exitBadInput, message)
	}
}

func TestLivePlacesAddedFiles(t *testing.T) {
	for text, want := range map[string][2]string{
		"a/b": {"a/b", "b"}, "a/b/": {"a/b/", "b"}, ".": {".", ""}, "..": {"..", ""},
		"a/b:/etc/": {"a/b", "/etc/b"}, "a:/etc/c": {"a", "/etc/c"}, "12:30:": {"12:30", "12:30"},
	} {
		assert.Equal(t, linux.File{Host: want[0], Guest: want[1]}, guestFile(text))
	}
}

func TestLiveNamesWhatItLacks(t *testing.T) {
	onlyTools(t, nil)
	aakit(t, "", "live").want(t, exitBadInput, "qemu-system-x86_64 is needed", "the package qemu-system-x86")

	onlyTools(t, map[string]string{qemu.Program: "exit 9"})
	t.Setenv("AAKIT_CACHE", t.TempDir())
	aakit(t, "", "live").want(t, exitBadInput, "there is no kernel at", "make live")
	aakit(t, "", "live", "--kernel", "live.go").want(t, exitBadInput, "live.go is not a Linux kernel")

	image, root := make([]byte, 1<<17), t.TempDir()
	copy(image[0x202:], "HdrS")
	copy(image[0x20E:], "\x00\x01")
	copy(image[0x300:], "9.9-toy (nobody)")
	kernel := filepath.Join(root, "boot", "vmlinuz")
	put(t, kernel, string(image))
	for _, lack := range [][2]string{
		{"lib/modules/9.9-toy/modules.builtin", "--modules names another"},
		{"usr/src/linux-headers-9.9-toy/Makefile", "--headers names another"},
		{"bin/busybox", "--busybox names another"},
		{"usr/src/linux-headers-9.9-toy/Module.symvers", "not a folder that modules can be built against"},
	} {
		aakit(t, "", "live", "--kernel", kernel).want(t, exitBadInput, lack[1])
		put(t, filepath.Join(root, lack[0]), "")
	}
	aakit(t, "", "live", "--kernel", kernel).want(t, exitBadInput, "gcc is needed")
	aakit(t, "", "live", "--kernel", kernel, "--busybox", "/bin/sh").want(t, exitBadInput, "/bin/sh is not linked statically")
	aakit(t, "", "live", "--kernel", kernel, "/bin/sh").want(t, exitBadInput, "link it with -static")
	aakit(t, "", "live", "--kernel", kernel, "./absent").want(t, exitBadInput, "absent: no such file")
}

func TestLiveNamesAModuleThatItCannotLoad(t *testing.T) {
	guestKernel(t)
	aakit(t, "", "live", "--load", "no_such", "ls").want(t, exitBadInput, "the module no_such is needed")
	aakit(t, "", "live", "--load", saved(t, "text.ko", "text"), "ls").want(t, exitBadInput, "text.ko: not a kernel module")
}

func TestLiveShowsWhyQEMUFailed(t *testing.T) {
	guestKernel(t)
	path := os.Getenv("PATH")
	onlyTools(t, map[string]string{qemu.Program: "echo no such machine; exit 1"})
	t.Setenv("PATH", os.Getenv("PATH")+":"+path)
	aakit(t, "", "live").want(t, exitBadInput, "qemu-system-x86_64 failed", "no such machine")
}

func TestLiveRunsAProgramAgainstAScenarioAndTheRecordReplays(t *testing.T) {
	guestKernel(t)
	record := filepath.Join(t.TempDir(), "live.vec")
	program := saved(t, "my program", "#!/bin/sh\ncat data/it /etc/too\nprintf '\\377\\0\\377'\necho \"$1\"\nhashtable\nexit 7\n")
	require.NoError(t, os.Chmod(program, 0o755))
	data := filepath.Join(t.TempDir(), "data")
	put(t, filepath.Join(data, "it"), "text\n")
	aakit(t, "", "live", "--add", data, "--add", filepath.Join(data, "it")+":/etc/too", "--remote", "../../examples/live.toml", "--record", record,
		"--", program, "a $b; 'c'").
		want(t, exitCheckFailed, "DMAR: Intel(R) Virtualization", "text\ntext\n\xff\x00\xffa $b; 'c'\n", "2 inserts of 2 keys by interrupt, of which 1 collided",
			"FAIL  ./my program: the guest's program exited with 7\n", "lines [38 42]")
	assert.Contains(t, textOf(t, record), "76c50000de000000", "the second insert")
	aakit(t, "", "verify", record).want(t, exitOK, "1 passed")
}

func TestLiveHasAShellAndReportsAPanic(t *testing.T) {
	guestKernel(t)
	// A panic loses what the guest's agent has not yet passed on, so the shell first lets it run.
	const keys = "echo $((6 * 7))$(tty)\n(. /bin/functions.sh; echo VER is $(peek_unit 0).)\nsleep 1; echo c >/proc/sysrq-trigger\n"
	aakit(t, keys, "live", "--interactive").
		want(t, exitCheckFailed, "42/dev/pts/0", "VER is 16.", "the guest stopped before it had finished", "Kernel panic - not syncing: sysrq")
}

// emulators returns the processes whose command line holds a word.
func emulators(word string) (found []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), word) && strings.HasPrefix(string(line), qemu.Program) {
			found = append(found, file)
		}
	}
	return found
}

func TestLiveEndsAGuestThatHangs(t *testing.T) {
	guestKernel(t)
	word := fmt.Sprint("hang=", os.Getpid())
	verdict := decodeJSON[linux.Verdict](t, aakit(t, "", "live", "--json", "--timeout", "1s", "--append", word+" rdinit=/none rootdelay=9999").want(t, exitCheckFailed).stdout)
	assert.Contains(t, verdict.Failure, "had not finished after 1s")
	assert.Equal(t, len(linux.BuiltIn()), verdict.NotRun)
	assert.Empty(t, emulators(word))
}

func TestLiveLeavesNoQEMUWhenItIsKilled(t *testing.T) {
	if word := os.Getenv("AAKIT_TEST_VICTIM"); word != "" {
		os.Exit(execute(t.Context(), []string{"live", "--append", word}, os.Stdin, os.Stdout, os.Stderr))
	}
	guestKernel(t)
	word := fmt.Sprint("victim=", os.Getpid())
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	victim.Env = append(os.Environ(), "AAKIT_TEST_VICTIM="+word)
	out, err := victim.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, victim.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	assert.Contains(t, line, "DMAR")
	assert.Len(t, emulators(word), 1)

	require.NoError(t, victim.Process.Kill())
	require.Error(t, victim.Wait())
	assert.Eventually(t, func() bool { return emulators(word) == nil }, time.Minute, 50*time.Millisecond)
}
