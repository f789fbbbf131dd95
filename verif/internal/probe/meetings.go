package probe

import (
	"fmt"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// A write that comes at a random time seldom falls in the one cycle of a turn that needs a guard.
var meetingProbes = append(inBothModes(
	Probe{Name: "write-meets-turn", Doc: "§order: a register write falls between turns, in whichever cycle it meets a request of any kind", Logs: 3, Steady: true, harness: sim_wrap.Options{Latency: 1}, run: writeMeetsTurn}),
	Probe{Name: "count-among-drops", Doc: "§logs: DROPPED reads right in whichever cycle a record is dropped", Logs: 1, Steady: true, run: countAmongDrops},
	Probe{Name: "turns-among-doorbells", Doc: "a stream of writes to a log's registers does not shut out a request that needs its exact state", Logs: 1, Bare: true, Stock: true, Steady: true, run: turnsAmongDoorbells})

// A turn is one kind of request, with what the handler then does so that it can come again.
type turn struct {
	name          string
	send, restore func()
}

// turns sets up three logs, of which the last two are full, and returns every kind of turn.
func (r *timedRig) turns() []turn {
	const record = spec.MinPayload // as fill makes them
	roomy := r.EnableLog(0, host.LogConfig{Notify: true, Answer: r.Params.Answers()})
	full := r.EnableLog(1, host.LogConfig{})
	r.EnableLog(2, host.LogConfig{Drop: true})
	at, flushPage, asked := r.Page(plain), r.Page(host.FL), r.Page(host.RL|host.RLD)
	logged, cold := r.Page(everything), r.Page(plain)
	waits, drops := r.Mapped(host.Mapping{Rights: redirect, Log: 1}), r.Mapped(host.Mapping{Rights: redirect, Log: 2})
	r.fill(waits)
	r.fill(drops)

	consume := func() { rig.Value(roomy.Consume(nil)) }
	freeOne := func() {
		rig.Value(full.Next(rig.Value(full.Tail())))
		r.Must(full.Release())
	}
	return []turn{
		{"a put and a get", func() { r.Put(at, []byte{byte(r.Requests)}); r.Get(at, 4) }, consume},
		{"a put that needs a walk", func() { r.Put(cold, []byte{marker}) }, func() { cold = r.Page(plain) }},
		{"an atomic", func() { r.Add(logged) }, consume},
		{"a logged get and a fence", func() { r.Get(logged, 4); r.Get(logged, 0) }, consume},
		{"a logged put and a flush", func() { r.Put(logged, zeros(4)); r.Get(flushPage, spec.FlushBytes) }, consume},
		{"an interrupt", r.interrupt, consume},
		{"a get that lacks R", func() { r.Get(asked, 4) }, consume},
		{"a put that is dropped", func() { r.Put(drops, zeros(4)) }, consume},
		{"a put that waits", func() { r.Put(waits, zeros(record-spec.RecordHeaderBytes)) }, freeOne},
	}
}

// writeMeetsTurn makes writes that change nothing, so the model need not see them.
func writeMeetsTurn(r *timedRig) {
	const transit = 48 // cycles from a request's arrival to its turn, with a short walk
	r.addModel()
	r.start(host.Options{})
	for _, t := range r.turns() {
		for _, register := range []uint32{spec.RegLinkCtl, spec.LogReg(1, spec.LogThreshold)} { // one pauses, and one upsets opinions
			value := r.Read32(register)
			for gap := range transit {
				r.forget()
				r.wait(int(r.now % 2)) // logs are looked at in every second cycle
				t.send()
				r.wait(gap)
				r.post(register, 4, value)
				r.untilQuiet()
				t.restore()
				r.untilQuiet()
				r.likeTheModel(fmt.Sprintf("with a write to %s %d cycles after %s", r.name(register), gap, t.name))
			}
		}
	}
}

func countAmongDrops(r *timedRig) {
	const gaps = 48
	r.start(host.Options{})
	l, mailbox := r.EnableLog(0, host.LogConfig{Drop: true}), r.Page(redirect)
	r.fill(mailbox)
	for before := range uint64(gaps) {
		r.forget()
		r.wait(int((r.now + before/(gaps/2)) % 2))
		r.Put(mailbox, zeros(4))
		r.wait(int(before % (gaps / 2)))
		got := r.Read32(l.Doorbell(spec.DoorbellDropped))
		r.expect(got == before || got == before+1, "DROPPED reads %d as it goes from %d to %d", got, before, before+1)
	}
}

func turnsAmongDoorbells(r *timedRig) {
	const writes, phases = 40, 16
	r.start(host.Options{})
	l, flushPage := r.EnableLog(0, host.LogConfig{}), r.Page(host.FL)
	r.Get(flushPage, spec.FlushBytes)
	for gap := range phases {
		r.forget()
		for range writes {
			r.post(l.Doorbell(spec.DoorbellHead), 4, 0)
		}
		r.wait(gap)
		flush := r.Get(flushPage, spec.FlushBytes)
		r.untilQuiet()
		passed := r.before("reg_b", r.ends(flush, spec.StatusSC).cycle)
		r.expect(passed <= writes/4, "a flush waited for %d of %d writes to HEAD", passed, writes)
	}
}
