package delivery

import (
	"bytes"
	"context"
	"errors"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/mailbox"
)

// MailboxVariants names the ways to build a mailbox.
var MailboxVariants = []string{"aa-poll", "aa-int", "aa-named", "rma-slot", "rma-rings"}

// ringBytes is the size of a ring that all senders share.
const ringBytes = 64 << 10

// MailboxOptions adds to Options what only mailboxes have.
type MailboxOptions struct {
	Options
	MaxPayload int          // of the units
	Delay      cluster.Time // the receiver's work on each message
	Bystander  bool         // one more node times plain gets from the receiver during the stream
}

// MailboxResult adds to a Result what only mailboxes have.
type MailboxResult struct {
	Result
	MemoryBytes  int // at the receiver
	BystanderGet cluster.Time
}

// box is one way to build a mailbox.
type box interface {
	open(receiver *cluster.Node) error
	send(p *cluster.Proc, data []byte) error
	memoryBytes() int
}

// messages is a run with a lane for each sender.
type messages struct {
	load
	box        box
	maxPayload int
	delay      cluster.Time
}

// Messages checks that each message is the next of its sender, and that all arrive.
func Messages(ctx context.Context, config cluster.Config, o MailboxOptions) (r MailboxResult, err error) {
	m, err := startMessages(config, o)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, m.cluster.Close()) }()
	if err := m.oneAtATime(ctx, m.send, &r.Result); err != nil {
		return r, err
	}
	if o.Bystander {
		m.cluster.Node(config.Nodes).Go(func(p *cluster.Proc) error { return m.standBy(p, &r.BystanderGet) })
	}
	err = m.stream(ctx, m.send, &r.Result)
	r.MemoryBytes = m.box.memoryBytes()
	return r, err
}

func startMessages(config cluster.Config, o MailboxOptions) (m *messages, err error) {
	m = &messages{load: newLoad(config, o.Options, 1), maxPayload: o.MaxPayload, delay: o.Delay}
	switch o.Variant {
	case "aa-poll", "aa-int", "aa-named":
		m.box, config.NameOrigins = &logBox{m, mailbox.Mailbox{Addr: redirectAddr}}, o.Variant == "aa-named"
	case "rma-slot":
		m.box = &slotBox{ring: ring{m, dataAddr, ringBytes / m.slotBytes()}, heads: make([]uint64, 1+m.senders)}
	case "rma-rings":
		m.box = &ringsBox{messages: m, whole: make([]uint64, m.senders)}
	}
	if o.Bystander {
		config.Nodes++
	}
	config.Setup = func(n *cluster.Node) error {
		if n.ID() == receiver {
			return errors.Join(work.Expose(n, controlAddr, controlBytes, cluster.Plain), m.box.open(n))
		}
		return work.Expose(n, creditsAddr, 2*lineBytes, cluster.Plain)
	}
	m.cluster, err = cluster.New(config)
	return m, err
}

func (m *messages) send(p *cluster.Proc, lane int, nth uint64) error {
	return m.box.send(p, m.contents(lane, nth))
}

func (m *messages) deliver(p *cluster.Proc, from int, data []byte) error {
	lane := from - 1
	if lane < 0 || lane >= m.senders {
		return work.Wrongf("a message is from node %d, which sent none", from)
	}
	if !bytes.Equal(data, m.contents(lane, m.received[lane])) {
		return work.Wrongf("message %d from node %d differs from the reference", m.received[lane], from)
	}
	p.Compute(m.delay)
	m.arrived(lane)
	return nil
}

// standBy times gets that have nothing to do with the mailbox, while senders stream.
func (m *messages) standBy(p *cluster.Proc, mean *cluster.Time) error {
	const mostGets = 1000 // so that senders who are stuck end the run
	start := p.Now()
	for gets := cluster.Time(1); gets <= mostGets && m.streaming > 0; gets++ {
		if err := p.Get(receiver, bystanderAddr, make([]byte, work.Word)); err != nil {
			return err
		}
		*mean = (p.Now() - start) / gets
	}
	return nil
}

// logBox is the mailbox of Active Access.
type logBox struct {
	*messages
	mailbox mailbox.Mailbox
}

func (b *logBox) open(n *cluster.Node) error {
	return b.mailbox.Open(n, mailbox.Receiver{Wake: b.wake(), RingBytes: ringBytes, Work: b.bookkeeping(),
		Deliver: func(p *cluster.Proc, m mailbox.Message) error { return b.deliver(p, m.From, m.Data) }})
}

func (b *logBox) send(p *cluster.Proc, data []byte) error { return b.mailbox.Send(p, receiver, data) }

// memoryBytes is the ring, the most that was held back, and two words for each
// sender: its count, and a link to what is held.
func (b *logBox) memoryBytes() int {
	stats := b.mailbox.Stats(receiver)
	return ringBytes + stats.MostHeldBytes + stats.Senders*2*work.Word
}
