package report

import (
	"encoding/xml"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage"
	"github.com/aakit/aakit/verif/mutate"
	"github.com/aakit/aakit/verif/plan"
	"github.com/aakit/aakit/verif/prove"
	"github.com/aakit/aakit/verif/regress"
)

// perfect returns results that meet every goal and hold all that the plan names.
func perfect(t *testing.T) *SignOff {
	t.Helper()
	rules, err := plan.Rules()
	require.NoError(t, err)
	full := coverage.Measure{Name: "any", Count: coverage.Count{Total: 1, Covered: 1}, Met: true}
	r := &SignOff{
		Regression: &regress.Summary{OK: true, Sets: []regress.Set{{Origin: "kit"}}},
		Coverage:   &coverage.Totals{OK: true, Origin: "kit", Functional: full, Line: full, Toggle: full},
		Mutants:    &mutate.Score{Origin: "kit", Total: 200, Killed: 190},
		Proofs:     &prove.Outcome{Origin: "kit"},
	}
	for i := range r.Mutants.Total {
		r.Mutants.Mutants = append(r.Mutants.Mutants, mutate.Result{Killed: i < r.Mutants.Killed})
	}
	for _, rule := range rules {
		for _, name := range rule.Cases {
			r.addCase(name, verif.Pass)
		}
		for _, name := range rule.Covers {
			r.Coverage.Functional.Parts = append(r.Coverage.Functional.Parts, coverage.Part{Name: name, Count: full.Count})
		}
	}
	for _, job := range verif.Races(1, verif.RaceThemes) {
		r.addCase(job.Name, verif.Pass)
	}
	for _, p := range prove.Proofs() {
		checks := slices.Repeat([]prove.Check{{Status: prove.Passed}}, 1+len(p.Covers)+len(p.Bugs))
		r.Proofs.Results = append(r.Proofs.Results, prove.Result{Proof: p, Status: prove.Passed, Checks: checks})
	}
	return r
}

func (r *SignOff) addCase(name string, status verif.Status) *regress.Case {
	s := r.Regression
	s.Cases = append(s.Cases, regress.Case{ID: regress.ID{Case: name}, Result: verif.Result{Status: status}})
	s.Add(s.Cases[len(s.Cases)-1])
	return &s.Cases[len(s.Cases)-1]
}

// skip makes a case one that no parameter set could run.
func (r *SignOff) skip(name string) {
	for i, c := range r.Regression.Cases {
		if c.Case == name {
			r.Regression.Cases[i].Status = verif.Skip
		}
	}
}

func render(t *testing.T, r *SignOff) (page string, junit junitSuites) {
	t.Helper()
	text, err := r.html(time.Time{})
	require.NoError(t, err)
	document, err := r.junitXML()
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal(document, &junit))
	return string(text), junit
}

