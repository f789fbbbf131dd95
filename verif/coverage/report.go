// Package coverage measures how much of the architecture and of the RTL a run
// exercises. docs/guides/sign-off.md defines the measures.
package coverage

// The goals, in percent.
const (
	functionalGoal = 100
	lineGoal       = 100
	toggleGoal     = 95
	waiverLimit    = 2
)

// Totals is the coverage of a run, merged over its cases and parameter sets.
type Totals struct {
	// OK says that every goal is met, no case failed and nothing impossible happened.
	OK       bool     `json:"ok"`
	Params   []string `json:"params"` // one for each design
	Origin   string   `json:"origin"` // a hash of the RTL that its parameters do not change
	Runs     int      `json:"runs"`   // a case runs once for each design and timing
	Requests int      `json:"requests"`
	Cycles   uint64   `json:"cycles"`

	Functional Measure `json:"functional"`
	Line       Measure `json:"line"`
	Toggle     Measure `json:"toggle"`

	// Failures tells of the runs that failed. They add no coverage.
	Failures []string `json:"failures,omitempty"`
	// Impossible lists the bins that were hit although a rule excludes them.
	Impossible []string `json:"impossible,omitempty"`
	// StaleWaivers tells of the waivers that match nothing, or something covered.
	StaleWaivers []string `json:"stale_waivers,omitempty"`
}

// Count is a number of points. None is both covered and waived.
type Count struct {
	Total   int `json:"total"`
	Covered int `json:"covered"`
	Waived  int `json:"waived"`
}

// Percent is the covered share of the points that are not waived.
func (c Count) Percent() float64 { return percent(c.Covered, c.Total-c.Waived) }

// RawPercent is the covered share of all points.
func (c Count) RawPercent() float64 { return percent(c.Covered, c.Total) }

// WaivedPercent is the waived share of all points.
func (c Count) WaivedPercent() float64 { return percent(c.Waived, c.Total) }

// percent rounds down to hundredths, so that 100 means all.
func percent(part, whole int) float64 { return float64(10000*part/max(whole, 1)) / 100 }

// Measure is one kind of coverage.
type Measure struct {
	Name string `json:"name"` // functional, line or toggle
	Count
	Goal int `json:"goal"` // for Percent
	// Met says that the goal is reached with at most 2% of the points waived.
	Met   bool   `json:"met"`
	Parts []Part `json:"parts"`
	Holes []Hole `json:"holes"` // waived ones included
}

// Part is a cover group, or a module of the RTL.
type Part struct {
	Name string `json:"name"`
	Count
	Doc   string   `json:"doc,omitempty"`   // what a cover group samples
	Rules []string `json:"rules,omitempty"` // by which it leaves combinations out
}

// Hole is a point that is not covered, or a run of such bits in one signal.
type Hole struct {
	Part   string `json:"part"`
	Name   string `json:"name"` // as a waiver would give it
	Points int    `json:"points"`
	File   string `json:"file,omitempty"` // for line coverage
	Line   int    `json:"line,omitempty"`
	Waiver string `json:"waiver,omitempty"` // its reason, if the hole is waived
}

// Measures returns the three measures in the order in which they are shown.
func (r *Totals) Measures() []Measure { return []Measure{r.Functional, r.Line, r.Toggle} }
