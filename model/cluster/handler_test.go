package cluster_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

func TestAHandlerLearnsWhatEachAccessDid(t *testing.T) {
	r := newRig(t, 3, func(c *cluster.Config) { c.NameOrigins = true })
	var got []cluster.Access
	require.NoError(t, r.Node(0).Handle(5, cluster.Handler{Func: func(_ *cluster.Proc, a *cluster.Access) error {
		got = append(got, *a)
		got[len(got)-1].Data = bytes.Clone(a.Data)
		return nil
	}}))
	require.NoError(t, r.Node(0).Map(cluster.Mapping{Addr: page, Size: page, Rights: cluster.LogGets | cluster.Redirect | host.W, Log: 5, Domain: 9}))
	r.do(2, func(p *cluster.Proc) error {
		p.Domain = 9
		p.Put(0, page+3, []byte("abcdef"))
		_, err := p.CompareSwap(0, page+16, 0, 7)
		return errors.Join(err, p.Get(0, page+5, make([]byte, 2)))
	})
	want := []cluster.Access{
		{Kind: spec.KindPut, Addr: page + 3, Size: 6, Data: []byte("abcdef"), Allowed: true, Domain: 9, Origin: 2},
		{Kind: spec.KindCAS, Addr: page + 16, Size: 8, Data: slices.Concat(word(0), word(7), word(0)), Allowed: true, Domain: 9, Origin: 2},
		{Kind: spec.KindGet, Addr: page + 5, Size: 2, Data: []byte("cd"), Allowed: true, Domain: 9, Origin: 2},
	}
	assert.Equal(t, want, got)
}

// flood has eight nodes send numbered data to a slow handler with the smallest
// ring, by put or by message, and returns how many items were lost.
func flood(t *testing.T, h cluster.Handler, messages bool) (r rig, lost int) {
	const senders, each = 8, 150
	r = newRig(t, senders)
	var next [senders]uint64
	seen := 0
	h.RingBytes, h.Func = 8<<10, func(p *cluster.Proc, a *cluster.Access) error {
		p.Compute(cluster.Microsecond)
		from, number := value(a.Data)>>32, value(a.Data)&0xFFFF
		assert.GreaterOrEqual(t, number, next[from], "an item of node %d is out of order", from)
		assert.Equal(t, pattern(int(number)), a.Data[8:], "item %d of node %d", number, from)
		next[from], seen = number+1, seen+1
		return nil
	}
	require.NoError(t, r.Node(0).Handle(0, h))
	r.expose(0, page, cluster.Redirect)
	if messages {
		require.NoError(t, r.Node(0).Listen(0, h))
	}
	_, err := r.RunAll(t.Context(), func(p *cluster.Proc) (err error) {
		for i := range each {
			if data := append(word(uint64(p.Node().ID()<<32|i)), pattern(i)...); messages {
				p.Send(0, 0, data)
			} else {
				p.Put(0, 0, data)
			}
		}
		_, err = p.Flush(0, 0)
		dropped := p.Drain() // others add to lost while this waits
		lost += dropped
		if !messages && !h.Drop {
			assert.EqualValues(t, each, next[p.Node().ID()], "puts of node %d that were handled before its flush returned", p.Node().ID())
		}
		return err
	})
	require.NoError(t, err)
	assert.Equal(t, senders*each, seen+lost, "items seen and lost")
	return r, lost
}

func TestAFullRingWaitsOrDrops(t *testing.T) {
	for name, wake := range wakes {
		for _, messages := range []bool{false, true} {
			if messages && wake == cluster.Scratchpad {
				continue
			}
			r, lost := flood(t, cluster.Handler{Wake: wake}, messages)
			if s := r.Stats(); lost != 0 || s.Waits == 0 || (s.Interrupts > 0) != (wake == cluster.Interrupt) || !messages && s.Flushes <= r.Nodes() {
				t.Errorf("%s, messages %t: lost %d, counted %+v", name, messages, lost, s)
			}
			r, lost = flood(t, cluster.Handler{Wake: wake, Drop: true}, messages)
			if lost == 0 || r.Stats().Waits != 0 {
				t.Errorf("%s, messages %t, dropping: lost %d, counted %+v", name, messages, lost, r.Stats())
			}
			r.do(1, func(p *cluster.Proc) error {
				dropped, err := p.Flush(0, 0)
				if !messages {
					assert.Equal(t, lost, dropped, "%s: drops that the flush tells of", name)
				}
				return err
			})
		}
	}
}

func TestRunsRepeatExactly(t *testing.T) {
	first, _ := flood(t, cluster.Handler{Wake: cluster.Interrupt}, false)
	second, _ := flood(t, cluster.Handler{Wake: cluster.Interrupt}, false)
	assert.Equal(t, first.Now(), second.Now())
	assert.Equal(t, first.Stats(), second.Stats())
}

func TestTwoSidedMessagesWaitToBeReceived(t *testing.T) {
	r := newRig(t, 2)
	require.NoError(t, r.Node(0).Listen(4, cluster.Handler{RingBytes: 8 << 10}))
	sizes := []int{0, 1, cluster.MaxMessageBytes, 3000, cluster.MaxMessageBytes, 17, cluster.MaxMessageBytes}
	r.Node(1).Go(func(p *cluster.Proc) error {
		for _, size := range sizes {
			p.Send(0, 4, pattern(size))
		}
		return nil
	})
	assert.ErrorContains(t, r.Run(t.Context()), "waits on a full queue")
	var got []cluster.Access
	r.do(0, func(p *cluster.Proc) error {
		for range sizes {
			got = append(got, p.Receive(4))
		}
		return nil
	})
	for i, m := range got {
		assert.Equal(t, 1, m.Origin, "message %d", i)
		assert.True(t, bytes.Equal(pattern(sizes[i]), m.Data), "message %d has %d bytes, or is damaged", i, len(m.Data))
	}
}

func TestAHandlerThatNeverReturnsIsADeadlock(t *testing.T) {
	r := newRig(t, 2)
	require.NoError(t, r.Node(0).Handle(0, cluster.Handler{RingBytes: 8 << 10, Func: func(p *cluster.Proc, _ *cluster.Access) error {
		p.Await(page, func(v uint64) bool { return v != 0 })
		return nil
	}}))
	r.expose(0, page, cluster.Redirect)
	r.Node(1).Go(func(p *cluster.Proc) error {
		for range 3 {
			p.Put(0, 0, pattern(page))
		}
		return nil
	})
	assert.ErrorContains(t, r.Run(t.Context()), "node 0 has a request that waits on a full log; node 0 has a process that waits for a word of memory")
}
