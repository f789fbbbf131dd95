package study

import "github.com/aakit/aakit/model/cluster"

// whatIf is a set of costs, named for how it differs from those given.
type whatIf struct {
	name  string
	costs cluster.Costs
}

// assumption is a cost that a conclusion may depend on.
type assumption struct {
	key   string
	field func(*cluster.Costs) *float64
}

// clockKey names the cost that every table states: an FPGA falls far short of its default.
const clockKey = "unit.clock_mhz"

// commonAssumptions matter to every workload.
var commonAssumptions = []assumption{
	{"network.latency_ns", func(c *cluster.Costs) *float64 { return &c.Network.LatencyNS }},
	{"network.gbit_per_s", func(c *cluster.Costs) *float64 { return &c.Network.GbitPerS }},
	{"cpu.post_ns", func(c *cluster.Costs) *float64 { return &c.CPU.PostNS }},
	{"cpu.dispatch_ns", func(c *cluster.Costs) *float64 { return &c.CPU.DispatchNS }},
	{"memory.latency_ns", func(c *cluster.Costs) *float64 { return &c.Memory.LatencyNS }},
	{clockKey, func(c *cluster.Costs) *float64 { return &c.Unit.ClockMHz }},
}

// whatIfs returns the costs as given, and then with each assumption in turn a
// quarter and four times as large, if that is in range.
func (p *plan) whatIfs(more ...assumption) []whatIf {
	all := []whatIf{{"as given", p.Costs}}
	for _, a := range append(more, commonAssumptions...) {
		less, larger := whatIf{a.key + " / 4", p.Costs}, whatIf{a.key + " x 4", p.Costs}
		*a.field(&less.costs) /= 4
		*a.field(&larger.costs) *= 4
		for _, w := range []whatIf{less, larger} {
			if w.costs.Validate() == nil {
				all = append(all, w)
			}
		}
	}
	return all
}

// sensitivity adds a table with a row for each of whatIfs. For one of them,
// run declares a simulation of each variant, and cell reads its result.
func sensitivity[T any](p *plan, title string, whatIfs []whatIf, run func(cluster.Costs) []T, cell func(T) float64) {
	t := p.table("sensitivity", title, append([]string{"costs"}, p.Variants...)...)
	for _, w := range whatIfs {
		results := run(w.costs)
		t.row(func() []any { return withCells([]any{w.name}, results, cell) })
	}
}

func withCells[T any](row []any, results []T, cell func(T) float64) []any {
	for _, r := range results {
		row = append(row, cell(r))
	}
	return row
}
