package sim_wrap_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/sim_wrap"
)

// editedToy is the toy, in memory, with pairs of texts replaced.
func editedToy(t *testing.T, edits ...string) sim_wrap.Design {
	text := string(must(os.ReadFile("testdata/toy/toy.sv"))(t))
	for pair := range slices.Chunk(edits, 2) {
		require.Contains(t, text, pair[0])
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	d := toy
	d.Dir, d.Files = "", map[string][]byte{"files.f": []byte("my toy.sv"), "my toy.sv": []byte(text)}
	return d
}

func TestBadRTLIsNamed(t *testing.T) {
	t.Setenv("AAKIT_CACHE", filepath.Join(t.TempDir(), "a cache"))
	for _, c := range []struct{ old, new, want string }{
		{"string bug;", "string bug", ":45:3: syntax error"},
		{"module toy", "module other", "'toy' was not found"},
		{"[31:0]  irq_data", "[15:0]  irq_data", "port irq_data of module toy is an output of width 16"},
	} {
		_, err := sim_wrap.Build(t.Context(), editedToy(t, c.old, c.new), sim_wrap.Quick)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestClangBuildsASimulatorThatRuns(t *testing.T) {
	clang, err := exec.LookPath("clang++")
	if err != nil {
		t.Skip("needs clang++")
	}
	t.Setenv("CXX", clang)
	sim := must(sim_wrap.Build(t.Context(), toy, sim_wrap.Quick))(t)
	defer sim.Close()
	u := start(t, sim, sim_wrap.Options{})
	require.NoError(t, u.Send(put(0, 0, 1)))
	assert.Positive(t, must(u.Settle())(t).Cycle)
}

func TestCoverageIsWritten(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a build of its own")
	}
	sim := must(sim_wrap.Build(t.Context(), toy, sim_wrap.Coverage))(t)
	defer sim.Close()
	for range 2 { // the second in a process that has been used
		file := filepath.Join(t.TempDir(), "coverage.dat")
		u := start(t, sim, sim_wrap.Options{CoverageFile: file})
		require.NoError(t, u.Send(put(0, 0, 1)))
		must(u.Settle())(t)
		require.NoError(t, u.Close())
		text := string(must(os.ReadFile(file))(t))
		// Neither a constant, nor a register that is not reset and never written, has toggled.
		for _, want := range []string{"toy.sv", "' 1", "toy.busy 0 3", "toy.rst 0 2", "toy.m_axi_awcache 0 0000", "toy.scratch 0 " + strings.Repeat("0", 64)} {
			assert.Contains(t, text, want)
		}
	}
}

// toyFolder writes the toy, as Icarus takes it, with more text after it.
func toyFolder(t *testing.T, more string) sim_wrap.Design {
	d := toy
	d.Dir = t.TempDir()
	text := strings.NewReplacer("string bug;", "reg [127:0] bug;", "always_ff", "always").Replace(string(must(os.ReadFile("testdata/toy/toy.sv"))(t)))
	require.NoError(t, os.WriteFile(filepath.Join(d.Dir, "toy.sv"), []byte(text+more), 0o666))
	require.NoError(t, os.WriteFile(filepath.Join(d.Dir, "files.f"), []byte("toy.sv"), 0o666))
	return d
}

func TestAnEditOfAFileIncludedByMacroIsBuilt(t *testing.T) {
	// Only a compiler defines this macro, so only it can tell what is included.
	d := toyFolder(t, "`ifdef __ICARUS__\n`define SITE \"site.cfg\"\n`include `SITE\n`endif\n")
	site := filepath.Join(d.Dir, "site.cfg")
	require.NoError(t, os.WriteFile(site, nil, 0o666))
	require.NoError(t, must(sim_wrap.Build(t.Context(), d, sim_wrap.Icarus))(t).Close())
	before := must(d.Digest())(t)
	require.NoError(t, os.WriteFile(site, []byte("module site; endmodule\n"), 0o666))
	assert.NotEqual(t, before, must(d.Digest())(t))
	require.NoError(t, os.WriteFile(site, []byte("no Verilog\n"), 0o666))
	_, err := sim_wrap.Build(t.Context(), d, sim_wrap.Icarus)
	assert.ErrorContains(t, err, "site.cfg")
}

func TestACompilerRefusesAModuleThatOnlyItSeesTwice(t *testing.T) {
	for variant, macro := range map[sim_wrap.Variant]string{sim_wrap.Quick: "VERILATOR", sim_wrap.Icarus: "__ICARUS__"} {
		d := toyFolder(t, "module twice; endmodule\n`ifdef "+macro+"\n`include \"more.vh\"\n`endif\n")
		require.NoError(t, os.WriteFile(filepath.Join(d.Dir, "more.vh"), []byte("module twice; endmodule\n"), 0o666))
		_, err := sim_wrap.Build(t.Context(), d, variant)
		assert.ErrorContains(t, err, "more.vh:1", macro)
		assert.ErrorContains(t, err, "toy.sv:", macro)
	}
}
