package unitcost

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/verif"
)

func TestTheDefaultCostsAreTheRTLs(t *testing.T) {
	rtl := verif.GeneratedRTL(rtlgen.Options{Params: spec.Defaults()})
	defer rtl.Close()
	costs, err := Measure(t.Context(), rtl, cluster.DefaultCosts().Unit)
	require.NoError(t, err)
	require.Len(t, costs, 7)
	for _, c := range costs {
		// A pipeline stage or two is a thousandth of a round trip, and changes no study.
		mayDiffer := 2.0
		if c.Key == "beat_cycles" {
			mayDiffer = 0.05
		}
		assert.InDelta(t, c.Measured, c.Charged, mayDiffer, "%s of the RTL, against model/cluster/costs.toml", c.Key)
	}
}
