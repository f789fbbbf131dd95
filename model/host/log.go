package host

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/aakit/aakit/spec"
)

// LogConfig describes an access log (§logs).
type LogConfig struct {
	Size  uint64 // bytes of the ring, a power of two; 0 is the smallest, 8 KiB
	Base  uint64 // of the ring; 0 allocates one
	Start uint32 // the first value of HEAD and TAIL, a multiple of 32
	Drop  bool   // a request whose record does not fit goes ahead without it, and neither waits nor is refused

	Answer bool // the handler answers gets of pages that have RLD and lack R (§answers)

	Notify     bool   // have TAIL written to NotifyAddr, and poll it there
	NotifyAddr uint64 // 0 allocates a word

	Owned bool // only the domain Owner may use the log
	Owner uint16

	Interrupt Message // sent when the log is armed; an Interrupt's Request, if it is to be remapped
	Threshold uint32  // unconsumed bytes that make it fire
}

// Log is an access log, as the operating system and its handler see it.
type Log struct {
	host   *Host
	number int
	config LogConfig
	ring   Ring
	latest *Record // that Next returned, until it is released
}

// EnableLog sets up and enables a log that is disabled.
func (h *Host) EnableLog(number int, c LogConfig) (*Log, error) {
	if err := h.placeLog(number, &c); err != nil {
		return nil, err
	}
	l := &Log{host: h, number: number, config: c}
	return l, l.Enable()
}

// placeLog checks c and fills in its defaults.
func (h *Host) placeLog(number int, c *LogConfig) (err error) {
	c.Size = cmp.Or(c.Size, 1<<spec.MinLogSize)
	switch sizeCode, ok := log2(c.Size); {
	case number < 0 || number >= h.params.Logs:
		return fmt.Errorf("there is no log %d in a unit with logs = %d", number, h.params.Logs)
	case !ok || sizeCode < spec.MinLogSize || sizeCode > spec.MaxLogSize:
		return fmt.Errorf("the ring's size is %d, but must be a power of two from 8K to 1G", c.Size)
	case c.Answer && !h.params.Answers():
		return errors.New("a log that answers gets needs a unit with answer_slots")
	case c.Base%Page4K != 0 || !fits(c.Base, c.Size, h.params.HAW):
		return fmt.Errorf("the ring at %#x must start on a 4K page and fit in haw = %d bits", c.Base, h.params.HAW)
	case c.NotifyAddr%4 != 0 || !fits(c.NotifyAddr, 4, h.params.HAW):
		return fmt.Errorf("the notify word's address %#x must be a multiple of 4 and fit in haw = %d bits", c.NotifyAddr, h.params.HAW)
	case c.Start%spec.RecordAlign != 0:
		return fmt.Errorf("the log's first counter value %#x is not a multiple of %d", c.Start, spec.RecordAlign)
	}
	if c.Base == 0 {
		c.Base, err = h.Pool.Alloc(c.Size)
	}
	if err == nil && c.Notify && c.NotifyAddr == 0 {
		c.NotifyAddr, err = h.Pool.Alloc(4)
	}
	return err
}

// Reg is the offset of one of the log's set-up registers, such as spec.LogCtl.
func (l *Log) Reg(offset uint32) uint32 { return spec.LogReg(l.number, offset) }

// Doorbell is the offset of one of its doorbell registers.
func (l *Log) Doorbell(offset uint32) uint32 { return spec.DoorbellReg(l.number, offset) }

// Number is what a Mapping's Log must be to reach this log.
func (l *Log) Number() int { return l.number }

// Config returns what the log was made with, its defaults filled in.
func (l *Log) Config() LogConfig { return l.config }

// Head is the counter value of the next record to consume.
func (l *Log) Head() uint32 { return l.ring.Head }

// Addr returns where a counter value lies in memory.
func (l *Log) Addr(counter uint32) uint64 { return l.ring.Addr(counter) }

// Enable starts a disabled log afresh, with an empty ring.
func (l *Log) Enable() error {
	h, c := l.host, l.config
	if l.enabled() {
		return fmt.Errorf("log %d is already enabled", l.number)
	}
	h.writeReg(l.Reg(spec.LogBase), 8, c.Base)
	h.writeReg(l.Reg(spec.LogNotifyAddr), 8, c.NotifyAddr)
	h.writeReg(l.Reg(spec.LogIrqAddr), 8, c.Interrupt.Addr)
	h.writeReg(l.Reg(spec.LogIrqData), 8, uint64(c.Threshold)<<32|uint64(c.Interrupt.Data))
	l.ring = Ring{Memory: h.unit, Base: c.Base, Size: uint32(c.Size), Head: c.Start}
	l.latest = nil
	if c.Notify { // the unit writes the word only once there is a record
		h.writeMem(c.NotifyAddr, binary.LittleEndian.AppendUint32(nil, c.Start))
	}
	sizeCode, _ := log2(c.Size)
	ctl := spec.LogCtlEN.Mask() | spec.LogCtlDrop.If(c.Drop) | spec.LogCtlNotify.If(c.Notify) | spec.LogCtlAnswer.If(c.Answer) |
		spec.LogCtlOwned.If(c.Owned) | spec.LogCtlSize.Put(uint64(sizeCode)) | spec.LogCtlOwner.Put(uint64(c.Owner))
	h.writeReg(l.Doorbell(spec.DoorbellHead), 4, uint64(c.Start))
	h.writeReg(l.Reg(spec.LogCtl), 4, ctl)
	if got := h.readReg(l.Reg(spec.LogCtl), 4); h.err == nil && got != ctl {
		return fmt.Errorf("log %d's CTL is %#x after it was written with %#x", l.number, got, ctl)
	}
	return h.err
}

