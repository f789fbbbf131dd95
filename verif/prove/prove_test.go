package prove

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang/mock/gomock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/tool"
	"github.com/aakit/aakit/internal/tool/mock_tool"
)

func defaultDesign(t *testing.T) design {
	t.Helper()
	d, _, err := load("")
	require.NoError(t, err)
	return d
}

// cheapest returns the proof that costs least, with no covers or bugs.
func cheapest() Proof {
	p := contextCache
	p.describe()
	p.Covers, p.bugs = nil, nil
	return p
}

func TestEveryStatementIsReported(t *testing.T) {
	keyword := regexp.MustCompile(`\b(assert|assume|cover) *\(`)
	for _, p := range Proofs() {
		text := p.harness()
		listed := slices.Concat(p.Properties, p.Assumptions, p.Covers)
		helpers := regexp.MustCompile(helperPrefix+`\w+: assert |`+hintPrefix+`\w+: assume `).FindAllString(text, -1)
		if written := keyword.FindAllString(text, -1); len(listed)+len(helpers) != len(written) {
			t.Errorf("%s has %d statements, but lists %d and has %d helpers", p.Name, len(written), len(listed), len(helpers))
		}
		for _, s := range listed {
			assert.NotEmpty(t, s.Doc, "%s: the comment of %s", p.Name, s.Name)
		}
		if len(p.Properties) == 0 || len(p.Covers) == 0 || len(p.Bugs) == 0 || len(p.Parameters) != strings.Count(text, "`undef") {
			t.Errorf("%s lacks a property, a cover, a bug or a parameter: %+v", p.Name, p)
		}
	}
}

func TestEveryBugCanBePlanted(t *testing.T) {
	d := defaultDesign(t)
	for _, p := range Proofs() {
		for _, b := range p.bugs {
			if _, err := d.plant(b); err != nil || !slices.Contains(labels(p.Properties), b.property) {
				t.Errorf("%s: %s, aimed at %s: %v", p.Name, b.name, b.property, err)
			}
		}
	}
}

func TestEveryHarnessFitsTheRTL(t *testing.T) {
	d := defaultDesign(t)
	for _, p := range Proofs() {
		assert.NoError(t, solver{tool.System{}, t.TempDir()}.elaborate(t.Context(), d, p.harness()), p.Name)
	}
}

func TestAProbeCountsDown(t *testing.T) {
	want := []string{"way[1].set[1]", "way[1].set[0]", "way[0].set[1]", "way[0].set[0]"}
	assert.Equal(t, want, expand("way[{1..0}].set[{1..0}]"))
	assert.Equal(t, []string{"u[1].a", "u[1].b[0].c", "u[0].a", "u[0].b[0].c"}, expand("u[{1..0}].{a,b[0].c}"))
}

func TestNothingPassesWithoutATrace(t *testing.T) {
	p := contextCache
	p.describe()
	p.depth = 2
	p.bugs = append(slices.Clone(p.bugs), bug{name: "stale", module: "aa_invalidate", old: "no such text"})
	d, err := defaultDesign(t).plant(p.bugs[0])
	require.NoError(t, err)
	checks := func(d design, b *bug) []Check {
		done, err := prover{tool.System{}, d, DefaultTimeout, t.TempDir()}.perform(t.Context(), task{&Result{Proof: p}, b})
		require.NoError(t, err)
		return done.checks
	}
	all := slices.Concat(checks(d, nil), checks(defaultDesign(t), &p.bugs[0]), checks(d, &p.bugs[1]))
	for i, want := range []Status{Unproven, Failed, Failed, Failed, Broken} {
		assert.Equal(t, want, all[i].Status, "%+v", all[i])
	}
	assert.FileExists(t, all[0].Trace, "the trace of the failed induction: %s", all[0].Detail)
}

func TestAHintNarrowsOnlyASearchThatTakesIt(t *testing.T) {
	const harness = `module harness (input wire clk, input wire a);
  reg q = 1'b0;
  always @(posedge clk) q <= a;
  always @* begin
    hint_never: assume (!a);
    stays_low: assert (!q);
  end
endmodule
`
	s := solver{tool.System{}, t.TempDir()}
	require.NoError(t, s.elaborate(t.Context(), design{files: map[string]string{definesFile: ""}}, harness))
	weak, err := s.induce(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "stays_low", weak)
	for netlist, want := range map[string]map[string]int{flatFile: {"stays_low": 1}, hintedFile: {}} {
		cycles, err := s.search(t.Context(), netlist, []string{"stays_low"}, 4)
		require.NoError(t, err)
		assert.Equal(t, want, cycles, netlist)
	}
}

