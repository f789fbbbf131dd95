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
	Probe{Name: "write-meets-turn", Doc: "§order: a register write makes no put, get, atomic, flush or wait get lost or repeated, in whichever cycle they meet", Logs: 3, Steady: true, harness: sim_wrap.Options{Latency: 1}, run: writeMeetsTurn}),
	Probe{Name: "count-among-drops", Doc: "§logs: DROPPED reads right in whichever cycle a record is dropped", Logs: 1, Steady: true, run: countAmongDrops})

// A turn is one kind of request, with what the handler then does so that it can come again.
type turn struct {
	name          string
	send, restore func()
}

// turns sets up three logs, of which the last two are full, and returns the kinds of turn that they allow.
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
		for _, register := range []uint32{spec.RegLinkCtl, spec.LogReg(1, spec.LogThreshold)} { // one pauses requests, and one has their logs looked at again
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
	dropped := spec.DoorbellReg(2, spec.DoorbellDropped)
	got, want := r.Read32(dropped), rig.Value(r.model.ReadReg(dropped, 4))
	r.expect(got == want, "DROPPED is %d, and %d on the model", got, want)
}

func countAmongDrops(r *timedRig) {
	const gaps = 24
	r.start(host.Options{})
	l, mailbox := r.EnableLog(0, host.LogConfig{Drop: true}), r.Page(redirect)
	r.fill(mailbox)
	var dropped uint64
	for phase := range uint64(2) {
		for gap := range gaps {
			r.forget()
			r.wait(int((r.now + phase) % 2))
			r.Put(mailbox, zeros(4))
			r.wait(gap)
			got := r.Read32(l.Doorbell(spec.DoorbellDropped))
			r.expect(got == dropped || got == dropped+1, "DROPPED reads %d as it goes from %d to %d", got, dropped, dropped+1)
			dropped++
		}
	}
}
