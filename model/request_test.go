package model_test

import (
	"bytes"
	"testing"

	"github.com/aakit/aakit/model"
	"github.com/aakit/aakit/model/dut"
	"github.com/aakit/aakit/model/host"
	"github.com/aakit/aakit/pcie_tlp"
	"github.com/aakit/aakit/spec"
	"github.com/aakit/aakit/vtd"
)

func TestRowsOfTheCheck(t *testing.T) {
	counters := map[model.Row]uint32{1: 0x1020, 2: 0x102C, 3: 0x1024, 4: 0x1028, 6: 0x1024, 7: 0x1024}
	for _, c := range []struct {
		name, tlp, completion string
		row                   model.Row
	}{
		{"prefix", "91000000 00000001 0300000f", "", 1},
		{"poisoned and short", "40004002 030000ff 00001000 11223344", "", 1},
		{"message with no data", "74000001 03000050 00000000 00000000", "", 1},
		{"locked read over a page's edge", "01000002 030000ff 00000ffc", "", 1},
		{"completion", "0a000000 00000004 03000000", "", 2},
		{"message", "34000000 03000020 00000000 00000000", "", 2},
		{"locked read, bad enables", "01000003 03000555 00001044", "0b000000 0000200b 03000544", 3},
		{"configuration", "04000001 0300050f 00000010", "0a000000 00002004 03000500", 3},
		{"translated, with translation off", "00000801 0300050c 00001044", "0a000000 00002002 03000546", 3},
		{"poisoned CAS", "4e004002 03000500 00001000 00000000 00000000", "0a000000 00002004 03000500", 4},
		{"interrupt", "40000001 0300000f fee00000 31000000", "", 5},
		{"part of an interrupt", "40000001 03000003 fee00000 31000000", "", 6},
		{"beyond haw", "20000001 0300050f 00010000 00000000", "0a000000 00002004 03000500", 7},
		{"EP and TD on a get", "20fcf001 0300050f 00000000 00001004", "4af83001 00000004 03000504 00000000", 8},
	} {
		t.Run(c.name, func(t *testing.T) {
			var row model.Row
			trace := model.Trace{Turn: func(turn *model.Turn) { row = turn.Row }}
			r := resetRig(t, model.WithTrace(trace))
			check(r.unit.Send(unhex(c.tlp)))
			var sent []byte
			out := r.Settle()
			for _, cpl := range out.Completions {
				sent = append(sent, cpl.TLP...)
			}
			r.expect("row", c.row, row)
			r.expect("completion", unhex(c.completion), sent)
			r.expect("interrupt", c.row == model.RowInterrupt, len(out.Interrupts) == 1 && out.Interrupts[0].Data == 0x31)
			if counter, ok := counters[c.row]; ok {
				r.expectReg(counter, 1)
			}
		})
	}
}

func TestAGetIsSplitAndEndsAtTheFailingPiece(t *testing.T) {
	r := newRig(t)
	addr := r.mapPage(0, host.R)
	check(r.Host.SetLink(host.Link{MaxPayload: 128, RCB: 64, ID: 0x0008}))
	check(r.unit.WriteMem(frame, bytes.Repeat([]byte{0xEE}, 512)))
	check(r.unit.FailMem(dut.Failure{Addr: frame + 320, Size: 64, ReadsOnly: true}))
	r.send(get(addr+0x72, 400))
	cpls := r.completions()
	var got []string
	for _, cpl := range cpls {
		got = append(got, cpl.String())
	}
	r.expect("pieces", []string{
		"CplD SC to 03:00.0, tag 1, 80 bytes, byte count 400, lower address 0x72",
		"CplD SC to 03:00.0, tag 1, 128 bytes, byte count 322, lower address 0x40",
		"Cpl CA to 03:00.0, tag 1, byte count 194, lower address 0x40",
	}, got)
	r.expect("first DW", unhex("0000eeee"), cpls[0].Payload[:4])
	r.expect("completer", spec.SID(8), cpls[2].Completer)
	r.expectReg(spec.RegMemErrors, 1)
}

func TestAtomics(t *testing.T) {
	const before = "ffffffff 01000000 00000000 00000000"
	for after, tlp := range map[string]pcie_tlp.TLP{
		"01000000 01000000 00000000 00000000": atomic(pcie_tlp.FetchAdd, page, 4, 2),
		"01000000 02000000 00000000 00000000": atomic(pcie_tlp.FetchAdd, page, 8, 2),
		"05000000 00000000 00000000 00000000": atomic(pcie_tlp.Swap, page, 8, 5),
		"06000000 01000000 00000000 00000000": atomic(pcie_tlp.CAS, page, 4, 0xFFFF_FFFF, 6),
		"07000000 00000000 00000000 00000000": atomic(pcie_tlp.CAS, page, 16, 0x1_FFFF_FFFF, 7),
		before:                                atomic(pcie_tlp.CAS, page, 8, 0xFFFF_FFFF, 8),
	} {
		r := newRig(t)
		r.mapPage(0, host.R|host.W)
		check(r.unit.WriteMem(frame, unhex(before)))
		r.send(tlp)
		r.expect(tlp.String()+" returns", unhex(before)[:tlp.OperandBytes()], r.completions()[0].Payload)
		r.expect(tlp.String()+" leaves", unhex(after), r.memory(frame, 16))
	}
}

func TestBadInputIsRefused(t *testing.T) {
	r := newRig(t)
	_, noParams := model.New(spec.Params{})
	_, badPolicy := model.New(spec.Defaults(), model.WithReplacement(vtd.Random+1))
	_, badRead := r.unit.ReadReg(4, 8)
	for name, err := range map[string]error{
		"parameters": noParams, "policy": badPolicy, "read": badRead, "write": r.unit.WriteReg(0, 2, 0),
		"TLP": r.unit.Send([]byte{0, 0, 0, 1}), "failure": r.unit.FailMem(dut.Failure{Addr: 1, Size: 64}),
	} {
		if err == nil {
			t.Errorf("a bad %s was taken", name)
		}
	}
}

// Whatever a device sends, the unit writes only its page and its ring.
func FuzzSend(f *testing.F) {
	for _, tlp := range []pcie_tlp.TLP{put(page+1, 1, 2), put(page, make([]byte, 64)...), get(page, 4096), atomic(pcie_tlp.CAS, page, 16, 0, 1)} {
		f.Add(tlp.Bytes())
	}
	f.Fuzz(func(t *testing.T, tlp []byte) {
		r := newRig(t)
		r.mapPage(0, everyRight)
		ring := must(r.Host.EnableLog(0, host.LogConfig{})).Config()
		r.Settle()
		if (r.unit.Send(tlp) == nil) != (dut.CheckTLP(tlp) == nil) {
			t.Error("Send and CheckTLP disagree")
		}
		for _, w := range r.Settle().Writes {
			if last := w.Addr + uint64(w.Size) - 1; (w.Addr < frame || last >= frame+spec.PageSize) && (w.Addr < ring.Base || last >= ring.Base+ring.Size) {
				t.Errorf("%s wrote %+v", pcie_tlp.Describe(tlp), w)
			}
		}
	})
}
