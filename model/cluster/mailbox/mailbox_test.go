package mailbox

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/internal/clustertest"
	"github.com/aakit/aakit/spec"
)

const addr = 0x10000

func randomSize(rng *rand.Rand) int {
	if rng.IntN(100) == 0 {
		return MaxBytes
	}
	return []int{rng.IntN(9), cellData*(1+rng.IntN(5)) - 1 + rng.IntN(3), rng.IntN(1000), rng.IntN(3 * spec.PageSize)}[rng.IntN(4)]
}

// Every node sends from three processes in two domains, to two slow receivers with small rings.
func TestMessagesArriveWholeOnceAndInOrder(t *testing.T) {
	waits, held := 0, 0
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			config := clustertest.Config(2+rng.IntN(6), 128<<(seed%6))
			config.Costs, config.Seed, config.NameOrigins = clustertest.Reordering(rng), seed, rng.IntN(2) == 0
			c, box := clustertest.New(t, config), &Mailbox{Addr: addr, Log: 3}
			sent, got := map[route][][]byte{}, map[route][][]byte{}
			for to := range 2 {
				require.NoError(t, box.Open(c.Node(to), Receiver{Domains: []int{0, 9}, RingBytes: 8 << 10, Wake: cluster.Wake(to), Deliver: func(p *cluster.Proc, m Message) error {
					r := route{sender{m.From, m.Domain}, to}
					got[r] = append(got[r], m.Data)
					p.Compute(cluster.Time(rng.IntN(500)) * cluster.Nanosecond)
					assert.Equal(t, config.NameOrigins, m.Vouched)
					return nil
				}}))
			}
			for process := range 3 * config.Nodes {
				c.Node(process / 3).Go(func(p *cluster.Proc) (err error) {
					p.Domain = 9 * (process % 2)
					for range 16 {
						r, data := route{sender{p.Node().ID(), p.Domain}, rng.IntN(2)}, clustertest.Noise(rng, randomSize(rng))
						sent[r] = append(sent[r], data)
						err = errors.Join(err, box.Send(p, r.to, data))
					}
					return err
				})
			}
			require.NoError(t, c.Run(t.Context()))
			for r := range sent {
				if len(got) != len(sent) || !slices.EqualFunc(got[r], sent[r], bytes.Equal) {
					t.Fatalf("%+v: the %d messages delivered are not the %d sent", r, len(got[r]), len(sent[r]))
				}
			}
			all, first, second := c.Stats(), box.Stats(0), box.Stats(1)
			if all.Interrupts > 0 || all.RemoteOps() != 3*16*config.Nodes || first.Senders+second.Senders != len(sent) ||
				first.Rejected+second.Rejected+first.HeldBytes+second.HeldBytes != 0 {
				t.Errorf("the counts are %+v, %+v and %+v", all, first, second)
			}
			waits, held = waits+all.Waits, held+first.MostHeldBytes
		})
	}
	assert.NotZero(t, waits, "no request found a mailbox full")
	assert.NotZero(t, held, "no bytes were held")
}

// rig is a mailbox on node 0 that keeps what it gets.
type rig struct {
	*Mailbox
	cluster *cluster.Cluster
	got     []Message
}

func open(t *testing.T, c *cluster.Cluster, box *Mailbox, domains ...int) *rig {
	r := &rig{Mailbox: box, cluster: c}
	require.NoError(t, box.Open(c.Node(0), Receiver{Domains: domains, Deliver: r.keep}))
	return r
}

func (r *rig) keep(_ *cluster.Proc, m Message) error {
	r.got = append(r.got, m)
	return nil
}

func (r *rig) do(t *testing.T, node int, program func(*cluster.Proc) error) {
	t.Helper()
	r.cluster.Node(node).Go(program)
	require.NoError(t, r.cluster.Run(t.Context()))
}

func (r *rig) want(t *testing.T, rejected int, messages ...Message) {
	t.Helper()
	assert.Equal(t, messages, r.got)
	assert.Equal(t, rejected, r.Stats(0).Rejected, "records rejected")
}

func TestADomainReachesOnlyItsOwnMailbox(t *testing.T) {
	c := clustertest.New(t, clustertest.Config(2, 512))
	first, second := open(t, c, &Mailbox{Addr: addr}, 1), open(t, c, &Mailbox{Addr: 2 * addr, Log: 1}, 2)
	var lost []int
	first.do(t, 1, func(p *cluster.Proc) (err error) {
		for p.Domain = range 3 {
			err = errors.Join(err, first.Send(p, 0, []byte("a")), second.Send(p, 0, []byte("b")))
			lost = append(lost, p.Drain())
			assert.Error(t, p.Get(0, addr, make([]byte, 8)), "a get read the mailbox")
		}
		return err
	})
	first.want(t, 0, Message{Data: []byte("a"), Domain: 1, From: 1})
	second.want(t, 0, Message{Data: []byte("b"), Domain: 2, From: 1})
	memory := make([]byte, 3*addr)
	require.NoError(t, c.Node(0).Read(0, memory))
	assert.Equal(t, []int{2, 1, 1}, lost, "packets that each domain lost")
	assert.Zero(t, slices.Max(memory), "the largest byte in memory")
}

