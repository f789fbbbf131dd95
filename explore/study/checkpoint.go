package study

import (
	"context"
	"fmt"

	"github.com/aakit/aakit/explore/study/internal/checkpoint"
	"github.com/aakit/aakit/internal/chart"
	"github.com/aakit/aakit/model/cluster"
)

var checkpointStudy = Study{
	Name:     "checkpoint",
	Summary:  "incremental checkpoints from logged puts, and counting the accesses to each page",
	defaults: Options{Nodes: []int{4}, Ops: 1000, Variants: checkpoint.Schemes},
	maxNodes: 64, maxTotal: 1 << 20,
	plan: func(p *plan) {
		planCheckpoints(p)
		planCounting(p)
	},
}

func planCheckpoints(p *plan) {
	t := p.table("", fmt.Sprintf("Each node makes %d puts of 64 bytes, and then saves its %d pages; in the end the last is killed and restored", p.Ops, checkpoint.Pages),
		"scheme", "nodes", "hot_pages", "puts_us", "checkpoint_us", "checkpoint_bytes", "restore_us")
	for _, nodes := range p.Nodes {
		for _, hot := range []int{4, 16, 64, checkpoint.Pages} {
			for _, scheme := range p.Variants {
				r := simulate(p, scheme, nodes, p.Costs, func(ctx context.Context, c cluster.Config) (checkpoint.Result, error) {
					return checkpoint.Run(ctx, c, checkpoint.Options{Scheme: scheme, Puts: p.Ops, HotPages: hot})
				})
				t.row(func() []any {
					return []any{scheme, nodes, hot, r.Traffic.Microseconds(), r.Checkpoint.Microseconds(), r.Bytes, r.Restore.Microseconds()}
				})
			}
		}
	}
	nodes := p.Nodes[len(p.Nodes)-1]
	t.plot(plot{x: "hot_pages", y: "checkpoint_us", where: map[string]any{"nodes": nodes}, Chart: chart.Chart{
		Title: fmt.Sprintf("A checkpoint on %d nodes", nodes), X: chart.Axis{Label: "pages that the puts fall on", Log: true}, Y: chart.Axis{Label: "µs"}}})
}

func planCounting(p *plan) {
	nodes, accesses := p.sideNodes(), 4*p.sideOps()
	count := func(watch bool) *checkpoint.Counted {
		return simulate(p, "counting", nodes, p.Costs, func(ctx context.Context, c cluster.Config) (checkpoint.Counted, error) {
			return checkpoint.Count(ctx, c, accesses, watch)
		})
	}
	plain, watched := count(false), count(true)
	t := p.table("counting", fmt.Sprintf("Each of %d nodes makes %d puts and gets, and handlers count them by page", nodes, accesses),
		"pages", "time_us", "overhead_percent")
	t.row(func() []any { return []any{"plain", plain.Time.Microseconds(), 0.0} })
	t.row(func() []any {
		return []any{"counted", watched.Time.Microseconds(), percentOver(watched.Time, plain.Time)}
	})

	const shown = 16
	t = p.table("pages", "What node 0 counted on its most popular pages", "kind", "page", "accesses")
	for page := range shown {
		t.row(func() []any { return []any{"gets", page, watched.Nodes[0][page].Gets} })
		t.row(func() []any { return []any{"puts", page, watched.Nodes[0][page].Puts} })
	}
	t.plot(plot{x: "page", y: "accesses", Chart: chart.Chart{Title: "Accesses that node 0 counted", X: chart.Axis{Label: "page"}, Y: chart.Axis{Label: "accesses"}}})
}
