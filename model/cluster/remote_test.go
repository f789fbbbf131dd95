package cluster_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
)

func TestPutsAndGetsOfAnySizeAndAlignment(t *testing.T) {
	for _, processing := range []cluster.Processing{cluster.Offload, cluster.OnHost, cluster.Programmable} {
		r := newRig(t, 2, func(c *cluster.Config) { c.Costs.NIC.Processing, c.Costs.NIC.QueueDepth = processing, 2 })
		r.expose(0, 8*page, cluster.Plain)
		want := make([]byte, 8*page)
		for _, size := range []int{0, 1, 3, 8, 513, page, 5*page + 1} {
			for _, addr := range []uint64{0, 1, page - 2} {
				got := make([]byte, size)
				r.do(1, func(p *cluster.Proc) error {
					p.Put(0, addr, pattern(size))
					return p.Get(0, addr, got)
				})
				copy(want[addr:], pattern(size))
				memory := make([]byte, len(want))
				require.NoError(t, r.Node(0).Read(0, memory))
				assert.Equal(t, pattern(size), got, "%s: %d bytes got from %#x", processing, size, addr)
				assert.Equal(t, want, memory, "%s: %d bytes put at %#x", processing, size, addr)
			}
		}
	}
}

func TestAtomicsFromManyNodesAreAtomic(t *testing.T) {
	const nodes, each = 8, 10
	r := newRig(t, nodes)
	r.expose(0, page, cluster.Plain)
	var tickets, swapped []uint64
	winners := 0
	_, err := r.RunAll(t.Context(), func(p *cluster.Proc) error {
		p.Parallel(each, func(p *cluster.Proc, _ int) error {
			ticket, err1 := p.FetchAdd(0, 0, 1)
			before, err2 := p.Swap(0, 8, ticket+1)
			old, err3 := p.CompareSwap(0, 16, 0, ticket+1)
			if tickets, swapped = append(tickets, ticket), append(swapped, before); old == 0 {
				winners++
			}
			return errors.Join(err1, err2, err3)
		})
		return nil
	})
	require.NoError(t, err)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(tickets))), nodes*each)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(swapped))), nodes*each)
	assert.Equal(t, 1, winners)
	assert.Equal(t, 3*nodes*each, r.Stats().Atomics)
	assert.Equal(t, 3*nodes*each, r.Stats().TLPs)
}

func TestADomainReachesOnlyItsOwnMappings(t *testing.T) {
	r := newRig(t, 2)
	for domain := 1; domain <= 2; domain++ {
		require.NoError(t, r.Node(0).Map(cluster.Mapping{Local: uint64(domain) * page, Size: page, Rights: cluster.Plain, Domain: domain}))
	}
	var lost []int
	r.do(1, func(p *cluster.Proc) error {
		for p.Domain = 1; p.Domain <= 3; p.Domain++ {
			p.Put(0, 0, word(uint64(10*p.Domain)))
			lost = append(lost, p.Drain())
		}
		_, err := p.FetchAdd(0, 0, 1)
		assert.ErrorIs(t, err, cluster.ErrRefused, "a stranger's atomic")
		assert.ErrorIs(t, p.Get(0, 0, word(0)), cluster.ErrRefused, "a stranger's get")
		return nil
	})
	memory := make([]byte, 3*page)
	require.NoError(t, r.Node(0).Read(0, memory))
	assert.Equal(t, []uint64{0, 10, 20}, []uint64{value(memory), value(memory[page:]), value(memory[2*page:])})
	assert.Equal(t, []int{0, 0, 1}, lost)
}

func TestARefusedGetSucceedsOnceItsHandlerMapsThePage(t *testing.T) {
	r := newRig(t, 2)
	require.NoError(t, r.Node(0).Handle(0, cluster.Handler{Func: func(p *cluster.Proc, _ *cluster.Access) error {
		p.Store(page, word(42))
		return p.Remap(cluster.Mapping{Local: page, Size: page, Rights: cluster.Plain})
	}}))
	r.expose(0, page, host.RL)
	got := word(0)
	var errs []error
	try := func(p *cluster.Proc) error {
		errs = append(errs, errors.Unwrap(p.Get(0, 0, got)))
		return nil
	}
	r.do(1, try)
	r.do(1, try)
	r.do(0, func(p *cluster.Proc) error { return p.Unmap(0, 0, page) })
	r.do(1, try)
	assert.Equal(t, []error{cluster.ErrRefused, nil, cluster.ErrRefused}, errs)
	assert.Equal(t, word(42), got)
}

