package checkpoint

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/spec"
)

func TestEverySchemeRestoresAndSavesOnlyWhatItMust(t *testing.T) {
	const puts, hot = 100, 4
	pages := hot * (work.EntryHeaderBytes + spec.PageSize)
	want := map[string]int{"full": work.EntryHeaderBytes + regionBytes, "rma-bitmap": pages, "aa-pages": pages, "aa-redo": puts * (work.EntryHeaderBytes + putBytes)}
	for _, scheme := range Schemes {
		r, err := Run(t.Context(), worktest.Config(3, 4), Options{Scheme: scheme, Puts: puts, HotPages: hot})
		require.NoError(t, err, scheme)
		assert.Equal(t, want[scheme], r.Bytes, scheme)
	}
}

func TestRestoringNeedsTheLastRecord(t *testing.T) {
	s, err := start(worktest.Config(2, 1), Options{Scheme: "aa-redo", Puts: 10, HotPages: Pages})
	require.NoError(t, err)
	defer s.cluster.Close()
	_, err = s.run(t.Context())
	victim := s.cluster.Node(1)
	require.NoError(t, errors.Join(err, victim.Kill(), work.Compare(victim, 0, make([]byte, regionBytes)),
		s.cluster.Node(0).Write(committedAddr, work.Bytes(s.saved[1]-work.EntryHeaderBytes-putBytes))))
	_, err = s.restore(t.Context(), victim)
	assert.ErrorIs(t, err, work.ErrWrong)
}

func TestHandlersCountEveryAccess(t *testing.T) {
	counted, err := Count(t.Context(), worktest.Config(3, 1), 300, true)
	require.NoError(t, err)
	puts, gets := 0, 0
	for _, node := range counted.Nodes {
		for _, page := range node {
			puts, gets = puts+page.Puts, gets+page.Gets
		}
	}
	assert.Equal(t, 300, puts)
	assert.Equal(t, 600, gets)
}
