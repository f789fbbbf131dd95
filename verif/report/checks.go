package report

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/aakit/aakit/verif"
	"github.com/aakit/aakit/verif/coverage"
	"github.com/aakit/aakit/verif/mutate"
	"github.com/aakit/aakit/verif/prove"
	"github.com/aakit/aakit/verif/regress"
)

// The goal of mutation: a percentage of all the mutants, in a draw of this size or more.
const (
	killGoal   = 95
	minMutants = 200
)

// grouped writes a number with commas between its thousands.
func grouped(n any) string { return message.NewPrinter(language.English).Sprint(n) }

func caseStatus(c regress.Case) Status {
	switch c.Status {
	case verif.Pass:
		return Pass
	case verif.Skip:
		return skipped
	case regress.NotRun:
		return NotRun
	}
	return Fail
}

func regressionChecks(s *regress.Summary) (headline string, checks []check) {
	for _, c := range s.Cases {
		one := check{class: c.Set + "." + c.Test, name: fmt.Sprintf("%s, seed %d", c.Case, c.Seed), status: caseStatus(c), message: c.Reason, seconds: c.Seconds}
		if c.Failure != nil {
			one.message, one.detail = c.Failure.Signature(), fmt.Sprintf("%v\n  reproduce: %s", c.Failure, c.Reproduce)
		}
		checks = append(checks, one)
	}
	headline = fmt.Sprintf("%s of %s cases passed", grouped(s.Passed), grouped(len(s.Cases)))
	for _, other := range []struct {
		count int
		what  string
	}{{s.Failed, "failed"}, {s.Skipped, "skipped"}, {s.NotRun, "not run"}} {
		if other.count > 0 {
			headline += fmt.Sprintf(", %s %s", grouped(other.count), other.what)
		}
	}
	untested := s.Untested()
	for _, set := range untested {
		headline += fmt.Sprintf(". No case ran on %q", set)
		checks = append(checks, check{class: set, name: "any case", status: Fail, message: "every case of this parameter set was skipped"})
	}
	if !s.OK && s.Failed+s.NotRun+len(untested) == 0 {
		headline += ". The run ended with an error"
		checks = append(checks, check{class: "regression", name: "the run", status: Incomplete, message: "it ended with an error"})
	}
	return fmt.Sprintf("%s. Random requests: %s. Parameter sets: %d.", headline, grouped(s.RandomRequests), len(s.Sets)), checks
}

func coverageChecks(r *coverage.Totals) (headline string, checks []check) {
	var figures []string
	for _, m := range r.Measures() {
		figures = append(figures, fmt.Sprintf("%s %.2f%%", m.Name, m.Percent()))
		var open strings.Builder
		for _, h := range holes(m, false) {
			fmt.Fprintf(&open, "%s: %s\n", h.Part, h.Name)
		}
		checks = append(checks, check{class: "coverage", name: m.Name, status: passIf(m.Met), detail: open.String(),
			message: fmt.Sprintf("%.2f%% covered and %.2f%% waived; the goal is %d%%", m.Percent(), m.WaivedPercent(), m.Goal)})
	}
	trouble := slices.Concat(r.Failures, r.Impossible)
	sound := len(trouble) == 0 && (r.OK || slices.ContainsFunc(checks, func(c check) bool { return c.status == Fail }))
	checks = append(checks, check{class: "coverage", name: "runs", status: passIf(sound),
		message: fmt.Sprintf("%d failed runs, %d impossible bins, %d stale waivers", len(r.Failures), len(r.Impossible), len(r.StaleWaivers)),
		detail:  strings.Join(append(trouble, r.StaleWaivers...), "\n")})
	return "Covered, waivers aside: " + strings.Join(figures, ", ") + ".", checks
}

// mutantChecks judges the rate. A survivor alone is no failure.
func mutantChecks(r *mutate.Score) (headline string, checks []check) {
	headline = fmt.Sprintf("%d of %d mutants were killed (%.1f%%). The goal is %d%% of %d or more.", r.Killed, r.Total, r.Percent(), killGoal, minMutants)
	rate := check{class: "mutants", name: "kill rate", status: passIf(r.Percent() >= killGoal), message: headline}
	if r.Total < minMutants && rate.status == Pass {
		rate.status = Incomplete
	}
	checks = append(checks, rate)
	for _, m := range r.Mutants {
		one := check{class: "mutants." + m.File, name: fmt.Sprintf("line %d, %s, %s", m.Line, m.Operator, m.ID), status: Pass}
		if !m.Killed {
			one.status, one.message = skipped, fmt.Sprintf("survived with %q for %q", m.Mutated, m.Original)
		}
		if !m.Killed && m.Equivalent != "" {
			one.message += "; equivalent: " + m.Equivalent
		}
		checks = append(checks, one)
	}
	return headline, checks
}

func proofStatus(s prove.Status) Status { return passIf(s == prove.Passed) }

// omitted returns the kit's proofs that a run left out.
func omitted(r *prove.Outcome) []prove.Proof {
	return slices.DeleteFunc(slices.Clone(prove.Proofs()), func(p prove.Proof) bool {
		return slices.ContainsFunc(r.Results, func(ran prove.Result) bool { return ran.Name == p.Name })
	})
}

func proofChecks(r *prove.Outcome) (headline string, checks []check) {
	passed, left := 0, omitted(r)
	for _, p := range r.Results {
		if p.Status == prove.Passed {
			passed++
		}
		for _, c := range p.Checks {
			checks = append(checks, check{class: "proofs." + p.Name, name: fmt.Sprintf("%s %s", c.Kind, c.Name), status: proofStatus(c.Status),
				message: string(c.Status), detail: c.Detail})
		}
	}
	for _, p := range left {
		checks = append(checks, check{class: "proofs." + p.Name, name: "all", status: NotRun})
	}
	return fmt.Sprintf("%d of %d proofs hold, reach their covers and catch their planted bugs.", passed, len(r.Results)+len(left)), checks
}
