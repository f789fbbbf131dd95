package connect_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/connect"
)

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Clusters of 10,000 nodes are quick only while a node is small.
func TestANodeIsSmallAndLeavesNoGoroutine(t *testing.T) {
	const nodes, mostBytes = 500, 24 << 10
	heap, goroutines := liveHeap(), runtime.NumGoroutine()
	r := newRig(t, nodes, cluster.DefaultCosts(), connect.Config{Scheme: connect.OnDemand, Manager: true})
	r.run(func(p *cluster.Proc, self int) error { return r.Send(p, (self+1)%nodes, nil) })
	assert.LessOrEqual(t, (liveHeap()-heap)/nodes, mostBytes, "bytes of the heap for each node")
	require.NoError(t, r.cluster.Close())
	assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines, "goroutines outlive the cluster")
}
