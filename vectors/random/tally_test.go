package random

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vectors/rig"
)

// overfill tallies 23 redirected puts of 384 bytes a record into a ring that
// holds 21, a flush, and a get that is denied.
func overfill() *Tally {
	var tally Tally
	r := rig.New(rig.Value(model.New(spec.Defaults(), model.WithTrace(tally.Trace()))))
	r.Enter(host.DomainConfig{Active: true}, 0x0100)
	log, inbox, flushPage := r.EnableLog(0, host.LogConfig{}), r.Page(host.WL|host.WLD), r.Page(host.FL)
	r.Must(r.Host.Enable(host.Options{Active: true}))
	r.Must(r.Host.SetWaitLimit(0))
	for range 23 {
		r.Put(inbox, make([]byte, 352))
	}
	r.Get(flushPage, spec.FlushBytes)
	r.Get(inbox, 4)
	for range 2 { // the first ends the wait, and the second releases the flush
		rig.Value(log.Consume(nil))
	}
	return &tally
}

func TestTheTallyCountsWhatHappened(t *testing.T) {
	got := map[string]uint64{}
	for _, c := range overfill().rows() {
		if c.Times != 0 {
			got[c.Group+"."+c.Name] = c.Times
		}
	}
	want := map[string]uint64{
		"check.translated": 25, "put.redirected": 23, "get.flush_page": 1, "get.denied": 1, "fault.read_denied": 1,
		"log.published": 23, "log.wait": 1, "log.wrap": 1, "flush.parked": 1, "flush.done": 1,
	}
	assert.Equal(t, want, got)
}

func TestTheTallyPrints(t *testing.T) {
	tally := overfill()
	for _, line := range []string{`requests +25`, `put +allowed +0 +0\.00%`, ` +redirected +23 +92\.00%`} {
		assert.Regexp(t, `(?m)^`+line+`$`, tally.String())
	}
	var doc struct {
		Requests int
		Put      map[string]int
	}
	text, err := json.Marshal(tally)
	require.NoError(t, errors.Join(err, json.Unmarshal(text, &doc)))
	assert.Equal(t, 25, doc.Requests)
	assert.Equal(t, 23, doc.Put["redirected"])
}
