package study

import (
	"context"
	"fmt"

	"github.com/aakit/aakit/explore/study/internal/replay"
	"github.com/aakit/aakit/internal/chart"
	"github.com/aakit/aakit/model/cluster"
)

var getLoggingStudy = Study{
	Name:     "get-logging",
	Summary:  "logging what gets return, and recovering a killed node from the logs",
	defaults: Options{Nodes: []int{8}, Ops: 504, Variants: replay.Schemes},
	maxNodes: 128, maxTotal: 1 << 16,
	plan: planGetLogging,
}

var sortStudy = Study{
	Name:     "sort",
	Summary:  "a sample sort that survives the loss of a node",
	defaults: Options{Nodes: []int{2, 4, 8, 16, 32}, Ops: 16384, Variants: replay.Schemes},
	maxNodes: 256, maxTotal: 1 << 24,
	plan: planSort,
}

// schemeRun is a program's result under one scheme, beside that without logging.
type schemeRun struct {
	scheme string
	*replay.Result
	base *replay.Result
}

// underSchemes runs a program under each scheme that was asked for.
func (p *plan) underSchemes(nodes int, costs cluster.Costs, program replay.Program) (runs []schemeRun) {
	run := func(scheme string) *replay.Result {
		return simulate(p, scheme, nodes, costs, func(ctx context.Context, c cluster.Config) (replay.Result, error) {
			return replay.Run(ctx, c, scheme, program)
		})
	}
	base := run(replay.Unlogged)
	for _, scheme := range p.Variants {
		if scheme == replay.Unlogged {
			runs = append(runs, schemeRun{scheme, base, base})
		} else {
			runs = append(runs, schemeRun{scheme, run(scheme), base})
		}
	}
	return runs
}

// overheadWhatIfs adds a table of each scheme's overhead under other costs.
func (p *plan) overheadWhatIfs(title string, program replay.Program, measure func(*replay.Result) cluster.Time) {
	whatIfs := p.whatIfs(assumption{"memory.gbyte_per_s", func(c *cluster.Costs) *float64 { return &c.Memory.GbytePerS }})
	sensitivity(p, title, whatIfs,
		func(costs cluster.Costs) []schemeRun { return p.underSchemes(p.sideNodes(), costs, program) },
		func(r schemeRun) float64 { return percentOver(measure(r.Result), measure(r.base)) })
}

var overheadAxis = chart.Axis{Label: "% longer than without logging"}

func planGetLogging(p *plan) {
	t := p.table("", "Chains of gets, followed by turns or overlapped; then the last node is killed and recovered",
		"scheme", "nodes", "gets", "bytes", "time_us", "overhead_percent", "remote_ops_per_get", "wire_bytes_per_get", "cpu_ns_per_get", "recovery_us")
	for _, gets := range []string{"by-turns", "overlapped"} {
		for _, nodes := range p.Nodes {
			for _, size := range []int{8, 64, 512, 2048} {
				program := replay.Chase{Nodes: nodes, Gets: p.Ops, BlockBytes: size, Overlap: gets == "overlapped", Seed: p.Seed}
				total := float64(program.TotalGets())
				for _, r := range p.underSchemes(nodes, p.Costs, program) {
					t.row(func() []any {
						return []any{r.scheme, nodes, gets, size, r.Time.Microseconds(), percentOver(r.Time, r.base.Time), float64(r.Stats.RemoteOps()) / total,
							float64(r.Stats.WireBytes) / total, r.Stats.Busy.Nanoseconds() / total, r.Recovery.Microseconds()}
					})
				}
			}
		}
	}
	nodes := p.Nodes[len(p.Nodes)-1]
	for name, gets := range map[string]string{"": "overlapped", "by-turns": "by-turns"} {
		t.plot(plot{name: name, x: "bytes", y: "overhead_percent", where: map[string]any{"nodes": nodes, "gets": gets},
			Chart: chart.Chart{Title: fmt.Sprintf("Logging gets on %d nodes, %s", nodes, gets), X: chart.Axis{Label: "bytes of each get", Log: true}, Y: overheadAxis}})
	}
	p.overheadWhatIfs(fmt.Sprintf("Overhead in percent under other costs, for overlapped gets of 512 bytes on %d nodes", p.sideNodes()),
		replay.Chase{Nodes: p.sideNodes(), Gets: p.sideOps(), BlockBytes: 512, Overlap: true, Seed: p.Seed},
		func(r *replay.Result) cluster.Time { return r.Time })
}

func planSort(p *plan) {
	sort := func(nodes, keys int) replay.Sort {
		return replay.Sort{Nodes: nodes, Keys: keys, Compare: cluster.Time(p.Costs.CPU.CompareNS * float64(cluster.Nanosecond)), Seed: p.Seed}
	}
	t := p.table("", fmt.Sprintf("A sample sort of %d keys a node; then the last node is killed and recovered", p.Ops),
		"scheme", "nodes", "time_us", "overhead_percent", "exchange_us", "exchange_overhead_percent", "remote_ops", "wire_bytes", "recovery_us")
	for _, nodes := range p.Nodes {
		for _, r := range p.underSchemes(nodes, p.Costs, sort(nodes, p.Ops)) {
			t.row(func() []any {
				exchange := replay.Exchange(r.Result)
				return []any{r.scheme, nodes, r.Time.Microseconds(), percentOver(r.Time, r.base.Time), exchange.Microseconds(),
					percentOver(exchange, replay.Exchange(r.base)), r.Stats.RemoteOps(), r.Stats.WireBytes, r.Recovery.Microseconds()}
			})
		}
	}
	t.plot(plot{x: "nodes", y: "overhead_percent", Chart: chart.Chart{Title: "The whole sort", X: nodesAxis, Y: overheadAxis}})
	t.plot(plot{name: "exchange", x: "nodes", y: "exchange_us",
		Chart: chart.Chart{Title: "The sort's exchange of keys", X: nodesAxis, Y: chart.Axis{Label: "µs"}}})
	p.overheadWhatIfs(fmt.Sprintf("The exchange's overhead in percent under other costs, on %d nodes", p.sideNodes()),
		sort(p.sideNodes(), p.sideOps()), replay.Exchange)
}
