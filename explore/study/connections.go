package study

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/aakit/aakit/explore/study/internal/traffic"
	"github.com/aakit/aakit/internal/chart"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/model/cluster/connect"
)

var connectionsStudy = Study{
	Name:    "connections",
	Summary: "connecting every pair at the start, on demand, or when datagrams pass a threshold",
	defaults: Options{Nodes: []int{10, 100, 1000, 10000}, Ops: 3,
		Variants: []string{"static", "on-demand", "dynamic-ud", "dynamic-cm", "partial-ud", "partial-cm"}},
	maxNodes: maxLiveNodes, maxTotal: 1 << 20,
	plan: func(p *plan) {
		c := connectionsPlan{p, semaphore.NewWeighted(maxLiveNodes)}
		c.planPatterns()
		c.planRunLengths()
		c.planShortcut()
	},
}

var connectionSchemes = map[string]connect.Config{
	"static":     {Scheme: connect.Static},
	"on-demand":  {Scheme: connect.OnDemand},
	"dynamic-ud": {Scheme: connect.Dynamic},
	"dynamic-cm": {Scheme: connect.Dynamic, Manager: true},
	"partial-ud": {Scheme: connect.Partial},
	"partial-cm": {Scheme: connect.Partial, Manager: true},
}

const (
	// maxDenseNodes is the largest cluster in which a packet for every pair is simulated.
	maxDenseNodes = 256
	// maxDenseMessages limits all-to-all over all its steps.
	maxDenseMessages = 1 << 21
	// maxLiveNodes limits the simulations that run at once, on however many
	// cores, because a node takes about 50 KB.
	maxLiveNodes = 20000
)

type connectionsPlan struct {
	*plan
	liveNodes *semaphore.Weighted
}

func (p connectionsPlan) traffic(name string, nodes int, costs cluster.Costs, o traffic.Options) *traffic.Result {
	return simulate(p.plan, fmt.Sprintf("%s with %s", o.Pattern, name), nodes, costs, func(ctx context.Context, c cluster.Config) (traffic.Result, error) {
		if err := p.liveNodes.Acquire(ctx, int64(nodes)); err != nil {
			return traffic.Result{}, err
		}
		defer p.liveNodes.Release(int64(nodes))
		return traffic.Run(ctx, c, o)
	})
}

func (p connectionsPlan) fitsAllToAll(nodes int) bool {
	return nodes <= maxDenseNodes && nodes*(nodes-1)*p.Ops <= maxDenseMessages
}

func (p connectionsPlan) planPatterns() {
	title := fmt.Sprintf("Patterns of traffic (steps: %d, threshold: %d)", p.Ops, p.Costs.Connection.Threshold)
	if slices.Max(p.Nodes) > maxDenseNodes {
		title += fmt.Sprintf("; above %d nodes all-to-all is left out, and the start's handshakes are charged but not sent", maxDenseNodes)
	}
	if slices.ContainsFunc(p.Nodes, func(nodes int) bool { return nodes <= maxDenseNodes && !p.fitsAllToAll(nodes) }) {
		title += fmt.Sprintf("; all-to-all is left out where it would send over %d messages", maxDenseMessages)
	}
	t := p.table("", title, "scheme", "pattern", "nodes", "connections_per_process", "most_connections",
		"memory_mb", "connection_mb", "buffer_mb", "datagram_mb", "startup_us", "run_us", "datagram_percent", "resent")
	for _, pattern := range []traffic.Pattern{traffic.Stencil, traffic.Collective, traffic.AllToAll} {
		for _, nodes := range p.Nodes {
			if pattern == traffic.AllToAll && !p.fitsAllToAll(nodes) {
				continue
			}
			for _, scheme := range p.Variants {
				o := traffic.Options{Config: connectionSchemes[scheme], Pattern: pattern, Steps: p.Ops}
				o.Shortcut = nodes > maxDenseNodes
				r := p.traffic(scheme, nodes, p.Costs, o)
				t.row(func() []any {
					s, mb := r.Total, 1/float64(nodes<<10)
					return []any{scheme, string(pattern), nodes, float64(s.Connections) / float64(nodes), r.MostConnections,
						mb * (s.ContextKB + s.BuffersKB + s.DatagramKB), mb * s.ContextKB, mb * s.BuffersKB, mb * s.DatagramKB,
						r.StartUp.Microseconds(), r.Run.Microseconds(), 100 * float64(s.ByDatagram) / float64(s.ByDatagram+s.ByConnection), s.Resent}
				})
			}
		}
	}
	draw := func(name, column, title, unit string) {
		t.plot(plot{name: name, x: "nodes", y: column, where: map[string]any{"pattern": string(traffic.Collective)}, Chart: chart.Chart{
			Title: title, X: nodesAxis, Y: chart.Axis{Label: unit, Log: true}}})
	}
	draw("", "memory_mb", "Memory after collective traffic", "MB for each process")
	draw("startup", "startup_us", "Start-up", "µs")
}

// planRunLengths finds how long a run must be for its connections to pay.
func (p connectionsPlan) planRunLengths() {
	nodes := p.withRTL(min(p.Nodes[0], 8))
	t := p.table("length", fmt.Sprintf("Longer runs of the stencil on %d nodes", nodes), "scheme", "steps", "startup_us", "run_us", "total_us")
	add := func(name string, config connect.Config, costs cluster.Costs, steps int) {
		r := p.traffic(name, nodes, costs, traffic.Options{Config: config, Pattern: traffic.Stencil, Steps: steps})
		t.row(func() []any {
			return []any{name, steps, r.StartUp.Microseconds(), r.Run.Microseconds(), (r.StartUp + r.Run).Microseconds()}
		})
	}
	for _, times := range []int{1, 8, 64, 512} {
		steps := times * p.sideOps()
		for _, scheme := range p.Variants {
			add(scheme, connectionSchemes[scheme], p.Costs, steps)
		}
		never := p.Costs
		never.Connection.Threshold = 4 * steps // all four neighbours may be one node
		add("datagrams", connect.Config{Scheme: connect.Dynamic}, never, steps)
	}
	t.plot(plot{x: "steps", y: "total_us", Chart: chart.Chart{
		Title: fmt.Sprintf("Start-up and stencil on %d nodes", nodes), X: chart.Axis{Label: "steps", Log: true}, Y: chart.Axis{Label: "µs", Log: true}}})
}

// planShortcut shows, for the costs given, how well the large clusters' start-up is charged.
func (p connectionsPlan) planShortcut() {
	schemes := slices.DeleteFunc(slices.Clone(p.Variants), func(name string) bool {
		scheme := connectionSchemes[name].Scheme
		return scheme != connect.Static && scheme != connect.Partial
	})
	if len(schemes) == 0 {
		return
	}
	nodes := p.withRTL(min(slices.Max(p.Nodes), 16))
	t := p.table("shortcut", fmt.Sprintf("Start-up of %d nodes, with the handshakes sent and only charged", nodes), "scheme", "sent_us", "charged_us", "error_percent")
	for _, scheme := range schemes {
		o := traffic.Options{Config: connectionSchemes[scheme], Pattern: traffic.Stencil}
		sent := p.traffic(scheme, nodes, p.Costs, o)
		o.Shortcut = true
		charged := p.traffic(scheme, nodes, p.Costs, o)
		t.row(func() []any {
			return []any{scheme, sent.StartUp.Microseconds(), charged.StartUp.Microseconds(), percentOver(charged.StartUp, sent.StartUp)}
		})
	}
}
