package vectors

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/aakit/aakit/model/dut"
)

// Unmet is the error of an expectation that does not hold.
type Unmet struct {
	Want Step
	// Got is the expectation that would have held, or for ExpectQuiet one that
	// would claim what is left. It is a Note if the unit sent nothing of the kind.
	Got   Step
	Cycle uint64
	// Reason, if set, says what is wrong in place of Want and Got. It serves
	// checks that no step can state.
	Reason string
}

func (u *Unmet) Error() string {
	switch {
	case u.Reason != "":
		return u.Reason
	case u.Got.Op == Note:
		return fmt.Sprintf("%.200s does not hold: none was sent", u.Want)
	}
	return fmt.Sprintf("%.200s does not hold: found %.200s", u.Want, u.Got)
}

// Player applies steps to a unit and checks their expectations.
type Player struct {
	// OnQuiet, if set, is given what the unit put out before each quiet point,
	// ahead of the step that made it wait. It must not call the unit before it
	// has finished with out.
	OnQuiet func(out *dut.Output) error

	unit      dut.Unit
	input     Op  // TLP or RegWrite, if the unit has had one since it was last quiet
	burst     int // TLPs since then
	cycle     uint64
	unclaimed unclaimed
	buf       []byte
}

// NewPlayer plays on a unit that is fresh from reset.
func NewPlayer(unit dut.Unit) *Player { return &Player{unit: unit} }

// Play runs a whole case on a unit that is fresh from reset.
func Play(c *Case, unit dut.Unit) error {
	p := NewPlayer(unit)
	if err := c.Steps(unit.Params(), p.Apply); err != nil {
		return err
	}
	return p.Settle()
}

// Apply takes one step, and is a Sink. If an expectation does not hold, the
// error is an *Unmet, and play may go on.
func (p *Player) Apply(s Step) error {
	if p.SettlesBefore(s.Op) {
		if err := p.Settle(); err != nil {
			return err
		}
	}
	switch s.Op {
	case TLP:
		p.input = TLP
		p.burst++
		return p.unit.Send(s.Data)
	case MemWrite:
		return p.unit.WriteMem(s.Addr, s.Data)
	case MemFail:
		return p.unit.FailMem(s.failure())
	case MemHeal:
		return p.unit.HealMem()
	case RegWrite:
		p.input = RegWrite
		return p.unit.WriteReg(uint32(s.Addr), int(s.Size), s.Value)
	case ExpectMem:
		return p.expectMem(s)
	case ExpectReg:
		return p.expectReg(s)
	case ExpectCpl, ExpectMsg, ExpectIRQ, ExpectQuiet:
		return p.claim(s)
	}
	return cmp.Or(s.Check(), s.Op.CheckIn(false))
}

// maxBurst bounds how much output piles up between quiet points. A pause changes
// no result that §order fixes, even if WAIT_LIMIT runs out in it.
const maxBurst = 1 << 16

// SettlesBefore reports whether the unit must first become quiet if the next
// step is of this kind. Only a TLP may follow a TLP at once.
func (p *Player) SettlesBefore(next Op) bool {
	if p.input == TLP && next == TLP {
		return p.burst >= maxBurst
	}
	return p.input != Note && next != Note
}

// Settle runs the unit until it is quiet. Call it after the last step.
func (p *Player) Settle() error {
	out, err := p.unit.Settle()
	if err != nil {
		return err
	}
	p.input, p.burst, p.cycle = Note, 0, out.Cycle
	p.unclaimed.add(out)
	if p.OnQuiet != nil {
		return p.OnQuiet(out)
	}
	return nil
}

func (p *Player) expectMem(s Step) error {
	p.buf = slices.Grow(p.buf[:0], len(s.Data))[:len(s.Data)]
	if err := p.unit.ReadMem(s.Addr, p.buf); err != nil || bytes.Equal(p.buf, s.Data) {
		return err
	}
	return unmet(s, Step{Op: ExpectMem, Addr: s.Addr, Data: p.buf}, p.cycle)
}

func (p *Player) expectReg(s Step) error {
	value, err := p.unit.ReadReg(uint32(s.Addr), int(s.Size))
	if err != nil || (value^s.Value)&s.Mask() == 0 {
		return err
	}
	return unmet(s, Step{Op: ExpectReg, Addr: s.Addr, Size: s.Size, Value: value}, p.cycle)
}

func (p *Player) claim(s Step) error {
	u := &p.unclaimed
	if u.overflowed {
		return fmt.Errorf("%s on line %d comes after more than %d MiB of unclaimed completions and interrupts, which is the limit",
			s.Op, s.Line, maxUnclaimedBytes>>20)
	}
	switch s.Op {
	case ExpectCpl, ExpectMsg:
		take := u.takeCompletion
		if s.Op == ExpectMsg {
			take = u.takeMessage
		}
		c, ok := take(s.Data)
		if !ok {
			return unmet(s, Step{}, p.cycle)
		} else if !bytes.Equal(c.TLP, s.Data) {
			return unmet(s, Step{Op: s.Op, Data: c.TLP}, c.Cycle)
		}
	case ExpectIRQ:
		if !u.takeInterrupt(s.Addr, uint32(s.Value)) {
			other, cycle := u.oldestInterrupt()
			return unmet(s, other, max(cycle, p.cycle))
		}
	case ExpectQuiet:
		left, cycle := u.oldest()
		u.clear()
		if left.Op != Note {
			return unmet(s, left, cycle)
		}
	}
	return nil
}

func unmet(want, got Step, cycle uint64) error {
	want.Data, got.Data = bytes.Clone(want.Data), bytes.Clone(got.Data)
	return &Unmet{Want: want, Got: got, Cycle: cycle}
}
