// Package prove runs unbounded proofs of the unit's modules with Yosys and
// z3. Each proof comes with covers, which show that its
// assumptions admit real traffic, and with planted bugs, which it must catch.
// docs/develop/proofs.md gives their claims and limits.
package prove

import (
	"errors"
	"slices"
)

// Statement is a labelled assertion, assumption or cover of a harness.
type Statement struct {
	Name string `json:"name"`
	Doc  string `json:"doc"`
}

// Proof describes what is proved of some modules, and on what terms.
type Proof struct {
	Name    string   `json:"name"`
	Claim   string   `json:"claim"`
	Modules []string `json:"modules"` // the real modules that its harness instantiates
	// Parameters are the sizes that the harness sets, as key=value. The rest are the unit's own.
	Parameters  []string    `json:"parameters"`
	Properties  []Statement `json:"properties"` // without the helper invariants, which are proved too
	Assumptions []Statement `json:"assumptions"`
	Covers      []Statement `json:"covers"`
	Bugs        []Statement `json:"planted_bugs"`
	NotCovered  string      `json:"not_covered"`

	depth int // cycles to search for a cover or a counterexample
	bugs  []bug
}

// Kind says what a Check checks.
type Kind string

// The kinds of check.
const (
	Induction  Kind = "proof" // every property holds in every reachable state
	Cover      Kind = "cover" // a situation can be reached from reset
	PlantedBug Kind = "bug"   // with a bug planted, a property fails on a trace from reset
)

// Status is the outcome of a Check. Only Passed is a pass.
type Status string

// The statuses, from best to worst.
const (
	Passed   Status = "passed"
	Unproven Status = "unproven" // the induction failed, but no trace from reset was found
	TimedOut Status = "timeout"
	Broken   Status = "error"  // a tool failed, or the RTL lacks a signal or a line that the check names
	Failed   Status = "failed" // a counterexample from reset, an unreached cover or a missed bug
)

var statuses = []Status{Passed, Unproven, TimedOut, Broken, Failed}

// Check is the outcome of one proof, cover or planted bug.
type Check struct {
	Kind     Kind   `json:"kind"`
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Detail   string `json:"detail"`             // for people
	Property string `json:"property,omitempty"` // the one that failed, or that caught the bug
	Trace    string `json:"trace,omitempty"`    // path of a VCD file
}

// Result is a proof and its checks.
type Result struct {
	Proof
	Status  Status  `json:"status"` // the worst of its checks'
	Checks  []Check `json:"checks"`
	Seconds float64 `json:"seconds"` // elapsed, summed over its checks
}

func (r *Result) add(c Check) {
	r.Checks = append(r.Checks, c)
	if slices.Index(statuses, c.Status) > slices.Index(statuses, r.Status) {
		r.Status = c.Status
	}
}

// Outcome has the result of each proof of a Run.
type Outcome struct {
	Passed  bool     `json:"passed"` // every check of every proof did
	Params  string   `json:"params"` // the unit's, where a proof does not set its own
	Origin  string   `json:"origin"` // a hash of the RTL that its parameters do not change
	Tools   []string `json:"tools"`  // names and versions
	Results []Result `json:"proofs"`
}

// Err tells checks that could not be made, which are an error, from checks that did not pass.
func (r *Outcome) Err() error {
	with := func(s Status) bool {
		return slices.ContainsFunc(r.Results, func(r Result) bool { return r.Status == s })
	}
	if with(Broken) && !with(Failed) {
		return errors.New("some checks could not be made: a tool failed, or the RTL lacks a signal or a line that they name")
	}
	return nil
}
