package verif

import (
	"slices"
	"strings"
	"testing"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/rtlgen"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

func TestAnObserverFollowsEveryKindOfJob(t *testing.T) {
	p := spec.Defaults()
	rtl := GeneratedRTL(rtlgen.Options{Params: p})
	defer rtl.Close()
	type seen struct{ severalUnits, reset, wrapped bool }
	races := Races(1, RaceThemes)
	for _, c := range []struct {
		job  Job
		want seen
	}{
		{rig.Value(CollectOne(p, "smoke/put-get")), seen{wrapped: true}},
		{races[slices.IndexFunc(races, func(j Job) bool { return strings.HasSuffix(j.Name, "reset") })], seen{reset: true}},
		{probes(p, "probes/power-on-counters")[0], seen{severalUnits: true}},
	} {
		var got seen
		units, transfers := 0, 0
		result := rig.Value(Trial{Job: c.job, RTL: rtl, Timing: Steady, Observers: []Observer{{
			Start: func(o *sim_wrap.Options) {
				units++
				o.OnReset = func() { got.reset = true }
			},
			Transfer: func(sim_wrap.Event) { transfers++ },
			Wrap: func(unit dut.Unit) dut.Unit {
				got.wrapped = true
				return unit
			},
		}}}.Run(t.Context()))
		if got.severalUnits = units > 1; result.Status != Pass || got != c.want || transfers == 0 {
			t.Errorf("%s: %s with %+v and %d transfers: %v", c.job.Name, result.Status, got, transfers, result.Failure)
		}
	}
}
