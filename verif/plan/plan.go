// Package plan is the test plan: for each rule of docs/architecture, what
// checks it. The package's tests hold the plan to the manual and to the kit.
package plan

import (
	_ "embed"

	"github.com/aakit/aakit/internal/input"
)

//go:embed plan.toml
var text []byte

// Rule is one rule of the architecture, with the names of what checks it.
type Rule struct {
	ID string `toml:"id" json:"id"`
	// Section is the page of the architecture and any heading in it, such as "logs" or "logs / Publishing".
	Section string `toml:"-" json:"section"`
	Text    string `toml:"text" json:"text"`
	// Sources has, for each specification that the rule follows, its name and
	// sections, as in "VT-d 7.2.1, 11.4.7.6". The extension's own rules need none.
	Sources []string `toml:"sources" json:"sources,omitempty"`

	Cases      []string `toml:"cases" json:"cases,omitempty"`           // built-in, as SUITE/CASE
	Tests      []string `toml:"tests" json:"tests,omitempty"`           // Go tests, as FOLDER.TestName
	Races      []string `toml:"races" json:"races,omitempty"`           // themes of the generated races
	Monitors   []string `toml:"monitors" json:"monitors,omitempty"`     // rules of the monitors and of the judge of races
	Covers     []string `toml:"covers" json:"covers,omitempty"`         // cover groups
	Properties []string `toml:"properties" json:"properties,omitempty"` // proofs of aakit prove
}

// Rules returns the plan in the manual's order.
func Rules() (rules []Rule, _ error) {
	var plan struct {
		Sections []struct {
			Heading string `toml:"heading"`
			Rules   []Rule `toml:"rule"`
		} `toml:"section"`
	}
	if _, err := input.DecodeTOML("verif/plan/plan.toml", text, &plan); err != nil {
		return nil, err
	}
	for _, s := range plan.Sections {
		for _, r := range s.Rules {
			r.Section = s.Heading
			rules = append(rules, r)
		}
	}
	return rules, nil
}
