package probe

import (
	"bytes"

	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/sim_wrap"
	"github.com/aakit/aakit/spec"
)

var streamProbes = []Probe{
	{Name: "empty-last-beat", Doc: "§ports: eop may come on an empty beat after the payload", Bare: true, harness: sim_wrap.Options{EmptyLastBeat: true}, run: emptyLastBeat},
}

func emptyLastBeat(r *timedRig) {
	r.start(host.Options{})
	at := r.Page(plain)
	for size := pcie_tlp.DW; size <= spec.MinPayload; size += pcie_tlp.DW {
		data := bytes.Repeat([]byte{byte(size)}, size)
		r.Put(at, data)
		get := r.Get(at, size)
		r.untilQuiet()
		r.expect(bytes.Equal(r.ends(get, spec.StatusSC).Payload, data), "a put of %d bytes did not reach its page whole", size)
	}
}
