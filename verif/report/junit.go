package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"` // always 0, but some readers need it
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// planPart is the test plan as a suite of one test.
func (r *SignOff) planPart() Part {
	c := check{class: "plan", name: "every rule is checked", status: Pass}
	if ids := r.Unchecked(); len(ids) > 0 {
		c.status, c.detail = Incomplete, strings.Join(ids, "\n")
	}
	return Part{Name: c.class, checks: []check{c}}
}

// junitXML returns a test suite for each part, and one for the plan. What was not run is skipped there.
func (r *SignOff) junitXML() ([]byte, error) {
	all := junitSuites{junitCounts: junitCounts{Name: "aakit"}}
	for _, p := range append(r.Parts(), r.planPart()) {
		suite := junitSuite{junitCounts: junitCounts{Name: p.Name, Tests: len(p.checks)}}
		for _, c := range p.checks {
			one := junitCase{Class: c.class, Name: c.name, Time: fmt.Sprintf("%.3f", c.seconds)}
			message := &junitMessage{cmp.Or(c.message, string(c.status)), c.detail}
			if c.status == Fail {
				one.Failure = message
				suite.Failures++
			} else if c.status != Pass {
				one.Skipped = message
				suite.Skipped++
			}
			suite.Cases = append(suite.Cases, one)
		}
		all.Tests, all.Failures, all.Suites = all.Tests+suite.Tests, all.Failures+suite.Failures, append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}
