package replay

import (
	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
)

// Chase is a program that does little but get. Each node follows a chain
// through every other node's array, in which each block read decides the next.
// Between rounds it rewrites its own array from all that it has read, so one
// wrong byte in a replay spoils the whole result.
type Chase struct {
	Nodes      int
	Gets       int  // by each node, rounded up to fill the rounds
	BlockBytes int  // a power of two from 8 to 4096
	Overlap    bool // follow the chains at once, not by turns
	Seed       uint64
}

const (
	chaseRounds = 2
	arrayBytes  = 16 << 10
)

// steps is the length of a chain in one round.
func (c Chase) steps() int {
	chains := chaseRounds * (c.Nodes - 1)
	return (c.Gets + chains - 1) / chains
}

// TotalGets is the number of blocks that all nodes read.
func (c Chase) TotalGets() int { return c.Nodes * (c.Nodes - 1) * chaseRounds * c.steps() }

func (c Chase) sizes() (exposed, journal uint64) {
	return arrayBytes, uint64(chaseRounds * c.steps() * (c.BlockBytes + 2*work.EntryHeaderBytes))
}

func (c Chase) firstArray(node int) []uint64 {
	return work.Noise(arrayBytes/work.Word, c.Seed, uint64(node))
}

// follow takes one step of a chain.
func (c Chase) follow(link *uint64, get func(addr uint64, block []byte) error) error {
	block := make([]byte, c.BlockBytes)
	err := get(*link%uint64(arrayBytes/c.BlockBytes)*uint64(c.BlockBytes), block)
	*link = work.Hash(*link, work.Hash(work.Words(block)...))
	return err
}

// rewrite changes an array by the ends of its node's chains.
func rewrite(array, links []uint64) {
	all := work.Hash(links...)
	for i := range array {
		array[i] = work.Hash(array[i], all)
	}
}

func (c Chase) run(p *cluster.Proc, remote remote) error {
	id, peers := p.Node().ID(), c.Nodes-1
	array := c.firstArray(id)
	for range chaseRounds {
		p.Store(0, work.Bytes(array...))
		remote.barrier(p)
		links := work.Noise(peers, array[0])
		threads := 1
		if c.Overlap {
			threads = peers
		}
		p.Parallel(threads, func(p *cluster.Proc, thread int) (err error) {
			for i := thread; err == nil && i < peers*c.steps(); i += threads {
				err = c.follow(&links[i%peers], func(addr uint64, block []byte) error {
					return remote.get(p, peer(id, i%peers, c.Nodes), addr, block)
				})
			}
			return err
		})
		remote.barrier(p)
		rewrite(array, links)
	}
	p.Store(0, work.Bytes(array...))
	return nil
}

// peer numbers the other nodes, so that not everyone starts with the same one.
func peer(id, i, nodes int) int { return (id + 1 + i) % nodes }

func (c Chase) check(on *cluster.Cluster) error {
	arrays, before := make([][]uint64, c.Nodes), make([][]byte, c.Nodes)
	for id := range arrays {
		arrays[id] = c.firstArray(id)
	}
	for range chaseRounds {
		for id, array := range arrays {
			before[id] = work.Bytes(array...)
		}
		for id, array := range arrays {
			links := work.Noise(c.Nodes-1, array[0])
			for i := range len(links) * c.steps() {
				_ = c.follow(&links[i%len(links)], func(addr uint64, block []byte) error { // copying cannot fail
					copy(block, before[peer(id, i%len(links), c.Nodes)][addr:])
					return nil
				})
			}
			rewrite(array, links)
		}
	}
	for id, array := range arrays {
		if err := work.Compare(on.Node(id), 0, work.Bytes(array...)); err != nil {
			return err
		}
	}
	return nil
}
