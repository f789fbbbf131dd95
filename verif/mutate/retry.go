package mutate

import (
	"context"
	"slices"

	"github.com/aakit/aakit/spec"
)

// otherParams returns the units in which survivors are tried again. A line of the
// source serves every set of parameters, and some matter only with a narrow bus,
// a wide one, queues that fill soon, PASIDs of some width, or parity.
func (c Config) otherParams() []spec.Params {
	if !c.OtherParams {
		return nil
	}
	narrow := c.Params
	narrow.DataWidth, narrow.MaxPayload, narrow.FlushSlots, narrow.FaultRecords = 64, 4096, 3, 3
	narrow.ContextEntries, narrow.IOTLBSets, narrow.IOTLBWays, narrow.LargeEntries = 2, 2, 1, 2
	narrow.WalkEntries, narrow.Walkers, narrow.QueueDepth, narrow.GetDepth = 2, 2, 4, 4
	narrow.PASIDBits = min(narrow.PASIDBits, 8) // fewer than the smallest directory has room for
	narrow.Parity = 1

	wide := c.Params
	wide.DataWidth, wide.HAW, wide.IOVABits, wide.PASIDBits = 512, 52, 57, spec.MaxPASIDBits
	wide.IOTLBSets, wide.IOTLBWays, wide.WalkEntries, wide.Walkers, wide.GetDepth = 8, 2, 8, 4, 128
	return slices.DeleteFunc([]spec.Params{narrow, wide}, func(p spec.Params) bool { return p == c.Params })
}

// retry judges the survivors among results at other parameters, and marks those that die there.
func (c Config) retry(ctx context.Context, params spec.Params, results []Result) error {
	other, err := populationAt(params)
	if err != nil {
		return err
	}
	p := plan{population: other, chosen: func(Mutant) bool { return true }}
	var survivors []*Result
	for i, r := range results {
		if m, exists := other.counterpart(r.Mutant); exists && !r.Killed {
			p.built, survivors = append(p.built, m), append(survivors, &results[i])
		}
	}
	c.Params, c.flips = params, params.Parity != 0 && len(c.Cases) == 0
	fates, _, err := c.judge(ctx, p)
	for i, fate := range fates {
		if fate.Killed {
			*survivors[i] = Result{Mutant: survivors[i].Mutant, Killed: true, KilledBy: fate.KilledBy, KilledAt: params.String(), Failure: fate.Failure}
		}
	}
	return err
}