// oneAssertion is a model as Yosys writes it.
const oneAssertion = `; yosys-smt2-module harness
(declare-fun |harness#0| (|harness_s|) Bool) ; \q
; yosys-smt2-assert 0 only
(define-fun |harness_a 0| ((state |harness_s|)) Bool (|harness#0| state)) ; only
(define-fun |harness_u| ((state |harness_s|)) Bool true)
(define-fun |harness_t| ((state |harness_s|) (next_state |harness_s|)) Bool
  (= (|harness#0| state) (|harness#0| next_state)) ; q
) ; end of module harness
`

func TestAStepSpansTwoCycles(t *testing.T) {
	want := `(set-logic QF_BV)
(declare-const |harness#0@0| Bool)
(declare-const |harness#0@1| Bool)
(declare-const |harness_t@0| Bool)
(assert (= |harness_t@0| (= |harness#0@0| |harness#0@1|)))
(declare-const |harness_u@0| Bool)
(assert (= |harness_u@0| true))
(declare-const |harness_u@1| Bool)
(assert (= |harness_u@1| true))
(declare-const |harness_a 0@1| Bool)
(assert (= |harness_a 0@1| |harness#0@1|))
(assert |harness_t@0|)
(assert |harness_u@0|)
(assert |harness_u@1|)
(assert (not |harness_a 0@1|))
(check-sat)
`
	assert.Equal(t, want, parseModel(oneAssertion).refutation("harness_a 0", 1, transition))
}

// withSolver runs a proof on tools that all succeed, except as answer has z3 do.
func withSolver(t *testing.T, limit time.Duration, answer func(context.Context) (string, error)) (*Outcome, error) {
	runner := mock_tool.NewMockRunner(gomock.NewController(t))
	runner.EXPECT().Run(gomock.Any(), gomock.Any()).AnyTimes().DoAndReturn(func(ctx context.Context, c tool.Command) ([]byte, error) {
		switch {
		case c.Dir == "":
			return []byte("version"), nil
		case c.Name == "z3":
			out, err := answer(ctx)
			return []byte(out), err
		}
		return nil, errors.Join(os.WriteFile(filepath.Join(c.Dir, modelFile), []byte(oneAssertion), 0o666),
			os.WriteFile(filepath.Join(c.Dir, "gates.map"), nil, 0o666))
	})
	return run(t.Context(), runner, []Proof{cheapest()}, Options{Timeout: limit})
}

func TestOnlyAVerdictPasses(t *testing.T) {
	for _, c := range []struct {
		out  string
		err  error
		want Status
	}{
		{"unsat\n", nil, Passed},
		{"unknown\n", nil, Broken},
		{"", nil, Broken},
		{"(error \"unknown constant\")\nunsat\n", nil, Broken},
		{"unsat\n", &tool.ExitError{Name: "z3", Err: errors.New("killed")}, Broken},
	} {
		r, err := withSolver(t, 0, func(context.Context) (string, error) { return c.out, c.err })
		if err != nil || r.Results[0].Status != c.want || r.Passed != (c.want == Passed) {
			t.Errorf("z3 gives %q and %v: got %+v and %v, want %s", c.out, c.err, r, err, c.want)
		}
	}
}

func TestATimeoutIsNoPass(t *testing.T) {
	r, err := withSolver(t, time.Millisecond, func(ctx context.Context) (string, error) { <-ctx.Done(); return "", ctx.Err() })
	if err != nil || r.Passed || r.Results[0].Status != TimedOut {
		t.Errorf("got %+v and %v", r, err)
	}
}

func TestAMissingToolEndsTheRun(t *testing.T) {
	missing := &tool.MissingError{Name: "z3"}
	_, err := withSolver(t, 0, func(context.Context) (string, error) { return "", missing })
	assert.ErrorIs(t, err, missing)
}
