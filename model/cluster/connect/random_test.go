package connect_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/connect"
)

// script is random traffic, and the reference for it: a queue for each pair.
type script struct {
	sends [][]send     // by sender
	want  [][][][]byte // by receiver and sender
}

type send struct {
	pause   cluster.Time
	to      int
	message []byte
}

// newScript mixes bursts with pauses as long as a handshake, so that messages
// fall into each of its states.
func newScript(random *rand.Rand, nodes int) script {
	s := script{make([][]send, nodes), make([][][][]byte, nodes)}
	for to := range s.want {
		s.want[to] = make([][][]byte, nodes)
	}
	for from := range s.sends {
		for i := range random.IntN(60) {
			next := send{to: random.IntN(nodes), message: fmt.Appendf(nil, "%d from %d", i, from)}
			switch random.IntN(10) {
			case 0:
				next.message = nil
			case 1:
				next.message = append(next.message, make([]byte, connect.MaxMessageBytes-len(next.message))...)
			case 2, 3, 4:
				next.pause = cluster.Time(random.IntN(200)) * cluster.Microsecond
			}
			s.sends[from] = append(s.sends[from], next)
			s.want[next.to][from] = append(s.want[next.to][from], next.message)
		}
	}
	return s
}

// play runs the script. A daemon takes whatever comes, so a message too many is seen too.
func (s script) play(r rig) {
	got := make([][][][]byte, len(s.want))
	for self := range got {
		got[self] = make([][][]byte, len(s.want))
		r.cluster.Node(self).Daemon(func(p *cluster.Proc) error {
			for {
				m, err := r.Receive(p, cluster.Anyone)
				if err != nil {
					return err
				}
				got[self][m.From] = append(got[self][m.From], m.Data)
			}
		})
	}
	r.run(func(p *cluster.Proc, self int) error {
		for _, next := range s.sends[self] {
			p.Sleep(next.pause)
			buffer := bytes.Clone(next.message)
			if err := r.Send(p, next.to, buffer); err != nil {
				return err
			}
			clear(buffer)
		}
		return nil
	})
	for to := range got {
		for from, want := range s.want[to] {
			require.True(r.t, slices.EqualFunc(got[to][from], want, bytes.Equal), "node %d got %.12q from node %d, want %.12q", to, got[to][from], from, want)
		}
	}
}

// connections is the reference for how many a node ends with.
func (s script) connections(node int, scheme connect.Scheme, threshold int) (count int) {
	nodes := len(s.want)
	for peer := range nodes {
		busier := max(len(s.want[node][peer]), len(s.want[peer][node]))
		atStart := slices.ContainsFunc(connect.Distances(nodes), func(d int) bool { return (node+d)%nodes == peer || (peer+d)%nodes == node })
		connected := map[connect.Scheme]bool{
			connect.Static: true, connect.OnDemand: busier > 0, connect.Dynamic: busier > threshold, connect.Partial: busier > threshold || atStart,
		}
		if peer != node && connected[scheme] {
			count++
		}
	}
	return count
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomCosts(random *rand.Rand) cluster.Costs {
	c := cluster.DefaultCosts()
	c.Network.Paths = pick(random, 1, 2, 4)
	c.Network.PathSkewNS = pick(random, 200.0, 20e3, 400e3) // the last lets a datagram outlive a handshake
	c.NIC.QueueDepth = pick(random, 2, 128)
	c.Connection.LossPercent = pick(random, 0.0, 10, 40)
	c.Connection.Threshold = pick(random, 0, 2, 8, 1000)
	c.Connection.TimeoutNS = pick(random, 0, 500e3)
	c.Connection.CreateNS = pick(random, 0, 100e3)
	c.Connection.ActivateNS = pick(random, 0, 50e3)
	return c
}

func TestRandomTrafficArrivesOnceAndInOrder(t *testing.T) {
	const seeds = 60
	for name, scheme := range schemes {
		var crossed, resent, switched int
		for seed := range uint64(seeds) {
			passed := t.Run(fmt.Sprintf("%s/%d", name, seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, uint64(scheme)))
				nodes, costs := pick(random, 2, 3, 6, 8), randomCosts(random)
				r := newRig(t, nodes, costs, connect.Config{Scheme: scheme, Manager: seed%2 == 1, Shortcut: seed%3 == 2, Seed: seed})
				s := newScript(random, nodes)
				s.play(r)
				for node := range nodes {
					stats := r.Stats(node)
					assert.Equal(t, s.connections(node, scheme, costs.Connection.Threshold), stats.Connections, "connections of node %d", node)
					crossed, resent, switched = crossed+stats.Crossed, resent+stats.Resent, switched+min(stats.ByDatagram, stats.ByConnection)
				}
			})
			if !passed {
				return
			}
		}
		if adaptive := scheme >= connect.Dynamic; crossed == 0 || resent == 0 || adaptive != (switched > 0) {
			t.Errorf("%s: over all seeds %d requests crossed, %d packets were resent, and %d messages followed a switch", name, crossed, resent, switched)
		}
	}
}
