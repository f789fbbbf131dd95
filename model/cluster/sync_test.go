package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
)

func TestSpawnedThreadsTakeALockInTurn(t *testing.T) {
	r := newRig(t, 1)
	var lock cluster.Mutex
	var order []int
	elapsed := r.do(0, func(p *cluster.Proc) error {
		for i := range 3 {
			p.Spawn(func(p *cluster.Proc) error {
				lock.Lock(p)
				defer lock.Unlock()
				p.Sleep(cluster.Time(3-i) * cluster.Microsecond)
				order = append(order, i)
				return nil
			})
		}
		return nil
	})
	assert.Zero(t, elapsed, "spawning took time")
	assert.Equal(t, 6*cluster.Microsecond, r.Now())
	assert.Equal(t, []int{0, 1, 2}, order)
	r.Node(0).Go(func(p *cluster.Proc) error {
		new(cluster.Signal).Wait(p, "nothing")
		return nil
	})
	assert.ErrorContains(t, r.Run(t.Context()), "waits for nothing")
}

func TestAHandlerOfFaultsLearnsDomainAndPage(t *testing.T) {
	for _, wake := range []cluster.Wake{cluster.Poll, cluster.Interrupt} {
		r := newRig(t, 2)
		var got []cluster.Fault
		require.NoError(t, r.Node(0).HandleFaults(wake, func(_ *cluster.Proc, f cluster.Fault) error {
			got = append(got, f)
			return nil
		}))
		assert.ErrorContains(t, r.Node(0).HandleFaults(wake, nil), "already")
		r.do(1, func(p *cluster.Proc) error {
			p.Domain = 7
			p.Put(0, 3*page+5, word(1))
			assert.ErrorContains(t, p.Get(0, 9*page, word(0)), "refused")
			return nil
		})
		assert.Equal(t, []cluster.Fault{{Domain: 7, Page: 3 * page}, {Domain: 7, Page: 9 * page}}, got)
	}
}

func TestRoundTripIsALittleLongerThanAGet(t *testing.T) {
	for _, processing := range []cluster.Processing{cluster.Offload, cluster.Programmable, cluster.OnHost} {
		r := newRig(t, 2, func(c *cluster.Config) { c.Costs.NIC.Processing = processing })
		r.expose(0, page, cluster.Plain)
		took := r.do(1, func(p *cluster.Proc) error { return p.Get(0, 0, make([]byte, page)) })
		costs := r.Config().Costs
		assert.GreaterOrEqual(t, costs.RoundTrip(page), took, "%s", processing)
		assert.LessOrEqual(t, costs.RoundTrip(page), 3*took/2, "%s", processing)
	}
}
