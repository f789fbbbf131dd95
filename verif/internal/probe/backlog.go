package probe

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// Random stalls are too short to fill the unit's deepest queues.
var backlogProbes = []Probe{
	{Name: "backlog", Doc: "§order: a stall that lasts until every queue is full changes no result", Logs: 2, Steady: true, harness: slowMemory, run: backlog},
	{Name: "backlog-mixed", Doc: "§order: a long stall changes no result while replies and requests of all sizes compete for room", Logs: 2, Steady: true, run: backlogMixed},
	{Name: "arming-while-stalled", Doc: "§logs: a log that is armed over and over while irq is stalled costs no other log its interrupt", Logs: 2, Steady: true, run: armingWhileStalled},
}

// noise returns a source of bytes that do not repeat, so that any which are overwritten show.
func noise() func(n int) []byte {
	source := rand.NewChaCha8([32]byte{})
	return func(n int) []byte {
		b := make([]byte, n)
		source.Read(b)
		return b
	}
}

func backlog(r *timedRig) {
	const many, long, stallCycles = 300, 1000, 700
	r.addModel()
	r.start(host.Options{})
	logs := []*host.Log{r.EnableLog(0, host.LogConfig{Size: 1 << 16, Notify: true}), r.EnableLog(1, host.LogConfig{Notify: true})}
	at, aside := r.Page(everything), r.Mapped(host.Mapping{Rights: everything, Log: 1})
	data := noise()
	r.Must(r.Host.Unit().WriteMem(at.Addr, data(host.Page4K)))

	shortGets := func(i int) { r.Get(at.Plus(4*i), 4) }
	longGets := func(i int) {
		if i%10 == 0 {
			r.Get(at.Plus(4*i), long)
		}
	}
	unlogged := r.Page(plain)
	oneLoggedGet := func(i int) { // whose data must outlast all that is read after it
		if i == 0 {
			r.Get(at, long)
		} else if i < many/10 {
			r.Get(unlogged, long)
		}
	}
	puts := func(i int) { r.Put(at.Plus(4*i), data(4)) }
	interruptAndPuts := func(i int) { // which may pass it
		if r.Send(rig.With(r.Device.Put(at.Plus(4*i).IOVA, data(4)), relaxed)); i%(many/2) == 0 {
			r.interrupt()
		}
	}
	for _, c := range []struct {
		channel string
		request func(int)
	}{
		{"aw", shortGets}, {"b", shortGets}, {"tx_cpl", shortGets}, {"w", longGets}, {"tx_cpl", longGets},
		{"w", oneLoggedGet}, {"b", puts}, {"irq", interruptAndPuts},
	} {
		r.forget()
		r.stall(stallCycles, []string{c.channel})
		for i := range many {
			if c.request(i); i == many/8 {
				r.Put(aside, data(4)) // the only record of its log, whose notify word must not be crowded out
			}
		}
		r.untilQuiet()
		r.likeTheModel("after a long stall of " + c.channel)
		for _, l := range logs {
			_, err := l.Consume(nil)
			r.Must(err)
		}
	}
}

func backlogMixed(r *timedRig) {
	const rounds, requests, stallCycles = 3, 60, 1000
	r.addModel()
	r.start(host.Options{})
	questions := r.EnableLog(0, host.LogConfig{Size: 1 << 14, Answer: r.Params.Answers()})
	records := r.EnableLog(1, host.LogConfig{Size: 1 << 18, Notify: true})
	asked, pages := r.Page(host.RL|host.RLD), append(r.plainPages(2), r.Mapped(host.Mapping{Rights: everything, Log: 1}))
	dice, data := rand.New(rand.NewPCG(r.seed, 0)), noise()
	for _, at := range pages {
		r.Must(r.Host.Unit().WriteMem(at.Addr, data(host.Page4K)))
	}
	size := func(most int) int { return 4 + 4*dice.IntN((most>>dice.IntN(4))/4) }
	request := func(at rig.Place) {
		switch n := dice.IntN(32); {
		case n == 0:
			r.Add(at)
		case n < 8:
			r.Put(at, data(size(spec.MinPayload)))
		default:
			r.Get(at, size(host.Page4K))
		}
	}
	for _, channel := range slices.Repeat([]string{"tx_cpl", "aw", "w", "b", "ar", "r"}, rounds) {
		r.forget()
		for range min(2, r.Params.AnswerSlots) {
			r.Get(asked, size(host.Page4K))
		}
		for tail := rig.Value(questions.Tail()); questions.Head() != tail; {
			r.Must(questions.Reply(data(rig.Value(questions.Next(tail)).Length)))
		}
		r.stall(stallCycles, []string{channel})
		r.Get(pages[2], size(host.Page4K)) // whose record needs its data for longest
		for range requests {
			request(one(dice, pages))
		}
		r.wait(dice.IntN(stallCycles))
		r.Write32(questions.Doorbell(spec.DoorbellHead), uint64(questions.Head()))
		r.untilQuiet()
		r.likeTheModel("after a long stall of " + channel)
		rig.Value(records.Consume(nil))
	}
}

// likeTheModel compares the output since the last forget, and memory wherever the model has written.
func (r *timedRig) likeTheModel(when string) {
	out, err := r.model.Settle()
	r.Must(err)
	var completions [][]byte
	for _, c := range out.Completions {
		completions = append(completions, c.TLP)
	}
	slices.SortFunc(completions, bytes.Compare)
	slices.SortFunc(r.completions, bytes.Compare)
	r.expect(slices.EqualFunc(r.completions, completions, bytes.Equal), "%s, the %d completions differ from the model's %d", when, len(r.completions), len(completions))
	r.expect(len(r.interrupts) == len(out.Interrupts), "%s, there are %d interrupts, and %d on the model", when, len(r.interrupts), len(out.Interrupts))

	for _, w := range slices.Clone(out.Writes) {
		got, want := make([]byte, w.Size), make([]byte, w.Size)
		r.Must(r.racing.ReadMem(w.Addr, got))
		r.Must(r.model.ReadMem(w.Addr, want))
		r.expect(bytes.Equal(got, want), "%s, memory differs from the model's in what that wrote at %#x", when, w.Addr)
	}
}

func armingWhileStalled(r *timedRig) {
	const before, after = 6, 40
	r.start(host.Options{})
	for n := range 2 {
		r.EnableLog(n, host.LogConfig{Interrupt: host.Message{Addr: spec.InterruptBase, Data: uint32(n)}})
		r.Put(r.Mapped(host.Mapping{Rights: redirect, Log: n}), zeros(4))
	}
	r.forget()
	for _, n := range slices.Concat(make([]int, before), []int{1}, make([]int, after)) {
		r.hold("irq")
		r.Write32(spec.DoorbellReg(n, spec.DoorbellArm), spec.ArmArmed.Mask())
	}
	r.release()
	r.untilQuiet()
	var fired [2]int
	for _, i := range r.interrupts {
		fired[i.Data%2]++
	}
	r.expect(fired[0] >= 1 && fired[0] <= before+after && fired[1] == 1, "logs that were armed %d times and once sent %d and %d interrupts", before+after, fired[0], fired[1])
	for n := range fired {
		r.expect(r.Read32(spec.DoorbellReg(n, spec.DoorbellArm)) == 0, "log %d is still armed, although it holds a record", n)
	}
}
