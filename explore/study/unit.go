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
	var costs []unitcost.Cost
	p.jobs = append(p.jobs, func(ctx context.Context) (err error) {
		costs, err = unitcost.Measure(ctx, p.RTL, p.Costs.Unit)
		return err
	})
	t := p.table("", "Cycles at the RTL's ports, less those of memory", "key", "measured", "in_costs")
	t.Assumptions = nil // cycles rest on no clock
	t.rowsOf(func() (rows [][]any) {
		for _, c := range costs {
			rows = append(rows, []any{c.Key, c.Measured, c.Charged})
		}
		return rows
	})
}
