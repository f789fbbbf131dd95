package verif

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/internal/longtest"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
)

// The checkers that a user's block gets are here on every module at once.
func TestTheKitsOwnModulesKeepTheirHandshakes(t *testing.T) {
	full := spec.Defaults()
	full.IOVABits, full.PASIDBits, full.ATS, full.Logs, full.Parity = 57, spec.MaxPASIDBits, 1, 4, 1
	full.Shell, full.ShellIRQ = spec.GenericShell, spec.IRQWrites
	rest := spec.Defaults()
	rest.Logs, rest.Shell, rest.ShellBus, rest.ShellSoleMaster = 1, spec.UltraScaleShell, spec.APBBus, 1

	type run struct {
		params          spec.Params
		variant         sim_wrap.Variant
		suites          []string
		requests, races int
	}
	runs := map[string]run{"every feature": {full, sim_wrap.Quick, []string{"smoke"}, 200, 0}}
	if longtest.Wanted() {
		runs["every feature"] = run{full, sim_wrap.Quick, []string{"smoke", "answers", "page-requests"}, 3000, RaceThemes}
		runs["the other shell, in four states"] = run{rest, sim_wrap.Icarus, []string{"smoke/active-put"}, 0, 0}
	}
	for name, run := range runs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rtl := GeneratedRTL(rtlgen.Options{Params: run.params})
			rtl.Variant = run.variant
			defer rtl.Close()
			jobs, err := Collect(run.params, run.suites, random.Run{Seed: 1, Requests: run.requests})
			require.NoError(t, err)
			runner := Runner{RTL: rtl.withWatch(), Timings: []Timing{Stalled}, Seed: 1}
			for result, err := range runner.Run(t.Context(), slices.Values(append(jobs, Races(1, run.races)...))) {
				require.NoError(t, err)
				assert.True(t, result.Failure == nil, "%s: %v", result.Name, result.Failure)
			}
		})
	}
}
