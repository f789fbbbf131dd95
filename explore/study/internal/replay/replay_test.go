package replay

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
)

const nodes = 3

var (
	chase = Chase{Nodes: nodes, Gets: 20, BlockBytes: 64, Overlap: true}
	sort  = Sort{Nodes: nodes, Keys: 2000, Compare: cluster.Nanosecond}
)

func TestEverySchemeMatchesTheReferenceAndRecovers(t *testing.T) {
	for _, scheme := range Schemes {
		for _, paths := range []int{1, 4} {
			for _, program := range []Program{chase, sort, Chase{Nodes: nodes, Gets: 80, BlockBytes: 4096}, Sort{Nodes: nodes, Keys: 1}} {
				r, err := Run(t.Context(), worktest.Config(nodes, paths), scheme, program)
				require.NoError(t, err, "%s, %+v on %d paths", scheme, program, paths)
				assert.Equal(t, scheme == Unlogged, r.Recovery == 0, "%s, %+v on %d paths recovered in %v", scheme, program, paths, r.Recovery)
			}
		}
	}
}

func TestOnlyActiveLoggingSendsNothingExtra(t *testing.T) {
	for scheme, each := range map[string]int{Unlogged: 1, "aa": 1, "rma": 2, "am": 2} {
		r, err := Run(t.Context(), worktest.Config(nodes, 1), scheme, chase)
		require.NoError(t, err)
		assert.Equal(t, each*chase.TotalGets(), r.Stats.RemoteOps(), scheme)
	}
}

// crashed runs a program and kills its last node, which must lose everything.
func crashed(t *testing.T, scheme string, program Program) (*session, *cluster.Node) {
	s, err := start(worktest.Config(nodes, 1), scheme, program)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.cluster.Close()) })
	_, err = s.run(t.Context())
	victim := s.cluster.Node(nodes - 1)
	require.NoError(t, errors.Join(err, victim.Kill()))
	exposed, _ := program.sizes()
	require.NoError(t, work.Compare(victim, 0, make([]byte, exposed)))
	require.ErrorIs(t, program.check(s.cluster), work.ErrWrong, "with a node wiped")
	return s, victim
}

func TestRecoveryNeedsEveryRecord(t *testing.T) {
	for name, damage := range map[string]func(entries [][]byte){
		"first removed": func(e [][]byte) { e[0] = nil },
		"third removed": func(e [][]byte) { e[2] = nil },
		"last removed":  func(e [][]byte) { e[len(e)-1] = nil },
		"last changed":  func(e [][]byte) { e[len(e)-1][work.EntryHeaderBytes] ^= 1 },
	} {
		for _, scheme := range Schemes[1:] {
			for _, program := range []Program{chase, sort} {
				s, victim := crashed(t, scheme, program)
				keeper, addr, journal := s.cluster.Node(0), s.of(victim.ID()), make([]byte, s.capacity)
				require.NoError(t, keeper.Read(addr, journal))
				var entries [][]byte
				for rest := journal; work.At(rest, 1) != 0; rest = rest[len(entries[len(entries)-1]):] {
					entries = append(entries, rest[:work.EntryHeaderBytes+work.At(rest, 1)])
				}
				damage(entries)
				require.NoError(t, errors.Join(keeper.Write(addr, make([]byte, len(journal))), keeper.Write(addr, bytes.Join(entries, nil))))
				_, err := s.recover(t.Context(), victim)
				assert.ErrorIs(t, err, work.ErrWrong, "%s, %T, %s", scheme, program, name)
			}
		}
	}
}

func TestThereIsNoRecoveryWithoutJournals(t *testing.T) {
	s, victim := crashed(t, Unlogged, chase)
	_, err := s.recover(t.Context(), victim)
	assert.ErrorIs(t, err, work.ErrWrong)
}
