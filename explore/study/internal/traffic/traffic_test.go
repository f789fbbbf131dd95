package traffic

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/explore/study/internal/worktest"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/connect"
	"github.com/aakit/aakit/model/dut"
)

func TestPatternsMatchTheReferenceOnAnyNumberOfNodes(t *testing.T) {
	for _, pattern := range []Pattern{Stencil, Collective, AllToAll} {
		for _, scheme := range []connect.Scheme{connect.Static, connect.OnDemand, connect.Dynamic, connect.Partial} {
			for _, nodes := range []int{2, 3, 7, 12} {
				config := worktest.Config(nodes, 3)
				config.Costs.Connection.LossPercent = 10
				_, err := Run(t.Context(), config, Options{Config: connect.Config{Scheme: scheme}, Pattern: pattern, Steps: 5})
				require.NoError(t, err)
			}
		}
	}
}

func TestConnectionsFollowThePattern(t *testing.T) {
	const nodes = 32
	for _, c := range []struct {
		pattern     Pattern
		scheme      connect.Scheme
		total, most int
	}{
		{Stencil, connect.Static, nodes * 31, 31},
		{Stencil, connect.OnDemand, nodes * 4, 4},
		{Stencil, connect.Dynamic, nodes * 4, 4},
		{Stencil, connect.Partial, nodes * 11, 11}, // rows of 6 are at none of the distances
		{Collective, connect.OnDemand, nodes * 9, 9},
		{Collective, connect.Dynamic, 2 * (nodes - 1), 5}, // only the tree is busy
		{Collective, connect.Partial, nodes * 9, 9},
		{AllToAll, connect.Dynamic, nodes * 31, 31},
	} {
		r, err := Run(t.Context(), worktest.Config(nodes, 1), Options{Config: connect.Config{Scheme: c.scheme}, Pattern: c.pattern, Steps: 4})
		require.NoError(t, err)
		assert.Equal(t, c.total, r.Total.Connections, "%+v", c)
		assert.Equal(t, c.most, r.MostConnections, "%+v", c)
	}
}

func TestTheBarrierAndTheTreeEachReachEveryNode(t *testing.T) {
	for nodes := 2; nodes < 40; nodes++ {
		barrier := Collective.rounds(nodes, 0)
		for _, rounds := range [][]*round{barrier, Collective.rounds(nodes, 1)[len(barrier):]} {
			before := reference(rounds, make([]uint64, nodes))
			for changed := range nodes {
				first := make([]uint64, nodes)
				first[changed] = 1
				for node, value := range reference(rounds, first) {
					require.NotEqual(t, before[node], value, "node %d of %d does not hear of node %d in %d rounds", node, nodes, changed, len(rounds))
				}
			}
		}
	}
}

func TestStaticTakesThePublishedMemoryAtTenThousandNodes(t *testing.T) {
	const nodes = 10000
	r, err := Run(t.Context(), worktest.Config(nodes, 1), Options{Config: connect.Config{Scheme: connect.Static, Shortcut: true}, Pattern: Stencil})
	require.NoError(t, err)
	assert.Equal(t, nodes*(nodes-1), r.Total.Connections)
	// The published MB of a process are given to the nearest 10.
	assert.InDelta(t, 780, r.Total.ContextKB/1024/nodes, 5)
	assert.InDelta(t, 1950, r.Total.BuffersKB/1024/nodes, 5)
}

// corrupting changes the last byte of each message that a handler reads.
type corrupting struct{ dut.Unit }

func (u corrupting) ReadMem(addr uint64, data []byte) error {
	err := u.Unit.ReadMem(addr, data)
	if len(data) == cluster.MaxMessageBytes-connect.MaxMessageBytes+work.Word {
		data[len(data)-1]++
	}
	return err
}

func TestAChangedMessageIsAWrongResult(t *testing.T) {
	config := worktest.Config(4, 1)
	newUnit := config.NewUnit
	config.NewUnit = func(node int) (dut.Unit, error) {
		unit, err := newUnit(node)
		return corrupting{unit}, err
	}
	_, err := Run(t.Context(), config, Options{Pattern: Stencil, Steps: 1})
	assert.ErrorIs(t, err, work.ErrWrong)
}