func TestNoNodeLeavesABarrierBeforeAllHaveEntered(t *testing.T) {
	for _, nodes := range []int{1, 2, 7} {
		r := newRig(t, nodes, func(c *cluster.Config) { c.Costs.Network.Paths = 8 })
		var entered [20]int
		_, err := r.RunAll(t.Context(), func(p *cluster.Proc) error {
			for round := range entered {
				p.Compute(cluster.Time((p.Node().ID()+round)%nodes) * 3 * cluster.Microsecond)
				entered[round]++
				p.Barrier()
				assert.Equal(t, nodes, entered[round], "nodes that had entered barrier %d when one left", round)
			}
			return nil
		})
		require.NoError(t, err)
	}
}

func TestNodesCostNothingUntilUsedAndKillWipesThem(t *testing.T) {
	var built []int
	r := newRig(t, cluster.MaxNodes, func(c *cluster.Config) {
		c.NewUnit = func(node int) (dut.Unit, error) {
			built = append(built, node)
			return newModel(node)
		}
		c.Setup = func(n *cluster.Node) error { return n.Map(cluster.Mapping{Size: page, Rights: cluster.Plain}) }
	})
	var olds []uint64
	add := func(p *cluster.Proc) error {
		old, err := p.FetchAdd(99_999, 0, 5)
		olds = append(olds, old)
		assert.ErrorContains(t, p.Node().Kill(), "only between runs")
		return err
	}
	r.do(7, add)
	r.do(7, add)
	require.NoError(t, r.Node(99_999).Kill())
	r.do(7, add)
	assert.Equal(t, []int{7, 99_999, 99_999}, built)
	assert.Equal(t, []uint64{0, 5, 0}, olds)
}

func TestMistakesEndTheRunWithTheirCause(t *testing.T) {
	for want, mistake := range map[string]func(*cluster.Proc){
		"there is no node 2":            func(p *cluster.Proc) { p.Put(2, 0, nil) },
		"there is no domain -1":         func(p *cluster.Proc) { p.Domain = -1; p.Put(0, 0, nil) },
		"not in a node's memory":        func(p *cluster.Proc) { p.Store(cluster.MemoryBytes-4, word(1)) },
		"multiple of 8":                 func(p *cluster.Proc) { _, _ = p.Swap(0, 4, 1) },
		"from node 1: queue 3 is not":   func(p *cluster.Proc) { p.Send(0, 3, nil) },
		"over the limit of 4096":        func(p *cluster.Proc) { p.Send(0, 0, make([]byte, page+1)) },
		"node 1 has a process that wai": func(p *cluster.Proc) { p.Barrier() },
	} {
		r := newRig(t, 2)
		r.Node(1).Go(func(p *cluster.Proc) error {
			mistake(p)
			return nil
		})
		assert.ErrorContains(t, r.Run(t.Context()), want)
	}
}

func TestBadSetUpIsRefused(t *testing.T) {
	n := newRig(t, 1).Node(0)
	assert.ErrorContains(t, n.Map(cluster.Mapping{Size: page, Rights: cluster.Redirect, Log: 2}), "log 2, which has no handler")
	assert.ErrorContains(t, n.Map(cluster.Mapping{Local: cluster.MemoryBytes, Size: page}), "not in a node's memory")
	assert.ErrorContains(t, n.Map(cluster.Mapping{}), "is empty")
	assert.ErrorContains(t, n.Handle(0, cluster.Handler{}), "has no Func")
	assert.ErrorContains(t, n.Handle(16, cluster.Handler{Func: ignore}), "no log 16")
	assert.ErrorContains(t, n.Handle(0, cluster.Handler{Func: ignore, RingBytes: 10_000}), "power of two")
	assert.ErrorContains(t, n.Listen(0, cluster.Handler{Wake: cluster.Scratchpad}), "only a log can")
	_, err := cluster.New(cluster.Config{Nodes: 1, NewUnit: newModel})
	assert.ErrorContains(t, err, "network.gbit_per_s is 0")
}
