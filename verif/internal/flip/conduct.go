package flip

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

// conduct is what a unit put out in one trial. A trial repeats cycle for cycle, so that of a
// sound unit, which agrees with the model, says what a damaged one may do before it stops.
type conduct struct {
	sent      map[string][]sim_wrap.Event // by channel, without their times
	stoppedAt uint64                      // 0 if it did not
	answers   []int                       // to register accesses since then
	probed    bool                        // those are no longer the case's
	cycles    uint64
}

var outputChannels = []string{"ar", "aw", "w", "tx_cpl", "tx_msg", "irq", "posted_done", "reg_r", "error"}

func (c *conduct) hear(e sim_wrap.Event) {
	stopped := c.stoppedAt != 0
	switch {
	case e.Channel == "parity_error":
		c.stoppedAt = e.Cycle
	case c.probed && (e.Channel == "reg_r" || e.Channel == "reg_b"):
		c.answers = append(c.answers, e.Resp)
	case stopped && e.Channel == "w" && e.Offered >= c.stoppedAt && e.Bytes == 0: // it only ends a burst
	case stopped && e.Channel == "reg_r" && e.Resp == spec.RespSlvErr:
	case slices.Contains(outputChannels, e.Channel):
		e.Cycle, e.Offered = 0, 0
		c.sent[e.Channel] = append(c.sent[e.Channel], e)
	}
}

// follows returns an error unless each channel carried what it did in the sound run, or after a stop the start of that.
func (c *conduct) follows(sound *conduct) error {
	for _, channel := range slices.Sorted(maps.Keys(c.sent)) {
		got, want := c.sent[channel], sound.sent[channel]
		for i, e := range got {
			if i == len(want) || e != want[i] {
				return fmt.Errorf("transfer %d on %s is %+v, where a sound unit has %+v", i, channel, e, want[i:min(i+1, len(want))])
			}
		}
	}
	if c.stoppedAt == 0 && c.cycles != sound.cycles {
		return fmt.Errorf("the run takes %d cycles, where a sound unit takes %d", c.cycles, sound.cycles)
	}
	return nil
}

var errStopped = errors.New("the unit has stopped")

// stoppable ends a cross-check with errStopped as soon as it would read anything of a unit that has stopped.
type stoppable struct {
	dut.Unit
	*conduct
}

func (u stoppable) Settle() (*dut.Output, error) {
	out, err := u.Unit.Settle()
	return out, cmp.Or(err, u.checkStop())
}

func (u stoppable) ReadReg(offset uint32, size int) (uint64, error) {
	value, err := u.Unit.ReadReg(offset, size)
	return value, cmp.Or(err, u.checkStop())
}

// checkStop first sees that software can tell the stop, and is given nothing from RAM.
func (u stoppable) checkStop() error {
	if u.stoppedAt == 0 {
		return nil
	}
	u.probed = true
	for _, a := range []struct {
		offset uint32
		write  bool
		answer int
	}{
		{spec.RegAACtl, true, spec.RespSlvErr},
		{spec.RegAllocate, false, spec.RespOkay},
		{spec.RegMalformed, false, spec.RespSlvErr},
		{spec.FaultRecordBase, false, spec.RespSlvErr},
		{spec.LogReg(0, spec.LogCtl), false, spec.RespSlvErr},
	} {
		u.answers = nil
		if a.write {
			_ = u.Unit.WriteReg(a.offset, 4, 0) // Settle returns its error too
		} else {
			_, _ = u.Unit.ReadReg(a.offset, 4)
		}
		if _, err := u.Unit.Settle(); err != nil {
			return err
		} else if !slices.Equal(u.answers, []int{a.answer}) {
			return broken(fmt.Errorf("after the stop, the access %+v is answered %v", a, u.answers))
		}
	}
	if ctl, err := u.Unit.ReadReg(spec.RegAACtl, 4); err != nil || !spec.AACtlStopped.IsSet(ctl) {
		return cmp.Or(err, broken(errors.New("parity_error is high, and AA_CTL.STOPPED is not")))
	}
	return errStopped
}
