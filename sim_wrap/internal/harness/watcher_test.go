package harness

import (
	"testing"

	"github.com/aakit/aakit/sim_wrap/internal/monitor"
	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

func TestNoCycleEscapesTheMonitor(t *testing.T) {
	const end = 3*batchCycles + 10
	for _, bad := range []uint64{0, batchCycles - 1, batchCycles, 2*batchCycles + 1, 3*batchCycles - 1, end - 1} {
		w := watcher{monitor: monitor.New(spec.Defaults(), 1)}
		for cycle := range uint64(end) {
			w.observe(cycle, &pins.Pins{PostedDone: cycle >= bad})
		}
		if w.catchUp(); w.violation == nil || w.violation.Cycle != bad {
			t.Errorf("stray pulses from cycle %d on give %v", bad, w.violation)
		}
	}
}
