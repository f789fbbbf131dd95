package study

import (
	"context"

	"github.com/aakit/aakit/explore/study/internal/nicperf"
	"github.com/aakit/aakit/internal/chart"
	"github.com/aakit/aakit/model/cluster"
)

var nicStudy = Study{
	Name:     "nic",
	Summary:  "puts through a NIC that is offloaded, programmable, or run by the host's kernel",
	defaults: Options{Ops: 512, Variants: []string{string(cluster.Offload), string(cluster.Programmable), string(cluster.OnHost)}},
	maxTotal: 1 << 14,
	plan:     planNIC,
}

func planNIC(p *plan) {
	t := p.table("", "Plain puts between two nodes",
		"processing", "bytes", "latency_us", "origin_cpu_ns", "target_cpu_ns", "gbit_per_s", "messages_per_s", "overlap_percent")
	for _, processing := range p.Variants {
		costs := p.Costs
		costs.NIC.Processing = cluster.Processing(processing)
		for _, size := range []int{8, 64, 512, 4096, 32 << 10, 256 << 10} {
			r := simulate(p, processing, 2, costs, func(ctx context.Context, c cluster.Config) (nicperf.Result, error) {
				const longPut = 16 << 10 // streams of longer ones are cut to the same bytes
				return nicperf.Run(ctx, c, size, max(1, p.Ops/max(1, size/longPut)))
			})
			t.row(func() []any {
				return []any{processing, size, r.Latency.Microseconds(), r.OriginCPU.Nanoseconds(), r.TargetCPU.Nanoseconds(),
					8 * float64(size) / r.Gap.Nanoseconds(), 1 / r.Gap.Seconds(), 100 * r.Overlap}
			})
		}
	}
	draw := func(name, column, title string, y chart.Axis) {
		t.plot(plot{name: name, x: "bytes", y: column, Chart: chart.Chart{Title: title, X: chart.Axis{Label: "bytes of each put", Log: true}, Y: y}})
	}
	draw("", "latency_us", "Latency", chart.Axis{Label: "µs, one way", Log: true})
	draw("cpu", "origin_cpu_ns", "Work of the origin's core", chart.Axis{Label: "ns for each put", Log: true})
	draw("bandwidth", "gbit_per_s", "Bandwidth", chart.Axis{Label: "Gb/s of payload"})
	draw("rate", "messages_per_s", "Message rate", chart.Axis{Label: "puts a second", Log: true})
	draw("overlap", "overlap_percent", "Overlap with computation", chart.Axis{Label: "% of a put's time hidden"})
}
