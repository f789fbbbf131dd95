package examples

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/random"
	"github.com/aakit/aakit/verif"
)

func TestScenariosPassOnTheRTL(t *testing.T) {
	paths, err := filepath.Glob("*.toml")
	require.NoError(t, err)
	require.Contains(t, paths, "hashtable.toml")
	jobs, err := verif.Collect(spec.Defaults(), paths, random.Run{})
	require.NoError(t, err)
	runner := verif.Runner{RTL: verif.GeneratedRTL(rtlgen.Options{Params: spec.Defaults()})}
	for result, err := range runner.Run(t.Context(), slices.Values(jobs)) {
		require.NoError(t, err)
		assert.Equal(t, verif.Pass, result.Status, "%s: %v", result.Name, result.Failure)
	}
}
