package traffic

import (
	"math"
	"slices"

	"github.com/aakit/aakit/model/cluster/connect"
)

// Pattern says who sends to whom in each step.
type Pattern string

// The patterns.
const (
	// Stencil exchanges with four neighbours on a grid. Each row runs on into the
	// next, and the last into the first, so any number of nodes will do.
	Stencil Pattern = "stencil"
	// Collective is one dissemination barrier, and then in each step a reduction
	// up a tree to node 0 and a broadcast down it.
	Collective Pattern = "collective"
	// AllToAll exchanges with every other node.
	AllToAll Pattern = "all-to-all"
)

// round has the nodes from first to before end send to those that are each
// shift ahead of them, modulo the number of nodes.
type round struct {
	nodes, first, end int
	shifts            []int
}

func (r *round) sends(node int) bool         { return r.first <= node && node < r.end }
func (r *round) shifted(node, shift int) int { return (node + shift + r.nodes) % r.nodes }

func (p Pattern) rounds(nodes, steps int) []*round {
	everyone := func(shifts ...int) *round { return &round{nodes, 0, nodes, shifts} }
	var once, step []*round
	switch p {
	case Stencil:
		width := int(math.Round(math.Sqrt(float64(nodes))))
		step = append(step, everyone(1, -1, width, -width))
	case Collective:
		sizes := append(connect.Distances(nodes), nodes)
		for i, d := range sizes[:len(sizes)-1] {
			once = append(once, everyone(d))
			up, down := &round{nodes, d, sizes[i+1], []int{-d}}, &round{nodes, 0, sizes[i+1] - d, []int{d}}
			step = slices.Concat([]*round{up}, step, []*round{down})
		}
	case AllToAll:
		all := everyone()
		for shift := 1; shift < nodes; shift++ {
			all.shifts = append(all.shifts, shift)
		}
		step = append(step, all)
	}
	return append(once, slices.Repeat(step, steps)...)
}
