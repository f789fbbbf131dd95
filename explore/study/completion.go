package study

import (
	"context"
	"fmt"
	"slices"

	"github.com/aakit/aakit/explore/study/internal/delivery"
	"github.com/aakit/aakit/internal/chart"
	"github.com/aakit/aakit/model/cluster"
	"github.com/aakit/aakit/spec"
)

var completionStudy = Study{
	Name:     "completion",
	Summary:  "knowing that a transfer is whole when its packets overtake, and mailboxes for many senders",
	defaults: Options{Nodes: []int{4, 16, 64, 256}, Ops: 64, Variants: delivery.Variants},
	maxNodes: 1024, maxTotal: 1 << 17,
	plan: func(p *plan) {
		// The study is about reordering, which the default of one path does not have.
		if p.Costs.Network.Paths == 1 {
			p.Costs.Network.Paths = 4
		}
		transfers, mailboxes := p.chosenOf(delivery.TransferVariants), p.chosenOf(delivery.MailboxVariants)
		completionSizes(p, transfers)
		completionPaths(p, transfers)
		mailboxSenders(p, mailboxes)
		mailboxFull(p, mailboxes)
	},
}

func (p *plan) chosenOf(variants []string) []string {
	return slices.DeleteFunc(slices.Clone(variants), func(name string) bool { return !slices.Contains(p.Variants, name) })
}

func (p *plan) transfers(variant string, costs cluster.Costs, count, size int) *delivery.TransferResult {
	return simulate(p, variant, p.sideNodes(), costs, func(ctx context.Context, c cluster.Config) (delivery.TransferResult, error) {
		count := max(1, count/max(1, size/(2*spec.PageSize))) // streams of longer ones are cut to the same bytes
		return delivery.Transfers(ctx, c, delivery.Options{Variant: variant, Count: count, MinBytes: size, MaxBytes: size})
	})
}

var untilKnownAxis = chart.Axis{Label: "µs until the receiver knows"}

func completionSizes(p *plan, variants []string) {
	senders, paths := p.sideNodes()-1, p.Costs.Network.Paths
	t := p.table("", fmt.Sprintf("Transfers to node 0 from %d more over %d paths: one at a time, and streamed into %d buffers each", senders, paths, delivery.Buffers),
		"variant", "bytes", "latency_us", "sender_us", "gbit_per_s", "receiver_cpu_ns", "early_percent", "interrupts")
	for _, size := range []int{64, 512, 4096, 32 << 10} {
		for _, variant := range variants {
			r := p.transfers(variant, p.Costs, p.Ops, size)
			t.row(func() []any {
				return []any{variant, size, r.Latency.Microseconds(), r.SenderTime.Microseconds(), 8 * float64(size) * r.PerSecond / 1e9,
					r.ReceiverWork.Nanoseconds(), 100 * r.EarlyShare, r.Interrupts}
			})
		}
	}
	bytesAxis := chart.Axis{Label: "bytes of each transfer", Log: true}
	t.plot(plot{x: "bytes", y: "latency_us", Chart: chart.Chart{Title: fmt.Sprintf("One transfer over %d paths", paths), X: bytesAxis, Y: untilKnownAxis}})
	t.plot(plot{name: "bandwidth", x: "bytes", y: "gbit_per_s",
		Chart: chart.Chart{Title: fmt.Sprintf("Streamed transfers over %d paths", paths), X: bytesAxis, Y: chart.Axis{Label: "Gb/s of payload"}}})
}

func completionPaths(p *plan, variants []string) {
	const size = spec.PageSize
	t := p.table("paths", fmt.Sprintf("Transfers of %d bytes on other numbers of paths", size), "variant", "paths", "latency_us", "early_percent")
	for _, paths := range []int{1, 2, 4, 8, 16} {
		costs := p.Costs
		costs.Network.Paths = paths
		for _, variant := range variants {
			r := p.transfers(variant, costs, p.sideOps(), size)
			t.row(func() []any { return []any{variant, paths, r.Latency.Microseconds(), 100 * r.EarlyShare} })
		}
	}
	t.plot(plot{x: "paths", y: "early_percent",
		Chart: chart.Chart{Title: "Completions seen before their bytes", X: chart.Axis{Label: "paths", Log: true}, Y: chart.Axis{Label: "% of transfers"}}})
}

func (p *plan) messages(variant string, nodes, count, size int, o delivery.MailboxOptions) *delivery.MailboxResult {
	o.Options, o.MaxPayload = delivery.Options{Variant: variant, Count: count, MinBytes: size, MaxBytes: size}, p.RTL.Params().MaxPayload
	return simulate(p, "mailbox "+variant, nodes, p.Costs, func(ctx context.Context, c cluster.Config) (delivery.MailboxResult, error) {
		return delivery.Messages(ctx, c, o)
	})
}

const shortMessage, longMessage = 32, 1000

func mailboxSenders(p *plan, variants []string) {
	t := p.table("mailbox", fmt.Sprintf("Messages to node 0 from all others over %d paths: one at a time, and %d streamed by each", p.Costs.Network.Paths, p.Ops),
		"variant", "nodes", "bytes", "latency_us", "messages_per_s", "remote_ops_per_message", "receiver_cpu_ns", "memory_kib", "interrupts")
	for _, size := range []int{shortMessage, longMessage} {
		for _, nodes := range p.Nodes {
			for _, variant := range variants {
				r := p.messages(variant, nodes, p.Ops, size, delivery.MailboxOptions{})
				t.row(func() []any {
					return []any{variant, nodes, size, r.Latency.Microseconds(), r.PerSecond, r.RemoteOps, r.ReceiverWork.Nanoseconds(), float64(r.MemoryBytes) / 1024, r.Interrupts}
				})
			}
		}
	}
	draw := func(name, column string, size int, y chart.Axis) {
		t.plot(plot{name: name, x: "nodes", y: column, where: map[string]any{"bytes": size},
			Chart: chart.Chart{Title: fmt.Sprintf("A mailbox for messages of %d bytes", size), X: nodesAxis, Y: y}})
	}
	draw("", "latency_us", shortMessage, untilKnownAxis)
	draw("rate", "messages_per_s", shortMessage, chart.Axis{Label: "messages a second"})
	draw("memory", "memory_kib", longMessage, chart.Axis{Label: "KiB at the receiver", Log: true})
}

func mailboxFull(p *plan, variants []string) {
	nodes := p.sideNodes()
	t := p.table("mailbox-full", fmt.Sprintf("Messages of %d bytes to a slower receiver, on %d nodes", longMessage, nodes),
		"variant", "receiver_delay_ns", "messages_per_s", "waits", "bystander_get_us")
	for _, delay := range []int{0, 250, 1000} {
		for _, variant := range variants {
			r := p.messages(variant, nodes, p.sideOps(), longMessage, delivery.MailboxOptions{Delay: cluster.Time(delay) * cluster.Nanosecond, Bystander: true})
			t.row(func() []any { return []any{variant, delay, r.PerSecond, r.Waits, r.BystanderGet.Microseconds()} })
		}
	}
}
