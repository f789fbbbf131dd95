package random

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"testing"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
)

// overfill tallies 23 redirected puts of 384 bytes a record into a ring that
// holds 21, a flush, and a get that is denied.
func overfill(t *testing.T) *Tally {
	const device, inbox, flushPage = 0x0100, 0x1000, 0x2000
	var tally Tally
	unit, _ := model.New(spec.Defaults(), model.WithTrace(tally.Trace()))
	h := host.New(unit)
	d, _ := h.NewDomain(host.DomainConfig{Active: true})
	log, err := h.EnableLog(0, host.LogConfig{})
	err = errors.Join(err, d.Attach(device),
		d.Map(host.Mapping{IOVA: inbox, Rights: host.WL | host.WLD}),
		d.Map(host.Mapping{IOVA: flushPage, Rights: host.FL}),
		h.Enable(host.Options{Active: true}))
	err = errors.Join(err, h.SetWaitLimit(0))
	for range 23 {
		err = errors.Join(err, unit.Send(pcie_tlp.NewPut(device, inbox, make([]byte, 352)).Bytes()))
	}
	err = errors.Join(err,
		unit.Send(pcie_tlp.NewGet(device, 1, flushPage, spec.FlushBytes).Bytes()),
		unit.Send(pcie_tlp.NewGet(device, 2, inbox, 4).Bytes()))
	for range 2 { // the first ends the wait, and the second releases the flush
		_, failed := log.Consume(nil)
		err = errors.Join(err, failed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &tally
}

func TestTheTallyCountsWhatHappened(t *testing.T) {
	got := map[string]uint64{}
	for _, c := range overfill(t).Counts() {
		if c.Times != 0 {
			got[c.Group+"."+c.Name] = c.Times
		}
	}
	want := map[string]uint64{
		"check.translated": 25, "put.redirected": 23, "get.flush_page": 1, "get.denied": 1, "fault.read_denied": 1,
		"log.published": 23, "log.wait": 1, "log.wrap": 1, "flush.parked": 1, "flush.done": 1,
	}
	if !maps.Equal(got, want) {
		t.Errorf("the counts are %v, not %v", got, want)
	}
}

func TestTheTallyPrints(t *testing.T) {
	tally := overfill(t)
	for _, line := range []string{`requests +25`, `put +allowed +0 +0\.00%`, ` +redirected +23 +92\.00%`} {
		if !regexp.MustCompile(`(?m)^` + line + `$`).MatchString(tally.String()) {
			t.Errorf("no line is like %q in\n%v", line, tally)
		}
	}
	var doc struct {
		Requests int
		Put      map[string]int
	}
	text, err := json.Marshal(tally)
	if err = errors.Join(err, json.Unmarshal(text, &doc)); err != nil || doc.Requests != 25 || doc.Put["redirected"] != 23 {
		t.Errorf("the JSON is %s, %v", text, err)
	}
}
