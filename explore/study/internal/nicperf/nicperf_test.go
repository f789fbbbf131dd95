package nicperf

import (
	"math"
	"testing"

	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
)

// The default costs say that they add up to 1 µs offloaded and 7 µs on the host.
func TestTheDefaultsGiveTheLatenciesTheyWereChosenFor(t *testing.T) {
	for processing, want := range map[cluster.Processing]float64{cluster.Offload: 1, cluster.OnHost: 7} {
		config := worktest.Config(2, 1)
		config.Costs.NIC.Processing = processing
		r, err := Run(t.Context(), config, 8, 100)
		if worktest.OK(t, err); math.Abs(r.Latency.Microseconds()/want-1) > 0.15 {
			t.Errorf("%s: latency %v, want about %v µs", processing, r.Latency, want)
		}
		if offloaded := processing == cluster.Offload; offloaded != (r.TargetCPU == 0) || offloaded != (r.Overlap > 0.8) {
			t.Errorf("%s: the target works %v for each put, and the overlap is %.2f", processing, r.TargetCPU, r.Overlap)
		}
	}
}
