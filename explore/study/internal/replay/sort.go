package replay

import (
	"cmp"
	"slices"

	"github.com/aakit/aakit/explore/study/internal/work"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/spec"
)

// Sort is a sample sort. Each node sorts its keys and shows samples of them,
// from which all choose the same splitters. Each then gets its range from
// every other node, merges, and overwrites its keys with the result.
type Sort struct {
	Nodes   int
	Keys    int // on each node
	Compare cluster.Time
	Seed    uint64
}

// A node's memory holds its samples, the index at which each node's range
// starts, and from a page boundary on its keys. In the end its first word
// counts the keys.
const (
	samples    = 32
	boundsAddr = samples * work.Word
)

func (s Sort) keysAddr() uint64 {
	return uint64(boundsAddr+(s.Nodes+1)*work.Word)/spec.PageSize*spec.PageSize + spec.PageSize
}

// Exchange is the time of the phase of a Sort in which the keys move.
func Exchange(r *Result) cluster.Time { return r.Barriers[2] - r.Barriers[1] }

func (s Sort) sizes() (exposed, journal uint64) {
	exposed = s.keysAddr() + uint64(s.Keys*work.Word)
	return exposed, exposed + exposed/64 // at most all of it, with a header for each piece
}

func (s Sort) input(node int) []uint64 { return work.Noise(s.Keys, s.Seed, uint64(node)) }

func (s Sort) run(p *cluster.Proc, remote remote) error {
	id := p.Node().ID()
	keys := s.input(id)
	s.counting(p, func(compare func(a, b uint64) int) { slices.SortFunc(keys, compare) })
	own := make([]uint64, samples)
	for i := range own {
		own[i] = keys[i*len(keys)/samples]
	}
	p.Store(s.keysAddr(), work.Bytes(keys...))
	p.Store(0, work.Bytes(own...))
	remote.barrier(p)

	all := s.merge(p, s.gather(p, own, func(p *cluster.Proc, node int) ([]uint64, error) {
		return getWords(p, remote, node, 0, samples)
	}))
	bounds := s.split(p, keys, all)
	p.Store(boundsAddr, work.Bytes(bounds...))
	remote.barrier(p)

	runs := s.gather(p, keys[bounds[id]:bounds[id+1]], func(p *cluster.Proc, node int) ([]uint64, error) {
		ends, err := getWords(p, remote, node, uint64(boundsAddr+id*work.Word), 2)
		if err != nil {
			return nil, err
		}
		return getWords(p, remote, node, s.keysAddr()+ends[0]*work.Word, ends[1]-ends[0])
	})
	remote.barrier(p)

	keys = s.merge(p, runs)
	p.Store(s.keysAddr(), work.Bytes(keys...))
	p.Store(0, work.Bytes(uint64(len(keys))))
	return nil
}

func getWords(p *cluster.Proc, remote remote, node int, addr, count uint64) ([]uint64, error) {
	data := make([]byte, count*work.Word)
	err := remote.get(p, node, addr, data)
	return work.Words(data), err
}

// gather fetches a run from every other node at once, and adds the node's own.
func (s Sort) gather(p *cluster.Proc, own []uint64, fetch func(p *cluster.Proc, node int) ([]uint64, error)) [][]uint64 {
	runs := make([][]uint64, s.Nodes-1)
	p.Parallel(len(runs), func(p *cluster.Proc, i int) (err error) {
		runs[i], err = fetch(p, peer(p.Node().ID(), i, s.Nodes))
		return err
	})
	return append(runs, own)
}

// counting has steps compare keys, and charges the core for each time they do.
func (s Sort) counting(p *cluster.Proc, steps func(compare func(a, b uint64) int)) {
	var count cluster.Time
	steps(func(a, b uint64) int {
		count++
		return cmp.Compare(a, b)
	})
	p.Compute(count * s.Compare)
}

// split returns where each node's range starts in keys, and where the last ends.
func (s Sort) split(p *cluster.Proc, keys, allSamples []uint64) []uint64 {
	bounds := make([]uint64, s.Nodes+1)
	s.counting(p, func(compare func(a, b uint64) int) {
		for node := 1; node < s.Nodes; node++ {
			i, _ := slices.BinarySearchFunc(keys, allSamples[node*samples], compare)
			bounds[node] = uint64(i)
		}
	})
	bounds[s.Nodes] = uint64(len(keys))
	return bounds
}

// merge joins sorted runs two at a time.
func (s Sort) merge(p *cluster.Proc, runs [][]uint64) []uint64 {
	s.counting(p, func(compare func(a, b uint64) int) {
		for len(runs) > 1 {
			a, b := runs[0], runs[1]
			merged := make([]uint64, 0, len(a)+len(b))
			for len(a) > 0 && len(b) > 0 {
				if compare(b[0], a[0]) < 0 {
					a, b = b, a
				}
				merged, a = append(merged, a[0]), a[1:]
			}
			runs = append(runs[2:], append(append(merged, a...), b...))
		}
	})
	return runs[0]
}

func (s Sort) check(c *cluster.Cluster) error {
	var want []uint64
	for id := range s.Nodes {
		want = append(want, s.input(id)...)
	}
	slices.Sort(want)
	for id := range s.Nodes {
		word := make([]byte, work.Word)
		if err := c.Node(id).Read(0, word); err != nil {
			return err
		}
		count := work.At(word, 0)
		if count > uint64(len(want)) {
			return work.Wrongf("node %d has %d keys, but only %d are left", id, count, len(want))
		}
		if err := work.Compare(c.Node(id), s.keysAddr(), work.Bytes(want[:count]...)); err != nil {
			return err
		}
		want = want[count:]
	}
	if len(want) > 0 {
		return work.Wrongf("the last %d keys are on no node", len(want))
	}
	return nil
}
