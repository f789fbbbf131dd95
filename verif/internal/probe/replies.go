package probe

import (
	"bytes"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

var replyProbes = []Probe{
	{Name: "interrupt-behind-question", Doc: "§answers: a parked get makes an armed log interrupt only once its record is published", Logs: 1, Answers: true, Steady: true, run: interruptBehindQuestion},
	{Name: "held-for-bytes", Doc: "§answers: a turn that needs a reply's bytes is held until they have been read, and does not time out", Logs: 1, Answers: true, Steady: true, run: heldForBytes},
	{Name: "held-for-slot", Doc: "§answers: a get that needs a released slot is held until its reply has been read, and is not dropped", Logs: 1, Answers: true, Steady: true, run: heldForSlot},
	{Name: "time-out-among-records", Doc: "§answers: a get that times out sets LOST in its own log alone, while another's records flow", Logs: 2, Answers: true, Steady: true, run: timeOutAmongRecords},
	{Name: "records-pass-reply", Doc: "a record that stops short of a reply's bytes is not held", Logs: 1, Answers: true, Stock: true, Steady: true, run: recordsPassReply},
	{Name: "reply-takes-own-room", Doc: "a reply is read as soon as the get buffer has room for its own bytes", Logs: 1, Answers: true, Bare: true, Stock: true, Steady: true, run: replyTakesOwnRoom},
	{Name: "pasid-flags-behind-reply", Doc: "§order: invalidations finish while a get, whose flags have just been set, is held behind a reply and tx_cpl", Logs: 1, Answers: true, Scalable: true, Steady: true, run: flagsBehindReply},
	{Name: "reply-among-invalidations", Doc: "§invalidation: a stream of invalidations does not shut out a reply", Logs: 1, Answers: true, Steady: true, run: replyAmongInvalidations},
	{Name: "disable-during-reply", Doc: "§answers: disabling a log gives CA to a get whose read has not begun, and EN reads 1 until any other read is over", Logs: 1, Answers: true, Steady: true, run: disableDuringReply},
	{Name: "reply-behind-stalled-output", Doc: "§order: invalidations and disabling finish while a reply and a held turn are backed up behind tx_cpl", Logs: 1, Answers: true, Steady: true, run: replyBehindStalledOutput},
}

// Each record of these probes has askedRecord bytes, of which replyBytes are data.
const (
	askedRecord = 64
	replyBytes  = askedRecord - spec.RecordHeaderBytes
	ringRecords = 1 << spec.MinLogSize / askedRecord
)

// handler is log 0 with ANSWER, a page whose gets ask it, and one whose puts are redirected to it.
type handler struct {
	*host.Log
	r              *timedRig
	asked, mailbox rig.Place
}

func (r *timedRig) newHandler(c host.LogConfig) handler {
	c.Answer = true
	return handler{r.EnableLog(0, c), r, r.Page(host.RL | host.RLD), r.Page(redirect)}
}

func (h handler) ask() pcie_tlp.TLP { return h.r.Get(h.asked, replyBytes) }

func (h handler) put(n int) {
	for range n {
		h.r.Put(h.mailbox, zeros(replyBytes))
	}
}

var theReply = bytes.Repeat([]byte{0xA5}, replyBytes)

// reply writes theReply into every asked record, and leaves HEAD as it is.
func (h handler) reply() {
	for tail := rig.Value(h.Tail()); h.Head() != tail; {
		if rig.Value(h.Next(tail)).Asked {
			h.r.Must(h.Reply(theReply))
		}
	}
	h.r.forget()
}

// postHead starts the write that moves HEAD past all that reply has seen.
func (h handler) postHead() { h.r.post(h.Doorbell(spec.DoorbellHead), 4, uint64(h.Head())) }

// moveHead also waits for the write's answer.
func (h handler) moveHead() { h.r.Write32(h.Doorbell(spec.DoorbellHead), uint64(h.Head())) }

// disable waits until EN reads 0, and then spoils the ring as its next owner might.
func (h handler) disable(held ...string) {
	h.r.post(h.Reg(spec.LogCtl), 4, 0)
	h.r.until("EN reading 0", func() bool {
		h.r.hold(held...)
		return !spec.LogCtlEN.IsSet(h.r.Read32(h.Reg(spec.LogCtl)))
	})
	h.r.Must(h.r.racing.WriteMem(h.Config().Base, zeros(1<<spec.MinLogSize)))
}

func (h handler) expectReply(get pcie_tlp.TLP) {
	got := h.r.ends(get, spec.StatusSC).Payload
	h.r.expect(bytes.Equal(got, theReply), "%v returns %x, not the handler's reply", get, got)
}

// expectReplyOrCA is for a get that a disabling may have overtaken.
func (h handler) expectReplyOrCA(get pcie_tlp.TLP) {
	if h.r.answers[get.Transaction()].Status != spec.StatusCA {
		h.expectReply(get)
	}
}

// expectHeld releases the gets, keeps their replies from being read, and expects that to hold up one more request.
func (h handler) expectHeld(gets []pcie_tlp.TLP, request func()) {
	const limit = 200
	r := h.r
	h.reply()
	r.hold("ar")
	h.moveHead()
	r.Write32(spec.RegWaitLimit, limit)
	request()
	r.wait(5 * limit)
	r.expect(r.count("aw") == 0, "a record is written while the replies that it needs gone have not been read")
	r.Write32(spec.RegWaitLimit, 0)
	r.release()
	r.untilQuiet()
	for _, get := range gets {
		h.expectReply(get)
	}
	r.expect(rig.Value(h.Tail()) == h.Head()+askedRecord, "the request that was held has no record")
	r.expect(!rig.Value(h.Status()).Lost, "holding a turn set LOST")
}

func interruptBehindQuestion(r *timedRig) {
	r.start(host.Options{})
	h := r.newHandler(host.LogConfig{Threshold: 2 * askedRecord, Interrupt: host.Message{Addr: spec.InterruptBase, Data: 1}})
	r.Must(h.Arm())
	r.whileHeld("b", 1, func(int) { h.ask() })
	r.expect(r.count("aw") > 0 && r.count("irq") == 0, "before memory has answered the record, there are %d writes and %d interrupts", r.count("aw"), r.count("irq"))
	r.release()
	r.untilQuiet()
	r.delivered(h.Config().Interrupt)
}

func heldForBytes(r *timedRig) {
	r.start(host.Options{})
	h := r.newHandler(host.LogConfig{})
	get := h.ask()
	h.put(ringRecords - 1)
	h.expectHeld([]pcie_tlp.TLP{get}, func() { h.put(1) })
}

func heldForSlot(r *timedRig) {
	r.start(host.Options{})
	h := r.newHandler(host.LogConfig{})
	var gets []pcie_tlp.TLP
	for range r.Params.AnswerSlots {
		gets = append(gets, h.ask())
	}
	var late pcie_tlp.TLP
	h.expectHeld(gets, func() { late = h.ask() })
	r.expect(!r.answered(late), "the get that was held did not park")
}

func timeOutAmongRecords(r *timedRig) {
	const limit, records = 200, 256 // which take two cycles each at least
	r.start(host.Options{})
	h, other := r.newHandler(host.LogConfig{}), r.EnableLog(1, host.LogConfig{Size: records * askedRecord})
	mailbox := r.Mapped(host.Mapping{Rights: redirect, Log: 1})
	r.Write32(spec.RegWaitLimit, limit)
	get := h.ask()
	for range records {
		r.Put(mailbox, zeros(replyBytes))
	}
	r.untilQuiet()
	r.ends(get, spec.StatusCA)
	own, others := rig.Value(h.Status()).Lost, rig.Value(other.Status()).Lost
	r.expect(own && !others, "LOST is %t in the get's log, and %t in the other", own, others)
}

func recordsPassReply(r *timedRig) {
	r.start(host.Options{})
	h := r.newHandler(host.LogConfig{})
	get := h.ask()
	h.put(ringRecords - 2)
	h.reply()
	r.hold("ar")
	h.moveHead()
	h.put(1)
	r.until("the record that fills the ring up to the reply's", func() bool { return r.count("aw") > 0 })
	r.expect(r.count("ar") == 0, "the record waited for the reply to be read")
	r.release()
	r.untilQuiet()
	h.expectReply(get)
}

// leaveRoom holds tx_cpl, and has gets take all but some bytes of the kit's get buffer.
func (r *timedRig) leaveRoom(at rig.Place, bytes int) {
	r.whileHeld("tx_cpl", 1, func(int) {
		for left := r.Params.GetBuffer - bytes; left > 0; left -= spec.PageSize {
			r.Get(at, min(left, spec.PageSize))
		}
	})
}

func replyTakesOwnRoom(r *timedRig) {
	r.start(host.Options{})
	h, at := r.newHandler(host.LogConfig{}), r.Page(plain)
	get := h.ask()
	h.reply()
	r.leaveRoom(at, 4*askedRecord)
	h.moveHead()
	if r.Params.GetBuffer/spec.PageSize < r.Params.GetDepth { // or else those gets have used up get_depth too
		r.until("the read of a reply that has room", func() bool {
			r.hold("tx_cpl")
			return len(r.accesses("ar", h.Addr(spec.RecordHeaderBytes), false)) > 0
		})
	}
	r.release()
	r.untilQuiet()
	h.expectReply(get)
}

// flagsBehindReply releases a reply that does not fit, while memory has yet to answer the update of a later get's flags.
func flagsBehindReply(r *timedRig) {
	r.scalable = true
	r.start(host.Options{Queue: true})
	h, at, fresh := r.newHandler(host.LogConfig{}), r.Page(plain), r.Page(plain)
	r.reaches(at)
	question := r.Get(h.asked, spec.PageSize)
	h.reply()
	r.leaveRoom(at, spec.PageSize/4)
	r.hold("b")
	get := r.Get(fresh, 4)
	r.wait(backUp)
	h.moveHead()
	r.stall(0, []string{"b"})
	r.invalidateEachWay(at, "tx_cpl")
	r.release()
	r.untilQuiet()
	r.ends(question, spec.StatusSC)
	r.ends(get, spec.StatusSC)
}

func replyAmongInvalidations(r *timedRig) {
	r.start(host.Options{Queue: true})
	h := r.newHandler(host.LogConfig{})
	get := h.ask()
	h.reply()
	r.topUpQueue(host.AllContexts())
	h.moveHead()
	r.until("the reply", func() bool {
		r.topUpQueue(host.AllContexts())
		return r.answered(get)
	})
	h.expectReply(get)
}

func disableDuringReply(r *timedRig) {
	const gaps, stallCycles = 16, 200
	r.start(host.Options{})
	h := r.newHandler(host.LogConfig{})
	// meet disables the log a little after a get's release, while a channel is stalled.
	meet := func(stalled string, delay func()) pcie_tlp.TLP {
		get := h.ask()
		h.reply()
		r.stall(stallCycles, []string{stalled})
		h.postHead()
		delay()
		h.disable()
		closed := r.now
		r.untilQuiet()
		r.expect(r.before("r", closed) == r.count("r"), "the ring was still being read when EN read 0")
		r.Must(h.Enable())
		return get
	}
	h.expectReply(meet("r", func() { r.until("the read of the reply", func() bool { return r.count("ar") > 0 }) }))
	for gap := range gaps {
		h.expectReplyOrCA(meet("ar", func() { r.wait(gap) }))
	}
}

func replyBehindStalledOutput(r *timedRig) {
	const fillCycles = 1500
	r.start(host.Options{Queue: true})
	h, at := r.newHandler(host.LogConfig{}), r.Page(plain)
	for _, disables := range []bool{false, true} {
		get := h.ask()
		h.put(ringRecords - 1)
		h.reply()
		r.hold("tx_cpl")
		for range r.Params.GetBuffer / spec.PageSize { // they leave the kit's RTL no room for the reply
			r.Get(at, spec.PageSize)
		}
		r.wait(fillCycles)
		h.moveHead()
		h.put(1)
		r.invalidateEachWay(at, "tx_cpl")
		if disables {
			h.disable("tx_cpl")
		}
		r.release()
		r.untilQuiet()
		if disables {
			h.expectReplyOrCA(get)
		} else {
			h.expectReply(get)
			r.expect(rig.Value(h.Consume(nil)) == 1, "the put behind the reply has no record")
		}
	}
}
