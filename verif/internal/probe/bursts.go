package probe

import (
	"fmt"
	"slices"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
)

var burstProbes = []Probe{
	{Name: "axi-ids", Doc: "each kind of access has its own AXI ID and size", Logs: 1, Stock: true, Steady: true, run: axiIDs},
}

// burst is what the memory port shows of an access, but for its address.
type burst struct {
	id, bytes int
	exclusive bool
}

func (b burst) String() string {
	return fmt.Sprintf("{ID %d, %d bytes, lock %t}", b.id, b.bytes, b.exclusive)
}

func axiIDs(r *rig) {
	r.start(host.Options{Queue: true})
	r.log(0, host.LogConfig{Notify: true})
	at, logged := r.page(plain), r.page(plain|host.WL|host.RL)
	beat, header := r.p.DataWidth/8, max(spec.RecordHeaderBytes, r.p.DataWidth/8)
	context, entry, notify := burst{id: 2, bytes: 16}, burst{id: 1, bytes: 8}, burst{id: 2, bytes: 4}
	operand := []burst{{id: 3, bytes: 8, exclusive: true}}
	coldWalk := slices.Concat([]burst{context, context}, slices.Repeat([]burst{entry}, r.domain.Config().Levels))
	for _, c := range []struct {
		name          string
		act           func()
		reads, writes []burst
	}{
		{"a first put", func() { r.put(at.iova, 4) }, coldWalk, []burst{{id: 0, bytes: beat}}},
		{"an atomic", func() { r.add(at.iova) }, operand, operand},
		{"a logged get", func() { r.get(logged.iova, 4) }, []burst{entry, {id: 0, bytes: beat}}, []burst{{id: 1, bytes: header}, notify}},
		{"a logged put", func() { r.put(logged.iova, 0) }, nil, []burst{{id: 0, bytes: header}, notify}},
		{"a wait descriptor", func() { r.enqueue(host.Wait(r.frame(), 1)) }, []burst{{id: 4, bytes: 16}}, []burst{{id: 4, bytes: 4}}},
	} {
		r.forget()
		c.act()
		r.settle()
		r.expect(slices.Equal(r.bursts("ar"), c.reads), "%s reads %v, not %v", c.name, r.bursts("ar"), c.reads)
		r.expect(slices.Equal(r.bursts("aw"), c.writes), "%s writes %v, not %v", c.name, r.bursts("aw"), c.writes)
	}
}

func (r *rig) bursts(channel string) (list []burst) {
	for _, e := range r.transfers[channel] {
		list = append(list, burst{e.ID, e.Bytes, e.Exclusive})
	}
	return list
}
