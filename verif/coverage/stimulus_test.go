package coverage

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACaseRunsOnEveryDesignAndAProbeOnTheLastThatItFits(t *testing.T) {
	all, err := Stimulus{Targets: []string{"smoke/put-get", "probes/get-errors", "probes/pasid-flags-first"}}.trials(KitDesigns())
	require.NoError(t, err)
	got := map[string][]int{}
	for design, trials := range all {
		for _, trial := range trials {
			if trial.Job.Unfit == "" {
				got[trial.Job.Name] = append(got[trial.Job.Name], design)
			}
		}
	}
	want := map[string][]int{"smoke/put-get": {0, 0, 1, 1, 2, 2}, "probes/get-errors": {2, 2}, "probes/pasid-flags-first": {1, 1}}
	assert.Equal(t, want, got)
}
