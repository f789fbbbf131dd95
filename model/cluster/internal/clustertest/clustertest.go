// Package clustertest helps the tests of the cluster and of the libraries that run on it.
package clustertest

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/spec"
)

// Config describes a cluster of models with the default costs.
func Config(nodes, maxPayload int) cluster.Config {
	params := spec.Defaults()
	params.MaxPayload = maxPayload
	return cluster.Config{Nodes: nodes, Costs: cluster.DefaultCosts(), NewUnit: func(int) (dut.Unit, error) { return model.New(params) }}
}

// New returns a cluster that is closed when the test ends.
func New(t *testing.T, config cluster.Config) *cluster.Cluster {
	t.Helper()
	c, err := cluster.New(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

// Reordering returns costs under which packets overtake each other: for some
// seeds only their neighbours, and for others a hundred more.
func Reordering(rng *rand.Rand) cluster.Costs {
	costs := cluster.DefaultCosts()
	costs.Network.Paths, costs.Network.PathSkewNS = 2+rng.IntN(15), float64(100*(1+rng.IntN(16)))
	return costs
}

// Noise returns random bytes.
func Noise(rng *rand.Rand, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	return data
}
