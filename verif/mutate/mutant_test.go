package mutate

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

func toyFiles() map[string][]byte {
	files := map[string][]byte{}
	for _, entry := range rig.Value(os.ReadDir("testdata/toy")) {
		files[entry.Name()] = rig.Value(os.ReadFile(filepath.Join("testdata/toy", entry.Name())))
	}
	return files
}

func toy() *population { return rig.Value(newPopulation(toyFiles(), "toy")) }

func unit(p spec.Params) *population { return rig.Value(populationAt(p)) }

// everySite draws a mutant at each site.
func everySite(p *population) []Mutant { return rig.Value(p.draw(1, len(p.sites))) }

// folder writes a design out, and returns what runs a tool on it.
func folder(t *testing.T, files map[string][]byte) func(tool string, args ...string) string {
	dir := t.TempDir()
	require.NoError(t, tool.WriteFiles(dir, files))
	return func(name string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), name, args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s: %.2000s", name, out)
		return string(out)
	}
}

func TestEachOperatorAppliesWhereItShould(t *testing.T) {
	p := toy()
	got := map[int][]string{}
	for _, s := range p.sites {
		m := p.mutant(s, len(s.texts)-1)
		got[m.Line] = append(got[m.Line], m.Operator+": "+m.Original+" → "+m.Mutated)
	}
	for line, want := range map[int][]string{
		14: { // once for both instances, and with no bit that the narrower lacks
			"delete: count_o <= count_o + 1'b1; → ",
			"flip: count_o + 1'b1 → (count_o + 1'b1) ^ (3'd1 << 2)",
			"swap: count_o + 1'b1 → count_o - 1'b1",
			"zero: count_o + 1'b1 → 1'b0",
			"invert: count_o → ~count_o",
			"constant: 1'b1 → 1'b1 ^ 1'b1",
		},
		34: {
			"swap: rst || &a_i → rst && (&a_i)",
			"force: rst → 1'b1", "invert: rst → ~rst",
			"force: &a_i → 1'b1", "swap: &a_i → |a_i", "invert: a_i → ~a_i",
		},
		35: nil, // wiring
		54: { // a macro is changed only as a whole
			"force: `BOTH(a_i[0], b_i[1]) → 1'b1",
			"delete: marks_q[b_i[`LOW]] <= a_i[2]; → ",
			"invert: b_i[`LOW] → ~b_i[`LOW]",
			"invert: a_i[2] → ~a_i[2]", "zero: a_i[2] → 1'b0",
		},
	} {
		assert.Equal(t, want, got[line], "line %d", line)
	}
	for i, line := range strings.Split(string(p.files["toy.v"]), "\n") {
		if strings.HasSuffix(line, "// left out") && got[i+1] != nil {
			t.Errorf("line %d is left out, but has mutants: %q", i+1, got[i+1])
		}
	}
}

func TestSelectingAMutantIsLikeEditingItIn(t *testing.T) {
	p, bench := toy(), rig.Value(filepath.Abs("testdata/bench.v"))
	compile := func(files map[string][]byte) func(numbers ...int) string {
		run := folder(t, files)
		run("iverilog", "-o", "toy.vvp", "toy.v", bench)
		return func(numbers ...int) string {
			return run("vvp", append([]string{"toy.vvp"}, plusargs(numbers...)...)...)
		}
	}
	mutants := everySite(p)
	rewritten := rewrite(p.files, mutants)
	assert.Equal(t, bytes.Count(p.files["toy.v"], []byte("\n")), bytes.Count(rewritten["toy.v"], []byte("\n")), "lines")
	selecting, original := compile(rewritten), compile(p.files)()
	require.Equal(t, original, selecting(), "the control")
	differ := 0
	for i, m := range mutants {
		text, files := "("+m.Mutated+")", maps.Clone(p.files)
		if m.Operator == opDelete {
			text = ";"
		}
		files[m.File] = slices.Concat(files[m.File][:m.span.Start], []byte(text), files[m.File][m.span.End:])
		edited := compile(files)()
		assert.Equal(t, edited, selecting(i+1), "line %d: selecting %s for %s", m.Line, m.Mutated, m.Original)
		if edited != original {
			differ++
		}
	}
	assert.GreaterOrEqual(t, differ, len(mutants)*9/10, "mutants that change what the toy does")
}

