// Package connect gives the processes of a simulated cluster reliable, ordered
// messages, and manages the connections that carry them as an MPI library does
// on InfiniBand. A connection takes time to open and memory to keep. Datagrams
// need neither, but can be lost, and so cost software for each one.
//
// docs/guides/cluster-libraries.md has the schemes, protocol and limits.
package connect

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/aakit/aakit/model/cluster"
)

// Scheme says when connections are opened.
type Scheme uint8

// The schemes. The last two are adaptive: messages to a peer go as datagrams,
// and the first one past the cost connection.threshold asks for a connection.
const (
	Static   Scheme = iota // every pair at the start
	OnDemand               // by the first message to a peer, which waits for it
	Dynamic                // none at the start
	Partial                // at the start, the peers at the Distances
)

// Limits.
const (
	MaxNodes        = 1 << 16
	MaxMessageBytes = cluster.MaxMessageBytes - headerBytes
	maxLossPercent  = 50
)

// Config chooses how a Network connects. Its costs are the cluster's.
type Config struct {
	Scheme Scheme
	// Manager leaves handshakes to a connection manager in each node's kernel,
	// which has a queue of its own and is woken by interrupts.
	Manager bool
	// Shortcut opens and counts each connection of the start without sending its
	// handshake, and charges the time that one takes when nothing is lost.
	Shortcut bool

	FirstQueue int    // each node's queues from this to FirstQueue+2 are taken
	Seed       uint64 // chooses the datagrams that are lost
}

// Network is an endpoint on each node of a cluster. The processes and handlers
// of a node share its endpoint.
type Network struct {
	config    Config
	costs     cluster.ConnectionCosts
	times     times
	losses    *rand.Rand
	endpoints []endpoint
	startUp   cluster.Time
}

// Start gives every node an endpoint, and runs the cluster until the scheme's
// first connections are open. Call it before starting any process.
func Start(ctx context.Context, c *cluster.Cluster, config Config) (*Network, error) {
	costs := c.Config().Costs
	switch {
	case config.Scheme > Partial:
		return nil, fmt.Errorf("%d is no scheme of connections", config.Scheme)
	case c.Nodes() > MaxNodes:
		return nil, fmt.Errorf("at most %d nodes can be connected, not %d", MaxNodes, c.Nodes())
	case costs.Connection.LossPercent > maxLossPercent:
		return nil, fmt.Errorf("the cost connection.loss_percent is %v, but must be from 0 to %d", costs.Connection.LossPercent, maxLossPercent)
	}
	n := &Network{
		config: config, costs: costs.Connection, times: newTimes(costs, config.Manager),
		losses: rand.New(rand.NewPCG(config.Seed, 1)), endpoints: make([]endpoint, c.Nodes()),
	}
	for id := range n.endpoints {
		n.endpoints[id] = endpoint{net: n, id: id, links: map[int]*link{}}
		if err := n.endpoints[id].listen(c.Node(id)); err != nil {
			return nil, fmt.Errorf("node %d: %w", id, err)
		}
	}
	distances := config.Scheme.firstDistances(c.Nodes())
	var err error
	n.startUp, err = c.RunAll(ctx, func(p *cluster.Proc) error {
		n.endpoints[p.Node().ID()].start(p, distances)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return n, nil
}

// StartUp is how long Start took on the slowest node.
func (n *Network) StartUp() cluster.Time { return n.startUp }

// Send copies a message for a node, which may be the process's own, and returns
// without waiting for it. The messages from one node to another arrive once
// each, in the order of the calls, whatever carries them.
func (n *Network) Send(p *cluster.Proc, to int, message []byte) error {
	if err := n.checkNode(to); err != nil {
		return err
	}
	if len(message) > MaxMessageBytes {
		return fmt.Errorf("the message has %d bytes, over the limit of %d", len(message), MaxMessageBytes)
	}
	n.endpoints[p.Node().ID()].send(p, to, message)
	return nil
}

// Message is what Receive returns. Data is the caller's to keep.
type Message struct {
	From int
	Data []byte
}

// Receive waits for the next message from a node, or from cluster.Anyone.
func (n *Network) Receive(p *cluster.Proc, from int) (Message, error) {
	if from != cluster.Anyone {
		if err := n.checkNode(from); err != nil {
			return Message{}, err
		}
	}
	return n.endpoints[p.Node().ID()].receive(p, from), nil
}

func (n *Network) checkNode(id int) error {
	if id < 0 || id >= len(n.endpoints) {
		return fmt.Errorf("there is no node %d; they are 0 to %d", id, len(n.endpoints)-1)
	}
	return nil
}

// Stats is what an endpoint holds, and what it has done.
type Stats struct {
	Connections int // counted as each is made

	// Memory, in KB of 1,024 bytes: the connections, their buffers, and the
	// rings that datagrams arrive in.
	ContextKB, BuffersKB, DatagramKB float64

	ByDatagram, ByConnection int // messages to other nodes, by how they were first sent
	Resent                   int // messages and steps of handshakes that were sent again
	Crossed                  int // handshakes in which it gave way, because both sides had asked
}

// Stats returns a node's counts so far, and panics if there is no such node.
func (n *Network) Stats(node int) Stats {
	s := n.endpoints[node].stats
	s.ContextKB, s.BuffersKB = float64(s.Connections)*n.costs.ContextKB, float64(s.Connections)*n.costs.BuffersKB
	return s
}
