package study

import (
	"context"

	"github.com/aakit/aakit/explore/study/internal/unitcost"
)

var unitStudy = Study{
	Name:    "unit",
	Summary: "the unit's own costs, measured on the RTL, for the [unit] table of a file of costs",
	plan:    planUnit,
}

func planUnit(p *plan) {
	var measured unitcost.Cycles
	p.jobs = append(p.jobs, func(ctx context.Context) (err error) {
		measured, err = unitcost.Measure(ctx, p.RTL)
		return err
	})
	t := p.table("", "Cycles at the RTL's ports, less those of memory", "key", "measured", "in_costs")
	t.Assumptions = nil // cycles rest on no clock
	add := func(key string, measured *float64, given float64) {
		t.row(func() []any { return []any{key, *measured, given} })
	}
	given := p.Costs.Unit
	add("put_cycles", &measured.Put, given.PutCycles)
	add("get_cycles", &measured.Get, given.GetCycles)
	add("atomic_cycles", &measured.Atomic, given.AtomicCycles)
	add("atomic_gap_cycles", &measured.AtomicGap, given.AtomicGapCycles)
	add("publish_cycles", &measured.Publish, given.PublishCycles)
	add("walk_cycles", &measured.Walk, given.WalkCycles)
	add("beat_cycles", &measured.Beat, given.BeatCycles)
}
