package unpinned

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/explore/study/internal/worktest"
)

func TestEveryMissIsPagedInOnceAndOnlyDroppingSendsTwice(t *testing.T) {
	const transfers, pages = 40, 2 // which passes over all pages, and starts again
	for _, scheme := range Schemes {
		r, err := Run(t.Context(), worktest.Config(2, 1), Options{Scheme: scheme, Transfers: transfers, Bytes: pages * page})
		want := transfers * pages
		if scheme == "pin-all" {
			want = 0
		}
		require.NoError(t, err, scheme)
		assert.Equal(t, want, r.PageIns, scheme)
		assert.Equal(t, scheme == "drop", r.WireBytes > 2*transfers*pages*page, "%s sent %d bytes", scheme, r.WireBytes)
	}
}

func TestSeveralOriginsOnSeveralPaths(t *testing.T) {
	for _, scheme := range Schemes {
		for _, gets := range []bool{false, true} {
			_, err := Run(t.Context(), worktest.Config(4, 4), Options{Scheme: scheme, Transfers: 8, Bytes: page + 8, Gets: gets, ResidentPercent: 1, Bystander: true})
			require.NoError(t, err)
		}
	}
}

func TestAWrongWordIsReported(t *testing.T) {
	_, err := Run(t.Context(), worktest.Corrupting(worktest.Config(2, 1), work.Word), Options{Scheme: "aa", Transfers: 1, Bytes: work.Word})
	assert.ErrorIs(t, err, work.ErrWrong)
}
