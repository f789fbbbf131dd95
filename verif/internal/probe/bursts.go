package probe

import (
	"fmt"
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

var burstProbes = []Probe{
	{Name: "axi-ids", Doc: "each kind of access has its own AXI ID and size", Logs: 1, Stock: true, Steady: true, run: axiIDs},
	{Name: "record-among-puts", Doc: "a backlog of long puts does not shut out a record", Logs: 1, Stock: true, Steady: true, run: recordAmongPuts},
}

// burst is what the memory port shows of an access, but for its address.
type burst struct {
	id, bytes int
	exclusive bool
}

func (b burst) String() string {
	return fmt.Sprintf("{ID %d, %d bytes, lock %t}", b.id, b.bytes, b.exclusive)
}

func axiIDs(r *timedRig) {
	r.start(host.Options{Queue: true})
	r.EnableLog(0, host.LogConfig{Notify: true})
	at, logged := r.Page(plain), r.Page(plain|host.WL|host.RL)
	beat, header := r.Params.DataWidth/8, max(spec.RecordHeaderBytes, r.Params.DataWidth/8)
	context, entry, notify := burst{id: 2, bytes: 16}, burst{id: 1, bytes: 8}, burst{id: 2, bytes: 4}
	operand := []burst{{id: 3, bytes: 8, exclusive: true}}
	coldWalk := slices.Concat([]burst{context, context}, slices.Repeat([]burst{entry}, r.Levels()))
	for _, c := range []struct {
		name          string
		act           func()
		reads, writes []burst
	}{
		{"a first put", func() { r.Put(at, zeros(4)) }, coldWalk, []burst{{id: 0, bytes: beat}}},
		{"an atomic", func() { r.Add(at) }, operand, operand},
		{"a logged get", func() { r.Get(logged, 4) }, []burst{entry, {id: 0, bytes: beat}}, []burst{{id: 1, bytes: header}, notify}},
		{"a logged put", func() { r.Put(logged, zeros(0)) }, nil, []burst{{id: 1, bytes: header}, notify}},
		{"a wait descriptor", func() { r.enqueue(host.Wait(r.Unmapped().Addr, 1)) }, []burst{{id: 4, bytes: 16}}, []burst{{id: 4, bytes: 4}}},
	} {
		r.forget()
		c.act()
		r.untilQuiet()
		r.expect(slices.Equal(r.bursts("ar"), c.reads), "%s reads %v, not %v", c.name, r.bursts("ar"), c.reads)
		r.expect(slices.Equal(r.bursts("aw"), c.writes), "%s writes %v, not %v", c.name, r.bursts("aw"), c.writes)
	}
}

func recordAmongPuts(r *timedRig) {
	const puts, earlier, mayPass = 64, 8, 8
	r.start(host.Options{})
	r.EnableLog(0, host.LogConfig{})
	at, mailbox := r.Page(plain), r.Page(redirect)
	r.Put(mailbox, zeros(4)) // so that no walk spaces the requests out
	r.reaches(at)

	r.whileHeld("w", puts, func(i int) {
		if i == earlier {
			r.Put(mailbox, zeros(4))
		}
		r.Put(at.Plus(4), zeros(spec.MinPayload))
	})
	r.release()
	r.untilQuiet()
	place := slices.IndexFunc(r.bursts("aw"), func(b burst) bool { return b.id == 1 })
	r.expect(place >= 0 && place <= earlier+mayPass, "a record that came after %d puts was written after %d", earlier, place)
}

func (r *timedRig) bursts(channel string) (list []burst) {
	for _, e := range r.transfers[channel] {
		list = append(list, burst{e.ID, e.Bytes, e.Exclusive})
	}
	return list
}
