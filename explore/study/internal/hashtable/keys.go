package hashtable

import (
	"math"
	"math/rand/v2"
)

// An entry is a word with a key in its high half and a value in its low half.
// No key is 0, so the entry 0 is an empty place.
type entry uint64

func (e entry) key() uint64 { return uint64(e >> 32) }

// shape says where keys belong.
type shape struct {
	nodes   int
	buckets int // on each node
}

// newShape has twice as many buckets as entries.
func newShape(nodes, insertsPerNode int) shape { return shape{nodes, 2 * insertsPerNode} }

// home returns the node and the address of a key's bucket. Keys are drawn at
// random, so they need no further hashing.
func (s shape) home(key uint64) (node int, bucket uint64) {
	return int(key % uint64(s.nodes)), key / uint64(s.nodes) % uint64(s.buckets) * cellBytes
}

// script is the operations of a run, and what a sequential table makes of them.
// Operation i falls to node i modulo the number of nodes.
type script struct {
	inserts, deletes []entry
	lookups          []entry // their values are 0
	want             map[uint64]entry
}

// newScript draws distinct keys of which the share collisionRate find their
// bucket taken. It then deletes one in eight, and looks up as many again: some
// present, some deleted and some never inserted.
func newScript(s shape, inserts int, collisionRate float64, seed uint64) script {
	rng := rand.New(rand.NewPCG(seed, 0))
	total := s.nodes * s.buckets
	used := rng.Perm(total)[:max(1, inserts-int(math.Round(collisionRate*float64(inserts))))]
	depth := make([]int, len(used))
	newKey := func(i int) entry {
		depth[i]++
		return entry(used[i]+depth[i]*total) << 32
	}
	sc := script{want: make(map[uint64]entry, inserts)}
	for i := range inserts {
		if i >= len(used) {
			i = rng.IntN(len(used))
		}
		e := newKey(i) | entry(rng.Uint32())
		sc.inserts, sc.want[e.key()] = append(sc.inserts, e), e
	}
	rng.Shuffle(inserts, func(i, j int) { sc.inserts[i], sc.inserts[j] = sc.inserts[j], sc.inserts[i] })

	for i, pick := range rng.Perm(inserts)[:(inserts+7)/8] {
		sc.deletes = append(sc.deletes, sc.inserts[pick])
		delete(sc.want, sc.inserts[pick].key())
		if i%4 == 3 {
			sc.lookups = append(sc.lookups, newKey(rng.IntN(len(used))))
		} else {
			sc.lookups = append(sc.lookups, entry(sc.inserts[rng.IntN(inserts)].key()<<32))
		}
	}
	return sc
}
