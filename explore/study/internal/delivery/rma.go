package delivery

import (
	"math/bits"
	"slices"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/spec"
)

// The receiver's words, each in a line of its own.
const (
	tailAddr      = controlAddr + iota*lineBytes // slots that senders have claimed
	headAddr                                     // slots that the receiver has freed
	bystanderAddr                                // of no use to a mailbox
	controlBytes  = iota * lineBytes
)

// A stamp starts each TLP of a message. The receiver waits for them all, so even
// on several paths a message is one put, and needs no acknowledgement.
var (
	stampCount = spec.Bits(31, 0) // of the ring's messages, with this one
	stampSize  = spec.Bits(47, 32)
	stampFrom  = spec.Bits(63, 48)
)

// ring is slots in the receiver's plain memory.
type ring struct {
	*messages
	addr  uint64
	slots uint64
}

// slotBytes fits the longest message, and starts every slot where a TLP can.
func (m *messages) slotBytes() uint64 {
	if pieces := m.pieces(m.MaxBytes); pieces > 1 {
		return uint64(pieces * m.maxPayload)
	}
	return max(lineBytes, uint64(1)<<bits.Len(uint(m.MaxBytes+work.Word-1)))
}

func (m *messages) pieceData() int      { return m.maxPayload - work.Word }
func (m *messages) pieces(size int) int { return max(1, (size+m.pieceData()-1)/m.pieceData()) }

// readTime is what a handler also pays for a message, once it knows that it is there.
func (m *messages) readTime(size int) cluster.Time {
	return cluster.Nanos(m.costs.CPU.DispatchNS + float64(size)/m.costs.Memory.GbytePerS)
}

func (r ring) slot(nth uint64) uint64 { return r.addr + nth%r.slots*r.slotBytes() }

func (r ring) put(p *cluster.Proc, nth uint64, data []byte) {
	stamp := work.Bytes(stampCount.Put(nth+1) | stampSize.Put(uint64(len(data))) | stampFrom.Put(uint64(p.Node().ID())))
	var wire []byte
	for range r.pieces(len(data)) {
		size := min(len(data), r.pieceData())
		wire, data = append(append(wire, stamp...), data[:size]...), data[size:]
	}
	p.Put(receiver, r.slot(nth), wire)
}

// await waits until the ring's nth message is whole.
func (r ring) await(p *cluster.Proc, nth uint64) {
	for piece, pieces := 0, 1; piece < pieces; piece++ {
		stamp := p.Await(r.slot(nth)+uint64(piece*r.maxPayload), func(stamp uint64) bool { return stampCount.Get(stamp) == nth+1 })
		pieces = r.pieces(int(stampSize.Get(stamp)))
	}
}

// take delivers a message that is whole.
func (r ring) take(p *cluster.Proc, nth uint64) error {
	slot := make([]byte, r.slotBytes())
	if err := p.Node().Read(r.slot(nth), slot); err != nil {
		return err
	}
	var data []byte
	for piece := range slices.Chunk(slot, r.maxPayload) {
		data = append(data, piece[work.Word:]...)
	}
	stamp := work.At(slot, 0)
	data = data[:stampSize.Get(stamp)]
	p.Compute(r.readTime(len(data)))
	return r.deliver(p, int(stampFrom.Get(stamp)), data)
}

// slotBox is one ring, in which a sender claims a slot by fetch-and-add.
type slotBox struct {
	ring
	heads []uint64 // by node: the head as it last read it
}

func (b *slotBox) memoryBytes() int { return int(b.slots * b.slotBytes()) }

func (b *slotBox) open(n *cluster.Node) error {
	n.Daemon(func(p *cluster.Proc) error {
		for nth := uint64(0); ; nth++ {
			b.await(p, nth)
			if err := b.take(p, nth); err != nil {
				return err
			}
			p.Store(headAddr, work.Bytes(nth+1))
		}
	})
	return work.Expose(n, dataAddr, ringBytes, cluster.Plain)
}

func (b *slotBox) send(p *cluster.Proc, data []byte) error {
	nth, err := p.FetchAdd(receiver, tailAddr, 1)
	if err != nil {
		return err
	}
	if err := b.awaitRoom(p, nth); err != nil {
		return err
	}
	b.put(p, nth, data)
	return nil
}

// awaitRoom reads the head while a slot may still be in use, and pauses for as
// long as the messages in its way must at least take. While the head stands still
// it also backs off, because with a NIC run by the host, gets take the receiver's core.
func (b *slotBox) awaitRoom(p *cluster.Proc, nth uint64) error {
	head, word := &b.heads[p.Node().ID()], make([]byte, work.Word)
	for moved := p.Now(); nth >= *head+b.slots; {
		if err := p.Get(receiver, headAddr, word); err != nil {
			return err
		}
		if work.At(word, 0) != *head {
			*head, moved = work.At(word, 0), p.Now()
		}
		if nth >= *head+b.slots {
			p.Sleep(max(cluster.Time(nth-*head-b.slots)*(b.readTime(b.MinBytes)+b.delay), p.Now()-moved))
		}
	}
	return nil
}

// ringsBox is a ring for each sender, which the receiver scans. It returns half a
// ring at a time, by a put to a word for that half, so credits cannot overtake.
type ringsBox struct {
	*messages
	whole   []uint64 // by lane: how many messages
	waiting int      // messages that are whole and not taken
	arrival cluster.Signal
}

const (
	ringSlots = 16
	halfRing  = ringSlots / 2
)

func (b *ringsBox) memoryBytes() int { return b.senders * ringSlots * int(b.slotBytes()) }

func (b *ringsBox) ring(lane int) ring {
	return ring{b.messages, dataAddr + uint64(lane)*ringSlots*b.slotBytes(), ringSlots}
}

// halfCredit is the word that frees the half in which a message lies.
func halfCredit(nth uint64) uint64 { return creditsAddr + nth/halfRing%2*lineBytes }

func (b *ringsBox) send(p *cluster.Proc, data []byte) error {
	lane := p.Node().ID() - 1
	nth := b.sent[lane] - 1
	if nth >= ringSlots && nth%halfRing == 0 {
		p.Await(halfCredit(nth), atLeast(nth-halfRing))
	}
	b.ring(lane).put(p, nth, data)
	return nil
}

// open watches each ring by a process, which costs what reading its new lines
// does. That spares the simulator a scan that spins while all rings are empty.
func (b *ringsBox) open(n *cluster.Node) error {
	for lane := range b.senders {
		n.Daemon(func(p *cluster.Proc) error {
			for {
				b.ring(lane).await(p, b.whole[lane])
				b.whole[lane]++
				b.waiting++
				b.arrival.Broadcast()
			}
		})
	}
	n.Daemon(b.scan)
	return work.Expose(n, dataAddr, uint64(b.memoryBytes()), cluster.Plain)
}

// scan takes one message from each ring in turn, and pays a comparison for each empty one.
func (b *ringsBox) scan(p *cluster.Proc) error {
	for lane := 0; ; lane = (lane + 1) % b.senders {
		for b.waiting == 0 {
			b.arrival.Wait(p, "a message")
		}
		b.waiting--
		empty := 0
		for ; b.received[lane] == b.whole[lane]; lane = (lane + 1) % b.senders {
			empty++
		}
		p.Compute(cluster.Nanos(float64(empty) * b.costs.CPU.CompareNS))
		nth := b.received[lane]
		if err := b.ring(lane).take(p, nth); err != nil {
			return err
		}
		if (nth+1)%halfRing == 0 {
			p.Put(b.sender(lane), halfCredit(nth), work.Bytes(nth+1))
		}
	}
}