// Disable stops the log, and fails its parked gets. Records already published can still be consumed.
func (l *Log) Disable() error {
	h := l.host
	h.writeReg(l.Reg(spec.LogCtl), 4, 0)
	if l.enabled() {
		return fmt.Errorf("log %d is still enabled", l.number)
	}
	return h.err
}

func (l *Log) enabled() bool {
	return spec.LogCtlEN.IsSet(l.host.readReg(l.Reg(spec.LogCtl), 4)) && l.host.err == nil
}

// LogStatus is what has gone wrong with a log.
type LogStatus struct {
	Lost        bool // a record was dropped, or a wait timed out
	BadHead     bool // a write to HEAD was ignored
	WriteFailed bool // memory failed a record or its put, and TAIL has stopped before it
	BadSetup    bool // the unit refused to enable the log, or remapping blocked its interrupt
	Dropped     uint32
}

// Status reads STATUS and DROPPED.
func (l *Log) Status() (LogStatus, error) {
	status := l.host.readReg(l.Reg(spec.LogStatus), 4)
	return LogStatus{
		Lost:        spec.LogStatusLost.IsSet(status),
		BadHead:     spec.LogStatusBadHead.IsSet(status),
		WriteFailed: spec.LogStatusWriteFailed.IsSet(status),
		BadSetup:    spec.LogStatusBadSetup.IsSet(status),
		Dropped:     uint32(l.host.readReg(l.Doorbell(spec.DoorbellDropped), 4)),
	}, l.host.err
}

// ClearStatus clears LOST and BAD_HEAD, so that requests wait for room again.
func (l *Log) ClearStatus() error {
	l.host.writeReg(l.Reg(spec.LogStatus), 4, spec.LogStatusLost.Mask()|spec.LogStatusBadHead.Mask())
	return l.host.err
}

// Arm asks for one interrupt, which comes at once if its cause already holds.
func (l *Log) Arm() error {
	l.host.writeReg(l.Doorbell(spec.DoorbellArm), 4, spec.ArmArmed.Mask())
	return l.host.err
}

// Tail returns how far the unit has published: by the notify word if the log
// has one, and else by the doorbell.
func (l *Log) Tail() (uint32, error) {
	if l.config.Notify {
		return l.host.readDW(l.config.NotifyAddr), l.host.err
	}
	return uint32(l.host.readReg(l.Doorbell(spec.DoorbellTail), 4)), l.host.err
}

// Next returns the oldest record before tail that it has not returned yet, or
// nil. The record is valid until the next call, and holds its place in the
// ring until Release.
func (l *Log) Next(tail uint32) (*Record, error) {
	r, err := l.ring.Next(tail)
	if err != nil {
		return nil, fmt.Errorf("log %d: %w", l.number, err)
	}
	if r != nil {
		l.latest = r
	}
	return r, nil
}

// Reply answers the asked get whose record Next returned last, or Consume is handing
// over. data starts at the record's Addr, and the rest of its Length is zeros. The
// get completes at Release, with all zeros if it has had no Reply.
func (l *Log) Reply(data []byte) error {
	switch r := l.latest; {
	case r == nil || !r.Asked:
		return fmt.Errorf("log %d: the record in hand is no asked get, so it takes no reply", l.number)
	case len(data) > r.Length:
		return fmt.Errorf("log %d: a reply of %d bytes does not fit in a get of %d", l.number, len(data), r.Length)
	}
	return l.Write(l.ring.Head-uint32(l.latest.Size())+spec.RecordHeaderBytes, data)
}

// Write stores data in the ring from a counter value on, going round its end.
func (l *Log) Write(counter uint32, data []byte) error {
	for len(data) > 0 {
		n := min(len(data), int(l.ring.Size-counter%l.ring.Size))
		l.host.writeMem(l.Addr(counter), data[:n])
		counter, data = counter+uint32(n), data[n:]
	}
	return l.host.err
}

// Release tells the unit that the handler has finished with every record that
// Next has returned. That frees their room and completes flushes and asked gets.
func (l *Log) Release() error {
	l.latest = nil
	l.host.writeReg(l.Doorbell(spec.DoorbellHead), 4, uint64(l.ring.Head))
	return l.host.err
}

// Consume gives handle each record published so far, releases them, and
// returns their number. A nil handle discards them.
func (l *Log) Consume(handle func(*Record)) (int, error) {
	tail, err := l.Tail()
	if err != nil || tail == l.ring.Head {
		return 0, err
	}
	n := 0
	for ; l.ring.Head != tail; n++ {
		r, err := l.Next(tail)
		if err != nil {
			return n, err
		}
		if handle != nil {
			handle(r)
		}
	}
	return n, l.Release()
}
