package race

import (
	"bytes"

	"github.com/aakit/aakit/internal/sparse"
	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

// OnModel returns the golden model as a unit that does all its work in the
// cycle in which it is given it. That is one of the outcomes a race allows, so
// a race that fails here is itself at fault.
func OnModel(p spec.Params) (Unit, error) {
	u := &instant{params: p, hear: func(sim_wrap.Event) {}}
	return u, u.Reset()
}

type instant struct {
	*model.Unit
	params spec.Params
	memory sparse.Backing // which outlives a reset
	hear   func(sim_wrap.Event)

	cycle    uint64
	timedOut bool // a flush has, in this cycle
	out      dut.Output
}

func (u *instant) Reset() (err error) {
	u.cycle++
	u.Unit, err = model.New(u.params, model.WithMemory(&u.memory), model.WithTrace(model.Trace{
		Turn: u.turn,
		Release: func(_ uint64, _ int, status spec.FlushStatus) {
			u.timedOut = u.timedOut || status == spec.FlushTimedOut
		},
	}))
	return err
}

func (u *instant) Listen(hear func(sim_wrap.Event)) { u.hear = hear }
func (u *instant) Stall(string, uint64) error       { return nil }
func (u *instant) Quiesce() (*dut.Output, error)    { return u.Settle() }

func (u *instant) Advance(cycles uint64) error {
	u.cycle += cycles
	return nil
}

func (u *instant) Send(tlp []byte) error {
	u.transfer("rx_req", 0, 0)
	return u.tick(u.Unit.Send(tlp))
}

func (u *instant) WriteReg(offset uint32, size int, value uint64) error {
	return u.tick(u.Unit.WriteReg(offset, size, value))
}

func (u *instant) Settle() (*dut.Output, error) {
	out := u.out
	out.Cycle, u.out = u.cycle, dut.Output{}
	return &out, nil
}

func (u *instant) transfer(channel string, addr uint64, size int) {
	u.hear(sim_wrap.Event{Channel: channel, Cycle: u.cycle, Offered: u.cycle, Addr: addr, Bytes: size, First: true, Last: true})
}

func (u *instant) turn(t *model.Turn) {
	switch {
	case t.TLP.Type.IsPosted():
		u.transfer("posted_done", 0, 0)
	case t.Fault == spec.FaultNone && t.Outcome.ReachesMemory() && !t.TLP.ZeroLength():
		u.transfer("ar", t.Addr, t.TLP.OperandBytes())
		u.transfer("r", 0, 0)
	}
}

// tick ends the cycle in which the model was given something, unless that failed.
func (u *instant) tick(failed error) error {
	if failed != nil {
		return failed
	}
	out, err := u.Unit.Settle()
	if err != nil {
		return err
	}
	for _, w := range out.Writes {
		w.Cycle = u.cycle
		u.out.Writes = append(u.out.Writes, w)
	}
	for _, irq := range out.Interrupts {
		irq.Cycle = u.cycle
		u.out.Interrupts = append(u.out.Interrupts, irq)
	}
	fresh := len(u.out.Completions)
	for _, c := range out.Completions {
		u.out.Completions = append(u.out.Completions, dut.Completion{TLP: bytes.Clone(c.TLP)})
	}
	if u.timedOut { // the model lets no time pass for that
		var limit uint64
		limit, err = u.ReadReg(spec.RegWaitLimit, 4)
		u.cycle, u.timedOut = u.cycle+limit, false
	}
	for i := fresh; i < len(u.out.Completions); i++ {
		u.out.Completions[i].Cycle = u.cycle
		u.transfer("tx_cpl", 0, 0)
	}
	u.cycle++
	return err
}
