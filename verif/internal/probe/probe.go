// Package probe holds the directed tests that no vector can express. A probe
// reacts to the ports cycle by cycle, or judges when something happened and
// not only what. docs/develop/checkers.md says how they run.
package probe

import (
	"fmt"
	"slices"

	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// Suite is the name that the probes share.
const Suite = "probes"

// Probe is one test.
type Probe struct {
	Name string // as SUITE/CASE
	Doc  string // the rule that it checks
	Logs int    // that the unit must have
	// Remaps and Scalable mark one that needs interrupt_remapping or pasid_bits.
	Remaps, Scalable bool
	Answers          bool // it needs answer_slots
	ATS              bool // it needs ats
	// Shell marks one that needs a shell, and Bare one that times or counts what a shell would change.
	Shell, Bare bool
	// Contends marks one in which a CPU breaks the unit's reservations.
	Contends bool
	// Stock marks a rule of docs/develop/rtl.md, which another implementation need not keep.
	Stock bool
	// Steady marks a probe that random stalls would blur.
	Steady bool

	harness sim_wrap.Options // what it needs of the harness, beyond the timing
	starts  int              // how many times it runs, each from another random state; 0 means once
	run     func(*timedRig)
}

// All returns every probe.
func All() []Probe {
	all := slices.Concat(
		progressProbes, backlogProbes, meetingProbes, orderProbes, atomicProbes, errorProbes, tableProbes, contextProbes, queueProbes, faultProbes, eventProbes, limitProbes,
		flushProbes, replyProbes, allocationProbes, resetProbes, registerProbes, cacheProbes, overlapProbes, rateProbes, burstProbes,
		streamProbes, remappingProbes, flagProbes, nestedProbes, deviceProbes, pagingProbes, shellProbes)
	for i := range all {
		all[i].Name = Suite + "/" + all[i].Name
	}
	return all
}

// Lacks says what a unit needs for the probe and does not have, or is empty.
func (p Probe) Lacks(unit spec.Params) string {
	switch {
	case unit.Logs < p.Logs:
		return fmt.Sprintf("needs logs >= %d", p.Logs)
	case p.Remaps && !unit.Remaps():
		return "needs interrupt_remapping = 1"
	case p.Scalable && !unit.Scalable():
		return "needs pasid_bits >= 1"
	case p.Answers && !unit.Answers():
		return "needs answer_slots >= 1"
	case p.ATS && !unit.DeviceTLBs():
		return "needs ats = 1"
	case p.Shell && !unit.HasShell():
		return "needs --shell"
	case p.Bare && unit.HasShell():
		return "needs the unit without a shell"
	case (p.Contends || p.harness.NoExclusives) && unit.IsSoleMaster():
		return "needs shell_sole_master = 0"
	}
	return ""
}

// Violation is a check that failed.
type Violation struct {
	File    string // the probe's source, from the root of the repository
	Line    int
	Summary string
	Cycle   uint64
	Broken  *sim_wrap.Failure // if it was a monitor's check, and not the probe's
}

func (v *Violation) Error() string { return fmt.Sprintf("%s:%d: %s", v.File, v.Line, v.Summary) }

// Tally counts what a run did.
type Tally struct {
	Requests, Checks int
	Cycles           uint64
}

// Run starts a unit with the options of a timing, and probes it. A failed check is a *Violation.
func (p Probe) Run(start func(sim_wrap.Options) (*sim_wrap.Unit, error), o sim_wrap.Options) (sum Tally, err error) {
	o.Latency, o.ResetCycles = p.harness.Latency, p.harness.ResetCycles
	o.NoExclusives, o.OneBadBeat, o.EmptyLastBeat = p.harness.NoExclusives, p.harness.OneBadBeat, p.harness.EmptyLastBeat
	for n := 0; n < max(1, p.starts) && err == nil; n++ {
		r := &timedRig{Rig: new(rig.Rig), seed: o.Seed}
		o.Trace = r.observe
		err = r.play(start, o, p.run)
		sum = Tally{sum.Requests + r.Requests, sum.Checks + r.checks, sum.Cycles + r.now}
		o.Seed++
	}
	return sum, err
}
