package nicperf

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
)

// The default costs say that they add up to 1 µs offloaded and 7 µs on the host.
func TestTheDefaultsGiveTheLatenciesTheyWereChosenFor(t *testing.T) {
	for processing, want := range map[cluster.Processing]float64{cluster.Offload: 1, cluster.OnHost: 7} {
		config := worktest.Config(2, 1)
		config.Costs.NIC.Processing = processing
		r, err := Run(t.Context(), config, 8, 100)
		require.NoError(t, err)
		assert.InEpsilon(t, want, r.Latency.Microseconds(), 0.15, "%s", processing)
		offloaded := processing == cluster.Offload
		assert.Equal(t, offloaded, r.TargetCPU == 0, "%s: the target works %v for each put", processing, r.TargetCPU)
		assert.Equal(t, offloaded, r.Overlap > 0.8, "%s: the overlap is %.2f", processing, r.Overlap)
	}
}
