package verif

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors"
	"github.com/aakit/aakit/verif/internal/shrink"
)

// Without its write to WAIT_LIMIT, the tour's flush would stay parked for a million cycles of every attempt.
func TestShrinkingKeepsTheStepThatAvoidsALongTimeOut(t *testing.T) {
	s := &shrinker{ctx: t.Context(), trial: Trial{params: spec.Defaults()}, original: tour(t), mostIdle: spareIdle}
	var cut shrink.Candidate
	require.NoError(t, s.original.Steps(spec.Defaults(), func(step vectors.Step) error {
		if step.Data = bytes.Clone(step.Data); step.Op != vectors.RegWrite || step.Addr != spec.RegWaitLimit {
			cut.Steps = append(cut.Steps, step)
		}
		return nil
	}))
	verdict, err := s.test(&cut)
	require.NoError(t, err)
	require.Equal(t, shrink.Unsound, verdict)
}
