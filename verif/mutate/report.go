package mutate

import "slices"

// Score says which mutants of a draw were killed.
type Score struct {
	Seed   uint64 `json:"seed"`
	Params string `json:"params"`
	// Origin is a hash of the RTL that was mutated, less its parameters.
	Origin string `json:"origin"`
	// OtherParams are those at which the survivors were tried again.
	OtherParams []string `json:"other_params,omitempty"`
	// Sites is how many pairs of a place and an operator there were to draw from.
	Sites int `json:"sites"`

	Total  int `json:"total"`
	Killed int `json:"killed"`
	// Equivalent counts the survivors that are listed as such. They are in Total all the same.
	Equivalent int `json:"equivalent"`

	Checks  int      `json:"checks"`  // that ran at Params
	Mutants []Result `json:"mutants"` // by file and line
}

// Result is what became of one mutant.
type Result struct {
	Mutant
	Killed   bool   `json:"killed"`
	KilledBy string `json:"killed_by,omitempty"` // the check
	KilledAt string `json:"killed_at,omitempty"` // the parameters, if not those of the draw
	Failure  string `json:"failure,omitempty"`   // what it reported

	// Equivalent is the reason why a survivor cannot be told from the original, if one is listed.
	Equivalent string `json:"equivalent,omitempty"`
	// Retimed names a check that a survivor passed alone in another number of cycles than the
	// unmutated RTL. Only a run of one mutant looks for it in every check.
	Retimed string `json:"retimed,omitempty"`
	// Unfinished names the check that a survivor was taking too long over. It ran no more after that.
	Unfinished string `json:"unfinished,omitempty"`
	// Rerun is the command that runs this mutant alone.
	Rerun string `json:"rerun,omitempty"`
}

// Percent is the raw rate: the share of all mutants that were killed.
func (r *Score) Percent() float64 { return 100 * float64(r.Killed) / float64(max(r.Total, 1)) }

// Survivors returns the mutants that were not killed, equivalent ones included.
func (r *Score) Survivors() []Result {
	return slices.DeleteFunc(slices.Clone(r.Mutants), func(m Result) bool { return m.Killed })
}

func (r *Score) add(m Result) {
	r.Total++
	if m.Killed {
		r.Killed++
	} else if m.Equivalent != "" {
		r.Equivalent++
	}
	r.Mutants = append(r.Mutants, m)
}
