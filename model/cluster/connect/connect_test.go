package connect_test

import (
	"errors"
	"fmt"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/connect"
)

func (r rig) messages() int { return r.cluster.Stats().Messages }

func TestAHandshakeIsThreeDatagrams(t *testing.T) {
	for _, manager := range []bool{false, true} {
		r := newRig(t, 2, cluster.DefaultCosts(), connect.Config{Scheme: connect.OnDemand, Manager: manager})
		took := r.run(func(p *cluster.Proc, self int) error {
			if self == 1 {
				return r.Send(p, 0, nil)
			}
			_, err := r.Receive(p, 1)
			return err
		})
		assert.Equal(t, 3+1, r.messages(), "manager %v", manager)
		assert.Equal(t, manager, r.cluster.Stats().Interrupts > 0, "whether there were interrupts")
		assert.GreaterOrEqual(t, took, 2*(100+50)*cluster.Microsecond, "the message came before both ends were made")
	}
}

func TestRequestsThatCrossMakeOneConnection(t *testing.T) {
	r := newRig(t, 2, cluster.DefaultCosts(), connect.Config{Scheme: connect.OnDemand})
	r.run(func(p *cluster.Proc, self int) error {
		sent := r.Send(p, 1-self, nil)
		_, err := r.Receive(p, 1-self)
		return errors.Join(sent, err)
	})
	for node, crossed := range []int{0, 1} {
		assert.Equal(t, 1, r.Stats(node).Connections, "node %d", node)
		assert.Equal(t, crossed, r.Stats(node).Crossed, "node %d", node)
		assert.Zero(t, r.Stats(node).Resent, "node %d", node)
	}
}

// Node 0's handler is making a connection while the burst arrives.
func TestDatagramsThatFindTheRingFullAreSentAgain(t *testing.T) {
	const nodes, burst = 5, 40
	r := newRig(t, nodes, cluster.DefaultCosts(), connect.Config{Scheme: connect.Dynamic})
	r.run(func(p *cluster.Proc, self int) error {
		message := make([]byte, connect.MaxMessageBytes)
		for i := range burst {
			for from := 1; self == 0 && from < nodes; from++ {
				if m, err := r.Receive(p, from); err != nil || m.From != from || int(m.Data[0]) != i {
					return fmt.Errorf("message %d of node %d is %.1v from node %d: %v", i, from, m.Data, m.From, err)
				}
			}
			if message[0] = byte(i); self != 0 {
				if err := r.Send(p, 0, message); err != nil {
					return err
				}
			}
		}
		return nil
	})
	assert.NotZero(t, r.Stats(1).Resent, "the ring never filled")
}

func TestNothingIsResentWhenNothingIsLost(t *testing.T) {
	costs := cluster.DefaultCosts()
	costs.Connection.Threshold = 100
	r := newRig(t, 2, costs, connect.Config{Scheme: connect.Dynamic})
	r.run(func(p *cluster.Proc, self int) (err error) {
		for i := 0; err == nil && self == 0 && i < 100; i++ {
			err = r.Send(p, 1, nil)
			p.Sleep(50 * cluster.Microsecond)
		}
		return err
	})
	assert.Zero(t, r.Stats(0).Resent)
	assert.Zero(t, r.Stats(0).Connections)
	assert.LessOrEqual(t, r.messages(), 100+25)
}

func TestPartialStartsWithTwiceTheLogarithmLessOne(t *testing.T) {
	for _, nodes := range []int{2, 4, 6, 10, 16, 100, 128} {
		r := newRig(t, nodes, cluster.DefaultCosts(), connect.Config{Scheme: connect.Partial})
		assert.Equal(t, 2*bits.Len(uint(nodes-1))-1, r.Stats(nodes-1).Connections, "%d nodes", nodes)
	}
}

func TestTheShortcutAgreesWithRealHandshakes(t *testing.T) {
	for name, change := range map[string]func(*cluster.Costs){
		"defaults":     func(*cluster.Costs) {},
		"cheap ends":   func(c *cluster.Costs) { c.Connection.CreateNS, c.Connection.ActivateNS = 5000, 5000 },
		"far apart":    func(c *cluster.Costs) { c.Network.LatencyNS = 100e3 },
		"host":         func(c *cluster.Costs) { c.NIC.Processing = cluster.OnHost },
		"programmable": func(c *cluster.Costs) { c.NIC.Processing = cluster.Programmable },
		"paths":        func(c *cluster.Costs) { c.Network.Paths = 4 },
	} {
		costs := cluster.DefaultCosts()
		change(&costs)
		for _, config := range []connect.Config{{Scheme: connect.Static}, {Scheme: connect.Partial}, {Scheme: connect.Partial, Manager: true}} {
			for _, nodes := range []int{1, 2, 3, 5, 20} {
				sent := newRig(t, nodes, costs, config)
				short := config
				short.Shortcut = true
				charged := newRig(t, nodes, costs, short)
				least, most := 0.98, 1.02
				if config.Manager && costs.Network.Paths > 1 {
					least = 0.8 // nodes fall out of step, and a manager's interrupts then hold up its own node's request
				}
				if ratio := float64(charged.StartUp()) / float64(sent.StartUp()); ratio < least || ratio > most || charged.messages() != 0 {
					t.Errorf("%s, %+v, %d nodes: %v charged with %d packets, and %v sent", name, config, nodes, charged.StartUp(), charged.messages(), sent.StartUp())
				}
				for node := range nodes {
					assert.Equal(t, sent.Stats(node).Connections, charged.Stats(node).Connections, "%s, %+v: node %d of %d", name, config, node, nodes)
				}
			}
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	start := func(nodes int, lossPercent float64, config connect.Config) error {
		costs := cluster.DefaultCosts()
		costs.Connection.LossPercent = lossPercent
		_, err := connect.Start(t.Context(), newCluster(t, nodes, costs, 0), config)
		return err
	}
	assert.ErrorContains(t, start(2, 0, connect.Config{Scheme: 4}), "4 is no scheme")
	assert.ErrorContains(t, start(2, 100, connect.Config{}), "connection.loss_percent is 100, but must be from 0 to 50")
	assert.ErrorContains(t, start(connect.MaxNodes+1, 0, connect.Config{}), "at most 65536 nodes")

	r := newRig(t, 2, cluster.DefaultCosts(), connect.Config{FirstQueue: 7})
	_, err := connect.Start(t.Context(), r.cluster, connect.Config{FirstQueue: 8})
	assert.ErrorContains(t, err, "queue 8 is already open")
	r.run(func(p *cluster.Proc, _ int) error {
		assert.ErrorContains(t, r.Send(p, cluster.Anyone, nil), "no node -1; they are 0 to 1")
		assert.ErrorContains(t, r.Send(p, 0, make([]byte, connect.MaxMessageBytes+1)), "over the limit of 4087")
		_, err := r.Receive(p, 2)
		assert.ErrorContains(t, err, "no node 2")
		return nil
	})
	_, err = r.cluster.RunAll(t.Context(), func(p *cluster.Proc) error {
		_, err := r.Receive(p, 0)
		return err
	})
	assert.ErrorContains(t, err, "node 1 has a process that waits for a message")
	r.cluster.Node(0).Go(func(p *cluster.Proc) error {
		p.Send(1, 7, []byte("mine"))
		return nil
	})
	assert.ErrorContains(t, r.cluster.Run(t.Context()), "queue 7, which package connect has taken")
}
