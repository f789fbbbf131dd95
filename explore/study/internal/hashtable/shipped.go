package hashtable

import (
	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// transport is how an operation gets to the node that owns its key.
type transport int

const (
	activePut transport = iota
	activeMessage
	twoSided
)

// A request is two words: an entry, and these fields.
var (
	reqOp     = spec.Bits(1, 0)
	reqAnswer = spec.Bits(2, 2) // the origin waits for an answer
	reqThread = spec.Bits(31, 16)
	reqOrigin = spec.Bits(63, 32)
)

const (
	opInsert = iota
	opDelete
	opLookup
	opAnswer // a two-sided reply
)

// Each thread has a mailbox for answers: an entry, and a word that says it has come.
const (
	mailboxes    = 1 << 36
	mailboxBytes = 64
)

func mailbox(thread uint64) uint64 { return mailboxes + thread*mailboxBytes }

// shipped sends each operation to the owner, who carries it out locally. Its
// variants run the same code there, and differ only in transport and wake-up.
type shipped struct {
	shape
	Options
	via  transport
	wake cluster.Wake
}

func (s shipped) setUp(n *cluster.Node) error {
	o := &owner{shape: s.shape}
	h := cluster.Handler{Wake: s.wake, RingBytes: s.RingBytes, Func: func(p *cluster.Proc, a *cluster.Access) error {
		return s.serve(p, o, a.Data)
	}}
	switch s.via {
	case activePut:
		if err := n.Handle(0, h); err != nil {
			return err
		}
		return work.Expose(n, 0, s.tableBytes(), host.R|cluster.Redirect)
	case twoSided: // one thread of the application receives, between its sends
		serve := h.Func
		h.Func = nil
		n.Daemon(func(p *cluster.Proc) (err error) {
			for err == nil {
				message := p.Receive(0)
				err = serve(p, &message)
			}
			return err
		})
	}
	return n.Listen(0, h)
}

func (s shipped) serve(p *cluster.Proc, o *owner, request []byte) (err error) {
	e, fields := entry(work.At(request, 0)), work.At(request, 1)
	op, box := reqOp.Get(fields), mailbox(reqThread.Get(fields))
	if op == opAnswer {
		p.Store(box, work.Bytes(uint64(e), 1))
		return nil
	}
	if s.HandlerDelay > 0 {
		p.Compute(s.HandlerDelay)
	}
	var at uint64
	if op == opInsert {
		o.insert(p, e)
	} else if e, at, err = o.find(p, e.key()); op == opDelete && e != 0 {
		p.Store(at, work.Bytes(0))
	}
	switch origin := int(reqOrigin.Get(fields)); {
	case !reqAnswer.IsSet(fields):
	case s.via == twoSided:
		p.Send(origin, 0, work.Bytes(uint64(e), reqOp.Set(fields, opAnswer)))
	default:
		p.Put(origin, box, work.Bytes(uint64(e), 1))
	}
	return err
}

// ship sends an operation and, if asked to, waits for its answer.
func (s shipped) ship(p *cluster.Proc, thread int, op uint64, e entry, answer bool) (entry, error) {
	fields := reqOp.Put(op) | reqThread.Put(uint64(thread)) | reqOrigin.Put(uint64(p.Node().ID()))
	if answer {
		fields |= reqAnswer.Mask()
	}
	if node, bucket := s.home(e.key()); s.via == activePut {
		p.Put(node, bucket, work.Bytes(uint64(e), fields))
	} else {
		p.Send(node, 0, work.Bytes(uint64(e), fields))
	}
	if !answer {
		return 0, nil
	}
	box, reply := mailbox(uint64(thread)), make([]byte, work.Word)
	p.Await(box+work.Word, func(come uint64) bool { return come != 0 })
	err := p.Node().Read(box, reply) // on the line that Await has paid for
	p.Store(box+work.Word, work.Bytes(0))
	return entry(work.At(reply, 0)), err
}

func (s shipped) insert(p *cluster.Proc, thread int, e entry) error {
	_, err := s.ship(p, thread, opInsert, e, s.OneAtATime)
	return err
}

func (s shipped) delete(p *cluster.Proc, thread int, e entry) error {
	_, err := s.ship(p, thread, opDelete, e, s.OneAtATime)
	return err
}

func (s shipped) lookup(p *cluster.Proc, thread int, key uint64) (entry, error) {
	if s.via == activePut { // the pages that redirect puts still answer gets
		found, _, err := s.findByGets(p, key)
		return found, err
	}
	return s.ship(p, thread, opLookup, entry(key<<32), true)
}

func (s shipped) streams() bool { return !s.OneAtATime }

func (s shipped) settle(p *cluster.Proc) error {
	if s.via == activePut {
		return work.Flush(p, p.Node().ID())
	}
	p.AwaitIdle(0)
	return nil
}
