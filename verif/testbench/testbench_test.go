package testbench_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/longtest"
	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

// export writes a bench with the cases that targets name, and a race. It returns a function that runs its script.
func export(t *testing.T, p spec.Params, targets ...string) (bench string, exported []verif.Exported, run func(args ...string) (string, int)) {
	bench, rtl := filepath.Join(t.TempDir(), "my $bench"), filepath.Join(t.TempDir(), "my rtl")
	jobs, err := verif.Collect(p, targets, random.Run{})
	require.NoError(t, err)
	report, err := verif.Export(t.Context(), bench, p, append(jobs, verif.Races(1, 1)...), true)
	require.NoError(t, err)
	require.True(t, report.OK, "%v", report.Failure)
	files, err := rtlgen.Files(p)
	require.NoError(t, err)
	require.NoError(t, tool.WriteFiles(rtl, files))
	simulator := "icarus"
	if longtest.Wanted() { // which takes a build for each run
		simulator = "verilator"
	}
	return bench, report.Vectors, func(args ...string) (string, int) {
		cmd := exec.CommandContext(t.Context(), "sh", append([]string{filepath.Join(bench, "run.sh"), simulator, rtl}, args...)...)
		output, _ := cmd.CombinedOutput()
		return string(output), cmd.ProcessState.ExitCode()
	}
}

func TestExportedVectorsPassUnderStalls(t *testing.T) {
	bench, exported, run := export(t, spec.Defaults(), "smoke/active-put", "smoke/fault")
	if race := exported[2]; race.File != "" || !strings.Contains(race.Reason, "race") {
		t.Errorf("the race was not left out: %+v", race)
	}
	list := "\ufeff" + filepath.Base(exported[0].File) + "\r\n\r\n" + filepath.Base(exported[1].File) // as an editor may save it
	require.NoError(t, os.WriteFile(filepath.Join(bench, "vectors.txt"), []byte(list), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(bench, "copied.vec"), nil, 0o666))
	if output, status := run("+stalls=1"); status != 0 || !strings.Contains(output, "2 passed, 0 failed") || strings.Count(output, "not played") != 1 {
		t.Errorf("exit status %d:\n%s", status, output)
	}
}

func TestAPrefixGoesToItsPort(t *testing.T) {
	const text = `aakit-vector 3
config pasid_bits=20
tlp 91012345 60000001 0100000f 00000001 00001000 11223344
expect.mem 0x100001000 11223344
tlp 91012345 40000001 0100000f # no whole header follows, so this is one, of no known type
expect.reg 0x1020 4 1
reg.write 0x20 8 0x800 # a mode that no unit has
reg.write 0x18 4 0xc0000000
tlp 91812345 40000001 0100000f 00001000 11223344
tlp 40000001 0100000f 00001000 11223344
expect.reg 0x228 8 0x81234530a0000100
expect.reg 0x238 8 0x8000003000000100
`
	file := filepath.Join(t.TempDir(), "prefix.vec")
	require.NoError(t, os.WriteFile(file, []byte(text), 0o666))
	p := spec.Defaults()
	p.PASIDBits = spec.MaxPASIDBits
	_, _, run := export(t, p, "smoke/put-get")
	output, status := run("+stalls=1", file)
	require.Zero(t, status, output)
	require.Contains(t, output, "PASS prefix.vec: 4 expectations")
}

func TestMessagesAreClaimedByCodeAndTarget(t *testing.T) {
	const (
		send = `aakit-vector 3
config pasid_bits=20 ats=1
reg.write 0x20 8 0x400 # scalable mode
reg.write 0x90 8 0x1800
reg.write 0x18 4 0x44000000
mem.write 0x1000 0300000008010000 0050000000000000
mem.write 0x1020 1900100245230100 2800000000000000
reg.write 0x88 4 0x40
`
		invalidate = "720000020000000101080000000000000000000000005000"
		response   = "9101234532000000000000050210000500000000"
	)
	dir := t.TempDir()
	var files []string
	for name, claims := range map[string]string{
		"both":  "expect.msg " + response + "\nexpect.msg " + invalidate + "\nexpect.quiet\n",
		"other": "expect.msg " + response[8:] + "\n",
		"left":  "expect.msg " + response + "\nexpect.quiet\n",
	} {
		files = append(files, filepath.Join(dir, name+".vec"))
		require.NoError(t, os.WriteFile(files[len(files)-1], []byte(send+claims), 0o666))
	}
	p := spec.Defaults()
	p.PASIDBits, p.ATS = spec.MaxPASIDBits, 1
	_, _, run := export(t, p, "smoke/put-get")
	output, _ := run(append([]string{"+stalls=1"}, files...)...)
	for _, text := range []string{"PASS both.vec: 3 expectations", "found:    " + response, "found:    the message " + invalidate, "1 passed, 2 failed"} {
		require.Contains(t, output, text)
	}
}

func TestWrongVectorsFailWithLineAndValues(t *testing.T) {
	const (
		get        = "aakit-vector 3\nmem.write 0x1000 11223344\ntlp 00000001 0100070f 00001000\n"
		completion = "4a0000010000000401000700"
	)
	cases := []struct {
		name, text string
		want       []string
	}{
		{"typed", "\ufeff# a get\r\n\r\nAAKIT-VECTOR 3\r\nmem.write\t4_096 0x1122 33_44 # four\r\ntlp 00000001 0100070F 00001000\r\nexpect.cpl " +
			completion + " 11223344\r\nexpect.quiet", []string{"PASS typed.vec: 2 expectations"}},
		{"cpl", get + "expect.cpl " + completion + "11223345\n", []string{"FAIL cpl.vec:4:", "expected: " + completion + "11223345\n  found:    " + completion + "11223344"}},
		{"quiet", get + "expect.quiet\n", []string{"FAIL quiet.vec:4:", "found:    the completion " + completion}},
		{"mem", get + "\nexpect.mem 0x1000 1122ff\n", []string{"FAIL mem.vec:5:", "0x1002 differs\n  expected: ff\n  found:    33"}},
		{"reg", "aakit-vector 3\nreg.write 0x20 8 0x7000\nexpect.reg 0x20 4 0x6000\n", []string{"FAIL reg.vec:3:", "expected: 0x6000\n  found:    0x7000"}},
		{"irq", "aakit-vector 3\nexpect.irq 0xfee00000 5\n", []string{"FAIL irq.vec:2:", "expected: 0xfee00000 0x5\n  found:    none"}},
		{"step", "aakit-vector 1\nexpect.men 0 00\n", []string{"ERROR step.vec:2: this is not a step"}},
		{"config", "aakit-vector 1\nconfig logs=2\n", []string{"ERROR config.vec:2: the vector needs logs=2"}},
		{"empty", "", []string{"ERROR empty.vec:1: a vector starts with"}},
	}
	var files []string
	want := []string{"1 passed, 8 failed"}
	for _, c := range cases {
		file := filepath.Join(t.TempDir(), c.name+".vec")
		require.NoError(t, os.WriteFile(file, []byte(c.text), 0o666))
		files, want = append(files, file), append(want, c.want...)
	}
	_, _, run := export(t, spec.Defaults(), "smoke/put-get")
	output, status := run(files...)
	require.Equal(t, 1, status, output)
	for _, text := range want {
		require.Contains(t, output, text)
	}
	if output, status := run("+patience=1"); status != 1 || !strings.Contains(output, "the unit hangs") {
		t.Errorf("with no patience, exit status %d:\n%s", status, output)
	}
}
