package model

import (
	"fmt"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/vtd"
)

//go:generate go tool mockgen -source dut/memory.go -destination memory_mock_test.go -package model_test -write_package_comment=false

// Memory is host memory that is kept outside the model, such as a dump that is
// read as it is needed. Unless its error is ErrUnbacked, the call of the unit
// during which that arose also returns it.
type Memory interface{ dut.Memory }

// ErrUnbacked is how a Memory says that nothing answers at an address.
var ErrUnbacked = dut.ErrUnbacked

// Option is a choice that is not a parameter of the hardware.
type Option func(*options)

type options struct {
	memory  Memory
	policy  vtd.Policy
	trace   Trace
	onStale func(Stale)
}

// WithMemory puts m in place of the unit's own memory, which starts as zeros.
func WithMemory(m Memory) Option { return func(o *options) { o.memory = m } }

// WithReplacement gives the IOTLB another policy than the RTL's, vtd.RoundRobin.
func WithReplacement(p vtd.Policy) Option { return func(o *options) { o.policy = p } }

// WithTrace has the unit tell t what it does.
func WithTrace(t Trace) Option { return func(o *options) { o.trace = t } }

// WithStaleCheck calls report for each request whose result depends on what the
// caches hold, because software changed a present entry and has not invalidated
// it. The check assumes caches of any size, and costs a full walk per request.
func WithStaleCheck(report func(Stale)) Option { return func(o *options) { o.onStale = report } }

func (o *options) validate() error {
	if o.policy > vtd.Random {
		return fmt.Errorf("the replacement policy is %v", o.policy)
	}
	return nil
}

func (u *Unit) remapOptions() vtd.Options {
	o := vtd.Options{Policy: u.options.policy}
	if u.options.trace.Turn != nil {
		o.OnEntry = u.traceEntry
	}
	if report := u.options.onStale; report != nil {
		o.OnStale = func(s vtd.Stale) { report(Stale{Index: u.link.Taken, Stale: s}) }
	}
	return o
}
