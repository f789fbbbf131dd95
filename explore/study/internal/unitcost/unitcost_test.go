package unitcost

import (
	"math"
	"testing"

	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/verif"
)

func TestTheDefaultCostsAreTheRTLs(t *testing.T) {
	rtl := verif.GeneratedRTL(rtlgen.Options{Params: spec.Defaults()})
	defer rtl.Close()
	got, err := Measure(t.Context(), rtl)
	worktest.OK(t, err)
	costs := cluster.DefaultCosts().Unit
	// A pipeline stage or two is a thousandth of a round trip, and changes no study.
	const stages = 2
	for _, c := range []struct {
		key                          string
		measured, charged, mayDiffer float64
	}{
		{"put_cycles", got.Put, costs.PutCycles, stages},
		{"get_cycles", got.Get, costs.GetCycles, stages},
		{"atomic_cycles", got.Atomic, costs.AtomicCycles, stages},
		{"atomic_gap_cycles", got.AtomicGap, costs.AtomicGapCycles, stages},
		{"publish_cycles", got.Publish, costs.PublishCycles, stages},
		{"walk_cycles", got.Walk, costs.WalkCycles, stages},
		{"beat_cycles", got.Beat, costs.BeatCycles, 0.05},
	} {
		if math.Abs(c.measured-c.charged) > c.mayDiffer {
			t.Errorf("the RTL gives %s = %.1f, but model/cluster/costs.toml has %.1f", c.key, c.measured, c.charged)
		}
	}
}
