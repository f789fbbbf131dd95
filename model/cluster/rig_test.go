package cluster_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/internal/clustertest"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

const page = spec.PageSize

var wakes = map[string]cluster.Wake{"poll": cluster.Poll, "scratchpad": cluster.Scratchpad, "interrupt": cluster.Interrupt}

func newModel(int) (dut.Unit, error) { return model.New(spec.Defaults()) }

// rig is a cluster whose errors fail the test.
type rig struct {
	*cluster.Cluster
	t *testing.T
}

func newRig(t *testing.T, nodes int, changes ...func(*cluster.Config)) rig {
	t.Helper()
	config := cluster.Config{Nodes: nodes, Costs: cluster.DefaultCosts(), NewUnit: newModel}
	for _, change := range changes {
		change(&config)
	}
	return rig{clustertest.New(t, config), t}
}

// expose maps memory of node 0 at its own address.
func (r rig) expose(addr, size uint64, rights host.Rights) {
	r.t.Helper()
	require.NoError(r.t, r.Node(0).Map(cluster.Mapping{Addr: addr, Local: addr, Size: size, Rights: rights}))
}

// do runs a program on one node, with whatever else was started, and returns how long it took.
func (r rig) do(node int, program func(*cluster.Proc) error) (elapsed cluster.Time) {
	r.t.Helper()
	start := r.Now()
	r.Node(node).Go(func(p *cluster.Proc) error {
		defer func() { elapsed = p.Now() - start }()
		return program(p)
	})
	require.NoError(r.t, r.Run(r.t.Context()))
	return elapsed
}

func word(v uint64) []byte  { return binary.LittleEndian.AppendUint64(nil, v) }
func value(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func ignore(*cluster.Proc, *cluster.Access) error { return nil }

func pattern(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i*7 + i>>8 + size)
	}
	return data
}
