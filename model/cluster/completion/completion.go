// Package completion tells a receiver when all bytes of a transfer are in its
// memory, in whatever order the packets came and without a round trip.
//
// The data goes straight to its place, on pages whose puts are logged without
// their data. The sender adds a notice of the range, which is redirected into
// the same log and may come before, among or after the pieces. The unit
// publishes a record only once memory has answered its put
// (§logs), so a transfer is complete when records cover the range of its notice.
//
// docs/guides/cluster-libraries.md has the rules and limits.
package completion

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

// Window is memory that takes transfers from one protection domain. Senders and
// receivers use the same value, and any number of nodes may open it.
type Window struct {
	Addr      uint64 // what senders call it; the start of a page
	Local     uint64 // where it lies in a receiver's memory; the start of a page
	Size      uint64
	HugePages bool   // pages of 2 MiB, not 4 KiB
	Notices   uint64 // a page of addresses outside the window's pages; it takes no memory
	Domain    int
	Log       int // the window needs one to itself
}

// Transfer is a Put whose bytes are all in memory.
type Transfer struct {
	Offset uint64 // from the window's start
	Size   int
	Tag    uint64 // as the sender gave it
	Origin int    // the node that sent the notice, or cluster.Anyone without Config.NameOrigins
}

// Receiver is what a node does with the transfers to its window.
type Receiver struct {
	// Done runs in the log's handler, once for each transfer, in the order in
	// which they complete.
	Done      func(*cluster.Proc, Transfer) error
	Wake      cluster.Wake
	RingBytes int          // as in cluster.Handler
	Work      cluster.Time // charged for the bookkeeping of each record
}

// A notice is three words: offset, size and tag. That is one TLP on any link.
const noticeBytes = 3 * 8

// Open maps the window on a node, for puts only, and starts its handler.
func (w Window) Open(n *cluster.Node, r Receiver) error {
	if r.Done == nil {
		return errors.New("the window's receiver has no Done")
	}
	t := &tracker{window: w, Receiver: r}
	if err := n.Handle(w.Log, cluster.Handler{Func: t.handle, Wake: r.Wake, RingBytes: r.RingBytes}); err != nil {
		return err
	}
	data := cluster.Mapping{Addr: w.Addr, Local: w.Local, Size: w.Size, HugePages: w.HugePages, Rights: host.W | host.WL, Log: w.Log, Domain: w.Domain}
	if err := n.Map(data); err != nil {
		return err
	}
	if err := n.Map(cluster.Mapping{Addr: w.Notices, Size: spec.PageSize, Rights: cluster.Redirect, Log: w.Log, Domain: w.Domain}); err != nil {
		return fmt.Errorf("the window's page of notices: %w", err)
	}
	return nil
}

// Put starts a transfer to the window of a node, and returns as Proc.Put does.
// No byte of it may be put again until Done has been called for it. If the
// process is in another domain, the unit denies it and Drain counts the loss.
func (w Window) Put(p *cluster.Proc, node int, offset uint64, data []byte, tag uint64) error {
	size := uint64(len(data))
	if err := w.check(offset, size); err != nil {
		return err
	}
	if size > 0 {
		p.Put(node, w.Addr+offset, data)
	}
	wire := make([]byte, 0, noticeBytes)
	for _, word := range []uint64{offset, size, tag} {
		wire = binary.LittleEndian.AppendUint64(wire, word)
	}
	p.Put(node, w.Notices, wire)
	return nil
}

func decodeNotice(wire []byte) (offset, size, tag uint64) {
	word := binary.LittleEndian.Uint64
	return word(wire), word(wire[8:]), word(wire[16:])
}

func (w Window) check(offset, size uint64) error {
	if offset > w.Size || size > w.Size-offset {
		return fmt.Errorf("%d bytes at offset %#x are not in the window, which has %#x", size, offset, w.Size)
	}
	return nil
}