func TestOnlyFourWholePassesSignOff(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*SignOff)
		want  Status
	}{
		"nothing wrong":      {func(*SignOff) {}, Pass},
		"a skipped case":     {func(r *SignOff) { r.addCase("x", verif.Skip) }, Pass},
		"a case not run":     {func(r *SignOff) { r.addCase("x", regress.NotRun) }, Incomplete},
		"a failed case":      {func(r *SignOff) { r.addCase("x", verif.Fail) }, Fail},
		"a run that broke":   {func(r *SignOff) { r.Regression.OK = false }, Incomplete},
		"no cases":           {func(r *SignOff) { r.Regression.Cases = nil }, Incomplete},
		"one case only":      {func(r *SignOff) { r.Regression.Cases = r.Regression.Cases[:1] }, Incomplete},
		"never fitting":      {func(r *SignOff) { r.skip("probes/reset") }, Incomplete},
		"no stock probe":     {func(r *SignOff) { r.skip("probes/pauses") }, Pass},
		"no coverage":        {func(r *SignOff) { r.Coverage = nil }, Incomplete},
		"a missed goal":      {func(r *SignOff) { r.Coverage.Toggle.Met = false }, Fail},
		"coverage not ok":    {func(r *SignOff) { r.Coverage.OK = false }, Fail},
		"one kill too few":   {func(r *SignOff) { r.Mutants.Killed, r.Mutants.Equivalent = 189, 11 }, Fail},
		"a small draw":       {func(r *SignOff) { r.Mutants.Total = 190 }, Incomplete},
		"a proof left out":   {func(r *SignOff) { r.Proofs.Results = r.Proofs.Results[1:] }, Incomplete},
		"a proof timing out": {func(r *SignOff) { r.Proofs.Results[0].Checks[0].Status = prove.TimedOut }, Fail},
		"no part":            {func(r *SignOff) { *r = SignOff{} }, NotRun},
	} {
		r := perfect(t)
		c.spoil(r)
		page, junit := render(t, r)
		if !strings.Contains(page, "<title>Sign-off report: "+string(c.want)+"<") || (junit.Failures > 0) != (c.want == Fail) {
			t.Errorf("%s: the status is %q with %d failures in JUnit, want %q", name, r.Status(), junit.Failures, c.want)
		}
	}
}

func TestThePlanFollowsTheResults(t *testing.T) {
	statuses := func(r *SignOff) map[string]Status {
		sections, err := r.plan()
		require.NoError(t, err)
		byID := map[string]Status{}
		for _, s := range sections {
			for _, rule := range s.Rules {
				byID[rule.ID] = rule.Status
			}
		}
		return byID
	}
	r, empty := perfect(t), statuses(new(SignOff))
	for id, status := range statuses(r) {
		if status != "" && (status != Pass || empty[id] != NotRun) {
			t.Errorf("%s is %q with perfect results and %q with none", id, status, empty[id])
		}
	}
	r.addCase("registers/reset", verif.Fail)
	r.Coverage.Functional.Parts = append(r.Coverage.Functional.Parts, coverage.Part{Name: "handshake", Count: coverage.Count{Total: 2, Covered: 1}})
	if got := statuses(r); got["reset"] != Fail || got["handshake"] != Incomplete || got["plain-unit"] != Pass {
		t.Errorf("after a failure of registers/reset and a hole in handshake, the rules are %v", got)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = `</pre><script src="x">&lt; ]]> '{{.}}'`
	r := perfect(t)
	failed := r.addCase(text, verif.Fail)
	failed.Set, failed.Test, failed.Reproduce, failed.Failure = text, text, text, &verif.Failure{Comment: text + "\x1b"}
	r.Regression.Sets = []regress.Set{{Name: text, RTLHash: text}}
	r.Regression.Groups = []regress.Group{{Signature: text, Cases: []regress.ID{failed.ID}, Example: *failed}}
	r.Coverage.Line.Holes = []coverage.Hole{{Name: "open " + text}, {Waiver: "waived " + text}}
	r.Mutants.Mutants = []mutate.Result{{Mutant: mutate.Mutant{Source: "survivor " + text}}, {Killed: true, KilledBy: "killer " + text, KilledAt: "narrow " + text}}
	r.Proofs.Results[0].Checks[0].Detail = "proof " + text

	page, junit := render(t, r)
	assert.Empty(t, regexp.MustCompile(`<script|<link|<img|url\(|href="[^#]`).FindString(page))
	for _, place := range []string{"comment:   ", "open ", "waived ", "survivor ", "killer ", "narrow ", "proof "} {
		if !strings.Contains(html.UnescapeString(page), place+text) {
			t.Errorf("the page lacks %q", place+text)
		}
	}
	cases := junit.Suites[0].Cases
	if last := cases[len(cases)-1]; last.Name != text+", seed 0" || !strings.Contains(last.Failure.Detail, "comment:   "+text) {
		t.Errorf("JUnit has %q and %+v", last.Name, last.Failure)
	}
}
