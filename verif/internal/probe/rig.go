package probe

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

// folder is where the probes' sources lie in the repository.
const folder = "verif/internal/probe"

// patience is the cycles that a probe waits for what must happen.
const patience = 50_000

// rig is what a probe is written against. Its methods return no error: the
// first one unwinds the probe, and play returns it.
type rig struct {
	Tally
	p    spec.Params
	seed uint64
	// Two views of one unit. The first waits for it to be quiet, and the second does not.
	calm, racing *sim_wrap.Unit
	system
	model dut.Unit // only after addModel

	// What has happened since the last forget.
	transfers   map[string][]sim_wrap.Event // by channel
	answers     map[uint16]answer           // the latest for each tag
	completions [][]byte
	interrupts  []dut.Interrupt
}

type answer struct {
	pcie_tlp.TLP
	cycle uint64
}

// unwind carries an error from a rig's method up to play.
type unwind struct{ error }

func (r *rig) play(start func(sim_wrap.Options) (*sim_wrap.Unit, error), o sim_wrap.Options, run func(*rig)) (err error) {
	unit, err := start(o)
	if err != nil {
		return r.blame(err)
	}
	defer func() { err = r.blame(sim_wrap.Finish(unit, err)) }()
	defer func() {
		if stop := recover(); stop != nil {
			u, ok := stop.(unwind)
			if !ok {
				panic(stop)
			}
			err = u.error
		}
	}()
	r.p, r.calm, r.racing = unit.Params(), unit, unit.Racing()
	r.transfers, r.answers = map[string][]sim_wrap.Event{}, map[uint16]answer{}
	r.settle()
	r.newSystem(unit, host.PoolBase)
	run(r)
	r.settle()
	return nil
}

// must ends the probe if the harness has returned an error.
func (r *rig) must(err error) {
	if err != nil {
		panic(unwind{r.blame(err)})
	}
}

// blame places an error that is the RTL's fault at the current line of the probe.
func (r *rig) blame(err error) error {
	broken, ok := errors.AsType[*sim_wrap.Failure](err)
	if !ok {
		return err
	}
	v := r.violation(broken.Error())
	v.Broken = broken
	return v
}

// expect fails the probe unless ok. The text says what went wrong.
func (r *rig) expect(ok bool, format string, args ...any) {
	if r.Checks++; !ok {
		panic(unwind{r.violation(fmt.Sprintf(format, args...))})
	}
}

// violation is placed at the innermost line being executed that is not part of the rig.
func (r *rig) violation(summary string) *Violation {
	for depth := 0; ; depth++ {
		_, file, line, _ := runtime.Caller(depth)
		if file = path.Base(file); file != "rig.go" && file != "system.go" {
			return &Violation{File: path.Join(folder, file), Line: line, Summary: summary, Cycle: r.Cycles}
		}
	}
}

func (r *rig) observe(e sim_wrap.Event) {
	r.transfers[e.Channel] = append(r.transfers[e.Channel], e)
}

func (r *rig) collect(view *sim_wrap.Unit) {
	out, err := view.Settle()
	r.must(err)
	r.Cycles, r.interrupts = out.Cycle, append(r.interrupts, out.Interrupts...)
	for _, c := range out.Completions {
		a := answer{cycle: c.Cycle}
		tlp := slices.Clone(c.TLP)
		r.must(a.DecodePort(tlp))
		r.answers[a.Tag], r.completions = a, append(r.completions, tlp)
	}
}

// settle runs to a quiet point.
func (r *rig) settle() { r.collect(r.calm) }

// forget settles, and starts the lists of what has happened afresh.
func (r *rig) forget() {
	r.settle()
	clear(r.transfers)
	clear(r.answers)
	r.completions, r.interrupts = nil, nil
}

// wait lets cycles pass, if any, and brings the lists up to date.
func (r *rig) wait(cycles int) {
	r.must(r.racing.Advance(uint64(cycles)))
	r.collect(r.racing)
}

// until waits for a condition, which it tests every few cycles.
func (r *rig) until(what string, holds func() bool) {
	const step = 4
	r.wait(0)
	for start := r.Cycles; !holds() && r.Cycles < start+patience; {
		r.wait(step)
	}
	r.expect(holds(), "after %d cycles, there is no sign of %s", patience, what)
}

// count is the number of transfers on a channel.
func (r *rig) count(channel string) int { return len(r.transfers[channel]) }

// last is the cycle of the latest transfer on a channel.
func (r *rig) last(channel string) uint64 {
	n := r.count(channel)
	r.expect(n > 0, "nothing has moved on %s", channel)
	return r.transfers[channel][n-1].Cycle
}

// before counts the transfers on a channel that came before a cycle.
func (r *rig) before(channel string, cycle uint64) (n int) {
	for n < r.count(channel) && r.transfers[channel][n].Cycle < cycle {
		n++
	}
	return n
}

// hold stalls channels for as long as one call can, which is longer than any step of a probe.
func (r *rig) hold(channels ...string) { r.stall(dut.MaxStall, channels) }

func (r *rig) release() { r.stall(0, dut.StallChannels()) }

func (r *rig) stall(cycles uint64, channels []string) {
	for _, channel := range channels {
		r.must(r.racing.Stall(channel, cycles))
	}
}

// read and write access a register without waiting for the unit to be quiet.

func (r *rig) read(offset uint32, size int) uint64 {
	value, err := r.racing.ReadReg(offset, size)
	r.must(err)
	r.wait(0)
	return value
}

func (r *rig) write(offset uint32, size int, value uint64) {
	r.must(r.racing.WriteReg(offset, size, value))
	r.wait(0)
}

// post starts a register write, and takes no time.
func (r *rig) post(offset uint32, size int, value uint64) {
	r.must(r.racing.PostWrite(offset, size, value))
}

// send queues a request on the link, and takes no time.
func (r *rig) send(t pcie_tlp.TLP) pcie_tlp.TLP {
	r.Requests++
	r.must(r.racing.Send(t.Bytes()))
	if r.model != nil {
		r.must(r.model.Send(t.Bytes()))
	}
	return t
}

// answered reports whether a request has had a completion.
func (r *rig) answered(request pcie_tlp.TLP) bool {
	_, ok := r.answers[request.Tag]
	return ok
}

// ends expects a request's completion to have come, with a status.
func (r *rig) ends(request pcie_tlp.TLP, status spec.Status) answer {
	a, ok := r.answers[request.Tag]
	r.expect(ok, "%v has no completion", request)
	r.expect(a.Status == status, "%v ends with %v, not %v", request, a.Status, status)
	return a
}
