package regress

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/verif"
)

func TestAFailureStandsUntilTheFingerprintChanges(t *testing.T) {
	dir, id := t.TempDir(), ID{Case: "flaky"}
	passed, failed := verif.Result{Status: verif.Pass}, verif.Result{Status: verif.Fail, Failure: &verif.Failure{}}
	for i, step := range []struct {
		run    string
		result verif.Result
		want   verif.Status
	}{{"a", passed, verif.Pass}, {"a", failed, verif.Fail}, {"a", passed, verif.Fail}, {"b", passed, verif.Pass}} {
		s, now := store{dir, step.run}, time.Unix(int64(i), 0)
		j, err := s.newJournal()
		require.NoError(t, err)
		require.NoError(t, errors.Join(j.add(record{Run: step.run, ID: id, Finished: now, Result: step.result}), j.close()))
		h, err := s.read()
		require.NoError(t, err)
		assert.Equal(t, step.want, h.current[id].Result.Status, "step %d", i)
		assert.WithinDuration(t, now, h.current[id].Finished, 0, "step %d", i)
	}
}
