package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
)

func TestATurnSaysWhatDecidedIt(t *testing.T) {
	for want, turn := range map[string]model.Turn{
		"refused as poisoned":  {Row: model.RowPoisoned},
		"(hidden by FPD)":      {Row: model.RowTranslate, Translation: vtd.Translation{Fault: spec.FaultReadDenied, FPD: true}},
		"flush of log 0, busy": {Row: model.RowTranslate, IsFlush: true, FlushStatus: spec.FlushBusy},
		"not 8 aligned bytes":  {Row: model.RowTranslate, Translation: vtd.Translation{Outcome: vtd.Flush}},
		"refused but logged; record 3 of log 0 failed at 0x20": {
			Row: model.RowTranslate, Translation: vtd.Translation{Outcome: vtd.Refused},
			Record: model.Placement{Addr: 0x20, Size: 32, Seq: 3, WriteFailed: true},
		},
	} {
		if got := turn.String(); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
}

func TestTraceFollowsAFlushAndAWaitToTheirEnds(t *testing.T) {
	var events []string
	note := func(format string, args ...any) { events = append(events, fmt.Sprintf(format, args...)) }
	r := newLogRig(t, host.LogConfig{Base: 0x10_0000, Start: 0x1FE0}, model.WithTrace(model.Trace{
		Turn: func(turn *model.Turn) {
			if turn.Index == 0 || turn.Index > 15 {
				note("%d: %v", turn.Index, turn)
				note("step %d, %d entries, %d writes, wrapped %v, waited %v, timed out %v, fault recorded %v", turn.Step,
					len(turn.Entries), len(turn.Output.Writes), turn.Record.Wrapped, turn.Waited, turn.TimedOut, turn.FaultRecorded)
			}
		},
		Wait:    func(index uint64, log int) { note("%d waits on log %d", index, log) },
		Release: func(index uint64, _ int, status spec.FlushStatus) { note("%d: %v", index, status) },
	}))
	check(r.unit.FailMem(dut.PageFailure(frame + 2*spec.PageSize)))
	r.fill(16)
	r.flush()
	r.fill(1)
	r.send(get(plainPage, 4), get(0, 4))
	r.unit.Translate(vtd.Request{Requester: device}, new(vtd.Translation)) // must not reach a turn's entries
	check(r.Host.SetWaitLimit(100))
	r.expect("events", []string{
		"0: MWr from 03:00.0, 480 bytes at 0x40000000: redirected; record 0 of log 0 at 0x101fe0",
		"step 6, 6 entries, 2 writes, wrapped true, waited false, timed out false, fault recorded false",
		"16: MRd from 03:00.0, tag 1, 8 bytes at 0x40001000: flush of log 0, parked",
		"step 6, 3 entries, 0 writes, wrapped false, waited false, timed out false, fault recorded false",
		"17 waits on log 0",
		"16: timed out",
		"17: MWr from 03:00.0, 480 bytes at 0x40000000: fault 0xE3, log full; record 16 of log 0 dropped",
		"step 8, 2 entries, 0 writes, wrapped false, waited true, timed out true, fault recorded true",
		"18: MRd from 03:00.0, tag 1, 4 bytes at 0x40002000: performed at 0x1234569000, but memory failed it",
		"step 6, 3 entries, 0 writes, wrapped false, waited false, timed out false, fault recorded false",
		"19: MRd from 03:00.0, tag 1, 4 bytes at 0x0: fault 0x06, read not permitted",
		"step 5, 3 entries, 0 writes, wrapped false, waited false, timed out false, fault recorded true",
	}, events)
}
