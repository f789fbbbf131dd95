package delivery

import (
	"context"
	"errors"
	"fmt"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/completion"
	"github.com/aakit/aakit/spec"
)

// TransferVariants names the ways to learn that a transfer is complete.
var TransferVariants = []string{"aa-poll", "aa-int", "ack-notify", "one-path", "flag"}

// Buffers is how many each sender has at the receiver. It reuses one when the
// receiver has answered, by a put, that it has finished with it.
const Buffers = 4

// TransferResult adds to a Result what only transfers have.
type TransferResult struct {
	Result
	EarlyShare float64 // of transfers that were reported before all their bytes
}

// transfers is a run with a lane for each buffer.
type transfers struct {
	load
	window completion.Window
	early  int
}

// Transfers checks each buffer at the moment when the receiver learns that it is
// complete, and all of them at the end. An early completion is an error, except
// with a bare flag on several paths, where it is counted.
func Transfers(ctx context.Context, config cluster.Config, o Options) (r TransferResult, err error) {
	t, send, err := startTransfers(config, o)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, t.cluster.Close()) }()
	return t.measure(ctx, send)
}

func startTransfers(config cluster.Config, o Options) (t *transfers, send sendFunc, err error) {
	if o.Variant == "one-path" {
		config.Costs = onMeanPath(config.Costs)
	}
	t = &transfers{load: newLoad(config, o, Buffers)}
	t.window = completion.Window{Addr: dataAddr, Local: dataAddr, Size: t.buffer(len(t.sent)), HugePages: true, Notices: redirectAddr}
	open, put := t.openFlags, t.putAndFlag
	if o.Variant == "aa-poll" || o.Variant == "aa-int" {
		open, put = t.openWindow, t.putToWindow
	}
	config.Setup = func(n *cluster.Node) error {
		if n.ID() == receiver {
			return open(n)
		}
		return work.Expose(n, creditsAddr, Buffers*lineBytes, cluster.Plain)
	}
	t.cluster, err = cluster.New(config)
	return t, func(p *cluster.Proc, lane int, nth uint64) error {
		p.Await(credit(lane), atLeast(nth))
		return put(p, lane, nth)
	}, err
}

// onMeanPath keeps every packet on one path, of the mean length. The shortest
// would win by its length and not by its order.
func onMeanPath(costs cluster.Costs) cluster.Costs {
	const mostNS = 1e6 // that a cost may be
	n := &costs.Network
	n.LatencyNS, n.Paths = min(n.LatencyNS+float64(n.Paths-1)/2*n.PathSkewNS, mostNS), 1
	return costs
}

func (t *transfers) measure(ctx context.Context, send sendFunc) (r TransferResult, err error) {
	if err := t.oneAtATime(ctx, send, &r.Result); err != nil {
		return r, err
	}
	if err := t.stream(ctx, send, &r.Result); err != nil {
		return r, err
	}
	if t.early == 0 {
		return r, t.checkBuffers()
	}
	r.EarlyShare = float64(t.early) / float64(work.Sum(t.sent))
	return r, nil
}

func credit(lane int) uint64 { return creditsAddr + uint64(lane%Buffers)*lineBytes }
func flag(lane int) uint64   { return controlAddr + uint64(lane)*lineBytes }

// buffer is where a lane's buffer starts in the window.
func (t *transfers) buffer(lane int) uint64 { return uint64(lane) * uint64(t.MaxBytes+spec.PageSize) }

// offset is where a lane's nth transfer goes, which is any byte of a page.
func (t *transfers) offset(lane int, nth uint64) uint64 {
	return t.buffer(lane) + work.Hash(nth, uint64(lane), t.seed)%spec.PageSize
}

func (t *transfers) openWindow(n *cluster.Node) error {
	return t.window.Open(n, completion.Receiver{Wake: t.wake(), Work: t.bookkeeping(), Done: t.complete})
}

func (t *transfers) putToWindow(p *cluster.Proc, lane int, nth uint64) error {
	return t.window.Put(p, receiver, t.offset(lane, nth), t.contents(lane, nth), uint64(lane))
}

// openFlags has the receiver watch a flag for each buffer. It is not charged for
// finding the one that has changed.
func (t *transfers) openFlags(n *cluster.Node) error {
	for lane := range t.sent {
		n.Daemon(func(p *cluster.Proc) error {
			for line := make([]byte, 3*work.Word); ; {
				p.Await(flag(lane), atLeast(t.received[lane]+1))
				p.Compute(cluster.Nanos(t.costs.CPU.DispatchNS))
				if err := n.Read(flag(lane), line); err != nil {
					return err
				}
				if err := t.complete(p, completion.Transfer{Offset: work.At(line, 1), Size: int(work.At(line, 2)), Tag: uint64(lane)}); err != nil {
					return err
				}
			}
		})
	}
	return errors.Join(work.Expose(n, dataAddr, t.window.Size, cluster.Plain), work.Expose(n, controlAddr, uint64(len(t.sent))*lineBytes, cluster.Plain))
}

func (t *transfers) putAndFlag(p *cluster.Proc, lane int, nth uint64) error {
	offset, data := t.offset(lane, nth), t.contents(lane, nth)
	p.Put(receiver, dataAddr+offset, data)
	if t.Variant == "ack-notify" {
		p.Drain()
	}
	p.Put(receiver, flag(lane), work.Bytes(nth+1, offset, uint64(len(data))))
	return nil
}

// complete checks a transfer that the receiver believes whole, and returns its buffer.
func (t *transfers) complete(p *cluster.Proc, got completion.Transfer) error {
	lane := int(got.Tag)
	nth := t.received[lane]
	offset, want := t.offset(lane, nth), t.contents(lane, nth)
	if got.Offset != offset || got.Size != len(want) {
		return work.Wrongf("%d bytes at offset %#x completed, and the reference has %d at %#x", got.Size, got.Offset, len(want), offset)
	}
	if err := work.Compare(p.Node(), dataAddr+offset, want); err != nil {
		if hazard := t.Variant == "flag" && t.costs.Network.Paths > 1; !hazard || !errors.Is(err, work.ErrWrong) {
			return fmt.Errorf("a transfer of node %d was reported complete: %w", t.sender(lane), err)
		}
		t.early++
	}
	t.arrived(lane)
	p.Put(t.sender(lane), credit(lane), work.Bytes(nth+1))
	return nil
}

// checkBuffers compares the window with one to which the transfers were applied in turn.
func (t *transfers) checkBuffers() error {
	want := make([]byte, t.window.Size)
	for lane, sent := range t.sent {
		for nth := range sent {
			copy(want[t.offset(lane, nth):], t.contents(lane, nth))
		}
	}
	return work.Compare(t.cluster.Node(receiver), dataAddr, want)
}
