// Package mailbox lets any number of senders leave messages for a receiver, with
// one put each and no interrupt. Messages arrive whole, once, and in each
// sender's order, also on a network that reorders packets.
//
// All senders put to the same addresses, which the unit redirects into a log.
// So the unit finds room for each message, and holds the senders back when there
// is none. The log's handler joins the pieces and restores the order.
//
// docs/guides/cluster-libraries.md has the rules and limits.
package mailbox

import (
	"errors"
	"fmt"

	"github.com/aakit/aakit/model/cluster"
)

// Mailbox is an address that nodes open and send to. A cluster's processes share
// one by pointer, because it also keeps the counts of messages at both ends. Those
// outlive Node.Kill, as if in stable storage, and neither end reads the other's.
type Mailbox struct {
	Addr uint64 // the start of a page; it takes AddrBytes of addresses, and no memory
	Log  int    // the mailbox needs one to itself

	cluster *cluster.Cluster
	sent    map[route]uint64
	inboxes map[int]*inbox // by node
}

// sender is what messages are ordered by: the processes of a node in one domain.
type sender struct{ node, domain int }

type route struct {
	sender
	to int
}

// Message is what a sender sent.
type Message struct {
	Data   []byte // the receiver may keep it
	Domain int    // the sender's, from the unit's record
	From   int    // the sending node
	// Vouched says that the hardware confirms From, which takes
	// cluster.Config.NameOrigins. Otherwise it is the sender's own word, and any
	// process of Domain could have given it.
	Vouched bool
}

// Receiver is what a node does with its messages.
type Receiver struct {
	// Deliver runs in the log's handler. While it does, messages wait in the ring.
	Deliver   func(*cluster.Proc, Message) error
	Domains   []int // that may send; none is domain 0
	Wake      cluster.Wake
	RingBytes int          // as in cluster.Handler
	Work      cluster.Time // charged for the bookkeeping of each record
}

// Stats counts what has come to one node's mailbox.
type Stats struct {
	Senders       int
	Rejected      int // records that no Send made, or that repeat a piece
	HeldBytes     int // of messages that wait for a piece, or for an earlier message
	MostHeldBytes int
}

// Open maps the mailbox on a node and starts its handler. That must be done
// before a message gets there; cluster.Config.Setup is early enough. A node that
// was killed opens it again, and each sender's messages go on where they were.
func (m *Mailbox) Open(n *cluster.Node, r Receiver) error {
	switch {
	case r.Deliver == nil:
		return errors.New("the mailbox's receiver has no Deliver")
	case m.cluster != nil && m.cluster != n.Cluster():
		return fmt.Errorf("the mailbox at %#x is open on another cluster", m.Addr)
	}
	b := &inbox{Receiver: r, addr: m.Addr, streams: map[sender]*stream{}}
	if killed := m.inboxes[n.ID()]; killed != nil { // if it is not, Handle refuses the log
		for who, s := range killed.streams {
			b.stream(who).next = s.next
		}
	}
	if err := n.Handle(m.Log, cluster.Handler{Func: b.handle, Wake: r.Wake, RingBytes: r.RingBytes}); err != nil {
		return err
	}
	if len(r.Domains) == 0 {
		r.Domains = []int{0}
	}
	for _, domain := range r.Domains {
		if err := n.Map(cluster.Mapping{Addr: m.Addr, Size: AddrBytes, Rights: cluster.Redirect, Log: m.Log, Domain: domain}); err != nil {
			return err
		}
	}
	if m.inboxes == nil {
		m.cluster, m.inboxes = n.Cluster(), map[int]*inbox{}
	}
	m.inboxes[n.ID()] = b
	return nil
}

// Send sends up to MaxBytes to the mailbox of a node, and returns as Proc.Put
// does. If the process's domain may not send there, the unit denies it and Drain
// counts the loss.
func (m *Mailbox) Send(p *cluster.Proc, node int, data []byte) error {
	if len(data) > MaxBytes {
		return fmt.Errorf("the message has %d bytes, over the limit of %d", len(data), MaxBytes)
	}
	if m.sent == nil {
		m.sent = map[route]uint64{}
	}
	r := route{sender{p.Node().ID(), p.Domain}, node}
	h := header{from: r.node, size: len(data), seq: m.sent[r]}
	m.sent[r] = after(h.seq) // before Put lets another process of the node run
	p.Put(node, m.Addr, h.frame(data))
	return nil
}

// Stats returns the counts of a node's mailbox since it was opened.
func (m *Mailbox) Stats(node int) Stats {
	if b := m.inboxes[node]; b != nil {
		return b.stats
	}
	return Stats{}
}
