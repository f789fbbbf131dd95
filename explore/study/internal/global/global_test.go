package global

import (
	"errors"
	"testing"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
)

func TestOnlyMovesUnderTrafficForwardPuts(t *testing.T) {
	for _, scheme := range Schemes {
		r, err := Traffic(t.Context(), worktest.Config(3, 4), Options{Scheme: scheme, Stores: 200, Moves: 12})
		if err != nil || r.Migrations != 12 || (r.Forwards == 0) != (scheme == "stop") {
			t.Errorf("%s: %+v, %v", scheme, r, err)
		}
	}
}

func TestOnlyTheKernelsPathsPayForASystemCall(t *testing.T) {
	config := worktest.Config(2, 1)
	cpu := config.Costs.CPU
	for path, ns := range map[string]float64{"direct": 0, "vgas": cpu.TrackNS, "syscall": cpu.SyscallNS + cpu.PinNS} {
		if l, err := Access(t.Context(), config, path, 8); err != nil || l.Issue != cluster.Nanos(cpu.PostNS+ns) {
			t.Errorf("%s took %v to issue a store: %v", path, l.Issue, err)
		}
	}
}

func TestAWrongWordIsReported(t *testing.T) {
	config := worktest.Corrupting(worktest.Config(StepNodes, 1), work.Word)
	_, traffic := Traffic(t.Context(), config, Options{Scheme: "forward", Stores: 1})
	_, access := Access(t.Context(), config, "vgas", work.Word)
	_, steps := Steps(t.Context(), config)
	for _, err := range []error{traffic, access, steps} {
		if !errors.Is(err, work.ErrWrong) {
			t.Errorf("the error is %v", err)
		}
	}
}
