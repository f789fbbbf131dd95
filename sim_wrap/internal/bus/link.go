package bus

import (
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap/internal/fifo"
	"github.com/aakit/aakit/sim_wrap/internal/pins"
	"github.com/aakit/aakit/spec"
)

// Outputs receives what a unit puts out. It must not keep the slices.
type Outputs interface {
	Completion(cycle uint64, tlp []byte)
	Message(cycle uint64, tlp []byte)
	Interrupt(cycle, addr uint64, data uint32)
	Wrote(cycle, addr uint64, data []byte)
}

// Link sends requests, and takes completions, messages and interrupts.
type Link struct {
	// While these are set, the link takes no completion or message, and no interrupt.
	RefuseCompletions, RefuseInterrupts bool
	EmptyLastBeat                       bool // see Timing

	dice     *Dice
	lanes    int
	prefixes bool // the unit has a port for them
	ats      bool // and one for messages
	out      Outputs
	admit    func() bool // if set, is asked before each TLP

	queue      fifo.Queue[[]byte]
	sent       int // payload bytes of the oldest TLP that have been offered
	completion []byte

	requests, completions, messages, interrupts gate
}

// NewLink returns a link to a unit with parameters p.
func NewLink(d *Dice, p spec.Params, out Outputs) *Link {
	return &Link{dice: d, lanes: p.DataWidth / 8, prefixes: p.Scalable(), ats: p.DeviceTLBs(), out: out}
}

// Send queues a copy of tlp.
func (l *Link) Send(tlp []byte) {
	slot := l.queue.Add()
	*slot = append((*slot)[:0], tlp...)
}

// Backlog counts the TLPs that the unit has not wholly taken.
func (l *Link) Backlog() int { return l.queue.Len() }

// Drive sets the link's pins for the next cycle.
func (l *Link) Drive(p *pins.Pins) {
	if l.driveReady(p); p.Request.Valid && !p.Request.Ready {
		return
	}
	beat := &p.Request.Beat
	junk := l.dice.junk()
	beat.Header = pins.Header{l.dice.junk(), l.dice.junk()}
	beat.Strobe, beat.First, beat.Last = uint16(junk), junk>>16&1 != 0, junk>>17&1 != 0
	if l.prefixes {
		beat.Prefix = uint32(junk >> 32)
	}
	l.dice.litter(beat.Data[:l.lanes])
	if p.Request.Valid = l.mayOffer(); p.Request.Valid {
		l.offer(beat)
	}
}

func (l *Link) driveReady(p *pins.Pins) {
	p.Completion.Ready = l.completions.ready(l.dice, p.Completion.Valid) && !l.RefuseCompletions
	p.IRQ.Ready = l.interrupts.ready(l.dice, p.IRQ.Valid) && !l.RefuseInterrupts
	p.Device.Ready = l.ats && l.messages.ready(l.dice, p.Device.Valid) && !l.RefuseCompletions
}

// mayOffer reports whether the next cycle has a new beat.
func (l *Link) mayOffer() bool {
	return l.requests.open(l.dice) && l.queue.Len() > 0 && (l.admit == nil || l.sent > 0 || l.admit())
}

func (l *Link) offer(beat *pins.TLP) {
	prefix, tlp := spec.Prefix(0), *l.queue.At(0)
	if l.prefixes {
		prefix, tlp = pcie_tlp.SplitPrefix(tlp)
	}
	header, payload := pins.SplitTLP(tlp)
	if beat.First = l.sent == 0; beat.First {
		beat.Prefix, beat.Header = uint32(prefix), header
	}
	n := copy(beat.Data[:l.lanes], payload[l.sent:])
	l.sent += n
	beat.Strobe, beat.Last = 1<<(n/4)-1, l.sent == len(payload) && (n == 0 || !l.EmptyLastBeat)
}

// Observe takes in a cycle's transfers.
func (l *Link) Observe(cycle uint64, p *pins.Pins) {
	if p.Request.Fired() && p.Request.Beat.Last {
		l.queue.Pop()
		l.sent = 0
	}
	if p.Completion.Fired() {
		beat := &p.Completion.Beat
		if l.completion = beat.AppendTo(l.completion); beat.Last {
			l.out.Completion(cycle, l.completion)
		}
	}
	if p.Device.Fired() {
		l.out.Message(cycle, p.Device.Beat.Append(nil))
	}
	if p.IRQ.Fired() {
		l.out.Interrupt(cycle, p.IRQ.Beat.Addr, p.IRQ.Beat.Data)
	}
}
