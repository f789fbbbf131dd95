package connect_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/connect"
	"github.com/aakit/aakit/model/cluster/internal/clustertest"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/spec"
)

var schemes = map[string]connect.Scheme{"static": connect.Static, "on demand": connect.OnDemand, "dynamic": connect.Dynamic, "partial": connect.Partial}

// rig is a started network whose errors fail the test.
type rig struct {
	*connect.Network
	cluster *cluster.Cluster
	t       *testing.T
}

func newCluster(t *testing.T, nodes int, costs cluster.Costs, seed uint64) *cluster.Cluster {
	t.Helper()
	return clustertest.New(t, cluster.Config{Nodes: nodes, Costs: costs, Seed: seed, NewUnit: func(int) (dut.Unit, error) { return model.New(spec.Defaults()) }})
}

func newRig(t *testing.T, nodes int, costs cluster.Costs, config connect.Config) rig {
	t.Helper()
	c := newCluster(t, nodes, costs, config.Seed)
	net, err := connect.Start(bounded(t), c, config)
	require.NoError(t, err)
	return rig{net, c, t}
}

// bounded ends a run in which a broken protocol repeats itself for ever.
func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func (r rig) run(program func(p *cluster.Proc, self int) error) cluster.Time {
	r.t.Helper()
	took, err := r.cluster.RunAll(bounded(r.t), func(p *cluster.Proc) error { return program(p, p.Node().ID()) })
	require.NoError(r.t, err)
	return took
}