func TestTheHardwareVouchesForTheDomainAndPerhapsTheNode(t *testing.T) {
	for _, named := range []bool{false, true} {
		config := clustertest.Config(3, 512)
		config.NameOrigins = named
		r := open(t, clustertest.New(t, config), &Mailbox{Addr: addr}, 0, 1)
		r.do(t, 1, func(p *cluster.Proc) error {
			p.Domain = 1
			p.Put(0, addr, header{from: 2, size: 5}.frame([]byte("false")))
			return nil
		})
		r.do(t, 2, func(p *cluster.Proc) error { return r.Send(p, 0, []byte("true")) })
		if honest := (Message{Data: []byte("true"), From: 2, Vouched: named}); named {
			r.want(t, 1, honest)
		} else {
			r.want(t, 0, Message{Data: []byte("false"), Domain: 1, From: 2}, honest)
		}
	}
}

func TestStrayRecordsAreCountedAndHarmNoMessage(t *testing.T) {
	r, long := open(t, clustertest.New(t, clustertest.Config(2, 512)), &Mailbox{Addr: addr}), bytes.Repeat([]byte("x"), cellData+1)
	wire := header{from: 1, size: len(long)}.frame(long)
	r.do(t, 1, func(p *cluster.Proc) error {
		p.Put(0, addr, wire[:cellBytes])
		p.Put(0, addr, wire[:cellBytes]) // again
		p.Put(0, addr, nil)
		p.Put(0, addr, wire[:3])
		p.Put(0, addr+cellBytes+4, wire[cellBytes:])
		p.Put(0, addr+cellBytes, wire[cellBytes:][:headerBytes])
		p.Put(0, addr+2*cellBytes, wire[cellBytes:])
		p.Put(0, addr+2*cellBytes, header{from: 1, size: 3 * cellData}.frame(make([]byte, 3*cellData))[:cellBytes])
		p.Put(0, addr, header{from: 1, size: MaxBytes + 1, seq: 1}.frame(make([]byte, MaxBytes+1))[:cellBytes])
		_, err := p.Swap(0, addr, 0) // its operand would pass for an empty message
		assert.Error(t, err, "an atomic was allowed")
		p.Put(0, addr+cellBytes, wire[cellBytes:])
		p.Put(0, addr, wire) // after its delivery
		return nil
	})
	r.want(t, 10, Message{Data: long, From: 1})
}

func TestOrderSurvivesTheWrapOfASendersCount(t *testing.T) {
	config := clustertest.Config(2, 512)
	config.Costs.Network.Paths = 16
	r, who := open(t, clustertest.New(t, config), &Mailbox{Addr: addr}), sender{node: 1}
	const start = seqs - 20
	r.sent, r.inboxes[0].stream(who).next = map[route]uint64{{who, 0}: start}, start
	var want []Message
	r.do(t, 1, func(p *cluster.Proc) (err error) {
		for i := range byte(40) {
			want = append(want, Message{Data: []byte{i}, From: 1})
			err = errors.Join(err, r.Send(p, 0, []byte{i}))
		}
		return err
	})
	r.want(t, 0, want...)
}

// Setup opens the mailbox again only when the next message is already on its way.
func TestMessagesGoOnAfterEitherEndWasKilled(t *testing.T) {
	config, r := clustertest.Config(2, 512), &rig{Mailbox: &Mailbox{Addr: addr}}
	config.Costs.Network.Paths = 16
	config.Setup = func(n *cluster.Node) error { return r.Open(n, Receiver{Deliver: r.keep}) }
	r.cluster = clustertest.New(t, config)
	var want []Message
	for _, victim := range []int{0, 1, 0, 0} {
		r.do(t, 1, func(p *cluster.Proc) (err error) {
			for range 10 {
				data := []byte{byte(len(want))}
				want, err = append(want, Message{Data: data, From: 1}), errors.Join(err, r.Send(p, 0, data))
			}
			return err
		})
		r.want(t, 0, want...)
		require.NoError(t, r.cluster.Node(victim).Kill())
	}
}

func TestTheHeaderHoldsItsLimits(t *testing.T) {
	want := header{from: cluster.MaxNodes - 1, size: MaxBytes, seq: seqs - 1}
	wire := want.frame(make([]byte, MaxBytes))
	if got, _, ok := parse(wire[:cellBytes], 0); !ok || got != want || len(wire) != AddrBytes {
		t.Errorf("%+v came back as %+v, in %d bytes", want, got, len(wire))
	}
}

func TestMistakesAreNamed(t *testing.T) {
	c := clustertest.New(t, clustertest.Config(2, 512))
	r, receiver := open(t, c, &Mailbox{Addr: addr}), Receiver{Deliver: func(*cluster.Proc, Message) error { return errors.New("unwanted") }}
	assert.ErrorContains(t, r.Open(c.Node(1), Receiver{}), "has no Deliver")
	assert.ErrorContains(t, r.Open(c.Node(0), receiver), "log 0 already has a handler")
	assert.ErrorContains(t, r.Open(clustertest.New(t, clustertest.Config(2, 512)).Node(1), receiver), "another cluster")
	require.NoError(t, r.Open(c.Node(1), receiver))
	c.Node(0).Go(func(p *cluster.Proc) error {
		assert.ErrorContains(t, r.Send(p, 1, make([]byte, MaxBytes+1)), "61441 bytes, over the limit of 61440")
		return r.Send(p, 1, nil)
	})
	assert.ErrorContains(t, c.Run(t.Context()), "unwanted")
}
