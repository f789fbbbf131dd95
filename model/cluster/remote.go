package cluster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/aakit/aakit/model/cluster/internal/des"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// ErrRefused is the error of an access that the target's unit did not allow.
var ErrRefused = errors.New("the target refused it")

// sendQueue is a process's packets that have not been answered.
type sendQueue struct {
	unanswered int
	lost       int // since the last Drain
	changed    des.Signal
}

// call is a get or an atomic whose caller waits.
type call struct {
	unanswered int
	refused    bool
	caller     *Proc // set once it has posted every packet
}

// Put writes data to a node, which may be the process's own. It returns once
// the NIC has the data; Drain waits until the target does.
func (p *Proc) Put(node int, addr uint64, data []byte) {
	p.node.stats.Puts++
	p.post(packet{kind: putPacket, to: p.target(node), domain: p.domain(), addr: addr, data: bytes.Clone(data)})
}

// Get fills data from a node. Its only error is ErrRefused.
func (p *Proc) Get(node int, addr uint64, data []byte) error {
	p.node.stats.Gets++
	return p.call("get", packet{kind: getPacket, to: p.target(node), addr: addr, data: data})
}

// FetchAdd adds to an aligned, little-endian 64-bit word on a node, and returns
// what it held. Its only error is ErrRefused, as with the other atomics.
func (p *Proc) FetchAdd(node int, addr, add uint64) (old uint64, err error) {
	return p.atomic(pcie_tlp.FetchAdd, node, addr, add)
}

// Swap replaces a word, and returns what it held.
func (p *Proc) Swap(node int, addr, value uint64) (old uint64, err error) {
	return p.atomic(pcie_tlp.Swap, node, addr, value)
}

// CompareSwap replaces a word if it holds expected, and returns what it held.
func (p *Proc) CompareSwap(node int, addr, expected, value uint64) (old uint64, err error) {
	return p.atomic(pcie_tlp.CAS, node, addr, expected, value)
}

func (p *Proc) atomic(op pcie_tlp.Type, node int, addr uint64, operands ...uint64) (uint64, error) {
	const size = 8
	if addr%size != 0 {
		p.must(fmt.Errorf("the address of an atomic must be a multiple of %d, and %#x is not", size, addr))
	}
	p.node.stats.Atomics++
	old := make([]byte, size)
	err := p.call("atomic", packet{kind: atomicPacket, to: p.target(node), addr: addr, data: old, op: op, operands: pcie_tlp.Operands(size, operands...)})
	return binary.LittleEndian.Uint64(old), err
}

// Drain waits until the targets' units have taken every put and message of the
// process. Handlers may not have run yet: see Flush. It returns how many
// packets since the last Drain reached neither memory nor a log, because they
// were denied or dropped.
func (p *Proc) Drain() (lost int) {
	if p.sent.unanswered > 0 {
		for p.sent.unanswered > 0 {
			p.wait(&p.sent.changed, "acknowledgements")
		}
		p.work(Nanos(p.costs.CPU.CompleteNS))
	}
	lost, p.sent.lost = p.sent.lost, 0
	return lost
}

// Flush waits until the handler of a node's log has finished with every earlier
// access of the process. It returns how many records that log has dropped so
// far. The process's domain must have a mapping that uses the log, or AllowFlush.
func (p *Proc) Flush(node, log int) (dropped int, err error) {
	for p.costs.Network.Paths > 1 && p.sent.unanswered > 0 { // or the flush could overtake
		p.wait(&p.sent.changed, "acknowledgements")
	}
	for reply := make([]byte, spec.FlushBytes); ; {
		p.node.stats.Flushes++
		if err := p.call("flush", packet{kind: getPacket, to: p.target(node), addr: flushPage(log), data: reply}); err != nil {
			return 0, err
		}
		word := binary.LittleEndian.Uint64(reply)
		switch status := spec.FlushStatus(spec.FlushReplyStatus.Get(word)); status {
		case spec.FlushBusy: // ask again
		case spec.FlushDone:
			return int(spec.FlushReplyDropped.Get(word)), nil
		default:
			return 0, fmt.Errorf("flush of log %d on node %d: %v", log, node, status)
		}
	}
}

// Barrier drains, and waits until one process of every node has done so. It
// takes log2 of their number rounds of puts, and returns what Drain does.
func (p *Proc) Barrier() (lost int) {
	lost = p.Drain()
	n, nodes := p.node, p.node.cluster.Nodes()
	n.barriers++
	for round, distance := 0, 1; distance < nodes; round, distance = round+1, 2*distance {
		flag := nicArea + uint64(round)*lineBytes
		n.stats.BarrierPuts++
		p.post(packet{kind: putPacket, to: p.target((n.id + distance) % nodes), domain: nicDomain, addr: flag, data: binary.LittleEndian.AppendUint64(nil, n.barriers)})
		p.await(flag, func(entered uint64) bool { return entered >= n.barriers }, "a barrier")
	}
	return lost
}

func (p *Proc) target(node int) *Node {
	if nodes := p.node.cluster.Nodes(); node < 0 || node >= nodes {
		p.must(fmt.Errorf("there is no node %d; they are 0 to %d", node, nodes-1))
	}
	return p.node.cluster.Node(node)
}

func (p *Proc) domain() int {
	p.must(checkDomain(p.Domain))
	return p.Domain
}

// call posts an operation and waits for its replies.
func (p *Proc) call(name string, op packet) error {
	p.calling = call{}
	op.domain, op.call = p.domain(), &p.calling
	p.post(op)
	p.calling.caller, p.waitsFor = p, "a reply"
	p.task.Park()
	p.work(Nanos(p.costs.CPU.CompleteNS))
	if op.call.refused {
		return fmt.Errorf("%s of %#x on node %d: %w", name, op.addr, op.to.id, ErrRefused)
	}
	return nil
}

// post hands an operation to the NIC, which cuts it into a packet for each page.
func (p *Proc) post(op packet) {
	p.work(Nanos(p.costs.CPU.PostNS))
	op.from, op.sent = p.node, p.sent
	for {
		pkt := p.node.cluster.newPacket()
		*pkt = op
		pkt.data = op.data[:pcie_tlp.Fit(op.addr, len(op.data), spec.PageSize)]
		for p.sent.unanswered >= p.costs.NIC.QueueDepth {
			p.wait(&p.sent.changed, "room in its send queue")
		}
		p.sent.unanswered++
		if op.call != nil {
			op.call.unanswered++
		}
		if p.costs.NIC.Processing == OnHost {
			p.work(p.costs.kernel(pkt.payload()))
		}
		p.node.sendRequest(pkt)
		if op.addr, op.data = op.addr+uint64(len(pkt.data)), op.data[len(pkt.data):]; len(op.data) == 0 {
			return
		}
	}
}