func TestDraws(t *testing.T) {
	p := toy()
	few, more := rig.Value(p.draw(7, 10)), rig.Value(toy().draw(7, 20))
	assert.Equal(t, few, more[:10], "the same seed")
	assert.NotEqual(t, few, rig.Value(p.draw(8, 10)), "another seed")
	_, err := p.draw(1, len(p.sites)+1)
	assert.Error(t, err, "more mutants were drawn than there are sites")
	drawn := map[change]int{}
	for seed := range uint64(len(p.sites)) * 10 {
		for _, m := range rig.Value(p.draw(seed, 10)) {
			m.text = ""
			drawn[m.change]++
		}
	}
	for _, s := range p.sites {
		assert.InDelta(t, 100, drawn[s.change], 45, "draws of %v", s.change)
	}
}

func TestAnIDOutlastsEditsElsewhere(t *testing.T) {
	files := toyFiles()
	files["toy.v"] = append([]byte("// One more line.\n"), files["toy.v"]...)
	edited := rig.Value(newPopulation(files, "toy"))
	for _, m := range everySite(toy()) {
		if found, _ := edited.find(m.ID); found.Line != m.Line+1 || found.Column != m.Column || found.Mutated != m.Mutated {
			t.Errorf("%s was %+v and is %+v", m.ID, m, found)
		}
	}
}

func TestVerilogThatIsNotUnderstoodIsRefused(t *testing.T) {
	for _, body := range []string{"assign x = ;", "always @* begin", "missing u ();", "wire [3:0", "always @* case (x)", "assign x = {a,"} {
		files := map[string][]byte{"files.f": []byte("m.v"), "m.v": []byte("module m;\n" + body + " endmodule")}
		if _, err := newPopulation(files, "m"); err == nil || !strings.HasPrefix(err.Error(), "m.v:2: expected") {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestTheUnitElaboratesWithItsMutants(t *testing.T) {
	scalable := spec.Defaults() // which builds every module
	scalable.PASIDBits, scalable.ATS = spec.MaxPASIDBits, 1
	p, plain := unit(scalable), unit(spec.Defaults())
	mutants := everySite(p)
	folder(t, rewrite(p.files, mutants))("iverilog", "-g2005", "-t", "null", "-c", "files.f")
	folder(t, rewrite(p.files, mutants[:perBuild]))("verilator", "--lint-only", "-Wno-fatal", "-Wno-lint", "-f", "files.f")

	ids, files := map[string]bool{}, map[string]bool{}
	for _, m := range mutants {
		assert.False(t, ids[m.ID], "two mutants are %s", m.ID)
		ids[m.ID], files[m.File] = true, true
	}
	oneLog := spec.Defaults() // only there has aa_log_table logic of its own
	oneLog.Logs = 1
	for _, s := range unit(oneLog).sites {
		files[s.file] = true
	}
	for _, file := range rtlgen.Listed(p.files) {
		if !files[file] && bytes.Contains(p.files[file], []byte("always")) {
			t.Errorf("%s has no mutant", file)
		}
	}
	for id, reason := range rig.Value(equivalents(spec.Defaults())) {
		_, inPlain := plain.find(id)
		if _, inScalable := p.find(id); !inPlain && !inScalable || reason == "" {
			t.Errorf("equivalent.toml: %s needs a reason, or its line was edited and the entry must go", id)
		}
	}
}

func TestAMutantHasACounterpartWhereItsLineIsBuilt(t *testing.T) {
	narrow := Config{Params: spec.Defaults(), OtherParams: true}.otherParams()[0]
	narrow.Logs = 0
	p, other := unit(spec.Defaults()), unit(narrow)
	found := 0
	for _, m := range rig.Value(p.draw(1, 500)) {
		twin, ok := other.counterpart(m)
		if !ok {
			continue
		}
		found++
		_, bit, _ := strings.Cut(m.Mutated, "'d1 << ") // a flip names its target's width, which may differ
		same := twin.Mutated == m.Mutated || m.Operator == opFlip && strings.HasSuffix(twin.Mutated, "'d1 << "+bit)
		if !same || twin.File != m.File || twin.Line != m.Line || twin.Original != m.Original || strings.HasPrefix(m.File, "aa_log_") {
			t.Errorf("%+v has the counterpart %+v", m, twin)
		}
	}
	if found < 300 || found == 500 {
		t.Errorf("%d of 500 mutants have a counterpart", found)
	}
}

func TestAUnitWithoutLogsHasNoMutantsInThem(t *testing.T) {
	params := spec.Defaults()
	params.Logs = 0
	for _, s := range unit(params).sites {
		require.NotRegexp(t, "^aa_log_", s.file, "it is left out, but has mutants")
	}
}
