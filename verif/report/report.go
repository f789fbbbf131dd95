// Package report joins the results of a regression, of coverage, of mutation
// and of the proofs with the test plan, as one HTML page and as JUnit XML.
package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aakit/aakit/internal/output"
	"github.com/aakit/aakit/verif/coverage"
	"github.com/aakit/aakit/verif/mutate"
	"github.com/aakit/aakit/verif/prove"
	"github.com/aakit/aakit/verif/regress"
)

// SignOff holds the results to show. A part that is nil was not run.
type SignOff struct {
	Regression *regress.Summary
	Coverage   *coverage.Totals
	Mutants    *mutate.Score
	Proofs     *prove.Outcome
}

// Status is the outcome of a check, a part or the whole.
type Status string

// The statuses.
const (
	Pass       Status = "pass"
	Fail       Status = "fail"
	NotRun     Status = "not run"
	Incomplete Status = "incomplete" // nothing failed, but only some of it was run
	skipped    Status = "skipped"    // which counts neither way
)

func passIf(ok bool) Status {
	if ok {
		return Pass
	}
	return Fail
}

// combine gives the status of a whole.
func combine(statuses ...Status) Status {
	has := func(s Status) bool { return slices.Contains(statuses, s) }
	switch {
	case has(Fail):
		return Fail
	case has(Incomplete), has(Pass) && has(NotRun):
		return Incomplete
	case has(Pass):
		return Pass
	}
	return NotRun
}

// overall combines the statuses of some items.
func overall[T any](items []T, status func(T) Status) Status {
	var statuses []Status
	for _, item := range items {
		statuses = append(statuses, status(item))
	}
	return combine(statuses...)
}

// Part is the verdict on one of the four parts.
type Part struct {
	Name     string `json:"name"`
	Given    bool   `json:"given"` // whether there are results
	Status   Status `json:"status"`
	Headline string `json:"headline"`

	checks []check
}

// check is what JUnit calls a test case.
type check struct {
	class, name     string
	status          Status
	message, detail string
	seconds         float64
}

// Parts judges the regression, the coverage, the mutants and the proofs.
func (r *SignOff) Parts() []Part {
	return []Part{
		judge("regression", "regress", r.Regression, regressionChecks),
		judge("coverage", "cover", r.Coverage, coverageChecks),
		judge("mutants", "mutate", r.Mutants, mutantChecks),
		judge("proofs", "prove", r.Proofs, proofChecks),
	}
}

func judge[T any](name, command string, results *T, list func(*T) (string, []check)) Part {
	p := Part{Name: name, Given: results != nil}
	if results == nil {
		p.Headline = fmt.Sprintf("There are no results of aakit %s.", command)
		p.checks = []check{{class: name, name: "all", status: NotRun, message: p.Headline}}
	} else {
		p.Headline, p.checks = list(results)
	}
	p.Status = overall(p.checks, func(c check) Status { return c.status })
	return p
}

// Status is Pass only if all four parts were run in full and passed, and between
// them ran all that the test plan names.
func (r *SignOff) Status() Status {
	status := overall(r.Parts(), func(p Part) Status { return p.Status })
	if len(r.Unchecked()) > 0 {
		return combine(status, NotRun)
	}
	return status
}

// Verdict is what aakit report prints.
type Verdict struct {
	Parts     []Part `json:"parts"`
	Status    Status `json:"status"`
	Unchecked int    `json:"unchecked_rules"`
	// OK says that every part that was given passed.
	OK bool `json:"-"`
}

// Page is the HTML file that Write writes.
const Page = "report.html"

// Write writes the page and the JUnit XML into dir.
func (r *SignOff) Write(ctx context.Context, dir string) (Verdict, error) {
	page, err1 := r.html(time.Now())
	junit, err2 := r.junitXML()
	if err := errors.Join(err1, err2); err != nil {
		return Verdict{}, err
	}
	v := Verdict{Parts: r.Parts(), Status: r.Status(), Unchecked: len(r.Unchecked())}
	v.OK = !slices.ContainsFunc(v.Parts, func(p Part) bool { return p.Given && p.Status != Pass })
	return v, output.Write(ctx, dir, map[string][]byte{Page: page, "junit.xml": junit})
}
